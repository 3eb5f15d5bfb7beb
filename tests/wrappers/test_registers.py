"""Layouts of court and council registers: a rule from two rows must hold on another page."""

import pytest

from deepwell import Example, Page, guess, learn

_DAYS = ["Wednesday", "Wednesday", "Thursday", "Monday", "Friday", "Tuesday"]
_PARTIES = [
    "Alder",
    "Birch",
    "Cedar",
    "Dune",
    "Elm",
    "Fern",
    "Gorse",
    "Heath",
    "Ivy",
    "Juniper",
    "Kelp",
    "Larch",
    "Moss",
    "Nettle",
]
_MENU = "<div id=side><ul>{}</ul></div>".format(
    "".join(
        f"<li><a href=/about/{n}>{name} of the court and its offices</a></li>"
        for n, name in enumerate(
            [
                "History",
                "Rules",
                "Forms",
                "Fees",
                "Judges",
                "Calendar",
                "Services",
                "Contacts",
                "Policies",
                "Careers",
            ]
            * 2
        )
    )
)


def cases(start, count, per_day=1):
    return [
        {
            "docket": f"24-CV-{1000 + 37 * n}",
            "name": f"{_PARTIES[n % 14]} v. {_PARTIES[(5 * n + 3) % 14]} Holdings",
            "date": f"March {n // per_day + 1}, 2024",
            "day": _DAYS[n // per_day % 6],
            "n": n,
        }
        for n in range(start, start + count)
    ]


def each(row, before="", after=""):
    return lambda rows: before + "".join(row(one).format(**one) for one in rows) + after


def grouped(heading, row, before="", after=""):
    def draw(rows):
        days = dict.fromkeys(one["date"] for one in rows)
        groups = ([one for one in rows if one["date"] == day] for day in days)
        parts = (heading.format(**g[0]) + "".join(row.format(**one) for one in g) for g in groups)
        return before + "".join(parts) + after

    return draw


LINK = "<a href=/op/{docket}.pdf>{name}</a>"
CELLS = f"<td>{{docket}}</td><td>{LINK}</td><td>{{date}}</td>"
HEAD = "<table><tr><th>Docket<th>Case<th>Filed</tr>"
FLAT = {
    "state class on the first rows": each(
        lambda c: (
            f"<div class='meeting {'upcoming' if c['n'] < 3 else 'past'}'><h4>{LINK}</h4>"
            "<span class=no>{docket}</span> <span class=when>{date}</span></div>"
        ),
        "<div class=meeting><h4>Meetings</h4></div><section>",
        "</section>",
    ),
    "only a state class": each(
        lambda c: f"<tr class={'published' if c['n'] < 3 else 'memo'}>{CELLS}</tr>",
        "<table><tr><td>Docket<td>Case<td>Filed</tr>",
        "</table>",
    ),
    "first rows in bold": each(
        lambda c: (
            f"<tr><td>{{docket}}</td><td><b>{LINK}</b></td><td>{{date}}</td></tr>"
            if c["n"] < 2
            else f"<tr>{CELLS}</tr>"
        ),
        HEAD,
        "</table>",
    ),
    "cells in odd wrappers": each(
        lambda c: "<tr>{}</tr>".format(
            "".join(
                "<td>"
                + ["<p><span>%s</span></p>", "<p><span>%s</span></p>", "%s", "<div>%s</div>"][
                    c["n"] % 4
                ]
                % v
                + "</td>"
                for v in ("{docket}", LINK, "{date}")
            )
        ),
        "<table>",
        "</table>",
    ),
    "first rows in a box": lambda rows: "<div id=list><div class=latest>{}</div>{}</div>".format(
        *(
            each(
                lambda c: (
                    f"<div class=op><h4>{LINK}</h4><p class=no>{{docket}}</p><p class=d>{{date}}</p></div>"
                )
            )(some)
            for some in (rows[:2], rows[2:])
        )
    ),
    "weekday before the date": each(
        lambda c: (
            f"<li>{LINK} <span class=no>{{docket}}</span><p>{{day}}, {{date}} 6:00 PM</p></li>"
        ),
        "<ul>",
        "</ul>",
    ),
    "siblings that start with the date": each(
        lambda c: f"<h4>{{date}}</h4><p>{LINK}</p><p>{{docket}}</p>", "<div>", "</div>"
    ),
    "siblings that start with a plain date": each(
        lambda c: f"<p><b>{{date}}</b></p><p>{{docket}}</p><p>{LINK}</p><hr>", "<div>", "</div>"
    ),
    "repeated headings and a footer": lambda rows: (
        "<table>"
        + "".join(
            "<tr><td><b>Docket</b><td><b>Case</b><td><b>Filed</b></tr>" * (at % 4 == 0)
            + f"<tr>{CELLS}</tr>".format(**one)
            for at, one in enumerate(rows)
        )
        + "<tr><td colspan=3>Last updated today. <a href=/>Home</a></tr></table>"
    ),
    "a footer like the headings": each(
        lambda c: f"<tr>{CELLS}</tr>",
        "<table><thead><tr><td>Docket<td>Case<td>Filed</tr></thead><tbody>",
        "</tbody><tfoot><tr><td>Docket<td>Case<td>Filed</tr></tfoot></table>",
    ),
}
GROUPED = {
    "date in a heading row": grouped(
        "<tr><td colspan=2><b>{date}</b></td></tr>",
        f"<tr><td>{{docket}}</td><td>{LINK}</td></tr>",
        "<table>",
        "</table>",
    ),
    "date in a heading row of full width": grouped(
        "<tr><td><b>{date}</b></td><td></td></tr>",
        f"<tr><td>{{docket}}</td><td>{LINK}</td></tr>",
        "<table><tr><th>Docket<th>Case</tr>",
        "</table>",
    ),
    "date within a heading": grouped(
        "</ul><h3>Opinions of {day}, {date}</h3><ul>",
        f"<li><span>{{docket}}</span> {LINK}</li>",
        "<ul>",
        "</ul>",
    ),
    "date as a table's first row": grouped(
        "</table><table><tr><th colspan=2>{date}</tr><tr><th>Docket<th>Case</tr>",
        f"<tr><td>{{docket}}</td><td>{LINK}</td></tr>",
        "<table>",
        "</table>",
    ),
    "date over records of several paragraphs": grouped(
        "<h3>{date}</h3>",
        f"<p><strong>{LINK}</strong><br>{{docket}}</p><p>Heard on a {{day}}.</p><hr>",
        "<div>",
        "</div>",
    ),
    "date as a paragraph": grouped(
        "<p><strong>{date}</strong></p>",
        f"<p><span>{{docket}}</span> {LINK}</p>",
        "<div>",
        "</div>",
    ),
}
LAYOUTS = FLAT | GROUPED


def register(layout, start, count):
    rows = cases(start, count, 3 if layout in GROUPED else 1)
    page = Page(f"<h1>Court of Appeal</h1>{_MENU}<div id=main>{LAYOUTS[layout](rows)}</div>")
    return page, [{name: one[name] for name in ("date", "docket", "name")} for one in rows]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_two_examples_teach_every_row(layout):
    first, other = register(layout, 0, 9), register(layout, 9, 12)
    wrapper = learn([Example(first[0], first[1][:2])])
    for page, records in first, other:
        assert wrapper.extract(page) == records


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_guess_has_every_value_in_its_row(layout):
    first, other = register(layout, 0, 9), register(layout, 9, 12)
    wrapper = guess(first[0])
    for page, records in first, other:
        found = wrapper.extract(page)
        assert len(found) == len(records)
        for ours, theirs in zip(found, records, strict=True):
            assert all(value in str(ours) for value in theirs.values())


def guessed(markup, count=7):
    rows = cases(0, count)
    page = Page(f"<h1>Court of Appeal</h1>{_MENU}<div id=main>{markup(rows)}</div>")
    return guess(page).extract(page), rows


def has_column(found, values):
    return any([record[name] for record in found] == values for name in found[0])


def test_examples_from_two_groups_make_the_date_a_heading():
    rows = cases(2, 10, 3)
    page = Page(GROUPED["date in a heading row"](rows))
    records = [{name: one[name] for name in ("date", "docket", "name")} for one in rows]
    assert learn([Example(page, records[:2])]).extract(page) == records


@pytest.mark.parametrize(
    "line",
    [
        "<li><b>{}:</b> {}</li>",
        "<div class=field><div class=field__label>{}</div><div class=field__item>{}</div></div>",
    ],
)
def test_captioned_lines_are_columns_though_some_records_lack_one(line):
    def card(case):
        judge = line.format("Judge", "Judge {day}") * (case["n"] % 3 > 0)
        lines = line.format("Docket", "{docket}") + judge + line.format("Filed", "{date}")
        return f"<article><h3>{LINK}</h3><ul>{lines}</ul></article>"

    found, rows = guessed(each(card))
    assert [(one["docket"], one["filed"]) for one in found] == [
        (one["docket"], one["date"]) for one in rows
    ]


@pytest.mark.parametrize(
    "cell", ["<b>{docket}</b><br>{name}", "<h4>{docket}</h4><p><a href=/{n}>{name}</a></p>"]
)
def test_the_unlike_parts_of_a_cell_are_columns(cell):
    table = each(
        lambda _: f"<tr><td>{{date}}<td>{cell}", "<table><tr><th>Filed<th>Case", "</table>"
    )
    found, rows = guessed(table)
    assert all(has_column(found, [one[name] for one in rows]) for name in ("docket", "name"))


def test_a_record_is_not_taken_for_its_most_regular_part():
    def result(case):
        text = "".join(f"<p>Paragraph {n} of the summary.</p>" for n in range(1 + 3 * case["n"]))
        facts = "<span class=no>{docket}</span> <time>{date}</time> <a href=/day/{n}>{day}</a>"
        return (
            f"<div class=result><h3>{LINK}</h3><div class=meta>{facts}</div><div>{text}</div></div>"
        )

    found, rows = guessed(each(result))
    assert [one["title"] for one in found] == [one["name"] for one in rows]
    assert len(found[0]) < 8


def test_a_row_with_fewer_cells_is_still_a_record():
    head = "<table><tr><th>Date<th>Type<th>Agenda"
    row = "<tr><td>{date}<td>{day}<td><a href=/{n}.pdf>Agenda</a>"
    first = Page(each(lambda _: row, head)(cases(0, 5)))
    later = Page(head + row.format(**cases(7, 1)[0]) + "<tr><td>May 1, 2024<td colspan=2>Cancelled")
    examples = [{"date": one["date"], "type": one["day"]} for one in cases(0, 2)]
    assert learn([Example(first, examples)]).extract(later)[1]["type"] == "Cancelled"
