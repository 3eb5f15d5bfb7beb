"""Turns the terms of a query into the edits of a site's request."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from types import MappingProxyType
from typing import Any, NamedTuple
from urllib.parse import quote

from deepwell.clock import zone
from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.sites.routes.api.edits import (
    FIRST,
    OTHERS,
    SECOND,
    Variables,
    filled_edits,
    variables_in,
)
from deepwell.sites.routes.api.model import Api, Edit, NotShownError, Parameter
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import Binding, bind, condition_of, takes_range
from deepwell.sites.terms.choices import means_any, operator_family, pick_operator
from deepwell.sites.terms.control_values import ControlValues, control_values
from deepwell.sites.terms.dates import WrittenDate, holds_dates, period_asked
from deepwell.sites.terms.ends import INCLUSIVE_OPERATORS, Ends
from deepwell.sites.terms.menus import steps_of
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.sites.terms.typed_values import Cleared, DateRange, Flag, Options, Range
from deepwell.sites.terms.value_parsing import parse_value
from deepwell.sites.terms.widening import as_sent
from deepwell.values.labels import without_count
from deepwell.values.numbers import plain_number, write_number

TEXT_SHAPES = ("word", "words", "text")
"""One word, then words with spaces, then any text. A later one covers one that is missing."""
_ESCAPES: dict[str, Callable[[str], str]] = {
    "": str,
    "json": lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    "doubled quotes": lambda text: text.replace("'", "''"),
    "escaped quotes": lambda text: re.sub(r"['\\]", r"\\\g<0>", text),
    "url": lambda text: quote(text, safe="!*'()"),
}
_INEXACT_IN_SCRIPTS = 10**15
_DATE_FORMATS = [
    sign.join(order) for order in ("Ymd", "dmY", "mdY") for sign in ("-", "/", ".", "")
]


class Asked(NamedTuple):
    """What a query asks of one condition."""

    shapes: tuple[str, ...]
    """The kinds of value that cover it, the closest first. With none, it changes nothing."""
    variables: Variables = MappingProxyType({})
    labels: tuple[str, ...] = ()
    """Of the chosen options."""
    suffix: str = ""
    """The end of each shape, which names an operator or a scope."""


def asked_of(form: Form, binding: Binding) -> Asked:
    """Return the shape and the variables of a binding. Raise for a value that the form refuses."""
    condition = condition_of(form, binding.key)
    binding = replace(binding, terms=as_sent(binding.terms))
    if not condition or binding.needs_row:
        raise NotShownError(f"'{binding.key}' needs a further row of the form.")
    if not any(term.value for term in binding.terms):
        return _cleared(form, condition)
    asked = _asked(form, condition, binding)
    operators = {term.operator for term in binding.terms if term.operator}
    if takes_range(form, condition):
        operators = {word for word in operators if operator_family(word) not in INCLUSIVE_OPERATORS}
    if condition.operators:
        picked = (pick_operator(word, condition.operators, binding.key) for word in operators)
        operators = {choice.label or choice.value for choice in picked if not choice.selected}
    suffix = "".join(f":{word}" for word in sorted(operators))
    if binding.scope and not binding.scope.selected:
        suffix += f" in {binding.scope.label}"
    return asked._replace(shapes=tuple(shape + suffix for shape in asked.shapes), suffix=suffix)


def _cleared(form: Form, condition: Condition) -> Asked:
    return Asked(("cleared",) if default_of(form, condition) else ())


def _asked(form: Form, condition: Condition, binding: Binding) -> Asked:
    value = parse_value(form, condition, binding)
    controls = control_values(form, condition, binding, value)
    if isinstance(value, Flag):
        if value.is_on == condition.domain.options[0].selected:
            return Asked(())
        return Asked(("yes" if value.is_on else "no",))
    if isinstance(value, Options) and not all(map(means_any, value.chosen)):
        return _options(condition, value)
    if isinstance(value, Options | Cleared):
        return _cleared(form, condition)
    typed = [text for text in controls.values() if isinstance(text, str) and text]
    is_date = holds_dates(form, condition) or any(isinstance(text, WrittenDate) for text in typed)
    if is_date and not isinstance(value, DateRange):
        raise NotShownError(f"'{binding.key}' is given as typed.")
    if is_date and isinstance(value, DateRange):
        return _dates(value, typed, binding.key, is_range=takes_range(form, condition))
    if isinstance(value, Range) and takes_range(form, condition):
        return _bounds(condition, value.ends, controls)
    return _text(" ".join(typed))


def _options(condition: Condition, value: Options) -> Asked:
    chosen = list(value.chosen)
    if len(chosen) > 1:
        chosen.sort(key=condition.domain.options.index)
    labels = tuple(without_count(option.label or option.value) for option in chosen)
    shapes = ("several",) if len(labels) > 1 else (f"option {labels[0]}", "one")
    return Asked(shapes, {}, labels)


def _dates(value: DateRange, typed: Sequence[str], key: str, *, is_range: bool) -> Asked:
    if is_range:
        days = {name: day for name, day in (("low", value.low), ("high", value.high)) if day}
    else:
        days = {"date": period_asked(value.ends.texts[0], key).first}
    # What was typed is the likeliest to be sent, so it comes first.
    variables: dict[str, Any] = {}
    if len(typed) == len(days):
        variables |= dict(zip(days, map(str, typed), strict=True))
    for name, day in days.items():
        variables |= _date_variables(name, day)
    shape = " ".join([*days, "dates"]) if is_range else "date"
    return Asked((shape,), variables)


def _bounds(condition: Condition, ends: Ends, controls: ControlValues) -> Asked:
    texts: dict[str, str] = {end: text for end in ("low", "high") if (text := ends.at(end))}
    # A menu sends the option that was chosen, however the user spelled its number.
    for part in condition.domain.parts:
        chosen = controls.get(part.control_id)
        if part.end in texts and isinstance(chosen, tuple):
            step = steps_of(part).get(chosen[0])
            if step is None:
                raise NotShownError(f"Replay has not been shown to send '{chosen[0].label}'.")
            texts[part.end] = write_number(step)
    variables: dict[str, Any] = dict(texts)
    for end, text in texts.items():
        variables |= _number_variable(end, text)
    return Asked((" ".join(texts),), variables)


def _text(text: str) -> Asked:
    cases = {"": text, "lower": text.lower(), "upper": text.upper()}
    variables = {
        "|".join(filter(None, ("value", case, escape))): escaped(written)
        for case, written in cases.items()
        for escape, escaped in _ESCAPES.items()
    }
    number = _number_variable("value", text)
    return Asked(("number",) if number else _shapes_covering(text), variables | number)


def _shapes_covering(text: str) -> tuple[str, ...]:
    if text.isdecimal():
        return ("digits",)
    if re.fullmatch(r"[^\W_]+", text):
        return TEXT_SHAPES
    if re.fullmatch(r"[^\W_]+( [^\W_]+)*", text):
        return TEXT_SHAPES[1:]
    return TEXT_SHAPES[2:]


def _number_variable(name: str, text: str) -> dict[str, Any]:
    """Return a number in each way that a script may send it without changing its value."""
    number = plain_number(text)
    if number is None or text.lstrip("-") != str(abs(number)) or abs(number) >= _INEXACT_IN_SCRIPTS:
        return {}
    variables = {f"{name}|number": json.loads(text)}
    cents = number * 100
    if cents == int(cents):
        variables |= {f"{name}|cents": int(cents), f"{name}|cents as text": str(int(cents))}
    return variables


def _date_variables(name: str, day: date) -> dict[str, Any]:
    """Return a day in each way that a script may send it. Moments are in the local time zone."""
    padded = {"Y": f"{day.year:04}", "m": f"{day.month:02}", "d": f"{day.day:02}"}
    bare = padded | {"m": str(day.month), "d": str(day.day)}
    found: dict[str, Any] = {}
    for layout in _DATE_FORMATS:
        found[f"{name}|{layout}"] = layout.translate(str.maketrans(padded))
        if not layout.isalpha():
            found[f"{name}|{layout} unpadded"] = layout.translate(str.maketrans(bare))
    for label, clock in ("start", time.min), ("end", time(23, 59, 59, 999_000)):
        with suppress(OverflowError, OSError, ValueError):
            moment = datetime.combine(day, clock, zone()).astimezone(UTC)
            found[f"{name}|{label} utc"] = f"{moment:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"
            found[f"{name}|{label} ms"] = round(moment.timestamp() * 1000)
            found[f"{name}|{label} s"] = int(moment.timestamp())
    return found


def edits_of(parameter: Parameter | None, asked: Asked, key: str, others: Variables) -> list[Edit]:
    """Return the edits that ask one condition. `others` are the variables of the whole request."""
    shape = next((one for one in asked.shapes if parameter and one in parameter.shapes), None)
    if not parameter or not shape or not parameter.shapes[shape]:
        raise NotShownError(f"Replay has not been shown to send this kind of value for '{key}'.")
    edits, variables = parameter.shapes[shape], {**others, **asked.variables}
    if unsent := {name.partition("|")[0] for name in asked.variables} - variables_in(edits):
        raise NotShownError(f"The saved request has no place for the {min(unsent)} of '{key}'.")
    if asked.labels and not shape.startswith("option "):
        for label in asked.labels:
            if parameter.ids and label not in parameter.ids:
                raise NotShownError(f"Replay has not been shown to send {key}={label}.")
        ids = [parameter.ids.get(label, label) for label in asked.labels]
        variables |= dict(zip((FIRST, SECOND), ids, strict=False))
        if ids[2:]:
            for_two = filled_edits(edits, variables)
            variables[OTHERS] = ids[2:]
            if filled_edits(edits, variables) == for_two:
                raise NotShownError(f"Replay has not been shown to send three values of '{key}'.")
    return filled_edits(edits, variables)


def query_edits(
    api: Api, form: Form | None, terms: Sequence[Term], others: Variables
) -> list[Edit]:
    """Return the edits that turn the stored request into this query's."""
    if tuple(map(str, as_sent(terms))) == api.query:
        return []
    if not form or not api.conditions:
        raise NotShownError("Replay is known for one query only.")
    wanted = _asked_by_key(form, terms)
    held = _asked_by_key(form, parse_query(api.query))
    if missing := held.keys() - wanted.keys():
        raise NotShownError(f"Replay has not been shown to work without '{missing.pop()}'.")
    changed = {key: asked for key, asked in wanted.items() if asked != held.get(key)}
    if len(changed) > 1 and not changed.keys() <= set(api.combined):
        raise NotShownError("Replay has not been shown to send these conditions at once.")
    edits = [
        edit
        for key, asked in changed.items()
        for edit in edits_of(api.conditions.get(key), asked, key, others)
    ]
    return _without_overridden(edits, api.conditions)


def _without_overridden(edits: list[Edit], conditions: dict[str, Parameter]) -> list[Edit]:
    """Return the edits without the defaults that another of them replaces.

    A page may send each box's default operator, whichever box is filled. So a value is a default
    if several conditions set it.
    """

    def is_default(edit: Edit) -> bool:
        setting = (any(edit in own for own in one.shapes.values()) for one in conditions.values())
        return edit.op == "set" and not isinstance(edit.value, dict | list) and sum(setting) > 1

    chosen = {edit.at for edit in edits if not is_default(edit)}
    return [edit for edit in edits if edit.at not in chosen or not is_default(edit)]


def _asked_by_key(form: Form, terms: Sequence[Term]) -> dict[str, Asked]:
    try:
        found = {binding.key: asked_of(form, binding) for binding in bind(form, terms)}
    except UsageError as error:
        # The site may have gained the key or the option since it was saved.
        raise NotShownError(str(error)) from error
    # The size of a page changes no record, and is sent with the page's number.
    sizes = {condition.key for condition in form.conditions if condition.role == "page_size"}
    return {key: asked for key, asked in found.items() if asked.shapes and key not in sizes}
