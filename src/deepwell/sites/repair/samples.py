"""Finds a profile's sample records again, on a page and among the records read from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from deepwell.language.ages import is_age
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.shares import MOST
from deepwell.sites.repair.digested import folded, is_digested, kind_of, letters, recovered
from deepwell.sites.repair.profile import Profile
from deepwell.sites.routes.reading.records import PageRecords

# Shorter values turn up on any page by chance.
_DISTINCTIVE_LETTERS = 8

SampleMatch = tuple[Record, int | None]


class SampleMatcher:
    """Matches a profile's samples to one page."""

    def __init__(self, profile: Profile, page: Page, read: Sequence[Record] = ()) -> None:
        self._page = page
        self._profile = profile
        self.samples = recovered(profile.samples, page, read)
        self._copies = Counter(
            letters(v) for sample in self.samples for v in {*map(letters, sample.values())}
        )

    @cached_property
    def _text(self) -> str:
        return folded(text_of(self._page.document))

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

    def _unique_values(self, sample: Record) -> list[str]:
        """Return the values that no other sample has, the longest first."""
        values = (v for v in sample.values() if isinstance(v, str) and not is_url(v))
        unique = (v for v in values if self._copies[letters(v)] == 1 and letters(v))
        return sorted(unique, key=len, reverse=True)

    def name(self, sample: Record) -> str:
        return next((v for v in self._unique_values(sample) if not is_digested(v)), str(sample))

    @cached_property
    def present(self) -> list[Record]:
        """Return the samples that the page still shows."""
        return [
            sample
            for sample in self.samples
            if self._is_present([letters(text) for text in self._unique_values(sample)])
            or self._stands_whole(sample)
        ]

    def _stands_whole(self, sample: Record) -> bool:
        """Return whether the page shows the sample's values side by side."""
        values = [key for value in sample.values() if (key := letters(value))]
        runs = ("".join(values), "".join(reversed(values)))
        telling = len(values) > 1 and len(runs[0]) >= _DISTINCTIVE_LETTERS
        is_unique = self.samples.count(sample) == 1
        return telling and is_unique and any(run in self._text for run in runs)

    def _is_present(self, unique: list[str]) -> bool:
        lengths = [len(text) for text in unique if text in self._text]
        is_most = 2 * len(lengths) > len(unique)
        is_long = max(lengths, default=0) >= 2 * _DISTINCTIVE_LETTERS
        return (is_most or is_long) and sum(lengths) >= _DISTINCTIVE_LETTERS

    def matches(self, records: Sequence[Record]) -> list[SampleMatch]:
        """Return each present sample, with the record that shares the most of its unique values."""
        held = [set(map(letters, record.values())) for record in records]
        holders = defaultdict(list)
        for index, values in enumerate(held):
            for value in values:
                holders[value].append(index)
        found: list[SampleMatch] = []
        for sample in self.present:
            unique = {*map(letters, self._unique_values(sample))}
            rest = {*map(letters, sample.values())}
            fits = [
                (sum(map(len, unique & held[index])), len(rest & held[index]), -index)
                for value in unique or rest
                for index in holders[value]
                if unique or rest - {""} <= held[index]
            ]
            found.append((sample, -max(fits)[2] if fits else None))
        # If none has moved, the samples with no value of their own are known by their place.
        unmoved = all(at is not None and self.samples[at : at + 1] == [s] for s, at in found)
        if found and unmoved and len(records) == self._profile.page_size:
            plain = [(s, at) for at, s in enumerate(self.samples) if s not in self.present]
            found += [(s, at) for s, at in plain if self._fits_place(s, records[at])]
        return found

    def _fits_place(self, sample: Record, record: Record) -> bool:
        """Return whether a record may be this sample, since it has only the sample's values."""
        shown = all(self.on_page(text) for text in self._unique_values(sample))
        values = {*map(letters, record.values())} - {""}
        return shown or values <= {*map(letters, sample.values())}

    @property
    def is_mostly_there(self) -> bool:
        return len(self.present) >= MOST * len(self.samples)

    def false_positives(self, extracted: PageRecords, matches: Sequence[SampleMatch]) -> list[int]:
        """Return the records of a grown list that are built unlike all the remembered ones."""
        profile, known = self._profile, [at for _, at in matches if at is not None]
        if len(extracted.records) <= profile.page_size or not known:
            return []
        required = [name for name, field in profile.fields.items() if "empty" not in field.kinds]
        shapes = [{name for name, value in record.items() if value} for record in extracted.records]
        markups = [_markup(span[0]) for span in extracted.spans]
        usual = {markups[at] for at in known}
        remembered = [{k for k, v in s.items() if v} for s in self.samples]
        lineages = [set(extracted.spans[at][0].ancestors) for at in known]
        home = set.intersection(*lineages) if len(known) >= MOST * profile.page_size > 1 else set()
        return [
            at
            for at, record in enumerate(extracted.records)
            if at not in known
            and not any(
                letters(record) == letters({k: s.get(k) for k in record}) for s in self.samples
            )
            and (
                not home.issubset(extracted.spans[at][0].ancestors)
                or any(name in record and name not in shapes[at] for name in required)
                or (markups[at] not in usual and (len(usual) <= 2 or shapes[at] not in remembered))
            )
        ]


def _markup(node: Node) -> tuple[str, str]:
    return (node.tag, node.attr("class") or "") if isinstance(node, Element) else ("", "")


def is_misread(name: str, sample: Record, extracted: PageRecords, at: int) -> bool:
    """Return whether a remembered value is no longer read, though its record still shows it."""
    record = extracted.records[at]
    was, now = letters(sample.get(name)), letters(record.get(name))
    if was == now or (is_age(sample.get(name)) and kind_of(record.get(name)) == "date"):
        return False
    others = {letters(value) for key, value in sample.items() if key != name}
    if now and now in others and len(now) > 2:
        return True
    rest = letters(" ".join(map(text_of, extracted.spans[at])))
    for other, value in record.items():
        if letters(value) == letters(sample.get(other)):
            rest = rest.replace(letters(value), " ", 1)
    return (len(was) > 2 or (bool(was) and not now)) and was in rest and was not in now
