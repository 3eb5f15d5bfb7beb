"""Reads an answer that has few records or none, with the help of a fuller list of the same site."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from deepwell import wrappers
from deepwell.errors import DeepwellError
from deepwell.fetching.messages import Request
from deepwell.pages.visible import VisiblePage
from deepwell.sites.details.links import RowLinks
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.terms import nonsense_query, related_words_of, wider_queries
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.routes.reading.opening import OpeningReader
from deepwell.sites.routes.reading.record_page import RecordPage
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.sites.routes.reading.totals import own_lines, read_stated
from deepwell.sites.routes.reading.unread import common_unread_markup
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.wrappers import Wrapper

log = logging.getLogger(__name__)

_FULL_LIST = 5
"""So many records show what varies from one to the next."""
_FEWEST_OF_A_SAMPLE = 3
_SHORTEST_TELLING_WORD = 3


@dataclass(frozen=True)
class ListSample:
    """A full list of the site, and the wrapper that reads it."""

    page: PageRecords
    wrapper: Wrapper
    unread_markup: tuple[str, ...] | None
    is_results: bool
    """Whether it is known to be a list of results, and not some other list of the form's page."""
    is_control: bool
    """Whether a control query gave it."""


class ShortAnswerCheck:
    """Gives an answer's first page a better reading, where it has too few records to guess from."""

    def __init__(self, controls: ControlQueries, answer: Answer) -> None:
        routes = answer.routes
        self._controls = controls
        self._answer = answer
        self._constraints = answer.first.submission.constraints
        self._reader = OpeningReader(routes.site, routes.options, routes.session.has_login)
        self.other_list: VisiblePage | None = None
        """Another query's list, if one was seen and this page has nothing of it."""

    def improve_reading(self) -> None:
        """Read the first page with a fuller list's wrapper, where its own guess is not enough."""
        answer, own = self._answer, self._answer.first
        if own.route == "api":
            return
        if not answer.routes.site.wrapper and _needs_fuller_list(own):
            answer.first = self._by_fuller_list(own)
        elif own.shows(Sign.OWN_PAGE_UNREAD) and (sample := self._list_by_saved_wrapper()):
            answer.first = self._read_like(own, sample)

    def _by_fuller_list(self, own: ResultPage) -> ResultPage:
        without_rows = None
        for sample in self._samples(own):
            page = self._read_like(own, sample)
            if _is_better(page, own, sample):
                log.info(
                    "Took the wrapper from a fuller list, of %d records.", len(sample.page.ids)
                )
                self.other_list = None if page.rows else sample.page.view
                return page
            if sample.is_control and not page.rows and len(sample.wrapper.fields) > 1:
                self.other_list, without_rows = sample.page.view, page
            if sample.is_control and sample.is_results:
                break
        if not self._is_echo(own):
            return own
        return without_rows or replace(own, facts=[*own.facts, Observation(Sign.ROW_FOR_ANY_WORD)])

    def _is_echo(self, own: ResultPage) -> bool:
        """Return whether a lone, uncounted row shows a nonsense word too, and so is no hit."""
        is_lone = len(own.rows) == 1 and not own.shows(Sign.OWN_PAGE) and not own.total.total
        query = nonsense_query(self._controls.site.form, self._answer.terms, own) if is_lone else []
        if not query:
            return False
        with self._controls.ask(query, "if the row is a hit", patient=False) as result:
            first = result.first
        return bool(first and len(first.rows) == 1 and _mostly_shows_a_word(first))

    def _read_like(self, own: ResultPage, sample: ListSample) -> ResultPage:
        """Return the first page in the fields of a sample's wrapper."""
        page = self._reader.read_again(own, sample.wrapper, sample.unread_markup)
        if page.shows(Sign.OWN_PAGE_UNREAD) and (captions := self._captions(sample)):
            return self._reader.read_again(own, sample.wrapper, sample.unread_markup, captions)
        return page

    def _captions(self, sample: ListSample) -> dict[str, str]:
        """Open a listed record's own page, and return where it shows each of the list's fields."""
        listed = read(sample.page.view, without_types(sample.wrapper))
        if not listed.records or not (url := RowLinks(listed).likeliest(0, None)):
            return {}
        try:
            document = Document.fetch(
                self._answer.routes.session, Request(url), listed.view.page.url
            )
        except DeepwellError:
            return {}
        submission = Submission("none", before=self._answer.first.submission.before)
        return dict(RecordPage(document.view, submission).captions_of(listed.records[0]))

    def _samples(self, own: ResultPage) -> Iterator[ListSample]:
        if unasked := _unasked_list(own):
            yield unasked
        least = max(min(len(own.rows), _FULL_LIST - 1), _FEWEST_OF_A_SAMPLE - 1)
        for query in wider_queries(self._answer.terms, self._constraints, related_words_of(own)):
            # One control query is kept for a nonsense word.
            if self._controls.left <= 1:
                return
            with self._controls.ask(query, "a fuller list", patient=False, wrapper=None) as result:
                first = result.first
            if first and len(first.rows) > least and (sample := _sample_of(first)):
                yield sample

    def _list_by_saved_wrapper(self) -> ListSample | None:
        first = any_list(self._controls, self._answer)
        return _sample_of(first) if first else None


def any_list(controls: ControlQueries, answer: Answer) -> ResultPage | None:
    """Return the first page of some query in which the site's wrapper finds records, or None."""
    site, constraints = controls.site, answer.first.submission.constraints
    if not site.wrapper:
        return None
    probe: list[Sequence[Term]] = [parse_query(site.profile.query)] if site.profile else []
    for query in [*probe, *wider_queries(answer.terms, constraints, ())]:
        with controls.ask(query, "that the wrapper finds a list", patient=False) as result:
            if result.first and not result.first.shows(Sign.OWN_PAGE):
                return result.first
    return None


def _fully_meets_query(page: ResultPage) -> bool:
    """Return whether every record visibly meets some condition, and none goes against one."""
    found = page.agreement.values() if page.rows else ()
    return any(own.is_complete for own in found) and not any(own.contrary for own in found)


def _needs_fuller_list(first: ResultPage) -> bool:
    """Return whether a guess from this page alone is not to be trusted."""
    if not first.rows:
        return not first.shows(Sign.NO_RESULTS)
    if len(first.rows) < _FULL_LIST:
        return not first.has_next
    # The lines of one record, or a menu, may pass for a list.
    total, agreements = first.total, first.agreement.values()
    is_counted = total.total or total.hint == len(first.rows) or first.has_next
    is_related = any(own.is_mostly for own in agreements) or _mostly_shows_a_word(first)
    return not is_counted and bool(agreements) and not is_related


def _mostly_shows_a_word(page: ResultPage) -> bool:
    """Return whether most rows show one of the words. The others may be the site's own syntax."""
    words = [word for word in page.submission.words if len(word) >= _SHORTEST_TELLING_WORD]
    showing = sum(any(word in row.text for word in words) for row in page.rows)
    return 2 * showing > len(page.rows)


def _sample_of(first: ResultPage) -> ListSample | None:
    if first.route == "api" or first.shows(Sign.OWN_PAGE):
        return None
    capture = capture_of(first)
    site = capture.reader.site
    # A blank query may only give the search page again, with its help text as a list.
    is_results = bool(first.total.total or first.has_next or _fully_meets_query(first))
    is_results = is_results and not first.opening.is_unchanged
    assert site.wrapper
    return ListSample(capture.listed, site.wrapper, site.unread_markup, is_results, is_control=True)


def _unasked_list(first: ResultPage) -> ListSample | None:
    """Return the list that the form's page showed, if it had a full one."""
    before, view = first.submission.before, capture_of(first).document.view
    if not before:
        return None
    wrapper = wrappers.guess(before.page, hidden=before.hidden_by_css or ())
    page = read(before, wrapper)
    if not wrapper or len(page.records) < _FULL_LIST:
        return None
    paths = {(own.page.url or "").partition("?")[0].partition("#")[0] for own in (before, view)}
    # A list that stays beside the results is some other list.
    is_replaced = len(paths) == 1 and read(view, wrapper).ids != page.ids
    stated = read_stated(own_lines(before, page.nodes), len(page.records))
    is_long = bool(stated.total or next_step(before, page.nodes))
    return ListSample(
        page, wrapper, common_unread_markup(page), is_replaced and is_long, is_control=False
    )


def _is_better(page: ResultPage, own: ResultPage, sample: ListSample) -> bool:
    """Return whether the sample's wrapper reads the first page better than its own guess did."""
    if _fully_meets_query(own):
        return _fully_meets_query(page) and len(page.rows) >= len(own.rows)
    if _mostly_shows_a_word(own) and not _mostly_shows_a_word(page):
        return False
    if not page.rows:
        return sample.is_results and not is_contradicted(judge(Evidence.of(page.facts)))
    # The sample's own list on our page too is a part of every page, or the answer to any query.
    known = Seen.of(sample.page.ids)
    is_sample = len(page.rows) == len(sample.page.ids) and all(map(known.has_like, page.ids))
    return _fully_meets_query(page) or (sample.is_results and not is_sample)
