"""Features of texts that are no caption: a heading over a range or a date, and a hint."""

from deepwell.forms.features.dates import names_a_unit
from deepwell.forms.features.texts import has_colon, is_aside, is_minor, is_prose
from deepwell.forms.tokens import TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.scoring import Features

_MAX_HINT_DISTANCE, _LINE_BREAK_DISTANCE = 40, 15


def can_head(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text precedes a range or a date that has no caption for the whole."""
    is_name = not (is_minor(text) or text.in_list or forms.OR.fullmatch(text.text))
    is_placed = text.order < value.first.order and value.first.id in text.container_range
    return _lacks_caption(value) and is_placed and is_name


def _lacks_caption(value: PartialCondition) -> bool:
    if value.kind not in ("range", "date") or len(value.controls) < 2:
        return False
    names_part = names_a_unit(value.caption) and any(part.unit for part in value.parts)
    is_invisible = not value.caption_token and value.caption in ("", value.first.label)
    lists = (forms.LOW, forms.UNITS, forms.ANY, forms.NO)
    words = words_of(value.caption)
    is_bound = bool(words) and all(any(it.has(word) for it in lists) for word in words)
    return is_invisible or names_part or is_bound


def heading(text: TextToken, value: PartialCondition) -> Features:
    start, opens = value.caption_token or value.first, text in value.first.openers
    heads_cell = value.first.id in (text.next_cell_range.start, text.cell_below_range.start)
    gap = text.box.distance(start.box)
    is_title = text.outside_form or forms.SEARCH.search(text.text)
    return {
        "heading": 1,
        "heading_gap": (min(gap, 45) if opens or (heads_cell and text.is_tied_by_markup) else gap)
        / 100,
        "heading_tokens_apart": abs(start.order - text.order),
        "heading_of_form": is_title and not value.covers(text.container_range),
        "heading_is_marked": bool(text.heading) or text.bold or has_colon(text),
        "opens_more": opens and forms.MORE_FILTERS.search(text.text),
    }


def is_hint(text: TextToken, value: PartialCondition) -> bool:
    """Return whether the text is a unit, a format or advice for the value."""
    if value.first.is_checkable or text.is_link or not words_of(text.text):
        return False
    is_format = forms.UNITS.fullmatch(text.text) or bool(forms.DATE_FORMAT.search(text.text))
    is_advice = value.covers(text.container_range) and is_prose(text.text)
    is_near = hint_distance(text, value) < _MAX_HINT_DISTANCE
    return is_near and (is_aside(text.text) or is_format or is_advice)


def hint_distance(text: TextToken, value: PartialCondition) -> float:
    return text.box.distance(value.box) + _LINE_BREAK_DISTANCE * (not text.box.same_row(value.box))
