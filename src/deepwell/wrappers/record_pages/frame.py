"""Tells the parts of a page that are the site's frame by their markup: menus, footers, logins."""

from collections.abc import Sequence

from deepwell.language import markup
from deepwell.language.columns import DOCUMENTS, RELATED
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit
from deepwell.pages.links import link_target
from deepwell.shares import HALF, SOME
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.record_pages.controls import followed_links, has_documents, linked_share
from deepwell.wrappers.values.text import absolute_link

_TAGS = frozenset({"head", "nav", "menu", "dialog", "button", "select", "textarea", "svg"})
_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar", "tablist"}
    | {"tab", "dialog", "alertdialog", "alert", "tooltip"}
)
_FRAME = markup.NameWords(
    "nav navbar navigation menu submenu dropdown footer masthead breadcrumb breadcrumbs "
    "crumb crumbs pagination pager toolbar ads advert advertisement promo cookie modal popup login"
)
_BOX_TITLE_TAGS = HEADING_TAGS - {"h1"}
_ADDRESS_PART = regex(r"[^/?&=.#]+|.")
_LINK_ROWS = markup.NameWords(
    "tabs actions options tools prev related similar recommended recommendations sponsored "
    "social share"
)
"""These are a part of the frame only if they mostly hold links."""
_CONTENT_TAGS = ("main", "article", "section")
_VALUE_TAGS = frozenset({"tr", "td", "th", "dt", "dd", "span", "a", "body"})


class Frame:
    """The frame of one page."""

    def __init__(self, body: IndexedNode) -> None:
        self._body = body
        self._logins = {box.closest("form") for box in body.element.select("input[type=password]")}

    def includes(self, node: IndexedNode) -> bool:
        """Return whether an element is a part of the frame. Its ancestors are not considered."""
        tag, element = node.tag, node.element
        if tag in _TAGS:
            # A button that opens a panel is that panel's heading.
            return tag != "button" or not element.attr("aria-expanded")
        if tag in ("header", "footer"):
            is_inner = any(one.tag in _CONTENT_TAGS for one in node.ancestors_or_self())
            return not is_inner and (tag == "footer" or element.select_one("h1") is None)
        if tag == "form" and element in self._logins:
            return not self._is_large(node) or element.select_one("h1, table table, dl") is None
        if self._is_related_box(node):
            return True
        if not element.attrs:
            return False
        if element.attr("role") in _ROLES:
            return True
        if tag in _VALUE_TAGS:
            return False
        names = *node.classes, element.attr("id") or ""
        if _LINK_ROWS.search(*names) and linked_share([node]) > HALF and not has_documents([node]):
            return True
        return _FRAME.search(*names) and not self._may_hold_record(node)

    def _is_related_box(self, node: IndexedNode) -> bool:
        """Return whether an element is a heading such as "See also", or what it heads."""
        if node.tag in _BOX_TITLE_TAGS:
            return _says_related(node)
        before = node.sibling(-1)
        if before and before.tag in _BOX_TITLE_TAGS and _says_related(before):
            return not has_documents([node])
        first = node.children[0] if node.children else node
        is_headed = first.tag in _BOX_TITLE_TAGS and _says_related(first)
        return is_headed and not self._may_hold_record(node) and not has_documents([node])

    def _is_large(self, node: IndexedNode) -> bool:
        return node.text_length > HALF * self._body.text_length

    def _may_hold_record(self, node: IndexedNode) -> bool:
        """Return whether a name such as `with-menu` may describe the layout around the record."""
        if node.element.select_one("h1, main"):
            return True
        return self._is_large(node) and linked_share([node]) < HALF


def _says_related(heading: IndexedNode) -> bool:
    is_short = heading.text_length <= LONGEST_CAPTION
    return is_short and RELATED.search(heading.text) and not DOCUMENTS.search(heading.text)


def is_aside(node: IndexedNode) -> bool:
    """Return whether an element is in a side column, where only a clear caption marks a value."""
    return node.element.closest("aside, [role=complementary]") is not None


def lists_other_records(nodes: Sequence[IndexedNode]) -> bool:
    """Return whether some elements have links, and all lead to pages like the one they are on."""
    links = followed_links(nodes)
    return bool(links) and all(map(_leads_to_like_page, links))


def _leads_to_like_page(link: IndexedNode) -> bool:
    """Return whether a link's address is that of its page, but for the parts that have numbers."""
    page = link.page_index.page
    target = absolute_link(link_target(link.element), page.base_url)
    own = (page.url or "").partition("#")[0]
    return target.partition("#")[0] != own and _without_ids(target) == _without_ids(own)


def _without_ids(address: str) -> list[str]:
    return ["9" if has_digit(part) else part for part in _ADDRESS_PART.findall(address)]


def is_trail(nodes: Sequence[IndexedNode]) -> bool:
    """Return whether some elements are breadcrumbs: links that lead down from a page above."""
    links = followed_links(nodes)
    if len(links) < 2 or not _leads_up(links[0]):
        return False
    between = links[0].page_index.text[links[0].end : links[1].start]
    is_first = links[0].start - nodes[0].start <= LONGEST_CAPTION
    return is_first and not any(map(str.isalnum, between)) and linked_share(nodes) > SOME


def _leads_up(link: IndexedNode) -> bool:
    """Return whether a link leads to the site's home page, or to a folder that its page is in."""
    page, target = link.page_index.page, link_target(link.element)
    folder = absolute_link(target, page.base_url).rstrip("/") + "/"
    return target == "/" or (page.url != folder and (page.url or "").startswith(folder))
