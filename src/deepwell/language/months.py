"""Month names, from the Unicode CLDR through Babel."""

from functools import cache

from deepwell.language.matching import words_of

_LANGUAGES = ("en", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "pl", "ru")


def short_name(month: int) -> str:
    """Return a month's English abbreviation, such as `Jan`."""
    from babel.dates import get_month_names

    return str(get_month_names("abbreviated", locale="en")[month])


def month_in(text: str) -> int | None:
    """Return the number of the first month that a text names, in full or abbreviated."""
    words = [word for word in words_of(text) if word.isalpha()]
    named = (_numbers(language).get(word) for language in _LANGUAGES for word in words)
    return next(filter(None, named), None)


@cache
def _numbers(language: str) -> dict[str, int]:
    from babel.dates import get_month_names

    tables = (
        get_month_names(width, context, language)
        for width in ("wide", "abbreviated")
        for context in ("format", "stand-alone")
    )
    names = {words_of(name)[-1]: number for table in tables for number, name in table.items()}
    return {"sept": 9} | names
