"""The page on which the endpoints are tried, and what it needs of them."""

import threading

import pytest

from deepwell import combine, query
from deepwell.errors import UsageError
from deepwell.server.http import create_app
from deepwell.server.service import load_endpoints
from deepwell.sites.terms.syntax import Term
from tests.studio.conftest import browser  # noqa: F401
from tests.support.registry import FORM, Registry, wrapper
from tests.support.serving import serving

OPERATORS = """<select name="how"><option value="contains">contains<option value="eq">equals
<option value="isnull">is null</select> <input name="name">"""
CHECKBOX = '<p><label><input type="checkbox" name="listed"> Listed</label></p>'


class Register(Registry):
    """It preselects a town, has an operator that takes no value, and can hold a reply back."""

    form = (
        FORM.replace("<option>Birch", "<option selected>Birch")
        .replace('<input name="name">', OPERATORS)
        .replace("<label>Name", "Name")
        .replace("</label>", "", 1)
    )

    def __init__(self):
        super().__init__()
        self.reached, self.released = threading.Event(), threading.Event()

    def matching(self, asked):
        if asked.get("name") == "Forge":
            self.reached.set()
            self.released.wait()
        return [] if asked.get("how") == "isnull" else super().matching(asked)


@pytest.fixture
def saved(serve, web, tmp_path):
    register = Register()
    results = query(serve(register).url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(tmp_path / "firms.json")
    limit = web.max_browser_sessions
    yield register, load_endpoints([tmp_path / "firms.json"], web)[0]
    web.max_browser_sessions = limit


def test_the_page(saved, browser):  # noqa: F811
    register, endpoint = saved
    tab = browser.new_page()

    def answer(words, button="Ask"):
        tab.get_by_role("button", name=button).click()
        tab.locator("output", has_text=words).wait_for()
        return tab.locator("output").inner_text()

    with serving(create_app([endpoint])) as address:
        tab.goto(address)
        assert tab.get_by_label("town").input_value() == "Birch"
        assert "Conditions in force: town=Birch" in answer("16 records of 16; complete")
        tab.get_by_label("town").select_option("")
        answer("20 records of 47; more follow")
        answer("40 records of 47", "More records")
        answer("47 records of 47; complete", "More records")
        assert tab.locator("td:first-child").all_inner_texts() == [r["id"] for r in register.rows]

        tab.get_by_label("name", exact=True).fill("Forge")
        answer("Asking")
        assert register.reached.wait(60)
        tab.get_by_label("name", exact=True).fill("Works 12")
        with tab.expect_event("requestfailed", lambda request: "Forge" in request.url):
            answer("1 record of 1")
        register.released.set()

        tab.get_by_label("name", exact=True).fill("")
        tab.get_by_label("name_op").select_option("isnull")
        assert "name:isnull=" in answer("0 records")
    assert "TypeError" not in answer("The server does not answer")


def test_the_page_of_a_combination(saved, browser, serve, web, tmp_path):  # noqa: F811
    form = FORM.replace("<p><button>", f"{CHECKBOX}<p><button>")
    results = query(serve(Registry(6, form=form)).url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(tmp_path / "more.json")
    combine([tmp_path / "firms.json", tmp_path / "more.json"]).save(tmp_path / "all.json")
    endpoints = load_endpoints([tmp_path / "all.json", tmp_path / "more.json"], web)
    assert endpoints[1].answer([Term("listed", "false")], 10, None).conditions == []

    with serving(create_app(endpoints[:1])) as address, browser.new_page() as tab:
        tab.goto(address)
        tab.get_by_label("limit").fill("99")
        assert "2024-01-01..2024-12-31" in tab.locator("form").inner_text()
        tab.get_by_role("button", name="Ask").click()
        tab.locator("output", has_text="22 records").wait_for()
        assert "Conditions in force: firms: town=Birch" in tab.locator("output").inner_text()
        assert "_site" in tab.locator("th").all_inner_texts()
        tab.get_by_label("Clear what is preselected for town").check()
        tab.get_by_role("button", name="Ask").click()
        tab.locator("output", has_text="53 records").wait_for()
        assert "No conditions are in force" in tab.locator("output").inner_text()


def test_a_cursor_outlasts_an_age_but_not_a_change_of_records(saved):
    register, endpoint = saved
    terms = [Term("town", "")]

    def set_ages(age):
        for row in register.rows:
            row["founded"] = f"1 note, posted {age} by Ann"

    set_ages("59 minutes ago")
    cursor = endpoint.answer(terms, 3, None).next
    endpoint.answer(terms, 3, cursor)  # This takes the open query, so the next must run again.
    set_ages("an hour ago")
    assert endpoint.answer(terms, 3, cursor).records[0]["id"] == "004"
    del register.rows[0]
    with pytest.raises(UsageError, match="have changed"):
        endpoint.answer(terms, 3, cursor)
