import pytest

from deepwell.pages.page import Page
from deepwell.wrappers import guess
from tests.wrappers.books import BOOKS, CARDS, LAYOUTS, TABLE, listing, page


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
    assert [len(record["tag"]) for record in found] == [7, 0]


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
