"""Tells links and buttons that do something from links whose text is a value."""

from deepwell.language import actions
from deepwell.language.columns import ACTION, DOCUMENT_LABEL, READ_MORE
from deepwell.pages.links import link_target
from deepwell.wrappers.index.page_index import IndexedNode

_MOST_WORDS = 4
_BUTTON_TYPES = ("submit", "button", "reset", "image")


def _label(node: IndexedNode) -> str:
    element = node.element
    icon = element.select_one("img[alt]")
    return node.text or element.attr("title") or (icon.attr("alt") if icon else "") or ""


def is_command(link: IndexedNode) -> bool:
    """Return whether a link changes something, as "Reserve" does and "Download" does not."""
    label = _label(link)
    if DOCUMENT_LABEL.search(label) or len(label.split()) > _MOST_WORDS:
        return False
    return actions.CHANGES.match(label) or actions.UNSAFE.search(link_target(link.element))


def is_control(node: IndexedNode) -> bool:
    """Return whether an element is a button, or a link whose text only says what it does."""
    element = node.element
    if node.tag == "button" or (node.tag == "input" and element.attr("type") in _BUTTON_TYPES):
        return True
    if node.tag != "a":
        return False
    if element.attr("role") == "button" or not {"btn", "button"}.isdisjoint(node.classes):
        return True
    label = _label(node)
    words = (actions.CHANGES, actions.OPENS_RECORD, actions.LOGS_IN)
    is_verb = any(one.fullmatch(label) for one in words) or ACTION.fullmatch(label)
    return not node.text_length or bool(is_verb or READ_MORE.fullmatch(label))


def is_control_only(node: IndexedNode) -> bool:
    """Return whether an element has controls, and no text outside them."""
    controls = [one for one in node.subtree() if is_control(one)]
    in_controls = sum(one.text_length for one in controls)
    outside = node.text
    for control in controls:
        outside = outside.replace(control.text, "", 1)
    return bool(controls) and (
        in_controls >= node.text_length or not any(map(str.isalnum, outside))
    )
