"""Reads a date as a person types it, and writes it as a form wants it."""

import calendar
import re
from collections.abc import Sequence
from datetime import date
from typing import Self

from deepwell.errors import UsageError
from deepwell.forms.model import Choice, Control
from deepwell.language import months, queries
from deepwell.language.regex import regex

ISO_FORMAT = "{Y}-{m}-{d}"
_ISO = regex(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_NUMERIC = regex(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NATIVE = {"date": "{Y}-{m}-{d}", "month": "{Y}-{m}", "datetime-local": "{Y}-{m}-{d}T{time}"}


class WrittenDate(str):
    """A date as its box wants it typed, with the `days` to pick if the box has a calendar.

    Two days are the ends of a range in one box, which is never typed.
    """

    days: tuple[date, ...]

    def __new__(cls, text: str, *days: date) -> Self:
        written = super().__new__(cls, text)
        written.days = days
        return written


def looks_like_date(text: str) -> bool:
    return bool(_NUMERIC.fullmatch(text) or (_ISO.fullmatch(text) and not text.isdigit()))


def read_date(text: str, key: str) -> tuple[date, date]:
    """Return the first and last day that the text covers: `2020-02` is a whole month."""
    try:
        if iso := _ISO.fullmatch(text):
            year, month, day = (int(number) if number else None for number in iso.groups())
            first = date(year or 0, 1 if month is None else month, 1 if day is None else day)
            last_day = calendar.monthrange(first.year, month or 12)[1]
            return first, date(first.year, month or 12, day or last_day)
        if numeric := _NUMERIC.fullmatch(text):
            a, b, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
            if a != b and max(a, b) <= 12:
                raise UsageError(
                    f"{key}={text} is ambiguous: write {date(year, b, a)} or {date(year, a, b)}."
                )
            return (date(year, min(a, b), max(a, b)),) * 2
    except ValueError:
        raise UsageError(f"{key}={text} is not a day of the calendar. Write 2024-12-31.") from None
    return _read_words(text, key)


def _read_words(text: str, key: str) -> tuple[date, date]:
    import dateparser

    # With no month name or no full year, any reading of the numbers would be a guess.
    if re.search(r"[^\W\d]{3}", text) and re.search(r"\d{4}", text):
        first, last = (
            dateparser.parse(
                text, settings={"REQUIRE_PARTS": ["month", "year"], "PREFER_DAY_OF_MONTH": end}
            )
            for end in ("first", "last")
        )
        if first and last:
            return first.date(), last.date()
    raise UsageError(
        f"{key}={text} is not a clear date. Write it as 2024-12-31, or as {key}=={text} "
        "to send it as typed."
    )


def date_format(control: Control, others: Sequence[Control] = ()) -> str | None:
    """Return a template for `write_date`, from the box's type, its hint or its value."""
    if control.type in _NATIVE:
        return _NATIVE[control.type]
    for each in (control, *others):
        if template := hinted_format(each.hint or "") or _shown_format(f"{each.value} {each.hint}"):
            return template
    return None


def hinted_format(hint: str) -> str | None:
    """Return the template that a text such as `dd/mm/yyyy` stands for, or None."""
    for match in queries.DATE_FORMAT_HINT.finditer(hint):
        fields = [field.lower() for field in (match[1], match[3], match[4]) if field]
        codes = [
            "{Y}" if len(field) == 4
            else "{y}" if field == "yy" or (field == "jj" and "tt" in fields)
            else "{b}" if len(field) == 3
            else "{m}" if field[0] in "mм"
            else "{d}"
            for field in fields
        ]  # fmt: skip
        if {"{Y}", "{y}"} & set(codes) and {"{m}", "{b}"} & set(codes):
            return match[2].join(codes)
    return None


def _shown_format(text: str) -> str | None:
    if iso := re.search(r"\d{4}([-/.])\d\d\1\d\d", text):
        return iso[1].join(("{Y}", "{m}", "{d}"))
    if numeric := _NUMERIC.search(text):
        if int(numeric[3]) > 12:
            return numeric[2].join(("{m}", "{d}", "{Y}"))
        if int(numeric[1]) > 12 or numeric[2] == ".":
            return numeric[2].join(("{d}", "{m}", "{Y}"))
    return None


def format_hint(text: str, day: date) -> str | None:
    """Return the format that a box has written a day in, as a hint such as `dd/mm/yyyy`."""
    numbers = {day.day: "dd", day.month: "mm", day.year % 100: "yy", day.year: "yyyy"}
    fields = re.sub(r"\d+", lambda number: numbers.get(int(number[0]), "?"), text.strip())
    hint = fields.replace(months.short_name(day.month), "mmm")
    is_clear = len({day.day, day.month, day.year % 100}) == 3
    return hint if is_clear and queries.DATE_FORMAT_HINT.fullmatch(hint) else None


def write_date(day: date, template: str, *, end_of_day: bool = False) -> str:
    return template.format(
        Y=f"{day.year:04}",
        y=f"{day.year % 100:02}",
        m=f"{day.month:02}",
        b=months.short_name(day.month) if "{b}" in template else "",
        d=f"{day.day:02}",
        time="23:59" if end_of_day else "00:00",
    )


def date_option(day: date, unit: str, options: Sequence[Choice]) -> Choice | None:
    """Return the option of a day, month or year select that stands for this date."""
    if unit == "month-year":
        return next((o for o in options if _month_and_year(o) == (day.month, day.year)), None)
    number: int = getattr(day, unit)
    by_label = [o for o in options if re.findall(r"[1-9]\d*", o.label) == [str(number)]]
    if by_label or unit != "month":
        return next(iter(by_label), None)
    # Month names come in any language and values may count from zero, but the order is fixed.
    if len(options) in (12, 13):
        return options[number - 13]
    return next((o for o in options if months.month_in(o.label) == number), None)


def _month_and_year(option: Choice) -> tuple[int, int] | None:
    for text in (option.label.lower(), option.value):
        if year := re.search(r"(19|20)\d\d", text):
            rest = text.replace(year[0], " ", 1)
            if month := months.month_in(rest) or next(iter(re.findall(r"\d+", rest)), None):
                return int(month), int(year[0])
    return None
