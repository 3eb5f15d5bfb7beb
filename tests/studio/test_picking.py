"""Teaching a saved page."""

import json

import pytest

from tests.studio.user import only, printed

BOOKS = [("Dune", "Herbert", 1965), ("Emma", "Austen", 1815), ("Ulysses", "Joyce", 1922)]
BOOKS += [("Beloved", "Morrison", 1987), ("Kim", "Kipling", 1901), ("Nana", "Zola", 1880)]
TITLES = [title for title, _, _ in BOOKS]


def entry(at, title, author, year):
    offers = "".join(f"<li><i>shop {n}</i> <u>${at + n}.50</u>" for n in range(1, 3 + at % 2))
    # Bare text, and tags that are never closed or closed out of order.
    return f"<div class=book><a href=/b/{at}><b>{title}</a></b><br>{author}<br><span>Printed in {year}, London</span><ul>{offers}</ul></div>"


@pytest.fixture
def books(tmp_path):
    entries = [entry(at, *book) for at, book in enumerate(BOOKS)]
    entries.insert(2, entry(9, "Buy now", "Sponsor", 2000).replace("=book", "='book advert'"))
    style = "<style>body { font-size: 12px } ul { margin: 0 } li { display: inline }</style>"
    (tmp_path / "books.html").write_text(f"{style}<h1>Books</h1>{''.join(entries)}")
    return "books.html"


def test_every_kind_of_pick_survives_saving_and_reopening(studio, books, cli, tmp_path):
    user = studio(books)
    assert user.button("Ask").is_disabled() and len(user.rows()) >= 6
    user.press("Clear all")
    assert "No records yet" in user.text()
    user.new_field("title")
    user.click(".book a")
    user.click(".book a", 1, modifiers=["Shift"])
    if "Buy now" in user.column("title"):
        user.press("Row 3 is not a record")
    user.new_field("author")
    user.point_at(".book", "Herbert")
    user.new_field("year")
    user.point_at(".book span", "1965", drag=True)
    user.choose("Type", "integer")
    user.new_field(take="Its link's address")
    user.click(".book a")
    user.new_field("shop", group="offers")
    user.click(".book i")
    user.click(".book i", 1, modifiers=["Shift"])
    user.new_field("price")
    user.click(".book u")
    rows = user.rows()
    assert [(row["title"], row["author"], int(row["year"])) for row in rows] == BOOKS
    assert (rows[1]["link"], rows[1]["offers.price"]) == ("/b/1", ["$2.50", "$3.50", "$4.50"])

    user.reload()
    assert user.rows() == rows and user.control("Name").input_value() == "price"
    user.press("Undo")
    assert "offers.price" not in user.rows()[0]
    user.press("Redo", "Take away", "Save wrapper file")
    records = printed(cli("extract", books, "--wrapper", "books.json"))
    assert [(r["title"], r["author"], r["year"]) for r in records] == BOOKS
    assert records[0]["offers"][1] == {"shop": "shop 2", "price": "$2.50"}

    again = studio("books.json")
    again.control("Web address or saved page").fill(books)
    again.press("Open")
    assert again.rows() == rows
    assert "Dune" in again.control("Examples").inner_text()


def test_picking_with_the_keyboard_alone(studio, books):
    user = studio(books)
    user.button("Clear all").focus()
    user.keys("Enter")
    user.keys("ArrowDown")
    assert user.tab.locator("[aria-live]").text_content().startswith("Dune. Enter: + Add")
    user.keys("Enter")
    assert next(iter(user.rows()[0].values())) == "Dune"
    user.keys("Control+z", "ArrowRight", "ArrowRight", "p")
    user.tab.keyboard.press("Control+a")
    user.tab.keyboard.type("1965")
    user.keys("Enter")
    assert next(iter(user.rows()[0].values())) == "1965"
    unnamed = """all => all.filter(e => !(e.ariaLabel || e.textContent.trim())).length"""
    assert user.tab.locator("button, input, select").evaluate_all(unnamed) == 0


def test_rules_gaps_and_questions(studio, tmp_path):
    prices = ["$1.50", "$2.50", "", "$4.50", "ask us", "$6.50", "$7.50", "$8.50", "$9.50"]
    cells = (f"<tr><td>Item {n}: red<td>{price}<td>shelf {n}" for n, price in enumerate(prices))
    (tmp_path / "p.html").write_text(f"<table><tr><th>Name<th>Price<th>Place{''.join(cells)}")
    user = studio("p.html")
    user.tab.get_by_role("cell", name="$4.50").hover()
    assert user.page.locator("deepwell-highlights .hover").inner_text() == "price"
    user.press("Check")
    assert user.button("price: 1 gap, 1 odd").is_visible()
    user.control("Only rows with gaps or odd values").check()
    assert user.column("price") == [None, "ask us"]
    user.control("Only rows with gaps or odd values").uncheck()

    user.press("Rules", "Edit rule: name")
    user.control("Keep the text before").fill(":")
    user.press("Apply", "Edit XPath: place")
    user.control("XPath").fill("//td[")
    user.press("Apply")
    assert "not a valid XPath" in user.text("dialog")
    user.control("XPath").fill("//tr/td[2]/text()")
    user.press("Apply")
    assert 'before the first ":"' in user.text() or 'before ":"' in user.text()
    user.press("Records")
    assert user.rows()[1] == {"name": "Item 1", "price": "$2.50", "place": "$2.50"}
    user.press("Undo", "Pick", "Clear all")

    user.click("td")
    user.control("Question").get_by_role("button", name="Yes").click()
    user.wait()
    assert user.control("Examples").get_by_role("listitem").count() == 2


def test_replacing_a_file_needs_confirmation(studio, books, tmp_path):
    (tmp_path / "notes.json").write_text("mine")
    user = studio(books)
    shown = user.rows()
    user.press("Take away")
    user.control("File name").fill("notes.json")
    user.press("Save wrapper file", "Cancel")
    assert (tmp_path / "notes.json").read_text() == "mine"
    user.press("Save wrapper file", "Replace")
    assert json.loads((tmp_path / "notes.json").read_text())["fields"]
    user.choose("Format", "json")
    name, text = user.download()
    first = next(iter(shown[0]))
    assert (name, only(json.loads(text), [first])) == ("notes.json", only(shown, [first]))


def test_rejections_keep_other_values_and_are_saved(studio, tmp_path):
    cells = (f"<tr><td>Item {n}<td>${n}.50" for n in range(8))
    (tmp_path / "p.html").write_text(f"<table><tr><th>Name<th>Price{''.join(cells)}")
    user = studio("p.html", "-o", "w.json")
    user.press("Row 7 is not a record", "price")
    user.click("td:text-is('$3.50')")
    prices = ["$0.50", "$1.50", "$2.50", None, "$4.50", "$5.50", "$7.50"]
    assert user.column("price") == prices
    user.press("Check")
    assert "may be missed" not in user.text()
    user.press("Take away", "Save wrapper file")

    again = studio("p.html", "--wrapper", "w.json")
    again.press("price")
    again.click("td:text-is('$5.50')", modifiers=["Shift"])
    assert again.column("price") == prices
    assert "$3.50" in again.control("Examples").inner_text()


def test_plain_text_columns_are_taught_by_dragging(studio, tmp_path):
    lines = "".join(f"{title:10}{author:10}{year}\n" for title, author, year in BOOKS)
    (tmp_path / "p.html").write_text(f"<pre>{lines}</pre>")
    user = studio("p.html")
    for name, words in ("title", "Dune"), ("year", "1965"):
        user.new_field(name)
        user.point_at("pre", words, drag=True)
    user.press("Row 2 is not a record")
    assert user.rows() == [{"title": t, "year": str(y)} for t, _, y in BOOKS if t != "Emma"]
    user.point_at("pre", "1987")
    assert user.column("year") == ["1965", "1922", None, "1901", "1880"]
    user.point_at("pre", "1987")
    assert user.column("year")[2] == "1987"
