"""The resume file: a JSON line for each page read, so that a run can go on after a crash."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from deepwell.credentials import mask
from deepwell.errors import FileError, UsageError
from deepwell.sites.engine import journal_version_1
from deepwell.sites.engine.splitting.state import DivisionState
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.routes.model import Row
from deepwell.sites.site import Site

VERSION = 2

QueryName = str | int
"""A digest of a query's terms. Version 1 has its number in the job."""


@dataclass(frozen=True)
class Checkpoint:
    """Where a query stands after a page. The field names are keys of the resume file."""

    evidence: Evidence
    url: str | None = None
    marks: list[str] = field(default_factory=list)
    """Digests of the records at `url`. If the page no longer has them, the query starts again."""
    divisions: list[DivisionState] = field(default_factory=list)
    """Of a query that is read in parts, the whole and then each part that is being divided."""
    today: str | None = None
    """The day from which the query's relative dates are counted, if it has any."""


@dataclass
class QueryProgress:
    """What the resume file holds of one query."""

    offsets: list[int] = field(default_factory=list)
    checkpoint: Checkpoint | None = None
    findings: list[Finding] | None = None
    """Set once the query has run to its end."""


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


class Journal:
    """Reads and appends to a resume file. A last line that a crash cut short is dropped.

    `job` is a digest of the job. `batch` is the same without its list of queries, so that a sheet
    can be corrected before the job is resumed.
    """

    def __init__(self, path: Path, job: str, *, resume: bool, batch: str | None = None) -> None:
        self._path = path
        self._header = {"version": VERSION, "job": job, "batch": batch or job}
        self.has_work = resume and path.is_file() and self._has_header()
        self.site: Site | None = None
        self._queries: dict[QueryName, QueryProgress] = {}
        self._begun: set[QueryName] = set()
        if self.has_work:
            try:
                self._load()
            except (ValueError, KeyError, TypeError) as error:
                raise FileError(f"{path} is damaged. Run again without --resume.") from error

    def _has_header(self) -> bool:
        with self._path.open("rb") as file:
            return file.readline().endswith(b"\n")

    def _load(self) -> None:
        with self._path.open("r+b") as file:
            self._check_header(json.loads(file.readline()))
            offset = file.tell()
            while (line := file.readline()).endswith(b"\n"):
                self._take(journal_version_1.migrated(json.loads(line)), offset)
                offset += len(line)
            file.truncate(offset)

    def _check_header(self, header: dict[str, Any]) -> None:
        if header["version"] > VERSION:
            raise FileError(f"{self._path} was written by a newer deepwell. Upgrade to resume.")
        if header["job"] != self._header["job"] and header.get("batch") != self._header["batch"]:
            raise UsageError(
                f"{self._path} is from another query. Repeat that command to resume it, "
                "or leave out --resume to start this one."
            )

    def _take(self, entry: dict[str, Any], offset: int) -> None:
        if "site" in entry:
            self.site = Site.model_validate(entry["site"])
        elif "restart" in entry:
            self._queries.pop(entry["restart"], None)
        elif "done" in entry:
            progress = self._queries.setdefault(entry["done"], QueryProgress())
            progress.findings = _adapter(list[Finding]).validate_python(entry["findings"])
        else:
            progress = self._queries.setdefault(entry["query"], QueryProgress())
            progress.offsets.append(offset)
            progress.checkpoint = _adapter(Checkpoint).validate_python(entry["checkpoint"])

    def name_of(self, number: int, digest: str) -> QueryName:
        """Return the name under which the file has a query, or will have it."""
        return number if number in self._queries else digest

    def progress(self, name: QueryName) -> QueryProgress | None:
        """Return what an earlier run left of a query, unless this run has taken it further."""
        return None if name in self._begun else self._queries.get(name)

    def pages(self, progress: QueryProgress, fields: Sequence[str]) -> Iterator[list[Row]]:
        """Yield the rows of each page that a query had given. `fields` are those of its list."""
        with self._path.open("rb") as file:
            for offset in progress.offsets:
                file.seek(offset)
                entry = json.loads(file.readline())
                if "found" in entry:
                    yield journal_version_1.rows(entry, fields)
                else:
                    yield [Row(record, _record_id(own)) for record, own in entry["rows"]]

    def begin(self, name: QueryName, *, is_resumed: bool) -> None:
        """Note that a query is being run. Unless it `is_resumed`, its stored pages are void."""
        if not is_resumed and (name in self._queries or name in self._begun):
            self._append({"restart": name})
        self._begun.add(name)

    def add_page(
        self, name: QueryName, site: Site, rows: list[Row], checkpoint: Checkpoint
    ) -> None:
        if site != self.site:
            self.site = site
            self._append({"site": site.to_data()})
        pairs = [(row.record, vars(row.id)) for row in rows]
        self._append({"query": name, "rows": pairs, "checkpoint": asdict(checkpoint)})

    def done(self, name: QueryName, findings: list[Finding]) -> None:
        self._append({"done": name, "findings": [asdict(finding) for finding in findings]})

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _append(self, entry: dict[str, object]) -> None:
        entries = [entry] if self.has_work else [self._header, entry]
        flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if self.has_work else os.O_TRUNC)
        try:
            # Addresses of pages behind a login are for their owner alone.
            with os.fdopen(os.open(self._path, flags, 0o600), "wb") as file:
                file.writelines(json.dumps(mask(line)).encode() + b"\n" for line in entries)
        except OSError as error:
            raise FileError(f"Cannot write {self._path}: {error.strerror}.") from error
        self.has_work = True


def _record_id(stored: dict[str, Any]) -> RecordId:
    lists = {name: tuple(value) for name, value in stored.items() if isinstance(value, list)}
    fields: dict[str, Any] = stored | lists
    return RecordId(**fields)
