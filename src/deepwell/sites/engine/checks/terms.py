"""Makes the terms of control queries from those of the user's query."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from deepwell.forms.model import Condition, Form
from deepwell.language.matching import match_key, words_of
from deepwell.language.regex import regex
from deepwell.pages.urls import is_url
from deepwell.records import Record
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.reading.list_reader import HtmlCapture
from deepwell.sites.routes.reading.related_words import related_words
from deepwell.sites.terms.active_conditions import default_of
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.constraint import Constraint, DateRange, NumberRange, is_filter
from deepwell.sites.terms.contrasts import NONSENSE
from deepwell.sites.terms.ends import Ends, ends_in, has_dots
from deepwell.sites.terms.partition import last_step_filters, option_terms
from deepwell.sites.terms.syntax import Term

# Many sites refuse a shorter word.
_PREFIX_LETTERS = 3
_SHORTEST_NONSENSE = 4
_NOT_OF_A_CODE = regex(r"[^\w\s./:-]")


def unfiltered(terms: Sequence[Term], constraints: Sequence[Constraint]) -> list[Term]:
    """Return the terms that set the order or page size, clear a default, or lead to the form."""
    for constraint in of_last_step(constraints):
        # A later step's menu would only fall back to its first option.
        if not (constraint.step and constraint.has_default):
            terms = constraint.without(terms)
    return list(terms)


def of_last_step(constraints: Sequence[Constraint]) -> list[Constraint]:
    """Return the constraints that can be changed without losing the way to the last form."""
    last = max((constraint.step for constraint in constraints), default=0)
    return [constraint for constraint in constraints if constraint.step == last]


def wider_queries(
    terms: Sequence[Term], constraints: Sequence[Constraint], words: Sequence[str]
) -> Iterator[list[Term]]:
    """Yield queries that should have more results, the surest first. `words` occur in results."""
    rest, constraints = unfiltered(terms, constraints), of_last_step(constraints)
    if constraints:
        yield rest
    if text := next((constraint for constraint in constraints if constraint.words), None):
        first, *others = " ".join(term.value for term in text.terms).split()
        if others and first.isalnum():
            yield [*rest, replace(text.terms[0], value=first)]
        word = text.words[0]
        prefix = word[:_PREFIX_LETTERS] if len(word) > _PREFIX_LETTERS else word[:1]
        for value in dict.fromkeys([*words[:1], prefix, *words[1:]]):
            if value != word or len(text.words) > 1:
                yield [*rest, replace(text.terms[0], value=value)]
    if len(constraints) > 1:
        for constraint in constraints:
            yield [*constraint.without(rest), *constraint.terms]


def nonsense_query(form: Form | None, terms: Sequence[Term], first: ResultPage) -> list[Term]:
    """Return a query that the site should take and find nothing for, or [] if there is none."""
    constraints = of_last_step(first.submission.constraints)
    texts = [constraint for constraint in constraints if constraint.words]
    ranges = [c for c in constraints if isinstance(c.value, NumberRange | DateRange)]
    for constraint in [*texts, *ranges]:
        if constraint.contrast:
            acceptable = _with_plain_words if constraint.words else _with_both_ends
            return [*constraint.without(terms), *map(acceptable, constraint.contrast)]
    boxes = (c for c in (last_step_filters(form) if form else ()) if c.domain.kind == "text")
    box = next(boxes, None)
    return [*terms, Term(key=box.key, value=NONSENSE)] if box and constraints else []


def _with_plain_words(term: Term) -> Term:
    """Return the term without what a site may refuse just as it did the user's.

    That is a short word or punctuation. A code keeps its separators, since its box may need them.
    """
    if any(map(str.isdigit, term.value)):
        return replace(term, value=_NOT_OF_A_CODE.sub("", term.value))
    words = term.value.split()
    is_plain = all(word.isalpha() and len(word) >= _SHORTEST_NONSENSE for word in words)
    return term if is_plain else replace(term, value=NONSENSE)


def _with_both_ends(term: Term) -> Term:
    """Return the term with no open end, which a site may refuse just as it did the user's."""
    ends = ends_in(term.value).texts if has_dots(term.value) else []
    return replace(term, value=str(Ends(ends[0], ends[-1]))) if ends else term


def sorted_queries(form: Form | None, terms: Sequence[Term]) -> Iterator[list[Term]]:
    """Yield the same query in each other order that the form offers."""
    asked = {binding.key: binding.terms for binding in bind(form, terms)} if form else {}
    for condition in form.conditions if form else ():
        if form and condition.role == "sort" and condition.domain.kind == "enum":
            own = asked.get(condition.key, [])
            current = {term.value for term in own} or {default_of(form, condition)}
            rest = [term for term in terms if term not in own]
            yield from ([*rest, t] for t in option_terms(condition) if t.value not in current)


def narrower_queries(form: Form | None, terms: Sequence[Term], last: Record) -> list[list[Term]]:
    """Return queries for a part of the same results, those that have the `last` record first."""
    shown = {match_key(value) for value in last.values() if isinstance(value, str)}
    lists = _unset_lists(form, terms)
    options = [option for condition in lists for option in option_terms(condition)]
    options.sort(key=lambda option: match_key(option.value) not in shown)
    return [[*terms, option] for option in options]


def covering_queries(form: Form | None, terms: Sequence[Term]) -> list[list[Term]]:
    """Return the query once for each option of the form's shortest list that it does not set."""
    lists = [option_terms(condition) for condition in _unset_lists(form, terms)]
    shortest = min((options for options in lists if len(options) > 1), key=len, default=[])
    return [[*terms, option] for option in shortest]


def _unset_lists(form: Form | None, terms: Sequence[Term]) -> list[Condition]:
    """Return the conditions that have options, and that neither the query nor the form sets."""
    if not form:
        return []
    asked = {binding.key for binding in bind(form, terms)}
    return [
        condition
        for condition in form.conditions
        if condition.domain.kind == "enum" and condition.domain.options and is_filter(condition)
        if condition.key not in asked and not default_of(form, condition)
    ]


def related_words_of(first: ResultPage) -> list[str]:
    """Return words of a first page's results, those likeliest to match other records first."""
    capture, submission = first.capture, first.submission
    if isinstance(capture, HtmlCapture):
        return related_words(capture.listed, submission.before, submission.words)
    word = word_of_some([row.tested_values for row in first.rows])
    return [word] if word else []


def word_of_some(records: Sequence[Record]) -> str | None:
    """Return the word that the most records have, among those that no more than half have."""
    texts = (
        " ".join(v for v in record.values() if isinstance(v, str) and not is_url(v))
        for record in records
    )
    counts = Counter(word for text in texts for word in set(words_of(text)) if word.isalpha())
    usable = (
        word for word, count in counts.items() if 1 < count <= len(records) / 2 and len(word) > 1
    )
    return min(usable, key=lambda word: (-counts[word], word), default=None)
