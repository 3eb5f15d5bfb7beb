"""Finds the columns of links, documents, pictures and icons."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from deepwell.language.value_types import has_digit
from deepwell.pages.links import document_target
from deepwell.shares import SOME
from deepwell.wrappers.guessing.alignment import RecordPaths
from deepwell.wrappers.guessing.columns import Column, distinct_values
from deepwell.wrappers.guessing.controls import is_label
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

    def is_kind(column: Column) -> bool:
        # "PDF (2 MB)" is a label too, but only of one file.
        return len(column.cells) >= least or (
            is_label(column.heading) and not has_digit(column.heading)
        )

    kinds = list(filter(is_kind, by_label.values()))
    starts = [start for column in kinds for start in column.cells]
    share_a_record = len(set(starts)) < len(starts)
    are_labels = len(kinds) > 1 and all(is_label(column.heading) for column in kinds)
    return kinds if share_a_record or are_labels else []


def icon_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return the columns of the labels of icons that differ between records."""

    def is_icon(column: Column) -> bool:
        cells = column.occurrences
        pictures = {one.node.element.attr("src") for one in cells}
        is_new = not any(text in start.text for start, text in column.texts.items())
        is_control = any(one.node.element.closest("a, button") for one in cells)
        return is_new and not is_control and 1 < len(pictures) <= len(cells) / 2

    found = attribute_columns(region, paths, "alt")
    return [one for one in found if is_icon(one) and distinct_values(one) > 1]
