"""Reads a record's own page, with which some sites answer a single match."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote_plus, urlsplit

from deepwell.language import forms, messages
from deepwell.language.matching import match_key, name_words
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.identity.record_id import fingerprints_of
from deepwell.sites.repair.digested import kind_of
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.wrappers import Wrapper
from deepwell.wrappers.values.types import convert

_FEWEST_PROPERTIES = 2
_LONGEST_CAPTION = 40
_CAPTIONED_LINE = regex(rf"([^:|\d]{{2,{_LONGEST_CAPTION}}}): (.+)")
_TITLE_FIELDS = ("title", "name", "subject")


class RecordPage:
    """A page that may be about one record. `words` were searched for, as match keys."""

    def __init__(self, view: VisiblePage, before: VisiblePage | None, words: Sequence[str]) -> None:
        self._view = view
        self._words = words
        self._known = before.all_lines if before else frozenset()
        headings = map(text_of, filter(view.shows, view.page.document.select("h1, h2, h3")))
        self._heading = next((text for text in headings if text and text not in self._known), "")
        # A page of results has the query in its address. A record's own page has a name or an id.
        asked = match_key(unquote_plus(urlsplit(view.page.url or "").query))
        self._has_own_address = not any(word in asked for word in words)

    @property
    def is_named(self) -> bool:
        """Return whether it is headed by what was searched for, and not as a search."""
        heading = match_key(self._heading)
        has_words = bool(self._words) and all(word in heading for word in self._words)
        return has_words and not messages.ABOUT_SEARCHING.search(heading)

    @property
    def seems_one(self) -> bool:
        """Return whether its heading and address are those of a record, whatever it shows."""
        return self.is_named and self._has_own_address and not self._is_list()

    def read(self, wrapper: Wrapper | None) -> PageRecords | None:
        """Return its record, in the fields of a list's wrapper, or None if it is no such page."""
        if not self._words or messages.ABOUT_SEARCHING.search(match_key(self._heading)):
            return None
        pairs = list(self._properties())
        repeated = Counter(name for name, _ in pairs)
        facts = {name: value for name, value in pairs if repeated[name] == 1}
        # A summary of the query has captions too, but only the asked values and "Any".
        own = [v for v in facts.values() if not forms.ANY.fullmatch(v) and not self._is_asked(v)]
        text = match_key(" ".join(facts.values()))
        is_found = self.is_named or (self._has_own_address and all(w in text for w in self._words))
        if len(own) < _FEWEST_PROPERTIES or not is_found or self._is_list():
            return None
        record = self._in_fields(facts, wrapper) if wrapper else self._as_shown(facts)
        root = self._view.page.document.select_one("main, body")
        if not record or not root:
            return None
        spans: list[list[Node]] = [[root]]
        prints = fingerprints_of([record], spans, (), self._view.page.url)
        nodes = [dict.fromkeys(record, spans[0])]
        return PageRecords(self._view, [record], spans, nodes, prints, is_last=True)

    def _is_asked(self, value: str) -> bool:
        return set(match_key(value).split()) <= set(self._words)

    def _is_list(self) -> bool:
        total = read_stated(self._view.lines(), 2, self._known).total
        return bool(total or (not self._has_own_address and next_step(self._view)))

    def _properties(self) -> Iterator[tuple[str, str]]:
        """Yield each caption, as a field name, with its value."""
        view, pairs = self._view, []
        for row in filter(view.shows, view.page.document.select("tr, dt")):
            cells = [node for node in row.children if isinstance(node, Element)]
            if row.tag == "dt":
                cells = [row, *[n for n in row.next_siblings if isinstance(n, Element)][:1]]
            if len(cells) == 2 and cells[1].tag in ("td", "dd") and _is_caption(cells[0]):
                pairs.append((text_of(cells[0]), text_of(cells[1])))
        lines = (line for line in view.lines() if line not in self._known)
        pairs += [(m[1], m[2]) for m in map(_CAPTIONED_LINE.fullmatch, lines) if m]
        for caption, value in pairs:
            if value and len(caption) <= _LONGEST_CAPTION and (words := name_words(caption)):
                yield "_".join(words), value

    def _as_shown(self, facts: dict[str, str]) -> Record:
        is_new = self._heading and self._heading not in facts.values()
        return {"title": self._heading} | facts if is_new else dict(facts)

    def _in_fields(self, facts: dict[str, str], wrapper: Wrapper) -> Record | None:
        """Return the facts under the list's field names, if they fill most of them."""
        links = [
            name for each in wrapper.examples for name, v in each.items() if kind_of(v) == "link"
        ]
        record: Record = {}
        for field in wrapper.fields:
            words = set(name_words(field.name))
            near = [name for name in facts if words <= set(name.split("_"))]
            value = facts.get(field.name) or (facts[near[0]] if len(near) == 1 else None)
            if not value and field.name in _TITLE_FIELDS:
                value = self._heading or None
            if field.name in links:
                value = self._view.page.url if field.name == links[0] else None
            record[field.name] = value
            if value and field.type != "text":
                with suppress(ValueError):
                    record[field.name] = convert(value, field, self._view.page.base_url)
            if field.repeated:
                record[field.name] = [record[field.name]] * bool(value)
        return record if 2 * sum(map(bool, record.values())) > len(record) else None


def _is_caption(cell: Element) -> bool:
    is_marked = cell.tag in ("th", "dt") or cell.select_one("b, strong, label") is not None
    return is_marked or text_of(cell).endswith(":")
