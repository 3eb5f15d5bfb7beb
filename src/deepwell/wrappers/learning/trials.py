"""Tries several readings of the examples, and keeps the wrapper whose records look most right."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.wrappers.learning.evidence import Evidence
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.induction import induce
from deepwell.wrappers.learning.locating import Sample, locate
from deepwell.wrappers.learning.looks import Judge
from deepwell.wrappers.learning.merits import (
    CLEAR_MARGIN,
    Trial,
    is_better,
    lines_beat_tree,
    may_be_loose,
    sources_of,
)
from deepwell.wrappers.learning.places import Finder
from deepwell.wrappers.learning.roots import ITEM_TAGS
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.learning.verifying import verify
from deepwell.wrappers.rules import size_of
from deepwell.wrappers.wrapper import Wrapper

_MOST_PIVOTS = 3
_MOST_GAPS = 3
_SIMPLE_SCORE = 7.0
_SLIGHT_FIT = 0.3
_FEWEST_STRANGERS = 3


def best_wrapper(samples: Sequence[Sample], single: bool | None) -> Wrapper:
    try:
        best = _Trials(samples, single).best()
    except LearningError:
        if lined := _by_lines(samples, single):
            return lined.wrapper
        raise
    lined = _by_lines(samples, single) if may_be_loose(best, len(samples)) else None
    return (lined if lined and lines_beat_tree(lined, best, len(samples)) else best).wrapper


def _by_lines(samples: Sequence[Sample], single: bool | None) -> Trial | None:
    finders = dict.fromkeys(sample.finder for sample in samples)
    lined = {finder: Finder(Sheet(finder.sheet.page, by_lines=True)) for finder in finders}
    try:
        best = _Trials([Sample(lined[s.finder], s.record) for s in samples], single).best()
    except LearningError:
        return None
    return best._replace(wrapper=best.wrapper.model_copy(update={"lines": True}))


def _strangers(trial: Trial, evidence: Evidence) -> list[Spot]:
    """The records that are unlike the examples, unless their markup vouches for them."""
    if evidence.pivots[0].sheet.lines:
        return [spot for spot, fit in trial.fits.items() if fit <= _SLIGHT_FIT]
    records = trial.wrapper.records
    is_whole = records is not None and not records.siblings and len(evidence.fields) > 1
    examples = [spot for spot in trial.fits if is_whole and any(map(spot.holds, evidence.pivots))]
    kind = {name for spot in examples for name in spot.kind}
    items = {spot.tag for spot in examples if spot.tag in ITEM_TAGS}
    odd = [spot for spot, fit in trial.fits.items() if fit < 0]
    odd = [spot for spot in odd if not (spot.kind & kind or spot.tag in items)]
    # A lone value may be odd and right, as "Free" is among prices.
    is_a_kind = len(odd) >= max(_FEWEST_STRANGERS, len(trial.fits) / 4)
    return odd if len(evidence.fields) > 1 or is_a_kind else []


class _Trials:
    """The tries on one view of the pages: their trees, or their lines."""

    def __init__(self, samples: Sequence[Sample], single: bool | None) -> None:
        self.samples, self.single = samples, single
        self.sheets = list(dict.fromkeys(sample.finder.sheet for sample in samples))
        self.traits = Traits()
        self.judge = Judge([sample.record for sample in samples])
        self.failures: list[LearningError] = []

    def best(self) -> Trial:
        """Contrived rules mean that the records were misread, so another field anchors a retry."""
        found: list[tuple[float, Trial]] = []
        for attempt in range(min(_MOST_PIVOTS, len(self.samples[0].record))):
            evidence = replace(locate(self.samples, attempt), single=self.single)
            if trial := self._refined(evidence):
                found.append((trial.score + CLEAR_MARGIN * bool(attempt), trial))
                if trial.is_plain:
                    break
        if not found:
            raise self.failures[0]
        return min(found, key=lambda one: one[0])[1]

    def _refined(self, evidence: Evidence) -> Trial | None:
        best = self._without_strangers(evidence)
        if len(self.sheets) < len(self.samples):
            if self.sheets[0].lines or not best or best.score > _SIMPLE_SCORE:
                other = self._without_strangers(replace(evidence, grouped=True))
                if other and (not best or is_better(other, best)):
                    return other
        elif self.single is None and not (best and self._is_list(best)):
            return self._try(replace(evidence, single=True)) or best
        return best

    def _is_list(self, trial: Trial) -> bool:
        """With one example a page, whether the records found beside them are of their kind."""
        others = len(trial.fits) + trial.dropped - len(self.samples)
        if not others:
            return not self.sheets[0].lines
        # One example says little about what else a value may look like.
        least = 0.5 if self.samples[1:] or self.sheets[0].lines else -0.1
        is_cut = len(self.samples) == 1 and all(source.cut for source in sources_of(trial))
        return is_cut or trial.worth - len(self.samples) >= least * others

    def _without_strangers(self, evidence: Evidence) -> Trial | None:
        first, evidence = self._with_gaps(evidence)
        if first and (headings := self._headings(first)):
            evidence = replace(evidence, rejected=headings)
            first = self._try(evidence) or first
        if first and self.samples[1:] and (doubted := _strangers(first, evidence)):
            second = self._try(replace(evidence, doubted=doubted))
            dropped = len(first.fits) - len(second.fits) if second else 0
            if second and first.worth - second.worth < _SLIGHT_FIT * dropped:
                return second._replace(dropped=dropped)
        return first

    def _headings(self, trial: Trial) -> list[Spot]:
        """The line that names the columns: the first, if it has no figure where examples do."""
        line = next(iter(trial.fits))
        is_row = line.sheet.lines and len(line.children) > 1 and "pre" in line.kind
        is_odd = trial.fits[line] < 1 and not any(map(str.isdigit, line.text))
        rest = list(trial.fits)[1:]
        has_figures = bool(rest) and all(any(map(str.isdigit, one.text)) for one in rest[:5])
        return [line] if is_row and is_odd and has_figures else []

    def _with_gaps(self, evidence: Evidence) -> tuple[Trial | None, Evidence]:
        """A field that slid onto its neighbour's value is taught that those records lack it."""
        first = self._try(evidence)
        if not (first and first.borrowed):
            return first, evidence
        fields = [
            replace(one, lacking=one.lacking + first.borrowed.get(one.name, [])[:_MOST_GAPS])
            for one in evidence.fields
        ]
        second = self._try(taught := replace(evidence, fields=fields))
        if second and second.worth > first.worth and second.score < first.score + CLEAR_MARGIN:
            return second, taught
        return first, evidence

    def _try(self, evidence: Evidence) -> Trial | None:
        evidence = replace(evidence, fields=[replace(field) for field in evidence.fields])
        try:
            records, fields, score = induce(evidence, self.sheets, self.traits)
            wrapper = Wrapper(records=records, fields=fields)
            found = {sheet: wrapper.read(sheet.page) for sheet in self.sheets}
            for sample in self.samples:
                verify(sample, found[sample.finder.sheet].records)
        except LearningError as error:
            self.failures.append(error)
            return None
        inherited = {field.name for field in fields if field.inherited}
        starts = {
            sheet.spot_of[span[0]]: record
            for sheet, one in found.items()
            for record, span in zip(one.records, one.nodes, strict=True)
        }
        fits = {start: self.judge.fit(record, inherited) for start, record in starts.items()}
        borrowed: dict[str, list[Spot]] = {}
        for start, record in starts.items() if records else ():
            for name in set(self.judge.borrowed(record)) - inherited:
                borrowed.setdefault(name, []).append(start)
        extra = 2 * max(size_of(records.where) - 2, 0) if records else 0
        return Trial(wrapper, score + extra, fits, borrowed)
