"""Tells a record that a page repeats from one that merely equals another."""

import re
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from deepwell.pages.tree import Node
from deepwell.records import Record

# Bounded, so that memory does not grow with the number of records.
_REMEMBERED = 5000
_IDENTIFIER = re.compile(r"(?:\w+_)?(?:id|no|nr|number|ref|reference|code|isbn|doi|url|link)")


@dataclass(frozen=True)
class Mark:
    """A record's fingerprint."""

    digest: str
    identifies: bool = False
    """Whether it covers an id or a link, so that the same mark means the same record."""
    link: str | None = None


def mark_of(record: Record, nodes: Sequence[Node], key: Sequence[str]) -> Mark:
    # A wrapper may take few fields, so the rest of the row is what tells equal records apart.
    link = next(filter(None, (node.select_one("a[href]:not([href^='#'])") for node in nodes)), None)
    href = link.attr("href") if link else None
    text = "".join("".join(node.text for node in nodes).split())
    identifies = href or any(
        value and _IDENTIFIER.fullmatch(name) for name, value in record.items()
    )
    return Mark(_digest([record, href, text]), bool(identifies or key), href)


def _digest(value: object) -> str:
    return blake2b(repr(value).encode(errors="replace"), digest_size=8).hexdigest()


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
        return hash(tuple(marks)) in self._pages

    def grows(self, marks: list[Mark]) -> bool:
        """Whether the list shows all it had and more, whatever its control is called."""
        return len(marks) > len(self.last) and marks[: len(self.last)] == self.last

    def fresh(self, marks: list[Mark], *, adds: bool = False) -> list[int]:
        """Which of a page's records are new. With `adds`, the page still shows earlier ones."""
        if self.is_repeat(marks):
            return []
        shown = Counter(self.last if adds or self.grows(marks) else marks[: self._edge(marks)])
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
        self._pages.add(hash(tuple(marks)))
        self.last = marks
        for mark in marks:
            if mark.digest not in self._remembered:
                self._remembered.add(mark.digest)
                self._recent.append(mark.digest)
        while len(self._recent) > max(_REMEMBERED, len(marks)):
            self._remembered.remove(self._recent.popleft())
