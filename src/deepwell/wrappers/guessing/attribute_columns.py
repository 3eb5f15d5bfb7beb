"""Finds the columns of links, documents, pictures and icons."""

from collections import defaultdict

from deepwell.language.columns import (
    DOCUMENT_LABEL,
    DOCUMENT_URL,
)
from deepwell.pages.links import link_target
from deepwell.wrappers.guessing.alignment import (
    RecordPaths,
)
from deepwell.wrappers.guessing.columns import (
    Column,
    distinct_values,
)
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence

_MOST_SEARCHED = 200
_OTHER_SCHEMES = ("data:", "mailto:")


def attribute_columns(
    region: DataRegion, paths: RecordPaths, tag: str, attribute: str
) -> list[Column]:
    found: dict[object, Column] = defaultdict(Column)
    for span in region.sample:
        for node in (inner for outer in span for inner in outer.subtree() if inner.tag == tag):
            cell = Occurrence(node, "attribute", attribute)
            if cell.text and not cell.text.lower().startswith(_OTHER_SCHEMES):
                found[paths[node]].cells.setdefault(span[0], [cell])
    return [column for column in found.values() if 2 * len(column.cells) >= len(region.sample)]


def _is_document(link: IndexedNode) -> bool:
    target = link_target(link.element) if link.tag == "a" else ""
    if not target or target.lower().startswith(_OTHER_SCHEMES):
        return False
    icons = (one.attr("alt") or "" for one in link.element.select("img"))
    labels = [link.text] * (link.text_length < LONGEST_CAPTION // 2) + [*icons]
    is_labelled = link.element.attr("download") is not None or any(
        map(DOCUMENT_LABEL.search, labels)
    )
    return is_labelled or bool(DOCUMENT_URL.search(target))


def documents_column(region: DataRegion, link: Column | None) -> Column | None:
    """Return the column of all links to documents, unless they are only a list's titles."""
    column = Column(repeated=True)
    for span in region.spans[:_MOST_SEARCHED]:
        nodes = filter(_is_document, (inner for outer in span for inner in outer.subtree()))
        if found := [Occurrence(node, "attribute", "href") for node in nodes]:
            column.cells[span[0]] = found
    titles = {one.text for one in link.occurrences} if link and not region.heading else set()
    sampled = (one for span in region.sample for one in column.cells.get(span[0], ()))
    return column if any(one.text not in titles for one in sampled) else None


def icon_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return the columns of the labels of icons that differ between records."""

    def is_icon(column: Column) -> bool:
        cells = column.occurrences
        pictures = {one.node.element.attr("src") for one in cells}
        is_new = not any(text in start.text for start, text in column.texts.items())
        is_control = any(one.node.element.closest("a, button") for one in cells)
        return is_new and not is_control and 1 < len(pictures) <= len(cells) / 2

    found = attribute_columns(region, paths, "img", "alt")
    return [one for one in found if is_icon(one) and distinct_values(one) > 1]
