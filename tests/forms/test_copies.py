"""Controls that a form has twice, and controls that only share a name."""

import pytest

from tests.forms.markup import checkables, labels, select, summary

FAR = "<hr style='margin: 99px'>"
ORDER = select("s", "Newest", "Oldest")
SCOPED = f"<input name=q placeholder=Search>{select('f', 'Title', 'Author')}"
PRICE = "Price <input name=min size=5> to <input name=max size=5>"
IN_STOCK = "<label><input type=checkbox name=f value=1> In stock only</label>"


def hidden(markup):
    return f"<div hidden>{markup}</div>"


CASES = {
    "a hidden box before the shown one": (
        hidden("<input name=q placeholder=Search>") + "Keywords <input name=q>",
        ["Keywords: text q"],
    ),
    "a box and its scope at the head and the foot": (
        SCOPED + FAR + SCOPED,
        ["Search: text q in f"],
    ),
    "a sort that is captioned only at the foot": (
        f"{ORDER}{FAR}Sort by {ORDER}",
        ["Sort by: enum s"],
    ),
    "a range, and one end of it": (
        PRICE + hidden(PRICE) + hidden("Budget <input name=max>"),
        ["Price: range min max"],
    ),
    "two menus of one name are no range": (
        f"Year {select('y', 2001, 2002)}<br>{select('y', 2001, 2002)}",
        ["Year: enum y"],
    ),
    "a menu for each make": (
        f"Model {select('m', 'Ka', 'Puma')}" + hidden(select("m", "Rio", "Soul")),
        ["Model: enum m"],
    ),
    "a menu in place of radios": (
        f"Deal {checkables('radio', 'd', 'Buy', 'Rent')}" + hidden(select("d", "Buy", "Rent")),
        ["Deal: enum d"],
    ),
    "a checkbox": (IN_STOCK + FAR + IN_STOCK + hidden(IN_STOCK), ["In stock only: flag f"]),
    "rows for more words are no copies": (f"<p>{SCOPED}" * 3, ["Search: text q in f"] * 3),
    "nor are boxes with other captions": (
        "Title <input name=v>" + hidden("Author <input name=v>"),
        ["Title: text v", "Author: text v"],
    ),
    "nor are menus that send a list": (
        f"<p>Child {select('age[]', 1, 2, 3)}" * 2,
        ["Child: enum age[]"] * 2,
    ),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.values(), ids=CASES)
def test_a_copy_is_no_condition(read, markup, expected):
    assert summary(read(markup)) == expected


def test_a_longer_copy_of_a_list_adds_its_options(read):
    form = read(
        f"<h4>Brand</h4>{checkables('checkbox', 'f', 'Acme', 'Bolt')}"
        f"<h4>Colour</h4>{checkables('checkbox', 'f', 'Red', 'Blue')}"
        f"<h4>All brands</h4>{checkables('checkbox', 'f', 'Acme', 'Bolt', 'Cog')}"
    )
    assert summary(form) == ["Brand: enum f", "Colour: enum f"]
    assert set(labels(form.conditions[0].domain.options)) == {"Acme", "Bolt", "Cog"}
