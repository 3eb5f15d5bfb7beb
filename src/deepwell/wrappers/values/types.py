"""Converts a typed field's text. What is unclear is refused, never guessed."""

import math
import re
from contextlib import suppress
from datetime import datetime, time
from urllib.parse import urlsplit

from deepwell.language import value_types
from deepwell.language.value_types import NUMBER, NUMERIC_DATE, date_order, decimal_mark
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.values.text import absolute_link

_LONGEST = 200


def convert(text: str, field: Field, base_url: str) -> str | int | float:
    """Return the text as the field's type. Raise ValueError with the reason if it is unclear."""
    if field.type == "url":
        link = absolute_link(text, base_url)
        if " " in text or not urlsplit(link).scheme:
            raise ValueError("is not a full URL")
        return link
    if len(text) > _LONGEST:
        raise ValueError(f"is too long to be a {field.type}")
    if field.type == "date":
        return _date(text, field.date_order)
    number = _number(text, field)
    if field.type != "integer":
        return float(number)
    if number != int(number):
        raise ValueError("is not a whole number")
    return int(number)


def _number(text: str, field: Field) -> int | float:
    found = list(NUMBER.finditer(text))
    if len(found) != 1 or value_types.SCALED_NUMBER.search(text):
        return _price_in_words(text) if field.type == "price" and not found else _plain_float(text)
    digits = found[0][0]
    mark = field.decimal or decimal_mark(digits)
    if mark is None and re.search("[.,]", digits):
        if field.type == "number":
            raise ValueError('is ambiguous: give the field a "decimal" of "." or ","')
        mark = "," if "." in digits else "."
    whole, _, fraction = digits.partition(mark or ".")
    if not value_types.GROUPED_DIGITS.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        raise ValueError("is not a number")
    whole = re.sub(r"\D", "", whole) or "0"
    number = float(f"{whole}.{fraction}") if fraction else int(whole)
    negative = re.search(r"(?<!\w)[-−][^\w\s]?$", text[: found[0].start()])
    return -number if negative else number


def _plain_float(text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError("does not hold one plain number")


def _price_in_words(text: str) -> float:
    from price_parser import Price

    amount = Price.fromstring(text).amount_float
    return _plain_float(text) if amount is None else amount


def _date(text: str, order: str | None) -> str:
    try:
        return _iso(datetime.fromisoformat(text))
    except ValueError:
        import dateparser
    # With no "relative-time" parser, "2 days ago" cannot give another answer tomorrow.
    settings: dict[str, object] = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if numeric := NUMERIC_DATE.search(text):
        order = order or date_order(text)
        if not order and int(numeric[1]) != int(numeric[2]):
            raise ValueError('is ambiguous: give the field a "date_order" of "DMY" or "MDY"')
        settings["DATE_ORDER"] = order or "DMY"
    moment = dateparser.parse(text, settings=settings)
    if moment is None:
        raise ValueError("is not a date with a day, month and year")
    return _iso(moment)


def _iso(moment: datetime) -> str:
    plain = moment.time() == time() and moment.tzinfo is None
    return moment.date().isoformat() if plain else moment.isoformat()
