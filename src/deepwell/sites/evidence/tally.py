"""Counts the records that were read, and compares them with the site's own total."""

import re
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from deepwell.language import counting

_ROUGH_MARGIN = 0.1
# A list may change by this share, and two more records, while the pages are read.
MOST_CHANGE = 0.1
_SMALLEST_CAP = 5
_SMALLEST_USUAL_CAP = 20
_LEAST_CAP_WITHIN_A_PAGE = 50


@dataclass(frozen=True)
class ReportedTotal:
    """The total, page count and cap notice that a page states."""

    totals: tuple[int, ...] = ()
    """The numbers that could be the total, the likeliest first."""
    rough: bool = False
    """Whether the site says "about"."""
    pages: int | None = None
    cap_notice: str | None = None
    first: int | None = None
    last: int | None = None
    """The numbers of the page's first and last record, as in "21-40 of 95"."""
    hint: int | None = None
    """A bare count such as "95 firms", which may be of something else."""
    smaller: int | None = None
    """A plain total that is below the number of records on the page."""
    wording: str = field(default="", compare=False)
    """The words around `number`."""
    limits: tuple[int, ...] = ()
    """The numbers in what the form's page says about a cap."""

    @property
    def total(self) -> int | None:
        return self.totals[0] if self.totals else None

    @property
    def exact(self) -> int | None:
        """Return the total, unless it is an estimate."""
        return None if self.rough else self.total

    @property
    def number(self) -> int | None:
        """Return the count that is likeliest to be the total, however unsure that is."""
        return self.total or self.hint or self.smaller

    def without_number(self) -> Self:
        """Return what is left if `number` counts something else."""
        return replace(self, totals=(), rough=False, hint=None, smaller=None, wording="")

    def with_hint_as_total(self) -> Self:
        """Return the same with its bare count, if it has one, as an exact total."""
        return replace(self, totals=(self.hint,), hint=None) if self.hint else self


@dataclass(frozen=True)
class Repeats:
    """The records of a page that earlier pages had."""

    count: int = 0
    place: Literal["pinned", "extra", "edge", "scattered"] = "scattered"
    """`pinned` ones stand where they stood on page 1, and `edge` ones ended the page before.
    `extra` ones did too, and make the page longer by their number."""


@dataclass
class Tally:
    """The records and pages read so far, and what the site says of their number.

    The field names are keys of the resume file.
    """

    records: int = 0
    pages: int = 0
    stated: ReportedTotal = field(default_factory=ReportedTotal)
    """As on the first page, unless that gave an estimate."""
    latest_total: int | None = None
    repeats: int = 0
    """Records left out because an earlier page had them. Pinned ones are not counted."""
    overlapping_pages: int = 0
    """Pages that start with the records that ended the page before."""
    shuffled_pages: int = 0
    """Pages that repeat records in any other way."""
    longer_pages: int = 0
    """Pages whose repeats are `extra`."""
    page_size: int = 0
    last_page_size: int = 0
    replaced_pages: int = 0
    """Pages that took the place of the one before, and did not add to it."""

    def add_page(
        self, stated: ReportedTotal, records: int, repeats: Repeats, *, appends: bool = False
    ) -> None:
        """Count the next page's new and repeated records, and take in the total that it states."""
        self._take_total(stated, records + repeats.count)
        if self.pages and not appends:
            self.replaced_pages += 1
        self.pages += 1
        self.records += records
        self.page_size = self.page_size or records
        if records or repeats.count:  # An empty page does not show that the list has ended.
            self.last_page_size = records + repeats.count
        if repeats.count:
            self._take_repeats(repeats)

    def _take_total(self, stated: ReportedTotal, shown: int) -> None:
        # An estimate gets better from page to page, and may end as a count.
        is_better = self.stated.rough and stated.totals
        # A total that turns out to be a floor is only an estimate from then on.
        is_floor = stated.rough and stated.totals == self.stated.totals
        kept = stated if is_better or is_floor or not self.pages else self.stated
        is_restated = stated.total == self.stated.total and stated.total != shown
        if self.pages == 1 and self.confirmed and not is_restated:
            # More came, so the number was that of the first page alone.
            kept = ReportedTotal(pages=kept.pages)
        if self.pages and stated.hint and stated.hint != kept.hint:
            kept = replace(kept, hint=None)  # A total stays from page to page.
        notice = self.stated.cap_notice
        # That there are more is no news on a page that has a next one.
        if notice and counting.MORE.search(notice) and not re.search(r"\d", notice):
            notice = None
        self.stated = replace(kept, cap_notice=notice or stated.cap_notice, first=None, last=None)
        self.latest_total = stated.total

    def _take_repeats(self, repeats: Repeats) -> None:
        if repeats.place == "extra":
            self.longer_pages += 1
        elif repeats.place == "edge":
            self.repeats += repeats.count
            self.overlapping_pages += 1
        elif repeats.place == "scattered":
            self.repeats += repeats.count
            self.shuffled_pages += 1

    @property
    def confirmed(self) -> bool:
        """Return whether the count is the exact total that the site states."""
        return self.records in self.stated.totals and not self.stated.rough

    @property
    def matches_a_count(self) -> bool:
        """Return whether the count is the first or latest total, or one such as "95 firms"."""
        latest = None if self.stated.exact is None else self.latest_total
        return self.confirmed or self.records in (latest, self.stated.hint)

    @property
    def expects_more(self) -> bool:
        """Return whether the site's total or page count has not been reached."""
        stated = self.stated
        if stated.total is None:
            return bool(stated.pages and self.pages < stated.pages)
        least = stated.total * (1 - _ROUGH_MARGIN) if stated.rough else stated.total
        return not self.confirmed and self.records < least

    @property
    def ends_full(self) -> bool:
        """Return whether the latest page, or the latest load of a growing list, was full."""
        if self.replaced_pages:
            return self.last_page_size >= self.page_size
        return self.page_size > 0 and self.records % self.page_size == 0

    @property
    def _ends_short(self) -> bool:
        """Return whether the last page is shorter than the first. Scrolling may just stall."""
        return self.replaced_pages > 0 and not self.ends_full

    @property
    def is_usual_cap(self) -> bool:
        """Return whether sites often stop at this count."""
        count = self.records
        if count in self.stated.limits:
            return True
        if count < _SMALLEST_USUAL_CAP:
            return False
        is_power_of_two = count >= 64 and _is_power_of_two(count)
        if self.matches_a_count:
            return count % 25 == 0 or is_power_of_two
        is_near_round = count >= 99 and (count % 100 in (1, 99) or _is_power_of_two(count + 1))
        if self._ends_short:
            return count % 25 == 0 or is_near_round
        return count % 25 == 0 or count % 10 == 0 or is_near_round or is_power_of_two

    @property
    def needs_proof_of_no_cap(self) -> bool:
        """Return whether the count stays unproven unless something shows that it is no cap."""
        if self.records in self.stated.limits:
            return True
        # A small cap is a whole number of pages.
        if self._ends_short and self.records < _LEAST_CAP_WITHIN_A_PAGE:
            return False
        # Only a limit on pages ends at a count such as 225, and its last page is full.
        is_shown_to_end = self._ends_short or self.matches_a_count
        if is_shown_to_end and self.records % 25 == 0 and not _is_chosen_number(self.records):
            return False
        return self.is_usual_cap

    @property
    def may_be_cap(self) -> bool:
        """Return whether the count is worth a control query, to see if the site can give more."""
        count = self.records
        if self.matches_a_count:
            return self.is_usual_cap or count % 10 == 0 or count % 100 == 99
        is_open = count % 5 == 0 or not self._ends_short
        return self.is_usual_cap or (count >= _SMALLEST_CAP and is_open)

    @property
    def is_short(self) -> bool:
        """Return whether a list that ends here has fewer records than the site says."""
        return self.expects_more or self.is_at_notice or self.is_below_hint

    @property
    def is_below_hint(self) -> bool:
        """Return whether it stops at a round number, short of a count such as "95 firms"."""
        return self.records < (self.stated.hint or 0) and self.records % 5 == 0

    @property
    def is_at_notice(self) -> bool:
        """Return whether the list stops at a stated cap. Help text may name one on every page."""
        notice = self.stated.cap_notice
        if not notice:
            return False
        if counting.WITHHELD.search(notice):
            return True
        if self.confirmed and (self.records % 5 or " of " in notice):
            return False
        digits = re.sub(r"(?<=\d)[,. ](?=\d{3})", "", notice)
        numbers = [int(word) for word in re.findall(r"\d{1,9}", digits)]
        if not numbers or self.records in numbers:
            return True
        return not self.confirmed and self.records % 50 == 0

    @property
    def has_steady_total(self) -> bool:
        """Return whether the latest page states the same total as the first."""
        return self.stated.total is not None and self.stated.total == self.latest_total

    @property
    def total_fell(self) -> bool:
        latest = self.latest_total
        return bool(self.stated.exact) and latest is not None and latest < min(self.stated.totals)

    @property
    def total_jumped(self) -> bool:
        """Return whether a later page states a far larger total, as another list would."""
        total, latest = self.stated.exact, self.latest_total
        if not total or not latest or latest in self.stated.totals:
            return False
        return latest > total * (1 + MOST_CHANGE) + 2

    @property
    def order_shifts(self) -> bool:
        """Return whether repeats between pages may have taken other records' places."""
        # Once the list has grown, a new record may make up the first total for one that slipped.
        has_grown = self.shuffled_pages and (self.latest_total or 0) > self.records
        if self.matches_a_count and not has_grown:
            return False
        # Some sites start every page with the record that ended the one before.
        by_design = self.pages > 2 and self.overlapping_pages + self.longer_pages == self.pages - 1
        return bool(self.shuffled_pages or (self.overlapping_pages and not by_design))

    @property
    def has_moved(self) -> bool:
        return self.total_fell or self.order_shifts

    @property
    def has_surplus(self) -> bool:
        """Return whether more records were read than the site counts."""
        total = self.stated.total or self.stated.smaller
        if not total or self.stated.rough or self.records <= total:
            return False
        return not (self.matches_a_count or self.total_jumped)


def _is_chosen_number(number: int) -> bool:
    """Return True for a number that a person would pick as a limit, such as 75, 300 or 2,500."""
    digits = str(number).rstrip("0")
    return len(digits) == 1 or digits in ("15", "25", "75") or number % 100 == 0


def _is_power_of_two(number: int) -> bool:
    return number.bit_count() == 1
