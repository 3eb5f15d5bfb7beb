"""Finds the heading that a part of a record stands under."""

from collections.abc import Collection
from typing import NamedTuple

from deepwell.language.regex import regex
from deepwell.pages.tables import is_wide
from deepwell.pages.text import text_of
from deepwell.wrappers.comparison.caption_candidates import TITLE_TAGS, is_in_window_title
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.xpath import is_quotable, quoted_text

_COUNT = regex(r"\s*[(\[]?\d+[)\]]?\s*$|^\d+\s+")
_LONGEST_TITLE = 60
_LONGEST_ID = 200
_MOST_LEVELS = 8
_MOST_SIBLINGS = 40


class SectionTitle(NamedTuple):
    """The heading of a section, and the rule for an element under it."""

    text: str
    rule: StoredFilter | None


def section_title(
    node: IndexedNode, titles: Collection[IndexedNode], values: Collection[IndexedNode]
) -> SectionTitle | None:
    """Return the nearest heading before a node, or the name of its tab panel.

    `titles` are the page's captions that own no value, which head a section as a heading does.
    `values` are its headings that change from record to record, which no rule may quote.
    """
    for level, ancestor in enumerate(node.ancestors_or_self()):
        if level > _MOST_LEVELS or ancestor.tag == "body":
            break
        up = "/".join(["*"] * (level + 1)) if level else ""
        if name := _panel_name(ancestor):
            identifier = ancestor.element.attr("id")
            rule = StoredFilter(up="*//*" if level else "", attribute="id", value=identifier)
            return SectionTitle(without_count(name), rule if identifier else None)
        first = max(0, ancestor.child_index - _MOST_SIBLINGS)
        for before in reversed(ancestor.siblings[first : ancestor.child_index]):
            is_value = before.tag == "h1" or before in values
            if is_value or (_is_heading(before) and is_in_window_title(before)):
                return None
            if before in titles or _is_heading(before):
                return _titled_by(before, up)
    return None


def without_count(title: str) -> str:
    """Return "Documents" for "Documents (3)"."""
    return _COUNT.sub("", title.rstrip(" :："))


def _is_heading(node: IndexedNode) -> bool:
    if not 0 < node.text_length <= _LONGEST_TITLE or not is_quotable(node.element):
        return False
    if node.tag == "tr" and len(node.children) == 1:
        return node.children[0].tag == "th" or is_wide(node.children[0].element)
    whole = (one for one in node.subtree() if one.text_length == node.text_length)
    return any(one.tag in TITLE_TAGS - {"h1"} for one in whole)


def _titled_by(heading: IndexedNode, up: str) -> SectionTitle:
    quoted = quoted_text(heading.element)
    words = without_count(quoted)
    rule = StoredFilter(up=up, shift="before", down=heading.step, text=quoted)
    if _COUNT.search(quoted) and words and quoted.startswith(words):
        rule = StoredFilter(up=up, shift="before", down=heading.step, starts_with=words)
    return SectionTitle(without_count(heading.text), rule)


def _panel_name(node: IndexedNode) -> str:
    """Return the label of an element, or the text of the tab that opens it."""
    element = node.element
    identifier, label = element.attr("id"), element.attr("aria-labelledby")
    if not (identifier or label) or len(identifier or "") > _LONGEST_ID:
        return ""
    document = node.page_index.page.document
    for tab in document.select("a[href*='#'], [aria-controls], [role=tab], [data-bs-target]"):
        addresses = (tab.attr(name) or "" for name in ("href", "data-bs-target"))
        opens = any(address.endswith(f"#{identifier}") for address in addresses)
        opens = opens or (identifier is not None and tab.attr("aria-controls") == identifier)
        is_label = label is not None and tab.attr("id") == label
        is_panel = element.attr("role") == "tabpanel" or tab.closest("li, [role=tab]")
        if (opens or is_label) and is_panel and node.tag != "main" and not element.select_one("h1"):
            return text_of(tab)[:_LONGEST_TITLE]
    return ""
