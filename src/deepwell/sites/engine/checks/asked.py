"""Finds out whether the site heeds a condition that the rows do not show."""

from collections.abc import Sequence
from typing import Literal

from deepwell.language.matching import match_key
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.terms.constraint import Constraint, DateRange, Options, Words
from deepwell.sites.terms.syntax import Term

Comparison = Literal["same", "named apart", "other records", "no records", "refused", "failed"]
HEEDED_SIGNS = (Sign.HEEDED, Sign.KNOWN_TO_HEED, Sign.NAMED_ON_PAGE)
_DIFFERS = ("other records", "no records", "refused")


def _is_same_list(ours: ResultPage, theirs: ResultPage, *, exclusive: bool) -> bool:
    """Return whether two first pages start one list. `exclusive` lists should share no record."""
    totals = {ours.total.total, theirs.total.total}
    shared = sum(map(Seen.of(ours.ids).has_like, theirs.ids))
    if None not in totals:
        # Equal totals and any shared record are one list, perhaps in another order.
        return len(totals) == 1 and shared > 0
    if exclusive:
        return 2 * shared > max(len(ours.rows), len(theirs.rows))
    return shared == len(theirs.rows) == len(ours.rows)


def _names_own_option(page: ResultPage, other: ResultPage, key: str) -> bool:
    """Return whether a page's text has the option that was chosen for it, and not the other's."""
    if not isinstance(page.capture, HtmlCapture):
        return False
    text = f" {match_key(' '.join(page.capture.document.view.lines()))} "
    own, others = (
        [f" {label} " for c in it.submission.constraints if c.key == key for label in c.mentions]
        for it in (page, other)
    )
    return any(label in text for label in own) and not any(label in text for label in others)


class ConditionCheck:
    """Tests whether one condition of a query was heeded, given the query's first page."""

    def __init__(
        self,
        controls: ControlQueries,
        terms: Sequence[Term],
        constraint: Constraint,
        first: ResultPage,
    ) -> None:
        self._controls = controls
        self._constraint = constraint
        self._first = first
        self._others = constraint.without(terms)
        self._agreement = first.agreement[constraint.key]

    def run(self) -> Observation:
        """Return what the site file remembers, or what control queries show."""
        key, facts, opening = self._constraint.key, self._controls.facts, self._first.opening
        is_words = isinstance(self._constraint.value, Words)
        if opening.is_unchanged and is_words and not self._agreement.is_mostly:
            return self._observed(Sign.SAME_AS_BEFORE)
        is_everything = self._first.total.total == facts.unfiltered_records
        is_suspect = opening.is_unchanged or is_everything or key in opening.unsent
        if key in facts.heeded and not is_suspect:
            return self._observed(Sign.KNOWN_TO_HEED)
        return self._words() if is_words else self._choice()

    def _compare(
        self, terms: Sequence[Term], purpose: str, ours: ResultPage, *, exclusive: bool = False
    ) -> Comparison:
        """Send a control query, and return how its first page compares with ours."""
        with self._controls.ask(terms, purpose) as result:
            if result.first:
                is_same = _is_same_list(ours, result.first, exclusive=exclusive)
                if is_same and self._are_named_apart(ours, result.first):
                    return "named apart"
                return "same" if is_same else "other records"
            outcomes: dict[str, Comparison] = {"none": "no records", "refused": "refused"}
            return outcomes.get(result.outcome, "failed")

    def _are_named_apart(self, ours: ResultPage, theirs: ResultPage) -> bool:
        """Return whether each page names its own option of a later step. Neighbours share rows."""
        constraint, key = self._constraint, self._constraint.key
        if not constraint.step or not isinstance(constraint.value, Options):
            return False
        return _names_own_option(ours, theirs, key) and _names_own_option(theirs, ours, key)

    def _with_contrast(self) -> Comparison:
        constraint = self._constraint
        if not constraint.contrast:
            return "failed"
        terms, purpose = [*self._others, *constraint.contrast], f"if {constraint.key} is heeded"
        return self._compare(terms, purpose, self._first, exclusive=constraint.is_testable)

    def _without(self) -> Comparison:
        return self._compare(self._others, f"what {self._constraint} changes", self._first)

    def _words(self) -> Observation:
        agreement, nonsense = self._agreement, self._with_contrast()
        if nonsense == "same":
            return self._observed(
                Sign.MAY_BE_CACHED if agreement.is_complete else Sign.SAME_FOR_NONSENSE
            )
        if nonsense == "refused" and self._leads_to_next_form():
            return self._heeded("a nonsense word")
        if nonsense in _DIFFERS and agreement.is_mostly:
            return self._heeded("a nonsense word", for_good=nonsense == "no records")
        # The site may heed the box, and yet pass over this word as too short or too common.
        without = self._without()
        if without == "same" and agreement.doubtful:
            return self._observed(Sign.SAME_WITHOUT_AND_COLUMN_DISAGREES)
        if without == "same":
            return self._observed(Sign.SAME_WITHOUT)
        if nonsense == "other records" and not agreement.agreeing:
            return self._observed(Sign.ROWS_FOR_NONSENSE)
        if nonsense in _DIFFERS:
            return self._heeded("a nonsense word", for_good=nonsense == "no records")
        if without in ("other records", "no records"):
            return self._heeded("leaving it out", for_good=False)
        return self._observed(Sign.UNTESTABLE)

    def _leads_to_next_form(self) -> bool:
        return any(it.step > self._constraint.step for it in self._first.submission.constraints)

    def _choice(self) -> Observation:
        """Test an option, a checkbox or a range.

        Say no column shows `trade=export`. If the list changes when it is left out, or when
        `trade=retail` is asked in its place, the site heeds `trade`.
        """
        constraint = self._constraint
        # A date that the site cannot read also changes nothing, so an impossible one tells more.
        without = None if constraint.lacks_date_format else self._without()
        if without == "other records":
            return self._heeded("leaving it out")
        contrast = self._with_contrast()
        if contrast == "named apart":
            return self._observed(Sign.NAMED_ON_PAGE)
        # If this value leaves the list whole, no record of it can have another value.
        is_impossible = without == "same" and contrast == "other records"
        if contrast == "refused" and without is None:
            contrast = self._without()
        if contrast in _DIFFERS and (constraint.has_default or not is_impossible):
            return self._heeded("another value")
        if contrast == "same" and self._agreement.doubtful:
            return self._observed(Sign.SAME_FOR_ANY_VALUE)
        if contrast != "other records" and self._is_heeded_alone():
            return self._heeded("another value, with no other condition,")
        return self._observed(
            Sign.SAME_WITHOUT if "same" in (without, contrast) else Sign.UNTESTABLE
        )

    def _is_heeded_alone(self) -> bool:
        """Return whether it changes the site's whole list, though it may not change this one."""
        constraint, purpose = self._constraint, f"if {self._constraint.key} is heeded by itself"
        if not self._others or not constraint.contrast or isinstance(constraint.value, DateRange):
            return False
        with self._controls.ask(constraint.terms, purpose) as result:
            alone = result.first
        return alone is not None and self._compare(constraint.contrast, purpose, alone) in _DIFFERS

    def _heeded(self, change: str, *, for_good: bool = True) -> Observation:
        if for_good:
            self._controls.remember_heeded(self._constraint.key)
        return Observation(Sign.HEEDED, change, self._constraint.key)

    def _observed(self, sign: Sign) -> Observation:
        return Observation(sign, key=self._constraint.key)
