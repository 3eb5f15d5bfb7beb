"""The names of months and weekdays, from the Unicode CLDR through Babel."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from deepwell.language.matching import words_of

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "ru")
# Each takes time to load, so these are tried only on a menu that the others cannot read.
_FURTHER_LANGUAGES = (
    "nb fi is cs sk sl hr bg uk el hu ro tr lt lv et ca id ms ar he fa hi th cy ga eu gl sq sr"
    " de_AT"
)
ALL_LANGUAGES = (*_LANGUAGES, *_FURTHER_LANGUAGES.split())
_FEWEST_LETTERS = 3
_MONTHS = range(1, 13)
# Common abbreviations that the CLDR lacks.
_OTHER_MONTHS = {"sept": 9, "mrz": 3}
_OTHER_WEEKDAYS = {"tues": 1, "weds": 2, "thur": 3, "thurs": 3}


def short_name(month: int) -> str:
    """Return a month's English abbreviation, such as `Jan`."""
    from babel.dates import get_month_names

    return str(get_month_names("abbreviated", locale="en")[month])


def month_in(text: str) -> int | None:
    """Return the number of the first month that a text names, in full or abbreviated."""
    words = [word for word in words_of(text) if word.isalpha()]
    named = (_numbers(language).get(word) for language in _LANGUAGES for word in words)
    return next(filter(None, named), None)


def month_and_year(text: str) -> tuple[int, int] | None:
    """Return the month and the year of a text such as `Mar 2024` or `2024-03`, or None."""
    year = re.search(r"(?:19|20)\d\d", text)
    if not year:
        return None
    rest = text.replace(year[0], " ", 1)
    month = month_in(rest) or _month_in_figures(rest)
    return (month, int(year[0])) if month else None


def months_of_menu(labels: Sequence[str]) -> dict[str, int]:
    """Return the month of each label that names one, in the language that reads the most."""
    best = {label: month for label in labels if (month := _month_in_figures(label))}
    for language in ALL_LANGUAGES:
        if len(best) >= min(len(labels), len(_MONTHS)):
            break
        named = {label: month for label in labels if (month := _month_begun(label, language))}
        if len(named) > len(best):
            best = named
    return best


@lru_cache
def languages_by_month(word: str) -> dict[int, tuple[str, ...]]:
    """Return each month that a word may name, with the languages in which it does."""
    # `Mar` is March, though it is also the start of the Finnish for November.
    named = {_numbers(language).get("".join(words_of(word))) for language in ALL_LANGUAGES} - {None}
    found: dict[int, tuple[str, ...]] = {}
    for language in ALL_LANGUAGES:
        if (month := _month_begun(word, language)) and (month in named or not named):
            found[month] = (*found.get(month, ()), language)
    return found


@cache
def weekday_words(weekday: int) -> frozenset[str]:
    """Return the words of a weekday's names in all the languages, folded. Monday is 0."""
    from babel.dates import get_day_names

    names = (
        get_day_names(width, context, language)[weekday]
        for language in ALL_LANGUAGES
        for width in ("wide", "abbreviated", "short")
        for context in ("format", "stand-alone")
    )
    words = {word for name in names for word in words_of(name)}
    return frozenset(words | {word for word, day in _OTHER_WEEKDAYS.items() if day == weekday})


def _month_in_figures(text: str) -> int | None:
    numbers = re.findall(r"\d+", text)
    return int(numbers[0]) if numbers and int(numbers[0]) in _MONTHS else None


def _month_begun(label: str, language: str) -> int | None:
    """Return the month that the label names, or the only one whose name it is the start of."""
    names, word = _numbers(language), "".join(words_of(label)[-1:])
    if word in names or len(word) < _FEWEST_LETTERS:
        return names.get(word)
    begun = {month for name, month in names.items() if name.startswith(word)}
    return begun.pop() if len(begun) == 1 else None


@cache
def _numbers(language: str) -> dict[str, int]:
    from babel.dates import get_month_names

    tables = (
        get_month_names(width, context, language)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    )
    names = {words_of(name)[-1]: number for table in tables for number, name in table.items()}
    return _OTHER_MONTHS | names
