"""Runs a query whole, and then in parts if the site caps or refuses it."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

from deepwell import clock
from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.engine.fixed_dates import fixed_terms
from deepwell.sites.engine.journal import Checkpoint
from deepwell.sites.engine.run import Events
from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.evidence.facts import Sign
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import Finding, has_doubt, problems
from deepwell.sites.identity.seen import Seen
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.submitting.submission import RefusalError
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.partition import check_divides, named_condition
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.engine.splitting.division import Division
    from deepwell.sites.engine.splitting.progress import SplitProgress
    from deepwell.sites.engine.splitting.splitter import Splitter

log = logging.getLogger(__name__)


class SplitRun:
    """A query as the user gave it. Most end with their own list, and no part is asked."""

    def __init__(self, site: Site, terms: Sequence[Term], web: Web, options: RunOptions) -> None:
        self._saved, self._terms = site, tuple(terms)
        self._web, self._options = web, options
        self._splitter: Splitter | None = None
        self._prepare(clock.today())

    def _prepare(self, today: date) -> None:
        """Make the whole query, with any relative dates counted from this day."""
        terms = fixed_terms(self._saved, self._terms, self._web, today)
        self._today = None if tuple(terms) == self._terms else str(today)
        self._seen = Seen(by_heading=True)
        self._whole = PartRun(self._saved, terms, self._web, self._options, self._is_new_row)

    @property
    def site(self) -> Site:
        """Return the site with all that the query has learned of it so far."""
        return self._splitter.asker.site if self._splitter else self._whole.run.site

    @property
    def evidence(self) -> Evidence:
        return self._splitter.evidence if self._splitter else self._whole.run.evidence

    @property
    def first(self) -> ResultPage | None:
        """Return the first page of the whole query, once it has been answered."""
        return self._whole.first

    @property
    def total(self) -> int | None:
        """Return the site's count of the results, unless that is only its cap."""
        return self._whole.total_past_cap if self._splitter else self.evidence.tally.stated.total

    @property
    def conditions(self) -> list[ActiveCondition]:
        error = self._whole.error
        if isinstance(error, RefusalError):
            return list(error.submission.conditions)
        return self._whole.run.conditions

    @property
    def first_source(self) -> Record:
        return self._whole.run.first_source

    @property
    def progress(self) -> "SplitProgress | None":
        return self._splitter.progress if self._splitter else None

    @property
    def holds_tab(self) -> bool:
        part = self._splitter.running if self._splitter else self._whole
        return bool(part and part.run.holds_tab)

    def findings(self) -> list[Finding]:
        return self._splitter.findings() if self._splitter else self._whole.run.findings()

    def settle_conditions(self, *, may_go_on: bool = False) -> None:
        if part := self._splitter.running if self._splitter else self._whole:
            part.run.settle_conditions(may_go_on=may_go_on)

    def close(self) -> None:
        self._whole.run.close()

    def resume(self, checkpoint: Checkpoint, pages: Iterable[list[Row]]) -> bool:
        """Go on after a checkpoint. Return False if the query must start again."""
        if not checkpoint.today or checkpoint.today == self._today:
            return self._resume(checkpoint, pages)
        # The pages that were read belong to the range of the day when the query began.
        self._prepare(date.fromisoformat(checkpoint.today))
        if self._resume(checkpoint, pages):
            return True
        self.close()
        self._prepare(clock.today())
        return False

    def _resume(self, checkpoint: Checkpoint, pages: Iterable[list[Row]]) -> bool:
        if not checkpoint.divisions:
            is_resumed = self._whole.run.resume(checkpoint, self._taking_rows(pages))
            if not is_resumed:
                self._seen, self._whole.samples = Seen(by_heading=True), []
            return is_resumed
        from deepwell.sites.engine.splitting.division import Division

        for _ in self._taking_rows(pages):
            pass
        whole, *inner = checkpoint.divisions
        # A resume file of version 1 has neither its terms nor its keys.
        whole = replace(whole, terms=self._whole.terms, keys=whole.keys or [*self.site.split[:1]])
        self._splitter = self._new_splitter(Division(whole, self._seen, self._whole.samples))
        self._splitter.resume(checkpoint.evidence, inner)
        return True

    def events(self) -> Events:
        with closing(self._events()) as events:
            for event in events:
                yield replace(event, today=self._today) if isinstance(event, Checkpoint) else event

    def _events(self) -> Events:
        whole = self._whole
        if not self._splitter:
            whole.start()
            self._check_named_keys()
            yield from whole.events()
            self._splitter = self._begun_splitter() if self._needs_parts() else None
        if self._splitter:
            yield from self._parts(self._splitter)
        if whole.error and not self._splitter:
            raise whole.error

    def _parts(self, splitter: "Splitter") -> Events:
        """Yield the parts' records. If they add nothing and settle nothing, the split is void."""
        # After a resume, the whole query has not been asked, and has no verdict to fall back on.
        has_verdict, count = bool(self._whole.first or self._whole.error), self._seen.count
        try:
            yield from splitter.events()
        except DeepwellError as error:
            if self._seen.count > count or not has_verdict or self._is_cut():
                raise
            log.info("Gave up asking in parts: %s", error)
            self._splitter = None
            return
        is_guess = not self._seen.count and splitter.asker.no_results.was_relied_on
        is_unsettled = is_guess or bool(problems(splitter.findings()))
        if has_verdict and self._seen.count == count and is_unsettled:
            self._splitter = None

    def _is_new_row(self, row: Row) -> bool:
        return self._seen.add(row.id)

    def _taking_rows(self, pages: Iterable[list[Row]]) -> Iterator[list[Row]]:
        """Yield the pages that an earlier run gave, and count their rows as given."""
        for rows in pages:
            for row in rows:
                self._whole.take_row(row)
            yield rows

    def _check_named_keys(self) -> None:
        """Raise for a key that cannot divide the query, before any record is given."""
        site, error = self.site, self._whole.error
        for key in site.split if not error or isinstance(error, RefusalError) else ():
            condition = named_condition(site.form, key, "--split")
            assert site.form
            check_divides(site.form, condition, self._whole.terms)

    def _needs_parts(self) -> bool:
        whole, site = self._whole, self.site
        if site.no_split or not site.form or site.submit == "none" or whole.has_misread_terms:
            return False
        if whole.error:
            return isinstance(whole.error, RefusalError)
        if whole.run.evidence.has(Sign.WRAPPER_UNFIT, Sign.LIST_NOT_FOUND, Sign.OWN_PAGE_UNREAD):
            return False
        is_doubtful = has_doubt(whole.run.findings(), "cap") or whole.has_doubt_for_named_key
        return self._is_cut() or is_doubtful or whole.is_round_untested or bool(whole.refusal)

    def _is_cut(self) -> bool:
        """Return whether the query must have more records than it gave."""
        whole = self._whole
        # A site that wants a term may also say that nothing matches.
        needs_a_term = not whole.count and not whole.has_terms
        return whole.is_capped or needs_a_term or whole.is_too_broad

    def _begun_splitter(self) -> "Splitter | None":
        """Return a splitter that has chosen its first key, or None if no key divides the query."""
        from deepwell.sites.engine.splitting.division import Division

        whole = self._whole
        splitter = self._new_splitter(Division.of(whole, 1, self._seen, is_cut=self._is_cut()))
        return splitter if splitter.begin(whole) else None

    def _new_splitter(self, whole: "Division") -> "Splitter":
        from deepwell.sites.engine.splitting.asking import PartAsker
        from deepwell.sites.engine.splitting.splitter import Splitter

        asker = PartAsker(self._whole, self._web, self._options)
        return Splitter(whole, asker, self._form_text())

    def _form_text(self) -> str:
        """Return the words on the form's page, which show the site's letters."""
        error, first = self._whole.error, self._whole.first
        submission = (
            error.submission if isinstance(error, RefusalError) else first and first.submission
        )
        return " ".join(submission.before.lines()) if submission and submission.before else ""
