"""Converts a typed field's text. What is unclear is refused, never guessed."""

import math
import re
from datetime import datetime, time
from urllib.parse import urlsplit

from deepwell.wrappers.patterns import Field
from deepwell.wrappers.reading import absolute

_LONGEST = 200
_NUMBER = re.compile(r"(?:\d+(?:[.,'’]\d+| \d{3}(?!\d))*|(?<![\w.])\.\d+)")
_SCALED = re.compile(r"\d ?(k|m|b|bn|thousand|million|billion)\b", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}|\d*")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d{1,2})[./-](\d{1,2})[./-]\d{2,4}(?!\d)")


def convert(text: str, field: Field, base_url: str) -> str | int | float:
    """The typed value. A ValueError says why there is none."""
    if field.type == "url":
        link = absolute(text, base_url)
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
    found = list(_NUMBER.finditer(text))
    if len(found) != 1 or _SCALED.search(text):
        return _price_in_words(text) if field.type == "price" and not found else _refuse(text)
    digits = found[0][0]
    mark = field.decimal or decimal_mark(digits)
    if mark is None and re.search("[.,]", digits):
        if field.type == "number":
            raise ValueError('is ambiguous: give the field a "decimal" of "." or ","')
        mark = "," if "." in digits else "."
    whole, _, fraction = digits.partition(mark or ".")
    if not _GROUPED.fullmatch(whole) or (fraction and not fraction.isdecimal()):
        raise ValueError("is not a number")
    whole = re.sub(r"\D", "", whole) or "0"
    number = float(f"{whole}.{fraction}") if fraction else int(whole)
    negative = re.search(r"(?<!\w)[-−][^\w\s]?$", text[: found[0].start()])
    return -number if negative else number


def _refuse(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError("does not hold one plain number")


def _price_in_words(text: str) -> float:
    from price_parser import Price

    amount = Price.fromstring(text).amount_float
    return _refuse(text) if amount is None else amount


def decimal_mark(text: str) -> str | None:
    """The decimal mark that a number shows for certain: `1,234.5` does and `1,234` does not."""
    number = _NUMBER.search(text)
    marks = re.findall("[.,]", number[0]) if number else []
    if not number or not marks:
        return None
    if marks.count(marks[-1]) > 1:
        return "," if marks[-1] == "." else "."
    unclear = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", number[0])
    return None if unclear else str(marks[-1])


def date_order(text: str) -> str | None:
    """The order that a date shows for certain: `31/01/2024` does and `01/02/2024` does not."""
    match = _NUMERIC_DATE.search(text)
    return (
        None
        if not match
        else "DMY"
        if int(match[1]) > 12
        else ("MDY" if int(match[2]) > 12 else None)
    )


def _date(text: str, order: str | None) -> str:
    try:
        return _iso(datetime.fromisoformat(text))
    except ValueError:
        import dateparser
    # With no "relative-time" parser, "2 days ago" cannot give another answer tomorrow.
    settings: dict[str, object] = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
    if numeric := _NUMERIC_DATE.search(text):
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
