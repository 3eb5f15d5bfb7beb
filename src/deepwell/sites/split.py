"""Gets past a cap on results by asking for the query in parts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

from deepwell import limits
from deepwell.errors import LimitError, QueryTooBroadError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.run import Checkpoint, Events, Row, Search
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.partition import divide
from deepwell.sites.terms.syntax import Term, parse_query

# Enough of a part's records to show where its values lie.
_SAMPLES = 200


class SplitSearch:
    """Runs the whole query first, which shows the cap and reaches records that no part holds."""

    def __init__(self, site: Site, terms: Sequence[Term], web: Web) -> None:
        self.site = site
        self.conditions: list[ActiveCondition] = []
        self.tally = Counts()
        """Of the whole query, so `records` is the cap."""
        self.problems: list[str] = []
        self._web = web
        self._whole = terms
        self._pending: list[Sequence[Term]] = [terms]
        self._given: Counter[str] = Counter()
        self._count = 0
        self._withheld: list[str] = []

    def reopen(self, checkpoint: Checkpoint, given: Iterable[Row]) -> None:
        assert checkpoint.parts is not None
        self._pending = [parse_query(part) for part in checkpoint.parts]
        self.tally, self.problems = checkpoint.tally, checkpoint.problems
        self._withheld = checkpoint.withheld
        for found in given:
            self._give(found)

    def _give(self, found: Row) -> None:
        self._given.update(found.identity)
        self._count += 1

    def events(self) -> Events:
        for _ in range(limits.PARTS_A_SPLIT):
            if not self._pending:
                return
            yield from self._run(self._pending.pop())
            parts = [[str(term) for term in part] for part in self._pending]
            yield Checkpoint(
                tally=self.tally, problems=self.problems, withheld=self._withheld, parts=parts
            )
        raise LimitError(f"Stopped after {limits.PARTS_A_SPLIT:,} parts. Narrow the query.")

    def _run(self, terms: Sequence[Term]) -> Events:
        is_whole = list(terms) == list(self._whole)
        # Parts differ from each other by design, so none is held against a profile.
        site = self.site if is_whole else self.site.but(profile=None)
        search = Search(site, terms, self._web, check_replay=is_whole or not site.wrapper)
        search.withheld = self._withheld
        samples: list[Record] = []
        try:
            yield from self._new_records(search, samples, is_whole)
            capped, stop = (
                self._is_capped(search.tally, is_whole),
                f"stops at {search.tally.records:,} results",
            )
        except QueryTooBroadError:
            capped, stop = True, "has too many results for the site"
        if is_whole or not self.site.wrapper:
            self.site = search.site
        self._withheld = search.withheld
        self.problems += [problem for problem in search.problems if problem not in self.problems]
        if capped and (parts := divide(search.site, terms, samples)):
            self._pending += reversed(parts)
        elif capped and not (is_whole and samples and not search.tally.missing_records()):
            self.problems.append(
                f"{' '.join(map(str, terms)) or 'The query'} still {stop} and cannot be split "
                "further. Add another --split."
            )

    def _new_records(self, search: Search, samples: list[Record], is_whole: bool) -> Events:
        copies: Counter[str] = Counter()
        with closing(search.events()) as events:
            for event in events:
                if is_whole or not self.site.wrapper:
                    self.site = search.site
                if is_whole:
                    self.tally, self.conditions = search.tally, search.conditions
                if isinstance(event, Checkpoint):
                    # A part that states more than the cap need not be read to its end.
                    over = not is_whole and 0 < self.tally.records < (
                        search.tally.stated.total or 0
                    )
                    if over and divide(search.site, search.terms, samples):
                        return
                    continue
                if not self._given:
                    divide(search.site, search.terms, ())  # A wrong key is told before any record.
                samples += [event.record] * (len(samples) < _SAMPLES)
                # Equal records within one part are all kept; only another part's are overlap.
                copies.update(event.identity)
                if all(copies[each] > self._given[each] for each in event.identity):
                    self._give(event)
                    yield event

    def _is_capped(self, tally: Counts, is_whole: bool) -> bool:
        if tally.missing_records():
            return True
        if is_whole:
            # Some sites state their cap as the total. A needless split only costs a few requests.
            return tally.records > 0 and tally.records % 10 == 0
        honest_totals = self.tally.expects_more and tally.confirmed
        return 0 < self.tally.records <= tally.records and not honest_totals

    def verdicts(self) -> list[str]:
        total, count = self.tally.stated.total, self._count
        if self.problems or not total or self.tally.stated.rough or count >= total:
            return self.problems
        return [
            f"The site states {total:,} results, and the parts gave {count:,}. Records with no "
            f"{' or '.join(self.site.split)} fall in no part: add another --split."
        ]
