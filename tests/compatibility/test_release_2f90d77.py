"""Files that the release 2f90d77 wrote still give the same results, with no browser."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from deepwell import Combination, Site, check, query, read_records, write
from tests.compatibility import depot, shop
from tests.compatibility.cases import without_times
from tests.compatibility.cases_2f90d77 import FOLDER, INTERRUPTED_JOBS, QUERIES

EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.fixture
def requested():
    return []


@pytest.fixture
def web(requested, monkeypatch):
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    with depot.connect(requested) as connected:
        yield connected


@pytest.fixture
def folder(tmp_path):
    """A copy of the stored files, which a test may change."""
    return shutil.copytree(FOLDER, tmp_path / "stored")


@pytest.mark.parametrize("name", QUERIES)
def test_a_file_is_saved_again_with_nothing_lost(name, folder):
    model = Site if name.endswith(".site.json") else Combination
    model.load(folder / name).save(folder / "again.json")
    again, stored = folder / "again.json", folder / name
    assert json.loads(again.read_text()) == json.loads(stored.read_text())


@pytest.mark.parametrize("name", QUERIES)
def test_a_file_gives_the_same_records(name, web):
    for terms, expected in zip(QUERIES[name], EXPECTED[name], strict=True):
        assert without_times(query(FOLDER / name, terms, web=web).all()) == expected


def test_a_stored_profile_still_matches_its_site(web):
    assert check(FOLDER / "http.site.json", web=web).status == "ok"


@pytest.mark.parametrize("name", INTERRUPTED_JOBS)
def test_a_job_resumes_without_fetching_finished_pages(name, web, requested, folder):
    file, options, _ = INTERRUPTED_JOBS[name]
    journal, expected = folder / f"{name}.resume", EXPECTED[f"{name}.resume"]
    results = query(folder / file, journal=journal, resume=True, web=web, **options)
    assert without_times(results.all()) == expected["records"]
    assert expected["finished"]
    assert set(requested).isdisjoint(expected["finished"])


def test_a_keyed_table_is_read_and_updated(web, folder):
    table, saved_query = folder / "keyed.sqlite", EXPECTED["http.site.json"][0]
    assert without_times(read_records(table)) == saved_query
    write(query(folder / "http.site.json", web=web), table, key=["code"])
    assert without_times(read_records(table)) == saved_query


def test_a_keyed_table_loses_only_the_rows_that_their_query_has_lost(web, folder, monkeypatch):
    def gone_after(terms):
        write(query(folder / "http.site.json", terms, web=web), table, key=["code"])
        with closing(sqlite3.connect(table)) as database:
            rows = database.execute("select code from records where _gone_at is not null")
            return {code for (code,) in rows}

    table = folder / "keyed.sqlite"
    assert gone_after("name=tin") == {"099"}
    monkeypatch.setattr(shop, "ITEMS", [item for item in shop.ITEMS if item["code"] != "004"])
    assert gone_after("name=oak") == {"004", "099"}


def test_a_query_keeps_the_digest_that_keyed_tables_know_it_by(web, tmp_path):
    results = query(FOLDER / "http.site.json", ["name=oak", "aisle=Garden"], web=web)
    write(results, tmp_path / "new.sqlite", key=["code"])
    with closing(sqlite3.connect(tmp_path / "new.sqlite")) as database:
        stored = database.execute("select distinct _found_by from records").fetchall()
    assert stored == [("20eddcea7b985395",)]
