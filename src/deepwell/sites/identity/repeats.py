"""Tells a record that a page of a list repeats from one that merely equals another."""

from collections import Counter, deque
from collections.abc import Sequence

from deepwell.sites.evidence.tally import Repeats
from deepwell.sites.identity.record_id import RecordId

# Bounded, so that memory does not grow with the number of records.
_REMEMBERED = 5000

Ids = Sequence[RecordId]


def is_same_page(one: Ids, other: Ids) -> bool:
    """Return whether two views show the same rows."""
    return _page_key(one) == _page_key(other)


def is_longer_list(ids: Ids, earlier: Ids) -> bool:
    """Return whether a page shows all that an earlier one had, and then more."""
    return len(ids) > len(earlier) and is_same_page(ids[: len(earlier)], earlier)


def gained(ids: Ids, earlier: Ids) -> list[int]:
    """Return the indexes of the rows that a list has and its earlier view had not."""
    if is_same_page(ids, earlier):
        return []
    if is_longer_list(ids, earlier):
        return list(range(len(earlier), len(ids)))
    shown, indexes = Counter(earlier), []
    addresses = {record_id.address for record_id in earlier} - {""}
    for index, record_id in enumerate(ids):
        if shown[record_id] > 0:
            shown[record_id] -= 1
        # A row may get further values once it is in view.
        elif record_id.address not in addresses and not _is_edited(ids, earlier, index):
            indexes.append(index)
    return indexes


def _page_key(ids: Ids) -> tuple[object, ...]:
    """Return what two views of one page share. Its links may get a new query string each time."""
    texts = {record_id.text for record_id in ids}
    if len(texts) < max(len(ids), 2):
        return tuple(ids)
    return tuple((record_id.text, record_id.link_path) for record_id in ids)


def _is_edited(ids: Ids, earlier: Ids, index: int) -> bool:
    """Return whether a row only changed in place, as one that says "2 minutes ago" does."""
    link = ids[index].link
    if not link or index >= len(earlier) or link != earlier[index].link:
        return False
    return sum(record_id.link == link for record_id in ids) == 1


def _has_equal_rows(ids: Ids) -> bool:
    return len(set(ids)) < len(ids)


def _are_same_records(ids: Ids, others: Ids) -> bool:
    """Return whether two runs of rows have the same records, perhaps under other ranks."""
    pairs = zip(ids, others, strict=False)
    return len(ids) == len(others) and all(set(one.keys) & set(other.keys) for one, other in pairs)


class PageHistory:
    """The recent pages of one reading of a list."""

    def __init__(self) -> None:
        self.last: Ids = ()
        self._first: Ids = ()
        self._pages: set[int] = set()
        self._recent: deque[str] = deque()
        self._remembered: set[str] = set()
        self._has_equal_records = False

    def add(self, ids: Ids, *, appends: bool = False) -> None:
        """Remember a page's records."""
        if not appends and _has_equal_rows(ids):
            self._has_equal_records = True
        self._pages.add(hash(_page_key(ids)))
        self.last, self._first = ids, self._first or ids
        for key in (key for record_id in ids for key in _repeat_keys(record_id)):
            if key not in self._remembered:
                self._remembered.add(key)
                self._recent.append(key)
        while len(self._recent) > 2 * max(_REMEMBERED, len(ids)):
            self._remembered.remove(self._recent.popleft())

    def has_page(self, ids: Ids) -> bool:
        """Return whether this page came before, or only has the last page's rows drawn anew."""
        if hash(_page_key(ids)) in self._pages:
            return True
        addresses = {record_id.address for record_id in self.last} - {""}
        return bool(ids) and all(record_id.address in addresses for record_id in ids)

    def new(self, ids: Ids, *, appends: bool) -> list[int]:
        """Return the indexes of a page's new records. With `appends`, it shows old ones too."""
        if self.has_page(ids):
            return []
        if appends or is_longer_list(ids, self.last):
            candidates = gained(ids, self.last)
        else:
            candidates = list(range(self._overlap(ids), len(ids)))
        if self._has_equal_records:
            return candidates
        return [at for at in candidates if not (ids[at].identifies and self._has(ids[at]))]

    def repeats(self, ids: Ids, new: Sequence[int]) -> Repeats:
        """Return how many of a page's records are not new, and where they stand."""
        count = len(ids) - len(new)
        if not count or not new:
            return Repeats(count)
        old = [ids[at] for at in sorted(set(range(len(ids))).difference(new))]
        is_at_top, is_at_foot = new[0] == count, new[-1] == len(new) - 1
        first = self._first
        if is_at_top and _are_same_records(old, first[:count]):
            return Repeats(count, "pinned")
        if is_at_foot and _are_same_records(old, first[-count:]):
            return Repeats(count, "pinned")
        if not is_at_top or not _are_same_records(old, self.last[-count:]):
            return Repeats(count, "scattered")
        # On a page that is longer by just those, they have taken no other record's place.
        return Repeats(count, "extra" if len(new) == len(first) else "edge")

    def has_equal_elsewhere(self, ids: Ids) -> bool:
        """Return whether a page has a record with no id that an earlier page had too.

        Equal records that are truly two stand together, or are common within pages as well.
        """
        if self._has_equal_records or _has_equal_rows(ids):
            return False
        inner = ids[self._overlap(ids) :]
        return any(not record_id.identifies and self._has(record_id) for record_id in inner)

    def _has(self, record_id: RecordId) -> bool:
        return not self._remembered.isdisjoint(_repeat_keys(record_id))

    def _overlap(self, ids: Ids) -> int:
        """Return how many records at the top were at the foot of the page before."""
        if self._has_equal_records or _has_equal_rows(ids) or not ids or ids[0] not in self.last:
            return 0
        tail = list(self.last[self.last.index(ids[0]) :])
        return len(tail) if list(ids[: len(tail)]) == tail else 0


def _repeat_keys(record_id: RecordId) -> tuple[str, ...]:
    """Return the digests by which a repeat is known. A row with an id may have another rank."""
    is_ranked = record_id.identifies and len(record_id.keys) > 1
    return (record_id.digest, record_id.keys[-1]) if is_ranked else (record_id.digest,)
