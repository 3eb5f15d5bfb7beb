"""Tells a record that a page repeats from one that merely equals another."""

from collections import Counter, deque

from deepwell.sites.fingerprints import Fingerprint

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
        self._recent: deque[str] = deque()
        self._remembered: set[str] = set()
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

    def new(self, fingerprints: list[Fingerprint], *, appends: bool = False) -> list[int]:
        """Return the indexes of a page's new records. With `appends`, it shows old ones too."""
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
                fingerprint.identifies and fingerprint.digest in self._remembered
            ):
                new.append(index)
        return new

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
        self.last = fingerprints
        for fingerprint in fingerprints:
            if fingerprint.digest not in self._remembered:
                self._remembered.add(fingerprint.digest)
                self._recent.append(fingerprint.digest)
        while len(self._recent) > max(_REMEMBERED, len(fingerprints)):
            self._remembered.remove(self._recent.popleft())
