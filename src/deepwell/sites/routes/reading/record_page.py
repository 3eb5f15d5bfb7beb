"""Reads a record's own page, with which some sites answer a single match."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote_plus, urlsplit

from deepwell.language import forms, messages
from deepwell.language.matching import match_key, name_words
from deepwell.pages.text import collapse_whitespace, text_of
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.evidence.agreement import agreement
from deepwell.sites.identity.record_id import id_of_own_page
from deepwell.sites.repair.digested import kind_of
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.totals import read_stated
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.wrappers import Wrapper
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.record_pages.marked_values import marked_values
from deepwell.wrappers.values.types import convert

_FEWEST_PROPERTIES = 2
_TITLE_FIELDS = ("title", "name", "subject")
_ADDRESS = "its address"

Captions = Mapping[str, str]
"""For a field of the list, the place on a record's own page that has its value."""


class RecordPage:
    """A page that may be about one record."""

    def __init__(self, view: VisiblePage, submission: Submission) -> None:
        self._view = view
        self._constraints = submission.constraints
        self._words = submission.words
        self._asked = set(match_key(" ".join(submission.sent_values)).split())
        self._known = submission.before.all_lines if submission.before else frozenset()
        headings = map(text_of, filter(view.shows, view.page.document.select("h1, h2, h3")))
        self._headings = [text for text in headings if text and text not in self._known]
        self._heading = next(iter(self._headings), "")
        # A page of results has the query in its address. A record's own page has a name or an id.
        query = match_key(unquote_plus(urlsplit(view.page.url or "").query))
        values = self._words or list(map(match_key, submission.sent_values))
        self._has_own_address = not any(value in query for value in values)

    @cached_property
    def properties(self) -> dict[str, str]:
        """Return each value that has a caption of its own, by that caption as a field name."""
        pairs = list(self._captioned_values())
        repeated = Counter(name for name, _ in pairs)
        return {name: value for name, value in pairs if repeated[name] == 1}

    @property
    def has_properties(self) -> bool:
        """Return whether it says more of something than a summary of the query would."""
        values = self.properties.values()
        own = [v for v in values if not forms.ANY.fullmatch(v) and not self._is_asked(v)]
        return len(own) >= _FEWEST_PROPERTIES

    @property
    def is_record(self) -> bool:
        """Return whether it has the properties of one record that meets the query."""
        if not self._constraints or messages.ABOUT_SEARCHING.search(match_key(self._heading)):
            return False
        is_found = self._is_named(self._heading) or (self._has_own_address and self._meets_query())
        return is_found and self.has_properties and not self._is_list()

    @property
    def seems_one(self) -> bool:
        """Return whether its heading and address are those of a record, whatever it shows."""
        return self._is_named(self._heading) and self._has_own_address and not self._is_list()

    def _is_named(self, heading: str) -> bool:
        """Return whether a heading has what was searched for, and is not that of a search."""
        text = match_key(heading)
        has_words = bool(self._words) and all(word in text for word in self._words)
        return has_words and not messages.ABOUT_SEARCHING.search(text)

    def _meets_query(self) -> bool:
        text = match_key(" ".join([*self._headings, *self.properties.values()]))
        if self._words:
            return all(word in text for word in self._words)
        found = [agreement(each, [dict(self.properties)], [text]) for each in self._constraints]
        return not any(each.contrary for each in found)

    def _is_asked(self, value: str) -> bool:
        return set(match_key(value).split()) <= self._asked

    def _is_list(self) -> bool:
        total = read_stated(self._view.lines(), 2, self._known).total
        return bool(total or (not self._has_own_address and next_step(self._view)))

    def _captioned_values(self) -> Iterator[tuple[str, str]]:
        for value in marked_values(self._view.page):
            caption, text = value.caption, collapse_whitespace(value.text)
            is_old = f"{caption.text}: {text}" in self._known
            words = name_words(caption.text)
            if words and not is_old and self._view.shows(caption.holder.element):
                yield "_".join(words), text

    @cached_property
    def _places(self) -> dict[str, str]:
        """Return all that could be a field's value. No caption has a space in its name."""
        headings = {f"heading {at}": text for at, text in enumerate(self._headings)}
        return {**self.properties, **headings, _ADDRESS: self._view.page.url or ""}

    def captions_of(self, record: Record) -> Captions:
        """Return where this page shows each value of its record, which is known from the list."""
        captions = {}
        for name, value in record.items():
            places = [place for place, shown in self._places.items() if shown == value]
            if places:
                captions[name] = name if name in places else places[0]
        return captions

    def captions_by_name(self, wrapper: Wrapper) -> Captions:
        """Return the places that the names of a wrapper's fields point to."""
        examples = (pair for example in wrapper.examples for pair in example.items())
        links = [name for name, value in examples if kind_of(value) == "link"]
        # Any other heading may only say what kind of page this is.
        named = [f"heading {at}" for at, text in enumerate(self._headings) if self._is_named(text)]
        captions = dict.fromkeys(links[:1], _ADDRESS)
        for name in (name for name in wrapper.field_names if name not in links):
            near = [key for key in self.properties if set(name_words(name)) <= set(key.split("_"))]
            if name in self.properties:
                captions[name] = name
            elif len(near) == 1:
                captions[name] = near[0]
            elif name in _TITLE_FIELDS and named:
                captions[name] = named[0]
        return captions

    def read(self, wrapper: Wrapper | None, captions: Captions | None = None) -> PageRecords:
        """Return its record in the fields of a list's wrapper, or as shown if there is none."""
        record: Record = dict(self.properties)
        if wrapper:
            captions = {**self.captions_by_name(wrapper), **(captions or {})}
            record = {
                field.name: self._typed(self._places.get(captions.get(field.name, "")), field)
                for field in wrapper.fields
            }
        elif self._heading and self._heading not in record.values():
            record = {"title": self._heading} | record
        page = self._view.page
        spans: list[list[Node]] = [[*page.document.select("main, body")[-1:]]]
        ids = [id_of_own_page(record, page.url or "")]
        nodes = [dict.fromkeys(record, spans[0])]
        return PageRecords(self._view, [record], spans, nodes, ids, is_last=True)

    def _typed(self, text: str | None, field: Field) -> object:
        value: object = text
        if text and field.type != "text":
            with suppress(ValueError):
                value = convert(text, field, self._view.page.base_url)
        if field.repeated:
            return [value] if text else []
        return value


def lacks_title(record: Record) -> bool:
    return any(name in record and not record[name] for name in _TITLE_FIELDS)


def is_mostly_filled(record: Record) -> bool:
    return 2 * sum(map(bool, record.values())) > len(record)
