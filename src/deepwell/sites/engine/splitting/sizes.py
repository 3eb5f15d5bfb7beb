"""Works out how many records the site gives for one query."""

from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.site import SiteFacts

# A part is aimed below the limit, since records are not spread evenly.
_SHARE_OF_LIMIT = 0.75
_GROWTH = 1.5
_SMALLEST_TARGET = 20
# A larger part would save next to no requests, and a resumed run reads its last part again.
_LARGEST_TARGET = 2000
_SMALLEST_SUSPECT = 10


class SizeLimit:
    """What the parts so far show of the site's cap, or of the size at which it refuses."""

    def __init__(self, cap: int | None) -> None:
        self.cap = cap
        self.longest = 0
        """The count of the longest part that was given whole."""
        self._may_grow = True
        """Whether the site has refused nothing since it gave that part."""
        self.refuses_too_many = False
        """Whether it refuses a query for the number of its records, and so has no use for a cap."""
        self._counts_past_cap = False

    @property
    def target(self) -> float:
        """Return how many records a part should have."""
        if self.cap:
            return _SHARE_OF_LIMIT * self.cap
        wanted = self.longest * (_GROWTH if self._may_grow else _SHARE_OF_LIMIT)
        return min(max(wanted, _SMALLEST_TARGET), _LARGEST_TARGET)

    def note_complete_part(self, count: int) -> None:
        if count > self.longest:
            self.longest, self._may_grow = count, True
        if self.cap and count > self.cap:  # That was the cap of the list with no conditions.
            self.cap = None

    def note_cut_part(self, part: PartRun) -> None:
        """Note a part that the site refused or capped."""
        self._counts_past_cap |= part.total_past_cap is not None
        if part.refusal:
            self._may_grow = False
            self.refuses_too_many |= part.is_too_broad
        elif part.is_capped and not self.states_more_than_cap(part):
            self.cap = part.tally.records

    def states_more_than_cap(self, part: PartRun) -> bool:
        """Return whether a part's first pages show that it cannot be read to its end."""
        tally = part.tally
        return bool(self.cap) and tally.records < (self.cap or 0) < (tally.stated.exact or 0)

    def is_capped(self, part: PartRun) -> bool:
        is_at_cap = part.tally.records == self.cap and not self._is_counted(part)
        return part.is_capped or is_at_cap or self.states_more_than_cap(part)

    def may_be_capped(self, part: PartRun, facts: SiteFacts) -> bool:
        """Return whether a part is the longest so far, so that an unknown cap may have cut it."""
        is_longest = part.tally.records >= max(facts.most_records, _SMALLEST_SUSPECT)
        is_suspect = part.tally.may_be_cap or not self.cap
        return is_longest and is_suspect and not self._is_counted(part)

    def _is_counted(self, part: PartRun) -> bool:
        """Return whether a part matches its total, on a site that counts past its cap."""
        return self._counts_past_cap and part.tally.confirmed
