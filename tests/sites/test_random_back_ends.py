"""Whatever a back end's envelope, paging, cells and failures, a run that passes has the right rows.

A failure prints its `BackEnd`, which `BackEnd.draw` makes again from the seed.
"""

import json
import random
from urllib.parse import urlencode

import pytest

from deepwell import DeepwellError, Web, query
from deepwell.fetching.messages import Request, Response
from deepwell.sites.routes.api.drawing import Drawing
from deepwell.sites.routes.api.layout import record_of, unshown_kinds
from deepwell.sites.routes.api.layout_learning import LayoutLearner, learn_layout
from deepwell.sites.routes.api.model import Api, NotShownError
from deepwell.sites.routes.api.paging import learn_paging, size_edits
from deepwell.sites.routes.api.pointers import with_value
from deepwell.sites.routes.api.replies import Reply
from deepwell.sites.routes.api.request_tree import tree_of
from deepwell.sites.routes.api.shapes import envelope_changes, envelope_of
from deepwell.sites.site import SiteFacts
from tests.support.back_ends import CELLS, NAMES, OBJECTS, BackEnd
from tests.support.scripted_site import as_json
from tests.support.server import Asked, Server


def rows_or_none(results):
    try:
        return [(one["name"], one["number"], one["cell"]) for one in results.all()]
    except DeepwellError:
        return None


def right_rows(back_end, word):
    cell = CELLS[back_end.cell][1]
    return [(one["name"], str(one["id"]), cell(one)) for one in back_end.matching(word)]


@pytest.fixture(scope="module")
def saved(web):
    """A site that the browser has learned. The seeds keep only its conditions and its layout."""
    back_end = BackEnd.draw(0, failure=None, cell="padded")
    server = Server(back_end)
    results = query(server.url, "name=bakery", web=web)
    assert rows_or_none(results) == right_rows(back_end, "bakery")
    # No trial value has reached the site, though the page puts each in a script's address.
    assert {one.path for one in server.log if "/hint/" in one.path} <= {"/hint/", "/hint/bakery"}
    yield server, results.site.but(facts=SiteFacts())
    server.close()


def with_api_of(site, server, back_end):
    """Return the site with what another back end's first two pages, and a last one, teach."""

    def reply_to(word, parameters):
        target = f"/api?{urlencode({'q': word, 'size': 10} | parameters)}"
        body = back_end(Asked("GET", target, {}, b"")).body.encode()
        response = Response(server.url + target, 200, (), body)
        return Reply(response, f"{back_end.place}/{back_end.names['list']}")

    replies = [reply_to("", back_end.parameters())]
    replies.append(reply_to("", back_end.parameters(replies[0].body)))
    replies.append(reply_to("south 22", back_end.parameters()))
    first, second = (tree_of(Request(reply.response.url)) for reply in replies[:2])
    paging = learn_paging(first, second, replies[1].response.url, replies[0], 10)
    learned = {
        "request": first,
        "records": replies[0].records,
        "totals": (f"{back_end.place}/{back_end.names['total']}",) * back_end.states_total,
        "envelope": envelope_of(replies),
        "paging": paging.model_copy(update={"size": size_edits(first, 10)}),
    }
    return site.but(api=site.api.model_copy(update=learned))


def test_replay_alone_is_right_or_does_not_pass(saved, monkeypatch):
    server, site = saved
    monkeypatch.setenv("DEEPWELL_BROWSER", "no-such-browser")
    with Web() as browserless:
        for seed in range(60, 120):
            server.answer = back_end = BackEnd.draw(seed, cell="padded")
            word = random.Random(seed).choice(("north", "north", "north 20", "cobbler"))
            results = query(with_api_of(site, server, back_end), {"name": word}, web=browserless)
            rows = rows_or_none(results)
            is_refused = back_end.failure and rows is None
            assert is_refused or rows == right_rows(back_end, word), f"{seed}: {back_end}"


def test_a_short_page_with_a_true_flag_is_not_the_last(saved, web):
    server, site = saved
    back_end = BackEnd(NAMES[1], "page", False, False, 10, None, 0, "padded")
    hidden = back_end.matching("north")[0]

    def answer(asked):
        reply = json.loads(back_end(asked).body)
        return as_json(reply | {"liste": [one for one in reply["liste"] if one != hidden]})

    server.answer = answer
    results = query(with_api_of(site, server, back_end), {"name": "north"}, web=web)
    assert rows_or_none(results) == right_rows(back_end, "north")[1:]


@pytest.mark.parametrize("change", [{"kopf": {"suche": {"teil": True}}}, {"last_error": "Down"}])
def test_a_deep_flag_or_an_error_named_like_a_position_is_a_change(change):
    def reply_with(members):
        body = {"liste": [], "kopf": {"suche": {"teil": False}}, "last_error": None} | members
        return Reply(
            Response("http://a.example/", 200, (), json.dumps(body).encode()), "/body/liste"
        )

    learned = envelope_of([reply_with({})])
    api = Api(request={}, records="/body/liste", page_size=10, wrapper="", envelope=learned)
    assert not envelope_changes(api, reply_with({}))
    assert envelope_changes(api, reply_with(change))


def test_an_older_file_with_no_envelope_takes_no_error_for_an_empty_list(saved, web):
    server, site = saved
    older = site.but(api=site.api.model_copy(update={"envelope": None, "totals": ()}))
    body = with_value({"kopf": {"errors": ["Down"]}}, older.api.records.removeprefix("/body"), [])
    server.answer = lambda asked: as_json(body)
    with pytest.raises(DeepwellError, match="reports a fault"):
        query(older, {"name": "north"}, web=web).all()


class PythonPage:
    """Draws a cell by its function in Python, which is far quicker than by its script."""

    def __init__(self, code, cell):
        self.code, self.cell = code, cell

    def record(self, item):
        return {"name": item["name"] or None, "cell": self.cell(item) or None}

    def draw(self, items, terms, *, is_made_up):
        try:
            return list(map(self.record, json.loads(json.dumps(items))))
        except (TypeError, ValueError, KeyError, OverflowError):
            return []

    def has_withheld(self, value):
        return False


@pytest.mark.parametrize("cell", CELLS)
def test_a_cell_is_written_as_the_page_draws_it_or_not_at_all(cell):
    page = PythonPage(*CELLS[cell])
    pairs = [(one, page.record(one)) for one in random.Random(cell).sample(OBJECTS[:120], 20)]
    learner = LayoutLearner(learn_layout(pairs), pairs)
    drawing = Drawing(learner, page, [], most=60)
    try:
        drawing.vary(learner.real_items)
    except NotShownError:
        assert cell in ("worked out", "another zone")
        return
    drawing.try_other_kinds([])
    written = [one for one in OBJECTS if not unshown_kinds(learner.layout, one)]
    assert [record_of(learner.layout, one) for one in written] == list(map(page.record, written))
    if cell in ("plain", "padded", "grouped", "time stamp"):
        assert written == OBJECTS


@pytest.mark.parametrize("seed", [6, 9])
def test_a_first_query_is_right_or_does_not_pass(serve, web, seed):
    # Only a total shows a failure that the page itself passes over.
    back_end = BackEnd.draw(seed, fails_at=30, states_total=True, failing="tailor")
    rows = rows_or_none(query(serve(back_end).url, "name=tailor", learns=False, web=web))
    assert rows == right_rows(back_end, "tailor") or (back_end.failure and rows is None), back_end
