"""Plays a user who corrects the first mistake until a page is right.

    python benchmarks/wrappers_clicks.py CORPUS/lists

Each field is taught in turn on a site's first page. The user clicks the first value that is
missing, or rejects the first that is wrong. The answers are values, not nodes, so `learn`'s
locator finds the node to click; it sees the whole page's answers, and the lesson never does.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import mean, median, quantiles

from deepwell.errors import LearningError
from deepwell.fetching.client import Web
from deepwell.language.value_types import value_key
from deepwell.wrappers import Lesson
from deepwell.wrappers.filters import size_of
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.learning.annotation import Sample, locate
from deepwell.wrappers.learning.occurrences import OccurrenceIndex
from deepwell.wrappers.learning.record_boundaries import likeliest_occurrences, roots_of
from deepwell.wrappers.values.text import nodes_read

MOST_CLICKS = 12


def letters(value):
    """The answers are compared by their letters and digits, as the corpus's scorer does."""
    return "".join(filter(str.isalnum, value_key(str(value or ""))))


def targets(page, records):
    """For each field, what a user would click for each of its values, in page order."""
    lookup = OccurrenceIndex(PageIndex(page))
    shown = [
        {k: v for k, v in r.items() if isinstance(v, str) and lookup.count(v)} for r in records
    ]
    examples = locate([Sample(lookup, record) for record in shown if record])
    roots = roots_of(examples) or {}
    return lookup.page_index, {
        field.name: sorted(
            zip(
                (value.text for value in field.values),
                likeliest_occurrences(field, roots),
                strict=True,
            ),
            key=lambda target: target[1].node.order,
        )
        for field in examples.fields
    }


def first_mistake(lesson, field, wanted, index):
    """The next click, or None when the field's values are the wanted ones, in order."""
    found = lesson.wrapper.read(index.page) if lesson.wrapper else None
    pairs = zip(found.records, found.field_nodes, strict=True) if found else ()
    got = [(record[field], nodes[field]) for record, nodes in pairs if letters(record.get(field))]
    for at in range(max(len(got), len(wanted))):
        if at < min(len(got), len(wanted)) and letters(got[at][0]) == letters(wanted[at][0]):
            continue
        node = (
            next(n for n in got[at][1] if n.text.strip() or n is got[at][1][-1])
            if got[at:]
            else None
        )
        indexed = node and (index.node_of.get(node) or index.node_of[node.parent])
        if indexed and (not wanted[at:] or indexed.last < wanted[at][1].node.order):
            return lambda node=node: lesson.reject(field, node)
        return click_on(lesson, field, *wanted[at])
    return None


def click_on(lesson, field, text, occurrence):
    nodes = nodes_read(occurrence.node.element, occurrence.read, occurrence.until)
    nodes = [node for node in nodes if node.text.strip()] or nodes
    node = nodes[0] if len(nodes) == 1 else nodes[0].parent
    part = None if len(nodes) == 1 and occurrence.whole else text
    return lambda: lesson.add(field, node, part=part, attribute=occurrence.attribute)


def play(site):
    """For each field: its clicks' times, whether it ended right, and the size of its rule."""
    entry = json.loads((site / "truth.json").read_text())[0]
    page = Web().load(site / entry["page"])
    index, wanted = targets(page, entry["records"])
    lesson = Lesson(page)
    for field in sorted(wanted, key=lambda name: -len(wanted[name])):
        times = []
        while (click := first_mistake(lesson, field, wanted[field], index)) and len(
            times
        ) < MOST_CLICKS:
            started = time.process_time()
            try:
                click()
                lesson.selection(field)
            except LearningError:
                break
            finally:
                times.append(time.process_time() - started)
        rules = [f for f in lesson.wrapper.fields if f.name == field] if lesson.wrapper else []
        size = sum(size_of(source.where) for one in rules for source in one.sources)
        yield field, times, click is None, size
        if click and rules:
            lesson.delete(field)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="+", help="a folder of sites, or single sites")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="list the fields that took many clicks"
    )
    options = parser.parse_args()
    sites = [
        s
        for one in options.sites
        for s in ([one] if (one / "truth.json").exists() else sorted(one.iterdir()))
    ]
    results = []
    for site in sites:
        for field, times, right, size in play(site):
            results.append((times, right, size))
            if options.verbose and (len(times) > 3 or not right):
                print(
                    f"{site.name} {field}: {len(times)} clicks, {'right' if right else 'given up'}"
                )
    seconds = [one for times, _, _ in results for one in times]
    clicks = [len(times) if right else MOST_CLICKS for times, right, _ in results]
    report = {
        "fields": len(results),
        "ended_right": mean(right for _, right, _ in results),
        "mean_clicks": mean(clicks),  # A field that was given up counts as MOST_CLICKS.
        "median_clicks": median(clicks),
        "mean_filters": mean(size for _, right, size in results if right),
        "median_seconds": median(seconds),
        "p95_seconds": quantiles(seconds, n=20)[-1],
    }
    print(json.dumps({key: round(value, 3) for key, value in report.items()}))


if __name__ == "__main__":
    main()
