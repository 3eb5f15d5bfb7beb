"""Finds out whether a count is all that there is, or only the most that the site gives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

from deepwell.errors import DeepwellError
from deepwell.records import Record
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.later_pages import carries_query
from deepwell.sites.engine.checks.terms import (
    narrower_queries,
    related_words_of,
    sorted_queries,
    wider_queries,
    word_of_some,
)
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.terms.syntax import Term

_MOST_WIDER_QUERIES = 3
_MOST_NARROWER_QUERIES = 2
_WRONG_ANSWERS = (Sign.ROW_DISAGREES, Sign.OTHER_QUERY, Sign.MAY_BE_SUGGESTIONS)


@dataclass
class OtherList:
    """What was read of another query's list."""

    count: int = 0
    has_others: bool = False
    """Whether it has a record that our list lacks."""
    is_sound: bool = True
    """Whether it kept its conditions and its records from page to page."""


class CapCheck:
    """Compares a list that has ended with other lists. `latest` are its last records.

    Say a search gives exactly 500 rows. If a wider search gives more, 500 is no cap. If it gives
    500 other rows, it is one. Otherwise a narrower search is asked: if that finds a row which is
    not among the 500, the list was cut.
    """

    def __init__(self, controls: ControlQueries, answer: Answer, latest: Sequence[Record]) -> None:
        tally = answer.evidence.cap_candidate
        self._controls = controls
        self._terms, self._seen, self._latest = answer.terms, answer.seen, latest
        self._constraints = answer.first.submission.constraints
        self._words = related_words_of(answer.first)
        self._count = tally.records
        self._is_usual = tally.is_usual_cap
        self._spans_sections = not tally.pages

    def run(self) -> Observation | None:
        """Return what control queries show, or None if none tells."""
        if self._controls.facts.cap == self._count:
            return self._capped("that is its known cap")
        wider = self._wider_list()
        is_exceeded = self._is_exceeded(wider.count)
        stops_there_too = wider.count == self._count and not is_exceeded
        if stops_there_too and wider.has_others:
            return self._capped("another query stops there too, with other records")
        wider_fact = self._no_cap() if is_exceeded else None
        # A site may cap its searches, and yet list everything.
        if self._controls.facts.most_records > self._count or (wider_fact and not self._is_usual):
            return wider_fact
        return self._by_parts(wider_fact, is_everything=stops_there_too or not self._constraints)

    def _wider_list(self) -> OtherList:
        """Return the first wider list that is as long as ours, or else the last that was tried."""
        wider = OtherList()
        queries = wider_queries(self._terms, self._constraints, self._words)
        # A usual cap keeps one control query for a narrower one.
        kept = 1 if self._is_usual else 0
        for query in islice(queries, _MOST_WIDER_QUERIES):
            if self._is_exceeded(wider.count) or wider.count == self._count:
                break
            if self._controls.left > kept:
                wider = self._read(query, "if the site can give more")
        return wider

    def _by_parts(
        self, wider_fact: Observation | None, *, is_everything: bool
    ) -> Observation | None:
        """Return what queries show whose records should all be in the list."""
        controls, count = self._controls, self._count
        orders = list(islice(sorted_queries(controls.site.form, self._terms), 1))
        has_broken_part = False
        for query in [*orders, *self._parts(is_everything)][:_MOST_NARROWER_QUERIES]:
            part = self._read(query, "if a part has others", stop_at_other=True)
            if not (part.is_sound or part.has_others):
                has_broken_part = True
            elif (
                self._is_exceeded(part.count) and not wider_fact
            ):  # The box takes any of its words.
                return self._no_cap()
            elif part.has_others:
                return self._capped("a narrower or reordered query finds records that it lacks")
            # A part that is as long as the whole has not been narrowed.
            elif part.count and (part.count < count or query in orders):
                controls.remember_count(controls.facts.unfiltered_records, filtered=True)
                return wider_fact or Observation(
                    Sign.NO_CAP, "a narrower query finds no other record"
                )
        if has_broken_part and not wider_fact and count % 5 == 0:
            return Observation(Sign.CAP_UNTESTABLE, number=count)
        return wider_fact

    def _parts(self, is_everything: bool) -> list[list[Term]]:
        terms, latest = self._terms, self._latest
        queries = (
            narrower_queries(self._controls.site.form, terms, latest[-1])[:1] if latest else []
        )
        text = next((constraint for constraint in self._constraints if constraint.words), None)
        if is_everything and text:
            # If this list is the whole site, the results for any other word are a part of it.
            for word in self._words[:1]:
                queries.append([*text.without(terms), replace(text.terms[0], value=word)])
        elif text and (added := word_of_some(latest)):
            longer = replace(text.terms[-1], value=f"{text.terms[-1].value} {added}")
            queries.append([*text.without(terms), *text.terms[:-1], longer])
        return queries

    def _is_exceeded(self, count: int) -> bool:
        """Return whether this count, or one that the site has given before, is above ours."""
        facts = self._controls.facts
        return max(facts.most_records, facts.unfiltered_records, count) > self._count

    def _no_cap(self) -> Observation:
        return Observation(Sign.NO_CAP, f"a wider query shows that {self._count:,} is no cap")

    def _capped(self, reason: str) -> Observation:
        self._controls.remember(cap=self._count)
        return Observation(Sign.CAPPED, reason, number=self._count)

    def _read(
        self, terms: Sequence[Term], purpose: str, *, stop_at_other: bool = False
    ) -> OtherList:
        """Read a query's list, up to one more record than ours."""
        with self._controls.ask(terms, purpose, patient=False, limit=self._count + 1) as result:
            try:
                return (
                    self._other_list(result.answer, stop_at_other) if result.answer else OtherList()
                )
            except DeepwellError:
                return OtherList()

    def _other_list(self, answer: Answer, stop_at_other: bool) -> OtherList:
        other, evidence = OtherList(), answer.evidence
        for page in answer.pages():
            in_section = evidence.tally.records
            other.count = evidence.given if self._spans_sections else max(other.count, in_section)
            if not all(map(self._seen.has_like, page.ids)):
                other.has_others = True
            other.is_sound = other.is_sound and carries_query(page)
            self._controls.remember_count(in_section, filtered=bool(evidence.conditions))
            has_seen_enough = other.has_others if stop_at_other else self._is_exceeded(other.count)
            if has_seen_enough:
                break
        if evidence.tally.has_moved or evidence.tally.is_short:
            other.is_sound = False
        if evidence.has(*_WRONG_ANSWERS):
            other.count = 0
        return other
