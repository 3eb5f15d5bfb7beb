"""Times extraction against parsel and autoscraper, and checks how time grows with the records.

    pip install parsel autoscraper==1.1.14 beautifulsoup4==4.12.3
    python benchmarks/wrappers_speed.py [CORPUS/lists]

Every tool goes from a page's markup to its records on one core. Figures are CPU time, the best
of interleaved rounds. On the generated pages, parsel runs XPath written for them. On corpus
pages it runs the shortest fixed path to each field, which is the cheapest XPath that one writes.
"""

import argparse
import gc
import json
import time
from collections import Counter
from pathlib import Path

from autoscraper import AutoScraper
from generated_pages import book, cards, table
from parsel import Selector

from deepwell.pages.page import Page
from deepwell.wrappers import Example, guess, learn

FIELDS = {"title": "h3/a", "author": "p/span[@class='by']", "price": "p/span[@class='price']"}
CELLS = {"title": "td[1]/a", "author": "td[2]", "price": "td[3]"}


def best_times(jobs, rounds):
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(rounds):
        for name, job in jobs.items():
            gc.collect()
            started = time.process_time()
            job()
            best[name] = min(best[name], time.process_time() - started)
    return best


def with_parsel(markup, rows, paths):
    return [
        {name: row.xpath(f"normalize-space({path})").get() for name, path in paths.items()}
        for row in Selector(markup).xpath(rows)
    ]


def race(markup, wrapper, rows, paths, taught, wanted):
    scraper = AutoScraper()
    scraper.build(html=taught, wanted_dict=wanted)
    # Its best case: one rule for each field.
    scraper.keep_rules({rule["alias"]: rule["stack_id"] for rule in scraper.stack_list}.values())
    jobs = {
        "deepwell": lambda: wrapper.extract(Page(markup)),
        "parsel": lambda: with_parsel(markup, rows, paths),
        "autoscraper": lambda: scraper.get_result_similar(html=markup, group_by_alias=True),
    }
    return best_times(jobs, rounds=5)


def report(name, times):
    ours = times["deepwell"]
    print(
        f"{name}: {ours * 1000:.2f} ms; parsel takes {times['parsel'] / ours:.1f} times as long, "
        f"autoscraper {times['autoscraper'] / ours:.1f}"
    )


def teach(markup):
    return learn([Example(Page(markup), [book(0), book(1)])])


def generated(make, rows, paths):
    markup = make(100)
    wrapper = teach(markup)
    assert wrapper.extract(Page(markup)) == with_parsel(markup, rows, paths)
    wanted = {name: [value] for name, value in book(1).items()}
    report(f"100 {make.__name__} records", race(markup, wrapper, rows, paths, markup, wanted))
    for small in (100, 1000):
        pages = {count: make(count) for count in (small, 10 * small)}
        work = {
            "extract": lambda m: wrapper.extract(Page(m)),
            "learn": teach,
            "guess": lambda m: guess(Page(m)),
        }
        for name, job in work.items():
            times = best_times({n: lambda m=m, job=job: job(m) for n, m in pages.items()}, rounds=5)
            print(
                f"  {name}, {small} to {10 * small}: {times[10 * small] / times[small]:.1f} times"
            )


def fixed_paths(wrapper, page):
    """XPath for parsel: the records by tag and class, and each field by its steps from there."""
    found = wrapper.read(page)
    start = found.nodes[0][0]
    named = f"[@class={json.dumps(start.attr('class'))}]" if start.attr("class") else ""
    if not named and start.parent.attr("class"):
        named = f"[parent::*[@class={json.dumps(start.parent.attr('class'))}]]"
    paths = {}
    for span, fields in zip(found.nodes, found.field_nodes, strict=True):
        for name, nodes in fields.items():
            element = nodes and (nodes[0] if hasattr(nodes[0], "tag") else nodes[0].parent)
            if element and name not in paths:
                paths[name] = "." + element.xpath_path().removeprefix(span[0].xpath_path())
    return f"//{start.tag}{named}", paths


def corpus(folder):
    total, slower = Counter(), 0
    sites = sorted(folder.iterdir())
    for site in sites:
        (entry, *_) = json.loads((site / "examples.json").read_text())
        wrapper = learn(site / "examples.json")
        markup = (site / entry["page"]).read_text(errors="replace")
        wanted = {k: [v] for record in entry["records"] for k, v in record.items() if v}
        times = race(markup, wrapper, *fixed_paths(wrapper, Page(markup)), markup, wanted)
        total.update(times)
        slower += times["deepwell"] > times["parsel"]
    report(f"A corpus page, mean of {len(sites)}", {k: v / len(sites) for k, v in total.items()})
    print(f"  parsel is faster on {slower} of them")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", type=Path, nargs="?", help="a folder of sites with examples")
    options = parser.parse_args()
    generated(cards, "//li[@class='result']", FIELDS)
    generated(table, "//tr[td]", CELLS)
    if options.sites:
        corpus(options.sites)


if __name__ == "__main__":
    main()
