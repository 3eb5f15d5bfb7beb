"""Runs the parts of a job on a Dask cluster. Each part becomes one Parquet file of a folder."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from deepwell.errors import DeepwellError, FileError, IncompleteError, UsageError, missing_extra
from deepwell.fetching.client import Web
from deepwell.fetching.rate_limit import LocalRateLimiter
from deepwell.files import read_json, replacing, write_json
from deepwell.output.parquet import write_parquet
from deepwell.output.spool import Kind, spooled
from deepwell.records import Record

try:
    import distributed
except ImportError as error:
    raise missing_extra("--scheduler", "scale") from error

_CONNECT_SECONDS = 10
_PARTS_AHEAD = 3
_MOST_PROBLEMS = 100
# Parquet readers skip names that start with an underscore.
_MANIFEST, _SUCCESS = "_job.json", "_SUCCESS"
# The copy in the scheduler's process is the one that all workers take turns from.
_TURNS = LocalRateLimiter()


class Part(Protocol):
    def records(self, web: Web, problems: list[str]) -> Iterable[Record]: ...


def _take(host: str, gap: float) -> float:
    return _TURNS.take(host, gap)


def _hold(host: str, seconds: float) -> None:
    _TURNS.hold(host, seconds)


@dataclass
class SchedulerPacer:
    client: Any

    def take(self, host: str, gap: float) -> float:
        return float(self.client.run_on_scheduler(_take, host, gap))

    def hold(self, host: str, seconds: float) -> None:
        self.client.run_on_scheduler(_hold, host, seconds)


@dataclass(frozen=True)
class Target:
    """Where parts go, and how their workers reach the web."""

    folder: Path
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    """So that a part whose column is all null still has the others' schema."""
    network: Mapping[str, Any] = field(default_factory=dict)

    def path(self, number: int, *, whole: bool = True) -> Path:
        return self.folder / f"part-{number:07}{'' if whole else '.partial'}.parquet"

    def write(self, number: int, records: Iterable[Record], problems: list[str]) -> list[str]:
        with spooled(records) as spool:
            spool.expect(self.kinds)
            with replacing(self.path(number, whole=not problems)) as scratch:
                write_parquet(spool, scratch)
        if not problems:
            self.path(number, whole=False).unlink(missing_ok=True)
        return problems[:_MOST_PROBLEMS]


def _run_part(part: Part, number: int, target: Target) -> list[str]:
    # Dask runs a task again if its worker dies, even just after the work was done.
    if target.path(number).exists():
        return []
    problems: list[str] = []
    with Web(**target.network, pacer=SchedulerPacer(distributed.get_client())) as web:
        return target.write(number, part.records(web, problems), problems)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DeepwellError(
            f"No Dask scheduler answers at {address}. Start one: dask scheduler"
        ) from error
    with client:
        yield client


def claim(folder: Path, job: str) -> dict[str, Any]:
    """Take a folder for this job. Gives what an earlier run of it kept there."""
    manifest = folder / _MANIFEST
    try:
        folder.mkdir(exist_ok=True)
        kept = read_json(manifest) if manifest.exists() else None
        if (kept is None and any(folder.iterdir())) or (
            isinstance(kept, dict) and kept.get("job") != job
        ):
            raise UsageError(f"{folder} holds other files or another job. Give a new folder to -o.")
        (folder / _SUCCESS).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot use {folder} as a folder: {error.strerror}.") from error
    return kept if isinstance(kept, dict) else keep(folder, job)


def keep(folder: Path, job: str, **facts: object) -> dict[str, Any]:
    manifest = {"version": 1, "job": job, **facts}
    write_json(folder / _MANIFEST, manifest)
    return manifest


def run_parts(
    client: Any,
    parts: Iterable[tuple[int, Part]],
    target: Target,
    progress: Callable[[int], object] | None,
    problems: Iterable[str] = (),
) -> None:
    """Run the parts that are not finished. `_SUCCESS` marks a folder with all of them whole."""
    found, done = list(problems), 0
    running = distributed.as_completed(loop=client.loop)

    def collect() -> None:
        nonlocal done
        future = next(running)
        try:
            found.extend(future.result()[: _MOST_PROBLEMS - len(found) + 1])
        except (DeepwellError, distributed.KilledWorker, CancelledError) as error:
            found.append(f"A part failed: {error}")
        done += 1
        if progress:
            progress(done)

    for number, part in parts:
        if target.path(number).exists():
            done += 1
            continue
        while running.count() >= _PARTS_AHEAD * max(sum(client.nthreads().values()), 1):
            collect()
        running.add(client.submit(_run_part, part, number, target, pure=False))
    while not running.is_empty():
        collect()
    if found:
        error = IncompleteError(found)
        error.add_note(
            "The parts with problems end in .partial.parquet. A rerun redoes only those."
        )
        raise error
    (target.folder / _SUCCESS).touch()
