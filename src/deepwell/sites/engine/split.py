"""Gets past a cap on results by asking for the query in parts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing

from deepwell import limits
from deepwell.errors import LimitError, QueryRejectedError, QueryTooBroadError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import (
    CAP,
    MOVED,
    SHORT,
    Finding,
    contradicted,
    shown,
    unproven,
)
from deepwell.sites.engine.journal import checkpoint_of, evidence_at
from deepwell.sites.engine.run import Events, QueryRun
from deepwell.sites.evidence.tally import Counts
from deepwell.sites.result_page import Checkpoint, Row
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.partition import divide
from deepwell.sites.terms.syntax import Term, parse_query

# Enough of a part's records to show where its values lie.
_SAMPLES = 200
_MOST_UNCOVERED = 1000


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
        self._part: QueryRun | None = None
        self._uncovered: set[str] = set()
        """Records of the parts that were divided, which no smaller part has had."""

    def resume(self, checkpoint: Checkpoint, given: Iterable[Row]) -> None:
        """Go on with the parts that were left, without giving these rows again."""
        assert checkpoint.parts is not None
        self._pending = [parse_query(part) for part in checkpoint.parts]
        self.evidence = evidence_at(checkpoint)
        self._uncovered = set(checkpoint.uncovered)
        for row in given:
            self._give(row)

    def events(self) -> Events:
        for _ in range(limits.PARTS_PER_SPLIT):
            if not self._pending:
                return
            yield from self._run_part(self._pending.pop())
            parts = [[str(term) for term in part] for part in self._pending]
            yield checkpoint_of(self.evidence, parts=parts, uncovered=sorted(self._uncovered))
        raise LimitError(f"Stopped after {limits.PARTS_PER_SPLIT:,} parts. Narrow the query.")

    def findings(self, *, ended: bool = True) -> list[Finding]:
        """Return the findings that stand. Unless every part has `ended`, the end is not judged."""
        findings = list(self.evidence.findings.values())
        if not ended:
            return findings + (self._part.findings(ended=False) if self._part else [])
        if any(each.status == "contradicted" for each in findings):
            return findings
        whole, count, keys = self.evidence.counts, self._count, " or ".join(self.site.split)
        total = None if whole.stated.rough else whole.stated.total
        advice = (
            f"Records with no {keys} that the form offers fall in no part: add another --split."
        )
        if total and count < total:
            message = f"The site states {total:,} results, and the parts gave {count:,}."
            return [*findings, contradicted("whole", SHORT, f"{message} {advice}")]
        # A total that the parts exceed was only the cap.
        if self._uncovered and count > whole.records and count != total:
            message = "Some records of the whole query are in no part, so others may be missing."
            return [*findings, contradicted("whole", SHORT, f"{message} {advice}")]
        reason = "the count matches the site's total" if count == total else "each part is whole"
        return [
            shown("whole", "parts", reason),
            *(f for f in findings if f.claim != "whole" or f.status != "shown"),
        ]

    def settle_conditions(self, *, may_go_on: bool = False) -> None:
        if self._part:
            self._part.settle_conditions(may_go_on=may_go_on)

    def close(self) -> None:
        """Do nothing, since each part closes its own browser tab."""

    def _give(self, row: Row) -> None:
        self._given.update(row.identity)
        self._count += 1

    def _run_part(self, terms: Sequence[Term]) -> Events:
        is_whole = list(terms) == list(self._whole)
        learns = is_whole or not self.site.wrapper
        # Parts differ from each other by design, so none is compared with a profile.
        site = self.site if is_whole else self.site.but(profile=None)
        run = self._part = QueryRun(site, terms, self._web, check_replay=learns, is_part=True)
        run.evidence.suppressed_fields = self.evidence.suppressed_fields
        samples, seen = list[Record](), list[str]()
        try:
            yield from self._new_rows(run, samples, seen, is_whole, learns)
            counts = run.evidence.counts
            capped, stop = self._is_capped(counts, is_whole), f"stops at {counts.records:,} results"
            findings = run.findings()
        except QueryRejectedError as refusal:
            # A range may be refused as too wide in any words, so it is halved while it can be.
            is_range = any(".." in term.value.strip(".") for term in terms)
            is_broad = isinstance(refusal, QueryTooBroadError)
            if not is_broad and not (is_range and divide(run.site.form, run.site.split, terms, ())):
                raise
            capped, stop, findings = True, "has too many results for the site", []
        self._part, self.site = None, run.site if learns else self.site.but(facts=run.site.facts)
        self.evidence.suppressed_fields = run.evidence.suppressed_fields
        # Smaller parts also mend an order that shifts between pages.
        is_shifting = any(each.topic == MOVED and each.status != "shown" for each in findings)
        is_ignored = any(f.claim == "asked" and f.status == "contradicted" for f in findings)
        name = " ".join(map(str, terms)) or "The query"
        if (
            (capped or is_shifting)
            and not is_ignored
            and (parts := divide(run.site.form, run.site.split, terms, samples))
        ):
            self._pending += reversed(parts)
            self._uncovered.update(seen[:_MOST_UNCOVERED])
            findings = [
                each for each in findings if each.claim == "read" and not each.yields_to_total
            ]
        elif capped and not (is_whole and samples and not run.evidence.counts.missing_records()):
            message = f"{name} still {stop} and cannot be split further. Add another --split."
            findings = [f for f in findings if f.topic != SHORT]
            findings.append(contradicted("whole", message, message))
        elif capped and run.evidence.counts.is_usual_cap:
            message = f"{name} {stop}, which may be the site's cap. Add another --split."
            findings.append(unproven("whole", CAP, message))
        for finding in findings:
            topic = finding.claim if finding.status == "shown" else finding.message
            self.evidence.add([finding.model_copy(update={"topic": topic})])

    def _new_rows(
        self, run: QueryRun, samples: list[Record], seen: list[str], is_whole: bool, learns: bool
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
                    if (
                        not is_whole
                        and 0 < cap < total
                        and divide(run.site.form, run.site.split, run.terms, samples)
                    ):
                        return
                    continue
                if not self._given:
                    divide(
                        run.site.form, run.site.split, run.terms, ()
                    )  # A wrong key is told before any record.
                samples += [event.record] * (len(samples) < _SAMPLES)
                # Equal records within one part are all kept; only another part's are overlap.
                copies.update(event.identity)
                self._uncovered.difference_update(event.identity)
                seen += event.identity[-1:]
                if all(copies[each] > self._given[each] for each in event.identity):
                    self._give(event)
                    yield event

    def _is_capped(self, part: Counts, is_whole: bool) -> bool:
        whole = self.evidence.counts
        if part.missing_records():
            return True
        if is_whole:
            # Some sites state their cap as the total. A needless split only costs a few requests.
            return (
                part.records > 0
                and part.may_be_cap
                and part.records >= self.site.facts.most_records
            )
        totals_are_true = whole.expects_more and part.confirmed
        return 0 < whole.records <= part.records and not totals_are_true
