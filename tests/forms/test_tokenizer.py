"""Controls as today's pages make them."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from deepwell.forms import analyse_forms, read_forms, read_tab
from deepwell.forms.model import CONTROL_REGISTRY
from deepwell.pages.page import Page
from tests.forms.markup import labels, select, summary


@pytest.fixture
def folder_url(tmp_path):
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def test_styled_checkboxes_whose_inputs_are_hidden(read):
    boxes = "".join(
        f"<label><input type=checkbox name=a value={it} hidden><i></i>{it}</label><br>"
        for it in ("Red", "Blue")
    )
    form = read(f"Colour<br>{boxes}")
    assert summary(form) == ["Colour: enum a"]
    assert labels(form.conditions[0].domain.options) == ["Red", "Blue"]
    assert not any(control.hidden for control in form.controls)


def test_a_select_that_a_widget_replaces(read):
    hidden = select("a", "Oslo", "Rome", attributes="hidden")
    assert summary(read(f"City {hidden}<span class=select2>Oslo</span>")) == ["City: enum a"]


def test_aria_comboboxes(read):
    form = read("""Port <span role=combobox aria-controls=ports>Oslo</span>
        <ul role=listbox id=ports hidden><li role=option aria-selected=true>Oslo
        <li role=option data-value=RM>Rome</ul><p>Ship <input name=s role=combobox>""")
    port, ship = form.conditions
    assert (port.key, ship.key) == ("port", "ship")
    assert [(it.value, it.selected) for it in port.domain.options] == [
        ("Oslo", True),
        ("RM", False),
    ]
    assert [(it.type, it.suggests) for it in form.controls[:2]] == [
        ("combobox", True),
        ("text", True),
    ]


def test_controls_with_no_form_and_no_name(web):
    far = "<p>Text." * 30
    page = Page(f"Vessel <input> <button>Search</button>{far}<p><input type=checkbox> Dark")
    search, other = read_forms(page, web=web)
    assert (search.purpose, search.conditions[0].key) == ("search", "vessel")
    assert search.control(search.submit).label == "Search"
    assert (other.purpose, other.conditions[0].key) == ("action", "dark")


def test_a_control_outside_its_form(read):
    form = read("<form id=f>Name <input name=a></form><p>Town <input name=b form=f>")
    assert summary(form) == ["Name: text a", "Town: text b"]


def test_controls_named_like_a_forms_own_properties(read):
    names = ["action", "method", "id", "children", "name", "title", "elements"]
    form = read("".join(f"<p>Box {name} <input name={name}>" for name in names))
    assert [it.domain.controls[0] for it in form.conditions] == names


def test_a_password_is_never_read(read):
    form = read("<form>Password <input type=password name=p value=hunter2></form>")
    assert "hunter2" not in form.model_dump_json()


def test_a_live_page_with_a_shadow_root_and_a_frame(web, tmp_path, folder_url):
    (tmp_path / "inner.html").write_text("<form action=find>Town <input name=town></form>")
    (tmp_path / "index.html").write_text("""<!doctype html>
        <form action=find><x-field><b slot=caption>Breed</b></x-field></form>
        <iframe src=inner.html style="margin:200px"></iframe>
        <script>
        const root = document.querySelector("x-field").attachShadow({mode: "open"});
        root.innerHTML = "<slot name=caption></slot> <input name=breed>";
        window.changes = 0;
        new MutationObserver(() => changes++)
          .observe(document, {subtree: true, attributes: true});
        </script>""")
    with web.open(folder_url) as tab:
        forms = read_tab(tab)
        assert sorted(map(summary, forms)) == [["Breed: text breed"], ["Town: text town"]]
        for form in forms:
            (control,) = form.controls
            assert tab.evaluate(f"id => {CONTROL_REGISTRY}[id].name", control.id) == control.name
        assert tab.evaluate("changes") == 0
    boxes = {k: box for it in analyse_forms(folder_url, web=web) for k, box in it.boxes.items()}
    assert boxes["breed"].top < 50 < 200 < boxes["town"].top


def test_importing_the_package_loads_neither_browser_nor_grammar():
    code = "import sys, deepwell.forms; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "deepwell.forms.model" in loaded
    assert "playwright" not in loaded
    assert "deepwell.forms.grammar" not in loaded
