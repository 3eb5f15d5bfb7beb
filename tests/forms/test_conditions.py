"""Keys, roles and defaults, and what the merger settles."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deepwell.forms import analysis, read_forms
from deepwell.pages.page import Page
from deepwell.parsing import parse
from tests.forms.markup import checkables, select, summary


@pytest.mark.parametrize(
    ("markup", "keys"),
    [
        ("Last Name (or maiden): <input name=a>", ["last_name"]),
        ("Автор книги <input name=a><p>शीर्षक <input name=b>", ["автор_книги", "शीर्षक"]),
        ("<input name='ctl00$Main$txtCaseNo'>", ["case_no"]),
        ("Price from <input name=a size=3> to <input name=b size=3>", ["price"]),
        (select("a", "Select a port…", "Oslo"), ["port"]),
        ("Name <input name=owner><p>Name <input name=pet>", ["name", "pet"]),
        ("<p><input><p><input><p><input>", ["text", "text_2", "text_3"]),
    ],
)
def test_keys(read, markup, keys):
    assert [it.key for it in read(markup).conditions] == keys


def test_roles(read):
    form = read(f"""Author <input name=searchAuthor><p>Keywords <input name=k>
        <p>Order by {select("o", "Date", "Price")}<p>Show {select("n", 10, 25, 50)} per page""")
    assert [it.role for it in form.conditions] == ["filter", "keyword", "sort", "page_size"]


def test_a_bare_word_needs_one_evident_box(read):
    assert read("Surname <input name=a>").conditions[0].role == "keyword"
    two = read("Surname <input name=a><p>Town <input name=b>")
    assert [it.role for it in two.conditions] == ["filter", "filter"]


def test_defaults_and_prompts_are_kept(read):
    form = read("""Port <select name=a multiple><option value="">-- any --<option selected>Oslo
        <option disabled>----</select><p>Ship <input name=b value=Fram>""")
    port = form.conditions[0].domain
    assert port.multiple
    assert [(it.value, it.selected) for it in port.options] == [("", False), ("Oslo", True)]
    assert form.controls[1].value == "Fram"


def test_a_leftover_control_gets_the_text_that_is_spelled_like_its_name(read):
    form = read("<input name=postCode><br><br><br><br>Opening hours<br>Post code")
    assert summary(form) == ["Post code: text postCode"]


AMBIGUOUS = f"""<div style="position:relative;height:90px">
    <span style="position:absolute;left:300px;top:0">Passengers</span>
    <span style="position:absolute;right:calc(100% - 42px);top:20px">Adults</span>
    {select("n", 1, 2, 3, attributes='style="position:absolute;left:300px;top:20px"')}</div>"""


@pytest.mark.parametrize("caption", ["Adults", "Passengers"])
def test_like_forms_settle_a_conflict(read, caption):
    like = Page(f"<form action=/find>{caption} {select('count', 1, 2, 3)}</form>")
    form = read(AMBIGUOUS, like=[like])
    assert summary(form) == [f"{caption}: enum n"]
    (conflict,) = form.conflicts
    assert "Adults" in conflict and "Passengers" in conflict


def test_a_text_that_nothing_took_is_missing(read):
    form = read("Name <input name=a><h3>Where</h3>Town <input name=b>")
    assert form.missing == ("text 'Where'",)


def test_a_spent_budget_is_reported_and_every_control_keeps_a_key(read, monkeypatch):
    monkeypatch.setattr(analysis, "parse", partial(parse, budget=5))
    form = read(f"Name <input name=a><p>Size {checkables('radio', 'b', 'S', 'M')}")
    assert form.budget_spent
    assert {name for it in form.conditions for name in it.domain.controls} == {"a", "b"}


FRAGMENTS = [
    *("<br>", "<p>", "<table><tr><td>", "<td>", "</table>", "<div hidden>", "</div>", "<label>"),
    *("Price ", "to ", "Sort by ", "(x) ", "<input>", "<input name=a size=2>", "<select></select>"),
    *(
        "<input type=radio name=r>",
        "<input type=checkbox>",
        "<input type=date>",
        "<button></button>",
    ),
    *(select("s", "Title", "Author"), select("o", "=", "&lt;"), "<input type=password>"),
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(FRAGMENTS), min_size=8, max_size=30))
def test_every_control_of_any_form_is_in_exactly_one_condition(web, fragments):
    markup = "".join(fragments)
    placed = []
    for form in read_forms(Page(f"<form>{markup}"), web=web):
        assert len({it.key for it in form.conditions}) == len(form.conditions)
        for it in form.conditions:
            placed += {*it.control_ids, *it.alternatives}
    assert len(placed) == len(set(placed))
    assert len(placed) == markup.count("<input") + markup.count("<select")


@pytest.mark.parametrize(
    ("caption", "name", "role"),
    [("Size", "a", "filter"), ("Show", "a", "page_size"), ("", "size", "page_size")],
)
def test_round_numbers_are_a_page_size_only_if_they_count_results(read, caption, name, role):
    (condition,) = read(f"{caption} {select(name, 10, 20, 30)}").conditions
    assert condition.role == role
