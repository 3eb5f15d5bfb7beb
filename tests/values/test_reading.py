"""Numbers, dates and labels as pages show them."""

from datetime import date
from decimal import Decimal

import pytest

from deepwell.values.labels import without_count
from deepwell.values.numbers import cell_number, number_in_label
from deepwell.values.periods import read_period
from deepwell.values.shown_dates import shows_day


@pytest.mark.parametrize(
    ("label", "plain"),
    [
        ("Open (1,204)", "Open"),
        ("Open [1 204]", "Open"),
        ("Open(7)", "Open"),
        ("Class (B)", "Class (B)"),
        ("(12)", "(12)"),
    ],
)
def test_a_count_is_taken_off_a_label(label, plain):
    assert without_count(label) == plain


@pytest.mark.parametrize(
    ("label", "number"),
    [("Up to $1.5M", "1500000"), ("1.500 €", "1500"), ("2,5+", "2.5"), ("500 m", "500")],
)
def test_the_number_in_a_label(label, number):
    assert number_in_label(label) == Decimal(number)


@pytest.mark.parametrize("cell", ["$1.2M", "300 KB", "F-1001", "(1999)", "1-2"])
def test_a_cell_that_is_no_exact_number(cell):
    assert cell_number(cell, ".") is None


@pytest.mark.parametrize(
    "text",
    [
        "06/30/1975 12:00 AM",
        "30.6.75",
        "19750630",
        "1975年6月30日",
        "June 30th, 1975",
        "30 de junio de 1975",
        "Jun 30 - Jul 4, 1975",
        "Jun 2 - 30, 1975",
        "01/02/1970 - 06/30/1975",
    ],
)
def test_a_box_shows_a_day(text):
    assert shows_day(text, date(1975, 6, 30))


@pytest.mark.parametrize(
    "text",
    ["06/06/1975", "06/06/1975 06/30/1980", "06/06/1975 12:30", "Jun 6, 1975 - Jul 30, 1975"],
)
def test_the_numbers_of_other_dates_do_not_add_up_to_a_day(text):
    assert not shows_day(text, date(1975, 6, 30))


def test_a_time_of_day_is_not_dropped_in_silence():
    with pytest.raises(ValueError, match="Write 2024-03-01"):
        read_period("2024-03-01 10:30:00")
