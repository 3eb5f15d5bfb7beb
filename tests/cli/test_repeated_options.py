"""Every `-o` is written, and no other repeated option is dropped."""

import pytest
import typer

from deepwell import IncompleteError, UsageError, read_records, write
from deepwell.cli.main import app
from tests.support.registry import Registry, firms, own_fields, page, table, wrapper
from tests.support.server import Answer

RECORDS = [{"id": "1", "v": "a"}, {"id": "2", "v": "b"}]
COMMANDS = typer.main.get_command(app).commands


def names(folder):
    return sorted(path.name for path in folder.iterdir() if "out" in path.name)


def test_a_query_writes_and_resumes_all_its_outputs(serve, cli, tmp_path):
    registry = Registry()
    server = serve(lambda asked: Answer("No", 403) if asked.get("page") == "4" else registry(asked))
    wrapper().save(tmp_path / "w.json")
    command = ["query", f"{server.url}/results", "--no-form", "--wrapper", "w.json", "--key", "id"]
    assert cli(*command, "-o", "out.sqlite", "-o", "out.xlsx").returncode == 3
    assert names(tmp_path) == ["out.partial.sqlite", "out.partial.xlsx", "out.sqlite.resume"]

    server.answer = registry
    server.log.clear()
    done = cli(*command, "-o", "out.xlsx", "-o", "out.sqlite", "--resume")
    assert "Written to out.xlsx and out.sqlite." in done.stderr
    assert "2" not in [asked.get("page") for asked in server.log]
    assert names(tmp_path) == ["out.sqlite", "out.xlsx"]
    for name in names(tmp_path):
        assert own_fields(read_records(tmp_path / name)) == registry.rows


def test_extract_and_diff_write_all_their_outputs(cli, tmp_path):
    (tmp_path / "p.html").write_text(page(table(firms(6))))
    write([], tmp_path / "none.json")
    cli("extract", "p.html", "-o", "a.csv", "-o", "a.json")
    cli("diff", "none.json", "a.json", "-o", "b.csv", "-o", "b.json")
    for name in ("a.csv", "a.json", "b.csv", "b.json"):
        assert own_fields(read_records(tmp_path / name)) == firms(6)


def test_an_output_that_fails_does_not_stop_the_others(tmp_path):
    def records():
        yield from RECORDS
        (tmp_path / "out.csv").mkdir()

    with pytest.raises(IncompleteError, match=r"Cannot write .*out\.csv"):
        write(records(), [tmp_path / "out.csv", tmp_path / "out.json"])
    assert read_records(tmp_path / "out.json") == RECORDS
    assert read_records(tmp_path / "out.partial.csv") == RECORDS


@pytest.mark.parametrize("second", ["out.csv", "out.partial.csv", "out.docx"])
def test_a_bad_second_output_is_refused_before_the_work(tmp_path, second):
    records = iter(RECORDS)
    with pytest.raises(UsageError, match=second):
        write(records, [tmp_path / "out.csv", tmp_path / second])
    assert list(records) == RECORDS


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("query", ["site.json", "--limit", "1", "--limit=2"]),
        ("extract", ["p.html", "--session", "a.txt", "--cookies", "b.txt"]),
        ("learn", ["p.html", "-o", "a.json", "--output", "b.json"]),
        ("learn", ["p.html", "--single", "--list"]),
    ],
)
def test_an_option_with_one_value_is_refused_twice(name, arguments):
    with pytest.raises(UsageError, match="is given 2 times"):
        COMMANDS[name].make_context(name, arguments)


def test_lists_and_flags_may_be_repeated():
    arguments = ["site.json", "--key", "a", "--key", "b", "-v", "-v"]
    assert list(COMMANDS["query"].make_context("query", arguments).params["key"]) == ["a", "b"]
