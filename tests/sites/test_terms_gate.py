"""Terms of use are never accepted unasked, and the error names the clicks that accept them."""

import shlex

import pytest

from deepwell import SiteError, query
from deepwell.pages.page import Page
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.submitting.terms_gate import find_gate
from tests.support.registry import Registry, page, wrapper
from tests.support.server import redirect

NOTICE = "<h2>Disclaimer</h2><p>There is no warranty that these records are complete.</p>"
GATES = {
    '<form><input type="checkbox" id="c"><label for="c">J\'accepte <a href="/t">$(tout)</a></label>'
    '<input type="submit" value="Annuler"><input type="submit" value="Continuer"></form>': [
        "J'accepte $(tout)",
        "Continuer",
    ],
    '<a href="/no">I do not agree</a> <a href="/yes">I agree</a>': ["I agree"],
    '<form><label><input type="radio"> Ich stimme nicht zu</label>'
    '<label><input type="radio"> Ich stimme zu</label><button>Weiter</button></form>': [
        "Ich stimme zu",
        "Weiter",
    ],
    '<form><input name="q"><button>Go</button><label><input type="checkbox"> Nakubali</label>'
    '<label><input type="checkbox"> Newsletter</label><button>Endelea</button></form>': [
        "Nakubali",
        "Endelea",
    ],
}


def gate_in(body):
    return find_gate(VisiblePage(Page(page(body), "terms.html", "http://example.org/")))


@pytest.mark.parametrize("controls", GATES)
def test_the_error_has_each_click_in_order_and_quoted(controls):
    options = str(gate_in(NOTICE + controls).error(["Enter"])).partition("with: ")[2]
    clicks = ["Enter", *GATES[controls]]
    assert shlex.split(options) == [word for text in clicks for word in ("--click", text)]


@pytest.mark.parametrize(
    "body",
    [
        "<div><p>We use cookies, as the terms of use describe.</p><button>Accept</button></div>",
        f'{NOTICE}<form><select name="home"></select><button>Continue</button></form>',
        f"{NOTICE}<form><button>Search again</button></form>",
        f"{NOTICE}<form><button>Delete my account</button></form>",
    ],
)
def test_other_buttons_are_not_taken_for_terms(body):
    gate = gate_in(body)
    assert not gate or not gate.is_certain


def test_terms_that_follow_the_search_are_accepted_only_when_asked(serve, web):
    registry = Registry()

    def answer(asked):
        if asked.path == "/agree":
            return redirect("/", **{"Set-Cookie": "agreed=1"})
        if asked.path == "/" or "agreed" in asked.headers.get("cookie", ""):
            return registry(asked)
        return page(f'{NOTICE}<form method="post" action="/agree"><button>I agree</button></form>')

    server = serve(answer)
    options = {"wrapper": wrapper(), "learns": False, "web": web}
    with pytest.raises(SiteError, match=r"--click 'I agree'$"):
        query(server.url, "name=mill", **options).all()
    assert not server.asked("/agree")
    assert len(query(server.url, "name=mill", clicks=["I agree"], **options).all()) == 23


def with_dialog(answer):
    """Return a site with a dialog of terms over each page. Its button holds the focus."""
    dialog = f"""<dialog id="d">{NOTICE}<button onclick="fetch('/agree')">I agree</button></dialog>
        <script>d.showModal()</script>"""
    form = '<form action="/find"><label>Name <input name="q"></label></form>'
    return lambda asked: page(form + (answer if asked.path == "/find" else "") + dialog)


def test_a_dialog_of_terms_ends_the_run_only_if_the_search_beneath_it_fails(serve, web):
    rows = "".join(f"<tr><td>L-10{n}<td>Mill {n}" for n in range(6))
    server = serve(with_dialog(f"<p>6 results</p><table><tr><th>Number<th>Name{rows}</table>"))
    assert len(query(server.url, "name=mill", limit=5, learns=False, web=web).all()) == 5
    server.answer = with_dialog("<p>Please accept the terms first.</p>")
    with pytest.raises(SiteError, match=r"--click 'I agree'$"):
        query(server.url, "name=mill", learns=False, web=web).all()
    assert not server.asked("/agree")
