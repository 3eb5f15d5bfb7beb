"""Tells a record that a page repeats from one that merely equals another."""

from collections import Counter, deque

from deepwell.sites.fingerprints import Mark

# Bounded, so that memory does not grow with the number of records.
_REMEMBERED = 5000


def _look(marks: list[Mark]) -> tuple[object, ...]:
    """What two showings of one page share. Its links may get a new query string each time."""
    texts = {mark.text for mark in marks}
    if len(texts) < max(len(marks), 2):
        return tuple(marks)
    return tuple((mark.text, (mark.link or "").partition("?")[0]) for mark in marks)


class Overlap:
    """Follows a list from page to page."""

    def __init__(self) -> None:
        self.last: list[Mark] = []
        self._recent: deque[str] = deque()
        self._remembered: set[str] = set()
        self._pages: set[int] = set()
        self._has_twins = False

    def is_repeat(self, marks: list[Mark]) -> bool:
        """Whether this very page came before."""
        return hash(_look(marks)) in self._pages

    def is_last(self, marks: list[Mark]) -> bool:
        """Whether it is the page just before."""
        return _look(marks) == _look(self.last)

    def grows(self, marks: list[Mark]) -> bool:
        """Whether the list shows all it had and more, whatever its control is called."""
        return len(marks) > len(self.last) and self.is_last(marks[: len(self.last)])

    def fresh(self, marks: list[Mark], *, adds: bool = False) -> list[int]:
        """Which of a page's records are new. With `adds`, the page still shows earlier ones."""
        if self.is_repeat(marks):
            return []
        if self.grows(marks):
            shown = Counter(marks[: len(self.last)])
        else:
            shown = Counter(self.last if adds else marks[: self._edge(marks)])
        fresh = []
        for index, mark in enumerate(marks):
            if shown[mark] > 0:
                shown[mark] -= 1
            elif adds and self._is_edit(marks, index):
                continue
            elif self._has_twins or not (mark.identifies and mark.digest in self._remembered):
                fresh.append(index)
        return fresh

    def _is_edit(self, marks: list[Mark], index: int) -> bool:
        """Whether a row only changed where it stood, as one that says "2 minutes ago" does."""
        link = marks[index].link
        in_place = link and index < len(self.last) and link == self.last[index].link
        return bool(in_place) and sum(mark.link == link for mark in marks) == 1

    def _edge(self, marks: list[Mark]) -> int:
        """How many records at the top were at the foot of the page before."""
        if self._has_twins or len(set(marks)) < len(marks):
            return 0
        start = self.last.index(marks[0]) if marks and marks[0] in self.last else len(self.last)
        tail = self.last[start:]
        return len(tail) if marks[: len(tail)] == tail else 0

    def accept(self, marks: list[Mark], *, adds: bool = False) -> None:
        self._has_twins |= not adds and len(set(marks)) < len(marks)
        self._pages.add(hash(_look(marks)))
        self.last = marks
        for mark in marks:
            if mark.digest not in self._remembered:
                self._remembered.add(mark.digest)
                self._recent.append(mark.digest)
        while len(self._recent) > max(_REMEMBERED, len(marks)):
            self._remembered.remove(self._recent.popleft())
