"""Compares the columns of two pages that one wrapper has read."""

from deepwell.sites.repair.profile import FieldProfile, field_profiles
from deepwell.sites.routes.reading.records import PageRecords


def has_same_columns(page: PageRecords, first: PageRecords) -> bool:
    """Return False if a field has another heading, or half of them have other kinds of values."""
    if not (page.records and first.records):
        return True
    ours, theirs = field_profiles(first), field_profiles(page)
    pairs = [(own, theirs[name]) for name, own in ours.items() if own.filled and name in theirs]
    if any(own.heading and other.heading not in (None, own.heading) for own, other in pairs):
        return False
    unlike = sum(_holds_other_values(own, other) for own, other in pairs)
    return 2 * unlike < len(pairs) or not pairs


def _holds_other_values(own: FieldProfile, other: FieldProfile) -> bool:
    has_same_heading = own.heading is not None and own.heading == other.heading
    return not has_same_heading and own.kinds.keys().isdisjoint(other.kinds)
