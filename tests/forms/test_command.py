import json
import struct

import pytest

from deepwell.forms import explain_forms, picture_forms
from deepwell.pages.page import Page

BOOKS = """<form action=/find>Author <input name=au>
    <input type=radio name=mode value=x> exact name <input type=radio name=mode value=s> starts with
    <p>Format <select name=f><option value="">[red]any\x1b[2J<option>Paper</select></form>"""


@pytest.fixture(autouse=True)
def books(tmp_path):
    (tmp_path / "books.html").write_text(BOOKS)


def test_the_table_shows_a_sites_text_as_text(cli):
    done = cli("forms", "books.html")
    assert done.returncode == 0
    assert "author" in done.stdout and "operators: exact name, starts with" in done.stdout
    assert "[red]any" in done.stdout and "\x1b" not in done.stdout


def test_json_with_a_picture_and_an_explanation(cli, tmp_path):
    done = cli("forms", "books.html", "--json", "--explain", "--picture", "out.png")
    line = json.loads(done.stdout)
    assert line["source"] == "books.html"
    assert line["forms"][0]["conditions"][0] == {
        "key": "author",
        "attribute": "Author",
        "role": "keyword",
        "operators": [
            {"label": "exact name", "control": "mode", "value": "x"},
            {"label": "starts with", "control": "mode", "value": "s"},
        ],
        "scopes": [],
        "domain": {"kind": "text", "controls": ["au"]},
    }
    assert "a toggle takes its best-placed text" in done.stderr
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


def test_a_bad_page_among_many_is_reported_and_passed_over(cli):
    done = cli("forms", "gone.html", "books.html", "--json")
    assert (done.returncode, len(done.stdout.splitlines())) == (3, 1)
    assert "gone.html" in done.stderr
    assert cli("forms", "gone.html", "lost.html").returncode == 1


def test_a_picture_is_of_one_page(cli):
    assert cli("forms", "books.html", "books.html", "--picture", "out.png").returncode == 2


def test_the_picture_is_cropped_to_the_form(web):
    png = picture_forms(Page(f"<p style='height:3000px'></p>{BOOKS}"), web=web)
    _, height = struct.unpack(">II", png[16:24])
    assert 40 < height < 300


def test_the_explanation_names_each_pattern(web):
    text = explain_forms(Page(BOOKS), web=web)
    assert text.startswith("Form 1 (search)")
    assert "CP (operator)" in text and "(caption left)" in text
