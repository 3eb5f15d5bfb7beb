"""Paging, downloads and site files, on small live sites."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from deepwell import demo_site
from tests.studio.user import only, printed
from tests.support.server import Answer


def test_the_copied_code_repeats_the_job_and_the_file_reopens(studio, tmp_path):
    with demo_site() as url:
        user = studio(url)
        user.control("Title").fill("'; touch oops; \"$(touch oops)")
        user.reload()
        assert "oops" in user.control("Title").input_value()
        user.press("Run query")
        assert "The site has no results" in user.text()
        user.press("Ask")
        user.control("Title").fill("the last")
        user.control("Year from").fill("1900")
        user.control("On the shelf").check()
        user.press("Run query")
        user.control("Name").fill("book's name")
        user.keys("Enter")
        shown = user.rows()
        user.press("Take away")
        user.control("File name").fill("it's $(touch oops)")
        user.press("Save site file")
        name, text = user.download()
        titles = [row["book's name"] for row in csv.DictReader(text.splitlines())]
        assert titles[:5] == [row["book's name"] for row in shown] and "partial" not in name

        path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        for runner, label in (("sh", "Command"), (sys.executable, "Python")):
            code = user.control(label).inner_text()
            subprocess.run([runner, "-c", code], cwd=tmp_path, env=os.environ | path, check=True)
            with (tmp_path / "records.csv").open(encoding="utf-8-sig") as file:
                assert [row["book's name"] for row in csv.DictReader(file)] == titles
            (tmp_path / "records.csv").unlink()
        assert not (tmp_path / "oops").exists()

        again = studio("it's $(touch oops).json")
        assert again.rows() == shown and "Saved" in again.text("banner")
        again.press("Ask")
        assert again.control("Year from").input_value() == "1900"


def test_a_picked_paging_control_and_a_run_that_breaks_off(studio, serve, tmp_path):
    broken = set()

    def answer(asked):
        page = int(asked.get("part", "0"))
        if page in broken:
            return Answer("Forbidden", 403)
        rows = "".join(f"<tr><td>=Case {3 * page + n}<td>Court {n}" for n in range(3))
        onward = f"<a href='?part={page + 1}'>Onwards!</a>" * (page < 2)
        return f"<p>9 results</p><table><tr><th>Case<th>Court{rows}</table><p>{onward}"

    user = studio(serve(answer).url)
    user.press("Check", "Next page")
    assert "The site states 9 results, but these pages give 3" in user.text()
    user.press("Pick it: the link to the next page")
    user.click("text=Onwards!")
    assert [row["case"] for row in user.rows_of_every_page()] == [f"=Case {n}" for n in range(9)]
    user.press("Take away", "Save site file")
    assert json.loads((tmp_path / "site.json").read_text())["next_label"] == "onwards!"

    broken.add(2)
    name, text = user.download()
    assert name == "site.partial.csv" and "Incomplete" in user.text()
    assert [row["case"] for row in csv.DictReader(text.splitlines())] == [
        f"'=Case {n}" for n in range(6)
    ]


def test_results_that_scripts_draw_and_add_to(studio, serve, cli):
    page = """<h1>Permits</h1><ul></ul><button id=more>Load more</button><script>
    let n = 0;
    (more.onclick = () => {
        for (const end = n + 4; n < end; n++)
            document.querySelector("ul").insertAdjacentHTML("beforeend", `<li><b>Permit ${n}</b> <i>Ward ${n % 3}</i>`);
        more.hidden = n >= 12;
    })()</script>"""
    user = studio(serve(lambda asked: page).url)
    user.new_field("permit")
    user.click("li b")
    user.press("Check", "Next page", "Next page")
    shown = user.rows()
    assert len(shown) == 12 and "12 records seen" in user.text()
    user.press("Take away", "Save site file")
    assert only(printed(cli("query", "site.json")), shown[0]) == shown


def test_a_misread_condition_is_corrected_and_saved(studio, serve, tmp_path):
    def answer(asked):
        rows = "".join(f"<tr><td>Case {n}<td>Court {n}" for n in range(3))
        form = "<form><label>Heard <input name=heard></label> <button>Search</button></form>"
        return form + f"<table><tr><th>Case<th>Court{rows}</table>" * bool(asked.get("heard", ""))

    user = studio(serve(answer).url)
    user.press("Rename or correct Heard")
    user.control("Caption").fill("Hearing")
    user.choose("What it takes", "date")
    user.press("Apply")
    assert user.control("Hearing").get_attribute("placeholder") == "YYYY-MM-DD"
    user.control("Hearing").fill("2024-03-01")
    user.press("Run query", "Take away", "Save site file")
    (saved,) = json.loads((tmp_path / "site.json").read_text())["form"]["conditions"]
    assert (saved["attribute"], saved["domain"]["kind"]) == ("Hearing", "date")
