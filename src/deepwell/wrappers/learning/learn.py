"""`learn`: a wrapper from example records."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from deepwell.errors import LearningError, UsageError
from deepwell.fetching.client import Web, using
from deepwell.pages.page import Page
from deepwell.wrappers.examples import Example, clean_record, read_examples
from deepwell.wrappers.index.page_index import PageIndex
from deepwell.wrappers.learning.annotation import Sample
from deepwell.wrappers.learning.candidates import best_wrapper
from deepwell.wrappers.learning.occurrences import OccurrenceIndex
from deepwell.wrappers.learning.validation import check_generalises
from deepwell.wrappers.row_spans import filled_rows, needs_row_spans
from deepwell.wrappers.values.typed_fields import with_types
from deepwell.wrappers.wrapper import Wrapper

REMEMBERED_EXAMPLES = 5


def learn(
    examples: str | Path | Sequence[Example],
    *,
    types: Mapping[str, str] | None = None,
    single: bool | None = None,
    web: Web | None = None,
) -> Wrapper:
    """Return a wrapper learned from some of the records on one or more pages.

    `types` maps field names to integer, number, price, date or url. `single` says whether each
    page is one record; by default the examples and the page decide. A rule that only repeats the
    examples raises a `LearningError`, whose `wrapper` is the one that was learned.
    """
    if isinstance(examples, str | Path):
        examples = read_examples(examples)
    lookups: dict[Page | str, OccurrenceIndex] = {}
    samples = []
    with using(web) as loader:
        for example in examples:
            key = example.page if isinstance(example.page, Page) else str(example.page)
            if key not in lookups:
                page = loader.load(example.page)
                filled = filled_rows(page)
                lookups[key] = OccurrenceIndex(PageIndex(filled.page if filled else page))
            samples += [Sample(lookups[key], _clean(record)) for record in example.records]
    if not samples:
        raise LearningError("There are no example records. Give the values of one or two.")
    remembered = tuple(dict(sample.record) for sample in samples[:REMEMBERED_EXAMPLES])
    pages = [one.page_index.page for one in lookups.values()]
    settings = {"examples": remembered, "row_spans": any(map(needs_row_spans, pages))}
    wrapper = best_wrapper(samples, single).model_copy(update=settings)
    wrapper = with_types(wrapper, types or {}, pages)
    check_generalises(wrapper, samples, partial(best_wrapper, single=single))
    return wrapper


def _clean(record: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return clean_record(record, "an example record")
    except ValueError as error:
        raise UsageError(f"{str(error).capitalize()}.") from error
