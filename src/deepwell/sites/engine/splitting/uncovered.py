"""Tracks the records of a divided query until one of its parts has them too."""

from collections.abc import Iterable, Sequence

from deepwell.sites.identity.record_id import RecordId


def keys_of(record_id: RecordId) -> tuple[str, ...]:
    """Return all the keys by which a part may know a record, whatever it was read from."""
    return (*record_id.keys, *record_id.portable_keys)


class Uncovered:
    """Records that no part has had yet, each as its keys."""

    def __init__(self, records: Iterable[Sequence[str]] = ()) -> None:
        self._by_key: dict[str, tuple[str, ...]] = {}
        self.add(records)

    def add(self, records: Iterable[Sequence[str]]) -> None:
        for keys in records:
            self._by_key |= dict.fromkeys(keys, tuple(keys))

    def cover(self, record_id: RecordId) -> None:
        for key in keys_of(record_id):
            for other in self._by_key.get(key, ()):
                self._by_key.pop(other, None)

    @property
    def records(self) -> list[tuple[str, ...]]:
        return list(dict.fromkeys(self._by_key.values()))
