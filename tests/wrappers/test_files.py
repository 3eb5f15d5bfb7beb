"""Wrapper and examples files, and the commands that read them."""

import json

import pytest

from deepwell.errors import FileError
from deepwell.wrappers import Wrapper, learn
from tests.wrappers.books import BOOKS, CARDS, taught


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "1.html").write_text(CARDS(BOOKS).body)
    return tmp_path


def with_rule(rule):
    return json.dumps({"fields": [{"name": "a", "sources": [{"where": rule}]}]})


def test_a_wrapper_survives_its_file(tmp_path):
    wrapper = taught(CARDS(BOOKS), *BOOKS[:2], types={"year": "integer"})
    wrapper.save(tmp_path / "w.json")
    assert Wrapper.load(tmp_path / "w.json") == wrapper
    assert json.loads((tmp_path / "w.json").read_text())["version"] == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"fields": [}', "line 1, column 13"),
        ('{"version": 2, "fields": []}', "version"),
        (with_rule({"all": [{}, {"up": "a[@x]"}]}), r"fields\[0\].sources\[0\].where.all\[1\].up"),
        (with_rule({"xpath": "//a"}), r"where.xpath: no such key"),
        (with_rule({"attribute": "a] | //*[b"}), r"where.attribute"),
        (with_rule({"value": "x"}), "needs an 'attribute'"),
        (with_rule(json.loads('{"none": [' * 40 + "{}" + "]}" * 40)), "nested more than"),
        ("[" * 100_000, "nested more than"),
        ("[]", "not a wrapper"),
    ],
    ids=range(9),
)
def test_a_bad_wrapper_file_points_at_the_place(tmp_path, text, message):
    (tmp_path / "w.json").write_text(text)
    with pytest.raises(FileError, match=message):
        Wrapper.load(tmp_path / "w.json")


@pytest.mark.parametrize(
    "data",
    [
        b"page,title,author,year\n1.html,Dune,Frank Herbert,1965\n1.html,Emma,Jane Austen,1815\n",
        b"\xef\xbb\xbfBooks;;;\r\n\r\nPage;title;author;year\r\n1.html;Dune;Frank Herbert;1965\r\n;;;\r\n;Emma;Jane Austen;1815",
        'title\tauthor\tyear\t_source\n"Middlemarch, Vol. 1"\tGeorge Eliot\t1871\t1.html\n'.encode(
            "utf-16"
        ),
        "sep=;\npage;title;author;year\n1.html;Dune;Frank\xa0Herbert;1965\n".encode("cp1252"),
    ],
    ids=["clean", "semicolons and a title", "utf-16 and tabs", "windows"],
)
def test_examples_from_a_spreadsheet(folder, data):
    (folder / "e.csv").write_bytes(data)
    assert learn(folder / "e.csv").extract(CARDS(BOOKS)) == BOOKS


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("e.json", '[{"page": "1.html"}]', r"\[0\] has no list of records"),
        ("e.json", '[{"page": "1.html", "records": [{"a": true}]}]', r"records\[0\].a is not text"),
        ("e.csv", "title,year\nDune,1965\n", "which page"),
        ("e.csv", "page,title\n1.html,Middlemarch, Vol. 1\n", "line 2 has a value in a column"),
        ("e.csv", "", "row of field names"),
    ],
)
def test_a_bad_examples_file_names_the_cause(folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(FileError, match=message):
        learn(folder / name)


def test_learn_from_the_command_line_then_show(cli, folder):
    pairs = ["title=Dune", "year=1965", "title=Emma", "year=1815"]
    done = cli("learn", "1.html", *pairs, "--type", "year=integer", "-o", "w.json")
    assert "finds 9 records" in done.stderr
    assert Wrapper.load(folder / "w.json").extract(CARDS(BOOKS))[2] == {
        "title": "Ulysses",
        "year": 1922,
    }
    assert "; a position would cost" in cli("show", "w.json", "--why").stdout
    shown = cli("show", "w.json", "--xpath").stdout.splitlines()
    assert shown[4] == 'year      The text of the <p> that has the class "year"; as an integer.'
    assert len(CARDS(BOOKS).document.xpath(shown[5].strip())) == len(BOOKS)


def test_a_guess_is_saved_like_any_wrapper(cli, folder):
    printed = cli("learn", "1.html", "--guess").stdout
    assert Wrapper.model_validate_json(printed).field_names == ["title", "author", "year", "link"]


def test_a_failure_leaves_the_old_wrapper(cli, folder):
    (folder / "w.json").write_text("old")
    done = cli("learn", "1.html", "title=Dnue", "-o", "w.json")
    assert (done.returncode, (folder / "w.json").read_text()) == (1, "old")
    assert "closest text is 'Dune'" in done.stderr
