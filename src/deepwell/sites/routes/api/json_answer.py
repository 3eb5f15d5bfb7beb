"""Reads a search that answers in JSON, bare or shown in a `<pre>`. Its objects are the records."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.urls import resolve_url
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.api.pointers import keys_of, leaves, name_of, nodes, value_at
from deepwell.sites.routes.api.replies import header_values, json_in, names_total
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.reading.envelope import offers_next
from deepwell.sites.routes.submitting.submission import Submission

_START = regex(r"^\s*[{\[]", re.M)
_COUNT = regex(r"[0-9]{1,15}")
_DEEPEST_LIST = 3
# Less of a page's text is a sample of code, and not its answer.
_LEAST_SHARE = 0.3


def json_shown(page: Page) -> Any:
    """Return the JSON of a page's one `<pre>` that has some, or None."""
    texts = (pre.text for pre in page.document.select("pre"))
    sources = (text[start.start() :] for text in texts if (start := _START.search(text)))
    found = [json_in(source, keeps_digits=True) for source in sources]
    found = [one for one in found if one is not None]
    return found[0] if len(found) == 1 else None


def lists_in(document: Any) -> dict[str, list[Any]]:
    """Return the lists of objects in a document that may be its records, by their places."""
    lists = {
        at: value
        for at, value in nodes(document)
        if isinstance(value, list) and len(keys_of(at)) <= _DEEPEST_LIST
        if not any(map(str.isdecimal, keys_of(at)))
    }
    objects = {
        at: items
        for at, items in lists.items()
        if all(isinstance(item, dict) for item in items)
        if items or names.LIST.fullmatch(name_of(at)) or not _has_rows_of_values(lists)
    }
    likely = {at: v for at, v in objects.items() if not names.NO_RECORDS.fullmatch(name_of(at))}
    return likely or objects


def _has_rows_of_values(lists: dict[str, list[Any]]) -> bool:
    """Return whether some list has items that are no objects, and that may be the answer."""
    return any(not isinstance(item, dict) for items in lists.values() for item in items)


def is_json_answer(page: Page, submission: Submission) -> bool:
    """Return whether a page is a JSON answer to a submission."""
    document = json_shown(page) if page.status < 400 else None
    if document is None or not (lists := lists_in(document)):
        return False
    is_main = len(str(document)) >= _LEAST_SHARE * len(text_of(page.document))
    is_new = (
        submission.before
        and submission.navigated
        and json_shown(submission.before.page) != document
    )
    return is_main or bool(is_new and not all(lists.values()))


def is_link(value: Any) -> bool:
    return isinstance(value, str) and bool(re.match(r"https?://|[/?]", value))


@dataclass(frozen=True)
class JsonCapture:
    """One page of a JSON answer."""

    document: Document
    place: str
    """Where it has its list of objects."""
    received: int = 0
    """How many objects the earlier pages had."""
    omits_list: bool = False
    """Whether it has nothing at `place`, which is how its site says that there are no records."""

    @cached_property
    def body(self) -> Any:
        return json_shown(self.document.view.page)

    @property
    def items(self) -> Any:
        return [] if self.omits_list else value_at(self.body, self.place)

    @property
    def count(self) -> int:
        """Return how many objects there have been, with its own."""
        return self.received + len(self.items)

    @property
    def has_all(self) -> bool:
        """Return whether as many objects have come as it counts."""
        return self.count == self.total.total

    @property
    def is_as_served(self) -> bool:
        """Return whether the server sent this JSON itself, so that no browser is needed."""
        served = self.document.as_served()
        return bool(served and json_shown(served.view.page) == self.body)

    @cached_property
    def outer(self) -> Mapping[str, Any]:
        """Its values outside the list, by pointer."""
        return leaves(self.body, self.place)

    @cached_property
    def _headers(self) -> Mapping[str, str]:
        served = self.document.served
        return header_values(served) if served else {}

    @cached_property
    def counts(self) -> dict[str, int]:
        """The numbers that are named like a total, by their pointers or their headers' names."""
        named = {at: value for at, value in self.outer.items() if _is_total(at, value)}
        named |= {name: text for name, text in self._headers.items() if is_total_header(name)}
        return {at: int(value) for at, value in named.items() if _COUNT.fullmatch(str(value))}

    def _number_named(self, name: re.Pattern[str]) -> int | None:
        found = (value for at, value in self.outer.items() if name.fullmatch(keys_of(at)[-1]))
        return next((value for value in found if type(value) is int), None)

    @property
    def _has_later_page(self) -> bool:
        """Return whether it has no total, and counts more pages than its own number."""
        pages, own = self._number_named(names.PAGE_COUNT), self._number_named(names.PAGE)
        if self.total.totals or not pages or not self.items:
            return False
        if own is None:
            return pages > 1 and not self.received
        return own < pages and pages > 1

    def texts_beside(self, pointer: str) -> list[str]:
        """Return the texts that label a link in a list of links, such as its relation."""
        holder = pointer.rpartition("/")[0]
        members = value_at(self.body, holder) if holder[-1:].isdecimal() else None
        values = members.values() if isinstance(members, dict) else ()
        return [value for value in values if isinstance(value, str) and not is_link(value)]

    @cached_property
    def total(self) -> ReportedTotal:
        counts = sorted({count for count in self.counts.values() if count >= len(self.items)})
        # A count that is this page's own says nothing of the list, where a larger one does.
        if len(counts) > 1 and counts[0] == len(self.items):
            del counts[0]
        return ReportedTotal(tuple(counts))

    @property
    def has_more(self) -> bool:
        """Return whether it has a flag, a link, a cursor or a page count for further records."""
        return offers_next(self.outer) or self._has_later_page

    @cached_property
    def link(self) -> str | None:
        """Return its link to the next page, if it has one."""
        for at, value in (*self.outer.items(), ("/next", self._headers.get("link next"))):
            is_named = any(map(names.NEXT.fullmatch, [*keys_of(at)[-2:], *self.texts_beside(at)]))
            if is_named and isinstance(value, str) and re.search("[/?]", value[:8]):
                return resolve_url(self.document.url or "", value)
        return None

    def next_url(self) -> str | None:
        """Return its link to the next page, or else its own address with a counter raised."""
        is_short = self.count < (self.total.total or 0)
        if self.link or not (is_short or self.has_more):
            return self.link
        return self._with_raised_counter(self.document.url or "")

    def _with_raised_counter(self, url: str) -> str | None:
        for at, value in self.outer.items():
            name = name_of(at)
            if type(value) is int and (names.PAGE.fullmatch(name) or names.OFFSET.fullmatch(name)):
                step = 1 if names.PAGE.fullmatch(name) else len(self.items)
                address = urlsplit(url)
                pairs = [pair for pair in parse_qsl(address.query, True) if pair[0] != name]
                return address._replace(query=urlencode([*pairs, (name, value + step)])).geturl()
        return None


def is_total_header(name: str) -> bool:
    return "total" in name and bool(names.TOTAL.fullmatch(name)) and not names.MEASURE.search(name)


def _is_total(pointer: str, value: Any) -> bool:
    keys = keys_of(pointer)
    if isinstance(value, str) and names.MEASURE.search(name_of(pointer)):
        return False
    return len(keys) <= _DEEPEST_LIST and not any(map(str.isdecimal, keys)) and names_total(pointer)
