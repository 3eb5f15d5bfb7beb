"""Gives a list's records from the site's own export, once the list has shown that they are its."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import cache

from deepwell.errors import DeepwellError, SiteError
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.lone_hit import exports_for_lone_hit
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.rules import RULES
from deepwell.sites.routes.files.answer import page_of_file, row_id
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.sites.routes.files.export_controls import ExportControl, exports_of
from deepwell.sites.routes.files.export_fetching import fetch_export
from deepwell.sites.routes.files.matching import ExportIndex
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.routes.submitting.submission import RefusedSubmissionError
from deepwell.sites.site import Site

log = logging.getLogger(__name__)


class NoExportError(SiteError):
    """No control of a list gives a file with the list's rows."""


def by_export(answer: Answer, site: Site) -> Answer:
    """Return an answer that gives the rows of the list's export.

    An export that has the list's count and its first rows is the whole answer. Of any other, only
    those rows are given that the list's pages show. Raise `NoExportError` if none will do.
    """
    first, reasons = answer.first, list[str]()
    usable: list[tuple[int, ExportIndex]] = []
    is_lone_hit = first.shows(Sign.OWN_PAGE)
    controls = exports_for_lone_hit(answer, site) if is_lone_hit else exports_of(first)
    for rank, control in enumerate(controls):
        try:
            index = _fetched(answer, control, first)
        except DeepwellError as error:
            reasons.append(f"'{control.label}' gives no export: {error}")
            continue
        if not _has_unasked_rows(answer) and (whole := _as_whole_list(index, first)):
            log.info("Taking the site's export, which has the list's count and its first rows.")
            return Answer(answer.routes, answer.terms, whole)
        if _is_capped(index, answer) or _places(index, first) is not None:
            usable.append((rank, index))
        else:
            reasons.append(
                f"The file behind '{control.label}' does not clearly have the list's rows."
            )
    if not usable:
        raise NoExportError(next(iter(reasons), "Its list offers no CSV file or workbook."))
    rank, index = max(usable, key=lambda pair: len(pair[1].file.records))
    if _is_capped(index, answer):
        raise _too_broad(index, first)
    log.info("The export is not shown to be this list, so each page picks its rows from it.")
    answer.convert = _RowPicker(answer, rank, index)
    return answer


def by_export_on_demand(answer: Answer) -> Answer:
    """Return an answer that fetches the export only if more than its `first` is looked at."""

    @cache
    def picker() -> "_RowPicker":
        for rank, control in enumerate(exports_of(answer.first)):
            with suppress(DeepwellError):
                index = _fetched(answer, control, answer.first)
                if _places(index, answer.first) is not None:
                    return _RowPicker(answer, rank, index)
        raise NoExportError("No export has the list's rows.")

    answer.convert = lambda page: picker()(page)
    return answer


def _fetched(answer: Answer, control: ExportControl, page: ResultPage) -> ExportIndex:
    file = fetch_export(control, capture_of(page), answer.routes.window)
    log.info("'%s' gives a file of %d rows.", control.label, len(file.records))
    return ExportIndex(file)


def _places(index: ExportIndex, page: ResultPage) -> list[int] | None:
    """Return the export's row for each row of a page, or None unless all are found."""
    records = [row.record for row in page.rows]
    return index.places_of(records, is_whole_list=len(records) == len(index.file.records))


def _has_unasked_rows(answer: Answer) -> bool:
    """Return whether a range was sent wider. Only the list's pages show which rows that adds."""
    ends = (constraint.range_ends for constraint in answer.first.submission.constraints)
    return bool(answer.left_out) or any(known and known.column for known in ends)


def _as_whole_list(index: ExportIndex, first: ResultPage) -> ResultPage | None:
    """Return the export as the list's only page, if it has the stated count and the first rows."""
    count, stated = len(index.file.records), first.total
    is_counted = (count in stated.totals and not stated.rough) or count == stated.hint
    # The count on a first page may be that of the page alone.
    if not is_counted or first.sections or (count == len(first.rows) and first.control_steps):
        return None
    places = index.places_of([row.record for row in first.rows], is_whole_list=True)
    if places is None or index.file.is_cut:
        return None
    page = page_of_file(first.submission, index.file)
    rows = list(page.rows)
    for listed, at in zip(first.rows, places, strict=True):
        # A control query that is answered with a page has to know these rows again.
        keys = (*rows[at].id.portable_keys, *listed.id.portable_keys)
        rows[at] = replace(rows[at], id=replace(rows[at].id, portable_keys=keys))
    about_query = [
        fact
        for fact in first.facts
        if isinstance(fact, Observation) and fact.sign in RULES["asked"]
    ]
    total = stated if count in stated.totals else stated.with_hint_as_total()
    return replace(page, rows=rows, total=total, facts=about_query, opening=first.opening)


def _is_capped(index: ExportIndex, answer: Answer) -> bool:
    """Return whether an export has some of the list's rows, but fewer than are needed."""
    first, count = answer.first, len(index.file.records)
    is_of_one_page = count == len(first.rows)
    if not first.total.exact or is_of_one_page or count >= max(answer.wanted, len(first.rows)):
        return False
    # It may have another order, and so only some rows of the first page.
    return any(index.places_of([row.record], is_whole_list=False) for row in first.rows)


def _too_broad(index: ExportIndex, first: ResultPage) -> RefusedSubmissionError:
    """Return the error for a capped export. None of its rows is known to answer the query."""
    message = (
        f"The site's export stops at {len(index.file.records):,} of the list's "
        f"{first.total.exact:,} results. Narrow the query, or leave out --raw."
    )
    return RefusedSubmissionError(message, first.submission, is_too_broad=True)


class _RowPicker:
    """Replaces the rows of each page by those of an export that may have others too.

    If the export has one page only, it is fetched anew for each, by the control of this `rank`.
    """

    def __init__(self, answer: Answer, rank: int, index: ExportIndex) -> None:
        self._answer, self._rank, self._index = answer, rank, index
        self._is_of_one_page = len(index.file.records) == len(answer.first.rows)

    def __call__(self, page: ResultPage) -> ResultPage:
        if not page.rows:
            return page
        if self._is_of_one_page and (page.number > 1 or page.section):
            for control in exports_of(page)[self._rank : self._rank + 1]:
                self._index = _fetched(self._answer, control, page)
        places, file = _places(self._index, page), self._index.file
        if places is None or (file.is_cut and len(file.records) - 1 in places):
            raise SiteError(
                f"The site's export of {len(file.records):,} rows does not clearly have those of "
                f"page {page.number}. Leave out --raw to read the list's own pages."
            )
        rows = [_exported(row, file, at) for row, at in zip(page.rows, places, strict=True)]
        return replace(page, rows=rows)


def _exported(row: Row, file: DataFile, at: int) -> Row:
    """Return a row with its record from the export. It stays the same row to all checks."""
    record = file.records[at]
    keys = (*row.id.portable_keys, *row_id(record).portable_keys)
    return replace(row, record=record, cells=row.record, id=replace(row.id, portable_keys=keys))
