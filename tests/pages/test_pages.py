"""A page means the same inside Chromium and outside it."""

import pytest

from deepwell import BrowserError, FileError, LimitError, Page, Web, guess
from deepwell.pages.text import text_of
from tests.support.server import Answer

TAGS = "[...document.querySelectorAll('*')].map((element) => element.localName)"


@pytest.mark.parametrize(
    "html",
    [
        "<table><form><tr><td>a<b>b<td>c</b></table><p>d<div>e",
        "<table>stray<tr><td>a</table><noscript><p>shown</p></noscript>",
        "<template><p>apart</p></template><a>one<a>two<select><option>a<option>b</select>",
    ],
)
def test_the_tree_is_chromiums(web, html):
    page = Page(html)
    with web.open(page) as tab:
        assert tab.evaluate(TAGS) == [element.tag for element in page.document.xpath("//*")]


@pytest.mark.parametrize(
    "body",
    [
        "<p>café €".encode(),
        "<p>café €".encode("cp1252"),
        "<p>café €".encode("utf-8-sig"),
        "<p>café €".encode("utf-16"),
        '<meta charset="iso-8859-15"><p>café €'.encode("iso-8859-15"),
    ],
)
def test_a_file_is_decoded_alike_in_both(web, tmp_path, body):
    (tmp_path / "a.html").write_bytes(body)
    assert text_of(web.load(tmp_path / "a.html").document) == "café €"
    with web.open(tmp_path / "a.html") as tab:
        assert tab.evaluate("document.body.innerText") == "café €"


@pytest.mark.parametrize(("label", "codec"), [("koi8-r", "koi8-r"), ("no-such-label", "utf-8")])
def test_the_headers_charset(serve, web, label, codec):
    answer = Answer("мир".encode(codec), headers={"Content-Type": f"text/html; charset={label}"})
    assert text_of(web.load(serve(lambda _: answer).url).document) == "мир"


def test_a_file_runs_no_script_and_asks_no_server(serve, web, tmp_path):
    server = serve(lambda _: "p { color: red }")
    (tmp_path / "page_files").mkdir()
    (tmp_path / "page_files" / "own.css").write_text("p { width: 123px }")
    (tmp_path / "page.html").write_text(
        f"""<meta http-equiv="refresh" content="0;{server.url}/r">
        <link rel="stylesheet" href="page_files/own.css"><link rel="stylesheet" href="{server.url}/s">
        <img src="{server.url}/i"><iframe src="{server.url}/f"></iframe>
        <p>calm</p><script>document.querySelector('p').remove()</script>"""
    )
    with web.open(tmp_path / "page.html") as tab:
        assert tab.evaluate("document.querySelector('p').offsetWidth") == 123
    assert not server.log


def test_a_missing_file_is_named(web):
    with pytest.raises(FileError, match=r"Cannot read nowhere\.html"):
        web.load("nowhere.html")


def test_no_browser(monkeypatch):
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    with Web() as web, pytest.raises(BrowserError, match="Install Chrome"), web.open(Page("")):
        pass


def test_a_cell_that_spans_rows_belongs_to_each():
    page = Page("""<table><tr><th>Firm<th>Officer<th>Town
        <tr><td rowspan=2>Mill<td>Ann<td rowspan=3>Alder<tr><td>Bob<tr><td>Forge<td>Cy</table>""")
    assert [list(record.values()) for record in guess(page).extract(page)] == [
        ["Mill", "Ann", "Alder"],
        ["Mill", "Bob", "Alder"],
        ["Forge", "Cy", "Alder"],
    ]


@pytest.mark.parametrize(
    ("html", "said"),
    [
        ("<div>" * 6000, "nests over"),
        ("<i>" * 2_000_001, "elements"),
        ("<input>" * 10_001, "controls"),
    ],
    ids=["nesting", "elements", "controls"],
)
def test_a_page_past_a_limit_is_refused(web, html, said):
    with pytest.raises(LimitError, match=said), web.open(Page(html)):
        pass
