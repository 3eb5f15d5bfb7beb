"""Finds a field's column by its profile, for when its remembered values have changed."""

from collections import Counter
from collections.abc import Mapping, Sequence

from deepwell.pages.text import text_of
from deepwell.records import Record
from deepwell.sites.drivers.html import PageRecords
from deepwell.sites.repair.profile import FieldProfile, field_profiles
from deepwell.sites.repair.samples import letters

_MOST = 0.8

Seen = Sequence[tuple[Record, int]]
"""Remembered records, each with its place among today's records."""


def matching_columns(
    fields: Mapping[str, FieldProfile], extracted: PageRecords, seen: Seen
) -> dict[str, str]:
    """Return for each saved field the one column that is like it and like no other field."""
    columns = field_profiles(extracted) if seen else {}
    lone_age = sum(saved.ages for saved in fields.values()) == 1
    counterparts = {}
    for name, saved in fields.items():
        found = [column for column, now in columns.items() if _is_same_column(saved, now, lone_age)]
        if len(found) == 1 and _same_gaps(name, found[0], extracted, seen):
            counterparts[name] = found[0]
    claims = Counter(counterparts.values())
    return {name: column for name, column in counterparts.items() if claims[column] == 1}


def _is_same_column(saved: FieldProfile, now: FieldProfile, lone_age: bool) -> bool:
    same_kind = bool((saved.kinds.keys() & now.kinds.keys()) - {"empty"})
    if saved.heading and now.heading:
        return same_kind and letters(saved.heading) == letters(now.heading)
    same_class = "." in (saved.markup or "") and saved.markup == now.markup
    return (same_kind and same_class) or (lone_age and saved.ages and now.ages)


def _same_gaps(name: str, column: str, extracted: PageRecords, seen: Seen) -> bool:
    alike = sum(
        bool(sample.get(name)) == bool(extracted.records[at][column]) for sample, at in seen
    )
    return alike >= _MOST * len(seen)


def values_changed(name: str, seen: Seen, extracted: PageRecords) -> bool:
    """Return whether a field's remembered values are gone from too many of their records."""
    stays = [
        letters(sample[name])
        in letters([extracted.records[at], *map(text_of, extracted.spans[at])])
        for sample, at in seen
        if sample.get(name)
    ]
    return sum(stays) < _MOST * len(stays)
