"""Finds the date format of a box that shows none."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from deepwell.sites.completeness.findings import Finding, condition_topic, unproven
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.terms.constraint import Constraint, DateRange
from deepwell.sites.terms.contrasts import FAR_FUTURE, FAR_PAST
from deepwell.sites.terms.syntax import Term
from deepwell.values.date_formats import ISO_FORMAT, hinted_format

_FORMATS = ("{d}/{m}/{Y}", "{m}/{d}/{Y}", "{d}.{m}.{Y}", "{d}-{m}-{Y}")
# A short span that no site refuses as too wide, and whose days cannot be months.
_FORTNIGHT = ("2020-01-14", "2020-01-28")


class DateFormatSearch:
    """Tries formats on one condition. Each method remembers the one that works."""

    def __init__(self, controls: Controls, terms: Sequence[Term], expected: Constraint) -> None:
        self._controls = controls
        self._expected = expected
        self._others = expected.without(terms)

    def after_ignored(self) -> bool:
        """Return whether a format was found in which an impossible date gives no records."""
        if found := self._find(self._expected.contrast, ("none",), _FORMATS):
            self._controls.remember_heeded(self._expected.key)
        return found

    def after_refusal(self, message: str) -> bool:
        """Return whether a format was found that the site takes. Its message may name one."""
        formats = dict.fromkeys(filter(None, [hinted_format(message), *_FORMATS]))
        return self._find(self._expected.between(*_FORTNIGHT), ("none", "records"), list(formats))

    def after_no_results(self) -> bool | Finding:
        """Return whether another format is needed and was found, or a finding if none works."""
        expected = self._expected
        if self._others:
            with self._controls.ask(self._others, "if the dates matter") as answer:
                if answer.outcome == "none":
                    return False
        days = expected.value
        if isinstance(days, DateRange) and days.low and days.low == days.high:
            # One day cannot be widened. If it has no records in any format, it has none.
            outcomes = {each: self._outcome(expected.terms, each) for each in _FORMATS[:3]}
            working = [each for each, outcome in outcomes.items() if outcome == "records"]
            if not working and "failed" not in outcomes.values():
                return False
            if working and days.low.day > 12:
                self.remember(working[0])
                return True
        else:
            wide = expected.between(FAR_PAST, FAR_FUTURE)
            if self._outcome(wide, ISO_FORMAT) in ("records", "refused"):
                return False
            if self._find(wide, ("records",), _FORMATS):
                return True
        return unproven(
            "asked",
            condition_topic(expected.key),
            f"The box for {expected.key} shows no date format, and the site may not have read "
            f"{expected}. Write {expected.terms[0].key}==DATE to send a date as it is typed.",
        )

    def remember(self, template: str) -> None:
        formats = self._controls.facts.date_formats | {self._expected.key: template}
        self._controls.remember(date_formats=formats)

    def _find(self, probe: Sequence[Term], wanted: Collection[str], formats: Sequence[str]) -> bool:
        # The search is made once for a site, and leaves the other control queries their share.
        self._controls.budget += len(formats) - 1
        # One site writes its dates in one way.
        known = [each for each in self._controls.facts.date_formats.values() if each in formats]
        for template in dict.fromkeys([*known, *formats]):
            if self._outcome(probe, template) in wanted:
                self.remember(template)
                return True
        return False

    def _outcome(self, probe: Sequence[Term], template: str) -> str:
        terms = [*self._others, *(replace(term, date_format=template) for term in probe)]
        with self._controls.ask(terms, f"if {self._expected.key} takes {template}") as answer:
            return answer.outcome
