"""The records that a pattern finds on the example pages: the setting for learning fields."""

from collections.abc import Sequence

from deepwell.pages.tree import Text
from deepwell.wrappers.extraction import spans_of
from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.patterns import Records


def _unit_after(spot: Spot) -> str:
    """What a number counts: `bed` in `<b>3</b> beds`."""
    after = spot.element.next_sibling
    is_count = isinstance(after, Text) and spot.length < 10 and spot.text[-1:].isdigit()
    word = after.text.strip() if after and is_count else ""
    return word.removesuffix("s") if word.isalpha() else ""


class Scene:
    def __init__(
        self,
        records: Records | None,
        sheets: Sequence[Sheet],
        traits: Traits,
        outer: "Scene | None" = None,
    ) -> None:
        self.records = records
        self.is_run = bool(records and records.siblings)
        self.sheets = sheets
        self.traits = traits
        self.spans: list[list[Spot]] = []
        for sheet in sheets:
            around = [spot for span in outer.spans for spot in span] if outer else []
            scope = [spot.element for spot in around if spot.sheet is sheet] if outer else None
            for span in spans_of(records, sheet.page, scope):
                self.spans.append([sheet.spot_of[element] for element in span])
        self._signatures: dict[Spot, tuple[object, ...]] = {}
        self._owners = {spot: at for at, span in enumerate(self.spans) for spot in span}

    def unit_of(self, spot: Spot) -> Spot | None:
        """The outermost element of the record that an element is in, on its line of ancestors."""
        return next((outer for outer in spot.lineage() if outer in self._owners), None)

    def owner(self, spot: Spot) -> int | None:
        """The index of the record that an element is in."""
        unit = self.unit_of(spot)
        return self._owners[unit] if unit else None

    def signature(self, spot: Spot) -> tuple[object, ...]:
        """An element's tags and classes within its record, and its caption."""
        if spot not in self._signatures:
            unit = self.unit_of(spot) or spot
            steps = []
            for step in spot.route(unit)[-5:]:
                # The later classes of a wrapper often describe this one record.
                kind = step.kind if step is spot or len(step.kind) < 3 else step.classes[0]
                steps.append((step.tag, kind, step.rank * (step.tag == "td")))
            caption = caption_of(spot)
            caption = caption if caption.endswith(":") else _unit_after(spot)
            self._signatures[spot] = unit.tag, *steps, caption
        return self._signatures[spot]

    def record_after(self, spot: Spot) -> int | None:
        """The index of the first record that follows an element on its page."""
        starts = (span[0] for span in self.spans)
        later = (at for at, s in enumerate(starts) if s.sheet is spot.sheet and s.index > spot.last)
        return next(later, None)

    def contents(self, record: int) -> list[Spot]:
        """A record's elements, without those of records inside it."""
        found, span = [], self.spans[record]
        spots, at = span[0].sheet.spots, span[0].index
        while at <= span[-1].last:
            if self._owners.get(spots[at], record) == record:
                found.append(spots[at])
                at += 1
            else:
                at = spots[at].last + 1
        return found
