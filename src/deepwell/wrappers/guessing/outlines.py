"""What a row shows, whatever its markup. Rows that are edited by hand agree in little else."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deepwell.language.columns import DATE, DOCUMENT_URL
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit
from deepwell.pages.links import link_target
from deepwell.wrappers.index.page_index import IndexedNode

_MOST_PARTS = 400
_LONGEST_READ = 300
_HOST = regex(r"^(?:https?:)?//[^/?]*")
_NUMBER = regex(r"\d+")


class Outline(NamedTuple):
    """The kinds of thing that a row has."""

    link: bool
    document: bool
    date: bool
    figures: bool
    starts_with_link: bool
    starts_with_figures: bool

    @property
    def is_filing(self) -> bool:
        """Whether it is a document with a date or a number, as the entries of a register are."""
        return self.document and self.figures


def outline_of(span: Sequence[IndexedNode]) -> Outline:
    """Return the outline of a row, given as the siblings that it spans."""
    links = _links_in(span)
    text = " ".join(node.text[:_LONGEST_READ] for node in span if node.node_count < _MOST_PARTS)
    return Outline(
        link=bool(links),
        document=any(DOCUMENT_URL.search(link_target(link.element)) for link in links),
        date=bool(DATE.search(text)),
        figures=has_digit(text),
        starts_with_link=any(link.text_length and link.start == span[0].start for link in links),
        starts_with_figures=has_digit(text.partition(" ")[0]),
    )


def sections_linked(span: Sequence[IndexedNode]) -> set[str]:
    """Return the parts of the site that a row's links lead to. "" stands for its top pages."""
    return {_section(link_target(link.element)) for link in _links_in(span)}


def _section(address: str) -> str:
    """Return the script that an address calls, or its first folder without any numbers."""
    path, _, query = _HOST.sub("", address).partition("?")
    if query:
        return f"{path}?"
    first, _, rest = path.strip("./").partition("/")
    return _NUMBER.sub("0", first) if rest else ""


def is_link(node: IndexedNode) -> bool:
    """Return whether an element is an `<a>` with an `href`, even one that only runs a script."""
    return node.tag == "a" and node.element.attr("href") is not None


def _links_in(span: Sequence[IndexedNode]) -> list[IndexedNode]:
    parts = (part for node in span for part in node.subtree()[:_MOST_PARTS])
    return [part for part in parts if part.tag == "a" and link_target(part.element)]


def usual_outline(outlines: Iterable[Outline]) -> Outline:
    return Counter(outlines).most_common(1)[0][0]
