"""The keys that can divide a query, and the simplest kind of them: a list of options."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Form
from deepwell.language.matching import match_key
from deepwell.pages.urls import is_url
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
_MOST_WORDS = 100

TrialOutcome = Literal["heeded", "refused anew", "no better", "failed"]
"""`no better` stands for the refusal that the query already had, and `refused anew` for another."""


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

    most_misses = 3
    """A cross-check leaves the key once so many of its parts in a row have brought no record."""

    def __init__(self, form: Form, condition: Condition) -> None:
        self.name = condition.key
        self.searched_range = ""
        """If the site kept refusing the way to an open end, the term for where the records lie."""
        self._form, self.condition = form, condition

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

    def next_part(self, pending: list[Part]) -> Part | None:
        """Return the first pending part, once those at the front have been cut or dropped."""
        while pending:
            to_ask = self._parts_to_ask(pending.pop(0))
            pending[:0] = to_ask
            if to_ask:
                return to_ask[0]
        return None

    def _parts_to_ask(self, part: Part) -> list[Part]:
        """Return the part itself, the pieces to ask in its place, or none if it is not needed."""
        return [] if self.is_redundant(part.terms) else [part]

    def is_redundant(self, terms: Sequence[Term]) -> bool:
        """Return whether the site has shown that it takes a part for the same as another."""
        return False

    def is_taken_as_wider(self, query: Oversized) -> bool:
        """Return whether a part is too large only since the site dropped some of its text."""
        return False

    def parts_instead(self, query: Oversized) -> list[Part]:
        """Return the parts that reach the records of one that `is_taken_as_wider`."""
        return []

    def note_complete_part(
        self, terms: Sequence[Term], records: Sequence[Record], room: float
    ) -> None:
        """Note a part that the site gave whole. It could have been `room` times as large."""

    def has_taken_wider(self, terms: Sequence[Term]) -> bool:
        """Return whether the site has answered a wider part, and so refuses this for its size."""
        return False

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
        """Return the records' texts in the column that is named like the key. With none, []."""
        words = column_words(self.condition.attribute or self.name)
        named = [name for name in records[0] if column_words(name) & words] if records else []
        closest = min(named, key=lambda name: len(column_words(name) ^ words), default=None)
        return column_texts(records, closest) if closest else []

    def _value(self, terms: Sequence[Term]) -> Value:
        own = self.own_terms(terms)
        binding = bind(self._form, own)[0] if own else Binding(self.name)
        return parse_value(self._form, self.condition, binding)

    def _try(self, asker: PartAsker, query: Oversized, term: Term) -> TrialOutcome:
        """Ask the query with a narrow term, and return how the site takes that."""
        trial = asker.trial(self.with_term(query.terms, term))
        if not trial or isinstance(trial.error, UsageError) or trial.ignores(self.name):
            return "failed"
        has_found_many = trial.is_too_broad and not query.is_too_broad
        if not trial.refusal or has_found_many or asker.no_results.means_none(trial):
            return "heeded"
        is_refused_alike = is_same_wording(trial.refusal, query.refusal, trial.terms)
        return "no better" if is_refused_alike else "refused anew"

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
        last = self._terms(query.terms)[-1]
        return self._try(asker, query, last) in ("heeded", "refused anew")

    def _terms(self, terms: Sequence[Term]) -> list[Term]:
        own = self.own_terms(terms)
        if any(term.operator for term in own):  # "Is not" cannot be asked option by option.
            return own
        value, options = self._value(terms), self.condition.domain.options
        if not isinstance(value, Options) or all(map(means_any, value.chosen)):
            return option_terms(self.condition)
        return [Term(self.name, lasting_word(option, options)) for option in value.chosen]


class WordKey(SplitKey):
    """Asks a box for words that some records have. This samples a query, but covers none."""

    def divide(self, query: Oversized) -> list[Part]:
        # With no column of its own, a box is likeliest to search the one with the most words.
        wordiest = max(text_columns(query.records), key=_count_words, default=[])
        cells = self.cells(query.records) or wordiest
        own = match_key(" ".join(term.value for term in self.own_terms(query.terms)))
        if not all(match_key(cell).startswith(own) for cell in cells):
            return []
        # A box that matches only the start of a name finds nothing by the later words.
        first = Counter(word for cell in cells for word in cell.split()[:1])
        later = Counter(word for cell in cells for word in cell.split()[1:])
        most = max(len(cells) / query.parts_needed, 1)
        words = [
            word for word, count in [*first.most_common(), *later.most_common()] if count <= most
        ]
        narrower = (w for w in words if match_key(w).startswith(own) and match_key(w) != own)
        terms = [Term(self.name, word) for word in dict.fromkeys(narrower) if word.isalnum()]
        return self._equal_parts(query, terms[:_MOST_WORDS])


def _count_words(texts: Sequence[str]) -> int:
    """Return how many different words a column has, apart from lone numbers and codes."""
    worded = (text for text in texts if any(map(str.isalpha, text.split())))
    return len({word for text in worded for word in text.split()})


def text_columns(records: Sequence[Record]) -> Iterator[list[str]]:
    """Yield the texts of each column, without the addresses of links."""
    for name in records[0] if records else ():
        yield [text for text in column_texts(records, name) if not is_url(text)]
