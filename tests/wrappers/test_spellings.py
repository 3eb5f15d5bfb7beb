"""A typed value converts rightly, or is refused."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deepwell.wrappers.patterns import Field
from deepwell.wrappers.values.types import convert


def read(kind, text, **settings):
    data = {"name": "v", "type": kind, "sources": [{"tag": "b"}], **settings}
    return convert(text, Field.model_validate(data), "")


def cases(values_by_kind):
    return [(kind, *pair) for kind, values in values_by_kind for pair in values.items()]


# fmt: off
RIGHT = [
    ("price", {"($1,234.00)": -1234, "$(5.00)": -5, "(5,00 €)": -5, "(5.00) USD": -5, "(12)": -12}),
    ("price", {"–5,00 €": -5, "—$5": -5, "‑5": -5, "- 5,00 €": -5, "－５円": -5, "+$5": 5}),
    ("price", {"-US$5.00": -5, "US$-5.00": -5, "-CHF 5": -5, "EUR -5": -5, "-R$ 5,50": -5.5}),
    ("price", {"1.234,56-": -1234.56, "5,00- €": -5, "5,00 €-": -5}),
    ("price", {"5,- €": 5, "Fr. 5.–": 5, "1.299,-": 1299, "₹500/-": 500, "49:-": 49}),
    ("price", {"1,2 Mio. €": 1.2e6, "£3mn": 3e6, "$1.1bn": 1.1e9, "$12k": 12e3, "3 M€": 3e6}),
    ("price", {"€3 billion": 3e9, "2 Mrd. EUR": 2e9, "₹2.5 crore": 2.5e7, "5 тыс. руб.": 5e3}),
    ("price", {"350万円": 3.5e6, "1.5億円": 1.5e8, "3천만원": 3e7, "($2.5m)": -2.5e6}),
    ("price", {"50¢": 0.5, "99p": 0.99, "7 cents": 0.07, "$.99": 0.99, "Rs.500": 500}),
    ("price", {"$1,299": 1299, "₹1,23,456": 123456, "1,980円": 1980, "Rp 15.000": 15000}),
    ("price", {"CHF 1’234.50": 1234.5, "1\u202f234,50\u00a0zł": 1234.5, "US $5.00": 5, "$5 USD": 5}),
    ("price", {"Price: $5": 5, "$5/month": 5, "5 € inkl. MwSt.*": 5, "FREE": 0, "Kostenlos": 0}),
    ("number", {"–0.5": -0.5, "1.5e-3": 0.0015, "12.5%": 12.5, "-3 °C": -3, "85 m²": 85}),
    ("number", {"1,2 Mio.": 1.2e6, "3 million views": 3e6, "5mm": 5, "٣٫٥": 3.5, "12 miles": 12}),
    ("integer", {"1.234": 1234, "#12": 12, "3rd": 3, "120件": 120, "Views: 7": 7, "$1,299": 1299}),
    ("integer", {"123456789012345678901234567890123": 123456789012345678901234567890123}),
    ("date", {"2024/1/2": "2024-01-02", "2024. 1. 2.": "2024-01-02", "2024年1月2日": "2024-01-02"}),
    ("date", {"13 2 2024": "2024-02-13", "2/2/2024": "2024-02-02", "20240102": "2024-01-02"}),
    ("date", {"1. Mai 2024": "2024-05-01", "3rd of May 2024": "2024-05-03", "5-Jan-2024": "2024-01-05"}),
    ("date", {"2 января 2024 г.": "2024-01-02", "5 ago 2024": "2024-08-05", "2024 May 02": "2024-05-02"}),
    ("date", {"May 5, 2024 3:04 PM": "2024-05-05T15:04:00", "May 5, 2024 at 3pm": "2024-05-05T15:00:00"}),
    ("date", {"Tue, 02 Jan 2024 10:00:00 -0500": "2024-01-02T10:00:00-05:00"}),
    ("date", {"2024-01-02T10:00-05:00": "2024-01-02T10:00:00-05:00", "2024-01-02 10:00Z": "2024-01-02T10:00:00+00:00"}),
    ("date", {"2 July 2024 10:00 BST": "2024-07-02T10:00:00+01:00", "13.02.2024 um 10:30 Uhr": "2024-02-13T10:30:00"}),
]
REFUSED = {
    "price": [
        "$3.499", "1,799 €", "R$ 5,799", "1.299", "$1,250 million", "$1,23.45", "1.2.3", "$1,234 567",
        "Free delivery, price on request", "Free shipping", "Free trial, then $5", "Call", "-", "NaN",
        "$5-$9", "5–9 €", "$5 $4", "2 for $5", "From $5", "ab 5 €", "Up to $5", "$5+", "<$5", "~$5",
        "$5 off", "Save $5", "Discount: $5", "20%", "$5-", "5.00 -", "--5", "-(5)", "(5", "▲500",
        "5.00 CR", "5.00 DR", "₹5 Cr", "₹5 L", "3 Billionen €", "3 Billion €", "Rp 5 M", "R$ 5 mil",
        "5 TEUR", "5 T€", "M$ 5", "5 MSEK", "120 GBp", "120 GBX", "£1.50p", "99 p.", "5c", "1億2000万円",
        "5€99", "$5⁹⁹", "$5½", "1e3", "$5 million+",
    ],
    "number": [
        "1,234", "(4.5)", "5 m", "5 mn", "5 K", "3 billion", "½", "1½", "10²", "1/2", "1:30", "5 ± 1", ">5",
        "5 or more", "about 5", "3 miliony", "2 juta", "5 bin", "2 dozen", "33.9 S", "1_000", "inf",
        "1e999", "5 CR", "3割", "5以上", "5 million+", "2 हज़ार",
    ],
    "integer": [
        "(12)", "12K", "1.2万", "3 million", "12A", "1990s", "10+", "10-", "A-12", "B12", "300 BC",
        "5 days ago", "2,5", "$3.499", "0x1F", "12,34", "3百",
    ],
    "date": [
        "25/12/55", "12 May 55", "May 5, 24", "5-Jan-24", "24-01-02", "5 May '24", "25/12/55 10:30",
        "1. 2. 2024", "1 2 2024", "1–2–2024", "2024-13-01", "31/02/2024", "2024-W01", "2024-01",
        "2-5 Jan 2024", "1 to 5 May 2024", "2024-01-02/05", "13/01/2024 - 15/01/2024", "by 2 Jan 2024",
        "2 Jan 2024 10:00-12:00", "2024-01-02 10:00-12:00", "about 2 Jan 2024", "2 Jan/Feb 2024",
        "2 Jan 2024 10:00 IST", "2 มกราคม 2567", "令和6年1月2日", "Monday 2 2024", "Q1 2024", "2 2024",
    ],
}
# fmt: on


@pytest.mark.parametrize(("kind", "text", "value"), cases(RIGHT))
def test_a_spelling_converts(kind, text, value):
    assert read(kind, text) == value


@pytest.mark.parametrize(
    ("kind", "text"), [(kind, text) for kind, texts in REFUSED.items() for text in texts]
)
def test_a_spelling_is_refused(kind, text):
    with pytest.raises(ValueError, match=r"^(is|does|has) "):
        read(kind, text)


def test_the_decimal_mark_settles_three_digits():
    assert [read("price", "$3.499", decimal=mark) for mark in ".,"] == [3.499, 3499]
    with pytest.raises(ValueError, match="not a number"):
        read("price", "1.234,56", decimal=".")


@pytest.mark.parametrize(
    "text",
    ["1. 2. 2024", "1.2.2024.", "01 / 02 / 2024", "1 2 2024", "1–2–2024", "１/２/２０２４", "1/2/2024 9:30", "Thu 1/2/2024"],
)  # fmt: skip
def test_every_numeric_date_obeys_the_order(text):
    assert read("date", text, date_order="DMY").startswith("2024-02-01")
    assert read("date", text, date_order="MDY").startswith("2024-01-02")


def test_a_date_against_the_order_is_refused():
    with pytest.raises(ValueError, match="in the order DMY"):
        read("date", "12/31/2024", date_order="DMY")
    assert read("date", "2024-1-2", date_order="DMY") == "2024-01-02"


@given(st.sampled_from(["integer", "number", "price"]), st.text("019.,' -+()$€kKmeſİ¢p/:万²"))
def test_any_text_converts_or_is_refused(kind, text):
    with suppress(ValueError):
        assert isinstance(read(kind, text), int | float)
