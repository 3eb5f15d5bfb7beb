"""A sheet's rows, each looked up and given with its matches."""

import csv
from datetime import datetime

import openpyxl
import pandas as pd
import polars as pl
import pytest

from deepwell import (
    FileError,
    IncompleteError,
    UsageError,
    query,
    query_on_cluster,
    read_records,
    write,
)
from tests.support.registry import Registry, page
from tests.support.server import Answer, Server

FIRM = {"Firm": "name"}


@pytest.fixture(scope="module")
def saved(web):
    server = Server(Registry())
    results = query(server.url, "name=mill", web=web)
    results.all()
    yield server, results.site
    server.close()


@pytest.fixture
def server(saved, tmp_path):
    """A fresh register, with `site.json` in the test's folder."""
    server, site = saved
    server.answer, server.log = Registry(), []
    site.save(tmp_path / "site.json")
    return server


@pytest.fixture
def look_up(server, tmp_path, web):
    """Takes the text of a CSV file, or a table."""

    def run(sheet, columns=FIRM, target="site.json", **options):
        if isinstance(sheet, str):
            (tmp_path / "sheet.csv").write_text(sheet)
            sheet = tmp_path / "sheet.csv"
        return query(tmp_path / target, queries=sheet, map=columns, web=web, **options)

    return run


def cells(records, *names):
    return [tuple(record[name] for name in names) for record in records]


def sent(server, name="name"):
    return [asked.get(name) for asked in server.asked("/results")]


def incomplete(results):
    with pytest.raises(IncompleteError) as raised:
        results.all()
    return raised.value.records


def failing_for(server, is_failing, reply):
    registry = server.answer
    server.answer = lambda asked: reply if is_failing(asked.get("name")) else registry(asked)
    return registry


def test_the_command_keeps_each_row_and_asks_equal_ones_once(server, cli, tmp_path):
    sheet = "Donors;2024\n\nGift;Firm Name;town\n007;Zeppelin;=1+1\n008;Mill Works 4;\n009;;x\nGift;Firm Name;town\n010;Mill  Works 4;y\n"
    (tmp_path / "sheet.csv").write_text(sheet)
    done = cli(
        "query", "site.json", "--queries", "sheet.csv", "--map", "firm_name=name", "--format", "csv"
    )
    assert done.returncode == 0 and "4 rows: 2 found, 1 none, 1 refused" in done.stderr
    rows = list(csv.DictReader(done.stdout.splitlines()))
    ids = ["004", "040", "042", "044", "046"]
    assert cells(rows, "Gift", "_match", "id") == [
        ("007", "none", ""),
        *(("008", "found", id) for id in ids),
        ("009", "refused", ""),
        *(("010", "found", id) for id in ids),
    ]
    assert cells(rows[:2], "town", "site_town") == [("'=1+1", ""), ("", "Birch")]
    assert list(rows[0])[:5] == ["Gift", "Firm Name", "town", "id", "name"]
    assert sent(server) == ["Zeppelin", "Mill Works 4"]


def test_rows_before_the_first_match_get_the_columns_of_a_new_site(server, web):
    rows = [{"Firm": "Zeppelin"}, {"Firm": "Forge Works 1"}]
    results = query(server.url, queries=rows, map=FIRM, web=web)
    records = results.all()
    assert (records[0]["_match"], records[0]["founded"]) == ("none", None)
    assert {tuple(record) for record in records} == {tuple(results.columns)}
    assert not results.site.keys_needing_browser()


def test_cells_are_values(look_up, server):
    values = ["A..B", "10..20", "x=y", "=x", "Smith, John", "-30d", "today", "2021-05", "a>b"]
    records = look_up([{"Firm": value} for value in values]).all()
    assert sent(server) == values
    assert cells(records, "Firm", "_match") == [(value, "none") for value in values]


def test_a_row_needs_its_text(look_up, server):
    records = look_up("Firm,Town\n,Birch\n*,\n-,Birch\n", ["Firm=name", "Town"]).all()
    assert set(cells(records, "_match", "_reason")) == {
        ("refused", "The row has nothing to look up in Firm.")
    }
    assert not server.log


def test_ranges_and_options(look_up, server):
    sheet = (
        "From;To;Town\n03/04/1991;13/04/1992 10:30;birch\n;1990;\n13/04/1991;1992;Alder, Birch\n"
    )
    records = incomplete(look_up(sheet, ["From=founded:gte", "To=founded<=", "Town=town"]))
    assert (sent(server, "since")[0], sent(server, "until")[0]) == ("1991-04-03", "1992-04-13")
    assert cells(records, "id") == [("007",), ("001",), ("002",), ("003",), (None,)]
    assert "no option 'Alder, Birch'" in records[-1]["_reason"]
    assert cells(look_up("When\n1990-04..1990-08\n", "When=founded"), "id") == [("001",), ("002",)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("Frm=name", "no column 'Frm'. Did you mean 'Firm'.*: Firm, Phone"),
        ("Firm=nme", "no key 'nme'.*name, town, founded"),
        ("Firm=name:gt", "no operators for 'name'"),
        ("Phone=name", "2 columns 'Phone'"),
        ("Firm=", "COLUMN=KEY"),
        (["Firm=name", "Firm=Name"], "set twice"),
    ],
)
def test_a_wrong_map_is_refused_before_any_request(look_up, server, columns, message):
    with pytest.raises(UsageError, match=message):
        look_up("Donors,2024\nFirm,Phone,Phone\noak,1,2\n", columns).all()
    assert not server.log


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ("My list\nFirm\nOak, Ash\nElm, Yew\n", {"Firm": "Oak, Ash"}),
        (",Firm,Tel,Tel\n0,oak,1,2\n", {"column_1": "0", "Tel": "1", "Tel_2": "2"}),
        ("Firm,_match\noak,found\n", {"sheet_match": "found", "_match": "none"}),
        (
            "name,site_name,Firm\na,b,Works 47\n",
            {"site_name": "b", "site_name_2": "Forge Works 47"},
        ),
    ],
)
def test_no_column_is_lost(look_up, sheet, expected):
    assert look_up(sheet).all()[0].items() >= expected.items()


def test_a_workbook(look_up, server, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Firms"], ["Gift", "Firm", "Since"], [7, 47, datetime(1990, 1, 2)]):
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    records = look_up(tmp_path / "a.xlsx", ["Firm=name", "Since=founded:gte"])
    assert cells(records, "Gift", "Since", "id") == [("007", "1990-01-02", "047")]


def test_the_sheet_with_the_mapped_columns_is_read(look_up, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in (["Column", "Meaning"], ["Firm", "Who gave"], ["Gift", "=1+1"]):
        book.active.append(row)
    spring = book.create_sheet("Spring")
    for row in (["Gift", "Firm"], [7, "Works 47"]):
        spring.append(row)
    book.save(path)
    assert cells(look_up(path), "Gift", "id") == [("7", "047")]
    book.copy_worksheet(spring).title = "Autumn"
    book.save(path)
    with pytest.raises(FileError, match="sheets 'Spring' and 'Autumn'"):
        look_up(path)


@pytest.mark.parametrize("library", [pd, pl])
def test_a_data_frame_goes_back_to_one(look_up, server, library, tmp_path):
    moments = [datetime(1990, 1, 2, 10, 30), None, datetime(2030, 1, 1)]
    frame = library.DataFrame(
        {"Firm": [47.0, float("nan"), 12.0], "Since": moments, "n": [1, 2, 3]}
    )
    frame = frame.set_index("n") if library is pd else frame
    columns = {"Firm": "name", "Since": "founded:gte"}
    joined = library.DataFrame(look_up(frame, columns).all())
    assert list(joined["_match"]) == ["found", "refused", "none"]
    assert (list(joined["n"]), joined["Firm"][0]) == ([1, 2, 3], 47.0)
    assert sent(server)[0] == "47" and "12" in sent(server)
    write(look_up(frame, columns), tmp_path / "a.parquet")
    assert pl.read_parquet(tmp_path / "a.parquet")["Since"].to_list() == moments


@pytest.mark.parametrize("reply", [Answer("Oops", 500), page("<p>Lorem ipsum dolor.</p>")])
def test_a_failed_or_unproven_row_is_never_none(look_up, server, reply):
    failing_for(server, lambda name: "'" in name, reply)
    names = ["Works 47", "O'Ahu", "D'Arcy Works", "1 O'Neill Street", "Tom's", "Zeppelin"]
    records = incomplete(look_up([{"Firm": name} for name in names]))
    assert [record["_match"] for record in records] == ["found", *["refused"] * 4, "none"]
    assert all(record["_reason"] for record in records[1:5])


@pytest.mark.parametrize("rows", [2, 22])
def test_a_site_that_stops_finding_anything_gives_no_false_none(look_up, server, tmp_path, rows):
    registry, journal = server.answer, tmp_path / "a.resume"
    names = ["Zeppelin", "Works 47", *(f"Works {number}" for number in range(20, 20 + rows))]
    sheet = "\n".join(["Firm", *names, "Zeppelin"])

    def failing(asked):
        is_down = "Works 20" in sent(server) and asked.get("name")
        return page("<p>No results found.</p>") if is_down else registry(asked)

    server.answer = failing
    records = incomplete(look_up(sheet, journal=journal))
    assert [record["_match"] for record in records] == [
        "none",
        "found",
        *["refused"] * rows,
        "none",
    ]
    server.answer = registry
    results = look_up(sheet, journal=journal, resume=True)
    results.all()
    assert results.matches == {"none": 2, "found": 1 + rows}


def test_a_site_that_is_down_is_left_alone(look_up, server):
    failing_for(server, bool, Answer("Gone", 410))
    records = incomplete(look_up([{"Firm": f"firm {n}"} for n in range(30)]))
    assert cells(records, "_match") == [("refused",)] * 30
    assert len(sent(server)) == 4 and "stopped answering" in records[-1]["_reason"]


def test_a_short_list_is_found_with_its_doubt(look_up, server):
    server.answer.cap = 10
    records = incomplete(look_up("Firm\nforge\n", split=False))
    assert records[0]["_match"] == "found" and "states 24 results" in records[0]["_reason"]
    assert len(look_up("Firm\nforge\n").all()) == 24


def test_resume_asks_only_what_failed_or_was_added(look_up, server, tmp_path):
    registry = failing_for(server, lambda name: name == "Works 46", Answer("Gone", 410))
    sheet, journal = "Firm\nWorks 47\nZeppelin\nWorks 46\n", tmp_path / "a.resume"
    incomplete(look_up(sheet, journal=journal))
    server.answer, server.log = registry, []
    records = look_up(sheet + "Works 45\n", journal=journal, resume=True)
    assert cells(records, "id") == [("047",), (None,), ("046",), ("045",)]
    assert sent(server) == ["Works 46", "Works 45"]


def test_a_long_sheet_takes_one_request_a_row(look_up, server):
    rows = [{"Firm": f"Works {number}"} for number in [*range(50, 55), 1, *range(10, 50)]]
    look_up(rows).all()
    assert len(server.log) <= len(rows) + 10


def test_typed_leaves_the_sheet_as_written(look_up):
    results = look_up("Firm,founded,Sum\nWorks 47,2020-01-31,12\nZeppelin,,5\n", typed=True)
    assert cells(results, "Sum", "founded") == [("12", "2020-01-31"), ("5", "")]
    assert results.date_columns == ["site_founded"]


def test_a_limit_ends_the_run(look_up, server):
    assert len(look_up("Firm\nZeppelin\nWorks\nMill\n", limit=4).all()) == 4
    assert sent(server) == ["Zeppelin", "Works"]


def test_details_and_documents(look_up, tmp_path):
    none, found = look_up(
        "Firm\nZeppelin\nWorks 47\n", detail="auto", download=tmp_path / "d"
    ).all()
    assert (found["owner"], none["_files"]) == ("Owner of 047", [])


def test_each_option_is_asked_for_each_row(look_up):
    records = look_up("Firm\nWorks 47\nZeppelin\n", each="town")
    assert cells(records, "_match", "town") == [("found", "Cedar"), ("none", None)]


@pytest.mark.parametrize("key", [["site_id"], ["id", "site_id"]])
def test_a_keyed_table_has_a_row_for_each_pair(look_up, server, tmp_path, key):
    def live_rows():
        results = look_up("id,Firm\na,Works 47\nb,Works 47\nc,Oak\n", key=key)
        write(results, tmp_path / "a.sqlite", key=results.key)
        assert results.site.key == ("id",)
        return cells(read_records(tmp_path / "a.sqlite"), "id", "site_id")

    assert live_rows() == [("a", "047"), ("b", "047"), ("c", None)]
    server.answer.rows[0]["name"] = "Oak Works"
    assert live_rows() == [("a", "047"), ("b", "047"), ("c", "001")]


def test_a_cluster_is_refused(look_up, tmp_path):
    with pytest.raises(UsageError, match="--map"):
        query_on_cluster(look_up("Firm\noak\n"), tmp_path / "parts", "local")
