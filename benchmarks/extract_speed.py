"""Times `deepwell extract --wrapper` against a frostwork script, as whole commands on one core.

    python benchmarks/extract_speed.py [CORPUS/lists] [--pages 2000]

Each job is a folder of one site's pages, and both programs must write the same bytes. Figures are
the CPU time of the process, the best of interleaved rounds, with Python's bytecode cached.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from frostwork_script import SITES
from generated_pages import book, cards, table

from deepwell import Example, Page, learn

ROUNDS = 3
GENERATED = {"table": table, "cards": cards}
RECORDS_PER_PAGE = 100


def cpu_time(command, folder, output):
    """Return the CPU seconds of a command that runs with Python's default settings."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON")}
    environment["PYTHONPYCACHEPREFIX"] = str(folder.parent / "bytecode")
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with output.open("wb") as file:
        subprocess.run(command, stdout=file, cwd=folder, env=environment, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race(site, wrapper, bodies, count, folder):
    """Return deepwell's time against the script's, for `count` pages that repeat `bodies`."""
    (folder / "pages").mkdir(parents=True)
    for number, body in enumerate(islice(cycle(bodies), count)):
        (folder / "pages" / f"{number:06}.html").write_bytes(body)
    wrapper.save(folder / "wrapper.json")
    here, programs = Path(__file__).resolve(), Path(sys.executable).parent
    commands = {
        "deepwell": [
            programs / "deepwell",
            "extract",
            "pages",
            "--wrapper=wrapper.json",
            "--jobs=1",
        ],
        "frostwork": [sys.executable, here.with_name("frostwork_script.py"), site, "pages"],
    }
    rounds = [
        [cpu_time(command, folder, folder / name) for name, command in commands.items()]
        for _ in range(ROUNDS)
    ]
    ours, theirs = map(min, zip(*rounds, strict=True))
    written = [(folder / name).read_bytes() for name in commands]
    assert written[0] == written[1], f"The records of {site} differ."
    size = sum(map(len, bodies)) / len(bodies) / 1000
    print(
        f"{site}, {count:,} pages of {size:.0f} kB, {len(written[0].splitlines()):,} records: "
        f"{ours:.2f} s against {theirs:.2f} s, {ours / theirs:.2f} times",
        flush=True,
    )


def job(site, corpus):
    """Return a site's wrapper and the markup of its pages."""
    if site in GENERATED:
        markup = GENERATED[site](RECORDS_PER_PAGE)
        return learn([Example(Page(markup), [book(0), book(1)])]), [markup.encode()]
    pages = sorted((corpus / site).glob("*.html"))
    return learn(corpus / site / "examples.json"), [page.read_bytes() for page in pages]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder of sites with examples")
    parser.add_argument("--pages", type=int, default=2000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for site in SITES if options.corpus else GENERATED:
            race(site, *job(site, options.corpus), options.pages, Path(temporary) / site)


if __name__ == "__main__":
    main()
