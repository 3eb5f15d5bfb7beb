"""The loop that every query goes through: from its first page, turn pages until the list ends."""

from collections.abc import Iterator

from deepwell import limits
from deepwell.errors import DeepwellError, LimitError
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.result_page import End, PageTurner, ResultPage


def read_pages(
    driver: PageTurner, first: ResultPage | End | None, evidence: Evidence
) -> Iterator[ResultPage]:
    """Yield a query's pages, and add each to the evidence. With no `first`, go on from the last."""
    page = first or _next_page(driver, evidence)
    while isinstance(page, ResultPage):
        evidence.add_page(page.evidence)
        yield page
        page = _next_page(driver, evidence)
    evidence.add(page.findings)


def _next_page(driver: PageTurner, evidence: Evidence) -> ResultPage | End:
    if evidence.counts.pages >= limits.PAGES_PER_QUERY:
        raise LimitError(f"Stopped at {limits.PAGES_PER_QUERY:,} pages. Narrow the query.")
    try:
        return driver.next(evidence.counts)
    except DeepwellError:
        # A broken link after the last record takes nothing away.
        if evidence.counts.confirmed and not driver.opening.has_sections:
            return End()
        raise
