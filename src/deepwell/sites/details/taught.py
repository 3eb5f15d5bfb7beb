"""Reads records' pages with the user's wrappers, and finds the tab that each of them is for."""

from collections import Counter
from collections.abc import Sequence

from deepwell.records import Record
from deepwell.sites.details.columns import detail_fields, detail_wrappers, empty_value
from deepwell.sites.details.plan import FIRST_PAGE, RecordTab
from deepwell.sites.details.record_opener import OpenedRecord
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner


class TaughtDetails:
    """The first wrapper is for the page that a row links to, and each other one for a tab."""

    def __init__(self, learner: SiteLearner) -> None:
        self._learner = learner

    @property
    def _tabs(self) -> tuple[RecordTab, ...]:
        return self._learner.site.detail_plan.tabs

    def wants_tab(self, label: str) -> bool:
        return any(tab.label in (None, label) for tab in self._tabs)

    def learn(self, samples: Sequence[OpenedRecord]) -> list[Observation]:
        """Give each wrapper that has no tab yet the one on which it finds the most values."""
        tabs = list(self._tabs)
        for at, tab in enumerate(tabs):
            if tab.label is None:
                taken = {FIRST_PAGE, *(other.label for other in tabs)}
                tabs[at] = RecordTab(label=_best_label(tab, samples, taken), wrapper=tab.wrapper)
        if tuple(tabs) != self._tabs:
            self._learner.see_detail_plan(tabs=tuple(tabs))
        return []

    def fit_to(self, record: OpenedRecord) -> None:
        """Look on a later record for the tabs that no earlier one had."""
        self.learn([record])

    def columns(self, row: Record, found: Sequence[Record]) -> Record:
        """Return what each of `detail_wrappers` has `found`, by the names of the columns."""
        site = self._learner.site
        values = [
            own.get(field.name, empty_value(field))
            for (_, wrapper), own in zip(detail_wrappers(site), found, strict=True)
            for field in wrapper.fields
        ]
        return dict(zip(detail_fields(site), values, strict=True))


def _best_label(
    tab: RecordTab, samples: Sequence[OpenedRecord], taken: set[str | None]
) -> str | None:
    counts: Counter[str] = Counter()
    for sample in samples:
        for label, opened in sample.pages.items():
            records = tab.wrapper.extract(opened.page)
            counts[label] += sum(bool(value) for record in records[:1] for value in record.values())
    # Among equals, a tab that no other wrapper reads is the likelier one.
    return max(+counts, key=lambda label: (counts[label], label not in taken), default=None)


def unfound_tabs(tabs: Sequence[RecordTab]) -> list[Observation]:
    """Return a fact for each taught wrapper that has found nothing on any tab."""
    unfound = (tab.wrapper.field_names[0] for tab in tabs if tab.label is None)
    return [Observation(Sign.TAB_UNFOUND, key=name) for name in unfound]
