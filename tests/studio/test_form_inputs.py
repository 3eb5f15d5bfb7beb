"""A saved query fills the inputs of Ask, and the inputs are checked before a run."""

import random
from pathlib import Path

import pytest

from deepwell import Page, Site, clock, read_forms
from deepwell.forms.model import Form
from deepwell.sites.terms.binding import bind, condition_of
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.relative_dates import with_fixed_dates
from deepwell.sites.terms.saved_forms import find_saved
from deepwell.sites.terms.syntax import parse_query
from deepwell.studio.checked_query import checked_query
from deepwell.studio.form_edits import corrected, with_renamed_keys, with_saved_form
from deepwell.studio.form_inputs import FormInputs, inputs_of
from deepwell.studio.preview import FormPreview, Preview
from tests.forms.markup import checkables, select

FORM = f"""<form><p><label>Words <input type=search name=q></label>
<p><label>Town <select name=town><option value="">Any<option value=1>Alder
  <option value=2 selected>Birch</select></label>
<p>Trade {checkables("checkbox", "trade", "Mill", "Forge", "Dairy")}
<p>Founded <input type=date name=since> to <input type=date name=until>
<p>Staff <input type=number name=least> to <input type=number name=most>
<p><label><input type=checkbox name=open value=1> Open now</label>
<p>Owner {select("how", "contains", "equals", "starts with")} <input name=owner>
<p><label>Tag <input name=tag[]></label>
<p><label>Note <input name=tag[]></label>
<p><button>Search</button></form>"""

SPELLINGS = [
    [["mill"], ["old", "mill"], ["q=mill"], ["words==1..2"]],
    [["town=alder"], ["town=1"], ["town="], ["Town=Birch"]],
    [["trade=mill,forge"], ["trade=Dairy", "trade=Mill"]],
    [["founded=2001"], ["founded>=2001-02-03"], ["founded_to=2001-02-03"], ["founded=-30d.."]],
    [["staff=5"], ["staff:gte=5", "staff:lte=9"], ["staff=..9"]],
    [["open_now=x"], ["open_now=false"]],
    [["owner=Ann"], ["owner:eq=Ann"], ["owner:starts=A"]],
]


@pytest.fixture(scope="module")
def site(web):
    return Site(url="http://127.0.0.1/", form=read_forms(Page(FORM), web=web)[0])


def sent(form, terms):
    """Returns what each control holds once the terms are set."""
    values = {}
    untouched = parse_query(["town=Birch", "open_now=no"])
    for query in (untouched, with_fixed_dates(form, terms, clock.today())):
        for binding in bind(form, query):
            values |= control_values(form, condition_of(form, binding.key), binding)
    return {control: value for control, value in values.items() if value}


def test_a_saved_query_fills_the_inputs_and_outlasts_an_edit_of_another(site):
    pick = random.Random(1)
    for _ in range(60):
        query = [term for ways in pick.sample(SPELLINGS, 4) for term in pick.choice(ways)]
        saved = site.but(query=tuple(query))
        inputs = inputs_of(saved)
        assert not inputs.others, query
        assert checked_query(saved, inputs).terms == list(parse_query(query))
        inputs.answers[-1].values = ["new"]
        edited = checked_query(saved, inputs).terms
        assert sent(site.form, edited) == sent(site.form, parse_query([*query, "note=new"])), query


def test_a_term_that_no_input_holds_is_kept_as_written(site):
    inputs = inputs_of(site.but(query=("mill", "ward=7", "tag:near=x")))
    assert inputs.others == ["ward=7", "tag:near=x"]
    checked = checked_query(site, inputs)
    assert list(map(str, checked.terms)) == ["words=mill", "ward=7"]
    assert list(checked.errors) == ["others.1"]


@pytest.mark.parametrize(
    ("term", "place", "words"),
    [
        ("staff=9..5", "answers.4", "runs backwards"),
        ("staff=few..", "answers.4", "takes a number"),
        ("founded=2001-02-30..", "answers.3", "not a clear date"),
        ("founded=2002-01-01..2001-01-01", "answers.3", "runs backwards"),
        ("town=Oak", "answers.1", "no option 'Oak'"),
        ("twon=Alder", "others.0", "no key 'twon'"),
    ],
)
def test_an_error_names_its_input(site, term, place, words):
    errors = checked_query(site, inputs_of(site.but(query=(term,)))).errors
    assert list(errors) == [place] and words in errors[place]


def test_a_box_that_stays_unticked_is_not_in_force(site):
    checked = checked_query(site, FormInputs(others=["open_now=false"]))
    assert [str(condition) for condition in checked.conditions] == ["town=Birch"]


def test_corrections_keep_the_query_and_are_found_again(site):
    query = ("mill", "founded_to=2001-02-03", "Note=x")
    edited = corrected(FormPreview(site.form), 3, "begun", "Begun", "filter", "date")
    edited = corrected(edited, 8, "remark", "Remark", "keyword", "text")
    after = with_renamed_keys(site.but(query=query), site.form, edited.form)
    assert sent(after.form, parse_query(after.query)) == sent(site.form, parse_query(query))
    saved = Form.model_validate_json(after.form.model_dump_json(exclude_defaults=True))
    assert find_saved(saved, [site.form]).conditions == edited.form.conditions


def test_a_nameless_box_keeps_its_corrections_when_the_page_respells_its_caption(web):
    def form(caption):
        markup = f"<form><label>{caption} <input></label> <button>Search</button></form>"
        return read_forms(Page(markup), web=web)[0]

    saved = corrected(FormPreview(form("Heard on")), 0, "heard_on", "Hearing", "filter", "date")
    (reopened,) = with_saved_form(saved.form, [FormPreview(form("Heard On"))])
    (condition,) = reopened.form.conditions
    assert (condition.attribute, condition.domain.kind) == ("Hearing", "date")


def test_a_row_that_the_site_has_filled_is_removed_when_it_is_replaced(web):
    def row(n, column, value):
        columns = f"<option value=''>- column -<option {column}>origin<option>cylinders"
        operators = select(f"op{n}", "equals", "contains", "greater than")
        return f"<p><select name=column{n}>{columns}</select> {operators} <input name=v{n} {value}>"

    rows = row(1, "selected", "value=USA") + row(2, "", "")
    (form,) = read_forms(Page(f"<form>{rows}<p><button>Apply</button></form>"), web=web)
    site = Site(url="http://127.0.0.1/", form=form)
    inputs = inputs_of(site)
    inputs.answers[0].scope, inputs.answers[0].values = "cylinders", ["3"]
    terms = checked_query(site, inputs).terms
    assert list(map(str, terms)) == ["origin=", "cylinders=3"]
    removal, first = bind(form, terms)[-1], form.conditions[0]
    assert control_values(form, first, removal)[first.scopes[0].control_id][0].value == ""


def test_a_site_file_keeps_its_api_while_it_is_open(web):
    site = Site.load(Path(__file__).parents[1] / "compatibility/release_2f90d77/api.site.json")
    assert site.api and Preview(site, [], web, scripts=False).site.api == site.api
