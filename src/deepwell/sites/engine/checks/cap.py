"""Finds out whether a count is all that there is, or only the most that the site gives."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from deepwell.errors import DeepwellError
from deepwell.records import Record
from deepwell.sites.completeness.findings import CAP, Finding, contradicted, shown, unproven
from deepwell.sites.engine.checks.runner import Controls
from deepwell.sites.engine.checks.terms import (
    narrower_queries,
    sorted_queries,
    wider_queries,
    word_of_some,
)
from deepwell.sites.evidence.tally import PAST_A_CAP, Counts
from deepwell.sites.identity.record_id import RecordSet
from deepwell.sites.terms.constraint import Constraint, Words
from deepwell.sites.terms.syntax import Term

_MOST_WIDER_QUERIES = 3
_MOST_NARROWER_QUERIES = 2


class CapCheck:
    """Compares a list that has ended with other lists of the same site."""

    def __init__(
        self, controls: Controls, counts: Counts, records: RecordSet, *, spans_sections: bool
    ) -> None:
        self._spans_sections = spans_sections
        self._controls = controls
        self._count = counts.records
        self._is_usual = counts.is_usual_cap
        self._records = records
        self._has_broken_part = False

    def settle(
        self,
        terms: Sequence[Term],
        constraints: Sequence[Constraint],
        words: Sequence[str],
        latest: Sequence[Record],
    ) -> Finding | None:
        """Return the finding, or None if no query tells. `latest` are the list's last records."""
        controls, count = self._controls, self._count
        if controls.facts.cap == count:
            return self._capped("that is its known cap")
        is_everything = not constraints
        theirs = 0
        for query in islice(wider_queries(terms, constraints, words), _MOST_WIDER_QUERIES):
            # A usual cap keeps one control query for a narrower one.
            if self._gives_more(theirs) or controls.budget - controls.sent <= self._is_usual:
                break
            theirs, has_others = self._read(query, "if the site can give more")
            if is_everything := theirs == count and not self._gives_more(theirs):
                if has_others:
                    return self._capped("another query stops there too, with other records")
                break
        found = None
        if self._gives_more(theirs):
            found = shown("whole", CAP, f"a wider query shows that {count:,} is no cap")
        # A site may cap its searches, and yet list everything.
        if controls.facts.most_records > count or (found and not self._is_usual):
            return found
        orders = list(islice(sorted_queries(controls.site.form, terms), 1))
        parts = [*orders, *self._parts(terms, constraints, words, latest, is_everything)]
        for query in () if self._records.is_full else parts[:_MOST_NARROWER_QUERIES]:
            theirs, has_others = self._read(query, "if a part has others", stop_at_other=True)
            if self._gives_more(theirs) and not found:  # The box takes any of its words.
                return shown("whole", CAP, f"a wider query shows that {count:,} is no cap")
            if has_others:
                return self._capped("a narrower or reordered query finds records that it lacks")
            # A part that is as long as the whole has not been narrowed.
            if theirs and (theirs < count or query in orders):
                controls.remember_count(controls.facts.unfiltered_records, filtered=True)
                return found or shown("whole", CAP, "a narrower query finds no other record")
        if self._has_broken_part and not found and count % 5 == 0:
            message = f"Exactly {count:,} results came, and a narrower query cannot be read whole"
            return unproven("whole", CAP, f"{message} to show if that is a cap. {PAST_A_CAP}")
        return found

    def _gives_more(self, count: int) -> bool:
        facts = self._controls.facts
        return max(facts.most_records, facts.unfiltered_records, count) > self._count

    def _parts(
        self,
        terms: Sequence[Term],
        constraints: Sequence[Constraint],
        words: Sequence[str],
        latest: Sequence[Record],
        is_everything: bool,
    ) -> list[list[Term]]:
        """Return queries whose records should all be in the list."""
        queries = (
            narrower_queries(self._controls.site.form, terms, latest[-1])[:1] if latest else []
        )
        text = next((each for each in constraints if isinstance(each.value, Words)), None)
        if is_everything and text:
            # If this list is the whole site, the results for any other word are a part of it.
            queries += ([*text.without(terms), replace(text.terms[0], value=w)] for w in words[:1])
        elif text and (word := word_of_some(latest)):
            added = replace(text.terms[-1], value=f"{text.terms[-1].value} {word}")
            queries.append([*text.without(terms), *text.terms[:-1], added])
        return queries

    def _capped(self, reason: str) -> Finding:
        self._controls.remember(cap=self._count)
        return contradicted(
            "whole",
            CAP,
            f"The list stops at {self._count:,} results, and {reason}. {PAST_A_CAP} If it has a "
            "next page, pick that control in `deepwell studio`.",
        )

    def _read(
        self, terms: Sequence[Term], purpose: str, *, stop_at_other: bool = False
    ) -> tuple[int, bool]:
        """Return how many records a query gives, up to one more than ours, and if any is new."""
        count, has_others, is_narrowed = 0, False, True
        with self._controls.ask(terms, purpose, patient=False, limit=self._count + 1) as answer:
            try:
                for page in answer.pages():
                    in_section = answer.evidence.counts.records
                    count = (
                        count + len(page.rows) if self._spans_sections else max(count, in_section)
                    )
                    known = self._records.is_full or all(map(self._records.has_like, page.keys))
                    has_others |= not known
                    agreements = page.evidence.agreement.values()
                    is_narrowed &= page.carries_query or all(a.is_complete for a in agreements)
                    filtered = bool(answer.driver.trace.constraints)
                    self._controls.remember_count(in_section, filtered=filtered)
                    if has_others if stop_at_other else self._gives_more(count):
                        break
            except DeepwellError:
                return 0, False
        # A part that lost its own condition on the way, or some records, shows nothing.
        counts = answer.evidence.counts
        is_narrowed &= not (counts.movement() or counts.missing_records())
        if stop_at_other and not has_others and not is_narrowed:
            self._has_broken_part = True
            return 0, False
        if any(each.claim == "asked" for each in answer.evidence.findings.values()):
            return 0, has_others
        return count, has_others
