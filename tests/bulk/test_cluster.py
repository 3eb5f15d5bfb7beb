"""A real Dask scheduler with real worker processes."""

import json
import subprocess
import time
from itertools import pairwise

import polars
import pyarrow.parquet as pq
import pytest

from deepwell import Example, Page, extract, learn, query
from tests.conftest import DEEPWELL
from tests.support.crawl import cluster, write_warc
from tests.support.registry import FORM, Registry, firms, own_fields, page, table, wrapper
from tests.support.server import Answer


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("dask"), workers=3) as running:
        yield running


def stored(folder):
    return pq.read_table(folder).to_pylist()


def test_a_batch_keeps_one_rate_across_workers(dask, serve, web, cli, tmp_path):
    registry = Registry(60)
    server = serve(registry)
    results = query(server.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(tmp_path / "site.json")
    server.log.clear()
    done = cli(
        "query", "site.json", "--each", "town", "--rate", 4, "--scheduler", dask[0], "-o", "out"
    )
    assert done.returncode == 0, done.stderr
    assert own_fields(stored(tmp_path / "out")) == sorted(
        registry.rows, key=lambda row: row["town"]
    )
    gaps = [b.at - a.at for a, b in pairwise(server.log)]
    assert sum(gaps) >= (len(gaps) - 1) / 4
    again = cli("query", "site.json", "--each", "town", "--scheduler", dask[0], "-o", "out")
    assert again.returncode == 2 and "finished run" in again.stderr


def test_a_job_over_urls_is_resumed_until_it_has_finished(dask, serve, cli, tmp_path):
    server = serve(lambda _: Answer("Gone", 410))
    wrapper().save(tmp_path / "w.json")
    command = ["extract", server.url, "--wrapper", "w.json", "--scheduler", dask[0], "-o", "out"]
    assert cli(*command).returncode == 3
    server.answer = lambda _: page(table(firms(3)))
    assert cli(*command).returncode == 0
    written = {path: path.stat().st_mtime_ns for path in (tmp_path / "out").iterdir()}
    again = cli(*command)
    assert again.returncode == 2 and "give a new folder" in again.stderr
    assert {path: path.stat().st_mtime_ns for path in (tmp_path / "out").iterdir()} == written


def test_a_file_that_changed_but_kept_its_size(dask, cli, tmp_path):
    wrapper().save(tmp_path / "w.json")
    for town, status in (("Birch", 0), ("Beech", 2)):
        (tmp_path / "a.html").write_text(page(table(firms(6))).replace("Birch", town))
        done = cli("extract", "a.html", "--wrapper", "w.json", "--scheduler", dask[0], "-o", "out")
        assert done.returncode == status
    assert "files have changed" in done.stderr


def test_parts_agree_when_a_value_keeps_its_text(dask, cli, tmp_path):
    rows = firms(6)
    typed = learn([Example(Page(page(table(rows))), rows[:2])], types={"id": "integer"})
    typed.save(tmp_path / "w.json")
    for name, shown in (("a", rows[:1]), ("b", [rows[1] | {"id": "none"}])):
        write_warc(tmp_path / f"{name}.warc", [("https://a.example/", page(table(shown)).encode())])
    done = cli("extract", "*.warc", "--wrapper", "w.json", "--scheduler", dask[0], "-o", "out")
    assert done.returncode == 3
    assert polars.read_parquet(tmp_path / "out/*.parquet")["id"].to_list() == ["1", "none"]


def test_parts_agree_when_pages_get_their_own_guess(dask, cli, tmp_path):
    cards = "".join(
        f'<div class=card><a href="/{n}">Title {n}</a><p>Text {n}</div>' for n in range(6)
    )
    for name, content in (("a", table(firms(6))), ("b", cards)):
        write_warc(tmp_path / f"{name}.warc", [("https://a.example/", page(content).encode())])
    assert cli("extract", "*.warc", "--scheduler", dask[0], "-o", "out").returncode == 0
    first, second = map(pq.read_schema, tmp_path.glob("out/part-*"))
    assert first == second and "Text 5" in stored(tmp_path / "out")[-1].values()


def test_forms_and_a_bad_page(dask, cli, tmp_path):
    (tmp_path / "a.html").write_text(page(FORM))
    (tmp_path / "b.html").write_text("")
    done = cli("forms", "a.html", "b.html", "--scheduler", dask[0], "-o", "out")
    assert done.returncode == 3 and "b.html is empty" in done.stderr
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        "_job.json",
        "part-0000000.partial.parquet",
    ]
    (row,) = stored(tmp_path / "out")
    assert (row["source"], json.loads(row["forms"])[0]["conditions"][0]["key"]) == (
        "a.html",
        "name",
    )
    assert cli("forms", "a.html", "--scheduler", dask[0], "-o", "out").returncode == 2


def test_a_killed_worker_loses_nothing_and_finished_parts_stay(dask, cli, tmp_path):
    address, workers = dask
    rows = firms(9000)
    write_warc(
        tmp_path / "a.warc.gz",
        [(f"https://firms.example/{n}", page(table([row])).encode()) for n, row in enumerate(rows)],
    )
    wrapper().save(tmp_path / "w.json")
    command = ["extract", "a.warc.gz", "--wrapper", "w.json", "--scheduler", address, "-o", "out"]
    with subprocess.Popen([DEEPWELL, *command], cwd=tmp_path) as process:
        while process.poll() is None and not list(tmp_path.glob("out/part-*")):
            time.sleep(0.02)
        workers[0].kill()
    assert process.returncode == 0
    assert stored(tmp_path / "out") == list(extract(tmp_path / "a.warc.gz", wrapper()))

    first, *others = sorted(tmp_path.glob("out/part-*"))
    written = [part.stat().st_mtime_ns for part in others]
    first.unlink()
    assert cli(*command).returncode == 0
    assert [part.stat().st_mtime_ns for part in others] == written
    assert own_fields(stored(tmp_path / "out")) == rows and (tmp_path / "out/_SUCCESS").exists()
