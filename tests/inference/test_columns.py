"""Which columns are given a type, and which stay text."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell import IncompleteError
from deepwell.inference.columns import TypeHints
from deepwell.inference.stream import with_inferred_types


def stream(records, **hints):
    return with_inferred_types((record for record in records), lambda _: TypeHints(**hints), [])


def column(texts, name="value", **hints):
    return [record[name] for record in stream(({name: text} for text in texts), **hints)]


@pytest.mark.parametrize(
    "dates",
    [
        {"01/02/2024": "2024-02-01", "13/02/2024": "2024-02-13", "–": None, "N/A": None},
        {"01/02/2024": "2024-01-02", "2/13/2024 2:05 PM": "2024-02-13T14:05:00"},
        {"1. 2. 2024": "2024-02-01", "13.02.2024, 09:30 Uhr": "2024-02-13T09:30:00"},
        {"Thu 01/02/2024": "2024-02-01", "03/03/2024 12:00 am": "2024-03-03"},
        {"13.02.24": "2024-02-13", "01.02.24": "2024-02-01", "28.12.23": "2023-12-28"},
        {"07/31/97": "1997-07-31", "01/02/03": "2003-01-02"},
        {"99/02/13": "1999-02-13", "01/02/03": "2001-02-03"},
        {"5 Mar 2024": "2024-03-05", "05-MAR-24": "2024-03-05", "Mar 5, '24": "2024-03-05"},
        {"Tuesday, 13th of February 2024 at 7pm": "2024-02-13T19:00:00"},
        {"Di., 5. Mrz. 2024": "2024-03-05", "3. Jänner 2024": "2024-01-03"},
        {"jeudi 1er févr. 2024 à 14h30": "2024-02-01T14:30:00", "2 août 2024": "2024-08-02"},
        {"martes, 5 de marzo de 2024": "2024-03-05", "mar. 5 mar. 2024": "2024-03-05"},
        {"5 listopada 2024 r.": "2024-11-05", "5 maja 2024": "2024-05-05"},
        {"5. listopada 2024.": "2024-10-05", "5. svibnja 2024.": "2024-05-05"},
        {"13 февраля 2024 г.": "2024-02-13", "2024年2月1日": "2024-02-01"},
        {"2024-02-01T10:00:00Z": "2024-02-01T10:00:00+00:00"},
        {"2024-02-01T10:00:00.250-05:00": "2024-02-01T10:00:00.250000-05:00"},
        {"Jan 26, 2017, 7:04pm EST": "2017-01-26T19:04:00-05:00"},
    ],
)
def test_dates(dates):
    assert column(dates) == list(dates.values())


@pytest.mark.parametrize(
    ("numbers", "unit"),
    [
        ({"12": 12, "-3": -3, "2024": 2024, "-": None}, None),
        ({"1,234": 1234.0, "1,234.50": 1234.5}, None),
        ({"1,234": 1.234, "0,5": 0.5}, None),
        ({"1.234": 1234, "567": 567}, None),
        ({"1,230": 1230, "5": 5}, None),
        ({"258 EUR": 258, "2312 EUR": 2312}, "EUR"),
        ({"1 234 567": 1234567, "12 000": 12000}, None),
        ({"£258.00": 258.0, "£12,480.00": 12480.0, "(£5.00)": -5.0}, "£"),
        ({"$1,299": 1299, "$45,000": 45000}, "$"),
        ({"1.299,00 €": 1299.0, "5,- €": 5.0}, "€"),
        ({"CHF 1'200.50": 1200.5, "CHF 3": 3.0}, "CHF"),
        ({"12%": 12.0, "-0.5 %": -0.5}, "%"),
        ({"5 km": 5, "12km": 12}, "km"),
    ],
)
def test_numbers(numbers, unit):
    records = list(stream({"value": text} for text in numbers))
    assert repr([record["value"] for record in records]) == repr(list(numbers.values()))
    assert all(record.get("_units") == (unit and {"value": unit}) for record in records)


@pytest.mark.parametrize(
    "texts",
    [
        "01/02/2024|03/04/2024",
        "13/02/2024|02/13/2024",
        "13/02/2024|31/02/2024",
        "13/02/2024|TBC",
        "13/02/2024 -|14/02/2024 -",
        "13/02/2024 (amended)",
        "13/02/2024 A",
        "13/02/2024 10:00-11:00",
        "Monday 13 February 2024",
        "24.02.13|24.01.30|23.12.05",
        "25/12/55|13/01/99",
        "5 listopada 2024",
        "May 5-24",
        "May 2020",
        "1402/05/12",
        "3 July 2024 10:00 ET",
        "1,234|2,500",
        "1,234.50|1.234,50",
        "007|12",
        "9780312605391|9780307454546",
        "10115|80331",
        "20240201|20240213",
        "912 345 678|600 100 200",
        "+49 301 234 567|+1 555 123",
        "3.125%|4%",
        "51.507|52",
        "192.168.100.200",
        "2024/0012|2024/0013",
        "17-196|18-204",
        "1.9|1.10",
        "1.2.10|3.14.15|2.7.18",
        "1E5|2E3",
        "RM 101|RM 2",
        "#1|#2",
        "4th|5th",
        "$5|€5",
        "$5|5",
        "$5|Free",
        "5 km|5 kg",
        "5 views|7 views",
        "$12K|$5K",
        "0.12345678901234567",
        "-|n/a",
    ],
)
def test_what_is_unclear_or_a_code_stays_text(texts):
    assert column(texts.split("|")) == texts.split("|")


def test_a_name_can_show_that_figures_are_a_code():
    for name in ("id", "case_no", "caseNumber", "postcode", "kundennummer", "Version", "ref_2"):
        assert column(["12", "3456"], name) == ["12", "3456"]
    assert column(["12"], "no_of_units") == column(["£12"], "reference_price") == [12]
    assert column(["13/02/2024"], "reference_date") == ["2024-02-13"]
    assert column(["2024.02.13"], "version") == ["2024.02.13"]


def test_the_order_of_the_form_settles_only_what_no_column_contradicts():
    assert column(["01/02/2024"], date_order="MDY") == ["2024-01-02"]
    (record,) = stream([{"a": "01/02/2024", "b": "13/02/2024"}], date_order="MDY")
    assert record == {"a": "01/02/2024", "b": "2024-02-13"}


@given(
    st.lists(st.dates(date(1970, 1, 1), date(2030, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%a %m/%d/%Y", "%d %b %y"]),
)
def test_a_day_is_never_taken_for_another(days, template):
    texts = [day.strftime(template) for day in days]
    assert column(texts) in (texts, [day.isoformat() for day in days])


def test_lists_and_inner_tables_are_typed_and_our_own_keys_are_not():
    records = [
        {"sizes": ["1", "2"], "bids": [{"on": "01/02/2024", "sum": "$5", "lot": "1"}], "_x": "1"},
        {"sizes": [], "bids": [{"on": "13/02/2024"}], "late": "7", "_files": [{"path": "1"}]},
    ]
    units = {"_units": {"bids.sum": "$"}}
    assert list(stream(records, kept=["bids.lot"])) == [
        {"sizes": [1, 2], "bids": [{"on": "2024-02-01", "sum": 5, "lot": "1"}], "_x": "1"} | units,
        {"sizes": [], "bids": [{"on": "2024-02-13"}], "late": 7, "_files": [{"path": "1"}]} | units,
    ]


@pytest.mark.parametrize("failure", [IncompleteError(["Short."]), KeyboardInterrupt()])
def test_the_records_before_a_failure_come_typed(failure):
    def cut_short():
        yield {"n": "1"}
        raise failure

    records = stream(cut_short())
    assert next(records) == {"n": 1}
    with pytest.raises(type(failure)):
        next(records)
