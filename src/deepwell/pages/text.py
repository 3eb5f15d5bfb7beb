"""Text as a reader sees it."""

from collections.abc import Sequence
from typing import cast

from deepwell.pages.tree import Element, Node, Text, XPath

# A browser's snapshot holds raw markup in <noscript>, so no kind of page counts it as text.
UNSEEN_TAGS = frozenset(
    {"head", "script", "style", "template", "title", "noscript", "noembed", "noframes", "iframe"}
)
# The HTML standard's rendering section: elements that start a line or a cell.
BLOCK_TAGS = frozenset(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt "  # noqa: SIM905
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol option p pre section summary table tbody td tfoot th thead tr ul".split()
)


_NOT_INLINE = ",".join(sorted(BLOCK_TAGS | UNSEEN_TAGS))
_WITH_CHILDREN = XPath("$elements[*]")


def collapse_whitespace(text: str) -> str:
    """Each run of white space, no-break spaces too, as one space, and none at the ends."""
    return " ".join(text.split())


def text_of(node: Node) -> str:
    """A node's visible text: joined across inline tags, spaced at breaks and block edges."""
    return joined_text((node,))


def texts_of(elements: Sequence[Element]) -> list[str]:
    """`text_of` for many visible elements. The parser joins those with only inline tags in them."""
    if not elements:
        return []
    parents = cast(list[Element], _WITH_CHILDREN(elements[0], elements=elements))
    broken = {element for element in parents if element.select_one(_NOT_INLINE)}
    return [text_of(one) if one in broken else " ".join(one.text.split()) for one in elements]


def joined_text(nodes: Sequence[Node]) -> str:
    """The visible text of nodes that stand one after another."""
    pieces: list[str] = []
    pending: list[Node | None] = list(reversed(nodes))
    while pending:
        current = pending.pop()
        if current is None:
            pieces.append(" ")
        elif isinstance(current, Text):
            pieces.append(current.data)
        elif not isinstance(current, Element):
            pending += current.children[::-1]
        elif (tag := current.tag) not in UNSEEN_TAGS:
            if tag in BLOCK_TAGS:
                pieces.append(" ")
                pending.append(None)
            pending += current.children[::-1]
    return collapse_whitespace("".join(pieces))


def decode(data: bytes) -> str:
    """A text file's bytes as text, in whatever encoding a spreadsheet saved it."""
    from turbohtml.detect import detect

    return data.decode(detect(data).codec or "utf-8").removeprefix("\ufeff")
