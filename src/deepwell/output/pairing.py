"""Finds which record of an earlier run each record of a later run is."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from deepwell.language.queries import IDENTIFIER_FIELD
from deepwell.output.comparison import changed_values, comparable, content_of
from deepwell.pages.urls import is_url
from deepwell.records import SITE_KEY, Record
from deepwell.shares import HALF, NEARLY_ALL
from deepwell.values.identifiers import counts_rows, holds_ids

_SAMPLE = 500

PairTest = Callable[[Record, Record], bool]
RecordView = Callable[[Record], Record]
"""Returns the fields of a record that may identify it, as they are to be compared."""


class Pairing:
    """Pairs old records with new ones, in steps. Each step takes what the earlier ones left."""

    def __init__(self, old: Sequence[Record], new: Sequence[Record]) -> None:
        self._old, self._new = old, new
        self.old_of: dict[int, int] = {}
        """By the index of a new record, the index of the old one that it is."""
        self.unpaired_old = list(range(len(old)))
        self.unpaired_new = list(range(len(new)))

    @property
    def is_done(self) -> bool:
        return not (self.unpaired_old and self.unpaired_new)

    def pair_equal(self) -> None:
        """Pair the records that differ in no field."""
        self.pair_alike(repr)  # This is quick, and usually leaves few.
        self.pair_alike(content_of)

    def pair_alike(self, likeness: Callable[[Record], Hashable]) -> None:
        """Pair records for which `likeness` gives one value, not an empty one. Ties go in order."""
        if self.is_done:
            return
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at in self.unpaired_old:
            waiting[likeness(self._old[at])].append(at)
        for at in self.unpaired_new:
            if (value := likeness(self._new[at])) and (alike := waiting.get(value)):
                self.old_of[at] = alike.popleft()
        self._drop_paired()

    def pair_by_identity(self, key: Sequence[str], view: RecordView = dict) -> None:
        """Pair records by their key, or else by the fields that seem to identify them."""
        if key:
            self.pair_alike(lambda record: key_of(record, key, view))
            return
        sides = [self._old, self._new]
        names = [] if self.is_done else identifying_fields(sides, view)
        if names[:1] == ["id"]:
            self._pair_by_field("id", view)
            return
        for name in names:
            # A row's number, or a second choice, makes a pair only if other values agree too.
            is_sure = name == names[0] and not _may_count_rows(sides, name)
            self._pair_by_field(name, view, None if is_sure else _are_mostly_equal)

    def pair_by_values(
        self, old: Sequence[Hashable], new: Sequence[Hashable], test: PairTest | None = None
    ) -> None:
        """Pair by a value of each record, unless it is empty or two on one side have it."""
        old_counts, new_counts = Counter(old), Counter(new)
        places = {old[at]: at for at in self.unpaired_old if old[at] and old_counts[old[at]] == 1}
        for at in self.unpaired_new:
            place = places.get(new[at]) if new_counts[new[at]] == 1 else None
            if place is not None and (not test or test(self._old[place], self._new[at])):
                self.old_of[at] = place
        self._drop_paired()

    def _pair_by_field(self, name: str, view: RecordView, test: PairTest | None = None) -> None:
        if not self.is_done:
            old = [key_of(record, [name], view) for record in self._old]
            new = [key_of(record, [name], view) for record in self._new]
            self.pair_by_values(old, new, test)

    def _drop_paired(self) -> None:
        taken = set(self.old_of.values())
        self.unpaired_old = [at for at in self.unpaired_old if at not in taken]
        self.unpaired_new = [at for at in self.unpaired_new if at not in self.old_of]


def key_of(record: Record, names: Sequence[str], view: RecordView = dict) -> tuple[str, ...]:
    """Return a record's site and its values of these fields, or nothing if they are all empty."""
    fields = view({name: record.get(name) for name in names if name != SITE_KEY})
    values = list(map(comparable, fields.values()))
    return (comparable(record.get(SITE_KEY)), *values) if any(values) else ()


def identifying_fields(sides: Sequence[Sequence[Record]], view: RecordView) -> list[str]:
    """Return the ids, links and codes that tell each side's records apart, the surest first."""
    samples = [list(map(view, side[:: len(side) // _SAMPLE + 1])) for side in sides if side]
    ranks = {}
    for name in samples[-1][0] if samples else ():
        is_link = any(is_url(str(record.get(name))) for record in samples[-1])
        if not (is_link or all(holds_ids(name, sample) for sample in samples)):
            continue
        distinct = min(_share_of_distinct(sample, name) for sample in samples)
        may_be_rank = _may_count_rows(sides, name)
        is_named = bool(IDENTIFIER_FIELD.fullmatch(name)) and not is_link
        if distinct >= NEARLY_ALL:
            ranks[name] = (-distinct, name != "id", may_be_rank, not is_named, not is_link)
    return sorted(ranks, key=ranks.__getitem__)


def _may_count_rows(sides: Sequence[Sequence[Record]], name: str) -> bool:
    return any(counts_rows([record.get(name) for record in side[:_SAMPLE]]) for side in sides)


def _share_of_distinct(records: Sequence[Record], name: str) -> float:
    return len({key_of(record, [name]) for record in records} - {()}) / len(records)


def _are_mostly_equal(old: Record, new: Record) -> bool:
    filled = [name for name in old | new if old.get(name) or new.get(name)]
    return len(changed_values(old, new)) <= HALF * len(filled)
