"""Writes the field for a table cell that its column alone does not single out.

The learner would tell such cells apart by what they happen to hold on this page.
"""

from collections.abc import Sequence

from deepwell.wrappers.filters import And, CompoundFilter, Not, Or, StoredFilter, parts_of
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.index.page_index import IndexedNode, common_step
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


def _from_child(rule: CompoundFilter) -> CompoundFilter:
    """Return the rule that selects the children of what `rule` selects."""
    if isinstance(rule, StoredFilter):
        return rule.model_copy(update={"up": f"*/{rule.up or '*'}"})
    parts = tuple(map(_from_child, parts_of(rule)))
    if isinstance(rule, And):
        return And(all=parts)
    return Or(any=parts) if isinstance(rule, Or) else Not(none=parts)
