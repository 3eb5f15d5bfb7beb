"""Writes a date by a template such as `{d}/{m}/{Y}`, and finds the template that a text shows."""

import re
from datetime import date

from deepwell.language import queries
from deepwell.language.regex import regex
from deepwell.values import months
from deepwell.values.dates import date_order

ISO_FORMAT = "{Y}-{m}-{d}"
_YEAR_FIRST_SAMPLE = regex(r"\d{4}([-/.])\d\d\1\d\d")
_YEAR_LAST_SAMPLE = regex(r"\d\d?([-/.])\d\d?\1\d{4}")


def write_date(day: date, template: str, *, end_of_day: bool = False) -> str:
    return template.format(
        Y=f"{day.year:04}",
        y=f"{day.year % 100:02}",
        m=f"{day.month:02}",
        b=months.short_name(day.month) if "{b}" in template else "",
        d=f"{day.day:02}",
        time="23:59" if end_of_day else "00:00",
    )


def hinted_format(hint: str) -> str | None:
    """Return the template that a text such as `dd/mm/yyyy` stands for, or None."""
    for match in queries.DATE_FORMAT_HINT.finditer(hint):
        fields = [field.lower() for field in (match[1], match[3], match[4]) if field]
        codes = [_field_code(field, fields) for field in fields]
        if {"{Y}", "{y}"} & set(codes) and {"{m}", "{b}"} & set(codes):
            return match[2].join(codes)
    return None


def _field_code(field: str, fields: list[str]) -> str:
    if len(field) == 4:
        return "{Y}"
    # `jj` is a year beside the German `tt`, and otherwise a French day.
    if field == "yy" or (field == "jj" and "tt" in fields):
        return "{y}"
    if len(field) == 3:
        return "{b}"
    return "{m}" if field[0] in "mм" else "{d}"


def order_of_format(template: str) -> str | None:
    """Return `DMY`, `MDY` or `YMD`, or None if the template is one that cannot be misread."""
    codes = "".join(re.findall(r"\{([Yymd])\}", template))
    return codes.upper() if codes in ("dmY", "dmy", "mdY", "mdy", "ymd") else None


def format_of_sample(text: str) -> str | None:
    """Return the template of a date in the text, if its day can be told from its month."""
    if sample := _YEAR_FIRST_SAMPLE.search(text):
        return sample[1].join(("{Y}", "{m}", "{d}"))
    if sample := _YEAR_LAST_SAMPLE.search(text):
        order = date_order(sample[0])
        if order == "MDY":
            return sample[1].join(("{m}", "{d}", "{Y}"))
        if order == "DMY" or sample[1] == ".":
            return sample[1].join(("{d}", "{m}", "{Y}"))
    return None


def format_hint(text: str, day: date) -> str | None:
    """Return the format that a box has written a day in, as a hint such as `dd/mm/yyyy`."""
    numbers = {day.day: "dd", day.month: "mm", day.year % 100: "yy", day.year: "yyyy"}
    fields = re.sub(r"\d+", lambda number: numbers.get(int(number[0]), "?"), text.strip())
    hint = fields.replace(months.short_name(day.month), "mmm")
    is_clear = len({day.day, day.month, day.year % 100}) == 3
    return hint if is_clear and queries.DATE_FORMAT_HINT.fullmatch(hint) else None
