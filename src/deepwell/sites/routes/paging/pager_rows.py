"""Finds a pager that is a row of the list. Read as a record, it would hide the next page."""

from collections.abc import Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from deepwell.language import paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node

_LONGEST = 200
_CONTROLS = "a, button, input[type=submit i], input[type=image i]"


def pager_rows(spans: Sequence[Sequence[Node]], url: str | None) -> set[int]:
    """Return the indexes of the records, at either end, that are only paging controls."""
    rows = [span[0] for span in spans]

    def is_pager(at: int) -> bool:
        row, usual = rows[at], rows[len(rows) // 2 if len(rows) > 2 else 1 - at]
        return isinstance(row, Element) and _is_pager(row, usual, urlsplit(url or "").path)

    order = range(len(rows) if len(rows) > 1 else 0)
    found = {*takewhile(is_pager, order), *takewhile(is_pager, reversed(order))}
    return found if len(found) < len(rows) else set()


def _is_pager(row: Element, usual: Node, path: str) -> bool:
    text = text_of(row).casefold()
    controls = [row] if row.matches(_CONTROLS) else row.select(_CONTROLS)
    if len(text) > _LONGEST or not controls:
        return False
    rest = paging.PAGER_FILLER.sub(" ", paging.ANY_DIRECTION.sub(" ", text)).split()
    if not all(word.isdecimal() for word in rest):
        return False
    if _outline(row) == _outline(usual):
        # Built like a record, it must be one link back to this list.
        href = controls[0].attr("href") or ""
        is_here = href.partition("?")[0] in ("", path) and paging.PAGED_ADDRESS.search(href)
        return bool(is_here) and text == text_of(controls[0]).casefold()
    numbers = set(map(int, rest))
    return bool(paging.ANY_DIRECTION.search(text)) or any(
        number + 1 in numbers for number in numbers
    )


def _outline(node: Node) -> list[str]:
    return [child.tag for child in node.children if isinstance(child, Element)]
