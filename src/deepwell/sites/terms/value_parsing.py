"""Parses the terms of one condition into a typed value."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Condition, Form
from deepwell.language import forms, queries
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.sites.terms.binding import Binding, takes_range
from deepwell.sites.terms.choices import (
    family_of,
    find_choice,
    index_of,
    label_key,
    operator_family,
    pick_operator,
    pick_option,
)
from deepwell.sites.terms.dates import holds_dates, period_asked
from deepwell.sites.terms.ends import (
    END_OF_OPERATOR,
    INCLUSIVE_OPERATORS,
    Ends,
    ends_in,
    ends_of,
    has_dots,
    one_value_only,
)
from deepwell.sites.terms.menus import is_menu
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import (
    Cleared,
    DateRange,
    Flag,
    NumberRange,
    Options,
    OtherThan,
    Range,
    TextRange,
    Value,
    Words,
)
from deepwell.values.numbers import plain_number, typed_number
from deepwell.values.periods import looks_like_date

_OR_EQUAL = regex(r"(?i)\bequals? to\b")
_DAY = timedelta(days=1)


def parse_value(form: Form, condition: Condition, binding: Binding) -> Value:
    """Return what a binding asks for. Raise `UsageError` if the condition cannot take that."""
    terms, domain = binding.terms, condition.domain
    if domain.kind == "flag":
        return _flag(condition, _only(terms))
    if not any(term.value for term in terms):
        return Cleared()
    if domain.kind == "enum":
        return _options(form, condition, terms)
    if takes_both_ends(form, condition, terms):
        return _both_ends(form, condition, terms)
    return _one_box(form, condition, binding)


def takes_both_ends(form: Form, condition: Condition, terms: Sequence[Term]) -> bool:
    """Return whether the terms go to the two ends of a range, or to two days of one calendar."""
    if any(part.end for part in condition.domain.parts):
        return True
    is_one_value = condition.operators or any(term.verbatim for term in terms)
    return takes_range(form, condition) and not is_one_value


def operator_in_force(condition: Condition, term: Term) -> str | None:
    """Return the usual name of the term's operator or of the form's own, or else its label."""
    choice = next((choice for choice in condition.operators if choice.selected), None)
    if term.operator and not condition.operators:
        return operator_family(term.operator) or term.operator
    if term.operator:
        if family := operator_family(term.operator):
            return family
        choice = pick_operator(term.operator, condition.operators, condition.key)
    if not choice:
        return None
    return family_of(choice) or choice.label


def caption_of(condition: Condition, binding: Binding) -> str:
    """Return what the page calls the thing that a binding searches."""
    if binding.scope:
        return binding.scope.label
    return condition.own_caption or condition.attribute or condition.key


def operator_in_caption(caption: str) -> str | None:
    """Return `gte` for a caption such as "Founded after", `lte` for "Price up to", or None."""
    plain = _OR_EQUAL.sub("", caption)
    is_low, is_high = forms.LOWER_BOUND.search(plain), forms.UPPER_BOUND.search(plain)
    if is_low == is_high:
        return None
    return "gte" if is_low else "lte"


def parse_range(ends: Ends, key: str, *, is_dated: bool = False) -> Range:
    """Return the days or numbers between two ends. `is_dated` says that they must be dates."""
    found: Range = TextRange(ends)
    if is_dated or any(map(looks_like_date, ends.texts)):
        found = _date_range(ends, key)
    elif all(typed_number(text) is not None for text in ends.texts):
        found = NumberRange(typed_number(ends.low or ""), typed_number(ends.high or ""), ends)
    if _runs_backwards(found):
        raise UsageError(f"{key}={ends} runs backwards. Put the lower end first.")
    return found


def parse_text(text: str, operator: str | None) -> Words | OtherThan:
    return OtherThan(text) if operator == "ne" else Words(text, operator)


def _date_range(ends: Ends, key: str) -> DateRange:
    low = high = None
    if ends.low:
        first, last = period_asked(ends.low, key)
        low = min(last, date.max - _DAY) + _DAY if ends.excludes_low else first
    if ends.high:
        first, last = period_asked(ends.high, key)
        high = max(first, date.min + _DAY) - _DAY if ends.excludes_high else last
    return DateRange(low, high, ends)


def _runs_backwards(value: Range) -> bool:
    if isinstance(value, DateRange) and value.low and value.high:
        return value.low > value.high
    if isinstance(value, NumberRange) and value.low is not None and value.high is not None:
        return value.low > value.high
    return False


def _only(terms: Sequence[Term]) -> Term:
    if all(term.key is None for term in terms):
        words = " ".join(term.value for term in terms)
        return Term(None, words, terms[0].operator, verbatim=True)
    if len(set(terms)) > 1:
        raise one_value_only(terms)
    return terms[0]


def _flag(condition: Condition, term: Term) -> Flag:
    word = term.value.strip().lower()
    names_box = find_choice(term.value, condition.domain.options[:1])
    if word not in queries.YES + queries.NO and not names_box:
        raise UsageError(f"'{condition.key}' is a checkbox: give yes or no, not '{term.value}'.")
    return Flag(word not in queries.NO)


def _takes_dates(form: Form, condition: Condition) -> bool:
    """Return whether values must be dates. A menu of whole values has its own, such as "Today"."""
    has_menu = any(is_menu(condition, part.end) for part in condition.domain.parts)
    return holds_dates(form, condition) and not has_menu


def _both_ends(form: Form, condition: Condition, terms: Sequence[Term]) -> Range | Cleared:
    for term in terms:
        is_inclusive = operator_family(term.operator or "") in INCLUSIVE_OPERATORS
        if term.operator and not is_inclusive and not condition.operators:
            raise UsageError(
                f"'{condition.key}' is a range that includes its ends, so it cannot ask "
                f"'{term.operator}'. Write {term.key}=LOW..HIGH, leaving out either end."
            )
    ends = ends_of(terms)
    if not ends.texts:
        return Cleared()
    if any(term.verbatim for term in terms):
        return TextRange(ends)
    return parse_range(ends, condition.key, is_dated=_takes_dates(form, condition))


def _one_box(form: Form, condition: Condition, binding: Binding) -> Value:
    term = _only(binding.terms)
    operator = operator_in_force(condition, term)
    if term.verbatim or not term.value.strip():
        return parse_text(term.value, operator)
    _refuse_range(condition, term)
    comparison = operator or operator_in_caption(caption_of(condition, binding))
    is_bound = comparison in END_OF_OPERATOR
    text = term.value.strip()
    ends = ends_in(text, comparison) if is_bound else Ends(text, text)
    if _takes_dates(form, condition):
        return parse_range(ends, condition.key, is_dated=True)
    if is_bound or looks_like_date(text):
        # In a plain box, what only looks like a date may be a case number.
        with suppress(UsageError):
            found = parse_range(ends, condition.key)
            # A box that is captioned "From" may be for a sender's name.
            if operator or not isinstance(found, TextRange):
                return found
    return parse_text(term.value, operator)


def _refuse_range(condition: Condition, term: Term) -> None:
    texts = ends_in(term.value).texts
    are_bounds = all(plain_number(text) is not None or looks_like_date(text) for text in texts)
    if not (has_dots(term.value) and texts and are_bounds) or condition.role == "keyword":
        return
    advice = f"Write {term.key}=={term.value} to send it as typed."
    if condition.operators:
        advice = (
            f"Use an operator, as in {term.key}:gt={texts[0]}, "
            f"or write {term.key}=={term.value} to send it as typed."
        )
    raise UsageError(
        f"The form has one box for '{term.key}', so it cannot ask for a range. {advice}"
    )


def is_scripted_list(form: Form, condition: Condition) -> bool:
    """Return whether only trying shows if the list takes several values, or none."""
    holders = condition.domain.parts or condition.domain.options
    return bool(holders) and form.control(holders[0].control_id).widget in ("list", "link")


def _options(form: Form, condition: Condition, terms: Sequence[Term]) -> Options:
    offered, key = condition.domain.options, condition.key
    words = [word for term in terms if term.value for word in _listed(term, offered)]
    if condition.depends_on and not any(find_choice(word, offered) for word in words):
        raise UsageError(
            f"'{key}' has no option '{words[0]}' yet. Its options depend on "
            f"'{condition.depends_on}', so set that too."
        )
    chosen = tuple(dict.fromkeys(pick_option(word, offered, key) for word in words))
    if len(chosen) > 1 and not (condition.domain.multiple or is_scripted_list(form, condition)):
        raise one_value_only(terms)
    passing = {key for option in chosen for key in _keys_standing_for(option, offered)}
    return Options(chosen, frozenset(passing - {""}), _failing_keys(chosen, offered))


def _listed(term: Term, options: Sequence[Choice]) -> list[str]:
    """Return the options that a term names: `a,b` is two, unless one has that label."""
    if term.verbatim or find_choice(term.value, options):
        return [term.value]
    return [word.strip() for word in term.value.split(",") if word.strip()] or [term.value]


def _keys_standing_for(option: Choice, offered: Sequence[Choice]) -> list[str]:
    """Return the keys of an option's label and code, and of the options that its value lists."""
    keys = [label_key(option)]
    if not option.value.isdecimal():
        keys.append(match_key(option.value))
    if "," in option.value:
        by_value = index_of(offered).by_value
        members = (member for code in option.value.split(",") for member in by_value.get(code, ()))
        keys += map(label_key, members)
    return keys


def _failing_keys(chosen: Sequence[Choice], offered: Sequence[Choice]) -> frozenset[str]:
    """Return the labels that rule a record out. "Not closed" rules out only "Closed"."""
    listed = index_of(offered).label_keys
    for option in chosen:
        negation = queries.NEGATION.fullmatch(label_key(option))
        if negation and negation[1] in listed:
            return frozenset([negation[1]])
    return listed
