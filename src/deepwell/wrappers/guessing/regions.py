"""Finds data regions: sets of sibling elements, or runs of them, that have the same structure."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, takewhile

from deepwell.language import markup
from deepwell.language.matching import fold
from deepwell.language.value_types import CODE_PUNCTUATION, TOTAL, is_code
from deepwell.pages.tables import CELL_TAGS, is_marked_heading
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.scoring import Features, Model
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
    same_class,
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


@dataclass
class DataRegion:
    """A candidate for the main list."""

    spans: list[list[IndexedNode]]
    headings: tuple[IndexedNode, ...] = ()
    """The rows that name a table's columns, one for each row of a record."""
    non_records: frozenset[IndexedNode] = frozenset()
    """Headings, adverts and totals among the records."""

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

    def text_of(self, span: list[IndexedNode]) -> str:
        """Return a record's text, folded."""
        after = span[-1].sibling(1)
        end = after.start if after else (span[-1].parent or span[-1]).end
        end = end if self.includes_bare_text else span[-1].end
        return span[0].page_index.text[span[0].start : end]

    def __str__(self) -> str:
        return f"{len(self.spans)} <{'.'.join([self.starts[0].tag, *self.starts[0].classes[:2]])}>"

    @cached_property
    def sample(self) -> list[list[IndexedNode]]:
        return self.spans[:: len(self.spans) // 40 + 1]


def _clusters(nodes: list[IndexedNode]) -> list[list[IndexedNode]]:
    """Group elements of one tag by their classes and structure."""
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
    kinds = {(one.tag, one.stable_classes, label_of(one)) for one in parts}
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
    return DataRegion([[row] for row in rows], (heading,), others) if rows else None


def cells_of(row: IndexedNode) -> list[IndexedNode]:
    """Return a row's cells. In an ARIA grid they may be deeper than its children."""
    if row.tag == "tr" or _role(row) != "row":
        return row.children
    return [node for node in row.subtree() if _role(node) in _CELL_ROLES] or row.children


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


def _is_copy(rows: list[IndexedNode], model: list[IndexedNode]) -> bool:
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
    return [row for rows in tables if rows and _is_copy(rows, region.starts) for row in rows]


def _is_menu(region: DataRegion) -> bool:
    """Return whether a list of several items has nothing but a link in each."""
    items = [span[0] for span in region.sample]
    return len(items) > 1 and not items[0].classes and all(map(is_bare_link, items))


def _joined(regions: list[DataRegion]) -> Iterator[DataRegion]:
    """Yield the unions of regions that are one list, split over grid rows or groups."""
    by_path: dict[object, list[DataRegion]] = defaultdict(list)
    for region in regions:
        first = region.starts[0]
        context = tuple(node.stable_classes for node in list(first.ancestors_or_self())[1:3])
        heading = region.heading.text if region.heading else None
        by_path[first.path_id, context, len(region.spans[0]), heading].append(region)
    for alike in by_path.values():
        # A menu may be built like the groups of a list that say more.
        fuller = [one for one in alike if not _is_menu(one)]
        group = fuller if any(len(one.spans) > 1 for one in fuller) else alike
        model = max(group, key=lambda region: len(region.spans))
        first = model.starts[0]
        shapes = [structure_signature(one) for one in model.starts[:_MOST_CLUSTERS]]
        related = [
            one
            for one in group
            if one is model
            or (
                one.starts[0].parent is not first.parent
                and not _is_copy(one.starts, model.starts)
                and (first.tag in BLOCK_TAGS or first.node_count > 2 or len(one.spans) > 1)
                and same_class(one.starts[0], first)
                and max(dice(structure_signature(one.starts[0]), s) for s in shapes) >= SIMILAR
                and (model.heading or first.depth - first.common_ancestor(one.starts[0]).depth <= 4)
            )
        ]
        if len(related) > 1:
            spans = (span for one in related for span in one.spans)
            yield replace(model, spans=sorted(spans, key=lambda span: span[0].order))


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
        for tag, nodes in by_tag.items():
            if tag in CELL_TAGS:
                nodes = [node for node in nodes if node.node_count > 3]
            groups = _clusters(nodes) if len(nodes) > 1 else [nodes] * len(nodes)
            for group in _as_one_list(groups) if tag == "li" else groups:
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
    found = list(runs.values())
    return found + list(_joined(found))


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
    return DataRegion(spans, region.headings, frozenset(non_records))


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
