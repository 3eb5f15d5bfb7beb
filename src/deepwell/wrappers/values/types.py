"""Converts a typed field's text. What is unclear is refused, never guessed."""

from urllib.parse import urlsplit

from deepwell.values.dates import read_date
from deepwell.values.numbers import read_number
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
        return read_date(text, field.date_order)
    return read_number(text, field.type, field.decimal)
