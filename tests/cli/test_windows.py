"""What differs on Windows, as far as its branches can be taken on another system."""

import subprocess
import sys
from types import SimpleNamespace

from deepwell.bulk import processes
from tests.support.registry import Registry, firms, page, table

# Only Typer is told that this is Windows. No shell expands the arguments, as none does there.
AS_ON_WINDOWS = """
import os, types, typer.core
typer.core.os = types.SimpleNamespace(**{**vars(os), "name": "nt"})
from deepwell.cli.main import run
run()
"""


def run(folder, *arguments):
    command = [sys.executable, "-c", AS_ON_WINDOWS, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_a_term_is_no_file_pattern(serve, tmp_path):
    (tmp_path / "smithy.txt").touch()
    server = serve(Registry())
    run(tmp_path, "query", server.url, "smith*")
    assert server.asked("/results")[0].get("name") == "smith*"


def test_pages_are_still_matched_by_a_pattern(tmp_path):
    for name in ("a.html", "b.html"):
        (tmp_path / name).write_text(page(table(firms(6))))
    assert len(run(tmp_path, "extract", "*.html").stdout.splitlines()) == 12


def test_a_pool_has_no_more_workers_than_windows_allows(monkeypatch):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    with processes._pool(128) as pool:
        assert pool._max_workers == 61
