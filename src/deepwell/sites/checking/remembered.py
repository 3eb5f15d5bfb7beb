"""Finds a profile's sample records again, on a page and among the records read from it."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from deepwell.pages.page import Page, is_url
from deepwell.pages.text import text_of
from deepwell.records import Record
from deepwell.sites.checking.profile import Profile

# Shorter values turn up on any page by chance.
_DISTINCTIVE_LETTERS = 8


def letters(value: object) -> str:
    """What is compared: a text's letters and digits, and a link without its host."""
    if isinstance(value, list | dict):
        return "".join(map(letters, value.values() if isinstance(value, dict) else value))
    text = "" if value is None else str(value)
    if is_url(text):
        text = re.sub(r"^\w+://[^/]*", "", text)
    return re.sub(r"[\W_]+", "", text.casefold())


class Memory:
    def __init__(self, profile: Profile, page: Page) -> None:
        self._page = page
        self._all: list[Record] = [dict(sample) for sample in profile.samples]
        self._copies = Counter(
            letters(v) for sample in self._all for v in {*map(letters, sample.values())}
        )

    @cached_property
    def _text(self) -> str:
        return letters(f" {text_of(self._page.document)}")

    @cached_property
    def _attributes(self) -> str:
        values = self._page.document.xpath("//@href|//@src|//@title|//@alt|//@content|//@datetime")
        return " ".join(map(letters, values if isinstance(values, list) else ()))

    def on_page(self, value: object) -> bool:
        if isinstance(value, list | dict):
            parts = value.values() if isinstance(value, dict) else value
            return bool(value) and all(self.on_page(part) for part in parts if part)
        key = letters(value)
        if isinstance(value, str) and is_url(value):
            # The page may have it as a relative link.
            key = letters(re.sub(r"^[^?]*/(?=[^/?]+/?(?:\?|$))", "", value))
        return bool(key) and (key in self._text or key in self._attributes)

    def _marks(self, sample: Record) -> list[str]:
        """The values that no other sample has, the longest first."""
        values = (v for v in sample.values() if isinstance(v, str) and not is_url(v))
        return sorted(
            (v for v in values if self._copies[letters(v)] == 1 and letters(v)),
            key=len,
            reverse=True,
        )

    def name(self, sample: Record) -> str:
        return next(iter(self._marks(sample)), str(sample))

    @cached_property
    def present(self) -> list[Record]:
        """The samples that the page still shows."""
        return [
            sample
            for sample in self._all
            if (marks := [mark for mark in self._marks(sample) if letters(mark) in self._text])
            and sum(len(letters(mark)) for mark in marks) >= _DISTINCTIVE_LETTERS
            and (
                2 * len(marks) > len(self._marks(sample))
                or len(letters(marks[0])) >= 2 * _DISTINCTIVE_LETTERS
            )
        ]

    def pairs(self, records: Sequence[Record]) -> list[tuple[Record, Record | None]]:
        """Each present sample, with the record that shares the most of its own values."""
        held = [set(map(letters, record.values())) for record in records]
        pairs: list[tuple[Record, Record | None]] = []
        for sample in self.present:
            marks, rest = [*map(letters, self._marks(sample))], [*map(letters, sample.values())]
            fits = [(sum(len(m) for m in marks if m in h), sum(v in h for v in rest)) for h in held]
            best = max(fits, default=(0, 0))
            pairs.append((sample, records[fits.index(best)] if best[0] else None))
        return pairs

    def misreads(self, name: str, sample: Record, record: Record | None) -> bool:
        """Whether the record differs from the sample though the sample's value is still there."""
        if not record or name not in record or letters(sample.get(name)) == letters(record[name]):
            return False
        was = sample.get(name)
        others = {letters(value) for key, value in sample.items() if key != name and value}
        if letters(record[name]) in others:
            return True
        own = self._copies[letters(was)] == 1 and len(letters(was)) >= _DISTINCTIVE_LETTERS
        return own and self.on_page(was)
