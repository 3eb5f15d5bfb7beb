"""Groups the aligned parts of a data region's records into columns."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import mean, median

from deepwell.language import markup
from deepwell.wrappers.guessing.alignment import RecordPath, RecordPaths, align, texts_in
from deepwell.wrappers.guessing.regions import DataRegion, cells_of
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import is_heading, same_class
from deepwell.wrappers.learning.occurrences import Occurrence

_MOST_COLUMNS = 24
_OTHER_SCHEMES = ("javascript:", "data:", "mailto:")
_LONGEST_GROUP_HEADING = 120


@dataclass
class Column:
    """A candidate field: its occurrences in the sampled records."""

    cells: dict[IndexedNode, list[Occurrence]] = field(default_factory=dict)
    """By the start of each record that has the column."""
    heading: str = ""
    role: str = ""
    """title, link, image or group, where the column plays that part."""
    repeated: bool = False
    row: int | None = None
    """For a column of a table, which of a record's rows has its cell."""

    @property
    def occurrences(self) -> list[Occurrence]:
        return [occurrences[0] for occurrences in self.cells.values()]

    @cached_property
    def texts(self) -> dict[IndexedNode, str]:
        return {start: occurrences[0].text for start, occurrences in self.cells.items()}

    def duplicates(self, other: "Column") -> bool:
        """Return whether another column says all that this one does."""
        return len(set(self.texts.values())) > 1 and self.texts.items() <= other.texts.items()


def _text_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    found: dict[tuple[RecordPath, str], Column] = defaultdict(Column)
    for span in region.sample:
        for occurrence in texts_in(span, region):
            found[paths[occurrence.node], occurrence.read].cells.setdefault(span[0], [occurrence])
    # An element that is one text in some records is one text in the others too.
    by_path: dict[RecordPath, dict[IndexedNode, list[Occurrence]]] = defaultdict(dict)
    for span in region.sample:
        for node in (inner for outer in span for inner in outer.subtree() if inner.text_length):
            by_path[paths[node]].setdefault(span[0], []).append(Occurrence(node))
    for (path, read), column in found.items():
        if read == "text":
            column.cells, column.repeated = by_path[path], path.repeats
    columns = [one for one in found.values() if _usefulness(one, len(region.sample))]
    columns.sort(key=lambda one: -_usefulness(one, len(region.sample)))
    columns = sorted(columns[: 2 * _MOST_COLUMNS], key=lambda c: c.occurrences[0].read != "text")
    distinct = [one for at, one in enumerate(columns) if not any(map(one.duplicates, columns[:at]))]
    distinct.sort(key=lambda one: -_usefulness(one, len(region.sample)))
    return sorted(distinct[:_MOST_COLUMNS], key=_offset)


def _offset(column: Column) -> float:
    """Return a column's usual distance from the start of its record."""
    return median(
        (one.node.last + 0.5 if one.read == "after" else one.node.order) - start.order
        for start, (one, *_) in column.cells.items()
    )


def _is_control(node: IndexedNode) -> bool:
    return any(
        outer.tag in ("button", "label") or markup.VISUALLY_HIDDEN.search(*outer.classes)
        for outer in islice(node.ancestors_or_self(), 3)
    )


def _usefulness(column: Column, records: int) -> float:
    """Return the share of records with the column, less if constant, and 0 for captions."""
    texts = list(column.texts.values())
    rare = (len(texts) < 2 and records > 3) or len(texts) < 0.1 * records
    constant = len(set(texts)) == 1 and records > 2
    if rare or all(text.endswith(":") for text in texts):
        return 0
    if constant and _is_control(column.occurrences[0].node):
        return 0
    return len(texts) / records * (0.5 if constant else 1)


def _attribute_columns(
    region: DataRegion, paths: RecordPaths, tag: str, attribute: str
) -> list[Column]:
    found: dict[object, Column] = defaultdict(Column)
    for span in region.sample:
        for node in (inner for outer in span for inner in outer.subtree() if inner.tag == tag):
            target = (node.element.attr(attribute) or "").strip()
            if target not in ("", "#") and not target.lower().startswith(_OTHER_SCHEMES):
                cell = [Occurrence(node, "attribute", attribute)]
                found[paths[node]].cells.setdefault(span[0], cell)
    return [column for column in found.values() if 2 * len(column.cells) >= len(region.sample)]


def _distinct_values(column: Column) -> int:
    return len(set(column.texts.values()))


def _title_score(column: Column) -> float:
    """Return how likely a column of texts or links is to be the records' title."""
    nodes = [one.node for one in column.occurrences]
    around = [*islice(nodes[0].ancestors_or_self(), 3), *nodes[0].children[:1]]
    headed = any(s.tag in HEADING_TAGS for s in around)
    named = any(markup.TITLE.search(*s.classes) for s in around)
    length = mean(min(node.text_length, 40) for node in nodes) / 40
    return _distinct_values(column) * (1 + headed + 0.7 * named + length)


def _table_columns(region: DataRegion, row: int) -> list[Column]:
    """Return the columns that one of the heading rows names."""
    heads = cells_of(region.headings[row])
    rows = {span[0]: cells_of(span[row]) for span in region.sample}
    rows = {start: own for start, own in rows.items() if len(own) == len(heads)} or rows
    columns = []
    for at, head in enumerate(heads):
        cells = {start: [Occurrence(own[at])] for start, own in rows.items() if at < len(own)}
        if cells and (head.text_length or any(cell[0].node.text_length for cell in cells.values())):
            columns.append(Column(cells, head.text, row=row))
    return columns


def find_columns(region: DataRegion) -> list[Column]:
    """Return the region's text columns, then those for its group heading, link and image."""
    paths = align(region)
    links = _attribute_columns(region, paths, "a", "href")
    link = max(links, key=_title_score, default=None)
    if region.heading:
        rows = range(len(region.headings))
        columns = [column for row in rows for column in _table_columns(region, row)]
    else:
        columns = _text_columns(region, paths)
        _mark_title(columns, link)
    images = _attribute_columns(region, paths, "img", "src")
    varied = (one for one in images if 2 * _distinct_values(one) > len(one.cells))
    image = max(varied, key=_distinct_values, default=None)
    for role, column in ("group", _group_column(region)), ("link", link), ("image", image):
        if column:
            column.role = role
            columns.append(column)
    return columns


def _mark_title(columns: list[Column], link: Column | None) -> None:
    def is_title(column: Column) -> bool:
        start, (cell, *_) = next(iter(column.cells.items()))
        anchor = link.cells[start][0].node if link and start in link.cells else None
        return is_heading(cell.node, start) or bool(anchor and anchor.contains(cell.node))

    if title := max(filter(is_title, columns), key=_title_score, default=None):
        title.role = "title"


def _as_heading(node: IndexedNode, region: DataRegion) -> IndexedNode | None:
    """Return the element with a group heading's text, if `node` is such a heading."""
    if not 0 < node.text_length <= _LONGEST_GROUP_HEADING or node in region.headings:
        return None
    if node.tag == "tr":
        filled = [cell for cell in node.children if cell.text_length]
        wide = len(node.children) < len(region.starts[0].children)
        lone = filled[0] if wide and len(filled) == 1 and len(node.children) <= 2 else None
        return lone and next((s for s in lone.subtree() if s.tag in HEADING_TAGS), lone)
    named = markup.GROUP_HEADING.match_last(*node.classes)
    beside = node.parent is region.starts[0].parent
    return node if node.tag in HEADING_TAGS | {"summary", "legend"} or (named and beside) else None


def _last_heading(nodes: list[IndexedNode], region: DataRegion) -> IndexedNode | None:
    return next(filter(None, (_as_heading(node, region) for node in reversed(nodes))), None)


def _group_column(region: DataRegion) -> Column | None:
    """Return the column of group headings, or None unless every record has one."""
    first, nodes = region.starts[0], region.starts[0].page_index.nodes
    ends = [span[-1].last + 1 for span in region.spans]
    gaps = zip(ends, region.starts[1:], strict=False)
    later = {start: _last_heading(nodes[end : start.order], region) for end, start in gaps}
    if model := next(filter(None, later.values()), None):
        before = (s for s in nodes[first.order :: -1] if s.last < first.order and s.text_length)
        current = next((node for node in before if same_class(node, model)), None)
    else:
        # This page has one group. Only between a table's heading row and its body is that plain.
        top = region.headings[-1].last + 1 if region.headings else first.order
        current = _last_heading(nodes[top : first.order], region)
    if not current:
        return None
    column = Column()
    for start in region.starts:
        current = later.get(start) or current
        column.cells[start] = [Occurrence(current)]
    return column
