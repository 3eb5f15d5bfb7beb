"""Reads records' pages with no teaching, by a guess for each tab that grows with the records."""

from collections.abc import Sequence

from deepwell import limits
from deepwell.language.columns import column_name
from deepwell.records import Record
from deepwell.shares import SOME
from deepwell.sites.details.columns import detail_fields, detail_wrappers, empty_value, free_name
from deepwell.sites.details.plan import FIRST_PAGE, RecordTab
from deepwell.sites.details.record_opener import OpenedRecord
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.wrappers import RecordGuess, Wrapper


class GuessedDetails:
    """Keeps a `RecordGuess` for the first page and for each tab, and the site in step with them.

    A field that has the name of an earlier column is that column, for as long as the two agree.
    At the first value that differs, it becomes a column of its own.
    """

    def __init__(self, learner: SiteLearner) -> None:
        self._learner = learner
        self._guesses: dict[str, RecordGuess] = {}

    def wants_tab(self, label: str) -> bool:
        return True

    def learn(self, samples: Sequence[OpenedRecord]) -> list[Observation]:
        """Compare the first records' pages. Return a fact if the saved guess no longer fits."""
        saved = self._wrappers().get(FIRST_PAGE)
        for label in dict.fromkeys(label for sample in samples for label in sample.pages):
            self._guess(label, [sample for sample in samples if label in sample.pages])
        for sample in samples:
            self._separate_differing(sample.row.record, self._plain_values(sample))
        pages = [one.pages[FIRST_PAGE].page for one in samples if FIRST_PAGE in one.pages]
        grown = self._wrappers().get(FIRST_PAGE)
        records = [r for page in pages for r in grown.extract(page)] if saved and grown else []
        dropped = self._learner.site.detail_plan.dropped
        if saved and _is_outdated([*saved.field_names, *dropped], records):
            return [
                Observation(
                    Sign.DRIFT,
                    key="Most captions on the records' pages have changed. Run `deepwell repair`.",
                )
            ]
        return []

    def fit_to(self, record: OpenedRecord) -> None:
        """Add fields for the captions, tables and tabs that no earlier record had."""
        for label, opened in record.pages.items():
            if label not in self._guesses:
                self._guess(label, [record])
            self._adopt(label, self._guesses[label].cover(opened.page, record.row.record))
            if self._guesses[label].is_full:
                record.misses.append(
                    f"its pages have over {limits.GUESSED_FIELDS} fields, the limit."
                )
        self._separate_differing(record.row.record, self._plain_values(record))

    def columns(self, row: Record, found: Sequence[Record]) -> Record:
        """Return what each of `detail_wrappers` has `found`, by the names of the columns."""
        site, values = self._learner.site, dict(row)
        for (_, wrapper), own in zip(detail_wrappers(site), found, strict=True):
            for field in wrapper.fields:
                values.setdefault(field.name, own.get(field.name, empty_value(field)))
        return {name: values[name] for name in detail_fields(site)}

    def _guess(self, label: str, samples: Sequence[OpenedRecord]) -> None:
        frame = samples[0].row.listing.frame
        self._guesses[label] = RecordGuess(
            [sample.pages[label].page for sample in samples],
            others=[frame.page] if frame else [],
            known=[self._known(sample, label) for sample in samples],
            wrapper=self._wrappers().get(label),
            tab=label,
        )
        self._adopt(label, self._guesses[label].wrapper)

    def _known(self, record: OpenedRecord, label: str) -> Record:
        """Return the values of a record's row, and of its pages other than this one."""
        known = dict(record.row.record)
        for other, values in self._plain_values(record).items():
            if other != label:
                known = values | known
        return known

    def _plain_values(self, record: OpenedRecord) -> dict[str, Record]:
        """Return each page's values, without the further pages of its tables."""
        wrappers = self._wrappers()
        return {
            label: values
            for label, opened in record.pages.items()
            if label in wrappers
            for values in wrappers[label].extract(opened.page)
        }

    def _wrappers(self) -> dict[str, Wrapper]:
        """Return the site's wrappers by label, in the order of their columns."""
        return {label or FIRST_PAGE: one for label, one in detail_wrappers(self._learner.site)}

    def _adopt(self, label: str, wrapper: Wrapper | None) -> None:
        """Put a grown wrapper in the site. None of its new fields takes over another's column."""
        wrappers = self._wrappers()
        if wrapper is None or wrapper is wrappers.get(label):
            return
        had = wrappers[label].field_names if label in wrappers else []
        self._store(label, wrapper)
        labels = list(self._wrappers())
        later = [wrappers[other] for other in labels[labels.index(label) + 1 :]]
        for name in wrapper.field_names:
            if name not in had and any(name in other.field_names for other in later):
                self._give_own_column(label, name)

    def _store(self, label: str, wrapper: Wrapper) -> None:
        """Make this the label's wrapper, in its guess and in the site."""
        if label in self._guesses:
            self._guesses[label].wrapper = wrapper
        wrappers = self._wrappers() | {label: wrapper}
        first = wrappers.pop(FIRST_PAGE, None)
        tabs = tuple(RecordTab(label=key, wrapper=value) for key, value in wrappers.items())
        self._learner.see_detail_wrapper(first)
        self._learner.see_detail_plan(tabs=tabs)

    def _give_own_column(self, label: str, name: str) -> None:
        """Rename a field after its tab, so that it is a column of its own."""
        site, wrappers = self._learner.site, self._wrappers()
        assert site.wrapper
        taken = {name for one in (site.wrapper, *wrappers.values()) for name in one.field_names}
        new = free_name(name, taken, column_name(label) or "detail")
        fields = tuple(
            field.model_copy(update={"name": new}) if field.name == name else field
            for field in wrappers[label].fields
        )
        self._store(label, wrappers[label].model_copy(update={"fields": fields}))

    def _separate_differing(self, row: Record, found: dict[str, Record]) -> None:
        """Give a column of its own to each field whose value is not that of its namesake."""
        values = dict(row)
        for label, wrapper in self._wrappers().items():
            for name in wrapper.field_names:
                value = found.get(label, {}).get(name)
                if name in values and value and not _agree(value, values[name]):
                    self._give_own_column(label, name)
                values.setdefault(name, value)


def _agree(value: object, other: object) -> bool:
    if isinstance(value, str) and isinstance(other, str | int):
        return value.casefold() == str(other).casefold()
    return value == other or [value] == other


def _is_outdated(known: Sequence[str], records: Sequence[Record]) -> bool:
    """Return whether few of the records' values are in fields that the site has kept or dropped."""
    filled = [name for record in records for name, value in record.items() if value]
    old = [name for name in filled if name in known]
    return len(old) < SOME * len(filled)
