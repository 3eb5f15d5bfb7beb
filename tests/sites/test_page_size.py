"""A result page that offers larger pages is read in the largest."""

from urllib.parse import urlencode

import pytest

from deepwell import Site, query
from tests.support import registry
from tests.support.server import Answer, redirect

NAMES = [f"Oak Works {n}" for n in range(230)]
SIZES = (10, 50, 100)
MENU = f"<select name=n>{''.join(f'<option>{size}' for size in SIZES)}</select>"


def register(offer, gives=lambda size: size, keeps_query=True):
    def answer(asked):
        in_form = f"<label>Results per page {MENU}</label>" * (offer == "form")
        form = f"<form action=/find><label>Name <input name=q></label>{in_form}<button>Search"
        if asked.path == "/":
            return form
        size, page = int(asked.get("n", "10")), int(asked.get("page", "1"))
        names = NAMES if keeps_query or size == 10 else [f"Elm Works {n}" for n in range(230)]
        start = (page - 1) * size
        rows = "".join(f"<tr><td>F-{n}<td>{names[n]}" for n in range(230)[start:][: gives(size)])

        def link(label, **more):
            return f"<a href='/find?{urlencode({'q': asked.get('q'), **more})}'>{label}</a> "

        sizes = {"menu": MENU, "links": "".join(link(n, n=n) for n in SIZES)}.get(offer, "")
        pager = link("Next", n=size, page=page + 1) * (start + size < 230)
        table = f"<table><tr><th>Number<th>Name{rows}</table>"
        return f"<p>230 results</p><p>Show {sizes}</p>{table}<p>{pager}</p>"

    return answer


def pages_read(server, web, terms="name=oak"):
    assert [one["name"] for one in query(server.url, terms, web=web).all()] == NAMES
    return [one.get("n") for one in server.asked("/find") if one.get("page")]


@pytest.mark.parametrize("offer", ["form", "menu", "links"])
def test_the_largest_size_is_used(serve, web, offer):
    assert set(pages_read(serve(register(offer)), web)) == {"100"}


def test_the_users_own_size_stays(serve, web):
    terms = ["name=oak", "results_per_page=50"]
    assert set(pages_read(serve(register("form")), web, terms)) == {"50"}


@pytest.mark.parametrize("fault", [{"gives": lambda size: min(size, 40)}, {"keeps_query": False}])
def test_a_larger_page_that_is_cut_or_has_other_records_is_not_used(serve, web, fault):
    assert set(pages_read(serve(register("links", **fault)), web)) == {"10"}


class KeepsSizeInSession:
    """Its links set the size of every later page. It states no total, and gives at most 40 rows."""

    def __init__(self, goes_back):
        self.size, self.goes_back = 10, goes_back

    def __call__(self, asked):
        if asked.path == "/size":
            if self.goes_back or self.size == 10:
                self.size = min(int(asked.get("n")), 40)
            return redirect("/results")
        number = int(asked.get("page", "1"))
        rows = registry.firms(93)[(number - 1) * self.size :]
        sizes = " ".join(f"<a href='/size?n={size}'>{size}</a>" for size in SIZES)
        pager = registry.link(asked, number + 1, "Next") if len(rows) > self.size else ""
        body = f"<p>Show {sizes}</p>{registry.table(rows[: self.size])}<p>{pager}</p>"
        return Answer(registry.page(body), headers={"Set-Cookie": "visitor=1"})


@pytest.mark.parametrize("goes_back", [True, False])
def test_a_size_that_stays_in_the_session_skips_no_rows(serve, goes_back):
    server = serve(KeepsSizeInSession(goes_back))
    url = server.url + "/results"
    site = Site(url=url, wrapper=registry.wrapper(), submit="none", paging="http")
    assert registry.own_fields(query(site, learns=False).all()) == registry.firms(93)
    assert server.asked("/size")
