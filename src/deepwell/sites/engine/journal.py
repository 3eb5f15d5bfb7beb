"""The resume file: a JSON line for each page read, so that a run can go on after a crash."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, get_args

from deepwell.credentials import mask, without_tokens
from deepwell.errors import FileError, UsageError
from deepwell.language.ages import is_age
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import END, Claim, Finding, contradicted, shown
from deepwell.sites.result_page import Checkpoint, Row
from deepwell.sites.site import Site

VERSION = 1


@dataclass
class QueryProgress:
    """What the resume file holds of one query."""

    offsets: list[int] = field(default_factory=list)
    checkpoint: Checkpoint | None = None
    findings: list[Finding] | None = None
    """Set once the query has run to its end."""


class CheckpointLog:
    """Reads and appends to a resume file. A last line that a crash cut short is dropped."""

    def __init__(self, path: Path, job: str, *, resume: bool) -> None:
        self._path = path
        self._job = job
        self._started = resume and path.is_file() and self._has_header()
        self.site: Site | None = None
        self.queries: dict[int, QueryProgress] = {}
        if self._started:
            try:
                self._load()
            except (ValueError, KeyError, TypeError) as error:
                raise FileError(f"{path} is damaged. Run again without --resume.") from error

    def _has_header(self) -> bool:
        with self._path.open("rb") as file:
            return file.readline().endswith(b"\n")

    def _load(self) -> None:
        with self._path.open("r+b") as file:
            header = json.loads(file.readline())
            if header["version"] != VERSION:
                raise FileError(f"{self._path} was written by a newer deepwell. Upgrade to resume.")
            if header["job"] != self._job:
                raise UsageError(
                    f"{self._path} is from another query. Repeat that command to resume it, "
                    "or leave out --resume to start this one."
                )
            offset = file.tell()
            while (line := file.readline()).endswith(b"\n"):
                self._take(json.loads(line), offset)
                offset += len(line)
            file.truncate(offset)

    def _take(self, entry: dict[str, Any], offset: int) -> None:
        if "site" in entry:
            self.site = Site.model_validate(entry["site"])
        elif "restart" in entry:
            self.queries.pop(entry["restart"], None)
        elif "done" in entry:
            self.queries.setdefault(entry["done"], QueryProgress()).findings = _findings(entry)
        else:
            progress = self.queries.setdefault(entry["query"], QueryProgress())
            progress.offsets.append(offset)
            progress.checkpoint = Checkpoint.model_validate(entry["bookmark"])

    def replay(self, progress: QueryProgress) -> Iterator[Row]:
        """Yield the rows that a query had given."""
        with self._path.open("rb") as file:
            for offset in progress.offsets:
                file.seek(offset)
                yield from (Row(*pair) for pair in json.loads(file.readline())["found"])

    def page(self, number: int, site: Site, found: list[Row], checkpoint: Checkpoint) -> None:
        if site != self.site:
            self.site = site
            self._append({"site": site.to_data()})
        pairs = [(each.record, each.identity) for each in found]
        self._append(
            {"query": number, "found": pairs, "bookmark": checkpoint.model_dump(mode="json")}
        )

    def restart(self, number: int) -> None:
        self._append({"restart": number})

    def done(self, number: int, findings: list[Finding]) -> None:
        self._append({"done": number, "findings": [each.model_dump() for each in findings]})

    @property
    def has_work(self) -> bool:
        return self._started

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)

    def _append(self, entry: dict[str, object]) -> None:
        entries = [entry] if self._started else [{"version": VERSION, "job": self._job}, entry]
        flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if self._started else os.O_TRUNC)
        try:
            # Addresses of pages behind a login are for their owner alone.
            with os.fdopen(os.open(self._path, flags, 0o600), "wb") as file:
                file.writelines(json.dumps(mask(each)).encode() + b"\n" for each in entries)
        except OSError as error:
            raise FileError(f"Cannot write {self._path}: {error.strerror}.") from error
        self._started = True


def _findings(entry: dict[str, Any]) -> list[Finding]:
    """Return the findings of a finished query. Version 0.1.0 kept only the contrary ones."""
    if "findings" in entry:
        return [Finding.model_validate(each) for each in entry["findings"]]
    passed = [shown(claim, END, "an earlier run read it to its end") for claim in get_args(Claim)]
    return [contradicted("whole", END, problem) for problem in entry["problems"]] or passed


def checkpoint_of(evidence: Evidence, **position: object) -> Checkpoint:
    """Return a checkpoint that keeps the evidence, at the position given by its other fields."""
    kept = {
        "tally": evidence.counts,
        "findings": list(evidence.findings.values()),
        "not_shown": sorted(evidence.not_shown),
        "withheld": evidence.suppressed_fields,
    }
    return Checkpoint.model_validate(kept | position)


def evidence_at(checkpoint: Checkpoint) -> Evidence:
    """Return the evidence that a checkpoint kept."""
    evidence = Evidence(checkpoint.tally, {}, checkpoint.withheld)
    evidence.not_shown, evidence.distinct = set(checkpoint.not_shown), checkpoint.tally.records
    evidence.add(checkpoint.findings)
    evidence.add(contradicted("read", problem, problem) for problem in checkpoint.problems)
    return evidence


def starts_with(given: Iterable[Row], first: Sequence[Row]) -> bool:
    """Return whether a query's stored rows start with the records of its first page today."""
    stored = list(islice(given, len(first)))
    return len(stored) == len(first) and all(
        is_age(value) or without_tokens(value) == without_tokens(old.record.get(name))
        for old, new in zip(stored, first, strict=True)
        for name, value in new.record.items()
        if old.record.get(name) is not None
    )
