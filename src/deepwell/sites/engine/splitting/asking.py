"""Starts the queries of a split, each with all that the earlier ones have learned of the site."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.sites.engine.checks.control_queries import ControlQueries, ControlResult
from deepwell.sites.engine.checks.form_page import can_test_form_page, reusable_form_page
from deepwell.sites.engine.splitting.no_results import NoResultsWording
from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.evidence.facts import Fact, Sign
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import Row
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.partition import last_step_filters
from deepwell.sites.terms.syntax import Term


class PartAsker:
    """Holds the site for the parts of a `whole` query."""

    def __init__(self, whole: PartRun, web: Web, options: RunOptions) -> None:
        self.site = site = whole.run.site
        self._whole = whole.terms
        self._web = web
        sends_any_key = site.submit == "http" and site.http_keys is None
        self._options = replace(options, limit=None, learns=not sends_any_key)
        self._has_list = bool(whole.samples)
        self._has_tried_without_form = options.search_page is not None
        self.no_results = NoResultsWording(whole, self._message_for)
        self._note_refusal(whole)

    def part(
        self, terms: Sequence[Term], is_new: Callable[[Row], bool], known: Sequence[Fact] = ()
    ) -> PartRun:
        """Return a part that has been sent, and whose pages are yet to be read."""
        # Parts differ from each other by design, so only the first list is held to the profile.
        site = self.site.but(profile=None) if self._has_list else self.site
        part = PartRun(site, terms, self._web, self._options, is_new, known, whole=self._whole)
        part.start()
        self.site = self.site.but(facts=part.run.site.facts)
        self._note_refusal(part)
        return part

    def _note_refusal(self, part: PartRun) -> None:
        if part.refusal:
            tested = self._options.tested_messages | {part.refusal}
            self._options = replace(self._options, tested_messages=tested)

    def trial(self, terms: Sequence[Term]) -> PartRun | None:
        """Return a query that was sent only to see how the site answers, or None if it failed."""
        with suppress(DeepwellError):
            part = self.part(terms, lambda _: False)
            part.run.close()
            return part
        return None

    @contextmanager
    def control(self, terms: Sequence[Term], purpose: str) -> Iterator[ControlResult]:
        """Yield the result of a control query."""
        controls = ControlQueries(SiteLearner(self.site, self._web), self._web, self._options)
        with controls.ask(terms, purpose, patient=False) as result:
            yield result

    def _message_for(self, term: Term) -> str:
        """Return what the site says to a term by itself, after any earlier steps of its form."""
        form = self.site.form
        assert form
        last = {condition.key for condition in last_step_filters(form)}
        earlier = [one for one in self._whole if bind(form, [one])[0].key not in last]
        with self.control([*earlier, term], "what no results look like") as result:
            return result.message

    def learn_from(self, part: PartRun) -> None:
        """Take over the wrapper and the quickest route from a part that has records."""
        learned = part.run.site
        self.site = learned.but(profile=self.site.profile or learned.profile)
        if part.first and part.first.rows and not part.first.shows(Sign.OWN_PAGE):
            self._has_list = True
            self._options = replace(self._options, learns=False)

    def try_without_form(self, part: PartRun) -> None:
        """Find out once whether the site answers a search with no visit to its form before it."""
        first = part.first
        if first and can_test_form_page(first) and not self._has_tried_without_form:
            self._has_tried_without_form = True
            page = reusable_form_page(first, part.terms, self.site, self._web, self._options)
            self._options = replace(self._options, search_page=page)
