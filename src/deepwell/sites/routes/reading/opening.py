"""Makes the result page that opens an answer, with its sections and its drift from the profile."""

import logging
from dataclasses import dataclass, replace

from deepwell.errors import SiteError, UsageError
from deepwell.fetching.messages import Request, Response
from deepwell.sites.evidence.facts import Fact, Observation, SectionsFound, Sign
from deepwell.sites.options import RunOptions
from deepwell.sites.repair.digested import digested
from deepwell.sites.repair.drift import drift, shifted
from deepwell.sites.routes.api.json_answer import is_json_answer
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.files.answer import file_answer, file_page, is_direct
from deepwell.sites.routes.files.data_file import DataFile, may_be_html, read_reply
from deepwell.sites.routes.model import JsonStep, ResizeStep, ResultPage
from deepwell.sites.routes.paging.indexes import is_only_an_index
from deepwell.sites.routes.paging.next_request import next_request
from deepwell.sites.routes.paging.query_links import QueryLinks
from deepwell.sites.routes.paging.sections import Sections, find_sections
from deepwell.sites.routes.reading.first_page import FirstPage, FirstPageReader
from deepwell.sites.routes.reading.list_reader import HtmlCapture, ListReader, Place, capture_of
from deepwell.sites.routes.reading.record_page import Captions
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.sites.routes.reading.unread import common_unread_markup
from deepwell.sites.routes.submitting.submission import Submission, carries
from deepwell.sites.site import Site
from deepwell.wrappers import Wrapper

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class OpeningReader:
    """Reads the first page of a site's answers."""

    site: Site
    options: RunOptions
    has_login: bool

    def data_page(self, submission: Submission, document: Document) -> ResultPage | None:
        """Return the page for an answer that is a file, or JSON for the API route, or else None."""
        if file := file_answer(submission, document):
            return self.file_page(submission, document, file)
        if self.site.wrapper or not is_json_answer(document.view.page, submission):
            return None
        return ResultPage(document.route, submission, document, handover=JsonStep())

    def file_page(self, submission: Submission, document: Document, file: Response) -> ResultPage:
        """Return a file's rows. One that holds only markup or a message is read as a web page."""
        content = read_reply(file)
        if isinstance(content, DataFile):
            if self.site.has_details:
                raise UsageError("The site answers with a file, not with pages. Drop --detail.")
            content = replace(content, needs_browser=not is_direct(file, document))
            return file_page(self.site, submission, content)
        shown = Document.of(Request(file.url), content, self.site.url)
        shown = replace(shown, exchanges=document.exchanges)
        submission = replace(submission, navigated=True)
        first = FirstPageReader(self.site, submission, shown).read(self.site.wrapper)
        if first.page.records and not may_be_html(file):
            raise SiteError(f"{file.url} sent a web page in place of its file. Try again later.")
        return self.page(submission, shown, first)

    def read_again(
        self,
        page: ResultPage,
        wrapper: Wrapper | None,
        unread_markup: tuple[str, ...] | None = None,
        captions: Captions | None = None,
    ) -> ResultPage:
        """Extract a first page again with another wrapper. If it is None, guess one anew."""
        capture = capture_of(page)
        document = capture.drawn or capture.document
        first = FirstPageReader(self.site, page.submission, document).read(wrapper, captions)
        return self.page(page.submission, document, first, unread_markup)

    def as_list(self, page: ResultPage) -> ResultPage:
        """Extract a first page again with the site's wrapper, whatever the page says of itself."""
        capture = capture_of(page)
        document = capture.drawn or capture.document
        records = read(document.view, self.site.wrapper, self.site.key)
        return self.page(page.submission, document, FirstPage(records, self.site.wrapper))

    def page(
        self,
        submission: Submission,
        document: Document,
        first: FirstPage,
        unread_markup: tuple[str, ...] | None = None,
    ) -> ResultPage:
        """Return the result page for what was read from the first document."""
        if not self.site.wrapper and is_only_an_index(first.page.spans):
            unlisted = Observation(Sign.UNEXPLAINED_EMPTY, document.url or "")
            without = FirstPage(PageRecords(document.view), None, [unlisted])
            index = _page_with_no_list(self.site, submission, document, without)
            if index.section_steps:
                return index
        site = self._with_wrapper(first, unread_markup)
        if not first.page.records or first.shows(Sign.OWN_PAGE):
            return _page_with_no_list(site, submission, document, first)
        result = self._list_page(site, submission, document, first.page)
        capture = capture_of(result)
        sections = self._sections(capture.listed, submission, result.total.total)
        needs_session = self._needs_session(capture, sections)
        facts: list[Fact] = [*first.facts, *result.facts, *self._drift(site, submission, first)]
        steps = [*result.steps, *sections.others]
        if sections.are_certain:
            log.info("The list has further sections: %s.", [s.label for s in sections.others])
            facts.append(SectionsFound(sections.is_overview, sections.total))
        elif capture.control and not needs_session:
            steps.append(ResizeStep())
        if sections.is_overview and not (capture.control and not capture.control.appends):
            # Its own "more" links are those of its groups.
            steps = list(sections.others)
        opening = replace(first.opening, needs_session=needs_session)
        return replace(result, steps=steps, facts=facts, opening=opening)

    def _sections(self, page: PageRecords, submission: Submission, total: int | None) -> Sections:
        query = QueryLinks.of(page.view.page.url, submission, self.site.url)
        sections = find_sections(page.view, page.nodes, query, total)
        # A list with no total may be an excerpt, however the index has served another.
        filters = self.site.facts.filter_indexes if total else {}
        steps = [s for s in sections.others if not (s.index and s.index.name in filters)]
        return replace(sections, others=steps)

    def _with_wrapper(self, first: FirstPage, unread_markup: tuple[str, ...] | None) -> Site:
        """Return the site with the wrapper that has read the page, if it had none."""
        if self.site.wrapper or not first.wrapper:
            return self.site
        if unread_markup is None:
            unread_markup = common_unread_markup(first.page)
        examples = digested(first.wrapper.examples)  # Nobody chose these records.
        wrapper = first.wrapper.model_copy(update={"examples": examples})
        return self.site.but(wrapper=wrapper, unread_markup=unread_markup)

    def _list_page(
        self, site: Site, submission: Submission, document: Document, page: PageRecords
    ) -> ResultPage:
        """Return the page as served, if plain HTTP can go on from that, and else as drawn."""
        place = Place(records=len(page.records))
        result = ListReader(site, submission, page).page(document, page, place)
        if not document.is_live or self.options.keeps_browser:
            return result
        served = served_like(document, page, site)
        is_same = served is not None
        if served and _turns_by_http(served[1], capture_of(result)):
            log.info(
                "Going on by plain HTTP, since the served page has the same records and pager."
            )
            if not self.site.wrapper:
                unread = [*(site.unread_markup or ()), *common_unread_markup(served[1])]
                site = site.but(unread_markup=tuple(dict.fromkeys(unread)))
            # The query that first meets a site's paging has the browser at hand.
            is_untried = site.paging == "unseen" and not self.options.is_control
            tries_scripts = is_untried and submission.by == "browser"
            reader = ListReader(site, submission, served[1], tries_scripts=tries_scripts)
            result = reader.page(*served, place)
        elif is_same:
            log.info("Staying in the browser, since plain HTTP has no way to a next page.")
        else:
            log.info("Staying in the browser, since scripts draw the records.")
        capture = replace(capture_of(result), served_as_drawn=is_same, drawn=document)
        return replace(result, capture=capture)

    def _needs_session(self, capture: HtmlCapture, sections: Sections) -> bool:
        """Return whether another query could replace this one, given the links that lead on."""
        submission = capture.reader.submission
        links = [capture.control.url] if capture.control else [s.url for s in sections.others]
        if links and all(url and carries([Request(url)], submission.sent_values) for url in links):
            return False
        if links and submission.navigated:
            return True
        # A login shares one session on the server with the control queries.
        return self.has_login and (bool(links) or capture.document.view.has_scripts)

    def _drift(self, site: Site, submission: Submission, first: FirstPage) -> list[Observation]:
        """Return how the page differs from the saved profile."""
        profile = site.profile
        if not profile:
            return []
        page = untyped_records(first.page, site)
        is_probe = submission.terms == profile.query
        if not (changes := drift(profile, page, is_probe=is_probe)):
            return []
        if moved := shifted(profile, page, is_probe=is_probe):
            changes.append(f"These shifted fields are left empty: {', '.join(moved)}.")
        changes.append("If the site has changed, run `deepwell repair`.")
        facts = [Observation(Sign.DRIFT, key=change) for change in changes]
        return facts + [Observation(Sign.FIELD_SHIFTED, key=name) for name in moved]


def untyped_records(page: PageRecords, site: Site) -> PageRecords:
    """Return a page's records as the page spells them, without their types."""
    plain = site.wrapper and without_types(site.wrapper)
    return page if plain is site.wrapper else read(page.view, plain)


def served_like(
    document: Document, drawn: PageRecords, site: Site
) -> tuple[Document, PageRecords] | None:
    """Return a page as the server sent it, with its records, if they are those that were drawn."""
    served = None if document.broken_streams else document.as_served()
    if not served:
        return None
    page = read(served.view, site.wrapper, site.key)
    return (served, page) if page.records == drawn.records else None


def _turns_by_http(served: PageRecords, drawn: HtmlCapture) -> bool:
    """Return whether the served page has the drawn page's pager, and no script works that."""
    controls = drawn.reader.controls(served, drawn.place)
    if not controls or not drawn.control or controls[0].url != drawn.control.url:
        return False
    return next_request(controls[0], served.view) is not None


def _page_with_no_list(
    site: Site, submission: Submission, document: Document, first: FirstPage
) -> ResultPage:
    """Return an answer that has no records, or that is one record's own page."""
    reader = ListReader(site, submission, first.page)
    return ResultPage(
        document.route,
        submission,
        HtmlCapture(document, first.page, reader, Place()),
        rows=reader.rows(first.page),
        steps=[] if first.page.records else reader.index_steps(first.page),
        facts=first.facts,
        opening=first.opening,
        url=document.url,
        fetched_at=document.view.page.fetched_at,
    )
