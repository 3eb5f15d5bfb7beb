"""Tells a CSV file or a workbook from a web page, whatever type the server gives it."""

import re
from http import HTTPStatus
from urllib.parse import urlsplit

from deepwell.fetching.messages import Response
from deepwell.language.regex import regex

_TYPE = regex(r"csv|(?:comma|tab)-separated|tsv|excel|spreadsheet")
_NAME = regex(r"\.(?:csv|tsv|xls[xm]?|ods)(?:[\"';]|$)", re.I)
_OTHER_TYPE = regex(r"json|script|css|pdf|image/|event-stream")
_MARKUP = regex(r"^\W*[{\[]|<[a-zA-Z!?][^<>@]*>")
_DELIMITERS = ",;\t|"
_SNIFFED_BYTES = 4096
_SNIFFED_LINES = 3


def is_data_file(response: Response) -> bool:
    """Return whether a reply is a CSV file or a workbook, by its type, its name or its start."""
    if response.status != HTTPStatus.OK:
        return False
    kind = (response.header("content-type") or "").partition(";")[0].lower()
    if _TYPE.search(kind) or has_data_name(response.header("content-disposition") or ""):
        return True
    if _OTHER_TYPE.search(kind):
        return False
    if "html" not in kind and has_data_name(urlsplit(response.url).path):
        return True
    if response.body.startswith(b"PK\x03\x04"):
        return b"xl/workbook.xml" in response.body
    return _starts_as_a_table(response.body[:_SNIFFED_BYTES].decode(errors="replace"))


def has_data_name(name: str) -> bool:
    """Return whether a path, or a header that names a file, has a spreadsheet's extension."""
    return bool(_NAME.search(name))


def _starts_as_a_table(text: str) -> bool:
    """Return whether a text has no markup, and a delimiter in each of its first lines."""
    lines = text.strip().splitlines()[:_SNIFFED_LINES]
    if len(lines) < 2 or _MARKUP.search(text):
        return False
    return any(all(delimiter in line for line in lines) for delimiter in _DELIMITERS)
