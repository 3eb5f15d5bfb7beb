"""Relative times, such as "2 hours ago", which change though the record does not."""

import re

from deepwell.language.regex import regex

_UNITS = (
    r"moment|sec|sek|seg|min|hour|hr|day|week|month|year|stunde|tag|woche|monat|jahr|heure|jour|semaine"
    r"|mois|an|hora|d[ií]a|semana|m[eê]s|año|or[ae]|giorn|settiman|uur|dag|maand|jaar"
    r"|секунд|минут|час|д[ен]|недел|месяц|год|лет"
)
_SPAN = rf"(?:[\w/½¼¾]+ ){{0,3}}(?:\d+ ?[smhdwy]|(?:\d+ ?)?(?:{_UNITS})\w*\.?)(?:,? \d+ ?\w+)?"
_PATTERN = (
    rf"(?:{_SPAN} (?:ago|fa|geleden|sedan|temu|назад)|(?:vor|il y a|hace|há) {_SPAN}"
    r"|\d+ ?\w{1,3}(?:前| 전)|just now|gerade eben|à l['’]instant"
    r"|(?:today|yesterday|heute|gestern|aujourd['’]hui|hier|hoy|ayer|сегодня|вчера)"
    r"(?:,? (?:\w+ )?\d\d?:\d\d.{0,6})?)"
)
_AGE = regex(_PATTERN, re.IGNORECASE)
_AGE_IN_TEXT = regex(rf"(?<!\w){_PATTERN}(?!\w)", re.IGNORECASE)
_MOVING_PERIOD = regex(
    r"\b(?:last|past|previous|next|this|current|letzte\w*|diese\w*|nächste\w*|derni\w+|cette|ce"
    r"|[úu]ltim\w+|est[ae]|quest[ao]|laatste|afgelopen|deze|последн\w+)"
    rf" (?:\w+ ){{0,2}}(?:{_UNITS}|quarter|fortnight)|\b(?:{_UNITS})\w* derni",
    re.IGNORECASE,
)
_LONGEST = 50


def has_age(text: str) -> bool:
    """Return whether a text is an age or has one in it, as "posted 2 hours ago by Ann" does."""
    return bool(_AGE_IN_TEXT.search(text))


def without_ages(text: str) -> str:
    """Return a text with a mark in place of each age, so that time does not change it."""
    return _AGE_IN_TEXT.sub("…", text)


def names_moving_period(text: str) -> bool:
    """Return True for a period that is counted from now, such as "Last 7 days" or "Today"."""
    return has_age(text) or bool(_MOVING_PERIOD.search(text))


def is_age(value: object) -> bool:
    return isinstance(value, str) and len(value) < _LONGEST and bool(_AGE.fullmatch(value))
