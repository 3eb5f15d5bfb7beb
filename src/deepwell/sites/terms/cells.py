"""Writes a Python value, such as a cell of a data frame, as the text of a term."""

from datetime import datetime, time
from decimal import Decimal
from numbers import Integral, Real
from typing import Any


def is_missing(value: Any) -> bool:
    """Return True for the marks of a missing value in a data frame: nan, NaT and NA."""
    try:
        return bool(value != value)
    except TypeError:  # NA is neither equal nor unequal to itself.
        return True


def cell_text(value: Any) -> str:
    """Return the value as a person would type it: 2020.0 is `2020`, and midnight is its day."""
    if getattr(getattr(value, "dtype", None), "kind", None) == "M":
        value = value.astype("datetime64[us]").item()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, Real) and not isinstance(value, Integral):
        return _float_text(value)
    return str(value)


def _float_text(value: Real) -> str:
    # The text of a 32-bit float has the digits that were meant, and its value has more.
    digits = str(value) if hasattr(value, "dtype") else str(float(value))
    return f"{Decimal(digits).normalize():f}"
