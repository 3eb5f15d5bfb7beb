"""Script-driven sites, asked by their own API once it has been shown to agree with the browser."""

import json
import os

import pytest

from deepwell import Site, query
from deepwell.fetching.messages import Request, Response
from deepwell.sites.routes.api.edits import applied, diff
from deepwell.sites.routes.api.paging import learn_paging
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import request_of, tree_of
from tests.support.scripted_site import BY_CURSOR, BY_PAGE_NUMBER, ScriptedSite, matching, shown
from tests.support.server import Answer, Server, redirect


def values(records):
    return [(one["name"], one["town"], one["fee"], one["issued"]) for one in records]


def expected(word="", town=None):
    return list(map(shown, matching(word, town)))


@pytest.fixture(scope="module")
def learned(web):
    """Each kind of site is saved once, since that takes the browser some seconds."""
    sites = {}

    def learn(send=BY_PAGE_NUMBER):
        if send not in sites:
            server = Server(ScriptedSite(send))
            results = query(server.url, "name=bakery", web=web)
            assert values(results.all()) == expected("bakery")
            sites[send] = server, results.site
        server, site = sites[send]
        server.answer = ScriptedSite(send)
        server.log.clear()
        return server, site

    yield learn
    for server, _ in sites.values():
        server.close()


@pytest.mark.parametrize("send", [BY_PAGE_NUMBER, BY_CURSOR], ids=["page number", "cursor"])
def test_a_saved_site_answers_new_queries_with_no_browser(learned, cli, tmp_path, send):
    server, site = learned(send)
    site.save(tmp_path / "site.json")
    no_browser = os.environ | {"DEEPWELL_BROWSER": "no-such-browser"}
    for terms, truth in (
        (["name=market"], expected("market")),
        (["town=Corby"], expected(town=42)),
        (["name=Garage", "town=Brill"], expected("garage", 27)),
        (["name=nothing"], []),
    ):
        done = cli("query", "site.json", *terms, env=no_browser)
        assert done.returncode == 0, done.stderr
        assert values(map(json.loads, done.stdout.splitlines())) == truth
    assert not any(token in (tmp_path / "site.json").read_text() for token in server.answer.tokens)


def test_larger_pages_are_asked_for_even_if_the_site_gives_fewer(learned, web):
    server, site = learned()
    assert values(query(site, [], web=web).all()) == expected()
    whole_list = [one for one in server.asked("/api") if not one.get("town")]
    assert len(whole_list) == 5 and not server.asked("/")


def test_raw_gives_the_sites_own_objects(learned, web):
    records = query(learned()[1], "town=Ashby", raw=True, web=web).all()
    own = [{k: v for k, v in one.items() if not k.startswith("_")} for one in records]
    assert own == matching(town=11)


def test_a_renamed_parameter_goes_back_to_the_browser(learned, web):
    server, site = learned()
    server.answer.word_key = "text"
    assert values(query(site, "name=tailor", learns=False, web=web).all()) == expected("tailor")


def test_a_refusal_halfway_loses_and_repeats_nothing(learned, web):
    server, site = learned()
    server.answer.refuses = lambda sent: sent["size"] != "10" and sent["page"] != "1"
    assert values(query(site, "name=north", web=web).all()) == expected("north")
    assert server.asked("/")


def test_a_site_file_keeps_its_api(learned, tmp_path):
    _, site = learned(BY_CURSOR)
    site.save(tmp_path / "site.json")
    assert site.api and Site.load(tmp_path / "site.json").api == site.api


@pytest.mark.parametrize("in_pre", [False, True])
def test_a_search_that_answers_in_json_gives_its_objects(serve, web, in_pre):
    def answer(asked):
        if asked.path == "/":
            return "<form action=/find><label>Name <input name=q></label><button>Search</button>"
        found, page = matching(asked.get("q")), int(asked.get("page", "1"))
        link = f"{server.url}/find?q={asked.get('q')}&page={page + 1}"
        reply = {"count": len(found), "next": link if page * 25 < len(found) else None}
        text = json.dumps(reply | {"results": found[(page - 1) * 25 : page * 25]}, indent=2)
        kind = {"Content-Type": "application/json"}
        return f"<h1>List</h1><pre>{text}</pre>" if in_pre else Answer(text, headers=kind)

    server = serve(answer)
    records = query(server.url, "name=florist", web=web).all()
    assert [one["id"] for one in records] == [one["id"] for one in matching("florist")]


@pytest.mark.parametrize(
    ("url", "body", "kind"),
    [
        ("http://a.test/find?q=oak%20ash&tag=a&tag=b", b"", ""),
        ("http://a.test/find?f%5B0%5D%5Bk%5D=a&f%5B1%5D%5Bk%5D=b&g%5B7%5D=c", b"", ""),
        ("http://a.test/find", b"q=oak+ash&page=2", "application/x-www-form-urlencoded"),
        ("http://a.test/graphql", b'{"variables":{"q":"oak","first":10}}', "application/json"),
    ],
)
def test_a_request_is_the_same_after_it_was_a_tree(url, body, kind):
    request = Request(url, "POST" if body else "GET", body, (("content-type", kind),) * bool(kind))
    assert request_of(tree_of(request)) == request


def test_conditions_that_each_take_the_first_index_are_numbered_in_turn():
    def tree(query):
        return tree_of(Request(f"http://a.test/find?{query}"))

    asked = ["f[0][field]=town&f[0][value]=Brill", "f[0][field]=name&f[0][value]=oak"]
    edits = [edit for one in asked for edit in diff(tree(""), tree(one))]
    assert applied(tree(""), edits) == tree(f"{asked[0]}&{asked[1].replace('0', '1')}")


def test_a_blank_value_that_the_second_page_left_out_is_still_sent():
    first, second = (Request(f"http://a.test/find?q=oak&{more}") for more in ("town=", "page=2"))
    reply = Reply(Response(first.url, 200), "/body")
    paging = learn_paging(tree_of(first), tree_of(second), second.url, reply, 10)
    assert [edit.at for edit in paging.edits] == ["/query/page"]


def test_a_site_that_shows_only_a_records_own_page_has_no_api_to_learn(serve, web):
    def answer(asked):
        if asked.path == "/":
            return "<form action=/find><label>Name <input name=q></label><button>Search</button>"
        if asked.path == "/find":
            return redirect("/firm/7") if asked.get("q") == "oak" else "<p>No results found.</p>"
        return "<h1>Oak Works</h1><dl><dt>Name<dd>Oak Works<dt>Town<dd>Ashby<dt>Fee<dd>$9</dl>"

    (record,) = query(serve(answer).url, "name=oak", web=web).all()
    assert record["town"] == "Ashby"
