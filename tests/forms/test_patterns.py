"""One small form for each pattern of the grammar. Names are meaningless, so layout decides."""

import calendar

import pytest

from tests.forms.markup import checkables, labels, select, summary

DAYS, MONTHS, YEARS = range(1, 32), calendar.month_abbr[1:], range(2000, 2010)


def date(prefix):
    return (
        select(f"{prefix}1", *DAYS) + select(f"{prefix}2", *MONTHS) + select(f"{prefix}3", *YEARS)
    )


TWO_BOXES = ["Breed: text a", "Colour: text b"]
CAPTIONS = {
    "left": "Breed <input name=a><br>Colour <input name=b>",
    "in a row": "Breed <input name=a> Colour <input name=b>",
    "above": "Breed<br><input name=a><br>Colour<br><input name=b>",
    "right": "<input name=a> Breed<br><input name=b> Colour",
    "below": "<div><input name=a><br>Breed</div><div><input name=b><br>Colour</div>",
    "inside": "<input name=a placeholder=Breed><input name=b placeholder=Colour>",
    "column heads": "<table><td>Breed<td>Colour<tr><td><input name=a><td><input name=b></table>",
    "across inline tags": "<b>B</b>reed: <input name=a><br><i>Col</i>our* <input name=b>",
    "pictures": "<img alt=Breed><input name=a><br><img alt=Colour><input name=b>",
    "past help text": """<p>Breed<br><small>Type the breed as the kennel club spells it.</small>
        <br><input name=a><p>Colour<br><small>(optional)</small><br><input name=b>""",
    "under a title": "<h2>Find a dog</h2>Breed <input name=a><br>Colour <input name=b>",
    "labels that point wrong": """<p><label for=b>Breed</label> <input name=a id=a>
        <p><label for=a>Colour</label> <input name=b id=b>""",
    "floating labels": """<style>p {position: relative} input {height: 40px}
        label {position: absolute; left: 8px; top: 12px}</style>
        <p><input name=a id=a placeholder=" "><label for=a>Breed</label>
        <p><input name=b id=b placeholder=" "><label for=b>Colour</label>""",
    "aria": """<span id=x>Breed</span><p><input name=a aria-labelledby=x>
        <input name=b aria-label=Colour>""",
    "form inside a table": """<table><form action=/find><tr><td>Breed<td><input name=a>
        <tr><td>Colour<td><input name=b></form></table>""",
    "right to left": "<form dir=rtl>Breed <input name=a> Colour <input name=b></form>",
    "collapsed panel": """Breed <input name=a><div hidden><p>Colour <input name=b></div>""",
    "closed details": """Breed <input name=a>
        <details><summary>More</summary>Colour <input name=b></details>""",
}


@pytest.mark.parametrize("markup", CAPTIONS.values(), ids=CAPTIONS)
def test_captions(read, markup):
    form = read(markup)
    assert summary(form) == TWO_BOXES
    assert not form.conflicts


PATTERNS = {
    "prompt option": (select("a", "Choose a port…", "Oslo"), ["Choose a port…: enum a"]),
    "radios in a row": ("Size: " + checkables("radio", "a", "S", "M"), ["Size: enum a"]),
    "checkboxes in a column": (
        f"<h4>Topping</h4>{checkables('checkbox', 'a', 'Ham', 'Egg', between='<br>')}"
        f"<h4>Crust</h4>{checkables('checkbox', 'a', 'Thin', 'Deep', between='<br>')}",
        ["Topping: enum a", "Crust: enum a"],
    ),
    "a grid of checkboxes with their own names": (
        """<fieldset><legend>Extras</legend><table>
        <tr><td><input type=checkbox name=a> Pool<td><input type=checkbox name=b> Gym
        <tr><td><input type=checkbox name=c> Spa<td><input type=checkbox name=d> Bar
        </table></fieldset>""",
        ["Extras: enum a b c d"],
    ),
    "lone flags": (
        "<input type=checkbox name=a> Signed<br><input type=checkbox name=b> In stock",
        ["Signed: flag a", "In stock: flag b"],
    ),
    "switches under a heading": (
        "Options<br><input type=checkbox name=a> Include drafts<br>"
        "<input type=checkbox name=b> Free only",
        ["Include drafts: flag a", "Free only: flag b"],
    ),
    "operator radios in any language": (
        f"Höfundur <input name=a><br>{checkables('radio', 'b', 'byrjar á', 'nákvæmlega')}<br>"
        f"Titill <input name=c><br>{checkables('radio', 'd', 'byrjar á', 'nákvæmlega')}",
        ["Höfundur: text a by b", "Titill: text c by d"],
    ),
    "operator select": (
        f"Name {select('a', 'contains', 'starts with')} <input name=b><br>"
        f"Street {select('c', 'contains', 'starts with')} <input name=d>",
        ["Name: text b by a", "Street: text d by c"],
    ),
    "operator checkbox": (
        "Name <input name=a> <input type=checkbox name=b> Exact match",
        ["Name: text a by b"],
    ),
    "a unit select": (
        f"Within <input name=a size=3> {select('b', 'km', 'miles')}",
        ["Within: text a by b"],
    ),
    "yes and no are not operators": (
        f"Name <input name=a><br>Active {select('b', 'All', 'Yes', 'No')}",
        ["Name: text a", "Active: enum b"],
    ),
    "scope": (
        f"Search by {select('a', 'Title', 'Author')} <input name=b> {select('c', 'CD', 'DVD')}",
        ["Search by: text b in a", "None: enum c"],
    ),
    "query-builder rows": (
        "".join(
            f"<p>{select(f'c{i}', 'mass', 'orbit')}{select(f'o{i}', '=', '&gt;')}<input name=v{i}>"
            for i in (1, 2)
        ),
        ["None: text v1 in c1 by o1", "None: text v2 in c2 by o2"],
    ),
    "rows joined by AND": (
        f"<p><input name=a>{select('b', 'Title', 'Author')}"
        f"<p>{select('c', 'AND', 'OR')}<input name=d>{select('e', 'Title', 'Author')}",
        ["None: text a in b", "None: text d in e by c"],
    ),
    "sort and direction": (
        f"Sort by {select('a', 'Title', 'Author')} {select('b', 'Ascending', 'Descending')}"
        "<br>Words <input name=c>",
        ["Sort by: enum a by b", "Words: text c"],
    ),
    "range with a dash": (
        "Verð <input name=a size=4> – <input name=b size=4>",
        ["Verð: range a b"],
    ),
    "range with a foreign word": (
        "Verð <input name=a size=4> upp <input name=b size=4>",
        ["Verð: range a b"],
    ),
    "range under a heading": (
        "<h4>Filed</h4>From <input type=date name=a> To <input type=date name=b>",
        ["Filed: range a b"],
    ),
    "range in two lines": (
        "Min. weight <input type=number name=a><br>Max. weight <input type=number name=b>",
        ["Min. weight: range a b"],
    ),
    "places are not a range": (
        "From <input name=origin> To <input name=destination>",
        ["From: text origin", "To: text destination"],
    ),
    "a stay is two dates": (
        "Check-in <input type=date name=start> Check-out <input type=date name=end>",
        ["Check-in: date start", "Check-out: date end"],
    ),
    "date in parts": (f"Born {date('a')}", ["Born: date a1 a2 a3"]),
    "date with captioned parts": (
        "<fieldset><legend>Born</legend>Day <input name=a size=2> Month <input name=b size=2>"
        " Year <input name=c size=4></fieldset>",
        ["Born: date a b c"],
    ),
    "date range": (f"Sold {date('a')} to {date('b')}", ["Sold: range a1 a2 a3 b1 b2 b3"]),
    "radios that switch a range on": (
        f"When: {checkables('radio', 'a', 'Any time', 'Between')} "
        "<input type=date name=b> and <input type=date name=c>",
        ["When: range b c by a"],
    ),
    "one value in two boxes": (
        "Case <input name=a size=2> <input name=b size=6>",
        ["Case: text a b"],
    ),
    "a code with dashes is not a range": (
        "Case no. <input name=a size=2>-<input name=b size=2>-<input name=c size=5>",
        ["Case no.: text a b c"],
    ),
    "ranges under column heads": (
        "<table><th><th>Min<th>Max<tr><td>Price<td><input name=a size=4><td><input name=b size=4>"
        "<tr><td>Area<td><input name=c size=4><td><input name=d size=4></table>",
        ["Price: range a b", "Area: range c d"],
    ),
    "radios that choose a box": (
        f"{checkables('radio', 'a', 'Docket')} <input name=b><br>"
        f"{checkables('radio', 'a', 'Party')} <input name=c>",
        ["None: enum a", "Docket: text b", "Party: text c"],
    ),
    "a heading that folds its list": (
        "<h3><button type=button aria-expanded=true>Brand</button></h3>"
        + checkables("checkbox", "a", "Acme", "Apex"),
        ["Brand: enum a"],
    ),
    "input types": (
        "Day <input type=date name=a><br>Seats <input type=number name=b><br>"
        "Mail <input type=email name=c>",
        ["Day: date a", "Seats: text b", "Mail: text c"],
    ),
    "right-to-left range": (
        "<form dir=rtl>السعر <input name=a size=4> إلى <input name=b size=4></form>",
        ["السعر: range a b"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), PATTERNS.values(), ids=PATTERNS)
def test_patterns(read, markup, expected):
    assert summary(read(markup)) == expected


def test_texts_that_lead_their_radios(read):
    radios = "".join(f"<span>{it}</span><input type=radio name=a> " for it in ("New", "Old"))
    (condition,) = read(f"<b>Age:</b> {radios}").conditions
    assert (condition.attribute, labels(condition.domain.options)) == ("Age", ["New", "Old"])


def test_hints_and_units_are_not_captions(read):
    form = read("Weight <input name=a> kg <br>Born <input name=b> (dd/mm/yyyy)<br><input name=c>")
    assert summary(form) == ["Weight: text a", "Born: date b", "None: text c"]
    assert [control.hint for control in form.controls[:3]] == ["kg", "(dd/mm/yyyy)", None]


def test_a_matrix_beside_the_conditions_modifies_none(read):
    rows = "".join(
        f"<tr><th>{it}:<td><input name={it.lower()}><td><input type=checkbox name=c value={i}>"
        f"<td><input type=radio name=s value={i}>"
        for i, it in enumerate(("Title", "Author", "Subject"))
    )
    form = read(f"<table><tr><th><th>Filter<th>Show<th>Sort on{rows}</table>")
    assert sorted(summary(form)) == [
        "Author: text author",
        "Show: enum c",
        "Sort on: enum s",
        "Subject: text subject",
        "Title: text title",
    ]
    assert labels(form.conditions[1].domain.options) == ["Title", "Author", "Subject"]


def test_a_matrix_of_radio_rows_takes_its_options_from_the_columns(read):
    rows = "".join(
        f"<tr><td>{it}" + f"<td><input type=radio name={it[0]}>" * 2 for it in ("Pets", "Smoking")
    )
    form = read(f"<table><tr><th><th>Allowed<th>Banned{rows}</table>")
    assert summary(form) == ["Pets: enum P", "Smoking: enum S"]
    assert all(labels(it.domain.options) == ["Allowed", "Banned"] for it in form.conditions)


def test_the_parts_of_a_date_range_are_marked(read):
    (condition,) = read(f"Sold {date('a')} to {date('b')}").conditions
    assert [(part.end, part.unit, len(part.options)) for part in condition.domain.parts] == [
        (end, unit, size)
        for end in ("low", "high")
        for unit, size in (("day", 31), ("month", 12), ("year", 10))
    ]
