"""Runs tasks on a Dask cluster. Each task writes one part: a Parquet file in the output folder."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from deepwell.bulk.local_jobs import MAX_PROBLEMS
from deepwell.bulk.part_schemas import common_schema, rewrite_part
from deepwell.errors import DeepwellError, FileError, IncompleteError, UsageError, missing_extra
from deepwell.fetching.client import Web
from deepwell.fetching.rate_limit import LocalRateLimiter
from deepwell.files import read_json, replacing, write_json
from deepwell.output.parquet import write_parquet
from deepwell.output.spool import ColumnType, spooled
from deepwell.records import Record

try:
    import distributed
except ImportError as error:
    raise missing_extra("--scheduler", "scale") from error

_TASK_ERRORS = (DeepwellError, distributed.KilledWorker, CancelledError)
_CONNECT_SECONDS = 10
_TASKS_PER_THREAD = 3
# Parquet readers skip names that start with an underscore.
_MANIFEST, _SUCCESS = "_job.json", "_SUCCESS"
_START_ANEW = "For fresh records, give a new folder to -o, or remove this one."
# Only the copy in the scheduler's process is used.
_SHARED_LIMITER = LocalRateLimiter()

ClusterTask = Callable[[Web, list[str]], Iterable[Record]]
"""Yields the records of one part, and appends its problems to the list."""


def _call_limiter(method: str, host: str, seconds: float) -> Any:
    return getattr(_SHARED_LIMITER, method)(host, seconds)


@dataclass
class SchedulerRateLimiter:
    """A `RateLimiter` that all workers share, kept in the scheduler's process."""

    client: Any

    def take(self, host: str, interval: float) -> float:
        return float(self.client.run_on_scheduler(_call_limiter, "take", host, interval))

    def hold(self, host: str, seconds: float) -> None:
        self.client.run_on_scheduler(_call_limiter, "hold", host, seconds)


def shared_web(client: Any, settings: Mapping[str, Any]) -> Web:
    return Web(**settings, rate_limiter=SchedulerRateLimiter(client))


@dataclass(frozen=True)
class OutputFolder:
    """Where parts are written, and the `Web` settings of the workers that write them."""

    folder: Path
    column_types: Mapping[str, ColumnType] = field(default_factory=dict)
    """So that a part whose column is all null still has the others' schema."""
    web_settings: Mapping[str, Any] = field(default_factory=dict)

    def path(self, number: int, *, complete: bool = True) -> Path:
        return self.folder / f"part-{number:07}{'' if complete else '.partial'}.parquet"

    def write(self, number: int, records: Iterable[Record], problems: list[str]) -> list[str]:
        with spooled(records) as spool:
            spool.expect(self.column_types)
            with replacing(self.path(number, complete=not problems)) as scratch:
                write_parquet(spool, scratch)
        if not problems:
            self.path(number, complete=False).unlink(missing_ok=True)
        return problems[:MAX_PROBLEMS]


def _run_task(task: ClusterTask, number: int, output: OutputFolder) -> list[str]:
    # Dask runs a task again if its worker dies, even just after the work was done.
    if output.path(number).exists():
        return []
    problems: list[str] = []
    with shared_web(distributed.get_client(), output.web_settings) as web:
        return output.write(number, task(web, problems), problems)


def connected(address: str) -> Any:
    """Return a client of the scheduler, to be closed by a `with` block."""
    try:
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DeepwellError(
            f"No Dask scheduler answers at {address}. Start one: dask scheduler"
        ) from error


def open_manifest(
    folder: Path, job: str, *, is_live: bool, file_times: str | None = None
) -> dict[str, Any]:
    """Return the folder's manifest, creating both if needed.

    Refuse another job's folder, and one whose parts may be out of date: the job `is_live`, which
    is to say it reads a site, and has finished, or the digest `file_times` has changed.
    """
    manifest = folder / _MANIFEST
    try:
        folder.mkdir(exist_ok=True)
        stored = read_json(manifest) if manifest.exists() else None
        has_other_job = isinstance(stored, dict) and stored.get("job") != job
        if has_other_job or (stored is None and any(folder.iterdir())):
            raise UsageError(f"{folder} holds other files or another job. Give a new folder to -o.")
        if isinstance(stored, dict) and stored.get("file_times", file_times) != file_times:
            raise UsageError(f"The files have changed since {folder} was written. {_START_ANEW}")
        if is_live and (folder / _SUCCESS).exists():
            raise UsageError(f"{folder} holds a finished run of this job. {_START_ANEW}")
        (folder / _SUCCESS).unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"Cannot use {folder} as a folder: {error.strerror}.") from error
    return (
        stored if isinstance(stored, dict) else write_manifest(folder, job, file_times=file_times)
    )


def write_manifest(folder: Path, job: str, **entries: object) -> dict[str, Any]:
    manifest = {"version": 1, "job": job, **entries}
    write_json(folder / _MANIFEST, manifest)
    return manifest


def run_tasks(
    client: Any,
    tasks: Iterable[tuple[int, ClusterTask]],
    output: OutputFolder,
    progress: Callable[[int], object] | None,
    problems: Iterable[str] = (),
) -> None:
    """Run the tasks whose parts are missing, and give all parts one schema.

    `_SUCCESS` is written if all are complete.
    """
    found, done = list(problems), 0
    running = distributed.as_completed(loop=client.loop)

    def collect() -> None:
        nonlocal done
        future = next(running)
        try:
            found.extend(future.result()[: MAX_PROBLEMS - len(found) + 1])
        except _TASK_ERRORS as error:
            found.append(f"A part failed: {error}")
        done += 1
        if progress:
            progress(done)

    for number, task in tasks:
        if output.path(number).exists():
            done += 1
            continue
        while running.count() >= _TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1):
            collect()
        running.add(client.submit(_run_task, task, number, output, pure=False))
    while not running.is_empty():
        collect()
    schema, others = common_schema(sorted(output.folder.glob("part-*.parquet")))
    for future in client.map(partial(rewrite_part, schema=schema), others, pure=False):
        try:
            future.result()
        except _TASK_ERRORS as failure:
            found.append(f"A part could not be given the others' columns: {failure}")
    if found:
        error = IncompleteError(found)
        error.add_note(
            "The parts with problems end in .partial.parquet. A rerun redoes only those."
        )
        raise error
    (output.folder / _SUCCESS).touch()
