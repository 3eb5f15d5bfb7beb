"""Tells which short texts are captions, by comparing several units that are built alike.

A unit is any subtree: a record's page, or a row of a list. A text that recurs before values
that vary is a caption, and so is any other text in a slot that such captions fill. Texts that
take one another's place from unit to unit are values.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import chain

from deepwell.language.value_types import has_digit, shape_of, value_key
from deepwell.shares import HALF, NEARLY_ALL, SOME
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, Mark, Slot
from deepwell.wrappers.comparison.titled_phrases import TitledPhrases

_MOST_WORDS = {Mark.NONE: 4, Mark.HINT: 5, Mark.CLEAR: 12}
"""The words of a caption that no other unit confirms."""
_SHAPE_COMPARED = 3
_FEWEST_PLAIN_ROWS = 2
_FEWEST_PLAIN_LINES = 4
_FEWEST_TEXTS_OF_A_VALUE_SLOT = 4

Sighting = tuple[int, CaptionCandidate]
"""The number of a unit, and a candidate in it."""


class CaptionEvidence:
    """What some units show about their captions. It holds no nodes, so it is small."""

    def __init__(
        self, units: Sequence[Sequence[CaptionCandidate]], known: Collection[str] = ()
    ) -> None:
        """`units` has the candidates of each unit. `known` has the keys of their known values."""
        self._unit_count = len(units)
        self._recurring: set[tuple[Slot, str]] = set()
        self._caption_slots: set[Slot] = set()
        self._value_slots: set[Slot] = set()
        self._varied_slots: set[Slot] = set()
        """Those in which units have different texts, of which none recurs."""
        slots: dict[Slot, list[Sighting]] = defaultdict(list)
        for number, candidates in enumerate(units):
            for candidate in candidates:
                slots[candidate.slot].append((number, candidate))
        every = list(chain.from_iterable(units))
        self._titled = TitledPhrases(every)
        values = {*known, *(value_key(one.follower) for one in every if one.is_explicit)}
        for slot, sightings in slots.items():
            if self._has_values(sightings, values):
                self._value_slots.add(slot)
            elif self._unit_count > 1:
                self._compare(slot, sightings)
            elif _look_like_captions([candidate for _, candidate in sightings]):
                self._caption_slots.add(slot)

    def _has_values(self, sightings: list[Sighting], values: set[str]) -> bool:
        """Return whether a slot's texts are values elsewhere, or take one another's place."""
        if any(one.is_explicit for _, one in sightings):
            return False
        if sum(value_key(one.text) in values for _, one in sightings) > HALF * len(sightings):
            return True
        units = {number for number, _ in sightings}
        units_with = Counter(text for _, text in {(at, one.text) for at, one in sightings})
        has_steady_text = max(units_with.values()) >= NEARLY_ALL * len(units)
        if has_steady_text or len(units) <= HALF * self._unit_count:
            return False
        # Authors each stand before a date, while captions stand before values of many shapes.
        shapes = {shape_of(one.follower)[:_SHAPE_COMPARED] for _, one in sightings}
        return len(sightings) == len(units) or (len(shapes) == 1 and has_digit(shapes.pop()))

    def _compare(self, slot: Slot, sightings: list[Sighting]) -> None:
        units: dict[str, set[int]] = defaultdict(set)
        followers: dict[str, set[str]] = defaultdict(set)
        for number, candidate in sightings:
            units[candidate.text].add(number)
            followers[candidate.text].add(candidate.follower)
        recurring = {text for text, numbers in units.items() if len(numbers) > 1}
        in_units = len({number for number, _ in sightings})
        if not recurring and in_units > max(1, HALF * self._unit_count):
            self._varied_slots.add(slot)
        share = sum(one.text in recurring for _, one in sightings) / len(sightings)
        if share < SOME and len(units) >= _FEWEST_TEXTS_OF_A_VALUE_SLOT and in_units > 1:
            self._value_slots.add(slot)
            return
        has_captions = share >= HALF and any(len(followers[text]) > 1 for text in recurring)
        is_marked = sightings[0][1].mark != Mark.NONE
        if is_marked or (has_captions and self._is_plain_caption_slot(sightings)):
            self._recurring.update((slot, text) for text in recurring)
            if has_captions:
                self._caption_slots.add(slot)

    def _is_plain_caption_slot(self, sightings: list[Sighting]) -> bool:
        """Return whether unmarked texts are too steady, and too distinct, to be values."""
        per_unit = Counter((number, one.text) for number, one in sightings)
        if len(per_unit) < HALF * len(sightings):
            return False
        counts = Counter(text for _, text in per_unit)
        units = len({number for number, _ in per_unit})
        has_steady_text = max(counts.values()) == units
        return has_steady_text and units >= HALF * self._unit_count

    def is_value(self, candidate: CaptionCandidate) -> bool:
        return candidate.slot in self._value_slots

    def is_caption(self, candidate: CaptionCandidate) -> bool:
        if (candidate.slot, candidate.text) in self._recurring:
            return True
        return self._may_be_rare_caption(candidate) and not self._titled.includes(candidate)

    def _may_be_rare_caption(self, candidate: CaptionCandidate) -> bool:
        """Return whether its slot or its markup make a caption of a text that does not recur."""
        slot, mark = candidate.slot, candidate.mark
        if slot in self._value_slots or len(candidate.text.split()) > _MOST_WORDS[mark]:
            return False
        if mark == Mark.CLEAR:
            return slot not in self._varied_slots or candidate.holder.tag in ("th", "dt", "label")
        if has_digit(candidate.text):
            return False
        if slot in self._caption_slots or (mark == Mark.HINT and self._unit_count == 1):
            return mark == Mark.NONE or candidate.holder.tag != "h1"
        # The heading of a section that few records have, or one in a line of its own.
        is_heading = candidate.is_title or bool(candidate.opening)
        return is_heading and slot not in self._varied_slots and candidate.holder.tag != "h1"


def _look_like_captions(candidates: list[CaptionCandidate]) -> bool:
    """Return whether the texts in one slot of a lone unit are the first of two columns."""
    texts = {one.text for one in candidates}
    if len(texts) < len(candidates) or any(map(has_digit, texts)):
        return False
    first = candidates[0]
    if not first.is_whole_element or first.slot.is_odd or first.holder.tag == "li":
        return False
    are_pairs = all(len(one.holder.siblings) % 2 == 0 for one in candidates)
    if are_pairs and first.holder.tag != "p":
        return len(texts) >= _FEWEST_PLAIN_ROWS
    return len(texts) >= _FEWEST_PLAIN_LINES and any(has_digit(one.follower) for one in candidates)
