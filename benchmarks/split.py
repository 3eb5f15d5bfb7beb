"""A register of 100,000 records with a cap of 1,000: python -m benchmarks.split

It refuses an empty search. The whole of it is read at two sizes, after a kill, and on a cluster.
"""

import json
import sys
import tempfile
import time
from bisect import bisect_left, bisect_right
from contextlib import suppress
from datetime import date
from pathlib import Path

import httpx2
import parsel
import psutil
import pyarrow.parquet as pq

from tests.support.crawl import cluster
from tests.support.limited_site import LimitedSite, register
from tests.support.server import Server

DEEPWELL = Path(sys.executable).with_name("deepwell")
CAP, PAGE_SIZE = 1000, 100


class IndexedSite(LimitedSite):
    """Finds a range of days without looking at every row."""

    def __init__(self, count):
        rows = sorted(register(count, days=7000), key=lambda firm: firm["founded"])
        super().__init__(rows, CAP, "cap as total", PAGE_SIZE, "no term")
        self.days = [firm["founded"] for firm in rows]

    def matching(self, asked):
        if asked.get("name") or asked.get("town"):
            return super().matching(asked)
        first = bisect_left(self.days, asked.get("since"))
        return self.rows[first : bisect_right(self.days, asked.get("until") or "9")]


def measured(folder, *arguments, stop=lambda: False):
    """The seconds and the peak megabytes of a command, which is killed once it should `stop`."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen([DEEPWELL, "query", *map(str, arguments)], cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            if stop():
                process.kill()
            time.sleep(0.05)
    return round(time.perf_counter() - start, 1), round(peak / 2**20)


def by_script(url):
    """An expert's script: it knows the years and the cap, and halves what reaches that."""
    ids, pending = set(), [(date(2000, 1, 1).toordinal(), date.today().toordinal())]
    with httpx2.Client(base_url=url) as client:
        while pending:
            low, high = pending.pop()
            days = [str(date.fromordinal(day)) for day in (low, high)]
            page = parsel.Selector(client.get(f"/results?since={days[0]}&until={days[1]}").text)
            if page.re_first(r"(\d+) results") == str(CAP):
                pending += [(low, (low + high) // 2), ((low + high) // 2 + 1, high)]
                continue
            while page is not None:
                ids.update(row.css("::text").getall()[0] for row in page.css("tbody tr"))
                onward = page.xpath("//a[.='Next']/@href").get()
                page = onward and parsel.Selector(client.get(onward).text)
    return ids


def check(ids, site):
    assert sorted(ids) == sorted(firm["id"] for firm in site.rows), "The records differ."


def written(path):
    with path.open() as lines:
        return [json.loads(line)["id"] for line in lines]


def main(folder):
    server = Server(IndexedSite(3000))
    measured(folder, server.url, "--save", "site.json", "-o", "first.jsonl")
    for count in (10_000, 100_000):
        site = server.answer = IndexedSite(count)
        server.log.clear()
        seconds, megabytes = measured(folder, "site.json", "-o", f"{count}.jsonl")
        check(written(folder / f"{count}.jsonl"), site)
        requests, start = len(server.log), time.perf_counter()
        check(by_script(server.url), site)
        time_ratio = seconds / (time.perf_counter() - start)
        request_ratio = requests / (len(server.log) - requests)
        print(
            f"{count:,} records: {megabytes} MB, {requests:,} requests. Against the script: "
            f"{request_ratio:.2f} of its requests, {time_ratio:.2f} of its time."
        )
    server.log.clear()
    measured(folder, "site.json", "-o", "killed.jsonl", stop=lambda: len(server.log) > requests / 2)
    _, megabytes = measured(folder, "site.json", "-o", "killed.jsonl", "--resume")
    check(written(folder / "killed.jsonl"), site)
    print(f"Killed halfway and resumed: {megabytes} MB, {len(server.log):,} requests in all.")
    server.log.clear()
    with cluster(folder) as (address, workers):

        def kill_busy_worker():
            if len(server.log) > requests / 2 and all(one.poll() is None for one in workers):
                max(workers, key=lambda one: psutil.Process(one.pid).cpu_times().user).kill()

        measured(folder, "site.json", "--scheduler", address, "-o", "parts", stop=kill_busy_worker)
    check(pq.read_table(folder / "parts")["id"].to_pylist(), site)
    print(f"On a cluster that loses its worker halfway: {len(server.log):,} requests in all.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
