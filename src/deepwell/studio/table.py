"""A desk as the browser draws it: fields, rules, and rows with their gaps and odd values."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from deepwell.pages.text import text_of
from deepwell.records import Record
from deepwell.sites.drivers.html import PageRecords
from deepwell.sites.repair.profile import kind_of
from deepwell.studio.desk import Desk, Shown, leaves, rule_place
from deepwell.wrappers import Wrapper, describe
from deepwell.wrappers.patterns import Field

_USUAL_SHARE = 0.85
_FEWEST_TO_JUDGE = 5
_TIMES_TOO_LONG = 6
_LONGEST_QUOTE = 48


def values_of(record: Record, group: str, name: str) -> list[Any]:
    """A field's values in a record, through any nested records."""
    holders = [record]
    for level in filter(None, group.split(".")):
        holders = [inner for holder in holders for inner in holder[level]]
    found = [holder[name] for holder in holders]
    return [value for one in found for value in (one if isinstance(one, list) else [one])]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"


def _judge(field: Field, column: Sequence[Any]) -> Callable[[Any], str | None]:
    """Says why a value is unlike the rest of its column, if it is."""
    values = [value for value in column if value is not None]
    usual, count = next(iter(Counter(map(kind_of, values)).most_common(1)), ("text", 0))
    settled = len(values) >= _FEWEST_TO_JUDGE and count >= _USUAL_SHARE * len(values)
    length = median([len(str(value)) for value in values] or [0])

    def oddity(value: Any) -> str | None:
        if field.type in ("integer", "number", "price") and isinstance(value, str):
            return f"This could not be read as {field.type}."
        if settled and usual != "text" and kind_of(value) != usual:
            return f"Most values here look like a {usual}."
        if len(values) >= _FEWEST_TO_JUDGE and len(str(value)) > 20 + _TIMES_TOO_LONG * length:
            return "This is much longer than the other values."
        return None

    return oddity


def _rows(
    wrapper: Wrapper, pages: Sequence[Shown], readings: Sequence[PageRecords]
) -> list[list[dict[str, Any]]]:
    """For each page, a row for each record."""
    tables: list[list[dict[str, Any]]] = [
        [
            {"page": shown.number, "at": at, "nodes": shown.numbers(span), "cells": []}
            for at, span in enumerate(read.spans)
        ]
        for shown, read in zip(pages, readings, strict=True)
    ]
    for name, group, field in leaves(wrapper.fields):
        columns = [[values_of(r, group, field.name) for r in read.records] for read in readings]
        oddity = _judge(field, [v for column in columns for cell in column for v in cell])
        for rows, column, shown, reading in zip(tables, columns, pages, readings, strict=True):
            kept = [
                problem for problem in reading.problems if problem.startswith(f"{field.name} (")
            ]
            for row, values, nodes in zip(rows, column, reading.field_nodes, strict=True):
                given = [value for value in values if value is not None]
                odd = [p for v in given for p in kept if f"'{str(v)[:80]}'" in p]
                row["cells"].append(
                    {
                        "values": [None if v is None else str(v) for v in values] if given else [],
                        "nodes": shown.numbers(nodes.get(name, ())),
                        "odd": next(filter(None, [*map(oddity, given), *odd]), None),
                    }
                )
    return tables


def rules_of(wrapper: Wrapper | None) -> list[dict[str, Any]]:
    data = wrapper.model_dump(mode="json") if wrapper else {}
    rules = []
    for name, english, xpath in describe(wrapper) if wrapper else ():
        holder, key = rule_place(data, name)
        rules.append({"name": name, "english": english, "xpath": xpath, key: holder.get(key)})
    return rules


def desk_state(desk: Desk, *, every_page: bool) -> dict[str, Any]:
    wrapper, shown = desk.lesson.wrapper, desk.shown
    tables = _rows(wrapper, desk.pages, desk.readings()) if wrapper else [[] for _ in desk.pages]
    numbers = {each.view.page.document: each for each in desk.pages}
    by_lines = bool(wrapper and wrapper.lines)
    examples = [
        {
            "field": click.field,
            "wanted": click.verdict == "is",
            "given": click.given,
            "text": _short(click.text or text_of(click.node)),
            "page": where.number,
            "node": where.inert.numbers[click.node],
        }
        for click in desk.lesson.examples
        if (where := numbers.get(click.page.document)) and click.node in where.inert.numbers
    ]
    return {
        "page": shown.number,
        "at": desk.at,
        "address": shown.view.page.url or shown.view.page.source,
        "scripted": shown.view.page.scripted,
        "lines": by_lines,
        "single": bool(wrapper and not wrapper.records),
        "fields": [
            {
                "name": name,
                "group": group,
                "own": field.name,
                "type": field.type,
                "repeated": field.repeated,
                "attribute": field.sources[0].attribute,
                "cut": by_lines or any(source.cut for source in field.sources),
            }
            for name, group, field in leaves(wrapper.fields if wrapper else ())
        ],
        "rows": [row for rows in tables for row in rows] if every_page else tables[desk.at],
        "pages": [
            {
                "number": each.number,
                "records": len(rows),
                "gaps": sum(not cell["values"] for row in rows for cell in row["cells"]),
                "odd": sum(bool(cell["odd"]) for row in rows for cell in row["cells"]),
            }
            for each, rows in zip(desk.pages, tables, strict=True)
        ],
        "skipped": shown.numbers(wrapper.skipped(shown.view.page)) if wrapper else [],
        "examples": examples,
        "rules": rules_of(wrapper),
    }


def question(desk: Desk) -> dict[str, Any] | None:
    """The node that the lesson is least sure of."""
    doubt = desk.lesson.doubtful() if desk.lesson.wrapper else None
    shown = next((each for each in desk.pages if doubt and each.view.page is doubt.page), None)
    if not doubt or not shown or doubt.node not in shown.inert.numbers:
        return None
    return {
        "field": doubt.field,
        "page": shown.number,
        "node": shown.inert.numbers[doubt.node],
        "text": _short(text_of(doubt.node)),
    }
