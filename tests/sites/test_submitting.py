"""Plain HTTP sends what Chromium sends, and is used only where that has been shown."""

import re

import pytest

from deepwell import Site, SiteError, UsageError, Web, query
from deepwell.sites.routes.submitting.form_request import form_request
from deepwell.sites.routes.submitting.html_form import forms_of
from tests.support.registry import FIELDS, Registry, own_fields, page, table, wrapper
from tests.support.server import Answer, redirect

WRAPPER = wrapper()
GO = '<button id="go">Go</button>'
TEXT = '<input name="q" value="é €~*&amp;+日本">'
FORMS = {
    "get replaces the query": f'<form action="/out?old=1#top">{TEXT}{GO}</form>',
    "post keeps it": f'<form action="/out?old=1" method="POST">{TEXT}{GO}</form>',
    "multipart": f"""<form action="/out" method="post" enctype="multipart/form-data">{TEXT}
        <input type="file" name="f"><input name='a"b'>{GO}</form>""",
    "plain text": f'<form action="/out" method="post" enctype="text/plain">{TEXT}{GO}</form>',
    "latin-1": f'<form action="/out" accept-charset="nonsense latin1">{TEXT}<input type="hidden" name="_charset_">{GO}</form>',
    "shift-jis": f'<form action="/out" accept-charset="sjis">{TEXT}{GO}</form>',
    "disabled": f"""<form action="/out"><input name="a" disabled><fieldset disabled>
        <legend><input name="b"></legend><input name="c"></fieldset><input value="unnamed">{GO}</form>""",
    "form attribute": f'<input name="a" form="f"><form id="f" action="/out"><input name="b" form="x">{GO}</form>',
    "table form": f'<table><form action="/out"><tr><td><input name="a">{GO}</td></tr></form><tr><td><input name="b"></table>',
    "choices": f"""<form action="/out"><input type="checkbox" name="a" checked><input type="checkbox" name="b">
        <input type="radio" name="r" value="1" checked><input type="radio" name="r" value="2" checked>
        <select name="s"><option disabled>x<option>  two  words </select>
        <select name="m" multiple><option selected>1<option>2<option selected>3</select>
        <select name="l" size="3"><option>1</select>{GO}</form>""",
    "lines": f'<form action="/out"><textarea name="t">\na\nb</textarea><input name="i" value="a\nb" dirname="d">{GO}</form>',
    "the right button": """<form action="/no"><input type="submit" name="a" value="Delete"><input type="reset" name="r">
        <button id="go" name="b" value="2" formaction="/out" formmethod="post">Find</button></form>""",
    "unlabelled button": '<form action="/out"><input type="submit" id="go" name="b"></form>',
    "image button": '<form action="/out"><input type="image" id="go" name="b" alt="Go"></form>',
    "base": f'<base href="/deep/er"><form action="../out">{TEXT}{GO}</form>',
}


def essence(asked):
    kind, _, boundary = asked.headers.get("content-type", "").partition("; boundary=")
    body = asked.body.replace(boundary.encode(), b"") if boundary else asked.body
    return (
        asked.method,
        asked.target,
        kind,
        body,
        asked.headers["referer"],
        asked.headers.get("origin"),
    )


@pytest.mark.parametrize("name", FORMS)
def test_the_request_is_chromiums(serve, web, name):
    server = serve(lambda asked: FORMS[name] if asked.path == "/" else "Done")
    with web.live(server.url) as tab:
        tab.evaluate_navigating("go.click()")
        tab.settle()
    session = web.open_session(server.url)
    form_page = session.get(f"{server.url}/")
    button = form_page.document.select_one("#go")
    (form,) = forms_of(form_page)
    session.send(form_request(form, {}, button), form_page.url)
    by_chromium, by_us = server.asked("/out")
    assert essence(by_us) == essence(by_chromium)


@pytest.fixture
def no_browser(monkeypatch):
    def remove():
        monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
        return Web()

    return remove


class OneTime(Registry):
    """Each form has a token that works once, and only with its cookie."""

    def __init__(self):
        super().__init__()
        self.tokens = set()

    def __call__(self, asked):
        if asked.path == "/":
            self.tokens.add(token := f"secret{id(asked)}")
            hidden = f'<input type="hidden" name="token" value="{token}">'
            form = f'<form method="post" action="/find">{hidden}{FIELDS}</form>'
            return Answer(page(form), headers={"Set-Cookie": f"guard={token}"})
        if "guard=secret" not in asked.headers.get("cookie", ""):
            return Answer("Forbidden", 403)
        if asked.path == "/find":
            self.tokens.remove(asked.get("token"))
            return redirect(f"/results?name={asked.get('name')}&town={asked.get('town')}")
        return super().__call__(asked)


def test_a_saved_site_needs_no_browser_and_holds_no_token(serve, web, no_browser, tmp_path):
    registry = OneTime()
    server = serve(registry)
    results = query(server.url, "name=mill", web=web)
    assert own_fields(results) == registry.rows[1::2]
    assert len(server.asked("/find")) == len(server.asked("/")) == 1
    results.site.save(tmp_path / "site.json")
    assert "secret" not in (tmp_path / "site.json").read_text()
    assert Site.load(tmp_path / "site.json").to_data() == results.site.to_data()
    with no_browser() as plain:
        assert own_fields(query(tmp_path / "site.json", web=plain)) == registry.rows[1::2]
        found = query(tmp_path / "site.json", "town=birch", web=plain)
        assert own_fields(found) == registry.rows[::3]


def test_no_session_id_of_a_link_is_saved(serve, web, tmp_path):
    registry = Registry()
    server = serve(
        lambda asked: re.sub(
            r"(/firm/\d+)", r"\1;jsessionid=secret?csrf_token=secret&v=1", registry(asked)
        )
    )
    results = query(server.url, "name=mill", web=web)
    assert "secret" in results.all()[0]["link"]
    results.site.save(tmp_path / "site.json")
    assert "secret" not in (tmp_path / "site.json").read_text()
    assert len(query(tmp_path / "site.json", web=web).all()) == 23


def test_a_script_that_only_some_conditions_meet_keeps_those_in_the_browser(serve, web):
    script = """<script>document.forms[0].onsubmit = ({target}) => {
        if (target.town.value) target.code.value = target.town.value.toUpperCase(); };</script>"""
    server = serve(
        Registry(
            form=f'<form action="/results"><input type="hidden" name="code">{FIELDS}</form>{script}'
        )
    )
    results = query(server.url, "name=mill", wrapper=WRAPPER, web=web)
    results.all()
    assert (results.site.submit, results.site.http_keys) == ("http", ("name",))
    query(results.site, "town=birch", web=web).all()
    assert server.asked("/results")[-1].get("code") == "BIRCH"


def test_a_renamed_control_is_not_sent_to_be_ignored(serve, web):
    registry = Registry()
    results = query(serve(registry).url, "name=mill", wrapper=WRAPPER, web=web)
    results.all()
    registry.form = re.sub(r"<p><label>Name.*?</p>", "", registry.form)
    with pytest.raises(SiteError, match=r"no longer has 'name'.*repair"):
        query(results.site, web=web).all()


def test_approved_clicks_open_the_way_to_the_form(serve, web):
    registry = Registry()
    terms = """<form method="post" action="/agree"><label><input type="checkbox" name="read" required>
        I have read the terms</label> <button>Continue</button></form>"""

    def answer(asked):
        if asked.path == "/agree":
            return redirect("/", **{"Set-Cookie": "agreed=1"})
        return registry(asked) if "agreed" in asked.headers.get("cookie", "") else page(terms)

    server = serve(answer)
    with pytest.raises(SiteError, match="--click"):
        query(server.url, "name=mill", web=web).all()
    assert not server.asked("/agree")
    results = query(server.url, "name=mill", clicks=["I have read the terms", "continue"], web=web)
    assert len(results.all()) == len(query(results.site, web=web).all()) == 23


def test_the_browsers_own_validation_is_reported(serve, web):
    server = serve(Registry(form=Registry.form.replace('name="name"', 'name="name" required')))
    with pytest.raises(UsageError, match="refuses 'name'"):
        query(server.url, "town=birch", web=web).all()


def test_a_scripts_alert_is_reported(serve, web):
    form = Registry.form.replace("<form", "<form onsubmit=\"alert('Pick a town'); return false\"")
    with pytest.raises(SiteError, match="Pick a town"):
        query(serve(Registry(form=form)).url, "mill", web=web).all()


def test_results_in_a_new_window(serve, web):
    server = serve(Registry(form=Registry.form.replace("<form", '<form target="_blank"')))
    assert len(query(server.url, "name=mill", wrapper=WRAPPER, web=web).all()) == 23
    assert len(server.asked("/results")) == 3


def test_a_box_that_searches_as_it_is_typed_in_is_not_submitted_again(serve, web):
    box = """<input type="search" name="name" placeholder="Search firms" id="box"><button>Search</button>
        <script>let timer; box.oninput = () => { clearTimeout(timer);
          timer = setTimeout(() => location = '/results?name=' + box.value, 300); };
        box.value = new URLSearchParams(location.search).get('name');</script>"""
    registry = Registry(form=box)
    server = serve(lambda asked: registry(asked) + box * (asked.path == "/results"))
    assert len(query(server.url, "mill", wrapper=WRAPPER, web=web).all()) == 23
    assert len(server.asked("/results")) == 3


def test_results_from_a_web_worker(serve, web):
    registry = Registry(8)
    worker = Answer(
        f"postMessage(`{table(registry.rows)}`)", headers={"Content-Type": "text/javascript"}
    )
    results = page(
        "<script>new Worker('/w.js').onmessage = ({data}) => document.body.innerHTML += data</script>"
    )
    server = serve(
        lambda asked: {"/w.js": worker, "/results": results}.get(asked.path) or registry(asked)
    )
    assert own_fields(query(server.url, "works", web=web)) == registry.rows


def test_a_box_with_no_form_and_no_button(serve, web):
    box = """<input type="search" placeholder="Search firms"
        onkeydown="if (event.key == 'Enter') location = '/results?name=' + this.value">"""
    assert len(query(serve(Registry(form=box)).url, "mill", web=web).all()) == 23
