"""Three registers that word every caption and heading differently, asked as one."""

import json
import sqlite3
import time
from dataclasses import dataclass

import pytest

from deepwell import (
    Combination,
    FileError,
    IncompleteError,
    SiteError,
    UsageError,
    check,
    combine,
    diff,
    query,
    read_records,
)
from deepwell.server.service import load_endpoints
from deepwell.sites.combined.filters import filter_by_terms
from deepwell.sites.terms.syntax import parse_query
from tests.support.crawl import cluster
from tests.support.server import Answer, Server

WORDS = ("Harbour", "Meadow", "Summit")
TOWNS = ("Ashby", "Brill", "Corby", "Dover")


@dataclass
class Register:
    """`captions` are for the name, the town and the status. One that is None has no control."""

    prefix: str
    captions: tuple
    headings: tuple
    statuses: tuple
    towns: tuple = TOWNS
    date: str = "{2}-{1:02}-{0:02}"
    fails_from: int = 99

    def __post_init__(self):
        self.rows = [
            (
                str(1001 + n),
                f"{WORDS[n % 3]} {self.prefix} Works {n}",
                self.towns[n % 7 % len(self.towns)],
                self.statuses[n % 5 % len(self.statuses)],
                self.date.format(n % 28 + 1, n % 12 + 1, 2010 + n % 11),
            )
            for n in range(47)
        ]

    def __call__(self, asked):
        lists = (None, self.towns, self.statuses)
        controls = (
            f"<p><label>{caption} " + self._control(f"{self.prefix}{at}", options) + "</label>"
            for at, (caption, options) in enumerate(zip(self.captions, lists, strict=True))
            if caption
        )
        if asked.path == "/":
            return f"<form action=/find>{''.join(controls)}<p><button>Search</button></form>"
        word, town, status = (asked.get(f"{self.prefix}{at}") for at in range(3))
        found = [row for row in self.rows if word.lower() in row[1].lower()]
        found = [row for row in found if town in ("", row[2]) and status in ("", row[3])]
        page = int(asked.get("page", "1"))
        if page >= self.fails_from:
            return Answer("Gone", 410)
        rows = "".join("<tr><td>" + "<td>".join(row) for row in found[page * 12 - 12 : page * 12])
        link = f"<a href='{asked.target.partition('&page')[0]}&page={page + 1}'>Next</a>"
        table = f"<table><tr><th>{'<th>'.join(self.headings)}{rows}</table>"
        return (
            f"<p>{len(found)} results</p>" + table * bool(found) + link * (page * 12 < len(found))
        )

    @staticmethod
    def _control(name, options):
        if not options:
            return f"<input name={name}>"
        return (
            f"<select name={name}><option value=''>Any<option>{'<option>'.join(options)}</select>"
        )


def registers():
    return {
        "north": Register(
            "N",
            ("Company name", "City", "Status"),
            ("Number", "Company name", "City", "Status", "Registered"),
            ("Active", "Expired", "Revoked"),
        ),
        "south": Register(
            "S",
            ("Name of business", "Town", "Standing"),
            ("Reference", "Business", "Town", "Standing", "Date granted"),
            ("Current", "Lapsed", "Struck out"),
            towns=TOWNS[:3],
            date="{0:02}/{1:02}/{2}",
        ),
        "west": Register(
            "W",
            ("Firm", None, None),
            ("ID", "Trading name", "Locality", "Situation", "Date of expiry"),
            ("Active", "Expired"),
        ),
    }


@pytest.fixture(scope="module")
def saved(web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("registers")
    servers = {name: Server(register) for name, register in registers().items()}
    for name, server in servers.items():
        results = query(server.url, "works", web=web)
        results.all()
        results.site.save(folder / f"{name}.json")
    yield servers, [folder / f"{name}.json" for name in servers]
    for server in servers.values():
        server.close()


@pytest.fixture
def sites(saved, tmp_path):
    """Each register, fresh, with `all.json` in the test's folder."""
    fresh = registers()
    for name, server in saved[0].items():
        server.answer = fresh[name]
        server.log.clear()
    combine(saved[1]).save(tmp_path / "all.json")
    return fresh


@pytest.fixture
def ask(sites, tmp_path, web):
    return lambda *terms, **options: query(tmp_path / "all.json", terms, web=web, **options)


def union(sites, test):
    return [(name, row[1]) for name, site in sites.items() for row in site.rows if test(row)]


def names(records):
    return [(record["_site"], record["company_name"]) for record in records]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_first_sites_names_are_the_shared_ones(sites, tmp_path):
    found = Combination.load(tmp_path / "all.json")
    assert {key: list(one.sites.values()) for key, one in found.conditions.items()} == {
        "company_name": ["company_name", "name_of_business", "firm"],
        "city": ["city", "town"],
        "status": ["status", "standing"],
    }
    assert found.conditions["status"].options == {
        "Active": {"south": "Current"},
        "Expired": {"south": "Lapsed"},
        "Revoked": {"south": "?Struck out"},
        "Struck out": {"north": "?Revoked"},
    }
    assert list(found.columns["number"].values()) == ["number", "reference", "id"]
    assert found.columns["registered"] == {"north": "registered", "south": "date_granted"}
    assert found.columns["date_of_expiry"] == {"west": "date_of_expiry"}


def test_the_command_gives_the_union_and_a_line_for_each_site(sites, saved, cli):
    shown = cli("combine", *saved[1], "-o", "again.json")
    assert "?Struck out" in shown.stdout and "marked ?" in shown.stderr
    done = cli("query", "again.json", "company_name=harbour", "status=Active")
    records = list(map(json.loads, done.stdout.splitlines()))
    assert done.returncode == 0, done.stderr
    assert names(records) == union(
        sites, lambda r: "Harbour" in r[1] and r[3] in ("Active", "Current")
    )
    assert len({tuple(record) for record in records}) == 1
    assert records[0]["date_of_expiry"] is None and records[-1]["date_of_expiry"]
    assert "south: 7 records: the count matches" in done.stderr
    assert "filtered on its column 'situation' for status=Active" in done.stderr


@pytest.mark.parametrize(
    ("terms", "test"),
    [
        (["meadow"], lambda row: "Meadow" in row[1]),
        (["Town=brill"], lambda row: row[2] == "Brill"),
        (["city=Dover"], lambda row: row[2] == "Dover"),
        (["city=Ashby,Corby"], lambda row: row[2] in ("Ashby", "Corby")),
        (["status=lapsed"], lambda row: row[3] in ("Expired", "Lapsed")),
        (["company_name=zeppelin"], lambda row: False),
        ([], lambda row: True),
    ],
)
def test_other_questions(sites, ask, terms, test):
    assert names(ask(*terms).all()) == union(sites, test)


def test_a_doubtful_match_is_used_only_after_one_edit(sites, ask, tmp_path, saved):
    with pytest.raises(IncompleteError, match=r"south: Not asked: .* in doubt") as caught:
        ask("status=Revoked").all()
    assert names(caught.value.records) == union(sites, lambda row: row[3] == "Revoked")
    assert not saved[0]["south"].log
    edit(tmp_path / "all.json", "?Struck out", "Struck out")
    assert names(ask("status=Revoked").all()) == union(sites, lambda r: r[3][0] in "RS")


def test_a_value_that_the_filter_does_not_know_is_not_dropped_in_silence(sites, ask):
    sites["west"].rows[0] = (
        "1001",
        "Harbour W Works 0",
        "Ashby",
        "Approved to trade",
        "2010-01-01",
    )
    with pytest.raises(IncompleteError, match="unclear if 'Approved to trade' meets status=Active"):
        ask("status=Active").all()


def test_an_unknown_key_is_refused_before_any_request(ask, saved):
    with pytest.raises(UsageError, match="no key 'colour'"):
        ask("colour=red")
    assert not any(server.log for server in saved[0].values())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"south": "town"', '"south": "twon"', "south has no key 'twon'. Did you mean 'town'"),
        ('"west": "id"', '"wset": "id"', "no site 'wset'"),
        ('"west": "id"', '"west": "locality"', "under two shared columns"),
        ('"south": "Current"', '"south": "Curent"', "no option 'Curent'.*Did you mean 'Current'"),
        ('"Ashby": {}', '"Ashbie": {}', "No site has the option 'Ashbie'"),
        ('"south": "town"', '"south": "town..town..town"', "neither a key nor low_key"),
        ("south.json", "gone.json", "gone.json"),
    ],
)
def test_a_wrong_edit_is_named(ask, tmp_path, old, new, message):
    edit(tmp_path / "all.json", old, new)
    with pytest.raises(FileError, match=message):
        ask()


def test_one_failure_stops_no_other_site_and_resume_asks_only_that_one(sites, saved, cli, tmp_path):
    sites["north"].fails_from = 3
    failed = cli("query", "all.json", "works", "-o", "out.jsonl")
    assert failed.returncode == 3 and "--resume" in failed.stderr
    assert len((tmp_path / "out.partial.jsonl").read_text().splitlines()) == 24 + 47 + 47
    sites["north"].fails_from = 99
    saved[0]["south"].log.clear()
    assert cli("query", "all.json", "works", "-o", "out.jsonl", "--resume").returncode == 0
    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert names(records) == union(sites, lambda row: True)
    assert not saved[0]["south"].log and not list(tmp_path.glob("out.*.resume*"))


def test_an_interrupted_run_gives_what_the_other_sites_have_read(sites, ask):
    def interrupt_once_all_have_ended(results):
        deadline = time.monotonic() + 30
        while not all(run.has_ended for run in results.sites) and time.monotonic() < deadline:
            time.sleep(0.01)
        if results.queries_done:
            raise KeyboardInterrupt

    results, records = ask("harbour"), []
    results.on_progress = interrupt_once_all_have_ended
    with pytest.raises(KeyboardInterrupt):
        records.extend(results)
    assert names(records) == union(sites, lambda row: "Harbour" in row[1])


def test_it_is_an_error_if_every_site_fails(sites, ask):
    for site in sites.values():
        site.fails_from = 1
    with pytest.raises(SiteError, match="No site answered"):
        ask("works").all()


def test_a_key_tells_records_apart_within_their_site(sites, ask, cli, tmp_path):
    before = ask().all()
    assert cli("query", "all.json", "-o", "all.sqlite", "--key", "number").returncode == 0
    del sites["south"].rows[0]
    assert cli("query", "all.json", "-o", "all.sqlite", "--key", "number").returncode == 0
    gone = "select _site, number from records where _gone_at is not null"
    assert sqlite3.connect(tmp_path / "all.sqlite").execute(gone).fetchall() == [("south", "1001")]
    (change,) = diff(before, ask(), key=["number"])
    assert (change["_change"], change["_site"]) == ("removed", "south")


def test_a_limit_ends_the_run(sites, ask):
    assert names(ask(limit=50).all()) == union(sites, lambda row: True)[:50]


def test_check_names_the_site_that_changed(sites, tmp_path, web):
    sites["south"].captions = ("Name of business", None, "Standing")
    report = check(tmp_path / "all.json", web=web)
    assert [one.status for one in report.sites.values()] == ["ok", "changed", "ok"]
    assert report.status == "changed" and report.changes[0].startswith("south: ")


def test_it_is_served_as_one_endpoint(sites, tmp_path, web):
    (endpoint,) = load_endpoints([tmp_path / "all.json"], web)
    assert endpoint.parameters["status"].schema["items"]["enum"][:2] == ["Active", "Expired"]
    terms = endpoint.terms([("city", "Ashby")])
    first = endpoint.answer(terms, 20, None)
    rest = endpoint.answer(terms, 1000, first.next)
    assert names(first.records + rest.records) == union(sites, lambda row: row[2] == "Ashby")
    assert rest.complete and not first.complete
    assert endpoint.record_schema["properties"].keys() == rest.records[0].keys()


def test_a_cluster_writes_a_part_for_each_site(sites, cli, tmp_path):
    with cluster(tmp_path, workers=1) as (address, _):
        done = cli("query", "all.json", "status=Expired", "--scheduler", address, "-o", "parts")
    assert done.returncode == 0, done.stderr
    parts = sorted((tmp_path / "parts").glob("part-*.parquet"))
    records = [record for part in parts for record in read_records(part)]
    assert names(records) == union(sites, lambda row: row[3] in ("Expired", "Lapsed"))


@pytest.mark.parametrize(
    ("term", "cells", "verdicts"),
    [
        ("fee=10..1200", ["$1,200.00", "$9.50", "", "free"], [True, False, False, None]),
        ("on=2020-03-01..2020-03-31", ["04/03/2020", "25/01/2020"], [True, False]),
        ("on=2020-03-01..2020-03-31", ["04/03/2020", "01/01/2020"], [None, False]),
        ("on=2019..2020", ["5 May 2020", "1 Jan 2021"], [True, False]),
        ("on:gt=2020-03", ["2020-03-31", "2020-04-01"], [False, True]),
        ("fee=100", ["100", "1100", "$100.00", "100.5"], [True, False, True, False]),
        ("fee=100", ["100 a year", "1100 a year", "$1,100 a year"], [True, False, False]),
        (
            "on=2020",
            ["5 May 2020", "01.02.2020", "May 2020", "May 2021"],
            [True, True, True, False],
        ),
        ("fee>100", ["100", "100.5"], [False, True]),
        ("name=café oak", ["Oak Cafe", "Oak"], [True, False]),
        ("name:ne=Oak", ["oak", "Oak Cafe"], [False, True]),
    ],
)
def test_a_filter_reads_a_column_in_its_own_notation(term, cells, verdicts):
    assert list(filter_by_terms("x", parse_query(term)).verdicts(cells).values()) == verdicts


def test_each_option_and_a_list_of_queries(sites, ask):
    by_town = ask("harbour", each="city").all()
    assert sorted(names(by_town)) == sorted(union(sites, lambda row: "Harbour" in row[1]))
    assert all(record["_query"] == f"harbour city={record['city']}" for record in by_town)
    results = ask(queries=["company_name:near=x", "Town=Dover"])
    with pytest.raises(IncompleteError, match="company_name:near=x: A column cannot") as raised:
        results.all()
    assert names(raised.value.records) == union(sites, lambda row: row[2] == "Dover")


def test_a_site_that_is_filtered_is_read_once_for_a_sheet(sites, saved, ask):
    records = ask(queries=[{"Town": town} for town in TOWNS], map="Town", typed=True).all()
    assert sorted(names(records)) == sorted(union(sites, lambda row: True))
    assert all(record["Town"] == record["city"] for record in records)
    assert [asked.get("page") for asked in saved[0]["west"].asked("/find")].count("2") == 1


def test_a_row_is_none_only_if_every_site_has_none(sites, saved, ask, tmp_path):
    def outcomes(**options):
        rows = [{"Firm": "N Works 46"}, {"Firm": "Zeppelin"}, {"Firm": "N Works 46"}]
        results = ask(queries=rows, map="Firm", journal=tmp_path / "a.resume", **options)
        try:
            records = results.all()
        except IncompleteError as error:
            records = error.records
        return [(r["_match"], r["_site"], (r["_reason"] or "")[:5]) for r in records]

    sites["south"].fails_from = 1
    found = ("found", "north", "south")
    assert outcomes() == [found, ("refused", None, "south"), found]
    sites["south"].fails_from = 99
    saved[0]["north"].log.clear()
    assert outcomes(resume=True) == [
        ("found", "north", ""),
        ("none", None, ""),
        ("found", "north", ""),
    ]
    assert not saved[0]["north"].log
