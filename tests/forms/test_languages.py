"""Forms whose words help little: structure, names and option values must do the work."""

import pytest

from tests.forms.markup import select, summary

# No word list holds Icelandic or Welsh field names and operators.
FIELDS = ("Höfundur", "Heiti", "Efnisorð", "Útgefandi")
WAYS = ("yn cynnwys", "yn dechrau")


def coded(name, **options):
    listed = "".join(f"<option value={value}>{label}" for value, label in options.items())
    return f"<select name={name}>{listed}</select>"


def counted(prefix):
    return f"<input name={prefix}1 size=4>年<input name={prefix}2 size=2>月"


FORMS = {
    "rows that repeat their selects": (
        "".join(
            f"<p>{select(f'a{i}', *FIELDS)}<input name=b{i}>{select(f'c{i}', *WAYS)}"
            for i in (1, 2)
        ),
        ["None: text b1 in a1 by c1", "None: text b2 in a2 by c2"],
    ),
    "captioned rows that repeat an operator": (
        f"Enw {select('a', *WAYS)}<input name=b><br>Tref {select('c', *WAYS)}<input name=d>",
        ["Enw: text b by a", "Tref: text d by c"],
    ),
    "a select named after its box": (
        f"Enw <input name=enw> {select('enw_math', *WAYS)}",
        ["Enw: text enw by enw_math"],
    ),
    "a lone select beside a general box narrows the collection": (
        f"<input name=q> {select('q_math', 'Llyfrau', 'Ffilmiau')}",
        ["None: text q", "None: enum q_math"],
    ),
    "operators by their values": (
        f"<input name=a> {coded('b', contains=WAYS[0], begins=WAYS[1])}",
        ["None: text a by b"],
    ),
    "scopes by their values": (
        f"<input name=a> {coded('b', au=FIELDS[0], ti=FIELDS[1])}",
        ["None: text a in b"],
    ),
    "a direction by its values": (
        f"Trefn {select('sort', 'Enw', 'Tref')} {coded('b', asc='Esgynnol', desc='Disgynnol')}",
        ["Trefn: enum sort by b"],
    ),
    "only or not": (
        f"Genre {select('a', 'Only', 'Exclude')} {select('b', 'Crime', 'Poetry')}",
        ["Genre: enum b by a"],
    ),
    "units after their boxes": (
        f"出版年 {counted('a')} ～ {counted('b')}",
        ["出版年: range a1 a2 b1 b2"],
    ),
}


@pytest.mark.parametrize(("markup", "expected"), FORMS.values(), ids=FORMS)
def test_structure_stands_in_for_words(read, markup, expected):
    assert summary(read(markup)) == expected


def test_each_box_of_a_date_has_its_unit(read):
    (condition,) = read(f"Dyddiad: {counted('a')}").conditions
    assert [part.unit for part in condition.domain.parts] == ["year", "month"]
