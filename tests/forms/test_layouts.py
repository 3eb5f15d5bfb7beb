"""A form means the same in another font, width or alignment, and with less markup."""

import pytest

from tests.forms.markup import checkables, select, summary

LARGE = "<style>* { font-size: 20px }</style>"
WIDE = "<table width=1200>"
DAYS = [str(day) for day in range(1, 32)]
MONTHS = ["January", "February", "March", "April", "May", "June", "July"]


def date(name):
    return select(f"{name}1", *DAYS) + select(f"{name}2", *MONTHS)


CASES = {
    "a range in a large font": (
        f"{LARGE}Filed: <input name=a size=8> to <input name=b size=8>",
        ["Filed: range a b"],
    ),
    "headings centred over wide columns": (
        f"{WIDE}<tr><th>Breed<th>Coat<tr><td><input name=a><td>{select('b', 'Long', 'Wiry')}",
        ["Breed: text a", "Coat: enum b"],
    ),
    "a range far from the cell that names it": (
        f"{WIDE}<td>Weight<td>min <input name=a size=4> max <input name=b size=4></table>",
        ["Weight: range a b"],
    ),
    "a remark under a caption with no colon": (
        f"{WIDE}<td>Breeder<br>A star stands for any run of letters<td><input name=a></table>",
        ["Breeder: text a"],
    ),
    "advice between a caption and its list": (
        "<div>Kennel<br>Ctrl-click for more<br>" + select("a", "North", "South") + "</div>Tag "
        "<input name=b>",
        ["Kennel: enum a", "Tag: text b"],
    ),
    "a heading over each of two dates": (
        f"{LARGE}<div><h5>Arrival</h5>{date('a')}</div><div><h5>Pick-up</h5>{date('b')}</div>",
        ["Arrival: date a1 a2", "Pick-up: date b1 b2"],
    ),
    "a heading centred over the parts of a date": (
        f"<div style='width:220px'><center>Born</center>{date('a')}"
        f"{select('a3', '2001', '2002')}</div>",
        ["Born: date a1 a2 a3"],
    ),
    "a caption with a colon under its box": (
        "<table><td><input name=a><br>Sire:<td><input name=b><br>Dam:</table>",
        ["Sire: text a", "Dam: text b"],
    ),
    "captions after each select of a row": (
        f"{select('a', '1', '2')} Dogs {select('b', '0', '1')} Cats",
        ["Dogs: enum a", "Cats: enum b"],
    ),
    "a caption that continues a phrase": (
        f"Show {select('a', '10', '20')} dogs, sorted by {select('b', 'Age', 'Weight')}",
        ["Show: enum a", "sorted by: enum b"],
    ),
    "a numbered step": ("2. Breed <input name=a>", ["Breed: text a"]),
    "a caption after no-break spaces": (
        checkables("radio", "a", "Dog", "Cat")
        + "&nbsp; &nbsp; &nbsp;Coat "
        + select("b", "X", "Y"),
        ["None: enum a", "Coat: enum b"],
    ),
    "a bold caption after an option": (
        checkables("radio", "a", "Dog", "Cat") + " <b>Coat:</b> " + select("b", "Long", "Wiry"),
        ["None: enum a", "Coat: enum b"],
    ),
    "an echo of the query": (
        "<div>You searched for collie</div><input name=a value=collie>",
        ["None: text a"],
    ),
    "labels that all point at the first box": (
        "<label for=x>Sire</label><br><input id=x name=a><br>"
        "<label for=x>Dam</label><br><input id=x name=b>",
        ["Sire: text a", "Dam: text b"],
    ),
    "a number between a checkbox and its label": (
        "Coat<br><input type=checkbox name=c1> 4 <label>Long</label><br>"
        "<input type=checkbox name=c2> 9 <label>Wiry</label>",
        ["Coat: enum c1 c2"],
    ),
    "a link over a list of checkboxes": (
        "Tag <input name=a><div><a href=#>Coat</a></div><div>"
        + checkables("checkbox", "b", "Long", "Wiry")
        + "</div>",
        ["Tag: text a", "Coat: enum b"],
    ),
    "checkboxes that are known alternatives": (
        "<input type=checkbox name=a> Permanent <input type=checkbox name=b> Temporary",
        ["None: enum a b"],
    ),
    "first options that name their selects": (
        "Filter by " + select("a", "Size", "Toy", "Giant") + select("b", "Colour", "Red", "Fawn"),
        ["Size: enum a", "Colour: enum b"],
    ),
    "a first option that is a value": (
        "<select name=a><option value=0>Mon<option value=1>Tue<option value=2>Wed</select>",
        ["None: enum a"],
    ),
    "a checkbox whose text leads into a select": (
        "<input type=checkbox name=a> Kennels within " + select("b", "5", "10"),
        ["Kennels within: flag a", "Kennels within: enum b"],
    ),
    "a unit before the dash of a range": (
        "Fee <input name=a size=4> zł - <input name=b size=4> zł",
        ["Fee: range a b"],
    ),
    "ends named by placeholders": (
        "Litter <input name=a placeholder=from> <input name=b placeholder=to>",
        ["Litter: range a b"],
    ),
    "a tooltip that only starts like the end of a range": (
        "Tag <input name=a size=4><br><input name=b size=4 title='Do not add zeros'>",
        ["Tag: text a", "None: text b"],
    ),
    "twin boxes for a quantity": (
        "Weight <input name=a size=4> <input name=b size=4>",
        ["Weight: range a b"],
    ),
    "radios under the first of two columns": (
        "<table><tr><td>Sire<td>Dam<tr><td><input name=a size=40><td><input name=b><tr><td>"
        + checkables("radio", "c", "exact", "starts with")
        + "<td></table>",
        ["Sire: text a by c", "Dam: text b"],
    ),
    "connectives on lines of their own": (
        f"<input name=t1><br>{select('op2', 'AND', 'OR')}<br><input name=t2>",
        ["None: text t1", "None: text t2 by op2"],
    ),
    "radios that each lead to a control": (
        f"<input type=radio name=r> Tag <input name=a><br>"
        f"<input type=radio name=r> Kennel {select('b', 'North', 'South')}",
        ["None: enum r", "Tag: text a", "Kennel: enum b"],
    ),
    "a tolerance": (
        "Born <input name=a size=4> ± " + select("b", "1", "2", "5") + " years",
        ["Born: text a by b"],
    ),
    "checkboxes that each say where to look": (
        "Hledat <input name=a><br><input type=checkbox name=b> v nadpisu "
        "<input type=checkbox name=c> v popisu",
        ["Hledat: text a in b c"],
    ),
    "checkboxes captioned as fields": (
        "Search <input name=a><br>Match these fields: "
        + checkables("checkbox", "b", "Sire", "Dam"),
        ["Search: text a in b"],
    ),
    "an operator before a select": (
        "Coat " + select("op_coat", "is", "is not", "unknown") + select("b", "Long", "Wiry"),
        ["Coat: enum b by op_coat"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.values(), ids=CASES)
def test_layout(read, markup, expected):
    assert summary(read(markup)) == expected


def test_the_checkbox_of_a_site_menu_is_no_condition(read):
    form = read(
        """<form></form><input type=checkbox id=top-menu-state hidden>
        <label for=top-menu-state>Open the menu</label><input type=search name=q placeholder=Find>
        <label><input type=checkbox id=menu-vegan hidden>Vegan</label>"""
    )
    assert [it.attribute for it in form.conditions] == ["Find", "Vegan"]
