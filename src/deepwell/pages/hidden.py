"""Tells which elements a reader on a wide screen does not see, without a browser."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from deepwell.language import markup
from deepwell.language.regex import regex
from deepwell.pages.text import CSS_MARK
from deepwell.pages.tree import Document, Element

_HIDING_STYLE = regex(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_CLASS_SELECTOR = regex(r"\s*[a-z]*\.([\w-]+)\s*", re.A)
# Larger ones are whole frameworks, whose classes are known by name.
_LONGEST_STYLE_SHEET = 30_000


def is_hidden_by_markup(element: Element) -> bool:
    """Return whether the element's own attributes hide it. Its ancestors are not considered."""
    return _is_hidden_inline(element) or _has_hiding_utility(element.attr("class") or "")


def _is_hidden_inline(element: Element) -> bool:
    style = element.attr("style")
    return element.attr("hidden") is not None or bool(style and _HIDING_STYLE.search(style))


def _has_hiding_utility(classes: str) -> bool:
    """Return whether a utility class hides, and no other shows the element on wide screens."""
    has_hiding_class = not {"hidden", "d-none"}.isdisjoint(classes.split())
    return has_hiding_class and not re.search(r"\b(sm|md|lg|xl)\b", classes)


def is_for_screen_readers(element: Element) -> bool:
    """Return whether an element is drawn out of sight, so that it is only read aloud."""
    classes = element.attr("class") or ""
    return element.attr(CSS_MARK) == "unseen" or bool(markup.SCREEN_READER.search(classes))


def is_collapsed(element: Element) -> bool:
    """Return whether a hidden element is hidden in a way that a click may undo."""
    classes = element.attr("class") or ""
    is_copy = markup.SMALL_SCREEN.search(classes) or markup.ICON_FONT.search(classes)
    return not is_copy and not is_for_screen_readers(element)


def is_unseen(element: Element, hiding_classes: frozenset[str]) -> bool:
    """Return whether an element's text is no part of what a reader sees in its parent."""
    is_marked = element.attr(CSS_MARK) in ("hidden", "unseen")
    return is_marked or is_unseen_without_browser(element, hiding_classes)


def is_unseen_without_browser(element: Element, hiding_classes: frozenset[str]) -> bool:
    """Return whether the page shows that an element is unseen, even with no linked style sheet."""
    classes = element.attr("class") or ""
    return _is_hidden_inline(element) or bool(
        classes and _has_unseen_class(classes, hiding_classes)
    )


@lru_cache(maxsize=4096)
def _has_unseen_class(classes: str, hiding_classes: frozenset[str]) -> bool:
    if _has_hiding_utility(classes):
        return True
    kinds = markup.SCREEN_READER, markup.SMALL_SCREEN, markup.ICON_FONT
    return any(k.search(classes) for k in kinds) or not hiding_classes.isdisjoint(classes.split())


def hiding_classes(document: Document) -> frozenset[str]:
    """Return the classes that the page's own `<style>` elements hide on a wide screen."""
    sheets = (one.text for one in document.select("style") if not one.closest("noscript"))
    short = "\n".join(sheet for sheet in sheets if len(sheet) <= _LONGEST_STYLE_SHEET)
    return _hidden_by(short[: 2 * _LONGEST_STYLE_SHEET])


@lru_cache(maxsize=16)
def _hidden_by(sheet: str) -> frozenset[str]:
    if not _HIDING_STYLE.search(sheet):
        return frozenset()
    import tinycss2

    hidden, shown = set(), set()
    for rule in _wide_screen_rules(tinycss2.parse_stylesheet(sheet, skip_comments=True)):
        selectors, body = map(tinycss2.serialize, (rule.prelude, rule.content))
        if _HIDING_STYLE.search(body):
            hidden |= {m[1] for m in map(_CLASS_SELECTOR.fullmatch, selectors.split(",")) if m}
        elif "display" in body or "visibility" in body:
            shown |= set(re.findall(r"\.([\w-]+)", selectors))
    return frozenset(hidden - shown)


def _wide_screen_rules(rules: Sequence[Any]) -> Iterator[Any]:
    import tinycss2

    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword == "media" and rule.content:
            query = tinycss2.serialize(rule.prelude)
            if "min-width" in query and "max-width" not in query:
                inner = tinycss2.parse_blocks_contents(rule.content, skip_comments=True)
                yield from (one for one in inner if one.type == "qualified-rule")
