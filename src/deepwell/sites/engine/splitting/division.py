"""A query that is being read in parts, and whether those parts cover it."""

from dataclasses import replace
from typing import Self

from deepwell.sites.engine.splitting.keys import Oversized, SplitKey
from deepwell.sites.engine.splitting.part_run import MOST_SAMPLES, PartRun
from deepwell.sites.engine.splitting.state import DivisionState, Part
from deepwell.sites.engine.splitting.uncovered import Uncovered, keys_of
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import Row

# A register may grow while a longer list is read, and so reach its first total too soon.
_LONGEST_LIST_THAT_ENDS_EARLY = 1000
# A site that stops counting says a round number.
_ROUND_TOTAL = 50
_COUNT_MATCHES = "the count matches the site's total"


class Division:
    """`seen` counts the query's records, and `samples` are the first of them.

    It is not `is_counted` if some of its records were given before a run was resumed.
    """

    key: SplitKey

    def __init__(
        self, state: DivisionState, seen: Seen, samples: list[Row], *, is_counted: bool = True
    ) -> None:
        self.state = state
        self.seen = seen
        self.samples = samples
        self.uncovered = Uncovered(state.uncovered)
        self.must_exceed = 0
        """If the site refused it as too large, the count of a part that the site has given."""
        self._is_counted = is_counted
        self.is_first_by_key = True
        """Whether no query around it is divided by the same key."""

    @classmethod
    def of(cls, part: PartRun, share: float, seen: Seen, *, is_cut: bool) -> Self:
        """Return the division of a query that has been asked. `seen` has its samples."""
        state = DivisionState(
            part.terms,
            share,
            part.count,
            part.total_past_cap,
            is_cut,
            part.refusal,
            part.is_too_broad,
        )
        return cls(state, seen, part.samples)

    @property
    def name(self) -> str:
        return " ".join(map(str, self.state.terms)) or "The query"

    def query(self, target: float) -> Oversized:
        """Return the query for a key to divide, into parts of about `target` records."""
        state = self.state
        size = state.total or max(self.seen.count, 2 * target)
        records = [row.tested_values for row in self.samples]
        parts = max(size / target, 2)
        return Oversized(
            state.terms, state.share, records, parts, state.refusal, state.is_too_broad
        )

    def divide_by(self, key: SplitKey, parts: list[Part], *, is_first_by_key: bool) -> None:
        """Begin on a key. Its parts must have every record that is known so far."""
        self.key, self.is_first_by_key = key, is_first_by_key
        self.state.keys.append(key.name)
        self.state.pending, self.state.pages, self.state.evidence = parts, 0, Evidence()
        self.uncovered.add(keys_of(row.id) for row in self.samples)

    def add(self, row: Row) -> bool:
        """Note a row of one of its parts. Return whether no earlier part had it."""
        self.uncovered.cover(row.id)
        is_new = self.seen.add(row.id)
        if is_new and len(self.samples) < MOST_SAMPLES:
            self.samples.append(row)
        return is_new

    def stored(self) -> DivisionState:
        uncovered, searched = self.uncovered.records, self.key.searched_range
        return replace(self.state, uncovered=uncovered, searched_range=searched)

    @property
    def matches_total(self) -> bool:
        return self.seen.count == self.state.total

    @property
    def can_end_early(self) -> bool:
        """Return whether the total shows that the parts which are left have no new record."""
        total = self.state.total
        if not total or not self.matches_total or total % _ROUND_TOTAL == 0:
            return False
        # A second key only looks for the few records that the first has missed.
        is_short = total <= _LONGEST_LIST_THAT_ENDS_EARLY
        return len(self.state.keys) > 1 or (is_short and not self.uncovered.records)

    @property
    def has_grown(self) -> bool:
        """Return whether its parts had records that it did not give itself."""
        return not self._is_counted or self.seen.count > self.state.own_count

    @property
    def has_shown_cap(self) -> bool:
        """Return whether its count, which was only in doubt, has turned out to be a cap."""
        state = self.state
        was_in_doubt = state.own_count > 0 and not (state.is_cut or state.total)
        return was_in_doubt and self._is_counted and self.has_grown

    @property
    def needs_cross_check(self) -> bool:
        """Return whether nothing has shown yet if its key reaches all of its records."""
        return self.is_first_by_key and self.has_grown and not (self.matches_total or self._gap)

    @property
    def may_lack_key(self) -> bool:
        """Return whether the query may have records with no value for its key."""
        return not any(term.value for term in self.key.own_terms(self.state.terms))

    @property
    def needs_other_key(self) -> bool:
        """Return whether records have slipped between parts that were each read whole."""
        return bool(self._gap) and not self._has_failed_part

    def conclude(self, proof: str) -> None:
        """Note whether its parts cover it. `proof` is what a cross-check has shown, in words."""
        state = self.state
        if self.matches_total:
            state.evidence = Evidence.of([Observation(Sign.PARTS_COVER, _COUNT_MATCHES)])
        elif self.needs_other_key:
            gap = f"{self.name} {self._gap}."
            state.evidence.add(Observation(Sign.PARTS_LACK, gap, " or ".join(state.keys)))
        elif self.key.searched_range and self.is_first_by_key and not proof:
            state.evidence.add(Observation(Sign.RANGE_GIVEN_UP, self.key.searched_range))
        else:
            state.evidence.add(Observation(Sign.PARTS_COVER, self._coverage(proof)))

    def _coverage(self, proof: str) -> str:
        name, own_count = self.key.name, self.state.own_count
        covered = f"the parts cover {self.key.searched_range or f'every value of {name}'}"
        if proof:
            return f"{covered}, and {proof}"
        if not self.may_lack_key:
            return f"{covered} that was asked"
        if own_count:
            return f"{covered}, and have all {own_count:,} records of the undivided query"
        return f"{covered}, though records with none could not be looked for"

    @property
    def _has_failed_part(self) -> bool:
        return is_contradicted(judge(self.state.evidence))

    @property
    def _gap(self) -> str:
        """Return, in words, what shows that its parts lack some of its records. Else a blank."""
        count, total = self.seen.count, self.state.total
        if self.matches_total or not (self.state.is_cut or self.has_grown or total):
            return ""
        if total and count < total:
            return f"has {total:,} results, and its parts gave {count:,}"
        if not self.has_grown or (self._is_counted and count <= self.must_exceed):
            return "has more records than its parts gave"
        return "has records that are in no part" if self.uncovered.records else ""
