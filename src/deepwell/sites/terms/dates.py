"""The dates of a query, and the formats in which a form's boxes take them."""

from collections.abc import Sequence
from datetime import date
from typing import Self

from deepwell.errors import UsageError
from deepwell.forms.model import Condition, Control, Form
from deepwell.values.date_formats import ISO_FORMAT, format_of_sample, hinted_format
from deepwell.values.periods import Period, read_period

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


def period_asked(text: str, key: str) -> Period:
    """Return the days that a term's value covers. Raise `UsageError` if it is no clear date."""
    try:
        return read_period(text)
    except ValueError as reason:
        raise UsageError(f"{key}={text} {reason}") from None


def date_format(control: Control, others: Sequence[Control] = ()) -> str | None:
    """Return a template for `write_date`, from the box's type, its hint or its value."""
    if control.type in _NATIVE:
        return _NATIVE[control.type]
    for box in (control, *others):
        if template := hinted_format(box.hint or "") or format_of_sample(f"{box.value} {box.hint}"):
            return template
    return None


def has_date_picker(form: Form, condition: Condition) -> bool:
    boxes = (form.control(part.control_id) for part in condition.domain.parts)
    return any(box.widget in ("calendar", "segments") for box in boxes)


def holds_dates(form: Form, condition: Condition) -> bool:
    parts = condition.domain.parts
    return (
        condition.domain.kind == "date"
        or has_date_picker(form, condition)
        or any(part.unit in ("day", "month", "month-year") for part in parts)
        or any(date_format(form.control(part.control_id)) for part in parts)
    )


def takes_days(form: Form, condition: Condition) -> bool:
    """Return whether a condition's dates are days: neither months nor days with a time."""
    parts = condition.domain.parts
    boxes = [form.control(part.control_id) for part in parts if not (part.options or part.unit)]
    templates = [date_format(box, boxes) or ISO_FORMAT for box in boxes]
    has_day_box = any("{d}" in template and "{time}" not in template for template in templates)
    return has_day_box or any(part.unit == "day" for part in parts)
