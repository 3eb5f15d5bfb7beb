"""The cost of a text as a value's caption: the cost of its placement, plus `text_cost`.

A caption that costs NO_CAPTION_COST or more is not built.
"""

from collections.abc import Callable
from math import inf

from deepwell.forms.features.inner_captions import NO_CAPTION_COST, prompt_option
from deepwell.forms.features.roles import is_keyword_box, is_self_describing
from deepwell.forms.features.texts import has_colon, is_aside, is_minor, is_prose, is_status
from deepwell.forms.tokens import ControlToken, Neighbours, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.parsing import Instance, Relation

PlacementCost = Callable[[TextToken, PartialCondition], float]

# Two captions whose costs differ by less than this both stay, and the merger reports a conflict.
_TIE_MARGIN = 0.1
_MAX_CONTROLS_IN_CELL = 12
_MAX_TRAILING_ROW = 6
_LOGO_HEIGHT = 40

# Between a text and a value, by the markup.
LabelFor = Relation(lambda text: text.value.label_for, lambda it: [it.value.first.id])
CellBefore = Relation(lambda t: t.value.next_cell_range[:_MAX_CONTROLS_IN_CELL], LabelFor.second)
CellAbove = Relation(lambda text: text.value.cell_below_range[:1], LabelFor.second)


def is_better_placed(a: Instance, b: Instance) -> bool:
    """Return whether a's caption is cheaper than b's by more than a tie."""
    bonus = _first_in_run_bonus(a.value, b.value) - _first_in_run_bonus(b.value, a.value)
    return bool(a.value.caption_cost - bonus < b.value.caption_cost - _TIE_MARGIN)


def _first_in_run_bonus(a: PartialCondition, b: PartialCondition) -> float:
    # A caption that serves a run of controls goes to the first of them.
    shared = a.caption_token is not None and a.caption_token is b.caption_token
    adjacent = a.last.index + 1 == b.first.index
    return 0.7 * (shared and adjacent and all(map(is_minor, b.first.before.texts)))


def supersedes(a: Instance, b: Instance) -> bool:
    """Return whether a is the better of two parses that do not disagree on the caption's text."""
    if a.value.caption_token and b.value.caption_token and a.cover != b.cover:
        return False
    return a.value.first in b.value.controls and _rank(a) < _rank(b)


def _rank(instance: Instance) -> tuple[float, int, str]:
    return instance.value.caption_cost, -instance.cover.bit_count(), instance.rule


def label_for_cost(text: TextToken, value: PartialCondition) -> float:
    """Return the cost of a `label`, which is strong evidence only beside its control."""
    control = value.first
    if control.is_checkable and len(value.controls) > 1:
        return 1.5
    is_neighbour = any(text in side.texts for side in control.all_neighbours)
    adjacent = (control.before.control, control.after.control)
    leads_another = any(other and text in other.left.texts[:1] for other in adjacent)
    is_beside = is_neighbour and (not leads_another or text in control.right.texts)
    gap = text.box.distance(control.box)
    cost = (0 if is_beside or not gap else 3.5) + min(gap / 500, 1)
    return cost + 0.3 * (text.order > control.order) - is_prose(text.text)


def left_cost(text: TextToken, value: PartialCondition) -> float:
    control, gap = value.first, max(text.box.x_gap(value.box), 0)
    # A heading that is far back in reading order belongs to another column of the page.
    in_other_column = text.heading.startswith("h") and text not in control.before.texts
    is_remark = any(
        other.order == text.order - 1 and control.id in other.next_cell_range[:1]
        for other in control.before.texts
        if other.box.same_column(text.box) and (has_colon(other) or _is_long(text))
    )
    # The controls of a cell may wrap, and leave a later one level with the caption.
    is_later_in_cell = control.id in text.next_cell_range[1:]
    cost = 1 + gap / 250 + 2.5 * (in_other_column or is_remark) + 0.8 * is_later_in_cell
    cost += 2 * bool(text.follows_control and _row_has_trailing_captions(text.follows_control))
    return cost + _skipped_cost(text, value, control.left) + _order_cost(text, value)


def cell_before_cost(text: TextToken, value: PartialCondition) -> float:
    # A caption is centred on its cell, so it need not be level with the first control there.
    fills_cell = len(value.controls) > max(4, (len(text.next_cell_range) - 1) / 2)
    if value.first.id != text.next_cell_range.start and not fills_cell:
        return NO_CAPTION_COST
    between = [t for t in value.first.before.texts if t.order > text.order]
    nearer = [t for t in between if t.box.left > text.box.right and t not in value.option_texts]
    skips_caption = not fills_cell and not all(map(is_minor, nearer))
    cost = 1.2 - 0.4 * fills_cell + min(text.box.distance(value.box) / 250, 1)
    cost += min(max(text.box.y_gap(value.box), 0) / 40, 3 - 2 * fills_cell)
    return cost + 2 * skips_caption + _order_cost(text, value)


def cell_above_cost(text: TextToken, value: PartialCondition) -> float:
    # A column's heading may be centred while its control is not, so no distance counts.
    left = [it for it in value.first.left.texts[:1] if it not in value.option_texts]
    has_caption_in_cell = any(it.container_range == text.cell_below_range for it in left)
    return 2.4 + 2 * has_caption_in_cell + _order_cost(text, value) + _line_above_cost(text, value)


def above_cost(text: TextToken, value: PartialCondition) -> float:
    control, box = value.first, value.first.box
    nearest = next(it for it in control.above.texts if it not in value.option_texts)
    gap = 0 if text.heading == "th" and value.in_matrix else max(nearest.box.y_gap(box), 0)
    off_centre = abs(text.box.left + text.box.right - box.left - box.right) / 2
    shift = min(abs(text.box.left - value.box.left), off_centre)
    starts_over_other = control.left.control and text.box.left < control.left.control.box.left + 5
    cost = 2 + gap / 30 + min(shift / 100, 1.5) + 1.5 * bool(starts_over_other)
    cost -= 1.3 * _is_in_row_of_captions(text, control)
    cost += _skipped_cost(text, value, control.above)
    return cost + _order_cost(text, value) + _line_above_cost(text, value)


def before_cost(text: TextToken, value: PartialCondition) -> float:
    # Reading order still holds where a line wraps, or a style sheet is missing.
    x_gap = max(text.box.x_gap(value.box), 0) / (3 if value.first.starts_line else 10)
    gap = max(text.box.y_gap(value.first.box), 0) + x_gap
    cost = 3.2 + gap / 40 + _line_above_cost(text, value)
    return cost + _skipped_cost(text, value, value.first.before) + _order_cost(text, value)


def right_cost(text: TextToken, value: PartialCondition) -> float:
    lines_trail = all(
        it and it.starts_line and it.right.texts and not it.right.control
        for it in (value.first, value.first.after.control)
    )
    base = 1.9 if lines_trail or _row_has_trailing_captions(value.first) else 4.1
    return _trailing_cost(text, value, value.first.right, base)


def below_cost(text: TextToken, value: PartialCondition) -> float:
    if _is_long(text) or forms.AND.fullmatch(text.text) or text.heading.startswith("h"):
        return inf
    return _trailing_cost(text, value, value.first.below, 4.1)


def _trailing_cost(
    text: TextToken, value: PartialCondition, side: Neighbours, base: float
) -> float:
    leads_on = has_colon(text) and not _share_small_container(text, value)
    if leads_on or text.is_link or value.first.is_checkable or is_prose(text.text):
        return inf
    return base + text.box.distance(value.first.box) / 25 + _skipped_cost(text, value, side)


def _skipped_cost(text: TextToken, value: PartialCondition, side: Neighbours) -> float:
    """Return the cost of the other texts between the text and the value."""
    between = [t for t in side.texts[: side.texts.index(text)] if t not in value.option_texts]
    if side is value.first.above:
        between = [t for t in between if t.box.same_column(value.box) or t.order > text.order]
    return sum(
        0.2 if is_minor(t) else 0.4 if t.font_size < text.font_size else 1.2 for t in between
    )


def _order_cost(text: TextToken, value: PartialCondition) -> float:
    return 1.0 * (text.order > value.first.order) - 0.5 * has_colon(text)


def _line_above_cost(text: TextToken, value: PartialCondition) -> float:
    """Return the cost of signs that a line above is the form's title, or a remark on it."""
    if forms.QUERY_ECHO.search(text.text):
        return NO_CAPTION_COST
    control, words, is_long = value.first, words_of(text.text), _is_long(text)
    small_print_cost = 2.0 * (is_long and _is_small_print(text, control))
    is_label = text.in_label and not text.outside_form
    if is_label or _share_small_container(text, value) or _heads_small_group(text, value):
        return small_print_cost
    if text.is_boilerplate or forms.AND.fullmatch(text.text):
        return NO_CAPTION_COST
    if has_colon(text):
        # "Narrow your results by these options:" is meant for all the selects that follow.
        between, following = control.after
        heads_selects = control.is_select and following and following.is_select and not between
        return 3.0 * bool(is_long and heads_selects and prompt_option(control)[0])
    if is_status(text.text) or (text.follows_control and control.starts_line):
        return NO_CAPTION_COST
    # A form has few texts for each control, and a page's header has many.
    in_page_header = text.container_size > 8 + 6 * len(text.container_range) and not text.heading
    is_title = forms.SEARCH.search(text.text) and (value.kind != "text" or len(text.text) > 25)
    is_title = is_title and not forms.BY.search(*words[1:-1])
    is_report = len(words) > 2 and forms.RESULTS.search(text.text)
    is_report = is_report and not forms.SORT.search(text.text)
    return small_print_cost + 1.5 * (is_title + is_report) + 2.5 * in_page_header + 1.0 * is_long


def text_cost(text: TextToken, value: PartialCondition) -> float:
    """Return the cost of the text as the value's caption, whatever its placement."""
    control, first, last = value.first, value.first.id, value.last.id
    is_own = _share_small_container(text, value)
    is_title = text.heading.startswith(("h", "legend")) and not _heads_small_group(text, value)
    is_title = is_title and not is_own and (text.outside_form or not _heads_only(text, value))
    titles_many = text.is_form_title and len(text.container_range) > last - first + 3
    is_link = text.is_link and not (text.in_label or (text.heading and is_own))
    is_icon_glyph = len(text.text) == 1 and text.text.isascii() and bool(control.placeholder)
    labels_another = bool(text.label_for) and not any(first <= id <= last for id in text.label_for)
    echoes_name = any(len(w) > 3 and w in words_of(text.text) for w in control.name_text.split())
    return (
        9 * (is_aside(text.text) or forms.OR.fullmatch(text.text))
        + 2 * is_prose(text.text)
        + (is_link and (1.5 if _may_be_linked_caption(text, value) else 4))
        + (text.is_image and (4.5 if _is_logo(text, value) else 0.7))
        + 3.5 * is_icon_glyph
        + _self_describing_select_cost(text, value)
        + 3.5 * _introduces_selects(text, control)
        + 4.5 * (text.in_list and not text.in_label)
        + (2 if has_colon(text) else 3) * text.outside_form
        + (3 if titles_many else 1.5) * is_title
        + 2 * labels_another
        + 2 * (first not in text.container_range)
        - 0.8 * is_own
        - 0.3 * (text.in_label or text.bold)
        - 0.5 * echoes_name
    )


def _is_long(text: TextToken) -> bool:
    return len(words_of(text.text)) > 4


def _share_small_container(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the two are in a small container with no other control."""
    is_small = text.container_size <= 4 + 4 * len(value.controls) and not text.outside_form
    return is_small and value.covers(text.container_range)


def _heads_small_group(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text heads a container of the value and one or two more controls."""
    ids = text.container_range
    is_heading = text.heading == "legend" or (text.heading[:1] == "h" and not text.is_form_title)
    return is_heading and ids.start == value.first.id and ids.stop - 1 - value.last.id in (1, 2)


def _heads_only(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the next heading of the text's level comes before any other control."""
    between, following = value.last.after
    return bool(following) and any(other.heading == text.heading for other in between)


def _self_describing_select_cost(text: TextToken, value: PartialCondition) -> float:
    # A select whose options say what it is ("20 per page") often has no caption.
    if text.in_label or has_colon(text) or not value.first.is_select:
        return 0
    if forms.SORT.search(text.text) or not is_self_describing(value):
        return 0
    return 9 if is_status(text.text) or text.heading == "h1" else 1


def _introduces_selects(text: TextToken, select: ControlToken) -> bool:
    """Return whether the text leads selects that name themselves: Filter by [Size v] [Colour v]"""
    between, following = select.after
    if between or not following or not (prompt_option(select)[0] and following.options):
        return False
    is_generic = all(forms.NARROWING.has(it) or forms.FILLER.has(it) for it in words_of(text.text))
    return is_generic and not text.label_for and bool(prompt_option(following)[0])


def _may_be_linked_caption(link: TextToken, value: PartialCondition) -> bool:
    """Return whether the link may collapse the list that it heads, or lead to a caption's help."""
    control = value.first
    collapses = control.is_checkable and value.kind == "enum" and not forms.ANY.search(link.text)
    is_own = _share_small_container(link, value) and (link.container_size < 5 or collapses)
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


def _is_in_row_of_captions(text: TextToken, control: ControlToken) -> bool:
    """Return whether the next control in the row has a caption only above it, level with this."""
    between, beside = control.right
    is_table = control.below.control and not control.below.texts
    if control.is_checkable or between or not beside or beside.is_checkable or is_table:
        return False
    above = beside.above.texts[:1]
    return any(it is not text and it.box.same_row(text.box) and not is_minor(it) for it in above)


def _row_has_trailing_captions(control: ControlToken) -> bool:
    """Return whether a caption follows each control of the row: [2 v] Adults  [0 v] Children"""
    row = [control]
    while len(row) < _MAX_TRAILING_ROW and (other := row[0].left.control):
        row.insert(0, other)
    while len(row) < _MAX_TRAILING_ROW and (other := row[-1].right.control):
        row.append(other)
    if len(row) < 2 or row[0].left.texts or control.is_checkable:
        return False
    if any(it.type != control.type or len(it.right.texts) != 1 for it in row):
        return False
    texts = [it.right.texts[0] for it in row]
    if any(is_minor(text) or has_colon(text) or forms.HIGH.match(text.text) for text in texts):
        return False
    return all(text.follows_control and text.text[0].isupper() for text in texts)
