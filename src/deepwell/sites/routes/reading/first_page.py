"""Reads the answer to a submitted form: its records, or why it has none."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from deepwell import wrappers
from deepwell.errors import DeepwellError, SiteError
from deepwell.language import messages
from deepwell.language.matching import fold, match_key
from deepwell.pages.text import text_of
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.agreement import Agreement, agreement
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.identity.seen import Seen
from deepwell.sites.routes.document import Document
from deepwell.sites.routes.model import Opening
from deepwell.sites.routes.paging.next_step import next_step
from deepwell.sites.routes.reading.echo import narrower_dates, other_words
from deepwell.sites.routes.reading.empty_page import appearance, is_bare, message_of
from deepwell.sites.routes.reading.envelope import raise_for_failed_search
from deepwell.sites.routes.reading.page_status import PageStatus, classify_page
from deepwell.sites.routes.reading.record_page import (
    Captions,
    RecordPage,
    is_mostly_filled,
    lacks_title,
)
from deepwell.sites.routes.reading.records import PageRecords, read
from deepwell.sites.routes.reading.totals import own_lines, read_stated
from deepwell.sites.routes.submitting.submission import RefusedSubmissionError, Submission
from deepwell.sites.site import Site
from deepwell.sites.terms.constraint import DateRange, Flag, Options
from deepwell.wrappers import Wrapper

if TYPE_CHECKING:
    from deepwell.wrappers.guessing import Guess

LATE_RESULTS_SECONDS = 8
_ANSWERED_PAGE_SECONDS = 1.5
_BUSY_PAGE_SECONDS = 45
_BUSY = (
    "[aria-busy=true], [role=progressbar], [class*=spinner i], [class*=loading i], "
    "[http-equiv=refresh i]"
)
_LONGEST_NOTICE = 200
_LONGEST_ROW_THAT_SAYS_NONE = 100


@dataclass(frozen=True)
class FirstPage:
    """The page that a query led to."""

    page: PageRecords
    wrapper: Wrapper | None
    facts: Sequence[Observation] = ()
    opening: Opening = field(default_factory=Opening)

    def shows(self, *signs: Sign) -> bool:
        return any(fact.sign in signs for fact in self.facts)


class FirstPageReader:
    """Reads a document as the answer to a submission."""

    def __init__(self, site: Site, submission: Submission, document: Document) -> None:
        self._site = site
        self._submission = submission
        self._document = document
        self._view = document.view
        self._before = submission.before
        self._known = self._before.all_lines if self._before else frozenset()
        self._constraints = submission.constraints
        self._words = submission.words
        self._unsent = submission.unsent(document.requests)

    def read(self, wrapper: Wrapper | None, captions: Captions | None = None) -> FirstPage:
        """Return the page as a wrapper reads it. With no wrapper, one is guessed.

        `captions` say where a record's own page has the wrapper's fields.
        """
        view, used = self._view, wrapper or self._guess()
        page = read(view, used, self._site.key)
        opening = self._compared_with_before(page, used)
        if not wrapper and opening.is_unchanged and self._is_old_list(page):
            page = PageRecords(view)
        status = self._status(page, is_guess=not wrapper)
        if status and status.kind != "empty":
            error = self._error_of(status)
            if not self._may_mean_none(status):
                raise error
            unexplained = self._unexplained(wrapper, is_unchanged=opening.is_unchanged)
            return replace(unexplained, opening=replace(unexplained.opening, error=error))
        if status and self._also_reports_fault(page):
            return self._unexplained(wrapper, is_unchanged=opening.is_unchanged)
        # With the old list still in view, the message may be that of a list of suggestions.
        if status and not (opening.is_unchanged and self._unsent):
            opening = replace(opening, is_unchanged=False)
            return self._no_results(wrapper, "the site says that there are none", opening)
        if own_page := self._own_page(page, wrapper, captions):
            return own_page
        if page.records:
            facts = self._substitution(page) + ([] if wrapper else self._lack_of_support(page))
            return FirstPage(page, used, facts, opening)
        return self._unexplained(wrapper, is_unchanged=opening.is_unchanged)

    def patience(self, first: FirstPage, *, is_guess: bool, is_patient: bool) -> float:
        """Return how many seconds to wait for more than this. It is 0 if the page is the answer."""
        if first.shows(Sign.NO_RESULTS, Sign.OWN_PAGE):
            return 0
        if first.page.records:
            return self._patience_with_records(first)
        if self._became_busy():
            return _BUSY_PAGE_SECONDS
        # What a guess could not read, a fuller list's wrapper may. That takes time of its own.
        is_there = is_guess and self._shows_words()
        is_late = is_patient and not (is_there or self.seems_empty(first))
        return LATE_RESULTS_SECONDS if is_late else _ANSWERED_PAGE_SECONDS

    def seems_empty(self, first: FirstPage) -> bool:
        """Return whether a page is the bare frame of a list, or the site's known empty page."""
        look = first.opening.appearance
        return first.opening.is_bare or (look is not None and look == self._site.facts.empty_page)

    def _patience_with_records(self, first: FirstPage) -> float:
        if not self._document.is_live or not self._constraints:
            return 0
        answers = self._mostly_meets_query(first.page)
        if self._became_busy() and not answers:
            return LATE_RESULTS_SECONDS
        if not first.opening.is_unchanged:
            return 0
        if self._unsent:
            return LATE_RESULTS_SECONDS
        return 0 if answers else _ANSWERED_PAGE_SECONDS

    def _compared_with_before(self, page: PageRecords, wrapper: Wrapper | None) -> Opening:
        """Return what a comparison with the list on the form's page shows."""
        opening = Opening(unsent=self._unsent)
        if not self._before or not self._constraints:
            return opening
        old = read(self._before, wrapper, self._site.key)
        if not old.records:
            return opening
        was, now = (read_stated(own_lines(p.view, p.nodes), len(p.records)) for p in (old, page))
        is_same = len(page.ids) == len(old.ids) and all(map(Seen.of(old.ids).has, page.ids))
        return replace(
            opening,
            is_unchanged=is_same and (was.total or was.hint) == (now.total or now.hint),
            unasked_total=(was.exact or 0) if was.wording == now.wording else 0,
        )

    def _is_old_list(self, page: PageRecords) -> bool:
        """Return whether an unchanged list is some other list of the form's page."""
        if not self._words or self._mentions_words(page):
            return False
        return not _has_pager(page)

    def _own_page(
        self, listed: PageRecords, wrapper: Wrapper | None, captions: Captions | None
    ) -> FirstPage | None:
        """Return the page as one record's own page, or None if it is none."""
        answers = self._mostly_meets_query(listed)
        # A list's wrapper may take a record's own heading for a row.
        is_fragment = len(listed.records) == 1 and not is_mostly_filled(listed.records[0])
        if answers and not is_fragment:
            return None
        own_page = RecordPage(self._view, self._submission)
        # With no words to find, a box of properties may be any part of a page of results.
        has_list = bool(listed.records) and not is_fragment
        is_telling = bool(self._words) or bool(wrapper and not has_list)
        opening = Opening(unsent=self._unsent)
        unread = Observation(Sign.OWN_PAGE_UNREAD, self._view.page.url or "")
        if is_telling and own_page.is_record:
            page = own_page.read(wrapper, captions)
            record = page.records[0]
            if not wrapper or (is_mostly_filled(record) and not lacks_title(record)):
                return FirstPage(page, wrapper, [Observation(Sign.OWN_PAGE)], opening)
            if not has_list or own_page.seems_one:
                return FirstPage(PageRecords(self._view), wrapper, [unread], opening)
        if own_page.seems_one and not answers:
            return FirstPage(PageRecords(self._view), wrapper, [unread], opening)
        return None

    @cached_property
    def _best_guess(self) -> "Guess | None":
        view, before = self._view, self._before.page if self._before else None
        terms = (term for constraint in self._constraints for term in constraint.terms)
        typed = [term.value for term in terms if not term.operator]
        return wrappers.best_guess(
            view.page, unlike=before, words=typed, hidden=view.hidden_by_css or ()
        )

    def _guess(self) -> Wrapper | None:
        return self._best_guess.wrapper if self._best_guess else None

    def _lack_of_support(self, page: PageRecords) -> list[Observation]:
        """Return a doubt, unless the guess, the query, a count or a pager supports the list."""
        if (self._best_guess and self._best_guess.is_supported) or self.is_result(page):
            return []
        return [Observation(Sign.MAY_BE_MENU, self._view.page.url or "")]

    def is_result(self, page: PageRecords) -> bool:
        """Return whether the query, a count or a pager shows that a list is the results."""
        if self._mostly_meets_query(page):
            return True
        stated = read_stated(own_lines(page.view, page.nodes), len(page.records))
        return len(page.records) in (stated.total, stated.hint) or _has_pager(page)

    def _error_of(self, status: PageStatus) -> DeepwellError:
        if status.kind not in ("refused", "alert", "too broad"):
            return SiteError(status.message)
        is_too_broad = status.kind == "too broad"
        return RefusedSubmissionError(status.message, self._submission, is_too_broad=is_too_broad)

    def _may_mean_none(self, status: PageStatus) -> bool:
        """Return whether a page that looks like an error may be how the site finds nothing."""
        if status.kind == "alert":
            # No site refuses plain words for their format.
            typed = [c.words for c in self._constraints if not isinstance(c.value, Options | Flag)]
            return bool(typed) and all("".join(words).isalpha() for words in typed)
        return status.kind == "failed" and self._view.page.status == 404 and self._has_search_box()

    def _also_reports_fault(self, page: PageRecords) -> bool:
        """Return whether a line that the form's page lacked speaks of a fault, and is no echo."""
        if not self._before or not self._constraints:
            return False
        asked = [value for constraint in self._constraints for value in constraint.mentions]
        faults = map(match_key, filter(messages.FAILED.search, self._notices(page)))
        return any(not any(value in fault for value in asked) for fault in faults)

    def _has_search_box(self) -> bool:
        """Return whether a box on the page holds the query, so that the search itself answered."""
        boxes = self._view.page.document.select("form input[value]:not([type=hidden i])")
        values = [match_key(box.attr("value") or "") for box in boxes]
        return any(word in value for word in self._words for value in values)

    def _became_busy(self) -> bool:
        return bool(self._before and _is_busy(self._view) and not _is_busy(self._before))

    def _agreements(self, page: PageRecords) -> list[Agreement]:
        texts = page.texts if self._words else ()
        return [agreement(constraint, page.records, texts) for constraint in self._constraints]

    def _mostly_meets_query(self, page: PageRecords) -> bool:
        """Return whether most of a page's records visibly meet some condition."""
        found = self._agreements(page) if page.records else []
        return any(own.is_mostly for own in found) and not any(own.contrary for own in found)

    def _mentions_words(self, page: PageRecords) -> bool:
        values = [value for constraint in self._constraints for value in constraint.mentions]
        return any(value in text for text in page.texts for value in values)

    def _shows_words(self) -> bool:
        places = self._view.page.document.select("a, td, li, h2, h3, h4, h5")
        text = match_key(" ".join(place.text for place in places))
        return any(word in text for word in self._words)

    def _notices(self, page: PageRecords) -> list[str]:
        lines = page.view.lines(set(page.nodes))
        return [fold(n) for n in lines if n not in self._known and len(n) <= _LONGEST_NOTICE]

    def _status(self, page: PageRecords, *, is_guess: bool) -> PageStatus | None:
        """Return what the page says in place of results, or None if it has some."""
        view = self._view
        if not page.records:
            status = classify_page(view, self._before)
            # "No images found" may be about one tab of a page that has results.
            is_other = status and status.kind == "empty" and self._has_results(is_guess)
            return None if is_other else status
        if message := row_saying_none(page):
            return PageStatus("empty", message)
        if self._mostly_meets_query(page) or (is_guess and self._mentions_words(page)):
            return None
        if message := self._none_above_suggestions(page):
            return PageStatus("empty", message)
        if not is_guess:
            return None
        # A guess finds some list on most pages, so the page's own word comes first.
        stated = read_stated(view.lines(set(page.nodes)), len(page.records))
        if stated.total or _has_pager(page):
            return None
        status = classify_page(view, self._before, skipping=set(page.nodes))
        return status if status and status.kind not in ("failed", "too broad") else None

    def _none_above_suggestions(self, page: PageRecords) -> str | None:
        """Return the page's "no results", if it offers its rows as something else."""
        notices = self._notices(page)
        offers = (messages.SUGGESTIONS.search(n) or messages.SUBSTITUTED.search(n) for n in notices)
        if self._constraints and not self._mentions_words(page) and any(offers):
            return next(filter(messages.says_no_results, notices), None)
        return None

    def _has_results(self, is_guess: bool) -> bool:
        stated = read_stated(self._view.lines(), 0, self._known)
        if stated.totals:
            return 0 not in stated.totals
        listed = None if is_guess else read(self._view, self._guess())
        return bool(listed and len(listed.records) > 2 and self._mentions_words(listed))

    def _substitution(self, page: PageRecords) -> list[Observation]:
        """Return what the page says if its rows answer another query, or none."""
        is_shown = all(found.is_complete for found in self._agreements(page))
        has_dates = any(isinstance(constraint.value, DateRange) for constraint in self._constraints)
        if is_shown and not has_dates:
            return []
        notices = self._notices(page)
        others = () if is_shown else other_words(notices, self._words)
        if notice := next(chain(others, narrower_dates(notices, self._constraints)), None):
            return [Observation(Sign.OTHER_QUERY, notice)]
        none = None if is_shown else next(filter(messages.says_no_results, notices), None)
        if none and not (self._mentions_words(page) or read_stated(notices, 1).total):
            return [Observation(Sign.MAY_BE_SUGGESTIONS, none)]
        return []

    def _no_results(self, wrapper: Wrapper | None, reason: str, opening: Opening) -> FirstPage:
        raise_for_failed_search(self._document, self._submission.sent_values)
        facts = [Observation(Sign.NO_RESULTS, reason)]
        return FirstPage(PageRecords(self._view), wrapper, facts, opening)

    def _unexplained(self, wrapper: Wrapper | None, *, is_unchanged: bool) -> FirstPage:
        """Return a page that has no records and no message that there are none."""
        view, url, opening = self._view, self._view.page.url or "", Opening(unsent=self._unsent)
        stated = read_stated(view.lines(), 0, self._known)
        if stated.total == 0 and not self._also_reports_fault(PageRecords(view)):
            return self._no_results(wrapper, "the site counts none", opening)
        guessed = read(view, self._guess() if wrapper else None)
        # A lone row that has the words may be the page's own echo of them.
        is_list = len(guessed.records) > 1 and self._mentions_words(guessed)
        listed = len(guessed.records) if is_list else 0
        if wrapper and (stated.total or listed):
            fact = Observation(Sign.WRAPPER_UNFIT, number=stated.total or listed)
        elif stated.total:
            fact = Observation(Sign.LIST_NOT_FOUND, url)
        elif is_unchanged and self._unsent:
            fact = Observation(Sign.FORM_DID_NOTHING)
        else:
            raise_for_failed_search(self._document, self._submission.sent_values)
            message = message_of(view, self._before)
            said = f'{url}, which says "{message.rstrip(".")}"' if message else url
            fact = Observation(Sign.UNEXPLAINED_EMPTY, said)
            opening = replace(opening, message=message)
            opening = opening if self._became_busy() else self._with_appearance(opening, guessed)
        return FirstPage(PageRecords(view), wrapper, [fact], opening)

    def _with_appearance(self, opening: Opening, guessed: PageRecords) -> Opening:
        view, before = self._view, self._before
        has_content = guessed.records or RecordPage(view, self._submission).has_properties
        return replace(
            opening,
            appearance=appearance(view, before, self._words),
            is_bare=not has_content and is_bare(view, before, self._words),
        )


def row_saying_none(page: PageRecords) -> str | None:
    """Return the text of a page's only row, if that is a message such as "No records found"."""
    if len(page.records) != 1:
        return None
    text = " ".join(text_of(node) for node in page.nodes)
    is_short = len(text) < _LONGEST_ROW_THAT_SAYS_NONE
    return text if is_short and messages.NO_RESULTS.match(text.casefold()) else None


def _has_pager(page: PageRecords) -> bool:
    control = next_step(page.view, page.nodes, position=1)
    return bool(control and not control.tentative)


def _is_busy(view: VisiblePage) -> bool:
    marked = view.page.document.select(_BUSY)
    return any(element.tag == "meta" or view.shows(element) for element in marked) or any(
        len(line) < 40 and messages.BUSY.match(line) for line in view.all_lines
    )
