"""Texts that no field took: a heading over a range or a date, and a hint beside a control.

Published                          Weight [     ] kg
From [      ]  To [      ]         Born   [     ] (dd/mm/yyyy)
"""

from deepwell.forms.grammar.dates import names_a_unit
from deepwell.forms.grammar.reading import Reading, sees, stage
from deepwell.forms.grammar.texts import DATE_FORMAT, is_aside, is_minor, is_prose, name_in
from deepwell.forms.tokens import Text
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.parsing import Preference, Production, Relation
from deepwell.parsing.grammar import Rule

_REACH = 90


def _lacks_a_name(it: Reading) -> bool:
    """Whether its caption names only a piece of it: "From", "Min", "Day"."""
    if it.kind not in ("range", "date") or len(it.widgets) < 2:
        return False
    is_piece = names_a_unit(it.caption) and any(part.unit for part in it.parts)
    is_unseen = not it.caption_text and it.caption in ("", it.first.label)
    return is_unseen or is_piece or forms.LOW.fullmatch(it.caption)


def _heading_cost(text: Text, it: Reading) -> float:
    start = it.caption_text or it.first
    gap = text.box.distance(start.box) / _REACH
    if it.first.id in (text.next_cell[0], text.cell_below[0]) and text.is_tied:
        gap = min(gap, 0.5)
    return gap + 0.1 * (start.order - text.order)


def _heads(text: Text, it: Reading) -> bool:
    if not _lacks_a_name(it) or is_minor(text) or text.listed or text.order > it.first.order:
        return False
    if forms.OR.fullmatch(text.text) or not text.span[0] <= it.first.id <= text.span[1]:
        return False
    covers_more = text.span[0] < it.first.id or text.span[1] > it.last.id
    is_form_title = covers_more and (text.outside or forms.SEARCH.search(text.text))
    return not is_form_title and _heading_cost(text, it) < 1.5


def _headed(text: Text, it: Reading) -> Reading:
    return it.but(caption=name_in(text), caption_text=text, cost=_heading_cost(text, it))


def _is_hint(text: Text, it: Reading) -> bool:
    if it.first.toggles or text.link or not words_of(text.text):
        return False
    looks_it = (
        is_aside(text.text) or forms.UNITS.fullmatch(text.text) or DATE_FORMAT.search(text.text)
    )
    is_own = text.span[0] >= it.first.id and text.span[1] <= it.last.id
    return bool(looks_it or (is_own and is_prose(text.text))) and _hint_cost(text, it) < 40


def _hint_cost(text: Text, it: Reading) -> float:
    return text.box.distance(it.box) + 15 * (not text.box.same_row(it.box))


def _hinted(text: Text, it: Reading) -> Reading:
    kind = "date" if it.kind == "text" and DATE_FORMAT.search(text.text) else it.kind
    return it.but(kind=kind, hint=text.text, cost=_hint_cost(text, it))


beside = Relation(
    lambda text: [text.value],
    lambda it: it.value.first.sight["before"].texts + it.value.last.sight["after"].texts,
)

RULES: list[Rule] = [
    Preference("a caption is not a heading or a hint", "Field", "text"),
    *stage(
        "Headed",
        "Span",
        "the nearest heading names a group",
        Production(
            "Headed",
            "text Span",
            sees("before", "left", "above")("text", "Span"),
            where=_heads,
            build=_headed,
            name="group heading",
        ),
    ),
    *stage(
        "Hinted",
        "Headed",
        "a hint belongs to the nearest control",
        Production(
            "Hinted",
            "text Headed",
            beside("text", "Headed"),
            where=_is_hint,
            build=_hinted,
            name="hint",
        ),
    ),
]
