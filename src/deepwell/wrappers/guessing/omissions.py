"""Writes the rules for what a field leaves out of its text.

A browser's snapshot marks what the style sheets hide, but a page that comes by plain HTTP does
not. The wrapper must therefore know those elements by their markup.
"""

from collections.abc import Iterator, Sequence

from deepwell.shares import NEARLY_ALL
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.controls import is_control
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Pattern
from deepwell.wrappers.values.text import nodes_read
from deepwell.wrappers.xpath import quoted_text, select

_MOST_RULES = 12


def omission_rules(column: Column) -> tuple[Pattern, ...]:
    """Return patterns for the controls and the hidden elements within a column's values."""
    cells = [cell for found in column.cells.values() for cell in found if not cell.attribute]
    if not cells:
        return ()
    index = cells[0].node.page_index
    shown_text, inside = index.page.shown_text, _elements_within(cells)
    hidden = [node for node in inside if shown_text.is_hidden_by_linked_style(node.element)]
    omitted = [*column.omitted, *hidden]
    shown = {node for node in inside if not shown_text.is_unseen(node.element)}
    kept = shown.difference(*(node.subtree() for node in omitted))
    rules: list[Pattern] = []
    while omitted and len(rules) < _MOST_RULES:
        node = omitted.pop(0)
        for rule in _rules_for(node, omitted, len(cells)):
            selected = set(map(index.node_of.get, select(rule, index.page.document)))
            if node in selected and selected.isdisjoint(kept):
                rules.append(rule)
                omitted = [one for one in omitted if selected.isdisjoint(one.ancestors_or_self())]
                break
    return tuple(rules)


def _elements_within(cells: Sequence[Occurrence]) -> list[IndexedNode]:
    """Return the elements that hold some of the cells' text, without the cells themselves."""
    index, own = cells[0].node.page_index, {cell.node for cell in cells}
    read = (node for cell in cells for node in nodes_read(cell.node.element, cell.read, cell.until))
    roots = (index.node_of[node] for node in read if node in index.node_of)
    return [one for root in roots for one in root.subtree() if one.text_length and one not in own]


def _rules_for(node: IndexedNode, others: Sequence[IndexedNode], cells: int) -> Iterator[Pattern]:
    """Yield the patterns that could stand for an element, the safest first."""
    if node.tag == "form":
        yield Pattern(tag="form")
    if is_control(node):
        yield Pattern(tag=node.step, where=StoredFilter(text=quoted_text(node.element)[:1000]))
    for name in sorted(node.classes, key=lambda name: name not in node.stable_classes):
        yield Pattern(tag=node.step, where=StoredFilter(has_class=name))
    # A place is the element's only if nearly every value has it. Later pages may put text there.
    alike = [one for one in others if (one.path_id, one.nth) == (node.path_id, node.nth)]
    if node.parent and len(alike) + 1 >= NEARLY_ALL * cells:
        place = StoredFilter(up=f"{node.step}[{node.nth}]/{node.parent.step}")
        yield Pattern(tag=node.step, where=place)
