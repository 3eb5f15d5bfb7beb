"""Writes the stored files and their expected records: python -m tests.compatibility.record

The files in version_1 came from deepwell 0.1.0, and must not be written again by later code.
For a new format version, change `FOLDER` and run this with the release that introduces it.
"""

import json
from itertools import islice

from deepwell import Example, Lesson, Site, learn, query
from tests.compatibility import shop
from tests.compatibility.cases import (
    FOLDER,
    INTERRUPTED_JOBS,
    SITE_QUERIES,
    WRAPPER_PAGES,
    page_of,
    without_times,
)


def wrappers():
    items = shop.ITEMS[:8]
    table = Example(page_of(shop.table(items)), items[:2])
    facts = {"maker": "Works no. 001", "weight": "30 g"}
    lines = [{name: item[name] for name in ("code", "name", "price")} for item in items[:2]]
    offers = [{"seller": f"Seller 2{k}", "cost": f"${n}.00"} for k, n in (("a", 2), ("b", 3))]
    card = {"name": items[1]["name"], "aisle": items[1]["aisle"], "offers": offers}
    cards = page_of(shop.cards(items))
    lesson = Lesson(cards)
    for heading in cards.document.select("h3")[:2]:
        lesson.add("name", heading)
    lesson.add("sellers", cards.document.select(".seller")[0])
    lesson.add("sellers", cards.document.select(".seller")[1])
    lesson.reject("sellers", cards.document.select(".seller")[2])
    lesson.reject_record(cards.document.select_one(".advert h3"))
    return {
        "list": learn([table]),
        "detail": learn([Example(page_of(shop.details(items[0])), [facts])], single=True),
        "lines": learn([Example(page_of(shop.lines(items)), lines)]),
        "typed": learn([table], types={"code": "integer", "price": "price", "added": "date"}),
        "nested": learn([Example(cards, [card])]),
        "rejections": lesson.wrapper,
    }


def sites(taught, web):
    def learned(path, terms, **options):
        results = query(shop.URL + path, terms, web=web, **options)
        results.all()
        return results.site

    http = learned("", "name=oak", wrapper=taught["list"])
    return {
        "http": http,
        "browser": learned("app", "name=oak"),
        "presets": http.model_copy(update={"presets": ("aisle=Garden",), "profile": None}),
        "split": learned("capped", [], wrapper=taught["list"], split=["aisle"], key=["code"]),
        "detail": learned("", "name=tray", wrapper=taught["typed"], detail=taught["detail"]),
    }


def interrupt(name, web, requested):
    """Write a resume file. Return the job's records, and the pages that resuming does not need."""
    site, options, count = INTERRUPTED_JOBS[name]
    site, journal = Site.load(FOLDER / f"{site}.site.json"), FOLDER / f"{name}.resume"
    requested.clear()
    with query(site, journal=journal, web=web, **options) as results:
        list(islice(results, count))
    before, stored = set(requested), journal.read_bytes()
    requested.clear()
    records = query(site, journal=journal, resume=True, web=web, **options).all()
    journal.write_bytes(stored)
    finished = sorted(url for url in before - set(requested) if "results?" in url)
    return {"records": without_times(records), "finished": finished}


def main():
    FOLDER.mkdir()
    expected, requested, taught = {}, [], wrappers()
    for name, wrapper in taught.items():
        wrapper.save(FOLDER / f"{name}.wrapper.json")
        expected[f"{name}.wrapper.json"] = wrapper.extract(page_of(WRAPPER_PAGES[name]))
    with shop.connect(requested) as web:
        for name, site in sites(taught, web).items():
            site.save(path := FOLDER / f"{name}.site.json")
            runs = (query(path, terms, web=web).all() for terms in (None, SITE_QUERIES[name]))
            expected[path.name] = [without_times(records) for records in runs]
        for name in INTERRUPTED_JOBS:
            expected[f"{name}.resume"] = interrupt(name, web, requested)
    entries = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items())
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    main()
