"""What a user has said about nodes, and what a ready wrapper implies."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from deepwell.errors import LearningError
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.learning.evidence import distance
from deepwell.wrappers.learning.likeness import mirrors
from deepwell.wrappers.learning.places import Place, places_between
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot, key_of
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.reading import apply_cut, nodes_read
from deepwell.wrappers.xpath import select

FieldPath = tuple[str, ...]
_MOST_SEEDS = 6


class Mark(NamedTuple):
    """One example."""

    path: FieldPath
    """The field, after the nested records that it is in. Empty for a rejected record."""
    verdict: Literal["is", "is not", "lacks"]
    node: Node
    text: str
    places: tuple[Place, ...]
    pivots: tuple[Spot, ...] = ()
    """For each level of records, an element that all the marks of that record share."""
    seeded: bool = False
    """Whether it was read off a ready wrapper. Such a mark yields to the user's."""

    @property
    def spot(self) -> Spot:
        return self.places[0].spot


def _stretch(node: Node, sheet: Sheet) -> tuple[int, int]:
    if not isinstance(node, Text):
        return sheet.spot_of[node].start, sheet.spot_of[node].end
    start, before = 0, node.previous_sibling
    while before is not None and not isinstance(before, Element):
        start += len(key_of(before.data)) if isinstance(before, Text) else 0
        before = before.previous_sibling
    start += sheet.spot_of[before].end if before is not None else holder(node, sheet).start
    return start, start + len(key_of(node.data))


def holder(node: Node, sheet: Sheet) -> Spot:
    """An element, or the element around a text node."""
    return sheet.spot_of[node if isinstance(node, Element) else node.parent or node]


def clicked(
    node: Node, sheet: Sheet, part: str | None, attribute: str | None
) -> tuple[str, tuple[Place, ...]]:
    """The value that a click means, and the ways to read it, the plainest first."""
    spot = holder(node, sheet)
    if attribute:
        nearby = [*spot.lineage(), *spot.subtree()]
        owners = [one for one in nearby if one.element.attr(attribute) is not None]
        if not owners:
            raise LearningError(f"{spot} has no {attribute}. Pick an element that has one.")
        place = Place(
            min(owners, key=lambda one: distance(spot, one)), "attribute", attribute.lower()
        )
        text, places = place.text, [place._replace(whole=part is None)]
    else:
        text, (start, end) = text_of(node), _stretch(node, sheet)
        if part and (at := sheet.text.find(key_of(part), start, end)) >= 0:
            start, end = at, at + len(key_of(part))
        places = places_between(sheet, start, end) if start < end else []
    if not text or not places:
        raise LearningError(f"{spot} shows no text. Pick another node, or one of its attributes.")
    if part is not None and not (key_of(part) and key_of(part) in key_of(text)):
        raise LearningError(f"'{part}' is not in the text of {spot}. Select a part of that text.")
    return collapse_whitespace(part or text), tuple(
        sorted(places, key=lambda p: (p.cost, p.spot is not spot))
    )


def readers(node: Node, sheet: Sheet, field: Field) -> tuple[Place, ...]:
    """What a rejection rules out: the place that now reads a node, and all that read the same."""
    spot = holder(node, sheet)
    around = {outer.element for outer in spot.lineage()}
    inside = {inner.element for inner in spot.subtree() if inner.length == spot.length}
    selected = [
        (Place(sheet.spot_of[element], source.read), nodes_read(element, source.read, source.until))
        for source in field.sources
        for element in select(source, sheet.page.document)
    ]
    current = [one for one in selected if node in one[1]]
    current = current or [one for one in selected if not (around | inside).isdisjoint(one[1])]
    place, nodes = (
        current[-1] if current else (Place(spot, "text" if node is spot.element else "own"), [node])
    )
    found = [place]
    shown = [one for one in nodes if isinstance(one, Element | Text)]
    start, end = _stretch(shown[0], sheet)[0], _stretch(shown[-1], sheet)[1]
    if place.read == "attribute" or not current:
        found.append(Place(place.spot, "attribute"))
    if place.read != "attribute" and start < end:
        found += [other for other in places_between(sheet, start, end) if other.whole]
    if place.read == "text":
        found += [
            Place(one.spot, read) for one in found if one.read == "text" for read in ("own", "lead")
        ]
    return tuple(found)


def _values(field: Field, scene: Scene) -> dict[int, list[tuple[str, Place]]]:
    found: dict[int, list[tuple[str, Place]]] = {}
    for source in field.sources:
        places = [
            Place(
                sheet.spot_of[element], source.read, source.attribute, source.until, not source.cut
            )
            for sheet in scene.sheets
            for element in select(source, sheet.page.document)
        ]
        for place in places:
            if not source.itself and scene.unit_of(place.spot) is place.spot:
                continue
            record = scene.record_after(place.spot) if field.inherited else scene.owner(place.spot)
            if record is not None and (texts := apply_cut(source.cut, place.text)):
                if field.inherited:
                    found[record] = [(texts[0], place)]
                elif field.repeated or record not in found:
                    found.setdefault(record, []).extend((text, place) for text in texts)
    return found


def value_spots(field: Field, scene: Scene) -> dict[int, Spot]:
    """For each record that has a field, the first element that it is read from."""
    return {record: found[0][1].spot for record, found in _values(field, scene).items()}


def selected_spots(field: Field, scene: Scene) -> frozenset[Spot]:
    """Every element that a field's values are read from."""
    return frozenset(place.spot for found in _values(field, scene).values() for _, place in found)


def seeds(
    fields: Sequence[Field],
    scene: Scene,
    remembered: Sequence[dict[str, Any]] = (),
    outer: tuple[FieldPath, tuple[Scene, ...]] = ((), ()),
) -> Iterator[Mark]:
    """Examples that stand for a ready wrapper: its own, then a record of each make."""
    scenes = (*outer[1], scene)

    def pivots(record: int) -> tuple[Spot, ...]:
        start = scene.spans[record][0]
        return tuple(one.spans[one.owner(start) or 0][0] for one in scenes)

    for field in fields:
        path = (*outer[0], field.name)
        if field.records:
            inner = Scene(field.records, scene.sheets, scene.traits, scene)
            yield from seeds(field.fields or (), inner, (), (path, scenes))
            continue
        values = _values(field, scene)
        taught = {key_of(str(one.get(field.name))) for one in remembered}
        own = [at for at, found in values.items() if key_of(found[0][0]) in taught][: len(taught)]
        makes = {scene.signature(found[0][1].spot): at for at, found in reversed(values.items())}
        own = own or list(values)[:2]
        for at in own:
            makes.pop(scene.signature(values[at][0][1].spot), None)
        for record in [*own, *makes.values()][:_MOST_SEEDS]:
            for text, place in values[record]:
                yield Mark(path, "is", place.spot.element, text, (place,), pivots(record), True)
        bare = [at for at in range(len(scene.spans)) if at not in values and not field.inherited]
        for record in bare[:2]:
            start = scene.spans[record][0]
            yield Mark(path, "lacks", start.element, "", (Place(start),), pivots(record), True)


def passed_over(scene: Scene, model: Spot) -> list[Spot]:
    """The elements beside the records that are built like one, but are not selected."""
    unit = scene.unit_of(model)
    if unit is None or scene.records is None:
        return []
    others = (other for other in unit.siblings if other.length and scene.owner(other) is None)
    return [other for other in others if mirrors(other, unit, [model], strict=False)]
