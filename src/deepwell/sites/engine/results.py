"""The records of a job of one or many queries, and whether they are all there."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from deepwell import clock
from deepwell.errors import DeepwellError, IncompleteError, UsageError
from deepwell.fetching.client import Web, using_for_run
from deepwell.forms.model import Form
from deepwell.inference.columns import TypeHints
from deepwell.inference.stream import with_inferred_types
from deepwell.records import CAPTURE_KEY, FILES_KEY, QUERY_KEY, SOURCE_KEYS, AskedQuery, Record
from deepwell.sites.details.columns import detail_fields
from deepwell.sites.engine.asked_query import asked_query
from deepwell.sites.engine.batch import current_form, each_option
from deepwell.sites.engine.buffer import RecordBuffer
from deepwell.sites.engine.job_findings import Doubt, JobFindings, doubts, findings_of
from deepwell.sites.engine.journal import Journal
from deepwell.sites.engine.site_queries import JobQuery, SiteQueries, label_of
from deepwell.sites.engine.type_hints import type_hints
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.verdict import Finding, Verdict, problems
from deepwell.sites.options import RunOptions
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.engine.splitting.progress import SplitProgress
    from deepwell.sites.lookup.join import Lookup


@dataclass(frozen=True)
class QueryJob:
    """One or many queries on a site."""

    site: Site
    terms: tuple[Term, ...]
    """What every query asks."""
    rows: Sequence[Sequence[Term]] | None = None
    each: str | None = None
    options: RunOptions = field(default_factory=RunOptions)
    lookup: "Lookup | None" = None
    """In place of `rows`, a sheet whose own columns are given with each row's matches."""

    @property
    def is_many(self) -> bool:
        return self.rows is not None or self.each is not None or self.lookup is not None


class Results(Iterator[Record]):
    """Records, fetched as they are asked for. They can be gone through once.

    If they turn out short or suspect, `IncompleteError` follows the last of them.
    """

    def __init__(
        self, job: QueryJob, web: Web | None = None, journal: Journal | None = None
    ) -> None:
        self.total: int | None = None
        """As the site states it, for a single query."""
        self.count = 0
        self.files = 0
        """How many documents the records so far list."""
        self.queries = 1
        self.queries_done = 0
        self.complete = False
        self.limited = False
        """Whether the caller's limit ended the run."""
        self.on_progress: Callable[[Results], None] = lambda _: None
        self.job = job
        self.web = web
        self._journal = journal
        self._site_queries = SiteQueries(job.site, journal, self._see_page)
        self._begun: list[JobQuery] = []
        self._findings = JobFindings()
        """Those on the queries that have ended, and any failure of the job."""
        self._has_ended = False
        """Whether every query has run to its end."""
        self._is_used_up = False
        self._inferred_dates: list[str] = []
        self._records = clock.running_on(web.clock if web else None, self._guarded(web))

    @property
    def site(self) -> Site:
        """Return what has been learned of the site so far, ready to save."""
        return self._site_queries.site

    @property
    def conditions(self) -> list[ActiveCondition]:
        """Return the conditions in force in the latest query."""
        return self._site_queries.conditions

    @property
    def columns(self) -> list[str]:
        """Return the keys of every record, or none until the site's fields are known."""
        columns, lookup = self._site_columns(), self.job.lookup
        return lookup.columns(columns) if lookup and columns else columns

    def _site_columns(self) -> list[str]:
        fields = self._fields()
        if not fields or self.job.options.raw:
            return []
        label = [QUERY_KEY] if self.job.is_many else []
        capture = [CAPTURE_KEY] if self.job.options.is_archived else []
        return [*fields, *self._files_column, *SOURCE_KEYS, *capture, *label]

    def _fields(self) -> list[str]:
        fields = self.site.field_names
        return [*fields, *detail_fields(self.site)] if fields else []

    @property
    def matches(self) -> Counter[str]:
        """Return how many rows of a mapped sheet have been given with each `_match`."""
        return self.job.lookup.counts if self.job.lookup else Counter()

    @property
    def key(self) -> Sequence[str]:
        """Return the columns that tell the records apart, if the site or the query names any."""
        return self.job.lookup.key(self.site.key) if self.job.lookup else self.site.key

    @property
    def _files_column(self) -> list[str]:
        return [FILES_KEY] if self.job.options.downloads else []

    @property
    def pages(self) -> int:
        """Return how many pages of lists and of records have been read."""
        return self.job.options.page_count.pages

    @property
    def may_add_columns(self) -> bool:
        """Return whether a record may have keys that `columns` did not list at the first."""
        options = self.job.options
        is_raw_lookup = options.raw and self.job.lookup is not None
        return options.typed or is_raw_lookup or self.site.detail_plan.is_guessed

    @property
    def date_columns(self) -> list[str]:
        """Return the keys whose values are dates, by their fields' types or by `typed`."""
        fields, lookup = self._date_fields(), self.job.lookup
        return [*(lookup.date_columns(fields) if lookup else fields), *self._inferred_dates]

    def _date_fields(self) -> list[str]:
        wrapper = self.site.wrapper
        if not wrapper or self.job.options.raw:
            return []
        details = detail_fields(self.site).items()
        return [*wrapper.date_fields, *(name for name, field in details if field.type == "date")]

    @property
    def asked(self) -> list[AskedQuery]:
        """Return the queries begun so far. A keyed table keeps which of them found each row."""
        each = self.job.each
        return [asked_query(self.site, query.terms, query.label, each) for query in self._begun]

    @property
    def evidence(self) -> Verdict:
        """Return whether the query was asked, the list is whole and its rows were read, so far."""
        return Verdict.of(self.findings())

    @property
    def problems(self) -> list[str]:
        """Return what speaks against the records so far, and what is unproven."""
        return problems(self.findings(), accept_unproven=self.site.accept_unproven)

    def findings(self) -> list[Finding]:
        """Return the judge's findings so far."""
        running = self._site_queries.running
        return [*self._findings, *(running.findings() if running else ())]

    @property
    def split(self) -> "SplitProgress | None":
        """Return how far the present query has come, if it is being read in parts."""
        running = self._site_queries.running
        return running.progress if running else None

    def settle_conditions(self) -> None:
        """Send any control query that the records so far call for, without reading on."""
        self._site_queries.settle_conditions(may_go_on=not self.limited)

    @property
    def holds_tab(self) -> bool:
        """Return whether a browser tab stays open between two records."""
        running = self._site_queries.running
        return bool(running and running.holds_tab)

    @property
    def can_resume(self) -> bool:
        """Return whether the resume file would spare requests: to go on, or to mend a batch."""
        has_more = not self._has_ended or (self.job.is_many and not self.complete)
        return bool(self._journal and self._journal.has_work and has_more)

    def forget_progress(self) -> None:
        """Remove the resume file, once the records are safely stored."""
        if self._journal:
            self._journal.discard()

    def __iter__(self) -> Iterator[Record]:
        if self._is_used_up and self.count:
            raise UsageError(
                "These results have been read, and are not fetched twice. Keep them in a list "
                "with `records = results.all()`, or call `query` again."
            )
        return self._records

    def __next__(self) -> Record:
        return next(self._records)

    def all(self) -> list[Record]:
        """Return every record. If they are short or suspect, the error's `records` has them."""
        return list(self)

    def close(self) -> None:
        self._records.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _guarded(self, web: Web | None) -> Generator[Record, None, None]:
        """Yield the records, and raise after the last if they are not shown to be complete."""
        given = RecordBuffer()
        try:
            with closing(self._with_types(self._up_to_limit(web))) as records:
                for record in records:
                    given.append(record)
                    yield record
        except DeepwellError as error:
            self._findings.add(findings_of(Sign.FAILED, str(error)))
            if not self.count:
                raise
            raise IncompleteError(self.problems, given.stored()) from error
        finally:
            self._is_used_up = True
        self._has_ended = True
        if self.problems:
            raise IncompleteError(self.problems, given.stored())
        self.complete = True

    def _with_types(self, records: Generator[Record, None, None]) -> Generator[Record, None, None]:
        if not self.job.options.typed:
            return records
        lookup = self.job.lookup

        def hints(site_name: str | None) -> TypeHints:
            own = self._type_hints(site_name)
            return lookup.type_hints(own) if lookup else own

        return with_inferred_types(records, hints, self._inferred_dates)

    def _type_hints(self, name: str | None) -> TypeHints:
        """Return the hints for the records whose `_site` is `name`."""
        return type_hints(self.site)

    def _up_to_limit(self, given: Web | None) -> Generator[Record, None, None]:
        with using_for_run(given) as web, closing(self._run(web)) as records:
            for record in records:
                self.count += 1
                if self.job.options.downloads:
                    self.files += len(record[FILES_KEY])
                if self.job.options.downloads or self.site.has_details:
                    self.on_progress(self)
                yield record
                if self.count == self.job.options.limit:
                    self.limited = True
                    self.settle_conditions()
                    return

    def _run(self, web: Web) -> Generator[Record, None, None]:
        if self.job.lookup:
            yield from self._looked_up(self.job.lookup, web)
            return
        queries = self.terms_of_queries(web)
        self.queries = len(queries)
        for terms in queries:
            yield from self._answer(terms, web)
        self._check_answered()

    def terms_of_queries(self, web: Web) -> list[list[Term]]:
        """Return the terms of each query. The options of `each` are read from today's form."""
        job, options = self.job, self._each_option(web)
        rows = [()] if job.rows is None else job.rows
        return [[*job.terms, *row, *option] for row in rows for option in options]

    def _each_option(self, web: Web) -> list[list[Term]]:
        """Return the terms for each option of the job's `each`. Without it, one empty list."""
        if not self.job.each:
            return [[]]
        form, term = self._current_form(Term(self.job.each, ""), web)
        return [[option] for option in each_option(form, term.key or "", self.job.terms)]

    def _looked_up(self, lookup: "Lookup", web: Web) -> Generator[Record, None, None]:
        from deepwell.sites.lookup.join import RowAsker
        from deepwell.sites.lookup.row_terms import row_queries

        job, options = self.job, self._each_option(web)
        rows = row_queries(lookup.sheet, *self._form_for_columns(lookup.sheet.terms, web))
        self.queries = len(set(filter(None, rows.terms))) * len(options)

        def matches(row: Sequence[Term], against: list[Doubt]) -> Generator[Record, None, None]:
            for option in options:
                yield from self._answer([*job.terms, *row, *option], web)
                against += self._doubts()

        def no_match(row: Sequence[Term]) -> Record:
            files: Record = {name: [] for name in self._files_column}
            label = self._begun[-1].label if row else None
            return files | self._source_of_no_match(was_asked=bool(row)) | {QUERY_KEY: label}

        asker = RowAsker(
            matches,
            no_match,
            columns=lambda: self.columns,
            has_unconfirmed_answers=self._has_unconfirmed_answers,
            confirm_empty_answers=lambda: self._confirm_empty_answers(web),
        )
        yield from lookup.records(rows, asker, job.options.limit)

    def _answer(self, terms: Sequence[Term], web: Web) -> Generator[Record, None, None]:
        """Yield the records of the job's next query."""
        label = label_of(terms) if self.job.is_many else None
        query = JobQuery(terms, len(self._begun), label)
        self._begun.append(query)
        with closing(self._ask(query, web)) as records:
            for record in records:
                yield record if label is None else record | {QUERY_KEY: label}
        self.queries_done += 1
        self.on_progress(self)

    def _see_page(self) -> None:
        running = self._site_queries.running
        self.total = running.total if running and not self.job.is_many else None
        self.on_progress(self)

    # CombinedResults overrides the methods below.

    def _ask(self, query: JobQuery, web: Web) -> Generator[Record, None, None]:
        yield from self._site_queries.records(query, web, self.job.options)
        self._findings.add(self._site_queries.findings(), query.label)

    def _doubts(self) -> list[Doubt]:
        """Return what speaks against the answer to the latest query."""
        return doubts(self._site_queries.findings(), self.site)

    def _has_unconfirmed_answers(self) -> bool:
        return bool(self._site_queries.empty_answers.unconfirmed)

    def _confirm_empty_answers(self, web: Web) -> list[Doubt]:
        """Return what speaks against the empty answers since the latest with records."""
        findings = self._site_queries.confirm_empty_answers(web, self.job.options)
        self._findings.add(findings)
        return doubts(findings, self.site)

    def _check_answered(self) -> None:
        """Raise if the job has failed, and has no record to show."""
        if self._site_queries.failure and not self.count:
            raise self._site_queries.failure

    def _current_form(self, term: Term, web: Web) -> tuple[Form | None, Term]:
        """Return today's form that takes a term, and the term under that form's key."""
        return current_form(self.site, term.key or "", self.job.terms, web), term

    def _form_for_columns(self, terms: list[Term], web: Web) -> tuple[Form | None, list[Term]]:
        """Return the form for a sheet's mapped columns, and their terms under that form's keys.

        Raise `UsageError` for a key that the form lacks.
        """
        from deepwell.sites.lookup.row_terms import check_columns

        if self.site.form:
            check_columns(self.site.form, terms)
            return self.site.form, terms
        # The other keys may belong to later steps, which only a search leads to.
        first = next((term for term in terms if term.key), None)
        if not first or self.site.submit == "none":
            return None, terms
        form, _ = self._current_form(first, web)
        return form, terms

    def _source_of_no_match(self, *, was_asked: bool) -> Record:
        """Return the keys that say where and when the latest row was found to have no match."""
        return {"_source": self.site.url} | (self._site_queries.first_source if was_asked else {})
