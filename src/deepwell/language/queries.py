"""Words that a query meets: options, operators, date formats and search buttons."""

import re

from deepwell.language.regex import regex

PROMPT_OPTION = regex(r"\s*[-–—]|(please )?(select|choose|pick)\b|bitte\b|choisi|seleccion", re.I)
VALUELESS_OPERATOR = regex(
    r"(?:null|blank|empty|exists|is (?:not )?(?:set|true|false|missing)|leer|vide|vac[ií]o)\W*$",
    re.I,
)
# The match key of an option that stands for all but one other, such as "not resolved".
NEGATION = regex(r"(?:(?:not|non|all but|all except|nicht|pas|no) |un|non)(.+)")
YES = ("yes", "y", "true", "on", "1", "x", "checked")
NO = ("no", "n", "false", "off", "0", "")
# The letters of a format hint in English, German, French, Spanish, Italian, Russian and Polish.
_DATE_PART = r"(dd?|tt|jj|gg|дд|mmm|mon|mm?|мм|yyyy|yy|jjjj|aaaa|гггг|rrrr|åååå)"
DATE_FORMAT_HINT = regex(
    rf"(?<![^\W\d]){_DATE_PART}([-/. ]?){_DATE_PART}(?:\2{_DATE_PART})?(?![^\W\d])", re.I
)
OPENS_SEARCH = regex(
    r"(?:(?:open|show|toggle) )?(?:search|suchen?|rechercher?|buscar|cerca|zoeken|поиск|検索|搜索)"
    r"(?: (?:box|bar|form|site|docs|offnen|ctrl ?k|⌘ ?k|command k))?"
)
# The whole text of a plain element that acts as a search button.
SEARCH_BUTTON = "search|find|go|suchen?|rechercher|buscar|cerca|zoeken|найти|検索|搜索"
# Parts of the names of a calendar's buttons.
CALENDAR_ARROW = (
    "prev|next|back(?!g|d)|forward|left|right|earlier|later|zurück|weiter|précédent|suivant"
)
NO_CALENDAR_ARROW = "close|clear|reset|today|toggle|switch"
IDENTIFIER_FIELD = regex(r"(?:\w+_)?(?:id|no|nr|number|ref|reference|code|isbn|doi|url|link)")
