"""The Ask and Take away steps, on sites that hang, use HTTPS or are drawn by a widget library."""

import gzip
import json
import os
import ssl
import subprocess
import sys
import threading
from itertools import pairwise
from pathlib import Path
from zipfile import ZipFile

from tests.fetching.test_connections import Issued
from tests.sites.test_form_steps import collections, council
from tests.studio.user import User
from tests.support.registry import FORM, Registry
from tests.support.server import Answer
from tests.widgets.register import Register, matching
from tests.widgets.test_libraries import assets

LOOKUP = '<form action="/results"><label>Heard on <input name="heard" placeholder="dd/mm/yyyy"></label> <button>Search</button></form>'


def will_ask(user, text):
    user.control("Conditions that will be sent").filter(has_text=text).wait_for()
    return user.control("Conditions that will be sent").locator("code").all_inner_texts()


def test_saving_asks_before_it_loses_a_form_or_a_site(studio, serve, tmp_path):
    form = FORM.replace("<option>Birch", "<option selected>Birch")
    user = studio(serve(Registry(form=f"{form}<hr><h2>Hearings</h2>{LOOKUP}")).url)
    user.press("Rename or correct Name")
    user.control("Name in queries").fill("firm")
    user.press("Apply")
    user.control("Name").fill("mill")
    assert will_ask(user, "mill") == ["firm=mill", "town=Birch"]
    user.press("Run query", "Take away", "Save site file")
    saved = (tmp_path / "site.json").read_text()
    assert "town=Birch" in user.text()

    user.press("Ask")
    user.choose("Form on the page", "1")
    user.control("Heard on").fill("next week")
    will_ask(user, "tick “Send as typed”")
    user.control("Heard on: send as typed").check()
    assert will_ask(user, "=next week") == ["heard_on=next week"]
    user.press("Run query", "Take away", "Save site file")
    assert "holds another form (firm, town, founded)" in user.text("dialog")
    user.press("Cancel")
    user.control("File name").fill("hearings.json")
    user.press("Save site file")
    assert "You corrected a form that these results did not come from" in user.text("dialog")
    user.press("Cancel")
    user.control("File name").fill("site.json")
    user.press("Ask")
    user.choose("Form on the page", "0")
    user.press("Run query", "Take away", "Save site file")
    assert json.loads((tmp_path / "site.json").read_text())["form"] == json.loads(saved)["form"]

    assert "Saved" in user.text("banner")
    user.press("Save the wrapper alone")
    user.control("Wrapper file").fill("site.json")
    user.press("Save wrapper")
    assert "is a site file" in user.text("dialog")
    user.press("Replace")
    assert "Not saved" in user.text("banner") and "Saved to" not in user.text()


def test_stop_ends_the_wait_for_a_site_that_hangs(studio, serve):
    registry, hanging = Registry(25), {"1"}
    reached, released = threading.Event(), threading.Event()

    def answer(asked):
        if asked.path == "/results" and asked.get("page", "1") in hanging:
            reached.set()
            released.wait()
        return registry(asked)

    def stop(button):
        reached.clear()
        released.clear()
        user.button(button).click()
        assert reached.wait(60)
        user.press("Stop")
        hanging.clear()
        released.set()

    user = studio(serve(answer).url)
    stop("Run query")
    assert "You stopped it" in user.text("alert")
    user.press("Run query", "Check")
    hanging.add("2")
    stop("Next page")
    user.press("Next page")
    assert user.column("id")[0] == "011"
    user.press("Take away")
    hanging.add("3")
    with user.tab.expect_download() as started:
        stop("Download records")
    assert started.value.suggested_filename == "site.partial.csv"
    assert len(started.value.path().read_text().splitlines()) == 1 + 20

    for extra in ("Types", "Archive"):
        user.control(extra).check()
        user.wait()
    hanging.add("3")
    with user.tab.expect_download() as started:
        stop("Download records")
    with ZipFile(started.value.path()) as files:
        assert len(files.read("site.partial.csv").splitlines()) == 1 + 20
        assert b"page=2" in gzip.decompress(files.read("run.warc.gz"))


def test_an_https_site_at_the_default_pace(studio, serve, tmp_path, monkeypatch):
    authority, registry = Issued("authority"), Registry(15)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(Issued("site", authority, is_authority=False).file(tmp_path))
    monkeypatch.setenv("SSL_CERT_FILE", authority.file(tmp_path))

    def answer(asked):
        if asked.path == "/site.css":
            return Answer("td { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"})
        return f"{registry(asked)}<link rel=stylesheet href=/site.css>"

    site = serve(answer, tls=context)
    # Loopback has no limit of its own, so this names the pace of any other host.
    user = studio(site.url, "--rate", "1")
    user.press("Run query")
    user.tab.wait_for_function(STYLE_OF_A_CELL, arg=["color", "rgb(1, 2, 3)"])
    user.press("Take away")
    assert len(user.download()[1].splitlines()) == 1 + 15
    evidence = user.control("Evidence").inner_text()
    assert "The list is whole: shown" in evidence and "total" in evidence
    times = [asked.at for asked in site.asked("/results")]
    assert all(later - earlier > 0.5 for earlier, later in pairwise(times)) and times[1:]


STYLE_OF_A_CELL = """([name, value]) =>
    getComputedStyle(document.querySelector("iframe").contentDocument.querySelector("td"))[name] === value"""

ELEMENT_PLUS = """<!doctype html><meta charset="utf-8"><title>Firms</title>{assets}<div id="app"><h1>Register</h1>
<el-form label-width="90px" style="width:600px">
  <el-form-item label="Town"><el-select v-model="town" multiple>
    <el-option v-for="one in ['Town A1', 'Town B2', 'Town D4']" :value="one"></el-option></el-select></el-form-item>
  <el-form-item label="Founded"><el-date-picker v-model="days" type="daterange" value-format="YYYY-MM-DD"></el-date-picker></el-form-item>
  <el-button type="primary" @click="send">Search</el-button></el-form>
<p>{{{{ rows.length }}}} results</p>
<el-table :data="rows" stripe border><el-table-column v-for="key in ['id', 'name', 'town', 'founded']" :prop="key" :label="key"></el-table-column></el-table></div>
<script>Vue.createApp({{
  data: () => ({{town: [], days: [], rows: []}}),
  methods: {{async send() {{
    const asked = new URLSearchParams({{town: this.town, since: this.days[0] ?? "", until: this.days[1] ?? ""}});
    this.rows = await (await fetch("/rows?" + asked)).json();
  }}}},
}}).use(ElementPlus).mount("#app")</script>"""


def test_a_styled_page_of_a_widget_library(studio, serve):
    site = Register(serve, None, "")
    files = "dist/index.css", "../vue/dist/vue.global.prod.js", "dist/index.full.min.js"
    site.page = ELEMENT_PLUS.format(assets=assets(*(f"element-plus/{one}" for one in files)))
    user = studio(site.url)
    user.pick_options("Town", "Town A1", "Town D4")
    user.control("Founded from").fill("1992-03-04")
    user.control("Founded to").fill("1990-01-01")
    user.press("Run query")
    user.tab.locator(".condition", has_text="Founded").get_by_text("runs backwards").wait_for()
    assert user.control("Founded from").get_attribute("aria-invalid") == "true"
    user.control("Founded to").fill("2008-11-30")
    user.press("Rename or correct Founded")
    user.control("Caption").fill("Begun")
    user.choose("What it takes", "date")
    user.press("Apply")
    assert will_ask(user, "2008") == [
        "town=Town A1",
        "town=Town D4",
        "founded=1992-03-04..2008-11-30",
    ]
    user.press("Run query")
    wanted = matching(town="Town A1,Town D4", since="1992-03-04", until="2008-11-30")
    rows = user.rows()
    assert [row["name"] for row in rows] == [row["name"] for row in wanted]
    user.tab.wait_for_function(STYLE_OF_A_CELL, arg=["borderBottomStyle", "solid"])
    user.press("town")
    user.click("td .cell:text-is('Town D4')")
    next(row for row in rows if row["town"] == "Town D4")["town"] = None
    assert user.rows() == rows

    user.press("Take away", "Save site file")
    again = studio("site.json")
    again.press("Ask", "Rename or correct Begun")
    assert again.control("What it takes").input_value() == "date"


def test_facets_are_offered_without_their_counts(studio, serve):
    registry = Registry(24, size=30)

    def answer(asked):
        towns = ("Alder", "Birch", "Cedar")
        links = "".join(f"<li><a href='/?town={town}'>{town} (8)</a>" for town in towns)
        box = "<form><input name=name type=search aria-label=Name> <button>Search</button></form>"
        facets = f"{box}<aside><h3>Town</h3><ul>{links}</ul></aside>"
        return registry.results(asked, 1).replace("</h1>", f"</h1>{facets}")

    user = studio(serve(answer).url)
    user.pick_options("Town", "Cedar")
    assert will_ask(user, "Cedar") == ["town=Cedar"]
    user.press("Run query")
    assert user.column("town") == ["Cedar"] * 8


def test_a_later_step_is_offered_once_the_site_shows_it(studio, serve):
    user = studio(serve(council).url)
    user.control("Postcode").fill("CD2")
    user.press("Run query")
    assert "The form goes on with: Address" in user.text()
    user.control("Address").fill("5 Oak Row")
    assert will_ask(user, "Oak") == ["postcode=CD2", "address=5 Oak Row"]
    user.press("Run query")
    assert user.rows() == collections("5 Oak Row")


def test_all_that_take_away_offers_with_a_second_tab_open(studio, browser, serve, tmp_path):
    registry = Registry(12)

    def answer(asked):
        if asked.path.endswith(".pdf"):
            return Answer(f"%PDF-1.4 {asked.path}", headers={"Content-Type": "application/pdf"})
        if not asked.path.startswith("/firm/"):
            return registry(asked)
        number = int(asked.path.removeprefix("/firm/"))
        facts = f"<dl><dt>Owner<dd>Owner {number}<dt>Staff<dd>{number + 1},000,000</dl>"
        return f"<h1>{registry.rows[number - 1]['name']}</h1>{facts}<p><a href=/deeds/{number}.pdf>Deed</a>"

    def summary(lines):
        records = map(json.loads, lines.splitlines())
        return [(row["name"], row["staff"], row["_files"][0]["path"]) for row in records]

    user = studio(serve(answer).url)
    user.choose("Town", "Birch")
    user.press("Run query", "Take away", "Save site file")
    user.choose("Format", "jsonl")
    for extra in ("Record pages", "Documents", "Types", "Archive"):
        user.control(extra).check()
        user.wait()
    with browser.new_page() as tab:
        other = User(tab, user.address)
        other.choose("Format", "csv")
        other.press("Pick")
        with user.tab.expect_download() as started:
            user.press("Download records")
        other.press("town")
        other.reload()
        assert other.column("town") == ["Birch"] * 4
    assert started.value.suggested_filename == "site.zip"
    with ZipFile(started.value.path()) as files:
        downloaded = summary(files.read("site.jsonl"))
        assert [staff for _, staff, _ in downloaded] == [n * 10**6 for n in (2, 5, 8, 11)]
        assert files.read(f"documents/{downloaded[0][2]}") == b"%PDF-1.4 /deeds/1.pdf"
        assert "run.warc.gz" in files.namelist()

    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for runner, label in (("sh", "Command"), (sys.executable, "Python")):
        code = user.control(label).inner_text()
        subprocess.run([runner, "-c", code], cwd=tmp_path, env=os.environ | path, check=True)
        assert summary((tmp_path / "records.jsonl").read_text()) == downloaded
        (tmp_path / "records.jsonl").unlink()
    assert len(list(tmp_path.glob("*.warc.gz"))) == 2
