"""`guess`: a wrapper with no examples. It proposes some, and the one learner does the rest."""

from collections.abc import Collection, Sequence

from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.wrappers.guessing.choice import ranked_listings
from deepwell.wrappers.guessing.columns import Column, find_columns
from deepwell.wrappers.guessing.lists import Listing
from deepwell.wrappers.guessing.names import name_columns
from deepwell.wrappers.guessing.outsiders import without_outsiders
from deepwell.wrappers.learning.evidence import FieldEvidence, Value
from deepwell.wrappers.learning.generation import Trait, Traits
from deepwell.wrappers.learning.induction import induce_field
from deepwell.wrappers.learning.records import learn_records, survey
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.patterns import Records
from deepwell.wrappers.wrapper import Wrapper

_EXAMPLES = 3
_MOST_TRIED = 3
# The start of a huge list shows its shape, at a fraction of the memory.
_TAGS_STUDIED = 60_000


def guess(
    page: Page,
    *,
    unlike: Page | None = None,
    words: Sequence[str] = (),
    hidden: Collection[Element] = (),
) -> Wrapper | None:
    """A wrapper for the page's main list, or None if it has none.

    `unlike` is the search page before the query, and `words` are what was searched for. Both
    are only evidence: what stands on both pages is furniture, and results tend to hold the words.
    `hidden` are the elements that a browser does not show.
    """
    sheet = Sheet(page.beginning(_TAGS_STUDIED))
    before = Sheet(unlike.beginning(_TAGS_STUDIED)) if unlike else None
    ranked = ranked_listings(sheet, before, words, hidden)
    for listing in ranked[:_MOST_TRIED]:
        if wrapper := _wrapper_for(listing, sheet):
            return wrapper
    return None


class _LoneTraits(Traits):
    """One record cannot show what varies. So no rule rests on its values, or on its stripe."""

    def __init__(self, record: Spot, columns: Sequence[Column]) -> None:
        super().__init__()
        self._record = record
        values = (place.spot for one in columns for place in one.places if place.read == "text")
        self._values = {near for spot in values for near in (*spot.subtree(), *spot.lineage())}

    def captions(self, spot: Spot) -> list[tuple[str, str]]:
        tests = super().captions(spot)
        return [test for test in tests if spot not in self._values or test[1].endswith(":")]

    def own(self, spot: Spot) -> frozenset[Trait]:
        traits = super().own(spot)
        is_row = spot is self._record and spot.tag == "tr"
        return frozenset(trait for trait in traits if not (is_row and trait[3] == "has_class"))


def _spread(spots: Sequence[Spot]) -> list[Spot]:
    """A few records from the start, the middle and the end, so that no accident unites them."""
    last = len(spots) - 1
    return list(dict.fromkeys(spots[last * at // (_EXAMPLES - 1)] for at in range(_EXAMPLES)))


def _records(listing: Listing, columns: Sequence[Column], traits: Traits) -> Records:
    examples = {
        start: [p.spot for one in columns for p in one.cells.get(start, ()) if start.holds(p.spot)]
        for start in _spread([span[0] for span in listing.sample])
    }
    units = survey(examples, [listing.starts[0].sheet])
    rest = {spot for span in listing.spans for spot in span[1:]}
    rest |= listing.outsiders
    units.likely = (units.likely | set(listing.starts)) - rest
    units.refused |= rest
    return learn_records(units, traits, max(len(span) for span in listing.spans) - 1)


def _evidence(name: str, column: Column, listing: Listing, scene: Scene) -> FieldEvidence:
    evidence = FieldEvidence(name, repeated=column.repeated, inherited=column.role == "group")
    starts = [start for start in column.cells if scene.owner(start) is not None] or [*column.cells]
    fullest = max(starts, key=lambda start: len(column.cells[start]))
    for start in dict.fromkeys([*_spread(starts), fullest]):
        evidence.values += [Value(place.text, [place], start) for place in column.cells[start]]
    lacking = [span[0] for span in listing.sample if span[0] not in column.cells]
    if lacking and not (column.role or listing.heading):
        evidence.lacking = _spread(lacking)
    return evidence


def _wrapper_for(listing: Listing, sheet: Sheet) -> Wrapper | None:
    listing = without_outsiders(listing)
    columns = find_columns(listing)
    traits = Traits() if len(listing.spans) > 1 else _LoneTraits(listing.starts[0], columns)
    try:
        scene = Scene(_records(listing, columns, traits), [sheet], traits)
    except LearningError:
        return None
    fields = []
    for name, column in zip(name_columns(columns), columns, strict=True):
        try:
            fields.append(induce_field(_evidence(name, column, listing, scene), scene).field)
        except LearningError:
            continue  # No rule tells this column from its neighbours: it was a false alignment.
    if not fields:
        return None
    wrapper = Wrapper(records=scene.records, fields=tuple(fields))
    return wrapper.model_copy(update={"examples": tuple(wrapper.extract(sheet.page)[:2])})
