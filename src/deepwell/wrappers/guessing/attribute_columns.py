"""Finds the columns of links, documents, pictures and icons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from deepwell.language.columns import CONTROL_WORDS
from deepwell.pages.links import document_target
from deepwell.shares import HALF, SOME
from deepwell.wrappers.guessing.alignment import RecordPaths
from deepwell.wrappers.guessing.columns import Column, distinct_values
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence

_MOST_SEARCHED = 200
_OTHER_SCHEMES = ("data:", "mailto:", "tel:")


def _nodes_in(span: Sequence[IndexedNode]) -> Iterator[IndexedNode]:
    return (inner for outer in span for inner in outer.subtree())


def attribute_columns(region: DataRegion, paths: RecordPaths, attribute: str) -> list[Column]:
    """Return the columns that most records have: links' `href`, or an attribute of pictures."""
    found: dict[object, Column] = defaultdict(Column)
    for span in region.sample:
        for node in _nodes_in(span):
            is_link = (
                node.tag == "a" or node.element.attr("onclick") or node.element.attr("data-href")
            )
            if is_link if attribute == "href" else node.tag == "img":
                cell = Occurrence(node, "attribute", attribute)
                if cell.text and not cell.text.lower().startswith(_OTHER_SCHEMES):
                    found[paths[node]].cells.setdefault(span[0], [cell])
    return [column for column in found.values() if 2 * len(column.cells) >= len(region.sample)]


def documents_column(region: DataRegion) -> Column:
    """Return the column of all links to documents. It has no cells if there are none."""
    column = Column(role="documents", repeated=True)
    for span in region.spans[:_MOST_SEARCHED]:
        links = (node for node in _nodes_in(span) if document_target(node.element))
        if found := [Occurrence(link, "attribute", "href") for link in links]:
            column.cells[span[0]] = found
    return column


def labelled_documents(documents: Column) -> list[Column]:
    """Return a column for each kind of document, if links' texts tell several kinds apart."""
    by_label: dict[str, Column] = {}
    for start, links in documents.cells.items():
        for link in links:
            if 0 < link.node.text_length < LONGEST_CAPTION:
                column = by_label.setdefault(link.node.text, Column(heading=link.node.text))
                column.cells.setdefault(start, [link])
    least = max(2, SOME * len(documents.cells))
    known = list(filter(CONTROL_WORDS.fullmatch, by_label))
    kinds = [one for label, one in by_label.items() if label in known or len(one.cells) >= least]
    starts = [start for column in kinds for start in column.cells]
    share_a_record = len(set(starts)) < len(starts)
    return kinds if share_a_record or len(known) > 1 else []


def icon_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return the columns of icons' labels that differ between records, and recur in them."""

    def is_icon(column: Column) -> bool:
        is_control = any(one.node.element.closest("a, button") for one in column.occurrences)
        return not is_control and 1 < distinct_values(column) <= HALF * len(column.cells)

    return list(filter(is_icon, attribute_columns(region, paths, "alt")))
