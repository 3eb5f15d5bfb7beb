"""Correcting a guess in the browser: an action changes what it names, or asks first."""

import json

import pytest

from deepwell import Site
from tests.studio.user import printed

NAMES = ["Ash", "Bay", "Cove", "Dell", "Elm", "Fen", "Glen", "Holt"]


def shop(number, name):
    place = f"<address>{number} {name} Street</address>"
    place = f"<small><u>Pier {number}</u></small>" if number % 10 == 5 else place
    price = "SALE" if number % 10 in (2, 6) else f"Now ${number}.50"
    return (
        f"<li class=shop><h3><a href=/s/{number}>{name} {number}</a></h3>"
        f"<a class=kind href=/k>Sandwiches and breakfast</a> {place}"
        f"<b class='price{' banner' * (price == 'SALE')}'>{price}</b></li>"
    )


@pytest.fixture
def shops(tmp_path):
    menu = "".join(f"<a href=/{n}>Menu {n}</a> " for n in range(40))
    for page in range(3):
        rows = "".join(shop(10 * page + n, name) for n, name in enumerate(NAMES))
        style = "<style>li * { display: inline; margin-right: 8px; font-size: 14px }</style>"
        (tmp_path / f"{page + 1}.html").write_text(f"{style}<nav>{menu}</nav><ul>{rows}</ul>")
    price = {"name": "price", "sources": [{"where": {"has_class": "price"}}]}
    link = {"tag": "a", "where": {"up": "*/h3"}, "read": "attribute", "attribute": "href"}
    fields = [
        {"name": name, "sources": [{"tag": tag}]}
        for name, tag in (("name", "h3"), ("address", "address"))
    ]
    fields += [price, {"name": "link", "sources": [link]}]
    (tmp_path / "w.json").write_text(json.dumps({"records": {"tag": "li"}, "fields": fields}))
    return "1.html", "--wrapper", "w.json"


def add_page(user, path):
    user.press("Add saved page")
    user.control("Path of the page").fill(path)
    user.press("Add")


def focused(user):
    return user.tab.evaluate("document.activeElement.ariaLabel ?? document.activeElement.tagName")


def test_picking_changes_what_it_names(studio, shops):
    user = studio(*shops)
    rows = user.rows()
    user.press("address")
    user.click("u")
    rows[5]["address"] = "Pier 5"
    user.button("Row 1 is not a record").dblclick(delay=150)
    user.wait()
    assert user.rows() == rows[1:]

    user.control("Page is one record").click()
    user.wait()
    assert len(user.rows()) == 1
    user.control("Page is one record").click()
    user.wait()
    assert user.rows() == rows[1:]

    user.press("price")
    user.click(".banner")
    assert user.column("price").count("SALE") == 1
    user.tab.get_by_text("That would empty 1 cell of price.").first.wait_for()
    user.press("Correct them too")
    prices = [None if row["price"] == "SALE" else row["price"] for row in rows[1:]]
    assert user.column("price") == prices

    user.point_at("li:nth-child(2) b", "$1.50", drag=True)
    assert "This would also change 4 cells of price" in user.text("dialog")
    user.press("Cancel")
    assert user.column("price") == prices
    user.point_at("li:nth-child(2) b", "$1.50", drag=True)
    user.press("Apply")
    assert user.column("price") == [price and price[4:] for price in prices]

    user.button("Clear all").focus()
    user.keys("Enter", "ArrowDown", "Enter")
    assert next(iter(user.rows()[0].values())) == "Ash 0"
    user.keys("f")
    user.tab.keyboard.type("pier")
    user.keys("Enter")
    assert user.tab.locator("[aria-live]").text_content().startswith("Pier 5")
    user.button("Check").focus()
    user.keys("Enter")
    assert focused(user).startswith("Page.")


def test_edited_rules_keep_rejections_and_pages_come_and_go(studio, shops, cli, tmp_path):
    user = studio(*shops)
    user.press("price", "Check", "Rules", "Edit rule: price")
    user.control("Keep the text before").fill(".")
    user.press("Apply", "Records")
    add_page(user, "2.html")
    user.click("li:nth-child(4) b")
    second = user.rows()
    assert [row["price"] for row in second[1:5]] == ["Now $11", "SALE", None, "Now $14"]
    add_page(user, "./2.html")
    assert "open already, as page 2" in user.text("dialog")
    user.control("Path of the page").fill("3.html")
    user.press("Add", "Rules", "Edit XPath: price", "Apply", "Edit rule: price")
    user.control("The rule, as in the wrapper file").fill(
        '[{"tag": "b", "cut": {"before": {"text": "."}}}]'
    )
    user.press("Apply", "Edit XPath: link")
    assert user.control("XPath").input_value().endswith("/@href")
    user.control("XPath").fill("//h3/a")
    user.press("Apply", "Records", "Remove page 3")
    second = [row | {"link": row["name"]} for row in second]
    assert user.rows() == second and "Page 3" not in user.text()

    user.press("Take away")
    (tmp_path / "w.json").write_text("{}")
    user.press("Save wrapper file")
    assert "has changed on disk" in user.text("dialog")
    user.press("Replace")
    records = printed(cli("extract", "2.html", "--wrapper", "w.json"))
    assert [{name: record[name] for name in second[0]} for record in records] == second


def test_a_value_in_bold_is_picked_alone_but_a_search_term_with_its_text(studio, tmp_path):
    created = "Created on <b>2024-03-0{0}</b> by <b>admin</b>, last changed by <b>admin</b>."
    texts = ["The old {} stood on the hill.", "A {} was lit at dusk.", "No {} can be seen now."]
    rows = (
        f"<li><p class=about>{text.format('<b>beacon</b>')}<p class=made>{created.format(n + 1)}"
        for n, text in enumerate(texts)
    )
    (tmp_path / "p.html").write_text(f"<ul>{''.join(rows)}</ul>")
    user = studio("p.html")
    user.press("Clear all")
    for name in "about", "made":
        user.new_field(name)
        user.click(f".{name} b")
    assert user.rows()[1] == {"about": "A beacon was lit at dusk.", "made": "2024-03-02"}


def test_a_trim_a_gap_and_rejections_compose_and_are_saved(studio, shops, cli):
    user = studio(*shops)
    user.press("address", "Trim: address")
    user.control("Keep the text before").fill(" ")
    user.press("Apply")
    user.click("u")
    assert user.column("address")[4:7] == ["4", "Pier", "6"]
    user.click("address")
    user.click("address")
    assert user.column("address")[0] == "0" and 'before the first " "' in user.text()

    user.press("price", "Row 4 is not a record")
    user.point_at("li:nth-child(2) b", "$1.50", drag=True)
    user.press("Apply", "Forget $1.50")
    user.tab.get_by_role("cell", name="Now $0.50").press("Delete")
    user.wait()
    assert user.column("price")[:4] == [None, "Now $1.50", "SALE", "Now $4.50"]
    user.press("Check", "Take away", "Save wrapper file")

    again = studio("2.html", "--wrapper", "w.json")
    assert len(again.rows()) == 8 and again.column("address")[5] == "Pier"
    again.control("Dropped rows").get_by_role("button").click()
    again.wait()
    again.press("address", "Remove trim: address", "Check", "Take away", "Save wrapper file")
    records = printed(cli("extract", "1.html", "--wrapper", "w.json"))
    assert (len(records), records[0]["price"], records[5]["address"]) == (8, None, "Pier 5")


def test_a_dropped_row_and_a_cleared_detail_page_in_a_reopened_site(studio, serve, cli, tmp_path):
    def answer(asked):
        if number := asked.get("case", ""):
            facts = {"Judge": f"Judge {number}", "Court": f"Court {number}", "Year": f"200{number}"}
            return "<ul>" + "".join(f"<li><b>{k}</b> <i>{v}</i>" for k, v in facts.items())
        kinds = ["case", "case video", "case", "case", "case video"]
        rows = (f"<li class='{k}'><a href='?case={n}'>Case {n}</a>" for n, k in enumerate(kinds))
        return f"<p>5 results</p><ul>{''.join(rows)}</ul>"

    names = {"records": {"tag": "li"}, "fields": [{"name": "name", "sources": [{"tag": "a"}]}]}
    detail = {"fields": [{"name": "judge", "sources": [{"tag": "i"}]}]}
    site = Site(url=serve(answer).url, wrapper=names, detail=detail, submit="none", paging="http")
    site.save(tmp_path / "site.json")
    user = studio("site.json")
    user.press("Row 2 is not a record")
    user.tab.get_by_text('each one that has the class "video"').wait_for()
    user.press("No, only this", "Detail page", "Clear all")
    user.new_field("court")
    user.click("i", 1)
    assert user.column("court") == ["Court 0", "Court 1", "Court 2"]
    user.press("Take away", "Save site file")
    done = cli("query", "site.json")
    courts = [json.loads(line)["court"] for line in done.stdout.splitlines()]
    assert courts == ["Court 0", "Court 2", "Court 3", "Court 4"]
    assert done.returncode == 0
