"""Reads a query part by part, and divides each part that is still too large."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace

from deepwell import limits
from deepwell.errors import LimitError, SiteError
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.engine.run import Events
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.division import Division
from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.engine.splitting.progress import SplitProgress
from deepwell.sites.engine.splitting.sizes import SizeLimit
from deepwell.sites.engine.splitting.stack import DivisionStack
from deepwell.sites.engine.splitting.state import DivisionState, Part
from deepwell.sites.evidence.facts import Judged, Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import Row

_ROWS_BETWEEN_CHECKPOINTS = 1000
_FEWEST_ROWS_FOR_A_WRAPPER = 5
_MOST_POSTPONED = 5
_MOST_REFUSALS_IN_A_ROW = 60


class Splitter:
    """Gives those records of the `whole` query that did not come when it was asked undivided."""

    def __init__(self, whole: Division, asker: PartAsker, page_text: str) -> None:
        self.asker = asker
        self.evidence = Evidence()
        """How the parts were asked and read. Each division has the evidence that it is whole."""
        self.running: PartRun | None = None
        self._sizes = SizeLimit(asker.site.facts.cap)
        self._stack = DivisionStack(whole, asker, self._sizes, page_text)
        self._refusals_in_a_row = 0

    def begin(self, whole: PartRun) -> bool:
        """Divide the whole query, once it has been asked. Return False if no key can."""
        self._sizes.note_cut_part(whole)
        self._store_findings_of_divided(whole)
        return self._stack.open(self._stack.whole)

    def resume(self, evidence: Evidence, inner: Sequence[DivisionState]) -> None:
        """Go on with the parts that an earlier run left."""
        self.evidence = evidence
        self._stack.reopen(inner)

    def findings(self) -> list[Finding]:
        divisions = list(self._stack) or [self._stack.whole]
        on_parts = (found for one in divisions for found in judge(one.state.evidence))
        running = self.running.run.findings() if self.running else ()
        return [*on_parts, *judge(self.evidence), *running]

    @property
    def progress(self) -> SplitProgress:
        return SplitProgress.of(self._stack.whole, self._stack, self.running)

    def events(self) -> Events:
        for _ in range(limits.PARTS_PER_SPLIT):
            part = self._stack.next_part()
            if not part:
                return
            yield self._checkpoint()
            yield from self._read(part)
        raise LimitError(f"Stopped after {limits.PARTS_PER_SPLIT:,} parts. Narrow the query.")

    def _checkpoint(self) -> Checkpoint:
        return Checkpoint(self.evidence, divisions=[division.stored() for division in self._stack])

    def _read(self, part: Part) -> Events:
        for division in self._stack:
            division.seen.start_list()
        shifted = [observed.first for observed in self.evidence.find(Sign.FIELD_SHIFTED)]
        run = self.running = self.asker.part(part.terms, self._stack.add_row, shifted)
        waiting_rows = self._too_few_for_a_wrapper(part, run)
        with closing(run.run):
            if not waiting_rows:
                yield from self._rows(run)
        self.running = None
        self._stack.innermost.state.pending.remove(part)
        for division in self._stack:
            division.state.pages += max(run.tally.pages, 1)
        if waiting_rows:
            self._note_complete_part(run, waiting_rows)
            self._stack.first_by_key.state.pending.append(replace(part, is_postponed=True))
        else:
            self._settle(part, run)

    def _too_few_for_a_wrapper(self, part: Part, run: PartRun) -> Sequence[Row]:
        """Return a part's rows if they should wait until a longer list has given the wrapper."""
        has_later = any(len(division.state.pending) > 1 for division in self._stack)
        pending = (one for division in self._stack for one in division.state.pending)
        is_waiting_long = sum(one.is_postponed for one in pending) >= _MOST_POSTPONED
        if self.asker.site.wrapper or part.is_postponed or is_waiting_long or not has_later:
            return ()
        rows = run.first.rows if run.first and run.first.route != "api" else ()
        return rows if len(rows) < _FEWEST_ROWS_FOR_A_WRAPPER else ()

    def _rows(self, run: PartRun) -> Events:
        """Yield a part's new rows, until its total shows that it must be divided anyway."""
        given = 0
        with closing(run.events()) as events:
            for event in events:
                if isinstance(event, Checkpoint) or not given:
                    self.asker.learn_from(run)
                if isinstance(event, Row):
                    given += 1
                    yield event
                elif self._sizes.states_more_than_cap(run):
                    break
                elif given >= _ROWS_BETWEEN_CHECKPOINTS:
                    given = 0
                    yield self._checkpoint()
        self.asker.learn_from(run)

    def _settle(self, part: Part, run: PartRun) -> None:
        """Divide a part that is too large or in doubt, and else keep its findings."""
        if self.asker.no_results.means_none(run):
            self._note_complete_part(run, [])
        elif run.refusal:
            self._settle_refused(part, run)
        elif self._sizes.is_capped(run):
            self._settle_capped(part, run)
        elif not self._is_in_doubt(part, run):
            self._accept(part, run)
        elif not self._divide(part, run, is_cut=False):
            self._store_findings(run)

    def _is_in_doubt(self, part: Part, run: PartRun) -> bool:
        """Return whether a part that seems whole is to be divided all the same."""
        is_longest = self._sizes.may_be_capped(run, self.asker.site.facts)
        is_likely_cap = is_longest and run.tally.needs_proof_of_no_cap
        return is_likely_cap or bool(part.suspect_count) or run.has_doubt_for_named_key

    def _settle_refused(self, part: Part, run: PartRun) -> None:
        self._sizes.note_cut_part(run)
        self._refusals_in_a_row += 1
        if self._refusals_in_a_row > _MOST_REFUSALS_IN_A_ROW:
            raise SiteError(f"Narrower queries are refused too. {run.refusal}")
        if not self._divide(part, run, is_cut=run.is_too_broad):
            refused = Observation(Sign.PART_REFUSED, run.refusal, run.name)
            self._stack.innermost.state.evidence.add(refused)

    def _settle_capped(self, part: Part, run: PartRun) -> None:
        self._sizes.note_cut_part(run)
        self._refusals_in_a_row = 0
        # A part may also have just as many records as the cap.
        if not self._divide(part, run, is_cut=run.is_capped or bool(run.total_past_cap)):
            stop = f"stops at {self._sizes.cap or run.tally.records:,} results"
            run.run.evidence.add(Observation(Sign.STILL_CAPPED, stop, run.name))
            self._store_findings(run)

    def _divide(self, part: Part, run: PartRun, *, is_cut: bool) -> bool:
        """Make the parts of a part come next. Return False if no key can divide it."""
        if run.has_misread_terms:
            return False
        seen = Seen(by_heading=True)
        for row in run.samples:
            seen.add(row.id)
        division, around = Division.of(run, part.share, seen, is_cut=is_cut), self._stack.innermost
        query = division.query(self._sizes.target)
        if around.key.is_taken_as_wider(query):
            around.state.pending[:0] = around.key.parts_instead(query)
        elif not self._stack.open(division):
            return False
        self._store_findings_of_divided(run)
        return True

    def _accept(self, part: Part, run: PartRun) -> None:
        """Take a part as given whole. The longest is tested for a cap once the others are read."""
        run.run.evidence.add(Observation(Sign.NO_CAP, "it is below the site's cap"))
        self._store_findings(run)
        self._note_complete_part(run, run.samples)
        self.asker.try_without_form(run)
        if self._sizes.may_be_capped(run, self.asker.site.facts):
            suspect = Part(part.terms, suspect_count=run.tally.records)
            self._stack.first_by_key.state.suspects.append(suspect)

    def _note_complete_part(self, run: PartRun, rows: Sequence[Row]) -> None:
        """Let the keys size their next parts by this one."""
        count = max(run.count, len(rows))
        self._refusals_in_a_row = 0
        self._sizes.note_complete_part(count)
        room = self._sizes.target / count if count else float("inf")
        records = [row.tested_values for row in rows]
        for key in dict.fromkeys(division.key for division in self._stack):
            key.note_complete_part(run.terms, records, room)

    def _store_findings(self, run: PartRun) -> None:
        """Keep a part's findings. Those against its being whole go to its division."""
        findings = run.run.findings()
        against = (one for one in findings if one.claim == "whole" and one.status != "shown")
        self._stack.innermost.state.evidence.add(*map(Judged, against))
        self._store_asked_and_read(run, findings)

    def _store_findings_of_divided(self, run: PartRun) -> None:
        """Keep how a query's rows were read. Its parts now answer for all else."""
        evidence = deepcopy(run.run.evidence)
        evidence.add(Observation(Sign.DIVIDED))
        self._store_asked_and_read(run, judge(evidence))

    def _store_asked_and_read(self, run: PartRun, findings: Iterable[Finding]) -> None:
        self.evidence.add(*(Judged(finding) for finding in findings if finding.claim != "whole"))
        self.evidence.add(*(one.first for one in run.run.evidence.find(Sign.FIELD_SHIFTED)))
