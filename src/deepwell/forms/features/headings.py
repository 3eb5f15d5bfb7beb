"""Features of texts that are no caption: a heading over a range or a date, and a hint."""

from deepwell.forms.features.dates import names_a_unit
from deepwell.forms.features.texts import is_aside, is_minor, is_prose
from deepwell.forms.tokens import TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of

_MAX_HEADING_COST, _MAX_HINT_COST = 1.5, 40


def is_heading(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text names a range or a date that has no caption for the whole."""
    precedes = text.order < value.first.order
    if not (precedes and _lacks_caption(value)) or is_minor(text) or text.in_list:
        return False
    if forms.OR.fullmatch(text.text) or value.first.id not in text.container_range:
        return False
    heads_more = not value.covers(text.container_range)
    is_form_title = heads_more and (text.outside_form or forms.SEARCH.search(text.text))
    return not is_form_title and heading_cost(text, value) < _MAX_HEADING_COST


def _lacks_caption(value: PartialCondition) -> bool:
    if value.kind not in ("range", "date") or len(value.controls) < 2:
        return False
    names_part = names_a_unit(value.caption) and any(part.unit for part in value.parts)
    is_invisible = not value.caption_token and value.caption in ("", value.first.label)
    return is_invisible or names_part or forms.LOW.fullmatch(value.caption)


def heading_cost(text: TextToken, value: PartialCondition) -> float:
    start = value.caption_token or value.first
    gap = text.box.distance(start.box) / 90
    heads_cell = value.first.id in (text.next_cell_range.start, text.cell_below_range.start)
    if heads_cell and text.is_tied_by_markup:
        gap = min(gap, 0.5)
    return gap + 0.1 * (start.order - text.order)


def is_hint(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text is a unit, a format or advice for the value."""
    if value.first.is_checkable or text.is_link or not words_of(text.text):
        return False
    is_format = forms.UNITS.fullmatch(text.text) or bool(forms.DATE_FORMAT.search(text.text))
    is_advice = value.covers(text.container_range) and is_prose(text.text)
    is_near = hint_cost(text, value) < _MAX_HINT_COST
    return is_near and (is_aside(text.text) or is_format or is_advice)


def hint_cost(text: TextToken, value: PartialCondition) -> float:
    return text.box.distance(value.box) + 15 * (not text.box.same_row(value.box))
