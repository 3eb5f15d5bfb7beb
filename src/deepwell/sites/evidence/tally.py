"""Counts the records that were read, and compares them with the site's own total."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel

from deepwell.language import counting
from deepwell.sites.routes.reading.totals import ReportedTotal

PAST_A_CAP = "If the site caps its results, add --split KEY with a date, number or option key."
_ROUGH_MARGIN = 0.1
# A total may grow by this share, and two more records, while the pages are read.
_MOST_GROWTH = 0.1
_SMALLEST_CAP = 5
_SMALLEST_USUAL_CAP = 20
_LEAST_CAP_WITHIN_A_PAGE = 50


@dataclass(frozen=True)
class Repeats:
    """The records of a page that earlier pages had."""

    count: int = 0
    place: Literal["pinned", "extra", "edge", "scattered"] = "scattered"
    """`pinned` ones stand where they stood on page 1, and `edge` ones ended the page before.
    `extra` ones did too, and make the page longer by their number."""


class Counts(BaseModel):
    """The records and pages read so far, and what the site says of their number."""

    records: int = 0
    pages: int = 0
    stated: ReportedTotal = ReportedTotal()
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
        # An estimate gets better from page to page, and may end as a count.
        is_better = self.stated.rough and stated.totals
        first = stated if is_better or not self.pages else self.stated
        if self.pages == 1 and self.confirmed:
            # More came, so the number was that of the first page alone.
            first = ReportedTotal(pages=first.pages, cap_notice=first.cap_notice)
        earlier = self.stated.cap_notice
        # That there are more is no news on a page that has a next one.
        is_passing = earlier and counting.MORE.search(earlier) and not re.search(r"\d", earlier)
        notice = (None if is_passing else earlier) or stated.cap_notice
        self.stated = replace(first, cap_notice=notice, first=None, last=None)
        self.latest_total = stated.total
        self.replaced_pages += bool(self.pages and not appends)
        self.pages += 1
        self.records += records
        self.page_size = self.page_size or records
        self.last_page_size = records + repeats.count
        self.longer_pages += bool(repeats.count and repeats.place == "extra")
        if repeats.count and repeats.place in ("edge", "scattered"):
            self.repeats += repeats.count
            self.overlapping_pages += repeats.place == "edge"
            self.shuffled_pages += repeats.place == "scattered"

    @property
    def confirmed(self) -> bool:
        """Return whether the count is the exact total that the site states."""
        return self.records in self.stated.totals and not self.stated.rough

    @property
    def matches_a_count(self) -> bool:
        """Return whether the count is the first or latest total, or one such as "95 firms"."""
        latest = None if self.stated.rough or not self.stated.totals else self.latest_total
        return self.confirmed or self.records in (latest, self.stated.hint)

    @property
    def expects_more(self) -> bool:
        """Return whether the site's total or page count has not been reached."""
        stated = self.stated
        if stated.total is None:
            return bool(stated.pages and self.pages < stated.pages)
        least = stated.total * (1 - _ROUGH_MARGIN * stated.rough)
        return not self.confirmed and self.records < least

    @property
    def is_usual_cap(self) -> bool:
        """Return whether sites often stop at this count."""
        count = self.records
        if count in self.stated.limits:
            return True
        near_round = count >= 99 and (count % 100 in (1, 99) or count & (count + 1) == 0)
        is_round = count % 25 == 0 or (count >= 64 and count & (count - 1) == 0)
        if not self.matches_a_count and self._ends_short:
            is_round = near_round or count % 25 == 0
        elif not self.matches_a_count:
            is_round |= count % 10 == 0 or near_round
        return count >= _SMALLEST_USUAL_CAP and is_round

    @property
    def needs_proof_of_no_cap(self) -> bool:
        """Return whether the count is in doubt if no control query tells. Small caps fill pages."""
        is_odd = self.records < _LEAST_CAP_WITHIN_A_PAGE and self._ends_short
        is_told = self.records in self.stated.limits
        return self.is_usual_cap and (is_told or not is_odd)

    @property
    def may_be_cap(self) -> bool:
        """Return whether the count is worth a control query, to see if the site can give more."""
        count = self.records
        if self.matches_a_count:
            return self.is_usual_cap or count % 10 == 0 or count % 100 == 99
        is_open = count % 5 == 0 or not self._ends_short
        return self.is_usual_cap or (count >= _SMALLEST_CAP and is_open)

    @property
    def _ends_short(self) -> bool:
        """Return whether the last page is shorter than the first. Scrolling may just stall."""
        return self.last_page_size < self.page_size and self.replaced_pages > 0

    def ending(self) -> str:
        """Return in a few words what shows that the list has ended."""
        if self.matches_a_count:
            return "the count matches the site's total"
        if self.pages == self.stated.pages:
            return f"page {self.pages} of {self.pages} was read"
        return "the last page has no way on" if self.pages > 1 else "the only page has no way on"

    def missing_records(self) -> str | None:
        """Return why a list that ends here is short of what the site says, or None."""
        stated, count = self.stated, self.records
        if self.expects_more and stated.total is not None:
            return f"The site states {stated.total:,} results but gave {count:,}. {PAST_A_CAP}"
        if self.expects_more:
            return f"The site states {stated.pages} pages but gave {self.pages}. {PAST_A_CAP}"
        if self._is_at_notice():
            return f'The site stopped at {count:,} results: "{stated.cap_notice}". {PAST_A_CAP}'
        # A list that stops at a round number, short of a count such as "95 firms", was cut.
        if stated.hint and count < stated.hint and count % 5 == 0:
            return f"The page seems to count {stated.hint:,} but gave {count:,}. {PAST_A_CAP}"
        return None

    def _is_at_notice(self) -> bool:
        """Return whether the list stops at a stated cap. Help text may name one on every page."""
        notice = self.stated.cap_notice
        digits = re.sub(r"(?<=\d)[,. ](?=\d{3})", "", notice or "")
        numbers = [int(word) for word in re.findall(r"\d{1,9}", digits)]
        if notice and counting.WITHHELD.search(notice):
            return True
        if not notice or (self.confirmed and (self.records % 5 or " of " in notice)):
            return False
        return (
            not numbers
            or self.records in numbers
            or (not self.confirmed and self.records % 50 == 0)
        )

    def movement(self) -> str | None:
        """Return why records may have slipped between pages, or None."""
        total, latest = self.stated.total, self.latest_total
        is_exact = total is not None and not self.stated.rough
        if total and is_exact and latest is not None and latest < min(self.stated.totals):
            return (
                f"The site's total fell from {total:,} to {latest:,} during the run, so a record "
                "may have slipped between two pages. Run it again."
            )
        # Some sites start every page with the record that ended the one before.
        by_design = self.overlapping_pages + self.longer_pages == self.pages - 1 > 1
        by_design &= not self.shuffled_pages
        if self.matches_a_count or not (self.shuffled_pages or self.overlapping_pages) or by_design:
            return None
        stated = f"states {total:,} results and " if is_exact else ""
        return (
            f"The site {stated}gave {self.records:,} records with {self.repeats:,} repeats: its "
            "order shifts between pages. Sort by a unique field or add --split KEY."
        )

    def total_jump(self) -> str | None:
        """Return a message if a later page states a far larger total, as another list would."""
        total, latest = self.stated.total, self.latest_total
        if not total or not latest or self.stated.rough or latest in self.stated.totals:
            return None
        if latest <= total * (1 + _MOST_GROWTH) + 2:
            return None
        return (
            f"The site's total jumped from {total:,} to {latest:,}, so its later pages do not "
            "answer the query. Narrow the query to one page, or add --split KEY."
        )

    def surplus(self) -> str | None:
        """Return a message if more records were read than the site counts, or None."""
        total = self.stated.total or self.stated.smaller
        if not total or self.stated.rough or self.records <= total:
            return None
        if self.matches_a_count or self.total_jump():
            return None
        return (
            f"The site states {total:,} results but {self.records:,} records were read. "
            "Open it in `deepwell studio`, and teach the wrapper to take results only."
        )
