"""Words and shapes of values that say what a column holds."""

import re

_DATE = (
    r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|(\d\d? \w{3,9}|\w{3,9}\.? \d\d?),? \d{4}"
    r"|\d+ \w+ ago"
)
DATE = re.compile(_DATE)
_STATUSES = (
    "active|inactive|expired|revoked|suspended|pending|open|closed|approved|refused|rejected|"
    "granted|withdrawn|cancell?ed|dissolved|lapsed|valid|current|draft|published|archived|"
    "resolved|in progress|in stock|out of stock|sold out|available"
)
# The first that most values match names a column for which the page has no word.
KINDS = {
    "price": re.compile(r"\D{0,4}[$€£¥] ?[\d.,]+|[\d., ]+[$€£¥]"),
    "date": re.compile(rf"(\w+,? )?({_DATE})([ ,T|-].{{0,24}})?"),
    "url": re.compile(r"(https?://|www\.)\S+|[\w.-]+\.[a-z]{2,4}/\S*"),
    "email": re.compile(r"[^\s@]+@[^\s@.]+\.\S+"),
    "year": re.compile(r"\(?(1[89]|20)\d\d\)?"),
    "rank": re.compile(r"#\d+|\d+[.)]"),
    "number": re.compile(r"\(?[\d.,]+\)?"),
    "percent": re.compile(r"[\d.,]+ ?%"),
    "phone": re.compile(r"[+(0]\d[\d ()-]{7,16}\d|\d{3}[ .-]\d{3}[ .-]\d{4}"),
    "size": re.compile(r"\(?[\d.,]+ ?(bytes|[kmg]i?b)\b.*", re.I),
    "reference": re.compile(r"(?=.*\d)[A-Z\d][A-Z\d/.:-]{2,24}"),
    "status": re.compile(_STATUSES, re.I),
    "author": re.compile(r"[Bb]y \w.{0,60}"),
    "location": re.compile(r"[^\d,]{2,40}, [A-Z]{2}( \d{5})?"),
    "description": re.compile(r".{80,}|(\S+ ){5,}\S+[.…]", re.S),
}
SYMBOL_NAMES = {"#": "number", "%": "percent"}
OPENING_CAPTION = re.compile(r"(\(?)([^\W\d][^:\d()]{0,28}?) ?:(?!//|\d)(?=\s*\S)")
"""Matches "Author:" in "Author: Ann", and "(score:" in "(score: 25)"."""
COUNTED_NOUN = re.compile(r"\(?[\d.,]+\+? ([^\W\d]{3,20})\)?")
LEADING_WORDS = re.compile(r"([^\W\d]{2,}(?: [^\W\d]+){0,2}?)(?: (?:on|at|in|by))? \W?\d.{0,24}")
ACTION = re.compile(
    r"\b(actions?|operations?|options|view|select|details?|edit|delete|remove|open|show|more|"
    r"add to|compare|share|save|print|download)\b",
    re.I,
)
SEPARATOR = re.compile(r"[|•·]")
READ_MORE = re.compile(r"\W*((read|learn|see|show|find out) )?more\W*", re.I)
DOCUMENT_URL = re.compile(
    r"\.(pdf|docx?|xlsx?|pptx?|od[ts]|rtf|wpd|csv|zip|tiff?|mp3|wma|epub)(?![a-z\d])"
    r"|(download|attachment|get_?(file|doc))(?![a-rt-z])",
    re.I,
)
DOCUMENT_LABEL = re.compile(r"\b(pdf|docx?|download)\b", re.I)
