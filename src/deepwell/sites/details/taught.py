"""Reads records' pages with the user's wrappers, and finds the tab that each of them is for."""

from collections import Counter
from collections.abc import Callable, Sequence

from deepwell.records import Record
from deepwell.sites.details.columns import detail_fields, empty_value
from deepwell.sites.details.plan import FIRST_PAGE, RecordTab
from deepwell.sites.details.record_pages import OpenedRecord
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.wrappers import Wrapper

PageReader = Callable[[Wrapper, str], Record]
"""Returns what a wrapper reads on the record's page with a label."""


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

    def fields(self, record: OpenedRecord, read: PageReader) -> Record:
        """Return a record's values by their columns' names."""
        self.learn([record])
        site = self._learner.site
        assert site.detail
        values = []
        for label, wrapper in [
            (FIRST_PAGE, site.detail),
            *((t.label, t.wrapper) for t in self._tabs),
        ]:
            found = read(wrapper, label) if label in record.pages else {}
            values += [found.get(field.name, empty_value(field)) for field in wrapper.fields]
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
