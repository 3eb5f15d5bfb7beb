"""Text as a reader sees it."""

from deepwell.pages.tree import Element, Node, Text

UNSEEN_TAGS = frozenset({"head", "script", "style", "template", "title", "noembed", "noframes"})
# The HTML standard's rendering section: elements that start a line or a cell.
BLOCK_TAGS = frozenset(
    "address article aside blockquote body br caption center dd details dialog dir div dl dt "  # noqa: SIM905
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol option p pre section summary table tbody td tfoot th thead tr ul".split()
)


def squeeze(text: str) -> str:
    """Each run of white space, no-break spaces too, as one space, and none at the ends."""
    return " ".join(text.split())


def text_of(node: Node) -> str:
    """A node's visible text: joined across inline tags, spaced at breaks and block edges."""
    pieces: list[str] = []
    pending: list[Node | None] = [node]
    while pending:
        current = pending.pop()
        if current is None:
            pieces.append(" ")
        elif isinstance(current, Text):
            pieces.append(current.data)
        elif not isinstance(current, Element):
            pending.extend(reversed(current.children))
        elif current.tag not in UNSEEN_TAGS:
            if current.tag in BLOCK_TAGS:
                pieces.append(" ")
                pending.append(None)
            pending.extend(reversed(current.children))
    return squeeze("".join(pieces))
