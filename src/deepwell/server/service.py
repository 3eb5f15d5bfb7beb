"""Answers callers' queries on saved sites, a bounded number at a time."""

import re
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from pydantic import BaseModel

from deepwell.digests import digest
from deepwell.errors import (
    BusyError,
    DeepwellError,
    IncompleteError,
    SiteError,
    UsageError,
    suggest,
)
from deepwell.fetching.client import Web
from deepwell.records import Record, fields_of
from deepwell.server.schemas import MOST_LIMIT, Parameter, parameters_of
from deepwell.sites.query import query
from deepwell.sites.repair.check import check
from deepwell.sites.results import Results
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.syntax import Term, parse_query

CALLERS_A_SITE = 8
BROWSER_TABS = 2
_PAUSED_QUERIES = 32
_LONGEST_VALUE = 2000
_CURSOR = re.compile(r"(\d{1,9})-([0-9a-f]{16})-([0-9a-f]{16})")

Pairs = Sequence[tuple[str, str]]


class Reply(BaseModel):
    records: list[Record]
    complete: bool
    next: str | None
    total: int | None
    conditions: list[str]
    problems: list[str]


class Endpoint:
    """One saved site. Callers choose the values of its conditions, and nothing else."""

    def __init__(self, name: str, site: Site, web: Web) -> None:
        self.name = name
        self.site = site
        self.parameters: dict[str, Parameter] = parameters_of(site)
        self._web = web
        self._places = threading.Semaphore(CALLERS_A_SITE)
        self._paused: OrderedDict[str, tuple[Results, Record]] = OrderedDict()
        self._lock = threading.Lock()

    def terms(self, pairs: Pairs) -> list[Term]:
        operators: dict[str, str] = {}
        given = []
        for name, value in pairs:
            base, _, operator = name.partition(":")
            parameter = self.parameters.get(base) or self.parameters.get(base.lower())
            if not parameter:
                valid = [*self.parameters, "limit", "cursor"]
                raise UsageError(
                    f"Unknown parameter '{name}'. {suggest(name, valid, 'parameters')}"
                )
            if len(value) > _LONGEST_VALUE or not value.isprintable():
                raise UsageError(f"'{name}' takes up to {_LONGEST_VALUE} printable characters.")
            if parameter.is_operator:
                operators[parameter.key] = value
            else:
                given.append((parameter.key, operator, value))
        if idle := operators.keys() - {key for key, _, _ in given}:
            raise UsageError(f"An operator needs a value: give '{idle.pop()}' too.")
        return [
            Term(key, value, operator or operators.get(key) or None)
            for key, operator, value in given
        ]

    @contextmanager
    def place(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise BusyError(
                f"{self.name} is answering {CALLERS_A_SITE} callers. Try again shortly."
            )
        try:
            yield
        finally:
            self._places.release()

    def results(self, terms: Sequence[Term], limit: int | None = None) -> Results:
        return query(self.site, terms, limit=limit, learns=False, web=self._web)

    def answer(self, terms: Sequence[Term], limit: int, cursor: str | None) -> Reply:
        if not 1 <= limit <= MOST_LIMIT:
            raise UsageError(f"The limit is a whole number from 1 to {MOST_LIMIT}.")
        asked = digest((self.name, sorted(map(str, terms))))
        match = _CURSOR.fullmatch(cursor or "")
        if cursor and (not match or match[2] != asked):
            raise UsageError("The cursor is not from this query. Send the same conditions with it.")
        start = int(match[1]) if match else 0
        with self.place():
            with self._lock:
                paused = self._paused.pop(cursor or "", None)
            results, records = (paused[0], [paused[1]]) if paused else (self.results(terms), [])
            try:
                if match and not paused:
                    records = self._skip(results, start, match[3])
                # One more than is wanted shows whether there is a next reply.
                records.extend(islice(results, limit + 1 - len(records)))
            except IncompleteError as error:
                if not records:
                    raise self.blame(terms, error) from error.__cause__
            following = None
            if len(records) > limit:
                following = f"{start + limit}-{asked}-{_identity(records[-1])}"
                self._pause(following, results, records.pop())
        return Reply(
            records=records,
            complete=results.complete,
            next=following,
            total=results.total,
            conditions=[condition.text for condition in results.conditions],
            problems=results.known_problems,
        )

    def blame(self, terms: Sequence[Term], error: IncompleteError) -> DeepwellError:
        """A page that cannot be read is the site's fault, unless an option redrew it."""
        form, profile = self.site.form, self.site.profile
        if error.__cause__ or not form or not profile:
            return SiteError(str(error))
        keys = {b.key for b in bind(form, terms)} - {
            b.key for b in bind(form, parse_query(profile.query))
        }
        options = [c.key for c in form.conditions if c.key in keys and c.domain.options]
        if options and check(self.site, web=self._web).status == "ok":
            return UsageError(
                f"With that {' and '.join(options)}, the results are laid out in a way that the "
                "saved wrapper does not fit. Leave it out."
            )
        return SiteError(str(error))

    def _skip(self, results: Results, start: int, expected: str) -> list[Record]:
        records = list(islice(results, start, start + 1))
        if not records or _identity(records[0]) != expected:
            results.close()
            raise UsageError("The results have changed since that cursor. Start again without it.")
        return records

    def _pause(self, cursor: str, results: Results, ahead: Record) -> None:
        """Keep a query where it stands, so that its cursor need not run it again."""
        if results.holds_tab:
            return results.close()
        with self._lock:
            self._paused[cursor] = results, ahead
            if len(self._paused) > _PAUSED_QUERIES:
                self._paused.popitem(last=False)[1][0].close()
        return None


def _identity(record: Record) -> str:
    return digest(fields_of(record))


def endpoints_of(paths: Sequence[str | Path], web: Web) -> list[Endpoint]:
    """A site is named after its file."""
    endpoints: dict[str, Endpoint] = {}
    for path in map(Path, paths):
        name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.stem)[:64]
        if name in endpoints:
            raise UsageError(f"Two site files would both be served as '{name}'. Rename one.")
        endpoints[name] = Endpoint(name, Site.load(path), web)
    return list(endpoints.values())
