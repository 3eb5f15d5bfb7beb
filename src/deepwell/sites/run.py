"""One query, from its terms to its last record."""

from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import repeat

from pydantic import BaseModel

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request
from deepwell.forms.model import Form
from deepwell.language.matching import match_key
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record, stamped
from deepwell.sites.completeness.counts import Counts
from deepwell.sites.details import Details
from deepwell.sites.drivers.first_page import FirstPage
from deepwell.sites.drivers.html import PageRecords, as_text, read
from deepwell.sites.drivers.navigator import Navigator, plain_request
from deepwell.sites.drivers.paginator import Turn, Walk
from deepwell.sites.drivers.submission import Submission, submit
from deepwell.sites.identities import identities
from deepwell.sites.repair.drift import detail_drift, drift, shifted
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition
from deepwell.sites.terms.syntax import Term

_MOST_VALUE_PROBLEMS = 3


@dataclass(frozen=True, slots=True)
class Row:
    record: Record
    identity: list[str]
    """Its fingerprints, if the query is one of several parts."""


class Checkpoint(BaseModel):
    """Where a query stands after a page, for `--resume`."""

    url: str | None = None
    fingerprints: list[str] = []
    """The records of the page at `url`. If it no longer has them, the query starts again."""
    tally: Counts = Counts()
    problems: list[str] = []
    withheld: list[str] = []
    parts: list[list[str]] | None = None
    """Of a split query, the parts that are left."""


Events = Generator[Row | Checkpoint, None, None]


class Search:
    def __init__(
        self, site: Site, terms: Sequence[Term], web: Web, *, check_replay: bool = False
    ) -> None:
        self.site = site
        """Gains what the query learns: the form, the wrapper, and whether HTTP will do."""
        self.terms = terms
        self.form: Form | None = None
        """As the site has it today."""
        self.conditions: list[ActiveCondition] = []
        self.tally = Counts()
        self.problems: list[str] = []
        """What looks wrong, apart from a short count."""
        self.withheld: list[str] = []
        """The fields that are left empty, since they would give another column's values."""
        self._asked = tuple(map(str, terms))
        self._matches_offline = check_replay
        session = site.open_session(web)
        self._navigator = Navigator(session)
        self._reopened: PageRecords | None = None
        self._value_problems = 0
        self._detail_problem: str | None = None
        self._saved_profile = site.profile

    @property
    def holds_tab(self) -> bool:
        return self._navigator.tab is not None

    def reopen(self, checkpoint: Checkpoint) -> bool:
        """Go back to a bookmarked page. False if that cannot be done with certainty."""
        if not checkpoint.url:
            return False
        try:
            self._navigator.send(Request(checkpoint.url))
        except DeepwellError:
            return False
        extracted = read(self._navigator.view, self.site.wrapper, self.site.key)
        if [
            fingerprint.digest for fingerprint in extracted.fingerprints
        ] != checkpoint.fingerprints:
            self._navigator = Navigator(self._navigator.session)
            return False
        self._reopened, self.tally, self.problems = extracted, checkpoint.tally, checkpoint.problems
        self.withheld = checkpoint.withheld
        return True

    def events(self) -> Events:
        with closing(self._navigator):
            before, first = (None, self._reopened) if self._reopened else self.open()
            if first.records:
                yield from self._walk(before, first)

    def verdicts(self) -> list[str]:
        """Everything that is wrong with a query that has run to its end."""
        return [*self.problems, *filter(None, [self.tally.missing_records()])]

    def open(self) -> tuple[VisiblePage | None, PageRecords]:
        """Submit the query. Gives the form's page and the first page of results."""
        navigator = self._navigator
        submission = submit(
            self.site,
            self.site.with_presets(self.terms),
            navigator,
            check_replay=self._matches_offline,
        )
        self.site, self.conditions = submission.site, submission.conditions
        self.form = submission.form
        words = [term.value for term in self.terms if match_key(term.value) and not term.operator]
        finder = FirstPage(navigator, submission.before, words, self.site.wrapper, self.site.key)
        extracted, wrapper = finder.find()
        self.site = self.site.but(wrapper=wrapper)
        if not extracted.records:
            return submission.before, extracted
        if navigator.tab:
            extracted = self._without_browser(submission, extracted)
        return submission.before, extracted

    def _without_browser(self, submission: Submission, drawn: PageRecords) -> PageRecords:
        """Go on by plain HTTP, if the page as served has all that the browser drew."""
        site, served = self.site, submission.served
        plain = served and read(VisiblePage(served.page(site.url)), site.wrapper, site.key)
        if not served or not plain or plain.records != drawn.records:
            self.site = site.but(paging="browser")
            return drawn
        if submission.plain:
            self.site = site.but(submit="http", http_keys=submission.http_keys)
        walk = Walk(site, self._navigator, submission.before, Counts())
        step, drawn_step = walk.step_from(plain), walk.step_from(drawn)
        if (
            not step
            or not drawn_step
            or step.url != drawn_step.url
            or not plain_request(step, plain.view)
        ):
            return drawn
        self._navigator.set_response(served)
        return plain

    def _walk(self, before: VisiblePage | None, first: PageRecords) -> Events:
        site, navigator = self.site, self._navigator
        assert site.wrapper
        details = (
            Details(navigator.session, site.wrapper, site.detail, site.follow)
            if site.detail
            else None
        )
        walk = Walk(site, navigator, before, self.tally)
        try:
            for turn in walk.turns(first, resumed=self._reopened is not None):
                self.site = self.site.but(paging=walk.paging)
                yield from self._page(turn, details)
        except DeepwellError:
            # A broken link after the last record takes nothing away.
            if not (self.tally.confirmed and walk.is_turning):
                raise
        doubt = None if self.tally.confirmed else walk.doubt
        self.problems += filter(None, [doubt, self.tally.doubt()])

    def _page(self, turn: Turn, details: Details | None) -> Events:
        extracted, page, navigator = turn.extracted, turn.extracted.view.page, self._navigator
        self._watch(extracted)
        if details and navigator.tab:
            navigator.session.adopt(navigator.tab.storage_state())
        before = self.tally.records - len(turn.new)
        known: Iterable[list[str]] = (
            identities(extracted, turn.new, before) if self.site.split else repeat([])
        )
        for index, identity in zip(turn.new, known, strict=False):
            fields = details.merged(extracted, index) if details else extracted.records[index]
            if self.withheld:
                fields = fields | dict.fromkeys(self.withheld)
            yield Row(stamped(fields, self.site.url, page.fetched_at), identity)
        if details:
            self._watch_details(details)
        yield Checkpoint(
            url=page.url if turn.linked else None,
            fingerprints=[fingerprint.digest for fingerprint in extracted.fingerprints],
            tally=self.tally,
            problems=self.problems,
            withheld=self.withheld,
        )

    def _watch(self, extracted: PageRecords) -> None:
        """Keep a profile of the first page, or hold it against the one that was saved."""
        for problem in extracted.problems[: _MOST_VALUE_PROBLEMS - self._value_problems]:
            self._value_problems += 1
            self.problems.append(f"A value kept its text: {problem}.")
        wrapper, saved = self.site.wrapper, self._saved_profile
        if self.tally.pages == 2 and self.site.profile and not saved:
            self.site = self.site.but(
                profile=self.site.profile.model_copy(update={"more_pages": True})
            )
        if self.tally.pages > 1 or not wrapper:
            return
        if (plain := as_text(wrapper)) is not wrapper:
            extracted = read(extracted.view, plain)
        if not saved:
            self.site = self.site.but(profile=profile_of(extracted, self._asked))
        elif changes := drift(saved, extracted, is_probe=self._asked == saved.query):
            self.withheld = shifted(saved, extracted, is_probe=self._asked == saved.query)
            if self.withheld:
                changes.append(f"These shifted fields are left empty: {', '.join(self.withheld)}.")
            self.problems += [*changes, "If the site has changed, run `deepwell repair`."]

    def _watch_details(self, details: Details) -> None:
        profile = self.site.profile
        if self.tally.pages == 1 and profile and not profile.details:
            self.site = self.site.but(
                profile=profile.model_copy(update={"details": tuple(details.first)})
            )
        elif self.tally.pages == 1 and profile and self._asked == profile.query:
            self.problems += detail_drift(profile, details.first)
        # The count in it grows from page to page.
        self.problems = [problem for problem in self.problems if problem != self._detail_problem]
        self._detail_problem = details.problem
        self.problems += filter(None, [details.problem])
