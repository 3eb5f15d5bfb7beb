"""Finds the date format of a box that shows none."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date
from typing import Literal

from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.terms.constraint import Constraint, DateRange
from deepwell.sites.terms.contrasts import FAR_FUTURE, FAR_PAST
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.widening import DAY
from deepwell.values.date_formats import ISO_FORMAT, hinted_format

_FORMATS = ("{d}/{m}/{Y}", "{m}/{d}/{Y}", "{d}.{m}.{Y}", "{d}-{m}-{Y}")
# A short span that no site refuses as too wide, and whose days cannot be months.
_FORTNIGHT = ("2020-01-14", "2020-01-28")

DateSearchOutcome = Literal["format is right", "other format found", "unknown"]


class DateFormatSearch:
    """Tries formats on one condition. Each method remembers the one that works."""

    def __init__(
        self, controls: ControlQueries, terms: Sequence[Term], constraint: Constraint
    ) -> None:
        self._controls = controls
        self.constraint = constraint
        self._others = constraint.without(terms)

    def after_ignored(self) -> bool:
        """Return whether a format was found in which an impossible date gives no records."""
        if found := self._find(self.constraint.contrast, ("none",), _FORMATS):
            self._controls.remember_heeded(self.constraint.key)
        return found

    def after_refusal(self, message: str) -> bool:
        """Return whether a format was found that the site takes. Its message may name one."""
        formats = dict.fromkeys(filter(None, [hinted_format(message), *_FORMATS]))
        return self._find(self.constraint.between(*_FORTNIGHT), ("none", "records"), list(formats))

    def after_no_results(self) -> DateSearchOutcome:
        """Return whether the answer's lack of records was due to the date's format."""
        constraint = self.constraint
        if self._others:
            with self._controls.ask(self._others, "if the dates matter") as result:
                if result.outcome == "none":
                    return "format is right"
        days = constraint.value
        if isinstance(days, DateRange) and days.low and days.low == days.high:
            return self._for_one_day(days.low)
        wide = constraint.between(FAR_PAST, FAR_FUTURE)
        if self._outcome(wide, ISO_FORMAT) in ("records", "refused"):
            return "format is right"
        return "other format found" if self._find(wide, ("records",), _FORMATS) else "unknown"

    def _for_one_day(self, day: date) -> DateSearchOutcome:
        """A day that has no records in any format has none."""
        terms = self.constraint.terms
        if self.constraint.has_day_ends:
            # The site may leave out the ends of a range, and then find nothing in any format.
            terms = self.constraint.between(str(day - DAY), str(day + DAY))
            if self._outcome(terms, ISO_FORMAT) == "records":
                return "format is right"
        outcomes = {template: self._outcome(terms, template) for template in _FORMATS[:3]}
        working = [template for template, outcome in outcomes.items() if outcome == "records"]
        if not working and "failed" not in outcomes.values():
            return "format is right"
        if working and day.day > 12:
            self.remember(working[0])
            return "other format found"
        return "unknown"

    def remember(self, template: str) -> None:
        formats = self._controls.facts.date_formats | {self.constraint.key: template}
        self._controls.remember(date_formats=formats)

    def _find(self, probe: Sequence[Term], wanted: Collection[str], formats: Sequence[str]) -> bool:
        # The search is made once for a site, and leaves the other control queries their share.
        self._controls.budget += len(formats) - 1
        # One site writes its dates in one way.
        known = [
            template
            for template in self._controls.facts.date_formats.values()
            if template in formats
        ]
        for template in dict.fromkeys([*known, *formats]):
            if self._outcome(probe, template) in wanted:
                self.remember(template)
                return True
        return False

    def _outcome(self, probe: Sequence[Term], template: str) -> str:
        terms = [*self._others, *(replace(term, date_format=template) for term in probe)]
        with self._controls.ask(terms, f"if {self.constraint.key} takes {template}") as result:
            return result.outcome
