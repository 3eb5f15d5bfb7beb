"""Recognises the columns that identify a list's records, and those that only count them."""

from collections.abc import Sequence
from itertools import pairwise

from deepwell.language import queries
from deepwell.language.regex import regex
from deepwell.records import Record

RANK = regex(r"[#(]?(\d{1,7})[.)]?")
_CODE = regex(r"(?=\S*\d)(?!\d+[-/.]\d+[-/.]\d+$)(?:\S*[^\W\d]\S*|\d+(?:[-/]\d+)+|\d{5,})")
FEWEST_CODES = 4
"""Fewer values may all differ by chance."""


def holds_ids(name: str, records: Sequence[Record]) -> bool:
    """Return whether a field is named like an id, or holds codes that all differ."""
    if queries.IDENTIFIER_FIELD.fullmatch(name):
        return True
    values = [record.get(name) for record in records]
    are_codes = all(isinstance(value, str) and _CODE.fullmatch(value) for value in values)
    return are_codes and len(set(values)) == len(values) >= FEWEST_CODES


def counts_rows(values: Sequence[object]) -> bool:
    """Return whether the values go 1, 2, 3 or 0, 1, 2. They may start again, as on a new page."""
    ranks = [int(rank[1]) for value in values if (rank := RANK.fullmatch(str(value)))]
    if len(ranks) < len(values) or len(set(ranks)) < 2 or ranks[0] > 1:
        return False
    return all(later in (earlier + 1, ranks[0]) for earlier, later in pairwise(ranks))
