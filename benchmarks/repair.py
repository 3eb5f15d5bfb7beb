"""How saved sites fare when their pages change: python benchmarks/repair.py LISTS_FOLDER

Each site has result pages 1.html to 3.html and an examples.json. A wrapper and a profile are made
from page 1, and what the wrapper reads from the unchanged pages is taken as right. All pages are
then changed. Page 1 is the probe, which `check` and `repair` see. The others stand for other
queries: they show false alarms, and whether a repair holds beyond the page it was made on.
"""

import argparse
import json
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path

from deepwell import DeepwellError, Page, learn
from deepwell.pages.saved import read_file
from deepwell.pages.tree import Element, Text, parse
from deepwell.pages.visible import VisiblePage
from deepwell.sites.repair.digested import letters
from deepwell.sites.repair.drift import drift
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.repair.relearning import relearn
from deepwell.sites.routes.reading.records import read

ROWS = ("table", "tbody", "tr", "td", "th")
# The share of cells that must agree on the pages that the repair did not see.
HOLDS = 0.95


def rename_classes(reading, _):
    for element in reading.view.page.document.select("[class]"):
        names = element.attr("class").split()
        element.attrs["class"] = " ".join(f"x{zlib.crc32(name.encode()):x}" for name in names)


def add_wrapping(reading, _):
    for span in reading.spans:
        for node in span:
            for holder in node.select("td") if node.tag == "tr" else [node]:
                holder.wrap_children(Element("div", {"class": "inner"}))
    outermost = reading.spans[0][0].closest("table, ul, ol, dl") or reading.spans[0][0].parent
    if outermost.tag not in ("body", "html"):
        outermost.wrap(Element("section"))


def branches(nodes):
    """The two siblings that hold the first two fields that stand apart."""
    for a, b in ((a, b) for a in nodes for b in nodes if a != b):
        lineage = [b, *b.ancestors]
        for node in (a, *a.ancestors):
            twin = next((other for other in lineage if other.parent == node.parent), None)
            if twin is not None and twin != node:
                return node, twin
    return None


def reorder_fields(reading, names):
    for found, span in zip(reading.field_nodes, reading.spans, strict=True):
        pair = branches([found[name][0] for name in names[:2] if found[name]])
        if pair and all(set(span) & {node, *node.ancestors} for node in pair):
            first, second = pair
            first.insert_before(place := Text(""))
            second.insert_before(first.extract())
            place.replace_with(second.extract())


def remove_field(reading, names):
    for found in reading.field_nodes:
        kept = [node for name in names[:-1] for node in found[name]]
        for node in found[names[-1]]:
            if not any(
                node in (other, *other.ancestors) or other in node.ancestors for other in kept
            ):
                node.extract()


def insert_banner(reading, _):
    first = reading.spans[0][0]
    inner = [Element("h3", {}, [Element("a", {"href": "/offer"}, [Text("Half price this week")])])]
    banner = Element(
        first.tag, {"class": "promo"}, [Element("td", {}, inner)] if first.tag in ROWS else inner
    )
    first.insert_before(banner)
    first.closest("body").insert(0, Element("div", {}, [Text("We use cookies.")]))


CHANGES = (rename_classes, add_wrapping, reorder_fields, remove_field, insert_banner)


def changed(page, wrapper, change):
    reading = read(VisiblePage(Page(page.body)), wrapper)
    if reading.records:
        change(reading, wrapper.field_names)
    return Page(parse(reading.view.page.document.html).html)


def rows(records, names):
    cells = (tuple(letters(record.get(name)) for name in names) for record in records)
    return [row for row in cells if any(row)]


def agreement(found, wanted):
    a, b = (
        Counter((row[0], at, cell) for row in side for at, cell in enumerate(row))
        for side in (found, wanted)
    )
    return 2 * (a & b).total() / ((a.total() + b.total()) or 1)


def trial(wrapper, profile, pages, change):
    """survived, flagged (and not repaired), repaired, misrepaired or silent; and if it holds."""
    names = wrapper.field_names
    new = [changed(page, wrapper, change) for page in pages]
    gone = change is remove_field and wrapper.extract(new[0]) != wrapper.extract(pages[0])
    kept = names[:-1] if gone else names
    truth = [rows(wrapper.extract(page), kept) for page in pages]

    def is_right(candidate):
        records = candidate.extract(new[0])
        # A removed field may be empty or, if the page has it elsewhere, right. Nothing else.
        wanted = set(rows(wrapper.extract(pages[0]), names))
        whole = [row for row in rows(records, names) if row[-1]]
        return rows(records, kept) == truth[0] and wanted.issuperset(whole)

    def holds(candidate):
        found = [row for page in new[1:] for row in rows(candidate.extract(page), kept)]
        return agreement(found, [row for page in truth[1:] for row in page]) >= HOLDS

    reading = read(VisiblePage(new[0]), wrapper)
    if reading.records and not drift(profile, reading, is_probe=True):
        return ("survived", holds(wrapper)) if is_right(wrapper) and not gone else ("silent", False)
    try:
        repaired = relearn(wrapper, profile, new[0])
    except DeepwellError:
        return "flagged", False
    if is_right(repaired.wrapper):
        return "repaired", holds(repaired.wrapper)
    return "flagged" if set(repaired.lost) & set(kept) else "misrepaired", False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="", help="only the sites with this in their name")
    parser.add_argument("--every", type=int, default=1, help="only every Nth site")
    parser.add_argument("-v", "--verbose", action="store_true", help="list what ended wrong")
    options = parser.parse_args()
    outcomes, holding, alarms, unchanged = (
        {change.__name__: Counter() for change in CHANGES},
        0,
        0,
        0,
    )
    for site in islice(
        sorted(s for s in options.folder.iterdir() if options.only in s.name),
        0,
        None,
        options.every,
    ):
        try:
            wrapper = learn(site / "examples.json")
        except DeepwellError as error:
            print(f"{site.name} is left out: {error}")
            continue
        pages = [read_file(path) for path in sorted(site.glob("*.html"))]
        readings = [read(VisiblePage(page), wrapper) for page in pages]
        profile = profile_of(readings[0])
        for number, reading in enumerate(readings):
            signs = (
                drift(profile, reading, is_probe=not number) if reading.records else ["No records."]
            )
            unchanged, alarms = unchanged + 1, alarms + bool(signs)
            if signs and options.verbose:
                print(site.name, f"false alarm on page {number + 1}:", signs[0][:200])
        for change in CHANGES:
            if change is remove_field and len(wrapper.fields) == 1:
                continue
            outcome, holds = trial(wrapper, profile, pages, change)
            outcomes[change.__name__][outcome] += 1
            holding += holds
            if options.verbose and not holds:
                print(site.name, change.__name__, outcome, flush=True)
    for name, counts in outcomes.items():
        print(json.dumps({"change": name, **counts}))
    total = sum(outcomes.values(), Counter())
    shares = {name: count / total.total() for name, count in total.items()}
    shares |= {
        "ends_right": (total["survived"] + total["repaired"]) / total.total(),
        "right_on_other_pages_too": holding / total.total(),
        "wrong_with_no_flag": (total["silent"] + total["misrepaired"]) / total.total(),
        "false_alarms": alarms / unchanged,
    }
    print(json.dumps({"trials": total.total(), **{k: round(v, 3) for k, v in shares.items()}}))


if __name__ == "__main__":
    main()
