"""Makes result pages of the objects in JSON replies."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from deepwell.digests import digest
from deepwell.language import queries
from deepwell.language.ages import is_age
from deepwell.language.matching import match_key, name_words
from deepwell.pages.page import now
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.completeness.evidence import PageEvidence
from deepwell.sites.completeness.findings import Finding
from deepwell.sites.evidence.agreement import agreement
from deepwell.sites.identity.record_id import Fingerprint, RecordKeys
from deepwell.sites.identity.repeats import Deduplicator
from deepwell.sites.result_page import ResultPage, Row
from deepwell.sites.routes.api.pointers import as_text, leaves, name_of
from deepwell.sites.routes.reading.totals import ReportedTotal
from deepwell.sites.terms.constraint import Constraint, Words


def raw_record(item: Any) -> Record:
    """Return an object as a record. Keys that start with `_` are deepwell's, so `_id` is `id_`."""
    if isinstance(item, list):
        return {f"column_{at}": value for at, value in enumerate(item, 1)}
    members = item if isinstance(item, dict) else {"value": item}
    record: Record = {}
    for key, value in members.items():
        name = key if key[:1] not in ("_", "") else f"{key.lstrip('_') or 'key'}_"
        while name != key and (name in members or name in record):
            name += "_"
        record[name] = value
    return record


def flat_records(items: Sequence[Any]) -> list[Record]:
    """Return objects with a text for each value under its own name, to test conditions on."""
    flat = [{name_of(at): v for at, v in reversed(leaves(item).items())} for item in items]
    names = dict.fromkeys(name for record in flat for name in record)
    return [{n: None if one.get(n) is None else as_text(one[n]) for n in names} for one in flat]


def _fingerprints(items: Sequence[Any]) -> list[Fingerprint]:
    """Return a fingerprint for each object. With an id, an equal one is the same record."""
    first = flat_records(items[:1])
    names = ("_".join(name_words(name)) for record in first for name in record)
    identifies = any(map(queries.IDENTIFIER_FIELD.fullmatch, names))
    return [Fingerprint(text := digest(item), identifies, None, text) for item in items]


def by_values(page: ResultPage) -> ResultPage:
    """Return the page with its rows known by their values, which are the same by either route."""
    values = [row.record for row in page.rows]
    texts = [digest([v for v in one.values() if not is_age(v)]) for one in values]
    return replace(
        page,
        rows=[Row(row.record, [text]) for row, text in zip(page.rows, texts, strict=True)],
        keys=[RecordKeys((hash(text),), ()) for text in texts],
        fingerprints=[Fingerprint(text, False, None, text) for text in texts],
        is_linked=False,
    )


class ObjectPages:
    """The pages of one query. It leaves out objects that an earlier page had."""

    def __init__(self, constraints: Sequence[Constraint]) -> None:
        self._constraints = constraints
        self._seen = Deduplicator()

    def page(
        self,
        items: Sequence[Any],
        texts: Sequence[Record],
        records: Sequence[Record],
        total: ReportedTotal,
        url: str | None,
        findings: Sequence[Finding] = (),
    ) -> ResultPage:
        """Return a page of `records`. `texts` are the same as text, and `items` as they came."""
        prints = _fingerprints(items)
        new = self._seen.new(prints)
        repeats = self._seen.repeats(prints, new)
        self._seen.accept(prints)
        has_words = any(isinstance(each.value, Words) for each in self._constraints)
        lines = [_line(record) for record in texts] if has_words else []
        agreements = {each.key: agreement(each, texts, lines) for each in self._constraints}
        evidence = PageEvidence(total, len(new), repeats, False, agreements, tuple(findings))
        return by_values(
            ResultPage([Row(records[at], []) for at in new], [], [], evidence, url, now())
        )


def _line(record: Record) -> str:
    values = (each for v in record.values() for each in (v if isinstance(v, list) else [v]))
    return match_key(" ".join(v for v in values if isinstance(v, str) and not is_url(v)))
