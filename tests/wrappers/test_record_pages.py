"""Record pages are read with no examples, whatever their layout."""

import pytest

from deepwell import Lesson, Page, RecordGuess, Wrapper, describe, limits


def each(template, around="{}"):
    return lambda pairs: around.format("".join(template.format(*pair) for pair in pairs))


def two_in_a_row(cell):
    def draw(pairs):
        rows = (each(cell, "<tr>{}</tr>")(pairs[at : at + 2]) for at in range(0, len(pairs), 2))
        return f"<table>{''.join(rows)}</table>"

    return draw


def above(width):
    def draw(pairs):
        strips = [pairs[at : at + width] for at in range(0, len(pairs), width)]
        rows = (each("<th>{}</th>", "<tr>{}")(s) + each("<td>{1}", "<tr>{}")(s) for s in strips)
        return f"<table>{''.join(rows)}</table>"

    return draw


LAYOUTS = {
    "th and td": each("<tr><th>{}<td>{}", "<table>{}</table>"),
    "td and td": each("<tr><td>{}<td>{}", "<table>{}</table>"),
    "a cell for the colon": each("<tr><td><b>{}</b><td>:<td>{}", "<table>{}</table>"),
    "under two headings": each("<tr><td>{}<td>{}", "<table><tr><th>Field<th>Value{}</table>"),
    "two pairs in a row": two_in_a_row("<th>{}<td>{}"),
    "two plain pairs in a row": two_in_a_row("<td>{}<td>{}"),
    "dl": each("<dt>{}<dd>{}", "<dl>{}</dl>"),
    "dl with divs": each("<div><dt>{}:</dt> <dd>{}</dd></div>", "<dl>{}</dl>"),
    "rows of divs": each("<div class=row><div class=col-4>{}</div><div class=col-8>{}</div></div>"),
    "plain divs": each("<div>{}</div><div>{}</div>", "<div class=grid>{}</div>"),
    "divs with classes": each("<div class=k>{}</div> <div class=v>{}</div>", "<div>{}</div>"),
    "spans": each("<li><span>{}</span> <span>{}</span>", "<ul>{}</ul>"),
    "spans in one line": each("<span class=label>{}</span><span>{}</span>", "<div>{}</div>"),
    "label and span": each("<label>{}</label> <span>{}</span><br>", "<div>{}</div>"),
    "bold and br": each("<b>{}:</b> {}<br>", "<p>{}</p>"),
    "bold before the colon": each("<p><strong>{}</strong>: {}</p>"),
    "bold and dash": each("<p><b>{}</b> - {}</p>"),
    "italics": each("<p><em>{}</em> {}</p>"),
    "text areas": each("<p><label>{}</label><textarea readonly>{}</textarea></p>"),
    "bold above": each("<p><b>{}</b><br>{}</p>"),
    "small above": each("<div><small>{}</small><p>{}</p></div>"),
    "one text": each("<li>{}: {}", "<ul>{}</ul>"),
    "lines of text": each("{}: {}<br>\n", "<div>{}</div>"),
    "text and bold": each("{}: <b>{}</b><br>", "<div>{}</div>"),
    "one line of text": each("{}: <i>{}</i> ", "<div>{}</div>"),
    "bars": lambda pairs: f"<p>{' | '.join(map(': '.join, pairs))}</p>",
    "pre": each("{}:   {}\n", "<pre>{}</pre>"),
    "headings": each("<h3>{}</h3><p>{}</p>"),
    "sections": each("<section><h2>{}</h2>{}</section>"),
    "details": each("<details><summary>{}</summary><p>{}</p></details>"),
    "fieldsets": each("<fieldset><legend>{}</legend>{}</fieldset>"),
    "boxes": each('<div><label>{}</label><input readonly value="{}"></div>', "<form>{}</form>"),
    "boxes in labels": each('<label>{} <input disabled value="{}"></label>'),
    "boxes in cells": each('<tr><td>{}<td><input readonly value="{}">', "<table>{}</table>"),
    "one row under headings": above(9),
    "rows under captions": above(3),
    "one column": above(1),
}


def facts(number):
    return {
        "Reference": f"PA-{100 + number}",
        "Appeal": f"APP/{number}" if number % 4 == 2 else None,
        "Applicant": ["Sable Homes", "Salt Farms", "Shaw Estates"][number % 3]
        + " Ltd" * (number % 2),
        "Proposal": f"Fell {number + 2} oaks at Mill Lane",
        "Status": "Withdrawn",
        "Gebühr": f"£{number + 1}00.00",
    }


def framed(body):
    return Page(
        "<title>Exbury</title><header><a href=/>New search</a></header>"
        f"<main>{body}</main><p><b>Tel:</b> 555 0100</p><footer>Made at: {len(body)}</footer>",
        url="https://exbury.example/record?id=1",
    )


def page_of(number, draw=LAYOUTS["th and td"], more=""):
    shown = [(caption, value) for caption, value in facts(number).items() if value]
    return framed(
        f"<h1>PA-{100 + number}</h1><p><a href=/track>Track this</a></p>{draw(shown)}{more}"
    )


def record_of(number):
    return {caption.lower(): value for caption, value in facts(number).items()}


def read(guess, page):
    (record,) = guess.cover(page).extract(page)
    return record


def grid(headings, *rows):
    body = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
    return f"<table><tr>{''.join(f'<th>{one}' for one in headings)}{body}</table>"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("samples", [(0,), (0, 1, 2, 3)])
def test_each_value_comes_under_its_caption(layout, samples):
    pages = [page_of(number, LAYOUTS[layout]) for number in range(8)]
    guess = RecordGuess([pages[number] for number in samples], others=[framed("<p>2 results")])
    assert read(guess, pages[6]) == record_of(6)
    assert [read(guess, page) for page in pages] == list(map(record_of, range(8)))


def guess_with(more, count=4, **options):
    """Return a guess from some pages with further markup, and those pages."""
    pages = [page_of(number, more=more(number)) for number in range(count)]
    return RecordGuess(pages, **options), pages


def extra(guess, page):
    return {name: value for name, value in read(guess, page).items() if name not in record_of(0)}


def test_the_frame_gives_no_field_without_another_page():
    guess, pages = guess_with(lambda _: "")
    assert read(guess, pages[0]) == record_of(0)


@pytest.mark.parametrize(
    "part",
    [
        "<nav><b>Section:</b> {0}</nav>",
        "<ul class=tabs><li><a href='?t=1'>Parties ({0})</a><li><a href='?t=2'>Files</a></ul>",
        "<form><label>User:</label><input value=u{0}><label>Key:</label><input type=password></form>",
        "<form><label>Search:</label> <input name=q value=oak> <button>Go {0}</button></form>",
        "<p><b>Actions:</b> <a href=/edit/{0}>Edit</a> | <a href=/delete/{0}>Delete</a></p>",
        "<h2>See also</h2><ul><li><a href=/x/{0}>Oak {0}</a><li><a href=/y/{0}>Elm {0}</a></ul>",
        "<h2>Nära</h2><ul><li><a href=?id=2{0}>Oak {0}</a><li><a href=?id=3{0}>Elm {0}</a></ul>",
        "<aside><h2>Nyt</h2><p>Story number {0} of the week</p></aside>",
        "<p class=position>Result {0} of 40</p>",
    ],
)
def test_menus_forms_and_other_records_give_no_field(part):
    guess, pages = guess_with(part.format)
    assert extra(guess, pages[1]) == {}


def test_uncaptioned_values_get_plain_names():
    names = ["Ash Farm", "Elm Yard", "Oak Barn"]
    story = "The works at {} would take the whole of a summer, and close the lane for a week. "
    pages = [
        framed(
            f"<h1>{name}</h1><div class=tags><a href=/t/{at}>tag {at}</a></div>"
            f"<div><p>{story.format(name)}</p><p>It is listed.</p></div>"
        )
        for at, name in enumerate(names)
    ]
    assert read(RecordGuess(pages), pages[1]) == {
        "title": "Elm Yard",
        "tags": ["tag 1"],
        "description": f"{story.format('Elm Yard')[:-1]}\nIt is listed.",
    }
    known = [{"site": name} for name in names]
    assert RecordGuess(pages, known=known).wrapper.field_names == ["site", "tags", "description"]


def parties(number):
    rows = [(f"<a href=/p/{number}{at}>P{number}{at}</a>", "Objects") for at in range(number)]
    return grid(("Name", "Response"), *rows)


@pytest.mark.parametrize(
    "around",
    [
        "<h2>Parties (2)</h2>{}",
        "<details><summary>Parties</summary>{}</details>",
        "<a role=tab href=#p2>Parties</a><div role=tabpanel id=p2 hidden>{}</div>",
    ],
)
def test_a_table_is_a_list_of_objects(around):
    guess, pages = guess_with(lambda number: around.format(parties(number)))
    assert extra(guess, pages[0]) == {"parties": []}
    assert extra(guess, pages[1]) == {
        "parties": [
            {"name": "P10", "name_url": "https://exbury.example/p/10", "response": "Objects"}
        ]
    }


def test_a_tables_members_are_tied_to_their_headings():
    guess, _ = guess_with(
        lambda n: grid(("Name", "Role"), (f"A{n}", "x"), (f"B{n}", "y")), tab="People"
    )
    turned = page_of(9, more=grid(("Role", "Fee", "Name"), ("z", "5", "C")))
    assert extra(guess, turned) == {"people": [{"name": "C", "role": "z", "fee": "5"}]}


def test_a_column_of_like_links_gives_only_their_addresses():
    def papers(number):
        rows = [(f"Plan {number}", f"<a href=/d/{number}{at}>Öppna</a>") for at in range(2)]
        return f"<h2>Papers</h2>{grid(('Title', 'File'), *rows)}"

    guess, pages = guess_with(papers)
    first = extra(guess, pages[1])["papers"][0]
    assert first == {"title": "Plan 1", "file": "https://exbury.example/d/10"}


def test_tables_with_the_same_headings_are_told_by_their_titles():
    def sides(number):
        titles = ["Claimants", "Defendants"][number == 3 :]
        return "".join(f"<h2>{t}</h2>{grid(('Name', 'Town'), (t[0], number))}" for t in titles)

    guess, pages = guess_with(sides)
    assert extra(guess, pages[3]) == {"claimants": [], "defendants": [{"name": "D", "town": "3"}]}


@pytest.mark.parametrize(
    ("item", "member"),
    [
        ("<div><b>Name:</b> N{0}<br><b>Role:</b> R{0}</div>", {"name": "N11", "role": "R11"}),
        ("<dl><dt>Name<dd>N{0}</dl><dl><dt>Role<dd>R{0}</dl>", {"name": "N11", "role": "R11"}),
        (
            "<div class=c><span class=author>N{0}</span><p class=opinion>R{0}</p></div>",
            {"author": "N11", "opinion": "R11"},
        ),
        (
            "<li><a href=/{0}.pdf>Plan {0}</a></li>",
            {"name": "Plan 11", "url": "https://exbury.example/11.pdf"},
        ),
    ],
)
def test_a_repeated_group_is_a_list_of_objects(item, member):
    def group(number):
        items = "".join(item.format(f"{number}{at}") for at in range(1, number + 1))
        return f"<h2>Entries</h2><ul>{items}</ul>"

    guess, pages = guess_with(group)
    assert extra(guess, pages[1]) == {"entries": [member]}
    assert len(extra(guess, pages[3])["entries"]) == 3


@pytest.mark.parametrize(
    "headings",
    [
        "<div class='row head'><div>Name</div><div>Role</div></div>",
        "<div class=row><div role=columnheader>Name</div><div role=columnheader>Role</div></div>",
    ],
)
def test_a_grid_of_divs_takes_its_headings_names(headings):
    def parties(number):
        rows = (f"<div class=row><div>N{number}{at}</div><div>Owner</div></div>" for at in range(2))
        return f"<h2>Parties</h2><div class=list>{headings}{''.join(rows)}</div>"

    guess, pages = guess_with(parties)
    members = [{"name": "N10", "role": "Owner"}, {"name": "N11", "role": "Owner"}]
    assert extra(guess, pages[1]) == {"parties": members}


def test_a_caption_in_two_sections_is_two_fields():
    def people(number):
        titles = ["Owner", "Agent"][number == 3 :]
        return "".join(f"<h2>{t}</h2><dl><dt>Name<dd>{t[0]}{number}</dl>" for t in titles)

    guess, pages = guess_with(people)
    assert extra(guess, pages[0]) == {"owner_name": "O0", "agent_name": "A0"}
    assert extra(guess, pages[3]) == {"owner_name": None, "agent_name": "A3"}


@pytest.mark.parametrize(
    ("markup", "value"),
    [
        ("<dl><dt>Ward<dd>A{0}<dd>B{0}<dt>Parish<dd>P{0}</dl>", "A1\nB1"),
        ("<table><tr><th>Ward<td>A{0}<tr><th>Ward<td>B{0}</table>", ["A1", "B1"]),
        ("<table><tr><th rowspan=2>Ward<td>A{0}<tr><td>B{0}<tr><th>X<td>x</table>", ["A1", "B1"]),
        ("<table><tr><td>Ward:<td>A{0}<tr><td><td>B{0}<tr><td>X:<td>x</table>", ["A1", "B1"]),
        ("<dl><dt>Ward<dd>A{0} <a href=/edit/{0}>Edit</a></dl>", "A1"),
    ],
)
def test_a_caption_gives_all_its_values_and_no_command(markup, value):
    guess, pages = guess_with(markup.format)
    assert read(guess, pages[1])["ward"] == value


def test_captions_with_empty_values_are_no_values():
    rows = "<tr><th>Ward<td>W{0}<tr><th>Town<td><th>Road<td><tr><th>Zone<td><th>Plot<td>"
    guess, pages = guess_with(f"<table>{rows}</table>".format)
    assert extra(guess, pages[1]) == {"ward": "W1"}


def test_an_empty_cell_does_not_give_the_cell_after_it():
    guess, pages = guess_with("<table><tr><th>Ward<td>W{0}<td>Map {0}<td>x</table>".format)
    late = page_of(9, more="<table><tr><th>Ward<td><td>Map 9<td>x</table>")
    assert (read(guess, pages[1])["ward"], read(guess, late)["ward"]) == ("W1", None)


def test_a_caption_that_no_rule_can_quote_is_passed_over():
    guess, pages = guess_with(lambda number: f"<p>{'.' * 1500} Ward: {number}</p>")
    assert read(guess, pages[1]).items() >= record_of(1).items()


def test_late_captions_and_tables_become_fields():
    guess, pages = guess_with(lambda _: "")
    assert guess.cover(pages[0]) is guess.cover(page_of(7)) is guess.wrapper
    late = page_of(200, more=f"<dl><dt>Ward<dd>North</dl><h2>Parties</h2>{parties(2)}")
    found = extra(guess, late)
    assert (found["ward"], len(found["parties"])) == ("North", 2)
    assert extra(guess, page_of(201, more="<p><b>Ward:</b> South</p>"))["ward"] == "South"
    assert (
        extra(guess, page_of(202, more="<h2>Reasons</h2><p>Too tall</p>"))["reasons"] == "Too tall"
    )


def test_a_tab_with_no_values_has_no_wrapper_until_one_has():
    tabs = "<ul class=tabs><li><a href=?t=1>Summary</a></ul>"
    empty = [framed(f"{tabs}<p>There are no documents.</p>")] * 3
    guess = RecordGuess(empty, others=[framed("<p>2 results")], tab="Papers")
    assert guess.wrapper is None
    assert guess.cover(framed("<h1>Virhe</h1><p><b>Koodi:</b> 17</p>")) is None
    assert read(guess, framed(grid(("Title", "Pages"), ("Plan", 3)))) == {
        "papers": [{"title": "Plan", "pages": "3"}]
    }


@pytest.mark.parametrize(
    "body",
    [
        "<h1>Wartung</h1><dl><dt>Beginn<dd>10 Uhr<dt>Ende<dd>12 Uhr</dl>",
        "<h1>Sorry</h1><table><tr><th>Reference<td>x81<tr><th>Time<td>noon</table>",
        "<form><b>User:</b> <input> <b>Key:</b> <input type=password></form>",
    ],
)
def test_a_page_that_is_no_record_adds_nothing(body):
    guess, pages = guess_with(lambda _: "")
    before = guess.wrapper
    assert guess.cover(framed(body)) is before
    assert RecordGuess([*pages, framed(body)]).wrapper == before


def test_an_earlier_wrapper_is_only_added_to():
    fields = guess_with(lambda _: "")[0].wrapper.fields
    renamed = fields[-1].model_copy(update={"name": "fee", "type": "price"})
    saved = Wrapper(fields=(renamed, *fields[:-1]))
    guess, _ = guess_with("<dl><dt>Ward<dd>W{}</dl>".format, wrapper=saved)
    assert guess.wrapper.fields[:-1] == saved.fields
    assert guess.wrapper.field_names[-1] == "ward"


def test_the_number_of_fields_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "GUESSED_FIELDS", 8)
    guess, _ = guess_with(lambda _: "")
    for name in ("Ward", "Parish", "Town"):
        assert not guess.is_full
        guess.cover(page_of(5, more=f"<table><tr><th>{name}<td>North</table>"))
    assert guess.is_full
    assert len(guess.wrapper.fields) == 8


@pytest.mark.parametrize("layout", ["th and td", "dl", "bold and br", "lines of text", "boxes"])
def test_the_wrapper_can_be_saved_shown_and_corrected(layout, tmp_path):
    pages = [page_of(n, LAYOUTS[layout], f"<h2>Parties</h2>{parties(n)}") for n in range(4)]
    RecordGuess(pages).wrapper.save(tmp_path / "w.json")
    wrapper = Wrapper.load(tmp_path / "w.json")
    assert "Applicant" in {one.name: one.english for one in describe(wrapper)}["applicant"]
    lesson = Lesson(pages[2], wrapper)
    lesson.rename("applicant", "who")
    lesson.add("heading", pages[2].document.select_one("h1"))
    (record,) = lesson.wrapper.extract(pages[3])
    assert (record["who"], record["heading"]) == (facts(3)["Applicant"], "PA-103")
    assert len(record["parties"]) == 3
