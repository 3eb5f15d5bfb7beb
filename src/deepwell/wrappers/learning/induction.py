"""From evidence to a hierarchy of patterns: the records first, then each field within them."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from deepwell.errors import LearningError
from deepwell.wrappers.learning.evidence import Evidence, FieldEvidence, Value, distance
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.layout import learn_layout
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.patterns import Field, Records


def _confined(value: Value, field: FieldEvidence, scene: Scene) -> Value:
    """A value with only the places that its record can reach."""
    record = scene.owner(value.pivot)
    if record is None:
        places = []
    elif field.inherited:
        start = scene.spans[record][0]
        places = [
            place._replace(cost=place.cost + distance(start, place.spot))
            for place in value.places
            if place.spot.last < start.index
        ]
    else:
        # A whole page is too large a record to keep a value near the others.
        pull = 0.3 * (scene.records is None)
        places = [
            place._replace(cost=place.cost + pull * distance(value.pivot, place.spot))
            for place in value.places
            if scene.owner(place.spot) == record
        ]
    if not places:
        raise LearningError(
            f"The {field.name} '{value.text}' is on the page, but not in the record of "
            f"{value.pivot} or a heading above it. Check that the values belong together."
        )
    return replace(value, places=places)


class InducedField(NamedTuple):
    field: Field
    score: float
    """The cost of its rule and of the hunches that it breaks. Lower is better."""
    doubts: dict[Spot, float]


class Induced(NamedTuple):
    records: Records | None
    fields: tuple[Field, ...]
    score: float


def induce_field(evidence: FieldEvidence, scene: Scene) -> InducedField:
    if evidence.nested:
        records, fields, score = induce(evidence.nested, scene.sheets, scene.traits, scene)
        return InducedField(Field(name=evidence.name, records=records, fields=fields), score, {})
    values = [_confined(value, evidence, scene) for value in evidence.values]
    learned = learn_field(replace(evidence, values=values), scene)
    field = Field(
        name=evidence.name,
        repeated=evidence.repeated,
        inherited=evidence.inherited,
        sources=tuple(learned.sources),
    )
    return InducedField(field, learned.score, learned.doubts)


def induce(
    evidence: Evidence, sheets: Sequence[Sheet], traits: Traits, outer: Scene | None = None
) -> Induced:
    records = learn_layout(evidence, sheets, traits, outer)
    scene = Scene(records, sheets, traits, outer)
    found = [induce_field(field, scene) for field in evidence.fields]
    return Induced(records, tuple(one.field for one in found), fmean(one.score for one in found))
