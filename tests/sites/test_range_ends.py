"""A range of days gives its first and its last day and no other, however the site takes its ends."""

import json
import operator
from datetime import date, datetime, time, timedelta

import pytest

from deepwell import IncompleteError, Site
from deepwell import query as query_and_learn
from deepwell.sites.site import SiteFacts
from deepwell.sites.terms.range_ends import RangeEnds
from tests.support.asking import query
from tests.support.registry import link, page
from tests.support.server import Answer, Server

TODAY = date.today()
MARCH = [date(2024, 3, day) for day in range(1, 32) if day not in (20, 21, 22)]
FORM = """<form action="/results"><label>Filed from <input type="date" name="since"></label>
<label>to <input type="date" name="until"></label> <button>Search</button></form>"""


def midnight(day):
    return datetime.combine(day, time())


ENDS = {
    "includes": lambda at, low, high: low <= at.date() <= high,
    "stops before": lambda at, low, high: low <= at.date() < high,
    "stops at midnight": lambda at, low, high: midnight(low) <= at <= midnight(high),
    "starts after": lambda at, low, high: low < at.date() <= high,
    "between": lambda at, low, high: low < at.date() < high,
}


class Filings:
    """Three filings a day, of which one is stamped midnight."""

    shown = "%Y-%m-%d"
    cap = None
    refusal = None
    needs_end = False
    is_newest_first = False

    def __init__(self, ends, days=MARCH, **changes):
        self.takes = ENDS[ends]
        moments = [datetime.combine(day, time(hour)) for day in days for hour in (0, 9, 15)]
        self.rows = [(f"F-{100 + n}", at) for n, at in enumerate(moments)]
        vars(self).update(changes)

    def wanted(self, low, high):
        return sorted(name for name, at in self.rows if str(low) <= str(at.date()) <= str(high))

    def matching(self, asked):
        low = date.fromisoformat(asked.get("since") or "1000-01-01")
        high = date.fromisoformat(asked.get("until") or "3000-01-01")
        found = [(name, at) for name, at in self.rows if self.takes(at, low, high)]
        return sorted(found, key=operator.itemgetter(1), reverse=self.is_newest_first)

    def __call__(self, asked):
        if asked.path != "/results":
            return page(FORM)
        if self.refusal and asked.get("until") > str(TODAY):
            return page(self.refusal + FORM)
        if self.needs_end and not asked.get("until"):
            return page(f'<p role="alert">Please enter a valid date.</p>{FORM}')
        found, number = self.matching(asked), int(asked.get("page", "1"))
        if not found:
            return page("<p>No results found.</p>")
        rows = "".join(
            f'<tr><td><a href="/{name}">{name}</a><td>Notice of {name}<td>{at:{self.shown}}'
            for name, at in found[: self.cap][number * 10 - 10 : number * 10]
        )
        onward = link(asked, number + 1, "Next") if number * 10 < len(found[: self.cap]) else ""
        head = "<tr><th>Number<th>Subject<th>Filed"
        return page(f"<p>{len(found)} results</p><table>{head}{rows}</table>{onward}")


@pytest.fixture(scope="module")
def saved(web):
    server = Server(Filings("includes"))
    results = query_and_learn(server.url, "filed=2024-03-01..2024-03-04", web=web)
    results.all()
    assert results.site.submit == "http"
    yield server, results.site.but(facts=SiteFacts(), profile=None)
    server.close()


@pytest.fixture
def ask(saved, web):
    """Returns the numbers that a query gives, its results, and the ranges that were searched."""
    server, first_site = saved

    def run(filings, terms, site=first_site, **options):
        server.answer = filings
        server.log.clear()
        results = query(site, terms, web=web, **options)
        numbers = sorted(record["number"] for record in results)
        searches = [one for one in server.asked("/results") if not one.get("page")]
        return numbers, results, [f"{one.get('since')}..{one.get('until')}" for one in searches]

    return run


NO_DATE = "Paper"
RANGES = {
    "2024-03-02..2024-03-14": ("2024-03-02", "2024-03-14"),
    "2024-03-13..2024-03-14": ("2024-03-13", "2024-03-14"),
    "2024-03-14": ("2024-03-14", "2024-03-14"),
    "2024-03-21": ("2024-03-21", "2024-03-21"),
    "2024-03-17..2024-03-22": ("2024-03-17", "2024-03-22"),
    "2024-02": ("2024-02-01", "2024-02-29"),
    "..2024-03-03": ("1000", "2024-03-03"),
    "2024-03-29..": ("2024-03-29", "3000"),
}


@pytest.mark.parametrize("shown", ["%d/%m/%Y", "%b %d, %Y %I:%M %p", NO_DATE])
@pytest.mark.parametrize("ends", ["includes", "stops before", "stops at midnight"])
def test_a_range_gives_its_last_day_and_not_the_next(ask, ends, shown):
    filings = Filings(ends, shown=shown, is_newest_first=shown != "%d/%m/%Y")
    for value, days in RANGES.items():
        assert ask(filings, f"filed={value}")[0] == filings.wanted(*days), value


@pytest.mark.parametrize("ends", ["starts after", "between"])
@pytest.mark.parametrize("is_newest_first", [False, True])
def test_a_range_gives_its_first_day(ask, ends, is_newest_first):
    filings = Filings(ends, is_newest_first=is_newest_first)
    for value in ("2024-03-02..2024-03-14", "2024-03-14", "2024-03-29.."):
        assert ask(filings, f"filed={value}")[0] == filings.wanted(*RANGES[value]), value


def test_rows_of_both_ends_spare_the_question(ask):
    filings = Filings("includes", is_newest_first=True)
    assert len(ask(filings, "filed=2024-03-12..2024-03-14")[2]) == 1
    assert len(ask(filings, "filed=2024-03-02..2024-03-14")[2]) == 2


def test_a_split_with_an_open_end_tests_the_last_day_of_its_parts(ask):
    filings = Filings("stops before", cap=9)
    numbers = ask(filings, "filed=2024-03-27..", split=["filed"])[0]
    assert numbers == filings.wanted("2024-03-27", "3000")


def test_a_month_finds_the_format_of_boxes_that_show_none(saved, ask):
    class DayFirst(Filings):
        def matching(self, asked):
            try:
                low, high = (
                    datetime.strptime(value, "%d/%m/%Y").date() for _, value in asked.pairs
                )
            except ValueError:
                return []
            return [(name, at) for name, at in self.rows if self.takes(at, low, high)]

    site = Site.model_validate_json(
        saved[1].model_dump_json().replace('"type":"date"', '"type":"text"')
    )
    filings = DayFirst("includes", MARCH[3:6])
    assert ask(filings, "filed=2024-03", site)[0] == filings.wanted("2024-03-01", "2024-03-31")


def test_the_site_file_keeps_the_answer_and_the_user_sees_their_own_range(ask, tmp_path):
    filings = Filings("stops before")
    _, results, searches = ask(filings, "filed=2024-03-02..2024-03-14")
    assert len(searches) == 4
    results.site.save(tmp_path / "site.json")
    terms = ["filed_from=2024-03-05", "filed_to=2024-03-06"]
    numbers, results, searches = ask(filings, terms, Site.load(tmp_path / "site.json"))
    assert numbers == filings.wanted("2024-03-05", "2024-03-06")
    assert searches == ["2024-03-05..2024-03-07"]
    assert [one.text for one in results.conditions] == [
        "filed:gte=2024-03-05",
        "filed:lte=2024-03-06",
    ]


@pytest.mark.parametrize("shown", ["%Y-%m-%d", NO_DATE])
@pytest.mark.parametrize("ends", ["includes", "stops before"])
def test_a_split_asks_once_and_loses_no_day(ask, ends, shown):
    filings = Filings(ends, shown=shown, cap=4)
    numbers, results, searches = ask(filings, "filed=2024-03-02..2024-03-14", split=["filed"])
    assert numbers == filings.wanted("2024-03-02", "2024-03-14")
    again = ask(filings, "filed=2024-03-02..2024-03-14", results.site, split=["filed"])[2]
    assert len(searches) - len(again) <= 8  # The first run also has to find the cap.


@pytest.mark.parametrize(
    "refusal",
    ['<p role="alert">The date is not valid: it must not be in the future.</p>', "<p>Kosa.</p>"],
)
@pytest.mark.parametrize("ends", ["includes", "stops before"])
@pytest.mark.parametrize("days_back", [0, 3])
def test_a_range_may_end_today_where_tomorrow_is_refused(ask, ends, refusal, days_back):
    filings = Filings(ends, [TODAY - timedelta(n) for n in range(6)], refusal=refusal)
    low = TODAY - timedelta(days_back)
    assert ask(filings, f"filed={low}..{TODAY}")[0] == filings.wanted(low, TODAY)


def test_a_last_day_that_no_query_reaches_is_said(ask):
    refusal = '<p role="alert">The date is not valid.</p>'
    days = [TODAY - timedelta(n) for n in range(6)]
    filings = Filings("stops before", days, refusal=refusal, needs_end=True)
    with pytest.raises(IncompleteError, match=f"Records of {TODAY} may be missing"):
        ask(filings, f"filed={days[3]}..{TODAY}")


SUBJECTS = {0: "Appeal", 9: "Notice", 15: "Order"}
SCRIPTED = f"""{FORM}<p id="count"></p>
<table><thead><tr><th>Number<th>Subject<th>Filed</thead><tbody></tbody></table>
<script>document.forms[0].onsubmit = async (event) => {{
  event.preventDefault();
  const reply = await fetch("/api?" + new URLSearchParams(new FormData(event.target)));
  const {{total, items}} = await reply.json();
  count.textContent = total + " results";
  document.querySelector("tbody").innerHTML =
    items.map((one) => `<tr><td>${{one.number}}<td>${{one.subject}}<td>${{one.filed}}`).join("");
}}</script>"""


def test_the_browser_and_the_sites_api_send_the_day_after(saved, web):
    filings = Filings("stops at midnight")

    def answer(asked):
        if asked.path != "/api":
            return page(SCRIPTED)
        items = [
            {"number": name, "subject": SUBJECTS[at.hour], "filed": str(at.date())}
            for name, at in filings.matching(asked)
        ]
        body = json.dumps({"total": len(items), "items": items})
        return Answer(body, headers={"Content-Type": "application/json"})

    server, site = saved
    server.answer = answer
    ends = RangeEnds(first="included", last="excluded", column="filed")
    site = Site(url=site.url, form=site.form, facts=SiteFacts(range_ends={"filed": ends}))
    results = query_and_learn(site, "filed=2024-03-02..2024-03-05", web=web)
    assert [one["number"] for one in results] == filings.wanted("2024-03-02", "2024-03-05")
    for low, high in (("2024-03-02", "2024-03-05"), ("2024-03-13", "2024-03-16")):
        server.log.clear()
        again = query(results.site, f"filed={low}..{high}", web=web)
        assert [one["number"] for one in again] == filings.wanted(low, high)
        assert not server.asked("/")
