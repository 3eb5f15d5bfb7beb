"""Tells the parts of a page that are the site's frame by their markup: menus, footers, logins."""

from deepwell.language import markup
from deepwell.shares import HALF
from deepwell.wrappers.index.page_index import IndexedNode

_TAGS = frozenset({"head", "nav", "menu", "dialog", "button", "select", "textarea", "svg"})
_ROLES = frozenset(
    {"navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar", "tablist"}
    | {"tab", "dialog", "alertdialog", "alert", "button", "tooltip"}
)
_FRAME = markup.NameWords(
    "nav navbar navigation menu submenu dropdown footer masthead breadcrumb breadcrumbs "
    "pagination pager toolbar ads advert advertisement sponsored promo related similar "
    "recommended recommendations social share cookie modal popup login"
)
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
            return not (tag == "button" and node.parent and element.attr("aria-expanded"))
        if tag in ("header", "footer"):
            is_inner = any(one.tag in _CONTENT_TAGS for one in node.ancestors_or_self())
            return not is_inner and (tag == "footer" or self._has_menu(node))
        if tag == "form" and element in self._logins:
            return not self._is_large(node) or element.select_one("h1, table table, dl") is None
        if not element.attrs:
            return False
        if element.attr("role") in _ROLES:
            return True
        is_named = tag not in _VALUE_TAGS and _FRAME.search(*node.classes, element.attr("id") or "")
        return is_named and not self._may_hold_record(node)

    def _is_large(self, node: IndexedNode) -> bool:
        return node.text_length > HALF * self._body.text_length

    def _may_hold_record(self, node: IndexedNode) -> bool:
        """Return whether a name such as `with-menu` may describe the layout around the record."""
        if node.element.select_one("h1, main"):
            return True
        linked = sum(one.text_length for one in node.subtree() if one.tag == "a")
        return self._is_large(node) and linked < HALF * node.text_length

    @staticmethod
    def _has_menu(node: IndexedNode) -> bool:
        return node.element.select_one("h1") is None
