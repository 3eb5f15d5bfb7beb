"""Controls that are parts of one condition, and their look-alikes that are not."""

import calendar

import pytest

from tests.forms.markup import checkables, select, summary

DATES = "From <input type=date name=b> To <input type=date name=c>"
LITHUANIAN_MONTHS = "sau vas kov bal geg bir lie rgp rgs spa lap grd"


def numbered(name, *labels):
    options = "".join(f"<option value={n}>{label}" for n, label in enumerate(labels, 1))
    return f"<select name={name}>{options}</select>"


def options(*labels):
    return "".join(
        f"<div><label><input type=checkbox name={name}> {label}</label><br>{remark}</div>"
        for name, (label, remark) in zip("abcd", labels, strict=False)
    )


CASES = {
    "a month in an unknown language": (
        f"Laikas {numbered('a', *LITHUANIAN_MONTHS.split())}{select('b', 2001, 2002)}",
        ["Laikas: date a b"],
    ),
    "twelve words with a caption of their own are no months": (
        f"Rūšis {numbered('a', *LITHUANIAN_MONTHS.split())} Year {select('b', 2001, 2002)}",
        ["Rūšis: enum a", "Year: enum b"],
    ),
    "a month and a box for its year": (
        f"Printed {select('a', *calendar.month_abbr[1:])}<input name=b size=4 maxlength=4>",
        ["Printed: date a b"],
    ),
    "a date with its hour and minute": (
        f"Seen {select('a', *range(1, 32))}{select('b', *calendar.month_abbr[1:])}"
        f"{select('c', 2001, 2002)}{select('d', *range(24))}:{select('e', '00', 15, 30, 45)}",
        ["Seen: date a b c d e"],
    ),
    "a choice of dates": (
        f"Date type {select('a', 'Received', 'Decided')}<br>{DATES}",
        ["Date type: range b c in a"],
    ),
    "a choice of periods is none": (
        f"Date {select('a', 'Any date', 'Specific date')}<br>{DATES}",
        ["Date: enum a", "From: range b c"],
    ),
    "two numbers under one caption": (
        "Pindala <input type=number name=a> <input type=number name=b>",
        ["Pindala: range a b"],
    ),
    "ends named as comparisons": (
        "Einkunn yfir <input name=s_gt><br>Einkunn undir <input name=s_lt>",
        ["Einkunn yfir: range s_gt s_lt"],
    ),
    "a unit that no list has": (
        f"Pay <input name=a size=4> - <input name=b size=4> {select('c', 'yearly', 'hourly')}",
        ["Pay: range a b by c"],
    ),
    "a list that can be left open is no unit": (
        f"Age <input name=a size=4> {select('b', 'Any', 'Cats', 'Dogs')}",
        ["Age: text a", "None: enum b"],
    ),
    "a list with a name of its own is no unit": (
        f"Age <input name=age size=4> {select('town', 'Alder', 'Birch')}",
        ["Age: text age", "None: enum town"],
    ),
    "the unit of a list": (
        f"Distance {select('a', 5, 10)} {checkables('radio', 'b', 'miles', 'km')}",
        ["Distance: enum a by b"],
    ),
    "a checkbox in each row": (
        "Pavardė <input name=a> <input type=checkbox name=b> Tiksliai<br>"
        "Vardas <input name=c> <input type=checkbox name=d> Tiksliai",
        ["Pavardė: text a by b", "Vardas: text c by d"],
    ),
    "what to search by": (
        f"Search by {select('a', 'Licensee', 'Premises')} <input name=b>",
        ["Search by: text b in a"],
    ),
    "a scope before a search box": (
        f"{select('a', 'message', 'author', 'signer', 'span')}<input type=search name=b>",
        ["None: text b in a"],
    ),
    "a scope by its name": (
        f"<input name=a placeholder=Otsi>{select('field', 'Pealkiri', 'Looja')}",
        ["Otsi: text a in field"],
    ),
    "a direction by its name": (
        f"Sort by {select('a', 'Age', 'Size')}<br>Way {select('dir', 'Up', 'Down')}",
        ["Sort by: enum a by dir"],
    ),
    "checkboxes with remarks": (
        "<b>Class</b>" + options(("Gold", "For some"), ("Silver", "For most")),
        ["Class: enum a b"],
    ),
    "one label like a switch": (
        "<h4>Features</h4>" + options(("Lift", ""), ("With view", ""), ("Shed", "")),
        ["Features: enum a b c"],
    ),
    "a list that ends with its all": (
        f"Type: {checkables('checkbox', 'a', 'Books', 'Films')} <input type=checkbox name=b> All",
        ["Type: enum a b"],
    ),
    "options behind Show more": (
        "<b>Make</b><br><input type=checkbox name=m1> Acme <input type=checkbox name=m2> Bolt"
        "<div hidden><input type=checkbox name=m3> Cog</div>",
        ["Make: enum m1 m2 m3"],
    ),
    "a heading over a form of one list": (
        f"<div><h3>Class</h3><form>{checkables('radio', 'a', 'Gold', 'Silver')}</form></div>",
        ["Class: enum a"],
    ),
    "a multiple choice has no prompt": (
        "<select name=a multiple><option value=0>Room<option>Studio<option>Bungalow</select>",
        ["None: enum a"],
    ),
    "a select's value drawn before it": (
        f"<div>Colour</div><div><span>Red</span>{select('a', 'Red', 'Blue')}</div>",
        ["Colour: enum a"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), CASES.values(), ids=CASES)
def test_parts(read, markup, expected):
    assert summary(read(markup)) == expected


def test_the_high_end_of_a_range_may_come_first(read):
    form = read("Before <input type=date name=before><br>After <input type=date name=after>")
    (condition,) = form.conditions
    ends = {part.end: form.control(part.control_id).name for part in condition.domain.parts}
    assert ends == {"low": "after", "high": "before"}


def test_a_list_with_a_direction_is_a_sort_in_any_language(read):
    form = read(f"Rikiuoti {select('a', 'Vardas', 'Kaina')} {checkables('radio', 'b', '↑', '↓')}")
    assert (summary(form), form.conditions[0].role) == (["Rikiuoti: enum a by b"], "sort")
