"""The driver that every query uses: the site's own API if it can, and else its pages."""

import logging
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING

from deepwell.errors import BrowserError, DeepwellError, SiteError, UsageError
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.completeness.evidence import Evidence
from deepwell.sites.completeness.findings import Finding
from deepwell.sites.evidence.tally import Counts, Repeats
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.result_page import Checkpoint, End, ListSample, Opening, ResultPage
from deepwell.sites.routes.api.model import NotShownError
from deepwell.sites.routes.api.object_pages import by_values
from deepwell.sites.routes.api.route import ApiRoute
from deepwell.sites.site import Site
from deepwell.sites.terms.page_size import size_term
from deepwell.sites.terms.syntax import Term

if TYPE_CHECKING:
    from deepwell.sites.api.json_pages import JsonPages
    from deepwell.sites.drivers.html_driver import HtmlDriver

log = logging.getLogger(__name__)


class SiteDriver:
    """A `Driver` that takes the cheapest route which has been shown to give the same records.

    With `learns`, it finds out how later queries can do without the browser. `limit` is the most
    records that are wanted.
    """

    def __init__(
        self,
        site: Site,
        web: Web,
        *,
        learns: bool = False,
        is_control: bool = False,
        patient: bool = True,
        limit: int | None = None,
    ) -> None:
        self.trace = Trace()
        self.opening = Opening()
        self._site, self._web, self._learns, self._limit = site, web, learns, limit
        self._is_control, self._patient = is_control, patient
        self._terms: tuple[Term, ...] = ()
        self._html: HtmlDriver | None = None
        self._json: JsonPages | None = None
        self._route: ApiRoute | None = None
        self._held: Iterator[ResultPage | End | DeepwellError] = iter(())
        """Pages that the browser has already turned."""
        self._is_stale = False
        """Whether the saved API has failed, and not merely met something new."""
        self._given: Counter[int] = Counter()

    @property
    def holds_tab(self) -> bool:
        return bool(self._html and self._html.holds_tab)

    def close(self) -> None:
        if self._html:
            self._html.close()
        if self._route:
            self._route.close()

    def submit(self, terms: tuple[Term, ...]) -> ResultPage | End:
        self._terms, obstacle = terms, None
        if self._site.usable_api(must_be_probed=self._learns):
            try:
                route = ApiRoute.of_saved(self._site, terms, self._web)
                self._is_stale = True
                first = self._adopt(route, route.first(self._limit))
                log.info("Asking the site's own API, which was shown to agree with the browser.")
                return first
            except NotShownError as reason:
                log.info("Not asking the site's own API: %s", reason)
                obstacle = reason
        first = self._by_pages(obstacle)
        if self._is_control and self._site.raw:
            return self.shortcut(first)
        if not (self._is_control and self._limit and isinstance(first, ResultPage)):
            return first
        # A control query that counts records has its answer in a total past its limit.
        return first if (first.evidence.total.total or 0) >= self._limit else self._enlarged(first)

    def _by_pages(self, obstacle: NotShownError | None) -> ResultPage | End:
        from deepwell.sites.api.json_pages import JsonPages, json_answer
        from deepwell.sites.drivers.html_driver import HtmlDriver

        html = self._html = HtmlDriver(
            self._site,
            self._web,
            check_replay=self._learns,
            is_control=self._is_control,
            patient=self._patient,
        )
        try:
            html.send(self._terms)
        except BrowserError as error:
            raise (
                SiteError(f"{obstacle} That takes the browser, but: {error}") if obstacle else error
            ) from None
        finally:
            self.trace = html.trace
        place = (
            None if self._site.wrapper else json_answer(html.navigator.view.page, html.submission)
        )
        if place is None:
            return self._from_pages(html.first_page())
        log.info("Reading the answer as JSON.")
        self._json = JsonPages(html.navigator, html.submission, place)
        self.opening = Opening(is_data=True)
        return self._json.first()

    def _from_pages(self, page: ResultPage | End) -> ResultPage | End:
        assert self._html
        self.opening = self._html.opening
        return by_values(page) if self._site.api and isinstance(page, ResultPage) else page

    def _adopt(self, route: ApiRoute, first: ResultPage | End) -> ResultPage | End:
        self._route, self.trace = route, route.trace
        self.opening = Opening(has_next=True, is_data=True)
        return self._noted(first)

    def _noted(self, page: ResultPage | End) -> ResultPage | End:
        if isinstance(page, ResultPage) and not self._site.raw:
            self._given.update(keys.texts[0] for keys in page.keys)
        return page

    def shortcut(self, first: ResultPage | End) -> ResultPage | End:
        html = self._html
        if not html or self._json or isinstance(first, End):
            return first
        try:
            if self._is_worth_learning(html, first):
                from deepwell.sites.learning.learn_api import ApiLearning

                keeps = not self._site.usable_api(must_be_probed=self._learns) or self._is_stale
                learning = ApiLearning(html, self._terms, first, self._web)
                self._held = learning.held_pages()
                route, page = learning.run(self._limit, probes=self._learns and keeps, keeps=keeps)
                log.info("Going on by the site's own API, which gives the same records.")
                html.close()
                self._html, self._held = None, iter(())
                return self._adopt(route, page)
            reason = "Its records do not come in JSON."
        except NotShownError as error:
            log.info("Staying in the browser: %s", reason := str(error))
        if self._site.raw:
            raise UsageError(f"This site's own objects cannot be given. {reason} Leave out --raw.")
        return self._enlarged(first)

    def _enlarged(self, first: ResultPage) -> ResultPage:
        """Return the first page in the site's largest size, if that saves requests."""
        html = self._html
        if not html or self._json or html.holds_tab:
            return first
        opening, form = html.opening, html.site.form
        # The larger page costs one request, and so does a second page.
        is_long = opening.has_next and self._wanted(first) > 2 * len(first.rows)
        is_chosen = form and size_term(form, html.site.prepared(self._terms))
        is_plain = not (opening.has_sections or opening.needs_session)
        return html.with_larger_page(first) if is_long and is_plain and not is_chosen else first

    def _wanted(self, first: ResultPage) -> float:
        return min(self._limit or inf, first.evidence.total.total or inf)

    def _is_worth_learning(self, html: "HtmlDriver", first: ResultPage) -> bool:
        site, evidence = self._site, first.evidence
        if not html.holds_tab or html.trace.served_as_drawn or html.opening.has_sections:
            return False
        if not html.site.wrapper:  # The one result came as its own page.
            return False
        # The parts of a split are compared with each other, so all must take one route.
        is_plain = not (site.detail or (site.split and not site.api) or evidence.suppressed_fields)
        is_sound = all(each.status != "contradicted" for each in evidence.findings)
        has_all = len(first.rows) >= self._wanted(first)
        return is_plain and is_sound and (self._learns or site.raw or not has_all)

    def next(self, counts: Counts) -> ResultPage | End:
        if self._json:
            return self._json.next(counts)
        if self._route:
            try:
                return self._noted(self._route.next(counts))
            except NotShownError as reason:
                if self._site.raw:
                    raise
                log.info("Going back to the browser: %s", reason)
                self._route.close()
                self._route, self._held = None, self._rest_by_pages(reason)
        page = next(self._held, None) or self._require_html().next(counts)
        if isinstance(page, DeepwellError):
            raise page
        return self._from_pages(page)

    def _rest_by_pages(self, obstacle: NotShownError) -> Iterator[ResultPage | End]:
        """Yield the browser's pages of the same query, without the records that were given."""
        trace, evidence = self.trace, Evidence()
        self._site = self._site.but(
            api=trace.api or self._site.api, wrapper=trace.wrapper or self._site.wrapper
        )
        first = self._by_pages(obstacle)
        self.trace, html = trace, self._require_html()
        trace.api = None
        last: ResultPage | End = first
        while isinstance(last, ResultPage):
            evidence.add_page(last.evidence)
            page, new = by_values(last), []
            for at, keys in enumerate(page.keys):
                if self._given[keys.texts[0]] > 0:
                    self._given[keys.texts[0]] -= 1
                else:
                    new.append(at)
            if new:
                counted = replace(page.evidence, records=len(new), repeats=Repeats())
                yield replace(page, rows=[page.rows[at] for at in new], evidence=counted)
            last = html.next(evidence.counts)
        yield last

    def _require_html(self) -> "HtmlDriver":
        assert self._html
        return self._html

    def reread(self, sample: ListSample | None) -> ResultPage | End:
        return self._from_pages(self._require_html().reread(sample))

    def unasked_list(self) -> ListSample | None:
        return self._require_html().unasked_list()

    def related_words(self) -> list[str]:
        if self._route:
            return self._route.related_words()
        return [] if self._json else self._require_html().related_words()

    def resume(self, checkpoint: Checkpoint) -> bool:
        return bool(self._html and not self._json and self._html.resume(checkpoint))

    def details(self, index: int) -> Record:
        return self._html.details(index) if self._html and self._site.detail else {}

    def detail_findings(self) -> list[Finding]:
        return self._html.detail_findings() if self._html else []
