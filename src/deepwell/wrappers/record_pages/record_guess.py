"""`RecordGuess`: the wrapper for a site's record pages, found by comparing some of them."""

import logging
from collections.abc import Sequence

from deepwell import limits
from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers.record_pages.coverage import Coverage
from deepwell.wrappers.record_pages.fields import propose_fields
from deepwell.wrappers.record_pages.layout import PageContent, SiteTemplate
from deepwell.wrappers.record_pages.merging import merged_fields
from deepwell.wrappers.record_pages.samples import Samples, texts_by_path
from deepwell.wrappers.wrapper import Wrapper

log = logging.getLogger(__name__)


class RecordGuess:
    """Guesses the fields of pages that each show one record, and adds to them page by page.

    `samples` are 1 to about 8 pages of different records. `others` are other pages of the site,
    such as its list, which show its frame. `known` has the values that are already known of each
    sample's record. `wrapper` is an earlier guess, whose fields are kept and only added to.
    """

    def __init__(
        self,
        samples: Sequence[Page],
        *,
        others: Sequence[Page] = (),
        known: Sequence[Record] = (),
        wrapper: Wrapper | None = None,
    ) -> None:
        self.wrapper = wrapper
        """None while the pages have shown no value."""
        self.is_full = False
        """Whether a field was left out, because the wrapper has `limits.GUESSED_FIELDS`."""
        self._elsewhere = texts_by_path(list(map(PageContent, others))) if others else None
        contents = list(map(PageContent, samples))
        self.coverage = Coverage(contents)
        pages = list(map(self.coverage.template.read, contents))
        kept = [at for at, page in enumerate(pages) if self.coverage.is_record(page)]
        self._samples = [contents[at] for at in kept]
        self._known = [known[at] for at in kept if at < len(known)]
        if 0 < len(kept) < len(contents):
            self.coverage = Coverage(self._samples)
        for content in self._samples:
            self.coverage.add(self.coverage.template.read(content))
        self._add_fields(self._samples)

    def cover(self, page: Page) -> Wrapper | None:
        """Add fields for the captions, tables and columns that only this page shows so far."""
        read = self.coverage.template.read(PageContent(page))
        if self.coverage.has_news(read) and self.coverage.is_record(read):
            self.coverage.add(read)
            self._add_fields([*self._samples, read.content])
        return self.wrapper

    def _add_fields(self, contents: Sequence[PageContent]) -> None:
        if not contents:
            return
        template = SiteTemplate(contents)
        samples = Samples(list(map(template.read, contents)), self._known, self._elsewhere)
        before = self.wrapper.fields if self.wrapper else ()
        pages = [content.page for content in contents]
        fields = merged_fields(before, propose_fields(samples), pages)
        most = max(limits.GUESSED_FIELDS, len(before))
        self.is_full = self.is_full or len(fields) > most
        if not fields or tuple(fields[:most]) == before:
            return
        names = ", ".join(field.name for field in fields[len(before) : most])
        log.info("Fields from comparing %d record pages: %s", len(pages), names or "none new")
        if self.wrapper:
            self.wrapper = self.wrapper.model_copy(update={"fields": tuple(fields[:most])})
        else:
            self.wrapper = Wrapper(fields=tuple(fields[:most]))
