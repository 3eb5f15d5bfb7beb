"""Tests a page's records against the conditions of the query."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.terms.constraint import (
    Constraint,
    DateRange,
    NumberRange,
    Options,
    Verdicts,
    column_words,
)

_FEWEST_TELLING_OPTIONS = 3
# A site may filter in another time zone than it shows.
_TIME_ZONE_SLACK = timedelta(days=1)


@dataclass(frozen=True)
class Agreement:
    """How a page's records agree with one condition."""

    rows: int
    agreeing: int
    contrary: tuple[str, str] | None = None
    """The condition's own column and a value in it, if the condition rules that value out."""
    doubtful: bool = False
    """Whether some column, which may be the one that it is about, seems to disagree."""

    @property
    def is_complete(self) -> bool:
        return self.agreeing == self.rows

    @property
    def is_mostly(self) -> bool:
        return 2 * self.agreeing >= self.rows


def agreement(constraint: Constraint, records: Sequence[Record], texts: Sequence[str]) -> Agreement:
    """Return how the records agree with a condition. `texts` are their rows, as match keys."""
    if not records or not constraint.is_testable:
        return Agreement(len(records), 0)
    named = [name for name in records[0] if column_words(name) == constraint.column]
    own = named[0] if len(named) == 1 and constraint.column else None
    if isinstance(constraint.value, Options | NumberRange | DateRange):
        return _by_columns(_with_slack(constraint), records, own)
    # A site matches words in ways of its own, so a row that lacks them contradicts nothing.
    in_rows = _count_showing(constraint.words, texts)
    if not own:
        return Agreement(len(records), in_rows)
    in_column = _count_showing(constraint.words, map(match_key, column_texts(records, own)))
    # If every row has the words, and never in this column, the column only shares the box's name.
    if not in_column and in_rows == len(records):
        return Agreement(len(records), in_rows)
    return Agreement(len(records), in_column, doubtful=in_column < len(records))


def _count_showing(words: Sequence[str], texts: Iterable[str]) -> int:
    return sum(all(word in text for word in words) for text in texts)


def column_texts(records: Sequence[Record], column: str) -> list[str]:
    return [cell_of(record, column) for record in records]


def cell_of(record: Record, column: str) -> str:
    """Return a record's value as one text."""
    value = record.get(column)
    items = value if isinstance(value, list) else [value]
    return ", ".join(str(item) for item in items if item is not None)


def _with_slack(constraint: Constraint) -> Constraint:
    """Return the constraint with room for what a page shows less exactly than the site filters."""
    value = constraint.value
    if isinstance(value, NumberRange):
        ends = replace(value.ends, excludes_low=False, excludes_high=False)
        return replace(constraint, value=replace(value, ends=ends))
    if isinstance(value, DateRange):
        low = value.low and max(value.low, date.min + _TIME_ZONE_SLACK) - _TIME_ZONE_SLACK
        high = value.high and min(value.high, date.max - _TIME_ZONE_SLACK) + _TIME_ZONE_SLACK
        return replace(constraint, value=replace(value, low=low, high=high))
    return constraint


def _by_columns(constraint: Constraint, records: Sequence[Record], own: str | None) -> Agreement:
    telling: dict[str, Verdicts] = {}
    for name in [own] if own else _possible_columns(constraint, records[0]):
        readings = constraint.readings(column_texts(records, name))
        # Of the notations that fit, the kindest counts.
        verdicts = min(readings, key=lambda reading: reading.count(False))
        if any(verdict is not None for verdict in verdicts):
            telling[name] = verdicts
    if not own and len(telling) == 1 and _starts_with_chosen(constraint, *telling.values()):
        own = next(iter(telling))
    contrary = None
    if own and own in telling:
        contrary = _contrary(constraint, own, column_texts(records, own), telling[own])
    # With two columns that it could be about, one may agree by chance.
    agreeing = min((verdicts.count(True) for verdicts in telling.values()), default=0)
    doubtful = any(False in verdicts for verdicts in telling.values())
    return Agreement(len(records), agreeing, contrary, doubtful)


def _possible_columns(constraint: Constraint, record: Record) -> list[str]:
    if isinstance(constraint.value, NumberRange):
        return [name for name in record if constraint.column & column_words(name)]
    return list(record)


def _contrary(
    constraint: Constraint, column: str, cells: list[str], verdicts: Verdicts
) -> tuple[str, str] | None:
    failing = [cell for cell, verdict in zip(cells, verdicts, strict=True) if verdict is False]
    # An option that no row shows may be a group of the others, as "Open" of "New" and "Testing".
    may_be_group = isinstance(constraint.value, Options) and True not in verdicts
    if not failing or (may_be_group and len(set(failing)) > 1):
        return None
    return column, failing[0]


def _starts_with_chosen(constraint: Constraint, verdicts: Verdicts) -> bool:
    """Return whether a column of another name has the chosen options, and then only others."""
    value = constraint.value
    if not isinstance(value, Options) or len(value.listed) < _FEWEST_TELLING_OPTIONS:
        return False
    is_sorted = verdicts == sorted(verdicts, key=lambda verdict: verdict is not True)
    return None not in verdicts and is_sorted and verdicts.count(True) > 1
