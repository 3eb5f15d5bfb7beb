"""Reads what a JSON reply says of itself, outside its records: that it failed, or has more."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import unquote, urlsplit

from deepwell.errors import DeepwellError, FetchError, SiteError
from deepwell.fetching.browser.traffic import Exchange
from deepwell.fetching.messages import Request, Response, status_message
from deepwell.language import replies as names
from deepwell.pages.page import Page
from deepwell.pages.urls import same_site
from deepwell.sites.routes.api.pointers import as_text, name_of
from deepwell.sites.routes.api.replies import json_in
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.submitting.submission import carries

_DEEPEST_MEMBER = 4
_LONGEST_QUOTE = 200
_REFUSALS = (401, 403, 429)


def failure_in(reply: Any) -> str | None:
    """Return the start of a reply that reports a failure, or None if it reports none."""
    members = reply.items() if isinstance(reply, dict) else ()
    if any(_reports_failure(name, value) for name, value in members):
        return json.dumps(reply, ensure_ascii=False)[:_LONGEST_QUOTE]
    return None


def _reports_failure(name: str, value: Any) -> bool:
    if names.ERROR.fullmatch(name):
        return bool(value) and value != "0"
    if names.SUCCESS.fullmatch(name):
        return value is not None and not value
    return bool(names.STATUS.fullmatch(name) and names.FAILED.fullmatch(as_text(value)))


def promises_more(reply: Any, depth: int = 1) -> bool:
    """Return whether a reply has a flag such as `has_more` that is true."""
    if not isinstance(reply, dict) or depth > _DEEPEST_MEMBER:
        return False
    return any(
        (value is True and names.SAYS_MORE.fullmatch(name)) or promises_more(value, depth + 1)
        for name, value in reply.items()
    )


def offers_next(outer_values: Mapping[str, Any]) -> bool:
    """Return whether a reply has a flag, a link or a cursor for a next page, given its leaves."""
    return any(_offers_next(name_of(at), value) for at, value in outer_values.items())


def _offers_next(name: str, value: Any) -> bool:
    if value is False:
        return bool(names.END_FLAG.fullmatch(name))
    if value is True and names.MORE_FLAG.fullmatch(name):
        return True
    return bool(value and names.HAS_MORE.fullmatch(name))


def raise_for_failed_search(document: Document, values: Sequence[str]) -> None:
    """Raise if a script's request for these values failed, on any host, and none was answered."""
    scripted = [
        exchange
        for exchange in document.exchanges
        if not exchange.navigation and not _reports_visit(exchange.request, document.url or "")
    ]
    own = [exchange for exchange in scripted if carries([exchange.request], values)]
    pages = [exchange.request for exchange in document.exchanges if exchange.navigation]
    # An option may be sent as an id, which nothing here knows.
    if not own and not carries(pages, values):
        own = scripted
    errors = [_error_of(exchange, scripted) for exchange in own]
    replies = [e.response for e, error in zip(own, errors, strict=True) if e.response and not error]
    if not any(map(_has_content, replies)) and (error := next(filter(None, errors[::-1]), None)):
        raise error


def _reports_visit(request: Request, page_url: str) -> bool:
    """Return whether a request tells another site the page's address, as counters of visits do."""
    sent = unquote(urlsplit(request.url).query + request.body.decode(errors="replace"))
    return not same_site(request.url, page_url) and page_url.partition("?")[0] in sent


def _error_of(exchange: Exchange, others: Sequence[Exchange]) -> DeepwellError | None:
    response = exchange.response
    if not response:
        return exchange.error
    if response.status >= 400:
        return FetchError(status_message(response.url, response.status))
    if response.is_redirect and any(_is_login(other.response) for other in others):
        return SiteError(
            "The site sends the search to a login page. Sign in with `deepwell login URL`, or "
            "give a fresh --session file."
        )
    if failure := failure_in(json_in(response.body)):
        return SiteError(f"The site's reply reports a fault: {failure} Try again later.")
    return None


def _has_content(response: Response) -> bool:
    is_markup = response.status == 200 and b"</" in response.body and not _is_login(response)
    return is_markup or json_in(response.body) is not None


def _is_login(response: Response | None) -> bool:
    return bool(response and Page(response.body).document.select("input[type=password i]"))


def raise_for_failed_reply(responses: Sequence[Response], page_number: int) -> None:
    """Raise if the last reply to the request for a later page reports a failure."""
    missing = f"Page {page_number} is missing."
    for response in responses[-1:]:
        if response.status >= 500 or response.status in _REFUSALS:
            raise SiteError(f"{missing} {status_message(response.url, response.status)}")
        if failure := failure_in(json_in(response.body)):
            raise SiteError(
                f"{missing} The site's reply reports a fault: {failure} Try again later."
            )


def json_replies(responses: Iterable[Response]) -> list[Any]:
    """Return the JSON of those responses that have some."""
    return list(filter(None, (json_in(response.body) for response in responses)))
