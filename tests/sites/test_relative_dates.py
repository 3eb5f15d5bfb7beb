"""Dates that are counted from today."""

from datetime import date, timedelta

import pytest

from deepwell import UsageError, query, read_records, write
from deepwell.forms.model import Choice, Condition, Control, Domain, Form, ValuePart
from deepwell.sites.terms.relative_dates import with_fixed_dates
from deepwell.sites.terms.syntax import parse_query
from tests.support.limited_site import LimitedSite, register
from tests.support.registry import Registry

TODAY = date(2024, 3, 31)


def form_with(caption, kind, *types, options=()):
    """Return a form with the key `x`, which has one box or the two ends of a range."""
    choices = tuple(Choice(label=one, value=one, control="c0", control_id=0) for one in options)
    ends = ("low", "high") if len(types) == 2 else (None,)
    parts = tuple(ValuePart(control_id=n, end=end, options=choices) for n, end in enumerate(ends))
    controls = tuple(Control(id=n, name=f"c{n}", type=one) for n, one in enumerate(types))
    domain = Domain(kind=kind, controls=tuple(one.name for one in controls), parts=parts)
    condition = Condition(key="x", attribute=caption, domain=domain)
    return Form(conditions=(condition,), controls=controls)


DAYS = form_with("Filed", "range", "date", "date")


@pytest.mark.parametrize(
    ("form", "term", "fixed"),
    [
        (DAYS, "x=-30d..", "x=2024-03-01.."),
        (DAYS, "x=-2 weeks..Today", "x=2024-03-17..2024-03-31"),
        (DAYS, "x=-1m..+1y", "x=2024-02-29..2025-03-31"),
        (DAYS, "x=2020..-1d", "x=2020..2024-03-30"),
        (DAYS, "x>=-1w", "x:>==2024-03-24"),
        (DAYS, "x==-1w", "x==-1w"),
        (form_with("Filed", "date", "date"), "x=today", "x=2024-03-31"),
        (form_with("Filed", "range", "month", "month"), "x=-40d..", "x=2024-02.."),
        (form_with("Received", "range", "text", "text"), "x=-3m..", "x=2023-12-31.."),
        (form_with("Issued after", "text", "text"), "x=-1d", "x=2024-03-30"),
        (form_with("Title", "text", "text"), "x=today", "x=today"),
        (form_with("Depth", "range", "number", "number"), "x=-3m..", "x=-3m.."),
        (form_with("Length", "range", "text", "text"), "x=-3m..", "x=-3m.."),
        (form_with("Date", "date", "select", options=["Today"]), "x=today", "x=today"),
    ],
)
def test_only_a_condition_of_dates_takes_them(form, term, fixed):
    assert with_fixed_dates(form, parse_query(term), TODAY) == list(parse_query(fixed))


def test_a_day_beyond_the_calendar_is_refused():
    with pytest.raises(UsageError, match="too far from today"):
        with_fixed_dates(DAYS, parse_query("x=-9999y.."), TODAY)


def one_a_day(count):
    """Return firms that were founded today, yesterday, and so on."""
    days = (date.today() - timedelta(age) for age in range(count))
    return [firm | {"founded": str(day)} for firm, day in zip(register(count), days, strict=True)]


def test_a_new_site_is_saved_with_its_dates_relative(serve, web):
    server = serve(Registry(rows=one_a_day(12)))
    results = query(server.url, "founded=-1w..", learns=False, web=web)
    assert len(results.all()) == 8
    assert results.site.query == ("founded=-1w..",)


@pytest.mark.parametrize("cap", [None, 25])
def test_a_resumed_query_keeps_the_days_that_it_began_with(cap, limited, web, tmp_path, days_pass):
    rows = one_a_day(90)
    site = limited(LimitedSite(rows, cap=cap, size=10)).site
    options = {"journal": tmp_path / "resume", "learns": False, "web": web}
    with query(site, "founded=-59d..today", **options) as stopped:
        assert len([next(stopped) for _ in range(45)]) == 45
    days_pass(3)
    resumed = query(site, "founded=-59d..today", resume=True, **options).all()
    assert sorted(firm["id"] for firm in resumed) == [firm["id"] for firm in rows[:60]]


def test_a_row_that_leaves_the_range_stays_in_a_keyed_table(limited, web, tmp_path, days_pass):
    site, table = limited(LimitedSite(one_a_day(20), cap=None)).site, tmp_path / "firms.sqlite"
    for _ in range(2):
        results = query(site, "founded=-8d..", learns=False, web=web)
        write(results, table, key=["id"])
        days_pass(2)
    assert (results.count, len(read_records(table))) == (7, 9)
