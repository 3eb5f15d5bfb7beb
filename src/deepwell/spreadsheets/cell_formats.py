"""Numbers and dates as a workbook's format codes show them."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext

from deepwell.limits import WORKBOOK_DIGITS

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general|am/pm|y+|m+|d+|h+|s+)|.', re.S)
_PLACEHOLDERS = ("0", "#", "?")
# Excel shows these in the computer's own date order, which the file does not record.
_SYSTEM_DATE = re.compile(r"mm-dd-yy|m/d/yy h:mm|\[\$-(?:F800|x-sysdate)\].*")


def _sections(code: str) -> list[list[str]]:
    """Return the tokens of the parts for positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    """Return the text that a token shows. Colours and padding show none; `[$€-407]` shows €."""
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    if token.startswith(("[", "_", "*")):
        return ""
    return token.strip('"').removeprefix("\\")


def format_number(value: float, code: str) -> str:
    """Return a number as shown: 7 is `007` under `000`. Fractions and exponents are written out."""
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.{WORKBOOK_DIGITS}g}")
    sections = _sections(code)
    has_own_sign = number < 0 and len(sections) > 1 and sections[1] != ["@"]
    tokens = sections[has_own_sign]
    places = [at for at, token in enumerate(tokens) if token in _PLACEHOLDERS]
    if not places or {"E", "e", "/"} & set(tokens) or re.search(r"\[[<>=]", code):
        return f"{number:f}"
    first, end = places[0], places[-1] + 1
    first -= tokens[first - 1 : first] == ["."]
    pattern = tokens[first:end]
    point = pattern.index(".") if "." in pattern else len(pattern)
    decimals = [token for token in pattern[point:] if token in _PLACEHOLDERS]
    with localcontext(rounding=ROUND_HALF_UP):
        rounded = f"{abs(number) * (100 if '%' in tokens else 1):.{len(decimals)}f}"
    whole, _, fraction = rounded.partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    digits = _whole_part(whole, pattern[:point]) + (f".{fraction}" if fraction else "")
    before, after = ("".join(map(_literal, part)) for part in (tokens[:first], tokens[end:]))
    return "-" * (number < 0 and not has_own_sign) + before + digits + after.lstrip(",")


def _whole_part(digits: str, pattern: list[str]) -> str:
    """Return the digits set into a pattern such as `#,##0` or `000-00-0000`, from the right."""
    if "," in pattern:
        return f"{int(digits):,}"
    remaining, shown = list(digits.lstrip("0").zfill(pattern.count("0"))), []
    for token in reversed(pattern):
        if token not in _PLACEHOLDERS:
            shown.append(_literal(token))
        elif remaining:
            shown.append(remaining.pop())
    return "".join([*remaining, *reversed(shown)])


def iso_date(moment: datetime, code: str) -> str:
    """Return a date in ISO 8601, with no time at midnight and no day if only a month is shown."""
    if moment.time() != time():
        return moment.isoformat()
    shows_day = any(token[0] in "dD" for token in _sections(code)[0])
    return moment.date().isoformat() if shows_day or moment.day > 1 else f"{moment:%Y-%m}"


def format_date(moment: datetime, code: str) -> str:
    """Return a date as shown, with English names, or in ISO 8601 if that depends on the system."""
    if _SYSTEM_DATE.fullmatch(code):
        return iso_date(moment, "d")
    tokens = _sections(code)[0]
    hour = (moment.hour % 12 or 12) if "am/pm" in map(str.lower, tokens) else moment.hour
    numbers = {"d": moment.day, "m": moment.month, "h": hour, "s": moment.second}
    names = {"yy": "%y", "yyyy": "%Y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
    shown = []
    for at, token in enumerate(tokens):
        part = token.lower()
        if directive := (names | {"am/pm": "%p"}).get(part):
            shown.append(moment.strftime(directive))
        elif part[0] in numbers:
            is_minute = part[0] == "m" and ":" in tokens[max(at - 1, 0) : at + 2]
            shown.append(str(moment.minute if is_minute else numbers[part[0]]).zfill(len(part)))
        else:
            shown.append(_literal(token))
    return "".join(shown)


def format_time(value: time | timedelta, code: str) -> str:
    """Return a time of day as shown, or a duration in hours, minutes and any seconds."""
    if isinstance(value, time):
        return format_date(datetime.combine(datetime.min, value), code)
    minutes, seconds = divmod(round(value.total_seconds()), 60)
    return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code.lower())
