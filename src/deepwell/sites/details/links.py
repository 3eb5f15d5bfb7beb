"""Finds the links of a row that may lead to its record's page, and leaves out any that may act."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from mimetypes import guess_type
from urllib.parse import urldefrag, urlsplit

from deepwell.errors import UsageError, suggest
from deepwell.language import actions
from deepwell.language.matching import match_key, split_identifiers
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import resolve_url, same_site
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.safety import (
    is_action_link,
    is_unsafe_label,
    is_unsafe_url,
    link_labels,
    may_be_command,
)

# A longer text is a title, which may have any verb.
_MOST_WORDS_OF_A_COMMAND = 2
_ROWS_COMPARED = 20


@dataclass(frozen=True)
class RowLink:
    """A link of a row that is safe to open."""

    url: str
    kind: str
    """What it has in common with the same link of other rows: its field, or else its place."""


@dataclass(frozen=True)
class _Anchor:
    """An `<a>` that leads to another page."""

    element: Element
    text: str
    url: str

    @property
    def first_word(self) -> str:
        return self.text.partition(" ")[0]


def link_of(listed: PageRecords, index: int, follow: str | None) -> str | None:
    """Return the address in the `follow` field or the link around it, else the likeliest link."""
    links = RowLinks(listed)
    if follow:
        return links.in_field(index, follow)
    return next((link.url for link in links.of(index)), None)


class RowLinks:
    """Judges the links of one page's rows by comparing the rows.

    A link whose text changes from row to row shows a value, and so leads to something. One whose
    text stays may be a command. If `is_strict`, such a link counts only if it says "View" or the
    like, and a link to another site does not count at all. A text that has one of the `asked`
    values is a value, even if every row has it.
    """

    def __init__(
        self, listed: PageRecords, asked: Sequence[str] = (), *, is_strict: bool = False
    ) -> None:
        self._listed = listed
        self._asked = list(filter(None, map(match_key, asked)))
        self._base = listed.view.page.base_url
        self._is_strict = is_strict
        rows = [self._anchors(span) for span in listed.spans[:_ROWS_COMPARED]]
        self._row_count = len(rows)
        # Each of these counts the rows that have a thing.
        self._texts = Counter(text for row in rows for text in {one.text for one in row})
        self._verbs = Counter(word for row in rows for word in {one.first_word for one in row})
        self._urls = Counter(url for row in rows for url in {one.url for one in row})

    def of(self, index: int) -> list[RowLink]:
        """Return a row's links that may lead to its record's page, the likeliest first."""
        anchors = self._anchors(self._listed.spans[index])
        acting = {anchor.url for anchor in anchors if self._acts(anchor)}
        safe = [one for one in anchors if one.url not in acting and self._may_open(one)]
        # Rows may share a category or an author, but not their own page.
        safe.sort(key=lambda one: (self._urls[one.url] > 1, not self._shows_value(one)))
        urls = dict.fromkeys(anchor.url for anchor in safe)
        return [
            RowLink(url, self._field_with(url, index) or f"link {place}")
            for place, url in enumerate(urls, 1)
        ]

    def in_field(self, index: int, name: str) -> str | None:
        """Return the address that a row's field holds or links to, unless it acts."""
        record = self._listed.records[index]
        if name not in record:
            raise UsageError(
                f"There is no field '{name}' to follow. {suggest(name, record, 'fields')}"
            )
        value = record[name]
        if isinstance(value, str) and (url := resolve_url("", value)):
            same = [one for one in self._anchors(self._listed.spans[index]) if one.url == url]
            return None if is_unsafe_url(url, self._base) or any(map(self._acts, same)) else url
        anchors = self._anchors(self._listed.field_nodes[index][name])
        return next((anchor.url for anchor in anchors if not self._acts(anchor)), None)

    def refused(self, index: int) -> str | None:
        """Return the address of a link that looks like the record's own, but may act."""
        anchors = self._anchors(self._listed.spans[index])
        return next(
            (one.url for one in anchors if self._shows_value(one) and self._acts(one)), None
        )

    def _anchors(self, nodes: Sequence[Node]) -> list[_Anchor]:
        """Return the links around and within some nodes."""
        around = filter(None, (node.closest("a[href]") for node in nodes))
        within = (link for node in nodes for link in node.select("a[href]"))
        anchors = []
        for link in (*around, *within):
            href = (link.attr("href") or "").strip()
            if not href.startswith("#") and (url := resolve_url(self._base, href)):
                anchors.append(_Anchor(link, text_of(link), url))
        return anchors

    def _acts(self, anchor: _Anchor) -> bool:
        """Return whether a link changes something. One title among others may be "Stop notice"."""
        text = anchor.text
        is_short = len(text.split()) <= _MOST_WORDS_OF_A_COMMAND
        has_verb = is_unsafe_label(text) or actions.SWITCHES.match(text)
        recurs = self._verbs[anchor.first_word] >= min(self._row_count, 2) or " " not in text
        if is_short and has_verb and recurs:
            return True
        return is_action_link(anchor.element, anchor.url, self._base)

    def _may_open(self, anchor: _Anchor) -> bool:
        if _is_file(anchor.url) or (self._is_strict and not same_site(anchor.url, self._base)):
            return False
        if self._shows_value(anchor):
            return True
        if may_be_command(anchor.element, anchor.url, self._base):
            return False
        # A lone row has no other to show that its text is a value.
        return not self._is_strict or self._row_count == 1 or _says_view(anchor)

    def _shows_value(self, anchor: _Anchor) -> bool:
        text = anchor.text
        if any(f" {value} " in f" {match_key(text)} " for value in self._asked):
            return True
        if self._row_count == 1:
            return len(text.split()) > _MOST_WORDS_OF_A_COMMAND or any(map(str.isdigit, text))
        is_in_most_rows = 2 * self._texts[text] > self._row_count
        return bool(text) and not is_in_most_rows

    def _field_with(self, url: str, index: int) -> str | None:
        names = self._listed.records[index]
        return next((name for name in names if self.in_field(index, name) == url), None)


def _says_view(anchor: _Anchor) -> bool:
    address = urlsplit(urldefrag(anchor.url).url)
    words = split_identifiers(address.path, address.query)
    return actions.OPENS_RECORD.search(*link_labels(anchor.element), words)


def _is_file(url: str) -> bool:
    """Return whether an address ends in the extension of a PDF file or a picture."""
    kind = guess_type(urlsplit(url).path)[0] or ""
    return kind == "application/pdf" or kind.startswith("image/")
