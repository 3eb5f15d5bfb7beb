"""The shapes of dates, times and reference numbers within a text, and the signs between them."""

from deepwell.language.regex import regex

_WEEKDAY = (
    r"(?i:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|mo|di|mi|do|fr|sa|so"
    r"|\w{3,7}(?:tag|dag|-feira)|mittwoch|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche"
    r"|lunes|martes|miércoles|jueves|viernes|sábado|domingo|\w{4,7}dì|sabato|domenica)"
)
_ENGLISH_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b\.?"
)
# Between a day and a year, any word is taken for a month.
_MONTH = r"[^\W\d]{3,12}\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er)?"
_DAYS = rf"{_DAY}(?: ?[-–&] ?{_DAY})?"
_YEAR = r"(?:1[6-9]|20)\d\d"
_ONE_DATE = (
    rf"(?:{_WEEKDAY}\.?,? )?"
    rf"(?:{_YEAR}[-./]\d\d?[-./]\d\d?|\d\d?[-./] ?\d\d?[-./] ?{_YEAR}|\d\d?/\d\d?/\d\d"
    rf"|{_DAYS}\.?[ -](?:de |of )?{_MONTH},?[ -](?:de )?{_YEAR}"
    rf"|(?i:{_ENGLISH_MONTH}) {_DAYS}(?:,? ?{_YEAR}|,? '\d\d)?"
    rf"|{_DAYS} {_ENGLISH_MONTH}|{_ENGLISH_MONTH},? {_YEAR})"
)
_HALF_OF_DAY = r"(?i: ?[ap](?:m\b|\. ?m\b\.?))"
_ONE_TIME = (
    rf"(?:\d\d?[:h]\d\d(?::\d\d(?:\.\d+)?)?{_HALF_OF_DAY}?|\d\d?(?:\.\d\d)?{_HALF_OF_DAY})"
    r"(?:Z|\+\d\d:?\d\d| [+-]\d{4}| (?:UTC|Uhr|[A-Z]{1,3}T)\b)?"
)
_TO = r"(?: ?[-–] ?| to )"
_TIME = rf"(?:\d\d?{_TO})?{_ONE_TIME}(?:{_TO}{_ONE_TIME})?"
_MOMENT = rf"(?:{_ONE_TIME}, )?{_ONE_DATE}(?:(?:T|,? (?:[^\W\d]{{1,3}} )?){_TIME})?"
_TOKEN = r"(?=[A-Z\d/.:-]{0,24}\d)(?![\d.]+(?![\w/:-]))[A-Z\d][A-Z\d/.:-]{2,24}[A-Z\d]"
_CITATION = r"\d{1,4} (?:[A-Z][A-Za-z.]{0,6}(?:\dd)? ){1,3}\d{1,6}(?:/\d{2,4})?"
_ONE_CODE = rf"(?:{_CITATION}|{_TOKEN})"
TYPED_VALUE = regex(
    r"(?<![\w/.=&-])"
    rf"(?:(?P<date>{_MOMENT}(?:{_TO}{_MOMENT})?)|(?P<time>{_TIME})"
    rf"|(?P<code>{_ONE_CODE}(?:(?:, | & | and |; )(?!{_ONE_DATE}){_ONE_CODE})*))"
    r"(?![\w/]|[.-]\w)"
)
"""Matches a date with any time that follows it, a time, a range of either, or some codes.

A code is a case number such as `17-196` or a citation such as `2023 AB 1`.
"""
SEPARATOR_RUN = regex(
    r"(?: ?[\n|•·—] ?|[,;:](?: |$|(?=\n))|(?:^| |(?<= ))[-–/@](?: |$|(?=\n))"
    r"|(?:^| |(?<=\s))[(\[]|[)\]]\.?(?!\w) ?)+"
)
"""Matches the signs that may stand between two parts of a text."""
BAR = regex(r"[|•·]")
DASH = regex(r" [-–]| ?—")
STRAY_SIGN = regex(r"^[-–|·•,;] | [-–|·•]$|[,;]$")
"""Matches a separator at the edge of a text, which set it apart from its neighbour."""
OPEN_END = regex(r"(?:[,&]|\b(?:vs?\.?|and|of))$")
"""Matches the end of a line that stops in the middle of a phrase."""
RUN_ON = regex(r"&|[a-z]+\.?(?: |$)")
"""Matches the start of a line that goes on with a phrase."""
STREET = regex(r"\d+\w? [^\W\d]|P\.? ?O\.? Box")
POSTCODE = regex(r"\b[A-Z]{2},? \d{5}\b|^\d{4,5} [^\W\d]|\b[A-Z]{1,2}\d\w? \d[A-Z]\w\b")
