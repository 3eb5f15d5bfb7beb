"""Whatever the markup, a page gets an answer and every control gets a key."""

import random

import pytest

from deepwell.forms import read_forms
from deepwell.pages.page import Page
from tests.forms.markup import checkables, select, summary

FRAGMENTS = [
    *(f"<input type={it} name={it}>" for it in ("text", "date", "number", "radio", "checkbox")),
    "<input>",
    "<input name=from value=City>",
    "<input name=to size=3 placeholder=dd/mm/yyyy>",
    "<input name=h style='display: none'>",
    "<textarea name=t></textarea>",
    "<span role=combobox>Any</span>",
    "<span role=checkbox></span>",
    "<label role=button>More</label>",
    "<button></button>",
    "<img alt=*>",
    select("empty"),
    select("blank", "", ""),
    select("many", attributes="multiple"),
    select("sort", "Date", "Name"),
    select("op", "and", "or"),
    select("in", "Title", "Author"),
    select("month", *range(1, 13)),
    select("age", "1 day", "1 week", "²"),
    checkables("radio", "r", "min", "max"),
    checkables("checkbox", "c", "", "-"),
    *("Search", "From", "to", "-", ":", "Pick one of the things in this list:", "?", "年"),
    *("<br>", "<p>", "<td>", "<th>", "<tr><td>", "<label>", "</label>", "<h3>Year</h3>"),
]


@pytest.mark.parametrize("seed", range(3))
def test_random_controls(web, seed):
    draw = random.Random(seed)
    bodies = (" ".join(draw.choices(FRAGMENTS, k=draw.randint(1, 14))) for _ in range(150))
    page = Page("".join(f"<form><table><td><input name=x>{it}</table></form>" for it in bodies))
    forms = read_forms(page, web=web)
    assert len(forms) == 150
    for form in forms:
        keys = [it.key for it in form.conditions]
        assert all(keys)
        assert len(set(keys)) == len(keys)


def test_a_legend_that_acts_as_a_button(read):
    form = read("<fieldset><legend role=button>More</legend>Breed <input name=a></fieldset>")
    assert summary(form) == ["Breed: text a"]


def test_a_select_that_a_script_has_yet_to_fill(read):
    form = read(f"Pick the county that you live in:<br>{select('a')}{select('b')}")
    assert [it.domain.controls for it in form.conditions] == [("a",), ("b",)]
