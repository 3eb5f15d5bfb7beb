"""Times queries on a script-driven site against hand-written httpx and Playwright scripts.

    python -m benchmarks.scripted_query [--against OTHER/bin/deepwell]

All are whole commands, which take turns, and each must give the same 122 records. The requests of
another installation of deepwell can be counted beside this one's.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.antd_site import build
from deepwell.fetching.browser.chromium import installed_browser
from tests.support.server import Server

DEEPWELL = Path(sys.executable).with_name("deepwell")
ROUNDS = 5
RECORDS = 122
WITH_HTTPX = """
import json, sys
import httpx

statuses = ["Active", "Expired", "Suspended", "Revoked"]
with httpx.Client() as client:
    for page in range(1, 1000):
        asked = {"name": "county", "current": page, "pageSize": 100}
        data = client.post(sys.argv[1] + "/api/licence/list", json=asked).json()["data"]
        for row in data["list"]:
            print(json.dumps(row | {"status": statuses[row["status"]]}))
        if page * 100 >= data["total"]:
            break
"""
WITH_PLAYWRIGHT = """
import json, sys
from playwright.sync_api import sync_playwright

names = ["number", "name", "city", "state", "issued", "status"]
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=sys.argv[2]).new_page()
    page.goto(sys.argv[1])
    page.wait_for_selector("tr.ant-table-row")
    page.get_by_label("Name").fill("county")
    button = page.get_by_role("button", name="Search")
    while button.is_enabled():
        first = page.locator("tr.ant-table-row").first.get_attribute("data-row-key")
        button.click()
        page.wait_for_selector(f"tr.ant-table-row:nth-of-type(1):not([data-row-key='{first}'])")
        cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText))"
        for row in page.eval_on_selector_all("tr.ant-table-row", cells):
            print(json.dumps(dict(zip(names, row))))
        button = page.locator(".ant-pagination-next button")
"""


def run(command, server, folder):
    """Return a command's seconds and its requests. Python's bytecode is cached, as by default."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
    server.log.clear()
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True, env=environment)
    seconds = time.perf_counter() - start
    assert len({line.partition(b', "_')[0] for line in done.stdout.splitlines()}) == RECORDS
    return seconds, len(server.log)


def queries(program, server, site, folder):
    """Save the site, and return the commands of a first query and of a saved one."""
    first = [program, "query", server.url, "name=county"]
    run([*first, "--save", site], server, folder)
    return first, [program, "query", site]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", help="another deepwell command, whose requests are counted")
    other = parser.parse_args().against
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        server = Server(build(folder))
        first, saved = queries(DEEPWELL, server, folder / "site.json", folder)
        commands = {
            "first": first,
            "saved": saved,
            "httpx": [sys.executable, "-c", WITH_HTTPX, server.url],
            "playwright": [sys.executable, "-c", WITH_PLAYWRIGHT, server.url, installed_browser()],
        }
        rounds = [{k: run(v, server, folder) for k, v in commands.items()} for _ in range(ROUNDS)]
        seconds = {name: median(one[name][0] for one in rounds) for name in commands}
        requests = {name: rounds[-1][name][1] for name in commands}
        if other:
            theirs = queries(other, server, folder / "other.json", folder)
            for name, command in zip(("other first", "other saved"), theirs, strict=True):
                seconds[name], requests[name] = run(command, server, folder)
        server.close()
    pairs = (("saved", "httpx"), ("saved", "playwright"), ("first", "playwright"))
    print(json.dumps({"seconds": {name: round(one, 2) for name, one in seconds.items()}}))
    print(json.dumps({f"{a} / {b}": round(seconds[a] / seconds[b], 2) for a, b in pairs}))
    per_thousand = {name: round(one * 1000 / RECORDS) for name, one in requests.items()}
    print(json.dumps({"requests for 1,000 rows": per_thousand}))


if __name__ == "__main__":
    main()
