"""Finds the links of a record that may lead to its documents, in its row and on its pages.

A link whose words are unknown may be a command, such as "Track this". It is tried only if it stands
where a value does, and has an id of its own beyond its record's.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape

from deepwell.language import documents
from deepwell.language.matching import split_identifiers
from deepwell.pages.page import Page
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import is_url, resolve_url, same_site
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.downloads.addresses import ids_in, is_positional, last_segment, lasting_address
from deepwell.sites.downloads.commands import is_command
from deepwell.sites.downloads.file_types import (
    PICTURE_EXTENSIONS,
    is_document_name,
    split_extension,
)
from deepwell.sites.downloads.links import ANCHORS, EMBEDDED, Anchor, DocumentLink, Rank
from deepwell.sites.routes.reading.records import PageRecords

_LANDMARKS = "header, footer, nav, [role=banner], [role=contentinfo], [role=navigation]"
# A command may have two texts, as "Follow" and "Unfollow" are.
_STATES_OF_A_SWITCH = 2
_CONTENT = "main, article, section, [role=main]"


def anchors_in(nodes: Sequence[Node], view: VisiblePage) -> list[Anchor]:
    """Return the anchors in and around some nodes of a page, in page order."""
    elements: list[Element] = []
    for node in nodes:
        elements += filter(None, [node.closest("a"), *node.select(ANCHORS)])
        if isinstance(node, Element) and node.matches(ANCHORS):
            elements.append(node)
    return [Anchor(element, view) for element in dict.fromkeys(elements)]


def anchors_on(views: Iterable[VisiblePage]) -> list[Anchor]:
    return [anchor for view in views for anchor in anchors_in([view.page.document], view)]


def addresses_on(view: VisiblePage) -> set[str]:
    return {anchor.address for anchor in anchors_on([view]) if anchor.url}


def scripted_documents(anchors: Sequence[Anchor]) -> list[Anchor]:
    """Return the anchors that plainly offer a file, which only a script of the page can get.

    One does not count if its row or list item has a link to a document too, as a menu's does.
    """
    linked = [one.element for one in anchors if one.request and one.promises_document]
    holders = {node for element in linked for node in element.ancestors}
    return [
        anchor
        for anchor in anchors
        if not anchor.request
        and anchor.item is not None
        and anchor.item not in holders
        and anchor.gives_id_to_script
        and anchor.is_labelled_one_file
        and not _is_in_landmark(anchor)
    ]


class ListLinks:
    """The links of one page of results."""

    def __init__(self, listed: PageRecords) -> None:
        self.listed = listed
        self.rows = [anchors_in(span, listed.view) for span in listed.spans]
        """The anchors of each row."""
        self._labels: dict[str, list[str]] = defaultdict(list)
        for row in self.rows:
            for anchor in row:
                self._labels[anchor.position].append(anchor.label)
        in_rows = {anchor.address for row in self.rows for anchor in row}
        self.frame = addresses_on(listed.view) - in_rows
        """The addresses that it has only outside its rows."""

    def of_row(self, index: int) -> list[DocumentLink]:
        anchors = self.rows[index]
        values = [anchor for anchor in anchors if anchor.url and self._is_value(anchor)]
        return list(_row_links(anchors, values))

    @property
    def are_in_records(self) -> bool:
        """Return whether the records' values would give every link that promises a document."""
        url = self.listed.view.page.url or ""
        for index, record in enumerate(self.listed.records):
            held = {link.request for link in value_links(record, url)}
            if any(
                link.rank != "possible" and link.request not in held for link in self.of_row(index)
            ):
                return False
        return True

    def _is_value(self, anchor: Anchor) -> bool:
        """Return whether a link's text is its record's own, and no caption of the site's."""
        labels = self._labels[anchor.position]
        if len(self.rows) == 1:
            return anchor.begins_item or bool(anchor.label and not anchor.captions)
        different = len(set(labels))
        return different > _STATES_OF_A_SWITCH or 1 < different == len(labels)


def value_links(record: Record, page_url: str) -> list[DocumentLink]:
    """Return the links of a record that no page shows: those of its values that are addresses."""
    items = (
        f'<li><a href="{escape(url)}">{escape(split_identifiers(name))}</a>'
        for name, url in _addresses_in(record, "", page_url)
    )
    view = VisiblePage(Page("".join(items), page_url, page_url))
    texts = (value for value in record.values() if isinstance(value, str))
    title = next((text for text in texts if not _is_address(text)), "")
    anchors = [Anchor(link, view, title) for link in view.page.document.select("a")]
    return list(_row_links(anchors, anchors[:1]))


def _addresses_in(value: object, name: str, base: str) -> Iterator[tuple[str, str]]:
    """Yield each address in a value with the name of its field, apart from pictures to show."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _addresses_in(member, f"{name} {key}", base)
    elif isinstance(value, list):
        for member in value:
            yield from _addresses_in(member, name, base)
    elif isinstance(value, str) and _is_address(value) and (url := resolve_url(base, value)):
        is_picture = split_extension(last_segment(url))[1] in PICTURE_EXTENSIONS
        if not (is_picture and documents.PICTURE.search(split_identifiers(name))):
            yield name, url


def _is_address(text: str) -> bool:
    is_relative = "/" in text and " " not in text and is_document_name(text)
    return is_url(text) or text.startswith("/") or is_relative


def _row_links(anchors: Sequence[Anchor], values: Sequence[Anchor]) -> Iterator[DocumentLink]:
    """Yield a row's links. Of the `values`, whose texts are its own, the first opens its record."""
    titles = values[:1]
    for anchor in anchors:
        is_hinted = anchor.is_near_document_word
        has_own_id = _has_own_id(anchor, [title.address for title in titles])
        is_own_thing = has_own_id and (anchor in values or is_hinted)
        is_possible = anchor in titles or anchor.says_open or is_own_thing
        if link := _ranked(anchor, is_possible=is_possible, is_hinted=is_hinted):
            yield link


def page_links(
    views: Sequence[VisiblePage], frame: Collection[str], values: Collection[str]
) -> list[DocumentLink]:
    """Return the links on a record's pages, apart from those among them and the site's `frame`.

    `values` are the texts of the record's fields.
    """
    own = [lasting_address(view.page.url or "") for view in views]
    anchors = anchors_on(views)
    found = (_page_link(anchor, own[0], values) for anchor in anchors if anchor.address not in own)
    links = [link for link in found if link]
    own_kinds = {link.kind for link in links if link.anchor.address not in frame}
    return [
        link
        for link in links
        if link.anchor.address not in frame or _is_among_values(link, own_kinds, values)
    ]


def _page_link(anchor: Anchor, record_address: str, values: Collection[str]) -> DocumentLink | None:
    is_value = anchor.label in values or anchor.is_first_link_of_item
    is_hinted = anchor.is_near_document_word or (anchor.says_open and anchor.item is not None)
    is_embedded = anchor.element.matches(EMBEDDED)
    has_own_id = _has_own_id(anchor, [record_address, anchor.page_url])
    is_possible = anchor.says_open or (has_own_id and (is_value or is_hinted or is_embedded))
    return _ranked(anchor, is_possible=is_possible, is_hinted=is_hinted)


def _is_among_values(
    link: DocumentLink, own_kinds: Collection[object], values: Collection[str]
) -> bool:
    """Return whether a link that other pages have too is still this record's."""
    anchor = link.anchor
    if anchor.url in values:
        return True
    if anchor.item is None or _is_in_landmark(anchor) or link.rank == "possible":
        return False
    return link.kind in own_kinds or is_positional(anchor.address)


def landmark_addresses(views: Iterable[VisiblePage]) -> set[str]:
    """Return the addresses in the pages' headers, footers and menus."""
    return {
        anchor.address for anchor in anchors_on(views) if anchor.url and _is_in_landmark(anchor)
    }


def _is_in_landmark(anchor: Anchor) -> bool:
    landmark = anchor.element.closest(_LANDMARKS)
    return landmark is not None and landmark.closest(_CONTENT) is None


def _has_own_id(anchor: Anchor, record_addresses: Sequence[str]) -> bool:
    """Return whether a link names something other than its record, or is to another site."""
    if not anchor.url:
        return False
    if not same_site(anchor.url, anchor.page_url):
        return bool(last_segment(anchor.url))
    record_ids: Counter[str] = Counter()
    for address in record_addresses:
        record_ids |= ids_in(address)
    others = ids_in(anchor.url) - record_ids
    if record_ids or anchor.is_near_document_word:
        return bool(others)
    return others.total() > 1  # The record's own id is not known, and may be one of them.


def _ranked(anchor: Anchor, *, is_possible: bool, is_hinted: bool) -> DocumentLink | None:
    """Return the link of an anchor, or None if it is not to be tried."""
    if not anchor.request or is_command(anchor):
        return None
    rank: Rank
    if anchor.is_declared:
        rank = "certain"
    elif anchor.speaks_of_document or (is_possible and is_hinted):
        rank = "likely"
    elif is_possible:
        rank = "possible"
    else:
        return None
    return DocumentLink(anchor, anchor.request, rank)
