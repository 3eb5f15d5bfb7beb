"""Makes a list of objects of each inner table, with a member for each column."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations

from deepwell.language.columns import ACTION, column_name
from deepwell.language.markup import class_name
from deepwell.shares import HALF, NEARLY_ALL
from deepwell.wrappers.filters import And, CompoundFilter, Not, Or, StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode, common_step
from deepwell.wrappers.patterns import Field, Records, Selector
from deepwell.wrappers.record_pages.controls import (
    followed_links,
    has_documents,
    is_control_only,
    lead_apart,
    linked_share,
)
from deepwell.wrappers.record_pages.narrowing import narrowed, selected, with_rule
from deepwell.wrappers.record_pages.proposal import ProposedField, named_fields
from deepwell.wrappers.record_pages.samples import Samples
from deepwell.wrappers.record_pages.tables import InnerTable, cells_of

_FEWEST_SAMPLES_OF_ONE_ROW = 4
_MOST_ROWS_STUDIED = 30
_MOST_HEADINGS_TRIED = 8


def table_fields(samples: Samples) -> Iterator[ProposedField]:
    for tables in _kinds(samples):
        tables = [table for table in tables if table.rows]
        if not tables or _is_frame(tables, samples):
            continue
        if not (records := _rows_pattern(tables, samples)):
            continue
        columns = list(_columns(tables))
        if _has_captions_above_values(tables, samples):
            yield from _as_own_fields(columns, tables, samples)
        elif columns:
            fields = tuple(named_fields(columns))
            field = Field(name="rows", records=records, fields=fields)
            yield ProposedField(field, _names(tables, fields, samples), [t.node for t in tables])


def _kinds(samples: Samples) -> list[list[InnerTable]]:
    """Return the tables of all pages, grouped by their headings and, if need be, their titles."""
    kinds: list[list[InnerTable]] = []
    for table in (table for page in samples.pages for table in page.layout.tables):
        for kind in kinds:
            near = [other for other in kind if other.node.page_index is table.node.page_index]
            if any(_is_same_kind(table, other) for other in near or kind):
                kind.append(table)
                break
        else:
            kinds.append([table])
    return [part for kind in kinds for part in _by_title(kind, samples)]


def _is_same_kind(table: InnerTable, other: InnerTable) -> bool:
    """Return whether two tables have most headings in common. On one page they need all."""
    own, others = set(table.headings) - {""}, set(other.headings) - {""}
    if own == others or table.node.page_index is other.node.page_index:
        return own == others
    shared = len(own & others)
    return shared > 1 and shared >= HALF * min(len(own), len(others))


def _by_title(tables: list[InnerTable], samples: Samples) -> list[list[InnerTable]]:
    """Part tables with the same headings, if one page has several under titles that recur."""
    titled: dict[str, list[InnerTable]] = {}
    for table in tables:
        titled.setdefault(samples.section_name(table.heading), []).append(table)
    pages = {table.node.page_index for table in tables}
    most = max(len({table.node.page_index for table in part}) for part in titled.values())
    is_parted = len(pages) < len(tables) and most == len(pages) and "" not in titled
    return list(titled.values()) if is_parted else [tables]


def _is_frame(tables: list[InnerTable], samples: Samples) -> bool:
    """Return whether a table is the same everywhere, as one of opening hours is."""
    texts = {table.node.text for table in tables}
    if len(texts) > 1:
        return False
    if samples.elsewhere is not None:
        return samples.is_elsewhere(tables[0].node)
    return len(samples.pages) > 1 and len(tables) >= len(samples.pages)


def _has_captions_above_values(tables: list[InnerTable], samples: Samples) -> bool:
    """Return whether a table's one row is the record itself, and not a list of one thing."""
    if len(tables) != len(samples.pages) or any(len(table.rows) > 1 for table in tables):
        return False
    if all(map(samples.names_its_record, (table.rows[0] for table in tables))):
        return True
    has_link = any(table.rows[0].element.select_one("a[href]") for table in tables)
    is_alone = not any(page.values for page in samples.pages)
    return len(tables) >= _FEWEST_SAMPLES_OF_ONE_ROW and is_alone and not has_link


def _as_own_fields(
    columns: list[ProposedField], tables: list[InnerTable], samples: Samples
) -> Iterator[ProposedField]:
    for column in columns:
        source = column.field.sources[0]
        found = selected(source, [table.node for table in tables])
        wanted = {node for node in found if any(table.rows[0].contains(node) for table in tables)}
        if wanted and (own := narrowed(source, list(wanted), found - wanted, samples.section_rule)):
            column.field = column.field.model_copy(update={"sources": (own,)})
            yield column


def _rows_pattern(tables: list[InnerTable], samples: Samples) -> Records | None:
    """Return the rule for rows that have cells under two of the headings."""
    every_table = [table for page in samples.pages for table in page.layout.tables]
    foreign = [table for table in every_table if table not in tables]
    rules = []
    unread = tables
    while unread:
        choices = _heading_pairs(unread[0])
        chosen = min(choices, key=lambda pair: (-_having(pair, unread), _having(pair, foreign)))
        rules.append(_under(chosen))
        unread = [table for table in unread if not set(table.headings).issuperset(chosen)]
    rows = [row for table in tables for row in table.rows]
    pattern = Records(tag="tr", where=rules[0] if len(rules) == 1 else Or(any=tuple(rules)))
    if any(row.parent and row.parent.tag == "tfoot" for row in rows):
        pattern = with_rule(pattern, Not(none=(StoredFilter(up="tr/tfoot"),)))
    found = selected(pattern, [page.content.body for page in samples.pages])
    wanted = [row for row in rows if row in found]
    unwanted = {row for row in found if not any(table.node.contains(row) for table in tables)}
    return narrowed(pattern, wanted, unwanted, samples.section_rule) if wanted else None


def _heading_pairs(table: InnerTable) -> Iterator[tuple[str, ...]]:
    texts = list(dict.fromkeys(filter(None, table.headings)))
    return combinations(texts[:_MOST_HEADINGS_TRIED], min(len(texts), 2))


def _having(headings: tuple[str, ...], tables: Sequence[InnerTable]) -> int:
    return sum(set(table.headings).issuperset(headings) for table in tables)


def _under(headings: tuple[str, ...]) -> CompoundFilter:
    cells = (StoredFilter(down="*", column=text) for text in headings)
    return And(all=(*cells, Not(none=(StoredFilter(down="*", text=headings[0]),))))


def _columns(tables: Sequence[InnerTable]) -> Iterator[ProposedField]:
    columns: dict[str | int, list[IndexedNode]] = {}
    labels: dict[str | int, str] = {}
    for table in tables:
        for at, (text, heading) in enumerate(
            zip(table.headings, cells_of(table.heading), strict=True)
        ):
            key = text if text and text not in table.headings[:at] else at + 1
            labels[key] = heading.shown_text
            rows = map(cells_of, table.rows[:_MOST_ROWS_STUDIED])
            columns.setdefault(key, []).extend(cells[at] for cells in rows if at < len(cells))
    for key, cells in columns.items():
        if cells:
            yield from _column_fields(key, column_name(labels[key]), cells)


def _column_fields(key: str | int, name: str, cells: list[IndexedNode]) -> Iterator[ProposedField]:
    """Yield a column's text and its link. `key` is its heading, or its number if it has none."""
    links = [link for cell in cells for link in followed_links([cell])[:1]]
    texts = {cell.shown_text for cell in cells if not is_control_only(cell)} - {""}
    are_all_links = len(links) == len(cells) and linked_share(cells) == 1
    if len(texts) == 1 and len(links) > 1 and are_all_links and lead_apart(links):
        texts = set()  # The same "View" in every row.
    is_empty = not any(cell.shown_text or cell.children for cell in cells)
    has_text = bool(texts) or (is_empty and bool(name) and not ACTION.fullmatch(name))
    if has_text:
        source = Selector(tag=common_step(cells), where=_in_column(key, ""), line_breaks=True)
        names = [name] if name else ["details", "note"]
        yield ProposedField(Field(name="text", sources=(source,)), names, cells, bool(name))
    if links:
        where = _in_column(key, f"a//{common_step(cells)}")
        source = Selector(tag="a", where=where, read="attribute", attribute="href")
        is_several = any(len(cell.element.select("a[href]")) > 1 for cell in cells)
        field = Field(name="url", sources=(source,), repeated=is_several)
        names = [f"{name}_url"] if has_text and name else [name or "url", "url"]
        yield ProposedField(field, names, links, is_captioned=False)


def _in_column(key: str | int, up: str) -> StoredFilter:
    if isinstance(key, str):
        return StoredFilter(up=up, column=key)
    return StoredFilter(up=f"a//*[{key}]/tr" if up else f"*[{key}]/tr")


def _names(tables: list[InnerTable], fields: Sequence[Field], samples: Samples) -> list[str]:
    titles = Counter(column_name(samples.section_name(table.heading)) for table in tables)
    title, count = titles.most_common(1)[0]
    element = tables[0].node.element
    names = [title if count >= NEARLY_ALL * len(tables) else ""]
    names += [column_name(element.attr("aria-label") or "")]
    names += [column_name(samples.tab)]
    if has_documents([table.node for table in tables]):
        names.append("documents")
    names += [class_name(element.attr("id") or "", *tables[0].node.classes)]
    return [*filter(None, names), f"{fields[0].name}_list"]
