"""Files of format version 1, as an earlier release wrote them, still give the same results."""

import json
import shutil

import pytest

from deepwell import Site, Wrapper, query
from tests.compatibility import shop
from tests.compatibility.cases import (
    FOLDER,
    INTERRUPTED_JOBS,
    SITE_QUERIES,
    WRAPPER_PAGES,
    page_of,
    without_times,
)

EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.fixture
def requested():
    return []


@pytest.fixture
def web(requested):
    with shop.connect(requested) as connected:
        yield connected


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.*.json")), ids=lambda path: path.name)
def test_a_file_is_saved_again_with_nothing_lost(path, tmp_path):
    model = Site if path.name.endswith(".site.json") else Wrapper
    model.load(path).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_text()) == json.loads(path.read_text())


@pytest.mark.parametrize("name", WRAPPER_PAGES)
def test_a_wrapper_gives_the_same_records(name):
    path = FOLDER / f"{name}.wrapper.json"
    assert Wrapper.load(path).extract(page_of(WRAPPER_PAGES[name])) == EXPECTED[path.name]


@pytest.mark.parametrize("name", SITE_QUERIES)
def test_a_site_gives_the_same_records(name, web, monkeypatch):
    if name != "browser":
        monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    path = FOLDER / f"{name}.site.json"
    for terms, expected in zip((None, SITE_QUERIES[name]), EXPECTED[path.name], strict=True):
        assert without_times(query(path, terms, web=web).all()) == expected


@pytest.mark.parametrize("name", INTERRUPTED_JOBS)
def test_a_job_resumes_without_fetching_finished_pages(name, web, requested, tmp_path):
    site, options, _ = INTERRUPTED_JOBS[name]
    journal = shutil.copy(FOLDER / f"{name}.resume", tmp_path)
    results = query(FOLDER / f"{site}.site.json", journal=journal, resume=True, web=web, **options)
    expected = EXPECTED[f"{name}.resume"]
    assert without_times(results.all()) == expected["records"]
    # Only a query's first page is asked for again, to see that the list has not changed.
    assert expected["finished"] and len(set(requested) & set(expected["finished"])) <= 1
