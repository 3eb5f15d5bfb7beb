"""Leave-one-out validation: tells a rule that generalises from one that repeats its examples."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from deepwell.errors import LearningError
from deepwell.language.value_types import value_key
from deepwell.wrappers.description import RECORDS
from deepwell.wrappers.filters import NEAREST, And, CompoundFilter, StoredFilter, parts_of
from deepwell.wrappers.index.tree_similarity import TERM_TAGS
from deepwell.wrappers.learning.annotation import Sample
from deepwell.wrappers.wrapper import Wrapper

_MOST_LEFT_OUT = 3
_MOST_RULES_TESTED = 2
_MOST_OTHER_FIELDS = 2
_RARE_VALUES_PER_EXAMPLE = 2

Learner = Callable[[Sequence[Sample]], Wrapper]


class MemorisedError(LearningError):
    """A rule only repeats its examples. `wrapper` gives those, and may give little else."""

    def __init__(self, message: str, wrapper: Wrapper) -> None:
        super().__init__(message)
        self.wrapper = wrapper


def _agrees(given: Any, found: Any) -> bool:
    """Return whether an extracted value or record is the one that an example gave."""
    if isinstance(given, Mapping):
        return isinstance(found, Mapping) and all(_agrees(given[k], found.get(k)) for k in given)
    if not given or not found:
        return not given and not found
    if isinstance(found, list):
        items = given if isinstance(given, list) else [given]
        return all(any(_agrees(item, one) for one in found) for item in items)
    given, found = value_key(str(given)), value_key(str(found))
    return given == found or ("://" in found and found.endswith(given.lstrip("./")))


def wrong_fields(sample: Sample, records: Sequence[Mapping[str, Any]]) -> list[str]:
    """Return the fields of an example that the record most like it does not give."""
    misses = [
        [name for name, value in sample.record.items() if not _agrees(value, record.get(name))]
        for record in records
    ]
    return min(misses, key=len, default=list(sample.record))


def _filters(rule: CompoundFilter) -> list[StoredFilter]:
    if isinstance(rule, StoredFilter):
        return [rule]
    return [one for part in parts_of(rule) for one in _filters(part)]


def _quotes_a_value(rule: StoredFilter, *, in_list: bool) -> bool:
    """Return whether a filter quotes a text that is no caption."""
    quote = rule.text or rule.starts_with or rule.value or ""
    is_before = rule.shift == NEAREST or (isinstance(rule.shift, int) and rule.shift < 0)
    is_caption = quote.endswith(":") or (is_before and (rule.down in TERM_TAGS or not in_list))
    return bool(quote) and not is_caption


def _lists_cases(rule: CompoundFilter, singles_out: Callable[[StoredFilter], bool]) -> bool:
    """Return whether a rule has an OR or a NOT of several parts that each single out a node."""
    if isinstance(rule, StoredFilter):
        return False
    if isinstance(rule, And):
        return any(_lists_cases(part, singles_out) for part in rule.all)
    return sum(any(map(singles_out, _filters(part))) for part in parts_of(rule)) > 1


def special_cases(
    wrapper: Wrapper, records: Sequence[Mapping[str, Any]], examples: int
) -> list[str]:
    """Return the names of the rules that list special cases. `records` are those that it finds.

    A field's positions are special cases only if they find little more than the examples.
    """
    quotes = partial(_quotes_a_value, in_list=wrapper.records is not None)

    def quotes_or_tests_position(rule: StoredFilter) -> bool:
        return quotes(rule) or "[" in rule.up

    names = []
    if wrapper.records and _lists_cases(wrapper.records.where, quotes_or_tests_position):
        names.append(RECORDS)
    for field in wrapper.fields:
        filled = sum(bool(record[field.name]) for record in records)
        is_rare = filled <= _RARE_VALUES_PER_EXAMPLE * examples
        singles_out = quotes_or_tests_position if is_rare else quotes
        if any(_lists_cases(source.where, singles_out) for source in field.sources):
            names.append(field.name)
    return names


def check_generalises(wrapper: Wrapper, samples: Sequence[Sample], learn: Learner) -> None:
    """Raise MemorisedError if a rule that lists special cases only repeats its examples."""
    pages = dict.fromkeys(sample.lookup.page_index.page for sample in samples)
    records = [record for page in pages for record in wrapper.extract(page)]
    doubted = special_cases(wrapper, records, len(samples)) if len(samples) > 1 else []
    # Learning is slow, and a few other fields are enough to show what a record is.
    others = [name for name in wrapper.field_names if name not in doubted][:_MOST_OTHER_FIELDS]
    for name in doubted[:_MOST_RULES_TESTED]:
        tested = wrapper.field_names if name == RECORDS else [name]
        narrowed = [_with_fields(sample, [*others, *tested]) for sample in samples]
        if not _finds_one_left_out([one for one in narrowed if one.record], tested, learn):
            raise MemorisedError(
                f"The rule for {'the records' if name == RECORDS else name} only repeats the "
                "examples, so it would miss others. Add another example, such as the record next "
                "to one of them, and check that each example's values come from one record.",
                wrapper,
            )


def _with_fields(sample: Sample, names: Sequence[str]) -> Sample:
    return sample._replace(record={k: v for k, v in sample.record.items() if k in names})


def _finds_one_left_out(samples: Sequence[Sample], names: Sequence[str], learn: Learner) -> bool:
    """Return whether some example's values are given by a wrapper learned from the others."""
    telling = [sample for sample in samples if any(map(sample.record.get, names))]
    if len(telling) < 2:
        return True  # Nothing can be left out, so nothing speaks against the rule.
    for left_out in telling[:_MOST_LEFT_OUT]:
        with suppress(LearningError):
            other = learn([sample for sample in samples if sample is not left_out])
            wrong = wrong_fields(left_out, other.extract(left_out.lookup.page_index.page))
            if set(wrong).isdisjoint(names):
                return True
    return False
