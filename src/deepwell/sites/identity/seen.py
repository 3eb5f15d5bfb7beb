"""Remembers the records that a query has given, so that no other list of it gives them again."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Self

from deepwell.sites.identity.key_counts import KeyCounts
from deepwell.sites.identity.record_id import RecordId, Source


class Seen:
    """The records of a query's lists: its sections, its parts, and each time that it is read.

    Equal records within one list are all new. A later list has a record that an earlier one had
    only as many times as that one had it. With `by_heading`, equal rows under different headings
    are different records.
    """

    def __init__(self, *, by_heading: bool = False) -> None:
        self.count = 0
        self._by_heading = by_heading
        self._given: dict[Source, KeyCounts] = defaultdict(KeyCounts)
        """How many records that were given have each key."""
        self._current: KeyCounts | None = None
        """The same for all the records of the current list, unless that is the first."""
        self._current_links: KeyCounts | None = None
        """The links of the current list's rows, if it is of the same query as the earlier ones."""
        self._aspects = KeyCounts()

    @classmethod
    def of(cls, ids: Iterable[RecordId]) -> Self:
        seen = cls()
        for record_id in ids:
            seen.add(record_id)
        return seen

    def start_list(self, *, is_same_query: bool = False) -> None:
        """Begin another list. In one of the same query, a link alone identifies a record."""
        self._current = KeyCounts()
        self._current_links = KeyCounts() if is_same_query else None

    def add(self, record_id: RecordId) -> bool:
        """Note the next record of the current list. Return whether it is new."""
        own, portable = self._keys(record_id)
        if self._was_given(record_id, own, portable):
            return False
        self._given[record_id.source].add({*own, *portable})
        self._aspects.add(map(hash, record_id.aspects))
        self.count += 1
        return True

    def _was_given(self, record_id: RecordId, own: list[int], portable: list[int]) -> bool:
        """Count a record of a later list, and return whether an earlier list had it."""
        current = self._current
        if current is None:
            return False
        current.add({*own, *portable})
        if any(current[key] <= self._given[record_id.source][key] for key in own):
            return True
        # A cell such as a count of views may change between two readings.
        if self._current_links and record_id.link in record_id.aspects:
            link = hash(record_id.link)
            self._current_links.add([link])
            if self._current_links[link] <= self._aspects[link]:
                return True
        others = [given for source, given in self._given.items() if source != record_id.source]
        return any(current[key] <= sum(given[key] for given in others) for key in portable)

    def has(self, record_id: RecordId) -> bool:
        """Return whether the same record was given."""
        own, portable = self._keys(record_id)
        return any(
            given[key]
            for source, given in self._given.items()
            for key in (own if source == record_id.source else portable)
        )

    def has_like(self, record_id: RecordId) -> bool:
        """Return whether it was given, or one with the same link or the same text was."""
        return self.has(record_id) or any(self._aspects[hash(one)] for one in record_id.aspects)

    def _keys(self, record_id: RecordId) -> tuple[list[int], list[int]]:
        """Return hashes of its keys and of its portable keys, which take less memory."""
        heading = record_id.heading if self._by_heading else ""
        own = [hash(key + heading) for key in record_id.keys]
        return own, list(map(hash, record_id.portable_keys))
