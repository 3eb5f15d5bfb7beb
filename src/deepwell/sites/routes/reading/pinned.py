"""Rows that a site pins to the head of its list, whatever the query."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

from deepwell.language.matching import match_key
from deepwell.pages.tree import Element, Node
from deepwell.sites.evidence.agreement import agreement
from deepwell.sites.identity.record_id import is_link
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.sites.routes.reading.unread import markup_of
from deepwell.sites.terms.constraint import Constraint, Options

MOST_PINNED = 3


def pin_of(row: Row) -> str:
    """Return the digest by which a pinned row is known on the page for another query."""
    return row.id.portable_keys[0]


def meets(row: Row, constraint: Constraint) -> bool:
    """Return whether a row shows that it meets a condition. An option may be a part of a value."""
    values = (str(value) for value in row.record.values() if value and not is_link(value))
    text = row.text or match_key(" ".join(values))
    if isinstance(constraint.value, Options) and any(key in text for key in constraint.mentions):
        return True
    return agreement(constraint, [row.tested_values], [text]).is_complete


def leading_misfits(rows: Sequence[Row], constraint: Constraint) -> list[Row]:
    """Return the few rows at the head that do not meet a condition, if all the others do."""
    if not constraint.is_testable:
        return []
    head = list(takewhile(lambda row: not meets(row, constraint), rows[: MOST_PINNED + 1]))
    if not 0 < len(head) <= MOST_PINNED:
        return []
    return head if all(meets(row, constraint) for row in rows[len(head) :]) else []


def without_pinned(page: ResultPage, pins: Collection[str]) -> ResultPage:
    """Return a page without the known pinned rows that stand above its answers, and are none."""
    if not any(pin_of(row) in pins for row in page.rows[:MOST_PINNED]):
        return page
    # A pinned row that does answer may stand among those that do not.
    head = list(takewhile(lambda row: pin_of(row) in pins, page.rows))
    rest = page.rows[len(head) :]
    shown = [
        constraint
        for constraint in page.submission.constraints
        if rest and all(meets(row, constraint) for row in rest)
    ]
    answers = [row for row in head if all(meets(row, constraint) for constraint in shown)]
    return replace(page, rows=[*answers, *rest])


def unmarked_head(page: PageRecords) -> set[int]:
    """Return the indexes of the first rows whose markup does not set them apart from later ones."""
    split = min(MOST_PINNED, len(page.spans) - 1)
    usual = {mark for span in page.spans[split : split + MOST_PINNED] for mark in _marks(span)}
    return {at for at, span in enumerate(page.spans[:split]) if _marks(span) <= usual}


def copies_of_pinned(page: PageRecords, first: PageRecords) -> set[int]:
    """Return the indexes of the rows that repeat a row pinned to the head of the first page."""
    places: dict[str, int] = {}
    for at, record_id in enumerate(first.ids[:MOST_PINNED]):
        places.setdefault(record_id.link, at)
    return {
        at
        for at, record_id in enumerate(page.ids)
        if record_id.link
        and record_id.link in places
        and _is_plain_copy(page.spans[at], first.spans[places[record_id.link]])
    }


def _is_plain_copy(row: Sequence[Node], pinned: Sequence[Node]) -> bool:
    """Return whether a row is another without its badge, its class or its box."""
    shown = " ".join(piece for node in pinned for piece in node.stripped_strings)
    has_no_more = all(piece in shown for node in row for piece in node.stripped_strings)
    return has_no_more and bool(_marks(pinned) - _marks(row))


def _marks(span: Sequence[Node]) -> set[str]:
    """Return the tags and classes of a row, of its parts and of its parent."""
    elements = (part for node in span for part in (node.parent, node, *node.descendants))
    return {markup_of(element) for element in elements if isinstance(element, Element)}
