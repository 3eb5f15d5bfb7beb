"""Finds the option or operator that a typed word means."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice
from deepwell.language import forms, operators, queries
from deepwell.language.matching import match_key, name_words
from deepwell.values.labels import without_count

_MOST_INDEXES = 64


class NoSuchOptionError(UsageError):
    """A list has no option of that name."""


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())


def _loose(text: str) -> str:
    """Return the text's match key, unless punctuation carries meaning, as in `C++` and `<5`."""
    return _tidy(text) if re.search(r"[<>=+#%]|-\d|\d[.,]\d", text) else match_key(text)


def label_key(choice: Choice) -> str:
    """Return the match key of a label without its count."""
    return match_key(without_count(choice.label))


Spellings = dict[str, list[Choice]]


class ChoiceIndex:
    """Looks up the choices of one list. Each table is built when it is first needed."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self._choices = choices

    # Comparing the choices themselves would take as long as searching them.
    def __hash__(self) -> int:
        return id(self._choices)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ChoiceIndex) and other._choices is self._choices

    def _by(self, spell: Callable[[Choice], str]) -> Spellings:
        table: Spellings = {}
        for choice in self._choices:
            if spelling := spell(choice):
                table.setdefault(spelling, []).append(choice)
        return table

    @cached_property
    def by_label(self) -> Spellings:
        return self._by(lambda choice: choice.label)

    @cached_property
    def by_tidy_label(self) -> Spellings:
        return self._by(lambda choice: _tidy(choice.label))

    @cached_property
    def by_uncounted_label(self) -> Spellings:
        return self._by(lambda choice: _tidy(without_count(choice.label)))

    @cached_property
    def by_value(self) -> Spellings:
        return self._by(lambda choice: choice.value)

    @cached_property
    def by_tidy_value(self) -> Spellings:
        return self._by(lambda choice: _tidy(choice.value))

    @cached_property
    def by_loose_label(self) -> Spellings:
        return self._by(lambda choice: _loose(without_count(choice.label)))

    @cached_property
    def key_counts(self) -> Counter[str]:
        """How many labels have each match key, with their counts of results left in."""
        return Counter(match_key(choice.label) for choice in self._choices)

    @cached_property
    def label_keys(self) -> frozenset[str]:
        """The `label_key` of each choice but "any"."""
        return frozenset(label_key(c) for c in self._choices if not means_any(c)) - {""}

    def matches(self, word: str) -> list[Choice]:
        """Return the choices with this label or value, by the most exact spelling that has any."""
        return (
            self.by_label.get(word)
            or self.by_tidy_label.get(_tidy(word))
            or self.by_uncounted_label.get(_tidy(word))
            or self.by_value.get(word)
            or self.by_tidy_value.get(_tidy(word))
            or self.by_loose_label.get(_loose(word), [])
        )


def index_of(choices: Sequence[Choice]) -> ChoiceIndex:
    """Return the index of a form's list. It is kept, so that a batch builds it once."""
    return _first_equal(ChoiceIndex(tuple(choices)))


@lru_cache(maxsize=_MOST_INDEXES)
def _first_equal(index: ChoiceIndex) -> ChoiceIndex:
    return index


def find_choice(word: str, choices: Sequence[Choice]) -> Choice | None:
    """Return the choice with this label or value, exact matches first. A part never matches."""
    found = index_of(choices).matches(word)
    if len({(choice.control, choice.value) for choice in found}) > 1:
        values = ", ".join(f"{choice.value} ({choice.label})" for choice in found)
        raise UsageError(f"'{word}' names several options. Give one's value: {values}.")
    return found[0] if found else None


def has_choice(word: str, choices: Sequence[Choice]) -> bool:
    """Return whether the word names one of the choices, or several."""
    return bool(index_of(choices).matches(word))


def option_word(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return the choice's label if that tells it from the others, and else its value."""
    key = match_key(choice.label)
    return choice.label if key and index_of(choices).key_counts[key] == 1 else choice.value


def pick_option(word: str, choices: Sequence[Choice], key: str) -> Choice:
    if found := find_choice(word, choices):
        return found
    raise NoSuchOptionError(
        f"'{key}' has no option '{word}'. {suggest(word, labels(choices), 'options')}"
    )


@lru_cache(maxsize=1024)
def operator_family(text: str) -> str | None:
    """Return an operator's usual name, such as `gt` for "after", or None for any other text.

    Every word must be known, so "less than days ago" is not `lt`.
    """
    if family := operators.FAMILY_OF_IDIOM.get(_tidy(text)):
        return family
    if not operators.PLAIN.fullmatch(text):
        return None
    parts = {part for sign in text for part in operators.PARTS_OF_SIGN.get(sign, ())}
    for word in name_words(text):
        own = {part for part, words in operators.WORDS_OF_PART.items() if words.has(word)}
        if not own and not operators.LINKING.has(word):
            return None
        parts |= own
    return next((name for name, ways in operators.FAMILIES.items() if parts in ways), None)


def family_of(operator: Choice) -> str | None:
    """Return the usual name of a form's operator, by its label or else by the value it sends."""
    return operator_family(operator.label) or operator_family(operator.value)


def pick_operator(word: str, choices: Sequence[Choice], key: str) -> Choice:
    if not choices:
        raise UsageError(f"The form has no operators for '{key}', so it cannot ask '{word}'.")
    if found := find_choice(word, choices):
        return found
    family = operator_family(word)
    alike = [choice for choice in choices if family and family_of(choice) == family]
    # Of LIKE and LIKE %…%, only the second looks inside a text.
    with_wildcards = [choice for choice in alike if "%" in choice.label]
    by_label = [choice for choice in alike if operator_family(choice.label)]
    begun = [
        choice
        for choice in choices
        if f"{match_key(choice.label)} ".startswith(f"{match_key(word)} ")
    ]
    for candidates in (alike, with_wildcards, by_label, begun):
        if len(candidates) == 1 and _tidy(word):
            return candidates[0]
    named = [c.value if not match_key(c.label) else c.label for c in choices]
    raise UsageError(f"'{key}' has no operator '{word}'. {suggest(word, named, 'operators')}")


def labels(choices: Sequence[Choice]) -> list[str]:
    return [choice.label or choice.value for choice in choices if choice.label or choice.value]


def lasting_label(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return a label without the count of results in it, unless that tells it from another."""
    plain = without_count(choice.label)
    alike = index_of(choices).by_uncounted_label.get(_tidy(plain), ())
    return plain if len(alike) == 1 else choice.label


def lasting_word(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return a word that still names the choice once its count of results has changed."""
    is_named_by_label = option_word(choice, choices) == choice.label
    return lasting_label(choice, choices) if is_named_by_label else choice.value


def means_any(choice: Choice) -> bool:
    """Return whether an option asks for everything, as `-- any --` does."""
    # "All Saints" is a value. "All regions" is not, and its value gives it away.
    label = match_key(choice.label)
    alone = forms.ANY_OPTION.fullmatch(label) or label in ("any time", "all time")
    blank = match_key(choice.value) in ("", "0", "all", "any") or choice.value == "-1"
    begins_so = forms.ANY_OPTION.match(label) or bool(queries.PROMPT_OPTION.match(choice.label))
    return not choice.value or alone or (blank and begins_so)


def is_prompt(choice: Choice) -> bool:
    """Return whether an option only asks to be changed, as `- column -` does."""
    means_all = forms.ANY_OPTION.match(choice.label) or forms.ANY_OPTION.fullmatch(choice.label)
    return bool(queries.PROMPT_OPTION.match(choice.label)) and not means_all
