"""Sends control queries, each in a session of its own, and keeps what they establish."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from deepwell.activity import announce
from deepwell.errors import DeepwellError, QueryRejectedError, UsageError
from deepwell.fetching.client import Web
from deepwell.sites.details.plan import DetailPlan
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.shortcut import shortcut
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.site import Site, SiteFacts
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_MOST_CONTROL_QUERIES = 5

Outcome = Literal["records", "none", "refused", "failed"]
"""`failed` also stands for a query that could not be sent."""


@dataclass(frozen=True)
class ControlResult:
    """How the site answered a control query."""

    outcome: Outcome
    answer: Answer | None = None
    message: str = ""
    """What the site said in place of records, unless that is a known wording for none."""

    @property
    def first(self) -> ResultPage | None:
        """Return its first page, if that has records."""
        return self.answer.first if self.answer and self.outcome == "records" else None

    def pages(self) -> Iterator[ResultPage]:
        """Yield its pages, the first included, and fetch each only when it is asked for."""
        return self.answer.pages() if self.answer and self.first else iter(())


class ControlQueries:
    """The control queries of one query. They ask the site as its `learner` knows it by then."""

    def __init__(self, learner: SiteLearner, web: Web, options: RunOptions) -> None:
        self.sent = 0
        self.budget = _MOST_CONTROL_QUERIES
        self._learner = learner
        self._web = web
        self._options = options

    @property
    def site(self) -> Site:
        return self._learner.site

    @property
    def facts(self) -> SiteFacts:
        return self.site.facts

    @property
    def left(self) -> int:
        """Return how many more may be sent."""
        return self.budget - self.sent

    def remember(self, **facts: object) -> None:
        self._learner.see_facts(self.facts.model_copy(update=facts))

    def remember_heeded(self, key: str) -> None:
        self.remember(heeded=tuple(dict.fromkeys([*self.facts.heeded, key])))

    def remember_count(self, count: int, *, filtered: bool) -> None:
        """Note that the site gave or counted so many records, with or without conditions."""
        facts = self.facts
        if not filtered and count > facts.unfiltered_records:
            self.remember(unfiltered_records=count)
        elif filtered and count > facts.most_records:
            cap = facts.cap if facts.cap and facts.cap >= count else None
            self.remember(most_records=count, cap=cap)

    @contextmanager
    def ask(
        self,
        terms: Sequence[Term],
        purpose: str,
        *,
        patient: bool = True,
        limit: int | None = None,
        **changes: object,
    ) -> Iterator[ControlResult]:
        """Yield the result of a query on the site with these `changes`. Its failures are quiet.

        Unless it is `patient`, a page with no records is not waited on for long. `limit` is the
        most records that will be read, if pages after the first will be.
        """
        if self.left <= 0:
            yield ControlResult("failed")
            return
        site = self.site.but(
            **{"profile": None, "detail": None, "detail_plan": DetailPlan(), **changes}
        )
        options = RunOptions(
            limit,
            # Objects can only be compared with objects, and a page's rows with a page's rows.
            self._options.raw and not self._learner.reads_pages,
            is_control=True,
            is_patient=patient,
            archived_columns=self._options.archived_columns,
            search_page=self._options.search_page,
        )
        announce(f"Sending a control query, to see {purpose}")
        result = self._send(site, terms, options)
        asked = shlex.join(map(str, terms)) or "no conditions"
        log.info("Control query %s, to see %s: %s.", asked, purpose, result.outcome)
        try:
            yield result
        finally:
            if result.answer:
                result.answer.close()

    def _send(self, site: Site, terms: Sequence[Term], options: RunOptions) -> ControlResult:
        self.sent += 1
        try:
            answer = self._answer(site, terms, options)
        except QueryRejectedError as refusal:
            return ControlResult("refused", message=str(refusal))
        except DeepwellError as error:
            if isinstance(error, UsageError):  # It never reached the site.
                self.sent -= 1
            log.info("A control query failed: %s", error)
            return ControlResult("failed")
        first = answer.first
        if first.rows and not first.total.rough:
            count = first.total.total or len(first.rows)
            self.remember_count(count, filtered=bool(first.submission.constraints))
        if first.rows:
            return ControlResult("records", answer)
        # A page whose rows could not be read has not shown that there are none.
        is_unread = is_contradicted(judge(Evidence.of(first.facts)))
        return ControlResult("failed" if is_unread else "none", answer, first.opening.said)

    def _answer(self, site: Site, terms: Sequence[Term], options: RunOptions) -> Answer:
        answer = Answer.ask(site, terms, self._web, options)
        try:
            if options.raw and site.wrapper:
                return shortcut(answer, SiteLearner(site, self._web), self._web)
            # A control query that counts records has its answer in a total past its limit.
            if options.limit and (answer.first.total.total or 0) < options.limit:
                answer.enlarge()
        except BaseException:
            answer.close()
            raise
        return answer
