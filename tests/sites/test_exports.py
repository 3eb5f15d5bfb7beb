"""`--raw` on a site with no JSON takes the list's export, as far as the list bears it out."""

from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlencode

import pytest

import deepwell
from deepwell import DeepwellError, IncompleteError, Site, UsageError
from deepwell.fetching.messages import Response
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.sites.routes.files.export_controls import export_controls
from deepwell.sites.routes.files.matching import ExportIndex
from deepwell.spreadsheets.published import PublishedTable
from tests.support.asking import query
from tests.support.file_sites import (
    HEADINGS,
    TOWNS,
    WORKBOOK_TYPE,
    as_csv,
    as_workbook,
    attachment,
    licences,
    numbers,
)
from tests.support.server import Server, redirect

ROWS = licences()
MILLS = [row for row in ROWS if "Mill" in row[1]][:43]
LINK = '<a href="/export?page={page}">Vie CSV</a>'


@dataclass
class Listing:
    """The list of the mills. It writes dates and fees otherwise than its export."""

    export: object = lambda page: MILLS
    control: str = LINK
    count: str = "<p>43 results</p>"
    shows_ids: bool = True

    def __call__(self, asked):
        page = int(asked.get("page", "1"))
        if asked.path == "/options":
            return (
                "<form method=post action=/export><button name=f value=xlsx>Excel</button></form>"
            )
        if asked.path == "/export" and asked.get("f") == "xlsx":
            return attachment(as_workbook(A=[HEADINGS, *MILLS]), WORKBOOK_TYPE, "rows.xlsx")
        if asked.path == "/export":
            return attachment(as_csv(self.export(page), delimiter=";"))
        rows = "".join(map(self.row, MILLS[10 * page - 10 : 10 * page]))
        onward = f'<a href="/?page={page + 1}">Next</a>' if page < 5 else ""
        table = f"<table><tr>{'<th>Number<th>Firm' * self.shows_ids}<th>Day<th>Paid{rows}</table>"
        return f"{self.count}{self.control.replace('{page}', str(page))}{table}{onward}"

    def row(self, row):
        ids = f"<td>{row[0]}<td>{row[1]}" * self.shows_ids
        return f"<tr>{ids}<td>{row[3]:%d %b %Y}<td>£{row[4]:,.2f}"


@pytest.fixture
def raw(serve, web):
    def ask(listing, **options):
        server = ask.server = serve(listing)
        site = Site(url=f"{server.url}/", submit="none", paging="http")
        return query(site, raw=True, web=web, **options).all()

    return ask


MENU = "<select name=f><option>pdf<option value=xlsx>Excel</select>"
CONTROLS = {
    "a link": LINK,
    "a small form": f"<form method=post action=/export>{MENU}<button>OK</button></form>",
    "a page of options": '<a href="/options">Exportieren</a>',
    "a script": "<button onclick=\"location = '/export'\">Export</button>",
}


@pytest.mark.parametrize("name", CONTROLS)
def test_an_export_with_the_lists_count_and_rows_is_the_answer(raw, name):
    records = raw(Listing(control=CONTROLS[name]))
    assert numbers(records) == numbers(MILLS) and records[0]["town"] == "Elm"
    assert [len(raw.server.asked(path)) for path in ("/", "/export")] == [1, 1]


PICKED = {
    "in other notations": Listing(shows_ids=False, export=lambda page: MILLS[::-1]),
    "of everything": Listing(export=lambda page: ROWS),
    "of everything, in other notations": Listing(shows_ids=False, export=lambda page: ROWS),
    "of everything, with no count": Listing(export=lambda page: ROWS, count=""),
    "of one page": Listing(export=lambda page: MILLS[10 * page - 10 : 10 * page]),
}


@pytest.mark.parametrize("name", PICKED)
def test_an_export_gives_just_the_lists_rows(raw, name):
    records = raw(PICKED[name])
    assert sorted(numbers(records)) == numbers(MILLS) and all(one["town"] for one in records)


FAILING = {
    "stops at 25 of the list's 43": Listing(export=lambda page: MILLS[:25]),
    "those of page 3": Listing(export=lambda page: MILLS[:25], count=""),
    "those of page 2": Listing(export=lambda page: MILLS[:10]),
    "have the list's rows": Listing(export=lambda page: ROWS[1::3][:43]),
    "offers no CSV file": Listing(control=""),
}


@pytest.mark.parametrize("cause", FAILING)
def test_an_export_that_lacks_rows_fails(raw, cause):
    with pytest.raises(DeepwellError, match=cause) as caught:
        raw(FAILING[cause])
    assert "--raw" in str(caught.value)
    if isinstance(caught.value, IncompleteError):
        assert set(numbers(caught.value.records)) <= set(numbers(MILLS))


def test_another_table_with_the_same_serial_numbers_is_not_the_list():
    table = PublishedTable(["Id", "Street"], [[str(n), f"Lane {n}"] for n in range(1, 99)])
    index = ExportIndex(DataFile(Response("", 200), table))
    listed = [{"id": str(n), "name": f"Mill {n}"} for n in (3, 8, 21)]
    assert index.places_of(listed, is_whole_list=False) is None


def test_a_capped_export_serves_a_limit_below_its_cap(raw):
    assert numbers(raw(Listing(export=lambda page: MILLS[:25]), limit=15)) == numbers(MILLS[:15])


def test_a_script_that_would_post_or_act_is_stopped(raw):
    script = "fetch('/export', {method: 'POST'}); location = '/delete'"
    control = f"<button id=b>Export</button><script>b.onclick = () => {{ {script} }}</script>"
    with pytest.raises(UsageError, match="brings no CSV file"):
        raw(Listing(control=control))
    assert {asked.path for asked in raw.server.log} <= {"/", "/robots.txt", "/favicon.ico"}


@pytest.mark.parametrize(
    "markup",
    [
        '<a href="/csv">Import CSV</a>',
        '<a href="/csv">Email me this export</a>',
        '<a href="/csv">Export and mark as handled</a>',
        '<a href="/csv" data-method=post>CSV</a>',
        '<a href="/list/delete?then=csv">CSV</a>',
        '<a href="https://other.example/all.csv">CSV</a>',
        '<a href="/export.pdf">Export</a>',
        "<form method=post><input type=file name=f><button>CSV</button></form>",
        "<form method=post><input type=hidden name=action value=delete><button>CSV</button></form>",
        "<form method=post><select name=a><option>Delete and export CSV</select><button>Go</button>",
        "<form method=post><select name=action><option>Delete</select><button>CSV</button></form>",
        "<form method=post action=/subscribe><button>CSV</button></form>",
    ],
)
def test_a_control_that_may_do_more_than_export_is_left(markup):
    view = VisiblePage(Page(markup, url="https://register.example/list"))
    assert export_controls(view, ()) == []


def test_an_export_does_not_bring_the_day_that_a_range_was_widened_by(serve, web):
    moments = [datetime(2024, 3, day, hour) for day in range(1, 20) for hour in (0, 9, 15)]
    filings = {f"F-{100 + n}": at for n, at in enumerate(moments)}
    form = """<form action=/list><label>Filed from <input type=date name=low></label>
        <label>to <input type=date name=high></label> <button>Search</button></form>"""

    def answer(asked):
        """The range stops at the midnight that begins its last day. The export has no dates."""
        low, high = asked.get("low") or "0", asked.get("high") or "9"
        found = [name for name, at in filings.items() if low <= str(at) <= f"{high} 00:00:00"]
        if asked.path == "/export":
            return attachment(as_csv([[name, "Ann"] for name in found], ["Number", "Clerk"]))
        rows = "".join(f"<tr><td>{name}<td>{filings[name].date()}" for name in found)
        link = f'<a href="/export?low={low}&high={high}">CSV</a>'
        table = f"<p>{len(found)} results</p>{link}<table><tr><th>Number<th>Filed{rows}</table>"
        return table if asked.path == "/list" else form

    records = query(serve(answer).url, "filed=2024-03-02..2024-03-05", raw=True, web=web).all()
    wanted = [name for name, at in filings.items() if 2 <= at.day <= 5]
    assert [(one["number"], one["clerk"]) for one in records] == [(name, "Ann") for name in wanted]


def register(asked):
    """A search that goes straight to a lone hit's own page. Its export stops at 40 rows."""
    if asked.path == "/":
        towns = "".join(f"<option>{town}" for town in TOWNS)
        return f"""<form action=/list><label>Name <input name=q></label>
            <label>Town <select name=t><option value="">Any{towns}</select></label>
            <button>Search</button></form>"""
    word, town = asked.get("q").lower(), asked.get("t")
    found = [row for row in ROWS if word in row[1].lower() and town in ("", row[2])]
    if asked.path == "/export":
        return attachment(as_csv(found[:40]))
    if asked.path == "/licence":
        number, name, town, *_ = found[0]
        return f"<h1>{name}</h1><dl><dt>Number<dd>{number}<dt>Name<dd>{name}<dt>Town<dd>{town}</dl>"
    search = urlencode([pair for pair in asked.pairs if pair[1]])
    if len(found) == 1:
        return redirect(f"/licence?{search}")
    rows = "".join(f"<tr><td>{row[0]}<td>{row[1]}<td>{row[2]}" for row in found)
    link = f'<a href="/export?{search}">CSV</a>'
    return f"<p>{len(found)} results</p>{link}<table><tr><th>Number<th>Name<th>Town{rows}</table>"


@pytest.fixture(scope="module")
def saved_register(web):
    server = Server(register)
    results = deepwell.query(server.url, "name=mill", limit=1, web=web)
    results.all()
    yield results.site
    server.close()


def test_a_lone_hit_is_taken_from_the_export_of_its_own_query(saved_register, web):
    (record,) = query(saved_register, ["name=mill 135"], raw=True, web=web).all()
    assert (record["licence_no"], record["fee"]) == ("00945", "1067.5")


def test_a_capped_export_is_asked_for_in_parts(saved_register, web):
    records = query(saved_register, "name=", raw=True, web=web).all()
    assert sorted(numbers(records)) == numbers(ROWS)
