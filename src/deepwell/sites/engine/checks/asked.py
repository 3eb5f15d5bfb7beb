"""Finds out whether the site heeds a condition that the rows do not show."""

from collections.abc import Sequence
from typing import Literal

from deepwell.sites.completeness.findings import (
    Finding,
    condition_topic,
    contradicted,
    shown,
    unproven,
)
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.identity.record_id import RecordSet
from deepwell.sites.result_page import Opening, ResultPage
from deepwell.sites.terms.constraint import Constraint, DateRange, Words
from deepwell.sites.terms.syntax import Term

Comparison = Literal["same", "other records", "no records", "refused", "failed"]
_DIFFERS = ("other records", "no records", "refused")
_LEAVE_OUT = "Leave it out, and filter the records afterwards."


def is_same_list(ours: ResultPage, theirs: ResultPage, *, exclusive: bool = False) -> bool:
    """Return whether two first pages start one list. `exclusive` lists should share no record."""
    totals = {page.evidence.total.total for page in (ours, theirs)}
    known = RecordSet(ours.keys)
    shared = sum(map(known.has_like, theirs.keys))
    if None not in totals:
        # Equal totals and any shared record are one list, perhaps in another order.
        return len(totals) == 1 and shared > 0
    if exclusive:
        return 2 * shared > max(len(ours.keys), len(theirs.keys))
    return shared == len(theirs.keys) == len(ours.keys)


def compare(
    controls: Controls,
    terms: Sequence[Term],
    purpose: str,
    ours: ResultPage,
    *,
    exclusive: bool = False,
) -> Comparison:
    """Send a control query, and return how its first page compares with ours."""
    with controls.ask(terms, purpose) as answer:
        if answer.first:
            same = is_same_list(ours, answer.first, exclusive=exclusive)
            return "same" if same else "other records"
        outcomes: dict[str, Comparison] = {"none": "no records", "refused": "refused"}
        return outcomes.get(answer.outcome, "failed")


class ConditionCheck:
    """Settles whether one condition of a query was heeded, given the query's first page."""

    def __init__(
        self,
        controls: Controls,
        terms: Sequence[Term],
        expected: Constraint,
        first: ResultPage,
        opening: Opening,
    ) -> None:
        self._controls = controls
        self._expected = expected
        self._first = first
        self._opening = opening
        self._others = expected.without(terms)
        self._agreement = first.evidence.agreement[expected.key]
        self._topic = condition_topic(expected.key)

    def settle(self) -> Finding:
        """Return the finding, from what the site file remembers or from control queries."""
        expected, facts, opening = self._expected, self._controls.facts, self._opening
        if (
            opening.is_unchanged
            and not self._agreement.is_mostly
            and isinstance(expected.value, Words)
        ):
            message = f"The page shows the same list as before {expected} was asked."
            return contradicted("asked", self._topic, f"{message} {_LEAVE_OUT}")
        is_everything = self._first.evidence.total.total == facts.unfiltered_records
        is_suspect = opening.is_unchanged or is_everything or expected.key in opening.unsent
        if expected.key in facts.heeded and not is_suspect:
            return shown("asked", self._topic, f"the site is known to heed {expected.key}")
        return self._words() if isinstance(expected.value, Words) else self._choice()

    def _with_contrast(self) -> Comparison:
        expected = self._expected
        if not expected.contrast:
            return "failed"
        terms, purpose = [*self._others, *expected.contrast], f"if {expected.key} is heeded"
        exclusive = expected.is_testable
        return compare(self._controls, terms, purpose, self._first, exclusive=exclusive)

    def _without(self) -> Comparison:
        purpose = f"what {self._expected} changes"
        return compare(self._controls, self._others, purpose, self._first)

    def _words(self) -> Finding:
        expected, agreement = self._expected, self._agreement
        nonsense = self._with_contrast()
        if nonsense == "same":
            message = f"The site gives the same list for a nonsense word as for {expected}"
            if agreement.is_complete:
                cached = f"{message}, so it may be a stored copy. Check it in a browser."
                return unproven("asked", self._topic, cached)
            return contradicted("asked", self._topic, f"{message}. {_LEAVE_OUT}")
        if nonsense in _DIFFERS and agreement.is_mostly:
            return self._heeded("a nonsense word", for_good=nonsense == "no records")
        # The site may heed the box, and yet pass over this word as too short or too common.
        without = self._without()
        if without == "same":
            message = f"The site gives the same list with and without {expected}"
            if agreement.doubtful:
                message += f", and that column disagrees. {_LEAVE_OUT}"
                return contradicted("asked", self._topic, message)
            return self._unproven(message)
        if nonsense == "other records" and not agreement.agreeing:
            return self._unproven(f"No row shows {expected}, and a nonsense word gives rows too")
        if nonsense in _DIFFERS:
            return self._heeded("a nonsense word", for_good=nonsense == "no records")
        if without in ("other records", "no records"):
            return self._heeded("leaving it out", for_good=False)
        return self._unproven(
            f"The rows do not show {expected}, and no control query could test it"
        )

    def _choice(self) -> Finding:
        expected = self._expected
        # A date that the site cannot read also changes nothing, so an impossible one tells more.
        without = None if expected.lacks_date_format else self._without()
        if without == "other records":
            return self._heeded("leaving it out")
        contrast = self._with_contrast()
        # If this value leaves the list whole, no record of it can have another value.
        is_impossible = without == "same" and contrast == "other records"
        if contrast == "refused" and without is None:
            contrast = self._without()
        if contrast in _DIFFERS and (expected.has_default or not is_impossible):
            return self._heeded("another value")
        if contrast == "same" and self._agreement.doubtful:
            message = f"The site gives the same list for any {expected.key}, and the rows disagree."
            return contradicted("asked", self._topic, f"{message} {_LEAVE_OUT}")
        if contrast != "other records" and self._is_heeded_alone():
            return self._heeded("another value, with no other condition,")
        if "same" in (without, contrast):
            return self._unproven(f"The list is the same without {expected}, and no row shows it")
        return self._unproven(
            f"The rows do not show {expected}, and no control query could test it"
        )

    def _is_heeded_alone(self) -> bool:
        """Return whether it changes the site's whole list, though it may not change this one."""
        expected, purpose = self._expected, f"if {self._expected.key} is heeded by itself"
        if not self._others or not expected.contrast or isinstance(expected.value, DateRange):
            return False
        with self._controls.ask(expected.terms, purpose) as answer:
            alone = answer.first
        return bool(
            alone and compare(self._controls, expected.contrast, purpose, alone) in _DIFFERS
        )

    def _heeded(self, change: str, *, for_good: bool = True) -> Finding:
        key = self._expected.key
        if for_good:
            self._controls.remember_heeded(key)
        return shown("asked", self._topic, f"the site heeds {key}, since {change} changes the list")

    def _unproven(self, message: str) -> Finding:
        return unproven("asked", self._topic, f"{message}. Compare the two in a browser.")
