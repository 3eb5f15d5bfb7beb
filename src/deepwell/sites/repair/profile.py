"""What a site's fields looked like when it was saved."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from pydantic import BaseModel, ConfigDict, JsonValue, field_serializer

from deepwell.credentials import without_tokens
from deepwell.language.ages import is_age
from deepwell.pages.tables import column_heading
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.records import Record
from deepwell.sites.repair.digested import digested, kind_of
from deepwell.sites.routes.reading.records import PageRecords

_SAMPLES = 100
_ELEMENTS_LOOKED_AT = 8
_MOST_WORDS_OF_AN_ENUM = 12


class FieldProfile(BaseModel):
    """What one field's values looked like."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    kinds: dict[str, int]
    """How many values were of each kind, `empty` among them."""
    lengths: tuple[int, int] = (0, 0)
    """Of its shortest and its longest text."""
    words: tuple[str, ...] = ()
    """Digests of all its values, if it had few that came again and again."""
    ages: bool = False
    """Whether it held values such as "2 hours ago", which move on by themselves."""
    heading: str | None = None
    """The heading of its column."""
    markup: str | None = None
    """The tag and class of the element that it was read from."""

    @property
    def filled(self) -> int:
        return sum(self.kinds.values()) - self.kinds.get("empty", 0)


class Profile(BaseModel):
    """What the first page of one query looked like."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    query: tuple[str, ...]
    """The probe: the terms whose first page this describes."""
    page_size: int
    more_pages: bool = False
    fields: dict[str, FieldProfile]
    samples: tuple[dict[str, JsonValue], ...]
    """The probe's first records, as digests. `check` and `repair` look for them."""
    details: tuple[dict[str, JsonValue], ...] = ()
    """The detail fields of the first few samples."""

    @field_serializer("samples", "details")
    def _without_tokens(self, records: tuple[Record, ...]) -> object:
        return without_tokens(records)


def profile_of(extracted: PageRecords, query: tuple[str, ...] = ()) -> Profile:
    records = extracted.records
    samples = digested(tuple(records[:_SAMPLES]))
    return Profile(
        query=query, page_size=len(records), fields=field_profiles(extracted), samples=samples
    )


def field_profiles(extracted: PageRecords) -> dict[str, FieldProfile]:
    return {
        name: _field(name, extracted.records, extracted.field_nodes)
        for name in extracted.records[0]
    }


def _field(
    name: str, records: Sequence[Record], nodes: Sequence[dict[str, list[Node]]]
) -> FieldProfile:
    values = [record[name] for record in records]
    texts = [value for value in values if isinstance(value, str)]
    few = len(set(texts)) <= min(_MOST_WORDS_OF_AN_ENUM, len(texts) // 3)
    holders = (_holder(found[name][0]) for found in nodes if found.get(name))
    elements = list(islice(filter(None, holders), _ELEMENTS_LOOKED_AT))
    return FieldProfile(
        kinds=Counter(map(kind_of, values)),
        lengths=(min(map(len, texts), default=0), max(map(len, texts), default=0)),
        words=digested(tuple(sorted(set(texts)))) if few and kind_of(texts) != "link" else (),
        ages=any(map(is_age, texts)) and set(map(kind_of, texts)) == {"date"},
        heading=_shared(map(_heading, elements)),
        markup=_shared(".".join([e.tag, *(e.attr("class") or "").split()]) for e in elements),
    )


def _holder(node: Node) -> Element | None:
    return next((each for each in (node, node.parent) if isinstance(each, Element)), None)


def _shared(values: Iterable[str | None]) -> str | None:
    distinct = set(values)
    return distinct.pop() if len(distinct) == 1 else None


def _heading(element: Element) -> str | None:
    cell = element.closest("td, th")
    heading = column_heading(cell) if cell else None
    # Letters alone, since a sorted column gains an arrow or a rank.
    return " ".join(re.findall(r"[^\W\d]+", text_of(heading) if heading else "")) or None
