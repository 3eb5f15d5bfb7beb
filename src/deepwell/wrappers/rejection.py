"""What a wrapper remembers of a rejection, so that it can be found on the page again."""

from collections.abc import Sequence

from deepwell.credentials import without_tokens
from deepwell.pages.text import joined_text, text_of
from deepwell.pages.tree import Node
from deepwell.wrappers.filters import StoredModel

_LONGEST_TEXT = 100
SHORTEST_TITLE = 15


class Rejection(StoredModel):
    """Something that a lesson was told is no record, or no value of a field."""

    field: str = ""
    """Empty for a record, and the name of nested records for one of those."""
    tag: str = ""
    """Empty for bare text."""
    text: str = ""
    record: str = ""
    """The title of a value's record, which tells it from equal values."""


def quoted(text: str) -> str:
    """Return the start of a text, without the session tokens in its links."""
    words = text[: 10 * _LONGEST_TEXT].split()
    return " ".join(str(without_tokens(word)) for word in words)[:_LONGEST_TEXT]


def title_link(nodes: Sequence[Node]) -> Node | None:
    """Return a record's longest link. Its text changes less than the rest, such as an age."""
    links = [link for node in nodes for link in node.select("a")]
    link = max(links, key=lambda one: len(text_of(one)), default=None)
    return link if link is not None and len(text_of(link)) >= SHORTEST_TITLE else None


def title_of(nodes: Sequence[Node]) -> str:
    """Return the text that identifies a record: its title link's, or else its own."""
    link = title_link(nodes)
    return quoted(joined_text(nodes if link is None else [link]))
