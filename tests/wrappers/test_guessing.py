import re

import pytest

from deepwell.pages.page import Page
from deepwell.wrappers import guess
from tests.wrappers.books import BOOKS, CARDS, LAYOUTS, LINK, TABLE, listing, page


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_guess_finds_each_value_and_holds_on_later_pages(layout):
    draw = LAYOUTS[layout]
    wrapper = guess(draw(BOOKS[:6]))
    for books in BOOKS, BOOKS[7:8], []:
        found = wrapper.extract(draw(books))
        texts = [{value for key, value in record.items() if key != "link"} for record in found]
        assert texts == [set(book.values()) for book in books]


@pytest.mark.parametrize("layout", ["cards", "table", "table made of divs", "a table each"])
def test_names_come_from_headings_captions_and_classes(layout):
    shown = LAYOUTS[layout](BOOKS)
    assert guess(shown).extract(shown)[0] == BOOKS[0] | {"link": "https://books.example/book/1965"}


@pytest.mark.parametrize("count", [1, 2, 6])
def test_an_aria_grid_is_a_table(count):
    def row(role, values):
        cells = "".join(f"<div role={role} class=c><span>{value}</span></div>" for value in values)
        return f"<div role=row><div class=moving>{cells}</div></div>"

    books = [{key: book[key] for key in ("title", "author", "year")} for book in BOOKS[:count]]
    head = row("columnheader", ["Title", "Author", "Year"])
    rows = "".join(row("gridcell", book.values()) for book in books)
    shown = page(f"<div role=grid><div>{head}</div><div role=rowgroup>{rows}</div></div>")
    assert guess(shown).extract(shown) == books


def test_a_guess_from_one_row_holds_for_many():
    def rows(books):
        row = "<tr class={}><td><a href=/{year}>{title}</a><td>{author}<td>{year}"
        stripes = (row.format(("dim", "pale")[at % 2], **book) for at, book in enumerate(books))
        return page(f"<table class=found>{''.join(stripes)}</table>")

    wrapper = guess(rows(BOOKS[:1]), unlike=page(""), words=["dune"])
    found = [list(record.values())[:3] for record in wrapper.extract(rows(BOOKS))]
    assert found == [[book["title"], book["author"], book["year"]] for book in BOOKS]


@pytest.mark.parametrize(
    "outsider",
    [
        "<tr><td><b>Total</b><td><td><b>12</b>",
        "<tr class=sponsored><td><a href=/ad>Buy our book</a><td>Acme Press<td>2001",
    ],
)
def test_sums_and_adverts_are_no_records(outsider):
    def shown(books):
        row = "<tr><td><a href=/{year}>{title}</a><td>{author}<td>{year}"
        rows = "".join(row.format(**book) for book in books)
        return page(f"<table><tr><th>Title<th>Author<th>Year{rows}{outsider}</table>")

    found = guess(shown(BOOKS[:6])).extract(shown(BOOKS[3:]))
    assert [record["title"] for record in found] == [book["title"] for book in BOOKS[3:]]


@pytest.mark.parametrize(("href", "is_result"), [("/book/7", True), ("/create?t=Dune", False)])
def test_one_result_in_a_plain_block(href, is_result):
    shown = page(f"<div><div><h3><a href={href}>Dune</a></h3><p>Frank Herbert</p></div></div>")
    wrapper = guess(shown, unlike=page(""), words=["dune"])
    assert (wrapper and wrapper.extract(shown)[0]["title"]) == ("Dune" if is_result else None)


@pytest.mark.parametrize("count", [1, 2, 6])
def test_a_first_row_of_plain_cells_names_the_columns(count):
    row = "<tr><td><a href=/{year}>{title}</a><td>{author}<td>{year}"
    rows = "".join(row.format(**book) for book in BOOKS[:count])
    shown = page(f"<table><tr><td>Title<td>Author<td>Year{rows}</table>")
    found = guess(shown).extract(shown)
    assert [record["author"] for record in found] == [book["author"] for book in BOOKS[:count]]


def test_related_searches_are_not_the_results():
    related = "".join(f'<li><a href="?q=dune+{n}">dune, part number {n}</a>' for n in range(12))
    result = "<div><h3><a href=/7>Dune</a></h3><p>Frank Herbert</p></div>"
    shown = Page(f"<div>{result}</div><ul>{related}</ul>", url="https://books.example/s?q=dune")
    found = guess(shown, unlike=page(""), words=["dune"]).extract(shown)
    assert [record["title"] for record in found] == ["Dune"]


def test_names_come_from_microdata():
    row = "<li><a itemprop=name href=/{year}>{title}</a> <span itemprop=datePublished>{year}</span> <i>{author}</i>"
    assert guess(listing(row, "<ul>", "</ul>")(BOOKS)).field_names[:2] == ["name", "date_published"]


@pytest.mark.parametrize("draw", [CARDS, TABLE])
def test_one_result_is_found_where_the_markup_is_plain(draw):
    assert len(guess(draw(BOOKS[:1])).extract(draw(BOOKS))) == len(BOOKS)


def test_an_empty_column_of_a_table_is_kept():
    wrapper = guess(TABLE([book | {"author": ""} for book in BOOKS]))
    assert wrapper.extract(TABLE(BOOKS))[0]["author"] == "Frank Herbert"


def test_group_headings_become_a_field_and_no_record():
    item = "<li><a href=/{year}>{title}</a> <span>{author}</span>"
    shelves = {"Old": BOOKS[:1], "New": BOOKS[1:5], "Lost": BOOKS[5:]}
    shown = page(
        "".join(
            f"<section><h2>{name}</h2><ul>{''.join(item.format(**b) for b in books)}</ul></section>"
            for name, books in shelves.items()
        )
    )
    groups = [record["group"] for record in guess(shown).extract(shown)]
    assert groups == [name for name, books in shelves.items() for _ in books]


def test_menus_facets_forms_and_footers_are_not_a_list():
    facets = "".join(
        f"<li><a href=?a={n}>{b['author']}</a> <span>({n})</span>" for n, b in enumerate(BOOKS)
    )
    form = "".join(f"<tr><td>Field {n}<td><input name=a{n}><td><input type=radio>" for n in "abcde")
    shown = page(
        f"<ul>{facets}</ul><table><tr><th>Field<th>Value<th>Sort{form}</table><p>Sorry.</p>"
    )
    assert guess(shown) is None
    assert guess(TABLE([])) is None


def test_what_stood_on_the_search_page_is_boilerplate():
    def column(name, books):
        return (
            f"<div class={name}>"
            + "".join("<div><a href=/>{title}</a><p>{author}</p></div>".format(**b) for b in books)
            + "</div>"
        )

    before = page(column("picks", BOOKS[2:7]))
    found = column("found", [BOOKS[1], BOOKS[7], BOOKS[1] | {"title": "Sanditon"}])
    after = page(column("picks", BOOKS[2:7]) + found)
    assert guess(after, unlike=before, words=["austen"]).extract(after)[0]["title"] == "Emma"
    assert guess(before, unlike=before, words=["austen"]) is None


def test_parts_that_come_in_any_number_are_a_list():
    def draw(counts):
        tags = ["".join(f"<a class=tag href=/t>t{n}</a>" for n in range(count)) for count in counts]
        row = "<li><h3><a href=/{year}>{title}</a></h3><p>{author}</p><div>{tags}</div>"
        books = [book | {"tags": one} for book, one in zip(BOOKS, tags, strict=False)]
        return listing(row, "<ul>", "</ul>")(books)

    found = guess(draw([1, 3, 2, 0, 1])).extract(draw([7, 0]))
    assert [len(record["tags"]) for record in found] == [7, 0]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_a_short_list_with_no_links_that_answers_the_query(count):
    frame = (
        "<h1>Register of building permits of the borough</h1>{}<p>Updated every working day.</p>"
    )
    items = "".join(f"<li><h3>Permit {n}</h3><p>Ward {n}</p></li>" for n in range(count))
    page, before = Page(frame.format(f"<ul>{items}</ul>")), Page(frame.format("<form></form>"))
    records = guess(page, unlike=before, words=["permit"]).extract(page)
    assert [list(record.values()) for record in records] == [
        [f"Permit {n}", f"Ward {n}"] for n in range(count)
    ]


def test_a_short_list_with_no_links_that_fills_the_page():
    page = Page("<ul>" + "".join(f"<li><b>Permit {n}</b> <i>Ward {n}</i></li>" for n in range(4)))
    assert len(guess(page).extract(page)) == 4


def test_the_chosen_list_and_its_score_are_logged(caplog):
    rows = "".join("<li class=hit><a href=/b>{title}</a> <p>{author}".format(**b) for b in BOOKS)
    with caplog.at_level("INFO", logger="deepwell"):
        guess(page(f"<ul>{rows}</ul>"))
    assert f"Chose the list of {len(BOOKS)} <li.hit>, score " in caplog.text


def values(wrapper, shown):
    return [list(record.values()) for record in wrapper.extract(shown)]


def without_links(records):
    return [{key: value for key, value in one.items() if key != "link"} for one in records]


SHELVED = [book | {"shelf": f"Shelf {'ABC'[at % 3]}"} for at, book in enumerate(BOOKS)]
TWO_HEADINGS = "<tr><th>Title<th>Year<tr><th>Author<th>Shelf"
TWO_ROWS = f"<tr><td>{LINK}<td>{{year}}<tr><td>{{author}}<td>{{shelf}}"
MULTI_ROW_TABLES = {
    "in one body": (TWO_HEADINGS, TWO_ROWS),
    "under a title": (f"<thead><tr><th colspan=2>Books{TWO_HEADINGS}<tbody>", TWO_ROWS),
    "a body each": (TWO_HEADINGS, f"<tbody>{TWO_ROWS}"),
    "with spacers": (TWO_HEADINGS, f"{TWO_ROWS}<tr><td colspan=2><hr>"),
    "bold headings": (re.sub(r"<th>(\w+)", r"<td><b>\1</b>", TWO_HEADINGS), TWO_ROWS),
    "a wide second row": (
        "<tr><th>Title<th>Year<th>Shelf<tr><th colspan=3>Author",
        "<tr><td>{title}<td>{year}<td>{shelf}<tr><td colspan=3>{author}",
    ),
    "a tall first cell": (
        "<tr><th rowspan=2>Year<th>Title<th>Shelf<tr><th colspan=2>Author",
        f"<tr><td rowspan=2>{{year}}<td>{LINK}<td>{{shelf}}<tr><td colspan=2>{{author}}",
    ),
    "three rows": (
        "<tr><th>Title<th>Year<tr><th><th>Author<tr><th colspan=2>Shelf",
        f"<tr><td>{LINK}<td>{{year}}<tr><td><td>{{author}}<tr><td colspan=2>{{shelf}}",
    ),
}


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize("layout", MULTI_ROW_TABLES)
def test_a_record_takes_a_row_under_each_heading_row(layout, count):
    headings, rows = MULTI_ROW_TABLES[layout]
    draw = listing(rows, f"<table>{headings}", "</table>")
    wrapper = guess(draw(SHELVED[:count]))
    for books in SHELVED, SHELVED[7:8], []:
        assert without_links(wrapper.extract(draw(books))) == books


def test_an_empty_cell_does_not_take_the_value_of_the_other_row():
    draw = listing(TWO_ROWS, f"<table>{TWO_HEADINGS}", "</table>")
    wrapper = guess(draw([book | {"shelf": ""} for book in SHELVED]))
    found = wrapper.extract(draw([SHELVED[0] | {"year": ""}]))
    assert without_links(found) == [SHELVED[0] | {"year": None}]


@pytest.mark.parametrize("count", [1, 2, 6])
@pytest.mark.parametrize("second", ["<th>(short)<th>(surname last)<th>(AD)", "<th colspan=3>Old"])
def test_stacked_headings_over_records_of_one_row(second, count):
    row = f"<tr><td>{LINK}<td>{{author}}<td>{{year}}"
    draw = listing(row, f"<table><tr><th>Title<th>Author<th>Year<tr>{second}", "</table>")
    found = guess(draw(BOOKS[:count])).extract(draw(BOOKS))
    assert [{key: one[key] for key in BOOKS[0]} for one in found] == BOOKS


def test_a_cell_is_read_without_the_form_that_edits_it():
    def draw(locked):
        editor = "<form><select><option>Keep<option>Change</select></form><div>{author}</div>"
        authors = ("{author}" if book in locked else editor for book in BOOKS)
        rows = (f"<tr><td>{LINK}<td>{one}<td>{{year}}" for one in authors)
        body = "".join(row.format(**book) for row, book in zip(rows, BOOKS, strict=True))
        return page(f"<table><tr><th>Title<th>Author<th>Year{body}</table>")

    assert without_links(guess(draw([])).extract(draw(BOOKS[2:4]))) == BOOKS


@pytest.mark.parametrize("count", [3, 5, 9])
@pytest.mark.parametrize("stripes", [("oddline", "evenline"), ("dim", "pale"), ("row0", "row1")])
@pytest.mark.parametrize(
    ("opening", "row", "pager"),
    [
        ("<table>", "<tr class={}><td>{}<td>{}<td>{}", "<tr><td>Page<td><a href=?p=2>2</a>"),
        ("<div>", "<div class={}><h3>{}</h3><p>{}<p>{}</div>", "<div><a href=?p=2>Next</a></div>"),
        ("<ul>", "<li class={}><h3>{}</h3><p>{}<p>{}", "<li><a href=?p=2>Next</a>"),
    ],
)
def test_no_rule_rests_on_stripes_or_on_the_pager(opening, row, pager, stripes, count):
    def draw(books, after=""):
        rows = (
            row.format(stripes[at % 2], LINK.format(**book), book["author"], book["year"])
            for at, book in enumerate(books)
        )
        return page(f"{opening}{''.join(rows)}{after}</{opening[1:]}")

    wrapper = guess(draw(BOOKS[:count], pager), unlike=page(""))
    for books, after in (BOOKS, pager), (BOOKS[:4], ""), (BOOKS[7:8], ""):
        found = [one[:3] for one in values(wrapper, draw(books, after))]
        assert found == [list(book.values()) for book in books]


HIGHLIGHTED_LAYOUTS = {
    "cards": CARDS,
    "two rows each": LAYOUTS["two rows each"],
    "an emphasised field": listing(
        f"<li><h3>{LINK}</h3><p>{{author}}</p><em>{{year}}</em>", "<ul>", "</ul>"
    ),
    "bare text before a span": listing(
        f"<li><h3>{LINK}</h3>{{author}} <span class=year>{{year}}</span>", "<ul>", "</ul>"
    ),
    "bare text before a block": listing(
        f"<li><h3>{LINK}</h3>{{author}}<div>{{year}}</div>", "<ul>", "</ul>"
    ),
}


@pytest.mark.parametrize(
    "mark", ["<mark>{}</mark>", "<em>{}</em>", "<span class=highlight>{}</span>"]
)
@pytest.mark.parametrize("layout", HIGHLIGHTED_LAYOUTS)
def test_highlights_change_no_value_and_make_no_column(layout, mark):
    books = [book | {"author": book["author"].replace(" ", " van ")} for book in BOOKS]

    def draw(words):
        def marked(text):
            return re.sub(words, lambda word: mark.format(word[0]), text)

        shown = [{key: marked(value) for key, value in book.items()} for book in books]
        return HIGHLIGHTED_LAYOUTS[layout](shown)

    queries = "zeppelin", "van", "Emma|Jane|Road"
    for asked in queries:
        wrapper = guess(draw(asked))
        for other in queries:
            found = [sorted(one[:-1]) for one in values(wrapper, draw(other))]
            assert found == [sorted(book.values()) for book in books]


def test_a_class_that_only_starts_like_a_highlight_is_a_field():
    row = f"<li><h3>{LINK}</h3><p><span class=hit-author>{{author}}</span> <span class=hit-year>{{year}}</span>"
    draw = listing(row, "<ul>", "</ul>")
    assert values(guess(draw(BOOKS)), draw(BOOKS))[0][:3] == list(BOOKS[0].values())


def test_no_rule_quotes_the_first_record_of_the_list():
    lines = (
        "<li>Author: {author}<li>Year: {year}<li>Shelf: <a href=/s>Fiction and other stories</a>"
    )
    draw = listing(f"<div><h3>{LINK}</h3><ul>{lines}</ul></div>")
    assert guess(draw(BOOKS)).extract(draw(BOOKS[1:2]))[0]["title"] == "Emma"


def test_a_lone_term_and_its_descriptions_are_one_record():
    lines = "<dd><b>Author</b>: {author}<dd><b>Year</b>: {year}<dd>A fine copy of {title}, in its jacket"
    address = "<dd><a href=/book/{year}>https://books.example/book/{year}</a> (2 kB)"
    draw = listing(f"<dt>{LINK}{lines}{address}", "<dl>", "</dl>")
    wrapper = guess(draw(BOOKS[:1]), unlike=page(""), words=["dune"])
    assert [len(wrapper.extract(draw(books))) for books in (BOOKS[:1], BOOKS)] == [1, len(BOOKS)]


@pytest.mark.parametrize("words", [[], ["dune"]])
@pytest.mark.parametrize(
    "record",
    [
        f"<dl><dt>Title<dd>{LINK}<dt>Author<dd>{{author}}<dt>Year<dd>{{year}}</dl>",
        f"<table><tr><th>Title<td>{LINK}<tr><th>Author<td>{{author}}<tr><th>Year<td>{{year}}</table>",
        f"<ul class=results><li>Title: {LINK}<li>Author: {{author}}<li>Year: {{year}}</ul>",
    ],
)
def test_the_properties_of_a_record_are_not_records(record, words):
    draw = listing(f"<div>{record}</div>")
    wrapper = guess(draw(BOOKS[:1]), unlike=page(""), words=words)
    assert wrapper is None or len(wrapper.extract(draw(BOOKS[:1]))) == 1
    assert len(guess(draw(BOOKS)).extract(draw(BOOKS))) == len(BOOKS)


def test_a_glossary_is_a_list():
    draw = listing("<dt>{title}<dd>A novel by {author}, in one volume", "<dl>", "</dl>")
    shown = draw(BOOKS)
    assert len(guess(shown, unlike=page(""), words=["novel"]).extract(shown)) == len(BOOKS)


def test_one_result_that_was_in_the_longer_list_before_the_query():
    shown = CARDS(BOOKS[:1])
    assert len(guess(shown, unlike=CARDS(BOOKS), words=["dune"]).extract(shown)) == 1


@pytest.mark.parametrize("count", [0, 1])
def test_the_panel_around_a_table_is_no_record(count):
    def draw(books):
        rows = "".join(f"<tr><td>{LINK}<td>{{author}}<td>{{year}}".format(**b) for b in books)
        return page(
            "<div class=card><div class=card-header><h3>Books</h3><a href=/new>New book</a></div>"
            "<div class=card-body><a href=/all>Delete all</a><p>Find <input name=q></p></div>"
            f"<table><tr><th>Title<th>Author<th>Year{rows}</table><p>{len(books)} items</div>"
        )

    shown = draw(BOOKS[:count])
    wrapper = guess(shown, unlike=draw(BOOKS), words=["dune"])
    assert without_links(wrapper.extract(shown) if wrapper else []) == BOOKS[:count]


@pytest.mark.parametrize("is_coloured", [True, False])
def test_json_in_a_pre_is_not_a_list(is_coloured):
    entry = '{{\n "url": "<a href=/{year}>/book/{year}</a>",\n "title": "<b>{title}</b>"\n}},\n'
    text = "".join(entry.format(**book) for book in BOOKS)
    coloured = re.sub(r"[{}:,]", r"<span class=sign>\g<0></span>", text)
    assert guess(page(f"<pre>[\n{coloured if is_coloured else text}]</pre>")) is None


def test_links_in_a_pre_are_still_a_list():
    shown = listing(f"{LINK}   {{author}}   {{year}}\n", "<pre>", "</pre>")(BOOKS)
    assert len(guess(shown).extract(shown)) == len(BOOKS)


@pytest.mark.parametrize(
    ("heading", "first"),
    [
        ("<tr><th>Title<th>Author<th>Year", "<tr><th>Beowulf<td><td>"),
        (
            "<tr><td><b>Title</b><td><b>Author</b><td><b>Year</b>",
            "<tr><td><b>Beowulf</b><td><b>Anonymous</b><td>",
        ),
    ],
)
def test_a_first_record_that_looks_like_a_heading_is_kept(heading, first):
    row = f"<tr><td>{LINK}<td>{{author}}<td>{{year}}"
    shown = listing(row, f"<table>{heading}{first}", "</table>")(BOOKS)
    titles = [record["title"] for record in guess(shown).extract(shown)]
    assert titles[-len(BOOKS) :] == [book["title"] for book in BOOKS]
    assert len(titles) == len(BOOKS) + 1


def test_two_rows_that_no_rule_tells_apart_are_not_read_as_records():
    rows = "<tr><td>{title}<td>{year}<tr><td>{year}<td>{author}"
    draw = listing(rows, "<table><tr><th>Title<th>Written<tr><th>Printed<th>Author", "</table>")
    assert guess(draw(BOOKS)) is None


def test_a_wide_heading_of_plain_cells_names_the_columns_and_no_link_deletes():
    head = '<td class="top" colspan="2">Tools<td class="top">Name<td class="top">Year'
    rows = "".join(
        f'<tr><td><a href="?see={n}">See</a><td><a href="?drop={n}">Delete</a><td>Mill {n}<td>19{n}0'
        for n in range(5)
    )
    listed = Page(f"<table><tr>{head}{rows}</table>", url="https://firms.example/")
    first = guess(listed).extract(listed)[0]
    assert (first["name"], first["year"]) == ("Mill 0", "1900")
    assert first["link"] == "https://firms.example/?see=0"


def test_a_heading_row_may_end_in_a_cell_with_no_column():
    head = '<thead><tr><th colspan="2"><th>Name<th>Year<td colspan="2"></thead>'
    rows = "".join(f"<tr><td><td><td>Mill {n}<td>19{n}0" for n in range(5))
    listed = Page(f"<table>{head}{rows}</table>")
    assert guess(listed).extract(listed)[0] == {"name": "Mill 0", "year": "1900"}


def test_a_heading_that_counts_the_rows_in_view_holds_on_the_next_page():
    def listed(first):
        rows = "".join(f"<tr><td>Mill {n}<td>19{n:02}" for n in range(first, first + 5))
        return Page(f"<table><tr><th>Name {first}-{first + 4} of 94<th>Year{rows}</table>")

    assert guess(listed(1)).extract(listed(6))[0] == {"name": "Mill 6", "year": "1906"}
