"""Tests what the parts of a division cover, with a few queries on other keys."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field

from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.keys import Oversized, SplitKey
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.identity.seen import Seen
from deepwell.sites.terms.syntax import Term

_SHARE_OF_PAGES = 0.75
_FEWEST_PAGES = 8
_MOST_PAGES = 100
# So many show a gap of one record in 400, 99 times in 100.
_MOST_RECORDS = 2000
# A key is passed over once so many of its queries in a row have found nothing.
_MOST_MISSES = 2


@dataclass
class CrossCheck:
    """Asks for records in another way. `found` are those that the split has."""

    asker: PartAsker
    found: Seen
    records: int = 0
    """How many it has met that the split has."""
    missed: list[RecordId] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)
    """Those that gave records."""
    _pages_left: float = 0

    def run(self, query: Oversized, keys: Sequence[SplitKey], pages: int) -> None:
        """Take the keys in turn until a record is missed. `pages` are those that the parts took."""
        self._pages_left = min(max(_SHARE_OF_PAGES * pages, _FEWEST_PAGES), _MOST_PAGES)
        share = 1 / query.parts_needed
        turns = deque((key, iter(key.sample_terms(query.records, share)), 0) for key in keys)
        while turns and not (self._is_enough or self.missed):
            key, terms, misses = turns.popleft()
            if not (term := next(terms, None)):
                continue
            misses = 0 if self._read(key.with_term(query.terms, term), key.name) else misses + 1
            if misses < _MOST_MISSES:
                turns.append((key, terms, misses))

    @property
    def _is_enough(self) -> bool:
        return self._pages_left <= 0 or self.records >= _MOST_RECORDS

    def _read(self, terms: Sequence[Term], key: str) -> bool:
        """Compare one query's records with those found. Return whether it had any."""
        self._pages_left -= 1
        with self.asker.control(terms, "if the parts have its records") as result:
            if not result.answer or not result.first or result.first.shows(Sign.OWN_PAGE):
                return False
            for page in result.answer.pages_until_failure():
                if any(found.contrary for found in page.agreement.values()):
                    return False
                self.missed += [own for own in page.ids if not self.found.has_like(own)]
                self.records += len(page.rows)
                self._pages_left -= page.number > 1
                if self._is_enough:
                    break
        self.keys += [key] if key not in self.keys else []
        return True
