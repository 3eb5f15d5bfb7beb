"""A guess has one column for each value, none for controls, and every link to a document."""

import pytest

from deepwell import Lesson, Page, Wrapper, guess
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.reading.records import read
from deepwell.sites.routes.reading.unread import UnreadText, common_unread_markup
from tests.wrappers.test_shown_values import FIRMS, TOWNS, cards, column, table


def grid(headings, row, count=6):
    cells = "".join(f"<th>{heading}" for heading in headings)
    rows = (f"<tr>{row.format(n=n, **firm)}" for n, firm in enumerate(FIRMS[:count], 1))
    return Page(f"<table><tr>{cells}{''.join(rows)}</table>")


@pytest.mark.parametrize(
    "hidden",
    [
        "<span class=key{}>00{{n}}</span>",
        "<i{}>00{{n}}</i>",
        "<div class=data{}><p>{{n}}</p></div>",
    ],
)
def test_what_the_browser_hid_is_left_out_of_a_page_that_comes_without_it(hidden):
    snapshot = table("<b>{town}</b>" + hidden.format(" deepwell-css=hidden"))
    wrapper = Wrapper.model_validate_json(guess(snapshot).to_json())
    assert wrapper.field_names == ["name", "town", "link"]
    assert column(wrapper, table("<b>{town}</b>" + hidden.format("")), "town") == TOWNS


@pytest.mark.parametrize(
    "controls",
    [
        " [<a href=/{n}.pdf>PDF</a>]",
        " - <a href=/f/{n}>Read more</a>",
        "<div><a href=/e/{n}>Edit</a> | <button>Pin</button> | <a href=/b/{n}>Bin</a></div>",
    ],
)
def test_the_controls_beside_a_value_are_no_part_of_it(controls):
    page = table("{town}" + controls)
    assert column(guess(page), page, "town") == TOWNS


@pytest.mark.parametrize("count", [1, 6])
def test_columns_of_controls_are_dropped_and_the_records_link_stays(count):
    row = (
        "<td><label class=sr-only>Pick {name}</label><input type=checkbox><td><a href=#>Kopiuj</a>"
        "<td><a href=/f/{n}>View</a><td>{name}<td>{town}<td><button>Delete</button>"
    )
    page = grid(["", "", "", "Name", "Town", "Actions"], row, count)
    assert guess(page).extract(page)[0] == FIRMS[0] | {"link": "/f/1"}


def test_a_linked_value_that_all_rows_share_stays():
    page = table("<a href=/history/{n}>Open</a>", "Status")
    assert column(guess(page), page, "status") == ["Open"] * 6


@pytest.mark.parametrize(
    ("heading", "is_kept"),
    [("Row", False), ("", False), ("#", True), ("Id", True)],
)
def test_row_numbers_are_dropped_and_ids_are_not(heading, is_kept):
    page = grid([heading, "Name", "Town"], "<td>{n}<td><a href=/f/{town}>{name}</a><td>{town}")
    assert ("1" in guess(page).extract(page)[0].values()) == is_kept


def test_a_link_that_repeats_its_heading_gives_its_address():
    row = "<td>{name}<td><a href=/a?id={n}>Agenda</a><td><a href=/{n}.pdf><img src=p.gif></a>"
    headings = ["Name", "Agenda", "Report"]
    wrapper = guess(grid(headings, row))
    first = wrapper.extract(grid(headings, row))[0]
    assert (first["agenda"], first["report"]) == ("/a?id=1", "/1.pdf")
    later = grid(headings, "<td>{name}<td>Not yet<td>")
    assert column(wrapper, later, "agenda")[0] == "Not yet"


def test_each_kind_of_document_has_a_column_and_a_new_kind_is_kept():
    links = "<p><a href=/{n}.pdf>Opinion</a> <a href=/d{n}.pdf>Dissent</a></p>"
    wrapper = guess(cards(links))
    button = "<button onclick=\"window.open('/x{n}.doc')\">Annex</button>"
    found = wrapper.extract(cards("<p><a href=/d{n}.pdf>Dissent</a></p>" + button))[2]
    assert (found["opinion"], found["dissent"]) == (None, "/d2.pdf")
    assert found["documents"] == ["/d2.pdf", "/x2.doc"]


def test_a_row_that_opens_by_script_has_a_link():
    rows = (f"<tr onclick=\"location='/f/{n}'\"><td>{name}<td>{n}0" for n, name in enumerate(TOWNS))
    page = Page(f"<table><tr><th>Town<th>Fee{''.join(rows)}</table>")
    assert column(guess(page), page, "link")[:2] == ["/f/0", "/f/1"]


def test_a_grid_takes_its_names_from_a_heading_row_in_a_table():
    head = "<table><tr role=row><th role=columnheader>Name<th role=columnheader>Town</table>"
    row = "<div role=row><div role=gridcell>{name}</div><div role=gridcell>{town}</div></div>"
    page = Page(f"<div role=grid>{head}{''.join(row.format(**firm) for firm in FIRMS)}</div>")
    assert guess(page).extract(page) == FIRMS


def test_a_date_in_a_labelled_link_and_two_tags_are_one_column_each():
    tag = "<span class=tag><a href=/t/{0}>{0}</a></span>"
    date = "<a href=/p/{n}><span class=postdate>2024-01-1{n} ·</span> permalink</a>"
    page = cards(f"<p>{tag.format('{town}')} {tag.format('firm')}</p><div>{date}</div>")
    assert guess(page).extract(page)[1] == {
        "title": "Bay Dairy",
        "tags": ["Rome", "firm"],
        "date": "2024-01-11",
        "link": "/f/1",
    }


def test_text_that_the_browser_hid_is_not_unread_unless_a_browser_shows_it():
    def rows(mark, *, in_browser):
        page = cards(f"<p class=town>{{town}}</p><p class=lock{mark}>Locked by user {{n}}</p>")
        hidden = frozenset(page.document.select("[deepwell-css]"))
        return VisiblePage(page, hidden if in_browser else None)

    first = rows(" deepwell-css=hidden", in_browser=True)
    wrapper = guess(first.page)
    unread = UnreadText(common_unread_markup(read(first, wrapper)))
    assert unread.first_in(read(rows("", in_browser=True), wrapper)) == "Locked by user 0"
    assert unread.first_in(read(rows("", in_browser=False), wrapper)) is None


def test_a_view_link_stays_where_another_link_is_the_main_one():
    row = "<td><a href=/owner/{n}>{name}</a><td>{town}<td><a href=/file/{n}>View</a>"
    page = grid(["Name", "Town", ""], row)
    assert guess(page).extract(page)[0] == FIRMS[0] | {"view": "/file/1", "link": "/owner/1"}


@pytest.mark.parametrize("heading", ["", "Record", "Details", "Agenda"])
def test_the_linked_value_of_a_lone_row_is_no_control(heading):
    page = grid([heading, "Town"], "<td><a href=/f/{n}>{name}</a><td>{town}", count=1)
    assert "Ash Mill" in guess(page).extract(page)[0].values()


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<a href=/{n}.pdf>Minutes</a>", "Minutes"),
        ("<form><input type=hidden value={n}><button>{town}</button></form><br>", "Oslo"),
        ("<div><a href=/m/{n}>Board</a> <a href=/{n}.pdf>PDF</a></div>", "Board"),
    ],
)
def test_a_control_that_says_something_is_a_value(cell, value):
    page = table(cell, "Type")
    assert column(guess(page), page, "type")[0].startswith(value)


def listing(row):
    items = (f"<li>{row.format(n=n, **firm)}" for n, firm in enumerate(FIRMS[:3]))
    return Page(f"<ul class=results>{''.join(items)}</ul>")


def test_a_link_with_words_of_its_own_is_a_value_under_action():
    page = grid(["Name", "Action"], "<td>{name}<td><a href=/vote/{n}>Adopted</a>")
    assert set(column(guess(page), page, "action")) == {"Adopted"}


def test_no_rule_rests_on_the_words_with_which_this_pages_titles_start():
    row = "<h3><a href=/f/{n}>{name}</a></h3><div class=info>{town}</div>"
    wrapper = guess(listing(row.replace("{name}", "Notice: {name}")))
    assert wrapper.extract(listing(row)) == guess(listing(row)).extract(listing(row))


def test_the_label_of_a_kind_of_document_is_no_column_of_text():
    row = "<h3>{name}</h3><a href=/o{n}.pdf>Opinion</a> "
    page = Page(
        listing(row + "<a href=/d{n}.pdf>Dissent</a>").body.replace("</ul>", "<li>")
        + row.format(n=9, name="Elm Ltd")
    )
    assert guess(page).field_names == ["title", "opinion", "dissent", "documents"]


def test_a_selection_in_a_lesson_still_leaves_the_controls_out():
    page = grid(["Name", "Town"], "<td>{name}<td>{town} <a href=/e/{n}>Edit</a>")
    lesson = Lesson.from_guess(page)
    lesson.select("town", page.document.select("td:nth-child(2)")[:3])
    assert column(lesson.wrapper, page, "town")[:3] == TOWNS[:3]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("<a href=/9.pdf>Agenda</a> Cancelled", "Agenda Cancelled"),
        ("<a href=/9.pdf>Notice of cancellation</a>", "Notice of cancellation"),
        ("<a href=/9.pdf>AGENDA (2 MB)</a>", "/9.pdf"),
    ],
)
def test_a_cell_that_says_more_than_the_other_links_keeps_its_words(cell, value):
    plain = table("<a href=/{n}.pdf>Agenda</a>", "Agenda")
    page = Page(plain.body.replace("<a href=/2.pdf>Agenda</a>", cell))
    for guessed_from in plain, page:
        found = Wrapper.model_validate_json(guess(guessed_from).to_json()).extract(page)
        assert [one["agenda"] for one in found[1:3]] == ["/1.pdf", value]
        assert found[2]["documents"] == ["/9.pdf"]


def test_no_rule_takes_a_value_that_all_rows_share_for_a_caption():
    def draw(date):
        facts = (date, "0 Parameters", "{town}")
        return cards("".join(f"<div><i></i><div class=label>{fact}</div></div>" for fact in facts))

    wrapper = guess(draw("2024/01/02 01:34 PM"))
    assert column(wrapper, draw("2024/03/04 09:10 AM"), "parameters") == ["0 Parameters"] * 6


@pytest.mark.parametrize(
    "control",
    [
        "<p><input type=checkbox id=c{n}><label for=c{n}><span>Porównaj</span></label></p>",
        "<p><label><input type=checkbox> Compare</label></p>",
        "<p><a href=#>1 of 3 stars</a> <a href=#>2 of 3 stars</a> <a href=#>3 of 3 stars</a></p>",
    ],
)
def test_a_text_that_recurs_on_a_tick_box_or_a_button_is_no_column(control):
    assert guess(cards("<p class=town>{town}</p>" + control)).field_names == [
        "title",
        "town",
        "link",
    ]


def test_a_value_that_all_rows_share_stays_though_each_row_is_one_link():
    page = listing("<a href=/f/{n}><h3>{name}</h3><span class=standing>In default</span></a>")
    assert column(guess(page), page, "standing") == ["In default"] * 3


def test_links_to_one_of_several_kinds_of_document_keep_their_kind():
    kinds = ["Agenda", "Minutes"] * 3
    page = cards("<p class=town>{town}</p>", lambda n: f"<a href=/{n}.pdf>{kinds[n]}</a>")
    assert column(guess(page), page, "minutes")[:2] == [None, "/1.pdf"]


def test_icons_that_differ_keep_their_labels_though_they_lead_to_documents():
    page = table("<a href=/{n}.pdf><img src=/final.png alt=Final></a>", "State")
    page = Page(page.body.replace("alt=Final", "alt=Draft", 1))
    assert column(guess(page), page, "state") == ["Draft"] + ["Final"] * 5


def test_a_highlight_in_a_record_of_bare_lines_is_no_column():
    line = "<a href=/f/{n}>{name}</a> sells <mark>milk</mark> in {town}<br>Founded by Ann<br><br>"
    page = Page("<div>" + "".join(line.format(n=n, **firm) for n, firm in enumerate(FIRMS)))
    assert "milk" not in guess(page).extract(page)[0].values()
