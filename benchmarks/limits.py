"""Tries each page limit from both sides, under caps of 3 GiB and 2 minutes.

python benchmarks/limits.py

The memory cap is on deepwell's own process, and is left off where Chromium would inherit it.
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DEEPWELL = Path(sys.executable).with_name("deepwell")
MEMORY, SECONDS = 3 * 2**30, 120


def rows(count, padding=0):
    cells = (f"<tr><td>{n}</td><td>Name {n}{' word' * padding}</td></tr>" for n in range(count))
    return f"<table><tr><th>No<th>Name</tr>{''.join(cells)}</table>"


def form(count):
    boxes = "".join(f"<p>Caption {n} <input name=n{n}>" for n in range(count))
    return f"<form>{boxes}<button>Search</button></form>"


# The command, then a page within the limit and one past it.
CASES = {
    "size": ("extract", lambda: rows(12_000, 1000), lambda: rows(14_000, 1000)),
    "decompressed size": ("extract", lambda: rows(12_000, 1000), lambda: " " * 2**29),
    "elements": ("extract", lambda: rows(330_000), lambda: rows(340_000)),
    "nesting": ("extract", lambda: rows(5) + "<div>" * 5400, lambda: rows(5) + "<div>" * 500_000),
    "controls": ("forms", lambda: form(10_000), lambda: form(10_001)),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def attempt(command, path):
    start = time.perf_counter()
    done = subprocess.run(
        [DEEPWELL, command, path, "--format", "jsonl"],
        capture_output=True,
        text=True,
        timeout=SECONDS,
        preexec_fn=cap_memory if command == "extract" else None,
    )
    assert "Traceback" not in done.stderr
    return {"exit": done.returncode, "seconds": round(time.perf_counter() - start, 1)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (command, *pages) in CASES.items():
            zipped = name.startswith("decompressed")
            path, outcomes = Path(scratch, "page.html" + ".gz" * zipped), []
            for page in pages:
                path.write_bytes(gzip.compress(page().encode(), 1) if zipped else page().encode())
                outcomes.append(attempt(command, path))
            print(
                json.dumps({"limit": name, "within": outcomes[0], "past": outcomes[1]}), flush=True
            )
