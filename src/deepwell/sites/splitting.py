"""Gets past a cap on results by asking for the query in parts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

from deepwell import limits
from deepwell.errors import LimitError
from deepwell.pages.web import Web
from deepwell.sites.asking.in_force import InForce
from deepwell.sites.asking.parts import divide
from deepwell.sites.asking.terms import Term, parse_query
from deepwell.sites.checking.tally import Tally
from deepwell.sites.search import Bookmark, Events, Found, Search
from deepwell.sites.site import Site


class SplitSearch:
    """Runs the whole query first, which shows the cap and reaches records that no part holds."""

    def __init__(self, site: Site, terms: Sequence[Term], web: Web) -> None:
        self.site = site
        self.conditions: list[InForce] = []
        self.tally = Tally()
        """Of the whole query, so `records` is the cap."""
        self.problems: list[str] = []
        self._web = web
        self._pending: list[Sequence[Term]] = [terms]
        self._given: Counter[str] = Counter()

    def reopen(self, bookmark: Bookmark, marks: Iterable[str]) -> None:
        assert bookmark.parts is not None
        self._pending = [parse_query(part) for part in bookmark.parts]
        self.tally, self.problems, self._given = bookmark.tally, bookmark.problems, Counter(marks)

    def events(self) -> Events:
        for _ in range(limits.PARTS_A_SPLIT):
            if not self._pending:
                return
            yield from self._run(self._pending.pop())
            parts = [[str(term) for term in part] for part in self._pending]
            yield Bookmark(tally=self.tally, problems=self.problems, parts=parts)
        raise LimitError(f"Stopped after {limits.PARTS_A_SPLIT:,} parts. Narrow the query.")

    def _run(self, terms: Sequence[Term]) -> Events:
        is_whole = not self.tally.pages
        search = Search(
            self.site if is_whole else self.site.but(profile=None),
            terms,
            self._web,
            rehearse=is_whole,
        )
        copies: Counter[str] = Counter()
        samples, parts = [], None
        with closing(search.events()) as events:
            for event in events:
                if is_whole:
                    self.site, self.tally, self.conditions = (
                        search.site,
                        search.tally,
                        search.conditions,
                    )
                if isinstance(event, Found):
                    if not self._given:
                        divide(self.site, terms, ())  # A wrong key is told before any record.
                    samples.append(event.record)
                    # Equal records within one part are all kept; only another part's are overlap.
                    copies[event.mark] += 1
                    if copies[event.mark] > self._given[event.mark]:
                        self._given[event.mark] += 1
                        yield event
                    continue
                if parts is None:
                    parts = divide(self.site, terms, samples)
                if parts and not is_whole and (search.tally.stated.total or 0) > self.tally.records:
                    break
        self.problems += [problem for problem in search.problems if problem not in self.problems]
        if not self._is_capped(search.tally, is_whole):
            return
        if parts:
            self._pending += reversed(parts)
        elif not is_whole or search.tally.shortfall():
            self.problems.append(
                f"{' '.join(map(str, terms)) or 'The query'} still stops at "
                f"{search.tally.records:,} results and cannot be split further. Add another "
                f"--split."
            )

    def _is_capped(self, tally: Tally, is_whole: bool) -> bool:
        if tally.expects_more:
            return True
        if is_whole:
            # Some sites state their cap as the total. A needless split only costs a few requests.
            return bool(tally.shortfall()) or (tally.records > 0 and tally.records % 10 == 0)
        honest_totals = self.tally.expects_more and tally.confirmed
        return tally.records >= self.tally.records and not honest_totals

    def verdicts(self) -> list[str]:
        total, count = self.tally.stated.total, self._given.total()
        if self.problems or not total or self.tally.stated.rough or count >= total:
            return self.problems
        return [
            f"The site states {total:,} results, and the parts gave {count:,}. Records with no "
            f"{' or '.join(self.site.split)} fall in no part: add another --split."
        ]
