"""What is done to each page. A job is a value, so it can be sent to another process."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from deepwell.bulk.sources import Source
from deepwell.errors import DeepwellError, LimitError
from deepwell.fetching.client import Web
from deepwell.forms.model import Form
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record, stamped
from deepwell.sites.completeness.page_status import classify_page
from deepwell.wrappers import Extraction, Wrapper, guess

_MOST_VALUE_PROBLEMS = 3


@dataclass
class Outcome:
    """What one page gave."""

    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    failure: DeepwellError | None = None
    """Why the page could not be read at all."""


class Job(Protocol):
    def run(self, source: Page | str, web: Web) -> Outcome: ...


def run_each(job: Job, sources: Iterable[Source], web: Web) -> Iterable[Outcome]:
    """One bad page does not stop the rest."""
    for source in sources:
        if isinstance(source, DeepwellError):
            yield failed(source)
            continue
        name = source.source if isinstance(source, Page) else source
        try:
            yield job.run(source, web)
        except DeepwellError as error:
            yield failed(error if name in str(error) else type(error)(f"{name}: {error}"))
        except (MemoryError, RecursionError):
            yield failed(LimitError(f"{name} is too large or too deeply nested to read."))


def failed(error: DeepwellError) -> Outcome:
    return Outcome(problems=[str(error)], failure=error)


@dataclass(frozen=True)
class Extract:
    wrapper: Wrapper | None
    scripts: bool = False
    guessed_at: tuple[str, ...] | None = None
    """For a guessed wrapper, where its list stood on the page that it was guessed from."""

    def run(self, source: Page | str, web: Web) -> Outcome:
        page = web.load(source, scripts=self.scripts)
        found = self.wrapper.read(page) if self.wrapper else Extraction()
        if not self.wrapper or self.guessed_at not in (None, place_of_list(found)):
            found = _kept_or_guessed(found, page)
        if not found.records:
            return Outcome(problems=self._why_none(page))
        return Outcome(
            [stamped(record, page.source, page.fetched_at) for record in found.records],
            [f"{page.source}: {problem}." for problem in found.problems[:_MOST_VALUE_PROBLEMS]],
        )

    def _why_none(self, page: Page) -> list[str]:
        verdict = classify_page(VisiblePage(page), None)
        if verdict and verdict.kind == "empty":
            return []
        if not self.wrapper or self.guessed_at:
            return [f"{page.source} has no list of records. Teach a wrapper with `deepwell learn`."]
        if not self.wrapper.records or guess(page):
            return [
                f"The wrapper finds nothing in {page.source}. If it should, teach it that page."
            ]
        if verdict and verdict.kind != "refused":
            return [f"{page.source}: {verdict.message}"]
        return []


def place_of_list(found: Extraction) -> tuple[str, ...]:
    ancestors = found.nodes[0][0].ancestors if found.nodes else ()
    return tuple(f"{e.tag}#{e.attr('id')}" for e in ancestors if isinstance(e, Element))


def _kept_or_guessed(kept: Extraction, page: Page) -> Extraction:
    """The first page's guess is kept wherever it finds the main list, so pages share columns."""
    own = guess(page)
    if not own:
        return kept
    guessed = own.read(page)
    nodes = {node for span in kept.nodes for node in span}
    lineages = (
        (node, *node.ancestors, *node.descendants) for span in guessed.nodes for node in span
    )
    return kept if any(not nodes.isdisjoint(lineage) for lineage in lineages) else guessed


@dataclass(frozen=True)
class ReadForms:
    like: tuple[Form, ...] = ()
    explain: bool = False

    def run(self, source: Page | str, web: Web) -> Outcome:
        """One record: the page's `source`, its `forms`, and perhaps their `explanation`."""
        from deepwell.forms import analyse_forms
        from deepwell.forms.report import explanation

        name = source.source if isinstance(source, Page) else source
        analyses = analyse_forms(source, like=self.like, web=web)
        forms = [analysis.form for analysis in analyses]
        record = {
            "source": name,
            "forms": forms,
            "explanation": self.explain and explanation(analyses),
        }
        spent = f"{name}: the parser's work budget ran out, so some captions may be missing."
        return Outcome([record], [spent] * any(form.budget_spent for form in forms))
