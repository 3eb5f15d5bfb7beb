"""What a control's caption, name and options suggest that it is."""

import re

from deepwell.forms.grammar import words
from deepwell.forms.grammar.reading import Reading, share
from deepwell.forms.matching import words_of

_SYMBOL = re.compile(r"[<>=≤≥≠!]{1,2}|(\+/?-|±).*")
_ORDER_NAME = re.compile(r"\border(?!s| ?(type|status|state|no|num|id|date))")


def is_sort(it: Reading) -> bool:
    name = it.first.name_text
    named = words.SORT.occur_in(it.caption, name) or bool(_ORDER_NAME.search(name))
    directed = len(it.labels) > 3 and share(words.DIRECTION.occur_in, it.labels) >= 0.3
    return it.kind == "enum" and (named or directed or share(words.SORT.occur_in, it.labels) > 0.5)


def is_general(it: Reading) -> bool:
    """Whether a box is for any words at all, rather than for one attribute."""
    return it.kind == "text" and any(map(_is_general_text, it.clues))


def _is_general_text(text: str) -> bool:
    telling = [word for word in words_of(text) if not words.FILLER.has(word) and not word.isdigit()]
    generic = [word for word in telling if words.SEARCH.has(word) or words.KEYWORD.has(word)]
    is_phrase = " " in text and len(text) > 6 and words.KEYWORD.occur_in(text.replace("(s)", ""))
    return is_phrase or 0 < len(generic) == len(telling)


def can_modify(it: Reading) -> bool:
    plain = it.kind in ("enum", "flag") and not it.operators and not it.scopes
    # Radios with a box after each choose among those boxes, and modify none of them.
    scattered = it.last.rank - it.first.rank >= 2 * (len(it.widgets) - 1) > 0
    return plain and not it.in_matrix and not scattered and bool(it.labels)


def _says_how(label: str) -> bool:
    return words.MATCHING.occur_in(label) or words.LOGIC.make_up(label) or compares(label)


def compares(label: str) -> bool:
    if _SYMBOL.fullmatch(label):
        return True
    return words.COMPARING.occur_in(label) and not any(map(str.isdigit, label))


def is_operator(it: Reading) -> bool:
    if not can_modify(it) or is_sort(it):
        return False
    if it.kind == "flag":
        label = it.labels[0]
        return words.MATCHING.occur_in(label) or words.SCOPE_FLAG.occur_in(label)
    telling = sum(map(_says_how, set(it.labels[:40])))
    named = words.OPERATOR_NAME.occur_in(it.first.name_text) and len(it.labels) < 9
    named = named and (telling > 0 or words.MATCHING.make_up(it.caption))
    is_pair = len(it.labels) == 2 and not it.firmly_named and words.MATCHING.occur_in(*it.labels)
    return named or is_pair or (telling > 1 and share(_says_how, it.labels) >= 0.5)


def is_scope(it: Reading) -> bool:
    if not can_modify(it) or it.kind == "flag" or is_sort(it) or len(it.labels) < 2:
        return False
    if words.DISPLAY.start(it.caption):
        return False
    fields = share(words.FIELDS.occur_in, it.labels)
    if words.SCOPE_CAPTION.occur_in(it.caption, it.first.name_text):
        return fields >= 0.2
    return fields >= 0.4 and (fields * len(it.labels) > 1.5 or not it.caption_text)


def is_direction(it: Reading) -> bool:
    return (
        can_modify(it) and len(it.labels) < 4 and share(words.DIRECTION.occur_in, it.labels) > 0.6
    )


def is_unit(it: Reading) -> bool:
    return it.kind == "enum" and share(words.UNITS.make_up, it.labels) > 0.6
