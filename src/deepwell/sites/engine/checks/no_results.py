"""Finds out whether a page with no records, and no message in known words, means "no results"."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.pages.visible import VisiblePage
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.short_answers import any_list
from deepwell.sites.engine.checks.terms import nonsense_query, of_last_step, unfiltered
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.empty_page import MOST_NEW_TEXT_OF_AN_EMPTY_PAGE, new_texts
from deepwell.sites.routes.reading.list_reader import HtmlCapture, capture_of
from deepwell.sites.routes.reading.related_words import words_of_site
from deepwell.sites.terms.syntax import Term

_MOST_WORDS_OF_THE_SITE = 3
# A site that looks for parts of words finds these in most records.
_COMMON_LETTERS = ("a", "e")
_MOST_CONTROL_QUERIES = 1 + _MOST_WORDS_OF_THE_SITE + len(_COMMON_LETTERS)


class NoResultsCheck:
    """Compares a page with the one for a nonsense word, once some query is shown to find records.

    A refusal differs from that page. `other_list` is a page with records, if one was seen.
    """

    def __init__(
        self, controls: ControlQueries, answer: Answer, other_list: VisiblePage | None
    ) -> None:
        self._controls, self._answer = controls, answer
        self._first = answer.first
        self._other_list = other_list
        self._has_found_records = bool(self._other_list)

    def run(self) -> Observation | None:
        """Return the fact that there are no results, or None if that is not shown."""
        opening = self._first.opening
        if opening.appearance is None:
            return None
        if opening.appearance == self._controls.facts.empty_page:
            return Observation(Sign.NO_RESULTS, "the page is the site's known page for no results")
        if not self._other_list and (listed := any_list(self._controls, self._answer)):
            self._other_list, self._has_found_records = _view_of(listed), True
        self._controls.budget = self._controls.sent + _MOST_CONTROL_QUERIES
        query = nonsense_query(self._controls.site.form, self._answer.terms, self._first)
        says_nothing = opening.is_bare and not opening.message and not opening.error
        reason = self._by_nonsense(query) if query and not says_nothing else self._by_empty_list()
        if not reason:
            return None
        self._controls.remember(empty_page=opening.appearance)
        return Observation(Sign.NO_RESULTS, reason)

    def _by_empty_list(self) -> str | None:
        opening = self._first.opening
        if opening.is_bare and not opening.error and self._finds_records():
            return "the list is empty, where a wider query fills it"
        return None

    def _by_nonsense(self, query: Sequence[Term]) -> str | None:
        with self._controls.ask(query, "what no results look like", patient=False) as result:
            nonsense = result.answer.first if result.answer and result.outcome == "none" else None
        if not nonsense or nonsense.opening.appearance is None:
            return None
        is_same = nonsense.opening.appearance == self._first.opening.appearance
        if (is_same or self._has_message_of(nonsense)) and self._finds_records():
            return "the page says what it says for a nonsense word"
        return None

    def _has_message_of(self, nonsense: ResultPage) -> bool:
        """Return whether the page has the site's words for none, and at most a hint besides."""
        if not (self._other_list and _view_of(self._first) and _view_of(nonsense)):
            return False
        ours, theirs = _texts_of(self._first), _texts_of(nonsense)
        # A list's heading has the same words, and those of its own query.
        listed = [set(text.split()) for text in new_texts(self._other_list, None, ())]
        message = {
            text for text in theirs if not any(set(text.split()) <= words for words in listed)
        }
        is_little_more = sum(map(len, ours - theirs)) <= MOST_NEW_TEXT_OF_AN_EMPTY_PAGE
        return bool(message) and message <= ours and is_little_more

    def _finds_records(self) -> bool:
        """Return whether some query finds something, so that the search is known to work."""
        # A site may list everything, and yet show an error for any word.
        if self._has_found_records and not self._first.opening.error:
            return True
        return any(map(self._has_hits, self._queries_for_known_words()))

    def _queries_for_known_words(self) -> list[list[Term]]:
        submission = self._first.submission
        text = next((own for own in of_last_step(submission.constraints) if own.words), None)
        view = self._other_list or submission.before
        if not text or not view:
            return []
        rest = unfiltered(self._answer.terms, submission.constraints)
        words = [*words_of_site(view)[:_MOST_WORDS_OF_THE_SITE], *_COMMON_LETTERS]
        return [[*rest, replace(text.terms[0], value=word)] for word in words]

    def _has_hits(self, query: Sequence[Term]) -> bool:
        """Return whether a query brings records, or links: a single hit is no list to a guess."""
        with self._controls.ask(query, "that the search finds something", patient=False) as result:
            if result.first:
                return True
            view = _view_of(result.answer.first) if result.answer else None
        return bool(view and _link_count(view) > _link_count(capture_of(self._first).document.view))


def _view_of(page: ResultPage) -> VisiblePage | None:
    return page.capture.document.view if isinstance(page.capture, HtmlCapture) else None


def _texts_of(page: ResultPage) -> set[str]:
    submission = page.submission
    return new_texts(capture_of(page).document.view, submission.before, submission.words)


def _link_count(view: VisiblePage) -> int:
    return sum(map(view.shows, view.page.document.select("a[href]")))
