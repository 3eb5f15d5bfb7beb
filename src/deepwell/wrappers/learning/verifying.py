"""Holds a wrapper's records against the examples that it was learned from."""

from collections.abc import Mapping, Sequence
from typing import Any

from deepwell.errors import LearningError
from deepwell.wrappers.learning.locating import Sample
from deepwell.wrappers.learning.sheet import key_of


def _agrees(given: Any, found: Any) -> bool:
    """Whether an extracted value or record is the one that an example gave."""
    if isinstance(given, Mapping):
        return isinstance(found, Mapping) and all(
            _agrees(v, found.get(k)) for k, v in given.items()
        )
    if not given or not found:
        return not given and not found
    if isinstance(found, list):
        items = given if isinstance(given, list) else [given]
        return all(any(_agrees(item, one) for one in found) for item in items)
    given, found = key_of(str(given)), key_of(str(found))
    return given == found or ("://" in found and found.endswith(given.lstrip("./")))


def verify(sample: Sample, records: Sequence[Mapping[str, Any]]) -> None:
    """A wrapper that does not give back its own examples is never handed out."""
    misses = [
        [name for name, value in sample.record.items() if not _agrees(value, record[name])]
        for record in records
    ]
    if wrong := min(misses, key=len, default=list(sample.record)):
        raise LearningError(
            f"No rule gives the {wrong[0]} {sample.record[wrong[0]]!r} on "
            f"{sample.finder.sheet.page.source} along with the other examples. "
            "Check that each example's values come from one record."
        )
