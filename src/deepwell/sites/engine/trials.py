"""Decides from the page that a control has brought whether it belongs to the same list."""

from deepwell.sites.routes.model import NextStep, Position, ResultPage
from deepwell.sites.routes.submitting.submission import carries


def why_not_next(page: ResultPage, new: int, step: NextStep, position: Position) -> str | None:
    """Return what shows that a page with `new` records is not the list's next. None if it is."""
    tally, latest = position.tally, position.page
    if not new:
        return "it has no new record"
    if not _answers_as_well(page, latest):
        return "it answers another query"
    if tally.stated.exact and page.total.exact and tally.stated.exact not in page.total.totals:
        return "it states another total"
    if step.appends:
        return None
    if 2 * new < len(page.rows):
        return "most of its records came before"
    if new > tally.page_size:
        return "it is longer than the first page"
    if (page.total.first or 0) > tally.records + tally.repeats + tally.page_size:
        return "it skips rows"
    return page.objection


def keeps_query(page: ResultPage, earlier: ResultPage) -> bool:
    """Return whether a page's request has the query, or its rows answer it no worse."""
    submission = earlier.submission
    if not submission.constraints or carries(page.requests, submission.sent_values):
        return True
    met_by_all = [key for key, found in earlier.agreement.items() if found.is_complete]
    is_met = all(page.agreement[key].is_complete for key in met_by_all)
    return is_met and _answers_as_well(page, earlier)


def _answers_as_well(page: ResultPage, earlier: ResultPage) -> bool:
    """Return whether most rows meet each condition that most of an earlier page's rows met."""
    visible = [key for key, found in earlier.agreement.items() if found.is_mostly]
    return all(page.agreement[key].is_mostly for key in visible)
