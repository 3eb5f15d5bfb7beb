import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from deepwell import Web, query
from deepwell.errors import BusyError
from tests.support.registry import Registry, own_fields, page, wrapper
from tests.support.server import Answer, Server
from tests.support.serving import running


@pytest.fixture(scope="module")
def served(web, tmp_path_factory):
    registry, path = Registry(), tmp_path_factory.mktemp("served") / "firms.json"
    site = Server(registry)
    results = query(site.url, "name=mill", wrapper=wrapper(), web=web)
    results.all()
    results.site.save(path)
    with (
        running("serve", path, "--port", 0) as address,
        httpx2.Client(base_url=address, timeout=60) as client,
    ):
        yield SimpleNamespace(
            get=client.get, address=address, registry=registry, site=site, path=path
        )
    site.close()


@pytest.fixture
def api(served):
    served.site.answer = served.registry
    served.site.log.clear()
    return served


def test_a_query(api):
    reply = api.get("/firms?name=forge&town=BIRCH").json()
    assert own_fields(reply["records"]) == api.registry.rows[::6]
    assert (reply["complete"], reply["next"]) == (True, None)
    assert api.get("/firms?name=zeppelin").json()["complete"]


@pytest.mark.parametrize(
    ("name", "sent"),
    [("山田\u3000太郎", "山田\u3000太郎"), ("می\u200cرود", "می\u200cرود"), ("a\u00a0b", "a b")],
)
def test_a_value_is_sent_as_the_command_sends_it(api, name, sent):
    assert api.get("/firms", params={"name": name, "town": ""}).json()["complete"]
    assert api.site.asked("/results")[0].get("name") == sent


def test_a_cursor_continues_without_rerunning_the_query(api):
    replies = [api.get("/firms?limit=20").json()]
    while cursor := replies[-1]["next"]:
        replies.append(api.get("/firms", params={"limit": 20, "cursor": cursor}).json())
    assert own_fields(r for reply in replies for r in reply["records"]) == api.registry.rows
    assert [reply["complete"] for reply in replies] == [False, False, True]
    assert len(api.site.asked("/results")) == 5
    again = api.get("/firms", params={"limit": 20, "cursor": replies[0]["next"]}).json()
    assert own_fields(again["records"]) == own_fields(replies[1]["records"])
    assert api.get("/firms", params={"name": "x", "cursor": replies[0]["next"]}).status_code == 422


def test_json_lines_end_by_saying_what_is_missing(api):
    assert len(api.get("/firms?format=jsonl").text.splitlines()) == 47
    api.site.answer = Registry(cap=20)
    assert len(api.get("/firms?format=jsonl").text.splitlines()) == 47
    api.site.answer = Registry(cap=20, matching=lambda _: Registry().rows)
    *records, last = map(json.loads, api.get("/firms?format=jsonl").text.splitlines())
    assert (len(records), last["_complete"]) == (20, False)
    assert not api.get("/firms").json()["complete"]


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ("twn=x", "Valid parameters: name, town"),
        ("town=Elm", "Alder, Birch"),
        ("url=http://x/", "Unknown"),
        ("limit=0", "limit"),
        ("name=a%00b", "printable"),
    ],
)
def test_a_bad_parameter_names_the_valid_ones(api, asked, said):
    reply = api.get(f"/firms?{asked}")
    assert reply.status_code == 422 and said in reply.json()["error"]
    assert not api.site.asked("/results")


@pytest.mark.parametrize("format", ["json", "jsonl"])
@pytest.mark.parametrize(
    "answer", [Answer("Gone", 410), page("<p>Are you a robot?"), page("<p>9 results")]
)
def test_a_failing_site_is_never_an_empty_200(api, answer, format):
    api.site.answer = lambda asked: answer if asked.path == "/results" else api.registry(asked)
    assert api.get("/firms", params={"format": format}).status_code == 502


def test_openapi_has_the_options_and_the_record(api):
    operation = api.get("/openapi.json").json()["paths"]["/firms"]["get"]
    schemas = {parameter["name"]: parameter["schema"] for parameter in operation["parameters"]}
    assert schemas["town"]["enum"] == ["Alder", "Birch", "Cedar"]
    reply = operation["responses"]["200"]["content"]["application/json"]["schema"]
    assert "founded" in reply["properties"]["records"]["items"]["properties"]


def test_schemathesis_finds_no_server_error(api, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{api.address}openapi.json"]
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    done = subprocess.run(
        [*command, "--checks", checks, "--max-examples", "40", "--seed", "1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_the_try_page_runs_a_query(api, web):
    with web.live(api.address) as tab:
        tab.evaluate_navigating(
            "document.forms[0].town.value = 'Birch'; document.forms[0].requestSubmit()"
        )
        tab.settle()
        assert "16 records of 16; complete" in tab.evaluate("document.body.innerText")


@pytest.mark.parametrize(
    "header", [{"Host": "rebound.example"}, {"Origin": "http://other.example"}]
)
def test_foreign_callers_are_refused(api, header):
    assert api.get("/firms", headers=header).status_code == 403


def test_a_token_is_required_when_set(api, cli):
    assert cli("serve", api.path, "--host", "0.0.0.0").returncode == 2
    with running("serve", api.path, "--port", 0, "--token", "sesame") as address:
        assert httpx2.get(f"{address}firms").status_code == 401
        assert httpx2.get(f"{address}firms", headers={"Authorization": "Bearer sesame"}).is_success
        document = httpx2.get(f"{address}openapi.json?token=sesame").json()
    ((name, scheme),) = document["components"]["securitySchemes"].items()
    operation = document["paths"]["/firms"]["get"]
    assert scheme == {"type": "http", "scheme": "bearer"}
    assert operation["security"] == [{name: []}] and "401" in operation["responses"]
    assert "security" not in api.get("/openapi.json").text


def test_fifty_callers_get_their_own_rows_or_a_429_within_the_rate(api):
    with (
        running("serve", api.path, "--port", 0, "--rate", 10) as address,
        httpx2.Client(timeout=60) as client,
    ):
        names = [f"Works {n}" for n in range(10, 35)] * 2
        with ThreadPoolExecutor(50) as pool:
            replies = list(
                pool.map(lambda name: client.get(f"{address}firms", params={"name": name}), names)
            )
    assert {reply.status_code for reply in replies} == {200, 429}
    for name, reply in zip(names, replies, strict=True):
        if reply.is_success:
            assert [record["name"].endswith(name) for record in reply.json()["records"]] == [True]
    times = [asked.at for asked in api.site.log]
    assert len(times) <= 10 * (max(times) - min(times)) + 3


def test_browsers_are_bounded(api):
    with Web() as web:
        web.max_browser_sessions = 1
        with web.live(api.site.url), pytest.raises(BusyError), web.live(api.site.url):
            pass
