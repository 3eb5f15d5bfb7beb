"""Rejects guessed values, and counts the rejections that change the one cell alone.

    python benchmarks/rejections.py CORPUS/lists

On each site, the first page is guessed and the second is open too. One value of each of up to six
fields is rejected, chosen with a fixed seed, and so is one record. A refused rejection is a miss.
The figures are for the open pages; for all three, of which the lesson never saw the last; and for
all three where the same change to an exact copy of the record does not count.
"""

import argparse
import json
import random
import time
from pathlib import Path
from statistics import quantiles

from deepwell import Lesson
from deepwell.errors import DeepwellError
from deepwell.pages.saved import read_file

MOST_FIELDS = 6
MEASURES = ("open_pages", "all_pages", "all_pages_but_copies")


def cells(wrapper, pages):
    """Return each value by its record's first node and its field."""
    found = [wrapper.read(page) for page in pages]
    return {
        (nodes[0], name): value
        for page in found
        for record, nodes in zip(page.records, page.nodes, strict=True)
        for name, value in record.items()
        if value
    }


def changed(before, after):
    return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}


def play(site):
    """Yield each rejection's kind, field and seconds, and whether it met each of the measures."""
    pages = [read_file(path) for path in sorted(site.glob("*.html"))]
    lesson, chance = Lesson.from_guess(pages[0]), random.Random(site.name)
    if not lesson.wrapper:
        return
    lesson.add_page(pages[1])
    before, first = cells(lesson.wrapper, pages), lesson.wrapper.read(pages[0])
    names = lesson.wrapper.field_names
    for name in [*chance.sample(names, min(len(names), MOST_FIELDS)), None]:
        rows = [at for at, nodes in enumerate(first.field_nodes) if not name or nodes[name]]
        if not rows:
            continue
        row, kind = chance.choice(rows), "values" if name else "records"
        root, started = first.nodes[row][0], time.process_time()
        try:
            if name:
                lesson.reject(name, first.field_nodes[row][name][0])
            else:
                lesson.reject_record(root)
        except DeepwellError:
            yield kind, name, 0, [False] * len(MEASURES)
            continue
        seconds = time.process_time() - started
        found = changed(before, cells(lesson.wrapper, pages))
        named = {key for key in before if key[0] is root and name in (key[1], None)}
        unseen = {key for key in found if pages[2].document in key[0].ancestors}
        copies = {key for key in found if key[0].text == root.text and name in (key[1], None)}
        met = [named <= found <= named | spared for spared in (unseen, set(), copies)]
        yield kind, name, seconds, met
        lesson.undo()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, help="a folder of sites")
    parser.add_argument("--half", type=int, choices=(0, 1), help="every second site, from this one")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the misses")
    options = parser.parse_args()
    sites = sorted(options.sites.iterdir())
    results, times = {"values": [], "records": []}, []
    for site in sites if options.half is None else sites[options.half :: 2]:
        for kind, name, seconds, met in play(site):
            results[kind].append(met)
            times.append(seconds)
            if options.verbose and not all(met):
                print(site.name, name or "record", dict(zip(MEASURES, met, strict=True)))
    report = {
        kind: {"rejections": len(found)}
        | dict(zip(MEASURES, map(sum, zip(*found, strict=True)), strict=True))
        for kind, found in results.items()
    }
    print(json.dumps(report | {"p95_seconds": round(quantiles(times, n=20)[-1], 3)}))


if __name__ == "__main__":
    main()
