"""deepwell beside other libraries, in an event loop, and in a shell."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import httpx
import httpx2
import pandas as pd
import polars as pl
import pytest
import requests

import deepwell
from deepwell.fetching.browser.chromium import installed_browser
from tests.support.registry import Registry, firms, own_fields, page, table, wrapper
from tests.support.server import Answer

ROWS = [row | {"name": f"Мельница {row['id']}"} for row in firms(3)]
IN_KOI8 = Answer(
    page(table(ROWS)).encode("koi8-r"), headers={"Content-Type": "text/html; charset=koi8-r"}
)


@pytest.mark.parametrize("library", [httpx, httpx2, requests])
def test_a_wrapper_takes_a_response(serve, library):
    assert wrapper().extract(library.get(serve(lambda _: IN_KOI8).url)) == ROWS


def test_a_wrapper_takes_a_playwright_page(serve):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=installed_browser()).new_page()
        tab.goto(serve(lambda _: IN_KOI8).url)
        assert wrapper().extract(tab) == ROWS


def test_a_path_is_not_taken_for_markup():
    with pytest.raises(deepwell.UsageError, match=r"deepwell\.extract"):
        wrapper().extract("saved.html")


def test_the_scrapy_spider(serve, tmp_path):
    registry = Registry()
    wrapper().save(tmp_path / "w.json")
    spider = Path(__file__).parent.parent / "docs" / "spider.py"
    arguments = [
        "-a",
        f"start={serve(registry).url}/results",
        "-a",
        "wrapper=w.json",
        "-O",
        "out.json",
    ]
    command = [
        sys.executable,
        "-m",
        "scrapy",
        "runspider",
        spider,
        *arguments,
        "-s",
        "TELNETCONSOLE_ENABLED=0",
    ]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert json.loads((tmp_path / "out.json").read_text()) == registry.rows


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_records_go_to_a_data_frame(serve, web, frame):
    results = deepwell.query(f"{serve(Registry()).url}/results", use_form=False, web=web)
    assert list(frame(results)["id"])[:2] == ["001", "002"]


def test_inside_a_running_event_loop(serve):
    registry = Registry()

    async def as_in_jupyter():
        return deepwell.query(serve(registry).url, "name=mill").all()

    assert own_fields(asyncio.run(as_in_jupyter())) == registry.rows[1::2]


def test_every_public_name_exists():
    assert all(getattr(deepwell, name) for name in deepwell.__all__)


def test_help_starts_without_the_heavy_libraries(cli):
    done = cli("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"playwright", "dask", "pyarrow", "fastapi", "dateparser", "httpx2"}


def test_version_and_completion(cli):
    assert cli("--version").stdout == f"deepwell {deepwell.__version__}\n"
    asking = {"_DEEPWELL_COMPLETE": "complete_bash", "COMP_WORDS": "deepwell qu", "COMP_CWORD": "1"}
    assert cli(env=os.environ | asking).stdout.split() == ["query"]


@pytest.mark.parametrize(("setting", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_no_color(setting, coloured):
    ours, theirs = os.openpty()
    environment = (
        {k: v for k, v in os.environ.items() if k != "NO_COLOR"} | {"TERM": "xterm"} | setting
    )
    command = [Path(sys.executable).with_name("deepwell"), "check", "none.json"]
    subprocess.run(command, stderr=theirs, env=environment, check=False)
    shown = os.read(ours, 4096)
    os.close(ours), os.close(theirs)
    assert b"Cannot read" in shown and (b"\x1b[31m" in shown) == coloured


def test_a_script_that_leaves_its_results_half_read_still_exits(serve):
    url = serve(Registry()).url
    script = (
        f"import deepwell; rows = iter(deepwell.query({url!r}, 'mill')); print(next(rows)['id'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=60
    )
    assert (done.stdout, done.stderr) == ("002\n", "")
