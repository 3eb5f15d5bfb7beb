"""Reads records' pages with the user's wrappers, and finds the tab that each of them is for."""

from collections import Counter
from collections.abc import Sequence

from deepwell.records import Record
from deepwell.shares import HALF
from deepwell.sites.details.checking import OpenedPage
from deepwell.sites.details.columns import detail_fields, detail_wrappers, empty_value
from deepwell.sites.details.plan import FIRST_PAGE, RecordTab
from deepwell.sites.details.record_opener import OpenedRecord
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.wrappers import Wrapper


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
                tabs[at] = RecordTab(label=_best_label(tab.wrapper, samples), wrapper=tab.wrapper)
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


def _best_label(wrapper: Wrapper, samples: Sequence[OpenedRecord]) -> str | None:
    """Return the label of the one page on which a wrapper finds the most, or None if unclear."""
    counts: Counter[str] = Counter()
    for sample in samples:
        found = {label: _values(wrapper, opened) for label, opened in sample.pages.items()}
        first = found.get(FIRST_PAGE, set())
        if len(first) > HALF * len(wrapper.fields):
            counts[FIRST_PAGE] += len(first)
        # A heading that the first page has too does not tell the tabs apart.
        counts.update({label: len(values - first) for label, values in found.items()})
    best = (+counts).most_common(2)
    is_tied = len(best) > 1 and best[0][1] == best[1][1]
    return best[0][0] if best and not is_tied else None


def _values(wrapper: Wrapper, opened: OpenedPage) -> set[str]:
    record = next(iter(wrapper.extract(opened.page)), {})
    return {f"{name}={value}" for name, value in record.items() if value}


def unfound_tabs(tabs: Sequence[RecordTab]) -> list[Observation]:
    """Return a fact for each taught wrapper that has found nothing on any tab."""
    unfound = (tab.wrapper.field_names[0] for tab in tabs if tab.label is None)
    return [Observation(Sign.TAB_UNFOUND, key=name) for name in unfound]
