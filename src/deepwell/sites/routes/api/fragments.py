"""Reads the pieces of HTML that a page's scripts fetch and put into it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape

from deepwell.language.messages import says_no_results
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.facts import Observation
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.reading.page_facts import PageObserver
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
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
    return read(VisiblePage(page), site.wrapper and without_types(site.wrapper), site.key)


@dataclass(frozen=True)
class Fragment:
    """What one piece of HTML holds."""

    page: PageRecords
    total: ReportedTotal = field(default_factory=ReportedTotal)
    facts: Sequence[Observation] = ()
    says_empty: bool = False
    """Whether it is blank, or says that nothing was found."""

    @property
    def items(self) -> list[object]:
        """Return an object for each record, which stands for its row."""
        return [{"id" if own.identifies else "text": own.digest} for own in self.page.ids]


class FragmentReader:
    """Reads the fragments of one query in order."""

    def __init__(self, site: Site, frame: str) -> None:
        self._site, self._frame = site, frame
        self._observer: PageObserver | None = None

    def read(self, html: str, number: int) -> Fragment:
        page = framed(self._site, self._frame, html)
        text = "" if len(page.records) > 1 else text_of(Page(html).document)
        says_empty = not (text or page.records) or says_no_results(text)
        if says_empty or (not page.records and len(text) <= _LONGEST_MESSAGE):
            return Fragment(PageRecords(page.view), says_empty=says_empty)
        if not page.records:
            raise NotShownError("The wrapper finds no records in the site's reply.")
        self._observer = self._observer or PageObserver(self._site, Submission("api"), page)
        return Fragment(page, *self._observer.observe(page, number))
