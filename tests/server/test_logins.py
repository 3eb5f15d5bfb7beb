"""Callers share one login, and the site keeps the latest search in it."""

import json
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx2
import pytest

from deepwell import combine, query
from deepwell.fetching.cookies import StorageState, stored_session_path
from deepwell.server.logins import LoginLock
from deepwell.server.service import Endpoint
from tests.support.registry import Registry, own_fields, wrapper
from tests.support.server import Server, redirect
from tests.support.serving import running


class SessionRegistry(Registry):
    search = None

    def pager(self, asked, number, last):
        return f'<a href="/list?page={number + 1}">Next</a>' * (number < last)

    def __call__(self, asked):
        if asked.path == "/results":
            self.search = asked
            return redirect("/list")
        if asked.path == "/list":
            return self.results(self.search, int(asked.get("page", "1")))
        return super().__call__(asked)


REGISTRY = SessionRegistry(90)


def named(word):
    return [row for row in REGISTRY.rows if word in row["name"]]


@pytest.fixture(scope="module")
def site():
    with closing(Server(REGISTRY)) as server:
        yield server


@pytest.fixture(scope="module")
def client(site, web, tmp_path_factory):
    folder = tmp_path_factory.mktemp("login")
    results = query(site.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(folder / "a.json")
    shutil.copy(folder / "a.json", folder / "b.json")
    (folder / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tin\n")
    with (
        running(
            "serve", folder / "*.json", "--port", 0, "--session", folder / "cookies.txt"
        ) as url,
        httpx2.Client(base_url=url, timeout=60) as client,
    ):
        yield client


def in_batches(client, path, word, between=lambda: None):
    records, cursor = [], ""
    while cursor is not None:
        reply = client.get(path, params={"name": word, "limit": 15, "cursor": cursor}).json()
        records, cursor = records + reply["records"], reply["next"]
        between()
    assert reply["complete"]
    return own_fields(records)


def streamed(client, path, word):
    reply = client.get(path, params={"name": word, "format": "jsonl"})
    return own_fields(map(json.loads, reply.text.splitlines()))


@pytest.mark.parametrize("other", ["/a?name=Forge", "/b?name=Forge&format=jsonl&limit=1"])
def test_a_cursor_after_another_callers_query(client, other):
    assert in_batches(client, "/a", "Mill", lambda: client.get(other)) == named("Mill")


def test_a_lone_callers_cursor_does_not_search_again(client, site):
    site.log.clear()
    assert in_batches(client, "/a", "Mill") == named("Mill")
    assert len([asked for asked in site.asked("/list") if asked.get("page") == "2"]) == 1


def test_callers_at_once(client):
    calls = [
        (read, path, word)
        for read in (in_batches, streamed)
        for path in ("/a", "/b")
        for word in ("Mill", "Forge")
    ]
    with ThreadPoolExecutor(len(calls)) as pool:
        replies = [pool.submit(read, client, path, word) for read, path, word in calls]
    assert [reply.result() for reply in replies] == [named(word) for *_, word in calls]


def test_a_caller_who_leaves_a_stream_frees_the_login(client, site, monkeypatch):
    monkeypatch.setattr(site, "answer", lambda asked: time.sleep(0.2) or REGISTRY(asked))
    with client.stream("GET", "/a?name=Mill&format=jsonl") as reply:
        next(reply.iter_lines())
    assert client.get("/a?name=Forge", timeout=20).json()["complete"]


def test_one_expired_login_leaves_a_combinations_other_sites(site, serve, web, tmp_path):
    results = query(site.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    lapsed = serve(REGISTRY).url
    results.site.save(tmp_path / "open.json")
    results.site.but(url=lapsed).save(tmp_path / "lapsed.json")
    cookie = {"name": "sid", "value": "in", "domain": "127.0.0.1", "expires": 1_700_000_000}
    StorageState(cookies=[cookie]).save(stored_session_path(lapsed))
    combination = combine([tmp_path / "open.json", tmp_path / "lapsed.json"])
    endpoint = Endpoint("both", combination, web, LoginLock())
    reply = endpoint.answer(endpoint.terms([("name", "Mill")]), 100, None)
    assert len(reply.records) == len(named("Mill"))
    assert not reply.complete and "has expired" in reply.problems[0]
