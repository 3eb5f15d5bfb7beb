"""What a value is, judged by its own caption, name and options: a sort, an operator, a scope."""

import re
from functools import lru_cache

from deepwell.forms.features.texts import SAMPLE_SIZE, is_status, share
from deepwell.forms.model import Role
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import WordList, name_words, words_of
from deepwell.language.value_types import has_digit
from deepwell.shares import HALF, MAJORITY, SOME

_COMPARISON_SIGN = re.compile(r"[<>=≤≥≠!]{1,2}|(\+/?-|±).*")
# A value is judged once, however many productions try it.
_cached = lru_cache(maxsize=256)
_FEW_FIELDS = 0.2
_ARROWS = frozenset("↑↓▲▼⬆⬇")
_ROUND_NUMBER = re.compile(r"\d{0,3}[05]( ?/ ?\w+)?")
_NUMBER_ONE = re.compile(r"(?<![\d.,])1(?![\d.,])")


def role_of(value: PartialCondition) -> Role:
    """Return "sort", "page_size" or "filter". Only the whole form can show the keyword box."""
    if is_sort(value) or any(map(is_direction, value.operators)):
        return "sort"
    names = (*value.names, value.hint, *value.labels[:1])
    says_page_size = value.kind in ("enum", "text") and forms.PAGE_SIZE.search(*names)
    counts_results = forms.RESULT_COUNT.match(value.caption) or (
        not value.caption and forms.RESULT_COUNT_NAME.search(value.first.name_text)
    )
    # In a pager, the nearest text is "Showing 1 to 10 of 85", or there is none.
    says_page = forms.PAGE.search(value.first.placeholder, value.first.title)
    is_unnamed = is_status(value.caption) or not value.caption_token or says_page
    is_in_pager = is_unnamed and not value.first.name
    counts_results = counts_results or (is_in_pager and value.first.widget == "list")
    lists_sizes = counts_results and share(_ROUND_NUMBER.fullmatch, value.labels) > MAJORITY
    shows_size = forms.PER_PAGE.fullmatch(value.first.value)
    return "page_size" if says_page_size or lists_sizes or shows_size else "filter"


@_cached
def is_sort(value: PartialCondition) -> bool:
    if value.kind != "enum":
        return False
    name, labels = value.first.name_text, value.labels
    is_named = forms.SORT.search(value.caption, name) or bool(forms.SORT_NAME.search(name))
    has_directions = len(labels) > 3 and share(forms.DIRECTION.search, labels) >= SOME
    is_uncaptioned_list = len(labels) > 1 and not value.caption_token
    ranks = is_uncaptioned_list and _option_share(forms.RANKING, value) >= HALF
    return is_named or has_directions or ranks or share(forms.SORT.search, labels) > HALF


def is_self_describing(value: PartialCondition) -> bool:
    return is_sort(value) or share(forms.PAGE_SIZE.search, value.labels) > MAJORITY


def _sent_values(value: PartialCondition) -> list[str]:
    """Return what the options send, as words. These are mostly English, in any page's language."""
    return [" ".join(name_words(it.value)) for it in value.options[:SAMPLE_SIZE] if it.label]


def _option_share(words: WordList, value: PartialCondition) -> float:
    return max(share(words.search, value.labels), share(words.search, _sent_values(value)))


@_cached
def is_keyword_box(value: PartialCondition) -> bool:
    """Return whether the value is a text box for any words, rather than for one attribute."""
    return value.kind == "text" and any(map(names_keywords, value.names))


@_cached
def names_keywords(text: str) -> bool:
    words = [word for word in words_of(text) if not forms.FILLER.has(word) and not word.isdigit()]
    words = words[len(words) > 1 and forms.GENERAL.has(words[0]) :]
    generic = [word for word in words if forms.SEARCH.has(word) or forms.KEYWORD.has(word)]
    is_phrase = " " in text and len(text) > 6 and forms.KEYWORD.search(text.replace("(s)", ""))
    return is_phrase or 0 < len(generic) == len(words)


def can_modify(value: PartialCondition) -> bool:
    """Return whether the value has the shape of a scope or an operator."""
    is_plain = value.kind in ("enum", "flag") and not value.operators and not value.scopes
    # Radios with a text box after each choose among those boxes, and modify none of them.
    is_scattered = value.last.index - value.first.index >= 2 * (len(value.controls) - 1) > 0
    return is_plain and not value.in_matrix and not is_scattered and bool(value.labels)


def is_comparison(label: str) -> bool:
    is_sign = bool(_COMPARISON_SIGN.fullmatch(label))
    return is_sign or (forms.COMPARING.search(label) and not has_digit(label))


def _is_operator_label(label: str) -> bool:
    return forms.MATCHING.search(label) or forms.LOGIC.fullmatch(label) or is_comparison(label)


@_cached
def is_operator(value: PartialCondition) -> bool:
    """Return whether the options say how to match: exact, before, all words."""
    if not can_modify(value) or is_sort(value):
        return False
    name, labels = value.first.name_text, value.labels
    if value.kind == "flag":
        says_how = forms.MATCHING.search(labels[0]) or forms.SCOPE_FLAG.search(labels[0])
        return says_how or bool(forms.OPERATOR_FLAG_NAME.search(name))
    sent = set(_sent_values(value))
    sends_operators = len(sent) > 1 and share(forms.OPERATOR_VALUE.fullmatch, list(sent)) > MAJORITY
    if sent == {"min", "max"} or (sends_operators and sent != {"all", "any"}):
        return True
    count = sum(map(_is_operator_label, set(labels[:SAMPLE_SIZE])))
    is_named = forms.OPERATOR_NAME.search(name) and len(labels) < 9
    is_named = is_named and (count > 0 or forms.MATCHING.fullmatch(value.caption))
    is_pair = (
        len(labels) == 2 and not value.has_confident_caption and forms.MATCHING.search(*labels)
    )
    is_mostly = count > 1 and share(_is_operator_label, labels) >= HALF
    return is_named or is_pair or _has_signs(value) or is_mostly


def _has_signs(value: PartialCondition) -> bool:
    """Return whether several options show or send a sign such as `<=`."""
    texts = {text for it in value.options[:SAMPLE_SIZE] for text in (it.label, it.value)}
    return sum(bool(_COMPARISON_SIGN.fullmatch(text)) for text in texts) > 1


def is_comparing(operator: PartialCondition) -> bool:
    """Return whether an operator compares whole values, and so suits a list: is, is not, >."""
    compares = share(lambda it: is_comparison(it) or forms.POLARITY.match(it), operator.labels)
    return _has_signs(operator) or compares >= HALF


def _names_a_field(text: str) -> bool:
    return forms.FIELDS.fullmatch(text) or forms.FIELD_CODES.fullmatch(text)


@_cached
def is_scope(value: PartialCondition) -> bool:
    """Return whether the options say which attribute to search: Title, Author."""
    caption, labels = value.caption, value.labels
    if not can_modify(value) or len(labels) < 2 or is_sort(value) or forms.DISPLAY.match(caption):
        return False
    if not value.caption_token and forms.ANY.match(labels[0]) and forms.FIELD.search(labels[0]):
        return True
    if forms.FIELD.search(*words_of(caption)[-1:]) and value.first.type == "checkbox":
        return True
    if all(map(forms.WITHIN.match, labels)) and forms.SCOPE_FLAG.search(*labels):
        return True
    if _is_named_as_scope(value):
        return True
    fields = max(share(forms.FIELDS.search, labels), share(_names_a_field, _sent_values(value)))
    if forms.SCOPE_CAPTION.search(caption, value.first.name_text) or _leads_search_box(value):
        return fields >= _FEW_FIELDS
    return fields >= 2 * _FEW_FIELDS and (
        round(fields * len(labels)) > 1 or not value.caption_token
    )


def can_be_unset(value: PartialCondition) -> bool:
    """Return whether a list has a blank option, or one that means "any"."""
    return any(not option.value or forms.ANY.search(option.label) for option in value.options)


def _leads_search_box(value: PartialCondition) -> bool:
    """Return whether it has no caption, cannot be left unset, and stands before a search box."""
    box = value.last.right.control
    return box is not None and box.type == "search" and not (value.caption or can_be_unset(value))


def _is_named_as_scope(value: PartialCondition) -> bool:
    """Return whether it is "Search by" before a box, or has no caption and is named `field`."""
    caption, following = value.caption, value.last.after.control
    if not caption:
        return bool(forms.SCOPE_NAME.fullmatch(value.first.name_text))
    leads_box = following is not None and not (following.is_select or following.is_checkable)
    says_by = forms.SCOPE_CAPTION.search(caption) and forms.BY.search(*words_of(caption)[-1:])
    return says_by and leads_box


@_cached
def names_dates(value: PartialCondition) -> bool:
    """Return whether the options say which of several dates is meant: Date filed, Date decided."""
    if not can_modify(value) or len(value.labels) < 2 or is_sort(value) or is_operator(value):
        return False
    is_named = any(
        forms.DATE.search(name) and any(map(forms.KIND_NAME.search, words_of(name)))
        for name in (value.caption, value.first.name_text)
    )
    is_preset = is_period(value) or forms.ANY.match(value.labels[0])
    is_preset = is_preset or any(map(has_digit, value.labels))
    return not is_preset and (is_named or _option_share(forms.DATE, value) > MAJORITY)


@_cached
def is_direction(value: PartialCondition) -> bool:
    is_short = can_modify(value) and len(value.labels) < 4
    are_arrows = all(label in _ARROWS for label in value.labels)
    return is_short and (are_arrows or _option_share(forms.DIRECTION, value) > MAJORITY)


@_cached
def is_period(value: PartialCondition) -> bool:
    """Return whether the options are spans of time: 1 day, 1 week, 1 month."""
    labels = value.labels[:SAMPLE_SIZE]
    ones = sum(bool(_NUMBER_ONE.search(label)) for label in labels)
    has_units = ones > 1 or share(forms.PERIODS.search, labels) >= HALF
    return has_units and not any(map(str.isdigit, labels))


@_cached
def is_unit(value: PartialCondition) -> bool:
    return value.kind == "enum" and share(forms.UNITS.fullmatch, value.labels) > MAJORITY


def is_tolerance(value: PartialCondition) -> bool:
    """Return whether the value is a select after a plus-minus sign: Born [    ] ± [2 v] years"""
    signs = value.first.left.texts
    return value.first.is_select and len(signs) == 1 and signs[0].text in ("±", "+/-", "+-")


@_cached
def is_word_select(value: PartialCondition) -> bool:
    """Return whether the value is a select of words, which its place may show to be a modifier."""
    is_plain = value.first.type == "select" and can_modify(value) and not is_sort(value)
    return is_plain and share(has_digit, value.labels) <= SOME
