"""Notices a page, fetched by plain HTTP, whose values a script may change."""

import re
from functools import cached_property

from deepwell.language.regex import regex
from deepwell.pages.tree import Element
from deepwell.sites.routes.reading.records import PageRecords

_LAST_PAGE_TRIED = 6
_HOOKS = regex(r"<(script)\b| (data-[\w-]+)=")
_CLASSES = regex(r' class="([^"]*)"')
_EMPTY_CLASSES = regex(r'<(?:span|div|td|a|p)\b[^<>]* class="([^"]*)"[^<>]*></')


class ScriptCheck:
    """Remembers the markup of rows that were shown to be the same after their scripts ran."""

    def __init__(self, first: PageRecords, *, is_untried: bool) -> None:
        self._first = first
        self._is_untried = is_untried

    @cached_property
    def _harmless(self) -> set[str]:
        return _hooks(self._first)

    def is_untried(self, page: PageRecords, number: int) -> bool:
        """Return whether a page with scripts is among the first that the site is tried on."""
        return self._is_untried and number <= _LAST_PAGE_TRIED and page.view.has_scripts

    def is_new(self, page: PageRecords) -> bool:
        """Return whether the page has scripts, and rows with markup that one may act on."""
        return page.view.has_scripts and not _hooks(page) <= self._harmless

    def accept(self, page: PageRecords) -> None:
        self._harmless.update(_hooks(page))


def _hooks(page: PageRecords) -> set[str]:
    """Return what a script could find rows by, and the addresses of the page's scripts."""
    html = "".join(node.html for node in page.nodes if isinstance(node, Element))
    scripts = page.view.page.document.select("script:not([type*=json])")
    code = " ".join(script.text for script in scripts)
    classes = {name for names in set(_CLASSES.findall(html)) for name in names.split()}
    placeholders = {name for names in set(_EMPTY_CLASSES.findall(html)) for name in names.split()}
    named = {name for name in classes if name in placeholders or f".{name}" in code}
    sources = {(script.attr("src") or "").partition("?")[0] for script in scripts}
    hooks = {"".join(groups) for groups in set(_HOOKS.findall(html))}
    return {re.sub(r"\d+", "", hook) for hook in (*hooks, *named, *sources)} - {""}
