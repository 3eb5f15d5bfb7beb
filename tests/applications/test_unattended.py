"""A saved Roundup: served, offered to an agent, and repaired after a real redesign."""

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters

import deepwell
from tests.conftest import DEEPWELL
from tests.support.serving import running


@pytest.fixture(scope="module")
def tracker(applications, web, tmp_path_factory):
    roundup = applications("roundup")
    results = deepwell.query(roundup.url, "title=beacon", web=web)
    records = results.all()
    path = tmp_path_factory.mktemp("saved") / "tracker.json"
    results.site.save(path)
    resolved = [
        r["id"] for r in roundup.rows if "beacon" in r["title"] and r["status"] == "resolved"
    ]
    assert len(resolved) == 15
    return path, records, sorted(resolved)


def test_over_http(tracker):
    path, _, resolved = tracker
    with running("serve", path, "--port", 0) as address:
        reply = httpx2.get(f"{address}tracker?title=beacon&status=resolved", timeout=60).json()
        relaid = httpx2.get(f"{address}tracker?display=Title", timeout=60)
        signs = httpx2.get(f"{address}tracker?title=%25%25", timeout=60)
    assert (relaid.status_code, signs.status_code) == (422, 200)
    assert sorted(record["id"] for record in reply["records"]) == resolved
    assert reply["complete"]


def test_through_the_sdks_own_client(tracker):
    path, _, resolved = tracker

    async def converse():
        async with Client(
            StdioServerParameters(command=DEEPWELL, args=["mcp", str(path)])
        ) as client:
            (tool,) = (await client.list_tools()).tools
            right = await client.call_tool("tracker", {"title": "beacon", "status": "resolved"})
            return tool, right, await client.call_tool("tracker", {"status": "solved"})

    tool, right, wrong = anyio.run(converse)
    assert "resolved" in tool.input_schema["properties"]["status"]["enum"]
    assert sorted(record["id"] for record in right.structured_content["records"]) == resolved
    assert wrong.is_error and "Did you mean 'resolved'" in wrong.content[0].text


def test_repair_after_the_redesign(tracker, applications, cli, web, tmp_path):
    path, before, resolved = tracker
    done = cli("repair", path, "--url", applications("roundup_redesigned").url, "-o", "new.json")
    assert done.returncode == 0, done.stderr
    after = deepwell.query(tmp_path / "new.json", web=web).all()

    def lasting(records):
        return sorted((r["id"], r["title"], r["status"], list(r)) for r in records)

    assert (len(after), lasting(after)) == (106, lasting(before))
    narrowed = deepwell.query(tmp_path / "new.json", ["title=beacon", "status=resolved"], web=web)
    assert sorted(record["id"] for record in narrowed) == resolved
