"""Tells a record that a page repeats from one that merely equals another."""

from collections import Counter, deque

from deepwell.sites.evidence.tally import Repeats
from deepwell.sites.identity.record_id import Fingerprint

# Bounded, so that memory does not grow with the number of records.
_REMEMBERED = 5000


def _page_key(fingerprints: list[Fingerprint]) -> tuple[object, ...]:
    """Return what two views of one page share. Its links may get a new query string each time."""
    texts = {fingerprint.text for fingerprint in fingerprints}
    if len(texts) < max(len(fingerprints), 2):
        return tuple(fingerprints)
    return tuple(
        (fingerprint.text, (fingerprint.link or "").partition("?")[0])
        for fingerprint in fingerprints
    )


class Deduplicator:
    """Remembers a list's recent records from page to page."""

    def __init__(self) -> None:
        self.last: list[Fingerprint] = []
        self._first: list[Fingerprint] = []
        self._recent: deque[str | int] = deque()
        self._remembered: set[str | int] = set()
        self._pages: set[int] = set()
        self._has_equal_records = False

    def is_repeat(self, fingerprints: list[Fingerprint]) -> bool:
        """Return whether this same page came before."""
        return hash(_page_key(fingerprints)) in self._pages

    def is_last(self, fingerprints: list[Fingerprint]) -> bool:
        """Return whether it is the page just before."""
        return _page_key(fingerprints) == _page_key(self.last)

    def grows(self, fingerprints: list[Fingerprint]) -> bool:
        """Return whether the list shows all that it had and more, whatever its control says."""
        return len(fingerprints) > len(self.last) and self.is_last(fingerprints[: len(self.last)])

    def new(
        self, fingerprints: list[Fingerprint], *, appends: bool = False, numbered: bool = False
    ) -> list[int]:
        """Return the indexes of a page's new records.

        With `appends`, it shows old ones too. The rows of a `numbered` page start with their rank.
        """
        if self.is_repeat(fingerprints):
            return []
        if self.grows(fingerprints):
            shown = Counter(fingerprints[: len(self.last)])
        else:
            shown = Counter(self.last if appends else fingerprints[: self._edge(fingerprints)])
        new = []
        for index, fingerprint in enumerate(fingerprints):
            if shown[fingerprint] > 0:
                shown[fingerprint] -= 1
            elif appends and self._is_edit(fingerprints, index):
                continue
            elif self._has_equal_records or not (
                fingerprint.identifies and self.has_seen(fingerprint, numbered=numbered)
            ):
                new.append(index)
        return new

    def has_seen(self, fingerprint: Fingerprint, *, numbered: bool = False) -> bool:
        """Return whether a recent record was equal to this one."""
        known = self._remembered
        return fingerprint.digest in known or (numbered and fingerprint.unranked in known)

    def repeats(self, fingerprints: list[Fingerprint], new: list[int]) -> Repeats:
        """Return how many of a page's records are not new, and where they stand."""
        old = [fingerprints[at] for at in sorted({*range(len(fingerprints))}.difference(new))]
        count, keys = len(old), [each.unranked for each in old]
        if not count or not new or self.grows(fingerprints):
            return Repeats(count * (not new))
        is_at_top, is_at_foot = new[0] == count, new[-1] == len(new) - 1
        first, last = ([each.unranked for each in page] for page in (self._first, self.last))
        if (is_at_top and keys == first[:count]) or (is_at_foot and keys == first[-count:]):
            return Repeats(count, "pinned")
        is_at_edge = is_at_top and keys == last[-count:]
        # On a page that is longer by just those, they have taken no other record's place.
        if is_at_edge and len(new) == len(first):
            return Repeats(count, "extra")
        return Repeats(count, "edge" if is_at_edge else "scattered")

    def has_equal_elsewhere(self, fingerprints: list[Fingerprint]) -> bool:
        """Return whether a page has a record with no id that an earlier page had too.

        Equal records that are truly two stand together, or are common within pages as well.
        """
        inner = fingerprints[self._edge(fingerprints) :]
        are_distinct = not self._has_equal_records and len(set(fingerprints)) == len(fingerprints)
        return are_distinct and any(not each.identifies and self.has_seen(each) for each in inner)

    def _is_edit(self, fingerprints: list[Fingerprint], index: int) -> bool:
        """Return whether a row only changed in place, as one that says "2 minutes ago" does."""
        link = fingerprints[index].link
        in_place = link and index < len(self.last) and link == self.last[index].link
        return bool(in_place) and sum(fingerprint.link == link for fingerprint in fingerprints) == 1

    def _edge(self, fingerprints: list[Fingerprint]) -> int:
        """Return how many records at the top were at the foot of the page before."""
        if self._has_equal_records or len(set(fingerprints)) < len(fingerprints):
            return 0
        start = (
            self.last.index(fingerprints[0])
            if fingerprints and fingerprints[0] in self.last
            else len(self.last)
        )
        tail = self.last[start:]
        return len(tail) if fingerprints[: len(tail)] == tail else 0

    def accept(self, fingerprints: list[Fingerprint], *, appends: bool = False) -> None:
        """Remember a page's records."""
        self._has_equal_records |= not appends and len(set(fingerprints)) < len(fingerprints)
        self._pages.add(hash(_page_key(fingerprints)))
        self.last, self._first = fingerprints, self._first or fingerprints
        for fingerprint in fingerprints:
            keys: list[str | int] = [fingerprint.digest, fingerprint.unranked]
            for key in keys[: 1 if fingerprint.rank is None else 2]:
                if key not in self._remembered:
                    self._remembered.add(key)
                    self._recent.append(key)
        while len(self._recent) > 2 * max(_REMEMBERED, len(fingerprints)):
            self._remembered.remove(self._recent.popleft())
