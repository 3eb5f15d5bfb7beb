"""A cell that spans rows counts in each of them, whatever the heading row is made of."""

import pytest

from deepwell.pages.page import Page
from deepwell.wrappers import Example, Lesson, Wrapper, guess, learn

NAMES = ["Ames", "Birch", "Cole", "Dunn", "Ellis", "Frost", "Grant", "Hale"]
BOLD = "<tr><td><b>Date</b><td><b>Number</b><td><b>Case</b>"
TITLED = "<tr><th colspan=3>Opinions<tr><th>Date<th>Number<th>Case"


def table(sizes, heading=BOLD):
    """Return a page whose days have so many cases each, and its records."""
    markup, records = heading, []
    for day, size in enumerate(sizes, 1):
        for at in range(size):
            date, number = f"5/{day}/2023", f"17-{101 + 37 * len(records)}"
            case = f"State v. {NAMES[len(records)]}"
            opening = "" if at else f"<td rowspan={size}>{date}"
            markup += f"<tr>{opening}<td>{number}<td>{case}"
            records.append({"date": date, "number": number, "case": case})
    return Page(f"<table>{markup}</table>"), records


@pytest.mark.parametrize("heading", [BOLD, TITLED])
@pytest.mark.parametrize("sizes", [[2, 1, 3, 1], [1, 1, 1, 1, 1]])
def test_taught_and_guessed_wrappers_repeat_the_cell(heading, sizes):
    page, records = table(sizes, heading)
    other, expected = table([1, 3, 2, 1], heading)
    for wrapper in learn([Example(page, records[:2])]), guess(page):
        stored = Wrapper.model_validate_json(wrapper.to_json())
        assert stored.extract(page) == records
        assert stored.extract(other) == expected


def test_the_nodes_of_a_repeated_cell_are_the_pages_own():
    page, records = table([2, 1, 3, 1])
    found = learn([Example(page, records[:2])]).read(page)
    assert found.nodes[1] == [page.document.select("tr")[2]]
    assert found.field_nodes[1]["date"] == [page.document.select_one("[rowspan]")]


def test_a_wrapper_without_the_key_reads_the_page_as_it_is():
    page, records = table([2, 1, 3, 1])
    date = {"tag": "td", "where": {"attribute": "rowspan"}}
    fields = [{"name": "date", "sources": [date]}]
    wrapper = Wrapper.model_validate({"records": {"tag": "tr"}, "fields": fields})
    assert [one["date"] for one in wrapper.extract(page)] == sorted({r["date"] for r in records})


def test_a_lesson_keeps_the_key():
    page, _ = table([1, 1, 1, 1, 1])
    other, expected = table([1, 3, 2, 1])
    assert Lesson.from_guess(page).wrapper.extract(other) == expected
