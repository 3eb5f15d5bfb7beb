"""Chooses all the columns of a data region, and says which is the title."""

from collections.abc import Sequence
from itertools import islice
from statistics import mean

from deepwell.language import actions, markup
from deepwell.language.columns import KINDS, ROW_NUMBER_HEADING
from deepwell.scoring import Model
from deepwell.shares import HALF
from deepwell.wrappers.guessing.alignment import RecordPaths, align
from deepwell.wrappers.guessing.attribute_columns import (
    attribute_columns,
    documents_column,
    icon_columns,
    labelled_documents,
)
from deepwell.wrappers.guessing.columns import Column, distinct_values
from deepwell.wrappers.guessing.controls import is_label
from deepwell.wrappers.guessing.group_headings import group_column
from deepwell.wrappers.guessing.parts import with_parts
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.table_columns import table_columns
from deepwell.wrappers.guessing.text_columns import text_columns
from deepwell.wrappers.index.page_index import HEADING_TAGS
from deepwell.wrappers.index.tree_similarity import is_heading

TITLES = Model("titles")
_FEWEST_ROWS = 3


def find_columns(region: DataRegion) -> list[Column]:
    """Return the region's text columns, then those for its group heading, links and image."""
    paths = align(region)
    documents = documents_column(region)
    texts = _text_columns(region, paths)
    addresses = [column for column in texts if column.occurrences[0].read == "link"]
    kinds = [] if addresses else labelled_documents(documents)
    links = attribute_columns(region, paths, "href")
    link = _main_link(links, [*addresses, *kinds])
    icons = []
    if not region.heading:
        _mark_title(texts, link)
        icons = icon_columns(region, paths)
    texts = [column for column in texts if not _numbers_rows(column, region)]
    columns = with_parts(texts, len(region.sample)) + kinds
    columns += _view_links(links, [*addresses, *kinds, *filter(None, [link])])
    columns += icons
    roles = {"group": group_column(region), "link": link, "image": _main_image(region, paths)}
    for role, column in roles.items():
        if column:
            column.role = role
            columns.append(column)
    if _adds_documents(documents, link, region):
        columns.append(documents)
    return columns


def _text_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    if not region.heading:
        return text_columns(region, paths)
    return [column for row in range(len(region.headings)) for column in table_columns(region, row)]


def _main_image(region: DataRegion, paths: RecordPaths) -> Column | None:
    """Return the pictures that vary most, if more than half of them differ."""
    images = attribute_columns(region, paths, "src")
    varied = (one for one in images if distinct_values(one) > HALF * len(one.cells))
    return max(varied, key=distinct_values, default=None)


def _adds_documents(documents: Column, link: Column | None, region: DataRegion) -> bool:
    """Return whether there are documents, and in a list that is no table, others than `link`."""
    known = set(link.texts.values()) if link and not region.heading else set()
    sampled = (cell for span in region.sample for cell in documents.cells.get(span[0], ()))
    return any(cell.text not in known for cell in sampled)


def _main_link(links: Sequence[Column], addresses: Sequence[Column]) -> Column | None:
    """Return the links that most likely lead to the records, apart from those in `addresses`."""
    taken = {text for column in addresses for text in column.texts.values()}

    def leads_to_records(column: Column) -> bool:
        is_shared = len(column.cells) > 1 and distinct_values(column) == 1
        return not (is_shared or _acts(column) or taken.issuperset(column.texts.values()))

    return max(filter(leads_to_records, links), key=_title_score, default=None)


def _view_links(links: Sequence[Column], kept: Sequence[Column]) -> list[Column]:
    """Return the column of links such as "View", unless a kept column has their addresses."""
    known = {text for column in kept for text in column.texts.values()}
    for column in links:
        link = column.occurrences[0].node
        label = (link.parent or link).text
        is_view = is_label(label) and actions.OPENS_RECORD.fullmatch(label)
        if is_view and known.isdisjoint(column.texts.values()):
            return [Column(column.cells, link.text)]
    return []


def _numbers_rows(column: Column, region: DataRegion) -> bool:
    """Return whether a column counts the rows from 1, under no heading that an id could have."""
    texts = [column.texts.get(span[0], "").strip("#.)") for span in region.sample]
    places = {start: str(place) for place, start in enumerate(region.starts, 1)}
    counts = len(texts) >= _FEWEST_ROWS and texts == [places[span[0]] for span in region.sample]
    return counts and bool(ROW_NUMBER_HEADING.fullmatch(column.heading))


def _acts(links: Column) -> bool:
    """Return whether each link says an unsafe verb, such as "Delete"."""
    labels = (one.node.text or one.node.element.attr("title") or "" for one in links.occurrences)
    return all(map(actions.UNSAFE.fullmatch, labels))


def _mark_title(columns: list[Column], link: Column | None) -> None:
    """Give the role of title to a text that a heading, link or class marks, or to the first."""
    anchors = [cell.node for cell in link.occurrences] if link else []

    def is_marked(column: Column) -> bool:
        start, (cell, *_) = next(iter(column.cells.items()))
        is_linked = any(anchor.contains(cell.node) for anchor in anchors)
        is_named = markup.TITLE.match_last(*cell.node.classes)
        return cell.read == "text" and (is_heading(cell.node, start) or is_linked or is_named)

    def is_leading(column: Column) -> bool:
        """Return whether it is a record's first text, and a name rather than a code or date."""
        start, (cell, *_) = next(iter(column.cells.items()))
        is_name = not any(kind.fullmatch(cell.text) for kind in KINDS.values())
        return is_name and cell.node.start == start.start

    plain = [column for column in columns if not column.opening]
    found = list(filter(is_marked, plain)) or list(filter(is_leading, plain[:1]))
    if title := max(found, key=_title_score, default=None):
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
