"""Takes the union of a form's trees, and settles what they leave open (sections 3.4 and 7)."""

from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

from deepwell.forms.grammar.captions import box_value
from deepwell.forms.grammar.inside import inner_caption
from deepwell.forms.grammar.options import toggle_value
from deepwell.forms.grammar.reading import Reading
from deepwell.forms.grammar.texts import is_minor, tidy
from deepwell.forms.model import Condition, Form
from deepwell.forms.tokens import Piece, Source, Text, Widget
from deepwell.language.matching import similarity, words_of
from deepwell.parsing import Box, Instance, Parse

_ALIKE = 0.8
_REACH = 300
_TEXTS_EACH_SIDE = 6


@dataclass(frozen=True)
class Merged:
    readings: list[Reading]
    conflicts: list[str]
    missing: list[str]


def merge(source: Source, parse: Parse, like: Sequence[Form] = ()) -> Merged:
    """Every control ends in exactly one reading. `like` are other forms on the same subject."""
    known = [c for form in like if not form.conflicts for c in form.conditions if c.attribute]
    trees = [tree for tree in parse.trees if tree.symbol == "Condition"]
    readings, conflicts, taken = _settle(parse, trees, known)

    unread = [widget for widget in source.widgets if widget not in taken]
    readings += map(_alone, unread)
    readings.sort(key=lambda it: it.first.rank)
    free = _free_texts(source, taken)
    missing = [f"control {widget}" for widget in unread] + [f"text {text}" for text in free]

    spare = [text for text in source.texts if text.shown and text not in taken]
    for i, reading in enumerate(readings):
        if not reading.caption and (text := _namesake(reading, spare, known)):
            spare.remove(text)
            readings[i] = reading.but(caption=tidy(text.text), caption_text=text)
    return Merged(readings, conflicts, missing)


def _settle(
    parse: Parse, trees: list[Instance], known: list[Condition]
) -> tuple[list[Reading], list[str], dict[Piece, Reading]]:
    """Where trees share a token, the one that like forms support keeps it, else the cheapest."""
    seen = contested = 0
    for tree in trees:
        contested |= seen & tree.cover
        seen |= tree.cover

    def standing(tree: Instance) -> tuple[float, float]:
        support = _support(tree.value.caption, tree.value, known) if tree.cover & contested else 0
        return -support, tree.value.caption_cost

    readings: list[Reading] = []
    conflicts: dict[str, None] = {}
    taken: dict[Piece, Reading] = {}
    for tree in sorted(trees, key=standing):
        reading: Reading = tree.value
        pieces = [parse.tokens[position].value for position in tree.positions()]
        if clash := next((piece for piece in pieces if piece in taken), None):
            kept, lost = _describe(taken[clash]), _describe(reading)
            if kept != lost:
                conflicts[f"{clash} is read as {kept}, but could be {lost}"] = None
            if any(widget in taken for widget in reading.all_widgets):
                continue
            if reading.caption_text in taken:
                reading = reading.but(caption=inner_caption(reading)[0], caption_text=None)
        readings.append(reading)
        taken |= {piece: reading for piece in pieces if piece not in taken}
    return readings, list(conflicts), taken


def _describe(reading: Reading) -> str:
    return f"'{reading.caption}' {reading.first}"


def _support(caption: str, reading: Reading, known: list[Condition]) -> float:
    """How well other forms bear out this caption on this kind of control."""
    labels = {words_of(label) for label in reading.labels}
    support = 0.0
    for other in known:
        if (
            other.domain.kind == reading.kind
            and similarity(caption, other.attribute or "") >= _ALIKE
        ):
            theirs = {words_of(option.label) for option in other.domain.options}
            names = (similarity(reading.first.name or "", name) for name in other.domain.controls)
            overlap = len(labels & theirs) / len(labels | theirs) if labels else 0
            support += 1 + overlap + max(names, default=0)
    return support


def _alone(widget: Widget) -> Reading:
    reading = toggle_value(widget) if widget.toggles else box_value(widget)
    return reading.but(caption=inner_caption(reading)[0])


def _free_texts(source: Source, taken: dict[Piece, Reading]) -> list[Text]:
    """The texts among the controls that no condition took."""
    boxes = [piece.box for piece in (*source.widgets, *taken) if piece.shown]
    if not boxes:
        return []
    area = Box.around(boxes)
    in_sight = {
        text for w in source.widgets for sight in w.sight.values() for text in sight.texts[:1]
    }
    return [
        text
        for text in source.texts
        if text.shown and text in in_sight and text not in taken and not is_minor(text)
        if not area.distance(text.box)
    ]


def _namesake(reading: Reading, spare: list[Text], known: list[Condition]) -> Text | None:
    """A spare text nearby that is spelled like the control's name, or that like forms give it."""
    at = bisect(spare, reading.first.order, key=lambda text: text.order)
    nearest = spare[max(at - _TEXTS_EACH_SIDE, 0) : at + _TEXTS_EACH_SIDE]

    def likeness(text: Text) -> float:
        borne_out = _support(text.text, reading, known) >= 1 + _ALIKE
        return 1 if borne_out else similarity(text.text, reading.first.name_text)

    usable = [t for t in nearest if not is_minor(t) and t.box.distance(reading.box) < _REACH]
    best = max(usable, key=likeness, default=None)
    return best if best and likeness(best) >= _ALIKE else None
