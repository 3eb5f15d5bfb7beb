"""The loop that runs one query: submit it, then turn pages until the list ends."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from deepwell import limits
from deepwell.errors import DeepwellError, LimitError
from deepwell.fetching.client import Web
from deepwell.records import with_source
from deepwell.sites.completeness.evidence import Evidence, Finding, verdict
from deepwell.sites.drivers.html_driver import HtmlDriver
from deepwell.sites.learn_site import learn_site
from deepwell.sites.result_page import Checkpoint, Driver, End, ResultPage, Row
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term

Events = Generator[Row | Checkpoint, None, None]
"""Each page's rows, and then a checkpoint."""


def read_pages(
    driver: Driver, terms: tuple[Term, ...] | None, evidence: Evidence
) -> Iterator[ResultPage]:
    """Yield a query's pages, and add each to the evidence. With no terms, go on from the last."""
    page = _next_page(driver, evidence) if terms is None else driver.submit(terms)
    while isinstance(page, ResultPage):
        evidence.add_page(page.evidence)
        yield page
        page = _next_page(driver, evidence)
    evidence.add(page.findings)


def _next_page(driver: Driver, evidence: Evidence) -> ResultPage | End:
    if evidence.counts.pages >= limits.PAGES_PER_QUERY:
        raise LimitError(f"Stopped at {limits.PAGES_PER_QUERY:,} pages. Narrow the query.")
    try:
        return driver.next(evidence.counts)
    except DeepwellError:
        # A broken link after the last record takes nothing away.
        if evidence.counts.confirmed:
            return End()
        raise


class QueryRun:
    """One query, from its terms to its last record."""

    def __init__(
        self, site: Site, terms: Sequence[Term], web: Web, *, check_replay: bool = False
    ) -> None:
        self.terms = tuple(terms)
        self.evidence = Evidence()
        self.driver: Driver = HtmlDriver(site, web, check_replay=check_replay)
        self._site = site
        self._resumed = False

    @property
    def site(self) -> Site:
        """The site with all that the query has learned of it so far."""
        return learn_site(self._site, self.driver.trace)

    @property
    def conditions(self) -> list[ActiveCondition]:
        return self.driver.trace.conditions

    def resume(self, checkpoint: Checkpoint) -> bool:
        """Go on after a checkpoint. Return False if the query must start again."""
        self._resumed = self.driver.resume(checkpoint)
        if self._resumed:
            self.evidence = evidence_at(checkpoint)
        return self._resumed

    def events(self) -> Events:
        driver, evidence = self.driver, self.evidence
        with closing(driver):
            for page in read_pages(driver, None if self._resumed else self.terms, evidence):
                blanks = dict.fromkeys(evidence.suppressed_fields)
                for index, row in enumerate(page.rows):
                    fields = row.record | driver.details(index) | blanks
                    yield Row(with_source(fields, self._site.url, page.fetched_at), row.identity)
                evidence.add(driver.detail_findings())
                digests = [fingerprint.digest for fingerprint in page.fingerprints]
                yield checkpoint_of(evidence, url=page.resume_url, marks=digests)

    def problems(self) -> list[str]:
        """Return everything that is wrong with the query, once it has run to its end."""
        return verdict(self.evidence).problems


def checkpoint_of(evidence: Evidence, **position: object) -> Checkpoint:
    """Return a checkpoint that keeps the evidence, at the position given by its other fields."""
    kept = {"problems": evidence.problems, "withheld": evidence.suppressed_fields}
    return Checkpoint.model_validate({"tally": evidence.counts, **kept, **position})


def evidence_at(checkpoint: Checkpoint) -> Evidence:
    """Return the evidence that a checkpoint kept."""
    findings = {problem: Finding(problem, problem) for problem in checkpoint.problems}
    return Evidence(checkpoint.tally, findings, checkpoint.withheld)
