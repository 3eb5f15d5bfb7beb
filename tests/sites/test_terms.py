"""From typed text and Python values to terms."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from deepwell import Page, UsageError, read_forms
from deepwell.forms.model import Choice
from deepwell.sites.terms.binding import box_for_a_word, choose_form
from deepwell.sites.terms.choices import pick_operator
from deepwell.sites.terms.rows import parse_rows
from deepwell.sites.terms.syntax import Term, parse_query, parse_term


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("year>2000", Term("year", "2000", "gt")),
        ("filed on < 2024-03", Term("filed on", "2024-03", "lt")),
        ("year≥2000", Term("year", "2000", "gte")),
        ("town<>Ely", Term("town", "Ely", "ne")),
        ("=a>b", Term(None, "a>b")),
        ("<b>", Term(None, "<b>")),
        ("title=a>b", Term("title", "a>b")),
    ],
)
def test_a_comparison_is_a_condition(text, term):
    assert parse_term(text) == term == parse_term(str(term))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (2020.0, "2020"),
        (1e16, "10000000000000000"),
        (np.float32(0.1), "0.1"),
        (np.int64(7), "7"),
        (date(2024, 3, 1), "2024-03-01"),
        (datetime(2024, 3, 1), "2024-03-01"),
        (pd.Timestamp("2024-03-01"), "2024-03-01"),
        (np.datetime64("2024-03-01", "ns"), "2024-03-01"),
    ],
)
def test_a_python_value_is_written_as_a_person_would(value, text):
    assert parse_query({"a": value, "b>": value}) == (Term("a", text), Term("b", text, "gt"))


@pytest.mark.parametrize("blank", [None, float("nan"), pd.NaT, pd.NA, np.datetime64("NaT", "ns")])
def test_a_blank_cell_sets_nothing(blank):
    rows = [{"name": "oak", "year": blank}, {"name": blank}, [blank], blank]
    assert parse_rows(rows) == [[Term("name", "oak")]]


def test_a_data_frame_is_read_as_a_sheet_is():
    frame = pd.DataFrame({"words": ["oak", None, None], "year": [None, 2020, None], "_source": "x"})
    assert parse_rows(frame) == [[Term(None, "oak")], [Term("year", "2020")]]
    assert parse_query(frame[["words", "year"]].iloc[1]) == (Term("year", "2020"),)
    assert parse_rows(frame["words"]) == [[Term(None, "oak")]]


def test_one_mapping_is_no_list_of_queries():
    with pytest.raises(UsageError, match="list of queries"):
        parse_rows({"name": "oak"})


@pytest.mark.parametrize(
    ("word", "label"),
    [
        ("lt", "Smaller than"),
        ("lte", "is smaller than or equal to"),
        ("gte", "größer gleich"),
        ("after", "Supérieur à"),
        ("ne", "Not Equal to"),
        ("contains", "LIKE %...%"),
        ("starts", "beginnt mit"),
        ("eq", "Es igual a"),
    ],
)
def test_an_operator_is_found_by_its_parts(word, label):
    others = ("less than days ago", "does not contain", "= ''", "LIKE", "Not Starts with")
    offered = [
        Choice(label=text, control="op", value=str(at), control_id=0)
        for at, text in enumerate([*others, label])
    ]
    assert pick_operator(word, offered, "year").label == label


def test_an_operator_in_an_unknown_language_is_found_by_what_it_sends():
    offered = [
        Choice(label=label, control="op", value=value, control_id=0)
        for label, value in [("pienempi kuin", "lessThan"), ("enintään", "lessThanOrEqual")]
    ]
    assert pick_operator("lt", offered, "year").label == "pienempi kuin"
    with pytest.raises(UsageError, match="no operator 'gt'"):
        pick_operator("gt", offered, "year")


def test_a_bare_word_and_an_option_choose_among_forms(web):
    page = Page("""<form action=/a>Title <input name=t> Author <input name=a>
        Kind <select name=k><option>Book<option>Map</select><button>Search</button></form>
        <header><form action=/b><input name=q> Kind <select name=k><option>Page<option>News</select>
        <button>Search</button></form></header>""")
    forms = catalogue, site = read_forms(page, web=web)
    assert box_for_a_word(forms) is site.conditions[0]
    assert box_for_a_word([catalogue]).key == "title"
    for terms, form in [(["x"], site), (["x", "author=y"], catalogue), (["kind=News"], site)]:
        assert choose_form(forms, parse_query(terms)) is form
