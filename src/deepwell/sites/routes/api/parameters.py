"""Turns the terms of a query into the edits of a site's request."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from types import MappingProxyType
from typing import Any, NamedTuple

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language.regex import regex
from deepwell.sites.routes.api.edits import FIRST, OTHERS, SECOND, Variables, filled_edits
from deepwell.sites.routes.api.model import Api, Edit, NotShownError, Parameter
from deepwell.sites.terms import dates
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import Binding, bind, condition_of, takes_range
from deepwell.sites.terms.choices import means_any, operator_family
from deepwell.sites.terms.control_values import control_values, holds_dates, range_ends
from deepwell.sites.terms.expectations import is_set
from deepwell.sites.terms.syntax import Term, parse_query

TEXT_SHAPES = ("text", "words", "word")
"""Any text, then letters and digits with spaces, then one word. Each covers the later ones."""
_NUMBER = regex(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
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


def asked_of(form: Form, binding: Binding) -> Asked:
    """Return the shape and the variables of a binding. Raise for a value that the form refuses."""
    condition = condition_of(form, binding.key)
    if not condition or binding.needs_row:
        raise NotShownError(f"'{binding.key}' needs a further row of the form.")
    if not any(term.value for term in binding.terms):
        return Asked(("cleared",) * bool(default_of(form, condition)))
    asked = _asked(form, condition, binding)
    is_range = takes_range(form, condition)
    operators = {term.operator for term in binding.terms if term.operator}
    words = [
        word for word in operators if not (is_range and operator_family(word) in ("gte", "lte"))
    ]
    suffix = "".join(f":{word}" for word in sorted(words))
    if binding.scope and not binding.scope.selected:
        suffix += f" in {binding.scope.label}"
    return asked._replace(shapes=tuple(shape + suffix for shape in asked.shapes))


def _asked(form: Form, condition: Condition, binding: Binding) -> Asked:
    values, terms = control_values(form, condition, binding), binding.terms
    if condition.domain.kind == "flag":
        is_on = any(value is True for value in values.values())
        return Asked(("yes" if is_on else "no",) * (is_on != condition.domain.options[0].selected))
    if condition.domain.kind == "enum":
        chosen = [option for option in condition.domain.options if is_set(option, values)]
        if all(map(means_any, chosen)):
            return Asked(("cleared",) * bool(default_of(form, condition)))
        labels = tuple(label_of(option.label or option.value) for option in chosen)
        return Asked(("several",) if labels[1:] else (f"option {labels[0]}", "one"), {}, labels)
    typed = [value for value in values.values() if isinstance(value, str) and value]
    is_date = takes_dates(form, condition) or any(isinstance(v, dates.WrittenDate) for v in typed)
    if is_date and any(term.verbatim for term in terms):
        raise NotShownError(f"'{binding.key}' is given as typed.")
    if takes_range(form, condition):
        ends = {k: v for k, v in zip(("low", "high"), range_ends(terms), strict=True) if v}
    elif is_date:
        ends = {"date": terms[0].value}
    else:
        return _text(" ".join(typed))
    variables: dict[str, Any] = {}
    boxes = dict(zip(ends, typed, strict=True)) if len(typed) == len(ends) else {}
    for end, text in ends.items():
        if is_date:
            day = next(iter(getattr(boxes.get(end), "days", ())), None)
            variables |= _date_variables(
                end, day or dates.read_date(text, binding.key)[end == "high"]
            )
        else:
            variables |= _number_variable(end, text)
        if end in boxes or not is_date:
            variables[end] = str(boxes.get(end, text))
    # What was typed is the likeliest to be sent.
    variables = dict(sorted(variables.items(), key=lambda pair: "|" in pair[0]))
    kind = "dates" if is_date and "date" not in ends else ""
    return Asked((" ".join(filter(None, [*ends, kind])),), variables)


def takes_dates(form: Form, condition: Condition) -> bool:
    is_picked = form.control(condition.control_ids[0]).widget in ("calendar", "segments")
    return is_picked or holds_dates(form, condition)


def label_of(text: str) -> str:
    """Return an option's label without the count that a facet shows beside it."""
    return re.sub(r"\s*\(\d[\d,.]*\)$", "", text)


def _text(text: str) -> Asked:
    is_word, are_words = (re.fullmatch(p, text) for p in ("[a-z0-9]+", r"[^\W_]+( [^\W_]+)*"))
    shapes = TEXT_SHAPES[: 1 + bool(are_words) + bool(is_word)]
    escaped = {
        "value|json": json.dumps(text, ensure_ascii=False)[1:-1],
        "value|doubled quotes": text.replace("'", "''"),
    }
    cases = {"value|lower": text.lower(), "value|upper": text.upper()}
    number = _number_variable("value", text)
    variables = {"value": text, **escaped, **cases, **number}
    return Asked(("number",) * bool(number) + shapes, variables)


def _number_variable(name: str, text: str) -> dict[str, Any]:
    if not _NUMBER.fullmatch(text):
        return {}
    cents = round(json.loads(text) * 100)
    in_cents = {f"{name}|cents": cents, f"{name}|cents as text": str(cents)}
    return {f"{name}|number": json.loads(text), **in_cents}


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
            moment = datetime.combine(day, clock).astimezone(UTC)
            found[f"{name}|{label} utc"] = f"{moment:%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z"
            found[f"{name}|{label} ms"] = round(moment.timestamp() * 1000)
            found[f"{name}|{label} s"] = int(moment.timestamp())
    return found


def edits_of(parameter: Parameter | None, asked: Asked, key: str, others: Variables) -> list[Edit]:
    """Return the edits that ask one condition. `others` are the variables of the whole request."""
    shape = next((one for one in asked.shapes if parameter and one in parameter.shapes), None)
    if not parameter or not shape:
        raise NotShownError(f"Replay has not been shown to send this kind of value for '{key}'.")
    edits, variables = parameter.shapes[shape], {**others, **asked.variables}
    if asked.labels and not shape.startswith("option "):
        if unknown := [
            label for label in asked.labels if parameter.ids and label not in parameter.ids
        ]:
            raise NotShownError(f"Replay has not been shown to send {key}={unknown[0]}.")
        ids = [parameter.ids.get(label, label) for label in asked.labels]
        variables |= dict(zip((FIRST, SECOND), ids, strict=False))
        if ids[2:]:
            for_two, variables[OTHERS] = filled_edits(edits, variables), ids[2:]
            if filled_edits(edits, variables) == for_two:
                raise NotShownError(f"Replay has not been shown to send three values of '{key}'.")
    return filled_edits(edits, variables)


def query_edits(
    api: Api, form: Form | None, terms: Sequence[Term], others: Variables
) -> list[Edit]:
    """Return the edits that turn the stored request into this query's."""
    if tuple(map(str, terms)) == api.query:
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
    return [
        edit
        for key, asked in changed.items()
        for edit in edits_of(api.conditions.get(key), asked, key, others)
    ]


def _asked_by_key(form: Form, terms: Sequence[Term]) -> dict[str, Asked]:
    try:
        found = {binding.key: asked_of(form, binding) for binding in bind(form, terms)}
    except UsageError as error:
        # The site may have gained the key or the option since it was saved.
        raise NotShownError(str(error)) from error
    # The size of a page changes no record, and is sent with the page's number.
    sizes = {condition.key for condition in form.conditions if condition.role == "page_size"}
    return {key: asked for key, asked in found.items() if asked.shapes and key not in sizes}
