"""Writes the fields that need no learning: cells by their place, and links to documents.

The learner would tell these apart by what they happen to hold on this page.
"""

from collections.abc import Sequence

from deepwell.pages.links import LINK_ATTRIBUTES
from deepwell.wrappers.filters import And, CompoundFilter, Not, Or, StoredFilter, parts_of
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import common_step
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.xpath import quoted_text

_LEADS_ON = Or(any=tuple(StoredFilter(attribute=name) for name in LINK_ATTRIBUTES))


def cell_field(
    name: str, column: Column, rows: Sequence[CompoundFilter], cache: FilterCache
) -> Field:
    """Return the field for a column's cell in its row of the record.

    The cell is known by its heading in each table if a filter can name that, or else by its place.
    `rows` has a rule for each of a record's rows but the last.
    """
    cells, row = [one.node for one in column.occurrences], column.row or 0
    headings = sorted(set(map(cache.column_name, cells)))
    by_heading = Or(any=tuple(StoredFilter(column=heading) for heading in headings))
    by_place = StoredFilter(up=f"*[{cells[0].child_index + 1}]/tr")
    parts: list[CompoundFilter] = [by_heading if all(headings) and not row else by_place]
    if rows:
        parts.append(_from_child(rows[row] if row < len(rows) else Not(none=tuple(rows))))
    source = Selector(
        tag=common_step(cells),
        where=And(all=tuple(parts)),
        read=column.occurrences[0].read,
        line_breaks=True,
    )
    return Field(name=name, sources=(source,))


def documents_field(name: str, column: Column, region: DataRegion, cache: FilterCache) -> Field:
    """Return the field for every link to a document, wherever a later page has it in a record.

    In a table, any other link in a column that has documents is taken for one too.
    """
    sources = [Selector(where=_LEADS_ON, itself=True, read="document")]
    links = [(start, one.node) for start, found in column.cells.items() for one in found]
    cells = [link.at_depth(start.depth + 1) for start, link in links if link is not start]
    if len(region.headings) == 1 and region.starts[0].tag == "tr" and cells:
        rules = [
            StoredFilter(up="*//*", column=heading)
            if (heading := cache.column_name(cell))
            else StoredFilter(up=f"*//*[{at + 1}]/tr")
            for at, cell in sorted({cell.child_index: cell for cell in cells}.items())
        ]
        rule = Or(any=tuple(rules))
        sources.append(Selector(tag="a", where=rule, read="attribute", attribute="href"))
    return Field(name=name, repeated=True, sources=tuple(sources))


def labelled_link_field(name: str, column: Column) -> Field:
    """Return the field for the address of the link that has the column's heading as its text."""
    link = column.occurrences[0].node
    label = StoredFilter(text=quoted_text(link.element))
    source = Selector(tag=link.step, where=label, read="attribute", attribute="href")
    return Field(name=name, sources=(source,))


def _from_child(rule: CompoundFilter) -> CompoundFilter:
    """Return the rule that selects the children of what `rule` selects."""
    if isinstance(rule, StoredFilter):
        return rule.model_copy(update={"up": f"*/{rule.up or '*'}"})
    parts = tuple(map(_from_child, parts_of(rule)))
    if isinstance(rule, And):
        return And(all=parts)
    return Or(any=parts) if isinstance(rule, Or) else Not(none=parts)
