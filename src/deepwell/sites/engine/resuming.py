"""Takes a query up again at the page where an earlier run stopped."""

from collections.abc import Iterable, Sequence

from deepwell.credentials import unmask, without_tokens
from deepwell.language.ages import is_age
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.identity.repeats import PageHistory
from deepwell.sites.routes.model import Position, ResultPage, ReturnStep, RouteUnavailableError, Row


def resume_answer(answer: Answer, checkpoint: Checkpoint, pages: Iterable[list[Row]]) -> bool:
    """Move an answer on to a checkpoint, with the facts and the records of the `pages` before it.

    Return False, and leave the answer as it is, if the site's list has changed since.
    """
    first, stored = answer.first, checkpoint.evidence
    if not checkpoint.url or not first.rows or first.total.total != stored.tally.stated.total:
        return False
    seen, history, start = answer.new_seen(), PageHistory(), list[Row]()
    for rows in pages:
        start += rows[: len(first.rows) - len(start)]
        history.add([row.id for row in rows])
        for row in rows:
            seen.add(row.id)
    if not _are_same_records(start, first.rows):
        return False
    page = _page_at(answer, checkpoint.url, checkpoint)
    if not page or [row.id.digest for row in page.rows] != checkpoint.marks:
        return False
    history.add(page.ids)
    stored.add(*(observed.first for observed in answer.evidence.observed), *first.facts)
    answer.seen = seen
    answer.continue_after(page, stored, history)
    return True


def _page_at(answer: Answer, url: str, checkpoint: Checkpoint) -> ResultPage | None:
    position = Position(answer.first, checkpoint.evidence.tally)
    try:
        return answer.routes.follow(ReturnStep(url=unmask(url)), position)
    except RouteUnavailableError:
        return None


def _are_same_records(stored: Sequence[Row], today: Sequence[Row]) -> bool:
    """Return whether rows have the values that they had, apart from ages and tokens."""
    if len(stored) != len(today):
        return False
    return all(
        is_age(value) or without_tokens(value) == without_tokens(old.record.get(name))
        for old, new in zip(stored, today, strict=True)
        for name, value in new.record.items()
        if old.record.get(name) is not None
    )
