"""Says why the filters of a rule were preferred: the features that make up their cost."""

from collections.abc import Iterator

from deepwell.wrappers.description import RECORDS
from deepwell.wrappers.filters import (
    ANY_LEVEL,
    CompoundFilter,
    Filter,
    Path,
    StoredFilter,
    Test,
    parts_of,
    steps_of,
)
from deepwell.wrappers.learning.filter_features import FILTERS, cost_of, filter_features
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.wrapper import Wrapper

_BY_POSITION = Filter(Path(step="*[2]"))


def reasons(wrapper: Wrapper) -> dict[str, list[str]]:
    """Return a sentence for each filter of each rule, by the names that `describe` gives."""
    rules = {RECORDS: [wrapper.records.where] if wrapper.records else []}
    rules |= dict(_rules(wrapper.fields, ""))
    return {
        name: [_reason(one) for rule in some for one in _filters(rule)]
        for name, some in rules.items()
    }


def _rules(fields: tuple[Field, ...], prefix: str) -> Iterator[tuple[str, list[CompoundFilter]]]:
    for field in fields:
        patterns = (field.records,) if field.records else field.sources
        yield prefix + field.name, [one.where for one in patterns]
        yield from _rules(field.fields or (), f"{prefix}{field.name}.")


def _filters(rule: CompoundFilter) -> Iterator[Filter]:
    """Yield a rule's filters as the learner weighs them, one for each test."""
    if not isinstance(rule, StoredFilter):
        yield from (one for part in parts_of(rule) for one in _filters(part))
        return
    steps = steps_of(rule.up)
    level = ANY_LEVEL if any(step.far for step in steps) else max(len(steps) - 1, 0)
    path = Path(level, rule.up.rpartition("/")[2] or "*", rule.shift, rule.down)
    attribute = rule.attribute or ""
    tests = [
        Test(kind, attribute if kind in ("value", "starts_with") else "", value)
        for kind in ("text", "starts_with", "value", "has_class", "column", "figure")
        if (value := getattr(rule, kind)) is not None
    ]
    yield from (
        Filter(path, test) for test in tests or [Test("attribute" if attribute else "", attribute)]
    )


def _reason(filter_: Filter) -> str:
    subject = f'The test of "{filter_.test.value}"' if filter_.test.value else "The test of markup"
    return (
        f"{subject} costs {cost_of(filter_):.2f} ({FILTERS.reasons(filter_features(filter_))}); "
        f"a position would cost {cost_of(_BY_POSITION):.2f}."
    )
