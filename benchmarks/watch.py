"""A watch of 50,000 records against the plain query of them.

python benchmarks/watch.py [RECORDS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tests.support.docket import Docket, case
from tests.support.server import Server

DEEPWELL = Path(sys.executable).with_name("deepwell")
WATCH = ["watch", "site.json", "--state", "state.sqlite", "--report", "week.html"]


def measure(name, arguments, folder, base=None):
    """Print a command's CPU time, its ratio to `base` and its memory. Return its seconds."""
    command = [DEEPWELL, *arguments, "-o", "out.jsonl"]
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = usage.ru_utime + usage.ru_stime
    assert not status, name
    lines = len((folder / "out.jsonl").read_text().splitlines())
    ratio = seconds / (base or seconds)
    print(f"{name:20}{lines:8,} lines{seconds:7.1f} s{ratio:6.2f}x{usage.ru_maxrss >> 10:6} MiB")
    return seconds


def main(count):
    count += 3  # A round count would be taken for a cap.
    docket = Docket(count)
    docket.size = 500
    server = Server(docket)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        docket.site(server.url).save(folder / "site.json")
        base = measure("query", ["query", "site.json"], folder)
        measure("first watch", WATCH, folder, base)
        measure("no changes", WATCH, folder, base)
        for row in docket.rows[::20]:
            row["status"] = "Closed"
        docket.rows[1::40] = [case(count + 1 + n) for n in range(len(docket.rows[1::40]))]
        measure("a tenth changed", WATCH, folder, base)
        docket.address = lambda row, place: f"/case/{row['ref']}?sid=9f3b7c1d5e8a"
        measure("new tokens in links", WATCH, folder, base)
        print(f"The state has {(folder / 'state.sqlite').stat().st_size >> 20} MiB.")
    server.close()


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
