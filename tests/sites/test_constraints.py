"""From terms on a form to typed values, to what is sent, and to the rows that agree."""

from datetime import date
from decimal import Decimal

import pytest

from deepwell import Page, UsageError
from deepwell.forms.model import Choice, Condition, Control, Domain, Form, ValuePart
from deepwell.sites.engine.splitting.keys import Oversized
from deepwell.sites.engine.splitting.ranges import MenuRangeKey, RangeKey
from deepwell.sites.evidence.agreement import agreement
from deepwell.sites.routes.api.model import Edit, NotShownError, Parameter
from deepwell.sites.routes.api.parameters import asked_of, edits_of
from deepwell.sites.routes.submitting.control_setter import is_same_value
from deepwell.sites.routes.submitting.http_form import HttpForm, NeedsBrowserError
from deepwell.sites.terms import choices
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.partition import option_terms
from deepwell.sites.terms.saved_forms import find_saved
from deepwell.sites.terms.syntax import parse_query
from deepwell.studio.form_edits import corrected
from deepwell.studio.preview import FormPreview

BATHS = ("1", "1.5", "2", "2.5", "3", "4")
PRICES = ("$250K", "$500K", "$750K", "$1M", "$1.5M")


def options(control, labels, values=None):
    """Return a menu's options, of which the first is selected."""
    pairs = zip(labels, values or labels, strict=True)
    return tuple(
        Choice(label=label, value=value, control=f"c{control}", control_id=control, selected=not at)
        for at, (label, value) in enumerate(pairs)
    )


def form_of(key, domain, *controls):
    condition = Condition(key=key, attribute=key.title(), domain=domain)
    return Form(conditions=(condition,), controls=controls)


def menu(key, labels, values=None):
    domain = Domain(kind="enum", controls=("c0",), options=options(0, labels, values))
    return form_of(key, domain, Control(id=0, name="c0", type="select"))


def two_ends(key, labels=(), values=None, **control):
    parts = tuple(
        ValuePart(control_id=at, end=end, options=options(at, labels, values))
        for at, end in enumerate(("low", "high"))
    )
    kind = "select" if labels else "text"
    controls = (Control(id=at, name=f"c{at}", type=kind, **control) for at in range(2))
    return form_of(key, Domain(kind="range", controls=("c0", "c1"), parts=parts), *controls)


def month_and_year(labels, values=None):
    parts = (
        ValuePart(control_id=0, unit="month", options=options(0, labels, values)),
        ValuePart(control_id=1, unit="year", options=options(1, ("2023", "2024"))),
    )
    controls = (Control(id=at, name=f"c{at}", type="select") for at in range(2))
    return form_of("on", Domain(kind="date", controls=("c0", "c1"), parts=parts), *controls)


def binding_of(form, query):
    (binding,) = bind(form, parse_query(query))
    return binding


def shown(form, query):
    """Return the text of each box that the query sets, and the label of each menu."""
    values = control_values(form, form.conditions[0], binding_of(form, query))
    return [value if isinstance(value, str) else value[0].label for value in values.values()]


def constraint_of(form, query):
    (constraint,) = constraints([binding_of(form, query)], form)
    return constraint


def agreement_of(form, query, cells):
    key = form.conditions[0].key
    return agreement(constraint_of(form, query), [{key: cell} for cell in cells], ())


@pytest.mark.parametrize(
    ("labels", "query", "sent"),
    [
        (BATHS, "n=2..", ["2", "4"]),
        (BATHS, "n>=2", ["2", "4"]),
        (BATHS[::-1], "n=..1.50", ["1", "1.5"]),
        (PRICES, "n=$500K..", ["$500K", "$1.5M"]),
        (PRICES, "n=500k..1,000,000", ["$500K", "$1M"]),
        (("Studio", "1 bed", "2 beds"), "n=..1", ["1 bed"]),
        (("No limit", "100", "200"), "n=100..", ["100", "No limit"]),
    ],
)
def test_a_range_of_two_menus(labels, query, sent):
    assert shown(two_ends("n", labels), query)[-len(sent) :] == sent


@pytest.mark.parametrize(
    ("labels", "values", "query"),
    [
        (BATHS, None, "n=15.."),
        (BATHS, ("10", "15", "20", "25", "30", "40"), "n=15.."),
        (PRICES, None, "n=600000.."),
        (("1", "2", "3+"), None, "n=..3"),
    ],
)
def test_a_bound_that_no_option_has_is_refused_with_the_options(labels, values, query):
    with pytest.raises(UsageError) as refusal:
        shown(two_ends("n", labels, values), query)
    assert ", ".join(labels) in str(refusal.value)


@pytest.mark.parametrize(
    ("names", "label"),
    [
        ("Apr May Jun Jul Aug Sep Oct Nov Dec Jan Feb Mar", "Mar"),
        ("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec Any", "Mar"),
        ("Déc Nov Oct Sep Aoû Juil Juin Mai Avr Mar Fév Jan", "Mar"),
        ("huhti touko kesä heinä elo syys loka marras joulu tammi helmi maalis", "maalis"),
    ],
)
def test_a_month_is_picked_by_its_name(names, label):
    labels = names.split()
    form = month_and_year(labels, [str(at + 1) for at in range(len(labels))])
    assert shown(form, "on=2024-03") == [label, "2024"]


def test_months_that_cannot_be_read_go_by_their_values_or_are_refused():
    labels = [f"x{letter}" for letter in "abcdefghijkl"]
    values = [str(number) for number in range(11, -1, -1)]
    assert shown(month_and_year(labels, values), "on=2024-03")[0] == "xj"
    with pytest.raises(UsageError, match="cannot be 2024-03"):
        shown(month_and_year(labels), "on=2024-03")


def test_years_are_days_for_a_date_picker():
    value = constraint_of(two_ends("issued", widget="calendar"), "issued=2023..2024").value
    assert (value.low, value.high) == (date(2023, 1, 1), date(2024, 12, 31))


def test_a_decimal_is_no_month():
    form = two_ends("fee")
    assert shown(form, "fee=1000.5..2000.10") == ["1000.5", "2000.10"]
    assert constraint_of(form, "fee=1000.5..").value.low == Decimal("1000.5")


def test_a_space_is_sent_as_a_space():
    domain = Domain(kind="text", controls=("c0",), parts=(ValuePart(control_id=0),))
    assert shown(form_of("after", domain, Control(id=0, type="text")), "after= ") == [" "]


def test_a_strict_bound_is_refused_by_a_range_that_includes_its_ends():
    with pytest.raises(UsageError, match="includes its ends"):
        shown(two_ends("year"), "year>2000")


def test_the_default_at_the_other_end_is_shown():
    form = two_ends("fee", value="50")
    found = conditions_in_force(form, [binding_of(form, "fee>=10")])
    assert [condition.text for condition in found if condition.default] == ["fee<=50"]


@pytest.mark.parametrize(
    ("typed", "held", "is_same"),
    [
        ("15", "1.5", False),
        ("100", "1000", False),
        ("oak", "Oakland", False),
        ("1500", "$1,500.00", True),
        ("5551234", "+1 555-1234", True),
    ],
)
def test_a_box_is_read_back_as_a_value(typed, held, is_same):
    assert is_same_value(typed, held) is is_same


def test_plain_http_does_not_send_a_form_without_the_value():
    form = menu("status", ("Open", "Closed"))
    page = Page("<form><select name=c0><option>Open</select></form>", url="http://example.test/")
    values = control_values(form, form.conditions[0], binding_of(form, "status=Closed"))
    with pytest.raises(NeedsBrowserError, match="c0=Closed"):
        HttpForm(form, page).request(values, None)


def test_replay_sends_the_chosen_option_or_does_not_ask():
    def edits(form, query, template):
        parameter = Parameter(shapes={"low": (Edit(op="set", at="/query/n", value=template),)})
        return edits_of(parameter, asked_of(form, binding_of(form, query)), "n", {})

    assert edits(two_ends("n", PRICES), "n=$500K..", "${low|number}")[0].value == 500_000
    for template in ("${low|cents}", "10"):
        with pytest.raises(NotShownError):
            edits(two_ends("n"), "n=10.555..", template)


def parts_of(form, query, cells):
    (condition,) = form.conditions
    whole = Oversized(parse_query(query), 1, [{"shown": cell} for cell in cells], 2, "", False)
    if condition.domain.parts[0].options:
        key = MenuRangeKey(form, condition)
    else:
        key = RangeKey(form, condition, whole, is_dated=False)
    return sorted(part.terms[0].value for part in key.divide(whole))


@pytest.mark.parametrize(
    ("labels", "query", "cells", "parts"),
    [
        ((), "n=10..11", ["10", "10.5"], ["10..10.5", "10.5..11"]),
        ((), "n=10..11", ["$10", "$11"], ["10..10.5", "10.5..11"]),
        ((), "n=10..11", [], ["10..10.5", "10.5..11"]),
        ((), "n=10.4..11.6", [], ["10.4..11", "11..11.6"]),
        ((), "n=10..10.01", ["10.005"], ["10..10.005", "10.005..10.01"]),
        ((), "n=10..11", ["10", "11"], ["10..10", "11..11"]),
        ((), "n=2020..2021", [], ["2020..2020", "2021..2021"]),
        ((), "n=10..10", [], []),
        (PRICES, "n=$500K..$1M", [], ["$500K..$750K", "$750K..$1M"]),
        (PRICES, "n=$500K..$750K", ["$610,000"], []),
        (BATHS, "n=1..1.5", ["1", "1.5"], ["1..1", "1.5..1.5"]),
    ],
)
def test_halving_leaves_no_gap(labels, query, cells, parts):
    assert parts_of(two_ends("n", labels), query, cells) == sorted(parts)


@pytest.mark.parametrize("values", [None, ("1,2", "1", "2", "3")])
def test_a_negated_option_is_met_by_the_others(values):
    form = menu("status", ("not resolved", "unread", "testing", "resolved"), values)
    assert not agreement_of(form, "status=not resolved", ["testing"]).doubtful
    assert agreement_of(form, "status=not resolved", ["resolved"]).contrary == (
        "status",
        "resolved",
    )


@pytest.mark.parametrize(
    ("cells", "contrary"),
    [
        (["New", "Testing"], None),
        (["Open", "Closed"], ("status", "Closed")),
        (["Closed", "Closed"], ("status", "Closed")),
    ],
)
def test_an_option_that_may_be_a_group_is_only_doubted(cells, contrary):
    found = agreement_of(menu("status", ("Open", "New", "Testing", "Closed")), "status=open", cells)
    assert (found.contrary, found.doubtful) == (contrary, True)


def test_an_option_with_a_count_is_seen_in_the_rows():
    form = menu("status", ("Open (1,204)", "Closed (12)"), ("1", "2"))
    assert agreement_of(form, "status=open", ["Open", "open"]).is_complete
    assert constraint_of(form, "status=open").test("Closed") is False


def test_each_label_of_a_long_list_is_read_a_few_times_in_all(monkeypatch):
    form = menu("trade", [f"Class {number}" for number in range(300)])
    reads, match_key = [], choices.match_key
    monkeypatch.setattr(choices, "match_key", lambda text: reads.append(text) or match_key(text))
    terms = option_terms(form.conditions[0])
    assert [constraint_of(form, [term]).sent for term in terms] == [(t.value,) for t in terms]
    assert len(reads) < 20 * len(terms)


@pytest.mark.parametrize("captions", [("Title", "Author"), ("From", "From"), (None, None)])
def test_a_renamed_condition_with_no_html_name_is_found_again(captions):
    conditions = tuple(
        Condition(
            key=f"box_{at}",
            attribute=caption,
            domain=Domain(kind="text", controls=(), parts=(ValuePart(control_id=at),)),
        )
        for at, caption in enumerate(captions)
    )
    controls = tuple(Control(id=at, type="text") for at in range(2))
    live = Form(conditions=conditions, controls=controls)
    edited = corrected(FormPreview(live), 0, "book", "Book", "filter", "text")
    edited = corrected(edited, 1, "writer", "Writer", "filter", "text")
    saved = Form.model_validate(edited.form.model_dump(exclude_defaults=True))
    found = find_saved(saved, [live]).conditions
    assert [(c.key, c.attribute) for c in found] == [("book", "Book"), ("writer", "Writer")]
