"""Learns the field for a guessed column, and checks it against the whole column."""

from collections.abc import Sequence

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.filters import CompoundFilter
from deepwell.wrappers.guessing.cells import cell_field, documents_field, labelled_link_field
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.names import name_columns
from deepwell.wrappers.guessing.omissions import omission_rules
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.guessing.stable_filters import apart_from_highlights
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.learning.examples import FieldExamples, ValueExample
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.learning.occurrences import Occurrence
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
    learned: dict[Column, Field | None] = {}
    for column, name in name_columns(columns).items():
        whole = column.part.whole if column.part else column
        if whole not in learned:
            learned[whole] = _field_for(name, whole, region, rows, segments, cache)
        if field := learned[whole]:
            change = {"without": omission_rules(whole), "label": whole.label, **_cut_of(column)}
            sources = tuple(source.model_copy(update=change) for source in field.sources)
            fields.append(field.model_copy(update={"name": name, "sources": sources}))
    return fields


def _field_for(
    name: str,
    column: Column,
    region: DataRegion,
    rows: Sequence[CompoundFilter],
    segments: Segmentation,
    cache: FilterCache,
) -> Field | None:
    """Return the field that reads a column's cells, or None if no rule selects them."""
    first = column.occurrences[0]
    if column.role == "documents":
        return documents_field(name, column, region, cache)
    if column.heading and first.attribute:
        return labelled_link_field(name, column)
    if column.row is not None and (rows or _is_read_by_column(region)):
        return cell_field(name, column, rows, cache)
    try:
        return _learned_field(name, column, region, segments, cache)
    except LearningError:
        return None  # If no rule tells it from its neighbours, it was a false alignment.


def _cut_of(column: Column) -> dict[str, object]:
    """Return the settings of a source that take the column's values from the texts it reads."""
    if part := column.part:
        return {"cut": Substring(template=part.template, nth=part.number + 1), "line_breaks": True}
    if opening := column.opening:
        closing = Delimiter(text=")", nth=-1) if opening[1] else None
        return {
            "cut": Substring(after=Delimiter(text=opening[0].removeprefix("(")), before=closing)
        }
    return {}


def _is_read_by_column(region: DataRegion) -> bool:
    """Return whether rows are of several tables, or have their headings in another table.

    The learner would tell the cells of such rows apart by their texts.
    """
    first = region.starts[0]
    return first.tag == "tr" and (bool(region.parts) or not first.heading_row)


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
    return field.model_copy(update={"sources": tuple(sources)})


def _examples(
    name: str, column: Column, region: DataRegion, starts: Sequence[IndexedNode]
) -> FieldExamples:
    examples = FieldExamples(name, repeated=column.repeated, inherited=column.role == "group")
    for start in dict.fromkeys(starts):
        for cell in column.cells[start]:
            examples.values.append(ValueExample(_example_text(column, cell), [cell], start))
    if not column.role and column.row is None:
        examples.lacking = spread([one[0] for one in region.sample if one[0] not in column.cells])
    return examples


def _example_text(column: Column, cell: Occurrence) -> str:
    """Return a cell's text without its caption, so that the learner rests the rule on that."""
    return cell.text[column.opening.end() :].strip() if column.opening else cell.text


def _missed(field: Field, column: Column, segments: Segmentation) -> list[IndexedNode]:
    """Return the starts of the records in which the field does not give the column's value."""
    found = read_page(segments.records, [field], segments.indexes[0].page)
    values = {
        span[0]: one[field.name] for span, one in zip(found.nodes, found.records, strict=True)
    }
    starts = {span[0] for span in segments.spans}

    def is_right(start: IndexedNode) -> bool:
        text = _example_text(column, column.cells[start][0])
        return value_key(text) in value_key(str(values.get(start.element) or ""))

    return [start for start in column.cells if start in starts and not is_right(start)]
