"""Submits a query, and settles its first page before any record is given."""

from collections.abc import Sequence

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
from deepwell.sites.engine.shortcut import shortcut
from deepwell.sites.evidence.facts import Observation, Sign
from deepwell.sites.evidence.judge import judge
from deepwell.sites.evidence.summary import Evidence
from deepwell.sites.evidence.verdict import is_contradicted
from deepwell.sites.learning.learn_site import SiteLearner
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.submitting.submission import RefusedSubmissionError, Submission
from deepwell.sites.terms.constraint import Constraint
from deepwell.sites.terms.syntax import Term
from deepwell.values.date_formats import ISO_FORMAT, hinted_format

# A query with many conditions may need two control queries for each.
_CONTROLS_PER_CONDITION = 2


class QueryStart:
    """Gets an answer whose first page can be trusted. It may have to ask more than once."""

    def __init__(
        self,
        learner: SiteLearner,
        controls: ControlQueries,
        terms: Sequence[Term],
        web: Web,
        options: RunOptions,
    ) -> None:
        self._learner, self._controls = learner, controls
        self._terms, self._web, self._options = terms, web, options
        self._profile = learner.site.profile
        self._answer: Answer | None = None
        self._facts: dict[str, Observation] = {}
        """What control queries have shown of this asking's conditions, by key."""

    def run(self) -> Answer:
        try:
            answer = self._settled()
            facts = self._facts.values()
            if self._options.raw or not is_contradicted(judge(Evidence.of(facts))):
                answer = shortcut(answer, self._learner, self._web)
        except BaseException:
            self._close()
            raise
        answer.evidence.add(*facts)
        return answer

    def _settled(self) -> Answer:
        answer = self._ask()
        sent = self._controls.sent
        short_answer = ShortAnswerCheck(self._controls, answer)
        short_answer.improve_reading()
        self._learner.see_first(answer.first)
        if self._search_date_formats(answer.first):
            self._facts = {}  # They were about the query as it was first sent.
            answer, sent = self._ask(), self._controls.sent
            short_answer = ShortAnswerCheck(self._controls, answer)
            short_answer.improve_reading()
            self._learner.see_first(answer.first)
        leave_out_pinned(self._controls, answer)
        if not answer.first.rows:
            self._settle_empty(answer, short_answer.other_list)
            return answer
        for constraint in answer.first.submission.constraints:
            self._test(constraint, answer.first)
        if self._controls.sent > sent and answer.first.opening.needs_session:
            return self._ask()
        return answer

    def _settle_empty(self, answer: Answer, other_list: VisiblePage | None) -> None:
        """Note that a page with no records means "no results", or raise if it is an error."""
        if confirmation := NoResultsCheck(self._controls, answer, other_list).run():
            answer.evidence.add(confirmation)
        elif error := answer.first.opening.error:
            raise error

    def _close(self) -> None:
        if self._answer:
            self._answer.close()

    def _ask(self) -> Answer:
        """Submit the query, in another date format if the site refuses the usual one."""
        self._close()
        site = self._learner.site.but(profile=self._profile)
        try:
            answer = self._answer = Answer.ask(site, self._terms, self._web, self._options)
        except RefusedSubmissionError as refusal:
            self._see(refusal.submission)
            if not self._search_formats_after(refusal):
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

    def _search_formats_after(self, refusal: RefusedSubmissionError) -> bool:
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
        fact = self._test(search.constraint, first)
        if first.agreement[key].contrary or (fact and fact.sign not in HEEDED_SIGNS):
            return search.after_ignored()
        if fact:
            search.remember(ISO_FORMAT)
        return False
