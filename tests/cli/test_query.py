import csv
import json
import random
import signal
import subprocess
import threading

import pytest

from deepwell import Example, Page, Site, learn, query, read_records
from tests.conftest import DEEPWELL
from tests.support.registry import Registry, own_fields, wrapper
from tests.support.server import Asked


@pytest.fixture
def saved(serve, web, tmp_path):
    """A register, and its site file in the scratch folder."""
    registry = Registry(90)
    server = serve(registry)
    results = query(server.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(tmp_path / "site.json")
    server.log.clear()
    return registry, server


def test_the_demo_shows_conditions_command_and_records(cli):
    done = cli("demo")
    assert done.returncode == 0
    assert "exact name" in done.stdout and "The Last River" in done.stdout
    assert "$ deepwell query" in done.stderr and "the count matches the site's total" in done.stderr


def test_save_then_reuse_in_each_format(serve, cli, tmp_path):
    registry = Registry()
    done = cli("query", serve(registry).url, "mill", "--save", "site.json", "--rate", "50")
    assert (done.returncode, len(done.stdout.splitlines())) == (0, 23)
    assert Site.load(tmp_path / "site.json").rate == 50
    as_json = json.loads(cli("query", "site.json", "--format", "json").stdout)
    as_csv = csv.DictReader(cli("query", "site.json", "--format", "csv").stdout.splitlines())
    assert own_fields(as_json) == own_fields(as_csv) == registry.rows[1::2]
    assert "Mill Works 1" in cli("query", "site.json", "--format", "table").stdout


def test_exit_codes(saved, cli, tmp_path):
    registry, server = saved
    none = cli("query", "site.json", "name=zeppelin", "-o", "none.csv")
    assert none.returncode == 0
    assert (tmp_path / "none.csv").read_text("utf-8-sig").startswith("id,name,town,founded,_source")
    assert cli("query", "site.json", "nme=x").returncode == 2
    assert cli("query", "site.json", "-o", "site.json").returncode == 2
    registry.cap = 20
    whole = cli("query", "site.json")
    assert (whole.returncode, len(whole.stdout.splitlines())) == (0, 45)
    assert "The site stops at 20 results. Asking in parts, by founded" in whole.stderr
    short = cli("query", "site.json", "--no-split", "-o", "out.csv")
    assert short.returncode == 3 and "out.partial.csv" in short.stderr
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.partial.csv"]
    server.close()
    assert cli("query", "site.json").returncode == 1


def test_each_option(saved, cli):
    registry, _ = saved
    records = [
        json.loads(line) for line in cli("query", "site.json", "--each", "town").stdout.splitlines()
    ]
    assert own_fields(records) == sorted(registry.rows, key=lambda row: row["town"])
    assert all(record["_query"] == f"town={record['town']}" for record in records)


@pytest.mark.parametrize(
    "sheet",
    [
        b"name,town\nWorks 8,Birch\nWorks 90,\n",
        "\ufeffMy queries;\r\n;\r\nName;TOWN\r\nworks 8; birch\r\n;\r\nWorks 90;\r\n".encode(),
        "words\ttown\nWorks 8\tBirch\nWorks 90\t\n".encode("utf-16"),
    ],
)
def test_a_file_of_queries(saved, tmp_path, web, sheet):
    (tmp_path / "q.csv").write_bytes(sheet)
    records = query(tmp_path / "site.json", queries=tmp_path / "q.csv", web=web).all()
    assert [record["id"] for record in records] == ["082", "085", "088", "090"]
    assert len({record["_query"] for record in records}) == 2


def test_one_bad_row_does_not_stop_the_others(saved, cli, tmp_path):
    (tmp_path / "q.csv").write_text("town\nElm\nBirch\n")
    done = cli("query", "site.json", "--queries", "q.csv")
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 30)
    assert "town=Elm: 'town' has no option 'Elm'" in done.stderr


def test_detail_pages(saved, cli, tmp_path):
    registry, server = saved
    pages = [Page(registry(Asked("GET", f"/firm/00{n}", {}, b""))) for n in (1, 2)]
    examples = [
        Example(page, [{"owner": f"Owner of 00{n}", "name": f"F00{n}"}])
        for n, page in enumerate(pages, 1)
    ]
    learn(examples).save(tmp_path / "detail.json")
    server.answer = lambda asked: None if asked.path == "/firm/006" else registry(asked)
    done = cli("query", "site.json", "--follow", "name", "--detail", "detail.json")
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert (records[1]["name"], records[1]["owner"], records[1]["detail_name"]) == (
        "Mill Works 4",
        "Owner of 004",
        "F004",
    )
    assert (len(records), records[2]["owner"], done.returncode) == (45, None, 3)
    assert "/firm/006 answered HTTP 404" in done.stderr


@pytest.mark.parametrize(
    ("seed", "job", "how"),
    [
        (1, ["name="], signal.SIGKILL),
        (2, ["--each", "town"], signal.SIGKILL),
        (3, ["--each", "town"], signal.SIGINT),
        (4, ["name=", "--split", "founded"], signal.SIGKILL),
    ],
)
def test_a_killed_run_resumes_to_the_same_records(saved, cli, tmp_path, seed, job, how):
    registry, server = saved
    registry.cap = 30 if "--split" in job else None
    command = ["query", "site.json", *job]
    assert cli(*command, "-o", "whole.jsonl").returncode == 0
    unbroken = len(server.asked("/results"))
    fatal, reached, killed = (
        unbroken + random.Random(seed).randint(5, unbroken),
        threading.Event(),
        threading.Event(),
    )

    def stalling(asked):
        if len(server.asked("/results")) == fatal and not reached.is_set():
            reached.set()
            killed.wait()
        return registry(asked)

    server.answer = stalling
    with subprocess.Popen([DEEPWELL, *command, "-o", "out.jsonl"], cwd=tmp_path) as process:
        assert reached.wait(60)
        process.send_signal(how)
    killed.set()
    assert not (tmp_path / "out.jsonl").exists()
    assert cli(*command, "name=other", "-o", "out.jsonl", "--resume").returncode == 2
    server.log.clear()
    assert cli(*command, "-o", "out.jsonl", "--resume").returncode == 0
    assert own_fields(read_records(tmp_path / "out.jsonl")) == own_fields(
        read_records(tmp_path / "whole.jsonl")
    )
    assert len(server.asked("/results")) < unbroken
    assert sorted(path.name for path in tmp_path.glob("out*")) == ["out.jsonl"]


def test_the_same_job_each_week(saved, cli, tmp_path):
    registry, _ = saved
    cli("query", "site.json", "--key", "id", "-o", "old.db")
    (tmp_path / "new.db").write_bytes((tmp_path / "old.db").read_bytes())
    registry.rows[1]["town"] = "Alder"
    del registry.rows[3]
    cli("query", "site.json", "--key", "id", "-o", "new.db")
    done = cli("diff", "old.db", "new.db")
    assert done.stderr == "0 added, 1 changed, 1 removed.\n"
