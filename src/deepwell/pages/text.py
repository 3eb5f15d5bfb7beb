"""The rendered text of nodes."""

from collections.abc import Sequence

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
CSS_MARK = "deepwell-css"
"""In a browser's snapshot, the attribute that says `hidden`, `unseen`, `block` or `box`."""


def collapse_whitespace(text: str) -> str:
    """Return the text trimmed, with each run of white space or no-break spaces as one space."""
    return " ".join(text.split())


def text_of(node: Node) -> str:
    """Return a node's text, joined across inline tags and spaced at breaks and block edges."""
    return joined_text((node,))


def joined_text(nodes: Sequence[Node]) -> str:
    """Return the text of consecutive nodes."""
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
    """Return a text file's content, detecting its encoding."""
    from turbohtml.detect import detect

    return data.decode(detect(data).codec or "utf-8").removeprefix("\ufeff")
