"""Classifies a page with no records: a true "no results", a login, a block or a fault."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from deepwell.errors import SiteError
from deepwell.fetching.messages import status_message
from deepwell.language import messages
from deepwell.language.messages import says_no_results
from deepwell.pages.text import text_of
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.submitting.submission import refusal_message

_ALERTS = (
    "[role=alert]:not([class*=success i], [class*=info i]), [class*=error i], [class*=invalid i], "
    "[class*=danger i], [id*=error i]"
)
_CHALLENGES = "[class*=captcha i], [id*=captcha i], [class*=turnstile], [id^=challenge-]"
_LONGEST_MESSAGE = 300


@dataclass(frozen=True)
class PageStatus:
    """The reason why a page has no records."""

    kind: Literal["empty", "login", "blocked", "refused", "alert", "too broad", "failed"]
    """An `alert` is set as an error, in words that are not known."""
    message: str


def classify_page(
    view: VisiblePage, before: VisiblePage | None, skipping: Collection[Node] = ()
) -> PageStatus | None:
    """Return what a page with no records says. Text that was on the page `before` is ignored."""
    page = view.page
    known = before.all_lines if before else frozenset()
    lines = [
        line for line in view.lines(skipping) if line not in known and len(line) <= _LONGEST_MESSAGE
    ]

    def saying(pattern: re.Pattern[str]) -> str | None:
        return next((line for line in lines if pattern.search(line.casefold())), None)

    def gained(selector: str) -> bool:
        return _shows_any(view, selector) and not (before and _shows_any(before, selector))

    empty = next((line for line in lines if says_no_results(line)), None)
    signed_out = saying(messages.SIGNED_OUT)
    if page.status == 401 or (not empty and (signed_out or gained("input[type=password i]"))):
        said = f' ("{signed_out}")' if signed_out else ""
        return PageStatus(
            "login",
            f"The site shows a login page{said}. Sign in with `deepwell login URL`, "
            "or give a fresh --session file.",
        )
    if not empty and ((blocked := saying(messages.BLOCKED)) or gained(_CHALLENGES)):
        return PageStatus(
            "blocked",
            f'The site blocks the query ("{blocked or "CAPTCHA"}"). deepwell does not get around '
            "that: wait, lower --rate, or ask the site's owner.",
        )
    if not empty and (broad := saying(messages.TOO_BROAD)):
        return PageStatus("too broad", refusal_message(broad))
    alert = next((text for text in alerts_of(view) if text in lines and text != empty), None)
    failure, complaint = saying(messages.FAILED), saying(messages.COMPLAINT)
    # "No results. Please enter other words" is advice, unless it is set as an error.
    if page.status < 500 and complaint and (not empty or alert == complaint):
        return PageStatus("refused", refusal_message(complaint))
    if alert and not empty and not failure:
        return PageStatus("alert" if page.status < 400 else "refused", refusal_message(alert))
    if empty and (page.status < 400 or page.status == 404) and not (alert and alert == failure):
        return PageStatus("empty", empty)
    if page.status >= 400:
        return PageStatus("failed", status_message(page.url, page.status))
    return (
        PageStatus("failed", f'The site reports a fault: "{failure}". Try again later.')
        if failure
        else None
    )


def alerts_of(view: VisiblePage) -> list[str]:
    """Return the texts in view that are set as errors."""
    return [text_of(it) for it in view.page.document.select(_ALERTS) if view.shows(it)]


def _shows_any(view: VisiblePage, selector: str) -> bool:
    return any(view.shows(element) for element in view.page.document.select(selector))


def raise_for_block(view: VisiblePage) -> None:
    """Fail if the page has no search form because it is a login or block page."""
    status = classify_page(view, None)
    if status and status.kind in ("login", "blocked"):
        raise SiteError(status.message)
