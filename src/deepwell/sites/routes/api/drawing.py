"""Shows what each cell depends on, by giving the page objects and seeing what it draws."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice, zip_longest
from typing import Any

from deepwell.records import Record
from deepwell.sites.routes.api.comparisons import compared_values
from deepwell.sites.routes.api.formats import LABEL, is_blank
from deepwell.sites.routes.api.kinds import SAME, TYPE, members_of
from deepwell.sites.routes.api.layout import blanks_of, formats_of, unshown_kinds
from deepwell.sites.routes.api.layout_learning import LayoutLearner
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.api.pointers import as_text, name_of, value_at, with_value
from deepwell.sites.routes.api.samples import is_dated, other_kinds, turns_for, varied
from deepwell.sites.routes.api.stand_in_tab import StandInTab
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_MOST_OBJECTS = 50
_MOST_CODES = 60
_MOST_COMPARED_VALUES = 8
_TURNS_APART = 5
_MOST_KINDS = 200
_MISSING = object()
"""As a change, takes the member away."""


class _OutOfDrawingsError(NotShownError):
    """The page has drawn as often as one task may have it."""


@dataclass(frozen=True)
class _Trial:
    """An object with some members changed."""

    base: Any
    changes: Mapping[str, Any]

    @property
    def item(self) -> Any:
        item = self.base
        for pointer, value in self.changes.items():
            item = with_value(item, pointer, value, remove=value is _MISSING)
        return item

    def only(self, pointers: Sequence[str]) -> "_Trial":
        return _Trial(self.base, {at: self.changes[at] for at in pointers})

    def without(self, pointer: str) -> "_Trial":
        return self.only([at for at in self.changes if at != pointer])


_Samples = dict[str, tuple[Any, Any]]
"""Two values of one kind for each of some members."""


class Drawing:
    """Extends a learner's layout, in at most `most` drawings. `terms` make the page show a list."""

    def __init__(
        self, learner: LayoutLearner, tab: StandInTab, terms: Sequence[Term], most: int
    ) -> None:
        self._learner, self._tab, self._terms, self._left = learner, tab, terms, most

    def cover(self, items: Sequence[Any]) -> None:
        """Extend the layout to these objects of the site's, or raise `NotShownError`."""
        if max(map(len, self._learner.layout.shown.values())) > _MOST_KINDS:
            raise NotShownError("The page would have to draw nearly every object.")
        novel = self._learner.novel(items)
        self._draw_novel(items)
        self.vary([*novel, *items])
        self._draw_novel(items)

    def _draw_novel(self, items: Sequence[Any]) -> None:
        """Have the page draw those of the site's objects that have a new kind of value."""
        while novel := self._learner.novel(items)[:_MOST_OBJECTS]:
            log.info("Having the page draw %d objects with new kinds of value.", len(novel))
            pairs = list(zip(novel, self._draw(novel, is_made_up=False), strict=False))
            if not pairs or not all(self._learner.add([pair]) for pair in pairs):
                raise NotShownError(
                    "The page draws some values in a way that replay cannot follow."
                )

    def vary(self, items: Sequence[Any]) -> None:
        """Change all members of these objects to extremes, and see that the layout follows.

        A member for which it does not is from then on trusted only with values that were drawn.
        """
        waiting = list(self._variations(items))
        while failed := self._next_failure(waiting):
            # Among others, a row may have been taken for one with the same id.
            if not self._next_failure([failed]):
                waiting.remove(failed)
                continue
            pointer = self._culprit(failed)
            if is_dated(value_at(failed.base, pointer)):
                # Tomorrow, the page may draw the same date in another way.
                raise NotShownError(f"The page works something out from the date at {pointer}.")
            log.info("Replay cannot tell what the page makes of a new value at %s.", pointer)
            self._learner.watch_values(pointer)
            waiting = [trial.without(pointer) for trial in waiting]
        self._learner.mark_tried()

    def _variations(self, items: Sequence[Any]) -> Iterator[_Trial]:
        """Yield copies of these objects in which the members that may take any value differ."""
        layout, values = self._learner.layout, _values_by_member(items)
        formats = formats_of(layout)
        fixed = [at for at, format_ in formats.items() if format_ in (LABEL, SAME)]
        free = [at for at in values if not any(f"{one}/".startswith(f"{at}/") for one in fixed)]
        turns = turns_for([values[at][0] for at in free])

        def changes(base: Any, turn: int, pointers: Sequence[str]) -> dict[str, Any]:
            found = {}
            for shift, at in enumerate(pointers):
                longest = max(len(as_text(value)) for value in values[at])
                value = value_at(base, at) or values[at][0]
                # Members take their turns apart, so that each is at times above another.
                own = (turn + _TURNS_APART * shift) % turns if turn < turns else turn
                found[at] = varied(value, own, formats.get(at, TYPE), longest)
            return found

        for turn, base in enumerate(islice(cycle(items), turns)):
            yield _Trial(base, changes(base, turn, free))
        # In place of a blank value, a page may show another member.
        by_blanks = {
            tuple(blanks_of(field, item) for field in layout.fields.values()): item
            for item in items[::-1]
        }
        with_blanks = (item for blanks, item in by_blanks.items() if any(blanks))
        for turn, base in enumerate(with_blanks, turns):
            filled = [at for at in free if not is_blank(value_at(base, at))]
            yield _Trial(base, changes(base, turn, filled))
        yield from self._compared(items, {at: values[at][0] for at in free})

    def _compared(self, items: Sequence[Any], examples: Mapping[str, Any]) -> Iterator[_Trial]:
        """Yield copies of objects with the values that the page's code compares members with."""
        by_name = compared_values(self._tab.code)
        by_member = {
            at: [value for value in by_name.get(name_of(at), ()) if type(value) is type(example)]
            for at, example in examples.items()
            if not is_dated(example)
        }
        for turn, base in enumerate(islice(cycle(items), _MOST_COMPARED_VALUES)):
            if changes := {at: own[turn] for at, own in by_member.items() if turn < len(own)}:
                yield _Trial(base, changes)

    def _next_failure(self, waiting: list[_Trial]) -> _Trial | None:
        """Take away the trials that the layout follows, and return the first that it does not."""
        size = _MOST_OBJECTS
        while batch := waiting[:size]:
            records = self._records([trial.item for trial in batch])
            if not records and len(batch) > 1:
                size = 1  # One of the objects has stopped the page's script.
                continue
            if not records:
                return batch[0]
            pairs = zip(batch, records, strict=False)
            failed = [t for t, record in pairs if not self._learner.add([(t.item, record)], ())]
            waiting[: len(records)] = failed
            if failed:
                return failed[0]
            size *= 2
        return None

    def _culprit(self, failed: _Trial) -> str:
        """Return a member whose change alone makes the page draw what the layout does not give."""
        pointers, is_shown = list(failed.changes), True
        while len(pointers) > 1:
            half = pointers[: len(pointers) // 2]
            is_shown = bool(self._next_failure([failed.only(half)]))
            pointers = half if is_shown else pointers[len(half) :]
        if not pointers or not (is_shown or self._next_failure([failed.only(pointers)])):
            raise NotShownError("Nothing shows what some cell of the page depends on.")
        return pointers[0]

    def try_other_kinds(self, codes: Sequence[Sequence[Any]]) -> None:
        """Extend the layout to values that later queries may meet, as far as the page draws them.

        `codes` has the ids of each condition's options, which some member may take as values.
        """
        bases = self._learner.items[:_MOST_OBJECTS]
        waiting, size = self._other_kinds(codes), len(bases) // 2
        with suppress(_OutOfDrawingsError):
            while waiting := [samples for samples in waiting if self._is_novel(bases[0], samples)]:
                # Two objects get each change, since a blank may bring out another member.
                batch = waiting[:size]
                trials = [
                    _Trial(bases[2 * index + turn], {at: two[turn] for at, two in samples.items()})
                    for index, samples in enumerate(batch)
                    for turn in (0, 1)
                ]
                records = self._records([trial.item for trial in trials])
                if not records and len(batch) > 1:
                    size = max(len(batch) // 4, 1)
                    continue
                count = max(len(records) // 2, 1)
                waiting = waiting[count:]
                for index, samples in enumerate(batch[:count]):
                    own = slice(2 * index, 2 * index + 2)
                    if not self._learn_kind(trials[own], records[own]):
                        waiting += _halves(samples)
                # A grid may draw only the rows in view.
                size = count if count < len(batch) else min(2 * size, len(bases) // 2)

    def _is_novel(self, base: Any, samples: _Samples) -> bool:
        item = _Trial(base, {at: two[0] for at, two in samples.items()}).item
        return bool(unshown_kinds(self._learner.layout, item))

    def _learn_kind(self, trials: Sequence[_Trial], records: Sequence[Record]) -> bool:
        """Add two drawn samples of a kind to the layout, and return whether that worked."""
        changes = trials[0].changes
        # The page may have asked the site for a code's text, and got no answer.
        if len(records) < len(trials) or any(map(self._tab.has_withheld, changes.values())):
            return False
        pairs = [(trial.item, record) for trial, record in zip(trials, records, strict=True)]
        formats = formats_of(self._learner.layout)
        return self._learner.add(pairs, codes=[at for at in changes if formats.get(at) == SAME])

    def _other_kinds(self, codes: Sequence[Sequence[Any]]) -> list[_Samples]:
        """Return the samples to try. The members that no field shows are tried all at once."""
        items, formats = self._learner.real_items, formats_of(self._learner.layout)
        members = [dict(members_of(item)) for item in items]
        leaves_out_blanks = any(one.keys() != members[0].keys() for one in members)
        options: list[_Samples] = []
        shown: list[_Samples] = []
        unshown: list[list[_Samples]] = []
        for at in dict.fromkeys(pointer for one in members for pointer in one):
            values = [value_at(item, at) for item in items]
            pairs = other_kinds(next(filter(None, values), values[0]))
            if formats.get(at) in (LABEL, SAME):
                options += [{at: (code, code)} for code in _codes_like(values, codes)]
                pairs = [(None, None)]
            if leaves_out_blanks:
                pairs.append((_MISSING, _MISSING))
            own = [{at: two} for two in pairs if self._is_novel(items[0], {at: two})]
            if any(f"{one}/".startswith(f"{at}/") for one in formats):
                shown += own
            else:
                unshown.append(own)
        together = [
            {at: two for samples in row if samples for at, two in samples.items()}
            for row in zip_longest(*unshown)
        ]
        # A blank is the likeliest to stop the page's script, which costs further drawings.
        return sorted([*options, *together, *shown], key=_has_null)

    def _records(self, items: Sequence[Any]) -> list[Record]:
        """Return the records for the first made-up objects, as far as the page draws them."""
        drawn = self._draw(items, is_made_up=True)
        # The page may sort its rows, or leave one out.
        return [
            next((record for record in drawn if self._learner.gives(item, record)), in_place)
            for item, in_place in zip(items, drawn, strict=False)
        ]

    def _draw(self, items: Sequence[Any], *, is_made_up: bool) -> list[Record]:
        if not self._left:
            raise _OutOfDrawingsError("The page would have to draw too many of the objects.")
        self._left -= 1
        return self._tab.draw(items, self._terms, is_made_up=is_made_up)


def _values_by_member(items: Sequence[Any]) -> dict[str, list[Any]]:
    """Return the values of each member that are neither blank nor flags."""
    values: dict[str, list[Any]] = {}
    for item in items:
        for pointer, value in members_of(item):
            if value and value is not True:
                values.setdefault(pointer, []).append(value)
    return values


def _codes_like(values: Sequence[Any], codes: Sequence[Sequence[Any]]) -> Iterator[Any]:
    """Yield the ids of each condition whose options have all these values among them."""
    for ids in codes:
        if {as_text(value) for value in values if value is not None} <= set(map(as_text, ids)):
            is_number = any(type(value) is int for value in values)
            for code in map(as_text, ids[:_MOST_CODES]):
                yield int(code) if is_number and code.isdecimal() else code


def _has_null(samples: _Samples) -> bool:
    return any(first is None or first is _MISSING for first, _ in samples.values())


def _halves(samples: _Samples) -> list[_Samples]:
    pairs, middle = list(samples.items()), len(samples) // 2
    return [dict(pairs[:middle]), dict(pairs[middle:])] if middle else []
