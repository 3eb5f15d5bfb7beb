"""Tells the elements that mark words within a value from those that hold a value."""

from deepwell.pages.tree import Text
from deepwell.wrappers.index.page_index import IndexedNode


def is_emphasis(node: IndexedNode) -> bool:
    """Return whether an element is a search highlight, or plain markup that may be one."""
    is_plain = node.is_plain_emphasis and node.node_count < 4
    is_link = is_plain and "a" in node.tag_counts
    return node.is_highlight or (is_plain and not is_link and not node.text.endswith(":"))


def is_within_text(node: IndexedNode) -> bool:
    """Return whether an element is a search highlight, or emphasis with words right beside it."""
    if node.is_highlight or not is_emphasis(node):
        return node.is_highlight
    sides = node.element.previous_sibling, node.element.next_sibling
    before, after = (one.data.strip() if isinstance(one, Text) else "" for one in sides)
    is_captioned = before.endswith(":") or after.startswith(":")
    return any(map(str.isalnum, before + after)) and not is_captioned
