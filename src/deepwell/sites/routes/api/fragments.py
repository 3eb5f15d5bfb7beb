"""Reads the pieces of HTML that a page's scripts fetch and put into it."""

from collections.abc import Iterator
from html import escape

from deepwell.language.messages import says_no_results
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.completeness.findings import Finding
from deepwell.sites.drivers.page_evidence import EvidenceReader
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.reading.records import PageRecords, as_text, read
from deepwell.sites.routes.reading.totals import ReportedTotal
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.site import Site

_FRAME_ATTRIBUTES = ("id", "class", "role")
_LONGEST_MESSAGE = 200


def frames_of(drawn: PageRecords) -> Iterator[str]:
    """Yield the markup that may stand before a fragment: the start tags down to each container."""
    yield ""
    lineage = [one for one in drawn.spans[0][0].ancestors if isinstance(one, Element)][::-1]
    for depth in range(len(lineage), 1, -1):
        parts = []
        for element in lineage[:depth]:
            head = element.previous_siblings if element.tag == "tbody" else ()
            parts += [one.html for one in head if isinstance(one, Element) and one.tag == "thead"]
            values = ((name, element.attr(name)) for name in _FRAME_ATTRIBUTES)
            attributes = "".join(f' {name}="{escape(value)}"' for name, value in values if value)
            parts.append(f"<{element.tag}{attributes}>")
        yield "<!doctype html>" + "".join(parts)


def framed(site: Site, frame: str, html: str) -> PageRecords:
    """Return the records of a fragment, as text."""
    page = Page(frame + html, site.url, site.url, scripted=True)
    return read(VisiblePage(page), site.wrapper and as_text(site.wrapper), site.key)


class Fragments:
    """Reads the fragments of one query in order."""

    def __init__(self, site: Site, frame: str) -> None:
        self.says_empty = False
        """Whether the latest fragment is blank, or says that nothing was found."""
        self._site, self._frame = site, frame
        self._reader = EvidenceReader(site, Submission())

    def read(
        self, html: str, number: int
    ) -> tuple[list[object], list[Record], ReportedTotal, list[Finding]]:
        """Return what identifies each record, the records, the stated total and the findings."""
        page = framed(self._site, self._frame, html)
        text = "" if len(page.records) > 1 else text_of(Page(html).document)
        self.says_empty = not (text or page.records) or says_no_results(text)
        if self.says_empty or (not page.records and len(text) <= _LONGEST_MESSAGE):
            return [], [], ReportedTotal(), []
        if not page.records:
            raise NotShownError("The wrapper finds no records in the site's reply.")
        total, findings = self._reader.read(page, number)
        items: list[object] = [
            {"id" if each.identifies else "text": each.digest} for each in page.fingerprints
        ]
        return items, page.records, total, findings
