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
