"""Runs one query of a split, and says whether the site gave all of it."""

from collections.abc import Callable, Sequence
from contextlib import closing

from deepwell.errors import QueryRejectedError, UsageError
from deepwell.fetching.client import Web
from deepwell.sites.engine.checks.asked import HEEDED_SIGNS
from deepwell.sites.engine.run import Events, QueryRun
from deepwell.sites.evidence.facts import Fact, Sign
from deepwell.sites.evidence.rules import CONDITION_SIGNS
from deepwell.sites.evidence.tally import MOST_CHANGE, Tally
from deepwell.sites.evidence.verdict import has_doubt, is_contradicted
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.model import ResultPage, Row
from deepwell.sites.routes.submitting.submission import RefusalError
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

MOST_SAMPLES = 1000
"""So many of a query's records are kept, to place the cuts and to test what the parts cover."""
_SMALLEST_CAP = 20


class PartRun:
    """A query as the user gave it, or a part of that `whole`.

    It gives the rows for which `is_new` is true.
    """

    def __init__(
        self,
        site: Site,
        terms: Sequence[Term],
        web: Web,
        options: RunOptions,
        is_new: Callable[[Row], bool],
        known: Sequence[Fact] = (),
        *,
        whole: Sequence[Term] | None = None,
    ) -> None:
        self.terms = tuple(terms)
        self.samples: list[Row] = []
        self.error: QueryRejectedError | UsageError | None = None
        self.run = QueryRun(site, terms, web, options, known, whole=whole, keeps=self.take_row)
        self._is_new, self._is_whole = is_new, whole is None

    def take_row(self, row: Row) -> bool:
        """Take a row of the query as a sample, and return whether it is to be given."""
        if len(self.samples) < MOST_SAMPLES:
            self.samples.append(row)
        return self._is_new(row)

    def start(self) -> None:
        """Send the query. If the site or its form refuses it, set `error`."""
        try:
            self.run.start()
        except (QueryRejectedError, UsageError) as error:
            self.error = error

    def events(self) -> Events:
        if not self.error:
            with closing(self.run.events()) as events:
                yield from events

    @property
    def name(self) -> str:
        return " ".join(map(str, self.terms))

    @property
    def has_terms(self) -> bool:
        return any(term.value for term in self.terms)

    @property
    def first(self) -> ResultPage | None:
        return self.run.answer.first if self.run.answer else None

    @property
    def count(self) -> int:
        return self.run.evidence.given

    @property
    def tally(self) -> Tally:
        """Return the count that a cap would limit."""
        return self.run.evidence.cap_candidate

    @property
    def total_past_cap(self) -> int | None:
        """Return the site's exact count, if that is more than the records which it gave."""
        evidence = self.run.evidence
        total = evidence.sum_of_sections or self.tally.stated.exact
        if not total or not self.run.answer:
            return None
        total -= len(self.run.answer.left_out)
        return total if total > self.count else None

    @property
    def refusal(self) -> str:
        """Return what the site said, if it gave neither records nor its words for none."""
        if self.error:
            return str(self.error)
        if not self.first or self.run.evidence.has(Sign.NO_RESULTS):
            return ""
        return self.first.opening.message if self.first.shows(Sign.UNEXPLAINED_EMPTY) else ""

    @property
    def is_too_broad(self) -> bool:
        """Return whether the site refused it, in known words, for having too many results."""
        return isinstance(self.error, RefusalError) and self.error.is_too_broad

    @property
    def is_short(self) -> bool:
        """Return whether the list ended before the site's count, or at its notice of a cap."""
        evidence = self.run.evidence
        sections = evidence.whole_sections.items()
        return any(tally.is_short and not evidence.left_out_rows(name) for name, tally in sections)

    @property
    def is_capped(self) -> bool:
        """Return whether the list itself shows a cap.

        Some sites count records that they never list. So a list that ends short at an odd count
        is taken for capped only if it is the whole query, and lacks many.
        """
        tally = self.tally
        is_round = tally.is_usual_cap or tally.records % 5 == 0
        lacks_many = self._is_whole and self.count < (1 - MOST_CHANGE) * (self.total_past_cap or 0)
        ends_like_cap = is_round or lacks_many or tally.ends_full or tally.is_at_notice
        return self.run.evidence.has(Sign.CAPPED) or (self.is_short and ends_like_cap)

    @property
    def is_round_untested(self) -> bool:
        """Return whether its count is one that caps have, and the site has never given more."""
        tally, facts = self.tally, self.run.site.facts
        if max(facts.most_records, facts.unfiltered_records) > tally.records:
            return False
        is_tens = tally.records % 10 == 0 and tally.records >= _SMALLEST_CAP
        # One narrower query may happen to lack the few records that a cap has cut.
        return tally.is_usual_cap or (is_tens and not self.run.evidence.has(Sign.NO_CAP))

    @property
    def has_doubt_for_named_key(self) -> bool:
        """Return whether the user has named a key, and shorter lists may mend its order or end."""
        is_doubtful = has_doubt(self.run.findings(), "short", "moved", "doubtful end")
        return is_doubtful and bool(self.run.site.split)

    def ignores(self, key: str) -> bool:
        """Return whether a page or a control query casts doubt on the site heeding a key."""
        if self.first and key in self.first.agreement and self.first.agreement[key].contrary:
            return True
        signs = (
            observed.first.sign for observed in self.run.evidence.find(*CONDITION_SIGNS, key=key)
        )
        return any(sign not in HEEDED_SIGNS for sign in signs)

    @property
    def has_misread_terms(self) -> bool:
        """Return whether the site did not take the conditions as they were meant."""
        return is_contradicted(found for found in self.run.findings() if found.claim == "asked")
