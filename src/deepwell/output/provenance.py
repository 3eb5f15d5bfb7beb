"""Tells which query found a record, so that a keyed table knows when a row is gone."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from deepwell.digests import digest
from deepwell.pages.page import Page
from deepwell.pages.saved import STANDARD_INPUT
from deepwell.pages.urls import is_url
from deepwell.records import SITE_KEY, AskedQuery, Record

ORIGIN_KEYS = ("_source", SITE_KEY, "_query", "_page")
# Different pages share these.
_NAMELESS_SOURCES = (STANDARD_INPUT, Page.source)


class Provenance:
    """The queries behind one run's records, each named by a digest.

    `asked` is empty if the records came without their queries. A page then counts as the query of
    the records that were extracted from it, and all records with no `_source` are one query's.
    """

    def __init__(self, records: Iterable[Record], asked: Sequence[AskedQuery]) -> None:
        self._asked = {query.label: query for query in asked}
        self._by_origin: dict[tuple[str, ...], str | None] = {}
        self.queries = {query.digest for query in asked}
        """Every query that the run answered, with or without records."""
        self.moving = {query.digest for query in asked if query.is_moving}
        """Those whose range of dates moves. A row that they no longer find may not be gone."""
        for record in records:
            query, origin = self._query_of(record), _origin(record)
            if query and origin not in self._by_origin:
                self.queries.add(query.digest)
                self._by_origin[origin] = query.digest if _shows_query(record, query) else None

    def found_by(self, record: Record) -> str | None:
        """Return the query that found a record of this run, or None if that is not known."""
        query = self._query_of(record)
        return query.digest if query else None

    def found_earlier_by(self, row: Record) -> str | None:
        """Return the query of this run that a stored row is shown to have come from, or None."""
        return self._by_origin.get(_origin(row))

    def _query_of(self, record: Record) -> AskedQuery | None:
        if self._asked:
            return self._asked.get(record.get("_query", record.get(SITE_KEY)))
        source = record.get("_source")
        if "_page" in record or "_query" in record or source in _NAMELESS_SOURCES:
            return None
        return extraction_from(source)


def extraction_from(source: str | None) -> AskedQuery:
    """Return the query that reads a page, a folder, a pattern or a WARC file."""
    if isinstance(source, str) and not is_url(source):
        # In another working folder, the same relative name means other pages.
        source = str(Path(source).absolute())
    return AskedQuery(digest(source))


def _origin(record: Record) -> tuple[str, ...]:
    """Return where a record says that it came from. In a batch, its page adds nothing to that."""
    keys = ORIGIN_KEYS[:-1] if record.get("_query") else ORIGIN_KEYS
    return tuple(str(record.get(key)) for key in keys)


def _shows_query(record: Record, query: AskedQuery) -> bool:
    """Return whether no other query would give a record this origin.

    A site that posts its form gives the results of every query one address. So the address must
    hold the values that were asked for, or an empty one if there were none.
    """
    if record.get("_query") or "_page" not in record:
        return True
    parameters = parse_qsl(urlsplit(record["_page"] or "").query, keep_blank_values=True)
    return {value for _, value in parameters}.issuperset(query.values or [""])
