"""Times twenty sites at one request a second, asked together, against the slowest alone.

python -m benchmarks.many_sites
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import deepwell
from tests.support.registry import Registry
from tests.support.server import Server

DEEPWELL = Path(sys.executable).with_name("deepwell")
SITES = 20


def seconds(path, count):
    start = time.perf_counter()
    done = subprocess.run([DEEPWELL, "query", path, "name=works"], capture_output=True, check=True)
    assert len(done.stdout.splitlines()) == count
    return time.perf_counter() - start


def main():
    counts = [43 + 2 * number for number in range(SITES)]
    servers = [Server(Registry(count)) for count in counts]
    with tempfile.TemporaryDirectory() as folder, deepwell.Web() as web:
        paths = [Path(folder, f"site{number}.json") for number in range(SITES)]
        for server, path in zip(servers, paths, strict=True):
            results = deepwell.query(server.url, "name=works", web=web)
            results.all()
            results.site.but(rate=1).save(path)
        deepwell.combine(paths).save(Path(folder, "all.json"))
        for server in servers:
            server.log.clear()
        together = seconds(Path(folder, "all.json"), sum(counts))
        # At a fixed rate, the site that takes the most requests is the slowest.
        busiest = max(range(SITES), key=lambda number: len(servers[number].log))
        slowest = seconds(paths[busiest], counts[busiest])
    times = {"slowest alone": slowest, "together": together, "ratio": together / slowest}
    print(json.dumps({name: round(value, 2) for name, value in times.items()}))


if __name__ == "__main__":
    main()
