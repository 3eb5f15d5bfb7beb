"""A cell that lacks one of its parts leaves the others in their own columns."""

import pytest

from deepwell import Page, guess
from tests.wrappers.test_shown_values import column

NAMES = ["Ames", "Birch", "Cole", "Dunn", "Eads", "Fox", "Gray", "Hill", "Ives", "Judd"]
COURTS = ["Supreme Court", "Court of Appeal", "High Court", "Tax Court", "Family Court"] * 2
JUDGES = ["Elm", "Oak", "Ash", "Yew", "Fir", "Box", "Bay", "Fig", "Gum", "Lime"]


def docket(cells):
    rows = (f"<tr><td><a href=/c/{n}>A-{n}7</a><td>{cell}" for n, cell in enumerate(cells))
    return Page(f"<table><tr><th>Number<th>Case{''.join(rows)}</table>")


def cases():
    return [
        {"case": name, "court": court, "judge": judge}
        for name, court, judge in zip(NAMES, COURTS, JUDGES, strict=True)
    ]


def marked_up(case, line="<div class={}>{}</div>"):
    return "".join(line.format(name, value) for name, value in case.items() if value)


def bare_lines(last):
    """Return a page whose third cell lacks its middle line."""
    lines = [[NAMES[n], COURTS[n], last.format(n)] for n in range(len(NAMES))]
    del lines[2][1]
    return docket(map("<br>".join, lines))


@pytest.mark.parametrize("line", ["<div class={}>{}</div>", "<span class={}>{}</span><br>"])
@pytest.mark.parametrize("lacking", [["case"], ["court"], ["judge"], ["case", "court", "judge"]])
def test_a_missing_element_is_null_and_moves_no_other(line, lacking):
    wanted = cases()
    full = docket(marked_up(case, line) for case in wanted)
    for case, name in zip(wanted[2:], lacking, strict=False):
        case[name] = None
    page = docket(marked_up(case, line) for case in wanted)
    for guessed_from in page, full:
        records = guess(guessed_from).extract(page)
        assert [{name: one[name] for name in wanted[0]} for one in records] == wanted


@pytest.mark.parametrize("odd", ["Sealed", "{} Sealed", "{}<p>Sealed</p>"])
def test_text_that_fits_no_part_stays_in_the_whole_cell(odd):
    wanted = cases()
    wanted[4]["court"] = None
    cells = list(map(marked_up, wanted))
    cells[2] = odd.format(cells[2])
    page = docket(cells)
    records = guess(page).extract(page)
    assert records[2]["case"].endswith("Sealed")
    assert (records[4]["court"], records[4]["judge"]) == (None, "Fir")


@pytest.mark.parametrize("date", ["1{} March 2024", "<i>1{} March 2024</i>"])
def test_a_date_keeps_its_column_after_a_missing_line(date):
    page = bare_lines(date)
    record = guess(page).extract(page)[2]
    assert (record["case"], record["case_details"]) == ("Cole", None)
    assert record["date"] == "12 March 2024"


@pytest.mark.parametrize("last", ["$1{}0.00", "201{}", "clerk{}@example.org"])
def test_lines_stay_together_if_a_missing_one_would_move_another_kind_of_value(last):
    page = bare_lines(last)
    assert column(guess(page), page, "case")[2] == f"Cole\n{last.format(2)}"


def test_a_hidden_block_of_data_gives_no_columns():
    def cell(case):
        data = marked_up({key: f"{value} as the editor keeps it" for key, value in case.items()})
        return f"<strong>{case['case']}</strong><div class=hidden>{data}</div>"

    page = docket(map(cell, cases()))
    records = guess(page).extract(page)
    assert [record["case"] for record in records] == NAMES
    assert "editor" not in str(records)
