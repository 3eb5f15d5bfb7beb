"""Groups the aligned parts of a data region's records into columns."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from statistics import mean, median

from deepwell.language import markup
from deepwell.language.columns import ACTION, DOCUMENT_LABEL, DOCUMENT_URL, KINDS, OPENING_CAPTION
from deepwell.wrappers.guessing.alignment import RecordPath, RecordPaths, align, texts_in
from deepwell.wrappers.guessing.regions import DataRegion, cells_of, is_bold_line
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.index.tree_similarity import is_heading, same_class
from deepwell.wrappers.learning.occurrences import Occurrence

_MOST_COLUMNS = 24
_MOST_WITH_RARE = 12
_RARE_SHARE = 0.1
_MOST_SEARCHED = 200
_TERM_TAGS = ("dt", "th", "label")
_OTHER_SCHEMES = ("javascript:", "data:", "mailto:")
_LONGEST_GROUP_HEADING = 120


@dataclass
class Column:
    """A candidate field: its occurrences in the sampled records."""

    cells: dict[IndexedNode, list[Occurrence]] = field(default_factory=dict)
    """By the start of each record that has the column."""
    heading: str = ""
    role: str = ""
    """title, link, image, documents or group, where the column plays that part."""
    repeated: bool = False
    row: int | None = None
    """For a column of a table, which of a record's rows has its cell."""
    nested: bool = False
    """Whether its values are words within the prose of another column."""

    @property
    def occurrences(self) -> list[Occurrence]:
        return [occurrences[0] for occurrences in self.cells.values()]

    @cached_property
    def opening(self) -> re.Match[str] | None:
        """The caption, such as "Author:", that starts each value of a column with no heading."""
        found = [OPENING_CAPTION.match(one.text) for one in self.occurrences]
        is_shared = len({match and match[0] for match in found}) == 1
        is_title = self.role or any(_is_title_text(one) for one in self.occurrences)
        return found[0] if is_shared and not (self.heading or self.repeated or is_title) else None

    @cached_property
    def texts(self) -> dict[IndexedNode, str]:
        """The first value of each record, without its caption."""
        skipped = self.opening.end() if self.opening else 0
        return {start: found[0].text[skipped:].strip() for start, found in self.cells.items()}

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
        if read == "text" and len(column.cells) >= _RARE_SHARE * len(by_path[path]):
            column.cells, column.repeated = by_path[path], path.repeats
            _lift_to_headings(column)
    merged = _merged(list(found.values()))
    usefulness = {id(one): _usefulness(one, region) for one in merged}
    columns = [one for one in merged if usefulness[id(one)]]
    columns.sort(key=lambda one: -usefulness[id(one)])
    columns = sorted(columns[: 2 * _MOST_COLUMNS], key=lambda c: c.occurrences[0].read != "text")
    distinct = [one for at, one in enumerate(columns) if not any(map(one.duplicates, columns[:at]))]
    distinct.sort(key=lambda one: -usefulness[id(one)])
    kept = [
        one
        for at, one in enumerate(distinct[:_MOST_COLUMNS])
        if at < _MOST_WITH_RARE or not _is_rare(one, region)
    ]
    for one in kept:
        one.nested = any(_is_within(one, other) for other in kept if other is not one)
    return sorted(kept, key=_offset)


def _merged(columns: list[Column]) -> list[Column]:
    """Return the columns, joining those that are one field in records of different nesting."""
    kinds: dict[object, list[Column]] = defaultdict(list)
    for column in sorted(columns, key=lambda one: -len(one.cells)):
        node, read = column.occurrences[0][:2]
        caption = column.occurrences[0].text.partition(":")[0] if column.opening else ""
        caption = node.caption if node.caption.endswith(":") or node.tag == "dd" else caption
        is_marked = read == "text" and (node.stable_classes or caption)
        alike = kinds[(node.tag, node.stable_classes, caption) if is_marked else id(column)]
        if other := next((one for one in alike if one.cells.keys().isdisjoint(column.cells)), None):
            cells = sorted((other.cells | column.cells).items(), key=lambda one: one[0].order)
            alike[alike.index(other)] = Column(dict(cells), repeated=other.repeated)
        else:
            alike.append(column)
    return [column for alike in kinds.values() for column in alike]


def _is_title_text(one: Occurrence) -> bool:
    return one.read == "text" and (one.node.tag == "a" or one.node.tag in HEADING_TAGS)


def _lift_to_headings(column: Column) -> None:
    """Take each linked title from the heading around it, which a title with no link has too."""

    def heading(node: IndexedNode) -> IndexedNode | None:
        around = islice(node.ancestors_or_self(), 1, 3)
        whole = (one for one in around if one.text_length == node.text_length)
        return next((one for one in whole if one.tag in HEADING_TAGS), None)

    lifted = {start: heading(cell[0].node) for start, cell in column.cells.items()}
    if not column.repeated and all(one and start.contains(one) for start, one in lifted.items()):
        column.cells = {start: [Occurrence(one)] for start, one in lifted.items() if one}


def _is_within(inner: Column, outer: Column) -> bool:
    """Return whether each value of a column is a few words within the prose of another."""

    def holds(one: Occurrence, part: Occurrence) -> bool:
        is_prose = 2 * sum(child.text_length for child in one.node.children) < one.node.text_length
        return is_prose and one.read == "text" and one.node.contains(part.node)

    pairs = ((outer.cells.get(start, ()), cell[0]) for start, cell in inner.cells.items())
    return all(any(holds(one, part) for one in around) for around, part in pairs)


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


def _is_action(column: Column) -> bool:
    """Return whether each record has the same link or button, such as "View" or "Select"."""
    cells = [one for one in column.occurrences if one.text]
    controls = [_control_of(one.node) if one.read == "text" else None for one in cells]
    if len(cells) < 2 or len({one.text for one in cells}) > 1 or not all(controls):
        return False
    if ACTION.search(f"{column.heading} {cells[0].text}"):
        return True
    # A link to the same place is a value, such as a category that all these records are in.
    targets = {one.element.attr("href") for one in controls if one}
    is_title = any(is_heading(one[0].node, start) for start, one in column.cells.items())
    return not (column.heading or is_title) and len(cells) > 2 and len(targets) == len(cells)


def _control_of(node: IndexedNode) -> IndexedNode | None:
    """Return a link or button that an element is in, or the first of those that fill it."""
    near = [*islice(node.ancestors_or_self(), 3), *node.subtree()[1:]]
    controls = [one for one in near if one.tag in ("a", "button", "input")]
    filled = sum(one.text_length for one in controls) >= node.text_length - len(controls) + 1
    is_close = controls and controls[0].text_length <= 2 * node.text_length
    return controls[0] if is_close and (filled or not node.text_length) else None


def is_term(node: IndexedNode) -> bool:
    """Return whether an element is marked up as the caption of what follows it."""
    is_marked = node.tag in _TERM_TAGS or markup.CAPTION.match_last(*node.classes)
    is_badge = "badge" in node.classes or any(map(markup.VARIANT.match_last, node.classes))
    return is_marked and not is_badge and 0 < node.text_length <= LONGEST_CAPTION


def _is_caption(column: Column) -> bool:
    texts, nodes = set(column.texts.values()), [one.node for one in column.occurrences]
    if all(text.endswith(":") for text in texts):
        return True
    if len(texts) > 1 or column.occurrences[0].read != "text" or nodes[0] in column.cells:
        return False
    holders = [
        [one for one in node.ancestors_or_self() if one.text_length == node.text_length]
        for node in nodes
    ]
    return all(any(map(is_term, same)) and _opens_a_pair(same[-1]) for same in holders)


def _opens_a_pair(node: IndexedNode) -> bool:
    """Return whether a text is followed by a value, and not by more of its own kind."""
    after = node.sibling(1)
    if not node.parent or node.parent.end == node.end or (after and same_class(after, node)):
        return False
    return node.tag in _TERM_TAGS or (node.parent.start == node.start and not node.sibling(2))


def _is_rare(column: Column, region: DataRegion) -> bool:
    records = len(region.sample)
    return (len(column.cells) < 2 and records > 3) or len(column.cells) < _RARE_SHARE * records


def _usefulness(column: Column, region: DataRegion) -> float:
    """Return the share of records with the column, less if constant, and 0 if it is no value."""
    first, records = column.occurrences[0], len(region.sample)
    if _is_caption(column) or _is_action(column):
        return 0
    if _is_rare(column, region):
        # A rule for it has no more to go on than its class or caption.
        is_marked = first.node.stable_classes or first.node.caption.endswith(":") or column.opening
        is_plain = first.read == "text" and not (_is_control(first.node) or first.node.is_highlight)
        return len(column.cells) / records * bool(is_marked and is_plain)
    constant = len(set(column.texts.values())) == 1 and records > 2
    if constant and _is_control(first.node):
        return 0
    return len(column.cells) / records * (0.5 if constant else 1)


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
    length = mean(min(n.text_length, 40) * ("://" not in n.text) for n in nodes) / 40
    return _distinct_values(column) * (1 + headed + 0.7 * named + length)


def _table_columns(region: DataRegion, row: int) -> list[Column]:
    """Return the columns that one of the heading rows names."""
    heads = cells_of(region.headings[row])
    rows = {span[0]: cells_of(span[row]) for span in region.sample}
    rows = {start: own for start, own in rows.items() if len(own) == len(heads)} or rows
    columns = []
    for at, head in enumerate(heads):
        cells = {
            start: [Occurrence(own[at], line_breaks=True)]
            for start, own in rows.items()
            if at < len(own)
        }
        column = Column(cells, head.shown_text if head.text_length else "", row=row)
        if not cells or _is_action(column):
            continue
        found = column.occurrences
        has_icons = len({one.text for one in found}) > 1 and not _control_of(found[0].node)
        if head.text_length or any(one.node.text_length for one in found):
            columns.append(column)
        elif has_icons and not found[0].node.element.select_one("input[type=checkbox]"):
            column.heading = head.shown_text
            columns.append(column)
    return columns


def _is_document(link: IndexedNode) -> bool:
    target = (link.element.attr("href") or "").strip() if link.tag == "a" else ""
    if target in ("", "#") or target.lower().startswith(_OTHER_SCHEMES):
        return False
    icons = (one.attr("alt") or "" for one in link.element.select("img"))
    labels = [link.text] * (link.text_length < LONGEST_CAPTION // 2) + [*icons]
    is_labelled = link.element.attr("download") is not None or any(
        map(DOCUMENT_LABEL.search, labels)
    )
    return is_labelled or bool(DOCUMENT_URL.search(target))


def _documents_column(region: DataRegion, link: Column | None) -> Column | None:
    """Return the column of all links to documents, unless they are only a list's titles."""
    column = Column(repeated=True)
    for span in region.spans[:_MOST_SEARCHED]:
        nodes = filter(_is_document, (inner for outer in span for inner in outer.subtree()))
        if found := [Occurrence(node, "attribute", "href") for node in nodes]:
            column.cells[span[0]] = found
    titles = {one.text for one in link.occurrences} if link and not region.heading else set()
    sampled = (one for span in region.sample for one in column.cells.get(span[0], ()))
    return column if any(one.text not in titles for one in sampled) else None


def _icon_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return the columns of the labels of icons that differ between records."""

    def is_icon(column: Column) -> bool:
        cells = column.occurrences
        pictures = {one.node.element.attr("src") for one in cells}
        is_new = not any(text in start.text for start, text in column.texts.items())
        is_control = any(one.node.element.closest("a, button") for one in cells)
        return is_new and not is_control and 1 < len(pictures) <= len(cells) / 2

    found = _attribute_columns(region, paths, "img", "alt")
    return [one for one in found if is_icon(one) and _distinct_values(one) > 1]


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
        columns += _icon_columns(region, paths)
    images = _attribute_columns(region, paths, "img", "src")
    varied = (one for one in images if 2 * _distinct_values(one) > len(one.cells))
    image = max(varied, key=_distinct_values, default=None)
    others = {"group": _group_column(region), "link": link, "image": image}
    for role, column in (others | {"documents": _documents_column(region, link)}).items():
        if column:
            column.role = role
            columns.append(column)
    return columns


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


def _as_heading(node: IndexedNode, region: DataRegion) -> IndexedNode | None:
    """Return the element with a group heading's text, if `node` is such a heading."""
    if not 0 < node.text_length <= _LONGEST_GROUP_HEADING or node in region.headings:
        return None
    if node.tag == "tr":
        filled = [cell for cell in node.children if cell.text_length]
        wide = len(node.children) < len(region.starts[0].children)
        is_lone = (wide and len(filled) == 1 and len(node.children) <= 2) or (
            len(filled) == 1 and node in region.non_records and is_bold_line(node)
        )
        lone = filled[0] if is_lone else None
        return lone and next((s for s in lone.subtree() if s.tag in HEADING_TAGS), lone)
    named = markup.GROUP_HEADING.match_last(*node.classes) or is_bold_line(node)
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
        headings = (_as_heading(node, region) for node in before)
        current = next((one for one in headings if one and same_class(one, model)), None)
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
