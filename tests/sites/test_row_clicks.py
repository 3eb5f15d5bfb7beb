"""Detail pages that no plain link leads to."""

import json

import pytest

from deepwell import Example, IncompleteError, Page, SiteError, learn, query
from tests.support.registry import Registry, firms, page, wrapper


def profile(number):
    return f"<h2>Firm {number}</h2><dl><dt>Owner<dd>Owner of {number}<dt>Town<dd>Alder</dl>"


DETAIL = learn([Example(Page(page(profile("001"))), [{"owner": "Owner of 001"}])])


def owners(url, web):
    results = query(url, "name=mill", wrapper=wrapper(), detail=DETAIL, web=web, learns=False)
    return {record["id"]: record["owner"] for record in results.all()}


def expected(count):
    return {f["id"]: f"Owner of {f['id']}" for f in firms(count) if "Mill" in f["name"]}


class Rewritten(Registry):
    """Each record's link is replaced, and `footer` follows the list."""

    size = 2

    def results(self, asked, number):
        html = super().results(asked, number)
        for firm in self.rows:
            html = html.replace(f'<a href="/firm/{firm["id"]}">', self.link.format(firm["id"]))
        return html + self.footer

    def __call__(self, asked):
        if asked.path == "/open":
            return page(profile(asked.get("__EVENTARGUMENT")))
        return super().__call__(asked)


def test_a_postback_link(serve, web):
    link = """<a href="javascript:__doPostBack('grid','{}')">"""
    footer = """<form method="post" action="/open"><input type="hidden" name="__EVENTTARGET">
      <input type="hidden" name="__EVENTARGUMENT"></form>"""
    assert owners(serve(Rewritten(8, link=link, footer=footer)).url, web) == expected(8)


CLICKS = {
    "leads to a page": "location = `/firm/${id}`",
    "opens a dialog": """const box = document.querySelector("main").appendChild(document.createElement("dialog"));
      box.innerHTML = PROFILE.replaceAll("001", id); box.showModal(); box.onclose = () => box.remove()""",
    "changes the route": """const main = document.querySelector("main"), list = [...main.childNodes];
      history.pushState(null, "", `/firm/${id}`); main.innerHTML = "<h1>Register</h1>" + PROFILE.replaceAll("001", id);
      onpopstate = () => main.replaceChildren(...list)""",
}


def clicked(action):
    footer = f"""<script>const PROFILE = {json.dumps(profile("001"))};
      for (const row of document.querySelectorAll("tbody tr")) row.onclick = () => {{
        const id = row.cells[0].textContent; {action} }}</script>"""
    return Rewritten(8, link="<a>", footer=footer)


@pytest.mark.parametrize("name", CLICKS)
def test_a_click_on_the_row(serve, web, name):
    assert owners(serve(clicked(CLICKS[name])).url, web) == expected(8)


def test_a_guess_reads_only_the_dialog(serve, web):
    url = serve(clicked(CLICKS["opens a dialog"])).url
    records = query(url, "name=mill", wrapper=wrapper(), detail="auto", web=web, learns=False).all()
    assert {record["id"]: record["owner"] for record in records} == expected(8)


def test_a_route_is_opened_in_a_tab_of_its_own(serve, web):
    """Going to a route would lose the list."""
    script = f"""<script>const show = () => {{ if (location.hash) document.querySelector("main").innerHTML =
      {json.dumps(profile("001"))}.replaceAll("001", location.hash.slice(-3)) }};
      onhashchange = show; show()</script>"""
    assert owners(
        serve(Rewritten(8, link='<a href="#/firm/{}">', footer=script)).url, web
    ) == expected(8)


def test_a_site_that_forgets_its_list_is_an_error(serve, web):
    forgets = CLICKS["changes the route"].replace("...list", "")
    with pytest.raises(SiteError, match="forgets its list"):
        owners(serve(clicked(forgets)).url, web)


def test_a_button_that_deletes_is_never_the_way_in(serve, web):
    link = """<button onclick="fetch('/harm/{}')">Delete</button><a>"""
    server = serve(Rewritten(8, link=link, footer="<script></script>"))
    with pytest.raises(IncompleteError, match="No record has a link"):
        owners(server.url, web)
    assert not [each for each in server.log if "harm" in each.path]
