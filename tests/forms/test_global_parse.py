"""Readings that only the whole form can settle, and the rival readings that must lose."""

import ast
from pathlib import Path

import pytest

from deepwell import Page, explain_forms
from deepwell.forms import features
from tests.forms.markup import checkables, select, summary

DAYS = [f"{day}." for day in range(1, 32)]
MONTHS = "Ionawr Chwefror Mawrth Ebrill Mai Mehefin Gorffennaf Awst Medi Hydref Tachwedd Rhagfyr"
YEARS = range(1990, 2020)
BRANDS = checkables("checkbox", "b", "Acme", "Bolt", "Crux", between="<br>")
SIZES = checkables("checkbox", "s", "Small", "Large", between="<br>")
PROXIMITY = select("m", "all words", "any word", "exact phrase")

CASES = {
    "a link that clears is no caption": (
        f"<div><h4>Brand</h4><a href=#>Clear</a><br>{BRANDS}</div>",
        ["Brand: enum b"],
    ),
    "a span that clears is no caption": (
        f"<div><b>Brand</b><br><span>Clear selection</span><br>{BRANDS}</div>",
        ["Brand: enum b"],
    ),
    "a link that clears, in a box's own container": (
        "<h4>Author</h4><div><a href=#>Clear field</a> <input name=a></div>",
        ["Author: text a"],
    ),
    "a unit is no caption": (
        "<h4>Area</h4><div><input name=min_a placeholder=min> m²</div>"
        "<div><input name=max_a placeholder=max> m²</div>",
        ["Area: range min_a max_a"],
    ),
    "a unit before a box is no caption": (
        "<div><h4>Salary</h4><div>EUR <input name=s size=6></div></div>",
        ["Salary: text s"],
    ),
    "a unit after a list is no caption": (
        f"<div><h4>Radius</h4><div>{select('r', 5, 10, 20)} miles</div></div>",
        ["Radius: enum r"],
    ),
    "a heading beats a placeholder": (
        "<div><h3>Location</h3><p><input name=l placeholder='Town or postcode'></p></div>"
        "<div><h3>Trade</h3><p><input name=t placeholder='Plumber, baker'></p></div>",
        ["Location: text l", "Trade: text t"],
    ),
    "a heading beats From and To in the boxes": (
        "<div><h3>Year</h3><p><input name=a placeholder=From> <input name=b placeholder=To></div>",
        ["Year: range a b"],
    ),
    "a heading beats bounds with the attribute in them": (
        f"<div><h3>Price</h3><p>{select('a', 'No min', 100, 200)} {select('b', 'No max', 100, 200)}",
        ["Price: range a b"],
    ),
    "like neighbours with their own labels are no range": (
        "<label for=r>Rooms</label> <label for=a>Adults</label><br>"
        f"{select('r', 1, 2, 3, attributes='id=r')} {select('a', 1, 2, 3, attributes='id=a')}",
        ["Rooms: enum r", "Adults: enum a"],
    ),
    "the ends of two things are no range": (
        select("yearFrom", "Year from", 2001, 2002) + select("mileageTo", "Mileage to", 100, 200),
        ["Year from: enum yearFrom", "Mileage to: enum mileageTo"],
    ),
    "a journey is no range": (
        "From <input name=a size=8> To <input name=b size=8><p>Depart <input name=d type=date>",
        ["From: text a", "To: text b", "Depart: date d"],
    ),
    "a date with months in an unknown language": (
        f"Ganwyd {select('a', *DAYS)} {select('b', *MONTHS.split())} {select('c', *YEARS)}",
        ["Ganwyd: date a b c"],
    ),
    "a date with years of two digits": (
        f"Filed {select('a', *range(1, 13))} / {select('b', *DAYS)} / {select('c', 97, 98, 99)}",
        ["Filed: date a b c"],
    ),
    "a date whose parts have labels": (
        f"<fieldset><legend>Date of birth</legend><label>Day {select('a', *DAYS)}</label>"
        f"<label>Month {select('b', *range(1, 13))}</label>"
        f"<label>Year {select('c', *YEARS)}</label></fieldset>",
        ["Date of birth: date a b c"],
    ),
    "a modifier stays in its own row": (
        f"Title <input name=t><br>Author <input name=a> {PROXIMITY}<br>Notes <input name=n>",
        ["Title: text t", "Author: text a by m", "Notes: text n"],
    ),
    "a yes or no with its own caption is no operator": (
        f"Rooms <input name=r size=3><br>Möbliert {select('f', 'egal', 'Ja', 'Nein')}",
        ["Rooms: text r", "Möbliert: enum f"],
    ),
    "flags after a button stay apart": (
        "<button type=button>View my shopping basket</button><br>"
        "<input type=checkbox name=signed> Signed<br><input type=checkbox name=dj> Dust jacket",
        ["Signed: flag signed", "Dust jacket: flag dj"],
    ),
    "a collapsed filter under its button": (
        f"<button type=button>Brand</button><div hidden>{BRANDS}</div>"
        f"<button type=button>Size</button><div hidden>{SIZES}</div>",
        ["Brand: enum b", "Size: enum s"],
    ),
    "a collapsed filter under its summary": (
        f"<details><summary>Brand</summary>{BRANDS}</details>"
        "<details><summary>Price</summary><input name=min size=4> - <input name=max size=4></details>",
        ["Brand: enum b", "Price: range min max"],
    ),
    "a collapsed filter under its link": (
        f"<h4><a href=#b>Brand</a></h4><div hidden><a href=#>Clear</a><br>{BRANDS}</div>"
        f"<h4><a href=#s>Size</a></h4><div hidden>{SIZES}</div>",
        ["Brand: enum b", "Size: enum s"],
    ),
    "a link to more filters names none of them": (
        f"Name <input name=q><br><a href=#>More filters</a><div hidden>{select('c', 'A', 'B')}</div>",
        ["Name: text q", "None: enum c"],
    ),
    "options with a count before each label": (
        "<h4>Kind</h4>"
        + "".join(
            f"<div><input type=checkbox><div>{count}</div><div>{name}</div></div>"
            for count, name in ((12, "maps"), (340, "texts"), (7, "films"))
        ),
        ["Kind: enum "],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_cheapest_reading_is_the_right_one(read, name):
    markup, expected = CASES[name]
    assert summary(read(markup)) == expected


def test_the_explanation_has_the_features_that_decided(web):
    text = explain_forms(Page(f"<form action=/f>Author <input name=a> {PROXIMITY}</form>"), web=web)
    assert "AttrVal (caption left) -" in text and "own container" not in text
    assert "chose CP (operator) {'Author' [a] [m]}\n    over CP {'Author' [a]} by " in text
    assert "modifier +" in text


def test_every_feature_that_the_code_names_has_a_weight():
    trees = (ast.parse(path.read_text()) for path in Path(features.__file__).parent.glob("*.py"))
    tables = (node for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Dict))
    named = {key.value for table in tables for key in table.keys if isinstance(key, ast.Constant)}
    assert named - {"day", "month", "year"} <= features.FORMS.weights.keys()
