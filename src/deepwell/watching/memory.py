"""Gives the engine the stored values of each unchanged row, so that its pages stay unopened."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping

from deepwell.credentials import redact
from deepwell.output.comparison import content_of
from deepwell.records import FILES_KEY, SITE_KEY, Record, fields_of
from deepwell.sites.routes.model import ResultPage
from deepwell.watching.model import KnownList, KnownRecord
from deepwell.watching.volatile import SAMPLE, lasting, text_of_row, volatile_parts


class PageMemory:
    """The `Recall` of one query.

    `columns` gives the stored name of each of the site's own fields. A known record is used only
    if it `is_fresh`, and its row differs in none but the `ignored` fields.
    """

    def __init__(
        self,
        known: KnownList,
        columns: Mapping[str, str],
        ignored: Collection[str],
        is_fresh: Callable[[KnownRecord], bool],
    ) -> None:
        self._known, self._columns, self._is_fresh = known.records, columns, is_fresh
        self._own_names = {stored: own for own, stored in columns.items()}
        self._volatile = known.volatile.union(ignored)
        self._row_fields: list[str] = []
        self._first_rows: list[Record] = []
        self._by_text: dict[str, KnownRecord] = {}
        self._by_content: dict[str, KnownRecord] = {}

    def __call__(self, page: ResultPage) -> dict[int, Record]:
        """Return, by the index of each unchanged row, the stored values of its own pages."""
        # A lone hit's own page has come already.
        if not (page.rows and self._known) or page.rows[0].id.source == "own page":
            return {}
        rows = [self._as_stored(row.record) for row in page.rows]
        self._update_index(rows, page.url)
        contents = list(map(self._content, rows))
        counts, recalled = Counter(contents), {}
        for row, content in zip(page.rows, contents, strict=True):
            known = self._by_content.pop(content, None)
            # Only their pages tell equal rows apart.
            if known and counts[content] == 1 and self._is_fresh(known):
                recalled[row.index] = self._values_of_pages(known.record)
        return recalled

    def _as_stored(self, row: Record) -> Record:
        return {self._columns.get(name, name): value for name, value in redact(row).items()}

    def _row_of(self, record: Record) -> Record:
        return {name: record.get(name) for name in self._row_fields}

    def _content(self, row: Record) -> str:
        return content_of(lasting(row, self._volatile))

    def _values_of_pages(self, record: Record) -> Record:
        """Return what a record has beyond its row, under the site's own names."""
        names = [name for name in fields_of(record) if name not in (SITE_KEY, *self._row_fields)]
        names += [FILES_KEY] if FILES_KEY in record else []
        return {self._own_names.get(name, name): record[name] for name in names}

    def _update_index(self, rows: list[Record], url: str | None) -> None:
        """Index the known rows, and again whenever a page shows another part to be volatile."""
        is_first = not self._row_fields
        if is_first:
            self._row_fields = list(rows[0])
            self._by_text = self._index(text_of_row)
        self._first_rows += rows[: SAMPLE - len(self._first_rows)]
        found = volatile_parts(
            list(self._same_text_pairs(rows, url)), self._first_rows, frozenset()
        )
        if is_first or not found <= self._volatile:
            self._volatile |= found
            self._by_content = self._index(self._content)

    def _same_text_pairs(
        self, rows: list[Record], url: str | None
    ) -> Iterable[tuple[Record, Record]]:
        for row in rows:
            if known := self._by_text.get(text_of_row(row)):
                yield known.record, row | {"_page": url}

    def _index(self, text_of: Callable[[Record], str]) -> dict[str, KnownRecord]:
        """Return the known records by a text made from their rows, without any that share one."""
        keys = [text_of(self._row_of(known.record)) for known in self._known]
        counts = Counter(keys)
        return {k: known for k, known in zip(keys, self._known, strict=True) if counts[k] == 1}
