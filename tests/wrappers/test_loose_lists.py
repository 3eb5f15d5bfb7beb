"""Two examples teach a list that was edited by hand, and a rule that repeats them is refused."""

import json

import pytest
from typer.testing import CliRunner

from deepwell.cli.main import app
from deepwell.errors import LearningError
from deepwell.pages.page import Page
from deepwell.wrappers import Example, Wrapper, learn
from deepwell.wrappers.filters import Filter, Path
from deepwell.wrappers.filters import Test as FilterTest
from deepwell.wrappers.learning.filter_features import FILTERS, description_length

NAMES = ["Ames", "Birch", "Cole", "Dunn", "Ellis", "Frost", "Grant", "Hale", "Irwin", "Jones"]
DAYS = ["May 2, 2023", "June 14, 2023", "July 9, 2023", "August 30, 2023"]
SIZES = [3, 1, 4, 2]


def groups(seed):
    """Return the cases of each day."""
    numbers = iter(range(seed, 100))
    return [
        [
            {"date": day, "no": f"{17 + n % 5}-{101 + 37 * n}", "name": f"State v. {NAMES[n % 10]}"}
            for n, _ in zip(numbers, range(size), strict=False)
        ]
        for day, size in zip(DAYS, SIZES, strict=True)
    ]


def layout(group, *rows, wrappers=("{}",)):
    """Return a function that draws the days. The rows and wrappers take turns."""

    def draw(days):
        parts = []
        for at, cases in enumerate(days):
            lines = (rows[(at + n) // 2 % len(rows)].format(**one) for n, one in enumerate(cases))
            shown = group.format(date=cases[0]["date"], rows="".join(lines))
            parts.append(wrappers[at % len(wrappers)].format(shown))
        intro = "<p>Read the <a href=/rules>rules</a> first.</p>"
        return Page(f"<main>{intro}{''.join(parts)}<p><a href=/old>Archive</a></p></main>")

    return draw


CELLS = "<tr><td>{no}<td><a href=/f>{name}</a><td>{date}"
LAYOUTS = {
    "paragraphs": layout("<p><b>{date}</b></p>{rows}", "<p><a href=/f>{no}</a> {name}</p>"),
    "plain paragraphs": layout("<p>Decided</p>{rows}", "<p>{no} • {name} ({date})</p>"),
    "two paragraphs": layout("{rows}", "<p>{no} ({date})</p><p>{name}</p>"),
    "lines": layout("<p><b>{date}</b>{rows}</p>", "<br><a href=/f>{no}</a> {name}"),
    "lists in other parents": layout(
        "<h3>Cases</h3><ul>{rows}</ul>",
        "<li><a href=/f>{name}</a>, {no} ({date})",
        wrappers=("{}", "<blockquote>{}</blockquote>", "<div><div>{}</div></div>"),
    ),
    "tables in other parents": layout(
        "<table><tr><td><b>No.</b><td><b>Case</b><td><b>Filed</b>{rows}</table>",
        CELLS,
        wrappers=("<div class=current>{}</div>", "<center>{}</center>"),
    ),
    "several in a row": layout(
        "<table><tr><td>{date}<td>{rows}</table>", "<p><a href=/f>{no}</a> <i>{name}</i></p>"
    ),
    "odd cells": layout(
        "<table>{rows}</table>", CELLS, "<tr><th>{no}<td><font>{name}</font><td><p>{date}</p>"
    ),
    "notes in rows": layout("<table>{rows}<tr><td><td><i>Corrected</i><td></table>", CELLS),
    "two kinds of bold": layout(
        "{rows}",
        "<p><strong>{no}</strong> {name} ({date})</p>",
        "<p><b>{no}</b> {name} ({date})</p>",
    ),
    "two kinds of dash": layout(
        "{rows}", "<div>{date} - {name} [{no}]</div>", "<div>{date} – {name} [{no}]</div>"
    ),
}


def flat(days):
    return [case for cases in days for case in cases]


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_first_two_records_teach_the_rest_and_another_page(name):
    draw, taught, other = LAYOUTS[name], groups(0), groups(23)[::-1]
    wrapper = learn([Example(draw(taught), flat(taught)[:2])])
    wrapper = Wrapper.model_validate(json.loads(wrapper.to_json()))
    assert wrapper.extract(draw(taught)) == flat(taught)
    assert wrapper.extract(draw(other)) == flat(other)


def test_a_cell_is_read_whole_though_the_examples_are_one_link():
    cases = flat(groups(0))
    draw = layout("<table>{rows}</table>", CELLS)
    wrapper = learn([Example(draw(groups(0)), cases[:2])])
    split = draw(groups(0)).body.replace(" v. ", "</a> <a href=/f>v. ")
    assert wrapper.extract(Page(split)) == cases


def test_a_second_table_is_read_by_its_own_headings():
    def table(headings, row, cases):
        cells = "".join(row.format(**case) for case in cases)
        return f"<table><tr><th>{'<th>'.join(headings)}{cells}</table>"

    first, _, second, third = groups(0)
    page = Page(
        table(["No.", "Case", "Filed"], CELLS, first)
        + table(["No.", "Filed", "Sanction"], "<tr><td>{no}<td>{date}<td>Reprimand", second)
        + table(["Docket", "Title", "Date"], CELLS, third)
    )
    wanted = first + [case | {"name": None} for case in second] + third
    assert learn([Example(page, first[:2])]).extract(page) == wanted


@pytest.mark.parametrize("taught", [(0, 1), (1, 2), (2, 3), (0, 5)])
def test_a_month_grid_gives_each_meeting_under_its_day(taught):
    meetings = [
        {"day": str(day), "title": f"{NAMES[n]} Board", "time": f"{10 + n}:30"}
        for n, day in enumerate((2, 4, 9, 9, 11, 13, 13, 13))
    ]

    def cell(day):
        event = "<div class=event><a href=/e>{title}</a> <span>{time}</span></div>"
        events = "".join(event.format(**one) for one in meetings if one["day"] == str(day))
        kind = "past" if day < 11 else "today" if day == 11 else "future"
        return f"<td class={kind}><div class=day>{day}</div>{events}"

    weeks = ("<tr>" + "".join(map(cell, range(first, first + 7))) for first in (1, 8))
    page = Page(f"<table>{''.join(weeks)}</table>")
    assert learn([Example(page, [meetings[at] for at in taught])]).extract(page) == meetings


def test_what_singles_out_one_record_is_dear_and_what_many_share_is_free():
    def cost(filter_, support):
        return FILTERS.cost(description_length(filter_, support))

    quote = Filter(Path(), FilterTest("starts_with", "", "Ames "))
    assert cost(quote, 1) > cost(quote, 2) > cost(quote, 3) == 0
    assert cost(Filter(Path(step="p[68]")), 1) > cost(Filter(Path(step="p[2]")), 1) > 0


def pairs_of_paragraphs():
    """Return a page in which nothing but their order tells a case from its summary."""
    cases = [
        {"case": f"{one} against {other}", "summary": f"{other} disputes land with {one}"}
        for one in NAMES
        for other in NAMES[:4]
    ]
    return "".join("<p>{case}</p><p>{summary}</p>".format(**one) for one in cases), cases


def test_a_rule_that_only_repeats_its_examples_asks_for_another():
    html, cases = pairs_of_paragraphs()
    with pytest.raises(LearningError, match=r"only repeats the examples.* another example"):
        learn([Example(Page(html), [cases[14], cases[25]])])


def test_the_command_writes_such_a_wrapper_but_exits_with_3(tmp_path):
    html, cases = pairs_of_paragraphs()
    (tmp_path / "1.html").write_text(html)
    examples, wrapper = tmp_path / "examples.json", tmp_path / "wrapper.json"
    examples.write_text(json.dumps([{"page": "1.html", "records": [cases[14], cases[25]]}]))
    done = CliRunner().invoke(app, ["learn", str(examples), "-o", str(wrapper)])
    assert done.exit_code == 3
    assert "only repeats" in done.stderr
    assert cases[14] in Wrapper.load(wrapper).extract(Page(html))


def test_a_row_is_a_record_however_its_number_is_written():
    def page(numbers):
        rows = (f"<tr><td>{no}<td>State v. {NAMES[at]}" for at, no in enumerate(numbers))
        return Page(f"<table><tr><td><b>Docket</b><td><b>Name</b>{''.join(rows)}</table>")

    examples = [{"no": "17-1", "name": "State v. Ames"}, {"no": "18-22", "name": "State v. Birch"}]
    wrapper = learn([Example(page(["17-1", "18-22", "19-3", "19-40"]), examples)])
    numbers = ["20-5", "S27001", "21-6"]
    assert [record["no"] for record in wrapper.extract(page(numbers))] == numbers


def test_a_link_among_others_is_known_by_its_words():
    def page(*meetings):
        items = (
            f"<li>{day} " + " | ".join(f"<a href=/d/{at}{len(kind)}>{kind}</a>" for kind in kinds)
            for at, (day, kinds) in enumerate(zip(DAYS, meetings, strict=False))
        )
        return Page(f"<ul>{''.join(items)}</ul>")

    both = ["Agenda", "Minutes"]
    examples = [{"date": DAYS[n], "agenda": f"/d/{n}6", "minutes": f"/d/{n}7"} for n in (0, 1)]
    wrapper = learn([Example(page(both, both, both, ["Agenda"]), examples)])
    assert wrapper.extract(page(["Minutes"])) == [
        {"date": DAYS[0], "agenda": None, "minutes": "/d/07"}
    ]


@pytest.mark.parametrize("taught", [("{}",) * 4, ("{}", "{}", "<p>{}</p>", "{}")])
def test_a_columns_links_are_read_in_any_wrapping(taught):
    def page(wrappings):
        rows = (
            f"<tr><td>{day}<td>{wrapping.format(f'<a href=/d/{at}1>PDF</a>')}"
            f"<td>{wrapping.format(f'<a href=/d/{at}2>PDF</a>')}"
            for at, (day, wrapping) in enumerate(zip(DAYS, wrappings, strict=False))
        )
        return Page(f"<table><tr><th>Date<th>Agenda<th>Minutes{''.join(rows)}</table>")

    records = [{"date": day, "minutes": f"/d/{at}2"} for at, day in enumerate(DAYS)]
    wrapper = learn([Example(page(taught), records[:2])])
    other = page(["<p>{}</p>", "{}", "<p><font>{}</font></p>", "<b>{}</b>"])
    assert wrapper.extract(other) == records
