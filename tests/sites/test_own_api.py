"""Script-driven sites, asked by their own API once it has been shown to agree with the browser."""

import json
import os
from datetime import date, timedelta

import pytest

from deepwell import IncompleteError, Site, SiteError, Web, query
from deepwell.errors import FetchError
from deepwell.fetching.messages import Request, Response
from deepwell.sites.routes.api.model import FieldFormat, Layout, TokenSource
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import tree_of
from tests.support.scripted_site import (
    BY_CURSOR,
    BY_FRAGMENT,
    BY_PAGE_NUMBER,
    ScriptedSite,
    as_json,
    matching,
    shown,
)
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
            # No trial value has reached the site.
            assert {one.get("q") for one in server.log if one.method == "GET"} <= {"", "bakery"}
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


def test_raw_notices_an_ignored_condition_that_no_row_shows(serve, web):
    menu = "<label>Trade <select><option>Any<option>Retail<option>Export</select></label><button>"
    scripted = ScriptedSite()

    def answer(asked):
        reply = scripted(asked)
        return reply.replace("<button>", menu) if asked.path == "/" else reply

    with pytest.raises(IncompleteError, match="the same without trade=Retail"):
        query(serve(answer).url, "trade=Retail", raw=True, limit=5, learns=False, web=web).all()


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


def test_a_site_that_shows_only_a_records_own_page_has_no_api_to_learn(serve, web):
    def answer(asked):
        if asked.path == "/":
            return "<form action=/find><label>Name <input name=q></label><button>Search</button>"
        if asked.path == "/find":
            return redirect("/firm/7") if asked.get("q") == "oak" else "<p>No results found.</p>"
        return "<h1>Oak Works</h1><dl><dt>Name<dd>Oak Works<dt>Town<dd>Ashby<dt>Fee<dd>$9</dl>"

    (record,) = query(serve(answer).url, "name=oak", web=web).all()
    assert record["town"] == "Ashby"


@pytest.fixture
def no_browser(monkeypatch):
    """Gives a `Web` that cannot fall back. Call it once the site has been learned."""
    with Web() as web:

        def hide():
            monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
            return web

        yield hide


def with_api(site, **changes):
    return site.but(api=site.api.model_copy(update=changes))


# How each kind of site asks for the records from `start` on, ten at a time, and reads that back.
PAGINGS = {
    "page from 1": (lambda start: f"p={start // 10 + 1}", lambda get: int(get("p")) * 10 - 10),
    "page from 0": (lambda start: f"p={start // 10}", lambda get: int(get("p")) * 10),
    "no number on page 1": (
        lambda start: f"p={start // 10 + 1}" if start else "",
        lambda get: int(get("p", "1")) * 10 - 10,
    ),
    "offset": (lambda start: f"skip={start}&limit=10", lambda get: int(get("skip"))),
    "offset from 1": (lambda start: f"start={start + 1}", lambda get: int(get("start")) - 1),
    "cursor": (
        lambda start: f"mark=k{start * 7}z" if start else "",
        lambda get: int(get("mark", "k0z")[1:-1]) // 7,
    ),
    "last id": (
        lambda start: f"since_id={matching('garage')[start - 1]['id']}" if start else "",
        lambda get: sum(one["id"] <= int(get("since_id", "0")) for one in matching("garage")),
    ),
}


@pytest.mark.parametrize("states_total", [True, False], ids=["total", "no total"])
@pytest.mark.parametrize("kind", PAGINGS)
def test_paging_that_two_requests_show_reads_a_whole_list(learned, no_browser, kind, states_total):
    server, site = learned()
    parameters, start_of = PAGINGS[kind]

    def reply_from(start, word="garage", size=10):
        found = matching(word)[:57]
        mark = f"k{(start + size) * 7}z" if start + size < len(found) else None
        return {"total": len(found), "next_mark": mark, "items": found[start : start + size]}

    def answer(asked):
        size = min(int(asked.get("limit", "10")), 25)
        return as_json(reply_from(start_of(asked.get), asked.get("q"), size))

    urls = [f"{server.url}/api?{parameters(start)}" for start in (0, 10)]
    first, second = (tree_of(Request(url)) for url in urls)
    reply = Reply(Response(urls[0], 200, (), json.dumps(reply_from(0)).encode()), "/body/items")
    paging = learn_paging(first, second, urls[1], reply, 10)
    paging = paging.model_copy(update={"size": size_edits(first, 10)})
    totals = site.api.totals if states_total else ()
    server.answer = answer
    site = with_api(site, request=first, paging=paging, totals=totals, envelope=None)
    assert values(query(site, "name=garage", web=no_browser())) == expected("garage")[:57]


def test_a_total_in_a_header_shows_a_cap(learned, no_browser):
    server, site = learned()

    def answer(asked):
        items = matching("garage")[:37] if asked.get("page") == "1" else []
        return as_json({"items": items}, **{"Content-Range": "0-36/60"})

    server.answer = answer
    site = with_api(site, totals=("/headers/content-range total",), envelope=None)
    results = query(site, "name=garage", web=no_browser())
    with pytest.raises(IncompleteError) as caught:
        results.all()
    assert (results.total, values(caught.value.records)) == (60, expected("garage")[:37])


TOKEN_SOURCES = {
    "element": TokenSource(source="element", name="csrf"),
    "cookie": TokenSource(source="cookie", name="guard"),
    "text": TokenSource(source="text", name='window.key = "'),
    "reply": TokenSource(source="reply", name="/session/key"),
}


class Guarded(ScriptedSite):
    """Gives out a new token with its page or from `/session`. Each is good for two requests."""

    def __init__(self):
        super().__init__()
        self.uses = {}

    def __call__(self, asked):
        if asked.path == "/api":
            token = asked.headers.get("x-guard")
            self.uses[token] = self.uses.get(token, 2) + 1
            return super().__call__(asked) if self.uses[token] <= 2 else Answer("Expired", 403)
        token = f"t0ken{len(self.uses)}abcdefghijklmn"
        self.uses[token] = 0
        if asked.path == "/session":
            return as_json({"session": {"key": token}})
        markup = f'<meta name=csrf content={token}><script>window.key = "{token}"</script>'
        return Answer(markup, headers={"Set-Cookie": f"guard={token}"})


def guarded(server, site, source):
    url = f"{server.url}/session" if source == "reply" else None
    token = TOKEN_SOURCES[source].model_copy(update={"url": url})
    request = site.api.request | {"headers": {"x-guard": "${token guard}"}}
    return with_api(site, request=request, tokens={"token guard": token}, opens_page=True)


@pytest.mark.parametrize("source", TOKEN_SOURCES)
def test_a_token_is_fetched_anew_when_it_expires_in_mid_run(learned, no_browser, source):
    server, site = learned()
    server.answer = Guarded()
    assert values(query(guarded(server, site, source), [], web=no_browser())) == expected()
    assert 3 in server.answer.uses.values()


@pytest.mark.parametrize("source", TOKEN_SOURCES)
def test_no_request_is_sent_without_its_token(learned, no_browser, source):
    server, site = learned()
    server.answer = lambda asked: "<p>Welcome</p>"
    with pytest.raises(SiteError, match="no longer gives the token guard"):
        query(guarded(server, site, source), [], web=no_browser()).all()
    assert not server.asked("/api")


def renamed(reply, old, new):
    items = [{new if k == old else k: v for k, v in one.items()} for one in reply["items"]]
    return reply | {"items": items}


NOTHING = {"total": 0, "after": None, "items": []}
BAD_REPLIES = {
    "an error": lambda reply: NOTHING | {"error": "Timed out"},
    "no success": lambda reply: NOTHING | {"success": False},
    "a status": lambda reply: NOTHING | {"status": 503},
    "errors beside some records": lambda reply: reply | {"errors": [{"message": "Shard down"}]},
    "a message in unknown words": lambda reply: NOTHING | {"hinweis": "Bitte warten"},
    "a count and no records": lambda reply: reply | {"items": []},
    "null for the list": lambda reply: reply | {"items": None},
    "the list in another place": lambda reply: {"data": reply},
    "a text": lambda reply: "Down for maintenance",
    "numbers for objects": lambda reply: reply | {"items": [1, 2, 3]},
    "nulls for objects": lambda reply: reply | {"items": [None] * len(reply["items"])},
    "a renamed member": lambda reply: renamed(reply, "fee", "price"),
    "an object for a value": lambda reply: (
        reply | {"items": [one | {"fee": {"amount": one["fee"]}} for one in reply["items"]]}
    ),
}


@pytest.mark.parametrize("bad_from", [0, 50], ids=["first page", "second page"])
@pytest.mark.parametrize("fault", BAD_REPLIES)
def test_a_failed_or_reshaped_reply_gives_no_record_and_no_pass(
    learned, no_browser, fault, bad_from
):
    server, site = learned()
    honest = ScriptedSite()

    def answer(asked):
        # A nonsense word gets the true reply, so the site is not just one that finds nothing.
        return faulty(asked) if asked.get("q") == "north" else honest(asked)

    faulty, server.answer = server.answer, answer
    faulty.edit = lambda reply, start: BAD_REPLIES[fault](reply) if start >= bad_from else reply
    records = []
    with pytest.raises((IncompleteError, SiteError)):
        records.extend(query(site, "name=north", web=no_browser()))
    assert values(records) == expected("north")[:bad_from]


@pytest.mark.parametrize(
    "empty",
    [NOTHING, {"items": []}, NOTHING | {"error": None}, NOTHING | {"hinweis": "Keine Treffer"}],
    ids=["count of 0", "no count", "null error", "the same message as for a nonsense word"],
)
def test_an_empty_reply_that_is_how_the_site_says_none(learned, no_browser, empty):
    server, site = learned()
    server.answer.edit = lambda reply, start: reply if reply["items"] else empty
    results = query(site, "name=cobbler", web=no_browser())
    assert results.all() == []
    assert results.evidence.whole.status == "shown"


def test_a_member_that_is_renamed_in_mid_run_is_read_from_the_page(learned, web):
    server, site = learned()
    server.answer.edit = lambda reply, start: (
        renamed(reply, "town", "place") if start >= 50 else reply
    )
    assert values(query(site, "name=garage", learns=False, web=web)) == expected("garage")


def test_new_kinds_of_value_are_written_as_the_page_writes_them(learned, web):
    server, site = learned()
    changes = {9001: {"town": 99}, 9205: {"fee": None}}

    def edit(reply, start):
        return reply | {"items": [one | changes.get(one["id"], {}) for one in reply["items"]]}

    server.answer.edit = edit
    truth = [list(row) for row in expected("garage")]
    truth[0][1], truth[51][2] = "Out of county", "Waived"
    found = values(query(site, "name=garage", learns=False, web=web))
    assert list(map(list, found)) == truth
    # The browser only drew those values, and turned no page.
    assert [one.get("size") for one in server.asked("/api") if one.get("q")] == ["100", "50"]


def test_a_limit_asks_for_no_more_than_it_needs(learned, no_browser):
    server, site = learned()
    records = query(site, "name=north", limit=12, web=no_browser())
    assert values(records) == expected("north")[:12]
    assert [one.get("size") for one in server.asked("/api")] == ["12"]


@pytest.mark.parametrize("word", ["north", "garage north 9", "cobbler"])
def test_pieces_of_html_are_read_with_no_browser(learned, no_browser, word):
    _, site = learned(BY_FRAGMENT)
    assert values(query(site, {"name": word}, web=no_browser())) == expected(word)


@pytest.mark.parametrize("bad_from", [0, 50], ids=["first page", "second page"])
@pytest.mark.parametrize(
    "html",
    ["", "<tr><td colspan=4>Please sign in again.</td></tr>", "<li>Garage North 9</li>" * 20],
)
def test_a_piece_of_html_without_the_counted_rows_does_not_pass(
    learned, no_browser, html, bad_from
):
    server, site = learned(BY_FRAGMENT)
    server.answer.edit = lambda reply, start: reply | {"html": html} if start >= bad_from else reply
    records = []
    with pytest.raises((IncompleteError, SiteError)):
        records.extend(query(site, "name=north", web=no_browser()))
    assert values(records) == expected("north")[:bad_from]


def test_a_round_total_may_be_a_floor(learned, no_browser):
    server, site = learned(BY_CURSOR)
    server.answer.edit = lambda reply, start: reply | {"total": min(reply["total"], 100)}
    assert values(query(site, [], web=no_browser())) == expected()


@pytest.mark.parametrize(
    "changes",
    [{"day": date.today() - timedelta(days=1)}, {"zone": "Elsewhere+13"}],
    ids=["another day", "another time zone"],
)
def test_an_api_whose_dates_may_have_moved_is_not_replayed(learned, no_browser, changes):
    server, site = learned()
    with pytest.raises(SiteError, match="takes the browser"):
        query(with_api(site, **changes), "name=north", web=no_browser()).all()
    assert not server.asked("/api")


def test_an_older_files_layout_is_tried_before_it_is_trusted(learned, web, no_browser):
    _, site = learned()
    # It was learned from fees that were all alike.
    fields = site.api.layout.fields | {"fee": FieldFormat(text="$950.50")}
    shown = {slot: kinds for slot, kinds in site.api.layout.shown.items() if "fee" not in slot}
    older = with_api(site, layout=Layout(fields=fields, shown=shown))
    terms = "name=tailor north 1"
    assert values(query(older, terms, learns=False, web=web)) == expected("tailor north 1")
    with pytest.raises(SiteError, match="yet to be tried"):
        query(older, terms, web=no_browser()).all()


ROUTED_PAGE = """<h1>Licences</h1><form><label>Name <input id=word></label>
<label>Fee from <select id=low><option value="">Any<option>900<option>1000<option>2000<option>3000</select></label>
<label>to <select id=high><option value="">Any<option>1500<option>2500<option>3500<option>6000</select></label>
<button>Search</button></form><p id=count></p>
<table><thead><tr><th>Name<th>Number<th>Fee</thead><tbody></tbody></table><script>
let kept = {};
async function load() {
  const asked = "?" + new URLSearchParams(kept);
  count.textContent = (await (await fetch("/api/count" + asked)).json()).count + " results";
  document.querySelector("tbody").innerHTML = (await (await fetch("/api" + asked)).json()).rows
    .map((one) => `<tr><td>${one.name}<td>${one.id}<td>${one.fee}`).join("");
}
document.forms[0].onsubmit = (event) => {
  event.preventDefault();
  if (/^\\d+$/.test(word.value)) kept.id = word.value;
  else if (word.value) kept.where = `name like '%${word.value.toUpperCase().replaceAll("'", "''")}%'`;
  for (const end of [low, high]) if (end.value) kept[end.id] = end.value;
  load();
};
load();
</script>"""


def answer_by_clause(asked):
    if not asked.path.startswith("/api"):
        return ROUTED_PAGE
    rows = [
        one
        for one in matching(asked.get("where")[12:-2])
        if asked.get("id") in ("", str(one["id"]))
        if float(asked.get("low", "0")) <= one["fee"] <= float(asked.get("high", "9999"))
    ]
    return as_json({"count": len(rows)} if asked.path == "/api/count" else {"rows": rows[:33]})


def test_a_page_with_a_hash_route_its_own_syntax_and_a_second_endpoint(serve, web, no_browser):
    server = serve(answer_by_clause)
    results = query(f"{server.url}/#/licences", "name=bakery north", web=web)
    assert len(results.all()) == 20
    assert {one.get("where") + one.get("id") + one.get("low") for one in server.log} <= {
        "",
        "name like '%BAKERY NORTH%'",
    }
    assert results.site.keys_needing_browser() == []
    browserless = no_browser()
    for terms, ids in (
        (["name=9107"], [9107]),
        (["name=Tailor North 1", "fee=1000..3500"], [9015, 9111, 9123, 9135, 9147]),
    ):
        later = query(results.site, terms, web=browserless)
        assert ([int(one["number"]) for one in later], later.total) == (ids, len(ids))


def test_a_failure_on_another_host_is_not_no_results(serve, web):
    api = serve(lambda asked: as_json({}, 403, **{"Access-Control-Allow-Origin": "*"}))
    script = f"""event.preventDefault();
      fetch('{api.url.replace("127.0.0.1", "localhost")}/api?q=' + q.value)
        .finally(() => (note.textContent = 'No results found.'))"""
    page = f'<form onsubmit="{script}"><label>Name <input name=q></label><button>Search</button></form><p id=note>'
    with pytest.raises(FetchError, match="403"):
        query(serve(lambda asked: page).url, "name=oak", learns=False, web=web).all()
