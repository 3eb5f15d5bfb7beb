"""The work done on each page. Jobs are picklable, so they can run in other processes.

What only forms, a guess or an empty page needs is imported on use, since it is slow to load.
"""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from deepwell import wrappers
from deepwell.bulk.sources import PageSource, PageWithWrapper, name_of, names_data_file
from deepwell.credentials import redact, without_tokens
from deepwell.errors import DeepwellError, LimitError, UsageError
from deepwell.fetching.client import Web
from deepwell.pages.page import Page
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record, with_source
from deepwell.wrappers import Extraction, Wrapper

if TYPE_CHECKING:
    from deepwell.forms.model import Form
    from deepwell.sites.routes.reading.records import PageRecords

_MAX_VALUE_PROBLEMS = 3
_UNREAD_TABLE = (
    "it has a table that the guessed wrapper does not read. Extract this page alone, "
    "or teach a wrapper with `deepwell learn`"
)
_MAY_BE_MENU = (
    "the guessed list may be a menu, since nothing shows that its rows are records. "
    "Give a second page of the site too, or teach a wrapper with `deepwell learn`"
)


@dataclass
class PageOutcome:
    """The records and problems of one page."""

    records: list[Record] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    failure: DeepwellError | None = None
    """Why the page could not be read at all."""
    log: Sequence[logging.LogRecord] = ()
    """What a worker process logged for the page."""
    uncovered: Page | None = None
    """The page, if it cannot be read until the guessed wrapper has further fields."""

    def __post_init__(self) -> None:
        self.problems = redact(self.problems)


@dataclass(frozen=True)
class ExtractJob:
    """Extracts a page's records with a given or guessed wrapper."""

    wrapper: Wrapper | None
    scripts: bool = False
    guessed_ancestors: tuple[str, ...] | None = None
    """For a guessed wrapper, `list_ancestors` on the page that it was guessed from."""
    unread_markup: tuple[str, ...] = ()
    """For a guessed wrapper, the elements that it leaves unread in many rows of that page."""
    compared: tuple[Page, ...] = ()
    """Some of the pages, with which a page is compared when it needs a guess of its own."""
    is_supported: bool = True
    """False for a guessed wrapper whose list may be a menu."""

    def run(self, source: Page | str, web: Web) -> PageOutcome:
        if isinstance(source, str) and names_data_file(source):
            return self._read_data_file(source, web)
        page = web.load(source, scripts=self.scripts)
        is_guess = self.guessed_ancestors is not None
        found = self.wrapper.read(page, with_nodes=is_guess) if self.wrapper else Extraction()
        doubts = []
        is_supported = self.is_supported
        if not self.wrapper or (is_guess and self.guessed_ancestors != list_ancestors(found)):
            found, is_supported = self._reuse_or_guess(found, page)
        elif is_guess:
            doubts = self._unread(found, page)
        if not is_supported:
            doubts.append(_MAY_BE_MENU)
        if not found.records:
            return PageOutcome(problems=self._explain_no_records(page))
        return outcome_of(found, page, doubts)

    def _read_data_file(self, source: str, web: Web) -> PageOutcome:
        from deepwell.bulk.data_files import read_data_file

        if self.wrapper and self.guessed_ancestors is None:
            raise UsageError(f"{source} is a table, and needs no wrapper. Extract it by itself.")
        return PageOutcome(*read_data_file(source, web))

    def _reuse_or_guess(self, shared: Extraction, page: Page) -> tuple[Extraction, bool]:
        """Return the page's records, and whether anything shows that they are its list.

        The shared wrapper's records are kept if they overlap the main list, so columns agree.
        """
        if isinstance(page, PageWithWrapper):
            return page.wrapper.read(page), True
        guess = wrappers.best_guess(page, others=self.compared)
        if not guess:
            return shared, self.is_supported
        guessed = guess.wrapper.read(page)
        nodes = {node for span in shared.nodes for node in span}
        relatives = (
            (node, *node.ancestors, *node.descendants) for span in guessed.nodes for node in span
        )
        overlaps = any(not nodes.isdisjoint(group) for group in relatives)
        return shared if overlaps else guessed, guess.is_supported

    def _unread(self, found: Extraction, page: Page) -> list[str]:
        from deepwell.sites.routes.reading.unread import UnreadText, rows_of_new_tables

        rows = _page_records(found, page)
        if self.compared and rows_of_new_tables(rows, self.compared[0]):
            return [_UNREAD_TABLE]
        text = UnreadText(self.unread_markup).first_in(rows)
        advice = "which the guessed wrapper has no field for. Teach one with `deepwell learn`"
        return [f'a row shows "{text[:80]}", {advice}'] if text else []

    def _explain_no_records(self, page: Page) -> list[str]:
        from deepwell.sites.routes.reading.page_status import classify_page

        status = classify_page(VisiblePage(page), None)
        if status and status.kind == "empty":
            return []
        if not self.wrapper or self.guessed_ancestors:
            return [
                f"{page.source} has no list of records. If it shows one record, use --single. "
                "Otherwise teach a wrapper with `deepwell learn`."
            ]
        if not self.wrapper.records or wrappers.guess(page):
            return [
                f"The wrapper finds nothing in {page.source}. If it should, teach it that page."
            ]
        if status and status.kind != "refused":
            return [f"{page.source}: {status.message}"]
        return []


def outcome_of(found: Extraction, page: Page, doubts: Sequence[str] = ()) -> PageOutcome:
    return PageOutcome(
        [with_source(fields, page.source, page.fetched_at) for fields in found.records],
        [f"{page.source}: {one}." for one in (*found.problems[:_MAX_VALUE_PROBLEMS], *doubts)],
    )


def guessed_job(page: Page, others: Sequence[Page], scripts: bool) -> ExtractJob | None:
    """Return the job with a wrapper for a page's list, or None if it has none."""
    from deepwell.sites.routes.reading.unread import common_unread_markup

    guess = wrappers.best_guess(page, others=others)
    if not guess:
        return None
    found = guess.wrapper.read(page)
    unread = common_unread_markup(_page_records(found, page))
    compared = (page, *others[:1])
    return ExtractJob(
        guess.wrapper, scripts, list_ancestors(found), unread, compared, guess.is_supported
    )


def _page_records(found: Extraction, page: Page) -> "PageRecords":
    """Return a saved page's records in the form that the checks of a query take."""
    from deepwell.sites.routes.reading.records import PageRecords

    rows = PageRecords(VisiblePage(page))
    rows.records, rows.spans, rows.field_nodes = found.records, found.nodes, found.field_nodes
    return rows


def list_ancestors(found: Extraction) -> tuple[str, ...]:
    """Return the tag and id of each ancestor of the first record."""
    ancestors = found.nodes[0][0].ancestors if found.nodes else ()
    return tuple(f"{e.tag}#{e.attr('id')}" for e in ancestors if isinstance(e, Element))


@dataclass(frozen=True)
class FormsJob:
    """Reads a page's forms."""

    like: tuple["Form", ...] = ()
    explain: bool = False

    def run(self, source: Page | str, web: Web) -> PageOutcome:
        """Return one record: the page's `source`, `forms`, and `explanation` if asked for."""
        from deepwell.forms import analyse_forms
        from deepwell.forms.report import explanation

        analyses = analyse_forms(source, like=self.like, web=web)
        name = redact(name_of(source))
        forms = [analysis.form for analysis in analyses]
        explained = self.explain and redact(explanation(analyses))
        record = {"source": name, "forms": forms, "explanation": explained}
        spent = f"{name}: the parser's work budget ran out, so some captions may be missing."
        return PageOutcome([record], [spent] * any(form.budget_spent for form in forms))


class PageJob(Protocol):
    """The work on one page."""

    def run(self, source: Page | str, web: Web) -> PageOutcome: ...


def run_each(job: PageJob, sources: Iterable[PageSource], web: Web) -> Iterable[PageOutcome]:
    """Yield an outcome for each source. An error on one page does not stop the rest."""
    for source in sources:
        if isinstance(source, DeepwellError):
            yield failed(source)
            continue
        name = name_of(source)
        try:
            yield job.run(source, web)
        except DeepwellError as error:
            names_page = without_tokens(name) in str(error)
            yield failed(error if names_page else type(error)(f"{name}: {error}"))
        except (MemoryError, RecursionError):
            yield failed(LimitError(f"{name} is too large or too deeply nested to read."))


def failed(error: DeepwellError) -> PageOutcome:
    return PageOutcome(problems=[str(error)], failure=error)
