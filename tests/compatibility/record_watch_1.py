"""Writes the stored state of a watch: python -m tests.compatibility.record_watch_1

It is of format version 1, and must not be written again by later code.
"""

from pathlib import Path

from deepwell import watch
from tests.compatibility import shop

FOLDER = Path(__file__).parent / "watch_1"
SITE = Path(__file__).parent / "version_1" / "detail.site.json"


def main():
    """Store a first run, and a second that was stopped before it had reported its change."""
    FOLDER.mkdir()
    options = {"state": FOLDER / "state.sqlite", "web": shop.connect([])}
    tray = shop.ITEMS[0]
    price, tray["price"] = tray["price"], "$99.50"
    with watch(SITE, **options):
        pass
    tray["price"] = price
    with watch(SITE, **options):
        raise SystemExit


if __name__ == "__main__":
    main()
