"""Times one saved query through each interface, against a script with httpx and parsel.

    python -m benchmarks.interfaces

The command is held against the script as a command. The library, `serve` and `mcp` are already
running, so they are held against the script's function. Each figure is the best of some rounds.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
from mcp import Client, StdioServerParameters

import deepwell
from tests.support.registry import Registry
from tests.support.server import Server

DEEPWELL = str(Path(sys.executable).with_name("deepwell"))
ROUNDS = 5
LATENCY_SECONDS = 0.02
BY_HAND = """
import json, sys
import httpx, parsel

def firms(base):
    url = base + "/results?name=works"
    with httpx.Client() as client:
        while url:
            page = parsel.Selector(client.get(url).text)
            for row in page.xpath("//tr[td]"):
                cells = [cell.xpath("normalize-space()").get() for cell in row.xpath("td")]
                yield dict(zip(["number", "name", "town", "founded"], cells))
            link = page.xpath("//a[. = 'Next']/@href").get()
            url = link and str(httpx.URL(url).join(link))

if __name__ == "__main__":
    for firm in firms(sys.argv[1]):
        print(json.dumps(firm))
"""


def best(job, count):
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        assert len(job()) == count
        times.append(time.perf_counter() - start)
    return min(times)


def lines(*command):
    return subprocess.run(command, capture_output=True, check=True).stdout.splitlines()


def by_serve(site, count):
    command = [DEEPWELL, "serve", site, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        url = server.stdout.readline().split()[-1].decode().rstrip("/")
        try:
            with httpx.Client(params={"name": "works", "limit": count}, timeout=None) as client:
                return best(lambda: client.get(f"{url}/{site.stem}").json()["records"], count)
        finally:
            server.terminate()


async def by_mcp(site, count):
    async with Client(StdioServerParameters(command=DEEPWELL, args=["mcp", str(site)])) as client:
        loop, name = asyncio.get_running_loop(), (await client.list_tools()).tools[0].name

        def records():
            call = client.call_tool(name, {"name": "works", "limit": count})
            reply = asyncio.run_coroutine_threadsafe(call, loop).result()
            return reply.structured_content["records"]

        return await asyncio.to_thread(best, records, count)


def ratios(count, site):
    registry = Registry(count, size=50)
    found, registry.matching = registry.rows, lambda asked: found * (asked.get("name") in "works")
    server = Server(lambda asked: time.sleep(LATENCY_SECONDS) or registry(asked))
    results = deepwell.query(server.url, "name=works")
    results.all()
    results.site.save(site)
    script = {"__name__": "by_hand"}
    exec(BY_HAND, script)
    as_command = best(lambda: lines(sys.executable, "-c", BY_HAND, server.url), count)
    running = best(lambda: list(script["firms"](server.url)), count)
    times = {
        "command": best(lambda: lines(DEEPWELL, "query", site), count) / as_command,
        "library": best(lambda: deepwell.query(site).all(), count) / running,
        "serve": by_serve(site, count) / running,
        "mcp": asyncio.run(by_mcp(site, count)) / running,
    }
    server.close()
    return {"records": count} | {name: round(ratio, 2) for name, ratio in times.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for count in (123, 4321):
            print(json.dumps(ratios(count, Path(folder, "firms.json"))), flush=True)
