"""`learn`: a wrapper from example records."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deepwell.errors import LearningError, UsageError
from deepwell.pages.page import Page
from deepwell.pages.web import Web, using
from deepwell.wrappers.examples import Example, clean_record, read_examples
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.induction import induce
from deepwell.wrappers.learning.locating import Sample, locate
from deepwell.wrappers.learning.places import Finder
from deepwell.wrappers.learning.sheet import Sheet, key_of
from deepwell.wrappers.typed_fields import with_types
from deepwell.wrappers.wrapper import Wrapper

REMEMBERED_EXAMPLES = 5
_MOST_ATTEMPTS = 3
_PLAIN_SCORE = 12.0
_RETRY_MARGIN = 4.0


def learn(
    examples: str | Path | Sequence[Example],
    *,
    types: Mapping[str, str] | None = None,
    single: bool | None = None,
    web: Web | None = None,
) -> Wrapper:
    """Learns a wrapper from some of the records on one or more pages.

    `types` maps field names to integer, number, price, date or url. `single` says whether each
    page is one record; by default the examples and the page decide.
    """
    if isinstance(examples, str | Path):
        examples = read_examples(examples)
    finders: dict[Page | str, Finder] = {}
    samples = []
    with using(web) as loader:
        for example in examples:
            key = example.page if isinstance(example.page, Page) else str(example.page)
            if key not in finders:
                finders[key] = Finder(Sheet(loader.load(example.page)))
            samples += [Sample(finders[key], _clean(record)) for record in example.records]
    if not samples:
        raise LearningError("There are no example records. Give the values of one or two.")
    sheets = [finder.sheet for finder in finders.values()]
    wrapper = _best_wrapper(samples, sheets, single)
    return with_types(wrapper, types or {}, [sheet.page for sheet in sheets])


def _best_wrapper(
    samples: Sequence[Sample], sheets: Sequence[Sheet], single: bool | None
) -> Wrapper:
    """Contrived rules mean that the records were misread, so another field anchors a new try."""
    remembered = tuple(dict(sample.record) for sample in samples[:REMEMBERED_EXAMPLES])
    traits = Traits()
    found: list[tuple[float, Wrapper]] = []
    failures = []
    for attempt in range(min(_MOST_ATTEMPTS, len(samples[0].record))):
        evidence = locate(samples, attempt)
        evidence.single = single
        try:
            records, fields, score = induce(evidence, sheets, traits)
            wrapper = Wrapper(records=records, fields=fields, examples=remembered)
            _verify(wrapper, samples)
        except LearningError as error:
            failures.append(error)
            continue
        found.append((score + _RETRY_MARGIN * bool(attempt), wrapper))
        if score < _PLAIN_SCORE:
            break
    if not found:
        raise failures[0]
    return min(found, key=lambda one: one[0])[1]


def _clean(record: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return clean_record(record, "an example record")
    except ValueError as error:
        raise UsageError(f"{str(error).capitalize()}.") from error


def agrees(given: Any, found: Any) -> bool:
    """Whether an extracted value or record is the one that an example gave."""
    if isinstance(given, Mapping):
        return isinstance(found, Mapping) and all(agrees(v, found.get(k)) for k, v in given.items())
    if not given or not found:
        return not given and not found
    if isinstance(found, list):
        items = given if isinstance(given, list) else [given]
        return all(any(agrees(item, one) for one in found) for item in items)
    given, found = key_of(str(given)), key_of(str(found))
    return given == found or ("://" in found and found.endswith(given.lstrip("./")))


def _verify(wrapper: Wrapper, samples: Sequence[Sample]) -> None:
    """A wrapper that does not give back its own examples is never handed out."""
    extracted = {f: wrapper.extract(f.sheet.page) for f in {sample.finder for sample in samples}}
    for sample in samples:
        misses = [
            [name for name, value in sample.record.items() if not agrees(value, record[name])]
            for record in extracted[sample.finder]
        ]
        if wrong := min(misses, key=len, default=list(sample.record)):
            raise LearningError(
                f"No rule gives the {wrong[0]} {sample.record[wrong[0]]!r} on "
                f"{sample.finder.sheet.page.source} along with the other examples. "
                "Check that each example's values come from one record."
            )
