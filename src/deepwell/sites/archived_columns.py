"""Lets a replay with another wrapper test its conditions on the archived run's columns.

Which requests a run makes depends on what its rows show. A wrapper with no column for a condition
would call for a control query that the archive lacks.
"""

from dataclasses import replace

from deepwell import wrappers
from deepwell.pages.tree import Node
from deepwell.records import Record
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.wrappers import Wrapper


class ArchivedColumns:
    """Reads pages with the archived run's wrapper. If that run guessed one, so does this."""

    def __init__(self, wrapper: Wrapper | None) -> None:
        self._wrapper = wrapper and without_types(wrapper)

    def added_to(self, page: ResultPage) -> ResultPage:
        """Return the page with `cells` in each row that the archived run's wrapper reads too."""
        if not isinstance(page.capture, HtmlCapture) or not page.rows:
            return page
        listed = page.capture.listed
        archived = self._read(listed)
        records = {
            node: record
            for record, span in zip(archived.records, archived.spans, strict=True)
            for node in span
        }
        rows = [
            replace(row, cells=_record_around(listed.spans[row.index][0], records))
            for row in page.rows
        ]
        return replace(page, rows=rows)

    def _read(self, listed: PageRecords) -> PageRecords:
        # One row repeats nothing, so no list can be guessed from it.
        if not self._wrapper and len(listed.records) > 1:
            guess = wrappers.best_guess(listed.view.page)
            self._wrapper = guess.wrapper if guess else None
        return read(listed.view, self._wrapper)


def _record_around(start: Node, records: dict[Node, Record]) -> Record | None:
    """Return the record of a node or of its nearest ancestor that has one."""
    return next((records[node] for node in (start, *start.ancestors) if node in records), None)
