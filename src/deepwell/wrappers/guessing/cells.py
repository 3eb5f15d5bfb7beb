"""Writes the field for a table cell that its column alone does not single out.

The learner would tell such cells apart by what they happen to hold on this page.
"""

from collections.abc import Sequence

from deepwell.wrappers.filters import And, CompoundFilter, Not, Or, StoredFilter, parts_of
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import IndexedNode, common_step
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.patterns import Field, Selector


def has_editor(cell: IndexedNode) -> bool:
    """Return whether a cell has its value in one element, and a form to edit it in another."""
    forms = cell.tag_counts["form"]
    return cell.tag == "td" and forms == 1 and len(cell.children) == 2 and not cell.has_own_text


def cell_field(name: str, column: Column, heading: str, rows: Sequence[CompoundFilter]) -> Field:
    """Return the field for a column's cell in its row of the record, without any editor's text.

    `heading` is the column's, if a filter can name it. `rows` has a rule for each of a record's
    rows but the last.
    """
    cells, row = [one.node for one in column.occurrences], column.row or 0
    place = StoredFilter(up=f"*[{cells[0].child_index + 1}]/tr")
    parts: list[CompoundFilter] = [StoredFilter(column=heading) if heading and not row else place]
    if rows:
        parts.append(_from_child(rows[row] if row < len(rows) else Not(none=tuple(rows))))
    if not any(map(has_editor, cells)):
        whole = Selector(tag=common_step(cells), where=And(all=tuple(parts)), line_breaks=True)
        return Field(name=name, sources=(whole,))
    # A user may be allowed to edit only some rows.
    editable = StoredFilter(down="form")
    beside = (*map(_from_child, (*parts, editable)), Not(none=(StoredFilter(up="form"),)))
    plain = Selector(tag="td", where=And(all=(*parts, Not(none=(editable,)))))
    return Field(name=name, sources=(Selector(where=And(all=beside)), plain))


def documents_field(
    name: str, column: Column, region: DataRegion, cache: FilterCache
) -> Field | None:
    """Return a field for each link in a table's columns that have documents, or else None."""
    if len(region.headings) != 1 or region.starts[0].tag != "tr":
        return None
    links = [(start, one.node) for start, found in column.cells.items() for one in found]
    cells = {(cell := link.at_depth(start.depth + 1)).child_index: cell for start, link in links}
    rules = [
        StoredFilter(up="*//*", column=heading)
        if (heading := cache.column_name(cell))
        else StoredFilter(up=f"*//*[{at + 1}]/tr")
        for at, cell in sorted(cells.items())
    ]
    rule = Or(any=tuple(rules)) if rules[1:] else rules[0]
    links_in_cells = Selector(tag="a", where=rule, read="attribute", attribute="href")
    return Field(name=name, repeated=True, sources=(links_in_cells,))


def _from_child(rule: CompoundFilter) -> CompoundFilter:
    """Return the rule that selects the children of what `rule` selects."""
    if isinstance(rule, StoredFilter):
        return rule.model_copy(update={"up": f"*/{rule.up or '*'}"})
    parts = tuple(map(_from_child, parts_of(rule)))
    if isinstance(rule, And):
        return And(all=parts)
    return Or(any=parts) if isinstance(rule, Or) else Not(none=parts)
