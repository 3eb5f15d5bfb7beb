"""From a URL to a saved site, on real applications."""

import json

from tests.studio.user import only, printed


def test_roundup(applications, studio, cli, tmp_path):
    roundup = applications("roundup")
    user = studio(roundup.url)
    user.press("Rename or correct Title")
    user.control("Name in queries").fill("subject")
    user.press("Apply")
    user.control("Title").fill("beacon")
    user.press("Run query", "activity", "Delete field activity", "status")
    guessed = user.rows()
    assert len(guessed) == 50

    user.click("table.list td:text-is('in-progress')")
    statuses = [row["status"] for row in guessed]
    statuses[statuses.index("in-progress")] = None
    assert user.column("status") == statuses
    user.press("Undo")
    assert user.rows() == guessed

    user.press("Detail page")
    user.click("table.list a:has-text('beacon')")
    assert user.column("priority") == ["critical"] * 3
    user.press("status", "Delete field status")
    details = user.rows()
    user.press("Results")
    shown = user.rows_of_every_page()
    assert "That is all: 106 records" in user.text()
    user.press("Take away", "Save site file")

    records = printed(cli("query", "site.json"))
    assert only(records, shown[0]) == shown
    priorities = {row["id"]: row["priority"] for row in roundup.rows if "beacon" in row["title"]}
    assert {record["id"]: record["priority"] for record in records} == priorities
    saved = json.loads((tmp_path / "site.json").read_text())
    assert (saved["query"], saved["submit"], saved["paging"]) == (
        ["subject=beacon"],
        "http",
        "http",
    )
    assert saved["detail_plan"] == {"is_guessed": True, "dropped": ["status"]}
    assert cli("check", "site.json").returncode == 0

    again = studio("site.json")
    again.press("Detail page")
    assert again.rows() == details


def test_datasette(applications, studio, cli):
    datasette = applications("datasette")
    user = studio(datasette.url, "-o", "cars.json")
    user.tab.get_by_label("where to look").select_option("horsepower")
    user.tab.get_by_label("how to match").select_option(label=">")
    user.tab.get_by_role("textbox").fill("150")
    user.press("Run query", "Clear all")
    for selector, nth in (("td.col-name", 0), ("td.col-name", 1), ("td.col-horsepower", 0)):
        if not nth:
            user.new_field()
        user.click(selector, nth, modifiers=["Shift"])
    taught = user.rows()
    assert (len(taught), list(taught[0])) == (20, ["name", "horsepower"])

    user.click("td.col-horsepower", 3)
    assert user.rows() != taught
    user.press("Undo")
    assert user.rows() == taught

    user.press("Detail page")
    user.click("td.col-id a")
    user.press("Clear all")
    user.click("td.col-origin")
    user.press("Results")
    shown = user.rows_of_every_page()
    user.press("Take away", "Save site file")

    records = printed(cli("query", "cars.json"))
    assert only(records, shown[0]) == shown
    wanted = [row for row in datasette.rows if (row["horsepower"] or 0) > 150]
    assert "cylinders" not in records[0]
    assert only(records, ["name", "origin"]) == only(wanted, ["name", "origin"])

    user.press("Ask", "Add a row to Filter value")
    user.choose("Filter value, row 2: where to look", "year")
    user.control("Filter value, row 2").fill("1972-01-01")
    user.choose("Sort: direction", "descending")
    user.press("Run query", "Take away", "Save site file")
    again = studio("cars.json")
    of_1972 = [row["name"] for row in reversed(wanted) if row["year"] == "1972-01-01"]
    assert again.column("name") == of_1972
    again.press("Ask")
    assert again.control("Filter value, row 2").input_value() == "1972-01-01"
    again.choose("Sort: direction", "")
    again.press("Run query")
    assert again.column("name") == of_1972[::-1]
