"""The rendered text of nodes."""

from collections.abc import Callable, Sequence
from operator import attrgetter

from deepwell.pages.tree import Element, Node, Text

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
_LINE_END = "\0"
CSS_MARK = "deepwell-css"
"""In a browser's snapshot, the attribute that says `hidden`, `unseen`, `block` or `box`."""


def collapse_whitespace(text: str) -> str:
    """Return the text trimmed, with each run of white space or no-break spaces as one space."""
    return " ".join(text.split())


def text_of(node: Node) -> str:
    """Return a node's text, joined across inline tags and spaced at breaks and block edges."""
    return joined_text((node,))


def joined_text(
    nodes: Sequence[Node],
    children_of: Callable[[Element], Sequence[Node] | None] = attrgetter("children"),
    *,
    line_breaks: bool = False,
) -> str:
    """Return the text of consecutive nodes. `children_of` gives None for an element left out."""
    if len(nodes) == 1 and isinstance(nodes[0], Text):
        return collapse_whitespace(nodes[0].data)
    pieces: list[str] = []
    pending: list[Node | None] = list(reversed(nodes))
    edge = _LINE_END if line_breaks else " "
    while pending:
        current = pending.pop()
        if current is None:
            pieces.append(edge)
        elif isinstance(current, Text):
            pieces.append(current.data)
        elif not isinstance(current, Element):
            pending += current.children[::-1]
        elif (tag := current.tag) not in UNSEEN_TAGS:
            if (children := children_of(current)) is None:
                continue
            if tag in BLOCK_TAGS:
                pieces.append(edge)
                pending.append(None)
            pending += children[::-1]
    if not line_breaks:
        return collapse_whitespace("".join(pieces))
    return "\n".join(filter(None, map(collapse_whitespace, "".join(pieces).split(_LINE_END))))


def decode(data: bytes) -> str:
    """Return a text file's content, detecting its encoding."""
    from turbohtml.detect import detect

    return data.decode(detect(data).codec or "utf-8").removeprefix("\ufeff")
