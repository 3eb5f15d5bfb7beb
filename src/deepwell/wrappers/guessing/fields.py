"""Learns the field for a guessed column, and checks it against the whole column."""

from collections.abc import Sequence
from contextlib import suppress

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.filters import CompoundFilter
from deepwell.wrappers.guessing.cells import cell_field, documents_field, has_editor
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.names import name_columns
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.stable_filters import apart_from_highlights
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.examples import FieldExamples, ValueExample
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.patterns import Delimiter, Field, Substring

_EXAMPLES = 3
_MOST_CORRECTIONS = 2


def spread(nodes: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return the first, middle and last node, which are unlikely to agree by chance."""
    last = len(nodes) - 1
    picks = (last * at // (_EXAMPLES - 1) for at in range(_EXAMPLES) if nodes)
    return list(dict.fromkeys(nodes[at] for at in picks))


def column_fields(
    columns: Sequence[Column],
    region: DataRegion,
    rows: Sequence[CompoundFilter],
    segments: Segmentation,
    cache: FilterCache,
) -> list[Field]:
    """Return a named field for each column. `rows` has a rule for each record row but the last."""
    fields = []
    for name, column in zip(name_columns(columns), columns, strict=True):
        cells = [one.node for one in column.occurrences]
        if not name:
            continue
        if column.role == "documents" and (field := documents_field(name, column, region, cache)):
            fields.append(field)
            continue
        if column.row is not None and (rows or _is_unlearnable(cells, region)):
            fields.append(cell_field(name, column, cache.column_name(cells[0]), rows))
            continue
        # If no rule tells a column from its neighbours, it was a false alignment.
        with suppress(LearningError):
            fields.append(_learned_field(name, column, region, segments, cache))
    return fields


def _is_unlearnable(cells: Sequence[IndexedNode], region: DataRegion) -> bool:
    """Return whether cells have editors, or their heading is not in their own table."""
    is_apart = region.starts[0].tag == "tr" and not region.starts[0].heading_row
    is_in_row = all(one.parent in region.starts for one in cells)
    return (is_apart and is_in_row) or any(map(has_editor, cells))


def _learned_field(
    name: str, column: Column, region: DataRegion, segments: Segmentation, cache: FilterCache
) -> Field:
    """Return the field for a column. Records in which it goes wrong become examples too."""
    starts = list(filter(segments.unit_of, column.cells)) or list(column.cells)
    chosen = [*spread(starts), max(starts, key=lambda start: len(column.cells[start]))]
    field = learn_field(_examples(name, column, region, chosen), segments, cache).field
    for _ in range(_MOST_CORRECTIONS):
        if not (missed := spread(_missed(field, column, segments))):
            break
        chosen += missed
        try:
            field = learn_field(_examples(name, column, region, chosen), segments, cache).field
        except LearningError:
            break
    sources = [apart_from_highlights(one, column, segments) for one in field.sources]
    if opening := column.opening:
        closing = Delimiter(text=")", nth=-1) if opening[1] else None
        cut = Substring(after=Delimiter(text=opening[0].removeprefix("(")), before=closing)
        sources = [one.model_copy(update={"cut": cut}) for one in sources]
    return field.model_copy(update={"sources": tuple(sources)})


def _examples(
    name: str, column: Column, region: DataRegion, starts: Sequence[IndexedNode]
) -> FieldExamples:
    examples = FieldExamples(name, repeated=column.repeated, inherited=column.role == "group")
    for start in dict.fromkeys(starts):
        examples.values += [ValueExample(one.text, [one], start) for one in column.cells[start]]
    if not (column.role or column.row is not None):
        examples.lacking = spread([one[0] for one in region.sample if one[0] not in column.cells])
    return examples


def _missed(field: Field, column: Column, segments: Segmentation) -> list[IndexedNode]:
    """Return the starts of the records in which the field does not give the column's value."""
    found = read_page(segments.records, [field], segments.indexes[0].page)
    values = {
        span[0]: one[field.name] for span, one in zip(found.nodes, found.records, strict=True)
    }
    starts = {span[0] for span in segments.spans}

    def is_right(start: IndexedNode, text: str) -> bool:
        value = values.get(start.element) or ""
        return bool(value) and (field.repeated or value_key(text) in value_key(value))

    return [s for s, text in column.texts.items() if text and s in starts and not is_right(s, text)]
