"""Words and shapes of values that say what a column holds."""

import re

from deepwell.language.matching import WordList
from deepwell.language.regex import regex

_DATE = (
    r"\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{2,4}|(\d\d? \w{3,9}|\w{3,9}\.? \d\d?),? \d{4}"
    r"|\d+ \w+ ago"
)
DATE = regex(_DATE)
_STATUSES = (
    "active|inactive|expired|revoked|suspended|pending|open|closed|approved|refused|rejected|"
    "granted|withdrawn|cancell?ed|dissolved|lapsed|valid|current|draft|(un)?published|archived|"
    "resolved|completed|failed|in progress|in stock|out of stock|sold out|available"
)
# The first that most values match names a column for which the page has no word.
KINDS = {
    "price": regex(r"\D{0,4}[$€£¥] ?[\d.,]+|[\d., ]+[$€£¥]"),
    "date": regex(rf"(\w+,? )?({_DATE})([ ,T|-].{{0,24}})?"),
    "time": regex(r"\d\d?(:\d\d)? ?[ap]\.? ?m\b.{0,14}", re.I),
    "url": regex(r"(https?://|www\.)\S+|[\w.-]+\.[a-z]{2,4}/\S*"),
    "email": regex(r"[^\s@]+@[^\s@.]+\.\S+"),
    "year": regex(r"\(?(1[89]|20)\d\d\)?"),
    "rank": regex(r"#\d+|\d+[.)]"),
    "number": regex(r"\(?[\d.,]+\)?"),
    "percent": regex(r"[\d.,]+ ?%"),
    "phone": regex(r"[+(0]\d[\d ()-]{7,16}\d|\d{3}[ .-]\d{3}[ .-]\d{4}"),
    "size": regex(r"\(?[\d.,]+ ?(bytes|[kmg]i?b)\b.*", re.I),
    "duration": regex(r"(\d+ ?[hm] )*\d+ ?(s|sec|min|h)"),
    "reference": regex(r"(?=.*\d)[A-Z\d][A-Z\d/.:-]{2,24}"),
    "status": regex(_STATUSES, re.I),
    "author": regex(r"[Bb]y \w.{0,60}"),
    "location": regex(r"[^\d,]{2,40}, [A-Z]{2}( \d{5})?"),
    "description": regex(r".{80,}|(\S+ ){5,}\S+[.…]", re.S),
}
SYMBOL_NAMES = {"#": "number", "%": "percent"}
OPENING_CAPTION = regex(r"(\(?)([^\W\d][^:\d()]{0,28}?) ?:(?!//|\d)(?=\s*\S)")
"""Matches "Author:" in "Author: Ann", and "(score:" in "(score: 25)"."""
COUNTED_NOUN = regex(r"\(?[\d.,]+\+? ([^\W\d]{3,20}(?: [a-z]{3,20})?)\)?")
ACTION = regex(
    r"\b(actions?|operations?|options|view|select|details?|edit|delete|remove|open|show|more|"
    r"add to|compare|share|save|print|download)\b",
    re.I,
)
READ_MORE = regex(r"\W*((read|learn|see|show|find out) )?more\W*", re.I)
_EXTENSION = r"\.(pdf|docx?|xlsx?|pptx?|od[ts]|rtf|wpd|csv|zip|tiff?|mp3|wma|epub)(?![a-z\d])"
DOCUMENT_EXTENSION = regex(_EXTENSION, re.I)
DOCUMENT_URL = regex(rf"{_EXTENSION}|(download|attachment|get_?(file|doc))(?![a-rt-z])", re.I)
OPENS_ADDRESS = regex(r"open|pop|win|show|view|goto|navigate|redirect|download", re.I)
"""Matches the name of a script's function that takes an address to show."""
DOCUMENT_LABEL = regex(r"\b(pdf|docx?|download)\b", re.I)
_DOCUMENT_KINDS = "agenda minutes packet transcript"
DOCUMENT_KINDS = WordList(_DOCUMENT_KINDS)
_DOCUMENT_WORDS = f"{_DOCUMENT_KINDS} pdf doc docx download attachment attachments"
DOCUMENT_WORDS = WordList(_DOCUMENT_WORDS)
_ACTION_WORDS = """
    action actions operation operations options view select detail details edit modify copy delete
    remove show compare share save print bearbeiten anzeigen modifier afficher editar ver
"""
ACTION_WORDS = WordList(_ACTION_WORDS)
CONTROL_WORDS = WordList(
    f"{_DOCUMENT_WORDS} {_ACTION_WORDS} read learn see more record permalink html video audio"
)
"""The words of links that only say what they do."""
FILE_SIZE = regex(r"[\d.,]+ ?[kmg]i?b\b", re.I)
ROW_NUMBER_HEADING = regex(r"(row|s[rl]?\.? ?no\.?|lfd\.? ?nr\.?|l\.?p\.?)?", re.I)
DOCUMENTS = WordList("document* file files attachment* dokument* unterlagen pièces archivos")
BYLINE = regex(r"(?<!\w)(by|von|par|por|door|przez)$", re.I)
"""The end of a caption such as "Added by", which needs no colon."""
VALUE_HEADING = WordList("value wert valeur valor valore waarde wartość значение 值 値")
RELATED = WordList("""
    related similar see_also you_may_also also_viewed recommended recently_viewed ähnliche*
    siehe_auch similaires voir_aussi relacionad* similares correlat* simili gerelateerde
    vergelijkbare podobne похожие 相关 関連
""")
COUNTER = regex(r"\d+ ?(/|[^\W\d]{1,4}) ?\d+|\(\d+\)$|^(\D+ ){2}\d+( \D+){3}")
"""Matches "Result 12 of 113", "Documents (2)" and "There are 2 cases for this record"."""
_MOST_WORDS_IN_A_NAME = 8


def column_name(heading: str) -> str:
    """Return a heading or caption as a field's name: "Case No." gives `case_no`."""
    words = re.findall(r"[^\W_]+", heading.lower())[:_MOST_WORDS_IN_A_NAME]
    return "_".join(words) or SYMBOL_NAMES.get(heading.strip(), "")
