"""Writes the files in release_2f90d77: python -m tests.compatibility.record_2f90d77

It was run with that release installed. Later code must not write these files again.
"""

import json
from contextlib import suppress
from itertools import islice

from deepwell import IncompleteError, combine, query, write
from tests.compatibility import depot, shop
from tests.compatibility.cases import without_times
from tests.compatibility.cases_2f90d77 import FOLDER, INTERRUPTED_JOBS, QUERIES

REFUSED_PAGE = f"{shop.URL}results?name=&aisle=&page=4"


def save_site(name, target, terms, web, **options):
    results = query(target, terms, web=web, **options)
    results.all()
    results.site.save(FOLDER / name)


def save_sites(web):
    save_site("http.site.json", shop.URL, "name=oak", web)
    save_site("api.site.json", depot.URL, "product_name=oak", web)
    save_site("split.site.json", f"{shop.URL}capped", [], web, split=["aisle"], key=["code"])
    edited = json.loads((FOLDER / "http.site.json").read_text())
    edited["form"]["conditions"][0]["key"] = "item"
    renamed = FOLDER / "renamed.site.json"
    renamed.write_text(json.dumps(edited))
    save_site(renamed.name, renamed, "item=bin", web)
    both = combine([FOLDER / "http.site.json", FOLDER / "api.site.json"])
    both.save(FOLDER / "both.combined.json")


def save_table(web):
    """Write a keyed table with a row that is truly gone."""
    records = query(FOLDER / "http.site.json", web=web).all()
    withdrawn = records[0] | {"code": "099", "name": "Oak Shelf 99"}
    write([*records, withdrawn], FOLDER / "keyed.sqlite", key=["code"])
    write(query(FOLDER / "http.site.json", web=web), FOLDER / "keyed.sqlite", key=["code"])


def interrupt(name):
    """Write a job's resume files. Return its records, and the pages that resuming did not need."""
    file, options, count = INTERRUPTED_JOBS[name]
    options = options | {"target": FOLDER / file, "journal": FOLDER / f"{name}.resume"}
    before, after = [], []
    with (
        depot.connect(before, refused=[] if count else [REFUSED_PAGE]) as web,
        query(web=web, **options) as results,
        suppress(IncompleteError),
    ):
        list(islice(results, count))
    stored = {path: path.read_bytes() for path in FOLDER.glob(f"{name}.resume*")}
    with depot.connect(after) as web:
        records = query(resume=True, web=web, **options).all()
    for path, content in stored.items():
        path.write_bytes(content)
    # A query's first page may be asked for again, to see that the list has not changed.
    later_pages = {url for url in before if "page=" in url and "page=1&" not in url}
    return {"records": without_times(records), "finished": sorted(later_pages - set(after))}


def main():
    FOLDER.mkdir()
    expected = {}
    with depot.connect([]) as web:
        save_sites(web)
        save_table(web)
        for name, queries in QUERIES.items():
            runs = (query(FOLDER / name, terms, web=web).all() for terms in queries)
            expected[name] = [without_times(records) for records in runs]
    for name in INTERRUPTED_JOBS:
        expected[f"{name}.resume"] = interrupt(name)
    entries = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in expected.items())
    (FOLDER / "expected.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")


if __name__ == "__main__":
    main()
