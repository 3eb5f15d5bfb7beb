"""The words that decide whether a column of figures may have a type."""

import re

from deepwell.language.matching import WordList
from deepwell.language.regex import regex

PLACEHOLDER = regex(r"\s*(?:[-‐‑‒–—―−]*|n/a|n\.a\.)\s*", re.IGNORECASE)
"""What a cell shows in the place of no value."""
DATE_FILLERS = WordList("at on the of um den uhr le a las de el em as alle ore om kl o r г года")
"""Words beside a date or its time that add nothing to them."""
ORDINAL_ENDING = regex("st|nd|rd|th")
UNMISTAKABLE_CURRENCIES = ("EUR", "USD", "GBP", "CHF", "SEK", "DKK", "PLN", "CZK", "HUF", "JPY")
"""Codes that make an amount even of a plain whole number."""

CODE_NAMES = WordList(
    "id ids identifier* no nr num number numero nummer ref reference* referenc* referenz* "
    "riferimento kenmerk aktenzeichen az code codes codigo codice kod key pk sku serial docket "
    "isbn issn ean upc gtin doi barcode iban pin siren siret "
    "zip zipcode postcode postal plz cep cp "
    "phone telephone tel telefon* mobile fax version versao versione versie "
    "номер код 番号 编号 번호"
)
"""Words in the name of a column whose figures name something, and are no quantity."""
CODE_ENDINGS = ("nummer", "nr", "number", "numero", "code", "kode", "leitzahl", "phone")
"""The same as the end of a compound word."""
COUNT_NAME = regex(r"\b(?:number|no|num|nr) of\b")
