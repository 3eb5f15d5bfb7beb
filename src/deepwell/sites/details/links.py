"""Finds the link of a row that may lead to its record's page, and leaves out any that may act.

Links are judged a column at a time. What recurs in a column's texts is the site's own wording,
which may be a command. What varies is a value, and so "Stop notice" among other titles is a title.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from urllib.parse import urlsplit

from deepwell.errors import UsageError, suggest
from deepwell.language import actions
from deepwell.language.matching import split_identifiers, words_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import address_parts, has_route, is_file_address, resolve_url, same_site
from deepwell.shares import HALF, NEARLY_ALL
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.safety import (
    is_action_link,
    is_unsafe_link,
    is_unsafe_url,
    link_labels,
    may_be_command,
)

# A lone text of more words is a title.
_MOST_WORDS_OF_A_LABEL = 2
_HEADINGS = "h1, h2, h3, h4, h5, h6, td:first-child"
# Icon fonts agree on this name for "View".
_EYE = "[class$=-eye], [class*='-eye '], [class*=-eye-open]"


class LinkWording(IntEnum):
    """What a column of links says. The likeliest to lead to the record comes first."""

    RECORD = 0
    """It shows a value of each row, such as its title, or only says "View" or "Details"."""
    OTHER_VIEW = 1
    """It says "View map" or the like, or its address does."""
    UNKNOWN = 2
    COMMAND = 3


@dataclass(frozen=True)
class RowLink:
    """A link of a row that is safe to open."""

    url: str
    column: str
    """The field that holds it, or else its place in the row."""
    wording: LinkWording


@dataclass(frozen=True)
class _Anchor:
    """An `<a>` that leads to another page."""

    element: Element
    url: str
    words: tuple[str, ...]
    """Those that a reader sees."""
    row: int
    place: str


class RowLinks:
    """The links of one page's rows.

    A text with one of the `asked` values is a value, even if every row has it. If `is_strict`,
    links with unknown words and links to other sites are left out.
    """

    def __init__(
        self, listed: PageRecords, asked: Sequence[str] = (), *, is_strict: bool = False
    ) -> None:
        self._listed, self._is_strict = listed, is_strict
        self._base = listed.view.page.base_url
        self._asked = {word for value in asked for word in words_of(value)}
        self._rows = [list(self._anchors(at, span)) for at, span in enumerate(listed.spans)]
        self._rows_by_url = Counter(url for row in self._rows for url in {one.url for one in row})

    @cached_property
    def _wordings(self) -> dict[_Anchor, LinkWording]:
        wordings: dict[_Anchor, LinkWording] = {}
        for column in _columns([anchor for row in self._rows for anchor in row]):
            wordings |= dict.fromkeys(column, self._wording_of(column))
        return wordings

    def of(self, index: int, chosen: str | None = None) -> list[RowLink]:
        """Return a row's links that may lead to its record's page, the likeliest first.

        `chosen` is a column that has led to records' pages before.
        """
        row = self._rows[index]
        acting = {anchor.url for anchor in row if self._acts(anchor, chosen)}
        links = [
            RowLink(anchor.url, self._column_name(anchor), self._wordings[anchor])
            for anchor in row
            if anchor.url not in acting and self._is_page_of_site(anchor.url)
        ]
        # Rows may share a category or an author, but seldom their own page.
        if not all(self.is_shared(link.url) for link in links):
            links = [
                link for link in links if link.column == chosen or not self.is_shared(link.url)
            ]
        links.sort(key=lambda one: (one.column != chosen, one.wording))
        by_url: dict[str, RowLink] = {}
        for link in links:
            if link.wording < LinkWording.UNKNOWN or link.column == chosen or not self._is_strict:
                by_url.setdefault(link.url, link)
        return list(by_url.values())

    def likeliest(self, index: int, follow: str | None, chosen: str | None = None) -> str | None:
        """Return the address in the `follow` field, or with none that of the likeliest link."""
        if follow:
            return self.in_field(index, follow)
        return next((link.url for link in self.of(index, chosen)), None)

    def in_field(self, index: int, name: str) -> str | None:
        """Return the address that a row's field holds or links to, unless it surely acts."""
        record = self._listed.records[index]
        if name not in record:
            raise UsageError(
                f"There is no field '{name}' to follow. {suggest(name, record, 'fields')}"
            )
        value, row = record[name], self._rows[index]
        if isinstance(value, str) and (url := resolve_url("", value)):
            acts = any(self._surely_acts(anchor) for anchor in row if anchor.url == url)
            return None if acts or is_unsafe_url(url, self._base) else url
        own = (anchor for anchor in row if self._is_in_field(anchor, name))
        return next((anchor.url for anchor in own if not self._surely_acts(anchor)), None)

    def address_in_column(self, index: int, column: str | None) -> str | None:
        """Return the address of a row's link in a column, whether it may be opened or not."""
        row = self._rows[index]
        return next((one.url for one in row if self._column_name(one) == column), None)

    def address_with_unknown_words(self, index: int) -> str | None:
        """Return the address of a row's link whose words do not tell what it does."""
        row = self._rows[index]
        return next((one.url for one in row if self._wordings[one] is LinkWording.UNKNOWN), None)

    def is_shared(self, url: str) -> bool:
        """Return whether several rows link to an address."""
        return self._rows_by_url[url] > 1

    def rows_with(self, url: str) -> set[int]:
        """Return the indexes of the rows that link to an address."""
        if url not in self._rows_by_url:
            return set()
        return {anchor.row for row in self._rows for anchor in row if anchor.url == url}

    def _anchors(self, index: int, span: Sequence[Node]) -> Iterator[_Anchor]:
        """Yield the links around and within a row."""
        around = filter(None, (node.closest("a[href]") for node in span))
        within = (link for node in span for link in node.select("a[href]"))
        shown_text = self._listed.view.page.shown_text
        for link in dict.fromkeys([*around, *within]):
            href = (link.attr("href") or "").strip()
            leads_away = has_route(href) or not href.startswith("#")
            if leads_away and (url := resolve_url(self._base, href)):
                words = words_of(shown_text.of(link))
                yield _Anchor(link, url, words, index, _place(link, span))

    def _is_page_of_site(self, url: str) -> bool:
        return not is_file_address(url) and (not self._is_strict or same_site(url, self._base))

    def _acts(self, anchor: _Anchor, chosen: str | None) -> bool:
        is_command = self._wordings[anchor] is LinkWording.COMMAND
        # A last page's lone title has no others to show that its verb is no command.
        if is_command and not self._is_only_link_of_field(anchor, chosen):
            return True
        return is_action_link(anchor.element, anchor.url, self._base)

    def _is_only_link_of_field(self, anchor: _Anchor, field: str | None) -> bool:
        if field == anchor.place or self._column_name(anchor) != field:
            return False
        return sum(self._column_name(one) == field for one in self._rows[anchor.row]) == 1

    def _surely_acts(self, anchor: _Anchor) -> bool:
        """Return whether a link is not opened even if the user names it."""
        labels = filter(None, map(words_of, link_labels(anchor.element)))
        is_harmful = any(actions.is_harmful(words[0]) for words in labels)
        if is_harmful and self._wordings[anchor] is LinkWording.COMMAND:
            return True
        return is_unsafe_link(anchor.element, anchor.url, self._base)

    def _wording_of(self, column: Sequence[_Anchor]) -> LinkWording:
        first = column[0]
        is_heading = first.element.closest(_HEADINGS) is not None
        shows_values = self._shows_values(column)
        # "Request 1107" at the head of its row is a name.
        if self._starts_with_a_verb(column, only_harmful=is_heading and shows_values):
            return LinkWording.COMMAND
        if shows_values and (is_heading or self._is_first_text(first)):
            return LinkWording.RECORD
        if all(may_be_command(anchor.element, anchor.url, self._base) for anchor in column):
            return LinkWording.COMMAND
        # A count of likes and a price vary too, and are often buttons.
        if shows_values and any(any(map(str.isalpha, "".join(one.words))) for one in column):
            return LinkWording.RECORD
        labels, address = link_labels(first.element), urlsplit(first.url)
        if any(map(actions.OPENS_RECORD.fullmatch, labels)) or first.element.select_one(_EYE):
            return LinkWording.RECORD
        if actions.OPENS_RECORD.search(*labels, split_identifiers(address.path, address.query)):
            return LinkWording.OTHER_VIEW
        return LinkWording.UNKNOWN

    def _starts_with_a_verb(self, column: Sequence[_Anchor], *, only_harmful: bool) -> bool:
        """Return whether nearly all of a column's texts start with one verb, or most are verbs."""
        is_verb = actions.is_harmful if only_harmful else actions.is_command
        texts = [anchor.words for anchor in column if anchor.words and is_verb(anchor.words[0])]
        # A title has the word because it was searched for.
        commands = [words for words in texts if _is_short(words) or words[0] not in self._asked]
        commonest = max(Counter(words[0] for words in commands).values(), default=0)
        short = sum(map(_is_short, commands))
        return commonest >= NEARLY_ALL * len(column) or short > HALF * len(column)

    def _is_first_text(self, anchor: _Anchor) -> bool:
        """Return whether no link before it in its row has a text."""
        return next(one for one in self._rows[anchor.row] if one.words or one == anchor) == anchor

    def _shows_values(self, column: Sequence[_Anchor]) -> bool:
        texts = {anchor.words for anchor in column}
        if all(not self._asked.isdisjoint(words) for words in texts):
            return True
        if len(column) == 1:
            words, link = column[0].words, column[0].element
            is_heading = link.closest(_HEADINGS) is not None
            is_label = actions.OPENS_RECORD.search(" ".join(words)) and _is_short(words)
            has_digit = any(not word.isalpha() for word in words)
            return (
                bool(words) and not is_label and (is_heading or has_digit or not _is_short(words))
            )
        # A switch has two one-word texts. Many meetings may have one name of several words.
        has_names = len(texts) > 1 and all(len(words) > 1 for words in texts)
        return has_names or len(texts) > max(HALF * len(column), 1)

    def _column_name(self, anchor: _Anchor) -> str:
        record = self._listed.records[anchor.row]
        fields = (name for name in record if self._is_in_field(anchor, name))
        return next(fields, anchor.place)

    def _is_in_field(self, anchor: _Anchor, name: str) -> bool:
        """Return whether a link stands around or within the nodes of a field."""
        link, around = anchor.element, set(anchor.element.ancestors)
        nodes = self._listed.field_nodes[anchor.row].get(name, ())
        return any(node in around or link in (node, *node.ancestors) for node in nodes)


def _is_short(words: Sequence[str]) -> bool:
    return len(words) <= _MOST_WORDS_OF_A_LABEL


def _place(link: Element, span: Sequence[Node]) -> str:
    """Return the path from a row to a link, such as `td[3]/div/a`."""
    steps = []
    for node in (link, *link.ancestors):
        if node in span or not isinstance(node, Element):
            break
        cells = [one for one in node.previous_siblings if isinstance(one, Element)]
        steps.append(f"td[{len(cells) + 1}]" if node.tag == "td" else node.tag)
    return "/".join(reversed(steps)) or "a"


def _columns(anchors: Sequence[_Anchor]) -> list[list[_Anchor]]:
    """Return the links in groups that have one place, and the same fixed parts of an address."""
    by_place: dict[tuple[str, bool], list[_Anchor]] = {}
    for anchor in anchors:
        # A card's picture and its title often stand alike.
        by_place.setdefault((anchor.place, bool(anchor.words)), []).append(anchor)
    columns: dict[tuple[object, frozenset[str]], list[_Anchor]] = {}
    for place, group in by_place.items():
        parts = {anchor: address_parts(anchor.url) for anchor in group}
        rows_by_part = Counter(part for part, _ in {(p, a.row) for a in group for p in parts[a]})
        row_count = len({anchor.row for anchor in group})
        fixed = {part for part, rows in rows_by_part.items() if rows > HALF * row_count}
        for anchor in group:
            columns.setdefault((place, frozenset(parts[anchor] & fixed)), []).append(anchor)
    return list(columns.values())
