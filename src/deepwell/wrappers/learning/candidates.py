"""Model selection: learns candidate wrappers, verifies them, and keeps the one that fits best."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from math import log2
from typing import Any, NamedTuple

from deepwell.errors import LearningError
from deepwell.language.value_types import has_digit
from deepwell.pages.page import Page
from deepwell.scoring import Features, Model
from deepwell.wrappers.filters import size_of
from deepwell.wrappers.index.page_index import ITEM_TAGS, IndexedNode, PageIndex
from deepwell.wrappers.index.tree_similarity import structure_signature
from deepwell.wrappers.index.value_similarity import ValueModel
from deepwell.wrappers.learning.annotation import Sample, locate
from deepwell.wrappers.learning.examples import RecordExamples
from deepwell.wrappers.learning.generation import FilterCache
from deepwell.wrappers.learning.occurrences import OccurrenceIndex
from deepwell.wrappers.learning.patterns import learn_patterns
from deepwell.wrappers.learning.validation import special_cases, wrong_fields
from deepwell.wrappers.lines import PRE_TAGS
from deepwell.wrappers.patterns import Selector
from deepwell.wrappers.sideways import Transposed, sideways_tables
from deepwell.wrappers.wrapper import Wrapper

_MOST_ANCHORS = 3
_MOST_GAPS = 3
_SIMPLE_COST = 7.0
_SLIGHT_FIT = 0.3
_FEWEST_OUTLIERS = 3
_PLAIN_COST = 12.0
_CLEAR_MARGIN = 4.0
_LEAST_GAIN = 1.0
_POOR_FIT, _GOOD_FIT = 0.55, 0.8
_LEAST_KEPT = 0.95
CANDIDATES = Model("candidates")

log = logging.getLogger(__name__)


class Candidate(NamedTuple):
    """A wrapper that gives the examples back, and how well its other records fit them."""

    wrapper: Wrapper
    cost: float
    """The cost of its rules. Lower is better."""
    fits: dict[IndexedNode, float]
    """For each record of the example pages, how like the examples it is, from -1 to 1."""
    misaligned_fields: dict[str, list[IndexedNode]]
    """For each field, the records in which it has taken the value of another."""
    has_special_cases: bool
    """Whether a rule lists special cases, such as the texts of its examples."""
    dropped: int = 0
    """How many records an earlier candidate found, and this one leaves out."""

    @property
    def total_fit(self) -> float:
        return sum(self.fits.values())

    @property
    def mean_fit(self) -> float:
        return self.total_fit / len(self.fits)

    @property
    def is_plain(self) -> bool:
        return self.cost < _PLAIN_COST and not self.has_special_cases

    @property
    def has_runs(self) -> bool:
        """Whether a record is several siblings, of which the first may be a group's heading."""
        return bool(self.wrapper.records and self.wrapper.records.siblings)

    @property
    def sources(self) -> list[Selector]:
        return [source for field in self.wrapper.fields for source in field.sources]

    @property
    def cuts_lines(self) -> bool:
        """Whether it cuts values from a `<pre>` whose lines it has run together."""
        return any(source.cut and source.tag in PRE_TAGS for source in self.sources)

    @property
    def is_chain(self) -> bool:
        """Whether an unclosed tag has put each record inside the one before."""
        return len(self.fits) > 1 and all(one.contains(other) for one, other in pairwise(self.fits))

    def __str__(self) -> str:
        view = "lines" if next(iter(self.fits)).page_index.lines else "tree"
        return f"{view}, {len(self.fits)} records, cost {self.cost:.1f}, fit {self.mean_fit:.2f}"


def _may_need_lines(candidate: Candidate, examples: int) -> bool:
    """Return whether the tree may have failed to show the records."""
    is_bare = any(source.until for source in candidate.sources)
    is_short = candidate.wrapper.records is not None and len(candidate.fits) <= examples
    is_short = is_short or candidate.has_special_cases
    return is_bare or is_short or candidate.cuts_lines or candidate.is_chain


def _is_overfitted(candidate: Candidate, examples: int) -> bool:
    """Return whether it finds only the examples, and by a complex rule."""
    records = candidate.wrapper.records
    is_forced = records is not None and (records.tag == "*" or size_of(records.where) > 1)
    is_short = len(candidate.fits) <= examples
    return candidate.has_special_cases or (is_short and (is_forced or not candidate.is_plain))


def candidate_features(candidate: Candidate, examples: int) -> Features:
    """Return the features by which wrappers that all give the examples back are compared."""
    wrapper = candidate.wrapper
    records, has_several_fields = wrapper.records, len(wrapper.fields) > 1
    coverage = log2(max(candidate.total_fit, 0) + 1)
    return {
        "rule_cost": candidate.cost,
        # With one field, any line of the page may pass for a record.
        "fitting_records" if has_several_fields and records else "fitting_lone_values": coverage,
        "mean_fit": candidate.mean_fit,
        "poor_fit": candidate.mean_fit < _POOR_FIT,
        "reads_lines": wrapper.lines,
        "cuts_lines": candidate.cuts_lines,
        "records_start_at_breaks": bool(records and records.tag == "br"),
        "records_nest": candidate.is_chain,
        "finds_only_examples": _is_overfitted(candidate, examples),
    }


def is_better(one: Candidate, other: Candidate, examples: int) -> bool:
    """Return whether a later candidate replaces an earlier one. It must not lose records."""
    loses_records = one.total_fit < _LEAST_KEPT * other.total_fit * min(
        other.mean_fit / _GOOD_FIT, 1
    )
    ours, theirs = (candidate_features(each, examples) for each in (one, other))
    if loses_records and not theirs["records_start_at_breaks"]:
        return False
    if theirs.keys() != ours.keys():
        # A page is one record or a list by its examples, and not by how many lines it has.
        ours, theirs = (
            {k: v for k, v in each.items() if "fitting" not in k} for each in (ours, theirs)
        )
    log.info("Candidates: %s; against %s", CANDIDATES.reasons(ours), CANDIDATES.reasons(theirs))
    return CANDIDATES.cost(ours) + _LEAST_GAIN < CANDIDATES.cost(theirs)


def best_wrapper(samples: Sequence[Sample], single: bool | None) -> Wrapper:
    """Return the best candidate from the pages' trees, or from their lines if that is better."""
    if upright := _by_columns(samples, single):
        log.info("Chose the wrapper (%s): the examples are columns of a table", upright)
        return upright.wrapper
    try:
        best = _CandidateSearch(samples, single).best()
    except LearningError:
        if not (lined := _by_lines(samples, single)):
            raise
        log.info("Chose the wrapper (%s): no rule on the tree gives the examples", lined)
        return lined.wrapper
    other = _by_lines(samples, single) if _may_need_lines(best, len(samples)) else None
    if other and is_better(other, best, len(samples)):
        best, other = other, best
    log.info("Chose the wrapper (%s) by its cost and fit; runner-up: %s", best, other or "none")
    return best.wrapper


def _in_view(
    samples: Sequence[Sample], single: bool | None, view: Callable[[Page], PageIndex], flag: str
) -> Candidate | None:
    """Return the best candidate on another view of the pages, with the wrapper's flag for it."""
    lookups = {sample.lookup for sample in samples}
    viewed = {one: OccurrenceIndex(view(one.page_index.page)) for one in lookups}
    try:
        best = _CandidateSearch(
            [Sample(viewed[s.lookup], s.record) for s in samples], single
        ).best()
    except LearningError:
        return None
    return best._replace(wrapper=best.wrapper.model_copy(update={flag: True}))


def _by_lines(samples: Sequence[Sample], single: bool | None) -> Candidate | None:
    return _in_view(samples, single, partial(PageIndex, by_lines=True), "lines")


def _by_columns(samples: Sequence[Sample], single: bool | None) -> Candidate | None:
    """Return a candidate if each example is a column of a sideways table."""
    pages = {sample.lookup.page_index.page for sample in samples}
    if single or len(samples[0].record) < 2 or not all(map(sideways_tables, pages)):
        return None
    found = _in_view(samples, False, lambda page: PageIndex(Transposed(page).page), "sideways")
    records = found.wrapper.records if found else None
    return found if records and records.tag == "tr" and not records.siblings else None


def _later_parts(candidate: Candidate) -> list[IndexedNode]:
    """Return every second record, if each fits poorly and is built unlike the one before it."""
    starts, fits = list(candidate.fits), candidate.fits
    pairs = list(zip(starts[::2], starts[1::2], strict=False))
    alternate = len(pairs) >= _FEWEST_OUTLIERS and all(
        fits[part] < _POOR_FIT < fits[start]
        and start.sibling(1) is part
        and structure_signature(part) != structure_signature(start)
        for start, part in pairs
    )
    return starts[1::2] if alternate else []


def _outliers(candidate: Candidate, examples: RecordExamples) -> list[IndexedNode]:
    """Return the records whose values are unlike the examples', unless their markup matches."""
    if examples.anchors[0].page_index.lines:
        return [node for node, fit in candidate.fits.items() if fit <= _SLIGHT_FIT]
    if parts := _later_parts(candidate):
        return parts
    records = candidate.wrapper.records
    is_whole = records is not None and not records.siblings and len(examples.fields) > 1
    roots = [n for n in candidate.fits if is_whole and any(map(n.contains, examples.anchors))]
    classes = {name for node in roots for name in node.stable_classes}
    items = {node.tag for node in roots if node.tag in ITEM_TAGS}
    odd = [node for node, fit in candidate.fits.items() if fit < 0]
    odd = [node for node in odd if not (node.stable_classes & classes or node.tag in items)]
    # A lone value may be odd and right, as "Free" is among prices.
    is_a_kind = len(odd) >= max(_FEWEST_OUTLIERS, len(candidate.fits) / 4)
    return odd if len(examples.fields) > 1 or is_a_kind else []


class _CandidateSearch:
    """The search for candidates on one view of the pages: their trees, or their lines."""

    def __init__(self, samples: Sequence[Sample], single: bool | None) -> None:
        self.samples, self.single = samples, single
        self.indexes = list(dict.fromkeys(sample.lookup.page_index for sample in samples))
        self.cache = FilterCache()
        self.value_model = ValueModel([sample.record for sample in samples])
        self.failures: list[LearningError] = []

    def best(self) -> Candidate:
        """Return the cheapest candidate. While the cost is high, retry with another anchor."""
        found: list[tuple[float, Candidate]] = []
        for attempt in range(min(_MOST_ANCHORS, len(self.samples[0].record))):
            examples = replace(locate(self.samples, attempt), single=self.single)
            if candidate := self._refined(examples):
                log.info("Candidate wrapper %d: %s", attempt + 1, candidate)
                if found and self._splits_groups(candidate, found[0][1]):
                    return candidate
                found.append((candidate.cost + _CLEAR_MARGIN * bool(attempt), candidate))
                if candidate.is_plain and (attempt or not candidate.has_runs):
                    break
        if not found:
            raise self.failures[0]
        return min(found, key=lambda one: one[0])[1]

    def _splits_groups(self, one: Candidate, other: Candidate) -> bool:
        """Return whether one finds the records of groups that the other took for single records."""
        has_headings = any(field.inherited for field in one.wrapper.fields)
        return other.has_runs and has_headings and is_better(one, other, len(self.samples))

    def _refined(self, examples: RecordExamples) -> Candidate | None:
        best = self._without_outliers(examples)
        if len(self.indexes) < len(self.samples):
            if self.indexes[0].lines or not best or best.cost > _SIMPLE_COST:
                other = self._without_outliers(replace(examples, grouped=True))
                if other and (not best or is_better(other, best, len(self.samples))):
                    return other
        elif self.single is None and not (best and self._is_list(best)):
            return self._try(replace(examples, single=True)) or best
        return best

    def _is_list(self, candidate: Candidate) -> bool:
        """Return whether the records beside each page's one example are of its kind."""
        others = len(candidate.fits) + candidate.dropped - len(self.samples)
        if not others:
            return not self.indexes[0].lines
        # One example says little about what else a value may look like.
        least = _POOR_FIT if self.samples[1:] or self.indexes[0].lines else -0.1
        is_cut = len(self.samples) == 1 and all(source.cut for source in candidate.sources)
        return is_cut or candidate.total_fit - len(self.samples) >= least * others

    def _without_outliers(self, examples: RecordExamples) -> Candidate | None:
        first, examples = self._with_gaps(examples)
        if first and (headings := self._headings(first)):
            examples = replace(examples, rejected=headings)
            first = self._try(examples) or first
        if first and self.samples[1:] and (outliers := _outliers(first, examples)):
            second = self._try(replace(examples, outliers=outliers))
            dropped = len(first.fits) - len(second.fits) if second else 0
            if second and first.total_fit - second.total_fit < _SLIGHT_FIT * dropped:
                return second._replace(dropped=dropped)
        return first

    def _headings(self, candidate: Candidate) -> list[IndexedNode]:
        """Return the first line if it names the columns: it has no digits, and the rest do."""
        line = next(iter(candidate.fits))
        is_row = line.page_index.lines and len(line.children) > 1 and "pre" in line.stable_classes
        is_odd = candidate.fits[line] < 1 and not has_digit(line.text)
        rest = list(candidate.fits)[1:]
        has_figures = bool(rest) and all(has_digit(one.text) for one in rest[:5])
        return [line] if is_row and is_odd and has_figures else []

    def _with_gaps(self, examples: RecordExamples) -> tuple[Candidate | None, RecordExamples]:
        """Return a candidate and its examples, marking misaligned fields as lacking if it helps."""
        first = self._try(examples)
        if not (first and first.misaligned_fields):
            return first, examples
        gaps = {name: starts[:_MOST_GAPS] for name, starts in first.misaligned_fields.items()}
        fields = [replace(f, lacking=f.lacking + gaps.get(f.name, [])) for f in examples.fields]
        second = self._try(taught := replace(examples, fields=fields))
        affordable = second and second.cost < first.cost + _CLEAR_MARGIN
        if second and affordable and second.total_fit > first.total_fit:
            return second, taught
        return first, examples

    def _try(self, examples: RecordExamples) -> Candidate | None:
        examples = replace(examples, fields=[replace(field) for field in examples.fields])
        try:
            records, fields, cost = learn_patterns(examples, self.indexes, self.cache)
            wrapper = Wrapper(records=records, fields=fields)
            found = {index: wrapper.read(index.page) for index in self.indexes}
            for sample in self.samples:
                _verify(sample, found[sample.lookup.page_index].records)
        except LearningError as error:
            self.failures.append(error)
            return None
        inherited = {field.name for field in fields if field.inherited}
        starts = {
            index.node_of[span[0]]: record
            for index, one in found.items()
            for record, span in zip(one.records, one.nodes, strict=True)
        }
        fits = {start: self.value_model.fit(record, inherited) for start, record in starts.items()}
        misaligned_fields: dict[str, list[IndexedNode]] = {}
        for start, record in starts.items() if records else ():
            for name in set(self.value_model.misaligned_fields(record)) - inherited:
                misaligned_fields.setdefault(name, []).append(start)
        extra = 2 * max(size_of(records.where) - 2, 0) if records else 0
        doubted = special_cases(wrapper, list(starts.values()), len(self.samples))
        return Candidate(wrapper, cost + extra, fits, misaligned_fields, bool(doubted))


def _verify(sample: Sample, records: Sequence[Mapping[str, Any]]) -> None:
    """Raise LearningError unless one of the records is the example."""
    if wrong := wrong_fields(sample, records):
        raise LearningError(
            f"No rule gives the {wrong[0]} {sample.record[wrong[0]]!r} on "
            f"{sample.lookup.page_index.page.source} along with the other examples. "
            "Check that each example's values come from one record."
        )
