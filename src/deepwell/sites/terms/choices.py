"""Finds the option or operator that a typed word means."""

import re
from collections.abc import Callable, Sequence

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Choice
from deepwell.language import forms, queries
from deepwell.language.matching import match_key
from deepwell.language.regex import regex

_COUNT = regex(r"\s*[(\[][\d\s.,]+[)\]]$")


class NoSuchOptionError(UsageError):
    """A list has no option of that name."""


def without_count(label: str) -> str:
    """Return a label without its count of results: `Maps (12)` gives `Maps`."""
    return _COUNT.sub("", label)


def _tidy(text: str) -> str:
    return " ".join(text.casefold().split())


def _loose(text: str) -> str:
    """Return the text's match key, unless punctuation carries meaning, as in `C++` and `<5`."""
    return _tidy(text) if re.search(r"[<>=+#%]|-\d|\d[.,]\d", text) else match_key(text)


def find_choice(word: str, choices: Sequence[Choice]) -> Choice | None:
    """Return the choice with this label or value, exact matches first. A part never matches."""
    spellings: tuple[tuple[str, Callable[[Choice], str]], ...] = (
        (word, lambda choice: choice.label),
        (_tidy(word), lambda choice: _tidy(choice.label)),
        (_tidy(word), lambda choice: _tidy(without_count(choice.label))),
        (word, lambda choice: choice.value),
        (_tidy(word), lambda choice: _tidy(choice.value)),
        (_loose(word), lambda choice: _loose(without_count(choice.label))),
    )
    for wanted, spelling in spellings:
        found = [choice for choice in choices if wanted and spelling(choice) == wanted]
        if len({(choice.control, choice.value) for choice in found}) > 1:
            values = ", ".join(f"{choice.value} ({choice.label})" for choice in found)
            raise UsageError(f"'{word}' names several options. Give one's value: {values}.")
        if found:
            return found[0]
    return None


def has_choice(word: str, choices: Sequence[Choice]) -> bool:
    """Return whether the word names one of the choices, or several."""
    try:
        return find_choice(word, choices) is not None
    except UsageError:
        return True


def pick_option(word: str, choices: Sequence[Choice], key: str) -> Choice:
    if found := find_choice(word, choices):
        return found
    raise NoSuchOptionError(
        f"'{key}' has no option '{word}'. {suggest(word, labels(choices), 'options')}"
    )


def operator_family(word: str) -> str | None:
    """Return an operator's usual name: `gt` for `>`, `after` and the like."""
    return next((family[0] for family in queries.OPERATORS if _tidy(word) in family), None)


def pick_operator(word: str, choices: Sequence[Choice], key: str) -> Choice:
    if not choices:
        raise UsageError(f"The form has no operators for '{key}', so it cannot ask '{word}'.")
    if found := find_choice(word, choices):
        return found
    family = operator_family(word)
    alike = [choice for choice in choices if family and operator_family(choice.label) == family]
    begun = [
        choice
        for choice in choices
        if f"{match_key(choice.label)} ".startswith(f"{match_key(word)} ")
    ]
    for candidates in (alike, begun):
        if len(candidates) == 1 and _tidy(word):
            return candidates[0]
    named = [c.value if not match_key(c.label) else c.label for c in choices]
    raise UsageError(f"'{key}' has no operator '{word}'. {suggest(word, named, 'operators')}")


def labels(choices: Sequence[Choice]) -> list[str]:
    return [choice.label or choice.value for choice in choices if choice.label or choice.value]


def lasting_label(choice: Choice, choices: Sequence[Choice]) -> str:
    """Return a label without the count of results in it, unless that tells it from another."""
    plain = without_count(choice.label)
    is_distinct = plain and sum(without_count(other.label) == plain for other in choices) == 1
    return plain if is_distinct else choice.label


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
