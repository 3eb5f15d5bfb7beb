"""Gives each term of a query the condition that will carry it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice, Condition, Form
from deepwell.language import forms
from deepwell.language.matching import match_key
from deepwell.sites.terms.choices import (
    family_of,
    has_choice,
    is_prompt,
    operator_family,
    pick_operator,
)
from deepwell.sites.terms.ends import ends_in, has_dots
from deepwell.sites.terms.syntax import Term
from deepwell.values.numbers import plain_number
from deepwell.values.periods import looks_like_date

# The key of a row that is yet to be added is that of a row like it, this mark and a number.
_ADDED_ROW = " +"


class UnknownKeyError(UsageError):
    """The form has no such condition."""


@dataclass
class Binding:
    """A condition, and the terms that set it."""

    key: str
    """The condition's own key, whichever of its names the user typed."""
    scope: Choice | None = None
    terms: list[Term] = field(default_factory=list)

    @property
    def needs_row(self) -> bool:
        """Return whether it is for a query builder's row that the form has yet to add."""
        return _ADDED_ROW in self.key


def scope_key(scope: Choice) -> str:
    return match_key(scope.label or scope.value).replace(" ", "_")


def keys_of(form: Form) -> list[str]:
    """Return every key that the form takes, those of scopes too."""
    scopes = (s for condition in form.conditions for s in condition.scopes if not is_prompt(s))
    keys = [*(condition.key for condition in form.conditions), *map(scope_key, scopes)]
    return [key for key in dict.fromkeys(keys) if key]


def candidates(form: Form, key: str | None) -> list[tuple[Condition, Choice | None]]:
    """Return the conditions that a key names: by key, scope, caption, and last by HTML name."""
    conditions = form.conditions
    if key is None:
        return [(condition, None) for condition in _boxes_for_a_word(form)]
    word = match_key(key)
    scoped: list[tuple[Condition, Choice | None]] = [
        (condition, scope)
        for condition in conditions
        for scope in condition.scopes
        if word and word in (match_key(scope.label), match_key(scope.value))
    ]
    own = [c for c in conditions if c.key == key] or [
        c for c in conditions if match_key(c.key) == word
    ]
    if own and not any(condition in own for condition, _ in scoped):
        return [(own[0], None)]
    named = [c for c in conditions if word and match_key(c.attribute or "") == word]
    named = named or [c for c in conditions if key in c.domain.controls]
    named = named or [c for c in conditions if word and word in map(match_key, c.domain.controls)]
    named = named or [c for c in conditions if word and word == _operator_control_name(c)]
    named = named or ([] if scoped else _named_alike(form, key))
    if len(named) > 1 and not scoped:
        keys = ", ".join(condition.key for condition in named)
        raise UsageError(f"'{key}' names several conditions. Use one of their keys: {keys}.")
    return scoped or [(condition, None) for condition in named]


def _operator_control_name(condition: Condition) -> str:
    if not condition.operators:
        return ""
    return match_key(condition.operators[0].control or "")


def hides_value(form: Form, condition: Condition) -> bool:
    """Return whether the operator that is chosen takes no value, as "open" or "today"."""
    if not condition.operators:
        return False
    value = form.control(condition.control_ids[0])
    operator = form.control(condition.operators[0].control_id)
    return value.hidden and not operator.hidden


def _boxes_for_a_word(form: Form) -> list[Condition]:
    """Return the keyword box, or else the only text box, or else the only one for a name."""
    boxes = [c for c in form.conditions if c.domain.kind == "text" and c.role == "filter"]
    named = [c for c in boxes if forms.NAME.search(c.attribute or c.key) and not c.scopes]
    whole = [c for c in named if forms.NAME.fullmatch(c.attribute or c.key)]
    keyword = [c for c in form.conditions if c.role == "keyword"]
    return keyword or next((each for each in (boxes, named, whole) if len(each) == 1), [])


def _named_alike(form: Form, key: str) -> list[Condition]:
    """Return the conditions with the key's words, apart from fillers and the ends of a range."""

    def stem(text: str, condition: Condition) -> tuple[str, ...]:
        return forms.core_words(
            forms.without_bounds(text) if takes_range(form, condition) else text
        )

    def names(condition: Condition) -> list[str]:
        hints = (form.control(each).hint for each in condition.control_ids[:1])
        return list(filter(None, [condition.key, condition.attribute, *hints]))

    found = [c for c in form.conditions if stem(key, c) in (stem(n, c) or None for n in names(c))]
    ranges = [c for c in form.conditions if takes_range(form, c)]
    # The boxes of a form's only range may be captioned just "From" and "To".
    return found or (
        ranges if len(ranges) == 1 and not stem(key, ranges[0]) and end_of(key) else []
    )


def takes_range(form: Form, condition: Condition) -> bool:
    """Return whether a condition has two ends, or a calendar, which may take two days."""
    parts = condition.domain.parts
    is_calendar = len(parts) == 1 and form.control(parts[0].control_id).widget == "calendar"
    is_one_end = end_of(condition.own_caption or condition.key)
    return any(part.end for part in parts) or (is_calendar and not is_one_end)


def end_of(key: str) -> str | None:
    """Return the operator for the end of a range that a key such as `issued from` names."""
    low = forms.LOWER_BOUND.search(key) or forms.START.search(key)
    high = forms.UPPER_BOUND.search(key) or forms.END.search(key)
    return "gte" if low > high else "lte" if high > low else None


def bind(form: Form, terms: Sequence[Term]) -> list[Binding]:
    """Return bindings in the form's order, so that a select is set before its dependents."""
    bindings: dict[str, Binding] = {}
    for term in terms:
        found = candidates(form, term.key)
        if not found:
            raise unknown_key(form, term)
        unbound = [each for each in found if each[0].key not in bindings]
        free = unbound if len(found) == 1 else free_rows(form, unbound, term)
        condition, scope = next(iter(free or unbound or found))
        if not scope and any(s.selected and is_prompt(s) for s in condition.scopes) and term.value:
            scopes = [scope_key(s) for s in condition.scopes if not is_prompt(s)]
            raise UsageError(
                f"Say where to look for '{term.value}', as in {scopes[0]}={term.value}. "
                + suggest("", scopes, "keys")
            )
        is_added = bool(scope and not free and is_builder_row(condition))
        key = f"{condition.key}{_ADDED_ROW}{len(bindings)}" if is_added else condition.key
        if scope and scope.selected and not is_added and row_removing_scope(condition, [term]):
            scope = None  # The term removes this row, and does not choose its column.
        binding = bindings.setdefault(key, Binding(key, scope))
        if binding.scope != scope:
            raise no_free_box(term)
        if takes_range(form, condition) and not (term.operator or has_dots(term.value)):
            term = replace(term, operator=end_of(term.key or ""))
        binding.terms.append(_with_operator(form, term, condition))
    order = {condition.key: at for at, condition in enumerate(form.conditions)}
    ordered = sorted(bindings.values(), key=lambda binding: order.get(binding.key, len(order)))
    # A row is removed last, or a later binding would take it for a free one.
    return sorted(ordered, key=lambda binding: _removes_row(form, binding))


def row_removing_scope(row: Condition, terms: Sequence[Term]) -> Choice | None:
    """Return the blank option of a query builder's column menu, if the terms only clear its row.

    With its column left in place, the row would ask for an empty cell.
    """
    if any(term.value or term.operator for term in terms) or not is_builder_row(row):
        return None
    return next((scope for scope in row.scopes if not scope.value), None)


def _removes_row(form: Form, binding: Binding) -> bool:
    row = condition_of(form, binding.key)
    return bool(row and not binding.scope and row_removing_scope(row, binding.terms))


def no_free_box(term: Term) -> UsageError:
    return UsageError(
        f"The form has no free box for '{term}': it cannot be asked together with the other "
        "conditions. Ask for one, and filter the records afterwards."
    )


def is_builder_row(condition: Condition) -> bool:
    """Return whether it is a row of column, operator and value, of which a form may have many."""
    return bool(condition.scopes) and any(map(family_of, condition.operators))


def free_rows(
    form: Form, rows: Sequence[tuple[Condition, Choice | None]], term: Term
) -> list[tuple[Condition, Choice | None]]:
    """Return the rows that a term may set: those that hold its own condition, or else none."""

    def is_own(row: Condition, scope: Choice | None) -> bool:
        held = next((o for o in row.operators if o.selected), None)
        if not (scope and scope.selected and held and term.value):
            return bool(scope and scope.selected)
        with suppress(UsageError):
            return pick_operator(term.operator or "eq", row.operators, row.key) == held
        return False

    filled = [each for each in rows if row_text(form, each[0])]
    return [each for each in filled if is_own(*each)] or [
        each for each in rows if each not in filled
    ]


def row_text(form: Form, condition: Condition) -> str:
    """Return what a row's value box holds."""
    return " ".join(form.control(part.control_id).value for part in condition.domain.parts).strip()


def _with_operator(form: Form, term: Term, condition: Condition) -> Term:
    """Return the term with the operator that its value names, or one that takes a value."""
    if term.operator or not term.value:
        return term
    between = next((each for each in condition.operators if family_of(each) == "between"), None)
    if between and _has_both_ends(term):
        return replace(term, operator=between.label)
    is_hidden = hides_value(form, condition)
    names_control = term.key and match_key(term.key) == _operator_control_name(condition)
    if (is_hidden or names_control) and any(o.label == term.value for o in condition.operators):
        return replace(term, operator=term.value, value="")
    unset = any(o.selected and not o.value and is_prompt(o) for o in condition.operators)
    if not (unset or is_hidden):
        return term
    offered = {family_of(each): each for each in condition.operators}
    usual = offered.get("contains") or offered.get("eq")
    return replace(term, operator=usual.label) if usual else term


def _has_both_ends(term: Term) -> bool:
    texts = ends_in(term.value).texts if has_dots(term.value) and not term.verbatim else []
    return len(texts) == 2 and all(plain_number(t) is not None or looks_like_date(t) for t in texts)


def awaited_operator(condition: Condition, binding: Binding) -> Choice | None:
    """Return the operator "between", if it is asked for and has yet to bring the second box."""
    is_asked = any(operator_family(term.operator or "") == "between" for term in binding.terms)
    if not is_asked or any(part.end for part in condition.domain.parts):
        return None
    unchosen = (each for each in condition.operators if not each.selected)
    return next((each for each in unchosen if family_of(each) == "between"), None)


def unknown_key(form: Form, term: Term) -> UnknownKeyError:
    keys = keys_of(form)
    if term.key is None:
        return UnknownKeyError(
            f"The form has no keyword box for '{term.value}'. Write KEY={term.value}. "
            + suggest("", keys, "keys")
        )
    message = f"The form has no key '{term.key}'. {suggest(term.key, keys, 'keys')}"
    if term.operator in ("gt", "lt"):
        message += " To search for words that contain < or >, put = before them."
    return UnknownKeyError(message)


def choose_form(forms: Sequence[Form], terms: Sequence[Term]) -> Form:
    """Return the form that takes the most of the keys. `bind` names any that it lacks.

    Of equals, one with a keyword box for a bare word wins, then one with the options asked for,
    and then the first.
    """
    has_bare_word = any(term.key is None for term in terms)

    def fit(form: Form) -> tuple[int, bool, int]:
        try:
            found = [(term, candidates(form, term.key)) for term in terms]
        except UsageError:
            return len(terms), False, 0
        has_keyword_box = any(condition.role == "keyword" for condition in form.conditions)
        lacking = [term for term, named in found if named and _lacks_option(named[0][0], term)]
        taken = [term for term, named in found if named]
        return len(taken), has_bare_word and has_keyword_box, -len(lacking)

    return max(forms, key=fit)


def _lacks_option(condition: Condition, term: Term) -> bool:
    domain = condition.domain
    is_whole_list = domain.kind == "enum" and bool(domain.options) and not domain.partial
    words = (term.value, term.value.partition(",")[0])
    return (
        is_whole_list and bool(term.value) and not any(has_choice(w, domain.options) for w in words)
    )


def box_for_a_word(forms: Sequence[Form]) -> Condition | None:
    """Return the condition that a query of one bare word sets, of all those of a page."""
    searches = [form for form in forms if form.purpose == "search"]
    boxes = _boxes_for_a_word(choose_form(searches, [Term(None, "")])) if searches else []
    return boxes[0] if boxes else None


def with_submit_button(form: Form, bindings: Sequence[Binding]) -> Form:
    """Return the form with the button that these conditions are searched by."""
    asked = {binding.key for binding in bindings}
    buttons = {c.submit: c.key for c in form.conditions if c.key in asked}
    if len(buttons) > 1:
        keys = " and ".join(f"'{key}'" for key in buttons.values())
        raise UsageError(f"{keys} belong to different searches on the page. Ask for one of them.")
    own = next(iter(buttons), None)
    return form if own is None else form.model_copy(update={"submit": own})


def by_part(form: Form, bindings: Sequence[Binding]) -> dict[int, list[Binding]]:
    """Return the bindings of each part of the interface. The main part comes last."""
    parts: dict[int, list[Binding]] = {}
    for binding in bindings:
        condition = condition_of(form, binding.key)
        parts.setdefault(form.part_of(condition) if condition else 0, []).append(binding)
    return dict(sorted(parts.items(), key=lambda item: not item[0])) or {0: []}


def page_words(form: Form | None, keys: Sequence[str]) -> list[str]:
    """Return the keys with the page's captions for them, which differ if the user renamed one."""
    conditions = (condition_of(form, key) for key in keys) if form else ()
    captions = [condition.own_caption for condition in conditions if condition]
    return [*keys, *filter(None, captions)]


def condition_of(form: Form, key: str) -> Condition | None:
    key = key.partition(_ADDED_ROW)[0]
    return next((condition for condition in form.conditions if condition.key == key), None)


def control_names(form: Form) -> set[str]:
    return {control.name for control in form.controls if control.name}
