"""Gets past a cap on results by asking for the query in parts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

from deepwell import limits
from deepwell.errors import LimitError, QueryTooBroadError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.completeness.evidence import Evidence, Finding, verdict
from deepwell.sites.result_page import Checkpoint, Row
from deepwell.sites.run import Events, QueryRun, checkpoint_of, evidence_at
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.partition import divide
from deepwell.sites.terms.syntax import Term, parse_query

# Enough of a part's records to show where its values lie.
_SAMPLES = 200


class SplitRun:
    """A query that is run in parts.

    The whole query runs first, which shows the cap and reaches records that no part holds.
    """

    def __init__(self, site: Site, terms: Sequence[Term], web: Web) -> None:
        self.site = site
        self.conditions: list[ActiveCondition] = []
        self.evidence = Evidence()
        """The findings of every part, and the counts of the whole query, which show the cap."""
        self._web = web
        self._whole = terms
        self._pending: list[Sequence[Term]] = [terms]
        self._given: Counter[str] = Counter()
        self._count = 0

    def resume(self, checkpoint: Checkpoint, given: Iterable[Row]) -> None:
        """Go on with the parts that were left, without giving these rows again."""
        assert checkpoint.parts is not None
        self._pending = [parse_query(part) for part in checkpoint.parts]
        self.evidence = evidence_at(checkpoint)
        for row in given:
            self._give(row)

    def events(self) -> Events:
        for _ in range(limits.PARTS_PER_SPLIT):
            if not self._pending:
                return
            yield from self._run_part(self._pending.pop())
            parts = [[str(term) for term in part] for part in self._pending]
            yield checkpoint_of(self.evidence, parts=parts)
        raise LimitError(f"Stopped after {limits.PARTS_PER_SPLIT:,} parts. Narrow the query.")

    def problems(self) -> list[str]:
        """Return everything that is wrong with the query, once every part has run."""
        stated, problems = self.evidence.counts.stated, self.evidence.problems
        if problems or not stated.total or stated.rough or self._count >= stated.total:
            return problems
        return [
            f"The site states {stated.total:,} results, and the parts gave {self._count:,}. "
            f"Records with no {' or '.join(self.site.split)} fall in no part: add another --split."
        ]

    def _give(self, row: Row) -> None:
        self._given.update(row.identity)
        self._count += 1

    def _run_part(self, terms: Sequence[Term]) -> Events:
        is_whole = list(terms) == list(self._whole)
        learns = is_whole or not self.site.wrapper
        # Parts differ from each other by design, so none is compared with a profile.
        site = self.site if is_whole else self.site.but(profile=None)
        run = QueryRun(site, terms, self._web, check_replay=learns)
        run.evidence.suppressed_fields = self.evidence.suppressed_fields
        counts, samples = run.evidence.counts, list[Record]()
        try:
            yield from self._new_rows(run, samples, is_whole, learns)
            capped, stop = self._is_capped(counts, is_whole), f"stops at {counts.records:,} results"
        except QueryTooBroadError:
            capped, stop = True, "has too many results for the site"
        if learns:
            self.site = run.site
        self.evidence.suppressed_fields = run.evidence.suppressed_fields
        problems = verdict(run.evidence).suspect
        if capped and (parts := divide(run.site, terms, samples)):
            self._pending += reversed(parts)
        elif capped and not (is_whole and samples and not counts.missing_records()):
            problems.append(
                f"{' '.join(map(str, terms)) or 'The query'} still {stop} and cannot be split "
                "further. Add another --split."
            )
        self.evidence.add(Finding(problem, problem) for problem in problems)

    def _new_rows(
        self, run: QueryRun, samples: list[Record], is_whole: bool, learns: bool
    ) -> Events:
        copies: Counter[str] = Counter()
        with closing(run.events()) as events:
            for event in events:
                if learns and (not samples or isinstance(event, Checkpoint)):
                    self.site = run.site
                if is_whole:
                    self.evidence.counts, self.conditions = run.evidence.counts, run.conditions
                if isinstance(event, Checkpoint):
                    # A part that states more than the cap need not be read to its end.
                    cap, total = self.evidence.counts.records, event.tally.stated.total or 0
                    if not is_whole and 0 < cap < total and divide(run.site, run.terms, samples):
                        return
                    continue
                if not self._given:
                    divide(run.site, run.terms, ())  # A wrong key is told before any record.
                samples += [event.record] * (len(samples) < _SAMPLES)
                # Equal records within one part are all kept; only another part's are overlap.
                copies.update(event.identity)
                if all(copies[each] > self._given[each] for each in event.identity):
                    self._give(event)
                    yield event

    def _is_capped(self, part: Counts, is_whole: bool) -> bool:
        whole = self.evidence.counts
        if part.missing_records():
            return True
        if is_whole:
            # Some sites state their cap as the total. A needless split only costs a few requests.
            return part.records > 0 and part.records % 10 == 0
        totals_are_true = whole.expects_more and part.confirmed
        return 0 < whole.records <= part.records and not totals_are_true
