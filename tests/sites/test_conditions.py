"""From typed terms to what the server receives."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell import Site, UsageError, query
from deepwell.sites.terms.dates import period_asked
from deepwell.sites.terms.syntax import Term, parse_query, parse_term
from tests.support.registry import page
from tests.support.server import Answer


def select(name, *labels, extra=""):
    options = (f'<option value="{n or ""}">{label}</option>' for n, label in enumerate(labels))
    return f'<select name="{name}" {extra}>{"".join(options)}</select>'


MONTHS = ("Jan", "Feb", "Mär", "Apr", "Mai", "Jun", "Jul", "Aug", "Sep", "Okt", "Nov", "Dez")
FORM = f"""<form action="/results"><table>
<tr><td>Search for<td>{select("in", "Any field", "Title", "Author")} <input name="q" maxlength="20">
<tr><td>Pages<td>{select("op", "equals", "greater than", "less than")} <input name="pages">
<tr><td>Price<td><input name="lo" size="5"> to <input name="hi" size="5">
<tr><td>Printed<td>{select("d", "Day", *range(1, 32))} {select("m", "Month", *MONTHS)}
    {select("y", "Year", *range(2001, 2010))}
<tr><td>Added<td><input name="a1" placeholder="dd/mm/yyyy"> to <input name="a2" placeholder="dd/mm/yyyy">
<tr><td>Format<td><label><input type="checkbox" name="f" value="h" checked> Hardback</label>
    <label><input type="checkbox" name="f" value="p"> Paperback</label>
    <label><input type="checkbox" name="f" value="e"> E-book</label>
<tr><td>Period<td><select name="t"><option value="">Any time<option value="30" selected>Last 30 days</select>
<tr><td>Shelf<td><select name="s"><option>North<option>South</select>
<tr><td><td><label><input type="checkbox" name="stock"> In stock</label>
<tr><td><td><button>Search</button></table></form>"""
UNTOUCHED = [("f", "h"), ("t", "30"), ("s", "North")]


def submitted(serve, web, form, terms, others=lambda _: None):
    def answer(asked):
        return page(form) if asked.path == "/" else others(asked) or page("No results")

    server = serve(answer)
    results = query(server.url, terms, split=False, learns=False, web=web)
    assert results.all() == []
    asked, *controls = server.asked("/results")
    # An empty range of days is tested for its last day.
    assert len(controls) == sum(term.startswith("added=") for term in terms)
    return [pair for pair in asked.pairs if pair[1]], results


@pytest.mark.parametrize(
    ("terms", "sent"),
    [
        (
            ["AUTHOR=le guin", "pages:gt=150"],
            {"in": "2", "q": "le guin", "op": "1", "pages": "150"},
        ),
        (["old", "maps", "price=10..20"], {"q": "old maps", "lo": "10", "hi": "20"}),
        (["price<=20", "printed=3 March 2004"], {"hi": "20", "d": "3", "m": "3", "y": "4"}),
        (
            ["added=2020-02..25/12/2021", "in_stock=yes"],
            {"a1": "01/02/2020", "a2": "25/12/2021", "stock": "on"},
        ),
        (["""title="'</script>${1}"""], {"in": "1", "q": """"'</script>${1}"""}),
    ],
)
def test_terms_reach_their_controls(serve, web, terms, sent):
    pairs, _ = submitted(serve, web, FORM, terms)
    assert dict(pair for pair in pairs if pair not in UNTOUCHED) == sent


def test_an_operator_that_the_form_leaves_open_is_chosen_and_shown(serve, web):
    operators = select("op", "-----", "starts with", "contains", "equals")
    form = f'<form action="/results">Town {operators} <input name="town"> <button>Search</button>'
    pairs, results = submitted(serve, web, form, ["town=Elm"])
    assert pairs == [("op", "2"), ("town", "Elm")]
    assert [each.text for each in results.conditions] == ["town:contains=Elm"]


def test_a_nameless_box_keeps_its_key_when_its_caption_goes(serve, web):
    form = """<form action="/results" onsubmit="this.q.value = box.value">
        <input id="box" placeholder="Title" oninput="placeholder = ''"><input type="hidden" name="q">
        <label><input type="checkbox" name="old"> Archived</label> <button>Search</button></form>"""
    assert submitted(serve, web, form, ["title=maps"])[0] == [("q", "maps")]


def test_a_search_box_that_a_button_brings_in(serve, web):
    form = """<button onclick="location = '/wipe'">Clear</button>
        <button aria-label="Open search" onclick="spot.innerHTML = box.innerHTML">🔍</button>
        <template id="box"><form action="/results"><input name="q" placeholder="Search"></form>
        </template><div id="spot"></div>"""
    assert submitted(serve, web, form, ["maps"])[0] == [("q", "maps")]


def test_a_plain_element_may_be_the_button(serve, web):
    form = """<div><input id="q" placeholder="Title"> <div id="go">Search</div></div>
        <script>go.addEventListener('click', () => location = '/results?q=' + q.value)</script>"""
    assert submitted(serve, web, form, ["maps"])[0] == [("q", "maps")]


@pytest.mark.parametrize(
    ("more", "typed", "sent"),
    [("", "3 March 2004", "2004-03-03"), ('to <input name="i" size="8">', "2004", "2004-01-01")],
)
def test_a_site_file_may_say_that_a_box_takes_a_date(serve, web, more, typed, sent):
    form = f'<form action="/results">Hearing <input name="h" size="8"> {more} <button>Search</button></form>'
    server = serve(lambda asked: page(form if asked.path == "/" else "No results"))
    results = query(server.url, f"hearing={typed}", learns=False, accept_unproven=True, web=web)
    results.all()
    first = len(server.asked("/results"))
    data = results.site.to_data()
    data["form"]["conditions"][0]["domain"]["kind"] = "date"
    query(Site.model_validate(data), learns=False, accept_unproven=True, web=web).all()
    asked = [each.get("h") for each in server.asked("/results")]
    assert (asked[0], asked[first]) == (typed, sent)


def test_buttons_that_act_as_radios(serve, web):
    button = '<button type="button" role="radio" aria-checked="false" onclick="{}">{}</button>'
    choose = "town.value = textContent; ariaChecked = true"
    buttons = "".join(button.format(choose, town) for town in ("Alder", "Birch"))
    form = f"""<form action="/results"><p>Name <input name="q"><p>Town {buttons}
        <input type="hidden" name="town"><p><button>Search</button></form>"""
    assert submitted(serve, web, form, ["town=birch"])[0] == [("town", "Birch")]


def test_several_values_replace_the_default_and_an_empty_one_clears_it(serve, web):
    pairs, results = submitted(serve, web, FORM, ["format=paperback,E-BOOK", "period="])
    assert pairs == [("f", "p"), ("f", "e"), ("s", "North")]
    assert [each.text for each in results.conditions if each.default] == ["shelf=North"]


def test_the_forms_own_defaults_are_shown(serve, web):
    _, results = submitted(serve, web, FORM, [])
    assert "period=Last 30 days" in [each.text for each in results.conditions if each.default]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (["prise=1"], "Did you mean 'price'.*Valid keys: .*format"),
        (["format=paperbak"], "Did you mean 'Paperback'.*Hardback, Paperback, E-book"),
        (["pages:near=3"], "no operator 'near'"),
        (["pages=10..20"], "cannot ask for a range"),
        (["price:gt=10"], "includes its ends"),
        (["price=20..10"], "runs backwards"),
        (["printed=03/04/2004"], "ambiguous: write 2004-04-03 or 2004-03-04"),
        (["printed=1999-01-01"], "cannot be 1999-01-01"),
        (["title=a", "author=b"], "no free box"),
        (["shelf=north", "shelf=south"], "takes one value"),
        (["shelf="], "--each shelf"),
        (["title=" + "x" * 21], "takes 20 characters"),
    ],
)
def test_what_the_form_cannot_ask_is_refused_unsent(serve, web, terms, message):
    server = serve(lambda _: page(FORM))
    with pytest.raises(UsageError, match=message):
        query(server.url, terms, web=web).all()
    assert not server.asked("/results")


def test_a_select_that_depends_on_another(serve, web):
    form = f"""<form action="/results"><p><label>Make {select("make", "Any", "Ford", "Fiat")}</label>
        <p><label>Model {select("model", "Any")}</label><p><button>Search</button></form>
        <script>const form = document.forms[0]; form.make.onchange = async () => {{
          form.model.innerHTML = await (await fetch('/models?make=' + form.make.value)).text(); }};
        </script>"""

    def models(asked):
        return (
            asked.path == "/models"
            and f'<option value="">Any<option value="{asked.get("make")}p">Panda'
        )

    pairs, _ = submitted(serve, web, form, ["model=panda", "make=fiat"], models)
    assert pairs == [("make", "2"), ("model", "2p")]


AUTOCOMPLETE = """<form action="/results"><p><label for="town">Town</label>
<input id="town" name="town" autocomplete="off"><input type="hidden" name="town_id" id="chosen">
<ul id="list"></ul><button>Search</button></form><script>
town.oninput = async () => {
  const found = await (await fetch('/towns?q=' + town.value)).json();
  list.replaceChildren(...found.map(([id, name]) => Object.assign(document.createElement('li'), {
    textContent: name, onclick() { chosen.value = id; town.value = name; list.replaceChildren(); } })));
};</script>"""


def towns(asked):
    known = [(7, "Alder Creek, North"), (8, "Alder Hill, South")]
    found = [town for town in known if asked.get("q").lower() in town[1].lower()]
    return asked.path == "/towns" and Answer(json.dumps(found))


def test_an_autocomplete_box_takes_its_suggestion(serve, web):
    pairs, _ = submitted(serve, web, AUTOCOMPLETE, ["town=alder hill"], towns)
    assert pairs == [("town", "Alder Hill, South"), ("town_id", "8")]


def test_several_suggestions_are_not_guessed_between(serve, web):
    with pytest.raises(UsageError, match="Alder Creek, North, Alder Hill, South"):
        submitted(serve, web, AUTOCOMPLETE, ["town=alder"], towns)


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("old maps", Term(None, "old maps")),
        ("url=a?b=c", Term("url", "a?b=c")),
        ("year:>==5", Term("year", "5", ">=")),
        ("year>=5", Term("year", "5", ">=")),
        ("code==1..2", Term("code", "1..2", verbatim=True)),
        ("=e=mc2", Term(None, "e=mc2")),
    ],
)
def test_term_syntax(text, term):
    assert parse_term(text) == term


def test_a_mapping_is_a_query():
    assert parse_query({"a:gt": 1, "b": ["x", "y"], "c": None}) == parse_query(
        ["a:gt=1", "b=x", "b=y", "c="]
    )


@given(st.text("ab=:<>! .,", max_size=8))
def test_a_term_survives_being_saved(text):
    term = parse_term(text)
    assert parse_term(str(term)) == term


@given(st.text("0123456789-/. ", max_size=11))
def test_any_digits_give_a_date_or_a_message(text):
    try:
        first, last = period_asked(text, "on")
    except UsageError as error:
        assert str(error).startswith("on=")
    else:
        assert first <= last
