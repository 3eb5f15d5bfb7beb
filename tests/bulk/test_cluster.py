"""A real Dask scheduler with real worker processes."""

import json
import subprocess
import time
from itertools import pairwise

import pyarrow.parquet as pq
import pytest

from deepwell import extract, query
from tests.conftest import DEEPWELL
from tests.support.crawl import cluster, write_warc
from tests.support.registry import FORM, Registry, firms, own_fields, page, table, wrapper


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
