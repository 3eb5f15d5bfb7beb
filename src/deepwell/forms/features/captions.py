"""Features of a text as a value's caption, wherever it is placed."""

from functools import lru_cache

from deepwell.forms.features.inner_captions import prompt_option
from deepwell.forms.features.roles import is_keyword_box, is_self_describing
from deepwell.forms.features.texts import has_colon, is_aside, is_command, is_prose, is_status
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.language.value_types import has_digit
from deepwell.scoring import Features

_LOGO_HEIGHT = 40
_NOUNS = (forms.ATTRIBUTES, forms.FIELDS, forms.QUANTITY, forms.PLACE, forms.SORT)


def can_name(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text may be a caption, and the value lacks a label of its own."""
    is_labelled = value.kind == "flag" and bool(value.labels)
    return not (is_labelled or is_aside(text.text) or forms.OR.fullmatch(text.text))


def line_above(text: TextToken, value: PartialCondition) -> Features:
    """Return the signs that a line above is the form's title, or a remark on it."""
    control, words, is_long = value.first, words_of(text.text), is_lengthy(text)
    found: Features = {"echoes_query": forms.QUERY_ECHO.search(text.text)}
    is_label = text.in_label and not text.outside_form
    if is_label or share_small_container(text, value) or _heads_small_group(text, value):
        return found | {"small_print": is_long and _is_small_print(text, control)}
    found["line_of_boilerplate"] = text.is_boilerplate or forms.AND.fullmatch(text.text)
    if has_colon(text):
        # "Narrow your results by these options:" is meant for all the selects that follow.
        between, following = control.after
        heads_selects = control.is_select and following and following.is_select and not between
        return found | {"heads_selects": bool(is_long and heads_selects and prompt_option(control))}
    is_title = forms.SEARCH.search(text.text) and (value.kind != "text" or len(text.text) > 25)
    is_report = len(words) > 2 and forms.RESULTS.search(text.text)
    # A form has few texts for each control, and a page's header has many.
    is_crowded = text.container_size > 8 + 6 * len(text.container_range)
    return found | {
        "line_of_status": is_status(text.text),
        "line_ends_another": bool(text.follows_control and control.starts_line),
        "small_print": is_long and _is_small_print(text, control),
        "search_title": is_title and not forms.BY.search(*words[1:-1]),
        "reports_results": is_report and not forms.SORT.search(text.text),
        "in_page_header": is_crowded and not text.heading,
        "long_line": is_long,
    }


# One pair is tried in several placements.
@lru_cache(maxsize=256)
def wording(text: TextToken, value: PartialCondition) -> Features:
    """Return the features of the text's words and markup."""
    control, first, last = value.first, value.first.id, value.last.id
    words, is_own = words_of(text.text), share_small_container(text, value)
    is_title = text.heading.startswith(("h", "legend")) and not _heads_small_group(text, value)
    is_title = is_title and not is_own and (text.outside_form or not _heads_only(text, value))
    is_link = text.is_link and not (text.in_label or (text.heading and is_own))
    is_needless = _describes_itself(text, value)
    found = {
        "caption": True,
        "prose": is_prose(text.text),
        "command": is_command(text.text) and not text.label_for,
        "unit": forms.UNITS.fullmatch(text.text) and not text.label_for,
        "part_of_option": len(value.controls) > 1
        and text.container_range == range(first, first + 1)
        and has_digit(text.text),
        "repeats_option": repeats_option(text, value),
        "names_attribute": any(it.search(text.text) for it in _NOUNS) and len(words) < 4,
        "link": is_link,
        "link_elsewhere": is_link and not _may_be_linked_caption(text, value),
        "image": text.is_image,
        "logo": text.is_image and _is_logo(text, value),
        "icon_glyph": len(text.text) == 1 and text.text.isascii() and bool(control.placeholder),
        "select_describes_itself": is_needless,
        "status_by_such_select": is_needless and (is_status(text.text) or text.heading == "h1"),
        "introduces_selects": _introduces_selects(text, control),
        "list_item": text.in_list and not text.in_label,
        "outside_form": text.outside_form,
        "colon_outside_form": text.outside_form and has_colon(text),
        "heads_form_of_one_list": text.outside_form and _heads_one_list(text, value),
        "title": is_title,
        "title_of_many": is_title
        and text.is_form_title
        and len(text.container_range) > last - first + 3,
        "labels_another": bool(text.label_for)
        and not any(first <= it <= last for it in text.label_for),
        "other_container": first not in text.container_range,
        "own_container": is_own,
        "label_or_bold": text.in_label or text.bold,
        "echoes_name": any(len(it) > 3 and it in words for it in control.name_text.split()),
        "heads_list": len(value.controls) > 1 and bool(text.heading or text.bold),
        "has_placeholder": bool(control.placeholder),
        "of_keyword_box": is_keyword_box(value),
    }
    return {name: 1 for name, holds in found.items() if holds}


def repeats_option(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text is an option again, as where a script draws a select."""
    names_select = value.first.is_select and (text.in_label or prompt_option(value.first))
    return text.text in value.labels and not names_select


def is_lengthy(text: TextToken) -> bool:
    return len(words_of(text.text)) > 4


def share_small_container(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the two are in a small container with no other control."""
    is_small = 0 < text.container_size <= 4 + 4 * len(value.controls) and not text.outside_form
    return is_small and value.covers(text.container_range)


def _heads_small_group(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text heads a container of the value and one or two more controls."""
    ids = text.container_range
    is_heading = text.heading == "legend" or (text.heading[:1] == "h" and not text.is_form_title)
    return is_heading and ids.start == value.first.id and ids.stop - 1 - value.last.id in (1, 2)


def _heads_one_list(text: TextToken, value: PartialCondition) -> bool:
    return bool(text.heading) and value.kind == "enum" and value.covers(text.container_range)


def _heads_only(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the next heading of the text's level comes before any other control."""
    between, following = value.last.after
    return bool(following) and any(other.heading == text.heading for other in between)


def _describes_itself(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the value's options say what it is ("20 per page"), and the text does not."""
    is_plain = value.first.is_select and not (text.in_label or has_colon(text))
    return is_plain and not forms.SORT.search(text.text) and is_self_describing(value)


def _introduces_selects(text: TextToken, select: ControlToken) -> bool:
    """Return whether the text leads selects that name themselves: Filter by [Size v] [Colour v]"""
    between, following = select.after
    if between or not following or not (prompt_option(select) and following.options):
        return False
    is_generic = all(forms.NARROWING.has(it) or forms.FILLER.has(it) for it in words_of(text.text))
    return is_generic and not text.label_for and bool(prompt_option(following))


def _may_be_linked_caption(link: TextToken, value: PartialCondition) -> bool:
    """Return whether the link may collapse the list that it heads, or lead to a caption's help."""
    control = value.first
    collapses = control.is_checkable and value.kind == "enum" and not forms.ANY.search(link.text)
    is_own = share_small_container(link, value) and (link.container_size < 5 or collapses)
    is_navigation = link.is_boilerplate or link.in_list or link.outside_form
    is_alone = control.starts_line and not is_navigation
    is_line_before = is_alone and link.order == control.order - 1 and control.type == "checkbox"
    # Beside the main search box, a link in the cell before is the site's menu.
    heads_cell = control.id in link.next_cell_range[:1] and not is_keyword_box(value)
    return (is_own or (collapses and is_line_before) or heads_cell) and not link.is_image


def _is_logo(image: TextToken, value: PartialCondition) -> bool:
    # An image names the main search box only if its alt text is about searching.
    is_unrelated = not (forms.SEARCH.search(image.text) or forms.KEYWORD.search(image.text))
    return image.box.height > _LOGO_HEIGHT or (is_unrelated and is_keyword_box(value))


def _is_small_print(text: TextToken, control: ControlToken) -> bool:
    """Return whether the text follows a larger or bolder one in the same container."""
    return any(
        other.order == text.order - 1
        and other.container_range == text.container_range
        and (other.font_size > text.font_size or other.bold > text.bold)
        and not (other.is_form_title or text.label_for or has_colon(text))
        for other in control.before.texts
    )
