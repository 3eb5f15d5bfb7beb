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
from deepwell.sites.routes.api.replies import Reply, json_in, names_total
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.reading.envelope import offers_next
from deepwell.sites.routes.submitting.submission import Submission

_START = regex(r"^\s*[{\[]", re.M)
_DEEPEST_LIST = 3
# Less of a page's text is a sample of code, and not its answer.
_LEAST_SHARE = 0.3


def json_shown(page: Page) -> Any:
    """Return the JSON of a page's one `<pre>` that has some, or None."""
    texts = (pre.text for pre in page.document.select("pre"))
    found = [json_in(text[start.start() :]) for text in texts if (start := _START.search(text))]
    found = [one for one in found if one is not None]
    return found[0] if len(found) == 1 else None


def _list_in(document: Any) -> str | None:
    """Return the place of a document's list of objects."""
    lists = {
        at: value
        for at, value in nodes(document)
        if isinstance(value, list) and len(keys_of(at)) <= _DEEPEST_LIST
        if not any(map(str.isdecimal, keys_of(at)))
    }
    has_content = any(lists.values())
    ranked = []
    for at, items in lists.items():
        is_named = bool(names.LIST.fullmatch(name_of(at)))
        # An empty list, such as one of warnings, is not the records if another list may be.
        if all(isinstance(item, dict) for item in items) and (items or is_named or not has_content):
            ranked.append((is_named, len(items), -len(keys_of(at)), at))
    return max(ranked)[-1] if ranked else None


def json_answer(page: Page, submission: Submission) -> str | None:
    """Return the place of the records, if a page is a JSON answer to a submission."""
    document = json_shown(page) if page.status < 400 else None
    if document is None or (place := _list_in(document)) is None:
        return None
    is_main = len(str(document)) >= _LEAST_SHARE * len(text_of(page.document))
    is_new = (
        submission.before
        and submission.navigated
        and json_shown(submission.before.page) != document
    )
    return place if is_main or (is_new and not value_at(document, place)) else None


@dataclass(frozen=True)
class JsonCapture:
    """One page of a JSON answer."""

    document: Document
    place: str
    """Where it has its list of objects."""
    received: int = 0
    """How many objects the earlier pages had."""

    @cached_property
    def body(self) -> Any:
        return json_shown(self.document.view.page)

    @property
    def items(self) -> Any:
        return value_at(self.body, self.place)

    @property
    def is_as_served(self) -> bool:
        """Return whether the server sent this JSON itself, so that no browser is needed."""
        served = self.document.as_served()
        return bool(served and json_shown(served.view.page) == self.body)

    @cached_property
    def _outer(self) -> Mapping[str, Any]:
        return leaves(self.body, self.place)

    @cached_property
    def total(self) -> ReportedTotal:
        named = (value for at, value in self._outer.items() if _is_total(at) and type(value) is int)
        counts = sorted({count for count in named if count >= len(self.items)})
        # A count that is this page's own says nothing of the list, where a larger one does.
        if len(counts) > 1 and counts[0] == len(self.items):
            del counts[0]
        return ReportedTotal(tuple(counts))

    @property
    def has_more(self) -> bool:
        """Return whether it has a flag, a link or a cursor for further records."""
        return offers_next(self._outer)

    def next_url(self) -> str | None:
        """Return its link to the next page, or else its own address with a counter raised."""
        here, served = self.document.url or "", self.document.served
        headers = Reply(served, "").tree["headers"] if served else {}
        for at, value in (*self._outer.items(), ("/next", headers.get("link next"))):
            is_named = any(map(names.NEXT.fullmatch, keys_of(at)[-2:]))
            if is_named and isinstance(value, str) and re.search("[/?]", value[:8]):
                return resolve_url(here, value)
        is_short = self.received + len(self.items) < (self.total.total or 0)
        return self._with_raised_counter(here) if is_short or self.has_more else None

    def _with_raised_counter(self, url: str) -> str | None:
        for at, value in self._outer.items():
            name = name_of(at)
            if type(value) is int and (names.PAGE.fullmatch(name) or names.OFFSET.fullmatch(name)):
                step = 1 if names.PAGE.fullmatch(name) else len(self.items)
                address = urlsplit(url)
                pairs = [pair for pair in parse_qsl(address.query, True) if pair[0] != name]
                return address._replace(query=urlencode([*pairs, (name, value + step)])).geturl()
        return None


def _is_total(pointer: str) -> bool:
    keys = keys_of(pointer)
    return len(keys) <= _DEEPEST_LIST and not any(map(str.isdecimal, keys)) and names_total(pointer)
