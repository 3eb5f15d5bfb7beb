"""Features of a caption's place beside its value. Gaps are in units of 100 pixels."""

from deepwell.forms.features.captions import (
    is_lengthy,
    line_above,
    repeats_option,
    share_small_container,
)
from deepwell.forms.features.texts import has_colon, is_minor, is_prose
from deepwell.forms.tokens import ControlToken, Neighbours, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.scoring import Features

_MAX_TRAILING_ROW = 6


def by_label(text: TextToken, value: PartialCondition) -> Features:
    """Return the features of a `label`, which is strong evidence only beside its control."""
    control = value.first
    if control.is_checkable and len(value.controls) > 1:
        return {"label_of_first_option": 1}
    is_neighbour = any(text in side.texts for side in control.all_neighbours)
    adjacent = (control.before.control, control.after.control)
    leads_another = any(other and text in other.left.texts[:1] for other in adjacent)
    is_beside = is_neighbour and (not leads_another or text in control.right.texts)
    gap = text.box.distance(control.box)
    return {
        "label": 1,
        "label_apart": bool(gap) and not is_beside,
        "label_gap": min(gap, 500) / 100,
        "label_follows": text.order > control.order,
        "label_of_prose": is_prose(text.text),
    }


def left(text: TextToken, value: PartialCondition) -> Features:
    control, previous = value.first, text.follows_control
    is_remark = any(
        other.order == text.order - 1 and control.id in other.next_cell_range[:1]
        for other in control.before.texts
        if other.box.same_column(text.box) and (has_colon(other) or is_lengthy(text))
    )
    return _leading(text, value, control.left) | {
        "left": 1,
        "left_gap": max(text.box.x_gap(value.box), 0) / 100,
        # A heading that is far back in reading order belongs to another column of the page.
        "in_other_column": text.heading.startswith("h") and text not in control.before.texts,
        "remark_under_caption": is_remark,
        # The controls of a cell may wrap, and leave a later one level with the caption.
        "later_in_cell": control.id in text.next_cell_range[1:],
        "trails_another": bool(previous and _row_has_trailing_captions(previous)),
    }


def heads_cell(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the value starts or fills the table cell after the text's."""
    return value.first.id == text.next_cell_range.start or _fills_cell(text, value)


def _fills_cell(text: TextToken, value: PartialCondition) -> bool:
    return len(value.controls) > max(4, (len(text.next_cell_range) - 1) / 2)


def cell_before(text: TextToken, value: PartialCondition) -> Features:
    # A caption is centred on its cell, so it need not be level with the first control there.
    fills = _fills_cell(text, value)
    between = [t for t in value.first.before.texts if t.order > text.order]
    nearer = [t for t in between if t.box.left > text.box.right and t not in value.option_texts]
    return _leading(text, value) | {
        "cell_before": 1,
        "fills_cell": fills,
        "left_gap": min(text.box.distance(value.box), 250) / 100,
        "cell_offset": min(max(text.box.y_gap(value.box), 0), 40 if fills else 120) / 100,
        "caption_in_cell": not fills and not all(map(is_minor, nearer)),
    }


def cell_above(text: TextToken, value: PartialCondition) -> Features:
    # A column's heading may be centred while its control is not, so no distance counts.
    beside = [it for it in value.first.left.texts[:1] if it not in value.option_texts]
    has_own = any(it.container_range == text.cell_below_range for it in beside)
    own = {"cell_above": 1, "caption_in_cell": has_own}
    return _leading(text, value) | line_above(text, value) | own


def above(text: TextToken, value: PartialCondition) -> Features:
    control, box = value.first, value.first.box
    nearest = next(it for it in control.above.texts if it not in value.option_texts)
    gap = 0 if text.heading == "th" and value.in_matrix else max(nearest.box.y_gap(box), 0)
    off_centre = abs(text.box.left + text.box.right - box.left - box.right) / 2
    other = control.left.control
    own = {
        "above": 1,
        "above_gap": gap / 100,
        "above_shift": min(abs(text.box.left - value.box.left), off_centre, 150) / 100,
        "starts_over_another": bool(other and text.box.left < other.box.left + 5),
        "in_row_of_captions": _is_in_row_of_captions(text, control),
    }
    return _leading(text, value, control.above) | line_above(text, value) | own


def before(text: TextToken, value: PartialCondition) -> Features:
    # Reading order still holds where a line wraps, or a style sheet is missing.
    across = max(text.box.x_gap(value.box), 0) / 100
    own = {
        "before": 1,
        "before_gap": max(text.box.y_gap(value.first.box), 0) / 100,
        "before_shift" if value.first.starts_line else "before_shift_in_line": across,
    }
    return _leading(text, value, value.first.before) | line_above(text, value) | own


def opener(text: TextToken, value: PartialCondition) -> Features:
    """Return the features of a text that opens the value's panel, or is the button before it."""
    control = value.first
    later = (it for it in control.openers if it.order > text.order and not is_minor(it))
    return line_above(text, value) | {
        "opener": 1,
        "opener_of_shown": control.shown,
        "opener_is_marked": text.is_button or text.is_link or bool(text.heading),
        "opener_is_sentence": text.is_button and len(text.text.split()) > 2,
        "opener_is_heading": bool(text.heading) and not control.shown,
        "opener_is_link": text.is_link and (bool(text.heading) or control.is_checkable),
        "opener_of_list": value.kind == "enum",
        "opens_more": forms.MORE_FILTERS.search(text.text) or forms.SEARCH.search(text.text),
        "skips_text": sum(it.text != text.text for it in later),
        "skips_hidden_text": not control.shown and not all(map(is_minor, control.before.texts)),
    }


def can_trail(text: TextToken, value: PartialCondition) -> bool:
    leads_on = has_colon(text) and not share_small_container(text, value)
    return not (leads_on or text.is_link or value.first.is_checkable or is_prose(text.text))


def right(text: TextToken, value: PartialCondition) -> Features:
    lines_trail = all(
        it and it.starts_line and it.right.texts and not it.right.control
        for it in (value.first, value.first.after.control)
    )
    return _skipped(text, value, value.first.right) | {
        "right": 1,
        "all_captions_trail": lines_trail or _row_has_trailing_captions(value.first),
        "trailing_gap": text.box.distance(value.first.box) / 100,
    }


def below(text: TextToken, value: PartialCondition) -> Features:
    leads_on = is_lengthy(text) or forms.AND.fullmatch(text.text) or text.heading.startswith("h")
    return _skipped(text, value, value.first.below) | {
        "below": 1,
        "starts_next_part": leads_on,
        "trailing_gap": text.box.distance(value.first.box) / 100,
    }


def _leading(text: TextToken, value: PartialCondition, side: Neighbours | None = None) -> Features:
    """Return the features that all captions before their value have."""
    control = value.first
    between, previous = control.before
    # A caption that serves a run of controls goes to the first of them.
    is_shared = previous and (
        text in previous.above.texts[:1] or previous.id in text.next_cell_range
    )
    return (_skipped(text, value, side) if side else {}) | {
        "later_in_order": text.order > control.order,
        "colon": has_colon(text),
        "later_in_run": bool(is_shared) and all(map(is_minor, between)),
    }


def _skipped(text: TextToken, value: PartialCondition, side: Neighbours) -> Features:
    """Return the counts of the other texts between the text and the value."""
    between = [t for t in side.texts[: side.texts.index(text)] if t not in value.option_texts]
    if side is value.first.above:
        between = [t for t in between if t.box.same_column(value.box) or t.order > text.order]
    found: Features = {}
    for other in between:
        is_hint = is_minor(other) or repeats_option(other, value)
        kind = "hint" if is_hint else "small_text" if other.font_size < text.font_size else "text"
        found[f"skips_{kind}"] = found.get(f"skips_{kind}", 0) + 1
    return found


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
