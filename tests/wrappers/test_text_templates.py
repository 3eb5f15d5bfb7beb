"""A column's texts are divided where they share a template, and no text is lost."""

import random
import re

import pytest

from deepwell import Lesson, Page, Wrapper, describe, guess
from deepwell.pages.visible import VisiblePage
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.repair.relearning import relearn
from deepwell.sites.routes.reading.records import read
from deepwell.wrappers.values.templates import divide

NAMES = [
    "Ames v. Birch",
    "Cole, Inc. v. Dunn",
    "In re Eaton",
    "Frey (No. 2) v. Gault",
    "Hale v. Ivy",
]
COURTS = ["Adams County", "Boone County", "Adams County", "Clay District", "Dale County"]
ROWS = [
    {
        "name": name,
        "court": court,
        "docket": f"17-{196 + n}",
        "citation": f"2023 AB {n + 1}",
        "date": f"Feb {23 - n}, 2018",
        "time": f"{n + 5}:30 p.m.",
        "status": ("Published", "Unpublished")[n % 2],
    }
    for n, (name, court) in enumerate(zip(NAMES, COURTS, strict=True))
]


def table(cells, heading="Case"):
    rows = "".join(f"<tr><td>{cell}<td>Clerk {n}" for n, cell in enumerate(cells))
    return Page(f"<table><tr><th>{heading}<th>Clerk{rows}</table>")


def cards(cells):
    item = "<li class=result><h3><a href=/{0}>Matter {0}</a></h3><p>{1}</p>"
    return Page(f"<ul class=results>{''.join(item.format(*one) for one in enumerate(cells))}</ul>")


def parts(wrapper, page):
    others = ("clerk", "title", "link")
    return [{k: v for k, v in one.items() if k not in others} for one in wrapper.extract(page)]


DIVIDED = [
    (table, "{docket} • {name}", {"case": "docket", "case_details": "name"}),
    (
        table,
        "{citation}, {date}, {name}",
        {"case": "citation", "date": "date", "case_details": "name"},
    ),
    (
        table,
        "{name}, ({docket} - {status})",
        {"case": "name", "reference": "docket", "status": "status"},
    ),
    (table, "{name}<br>{court}", {"case": "name", "case_details": "court"}),
    (
        table,
        "{name}<br>Docket: {docket}<br>Lower court: {court}",
        {"case": "name", "docket": "docket", "lower_court": "court"},
    ),
    (cards, "Filed {date}", {"filed": "date"}),
    (cards, "{date} | {time} | {status}", {"date": "date", "time": "time", "status": "status"}),
]


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize(("draw", "cell", "columns"), DIVIDED)
def test_parts_are_the_same_columns_for_one_row_as_for_many(draw, cell, columns, count):
    cells = [cell.format(**row) for row in ROWS]
    wrapper = Wrapper.model_validate_json(guess(draw(cells[:count])).to_json())
    wanted = [{name: row[key] for name, key in columns.items()} for row in ROWS]
    assert parts(wrapper, draw(cells)) == wanted


@pytest.mark.parametrize(
    "cells",
    [
        ["Tuesday, March 5, 2024, 6:00 PM", "Monday, April 1, 2024, 9:30 AM"],
        ["9:00 - 11:30 a.m.", "1:00 - 2:00 p.m."],
        ["Ames, John", "Birch, Mary K.", "Cole, Lee"],
        ["12 Mill Street<br>Orem, UT 84057", "4 Lake Road<br>Provo, UT 84601<br>USA"],
        ["Dune: Messiah", "Dune: Chapterhouse", "Dune: Heretics"],
        ["tax | land", "land | water", "water | tax"],
        ["17-196<br>17-197", "18-200<br>18-201"],
        ["Ames<br>v.<br>Birch", "Cole<br>v.<br>Dunn"],
        ["(801) 555-0100", "(801) 555-0199"],
    ],
)
def test_one_value_stays_whole(cells):
    page = table(cells)
    assert parts(guess(page), page) == [{"case": cell.replace("<br>", "\n")} for cell in cells]


def test_a_text_that_may_be_one_value_stays_beside_its_parts():
    page = table([f"{row['date']} {row['court']}" for row in ROWS], "Hearing")
    assert parts(guess(page), page)[1] == {
        "hearing": "Feb 22, 2018 Boone County",
        "date": "Feb 22, 2018",
        "hearing_details": "Boone County",
    }


@pytest.mark.parametrize(
    ("template", "text", "values"),
    [
        ("{code} • {text}", "Ames v. Birch", ("", "Ames v. Birch")),
        ("{code} • {text}", "17-1, 17-2 • Ames • Birch", ("17-1, 17-2", "Ames • Birch")),
        ("{code}, {date}, {text}", "2023 AB 1, Ames, Inc.", ("2023 AB 1", "", "Ames, Inc.")),
        ("{text}, ({code} - {text})", "Ames - Birch (No. 2)", ("Ames - Birch (No. 2)", "", "")),
        ("{text}\n{text}", "Ames\nv.\nBirch\nClay\nDale", ("Ames\nv.\nBirch", "Clay\nDale")),
        ("{text}\nJudge: {text}\nFiled: {date}", "Ames\nFiled: soon", ("Ames", "", "soon")),
        ("{date} | {time}", "Cancelled", ("Cancelled", "")),
        ("Filed {date}", "Argued May 3, 2020", ("Argued May 3, 2020",)),
    ],
)
def test_a_text_that_does_not_fit_puts_no_value_in_another_slot(template, text, values):
    assert divide(template, text) == values


def test_no_word_is_lost_whatever_the_text():
    generator = random.Random(1)
    words = [*ROWS[0].values(), "Judge:", "Filed", "(", ")", "é", "7", "[x]"]
    signs = [" ", ", ", " - ", " • ", "\n", " (", ": "]
    slots = ["{text}", "{code}", "{date}", "{time}", "Judge: {text}", "Filed {date}"]

    def joined(pieces):
        chosen = generator.choices(pieces, k=generator.randint(1, 5))
        return chosen[0] + "".join(generator.choice(signs) + piece for piece in chosen[1:])

    def kept(text):
        return [word for word in re.findall(r"\w+", text) if word not in ("Judge", "Filed")]

    for _ in range(2000):
        template, text = joined(slots), joined(words)
        assert kept(" ".join(divide(template, text))) == kept(text), (template, text)


def test_a_template_is_described_and_a_bad_one_is_refused():
    wrapper = guess(table([f"{row['docket']} • {row['name']}" for row in ROWS]))
    assert 'the first part of "{code} • {text}"' in describe(wrapper)[1].english
    with pytest.raises(ValueError, match="a template's slots are"):
        Wrapper.model_validate_json(wrapper.to_json().replace("{code}", "{docket}"))


@pytest.mark.parametrize(
    ("template", "text", "values"),
    [
        ("{date} | {text} | {text}", "Today | Parks | Ames", ("Today", "Parks", "Ames")),
        ("{code} ({text})", "5512 (Active)", ("5512", "Active")),
        ("{text} ({date})", "Dune (paperback)", ("Dune (paperback)", "")),
    ],
)
def test_a_value_of_an_unknown_shape_keeps_its_place_between_the_signs(template, text, values):
    assert divide(template, text) == values


def test_a_caption_that_repeats_the_heading_gives_no_second_column():
    page = table([f"Filed {row['date']}" for row in ROWS], "Filed")
    assert parts(guess(page), page) == [{"filed": row["date"]} for row in ROWS]


def test_a_line_after_a_link_is_not_named_as_a_title():
    page = table([f"<a href=/{row['docket']}>{row['name']}</a><br>{row['court']}" for row in ROWS])
    assert parts(guess(page), page)[0] == {"case": NAMES[0], "case_details": COURTS[0]}


@pytest.mark.parametrize("argued", [(), (0, 2), (3,)])
@pytest.mark.parametrize("title", ["<a href=/{docket}>{name}</a>", "<b>{name}</b>"])
def test_a_captioned_line_is_found_wherever_it_stands(title, argued):
    def listing(argued):
        items = ""
        for n, row in enumerate(ROWS):
            lines = [title, "Docket: {docket}", "Decided: {date}"]
            if n in argued:
                lines.insert(2, "Argued: Jan 5, 2018")
            items += "<li>" + "<br>".join(lines).format(**row)
        return Page(f"<ul class=results>{items}</ul>")

    wrapper = guess(listing(argued))
    for page in listing(argued), listing((1, 4)):
        assert [one["decided"] for one in wrapper.extract(page)] == [row["date"] for row in ROWS]
    assert str(wrapper.extract(listing(argued))).count("Jan 5, 2018") == len(argued)


def test_a_correction_of_a_part_on_a_second_line_is_learned():
    page = table([f"{row['name']}<br>{row['court']}" for row in ROWS])
    lesson = Lesson.from_guess(page)
    lesson.add("case_details", page.document.select("td")[2], part="Boone")
    assert lesson.wrapper.extract(page)[1]["case_details"] == "Boone"


def test_a_repaired_wrapper_still_has_its_template():
    cells = [f"{row['citation']}, {row['date']}, {row['name']}" for row in ROWS]
    old = guess(table(cells))
    profile = profile_of(read(VisiblePage(table(cells)), old))
    repaired = relearn(old, profile, table(cells, "CASE")).wrapper
    assert parts(repaired, table(["2023 AB 9, Ames v. Ivy"], "CASE")) == [
        {"case": "2023 AB 9", "date": None, "case_details": "Ames v. Ivy"}
    ]
