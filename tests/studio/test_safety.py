"""The site's page is untrusted, and the server is the user's alone."""

import signal
import subprocess
import threading
import time
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

from deepwell.pages.page import Page
from deepwell.studio.sanitize import Asset, SanitizedPage, fetch_asset
from tests.studio.user import TIMEOUT
from tests.support.server import Answer

MARKUP = "<img src=x onerror=alert(1)>"
PICTURE = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>"
get = partial(httpx2.get, timeout=TIMEOUT)


def page_with_scripts(url):
    act = f"top.ran=1;fetch('{url}/ran')"
    text = MARKUP.replace("<", "&lt;")
    rows = "".join(
        f"""<li onclick="{act}" onmouseover="{act}"><a href="{url}/link" ping="{url}/ping" target=_top>{text} {n}</a>
        <a href="javascript:{act}">run {n}</a>"""
        for n in range(4)
    )
    return f"""<meta http-equiv=refresh content="0;url={url}/refresh"><base href="{url}/">
    <link rel=prefetch href="{url}/prefetch"><link rel=stylesheet href="{url}/sheet">
    <style>@import "{url}/import"; li {{ background: image-set("{url}/set" 1x), u\\72l({url}/escaped) }}</style>
    <script>{act}</script><script src="{url}/script"></script><body onload="{act}"><ul>{rows}</ul>
    <form action="{url}/form"><input id=appendChild autofocus onfocus="{act}"><button>Send</button></form>
    <img name=createElement src="{url}/picture" onerror="{act}"><iframe src="{url}/frame"></iframe>
    <iframe srcdoc="<script>{act}</script>"></iframe><object data="{url}/object"></object><embed src="{url}/embed">
    <svg onload="{act}"><script>{act}</script><a xlink:href="{url}/svg"><text y=20>drawn</text></a></svg>
    <video autoplay src="{url}/video" poster="{url}/poster"></video>"""


def test_a_page_full_of_scripts_does_nothing(studio, serve, tmp_path):
    listener = serve(lambda asked: "seen")
    (tmp_path / "busy.html").write_text(page_with_scripts(listener.url))
    user = studio("busy.html")
    dialogs = []
    user.tab.on("dialog", lambda dialog: dialogs.append(dialog.dismiss()))
    frame = user.tab.frames[1].url
    assert f"{MARKUP} 0" in user.rows()[0].values()
    assert user.page.get_by_text(f"{MARKUP} 0").is_visible()
    user.control("Name").fill(MARKUP)
    user.keys("Enter")
    assert MARKUP in user.rows()[0]
    for selector in ("li a", "text=run 1", "button", "input", "svg text"):
        user.click(selector)
    user.click("li a", button="middle")
    for step in ("Check", "Rules", "Take away"):
        user.press(step)
        assert not user.tab.locator("main img").count()

    assert [each.url for each in user.tab.frames] == [user.address, frame]
    assert (listener.log, dialogs, user.tab.evaluate("window.ran")) == ([], [], None)
    assert len(user.tab.context.pages) == 1


def test_styles_and_pictures_come_through_the_studio(studio, serve):
    def answer(asked):
        rows = "".join(f"<li><b>Case {n}</b> <i>Court {n}</i>" for n in range(4))
        return {
            "/": f"<link rel=stylesheet href=css/a.css><img src=a.svg><ul>{rows}</ul>",
            "/css/a.css": Answer("@import 'b.css';", headers={"Content-Type": "text/css"}),
            "/css/b.css": Answer("b { color: rgb(1, 2, 3) }", headers={"Content-Type": "text/css"}),
            "/a.svg": Answer(PICTURE, headers={"Content-Type": "image/svg+xml"}),
        }.get(asked.path)

    site = serve(answer)
    user = studio(site.url)
    user.tab.wait_for_function(
        """() => frames[0].getComputedStyle(frames[0].document.querySelector("b")).color == "rgb(1, 2, 3)"
        && frames[0].document.images[0].naturalWidth == 9"""
    )
    assert all("deepwell" in asked.headers["user-agent"] for asked in site.log)
    picture = user.page.locator("img").evaluate("picture => picture.src")
    assert urlsplit(user.address).query not in picture
    assert get(picture.partition("?")[0]).status_code == 401


def test_a_saved_page_gets_only_pictures_and_styles_of_its_own_folder(tmp_path):
    folder = tmp_path / "saved"
    folder.mkdir()
    for path in (folder / "in.svg", folder / "notes.txt", tmp_path / "out.svg"):
        path.write_text(PICTURE)
    names = ("in.svg", "notes.txt", "../out.svg", "%2e%2e/out.svg", tmp_path / "out.svg")
    page = Page("".join(f"<img src='{name}'>" for name in names), path=folder / "page.html")
    assets: list[Asset] = []
    SanitizedPage(page, None, lambda asset: assets.append(asset) or "").rows()
    assert [bool(fetch_asset(asset, str)) for asset in assets] == [True, False, False, False, False]


def rewritten(css):
    page = Page(f"<style>{css}</style>", path=Path("saved/page.html"))
    rows = SanitizedPage(page, None, lambda asset: "/proxy" + urlsplit(asset.url).path).rows()
    return next(row[1] for row in rows if len(row) == 2)


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("@import /* a */ 'a.css' print;", '@import  "/proxy/a.css" print;'),
        ("@IMPORT URL( a.css );", '@IMPORT url("/proxy/a.css");'),
        ("@media x{a{b:url('a(1).png'),c}}", '@media x{a{b:url("/proxy/a(1).png"),c}}'),
        ("a{b:u\\72l(a.png)}", 'a{b:url("/proxy/a.png")}'),
        ("a{b:url(http://other.invalid/a.png)}", 'a{b:url("data:,")}'),
        ("""a{b:url('data:,");c:d')}""", r'a{b:url("data:,\");c:d")}'),
        ('a{content:"url(a.png)";b:url(#c)}', 'a{content:"url(a.png)";b:url("#c")}'),
        pytest.param("url(a)" + "(" * 100_000, "", id="deep nesting"),
        pytest.param("url(a)" + "9" * 100_000, "", id="long number"),
    ],
)
def test_urls_in_css_are_proxied(css, expected):
    assert rewritten(css) == expected


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_the_server_checks_access_and_exits_cleanly(launch, serve, request, stop_signal):
    reached, released = threading.Event(), threading.Event()
    request.addfinalizer(released.set)

    def hang(asked):
        if asked.path == "/":
            reached.set()
            released.wait(TIMEOUT)

    process, address = launch(serve(hang).url)
    root, _, query = address.partition("?")
    assert reached.wait(TIMEOUT)
    children = descendants(process.pid)
    assert get(f"{root}api/state?{query}").json()["busy"]
    assert root.startswith("http://127.0.0.1:") and get(address).status_code == 200
    for path in ("", "api/state", "api/nodes/0", "frame/0", "api/records", "api/form/0"):
        assert get(f"{root}{path}?token=wrong").status_code == 401
    assert httpx2.post(f"{root}api/do/undo", json={}, timeout=TIMEOUT).status_code == 401
    for foreign in ({"Host": "example.org"}, {"Origin": "http://example.org"}):
        assert get(address, headers=foreign).status_code == 403

    process.send_signal(stop_signal)
    assert process.wait(TIMEOUT) == 0 and len(children) > 2
    # A browser's own children may outlive it for a moment.
    deadline = time.monotonic() + TIMEOUT
    while children & set(running()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def running():
    """The parent of each live process."""
    listed = subprocess.check_output(["ps", "-eo", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listed.splitlines())
    return {int(pid): int(parent) for pid, parent, state in rows if not state.startswith("Z")}


def descendants(pid):
    parents, found = running(), {pid}
    while more := {child for child, parent in parents.items() if parent in found} - found:
        found |= more
    return found


def test_an_unreadable_source_fails_before_the_server_starts(cli, tmp_path):
    (tmp_path / "page.html").write_text("<p>A page")
    (tmp_path / "odd.json").write_text("[1]")
    for arguments, words in (
        (["missing.html"], "Cannot read missing.html"),
        (["odd.json"], "not a wrapper"),
        (["page.html", "-o", "page.html"], "would overwrite"),
    ):
        done = cli("studio", *arguments, "--no-open")
        assert done.returncode and not done.stdout and words in done.stderr
