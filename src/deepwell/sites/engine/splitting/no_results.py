"""Tells a site's words for "no results" from its refusals, in any language."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property

from deepwell import clock
from deepwell.forms.model import Form
from deepwell.language import messages
from deepwell.language.matching import match_key
from deepwell.sites.engine.splitting.part_run import PartRun
from deepwell.sites.terms.binding import takes_range
from deepwell.sites.terms.contrasts import NONSENSE, far_day
from deepwell.sites.terms.dates import has_date_picker, holds_dates
from deepwell.sites.terms.partition import last_step_filters
from deepwell.sites.terms.syntax import Term

_MOST_BOXES = 2


class NoResultsWording:
    """Compares a part's message with the one for a query that can have no records.

    `ask` returns what the site says to a term.
    """

    def __init__(self, whole: PartRun, ask: Callable[[Term], str]) -> None:
        self._form, self._ask = whole.run.site.form, ask
        # A site may say "none" to an empty search, but any other query that it refused has records.
        self._whole_refusal = whole.refusal if whole.has_terms else ""
        self.was_relied_on = False

    def means_none(self, part: PartRun) -> bool:
        """Return whether the message that a part got in place of records says that it has none."""
        means_none = not part.is_too_broad and self.is_wording(part.refusal, part.terms)
        self.was_relied_on |= means_none
        return means_none

    def is_wording(self, message: str, terms: Sequence[Term]) -> bool:
        """Return whether the message for a query is the site's wording for no results."""
        if not message or messages.TOO_BROAD.search(message.casefold()):
            return False
        if is_same_wording(message, self._whole_refusal, terms):
            return False
        return is_same_wording(message, self._message, terms)

    @cached_property
    def _message(self) -> str:
        """Return the message that two such queries get, since either may be refused. Or a blank."""
        terms, said = _terms_for_nothing(self._form) if self._form else [], list[str]()
        for term in terms:
            message = self._ask(term)
            if len(terms) == 1 or any(is_same_wording(message, other) for other in said):
                return message
            said.append(message)
        return ""


def _terms_for_nothing(form: Form) -> list[Term]:
    """Return a nonsense word for the form's first boxes, and likely idle days for its dates."""
    words: list[Term] = []
    days: list[Term] = []
    for condition in last_step_filters(form):
        if not takes_range(form, condition):
            words += [Term(condition.key, NONSENSE)] if condition.domain.kind == "text" else []
        elif holds_dates(form, condition) and not days:
            is_picked = has_date_picker(form, condition)
            far = (far_day(is_later=is_later, is_picked=is_picked) for is_later in (False, True))
            sunday = clock.today() - timedelta(clock.today().isoweekday())
            days = [Term(condition.key, day) for day in (*far, str(sunday))]
    return [*words[:_MOST_BOXES], *days]


def is_same_wording(first: str, second: str, terms: Sequence[Term] = ()) -> bool:
    """Return whether two messages differ only in numbers, and in words that repeat a query."""
    asked = {NONSENSE, *(word for term in terms for word in match_key(term.value).split())}

    def own_words(message: str) -> list[str]:
        words = (word for word in match_key(message).split() if word not in asked)
        return [word for word in words if not word.isdigit()]

    return own_words(first) == own_words(second)
