"""Tests what the parts of a division cover, with a few queries on other keys."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from deepwell.records import Record
from deepwell.sites.engine.checks.control_queries import ControlResult
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.keys import Oversized, SplitKey, WordKey
from deepwell.sites.engine.splitting.state import Part
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.identity.record_id import RecordId
from deepwell.sites.identity.seen import Seen

_SHARE_OF_PARTS = 2 / 3
_FEWEST_PAGES, _MOST_PAGES = 8, 100
# The most show a gap of one record in 400, 99 times in 100.
_FEWEST_RECORDS, _MOST_RECORDS = 100, 2000


@dataclass
class _Sampling:
    """The queries that are left on one key."""

    key: SplitKey
    pending: list[Part] = field(default_factory=list)
    misses: int = 0
    """How many in a row have brought at most the record that they were made from."""


class CrossCheck:
    """Starts to divide a query by other keys, and looks each record up among those `found`.

    The division that it tests took `pages`, and gave `count` records.
    """

    def __init__(self, asker: PartAsker, found: Seen, pages: int, count: int) -> None:
        self.records = 0
        """How many it has looked up."""
        self.missed: list[RecordId] = []
        self.keys: list[str] = []
        """Those that brought records."""
        self.was_refused = False
        self._asker, self._found = asker, found
        self._pages_left = min(max(_SHARE_OF_PARTS * pages, _FEWEST_PAGES), _MOST_PAGES)
        self._records_wanted = min(max(_SHARE_OF_PARTS * count, _FEWEST_RECORDS), _MOST_RECORDS)

    def run(self, query: Oversized, keys: Sequence[SplitKey], target: float) -> None:
        """Take the keys in turn, for parts of about `target` records, until a record is missed."""
        query = replace(query, refusal="", is_too_broad=False)
        turns = deque(_Sampling(key, key.divide(query)) for key in keys if key.can_divide(query))
        while turns and not (self._is_enough or self.missed):
            sampling = turns.popleft()
            part = sampling.key.next_part(sampling.pending)
            if part and sampling.misses < sampling.key.most_misses:
                self._ask(sampling.pending.pop(0), sampling, target)
                turns.append(sampling)

    @property
    def _is_enough(self) -> bool:
        return self._pages_left <= 0 or self.records >= self._records_wanted

    def _ask(self, part: Part, sampling: _Sampling, target: float) -> None:
        key = sampling.key
        with self._asker.control(part.terms, "if the parts have its records") as result:
            records = self._look_up(result)
        sampling.misses = 0 if len(records) > 1 else sampling.misses + 1
        if len(records) > 1 and key.name not in self.keys:
            self.keys.append(key.name)
        if not result.message or self._asker.no_results.is_wording(result.message, part.terms):
            key.note_complete_part(part.terms, records, target / max(len(records), 1))
            return
        # A box for references refuses a word for its format, and could never have been a test.
        self.was_refused |= not isinstance(key, WordKey)
        refused = Oversized(part.terms, 0, (), 2, result.message, is_too_broad=False)
        if key.can_divide(refused):
            sampling.pending[:0] = key.divide(refused)

    def _look_up(self, result: ControlResult) -> list[Record]:
        """Return the records of a query that were looked up."""
        records: list[Record] = []
        if not result.answer or not result.first or result.first.shows(Sign.OWN_PAGE):
            return records
        for page in result.answer.pages_until_failure():
            if any(found.contrary for found in page.agreement.values()):
                break
            self.missed += [own for own in page.ids if not self._found.has_like(own)]
            records += page.cells
            self.records += len(page.rows)
            self._pages_left -= 1
            if self._is_enough:
                break
        return records
