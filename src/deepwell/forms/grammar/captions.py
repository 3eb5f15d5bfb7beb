"""A value and its caption: left, above, right, below or inside.

Author: [      ]     Author       [      ] Author     [ Author… ]
                     [      ]

Each placement has a cost, and evidence from the text and the markup moves it up or down.
"""

from collections.abc import Callable

from deepwell.forms.grammar.doubts import aloofness, doubt, encloses_only
from deepwell.forms.grammar.inside import NO_CAPTION, inner_caption, names_itself
from deepwell.forms.grammar.reading import Reading, sees
from deepwell.forms.grammar.rows import captions_trail, is_in_row_of_captions, row_trails
from deepwell.forms.grammar.texts import (
    DATE_FORMAT,
    has_colon,
    is_minor,
    is_prose,
    name_in,
)
from deepwell.forms.model import ValuePart
from deepwell.forms.tokens import Text, Widget
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.parsing import Instance, Preference, Production, Relation
from deepwell.parsing.grammar import Rule

# Two captions whose costs differ by less than this both stay, and the merger reports a conflict.
_TOO_CLOSE_TO_CALL = 0.1
_FIRST_IN_CELL = 12

Placement = Callable[[Text, Reading], float]


def box_value(widget: Widget) -> Reading:
    if widget.lists:
        return Reading("enum", (widget,), widget.choices)
    dated = widget.takes_date or (
        widget.type == "text"
        and (DATE_FORMAT.search(widget.placeholder) or "datepicker" in widget.markup.lower())
    )
    return Reading("date" if dated else "text", (widget,), parts=(ValuePart(control_id=widget.id),))


def _passed(text: Text, value: Reading, way: str) -> float:
    """The cost of the other texts that stand between the two."""
    texts = value.first.sight[way].texts
    between = [t for t in texts[: texts.index(text)] if t not in value.own_texts]
    if way == "above":
        between = [t for t in between if t.box.same_column(value.box) or t.order > text.order]
    return sum(0.2 if is_minor(t) else 0.4 if t.size < text.size else 1.2 for t in between)


def _leading(text: Text, value: Reading) -> float:
    return 1.0 * (text.order > value.first.order) - 0.5 * has_colon(text)


def _left(text: Text, value: Reading) -> float:
    gap = text.box.x_gap(value.box)
    # A heading that is far back in reading order belongs to another column of the page.
    elsewhere = text.heading.startswith("h") and text not in value.first.sight["before"].texts
    is_remark = any(
        it.order == text.order - 1 and it.next_cell[0] == value.first.id <= it.next_cell[1]
        for it in value.first.sight["before"].texts
        if it.box.same_column(text.box) and (has_colon(it) or len(words_of(text.text)) > 4)
    )
    # The controls of a cell may wrap, and leave a later one level with the caption.
    is_later = text.next_cell[0] < value.first.id <= text.next_cell[1]
    placement = 1 + max(gap, 0) / 250 + 2.5 * (elsewhere or is_remark) + 0.8 * is_later
    placement += 2 * bool(text.trails and row_trails(text.trails))
    return placement + _passed(text, value, "left") + _leading(text, value)


def _in_cell_before(text: Text, value: Reading) -> float:
    """A caption is centred on its cell, so it need not be level with the first control there."""
    low, high = text.next_cell
    fills_cell = len(value.widgets) > max(4, (high - low) / 2)
    if value.first.id != low and not fills_cell:
        return NO_CAPTION
    between = [t for t in value.first.sight["before"].texts if t.order > text.order]
    nearer = [t for t in between if t.box.left > text.box.right and t not in value.own_texts]
    passed = not fills_cell and not all(map(is_minor, nearer))
    placement = 1.2 - 0.4 * fills_cell + min(text.box.distance(value.box) / 250, 1)
    placement += min(max(text.box.y_gap(value.box), 0) / 40, 3 - 2 * fills_cell)
    return placement + 2 * passed + _leading(text, value)


def _in_cell_above(text: Text, value: Reading) -> float:
    """A column's heading may be centred while its control is not."""
    before = value.first.sight["left"].texts[:1]
    has_own = any(it.span == text.cell_below and it not in value.own_texts for it in before)
    return 2.4 + 2 * has_own + _leading(text, value) + aloofness(text, value)


def _above(text: Text, value: Reading) -> float:
    own, texts = value.first.box, value.first.sight["above"].texts
    nearest = next(t for t in texts if t not in value.own_texts)
    gap = 0 if text.heading == "th" and value.in_matrix else max(nearest.box.y_gap(own), 0)
    shift = min(abs(text.box.left - value.box.left), abs(_middle(text) - _middle(value.first)))
    neighbour = value.first.sight["left"].widget
    starts_over_neighbour = neighbour and text.box.left < neighbour.box.left + 5
    placement = 2 + gap / 30 + min(shift / 100, 1.5) + 1.5 * bool(starts_over_neighbour)
    placement -= 1.3 * is_in_row_of_captions(text, value.first)
    return (
        placement + _passed(text, value, "above") + _leading(text, value) + aloofness(text, value)
    )


def _middle(piece: Text | Widget) -> float:
    return (piece.box.left + piece.box.right) / 2


def _before(text: Text, value: Reading) -> float:
    """Reading order still holds where a line wraps, or a style sheet is missing."""
    wrapped = not value.first.starts_line
    sideways = max(text.box.x_gap(value.box), 0) / (10 if wrapped else 3)
    gap = max(text.box.y_gap(value.first.box), 0) + sideways
    placement = 3.2 + gap / 40 + aloofness(text, value)
    return placement + _passed(text, value, "before") + _leading(text, value)


def _trailing(way: str) -> Placement:
    def cost(text: Text, value: Reading) -> float:
        gap = text.box.distance(value.first.box)
        leads_on = has_colon(text) and not encloses_only(text, value)
        unlikely = leads_on or text.link or value.first.toggles or is_prose(text.text)
        is_remark = len(words_of(text.text)) > 4 or forms.AND.fullmatch(text.text)
        unlikely = unlikely or (way == "below" and (is_remark or text.heading.startswith("h")))
        base = 1.9 if way == "right" and captions_trail(value.first) else 4.1
        return base + gap / 25 + _passed(text, value, way) + 9 * unlikely

    return cost


def _marked_up(text: Text, value: Reading) -> float:
    """A label's `for` is strong evidence beside its control, and weak away from it."""
    widget = value.first
    if widget.toggles and len(value.widgets) > 1:
        return 1.5
    in_sight = any(text in sight.texts for sight in widget.sight.values())
    neighbours = (widget.sight[way].widget for way in ("before", "after"))
    leads_another = any(it and text in it.sight["left"].texts[:1] for it in neighbours)
    is_beside = in_sight and (not leads_another or text in widget.sight["right"].texts)
    gap = text.box.distance(widget.box)
    placement = (0 if is_beside or not gap else 3.5) + min(gap / 500, 1)
    return placement + 0.3 * (text.order > widget.order) - is_prose(text.text)


def _captioned(name: str, relation: Relation, placement: Placement) -> Production:
    def cost(text: Text, value: Reading) -> float:
        return placement(text, value) + doubt(text, value)

    def build(text: Text, value: Reading) -> Reading:
        price = cost(text, value)
        return value.but(caption=name_in(text), caption_text=text, caption_cost=price)

    def where(text: Text, value: Reading) -> bool:
        return not names_itself(value) and cost(text, value) < NO_CAPTION

    return Production(
        "Field", "text Value", relation("text", "Value"), where=where, build=build, name=name
    )


def _self_named(value: Reading) -> Reading:
    caption, cost = inner_caption(value)
    return value.but(caption=caption, caption_cost=cost)


def _better_placed(a: Instance, b: Instance) -> bool:
    lead = _head_start(a.value, b.value) - _head_start(b.value, a.value)
    return bool(a.value.caption_cost - lead < b.value.caption_cost - _TOO_CLOSE_TO_CALL)


def _head_start(a: Reading, b: Reading) -> float:
    """A caption that serves a run of controls goes to the first of them."""
    shared = a.caption_text is not None and a.caption_text is b.caption_text
    adjoin = a.last.rank + 1 == b.first.rank
    return 0.7 * (shared and adjoin and all(map(is_minor, b.first.sight["before"].texts)))


def _same_pairing(a: Instance, b: Instance) -> bool:
    """One caption may be both left of a control and its label; that is no conflict."""
    if a.value.caption_text and b.value.caption_text and a.cover != b.cover:
        return False
    shares_control = a.value.first is b.value.first or a.value.first in b.value.widgets
    return shares_control and _standing(a) < _standing(b)


def _standing(field: Instance) -> tuple[float, int, str]:
    return field.value.caption_cost, -field.cover.bit_count(), field.rule


labels = Relation(lambda text: text.value.labels, lambda it: [it.value.first.id])
heads_cell = Relation(
    lambda text: range(text.value.next_cell[0], text.value.next_cell[1] + 1)[:_FIRST_IN_CELL],
    labels.second,
)
heads_column = Relation(
    lambda text: text.value.cell_below[:1] if text.value.cell_below[1] >= 0 else [], labels.second
)

RULES: list[Rule] = [
    Production("Value", "box", build=box_value),
    Production("Value", "select", build=box_value),
    Production("Value", "List"),
    Production("Value", "Cluster"),
    Preference("a toggle's text is not a caption", "Option", "text"),
    _captioned("label", labels, _marked_up),
    _captioned("caption left", sees("left"), _left),
    _captioned("caption in the cell before", heads_cell, _in_cell_before),
    _captioned("caption above", sees("above"), _above),
    _captioned("caption in the cell above", heads_column, _in_cell_above),
    _captioned("caption before", sees("before"), _before),
    _captioned("caption right", sees("right"), _trailing("right")),
    _captioned("caption below", sees("below"), _trailing("below")),
    Production(
        "Field",
        "Value",
        where=lambda value: not value.loose,
        build=_self_named,
        name="caption inside, or none",
    ),
    Preference("the better-placed caption wins", "Field", "Field", when=_better_placed),
    Preference("one reading of a pair is enough", "Field", "Field", when=_same_pairing),
    Preference(
        "an evident list beats its lone checkboxes",
        "Cluster",
        "List",
        when=lambda cluster, _: not cluster.value.loose,
    ),
    Preference(
        "checkboxes that no caption gathers stand alone",
        "Field",
        "Cluster",
        when=lambda field, _: field.value.kind == "flag",
        priority=-1,
    ),
]
