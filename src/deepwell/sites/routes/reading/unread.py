"""Finds rows, and text within rows, that a wrapper leaves unread."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from statistics import median

from deepwell.language.markup import stable_classes
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit
from deepwell.pages.page import Page
from deepwell.pages.tables import cells_in, heading_row
from deepwell.pages.text import UNSEEN_TAGS, collapse_whitespace, text_of
from deepwell.pages.tree import Element, Node, Text
from deepwell.sites.routes.reading.non_records import non_records
from deepwell.sites.routes.reading.records import PageRecords

_RECORDS_SAMPLED = 8
_LONGEST_BADGE = 30
_CODE = regex(r"[^\W\d]+[-/]?\d{3,}")
_ROW_NUMBER = regex(r"\d+[.)]?")
_NO_VALUES = ", ".join(sorted({*UNSEEN_TAGS, "button", "select", "label", "svg", "[role=button]"}))
# Text that so many of a guess's first rows have is a caption, or a gap that its user can see.
_COMMON_SHARE = 0.25
_HIDDEN = ":hidden"
"""Follows the markup of an element that the browser hid."""
_MOST_TEXTS_REMEMBERED = 2000


def unread_rows(page: PageRecords, words: Sequence[str]) -> list[Element]:
    """Return the siblings of a page's records that resemble them, but give no record."""
    taken = {*page.nodes, *(node for span in page.passed_over for node in span)}
    parents = dict.fromkeys(span[0].parent for span in page.spans)
    others = [
        node
        for parent in parents
        for node in (parent.children if parent else ())
        if isinstance(node, Element) and node not in taken and page.view.shows(node)
    ]
    if not others:
        return []
    holders = {ancestor for parent in parents if parent for ancestor in (parent, *parent.ancestors)}
    model = _RowModel(page, words)
    rows = [node for node in others if node not in holders and model.fits(node)]
    known = non_records([*page.spans, *([row] for row in rows)], page.view.page.url) if rows else ()
    return [row for at, row in enumerate(rows, len(page.spans)) if at not in known]


def rows_of_new_tables(page: PageRecords, first: Page) -> list[Element]:
    """Return the rows that give no record, in tables whose headings the first page lacks."""
    taken = {*page.nodes, *(node for span in page.passed_over for node in span)}
    holders = {ancestor for node in taken for ancestor in node.ancestors}
    tables = (table for table in page.view.page.document.select("table") if table not in holders)
    rows = []
    for table in tables:
        heading = heading_row(table) if taken.isdisjoint(table.ancestors) else None
        if heading and page.view.shows(table) and not _has_heading(first, heading):
            filled = (row for row in table.select("tr:has(td)") if _filled_cells(row) > 1)
            rows += [row for row in filled if row is not heading]
    return rows


def _has_heading(page: Page, heading: Element) -> bool:
    headings = filter(None, map(heading_row, page.document.select("table")))
    return match_key(text_of(heading)) in {match_key(text_of(row)) for row in headings}


def _filled_cells(row: Element) -> int:
    return sum(bool(text_of(cell)) for cell in cells_in(row))


class _RowModel:
    """What a page's records have in common: their kind of link, code, cells or words."""

    def __init__(self, page: PageRecords, words: Sequence[str]) -> None:
        sample = [span[0] for span in page.spans[:_RECORDS_SAMPLED]]
        self._tags = {row.tag for row in sample if isinstance(row, Element)}
        self._cells = {len(row.select("td")) for row in sample if row.closest("tr") == row}
        self._pieces = median(len(list(row.stripped_strings)) for row in sample)
        self._links = {link for node in page.nodes for link in _links(node)}
        self._folders = set.intersection(*({*map(_folder, _links(row))} for row in sample)) - {""}
        self._text = " ".join(map(text_of, page.nodes))
        self._codes = set.intersection(*({*map(_shape, _codes(row))} for row in sample))
        self._words = [word for word in words if all(word in text for text in page.texts)]
        self._first, self._last = sample[0], page.spans[-1][-1]
        self._markup = {markup_of(e) for row in sample for e in row.select("*")}

    def fits(self, row: Element) -> bool:
        pieces = len(list(row.stripped_strings))
        if pieces < min(2, self._pieces) or row.select_one("th") or row.tag not in self._tags:
            return False
        has_cells = len(row.select("td")) in self._cells - {0, 1} and 2 * pieces >= self._pieces
        return (
            any(_folder(link) in self._folders for link in _links(row) - self._links)
            or any(_shape(code) in self._codes and code not in self._text for code in _codes(row))
            or (has_cells and row not in self._first.previous_siblings)
            or (pieces >= self._pieces and self._answers(row))
        )

    def _answers(self, row: Element) -> bool:
        """Return whether it has a word of the query, and is no heading or footer that echoes it."""
        if not any(word in match_key(row.text) for word in self._words):
            return False
        if row not in self._first.previous_siblings and row not in self._last.next_siblings:
            return True
        markup = {markup_of(element) for element in row.select("*")}
        return 2 * len(markup & self._markup) > len(markup)


def markup_of(element: Element) -> str:
    """Return an element's tag and those of its classes that a script has not generated."""
    classes = stable_classes((element.attr("class") or "").split())
    return ".".join([element.tag, *sorted(classes)])


def _links(node: Node) -> set[str]:
    return {link.attr("href") or "" for link in node.select("a[href]:not([href^='#'])")}


def _folder(link: str) -> str:
    """Return a link up to its last step or value, which the links of all records share."""
    return re.sub(r"[^/=]*/?$", "", link)


def _codes(node: Node) -> list[str]:
    return _CODE.findall(text_of(node))


def _shape(code: str) -> str:
    return re.sub(r"\d", "9", code)


def common_unread_markup(page: PageRecords) -> tuple[str, ...]:
    """Return the elements whose text many rows of the page have, and no field takes."""
    rows = Counter(
        markup
        for at in range(len(page.records))
        for markup in {markup for markup, _ in _unread_texts(page, at)}
    )
    least = _COMMON_SHARE * len(page.records)
    return tuple(sorted(markup for markup, count in rows.items() if count >= least))


class UnreadText:
    """Looks through pages for text that no field takes, outside the `known` elements."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._harmless: set[str] = set()

    def first_in(self, page: PageRecords) -> str | None:
        """Return the first such text of a page, or None."""
        for at, (record, span) in enumerate(zip(page.records, page.spans, strict=True)):
            # Most rows are settled by their strings alone, which is far quicker than by nodes.
            values = repr(record)
            pieces = (piece for node in span for piece in node.stripped_strings)
            if doubtful := [p for p in pieces if p not in values and p not in self._harmless]:
                for markup, text in _unread_texts(page, at):
                    if not self._is_known(markup, page) and not (at == 0 and _is_badge(text, span)):
                        return text
                if len(self._harmless) < _MOST_TEXTS_REMEMBERED:
                    self._harmless.update(doubtful)
        return None

    def _is_known(self, markup: str, page: PageRecords) -> bool:
        # A page that came by plain HTTP does not show what its style sheets hide.
        was_hidden = page.view.hidden_by_css is None and markup + _HIDDEN in self._known
        return markup in self._known or markup.endswith(_HIDDEN) or was_hidden


def _is_badge(text: str, span: Sequence[Node]) -> bool:
    """Return whether a text is a few words before a row's own, as a pinned row has."""
    return text == _opening_text(span) and len(text) <= _LONGEST_BADGE and not has_digit(text)


def _opening_text(span: Sequence[Node]) -> str:
    return collapse_whitespace(next(iter(span[0].stripped_strings), ""))


def _unread_texts(page: PageRecords, at: int) -> Iterator[tuple[str, str]]:
    """Yield the element's markup and the text of each piece of a record that no field takes."""
    taken = {node for nodes in page.field_nodes[at].values() for node in nodes}
    values = match_key(repr(list(page.records[at].values())))
    opening = _opening_text(page.spans[at])
    for root in page.spans[at]:
        for node in root.descendants:
            parent = node.parent
            if not isinstance(node, Text) or not isinstance(parent, Element):
                continue
            text = collapse_whitespace(node.data)
            is_value = any(map(str.isalnum, text)) and not text.endswith(":")
            is_value = is_value and not (text == opening and _ROW_NUMBER.fullmatch(text))
            if not is_value or match_key(text) in values or parent.closest(_NO_VALUES):
                continue
            if not taken.isdisjoint((node, *node.ancestors)):
                continue
            if page.view.shows(node):
                yield markup_of(parent), text
            elif page.view.hidden_by_css is not None:
                yield markup_of(parent) + _HIDDEN, text
