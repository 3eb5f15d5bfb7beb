"""Chooses all the columns of a data region, and says which is the title."""

import re
from collections.abc import Sequence
from itertools import islice
from statistics import mean

from deepwell.language import actions, markup
from deepwell.language.columns import KINDS, ROW_NUMBER_HEADING
from deepwell.pages.links import link_target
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
    if not region.heading:
        texts = [column for column in texts if not _has_only_labels_of(kinds, column)]
        _mark_title(texts, link)
    texts = [column for column in texts if not _numbers_rows(column, region)]
    columns = with_parts(texts, len(region.sample)) + kinds
    columns += _view_links(links, [*addresses, *kinds, *filter(None, [link])])
    if not region.heading:
        columns += icon_columns(region, paths)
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


def _has_only_labels_of(kinds: Sequence[Column], column: Column) -> bool:
    """Return whether a column's texts are those of links whose addresses are in `kinds`."""
    links = {cell.node for kind in kinds for cell in kind.occurrences}
    return all(cell.read == "text" and cell.node in links for cell in column.occurrences)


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
        label, *others = {cell.node.text for cell in column.occurrences}
        is_view = not others and is_label(label) and actions.OPENS_RECORD.fullmatch(label)
        is_alone = all(
            cell.node.parent and cell.node.parent.text == label for cell in column.occurrences
        )
        is_own = distinct_values(column) == len(column.cells)
        if is_view and is_alone and is_own and known.isdisjoint(column.texts.values()):
            return [Column(column.cells, label)]
    return []


def _numbers_rows(column: Column, region: DataRegion) -> bool:
    """Return whether a column only counts the rows from 1. A number in a link is a record's id."""
    texts = [column.texts.get(span[0], "").strip("#.)") for span in region.sample]
    places = {start: str(place) for place, start in enumerate(region.starts, 1)}
    if len(texts) < _FEWEST_ROWS or texts != [places[span[0]] for span in region.sample]:
        return False
    last = region.sample[-1]
    targets = " ".join(link_target(inner.element) for node in last for inner in node.subtree())
    is_id = re.search(rf"[=/]{texts[-1]}(?![\w.])", targets)
    return bool(ROW_NUMBER_HEADING.fullmatch(column.heading)) and not is_id


def _acts(links: Column) -> bool:
    """Return whether each link says the same unsafe verb, such as "Delete"."""
    labels = {one.node.text or one.node.element.attr("title") or "" for one in links.occurrences}
    return len(labels) == 1 and actions.UNSAFE.fullmatch(labels.pop())


def _mark_title(columns: list[Column], link: Column | None) -> None:
    def is_title(column: Column) -> bool:
        start, (cell, *_) = next(iter(column.cells.items()))
        anchor = link.cells[start][0].node if link and start in link.cells else None
        is_named = markup.TITLE.match_last(*cell.node.classes)
        is_linked = anchor is not None and (anchor.contains(cell.node) or anchor.text == cell.text)
        is_marked = cell.read == "text" and (is_heading(cell.node, start) or is_linked or is_named)
        return is_marked and not column.opening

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
