"""Values are what a reader sees, and a guess's columns are those that a reader would name."""

import json

import pytest

from deepwell import Example, Page, Wrapper, describe, guess, learn

NAMES = ["Ash Mill", "Bay Dairy", "Cove Forge", "Dale Press", "Elm Works", "Fen Yard"]
TOWNS = ["Oslo", "Rome", "Bern", "Riga", "Linz", "Cork"]
FIRMS = [{"name": name, "town": town} for name, town in zip(NAMES, TOWNS, strict=True)]


def table(cell, heading="Town", style=""):
    rows = "".join(
        f"<tr><td><a href=/f/{n}>{firm['name']}</a></td><td>{cell.format(n=n, **firm)}</td></tr>"
        for n, firm in enumerate(FIRMS)
    )
    return Page(f"<style>{style}</style><table><tr><th>Name<th>{heading}</tr>{rows}</table>")


def cards(body, extra=lambda n: ""):
    items = "".join(
        f"<li class=result><h3><a href=/f/{n}>{firm['name']}</a></h3>"
        f"{body.format(n=n, **firm)}{extra(n)}</li>"
        for n, firm in enumerate(FIRMS)
    )
    return Page(f"<ul class=results>{items}</ul>")


def column(wrapper, page, name):
    return [record[name] for record in wrapper.extract(page)]


@pytest.mark.parametrize(
    "cell",
    [
        "<span style='display: none'>000{n}</span>{town}",
        "<span hidden>000{n}</span>{town}",
        "<span class=sortkey>000{n}</span>{town}",
        "{town}<span class=sr-only> (opens a map)</span>",
        "<b class=d-md-none>Town: </b>{town}",
        "<b class=narrow>Town: </b>{town}",
        "<span class='hidden md:inline'>{town}</span><span class=md:hidden>{town:.2}</span>",
        "<i class=material-icons>place</i>{town}",
        "<img src=/{n}.png alt={town}>",
        "<i class=flag aria-label={town}></i>",
        "<i class=flag></i><span class=visually-hidden>{town}</span>",
        "<input readonly value={town}>",
        "<select><option>Any<option selected>{town}</select>",
        "<span title={town}>{town:.2}…</span>",
        "<a title={town}><span>{town:.1}...{town[3]}</span></a>",
    ],
)
def test_a_cell_gives_what_a_reader_sees(cell):
    style = ".sortkey, .narrow { display: none } @media (max-width: 9em) { .narrow { display: inline } }"
    page = table(cell, style=style)
    assert column(guess(page), page, "town") == TOWNS
    assert learn([Example(page, FIRMS[:2])]).extract(page) == FIRMS


def test_a_class_that_a_wide_screen_shows_again_is_read():
    style = ".wide { display: none } @media (min-width: 9em) { .wide { display: inline } }"
    page = table("in <span class=wide>{town}</span>", style=style)
    assert column(guess(page), page, "town")[0] == "in Oslo"


def test_rows_in_a_collapsed_panel_are_records():
    wrapper = learn([Example(table("{town}"), FIRMS[:2])])
    assert wrapper.extract(Page(f"<div hidden>{table('<b>{town}</b>').body}</div>")) == FIRMS


def test_an_example_with_hidden_text_keeps_it():
    page = table("<span hidden>K{n} </span>{town}")
    records = [{**firm, "town": f"K{n} {firm['town']}"} for n, firm in enumerate(FIRMS)]
    assert learn([Example(page, records[:2])]).extract(page) == records


def test_a_stored_cut_after_a_hidden_caption_still_gives_its_value():
    source = {"tag": "td", "where": {"column": "Town"}, "cut": {"after": {"text": "Town:"}}}
    fields = [{"name": "town", "sources": [source]}]
    wrapper = Wrapper.model_validate({"records": {"tag": "tr"}, "fields": fields})
    assert column(wrapper, table("<span class=sr-only>Town:</span> {town}"), "town") == TOWNS


def test_the_hidden_rest_of_a_cut_text_is_kept():
    page = table("Near {town}<span hidden> by the sea</span>…")
    assert column(guess(page), page, "town")[0] == "Near Oslo by the sea…"


def test_the_lines_of_a_cell_stay_apart_unless_an_example_joins_them():
    page = table("1 High St<br>{town}")
    assert column(guess(page), page, "town")[0] == "1 High St\nOslo"
    taught = learn([Example(table("{town}"), FIRMS[:2])])
    assert column(taught, page, "town")[0] == "1 High St\nOslo"
    joined = [{**firm, "town": f"1 High St {firm['town']}"} for firm in FIRMS]
    assert learn([Example(page, joined[:2])]).extract(page) == joined


def test_every_document_of_a_row_is_kept_even_if_the_first_page_has_one_each():
    wrapper = guess(table("<a href=/{n}.pdf>Order {n}</a>", "Papers"))
    later = table("<a href=/{n}.pdf>Order</a> <a href=/{n}b.doc>Annex</a>", "Papers")
    assert column(wrapper, later, "documents")[1] == ["/1.pdf", "/1b.doc"]


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("<dl><div><dt>Home town</dt><dd>{town}</dd></div></dl>", ["home_town"]),
        ("<p><b>Seat</b>: <i>{town}</i></p>", ["seat"]),
        ("<p><span class=label>Seat</span><span>{town}</span></p>", ["seat"]),
        ("<p class='text-muted firm-town'>{town}</p><a href=/v/{n}>View</a>", ["firm_town"]),
        (
            "<p>AB-10{n}</p><p>{n} employees</p><p>2024-01-1{n}</p>",
            ["reference", "employees", "date"],
        ),
        (
            "<p>It trades from <span>{town}</span> and has done so for a long time.</p>",
            ["description"],
        ),
    ],
)
def test_columns_are_named_by_the_pages_own_words(body, names):
    assert guess(cards(body)).field_names == ["title", *names, "link"]


def test_a_caption_is_no_part_of_its_value():
    page = cards("<p>Seat: {town}</p>")
    assert column(guess(page), page, "seat") == TOWNS


def test_a_badge_is_one_column_whatever_its_colour():
    states = [("green", "Active"), ("red", "Revoked"), ("green", "Active")] * 2
    badges = "<div><div class='label {}'>{}</div><div class='label plain'>Cargo</div></div>"
    page = cards("", lambda n: badges.format(*states[n]))
    assert column(guess(page), page, "status") == [state for _, state in states]


def test_a_field_of_one_row_and_a_name_with_no_link_come_through():
    page = cards("<p class=town>{town}</p>", lambda n: "<p class=sanction>Fined</p>" * (n == 4))
    wrapper = guess(page)
    assert column(wrapper, page, "sanction") == [None] * 4 + ["Fined", None]
    unlinked = Page(page.body.replace("<a href=/f/2>Cove Forge</a>", "Cove Forge"))
    assert column(wrapper, unlinked, "title") == NAMES


def test_headings_in_a_separate_table_name_the_columns_and_a_fixed_copy_gives_no_rows():
    rows = "".join("<tr><td>{name}<td>{town}".format(**firm) for firm in FIRMS)
    pair = (
        f"<div><table><thead><tr><th>Name<th>Town<th></table></div><div><table>{rows}</table></div>"
    )
    page = Page(f"<div class=main>{pair}</div><div class=fixed>{pair}</div>")
    assert guess(page).extract(page) == FIRMS


def test_a_heading_over_two_columns_names_the_one_with_the_text():
    wrapper = learn([Example(table("{town}"), FIRMS[:2])])
    body = table("{town}").body.replace("<th>Name", "<th colspan=2>Name")
    assert (
        wrapper.extract(Page(body.replace("<tr><td>", "<tr><td><input type=checkbox><td>")))
        == FIRMS
    )


def sideways(firms):
    rows = (
        f"<tr><th>{name.title()}" + "".join(f"<td>{firm[name]}" for firm in firms)
        for name in ("name", "town", "fee")
    )
    return Page(f"<table>{''.join(rows)}</table>")


def test_the_columns_of_a_sideways_table_are_records():
    firms = [{**firm, "fee": f"${n + 5}0"} for n, firm in enumerate(FIRMS)]
    page = sideways(firms[:4])
    for made in guess(page), learn([Example(page, firms[:2])]):
        wrapper = Wrapper.model_validate(json.loads(made.to_json()))
        assert wrapper.extract(page) == firms[:4]
        assert wrapper.extract(sideways(firms[5:])) == firms[5:]
        assert [node.text for node in wrapper.read(page).nodes[1]] == ["Bay Dairy", "Rome", "$60"]
        assert "table column" in describe(wrapper)[0].english


def test_a_table_whose_rows_start_with_a_th_is_upright():
    rows = "".join(f"<tr><th>{f['name']}<td>{f['town']}<td>${n}0" for n, f in enumerate(FIRMS))
    page = Page(f"<table><tr><th>Name<th>Town<th>Fee{rows}</table>")
    assert column(guess(page), page, "name") == NAMES


def test_extract_says_what_its_guess_leaves_unread_on_a_later_page(cli, tmp_path):
    (tmp_path / "1.html").write_text(cards("<p class=town>{town}</p>").body)
    later = cards("<p class=town>{town}</p>", lambda n: "<p class=sanction>Fined</p>" * (n == 4))
    (tmp_path / "2.html").write_text(later.body)
    assert cli("extract", "1.html").returncode == 0
    done = cli("extract", "1.html", "2.html")
    assert done.returncode == 3 and '2.html: a row shows "Fined"' in done.stderr


def test_a_cut_text_does_not_bring_back_a_sort_key_or_a_screen_reader_text():
    page = table("<span hidden>zz{town}</span>Near {town}<span class=sr-only> (place)</span>…")
    assert column(guess(page), page, "town")[0] == "Near Oslo…"
