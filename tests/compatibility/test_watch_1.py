"""A watch goes on from a state of format version 1."""

import shutil

from deepwell import watch
from tests.compatibility import shop
from tests.compatibility.record_watch_1 import FOLDER, SITE
from tests.support.watching import news, select


def test_its_records_and_its_unreported_change_are_kept(tmp_path, monkeypatch):
    state, requested = shutil.copy(FOLDER / "state.sqlite", tmp_path), []
    monkeypatch.setattr(shop, "ITEMS", shop.ITEMS[:-1])
    with shop.connect(requested) as web, watch(SITE, state=state, web=web) as run:
        assert news(run, "code") == [("changed", 1, {"price": 99.5}), ("removed", 26, None)]
    assert not [url for url in requested if "/item/" in url]
    versions = select(state, "select status from history where key = '1' order by version_id")
    assert versions == [("replaced",), ("listed",)]
