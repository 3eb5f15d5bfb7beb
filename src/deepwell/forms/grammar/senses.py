"""What a control's caption, name and options suggest that it is."""

import re

from deepwell.forms.grammar.reading import Reading, share
from deepwell.forms.grammar.texts import has_digits
from deepwell.language import forms
from deepwell.language.matching import Words, name_words, words_of

_SYMBOL = re.compile(r"[<>=≤≥≠!]{1,2}|(\+/?-|±).*")
_HOW_VALUE = re.compile(
    r"and|or|not|all|any|eq|[gl]te?|like|before|after|between"
    r"|.*\b(exact|phrase|contain|begins|starts|equal|bool|(all|any) ?words).*"
)
_HOW_NAME = re.compile(
    r"exact|fuzz|phrase|soundex|phonetic|regex|pattern|wildcard|operator|whole ?word|full ?text"
    r"|case ?(in)?sens|\bstem|^match|(title|subject)s? ?only"
)
_ORDER_NAME = re.compile(r"\border(?!s| ?(type|status|state|no|num|id|date))")


def is_sort(it: Reading) -> bool:
    name = it.first.name_text
    named = forms.SORT.search(it.caption, name) or bool(_ORDER_NAME.search(name))
    directed = len(it.labels) > 3 and share(forms.DIRECTION.search, it.labels) >= 0.3
    ranked = len(it.labels) > 1 and not it.caption_text and _share_of(forms.RANKING, it) >= 0.5
    listed = directed or ranked or share(forms.SORT.search, it.labels) > 0.5
    return it.kind == "enum" and (named or listed)


def _values(it: Reading) -> list[str]:
    """What its options send. Programmers write these in English, whatever the page's language."""
    return [" ".join(name_words(option.value)) for option in it.options[:40] if option.label]


def _share_of(known: Words, it: Reading) -> float:
    return max(share(known.search, it.labels), share(known.search, _values(it)))


def is_general(it: Reading) -> bool:
    """Whether a box is for any words at all, rather than for one attribute."""
    return it.kind == "text" and any(map(_is_general_text, it.clues))


def _is_general_text(text: str) -> bool:
    telling = [word for word in words_of(text) if not forms.FILLER.has(word) and not word.isdigit()]
    generic = [word for word in telling if forms.SEARCH.has(word) or forms.KEYWORD.has(word)]
    is_phrase = " " in text and len(text) > 6 and forms.KEYWORD.search(text.replace("(s)", ""))
    return is_phrase or 0 < len(generic) == len(telling)


def can_modify(it: Reading) -> bool:
    plain = it.kind in ("enum", "flag") and not it.operators and not it.scopes
    # Radios with a box after each choose among those boxes, and modify none of them.
    scattered = it.last.rank - it.first.rank >= 2 * (len(it.widgets) - 1) > 0
    return plain and not it.in_matrix and not scattered and bool(it.labels)


def _says_how(label: str) -> bool:
    return forms.MATCHING.search(label) or forms.LOGIC.fullmatch(label) or compares(label)


def compares(label: str) -> bool:
    if _SYMBOL.fullmatch(label):
        return True
    return forms.COMPARING.search(label) and not has_digits(label)


def is_operator(it: Reading) -> bool:
    if not can_modify(it) or is_sort(it):
        return False
    if it.kind == "flag":
        label = it.labels[0]
        says_how = forms.MATCHING.search(label) or forms.SCOPE_FLAG.search(label)
        return says_how or bool(_HOW_NAME.search(it.first.name_text))
    sent = set(_values(it))
    if sent == {"min", "max"}:
        return True
    if len(sent) > 1 and share(_HOW_VALUE.fullmatch, list(sent)) > 0.6 and sent != {"all", "any"}:
        return True
    telling = sum(map(_says_how, set(it.labels[:40])))
    named = forms.OPERATOR_NAME.search(it.first.name_text) and len(it.labels) < 9
    named = named and (telling > 0 or forms.MATCHING.fullmatch(it.caption))
    is_pair = len(it.labels) == 2 and not it.firmly_named and forms.MATCHING.search(*it.labels)
    return named or is_pair or (telling > 1 and share(_says_how, it.labels) >= 0.5)


def _names_a_field(value: str) -> bool:
    return forms.FIELDS.fullmatch(value) or forms.FIELD_CODES.fullmatch(value)


def is_scope(it: Reading) -> bool:
    if not can_modify(it) or it.kind == "flag" or is_sort(it) or len(it.labels) < 2:
        return False
    if forms.DISPLAY.match(it.caption):
        return False
    fields = max(share(forms.FIELDS.search, it.labels), share(_names_a_field, _values(it)))
    if not it.caption_text and forms.ANY.match(it.labels[0]) and forms.FIELD.search(it.labels[0]):
        return True
    if forms.FIELD.search(*words_of(it.caption)[-1:]) and it.first.type == "checkbox":
        return True
    if all(map(forms.WITHIN.match, it.labels)) and forms.SCOPE_FLAG.search(*it.labels):
        return True
    if forms.SCOPE_CAPTION.search(it.caption, it.first.name_text):
        return fields >= 0.2
    return fields >= 0.4 and (fields * len(it.labels) > 1.5 or not it.caption_text)


def is_direction(it: Reading) -> bool:
    return can_modify(it) and len(it.labels) < 4 and _share_of(forms.DIRECTION, it) > 0.6


def is_period(it: Reading) -> bool:
    """Whether it lists spans of time: 1 day, 1 week, 1 month."""
    ones = sum(bool(re.search(r"(?<![\d.,])1(?![\d.,])", label)) for label in it.labels[:40])
    return (ones > 1 or share(forms.PERIODS.search, it.labels) >= 0.5) and not any(
        label.isdigit() for label in it.labels[:40]
    )


def is_unit(it: Reading) -> bool:
    return it.kind == "enum" and share(forms.UNITS.fullmatch, it.labels) > 0.6


def is_tolerance(it: Reading) -> bool:
    """Born [    ] ± [2 v] years"""
    signs = it.first.sight["left"].texts
    return it.first.lists and len(signs) == 1 and signs[0].text in ("±", "+/-", "+-")


def is_wordy_select(it: Reading) -> bool:
    """A select of words rather than numbers, which only its place can show to be a modifier."""
    is_numeric = share(has_digits, it.labels) > 0.3
    return it.first.type == "select" and can_modify(it) and not is_numeric and not is_sort(it)


def explains_itself(it: Reading) -> bool:
    return is_sort(it) or share(forms.PAGE_SIZE.search, it.labels) > 0.6
