"""A page of the list, and a row on it, as the opening of records needs them."""

from dataclasses import dataclass
from functools import cached_property

from deepwell.pages.tree import Node
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.details.checking import OpenedPage
from deepwell.sites.details.links import RowLinks
from deepwell.sites.details.plan import FIRST_PAGE
from deepwell.sites.details.recognition import Recognition, recognise
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.site import Site

_ROWS_EACH_SIDE = 5


class Listing:
    """One page of results. It may be a lone hit's own page."""

    def __init__(self, page: ResultPage, site: Site) -> None:
        capture = capture_of(page)
        self.document, self.listed = capture.document, capture.listed
        self.links = RowLinks(
            self.listed, page.submission.sent_values, is_strict=site.detail_plan.is_guessed
        )
        self.site = site
        self.is_own_page = any(own.source == "own page" for own in self.listed.ids)
        self._before = page.submission.before

    @property
    def frame(self) -> VisiblePage | None:
        """Return a page of the site that is no record's own."""
        return self._before if self.is_own_page else self.listed.view

    @cached_property
    def menu(self) -> set[str]:
        """Return the addresses that such a page links to outside its rows."""
        if not self.frame:
            return set()
        base = self.frame.page.base_url
        addresses = linked_addresses(self.frame.page.document, base)
        for node in () if self.is_own_page else self.listed.nodes:
            addresses -= linked_addresses(node, base)
        return addresses


@dataclass(frozen=True)
class ListedRow:
    """A row, with the page that lists it."""

    listing: Listing
    index: int

    @property
    def record(self) -> Record:
        return self.listing.listed.records[self.index]

    @cached_property
    def url(self) -> str | None:
        """Return the address that most likely leads to its record's page."""
        site, links = self.listing.site, self.listing.links
        if self.listing.is_own_page:
            return None
        return links.likeliest(self.index, site.follow, site.detail_plan.link)

    @cached_property
    def nearby(self) -> list["ListedRow"]:
        """Return the rows around it that stand for other records."""
        links, count = self.listing.links, len(self.listing.listed.records)
        same = links.rows_with(self.url) if self.url else set()
        near = range(
            max(self.index - _ROWS_EACH_SIDE, 0), min(self.index + _ROWS_EACH_SIDE + 1, count)
        )
        return [ListedRow(self.listing, at) for at in near if at != self.index and at not in same]

    def recognise(self, document: Document) -> Recognition:
        return recognise(document.view.page, self.record, [row.record for row in self.nearby])

    def first_page(self, document: Document, recognition: Recognition | None = None) -> OpenedPage:
        """Return a document as the page that the row leads to."""
        frame = self.listing.frame
        found = recognition or self.recognise(document)
        return OpenedPage(FIRST_PAGE, document, found, self.record, (frame,) if frame else ())


def linked_addresses(node: Node, base: str) -> set[str]:
    """Return where the links within a node lead."""
    hrefs = (link.attr("href") or "" for link in node.select("a[href]"))
    return set(filter(None, (resolve_url(base, href) for href in hrefs)))
