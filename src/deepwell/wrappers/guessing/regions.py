"""Finds data regions: sets of sibling elements, or runs of them, that have the same structure."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from deepwell.language import markup
from deepwell.language.matching import fold
from deepwell.language.value_types import CODE_PUNCTUATION, TOTAL, is_code, value_key
from deepwell.pages.tables import CELL_TAGS, is_marked_heading
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.scoring import Features, Model
from deepwell.wrappers.guessing.outlines import Outline, outline_of
from deepwell.wrappers.guessing.table_rows import TableRows
from deepwell.wrappers.index.page_index import HEADING_TAGS, HIGHLIGHT_TAGS, IndexedNode, PageIndex
from deepwell.wrappers.index.tree_similarity import (
    SIMILAR,
    Signature,
    dice,
    is_bare_link,
    is_caption,
    is_header,
    label_of,
    non_record_ends,
    structure_signature,
)

CLUSTERS = Model("clusters")
_NEVER_RECORDS = UNSEEN_TAGS.union(
    ("option", "optgroup", "html", "body", "th", "thead", "label", "button")
)
_CELL_ROLES = ("cell", "gridcell", "columnheader", "rowheader")
_GRID_ROLES = ("grid", "treegrid", "table")
_BOLD_TAGS = HEADING_TAGS | {"b", "strong", "th"}
_LONGEST_RUN = 12
_MOST_CLUSTERS = 12
_MOST_TOKENS = 400
_SAMPLE_SIZE = 40

Cells = dict[IndexedNode, IndexedNode]
"""A column's cells, by the start of their records."""


@dataclass
class DataRegion:
    """A candidate for the main list."""

    spans: list[list[IndexedNode]]
    headings: tuple[IndexedNode, ...] = ()
    """The rows that name a table's columns, one for each row of a record."""
    non_records: frozenset[IndexedNode] = frozenset()
    """Headings, adverts and totals among the records."""
    parts: "tuple[DataRegion, ...]" = ()
    """The regions that it is the union of."""
    is_calendar: bool = False
    is_of_lines: bool = False
    """Whether its nodes are those of the page's nested lines."""

    @property
    def heading(self) -> IndexedNode | None:
        """The first of `headings`."""
        return self.headings[0] if self.headings else None

    @cached_property
    def starts(self) -> list[IndexedNode]:
        return [span[0] for span in self.spans]

    @property
    def includes_bare_text(self) -> bool:
        """Whether the bare text that follows a record's elements is part of it."""
        return len(self.spans[0]) > 1 or self.starts[0].tag not in BLOCK_TAGS

    def end_of(self, span: list[IndexedNode]) -> int:
        """Return where a record ends in the page's text."""
        if not self.includes_bare_text:
            return span[-1].end
        after = span[-1].sibling(1)
        return after.start if after else (span[-1].parent or span[-1]).end

    def text_of(self, span: list[IndexedNode]) -> str:
        """Return a record's text, folded."""
        return span[0].page_index.text[span[0].start : self.end_of(span)]

    @property
    def is_plain_list(self) -> bool:
        """Whether column headings or a calendar leave no doubt of what a record is."""
        return bool(self.headings) or self.is_calendar

    @cached_property
    def extents(self) -> list[tuple[int, int]]:
        """Where each record starts and ends in the page's text, which its lines have too."""
        return [(span[0].start, self.end_of(span)) for span in self.spans]

    def lengths_held(self, inner: "DataRegion") -> Counter[int]:
        """Return how much text of another region's records each of these holds, by its index."""
        starts, held = [start for start, _ in self.extents], Counter[int]()
        for start, end in inner.extents:
            at = bisect_right(starts, start) - 1
            if at >= 0 and end <= self.extents[at][1]:
                held[at] += end - start
        return held

    def overlaps(self, other: "DataRegion") -> bool:
        ours, theirs = self.extents, other.extents
        return ours[0][0] < theirs[-1][1] and theirs[0][0] < ours[-1][1]

    def __str__(self) -> str:
        return f"{len(self.spans)} <{'.'.join([self.starts[0].tag, *self.starts[0].classes[:2]])}>"

    @cached_property
    def sample(self) -> list[list[IndexedNode]]:
        """Records from all over the list, and the first of each table that it is made of."""
        chosen = {span[0] for span in self.spans[:: len(self.spans) // _SAMPLE_SIZE + 1]}
        tables = {part.heading.text: part for part in reversed(self.parts) if part.heading}
        chosen.update(table.starts[0] for table in tables.values())
        return [span for span in self.spans if span[0] in chosen]

    @cached_property
    def outlines(self) -> list[Outline]:
        """The outline of each record of the sample."""
        return list(map(outline_of, self.sample))


def _clusters(nodes: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Group elements of one tag by their classes and structure."""
    if len(nodes) == 1:
        return [nodes]
    groups: list[tuple[Signature, list[IndexedNode]]] = []
    for node in nodes:
        shape = structure_signature(node)
        fits = [
            (-CLUSTERS.cost(_pair_features(node, group[0], dice(shape, model))), group)
            for model, group in groups[-_MOST_CLUSTERS:]
            if (node.tag != "tr" or len(node.children) == len(group[0].children))
            and (not (is_caption(node) or is_caption(group[0])) or node.text == group[0].text)
        ]
        fit, group = max(fits, key=lambda found: found[0], default=(0.0, []))
        if fit >= SIMILAR:
            group.append(node)
        else:
            groups.append((shape, [node]))
    return [group for _, group in groups]


def is_prose_beside(node: IndexedNode, entry: IndexedNode) -> bool:
    """Return whether a `<p>` is a heading or a note, beside one that links to a document."""
    if node.tag != "p" or entry.tag != "p" or not outline_of([entry]).document:
        return False
    outline = outline_of([node])
    return is_bold_line(node) or not (outline.link or outline.figures)


def _groups_of(nodes: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Return the sets of like elements among siblings of one tag."""
    tag = nodes[0].tag
    if tag in CELL_TAGS:
        return _clusters([node for node in nodes if node.node_count > 3])
    if tag == "li":
        return _as_one_list(_clusters(nodes))
    linked = (node for node in nodes if tag == "p" and outline_of([node]).document)
    entry = next(linked, None)
    return _entries_apart(nodes, entry) if entry else _clusters(nodes)


def _entries_apart(paragraphs: list[IndexedNode], entry: IndexedNode) -> list[list[IndexedNode]]:
    """Group a register's paragraphs by what they show, which their markup does not tell."""
    groups = _clusters(list(filter(is_bold_line, paragraphs)))
    entries = []
    for group in _clusters([node for node in paragraphs if not is_prose_beside(node, entry)]):
        has_documents = any(outline_of([node]).document for node in group)
        if has_documents and group[0].stable_classes == entry.stable_classes:
            entries += group
        else:
            groups.append(group)
    return [*groups, sorted(entries, key=lambda node: node.order)] if entries else groups


def _as_one_list(groups: list[list[IndexedNode]]) -> list[list[IndexedNode]]:
    """Return a list's clusters as one, since items that are edited by hand differ in markup."""
    links = [group for group in groups if len(group) == 1 and is_bare_link(group[0])]
    items = sorted(
        (n for group in groups if group not in links for n in group), key=lambda n: n.order
    )
    return [items, *links] if len({one.stable_classes for one in items}) == 1 else groups


def _pair_features(one: IndexedNode, other: IndexedNode, similarity: float) -> Features:
    """Return the features for two elements being in one cluster."""
    if one.stable_classes == other.stable_classes:
        is_marked = one.stable_classes or one.tag in ("li", "tr", "article", "dt")
        classes = "same_classes" if is_marked else "no_classes"
    else:
        classes = "shared_class" if one.stable_classes & other.stable_classes else "other_classes"
    return {"same_structure": similarity, classes: 1}


def _runs(group: list[IndexedNode]) -> list[list[IndexedNode]] | None:
    """Return the runs of siblings that start at these elements, if they are regular."""
    siblings = group[0].siblings
    spans = [_until_heading(siblings[a.child_index : b.child_index]) for a, b in pairwise(group)]
    usual, count = Counter(len(span) for span in spans).most_common(1)[0]
    # Records may have optional parts, if each has more than its start.
    are_all_runs = len(spans) > 2 and all(any(n.text_length for n in span[1:]) for span in spans)
    is_regular = 2 * count >= len(spans) or are_all_runs
    if usual < 2 or max(map(len, spans)) > _LONGEST_RUN or not is_regular:
        return None
    if any(map(_heads_a_list, spans)):
        return None
    last = group[-1].child_index
    spans.append(_until_heading(siblings[last : last + usual]))
    if shift := _parts_before(spans):
        starts = [span[0].child_index - shift for span in spans]
        return [siblings[a:b] for a, b in pairwise([*starts, starts[-1] + usual])]
    return spans


def _until_heading(run: list[IndexedNode]) -> list[IndexedNode]:
    """Return a run without a heading that outranks its start, which opens the next group."""
    is_headed = any(one.tag in HEADING_TAGS for one in run[0].subtree())
    ends = (at for at, one in enumerate(run) if at > 1 and one.tag in HEADING_TAGS)
    return run if is_headed else run[: next(ends, len(run))]


def _heads_a_list(run: list[IndexedNode]) -> bool:
    """Return whether a run is a heading with several like items under it."""
    parts = [one for one in run[1:] if one.text_length]
    kinds = {(one.tag, one.stable_classes, label_of(one), outline_of([one]).link) for one in parts}
    return len(parts) > 2 and len(kinds) == 1 and parts[0].tag != "dd"


def _parts_before(spans: list[list[IndexedNode]]) -> int:
    """Return how many of each run's last parts are the start of the next record.

    They also stand before the first run, and the last run lacks them.
    """

    def shapes(nodes: list[IndexedNode]) -> list[object]:
        return [(one.tag, one.stable_classes, structure_signature(one)) for one in nodes]

    first, last = spans[0], spans[-1]
    before = first[0].siblings[: first[0].child_index]
    for count in range(min(len(first) - 1, len(before)), 0, -1):
        tail = shapes(first[-count:])
        is_lacking = shapes(last[len(first) - count :]) != tail
        if before[-count].text_length and shapes(before[-count:]) == tail and is_lacking:
            return count
    return 0


def _alternates(group: list[IndexedNode]) -> bool:
    """Return whether two structures alternate, so that each pair may be one record."""
    if len(group) < 6 or len(group) % 2:
        return False
    structures = [
        [node.tag for node in item.subtree()[:12] if node.tag not in HIGHLIGHT_TAGS]
        for item in group[:40]
    ]
    return structures[0] != structures[1] and structures[2:] == structures[:-2]


def _regions_of(group: list[IndexedNode]) -> Iterator[DataRegion]:
    """Yield the region with these elements as records, and that with them as starts of runs."""
    header = group[0].sibling(-1)
    if len(group) > 1 and is_header(group[0], group[1]):
        header, group = group[0], group[1:]
    if (
        header
        and is_header(header, group[0])
        and len(header.children) == len(group[0].children) > 1
    ):
        yield DataRegion([[node] for node in group], (header,))
        return
    ends = non_record_ends(group)
    group = [node for node in group if node not in ends]
    if _alternates(group):
        group = group[::2]
    yield DataRegion([[node] for node in group])
    if len(group) > 1 and (spans := _runs(group)):
        yield DataRegion(spans)
    elif len(group) == 1 and (described := _lone_term(group[0])):
        yield DataRegion([described])


def _lone_term(term: IndexedNode) -> list[IndexedNode] | None:
    """Return the only `<dt>` of a list with its descriptions."""
    if term.tag != "dt" or not term.parent or term.parent.tag_counts["dt"] > 1:
        return None
    rest = list(takewhile(lambda node: node.tag == "dd", term.next_siblings(_LONGEST_RUN)))
    return [term, *rest] if 0 < len(rest) < _LONGEST_RUN else None


def is_bold_line(node: IndexedNode) -> bool:
    """Return whether all of an element's text is bold or a heading, and none of it a link."""
    whole = [one.tag for one in node.subtree() if one.text_length == node.text_length > 0]
    is_linked = any(one.tag == "a" and one.element.attr("href") for one in node.subtree())
    return not is_linked and not _BOLD_TAGS.isdisjoint(whole)


def _is_group_row(row: IndexedNode) -> bool:
    """Return whether a row of full width has only a bold heading, in its first cell."""
    cells, after = row.children, row.sibling(1)
    is_first_alone = len(cells) > 1 and cells[0].text_length == row.text_length
    is_over_more = after and sum(bool(cell.text_length) for cell in after.children) > 1
    return (
        bool(is_first_alone and is_over_more)
        and is_bold_line(row)
        and not is_bold_line(after.children[0] if after else row)
    )


def _rows_in(table: IndexedNode) -> list[IndexedNode]:
    return [row for part in table.children for row in part.children if row.tag == "tr"]


def _under_separate_heading(table: IndexedNode) -> DataRegion | None:
    """Return a table's rows, if a table just before it has nothing but their headings."""
    rows = [row for row in _rows_in(table) if row.text_length]
    earlier = table.page_index.nodes[max(0, table.order - _MOST_TOKENS) : table.order]
    above = next((one for one in reversed(earlier) if one.tag == "table"), None)
    if not (rows and above and above.end == table.start) or above.contains(table):
        return None
    heads = [row for row in _rows_in(above) if row.text_length]
    if not heads or not all(is_marked_heading(row.element) for row in heads):
        return None
    # A heading row may end in an empty cell above the scroll bar.
    width = len(heads[-1].children)
    widths = (width, width - (not heads[-1].children[-1].text_length))
    spans = [[row] for row in rows if len(row.children) in widths]
    return DataRegion(spans, (heads[-1],)) if spans and width > 1 else None


def _table_rows(table: IndexedNode) -> DataRegion | None:
    is_headless = table.tag == "table" and not table.element.select_one("thead th")
    if is_headless and (region := _under_separate_heading(table)):
        return region
    if not (heading := table.table_heading):
        return None
    parts = TableRows(table, heading)
    if found := parts.multi_row_records():
        headings, spans = found
        return DataRegion(spans, tuple(headings))
    width = len(heading.children)
    groups = set(filter(_is_group_row, parts.body))
    groups = groups if len(groups) > 1 else set()  # One alone may be a record with empty cells.
    rows = [
        row
        for row in parts.body
        if row.text_length
        and row.text != heading.text
        and row not in groups
        and (len(row.children) == width or 2 * len(row.children) > width + 2)
    ]
    others = frozenset([*parts.headings, *groups])
    spans = _side_by_side(heading, rows) or [[row] for row in rows]
    return DataRegion(spans, (heading,), others) if spans else None


def _side_by_side(heading: IndexedNode, rows: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Return the cells of each record, if the headings repeat so that a row holds several."""
    names = [cell.text for cell in heading.children]
    if not names[0] or names[0] not in names[1:]:
        return []
    step = names.index(names[0], 1)
    width = max(at for at in range(step) if names[at]) + 1  # An empty column may divide them.
    if names[step:] != names[:-step] or width < 2:
        return []
    spans = (row.children[at : at + width] for row in rows for at in range(0, len(names), step))
    return [span for span in spans if any(cell.text_length for cell in span)]


def cells_of(row: IndexedNode) -> list[IndexedNode]:
    """Return a row's cells. In an ARIA grid they may be deeper than its children."""
    if row.tag == "tr" or _role(row) != "row":
        return row.children
    return [node for node in row.subtree() if _role(node) in _CELL_ROLES] or row.children


def matching_columns(heading: IndexedNode, model: IndexedNode) -> dict[int, int]:
    """Return the number of each column of a heading row that another has too, and its number there.

    In the same place, a heading may have a word more or less, as "Date" and "Date filed".
    """
    ours, theirs = ([value_key(cell.text) for cell in cells_of(row)] for row in (heading, model))
    found = {}
    for at, name in enumerate(ours):
        opposite = theirs[at] if at < len(theirs) else None
        if name == opposite:
            found[at] = at
        elif name and name in theirs:
            found[at] = theirs.index(name)
        elif name and opposite and opposite not in ours and (name in opposite or opposite in name):
            found[at] = at
    return found


def headed_cells(region: DataRegion, row: int) -> list[tuple[IndexedNode, Cells]]:
    """Return each heading of one of the heading rows, with its cell in each sampled record."""
    model = region.headings[row]
    columns: dict[object, tuple[IndexedNode, Cells]] = {
        at: (head, {}) for at, head in enumerate(cells_of(model))
    }
    sampled = dict.fromkeys(span[0] for span in region.sample)
    for table in region.parts or (region,):
        heading = table.headings[row]
        heads, places = cells_of(heading), matching_columns(heading, model)
        spans = [span for span in table.spans if span[0] in sampled]
        for start, cells in _full_rows(spans, row, len(heads)).items():
            for at, (head, cell) in enumerate(zip(heads, cells, strict=False)):
                key = places.get(at, value_key(head.text))
                columns.setdefault(key, (head, {}))[1][start] = cell
    return [
        (head, {start: cells[start] for start in sampled if start in cells})
        for head, cells in columns.values()
        if cells
    ]


def _full_rows(
    spans: list[list[IndexedNode]], row: int, width: int
) -> dict[IndexedNode, list[IndexedNode]]:
    """Return the cells of the records that have one for each column, or of all if none has."""
    rows = {span[0]: span if span[0].tag in CELL_TAGS else cells_of(span[row]) for span in spans}
    return {start: cells for start, cells in rows.items() if len(cells) == width} or rows


def _role(node: IndexedNode) -> str | None:
    return node.element.attr("role")


def _grid_rows(grid: IndexedNode) -> DataRegion | None:
    """Return the rows of an ARIA grid that is not made of table tags."""
    rows = [(s, cells_of(s)) for s in grid.subtree() if _role(s) == "row" and s.text_length]
    heads = [row for row, cells in rows if "columnheader" in map(_role, cells)]
    heading = max(heads, key=lambda row: len(cells_of(row)), default=None)
    if not heading or all(row.tag == "tr" for row, _ in rows):
        return None
    width = len(cells_of(heading))
    spans = [[row] for row, cells in rows if row not in heads and len(cells) == width > 1]
    return DataRegion(spans, (heading,)) if spans else None


def is_copy(rows: list[IndexedNode], model: list[IndexedNode]) -> bool:
    """Return whether rows repeat a whole table, as those that keep its columns in view do."""
    if rows[0].tag != "tr" or len(rows) != len(model):
        return False
    return all(one.text == other.text for one, other in zip(rows, model, strict=True))


def _copies(region: DataRegion) -> list[IndexedNode]:
    """Return the rows of other tables that repeat the region's."""
    first = region.starts[0]
    bodies = [
        one for one in first.page_index.nodes if one.tag == "tbody" and not one.contains(first)
    ]
    tables = ([row for row in body.children if row.text_length] for body in bodies)
    return [row for rows in tables if rows and is_copy(rows, region.starts) for row in rows]


def _is_source_code(node: IndexedNode) -> bool:
    """Return whether an element is a `<pre>` of code or JSON, whose tokens repeat as records do."""
    if node.tag != "pre":
        return False
    tokens = [one for one in node.subtree()[:_MOST_TOKENS] if one.tag == "span" and one.classes]
    punctuation = sum(bool(CODE_PUNCTUATION.fullmatch(one.text)) for one in tokens)
    is_marked = any(
        one.tag == "code" and one.text_length == node.text_length for one in node.children
    )
    return is_marked or 10 * punctuation > len(tokens) or is_code(node.element.text)


def find_regions(index: PageIndex) -> list[DataRegion]:
    """Return every data region of a page, even those with one item."""
    found: list[DataRegion] = []
    headed: set[IndexedNode | None] = set()
    code = {node for one in index.nodes if _is_source_code(one) for node in one.subtree()}
    for parent in index.nodes:
        if parent in code:
            continue
        is_grid = parent.tag != "table" and _role(parent) in _GRID_ROLES
        table = _grid_rows(parent) if is_grid else _table_rows(parent)
        if table:
            found.append(table)
            headed.update(row.parent for row in table.starts)
            if len(table.headings) > 1:
                headed.update([parent, *(row.parent for row in table.headings)])
        if not parent.text_length or parent in headed or parent.tag in ("head", "select", "svg"):
            continue
        by_tag: dict[str, list[IndexedNode]] = defaultdict(list)
        for child in parent.children:
            if child.text_length and child.tag not in _NEVER_RECORDS:
                by_tag[child.tag].append(child)
        for nodes in by_tag.values():
            for group in _groups_of(nodes):
                found += _regions_of(group)
    # A run could start at any of its parts. Only the first part gives whole records.
    runs: dict[object, DataRegion] = {}
    for one in sorted(found, key=lambda region: region.starts[0].order):
        length = len(one.spans[0])
        key = (one.starts[0].parent, len(one.spans), length) if length > 1 else id(one)
        # A pager that looks like a later part adds an incomplete record to that part's runs.
        whole = runs.get((one.starts[0].parent, len(one.spans) - 1, length))
        if not (whole and len(one.spans[-1]) < length and one.starts[0] in whole.spans[0]):
            runs.setdefault(key, one)
    return list(runs.values())


def without_non_records(region: DataRegion) -> DataRegion:
    """Return the region with its heading, adverts, totals and pager as `non_records`."""
    adverts = [start for start in region.starts if any(map(markup.is_advert, start.classes))]
    non_records = set(adverts if 3 * len(adverts) <= len(region.spans) else ())
    last = region.spans[-1][-1]
    foot = last.siblings[-1]
    is_wide = foot is not last and len(foot.children) == 1 < len(last.children)
    is_total = len(region.spans) > 1 and foot not in region.spans[-1][1:] and _is_total(foot)
    if (foot.tag == "tr" and (is_wide or is_total)) or _is_pager(foot, region):
        non_records.add(foot)
    non_records.update(region.headings, region.non_records, _copies(region))
    spans = [span for span in region.spans if span[0] not in non_records]
    return replace(region, spans=spans, non_records=frozenset(non_records))


def _is_pager(foot: IndexedNode, region: DataRegion) -> bool:
    """Return whether the element after a list is a few links, far shorter than any record."""
    if foot.order <= region.spans[-1][-1].order or foot.stable_classes or not foot.text_length:
        return False
    linked = sum(one.text_length for one in foot.subtree() if one.tag == "a")
    least = min(len(region.text_of(span)) for span in region.sample)
    return linked == foot.text_length < least / 2


def _is_total(row: IndexedNode) -> bool:
    """Return whether a row has a word such as "Total", and otherwise only figures."""
    caption, *rest = [cell.text for cell in row.children if cell.text_length] or [""]
    figures = bool(rest) and all(sum(map(str.isalpha, text)) <= 3 for text in rest)
    return (
        figures and bool(TOTAL.fullmatch(fold(caption))) and not row.element.select_one("a[href]")
    )
