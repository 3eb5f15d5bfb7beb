"""Recognises a record in the results of another query, where it has another rank."""

import re
from collections.abc import Sequence

from deepwell.digests import digest
from deepwell.language.ages import is_age
from deepwell.pages.text import text_of
from deepwell.sites.identity.record_id import is_link, own_part, parameters
from deepwell.sites.routes.reading.records import PageRecords


def identities(extracted: PageRecords, indexes: Sequence[int], before: int) -> list[list[str]]:
    """Return the digests of each of a page's new records, which follow `before` others.

    A number that counts the rows may be a rank or an id. Such a record has two digests, one
    without the number, and it is the same record as any that shares one.
    """
    places = dict(zip(indexes, range(before + 1, before + len(indexes) + 1), strict=True))
    plain = {at: _RecordContent(extracted, at) for at in indexes}
    numbered = all(plain[at].starts_with(place) for at, place in places.items())
    counters = [plain[at].counters(place) for at, place in places.items()]
    counting = set.intersection(*counters) if counters else set()
    return [
        [plain[at].fingerprint()]
        + [plain[at].fingerprint(place if numbered else None, counting)]
        * bool(numbered or counting)
        for at, place in places.items()
    ]


class _RecordContent:
    """The text and links of one record."""

    def __init__(self, extracted: PageRecords, at: int) -> None:
        values = list(extracted.records[at].values())
        self._text = " ".join(map(text_of, extracted.spans[at]))
        for age in filter(is_age, values):
            self._text = self._text.replace(str(age), "")
        carried = set(parameters(extracted.view.page.url))
        links = [extracted.fingerprints[at].link or "", *filter(is_link, values)]
        self._links = [own_part(link, carried) for link in links]
        # What the row's own text does not show, such as its group's heading.
        self._inherited = [
            value
            for value in values
            if isinstance(value, str)
            and not (is_link(value) or is_age(value) or value in self._text)
        ]

    def starts_with(self, place: int) -> bool:
        return bool(re.match(rf"\W{{0,2}}{place}(?!\d)", self._text))

    def counters(self, place: int) -> set[str]:
        """Return the parameters of its links that hold its position, counted from 0 or 1."""
        pairs = (pair.partition("=") for link in self._links for pair in parameters(link))
        return {name for name, _, value in pairs if value in (str(place), str(place - 1))}

    def fingerprint(self, rank: int | None = None, counters: set[str] | None = None) -> str:
        text = self._text if rank is None else self._text.partition(str(rank))[2]
        links = [
            own_part(link, [p for p in parameters(link) if p.partition("=")[0] in (counters or ())])
            for link in self._links
        ]
        return digest([text, links, self._inherited])
