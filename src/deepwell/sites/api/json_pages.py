"""Reads a search that answers in JSON, bare or shown in a `<pre>`. Its objects are the records."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.urls import resolve_url, same_site
from deepwell.sites.completeness.findings import END, early_end, shown
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.result_page import End, ResultPage
from deepwell.sites.routes.api.object_pages import ObjectPages, flat_records, raw_record
from deepwell.sites.routes.api.pointers import keys_of, leaves, name_of, nodes, value_at
from deepwell.sites.routes.api.replies import Reply, json_in, names_total
from deepwell.sites.routes.reading.totals import ReportedTotal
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
    lists = [
        (bool(names.LIST.fullmatch(name_of(at))), len(value), -len(keys_of(at)), at)
        for at, value in nodes(document)
        if isinstance(value, list) and len(keys_of(at)) <= _DEEPEST_LIST
        if all(isinstance(item, dict) for item in value)
        and not any(map(str.isdecimal, keys_of(at)))
    ]
    return max(lists)[-1] if lists else None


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


class JsonPages:
    """The pages of one query, from the navigator's page on."""

    def __init__(self, navigator: Navigator, submission: Submission, place: str) -> None:
        self._navigator, self._place = navigator, place
        self._pages = ObjectPages(submission.trace.constraints)
        served = submission.served
        if served and json_shown(served.shown_page(navigator.session.url)) == json_shown(
            navigator.view.page
        ):
            submission.trace.served_as_drawn, submission.trace.paging = True, "http"
            navigator.set_response(served)

    def first(self) -> ResultPage | End:
        page = self._page()
        if page.rows:
            return page
        if page.evidence.total.total:
            return End((early_end("The site's reply counts records, but has none."),))
        return End((shown("whole", END, "the site's reply has no records"),))

    def next(self, counts: Counts) -> ResultPage | End:
        here, url = self._navigator.view.page.url or "", self._next_url(counts)
        if not url or not same_site(url, here):
            has_more = url or any(
                v and names.HAS_MORE.fullmatch(name_of(at)) for at, v in self._outer.items()
            )
            message = "The reply says that there are more records, but gives no way to them."
            return End((early_end(message),) * bool(has_more))
        self._navigator.send(Request(url), here)
        raise_for_status(self._navigator.view.page)
        page = self._page()
        is_repeat = page.evidence.repeats.count
        repeated = early_end(f"Page {counts.pages + 1} only repeats records.")
        return page if page.rows else End((repeated,) * bool(is_repeat))

    def _page(self) -> ResultPage:
        page = self._navigator.view.page
        document = json_shown(page)
        if not isinstance(items := value_at(document, self._place), list):
            raise SiteError(f"{page.url} is not a page of the same list. Try again later.")
        self._outer = leaves(document, self._place)
        named = (v for at, v in self._outer.items() if _is_total(at) and type(v) is int)
        counts = sorted({count for count in named if count >= len(items)})
        # A count that is this page's own says nothing of the list, where a larger one does.
        total = ReportedTotal(tuple(counts[counts[:1] == [len(items)] and len(counts) > 1 :]))
        return self._pages.page(
            items, flat_records(items), list(map(raw_record, items)), total, page.url
        )

    def _next_url(self, counts: Counts) -> str | None:
        """Return the reply's link to its next page, or else its address with a counter raised."""
        here, response = self._navigator.view.page.url or "", self._navigator.response
        headers = Reply(response, "").tree["headers"] if response else {}
        for at, value in (*self._outer.items(), ("/next", headers.get("link next"))):
            is_named = any(map(names.NEXT.fullmatch, keys_of(at)[-2:]))
            if is_named and isinstance(value, str) and re.search("[/?]", value[:8]):
                return resolve_url(here, value)
        has_more = any(
            v is True and names.HAS_MORE.fullmatch(name_of(at)) for at, v in self._outer.items()
        )
        for at, value in self._outer.items() if counts.expects_more or has_more else ():
            name = name_of(at)
            if type(value) is int and (names.PAGE.fullmatch(name) or names.OFFSET.fullmatch(name)):
                step = 1 if names.PAGE.fullmatch(name) else counts.last_page_size
                address = urlsplit(here)
                pairs = [pair for pair in parse_qsl(address.query, True) if pair[0] != name]
                return address._replace(query=urlencode([*pairs, (name, value + step)])).geturl()
        return None


def _is_total(pointer: str) -> bool:
    keys = keys_of(pointer)
    return len(keys) <= _DEEPEST_LIST and not any(map(str.isdecimal, keys)) and names_total(pointer)
