"""A wrong file, or a slip in a right one, gets a message and no traceback."""

import json

import pytest

from deepwell import (
    Combination,
    FileError,
    LimitError,
    Site,
    SiteError,
    UsageError,
    Web,
    Wrapper,
    limits,
    query,
)
from deepwell.wrappers.examples import read_examples
from tests.compatibility import depot
from tests.compatibility.cases_2f90d77 import FOLDER


def open_session(path):
    with Web(session=path) as web:
        web.open_session("http://127.0.0.1/")


@pytest.mark.parametrize(
    "load", [Site.load, Combination.load, Wrapper.load, read_examples, open_session]
)
def test_a_huge_file_is_refused(tmp_path, load):
    with (tmp_path / "export.json").open("wb") as file:
        file.truncate(limits.JSON_FILE_BYTES + 1)
    with pytest.raises(LimitError, match=r"export\.json is larger than 32 MiB"):
        load(tmp_path / "export.json")


@pytest.fixture
def data():
    return json.loads((FOLDER / "api.site.json").read_text())


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(data):
        (tmp_path / "site.json").write_text(json.dumps(data))
        return Site.load(tmp_path / "site.json")

    return saved_and_loaded


def test_a_rate_that_no_clock_can_keep_is_refused(data, load):
    with pytest.raises(FileError, match=r"rate: .* 0\.00001"):
        load(data | {"rate": 1e-300})
    with pytest.raises(UsageError, match=r"0\.00001 or more"):
        Web(rate=1e-300)


@pytest.mark.parametrize("pointer", ["", "page"])
def test_an_edit_needs_a_place_in_the_request(data, load, pointer):
    data["api"]["paging"]["edits"][0]["at"] = pointer
    with pytest.raises(FileError, match=r"api\.paging\.edits\[0\]\.at"):
        load(data)


@pytest.mark.parametrize("part", ["method", "path", "headers"])
def test_a_request_that_cannot_be_built_is_left_to_the_browser(data, load, part, monkeypatch):
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    data["api"]["request"][part] = 0
    with depot.connect([]) as web, pytest.raises(SiteError, match=f"no valid '{part}'"):
        query(load(data), web=web).all()
