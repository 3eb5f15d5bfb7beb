from itertools import combinations

import pytest

from deepwell import FileError, diff, read_records, write

RECORDS = [{"id": "1", "v": "a"}]


@pytest.mark.parametrize("name", ["none.csv", "none.jsonl", "none.json"])
def test_a_file_of_no_bytes_is_refused_unless_allowed(cli, tmp_path, name):
    write(RECORDS, tmp_path / "a.csv")
    (tmp_path / name).touch()
    for files in (["a.csv", name], [name, "a.csv"]):
        done = cli("diff", *files)
        assert (done.returncode, done.stdout) == (1, "") and f"{name} is empty" in done.stderr
    assert "1 removed" in cli("diff", "a.csv", name, "--allow-empty").stderr


@pytest.mark.parametrize("suffix", ["csv", "json", "xlsx", "db", "parquet"])
def test_a_run_with_no_results_is_compared(tmp_path, suffix):
    write([], tmp_path / f"none.{suffix}")
    assert list(diff(RECORDS, tmp_path / f"none.{suffix}")) == [
        {"_change": "removed", **RECORDS[0]}
    ]


def test_a_long_cell_is_read(tmp_path):
    records = [{"id": "1", "v": "x" * 1_000_000}]
    write(records, tmp_path / "a.csv")
    assert read_records(tmp_path / "a.csv") == records


@pytest.mark.parametrize("key", [[], ["name"], ["price"]])
def test_the_same_records_are_equal_in_every_format(tmp_path, key):
    records = [
        {"name": "@home", "price": 7.0, "tags": ["é"], "note": " a\r\nb "},
        {"name": "'=x", "price": -0.5, "tags": [], "note": None},
    ]
    paths = [tmp_path / f"a.{suffix}" for suffix in ("csv", "xlsx", "jsonl", "db", "parquet")]
    for path in paths:
        write(records, path)
    for old, new in combinations(paths, 2):
        assert not list(diff(old, new, key=key))


@pytest.mark.parametrize("key", [[], ["id"], ["ID"]])
def test_what_a_reader_cannot_tell_apart_is_no_change(tmp_path, key):
    (tmp_path / "a.csv").write_text("ID;Name\n1;Cafe\u0301\u00a0Oak\n", encoding="utf-8")
    assert not list(diff([{"id": "1", "name": "Café Oak"}], tmp_path / "a.csv", key=key))


def test_two_columns_of_one_name_are_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id,v,v\n1,a,b\n")
    with pytest.raises(FileError, match="two columns named 'v'"):
        read_records(tmp_path / "a.csv")


@pytest.mark.parametrize(
    ("name", "value"),
    [("reference", "R{}"), ("page", "https://example.org/{}"), ("file", "24/000{}/FUL")],
)
def test_records_are_paired_by_a_column_that_tells_them_apart(name, value):
    old = [{"town": "Alder", name: value.format(n), "status": "Open"} for n in range(5)]
    new = [old[4] | {"status": "Closed"}, *old[1:4], old[0] | {name: value.format(9)}]
    changes = [(change["_change"], change.get("_before")) for change in diff(old, new)]
    assert changes == [("changed", {"status": "Open"}), ("added", None), ("removed", None)]
