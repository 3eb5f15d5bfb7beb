"""Searches and addresses that answer with a CSV file or a workbook."""

import json
import socket
import threading

import pytest

import deepwell
from deepwell import DeepwellError, IncompleteError, LimitError, Site, SiteError, UsageError
from deepwell.records import fields_of
from tests.support.asking import query
from tests.support.file_sites import (
    HEADINGS,
    TOWNS,
    WORKBOOK_TYPE,
    as_csv,
    as_workbook,
    attachment,
    file,
    licences,
    numbers,
)
from tests.support.server import CUT, Server

ROWS = licences()
TEXT = as_csv(ROWS)
FIRST = {"licence_no": "00007", "name": "Forge 1", "town": "Birch", "issued": "2021-01-14"}
FIRST |= {"fee": "1000.5"}


@pytest.fixture
def at_address(serve, web):
    def ask(reply, path="/rows"):
        url = serve(lambda asked: reply).url + path
        return query(Site(url=url, submit="none", paging="http"), web=web)

    return ask


WHOLE_FILES = {
    "plain": file(TEXT),
    "tabs in UTF-16": file(
        as_csv(ROWS, delimiter="\t").encode("utf-16"), "application/vnd.ms-excel"
    ),
    "a declared charset": file(TEXT.encode("cp850"), "text/csv; charset=cp850"),
    "sent as a page": file(as_csv(ROWS, delimiter=";"), "text/html"),
    "only named": attachment(TEXT, "application/octet-stream"),
    "titles and a source": file(f"Register\nMade on:,1 May 2024\n\n{TEXT}\nSource: the county\n"),
    "a count and a sum": file(f"{TEXT}Total,,,,99\n137 results\n"),
    "text for Excel": file(TEXT.replace("00007", '="00007"')),
    "a workbook": file(as_workbook(All=[["Register"], [], HEADINGS, *ROWS]), WORKBOOK_TYPE),
    "an offset table": file(as_workbook(A=[[None, *row] for row in [HEADINGS, *ROWS]])),
    "like sheets": file(
        as_workbook(About=[["Read me"]], A=[HEADINGS, *ROWS[:9]], B=[HEADINGS, *ROWS[9:]]),
        "application/octet-stream",
    ),
}


@pytest.mark.parametrize("name", WHOLE_FILES)
def test_an_address_that_gives_a_file_gives_its_rows(at_address, name):
    records = at_address(WHOLE_FILES[name]).all()
    assert numbers(records) == numbers(ROWS)
    assert fields_of(records[0]) == FIRST and records[1]["town"] == "Köln"


DOUBTFUL_FILES = {
    "no whole row": file(TEXT[:-22]),
    "never closed": file(f'{TEXT}00001,"Half a na'),
    "Virhe": file(f"{TEXT}\nVirhe\n"),
    "states 400 results": file(f"400 results\n{TEXT}"),
    "states 300 results": file(TEXT, **{"X-Total-Count": "300"}),
    "more records": file(TEXT, Link='</rows?page=2>; rel="next"'),
    "may be the site's cap": file(as_csv(licences(1000))),
    "may be a record": file(TEXT.partition("\n")[2]),
    "may be a sum": file(f"{TEXT}Total,Oil,Paris,2021-05-01,9\n"),
    "may be no record": file(as_csv([["", "", "", "", "EUR"], *ROWS])),
    "more values than": file(TEXT.replace("Mill 3,", "Mill, 3,")),
    "the sheet 'Fees'": file(as_workbook(A=[HEADINGS, *ROWS], Fees=[["a", "b"], ["c", "d"]])),
    "an earlier sheet": file(as_workbook(A=[HEADINGS, *ROWS], B=[HEADINGS, *ROWS[:9]])),
    "not a whole Excel": file(as_workbook(A=[HEADINGS, *ROWS])[:-300], WORKBOOK_TYPE),
    "reports a fault": file("<!doctype html><h1>Error</h1><p>Something went wrong</p>"),
    "Yritä, myöhemmin": file("Yritä, myöhemmin\n"),
    "Nothing shows that there are none": file(""),
    "broke": CUT,
}


@pytest.mark.parametrize("cause", DOUBTFUL_FILES)
def test_a_file_that_may_not_be_whole_fails(at_address, monkeypatch, cause):
    monkeypatch.setattr("deepwell.fetching.transport._BACKOFF_SECONDS", ())
    with pytest.raises(DeepwellError, match=cause):
        at_address(DOUBTFUL_FILES[cause]).all()


@pytest.mark.parametrize("text", [as_csv([]), "Register\n\n" + as_csv([], delimiter=";")])
def test_headings_alone_are_no_results(at_address, text):
    assert at_address(file(text)).all() == []


def test_a_file_has_a_limit(at_address, monkeypatch):
    monkeypatch.setattr("deepwell.limits.TABLE_CELLS", 500)
    with pytest.raises(LimitError, match="500 cells"):
        at_address(file(TEXT)).all()


def test_a_page_that_is_called_a_workbook_is_read_as_a_page(at_address):
    rows = "".join(f"<tr><td>{row[0]}<td>{row[1]}<td>{row[2]}" for row in ROWS)
    table = f"<table><tr><th>Licence No.<th>Name<th>Town{rows}</table>"
    records = at_address(attachment(table, "application/vnd.ms-excel", "rows.xls")).all()
    assert numbers(records) == numbers(ROWS)
    with pytest.raises(SiteError, match="web page in place"):
        at_address(file(table)).all()


def test_a_file_of_no_stated_length_must_end_its_last_line(web):
    def answer(listener):
        for reply in (b"HTTP/1.0 404 No\r\n\r\n", b"HTTP/1.0 200 OK\r\n\r\n" + TEXT[:-4].encode()):
            with listener.accept()[0] as connection:
                connection.recv(4096)
                connection.sendall(reply)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, args=(listener,), daemon=True).start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/rows.csv"
        with pytest.raises(IncompleteError, match="may have broken off"):
            list(deepwell.extract(url, web=web))


def test_a_new_address_is_found_to_be_a_file(serve, web):
    url = serve(lambda asked: attachment(TEXT)).url
    assert numbers(query(url, web=web)) == numbers(ROWS)
    with pytest.raises(UsageError, match="cannot ask 'name=mill'"):
        query(url, "name=mill", web=web).all()


def test_a_file_in_a_frame_of_a_list_is_not_the_answer(serve, web):
    rows = "".join(f"<tr><td>{row[0]}<td>{row[1]}" for row in ROWS[:7])
    page = f"<p>7 results<table><tr><th>Licence No.<th>Name{rows}</table><iframe src=/f></iframe>"
    server = serve(lambda asked: file(TEXT) if asked.path == "/f" else page)
    assert numbers(query(server.url, use_form=False, web=web)) == numbers(ROWS[:7])


def test_extract_reads_a_saved_file(tmp_path):
    (tmp_path / "rows.csv").write_text(TEXT, "utf-8")
    assert numbers(deepwell.extract(tmp_path / "rows.csv")) == numbers(ROWS)


class Register:
    """A form that is answered with a file, unless `output` asks for a page."""

    def __init__(self):
        self.headings, self.cap, self.heeds = HEADINGS, None, True

    def __call__(self, asked):
        if asked.path == "/":
            towns = "".join(f"<option>{town}" for town in TOWNS)
            return (
                "<form method=post action=/find><label>Name <input name=q></label>"
                f"<label>Town <select name=t><option value=''>Any{towns}</select></label>"
                "<label>Output <select name=o><option>Screen<option>CSV</select></label>"
                "<button>Search</button></form>"
            )
        word, town = (asked.get("q").lower(), asked.get("t")) if self.heeds else ("", "")
        found = [row for row in ROWS if word in row[1].lower() and town in ("", row[2])]
        if asked.get("o") != "CSV":
            rows = "".join(f"<tr><td>{row[0]}<td>{row[1]}" for row in found)
            return f"<p>{len(found)} results<table><tr><th>Number<th>Firm{rows}</table>"
        return attachment(as_csv(found[: self.cap], self.headings))


@pytest.fixture(scope="module")
def learned(web):
    server = Server(Register())
    results = deepwell.query(server.url, ["name=mill", "output=csv"], web=web)
    records = results.all()
    yield server, Site.model_validate(json.loads(json.dumps(results.site.to_data()))), records
    server.close()


@pytest.fixture
def saved(learned):
    server, site, _ = learned
    server.answer = Register()
    return server.answer, site.but(facts=type(site.facts)())


MILLS = numbers(row for row in ROWS if "Mill" in row[1])


def test_a_search_that_answers_with_a_file_is_saved_for_plain_http(learned, saved, web):
    _, site, records = learned
    assert numbers(records) == MILLS
    assert not site.keys_needing_browser()
    none = query(site, ["name=zeppelin", "output=csv"], web=web)
    assert none.all() == [] and none.columns[:5] == list(FIRST)
    assert deepwell.check(site, web=web).status == "ok"


def test_a_file_that_ignores_the_query_fails(saved, web):
    register, site = saved
    register.heeds = False
    with pytest.raises(IncompleteError, match="same list for a nonsense word"):
        query(site, web=web).all()


def test_a_capped_file_is_told_from_the_longer_pages_and_divided(saved, web):
    register, site = saved
    register.cap = 20
    found = query(site, split=["town"], web=web).all()
    assert sorted(numbers(found)) == MILLS
    register.cap = 12
    with pytest.raises(IncompleteError, match="stops at 12"):
        query(site, web=web).all()


def test_a_count_that_no_site_stops_at_costs_no_further_file(learned, saved, web):
    server, site = learned[0], saved[1]
    server.log.clear()
    assert len(query(site, ["name=forge", "output=csv"], web=web).all()) == 46
    assert len(server.asked("/find")) == 1


def test_a_lost_column_is_a_change_of_the_site(saved, web):
    register, site = saved
    register.headings = [*HEADINGS[:-1], "Charge"]
    with pytest.raises(IncompleteError, match="no longer has the columns fee"):
        query(site, web=web).all()
