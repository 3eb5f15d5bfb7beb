"""A saved Roundup query against a hand-written httpx and parsel script, and memory by size.

python benchmarks/saved_query.py
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

import deepwell  # noqa: E402
from tests.support.registry import Registry, wrapper  # noqa: E402
from tests.support.server import Server  # noqa: E402

DEEPWELL = Path(sys.executable).with_name("deepwell")
ROUNDS = 21
BY_HAND = """
import json, sys
import httpx, parsel

def tickets(base):
    url = base + ("?title=beacon&@columns=title,id,activity,status&@sort=activity"
                  "&@group=priority&@filter=title&@pagesize=50&@startwith=0")
    with httpx.Client() as client:
        while url:
            reply = client.get(url)
            page = parsel.Selector(reply.text)
            for row in page.xpath("//table[@class='list']/tr[td]"):
                cells = [cell.xpath("normalize-space()").get() for cell in row.xpath("td")]
                yield dict(zip(["id", "activity", "title", "status"], cells))
            link = page.xpath("//a[contains(., 'next')]/@href").get()
            url = link and str(reply.url.join(link))

if __name__ == "__main__":
    for ticket in tickets(sys.argv[1]):
        print(json.dumps(ticket))
"""


def ratio(ours, theirs):
    """The two take turns, and each must give all 106 records."""
    times = {ours: [], theirs: []}
    for _ in range(ROUNDS):
        for job, taken in times.items():
            start = time.perf_counter()
            assert len(job()) == 106
            taken.append(time.perf_counter() - start)
    mine, other = (median(taken) for taken in times.values())
    return {"deepwell": round(mine, 3), "by_hand": round(other, 3), "ratio": round(mine / other, 2)}


def speed(site):
    serving = [sys.executable, ROOT / "tests/applications/serve.py", "roundup"]
    with subprocess.Popen(serving, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["roundup"]["url"]
            results = deepwell.query(url, "title=beacon")
            results.all()
            results.site.save(site)
            base, script = url.partition("?")[0], {"__name__": "by_hand"}
            exec(BY_HAND, script)

            def lines(*command):
                return subprocess.run(command, capture_output=True, check=True).stdout.splitlines()

            return {
                "as_commands": ratio(
                    lambda: lines(DEEPWELL, "query", site),
                    lambda: lines(sys.executable, "-c", BY_HAND, base),
                ),
                "in_one_process": ratio(
                    lambda: deepwell.query(site).all(), lambda: list(script["tickets"](base))
                ),
            }
        finally:
            server.terminate()


def peak_megabytes(count, folder):
    registry = Registry(count, size=100)
    registry.matching = lambda _: registry.rows
    server = Server(registry)
    site = deepwell.Site(
        url=f"{server.url}/results", submit="none", paging="http", wrapper=wrapper()
    )
    site.save(folder / "many.json")
    # A fresh interpreter starts the command, since a child inherits its parent's peak.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [DEEPWELL, "query", folder / "many.json", "-o", folder / "many.csv"]
    peak = subprocess.check_output([sys.executable, "-c", measure, *command])
    server.close()
    assert len((folder / "many.csv").read_text().splitlines()) == count + 1
    return round(int(peak) / 1024, 1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(speed(Path(scratch, "site.json"))))
        sizes = {count: peak_megabytes(count, Path(scratch)) for count in (10_001, 100_001)}
        print(json.dumps({"peak_megabytes": sizes}))
