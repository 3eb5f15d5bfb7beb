"""Converts other libraries' responses to pages, by duck typing, so none is imported."""

from inspect import iscoroutinefunction
from typing import Any

from deepwell.errors import UsageError
from deepwell.pages.page import Page, charset_of


def as_page(thing: Any) -> Page:
    """Return a `Page` from markup, a Scrapy, httpx or requests response, or a Playwright page."""
    if isinstance(thing, Page):
        return thing
    if isinstance(thing, bytes) or (isinstance(thing, str) and "<" in thing):
        return Page(thing)
    url, content = str(getattr(thing, "url", "")), getattr(thing, "content", None)
    if iscoroutinefunction(content):
        raise UsageError("For an async page, give Page(await page.content(), url=page.url).")
    if callable(content):
        return Page(content(), url, url, scripted=True)
    if isinstance(content, bytes):
        return Page(content, url, url, charset_of(thing.headers.get("content-type", "")))
    if isinstance(getattr(thing, "body", None), bytes):
        return Page(thing.text, url, url)
    raise UsageError(
        f"{thing!r:.80} is not a page. For a path or a URL, use deepwell.extract(source, wrapper)."
    )
