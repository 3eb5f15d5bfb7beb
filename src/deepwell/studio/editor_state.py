"""The Pick and Check steps, as the JSON that the browser renders."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from deepwell.pages.text import text_of
from deepwell.pages.tree import Node
from deepwell.sites.repair.digested import kind_of
from deepwell.studio.confirmation import samples_of, summary_of, truncated
from deepwell.studio.editor import OpenPage, WrapperEditor, locate_rule, row_keys
from deepwell.wrappers import Click, Wrapper, describe
from deepwell.wrappers.description import describe_cut
from deepwell.wrappers.interactive.changes import values_of
from deepwell.wrappers.patterns import Field, leaf_fields

_MAJORITY_SHARE = 0.85
_MIN_SAMPLE = 5
_OUTLIER_LENGTH_RATIO, _OUTLIER_LENGTH_SLACK = 6, 20


def _outlier_test(field: Field, column: Sequence[Any]) -> Callable[[Any], str | None]:
    """Return a function that says why a value is an outlier in this column, or None."""
    values = [value for value in column if value is not None]
    usual, count = next(iter(Counter(map(kind_of, values)).most_common(1)), ("text", 0))
    has_majority = len(values) >= _MIN_SAMPLE and count >= _MAJORITY_SHARE * len(values)
    median_length = median([len(str(value)) for value in values] or [0])
    max_length = _OUTLIER_LENGTH_SLACK + _OUTLIER_LENGTH_RATIO * median_length

    def reason(value: Any) -> str | None:
        if field.type in ("integer", "number", "price") and isinstance(value, str):
            return f"This could not be read as {field.type}."
        if has_majority and usual != "text" and kind_of(value) != usual:
            return f"Most values here look like a {usual}."
        if len(values) >= _MIN_SAMPLE and len(str(value)) > max_length:
            return "This is much longer than the other values."
        return None

    return reason


def _tables(wrapper: Wrapper, editor: WrapperEditor) -> list[list[dict[str, Any]]]:
    """Return a table for each open page, with a row for each record."""
    pages = list(zip(editor.pages, editor.read_pages(), strict=True))
    tables: list[list[dict[str, Any]]] = [
        [
            {"page": page.number, "key": key, "nodes": page.numbers(span), "cells": []}
            for key, span in zip(row_keys(found), found.spans, strict=True)
        ]
        for page, found in pages
    ]
    for name, group, field in leaf_fields(wrapper.fields):
        columns = [[values_of(r, group, field.name) for r in found.records] for _, found in pages]
        why_odd = _outlier_test(field, [v for column in columns for cell in column for v in cell])
        for rows, column, (page, found) in zip(tables, columns, pages, strict=True):
            problems = [each for each in found.problems if each.startswith(f"{field.name} (")]
            for row, values, nodes in zip(rows, column, found.field_nodes, strict=True):
                given = [value for value in values if value is not None]
                quoted = [p for v in given for p in problems if f"'{str(v)[:80]}'" in p]
                texts = [None if v is None else str(v) for v in values] if given else []
                odd = next(filter(None, [*map(why_odd, given), *quoted]), None)
                numbers = page.numbers(nodes.get(name, ()))
                row["cells"].append({"values": texts, "nodes": numbers, "odd": odd})
    for rows, (page, found) in zip(tables, pages, strict=True) if wrapper.lines else ():
        _add_offsets(rows, found.spans, page)
    return tables


def _add_offsets(
    rows: list[dict[str, Any]], spans: Sequence[Sequence[Node]], page: OpenPage
) -> None:
    """Give each cell its place in its node's text, which in a `<pre>` holds many rows.

    An offset counts no white space.
    """
    texts: dict[int, str] = {}
    row_starts: dict[int, int] = {}
    for row, span in zip(rows, spans, strict=True):
        own = "".join("".join(node.text for node in span).split())
        cells = [cell for cell in row["cells"] if cell["nodes"] and cell["values"]]
        for number in {cell["nodes"][0] for cell in cells}:
            if number not in texts:
                texts[number] = "".join(page.node(number).text.split())
            text = texts[number]
            start = end = max(text.find(own, row_starts.get(number, 0)), 0)
            row_starts[number] = start + len(own)
            for cell in (cell for cell in cells if cell["nodes"][0] == number):
                value = "".join(cell["values"][0].split())
                after = text.find(value, end, row_starts[number])
                cell["offset"] = after if after >= 0 else max(text.find(value, start), 0)
                end = cell["offset"] + len(value)


def _reading(xpath: str, attribute: str | None, *, is_union: bool) -> str:
    """Return the XPath of an attribute of some elements, or else that of the elements."""
    return f"{f'({xpath})' if is_union else xpath}/@{attribute}" if attribute else xpath


def rules_state(wrapper: Wrapper | None) -> list[dict[str, Any]]:
    """Return each rule in English, as XPath and as JSON."""
    data = wrapper.model_dump(mode="json") if wrapper else {}
    rules = []
    for name, english, xpath in describe(wrapper) if wrapper else ():
        owner, key = locate_rule(data, name)
        if xpath and len(attributes := {s.get("attribute") for s in owner.get("sources", ())}) == 1:
            xpath = _reading(xpath, attributes.pop(), is_union=len(owner["sources"]) > 1)
        rules.append({"name": name, "english": english, "xpath": xpath, key: owner.get(key)})
    return rules


def _dropped_rows(wrapper: Wrapper | None, page: OpenPage) -> int:
    if not wrapper or all(exception.field for exception in wrapper.exceptions):
        return 0
    return len(wrapper.read(page.view.page).dropped)


def _trim_state(field: Field) -> dict[str, str] | None:
    """Return a column's trim in English, and the marks that a user can type."""
    cut = field.sources[0].cut
    if not cut:
        return None
    return {
        "english": describe_cut(cut),
        "after": cut.after.text if cut.after else "",
        "before": cut.before.text if cut.before else "",
        "split": cut.split or "",
    }


def _example_state(editor: WrapperEditor, example: Click) -> dict[str, Any]:
    """Return an example. Its page and node are None if no open page shows it."""
    location = _location(editor, example.node) if example.node is not None else None
    return {
        "number": example.number,
        "field": example.field,
        "wanted": example.verdict == "is",
        "given": example.given,
        "trims": example.is_part,
        "offset": example.offset,
        "text": truncated(example.text),
        **(location or {"page": None, "node": None}),
    }


def editor_state(editor: WrapperEditor, *, every_page: bool) -> dict[str, Any]:
    """Return the editor's state, with the rows of the current page or of every page."""
    wrapper, page = editor.lesson.wrapper, editor.current
    tables = _tables(wrapper, editor) if wrapper else [[] for _ in editor.pages]
    by_lines = bool(wrapper and wrapper.lines)
    examples = [_example_state(editor, example) for example in editor.lesson.examples]
    return {
        "page": page.number,
        "at": editor.index,
        "address": page.view.page.url or page.view.page.source,
        "scripted": page.view.page.scripted,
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
                "trim": _trim_state(field),
            }
            for name, group, field in leaf_fields(wrapper.fields if wrapper else ())
        ],
        "rows": [row for rows in tables for row in rows] if every_page else tables[editor.index],
        "pages": [
            {
                "number": each.number,
                "address": each.view.page.url or each.view.page.source,
                "records": len(rows),
                "dropped": _dropped_rows(wrapper, each),
                "gaps": sum(not cell["values"] for row in rows for cell in row["cells"]),
                "odd": sum(bool(cell["odd"]) for row in rows for cell in row["cells"]),
            }
            for each, rows in zip(editor.pages, tables, strict=True)
        ],
        "skipped": page.numbers(wrapper.skipped(page.view.page)) if wrapper else [],
        "examples": examples,
        "rules": rules_state(wrapper),
    }


def question_state(editor: WrapperEditor) -> dict[str, Any] | None:
    """Return the offer to apply the last correction more widely, or else the least sure node."""
    if editor.lesson.can_generalise:
        changes, kind = editor.lesson.generalisation(), editor.lesson.rejected_kind()
        offer = summary_of(changes) or "change only pages that are not open"
        return {"offer": offer, "kind": kind, "samples": samples_of(changes)}
    uncertain = editor.lesson.doubtful()
    if not uncertain or not (location := _location(editor, uncertain.node)):
        return None
    return {"field": uncertain.field, "text": truncated(text_of(uncertain.node)), **location}


def _location(editor: WrapperEditor, node: Node) -> dict[str, int] | None:
    """Return the numbers of a node's open page and of the node, if the browser can show it."""
    page = next((page for page in reversed(editor.pages) if node in page.sanitized.numbers), None)
    return {"page": page.number, "node": page.sanitized.numbers[node]} if page else None
