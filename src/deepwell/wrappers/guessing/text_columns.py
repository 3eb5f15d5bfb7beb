"""Groups the aligned texts of a data region's records into columns."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import takewhile
from statistics import median

from deepwell.language.columns import OPENING_CAPTION
from deepwell.wrappers.guessing.alignment import (
    RecordPath,
    RecordPaths,
    caption_before,
    free_texts,
    texts_in,
)
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.controls import (
    controls_beside_values,
    controls_of,
    has_only_controls,
)
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode
from deepwell.wrappers.index.tree_similarity import TERM_TAGS, is_term, same_class
from deepwell.wrappers.learning.occurrences import Occurrence

_MOST_COLUMNS = 24
_MOST_WITH_RARE = 12
_RARE_SHARE = 0.1


def text_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return the columns of a region's texts, in the order in which a record shows them."""
    columns = _merged(_aligned_columns(region, paths))
    for column in columns:
        column.omitted = controls_beside_values([cell.node for cell in column.occurrences])
    kept = _most_useful(columns, region)
    for column in kept:
        column.nested = any(_is_within(column, other) for other in kept if other is not column)
    return sorted(kept, key=_offset)


def _aligned_columns(region: DataRegion, paths: RecordPaths) -> list[Column]:
    """Return a column for each place at which some record has a text."""
    found: dict[tuple[RecordPath, str], Column] = defaultdict(Column)
    whole = free_texts(paths)
    texts = [(span[0], text) for span in region.sample for text in texts_in(span, region, whole)]
    places = _places([text for _, text in texts], paths)
    for start, text in texts:
        found[places[text], text.read].cells.setdefault(start, [text])
    # An element that is one text in some records is one text in the others too.
    by_path: dict[RecordPath, dict[IndexedNode, list[Occurrence]]] = defaultdict(dict)
    for span in region.sample:
        for node in (inner for outer in span for inner in outer.subtree() if inner.text_length):
            by_path[paths[node]].setdefault(span[0], []).append(Occurrence(node))
    for (path, read), column in found.items():
        if read == "text" and len(column.cells) >= _RARE_SHARE * len(by_path[path]):
            column.cells, column.repeated = by_path[path], path.repeats
            _lift_to_headings(column)
    return list(found.values())


def _places(texts: Sequence[Occurrence], paths: RecordPaths) -> dict[Occurrence, RecordPath]:
    """Return each text's path. If captioned lines move between records, it names the caption."""
    places = {text: paths[text.node] for text in texts}
    by_caption = {
        text: place._replace(label=opening[2], position=0)
        for text, place in places.items()
        if text.node.tag == "br" and (opening := OPENING_CAPTION.match(text.text))
    }
    pairs = {(named, places[text]) for text, named in by_caption.items()}
    lines_move = len(pairs) > len(set(by_caption.values()))
    return places | by_caption if lines_move else places


def _most_useful(columns: list[Column], region: DataRegion) -> list[Column]:
    """Return the columns that most records have, and each value in only one of them."""
    usefulness = {column: _usefulness(column, region) for column in columns}
    useful = sorted(filter(usefulness.get, columns), key=lambda one: -usefulness[one])
    # Of two columns with the same values, the one that reads a whole element stays.
    useful = sorted(useful[: 2 * _MOST_COLUMNS], key=lambda one: one.occurrences[0].read != "text")
    distinct = [one for at, one in enumerate(useful) if not any(map(one.duplicates, useful[:at]))]
    distinct.sort(key=lambda one: -usefulness[one])
    further = distinct[_MOST_WITH_RARE:_MOST_COLUMNS]
    return distinct[:_MOST_WITH_RARE] + [one for one in further if not _is_rare(one, region)]


def _merged(columns: list[Column]) -> list[Column]:
    """Return the columns, joining those that are one field in records of different nesting."""
    kinds: dict[object, list[Column]] = defaultdict(list)
    for column in sorted(columns, key=lambda one: -len(one.cells)):
        node, read = column.occurrences[0][:2]
        caption = _caption_of(column)
        is_marked = read == "text" and (node.stable_classes or caption)
        alike = kinds[(node.tag, node.stable_classes, caption) if is_marked else id(column)]
        if other := next((one for one in alike if one.cells.keys().isdisjoint(column.cells)), None):
            cells = sorted((other.cells | column.cells).items(), key=lambda one: one[0].order)
            alike[alike.index(other)] = Column(dict(cells), repeated=other.repeated)
        else:
            alike.append(column)
    return [column for alike in kinds.values() for column in alike]


def _caption_of(column: Column) -> str:
    """Return the caption with which a column's texts start, or else the one before the first."""
    return column.opening[2] if column.opening else caption_before(column.occurrences[0].node)


def _lift_to_headings(column: Column) -> None:
    """Take each linked title from the heading around it, which a title with no link has too."""
    lifted = {
        start: [Occurrence(outer)]
        for start, (cell, *_) in column.cells.items()
        for outer in (start, *cell.node.path_from(start))
        if outer.tag in HEADING_TAGS
        and (outer.start, outer.end) == (cell.node.start, cell.node.end)
    }
    if len(lifted) == len(column.cells) and not column.repeated:
        column.cells = lifted


def _is_within(inner: Column, outer: Column) -> bool:
    """Return whether each value of a column is a few words within the prose of another."""

    def holds(one: Occurrence, part: Occurrence) -> bool:
        is_prose = 2 * sum(child.text_length for child in one.node.children) < one.node.text_length
        return is_prose and one.read == "text" and one.node.contains(part.node)

    pairs = ((outer.cells.get(start, ()), cell[0]) for start, cell in inner.cells.items())
    return all(any(holds(one, part) for one in around) for around, part in pairs)


def _offset(column: Column) -> float:
    """Return a column's usual distance from the start of its record."""
    return median(cell.node.order - start.order for start, (cell, *_) in column.cells.items())


def _is_caption(column: Column) -> bool:
    """Return whether a column's texts end in a colon, or are the same term before a value."""
    texts = set(column.texts.values())
    if all(text.endswith(":") for text in texts):
        return True
    return len(texts) == 1 and all(_is_term(start, cell[0]) for start, cell in column.cells.items())


def _is_term(start: IndexedNode, cell: Occurrence) -> bool:
    """Return whether a text within a record is marked as a term, and a value follows it."""
    inside = takewhile(lambda one: one is not start, cell.node.ancestors_or_self())
    holders = [one for one in inside if one.shown_text == cell.text]
    return any(map(is_term, holders)) and _opens_a_pair(holders[-1])


def _opens_a_pair(node: IndexedNode) -> bool:
    """Return whether a text is followed by a value, and not by more of its own kind."""
    assert node.parent
    if node.parent.end == node.end or any(same_class(one, node) for one in node.next_siblings(1)):
        return False
    return node.tag in TERM_TAGS or (node.parent.start == node.start and not node.sibling(2))


def _is_rare(column: Column, region: DataRegion) -> bool:
    """Return whether so few records have a column that it may be no field."""
    records = len(region.sample)
    return (len(column.cells) < 2 and records > 3) or len(column.cells) < _RARE_SHARE * records


def _usefulness(column: Column, region: DataRegion) -> float:
    """Return the share of records with the column, or 0 if it is no value."""
    if _is_caption(column) or has_only_controls(column):
        return 0
    if _is_rare(column, region) and not _is_marked(column):
        return 0
    return len(column.cells) / len(region.sample)


def _is_marked(column: Column) -> bool:
    """Return whether a class or a caption marks a column's texts, so that a rule can find them."""
    node, read = column.occurrences[0][:2]
    if read != "text" or controls_of(node):
        return node.tag == "br" and bool(column.opening)
    return bool(node.stable_classes or _caption_of(column))
