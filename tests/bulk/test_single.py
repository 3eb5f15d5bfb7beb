"""Pages that each show one record."""

import json

import pytest

from deepwell import IncompleteError, Page, extract
from tests.support.casebook import facts, grid, page
from tests.support.crawl import write_warc


def case(number):
    values = {"number": f"C-{number}", "judge": f"Judge {number}", "claim": f"Rent {number}"}
    return values | {"fee": f"£{number}", "appeal": f"A-{number}" if number % 110 == 109 else None}


def markup(number):
    parties = [
        (f"<a href=/p/{number}-{at}>Party {number}-{at}</a>", f"{at} May 2020") for at in range(6)
    ]
    return page(facts(**case(number)) + grid(("Name", "Joined"), parties))


@pytest.fixture
def folder(tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.html").write_text(markup(number), encoding="utf-8")
    return tmp_path


def test_a_late_caption_is_a_column_whatever_the_jobs(tmp_path):
    pages = [(f"https://court.example/{n}", markup(n).encode()) for n in range(120)]
    write_warc(tmp_path / "cases.warc", pages)
    alone, shared = (list(extract(tmp_path / "cases.warc", single=True, jobs=n)) for n in (1, 2))
    assert alone == shared
    assert [record["number"] for record in alone] == [f"C-{n}" for n in range(120)]
    assert [record["appeal"] for record in alone[109:111]] == ["A-109", None]


def test_a_page_that_is_no_record_is_reported():
    pages = [Page(markup(number)) for number in range(3)]
    pages.insert(1, Page(page("<h1>Wartung</h1>"), "down.html"))
    with pytest.raises(IncompleteError, match=r"down\.html is unlike the other pages"):
        list(extract(pages, single=True))
    with pytest.raises(IncompleteError, match="shows no values"):
        list(extract([Page("<p>Nothing")], single=True))


def test_record_pages_that_are_read_as_lists_point_to_single(folder):
    with pytest.raises(IncompleteError, match="Use --single"):
        list(extract(folder))


def test_the_guess_can_be_kept(cli, folder):
    pages = [f"{number}.html" for number in range(3)]
    cli("learn", *pages, "--guess", "--single", "-o", "w.json")
    guessed = cli("extract", *pages, "--single").stdout
    assert json.loads(guessed.splitlines()[2])["judge"] == "Judge 2"
    assert cli("extract", *pages, "--wrapper", "w.json").stdout == guessed
