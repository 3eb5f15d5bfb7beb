"""Searches whose answer is itself JSON."""

import json

import pytest

from deepwell import IncompleteError, SiteError
from deepwell.sites.routes.api.replies import json_in
from tests.support.asking import query
from tests.support.scripted_site import as_json, matching
from tests.support.server import Answer, Server

FORM = "<form action=/find><label>Name <input name=q></label><button>Search</button>"
FLORISTS = [one["id"] for one in matching("florist")]


@pytest.mark.parametrize("in_pre", [False, True])
def test_a_search_that_answers_in_json_gives_its_objects(serve, web, in_pre):
    def answer(asked):
        if asked.path == "/":
            return FORM
        found, page = matching(asked.get("q")), int(asked.get("page", "1"))
        link = f"{server.url}/find?q={asked.get('q')}&page={page + 1}"
        reply = {"count": len(found), "next": link if page * 25 < len(found) else None}
        text = json.dumps(reply | {"results": found[(page - 1) * 25 : page * 25]}, indent=2)
        kind = {"Content-Type": "application/json"}
        return f"<h1>List</h1><pre>{text}</pre>" if in_pre else Answer(text, headers=kind)

    server = serve(answer)
    records = query(server.url, "name=florist", web=web).all()
    assert [one["id"] for one in records] == [one["id"] for one in matching("florist")]


def by_link(word, page, count):
    return {
        "count": count,
        "next": f"/find?q={word}&page={page + 1}" if page * 25 < count else None,
    }


ENVELOPES = {
    "a relative link": by_link,
    "a link and no count": lambda *at: {"links": {"next": by_link(*at)["next"]}},
    "a page number and a total": lambda word, page, count: {"page": page, "total": count},
    "a page number and a flag": lambda word, page, count: {
        "page": page,
        "has_more": page * 25 < count,
    },
    "a page number and a page count": lambda word, page, count: {
        "page": page,
        "pages": -(-count // 25),
    },
    "a total as a text": lambda word, page, count: {"page": page, "total": str(count)},
    "a flag for the last page": lambda word, page, count: {
        "page": page,
        "last": page * 25 >= count,
    },
    "this page's count and the total": lambda word, page, count: {
        "page": page,
        "count": min(25, max(count - (page - 1) * 25, 0)),
        "meta": {"total": count},
    },
}


def answering(envelope, edit=lambda reply, page: reply):
    def answer(asked):
        if asked.path == "/":
            return FORM
        found, page = matching(asked.get("q"))[:57], int(asked.get("page", "1"))
        reply = envelope(asked.get("q"), page, len(found))
        return as_json(edit(reply | {"results": found[(page - 1) * 25 : page * 25]}, page))

    return answer


@pytest.fixture(scope="module")
def ask(web):
    """Asks a site that was saved once, while it answers in some other way."""
    server = Server(answering(by_link))
    results = query(server.url, "name=tailor", web=web, learns=True)
    results.all()

    def ask_with(answer, word="florist"):
        server.answer = answer
        return (record["id"] for record in query(results.site, {"name": word}, web=web))

    yield ask_with
    server.close()


@pytest.mark.parametrize("kind", ENVELOPES)
def test_each_way_to_the_next_page_is_followed(ask, kind):
    assert list(ask(answering(ENVELOPES[kind]))) == FLORISTS[:57]


def test_an_empty_list_is_no_results(ask):
    assert list(ask(answering(by_link), "cobbler")) == []


FAULTS = {
    "an error": lambda reply: {"error": "Timed out", "results": []},
    "an empty list": lambda reply: reply | {"results": []},
    "no list": lambda reply: {"detail": "Throttled"},
}


@pytest.mark.parametrize("kind", ["a relative link", "a page number and a flag"])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_second_page_is_not_the_end(ask, fault, kind):
    answer = answering(
        ENVELOPES[kind], lambda reply, page: FAULTS[fault](reply) if page == 2 else reply
    )
    found = []
    with pytest.raises(IncompleteError):
        found.extend(ask(answer))
    # The pages after an empty one are still read, if the reply leads on to them.
    assert found in (FLORISTS[:25], FLORISTS[:25] + FLORISTS[50:57])


@pytest.mark.parametrize("fault", ["an error", "an empty list"])
def test_a_bad_first_page_is_not_no_results(ask, fault):
    with pytest.raises((IncompleteError, SiteError)):
        list(ask(answering(by_link, lambda reply, page: FAULTS[fault](reply))))


@pytest.mark.parametrize(
    "envelope",
    [{"has_more": True}, {"next_cursor": "abc"}, {"count": 57}, {"next": "/find?q=florist"}],
    ids=["a flag", "a cursor", "a count", "a link to itself"],
)
def test_more_records_with_no_way_to_them(ask, envelope):
    found = []
    with pytest.raises(IncompleteError):
        found.extend(ask(answering(lambda *at: envelope)))
    assert found == FLORISTS[:25]


def bare(serve, web, reply, word="florist"):
    """Return the results for a search's own address. `reply` is given what the word finds."""
    server = serve(lambda asked: as_json(reply(matching(asked.get("q"))[:7], asked.get("q"))))
    return query(f"{server.url}/find?q={word}", use_form=False, web=web)


COLUMNS = [{"name": f"column {n}", "kind": "text"} for n in range(12)]
OTHER_LISTS = {
    "a longer list of columns": lambda found, word: {"data": COLUMNS, "firmen": found},
    "the query repeated": lambda found, word: {"items": [{"q": word}], "firmen": found},
    "an empty list of notes": lambda found, word: {"results": [], "firmen": found},
    "suggestions": lambda found, word: {
        "firmen": found,
        "meinten": [{"text": "cobblers"}, {"text": "cobblery"}] * (word == "cobbler"),
    },
    "only the columns": lambda found, word: (
        {"spalten": COLUMNS} | ({"firmen": found} if found else {})
    ),
}


@pytest.mark.parametrize("word", ["florist", "cobbler"])
@pytest.mark.parametrize("kind", OTHER_LISTS)
def test_the_records_are_the_list_that_changes_with_the_query(serve, web, kind, word):
    records = bare(serve, web, OTHER_LISTS[kind], word).all()
    assert [one["id"] for one in records] == [one["id"] for one in matching(word)[:7]]


UNEXPLAINED = {
    "a flag": lambda found: {"abgeschnitten": bool(found)},
    "a count": lambda found: {"treffer": 9 * len(found)},
    "a link": lambda found: {"weiter": "/find?q=florist&ab=7"},
    "a token": lambda found: {"ab": "x7Kq" if found else None},
    "a token beside the page's count": lambda found: {"count": 7, "ab": "x7Kq"} if found else {},
    "a flag deep within": lambda found: {"kopf": {"suche": {"gekuerzt": bool(found)}}},
    "an error within": lambda found: {"kopf": {"errors": ["Shard down"]}},
}


@pytest.mark.parametrize("kind", UNEXPLAINED)
def test_what_a_json_answer_leaves_unexplained_is_not_passed_over(serve, web, kind):
    with pytest.raises(IncompleteError, match="may not be the whole answer"):
        bare(serve, web, lambda found, _: {"firmen": found} | UNEXPLAINED[kind](found)).all()


def test_a_flag_and_a_number_that_any_query_gets_need_no_explaining(serve, web):
    constants = {"amtlich": True, "stand": 900, "quelle": "register", "county": 12}
    results = bare(serve, web, lambda found, _: {"firmen": found} | constants)
    assert len(results.all()) == 7


def test_a_total_in_a_header_is_read(serve, web):
    headers = {"Content-Type": "application/json", "Content-Range": "0-6/57"}
    server = serve(lambda asked: Answer(json.dumps(matching("florist")[:7]), headers=headers))
    with pytest.raises(IncompleteError, match="states 57"):
        query(f"{server.url}/find?q=florist", use_form=False, web=web).all()


def test_an_endless_next_link_is_left_once_the_total_is_met(serve, web):
    asked_for = []

    def answer(asked):
        at = int(asked.get("at", "0"))
        asked_for.append(at)
        link = f"/find?q=florist&at={at + 7}"
        return as_json({"total": 7, "next": link, "firmen": matching("florist")[at:7]})

    results = query(f"{serve(answer).url}/find?q=florist", use_form=False, web=web)
    assert len(results.all()) == 7
    assert max(asked_for) <= 7


def test_links_are_followed_by_their_relation_and_past_empty_pages(serve, web):
    def answer(asked):
        at = int(asked.get("at", "0"))
        links = [{"relation": "next", "url": f"/find?q=florist&at={at + 1}"}] if at < 7 else []
        rows = {1: matching("florist")[:4], 7: matching("florist")[4:7]}.get(at, [])
        return as_json({"links": links, "firmen": rows})

    results = query(f"{serve(answer).url}/find?q=florist", use_form=False, web=web)
    assert [one["id"] for one in results] == FLORISTS[:7]


def test_a_decimal_keeps_its_digits():
    body = "[0.1, 0.10000000000000001, 12345678901234561.89, 1e999]"
    assert json_in(body, keeps_digits=True) == [0.1, 0.1, "12345678901234561.89", "1e999"]
