"""What each stored file is run on. `record.py` and the tests share these."""

from pathlib import Path

from deepwell import Page
from tests.compatibility import shop

FOLDER = Path(__file__).with_name("version_1")


def page_of(content):
    return Page(shop.page(content), url=shop.URL)


# Each wrapper reads a page that it was not taught on.
WRAPPER_PAGES = {
    "list": shop.table(shop.ITEMS[8:12]),
    "detail": shop.details(shop.ITEMS[8]),
    "lines": shop.lines(shop.ITEMS[8:12]),
    "typed": shop.table(shop.ITEMS[8:12]),
    "nested": shop.cards(shop.ITEMS[8:12]),
    "rejections": shop.cards(shop.ITEMS[8:16]),
}

# Each site runs its saved query, and then this one.
SITE_QUERIES = {
    "http": "aisle=Office",
    "browser": "aisle=Office",
    "presets": "name=tin",
    "split": "name=oak",
    "detail": "name=bin",
}

# The site, the options of `query`, and how many records were read before the interruption.
INTERRUPTED_JOBS = {
    "paged": ("http", {"conditions": []}, 17),
    "batch": ("http", {"queries": ["name=tray", "name=oak", "aisle=Office"]}, 18),
    "split": ("split", {}, 21),
}


def without_times(records):
    return [
        {key: value for key, value in r.items() if key not in ("_fetched_at", "_page")}
        for r in records
    ]
