"""Extracts one record from each page, with fields that are guessed by comparing the pages."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from deepwell import limits
from deepwell.bulk.jobs import PageOutcome, outcome_of
from deepwell.bulk.sources import PageSource, readable_pages
from deepwell.errors import UsageError
from deepwell.fetching.client import Web
from deepwell.pages.page import Page
from deepwell.records import Record
from deepwell.wrappers import Extraction, RecordGuess, Wrapper
from deepwell.wrappers.record_pages.coverage import Coverage


@dataclass
class RecordPageJob:
    """Reads a page as one record, or hands it back if the wrapper has to grow for it."""

    wrapper: Wrapper | None
    coverage: Coverage
    scripts: bool

    def run(self, source: Page | str, web: Web) -> PageOutcome:
        page = web.load(source, scripts=self.scripts)
        read = self.coverage.read(page)
        if not self.coverage.is_record(read):
            problem = f"{page.source} is unlike the other pages, and gives no record. Look at it."
            return PageOutcome(problems=[problem])
        return PageOutcome(uncovered=page) if self.coverage.has_news(read) else self.extract(page)

    def extract(self, page: Page) -> PageOutcome:
        found = self.wrapper.read(page, with_nodes=False) if self.wrapper else Extraction()
        if found.records:
            return outcome_of(found, page)
        advice = "If it has some, teach a wrapper with `deepwell learn`"
        return PageOutcome(problems=[f"{page.source} shows no values of a record. {advice}."])


class RecordPages:
    """The guess for a run's pages. It grows in this process only, so that all names agree."""

    def __init__(self, first: Sequence[PageSource], wrapper: Wrapper | None, scripts: bool) -> None:
        if wrapper and (
            wrapper.records or wrapper.lines or wrapper.nested_lines or wrapper.sideways
        ):
            raise UsageError("--single cannot add to this wrapper. Give only one of the two.")
        self._guess = RecordGuess(readable_pages(first), wrapper=wrapper)
        self.job = RecordPageJob(self._guess.wrapper, self._guess.coverage, scripts)

    def completed(self, outcomes: Iterable[PageOutcome]) -> Iterator[PageOutcome]:
        """Yield the outcomes, with the pages that were handed back covered and read."""
        has_warned = False
        for outcome in outcomes:
            if page := outcome.uncovered:
                self.job.wrapper = self._guess.cover(page)
                self.job.coverage = self._guess.coverage
                outcome = self.job.extract(page)
            if self._guess.is_full and not has_warned:
                has_warned = True
                outcome.problems.append(
                    f"The pages have over {limits.GUESSED_FIELDS} captions, the limit for a guess, "
                    "and the rest are left out. Teach a wrapper with `deepwell learn`."
                )
            yield replace(outcome, records=list(map(self._with_all_fields, outcome.records)))

    def _with_all_fields(self, record: Record) -> Record:
        """Return a record with the fields that were added while another process read it."""
        fields = self.job.wrapper.fields if self.job.wrapper else ()
        empty: Record = {one.name: [] if one.repeated or one.fields else None for one in fields}
        return empty | record
