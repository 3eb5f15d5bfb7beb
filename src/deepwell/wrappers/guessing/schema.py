"""Chooses all the columns of a data region, and says which is the title."""

from itertools import islice
from statistics import mean

from deepwell.language import actions, markup
from deepwell.language.columns import (
    KINDS,
)
from deepwell.scoring import Model
from deepwell.wrappers.guessing.alignment import (
    align,
)
from deepwell.wrappers.guessing.attribute_columns import (
    attribute_columns,
    documents_column,
    icon_columns,
)
from deepwell.wrappers.guessing.columns import (
    Column,
    distinct_values,
    text_columns,
)
from deepwell.wrappers.guessing.group_headings import group_column
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.table_columns import split_column, table_columns
from deepwell.wrappers.index.page_index import HEADING_TAGS
from deepwell.wrappers.index.tree_similarity import is_heading

TITLES = Model("titles")


def find_columns(region: DataRegion) -> list[Column]:
    """Return the region's text columns, then those for its group heading, link and image."""
    paths = align(region)
    links = [one for one in attribute_columns(region, paths, "a", "href") if not _acts(one)]
    link = max(links, key=_title_score, default=None)
    if region.heading:
        rows = range(len(region.headings))
        cells = [column for row in rows for column in table_columns(region, row)]
        columns = [part for column in cells for part in split_column(column, link)]
    else:
        columns = text_columns(region, paths)
        _mark_title(columns, link)
        columns += icon_columns(region, paths)
    images = attribute_columns(region, paths, "img", "src")
    varied = (one for one in images if 2 * distinct_values(one) > len(one.cells))
    image = max(varied, key=distinct_values, default=None)
    others = {"group": group_column(region), "link": link, "image": image}
    for role, column in (others | {"documents": documents_column(region, link)}).items():
        if column:
            column.role = role
            columns.append(column)
    return columns


def _acts(links: Column) -> bool:
    """Return whether each link says the same unsafe verb, such as "Delete"."""
    labels = {one.node.text or one.node.element.attr("title") or "" for one in links.occurrences}
    return len(labels) == 1 and actions.UNSAFE.fullmatch(labels.pop())


def _mark_title(columns: list[Column], link: Column | None) -> None:
    def is_title(column: Column) -> bool:
        start, (cell, *_) = next(iter(column.cells.items()))
        anchor = link.cells[start][0].node if link and start in link.cells else None
        is_named = markup.TITLE.match_last(*cell.node.classes)
        is_linked = anchor and (anchor.contains(cell.node) or anchor.text == cell.text)
        is_marked = cell.read == "text" and (is_heading(cell.node, start) or is_linked or is_named)
        return is_marked and not (KINDS["url"].fullmatch(cell.text) or column.opening)

    def is_leading(column: Column) -> bool:
        """Return whether it is a record's first text, and a name rather than a code or date."""
        start, (cell, *_) = next(iter(column.cells.items()))
        is_name = not any(kind.fullmatch(cell.text) for kind in KINDS.values())
        return is_name and cell.node.start == start.start and not column.opening

    marked = list(filter(is_title, columns)) or list(filter(is_leading, columns[:1]))
    if title := max(marked, key=_title_score, default=None):
        title.role = "title"


def _title_score(column: Column) -> float:
    """Return how likely a column of texts or links is to be the records' title."""
    nodes = [one.node for one in column.occurrences]
    around = [*islice(nodes[0].ancestors_or_self(), 3), *nodes[0].children[:1]]
    features = {
        "column": 1,
        "in_heading": any(s.tag in HEADING_TAGS for s in around),
        "named_as_title": any(markup.TITLE.search(*s.classes) for s in around),
        "text_length": mean(min(n.text_length, 40) * ("://" not in n.text) for n in nodes) / 40,
    }
    return -TITLES.cost(features) * distinct_values(column)
