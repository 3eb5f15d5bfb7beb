"""Sends control queries, each in a session of its own, and keeps what they establish."""

import logging
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from deepwell.errors import DeepwellError, QueryRejectedError, UsageError
from deepwell.fetching.client import Web
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.drivers.site_driver import SiteDriver
from deepwell.sites.engine.loop import read_pages
from deepwell.sites.result_page import Driver, ResultPage
from deepwell.sites.site import Facts, Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

MOST_CONTROL_QUERIES = 5


@dataclass(frozen=True)
class ControlAnswer:
    """How the site answered a control query."""

    outcome: Literal["records", "none", "refused", "failed"]
    """`failed` also stands for a query that could not be sent."""
    driver: Driver
    evidence: Evidence
    first: ResultPage | None = None

    def pages(self) -> Iterator[ResultPage]:
        """Yield its pages, the first included, and fetch each only when it is asked for."""
        rest = read_pages(self.driver, None, self.evidence)
        return chain([self.first], rest) if self.first else iter(())


class Controls:
    """The control queries of one query. `site` returns the site as that query has learned it."""

    def __init__(self, site: Callable[[], Site], facts: Facts, web: Web) -> None:
        self.facts = facts
        self.sent = 0
        self.budget = MOST_CONTROL_QUERIES
        self._site = site
        self._web = web

    @property
    def site(self) -> Site:
        return self._site()

    def remember(self, **facts: object) -> None:
        self.facts = self.facts.model_copy(update=facts)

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
    ) -> Iterator[ControlAnswer]:
        """Yield the answer to a query on the site with these `changes`. Its failures are quiet.

        Unless it is `patient`, a page with no records is not waited on for long. `limit` is the
        most records that will be read, if pages after the first will be.
        """
        site = self.site.but(**{"profile": None, "detail": None, "split": (), **changes})
        driver = SiteDriver(site, self._web, is_control=True, patient=patient, limit=limit)
        evidence = Evidence()
        with closing(driver):
            answer = ControlAnswer("failed", driver, evidence)
            if self.sent < self.budget:
                answer = self._send(tuple(terms), driver, evidence)
                asked = shlex.join(map(str, terms)) or "no conditions"
                log.info("Control query %s, to see %s: %s.", asked, purpose, answer.outcome)
            yield answer

    def _send(self, terms: tuple[Term, ...], driver: Driver, evidence: Evidence) -> ControlAnswer:
        self.sent += 1
        try:
            first = next(read_pages(driver, driver.submit(terms), evidence), None)
        except QueryRejectedError:
            return ControlAnswer("refused", driver, evidence)
        except DeepwellError as error:
            self.sent -= isinstance(error, UsageError)
            log.info("A control query failed: %s", error)
            return ControlAnswer("failed", driver, evidence)
        if first and not first.evidence.total.rough:
            count = first.evidence.total.total or len(first.rows)
            self.remember_count(count, filtered=bool(driver.trace.constraints))
        return ControlAnswer("records" if first else "none", driver, evidence, first)
