import pytest

from deepwell.errors import UsageError
from tests.wrappers.books import page, taught


def converted(kind, *texts):
    shown = page(
        "<ol class=found>"
        + "".join(f"<li><b>Row {n}</b><i>{t}</i>" for n, t in enumerate(texts))
        + "</ol>"
    )
    found = taught(shown, {"row": "Row 0", "value": texts[0]}, types={"value": kind}).read(shown)
    return [record["value"] for record in found.records], found.problems


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("integer", {"007": 7, "1,234 views": 1234, "1 234 567": 1234567, "−3": -3}),
        ("number", {"1,234.5": 1234.5, "1,234": 1234.0, "-0.25": -0.25, "1e3": 1000.0}),
        ("number", {"1.234,5": 1234.5, "1.234": 1234.0, "2,5 kg": 2.5}),
        ("price", {"$1,299": 1299.0, "CDN$ 21.99": 21.99, "Free": 0.0}),
        ("date", {"31/01/2024": "2024-01-31", "01/02/2024": "2024-02-01"}),
        ("date", {"June 29, 2010": "2010-06-29", "2024-03-04 05:06": "2024-03-04T05:06:00"}),
        ("url", {"/a?b=1": "https://books.example/a?b=1"}),
    ],
)
def test_values_convert(kind, values):
    assert converted(kind, *values) == (list(values.values()), [])


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("integer", "2.5", "whole number"),
        ("integer", "12K", "one plain number"),
        ("integer", "3 of 5", "one plain number"),
        ("number", "1,234", "ambiguous"),
        ("price", "$5 - $9", "one plain number"),
        ("date", "01/02/2024", "ambiguous"),
        ("date", "2 days ago", "not a date"),
        ("date", "May 2020", "not a date"),
    ],
)
def test_an_unclear_value_is_reported_and_kept_as_text(kind, text, reason):
    values, (problem,) = converted(kind, text)
    assert values == [text]
    assert text in problem and reason in problem


def test_an_unknown_type_lists_the_valid_ones():
    with pytest.raises(UsageError, match="Did you mean 'integer'"):
        converted("integr", "1")
