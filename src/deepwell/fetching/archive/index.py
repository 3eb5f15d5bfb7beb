"""Chooses among the archived exchanges whose requests are the same.

A site may keep the search or the page number in its session, and so answer equal requests
differently. Each session of a replay therefore follows one archived session, in order, and gets
no answer twice.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from deepwell.fetching.archive.base import Attempt
from deepwell.fetching.archive.matching import keys_of
from deepwell.fetching.archive.warc_file import StoredExchange


@dataclass(frozen=True)
class _Entry:
    """Where an exchange is in the file, and which earlier requests its answer may depend on."""

    offset: int
    session: str
    prior_requests: int = 0
    """If it had cookies, how many requests with parameters its session had made."""
    prior_form: bytes | None = None
    """If it is a GET that had cookies, the key of the form that its session had last posted."""


@dataclass
class _ArchivedSession:
    """The keys of the requests that may have set a session's state at the site."""

    with_parameters: list[bytes] = field(default_factory=list)
    latest_form: bytes | None = None


@dataclass
class _ReplayedSession:
    """How far one session of the replay has come."""

    latest: _Entry = _Entry(0, "")
    given: set[int] = field(default_factory=set)
    """The offsets of the exchanges that it has had."""
    asked: set[bytes] = field(default_factory=set)
    """The keys of its requests."""


class ExchangeIndex:
    """An archive's exchanges by their requests. It is not thread-safe."""

    def __init__(self, started: datetime) -> None:
        self._started = started
        self._exact: dict[bytes, list[_Entry]] = defaultdict(list)
        self._timeless: dict[bytes, list[_Entry]] = defaultdict(list)
        self._archived: dict[str, _ArchivedSession] = defaultdict(_ArchivedSession)
        self._replayed: dict[str, _ReplayedSession] = defaultdict(_ReplayedSession)
        self._given: set[int] = set()
        self._failures: set[int] = set()
        self._forgotten: set[int] = set()

    def forget_failures(self) -> None:
        """Give none of the failures so far, since the run was resumed and asked again."""
        self._forgotten |= self._failures

    def add(self, offset: int, exchange: StoredExchange) -> None:
        """Index the file's next exchange."""
        request, notes = exchange.request, exchange.notes
        keys = keys_of(request, self._started, exchange.capture.time)
        session = self._archived[notes.session]
        entry = _Entry(offset, notes.session)
        if notes.had_cookies and not notes.is_asset:
            form = session.latest_form if request.method == "GET" else None
            entry = _Entry(offset, notes.session, len(session.with_parameters), form)
        response = exchange.response
        if not response or response.status >= 500 or response.status == 429:
            self._failures.add(offset)
        self._exact[keys.exact].append(entry)
        self._timeless[keys.timeless].append(entry)
        if not notes.is_asset and (request.body or "?" in request.url):
            session.with_parameters.append(keys.timeless)
        if request.method == "POST" and "text/html" in (request.header("accept") or ""):
            session.latest_form = keys.timeless

    def take(self, attempt: Attempt, now: datetime) -> int | None:
        """Return the offset of the exchange that answers a scrubbed request, or None."""
        keys = keys_of(attempt.request, self._started, now)
        replayed = self._replayed[attempt.session]
        replayed.asked.add(keys.timeless)
        candidates = (
            entry
            for entries in (self._exact.get(keys.exact, ()), self._timeless.get(keys.timeless, ()))
            for entry in self._by_preference(entries, replayed.latest)
            if entry.offset not in self._forgotten
        )
        for entry in candidates:
            if attempt.is_asset or self._may_answer(entry, replayed):
                self._given.add(entry.offset)
                if not attempt.is_asset:
                    replayed.given.add(entry.offset)
                    replayed.latest = entry
                return entry.offset
        return None

    def _by_preference(self, entries: Sequence[_Entry], latest: _Entry) -> Iterator[_Entry]:
        """Yield those that come next in the followed session, then unused ones, then all."""
        start = bisect(entries, latest.offset, key=lambda entry: entry.offset)
        later = (entries[at] for at in range(start, len(entries)))
        yield from (entry for entry in later if entry.session == latest.session)
        yield from (entry for entry in entries if entry.offset not in self._given)
        yield from entries

    def _may_answer(self, entry: _Entry, replayed: _ReplayedSession) -> bool:
        """Return whether the session has not had this answer, and made the requests before it."""
        if entry.offset in replayed.given or (
            entry.prior_form and entry.prior_form not in replayed.asked
        ):
            return False
        if entry.session == replayed.latest.session:
            return True
        earlier = islice(self._archived[entry.session].with_parameters, entry.prior_requests)
        return replayed.asked.issuperset(earlier)
