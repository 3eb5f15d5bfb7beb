"""What speaks for or against a text as a caption, on the scale of costs in `captions`."""

from deepwell.forms.grammar.inside import NO_CAPTION, prompt_of
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.grammar.senses import explains_itself, is_general
from deepwell.forms.grammar.texts import (
    has_colon,
    is_aside,
    is_prose,
    is_status,
)
from deepwell.forms.tokens import Text, Widget
from deepwell.language import forms
from deepwell.language.matching import words_of

_LOGO_HEIGHT = 40


def encloses_only(text: Text, value: Reading) -> bool:
    """Whether the markup puts the two in a small container with no other control."""
    small = text.crowd <= 4 + 4 * len(value.widgets) and not text.outside
    return small and text.span[0] >= value.first.id and text.span[1] <= value.last.id


def _leads(text: Text, value: Reading) -> bool:
    """Whether it heads a box that holds only the value, and a modifier or the rest of a date."""
    low, high = text.span
    is_heading = text.heading == "legend" or (text.heading.startswith("h") and not text.titles_form)
    return is_heading and low == value.first.id and 0 < high - value.last.id <= 2


def _heads_only(text: Text, value: Reading) -> bool:
    """Whether the next heading of its rank comes before any other control does."""
    after = value.last.sight["after"]
    return bool(after.widget) and any(it.heading == text.heading for it in after.texts)


def _counts_another(text: Text, value: Reading) -> bool:
    """Show [10 v] results [with v] summaries: "results" ends the phrase before it."""
    before = text.trails
    if not before or before in value.widgets or not text.text.islower() or has_colon(text):
        return False
    is_number = before.value.isdigit() or before.ems < 4.5
    return is_number and (
        forms.RESULT_COUNT.fullmatch(text.text) or forms.UNITS.fullmatch(text.text)
    )


def _needless(text: Text, value: Reading) -> float:
    """A select whose options say what it is ("20 per page") is often left without a caption."""
    if text.in_label or has_colon(text) or not value.first.lists:
        return 0
    if forms.SORT.search(text.text) or not explains_itself(value):
        return 0
    return 9 if is_status(text.text) or text.heading == "h1" else 1


def _serves_several(text: Text, value: Reading) -> bool:
    """Filter by [Size v] [Colour v]: each select names itself."""
    after = value.first.sight["after"]
    if after.texts or not after.widget or not (prompt_of(value.first)[0] and after.widget.options):
        return False
    is_generic = all(forms.NARROWING.has(it) or forms.FILLER.has(it) for it in words_of(text.text))
    return is_generic and not text.labels and bool(prompt_of(after.widget)[0])


def _is_line_before(text: Text, widget: Widget) -> bool:
    alone = widget.starts_line and not (text.is_stray or text.listed or text.outside)
    return alone and text.order == widget.order - 1 and widget.type == "checkbox"


def _may_be_a_linked_name(text: Text, value: Reading) -> bool:
    """A link may fold the list of filters that it heads, or lead from a caption to its help."""
    folds = value.first.toggles and value.kind == "enum" and not forms.ANY.search(text.text)
    is_own = encloses_only(text, value) and (text.crowd < 5 or folds)
    is_own = is_own or (folds and _is_line_before(text, value.first))
    # Beside the main search box, a link in the cell before is the site's menu.
    heads_cell = text.next_cell[0] == value.first.id <= text.next_cell[1] and not is_general(value)
    return (is_own or heads_cell) and not text.image


def _is_logo(picture: Text, value: Reading) -> bool:
    """A picture names the main search box only if it speaks of searching."""
    unrelated = not any(it.search(picture.text) for it in (forms.SEARCH, forms.KEYWORD))
    return picture.box.height > _LOGO_HEIGHT or (unrelated and is_general(value))


def doubt(text: Text, value: Reading) -> float:
    """What speaks for and against this text as the value's name, wherever it stands."""
    low, high = text.span
    first, last = value.first.id, value.last.id
    is_own = encloses_only(text, value)
    is_title = text.heading.startswith(("h", "legend")) and not _leads(text, value)
    is_title = is_title and (text.outside or not _heads_only(text, value))
    is_link = text.link and not (text.in_label or (text.heading and is_own))
    own_words = set(words_of(text.text))
    return (
        9 * (is_aside(text.text) or forms.OR.fullmatch(text.text) or _counts_another(text, value))
        + 2 * is_prose(text.text)
        + (1.5 if _may_be_a_linked_name(text, value) else 4) * is_link
        + (4.5 if _is_logo(text, value) else 0.7) * text.image
        + 3.5 * (len(text.text) == 1 and text.text.isascii() and bool(value.first.placeholder))
        + _needless(text, value)
        + 3.5 * _serves_several(text, value)
        + 4.5 * (text.listed and not text.in_label)
        + (2 if has_colon(text) else 3) * text.outside
        + (3 if text.titles_form and high - low > last - first + 2 else 1.5)
        * (is_title and not is_own)
        + 2 * (bool(text.labels) and not any(first <= id <= last for id in text.labels))
        + 2 * (not low <= first <= high)
        - 0.8 * is_own
        - 0.3 * (text.in_label or text.bold)
        - 0.5 * any(len(w) > 3 and w in own_words for w in value.first.name_text.split())
    )


def _is_small_print(text: Text, widget: Widget) -> bool:
    """Whether it stands between the control and a larger or bolder text of the same container."""
    return any(
        other.order == text.order - 1
        and other.span == text.span
        and (other.size > text.size or other.bold > text.bold)
        and not (other.titles_form or text.labels or has_colon(text))
        for other in widget.sight["before"].texts
    )


def aloofness(text: Text, value: Reading) -> float:
    """A line above may be the title of the whole form, or a remark on it."""
    if forms.QUERY_ECHO.search(text.text):
        return NO_CAPTION
    is_long = len(words_of(text.text)) > 4
    small_print = 2.0 * (is_long and _is_small_print(text, value.first))
    if (text.in_label and not text.outside) or encloses_only(text, value) or _leads(text, value):
        return small_print
    if text.is_stray or forms.AND.fullmatch(text.text):
        return NO_CAPTION
    if has_colon(text):
        # "Narrow your results by these options:" speaks for all the selects that follow.
        after = value.first.sight["after"]
        serves_more = value.first.lists and after.widget and after.widget.lists and not after.texts
        return 3.0 * bool(is_long and serves_more and prompt_of(value.first)[0])
    if is_status(text.text) or (text.trails and value.first.starts_line):
        return NO_CAPTION
    # Among a form's own texts there are few to each control; in a page's header, many.
    is_far_out = text.crowd > 8 + 6 * (text.span[1] - text.span[0] + 1) and not text.heading
    is_title = forms.SEARCH.search(text.text) and (value.kind != "text" or len(text.text) > 25)
    is_title = is_title and not forms.BY.search(*words_of(text.text)[1:-1])
    is_report = len(words_of(text.text)) > 2 and forms.RESULTS.search(text.text)
    is_report = is_report and not forms.SORT.search(text.text)
    return small_print + 1.5 * (is_title + is_report) + 2.5 * is_far_out + 1.0 * is_long
