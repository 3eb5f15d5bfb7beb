"""Reads a query's pages from the replies to its replayed requests."""

import logging
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from deepwell.records import Record
from deepwell.sites.completeness.findings import EMPTY_PAGE, END, Finding, contradicted, shown
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.result_page import End, ResultPage
from deepwell.sites.routes.api.layout import record_of, unshown_kinds
from deepwell.sites.routes.api.model import Layout, NotShownError
from deepwell.sites.routes.api.object_pages import ObjectPages, flat_records, raw_record
from deepwell.sites.routes.api.replay import RefusedError, Replay
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.reading.totals import ReportedTotal
from deepwell.sites.site import Site
from deepwell.sites.terms.constraint import Constraint
from deepwell.wrappers.values.typed_records import typed_records

if TYPE_CHECKING:
    from deepwell.sites.routes.api.fragments import Fragments

log = logging.getLogger(__name__)

Draw = Callable[[Reply, Sequence[Any]], Layout]
"""Has the page draw some objects of a reply, and returns the layout that knows their values."""


class ApiPages:
    """The pages of one query. It raises `NotShownError` where the browser must take over."""

    def __init__(
        self, site: Site, replay: Replay, constraints: Sequence[Constraint], draw: Draw
    ) -> None:
        self.layout = replay.api.layout
        self.texts: list[Record] = []
        """The latest page's records, as text."""
        self.known_total = ReportedTotal()
        """What the browser has shown of this query's size."""
        self._site, self._replay, self._api, self._draw = site, replay, replay.api, draw
        self._pages = ObjectPages(constraints)
        self._turned = self._received = self._latest_count = 0
        self._problems = 0
        self._fragments: Fragments | None = None
        if self._api.frame is not None:
            from deepwell.sites.routes.api import fragments

            self._fragments = fragments.Fragments(site, self._api.frame)

    def first(self, size: int | None) -> ResultPage | End:
        page = self._page(self._replay.first(size))
        total, count = page.evidence.total, self._latest_count
        if not count and not (self._fragments or any(total.totals)):
            return End((shown("whole", END, "the site's reply has no records"),))
        if not count and self._fragments and self._fragments.says_empty:
            return End((shown("whole", END, "the site says that there are none"),))
        if not count and 0 not in total.totals:
            raise NotShownError("The reply has no records, and does not show that there are none.")
        is_whole = self._has_all(total) or (count < self._api.page_size and not total.totals)
        if not self._api.paging and not is_whole:
            raise NotShownError("Replay has not been shown to turn this site's pages.")
        # A site may give fewer than it is asked for, and still count its pages by the larger size.
        self._replay.size = min(self._replay.size, max(count, self._api.page_size))
        return page if count else End((shown("whole", END, "the site counts no records"),))

    def next(self, counts: Counts) -> ResultPage | End:
        least = min(self._api.page_size, self._replay.size)
        is_short = self._turned == 1 and self._latest_count < least
        has_cursor = self._api.paging and self._api.paging.cursor
        if self._has_all(self._total) or (is_short and not (counts.expects_more or has_cursor)):
            return End()
        was_full = self._latest_count >= self._replay.size
        try:
            reply = self._replay.next(self._latest, self._turned, self._received)
        except RefusedError as refusal:
            if refusal.status in (400, 404) and not (was_full or counts.expects_more):
                return End()
            raise
        page = reply and self._page(reply)
        if page and page.rows:
            return page
        # Some sites give the last page again for any page after it.
        if page and (counts.expects_more or (self._latest_count and was_full)):
            raise NotShownError(f"Page {self._turned} has no new records.")
        return End((shown("whole", EMPTY_PAGE, "the page after the last is empty"),) * bool(page))

    def _has_all(self, total: ReportedTotal) -> bool:
        return bool(total.totals) and not total.rough and self._received == max(total.totals)

    def _page(self, reply: Reply) -> ResultPage:
        items, findings = reply.items, list[Finding]()
        counts = sorted({n for n in map(reply.count_at, self._api.totals) if n is not None})
        total = ReportedTotal(tuple(counts)) if counts else self.known_total
        if self._fragments:
            items, self.texts, stated, findings = self._fragments.read(items, self._turned + 1)
            total = total if total.totals else stated
        else:
            self.texts = flat_records(items) if self._site.raw else self._written(reply)
        records = list(map(raw_record, items)) if self._site.raw else self._typed(findings)
        self._latest, self._total, self._latest_count = reply, total, len(items)
        self._turned, self._received = self._turned + 1, self._received + len(items)
        return self._pages.page(items, self.texts, records, total, self._site.url, findings)

    def _written(self, reply: Reply) -> list[Record]:
        assert self.layout and self._site.wrapper
        if any(unshown_kinds(self.layout, item) for item in reply.items):
            self.layout = self._draw(reply, reply.items)
        try:
            records = [record_of(self.layout, item) for item in reply.items]
        except ValueError as error:
            raise NotShownError(f"The reply has another kind of value at {error}.") from None
        if not all(any(record.values()) for record in records):
            raise NotShownError("The reply's objects no longer have the fields' values.")
        for name in (field.name for field in self._site.wrapper.fields if field.repeated):
            for record in records:
                value = record[name]
                record[name] = value if isinstance(value, list) else [value] * bool(value)
        return records

    def _typed(self, findings: list[Finding]) -> list[Record]:
        assert self._site.wrapper
        records, problems = typed_records(self.texts, self._site.wrapper.fields, self._site.url)
        for problem in problems[:1] if not self._problems else ():
            self._problems += 1
            findings.append(contradicted("read", "value", f"A value kept its text: {problem}."))
        return records
