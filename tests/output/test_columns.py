"""Typed columns, columns that appear in mid-run, and inner tables, in every format."""

import csv
import io
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime

import pyarrow.parquet as pq
import pytest
from openpyxl import load_workbook

from deepwell import IncompleteError, diff, read_records, write
from deepwell.records import TypedRecords

SUFFIXES = ["jsonl", "json", "csv", "xlsx", "parquet", "sqlite"]
TYPED = [
    {"id": "007", "n": 1, "sum": 2.5, "day": "2024-02-13", "at": "2024-02-13T10:30:00"},
    {"id": "008", "n": None, "sum": 3.0, "day": None, "at": "2024-02-14"},
]
FILES = [{"url": "https://example.org/1", "sha256": "9f2c", "path": "a/plan.pdf"}]
GROWING = [
    {"id": "1", "parties": [], "_source": "x", "_files": []},
    {"id": "2", "parties": [{"name": "Ann"}], "_source": "x", "_files": []},
    {"id": "3", "parties": [{"name": "Bo", "n": 2}], "_source": "x", "_files": FILES, "late": "z"},
]


def typed(records, *date_columns):
    return TypedRecords((record for record in records), list(date_columns))


def growing(records=GROWING):
    """Records whose `columns` grow as they are read, as those of a query may."""

    def read():
        for record in records:
            source.columns = list(record)
            yield record

    source = TypedRecords(read(), [])
    source.may_add_columns = True
    return source


def sql(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement).fetchall()


def test_real_types_and_no_difference_between_formats(tmp_path):
    paths = [tmp_path / f"a.{suffix}" for suffix in SUFFIXES]
    for _ in range(2):  # A table with types can be replaced.
        write(typed(TYPED, "day", "at"), paths)
    day, moment = date(2024, 2, 13), datetime(2024, 2, 13, 10, 30)
    first = pq.read_table(tmp_path / "a.parquet").to_pylist()[0]
    assert list(first.values()) == ["007", 1, 2.5, day, moment]
    sheet = load_workbook(tmp_path / "a.xlsx").active
    assert [cell.value for cell in sheet[2]] == ["007", 1, 2.5, datetime(2024, 2, 13), moment]
    declared = sql(tmp_path / "a.sqlite", "select type from pragma_table_info('records')")
    assert [name for (name,) in declared] == ["", "INTEGER", "REAL", "DATE", "DATETIME"]
    assert [path.name for path in paths if list(diff(path, TYPED))] == []


@pytest.mark.parametrize(
    ("values", "stored"),
    [
        (["2024-02-13T00:00:00+00:00"], [datetime(2024, 2, 13, tzinfo=UTC)]),
        (["2024-02-13T10:00:00+01:00"], None),
        (["2024-02-13", "01/02/2024"], None),
        (["20240213"], None),
    ],
)
def test_parquet_keeps_as_text_what_its_dates_would_alter(tmp_path, values, stored):
    records = [{"at": value} for value in values]
    write(typed(records, "at"), tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet")["at"].to_pylist() == (stored or values)
    assert read_records(tmp_path / "a.parquet") == records


def test_a_typed_column_of_a_keyed_table_never_alters_a_later_text(tmp_path):
    path = tmp_path / "a.sqlite"
    write([{"id": "a", "n": 1}], path, key=["id"])
    write([{"id": "b", "n": "TBC"}, {"id": "c", "n": "12"}], path, key=["id"])
    with pytest.raises(IncompleteError, match="'007' as a number"):
        write([{"id": "d", "n": "007"}], path, key=["id"])
    assert sql(path, "select n from records") == [(1,), ("TBC",), (12,)]
    assert read_records(tmp_path / "a.partial.sqlite") == [{"id": "d", "n": "007"}]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_late_column_and_inner_tables_are_in_every_file(tmp_path, suffix):
    write(growing(), path := tmp_path / f"a.{suffix}")
    records = read_records(path)
    assert all(list(one) == ["id", "parties", "late", "_source", "_files"] for one in records)
    assert [record["late"] or None for record in records] == [None, None, "z"]
    assert "a/plan.pdf" in str(records[2]["_files"])
    assert not list(diff(path, GROWING))


def test_an_inner_table_that_is_empty_for_a_whole_row_group(tmp_path):
    write(growing(GROWING[:1] * 5001 + GROWING[1:]), tmp_path / "a.parquet")
    parties = [record["parties"] for record in read_records(tmp_path / "a.parquet")]
    assert parties[-3:] == ["[]", '[{"name": "Ann"}]', '[{"name": "Bo", "n": 2}]']


def test_a_keyed_table_gains_a_late_column(tmp_path):
    for records in (GROWING[:2], GROWING):
        write(growing(records), tmp_path / "a.db", key=["id"])
    assert sql(tmp_path / "a.db", "select late, parties ->> '$[0].name' from records") == [
        (None, None),
        (None, "Ann"),
        ("z", "Bo"),
    ]


def test_csv_on_stdout_waits_for_a_late_column(capsys):
    write(growing(), format="csv")
    header, *rows = csv.reader(io.StringIO(capsys.readouterr().out))
    assert header == ["id", "parties", "late", "_source", "_files"]
    assert rows[2][:3] == ["3", '[{"name": "Bo", "n": 2}]', "z"]


def test_the_terminal_shows_a_late_column_and_inner_tables(capsys):
    write(growing(GROWING[:1] * 200 + GROWING[1:]), format="table")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["id", "parties", "late", "_files"] in lines
    assert lines[-1] == ["3", "name:", "Bo;", "n:", "2", "z", "a/plan.pdf"]


def test_diff_ignores_the_empty_columns_that_other_records_brought():
    old = [{"id": "1", "parties": [{"name": "Ann"}]}]
    assert not list(diff(old, [{"id": "1", "parties": [{"n": None, "name": "Ann"}], "bids": []}]))
    (change,) = diff(old, [{"id": "1", "parties": [{"name": "Ann", "n": 0}]}])
    assert change["_before"] == {"parties": [{"name": "Ann"}]}
