"""No run destroys another's records, the user's, or its own."""

import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from deepwell import FileError, IncompleteError, UsageError, read_records, write
from tests.conftest import DEEPWELL
from tests.support.registry import Registry, own_fields, wrapper

RECORDS = [{"id": "1", "v": "a"}, {"id": "2", "v": "b"}]


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def names(folder):
    return sorted(path.name for path in folder.iterdir() if "out" in path.name)


def test_a_second_run_is_refused_until_the_first_is_killed(serve, cli, tmp_path):
    registry, reached, release = Registry(), threading.Event(), threading.Event()

    def answer(asked):
        if asked.get("page") == "3":
            reached.set()
            release.wait(120)
        return registry(asked)

    server = serve(answer)
    wrapper().save(tmp_path / "w.json")
    common = [f"{server.url}/results", "--wrapper", "w.json", "-o", "out.csv"]
    command = ["query", *common, "--no-form"]
    with subprocess.Popen([DEEPWELL, *command], cwd=tmp_path) as first:
        try:
            assert reached.wait(120)
            progress, asked = (tmp_path / "out.csv.resume").read_bytes(), len(server.log)
            for second in (command, [*command, "--resume"], ["extract", *common]):
                done = cli(*second)
                assert done.returncode == 1 and "Another run is writing out.csv" in done.stderr
            assert (tmp_path / "out.csv.resume").read_bytes() == progress
            assert len(server.log) == asked
        finally:
            first.kill()
            release.set()
    assert cli(*command, "--resume").returncode == 0
    assert own_fields(read_records(tmp_path / "out.csv")) == registry.rows
    assert names(tmp_path) == ["out.csv"]


def test_the_lock_holds_against_a_thread_and_under_another_name(tmp_path):
    (tmp_path / "link.csv").symlink_to("out.csv")

    def records():
        with ThreadPoolExecutor() as pool:
            for name in ("out.csv", "link.csv"):
                with pytest.raises(FileError, match="Another run"):
                    pool.submit(write, [], tmp_path / name).result()
        yield from RECORDS

    write(records(), tmp_path / "out.csv")
    assert read_records(tmp_path / "out.csv") == RECORDS and names(tmp_path) == ["out.csv"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize(
    ("in_use", "kept"), [(["out"], "out.partial"), (["out", "out.partial"], "out.partial-2")]
)
def test_records_are_kept_when_the_rename_fails(tmp_path, monkeypatch, suffix, in_use, kept):
    for stem in in_use:
        write(RECORDS[:1], tmp_path / f"{stem}.{suffix}")
    replace = Path.replace

    def as_on_windows(source, target):
        if target.stem in in_use:
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(IncompleteError, match="has it open") as caught:
        write(RECORDS, tmp_path / f"out.{suffix}")
    assert f"{kept}.{suffix}" in caught.value.__notes__[0]
    assert read_records(tmp_path / f"{kept}.{suffix}") == RECORDS
    assert read_records(tmp_path / f"out.{suffix}") == RECORDS[:1]
    assert len(names(tmp_path)) == len(in_use) + 1


def test_records_are_kept_when_a_folder_takes_the_name(tmp_path):
    def records():
        yield from RECORDS
        (tmp_path / "out.csv").mkdir()

    with pytest.raises(IncompleteError, match="Cannot write"):
        write(records(), tmp_path / "out.csv")
    assert read_records(tmp_path / "out.partial.csv") == RECORDS


@pytest.mark.parametrize("table", ["records", "RECORDS"])
def test_a_keyed_table_is_not_replaced_and_nothing_is_sent(serve, cli, tmp_path, table):
    write(RECORDS, tmp_path / "out.db", key=["id", "v"])
    server = serve(Registry())
    done = cli("query", server.url, "mill", "-o", "out.db", "--table", table)
    assert done.returncode == 2 and "Add --key id --key v" in done.stderr
    assert not server.log and read_records(tmp_path / "out.db") == RECORDS


@pytest.mark.parametrize("column", ["remark text", '"remark"'])
@pytest.mark.parametrize("by_version_1", [False, True])
def test_a_users_column_is_not_dropped(tmp_path, column, by_version_1):
    path, records = tmp_path / "out.db", [{"id": "1", "_source": "x"}]
    if by_version_1:
        sql(path, 'create table "records" ("id", "_source")')
        sql(path, "insert into records values ('1', 'x')")
    else:
        write([{"id": "1"}], path)
    sql(path, f"alter table records add {column}")
    sql(path, "update records set remark = 'mine'")
    with pytest.raises(UsageError, match="columns of your own"):
        write(records, path)
    write(records, path, key=["id"])
    assert sql(path, "select id, remark from records") == [("1", "mine")]


def test_a_column_added_during_the_run_is_not_dropped(tmp_path):
    write(RECORDS, tmp_path / "out.db")

    def records():
        sql(tmp_path / "out.db", "alter table records add remark")
        yield from RECORDS

    with pytest.raises(IncompleteError, match="columns of your own"):
        write(records(), tmp_path / "out.db")
    assert read_records(tmp_path / "out.partial.db") == RECORDS


def test_an_unchanged_table_is_replaced_whatever_its_fields(tmp_path):
    sql(tmp_path / "out.db", 'create table "records" ("old", "_source")')
    for records in (RECORDS, [{"other": "x"}]):
        write(records, tmp_path / "out.db")
        assert read_records(tmp_path / "out.db") == records


def test_a_null_in_a_key_adds_no_row(tmp_path):
    for value in "xyz":
        records = [{"a": "1", "b": None, "v": value}, {"a": None, "b": "1", "v": value}]
        write(records * 2, tmp_path / "out.db", key=["a", "b"])
    assert sql(tmp_path / "out.db", "select a, b, v, _gone_at from records") == [
        ("1", None, "z", None),
        (None, "1", "z", None),
    ]


@pytest.mark.parametrize("key", [[], ["title"]])
def test_fields_that_differ_only_in_case(tmp_path, key):
    path, record = tmp_path / "out.db", {"Title": "a", "title": "b", "É": "c", "é": "d"}
    for records in ([record], [dict(reversed(record.items()))]):
        write(records, path, key=key)
        assert read_records(path) == [record]

    def cut_short():
        yield record
        raise IncompleteError(["Page 2 is missing."])

    with pytest.raises(IncompleteError, match="Page 2"):
        write(cut_short(), path, key=key)
    assert sql(tmp_path / "out.partial.db", 'select Title, "title:1" from records') == [("a", "b")]


def test_more_fields_than_sqlite_holds(tmp_path):
    with closing(sqlite3.connect(":memory:")) as database:
        record = {f"f{n}": "x" for n in range(database.getlimit(sqlite3.SQLITE_LIMIT_COLUMN) + 1)}
    with pytest.raises(IncompleteError, match="another format"):
        write([record], tmp_path / "out.db")
    assert read_records(tmp_path / "out.partial.csv") == [record]
