"""Runs a job on several cores, in page order, holding only a few pages at a time."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from itertools import islice
from logging.handlers import QueueHandler
from multiprocessing.util import Finalize
from queue import SimpleQueue

from deepwell.bulk.jobs import PageJob, PageOutcome, failed, run_each
from deepwell.bulk.sources import PageSource, name_of
from deepwell.credentials import known_secrets, remember_secrets
from deepwell.errors import LimitError
from deepwell.fetching.client import Web
from deepwell.pages.page import Page

_PACKAGE_LOGGER = logging.getLogger("deepwell")
_CHUNKS_PER_WORKER = 3
_CHUNK_BYTES = 2**21
# ProcessPoolExecutor refuses more there.
_MAX_WINDOWS_WORKERS = 61


@cache
def _worker_web() -> Web:
    web = Web()
    Finalize(web, web.close, exitpriority=0)
    return web


def _start_worker(log_level: int, secrets: list[str]) -> None:
    remember_secrets(secrets)
    _PACKAGE_LOGGER.setLevel(log_level)
    # Ctrl-C reaches the whole process group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_chunk(job: PageJob, chunk: list[PageSource]) -> list[PageOutcome]:
    """Return the outcomes, each with its page's log records for the parent to emit."""
    log: SimpleQueue[logging.LogRecord] = SimpleQueue()
    _PACKAGE_LOGGER.handlers, _PACKAGE_LOGGER.propagate = [QueueHandler(log)], False
    return [
        replace(outcome, log=[log.get() for _ in range(log.qsize())])
        for outcome in run_each(job, chunk, _worker_web())
    ]


def _pool(workers: int) -> ProcessPoolExecutor:
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_WORKERS)
    # A fork saves importing everything again, but would copy the locks of any other thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if forks else "spawn")
    log_level = _PACKAGE_LOGGER.getEffectiveLevel()
    return ProcessPoolExecutor(workers, context, _start_worker, (log_level, known_secrets()))


def _chunk(sources: Iterator[PageSource], size: int) -> list[PageSource]:
    chunk, total_bytes = [], 0
    for source in islice(sources, size):
        chunk.append(source)
        total_bytes += len(source.body) if isinstance(source, Page) else 0
        if total_bytes > _CHUNK_BYTES:
            break
    return chunk


def run_in_processes(
    job: PageJob, sources: Iterator[PageSource], workers: int, size: int
) -> Iterator[PageOutcome]:
    """Yield each source's outcome in order, sending workers chunks of up to `size` pages."""
    unread = iter(lambda: _chunk(sources, size), [])
    chunks: deque[list[PageSource]] = deque()
    futures: deque[Future[list[PageOutcome]]] = deque()
    pool = _pool(workers)
    try:
        while True:
            try:
                for chunk in islice(unread, _CHUNKS_PER_WORKER * workers - len(chunks)):
                    chunks.append(chunk)
                    futures.append(pool.submit(_run_chunk, job, chunk))
                if not chunks:
                    return
                outcomes = futures.popleft().result()
                chunks.popleft()
            except BrokenProcessPool:
                outcomes = _one_by_one(job, [source for chunk in chunks for source in chunk])
                chunks.clear()
                futures.clear()
                pool = _pool(workers)
            for outcome in outcomes:
                for record in outcome.log:
                    logging.getLogger(record.name).handle(record)
                yield outcome
    finally:
        pool.shutdown(cancel_futures=True)


def _one_by_one(job: PageJob, sources: list[PageSource]) -> list[PageOutcome]:
    """Run each source separately after a worker died, to find any page that killed it."""
    outcomes, pool = [], _pool(1)
    for source in sources:
        try:
            outcomes += pool.submit(_run_chunk, job, [source]).result()
        except BrokenProcessPool:
            error = LimitError(f"The process reading {name_of(source)} was killed.")
            outcomes.append(failed(error))
            pool = _pool(1)
    pool.shutdown()
    return outcomes
