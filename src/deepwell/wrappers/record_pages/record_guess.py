"""`RecordGuess`: the wrapper for a site's record pages, found by comparing some of them."""

import logging
from collections import deque
from collections.abc import Sequence
from itertools import zip_longest

from deepwell import limits
from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers.record_pages.coverage import Coverage
from deepwell.wrappers.record_pages.fields import propose_fields
from deepwell.wrappers.record_pages.layout import CaptionedPage, PageContent, SiteTemplate
from deepwell.wrappers.record_pages.merging import merged_fields
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, texts_by_path
from deepwell.wrappers.wrapper import Wrapper

_FEWEST_SAMPLES = 3
"""Until there are this many, each page becomes a sample. A late page is compared with as many."""
_RECENT_PAGES = 4
"""The late pages that are kept, which show whether a rare slot holds captions or values."""

log = logging.getLogger(__name__)


class RecordGuess:
    """Guesses the fields of pages that each show one record, and adds to them page by page.

    `samples` are 1 to about 8 pages of different records. `others` are other pages of the site,
    such as its list, which show its frame. `known` has the values that are already known of each
    sample's record. `wrapper` is an earlier guess, whose fields are kept and only added to.
    `tab` is the label of the tab that the pages are, which names a table that has no title.
    """

    SAMPLES = 8
    """How many samples are enough."""

    def __init__(
        self,
        samples: Sequence[Page],
        *,
        others: Sequence[Page] = (),
        known: Sequence[Record] = (),
        wrapper: Wrapper | None = None,
        tab: str = "",
    ) -> None:
        self._tab = tab
        self.wrapper = wrapper
        """None while the pages have shown no value."""
        self.is_full = False
        """Whether a field was left out, because the wrapper has `limits.GUESSED_FIELDS`."""
        self._elsewhere = texts_by_path(list(map(PageContent, others))) if others else None
        contents = [PageContent(*pair) for pair in zip_longest(samples, known[: len(samples)])]
        first = Coverage(contents)
        self._samples = [one for one in contents if first.is_record(first.template.read(one))]
        self._recent: deque[PageContent] = deque(maxlen=_RECENT_PAGES)
        self.coverage = Coverage(self._samples) if len(self._samples) < len(contents) else first
        proposals = self._proposals(self._samples, self.coverage.template)
        if wrapper and len(self._samples) == 1:
            # One page cannot tell its own texts from the site's as well as the earlier guess did.
            proposals = [one for one in proposals if one.is_captioned]
        self._add_fields(proposals, self._samples)

    def cover(self, page: Page, known: Record | None = None) -> Wrapper | None:
        """Add fields for the captions, tables, columns and texts that only this page shows so far.

        `known` has the values that are already known of its record.
        """
        content = PageContent(page, known)
        read = self.coverage.template.read(content)
        needs_samples = len(self._samples) < _FEWEST_SAMPLES
        if not (needs_samples or self.coverage.has_news(read)) or not self.coverage.is_record(read):
            return self.wrapper
        if any(sample.index.text == content.index.text for sample in self._samples):
            return self.wrapper
        if needs_samples:
            self._samples.append(content)
            self.coverage = Coverage(self._samples)
            self._add_fields(self._proposals(self._samples, self.coverage.template), self._samples)
        else:
            self._add_late_fields(read)
        return self.wrapper

    def _add_late_fields(self, page: CaptionedPage) -> None:
        """Add what a page has under captions, and its texts of a kind that no earlier one had."""
        content, before = page.content, self.wrapper
        template = SiteTemplate([*self._samples, *self._recent, content])
        compared = [*self._samples[:_FEWEST_SAMPLES], content]
        new_texts = self.coverage.new_texts(page)
        proposals = []
        for proposal in self._proposals(compared, template):
            own = [node for node in proposal.nodes if node.page_index is content.index]
            if own and (proposal.is_captioned or not new_texts.isdisjoint(own)):
                proposals.append(proposal)
        self._add_fields(proposals, compared)
        self._recent.append(content)
        self.coverage.add(page, gave_fields=self.wrapper is not before)

    def _proposals(
        self, contents: Sequence[PageContent], template: SiteTemplate
    ) -> list[ProposedField]:
        pages = list(map(template.read, contents))
        return propose_fields(Samples(pages, self._elsewhere, self._tab)) if pages else []

    def _add_fields(
        self, proposals: Sequence[ProposedField], contents: Sequence[PageContent]
    ) -> None:
        """Add to the wrapper what it does not yet read of the proposals from some pages."""
        before = self.wrapper.fields if self.wrapper else ()
        pages = [content.page for content in contents]
        fields = merged_fields(before, proposals, pages)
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
