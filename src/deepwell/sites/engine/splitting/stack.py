"""The divisions that are open: the whole query, one of its parts, one of that part's, and so on."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.cross_check import CrossCheck
from deepwell.sites.engine.splitting.division import Division
from deepwell.sites.engine.splitting.planning import KeyPlanner
from deepwell.sites.engine.splitting.sizes import SizeLimit
from deepwell.sites.engine.splitting.state import DivisionState, Part
from deepwell.sites.engine.splitting.uncovered import keys_of
from deepwell.sites.evidence.facts import Judged, Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.model import Row

log = logging.getLogger(__name__)


class DivisionStack:
    """Says which part is next, and closes each division once its parts are shown to cover it."""

    def __init__(self, whole: Division, asker: PartAsker, sizes: SizeLimit, page_text: str) -> None:
        self.whole = whole
        self._asker, self._sizes = asker, sizes
        self._planner = KeyPlanner(asker, page_text)
        self._open: list[Division] = []

    def __iter__(self) -> Iterator[Division]:
        """Yield the open divisions, the outermost first."""
        return iter(self._open)

    @property
    def innermost(self) -> Division:
        return self._open[-1]

    @property
    def first_by_key(self) -> Division:
        """Return the outermost division by the key that the innermost has."""
        return next(division for division in reversed(self._open) if division.is_first_by_key)

    def open(self, division: Division) -> bool:
        """Divide a query, whose parts then come next. Return False if no key can."""
        is_divided = self._choose_key(division, self._open)
        if is_divided:
            self._open.append(division)
        return is_divided

    def reopen(self, inner: Sequence[DivisionState]) -> None:
        """Open the whole query, and the `inner` divisions that an earlier run left in it."""
        others = (Division(replace(one, total=None), Seen(), [], is_counted=False) for one in inner)
        for division in [self.whole, *others]:
            name, query = division.state.keys[-1], division.query(self._sizes.target)
            in_use = next((one.key for one in self._open if one.key.name == name), None)
            division.key = in_use or self._planner.named(name, query)
            division.key.searched_range = division.state.searched_range
            division.is_first_by_key = not in_use
            self._open.append(division)

    def add_row(self, row: Row) -> bool:
        """Note a row of the present part. Return whether it is new to the whole query."""
        for inner in self._open[1:]:
            inner.add(row)
        return self.whole.add(row)

    def next_part(self) -> Part | None:
        """Return the part to ask, or None at the end. It stays pending until it has been read."""
        while self._open:
            division = self.innermost
            if any(one.can_end_early for one in self._open):
                self._close("")
            elif division.key.is_redundant(division.state.terms):
                self._open.pop()
            elif part := division.key.next_part(division.state.pending):
                return part
            else:
                self._end_key(division)
        return None

    def _choose_key(self, division: Division, around: Sequence[Division]) -> bool:
        """Divide a query by the best key that has not been tried. Return False if none is left."""
        state, query = division.state, division.query(self._sizes.target)
        in_use = [one.key for one in around]
        spent = {*state.keys, *(name for one in around for name in one.state.keys[:-1])}
        keys = [key for key in self._planner.ranked(query, in_use, spent) if key.can_divide(query)]
        # Any other refusal is seldom about the size, so it is not worth a trial of every key.
        for key in keys[:1] if state.refusal and not state.is_cut and not around else keys:
            usable = key if key in in_use else self._planner.tested(key, query)
            if usable:
                log.info("Dividing %s by %s.", division.name, key.name)
                division.divide_by(usable, usable.divide(query), is_first_by_key=key not in in_use)
                return True
        return False

    def _end_key(self, division: Division) -> None:
        """Go on after a division's last part: with further parts, another key, or its verdict."""
        state, query = division.state, division.query(self._sizes.target)
        state.pending = self._take_suspects(division) or division.key.late_parts(query)
        if state.pending:
            return
        is_refused_part = state.refusal and division is not self.whole
        if is_refused_part and division.has_grown and division.key.has_taken_wider(state.terms):
            self._sizes.refuses_too_many = state.is_too_broad = True
        if state.is_too_broad:
            division.must_exceed = self._sizes.longest
        if division.has_shown_cap:
            self._sizes.cap = state.own_count
        proof = self._cross_check(division) if division.needs_cross_check else ""
        if not (division.needs_other_key and self._choose_key(division, self._open[:-1])):
            self._close(proof)

    def _take_suspects(self, division: Division) -> list[Part]:
        """Empty the list of suspects. Return the longest, which are to be read and divided."""
        suspects, division.state.suspects = division.state.suspects, []
        if division.matches_total or self._sizes.refuses_too_many:
            return []
        counts = (self._asker.site.facts.most_records, self._sizes.cap)
        return [part for part in suspects if part.suspect_count in counts]

    def _cross_check(self, division: Division) -> str:
        """Look for records that the parts lack. Return in words what was checked, or a blank."""
        query = division.query(self._sizes.target)
        tried = {name for one in self._open for name in one.state.keys}
        check = CrossCheck(self._asker, self.whole.seen, division.state.pages, division.seen.count)
        check.run(query, self._planner.for_cross_check(query, tried), self._sizes.target)
        division.uncovered.add(map(keys_of, check.missed))
        is_untested = check.was_refused and not (check.keys or division.state.own_count)
        if is_untested and division.may_lack_key:
            division.state.evidence.add(Observation(Sign.PARTS_UNTESTED, key=division.key.name))
        if not check.keys:
            return ""
        return f"{check.records:,} records asked for by {' and '.join(check.keys)} are among them"

    def _close(self, proof: str) -> None:
        """Pass what speaks against the innermost division on to the one around it."""
        division = self._open.pop()
        division.conclude(proof)
        if self._open:
            against = (found for found in judge(division.state.evidence) if found.status != "shown")
            self.innermost.state.evidence.add(*map(Judged, against))
