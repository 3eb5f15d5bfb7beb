"""The keys that can divide a query, and the simplest kind of them: a list of options."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language.matching import match_key
from deepwell.records import Record
from deepwell.sites.engine.splitting.asking import PartAsker
from deepwell.sites.engine.splitting.no_results import is_same_wording
from deepwell.sites.engine.splitting.state import Part
from deepwell.sites.evidence.agreement import column_texts
from deepwell.sites.terms.binding import Binding, bind
from deepwell.sites.terms.choices import lasting_word, means_any
from deepwell.sites.terms.constraint import column_words
from deepwell.sites.terms.partition import option_terms
from deepwell.sites.terms.syntax import Term
from deepwell.sites.terms.typed_values import Options, Value
from deepwell.sites.terms.value_parsing import parse_value

# The queries that it takes to start on a second key, for each option that is still too large.
_QUERIES_FOR_A_SECOND_KEY = 5


@dataclass(frozen=True)
class Oversized:
    """A query that is to be divided."""

    terms: tuple[Term, ...]
    share: float
    records: Sequence[Record]
    """Some of its records, which show where its values lie."""
    parts_needed: float
    """About how many parts it takes for each to fit."""
    refusal: str
    is_too_broad: bool


class SplitKey:
    """A condition of the form, and the way to divide a query by it."""

    def __init__(self, form: Form, condition: Condition) -> None:
        self.name = condition.key
        self.searched_range = ""
        """If the site kept refusing the way to an open end, the term for where the records lie."""
        self._form, self._condition = form, condition

    def cost(self, query: Oversized) -> float:
        """Return about how many queries it takes to read the whole of a query by this key."""
        raise NotImplementedError

    def can_divide(self, query: Oversized) -> bool:
        return bool(self.divide(query))

    def divide(self, query: Oversized) -> list[Part]:
        """Return the parts that together ask the same."""
        raise NotImplementedError

    def is_usable(self, asker: PartAsker, query: Oversized) -> bool:
        """Return whether the site takes and heeds the key. This may send a few queries."""
        return True

    def sample_terms(self, records: Sequence[Record], share: float) -> list[Term]:
        """Return terms that each find some of these records, and at most about that `share`."""
        return []

    def before_asking(self, part: Part) -> list[Part]:
        """Return the parts to ask in this one's place."""
        return [part]

    def in_place_of(self, query: Oversized) -> list[Part] | None:
        """Return other parts if the site took a part for a wider query than it is. Else None."""
        return None

    def see_whole(self, terms: Sequence[Term], records: Sequence[Record], room: float) -> None:
        """Note a part that the site gave whole. It could have been `room` times as large."""

    def late_parts(self, query: Oversized) -> list[Part]:
        """Return any further parts that the records of the others call for."""
        return []

    def own_terms(self, terms: Sequence[Term]) -> list[Term]:
        return [term for term in terms if bind(self._form, [term])[0].key == self.name]

    def with_term(self, terms: Sequence[Term], term: Term) -> tuple[Term, ...]:
        """Return a query with this term in place of those that it has for the key."""
        own = self.own_terms(terms)
        return (*(other for other in terms if other not in own), term)

    def cells(self, records: Sequence[Record]) -> list[str]:
        """Return the records' texts in the column that is named like the key, if there is one."""
        words = column_words(self._condition.attribute or self.name)
        named = [name for name in records[0] if column_words(name) & words] if records else []
        closest = min(named, key=lambda name: len(column_words(name) ^ words), default=None)
        return column_texts(records, closest) if closest else []

    def _value(self, terms: Sequence[Term]) -> Value:
        own = self.own_terms(terms)
        binding = bind(self._form, own)[0] if own else Binding(self.name)
        return parse_value(self._form, self._condition, binding)

    def _passes_trial(self, asker: PartAsker, query: Oversized, term: Term) -> bool:
        """Return whether the site heeds a narrow term, and does not refuse it like the query."""
        trial = asker.trial(self.with_term(query.terms, term))
        if not trial or isinstance(trial.error, UsageError) or trial.ignores(self.name):
            return False
        is_refused_alike = is_same_wording(trial.refusal, query.refusal, trial.terms)
        return not trial.refusal or not is_refused_alike or asker.no_results.means_none(trial)

    def _equal_parts(self, query: Oversized, terms: Sequence[Term]) -> list[Part]:
        return [Part(self.with_term(query.terms, term), query.share / len(terms)) for term in terms]


class OptionKey(SplitKey):
    """Asks for each option of a list."""

    def cost(self, query: Oversized) -> float:
        count = len(self._terms(query.terms))
        # Options are seldom of one size, so it takes twice as many for each to fit.
        if count >= 2 * query.parts_needed:
            return count
        return query.parts_needed + count * _QUERIES_FOR_A_SECOND_KEY

    def divide(self, query: Oversized) -> list[Part]:
        terms = self._terms(query.terms)
        return self._equal_parts(query, terms) if len(terms) > 1 else []

    def is_usable(self, asker: PartAsker, query: Oversized) -> bool:
        # Any one option may still have too many records.
        if query.is_too_broad:
            return True
        return self._passes_trial(asker, query, self._terms(query.terms)[-1])

    def sample_terms(self, records: Sequence[Record], share: float) -> list[Term]:
        counts = Counter(map(match_key, self.cells(records)))
        return sorted(option_terms(self._condition), key=lambda term: counts[match_key(term.value)])

    def _terms(self, terms: Sequence[Term]) -> list[Term]:
        own = self.own_terms(terms)
        if any(term.operator for term in own):
            return own
        value, options = self._value(terms), self._condition.domain.options
        if not isinstance(value, Options) or all(map(means_any, value.chosen)):
            return option_terms(self._condition)
        return [Term(self.name, lasting_word(option, options)) for option in value.chosen]
