"""Answers callers' queries on saved sites, a bounded number at a time."""

import threading
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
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
from deepwell.language import queries
from deepwell.pages.urls import same_site
from deepwell.records import FILES_KEY, Record
from deepwell.server.cursors import Cursor, record_digest
from deepwell.server.logins import LoginLock
from deepwell.server.names import portable_names
from deepwell.server.schemas import (
    FILES_SCHEMA,
    MAX_LIMIT,
    EndpointParameter,
    parameters_of,
    record_schema,
)
from deepwell.sites.combined.model import Combination
from deepwell.sites.downloads.folder import DocumentFolder
from deepwell.sites.engine.results import Results
from deepwell.sites.evidence.verdict import Verdict
from deepwell.sites.query import query, site_or_combination
from deepwell.sites.repair.check import check
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind, candidates
from deepwell.sites.terms.choices import pick_operator
from deepwell.sites.terms.syntax import Term, parse_query

_MAX_CALLERS = 8
_MAX_TABS = 2
_MAX_PAUSED_QUERIES = 32
_MAX_VALUE_LENGTH = 2000


class QueryReply(BaseModel):
    """A batch of records, with the cursor of the next batch and the query's status."""

    records: list[Record]
    complete: bool
    next: str | None
    total: int | None
    conditions: list[str]
    problems: list[str]
    evidence: Verdict


@dataclass(frozen=True)
class _PausedQuery:
    """A query that is kept open for its cursor."""

    results: Results
    next_record: Record
    turn: int | None
    """Its last turn with the login, if there is one."""


class Endpoint:
    """A saved site or a combination. Callers choose its conditions' values, and nothing else."""

    def __init__(
        self,
        name: str,
        target: Site | Combination,
        web: Web,
        login: LoginLock,
        *,
        typed: bool = False,
        download: Path | None = None,
    ) -> None:
        self.name = name
        self.combination = None if isinstance(target, Site) else target
        self.site = target if isinstance(target, Site) else target.as_site()
        self.members = [target] if isinstance(target, Site) else list(target.members.values())
        self.record_schema = record_schema(target, typed=typed)
        self.download = download
        if download:
            self.record_schema["properties"][FILES_KEY] = FILES_SCHEMA
        self.parameters: dict[str, EndpointParameter] = parameters_of(target)
        self._web = web
        self._typed = typed
        self.login = login
        self._slots = threading.Semaphore(_MAX_CALLERS)
        self._paused: dict[str, _PausedQuery] = {}
        self._lock = threading.Lock()

    @property
    def subject(self) -> str:
        """Return what is searched, for a description."""
        return ", ".join(self.combination.sites) if self.combination else self.site.url

    def terms(
        self, pairs: Sequence[tuple[str, str]], aliases: Mapping[str, str] | None = None
    ) -> list[Term]:
        """Return the query terms for a caller's (parameter, value) pairs.

        `aliases` has the names that the caller was offered, each with its parameter's name.
        """
        aliases = aliases or {name: name for name in [*self.parameters, "limit", "cursor"]}
        operators: dict[str, str] = {}
        given = []
        for name, value in pairs:
            base, _, operator = name.partition(":")
            base = aliases.get(base, base)
            parameter = self.parameters.get(base) or self.parameters.get(base.lower())
            if not parameter:
                advice = suggest(name, aliases, "parameters")
                raise UsageError(f"Unknown parameter '{name}'. {advice}")
            text = _term_value(name, value)
            if parameter.is_operator:
                operators[parameter.key] = text
            else:
                given.append((parameter.key, operator, text))
        for key in [key for key in operators if all(key != other for other, _, _ in given)]:
            if not self._takes_no_value(key, operators[key]):
                raise UsageError(f"An operator needs a value: give '{key}' too.")
            given.append((key, "", ""))
        return [Term(key, value, op or operators.get(key) or None) for key, op, value in given]

    def _takes_no_value(self, key: str, operator: str) -> bool:
        assert self.site.form
        operators = candidates(self.site.form, key)[0][0].operators
        choice = pick_operator(operator, operators, key)
        return any(queries.VALUELESS_OPERATOR.search(one) for one in (choice.label, choice.value))

    @contextmanager
    def caller_slot(self) -> Iterator[int | None]:
        """Admit a caller. With a login, wait for it to be free, and yield the turn's number."""
        if not self._slots.acquire(blocking=False):
            raise BusyError(f"{self.name} is answering {_MAX_CALLERS} callers. Try again shortly.")
        try:
            is_shared = any(map(self._has_login, self.members))
            with self.login.turn() if is_shared else nullcontext() as turn:
                yield turn
        finally:
            self._slots.release()

    def _has_login(self, site: Site) -> bool:
        try:
            session = site.open_session(self._web)
        except DeepwellError:
            # The query reports an expired login, and a combination's other sites still answer.
            return False
        return bool(
            session.has_login or session.storage_state.origins or session.address.credential_names
        )

    def results(self, terms: Sequence[Term], limit: int | None = None) -> Results:
        results = query(
            self.combination or self.site,
            terms,
            limit=limit,
            typed=self._typed,
            download=self.download,
            learns=False,
            web=self._web,
        )
        results.on_progress = self._keep_facts
        return results

    def _keep_facts(self, results: Results) -> None:
        """Spare later callers the control queries that this one needed."""
        self.site = self.site.but(facts=results.site.facts)

    def answer(self, terms: Sequence[Term], limit: int, cursor: str | None) -> QueryReply:
        """Return up to `limit` records, from the start or from a cursor."""
        if not 1 <= limit <= MAX_LIMIT:
            raise UsageError(f"The limit is a whole number from 1 to {MAX_LIMIT}.")
        query_digest = digest((self.name, sorted(map(str, terms))))
        given = Cursor.parse(cursor, query_digest) if cursor else None
        start = given.start if given else 0
        with self.caller_slot() as turn:
            paused = self._take_paused(cursor or "", turn)
            results = paused.results if paused else self.results(terms)
            records = [paused.next_record] if paused else []
            try:
                if given and not paused:
                    records = self._skip(results, given)
                # One extra record shows whether there is a next reply.
                records.extend(islice(results, limit + 1 - len(records)))
            except IncompleteError as error:
                if not records:
                    raise self.classify_error(terms, error) from error.__cause__
            next_cursor = None
            if len(records) > limit:
                next_cursor = str(Cursor(start + limit, query_digest, record_digest(records[-1])))
                if not self._typed:  # A typed query has already run to its end.
                    results.settle_conditions()
                self._pause(next_cursor, _PausedQuery(results, records.pop(), turn))
        return QueryReply(
            records=records,
            complete=results.complete,
            next=next_cursor,
            total=results.total,
            conditions=[str(condition) for condition in results.conditions],
            problems=results.problems,
            evidence=results.evidence,
        )

    def classify_error(
        self, terms: Sequence[Term], error: IncompleteError
    ) -> SiteError | UsageError:
        """Return a UsageError if a chosen option changed the page's layout, else a SiteError."""
        form, profile = self.site.form, self.site.profile
        if error.__cause__ or not form or not profile:
            return SiteError(str(error))
        keys = {binding.key for binding in bind(form, terms)}
        keys -= {binding.key for binding in bind(form, parse_query(profile.query))}
        options = [c.key for c in form.conditions if c.key in keys and c.domain.options]
        if options and check(self.site, web=self._web).status == "ok":
            return UsageError(
                f"With that {' and '.join(options)}, the results are laid out in a way that the "
                "saved wrapper does not fit. Leave it out."
            )
        return SiteError(str(error))

    def _skip(self, results: Results, cursor: Cursor) -> list[Record]:
        records = list(islice(results, cursor.start, cursor.start + 1))
        if not records or record_digest(records[0]) != cursor.record:
            results.close()
            raise UsageError("The results have changed since that cursor. Start again without it.")
        return records

    def _take_paused(self, cursor: str, turn: int | None) -> _PausedQuery | None:
        """Return the cursor's open query, unless another has used its login since."""
        with self._lock:
            paused = self._paused.pop(cursor, None)
        if paused and paused.turn != (turn and turn - 1):
            paused.results.close()
            return None
        return paused

    def _pause(self, cursor: str, paused: _PausedQuery) -> None:
        """Keep a query open, so that its cursor need not run it again. Tabs are too scarce."""
        if paused.results.holds_tab:
            paused.results.close()
            return
        with self._lock:
            self._paused[cursor] = paused
            if len(self._paused) > _MAX_PAUSED_QUERIES:
                self._paused.pop(next(iter(self._paused))).results.close()


def load_endpoints(
    paths: Sequence[str | Path],
    web: Web,
    *,
    typed: bool = False,
    download: str | Path | None = None,
    accept_unproven: bool = False,
) -> list[Endpoint]:
    """Return an endpoint for each site file, named after it, and limit the browser's tabs."""
    folder = None if download is None else DocumentFolder(download).path
    web.max_browser_sessions = _MAX_TABS
    endpoints: dict[str, Endpoint] = {}
    names = portable_names(Path(path).stem for path in paths)
    for path in map(Path, paths):
        name = names[path.stem]
        if name in endpoints:
            raise UsageError(f"Two site files would both be served as '{name}'. Rename one.")
        target = site_or_combination(path)
        if accept_unproven:
            target = target.accepting_unproven()
        endpoint = endpoints[name] = Endpoint(
            name, target, web, LoginLock(), typed=typed, download=folder
        )
        shared = [
            other.login
            for other in endpoints.values()
            if any(same_site(a.url, b.url) for a in other.members for b in endpoint.members)
        ]
        for other in endpoints.values():
            other.login = shared[0] if other.login in shared else other.login
    return list(endpoints.values())


def _term_value(name: str, value: str) -> str:
    """Return a caller's value as `query` would send it. Any script's spaces and joiners pass."""
    has_controls = any(unicodedata.category(character) == "Cc" for character in value)
    if len(value) > _MAX_VALUE_LENGTH or has_controls:
        raise UsageError(f"'{name}' takes up to {_MAX_VALUE_LENGTH} printable characters.")
    (term,) = parse_query({"": value})
    return term.value
