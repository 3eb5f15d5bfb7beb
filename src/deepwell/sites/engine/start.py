"""Submits a query, and settles its first page before any record is given."""

from collections.abc import Sequence

from deepwell.errors import QueryRejectedError, UsageError
from deepwell.fetching.client import Web
from deepwell.language import messages
from deepwell.pages.visible import VisiblePage
from deepwell.sites.engine.answer import Answer
from deepwell.sites.engine.checks.asked import HEEDED_SIGNS, ConditionCheck
from deepwell.sites.engine.checks.control_queries import ControlQueries
from deepwell.sites.engine.checks.date_format import DateFormatSearch
from deepwell.sites.engine.checks.no_results import NoResultsCheck
from deepwell.sites.engine.checks.pinned_rows import leave_out_pinned
from deepwell.sites.engine.checks.short_answers import ShortAnswerCheck
from deepwell.sites.engine.day_ranges import DayRanges
from deepwell.sites.engine.index_entry import fuller_section
from deepwell.sites.engine.shortcut import shortcut
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.submitting.submission import RefusalError, Submission
from deepwell.sites.terms.constraint import Constraint
from deepwell.sites.terms.syntax import Term
from deepwell.values.date_formats import ISO_FORMAT, hinted_format

# A query with many conditions may need two control queries for each.
_CONTROLS_PER_CONDITION = 2


class QueryStart:
    """Gets an answer whose first page can be trusted. It may have to ask more than once.

    `whole` is the query that this one is a part of, if any.
    """

    def __init__(
        self,
        learner: SiteLearner,
        controls: ControlQueries,
        terms: Sequence[Term],
        web: Web,
        options: RunOptions,
        whole: Sequence[Term] | None = None,
    ) -> None:
        self._learner, self._controls = learner, controls
        self._terms, self._web, self._options = terms, web, options
        self._profile = learner.site.profile
        self._ranges = DayRanges(controls, terms, whole)
        self._answer: Answer | None = None
        self._sent_before_asking = 0
        """How many control queries had been sent when the query was last asked."""
        self._facts: dict[str, Observation] = {}
        """What control queries have shown of this asking's conditions, by key."""

    def run(self) -> Answer:
        try:
            answer = self._settled()
            facts = self._facts.values()
            if self._options.raw or not is_contradicted(judge(Evidence.of(facts))):
                left_out = answer.left_out
                answer = shortcut(answer, self._learner, self._web)
                answer.leave_out(left_out)
        except BaseException:
            self._close()
            raise
        answer.evidence.add(*facts, *self._ranges.doubts)
        return answer

    def _settled(self) -> Answer:
        answer, short_answer = self._ask_and_read()
        if self._search_date_formats(answer.first):
            self._facts = {}  # They were about the query as it was first sent.
            answer, short_answer = self._ask_and_read()
        leave_out_pinned(self._controls, answer)
        if self._ranges.needs_wider(self._heeded_ranges(answer.first), answer.first):
            answer, short_answer = self._ask_and_read()
        while self._ranges.is_future_refused(answer.first) and self._ranges.avoid_future():
            answer, short_answer = self._ask_and_read()
        beside = self._ranges.records_beside(answer.first)
        if not answer.first.rows:
            self._settle_empty(answer, short_answer.other_list)
            return answer
        for constraint in answer.first.submission.constraints:
            self._test(constraint, answer.first)
        if self._controls.sent > self._sent_before_asking and answer.first.opening.needs_session:
            answer = self._ask()
        answer.leave_out(beside)
        return answer

    def _ask_and_read(self) -> tuple[Answer, ShortAnswerCheck]:
        answer = self._ask()
        if section := fuller_section(answer.routes, answer.first):
            self._learner.see_first(section)
            answer = self._ask()
        self._sent_before_asking = self._controls.sent
        short_answer = ShortAnswerCheck(self._controls, answer)
        short_answer.improve_reading()
        self._learner.see_first(answer.first)
        return answer, short_answer

    def _heeded_ranges(self, first: ResultPage) -> list[Constraint]:
        """Return the ranges of days, apart from those that the site may not have read at all."""
        ranges = (each for each in first.submission.constraints if each.has_day_ends)
        return [constraint for constraint in ranges if self._is_heeded(constraint, first)]

    def _is_heeded(self, constraint: Constraint, first: ResultPage) -> bool:
        fact = self._test(constraint, first)
        is_ignored = fact and fact.sign not in HEEDED_SIGNS
        return not (is_ignored or first.agreement[constraint.key].contrary)

    def _settle_empty(self, answer: Answer, other_list: VisiblePage | None) -> None:
        """Note that a page with no records means "no results", or raise if it is an error."""
        is_tested = answer.first.opening.said in self._options.tested_messages
        if not is_tested and (
            confirmation := NoResultsCheck(self._controls, answer, other_list).run()
        ):
            answer.evidence.add(confirmation)
        elif error := answer.first.opening.error:
            raise error

    def _close(self) -> None:
        if self._answer:
            self._answer.close()

    def _ask(self) -> Answer:
        """Submit the query, and again if the site refuses how its dates were sent."""
        self._close()
        site = self._learner.site.but(profile=self._profile)
        try:
            answer = self._answer = Answer.ask(site, self._terms, self._web, self._options)
        except RefusalError as refusal:
            self._see(refusal.submission)
            is_of_future = not refusal.is_too_broad and self._ranges.avoid_future()
            if not (is_of_future or self._search_formats_after(refusal)):
                raise
            return self._ask()
        except (QueryRejectedError, UsageError):
            if not self._ranges.avoid_future():
                raise
            return self._ask()
        self._see(answer.first.submission)
        self._learner.see_first(answer.first)
        self._controls.remember_count(answer.first.opening.unasked_total, filtered=False)
        return answer

    def _see(self, submission: Submission) -> None:
        self._learner.see_submission(submission)
        most = _CONTROLS_PER_CONDITION * len(submission.constraints) + 1
        self._controls.budget = max(self._controls.budget, most)

    def _test(self, constraint: Constraint, first: ResultPage) -> Observation | None:
        """Return what shows whether the site heeds a condition, or None if the rows do."""
        key, agreement = constraint.key, first.agreement[constraint.key]
        if not (key in self._facts or agreement.is_complete or agreement.contrary):
            self._facts[key] = ConditionCheck(self._controls, self._terms, constraint, first).run()
        return self._facts.get(key)

    def _date_searches(self, submission: Submission) -> list[DateFormatSearch]:
        """Return a search for each condition whose date format is not known."""
        known = self._controls.facts.date_formats
        return [
            DateFormatSearch(self._controls, self._terms, constraint)
            for constraint in submission.constraints
            if constraint.lacks_date_format and constraint.key not in known
        ]

    def _search_formats_after(self, refusal: RefusalError) -> bool:
        message = str(refusal)
        if not (hinted_format(message) or messages.BAD_DATE.search(message.casefold())):
            return False
        found = [
            search.after_refusal(message) for search in self._date_searches(refusal.submission)
        ]
        return any(found)

    def _search_date_formats(self, first: ResultPage) -> bool:
        """Try other formats on the date boxes. Return True if one needs another than it got."""
        found = [
            self._search_format(search, first) for search in self._date_searches(first.submission)
        ]
        return any(found)

    def _search_format(self, search: DateFormatSearch, first: ResultPage) -> bool:
        key = search.constraint.key
        if not first.rows:
            outcome = search.after_no_results()
            if outcome == "unknown":
                typed_key = search.constraint.terms[0].key or ""
                self._facts[key] = Observation(Sign.UNKNOWN_DATE_FORMAT, typed_key, key)
            return outcome == "other format found"
        if not self._is_heeded(search.constraint, first):
            return search.after_ignored()
        if key in self._facts:
            search.remember(ISO_FORMAT)
        return False
