"""Gets past a cap on results by asking for the query in parts."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from deepwell import limits
from deepwell.errors import LimitError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.engine.coverage import Uncovered, keys_of
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.engine.run import Events, QueryRun
from deepwell.sites.evidence.facts import Judged, Observation, PartsRead, Recounted, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding, has_doubt, is_contradicted
from deepwell.sites.identity.seen import Seen
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import Row
from deepwell.sites.routes.submitting.submission import RefusedSubmissionError
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.partition import divide
from deepwell.sites.terms.syntax import Term, parse_query

# Enough of a part's records to show where its values lie.
_SAMPLES = 200
_MOST_UNCOVERED = 1000


@dataclass
class _Part:
    """One part of a split, and what has been read of it."""

    run: QueryRun
    is_undivided: bool
    """Whether it is the query as the user gave it."""
    samples: list[Record] = field(default_factory=list)
    keys: list[tuple[str, ...]] = field(default_factory=list)
    """Of its first records, which its own parts should have too."""
    is_refused: bool = False

    @property
    def name(self) -> str:
        return " ".join(map(str, self.run.terms)) or "The query"

    def divided(self) -> list[list[Term]]:
        site = self.run.site
        return divide(site.form, site.split, self.run.terms, self.samples)


class SplitRun:
    """A query that is run in parts. Each part is a query of its own, with the same judge.

    The whole query runs first, which shows the cap and reaches records that no part holds.
    """

    holds_tab = True
    """Any of its parts may."""

    def __init__(self, site: Site, terms: Sequence[Term], web: Web, options: RunOptions) -> None:
        self.site = site
        self.conditions: list[ActiveCondition] = []
        self.evidence = Evidence()
        """The findings on its parts, and the tally of the whole query, which shows the cap."""
        self._web, self._options = web, options
        self._terms = list(terms)
        self._pending: list[Sequence[Term]] = [terms]
        self._seen = Seen(most=None, by_heading=True)
        self._count = 0
        self._running: QueryRun | None = None
        self._uncovered = Uncovered()

    def resume(self, checkpoint: Checkpoint, pages: Iterable[list[Row]]) -> bool:
        """Go on with the parts that were left. Return False if the checkpoint lacks them."""
        if checkpoint.parts is None:
            return False
        self._pending = [parse_query(part) for part in checkpoint.parts]
        self.evidence, self._uncovered = checkpoint.evidence, Uncovered(checkpoint.uncovered)
        for rows in pages:
            for row in rows:
                self._seen.add(row.id)
            self._count += len(rows)
        return True

    def events(self) -> Events:
        for _ in range(limits.PARTS_PER_SPLIT):
            if not self._pending:
                self.evidence.add(
                    PartsRead(self.site.split, self._count, bool(self._uncovered.records))
                )
                return
            yield from self._run_part(self._pending.pop())
            parts = [[str(term) for term in part] for part in self._pending]
            yield Checkpoint(self.evidence, parts=parts, uncovered=self._uncovered.records)
        raise LimitError(f"Stopped after {limits.PARTS_PER_SPLIT:,} parts. Narrow the query.")

    def findings(self) -> list[Finding]:
        return [*judge(self.evidence), *(self._running.findings() if self._running else ())]

    def settle_conditions(self, *, may_go_on: bool = False) -> None:
        if self._running:
            self._running.settle_conditions(may_go_on=may_go_on)

    def close(self) -> None:
        """Do nothing, since each part closes its own browser tab."""

    def _run_part(self, terms: Sequence[Term]) -> Events:
        is_undivided = list(terms) == self._terms
        # Parts differ from each other by design, so none is compared with a profile.
        site = self.site if is_undivided else self.site.but(profile=None)
        options = replace(self._options, limit=None, learns=is_undivided or not site.wrapper)
        shifted = [observed.first for observed in self.evidence.find(Sign.FIELD_SHIFTED)]
        whole = None if is_undivided else self._terms
        run = QueryRun(site, terms, self._web, options, shifted, is_part=True, whole=whole)
        self._running = run
        part = _Part(run, is_undivided)
        try:
            yield from self._new_rows(part)
        except RefusedSubmissionError as refusal:
            # A range may be refused as too wide in any words, so it is halved while it can be.
            is_range = any(".." in term.value.strip(".") for term in terms)
            if not refusal.is_too_broad and not (is_range and part.divided()):
                raise
            part.is_refused = True
        self._running = None
        self._adopt(part)
        self._divide_if_doubtful(part)
        self.evidence.add(*map(Judged, run.findings()))
        self.evidence.add(*(observed.first for observed in run.evidence.find(Sign.FIELD_SHIFTED)))

    def _adopt(self, part: _Part) -> None:
        """Take over what a part has learned of the site."""
        learned = part.run.site
        if part.is_undivided:
            self.conditions = part.run.conditions
            self.evidence.add(Recounted(part.run.evidence.cap_candidate))
        if part.is_undivided or not self.site.wrapper or not self.site.profile:
            self.site = learned
        else:
            self.site = self.site.but(
                facts=learned.facts, detail=learned.detail, detail_plan=learned.detail_plan
            )

    def _new_rows(self, part: _Part) -> Events:
        self._seen.start_list()
        with closing(part.run.events()) as events:
            for event in events:
                if isinstance(event, Checkpoint) or not part.samples:
                    self._adopt(part)
                if isinstance(event, Row):
                    yield from self._if_new(event, part)
                elif self._states_more_than_the_cap(part) and part.divided():
                    return

    def _states_more_than_the_cap(self, part: _Part) -> bool:
        cap, total = self.evidence.tally.records, part.run.evidence.tally.stated.total or 0
        return not part.is_undivided and 0 < cap < total

    def _if_new(self, row: Row, part: _Part) -> Events:
        if not self._count:
            part.divided()  # A wrong key is told before any record.
        if len(part.samples) < _SAMPLES:
            part.samples.append(row.record)
        if len(part.keys) < _MOST_UNCOVERED:
            part.keys.append(keys_of(row.id))
        self._uncovered.cover(row.id)
        if self._seen.add(row.id):
            self._count += 1
            yield row

    def _divide_if_doubtful(self, part: _Part) -> None:
        """Queue the pieces of a part that is capped, or whose order or end is in doubt."""
        evidence = part.run.evidence
        evidence.add(*self._cap_facts(part))
        findings = part.run.findings()
        is_cut = part.is_refused or evidence.has(Sign.CAPPED) or _is_short(evidence)
        is_doubtful = has_doubt(findings, "cap", "moved", "doubtful end") or self._may_be_cap(part)
        is_ignored = is_contradicted(found for found in findings if found.claim == "asked")
        if (is_cut or is_doubtful) and not is_ignored and (pieces := part.divided()):
            self._pending += reversed(pieces)
            self._uncovered.add(part.keys)
            evidence.add(Observation(Sign.DIVIDED))
        elif is_cut:
            count = evidence.cap_candidate.records
            stop = (
                "has too many results for the site"
                if part.is_refused
                else f"stops at {count:,} results"
            )
            evidence.add(Observation(Sign.STILL_CAPPED, stop, part.name))

    def _may_be_cap(self, part: _Part) -> bool:
        """Return whether the undivided query's count may be a cap that is stated as its total."""
        tally = part.run.evidence.cap_candidate
        is_longest = tally.records > 0 and tally.records >= self.site.facts.most_records
        return part.is_undivided and is_longest and tally.may_be_cap

    def _cap_facts(self, part: _Part) -> list[Observation]:
        """Return how a part's count compares with the most that the site has given."""
        tally, undivided = part.run.evidence.cap_candidate, self.evidence.tally
        if not part.is_undivided and undivided.records:
            totals_are_true = undivided.expects_more and tally.confirmed
            if tally.records >= undivided.records and not totals_are_true:
                return [Observation(Sign.CAPPED, "so did the whole query", number=tally.records)]
            return [Observation(Sign.NO_CAP, "each part is below the site's cap")]
        if tally.records < self.site.facts.most_records:
            return [Observation(Sign.NO_CAP, "the site has given more for another search")]
        return []


def _is_short(evidence: Evidence) -> bool:
    return any(tally.is_short for tally in evidence.whole_sections.values())
