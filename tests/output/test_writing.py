import csv
import sqlite3
from contextlib import closing

import pytest

from deepwell import FileError, IncompleteError, UsageError, diff, read_records, write
from deepwell.bulk.part_schemas import common_schema, rewrite_part

RECORDS = [
    {"id": "007", "n": -5, "tags": ["a", "b"], "note": None, "_source": "x"},
    {"id": "008", "n": 2.5, "tags": [], "note": 'é "q", \u2028', "_source": "x"},
]


def cut_short():
    yield RECORDS[0]
    raise IncompleteError(["Page 2 is missing."])


def rows(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet"])
def test_records_come_back_as_they_were(tmp_path, name):
    write(RECORDS, tmp_path / name)
    assert read_records(tmp_path / name) == RECORDS


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "xlsx", "parquet", "sqlite"])
def test_a_short_run_leaves_the_old_file_alone(tmp_path, suffix):
    path = tmp_path / f"out.{suffix}"
    write(RECORDS, path)
    before = path.read_bytes()
    with pytest.raises(IncompleteError) as caught:
        write(cut_short(), path)
    assert path.read_bytes() == before
    assert [record["id"] for record in read_records(tmp_path / f"out.partial.{suffix}")] == ["007"]
    assert "out.partial" in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("-2+3", "'-2+3"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("+cmd|x", "'+cmd|x"),
        ("-5", "-5"),
        ("-1,234.50", "-1,234.50"),
        (-0.5, "-0.5"),
        ("007", "007"),
    ],
)
def test_a_csv_cell_is_never_a_formula(tmp_path, value, cell):
    write([{"=name": value}], tmp_path / "a.csv")
    lines = (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()
    assert list(csv.reader(lines)) == [["'=name"], [cell]]


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        ("oak;=1+1;", "oak;'=1+1;"),
        ('oak; "@SUM(A1)"', 'oak;\' "@SUM(A1)"'),
        ("oak\t+cmd|x", "oak\t'+cmd|x"),
        ("=1\n=2", "'=1\n'=2"),
        ("oak; ash;-5", "oak; ash;-5"),
    ],
)
def test_no_part_of_a_csv_cell_is_a_formula_where_lines_are_split_otherwise(tmp_path, value, cell):
    records = [{"id": "1", "name": value}]
    write(records, tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == ["1", cell]
    assert read_records(tmp_path / "a.csv") == records


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        ([2**53 + 1, 0.5], ["9007199254740993", "0.5"]),
        ([-(2**53) - 1, 7], [-(2**53) - 1, 7]),
        ([2**53, 0.5], [2.0**53, 0.5]),
    ],
)
def test_parquet_keeps_every_digit_in_one_file_or_in_parts(tmp_path, values, stored):
    write([{"n": value} for value in values], tmp_path / "a.parquet")
    assert [record["n"] for record in read_records(tmp_path / "a.parquet")] == stored
    parts = [tmp_path / "0.parquet", tmp_path / "1.parquet"]
    for part, value in zip(parts, values, strict=True):
        write([{"n": value}], part)
    schema, others = common_schema(parts)
    for part in others:
        rewrite_part(part, schema)
    assert [read_records(part)[0]["n"] for part in parts] == stored


def test_sqlite_keeps_text_as_text_and_other_tables(tmp_path):
    path = tmp_path / "a.db"
    write([{"x": 1}], path, table="mine")
    write([{'a"); drop table mine; --': "007"}], path)
    assert rows(path, "select * from records") == [("007",)]
    assert rows(path, "select * from mine") == [(1,)]


def test_a_rerun_with_a_key_updates_in_place(tmp_path):
    path = tmp_path / "a.sqlite"
    write([{"id": "1", "v": "a"}, {"id": "2", "v": "b"}], path, key=["id"])
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("alter table records add remark; update records set remark = 'kept'")
    write([{"id": "1", "v": "new"}, {"id": "3", "v": "c"}], path, key=["id"])
    assert rows(path, "select id, v, remark, _gone_at is not null from records") == [
        ("1", "new", "kept", 0),
        ("2", "b", "kept", 1),
        ("3", "c", None, 0),
    ]


def test_a_key_that_repeats_merges_nothing(tmp_path):
    with pytest.raises(IncompleteError, match=r"Two records .* '1'"):
        write([{"id": "1", "v": "a"}, {"id": "1", "v": "b"}], tmp_path / "a.db", key=["id"])
    assert len(read_records(tmp_path / "a.partial.db")) == 2


@pytest.mark.parametrize("old", ["old.csv", "old.xlsx", "old.sqlite", "old.jsonl"])
def test_diff_across_formats(tmp_path, old):
    write([*RECORDS[:1], {**RECORDS[0], "id": "1"}, {**RECORDS[0], "id": "2"}], tmp_path / old)
    new = [{**RECORDS[0], "_source": "y"}, {**RECORDS[0], "id": "1", "note": "=x"}, RECORDS[1]]
    changes = list(diff(tmp_path / old, new, key=["id"]))
    assert [(c["_change"], c["id"]) for c in changes] == [
        ("changed", "1"),
        ("added", "008"),
        ("removed", "2"),
    ]
    assert list(changes[0]["_before"]) == ["note"]


def test_diff_with_no_key_counts_equal_records():
    assert list(diff([{"a": "x"}], [{"a": "x"}, {"a": "x"}])) == [{"_change": "added", "a": "x"}]


def test_a_bad_output_path_is_reported_before_the_work(tmp_path):
    records = iter(RECORDS)
    with pytest.raises(FileError, match="no folder"):
        write(records, tmp_path / "none" / "a.csv")
    with pytest.raises(UsageError, match="which format"):
        write(records, tmp_path / "a.docx")
    assert list(records) == RECORDS
