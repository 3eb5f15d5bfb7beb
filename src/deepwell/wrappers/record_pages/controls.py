"""Tells links and buttons that do something from links whose text is a value."""

from collections.abc import Sequence

from deepwell.language import actions
from deepwell.language.columns import ACTION, DOCUMENT_LABEL, DOCUMENT_URL, READ_MORE
from deepwell.pages.links import link_target
from deepwell.wrappers.index.page_index import IndexedNode

_MOST_WORDS = 4
_WRITABLE_BOX = ", ".join(
    f"{box}:not([readonly]):not([disabled])"
    for box in ("textarea", "input[type=text]", "input:not([type])")
)
_BUTTON_TYPES = ("submit", "button", "reset", "image")


def _label(node: IndexedNode) -> str:
    element = node.element
    icon = element.select_one("img[alt]")
    return node.text or element.attr("title") or (icon.attr("alt") if icon else "") or ""


def _may_change_something(link: IndexedNode) -> bool:
    """Return whether a link changes something, as "Reserve" does and "Download" does not."""
    label = _label(link)
    if DOCUMENT_LABEL.search(label) or len(label.split()) > _MOST_WORDS:
        return False
    return actions.CHANGES.match(label) or actions.UNSAFE.search(link_target(link.element))


def is_button_or_command(node: IndexedNode) -> bool:
    """Return whether an element is a button, or a link whose whole text is like "Edit"."""
    return node.tag == "button" or (node.tag == "a" and actions.CHANGES.fullmatch(node.text))


def _says_only_what_it_does(node: IndexedNode) -> bool:
    """Return whether an element is a button, or a link such as "View" or "Top of page"."""
    element = node.element
    if node.tag == "button" or (node.tag == "input" and element.attr("type") in _BUTTON_TYPES):
        return True
    if node.tag != "a":
        return False
    target = link_target(element)
    is_in_page = target.startswith("#") and not target.startswith(("#/", "#!"))
    if is_in_page or not node.text_length or (not target and element.attr("role") == "button"):
        return True
    words = (actions.CHANGES, actions.OPENS_RECORD, actions.LOGS_IN)
    is_verb = any(one.fullmatch(node.text) for one in words) or ACTION.fullmatch(node.text)
    return bool(is_verb or READ_MORE.fullmatch(node.text))


def is_control_only(node: IndexedNode) -> bool:
    """Return whether an element has controls, and no text outside them."""
    controls = [one for one in node.subtree() if _says_only_what_it_does(one)]
    in_controls = sum(one.text_length for one in controls)
    outside = node.text
    for control in controls:
        outside = outside.replace(control.text, "", 1)
    return bool(controls) and (
        in_controls >= node.text_length or not any(map(str.isalnum, outside))
    )


def entry_form(node: IndexedNode) -> IndexedNode | None:
    """Return the form around an element, if it has a box to write in and is not the whole page."""
    form = node.element.closest("form")
    if form is None or form.select_one("h1") or not form.select_one(_WRITABLE_BOX):
        return None
    return node.page_index.node_of[form]


def followed_links(nodes: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return the links in some elements that lead to a page or a file, and are no commands."""
    links = (one for node in nodes for one in node.subtree() if one.tag == "a")
    return [
        link
        for link in links
        if (target := link_target(link.element))
        and not target.startswith(("#", "mailto:", "tel:"))
        and not _may_change_something(link)
    ]


def lead_apart(links: Sequence[IndexedNode]) -> bool:
    """Return whether each link leads to a place of its own."""
    return len({link_target(link.element) for link in links}) == len(links)


def has_documents(nodes: Sequence[IndexedNode]) -> bool:
    return any(DOCUMENT_URL.search(link_target(link.element)) for link in followed_links(nodes))


def linked_share(nodes: Sequence[IndexedNode]) -> float:
    """Return the share of some elements' text that is in links."""
    linked = 0
    for node in nodes:
        if node.element.closest("a"):
            linked += node.text_length
        else:
            linked += sum(one.text_length for one in node.subtree() if one.tag == "a")
    return linked / max(sum(node.text_length for node in nodes), 1)
