"""Runs one query of a watch, and says how far its records can be trusted."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from deepwell import clock
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.combined.gates import Gates
from deepwell.sites.combined.plan import SitePlan
from deepwell.sites.combined.site_run import SiteRun
from deepwell.sites.engine.fixed_dates import fixed_terms
from deepwell.sites.engine.site_queries import SiteQueries
from deepwell.sites.evidence.verdict import Finding, is_contradicted, problems
from deepwell.sites.options import RunOptions
from deepwell.sites.recall import READING_KEY
from deepwell.sites.site import Site
from deepwell.watching.model import SentQuery, Sighting
from deepwell.watching.targets import WatchedSite


@dataclass
class ListReading:
    """The records that a query gave."""

    query: SentQuery
    site: Site
    """With what the query has learned of it."""
    key: Sequence[str]
    row_fields: Sequence[str]
    sightings: list[Sighting]
    findings: list[Finding]
    is_limited: bool

    @property
    def problems(self) -> list[str]:
        return problems(self.findings, accept_unproven=self.site.accept_unproven)

    @property
    def is_complete(self) -> bool:
        """Return whether the run had no problem, and did not stop at its limit."""
        return not (self.problems or self.is_limited)

    @property
    def is_empty_without_proof(self) -> bool:
        """Return whether it has no records, and passes only because the site accepts that."""
        return self.is_complete and not self.sightings and bool(problems(self.findings))

    @property
    def is_misread(self) -> bool:
        """Return whether the records answer another query, or have values in the wrong fields."""
        return is_contradicted(f for f in self.findings if f.claim == "asked" or f.topic == "drift")


class SiteReader:
    """Runs the queries of a watch's sites, which may be on several threads."""

    def __init__(self, web: Web, on_record: Callable[[], None]) -> None:
        self.web, self._on_record = web, on_record
        self._gates = Gates(web)
        self.stop = threading.Event()

    def read(
        self,
        watched: WatchedSite,
        plan: SitePlan,
        options: RunOptions,
        batch: SiteQueries | None = None,
    ) -> ListReading:
        """Return a query's records. A failure of the site is in the reading's findings.

        The queries of a `batch` share what they learn of the site, and that it is down.
        """
        terms = fixed_terms(plan.site, plan.terms, self.web, clock.today())
        run = SiteRun(replace(plan, terms=terms), options, is_batch=batch is not None)
        run.stop, run.queries = self.stop, batch or run.queries
        sightings = []
        for record in self._gates.records(run):
            sightings.append(_sighting(record))
            self._on_record()
        if self.stop.is_set():
            raise KeyboardInterrupt
        site, conditions = run.queries.site, run.queries.conditions
        query = SentQuery(
            url=site.url,
            clicks=site.clicks,
            terms=tuple(sorted(map(str, terms))),
            defaults=tuple(condition.text for condition in conditions if condition.default),
            filters=tuple(map(str, plan.filters)),
            fields=watched.fields,
        )
        return ListReading(
            query=query,
            site=site,
            key=watched.key,
            row_fields=[plan.columns.get(name, name) for name in site.field_names],
            sightings=sightings,
            findings=run.findings,
            is_limited=len(sightings) == options.limit,
        )


def _sighting(record: Record) -> Sighting:
    note = record.pop(READING_KEY)
    return Sighting(record, note["link"], note["pages"])
