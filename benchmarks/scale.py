"""20,000 pages from WARC on one core, two, and Dask: python benchmarks/scale.py SITE_FOLDER

The folder holds result pages and an examples.json. Its pages are repeated to fill the archive.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
import pyarrow.parquet as pq

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import deepwell
from tests.support.crawl import cluster, write_warc

DEEPWELL = Path(sys.executable).with_name("deepwell")
ROUNDS = 3


def measured(folder, *arguments, meanwhile=lambda: None):
    """Seconds, and the peak megabytes of the command and its children together."""
    start, peak = time.perf_counter(), 0
    command = [DEEPWELL, "extract", "--wrapper", "w.json", *arguments]
    with psutil.Popen(command, cwd=folder) as process:
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            meanwhile()
            time.sleep(0.1)
    assert process.returncode == 0
    return round(time.perf_counter() - start, 1), round(peak / 2**20)


def digest(records):
    whole = hashlib.sha256()
    for record in records:
        whole.update(json.dumps(record, sort_keys=True).encode())
    return whole.hexdigest()


def main(site, folder):
    deepwell.learn(site / "examples.json").save(folder / "w.json")
    bodies = [path.read_bytes() for path in sorted(site.glob("*.html"))]
    for count in (2000, 20_000):
        pages = enumerate(islice(cycle(bodies), count))
        write_warc(
            folder / f"{count}.warc.gz", ((f"https://site.example/{n}", b) for n, b in pages)
        )
    runs = {jobs: [] for jobs in "12"}
    for _ in range(ROUNDS):
        for jobs, taken in runs.items():
            taken.append(measured(folder, "20000.warc.gz", "--jobs", jobs, "-o", f"{jobs}.jsonl"))
    (one, _), (two, memory) = min(runs["1"]), min(runs["2"])
    _, small_memory = measured(folder, "2000.warc.gz", "--jobs", "2", "-o", "small.jsonl")
    with cluster(folder) as (address, workers):

        def kill_midway():
            if len(list(folder.glob("parts/part-*"))) >= 10:
                workers[0].kill()

        arguments = "20000.warc.gz", "--scheduler", address, "-o", "parts"
        on_dask, _ = measured(folder, *arguments, meanwhile=kill_midway)
        assert workers[0].poll() is not None
    parts = (
        row
        for part in sorted(folder.glob("parts/part-*"))
        for row in pq.read_table(part).to_pylist()
    )
    digests = {digest(parts)}
    for jobs in runs:
        with (folder / f"{jobs}.jsonl").open(encoding="utf-8") as lines:
            digests.add(digest(map(json.loads, lines)))
    figures = {
        "page_kilobytes": round(sum(map(len, bodies)) / len(bodies) / 1000),
        "same_records": len(digests) == 1,
        "seconds": {"one_core": one, "two_cores": two, "dask_with_a_worker_killed": on_dask},
        "speed_up": round(one / two, 2),
        "peak_megabytes": {"2000": small_memory, "20000": memory},
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        main(parser.parse_args().site, Path(scratch))
