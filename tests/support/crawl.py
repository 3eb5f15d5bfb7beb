"""WARC files and a real Dask cluster."""

import io
import json
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

DASK = str(Path(sys.executable).with_name("dask"))


def write_warc(path, pages):
    """`pages` are (url, body), or (url, body, status, content type)."""
    with Path(path).open("wb") as file:
        writer = WARCWriter(file, gzip=str(path).endswith(".gz"))
        writer.write_record(writer.create_warcinfo_record("crawl", {"software": "tests"}))
        for url, body, *rest in pages:
            status, kind = rest or ("200 OK", "text/html; charset=utf-8")
            headers = StatusAndHeaders(status, [("Content-Type", kind)], protocol="HTTP/1.1")
            payload = io.BytesIO(body)
            writer.write_record(
                writer.create_warc_record(url, "response", payload, len(body), http_headers=headers)
            )


@contextmanager
def cluster(folder, workers=2):
    """Gives the scheduler's address and the worker processes, all on loopback."""
    from distributed import Client

    facts = Path(folder, "scheduler.json")
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*arguments):
            process = stack.enter_context(
                subprocess.Popen([DASK, *arguments, *common], stderr=subprocess.DEVNULL, cwd=folder)
            )
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0", "--scheduler-file", facts)
        while not facts.exists() or not facts.read_text().rstrip().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(facts.read_text())["address"]
        processes = [
            start("worker", address, "--nthreads", "1", "--no-nanny") for _ in range(workers)
        ]
        with Client(address) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes
