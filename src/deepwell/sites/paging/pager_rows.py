"""A pager may be a row of the list itself. Read as a record, it would hide the next page."""

import re
from collections.abc import Sequence

from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.sites.paging import words

_LONGEST = 200
_CONTROLS = "a, button, input[type=submit i], input[type=image i]"
_TURNS = re.compile("|".join(each.pattern for each in (words.NEXT, words.PREVIOUS, words.LAST)))
_FILLER = re.compile(r"\b(?:pages?|seiten?|p[aá]ginas?|of|von|de|sur|go|to)\b|[\W_]")


def pager_rows(spans: Sequence[Sequence[Node]]) -> set[int]:
    """The indexes of the records, at either end, that are nothing but paging controls."""
    ends = {0, len(spans) - 1} if len(spans) > 1 else set()
    return {at for at in ends if _is_pager(spans[at][0], spans[1 if at == 0 else at - 1][0])}


def _is_pager(row: Node, neighbour: Node) -> bool:
    if not isinstance(row, Element) or _outline(row) == _outline(neighbour):
        return False
    text = text_of(row).casefold()
    if len(text) > _LONGEST or not row.select_one(_CONTROLS):
        return False
    rest = _FILLER.sub(" ", _TURNS.sub(" ", text)).split()
    if not all(word.isdecimal() for word in rest):
        return False
    numbers = set(map(int, rest))
    return bool(_TURNS.search(text)) or any(number + 1 in numbers for number in numbers)


def _outline(node: Node) -> list[str]:
    return [child.tag for child in node.children if isinstance(child, Element)]
