"""Runs a job on several cores, in page order, holding only a few pages at a time."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from itertools import islice
from multiprocessing.util import Finalize

from deepwell.bulk.jobs import Job, Outcome, failed, run_each
from deepwell.bulk.sources import Source
from deepwell.errors import LimitError
from deepwell.fetching.client import Web
from deepwell.pages.page import Page

_CHUNKS_AHEAD = 3
_CHUNK_BYTES = 2**21


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _own_web() -> Web:
    web = Web()
    Finalize(web, web.close, exitpriority=0)
    return web


def _start_worker() -> None:
    # Ctrl-C reaches the whole process group, and only the parent should answer it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job, chunk: list[Source]) -> list[Outcome]:
    return list(run_each(job, chunk, _own_web()))


def _pool(workers: int) -> ProcessPoolExecutor:
    # A fork saves importing everything again, but would copy the locks of any other thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if forks else "spawn")
    return ProcessPoolExecutor(workers, context, _start_worker)


def _chunk(sources: Iterator[Source], size: int) -> list[Source]:
    chunk, weight = [], 0
    for source in islice(sources, size):
        chunk.append(source)
        weight += len(source.body) if isinstance(source, Page) else 0
        if weight > _CHUNK_BYTES:
            break
    return chunk


def run_in_processes(
    job: Job, sources: Iterator[Source], workers: int, size: int
) -> Iterator[Outcome]:
    chunks: deque[list[Source]] = deque()
    futures: deque[Future[list[Outcome]]] = deque()
    pool = _pool(workers)
    try:
        while True:
            try:
                while len(chunks) < _CHUNKS_AHEAD * workers and (chunk := _chunk(sources, size)):
                    chunks.append(chunk)
                    futures.append(pool.submit(_work, job, chunk))
                if not chunks:
                    return
                outcomes = futures.popleft().result()
                chunks.popleft()
            except BrokenProcessPool:
                outcomes = _one_by_one(job, [source for chunk in chunks for source in chunk])
                chunks.clear()
                futures.clear()
                pool = _pool(workers)
            yield from outcomes
    finally:
        pool.shutdown(cancel_futures=True)


def _one_by_one(job: Job, sources: list[Source]) -> list[Outcome]:
    """A worker died. Going singly finds the page that killed it, if one did."""
    outcomes, pool = [], _pool(1)
    for source in sources:
        try:
            outcomes += pool.submit(_work, job, [source]).result()
        except BrokenProcessPool:
            name = source.source if isinstance(source, Page) else source
            outcomes.append(failed(LimitError(f"The process reading {name} was killed.")))
            pool = _pool(1)
    pool.shutdown()
    return outcomes
