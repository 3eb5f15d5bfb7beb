"""Turns the captures of a run's pages into the site to save."""

import logging
from collections.abc import Sequence

from deepwell.activity import announce
from deepwell.fetching.client import Web
from deepwell.records import Record
from deepwell.sites.repair.digested import digested
from deepwell.sites.repair.profile import profile_of
from deepwell.sites.routes.api.dating import local_zone
from deepwell.sites.routes.api.json_answer import JsonCapture
from deepwell.sites.routes.api.model import Api
from deepwell.sites.routes.api.replayed_list import ReplyCapture
from deepwell.sites.routes.files.data_file import DataFile
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.reading.opening import untyped_records
from deepwell.sites.routes.submitting.submission import SentForm, Submission
from deepwell.sites.site import Site, SiteFacts
from deepwell.wrappers import Wrapper

log = logging.getLogger(__name__)


class SiteLearner:
    """Keeps `site` up to date with what one query's pages show.

    With `tries_all_keys`, it finds out whether plain HTTP can send the whole form.
    """

    def __init__(self, site: Site, web: Web, *, tries_all_keys: bool = False) -> None:
        self.site = site
        self.reads_pages = False
        """Whether the query's latest rows came from a web page, and not from JSON or a file."""
        self._saved = site
        self._web = web
        self._tries_all_keys = tries_all_keys
        self._dry_run: tuple[SentForm, dict[str, object]] | None = None
        self._has_other_api = False

    def for_site(self, site: Site) -> "SiteLearner":
        """Return a learner for an edited copy of the site, which need not repeat the dry run."""
        learner = SiteLearner(site, self._web, tries_all_keys=self._tries_all_keys)
        learner._dry_run = self._dry_run
        return learner

    def see_submission(self, submission: Submission) -> None:
        """Learn the form, as the browser has read it."""
        if submission.by == "none":
            self._update(submit="none")
        elif submission.by == "browser" and submission.form:
            self._update(form=submission.form.without_typed_values())

    def see_first(self, page: ResultPage) -> None:
        """Learn the wrapper, the profile and the cheapest way to send the query.

        The same page may be seen again, as another wrapper reads it.
        """
        submission, capture = page.submission, page.capture
        self.reads_pages = page.route != "api"
        if isinstance(capture, HtmlCapture):
            self._see_list(page, capture)
        elif isinstance(capture, DataFile):
            self._see_file(page, capture)
        elif isinstance(capture, JsonCapture) and capture.is_as_served:
            self._update(paging="http", **self._by_http(submission.sent_form))

    def _see_file(self, page: ResultPage, file: DataFile) -> None:
        if self.site.wrapper:
            # What the site's pages have shown of their columns and counts does not hold for files.
            counts = {"most_records": 0, "unfiltered_records": 0, "cap": None}
            facts = self.site.facts.model_copy(update=counts)
            self._update(wrapper=None, unread_markup=None, profile=None, facts=facts)
        if not self.site.profile and page.rows:
            self._update(profile=file.profile(page.submission.terms))
        if file.needs_browser:
            self._needs_browser()
        else:
            self._update(paging="http", **self._by_http(page.submission.sent_form))

    def _see_list(self, page: ResultPage, capture: HtmlCapture) -> None:
        used, profile = capture.reader.site, self._saved.profile
        is_list = bool(page.rows) and page.rows[0].id.source == "list"
        if not profile and is_list:
            profile = profile_of(untyped_records(capture.listed, used), page.submission.terms)
        self._update(wrapper=used.wrapper, unread_markup=used.unread_markup, profile=profile)
        if capture.served_as_drawn:
            by_http = self._by_http(page.submission.sent_form)
            # Another wrapper's reading of this page may have seemed to need the browser.
            is_settled = self._saved.paging == "http" or (
                self._saved.paging == "browser" and not by_http
            )
            self._update(paging=self._saved.paging if is_settled else "unseen", **by_http)
        elif capture.served_as_drawn is False:
            self._needs_browser()

    def see_page(self, page: ResultPage) -> None:
        """Learn how the site's pages are turned."""
        capture, profile = page.capture, self.site.profile
        self.reads_pages = page.route != "api"
        is_enlarged = profile and len(page.rows) > profile.page_size
        if page.number > 1 or is_enlarged:
            self.note_more_pages()
        if isinstance(capture, HtmlCapture) and capture.served_as_drawn is False:
            self._needs_browser()
        elif isinstance(capture, HtmlCapture) and page.number > 1:
            self._update(paging=page.route)
        self._see_layout(page)

    def see_details(self, samples: Sequence[Record]) -> None:
        """Keep the detail fields of the first records, if the profile has none."""
        profile = self.site.profile
        if profile and not profile.details:
            self._update(profile=profile.model_copy(update={"details": digested(tuple(samples))}))

    def see_detail_wrapper(self, wrapper: Wrapper | None) -> None:
        self._update(detail=wrapper)

    def see_detail_plan(self, **changes: object) -> None:
        self._update(detail_plan=self.site.detail_plan.model_copy(update=changes))

    def see_facts(self, facts: SiteFacts) -> None:
        self._update(facts=facts)

    def see_api(self, api: Api, *, replaces_saved: bool, has_more_pages: bool) -> None:
        """Note the API that the query goes on by. The site may have a saved one that knows more."""
        self._has_other_api = not replaces_saved
        if replaces_saved:
            self._update(api=api)
        if has_more_pages:
            self.note_more_pages()

    def note_more_pages(self) -> None:
        profile = self.site.profile
        if profile and not self._saved.profile and not profile.more_pages:
            self._update(profile=profile.model_copy(update={"more_pages": True}))

    def _see_layout(self, page: ResultPage) -> None:
        """Keep what the page has drawn for a reply's new kinds of value."""
        api, capture = self.site.api, page.capture
        drawn = capture.drawn_layout if isinstance(capture, ReplyCapture) else None
        if api and drawn and not self._has_other_api:
            self._update(api=api.model_copy(update={"layout": drawn, "zone": local_zone()}))

    def _needs_browser(self) -> None:
        self._update(paging="browser")
        if self.site.submit == "http":
            self._update(submit="browser", http_keys=None)

    def _by_http(self, sent: SentForm | None) -> dict[str, object]:
        """Return the site's fields for sending a form by plain HTTP, or none if that fails."""
        if not sent:
            return {}
        if not self._dry_run or self._dry_run[0] is not sent:
            self._dry_run = sent, self._try_http(sent)
        return self._dry_run[1]

    def _try_http(self, sent: SentForm) -> dict[str, object]:
        from deepwell.sites.learning.dry_run import sends_the_same, sends_the_same_for_all_keys

        announce("Trying the form without the browser")
        if not sends_the_same(sent):
            log.info("Plain HTTP would send another request.")
            return {}
        may_send_all = self._tries_all_keys and sent.is_main
        if may_send_all and sends_the_same_for_all_keys(
            sent, self.site.open_session(self._web), self._web
        ):
            log.info("Plain HTTP would send the same request for all keys.")
            return {"submit": "http", "http_keys": None}
        log.info("Plain HTTP would send the same request for these keys.")
        return {"submit": "http", "http_keys": sent.keys}

    def _update(self, **fields: object) -> None:
        self.site = self.site.but(**fields)
