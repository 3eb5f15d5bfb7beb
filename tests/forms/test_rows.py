"""Rows of attribute, operator and value."""

import pytest

from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.syntax import parse_term
from tests.forms.markup import labels, select, summary


def table(*rows):
    cells = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table>{cells}</table>"


def switch(label, attributes="checked"):
    return f"<label><input type=checkbox name=on value={label} {attributes}> {label}</label>"


def signs(name):
    return select(name, "=", "!=", "LIKE")


FILTERS = table(
    (
        switch("State"),
        select("o1", "open", "is", "is not", "closed"),
        select("v1", "New", "Done", attributes="hidden disabled"),
    ),
    (switch("Kind", ""), select("o2", "is", "is not"), select("v2", "Bug", "Wish")),
    (
        switch("Due"),
        select("o3", "between", "before", "after"),
        "<input type=date name=a> <input type=date name=b> <span hidden><input name=c> days</span>",
    ),
)


def test_cells_between_and_after_belong_to_the_row(read):
    null = "<input type=checkbox name=nulls>"
    form = read(
        table(
            ("Field", "Sort of data", "Test", "Value", "Null"),
            ("breed", "words", signs("o1"), "<textarea name=v1 rows=1></textarea>", null),
            ("coat", "list", signs("o2"), select("v2", "rough", "smooth"), null),
        )
    )
    assert summary(form) == ["breed: text v1 by o1 nulls", "coat: enum v2 by o2 nulls"]
    assert labels(form.conditions[1].operators) == ["=", "!=", "LIKE", "Null"]


def test_a_checkbox_switches_its_row_on_and_hidden_boxes_are_no_conditions(read):
    form = read(FILTERS)
    assert summary(form) == ["State: enum v1 by o1", "Kind: enum v2 by o2", "Due: range a b by o3"]
    assert [default_of(form, it) for it in form.conditions] == ["open", "", ""]
    assert not any(it.depends_on for it in form.conditions)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("kind=Wish", [("on", True), ("v2", ["Wish"])]),
        ("state=Done", [("on", True), ("o1", ["is"]), ("v1", ["Done"])]),
        ("state=closed", [("on", True), ("o1", ["closed"])]),
        ("o1=closed", [("on", True), ("o1", ["closed"])]),
        ("state=", [("on", False)]),
    ],
)
def test_a_row_is_set_from_left_to_right(read, term, expected):
    form = read(FILTERS)
    (binding,) = bind(form, [parse_term(term)])
    condition = next(it for it in form.conditions if it.key == binding.key)
    assert [
        (form.control(node).name, labels(value) if isinstance(value, tuple) else value)
        for node, value in control_values(form, condition, binding).items()
    ] == expected


def test_a_way_to_match_words_is_no_operator_of_a_list(read):
    form = read(table(("Match", select("a", "all words", "any word"), select("b", "CD", "DVD"))))
    assert summary(form) == ["Match: enum a", "None: enum b"]
