"""Counts the records that were read, and compares them with the site's own total."""

import re

from pydantic import BaseModel

from deepwell.language import counting
from deepwell.sites.completeness.totals import ReportedTotal

# Sizes at which registries stop without a word.
USUAL_CAPS = (500, 1000, 2000, 2500, 5000, 10_000)
_USUAL_CAPS_OF_ONE_PAGE = (100, 200, 250, 300)
_ROUGH_MARGIN = 0.1
_PAST_A_CAP = "If the site caps its results, add --split KEY with a date, number or option key."


class Counts(BaseModel):
    """The records and pages read so far, and what the site says of their number."""

    records: int = 0
    pages: int = 0
    stated: ReportedTotal = ReportedTotal()
    """As on the first page, unless that gave an estimate."""
    latest_total: int | None = None
    repeats: int = 0
    """Records left out because an earlier page had them."""

    def add_page(self, stated: ReportedTotal, records: int, repeats: int) -> None:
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
        self.stated = ReportedTotal(first.totals, first.rough, first.pages, notice, hint=first.hint)
        self.latest_total = stated.total
        self.pages += 1
        self.records += records
        self.repeats += repeats

    @property
    def confirmed(self) -> bool:
        """Return whether the count is the exact total that the site states."""
        return self.records in self.stated.totals and not self.stated.rough

    @property
    def expects_more(self) -> bool:
        """Return whether the site's total or page count has not been reached."""
        stated = self.stated
        if stated.total is None:
            return bool(stated.pages and self.pages < stated.pages)
        return not self.confirmed and self.records < stated.total * (
            1 - _ROUGH_MARGIN * stated.rough
        )

    def missing_records(self) -> str | None:
        """Return why a list that ends here looks short, or None."""
        stated, count = self.stated, self.records
        if self.expects_more and stated.total is not None:
            if self.repeats:
                return (
                    f"The site states {stated.total:,} results and gave {count:,}, with "
                    f"{self.repeats:,} repeats: its order shifts between pages. Sort by a "
                    "unique field if the form can, or run it again."
                )
            return f"The site states {stated.total:,} results but gave {count:,}. {_PAST_A_CAP}"
        if self.expects_more:
            return f"The site states {stated.pages} pages but gave {self.pages}. {_PAST_A_CAP}"
        if self._is_at_notice():
            return f'The site stopped at {count:,} results: "{stated.cap_notice}". {_PAST_A_CAP}'
        # A list that stops at a round number, short of a bare count, was cut.
        if stated.hint and count < stated.hint and count % 5 == 0:
            return f"The page seems to count {stated.hint:,} but gave {count:,}. {_PAST_A_CAP}"
        if not stated.totals and (
            count in USUAL_CAPS or (self.pages == 1 and count in _USUAL_CAPS_OF_ONE_PAGE)
        ):
            return f"Exactly {count:,} results came and no total is stated. {_PAST_A_CAP}"
        return None

    def _is_at_notice(self) -> bool:
        """Return whether the list stops at a stated cap. Help text may name one on every page."""
        notice = self.stated.cap_notice
        digits = re.sub(r"(?<=\d)[,. ](?=\d{3})", "", notice or "")
        numbers = [int(word) for word in re.findall(r"\d{1,9}", digits)]
        if not notice or (self.confirmed and (self.records % 5 or " of " in notice)):
            return False
        return (
            not numbers
            or self.records in numbers
            or (not self.confirmed and self.records % 50 == 0)
        )

    def doubt(self) -> str | None:
        """Return why the count is suspect though not short, or None."""
        total = self.stated.total
        if total is None or self.stated.rough:
            return None
        if (
            self.latest_total is not None
            and self.latest_total < total
            and self.latest_total not in self.stated.totals
        ):
            return (
                f"The site's total fell from {total:,} to {self.latest_total:,} during the run, "
                "so a record may have slipped between two pages. Run it again."
            )
        if self.records > total and not self.confirmed and self.records != self.latest_total:
            return (
                f"The site states {total:,} results but {self.records:,} records were read. "
                "Check that the wrapper takes results only."
            )
        return None
