"""CSV files and workbooks, as Excel must find them and as people save them."""

import codecs
import subprocess
import zipfile
from datetime import date, datetime, time, timedelta

import pytest
from openpyxl import Workbook, load_workbook

from deepwell import (
    DeepwellError,
    Example,
    FileError,
    IncompleteError,
    Page,
    UsageError,
    diff,
    extract,
    learn,
    limits,
    query,
    read_records,
    write,
)
from deepwell.sites.engine.batch import read_queries
from deepwell.sites.terms.syntax import Term, parse_term
from deepwell.wrappers.examples import read_examples
from tests.conftest import DEEPWELL
from tests.support.registry import Registry, firms, page, table


def workbook(path, *rows, merged=()):
    """Save the rows. A cell is a value, or a value and its format."""
    book = Workbook()
    for row, cells in enumerate(rows, 1):
        for column, cell in enumerate(cells, 1):
            value, code = cell if isinstance(cell, tuple) else (cell, None)
            stored = book.active.cell(row, column, value)
            stored.number_format = code or stored.number_format
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return path


def edit_sheet(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts["xl/worksheets/sheet1.xml"]
    parts["xl/worksheets/sheet1.xml"] = parts["xl/worksheets/sheet1.xml"].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)


def test_a_csv_file_has_a_byte_order_mark_and_a_pipe_has_none(tmp_path):
    write([], tmp_path / "old.json")
    write([{"name": "Müller"}], tmp_path / "new.csv")
    assert (tmp_path / "new.csv").read_bytes() == "name\r\nMüller\r\n".encode("utf-8-sig")
    command = [DEEPWELL, "diff", "old.json", "new.csv", "--format", "csv"]
    text = "name,_change\r\nMüller,added\r\n".encode()
    for output in ([], ["-o", "/dev/stdout"]):
        assert subprocess.check_output([*command, *output], cwd=tmp_path) == text
    for _ in range(2):
        with (tmp_path / "redirected.csv").open("ab") as file:
            subprocess.run(command, cwd=tmp_path, stdout=file, check=True)
    assert (tmp_path / "redirected.csv").read_bytes() == codecs.BOM_UTF8 + text * 2


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_our_own_files_serve_as_queries_examples_and_records(tmp_path, name):
    records = [{"name": "@Müller", "phone": "+44 (20) 7", "_source": "1.html"}]
    write(records, tmp_path / name)
    assert read_records(tmp_path / name) == records
    assert read_queries(tmp_path / name) == [[Term("name", "@Müller"), Term("phone", "+44 (20) 7")]]
    assert read_examples(tmp_path / name)[0].records == [{"name": "@Müller", "phone": "+44 (20) 7"}]


@pytest.mark.parametrize(
    "text",
    [
        *("007", "=1+1", "#N/A", "12345678901234567890", "1e5", "2024-01-02", "TRUE", "é 😀"),
        *("a\x00\x0b\x1f\uffffb", "a\r\nb", "_x000D_", "_x0041\x01"),
        pytest.param("x" * 32_767, id="longest"),
    ],
)
def test_text_stays_text_in_a_workbook(tmp_path, text):
    write([{"=v": text}], tmp_path / "a.xlsx")
    assert [cell.data_type for cell in load_workbook(tmp_path / "a.xlsx").active["A"]] == ["s", "s"]
    assert read_records(tmp_path / "a.xlsx") == [{"=v": text}]


def test_numbers_are_numbers_where_excel_can_hold_them(tmp_path):
    values = [0, -5, 2.5, 999_999_999_999_999, 10**15 + 1, float("inf"), ["a"], None]
    write([{"v": value, "w": "x"} for value in values], tmp_path / "a.xlsx")
    cells = [cell.value for cell in load_workbook(tmp_path / "a.xlsx").active["A"][1:]]
    assert cells == [*values[:4], "1000000000000001", "Infinity", '["a"]', None]


def test_typed_dates_are_dates(serve, web, tmp_path):
    rows = firms(6)
    typed = learn([Example(Page(page(table(rows))), rows[:2])], types={"founded": "date"})
    registry = Registry(6)
    registry.rows[1]["founded"] = "1850-01-02"
    url = f"{serve(registry).url}/results"
    for records in (
        extract(url, typed, web=web),
        query(url, wrapper=typed, use_form=False, web=web),
    ):
        write(records, tmp_path / "a.xlsx")
        sheet = load_workbook(tmp_path / "a.xlsx").active
        assert (sheet["D2"].value, sheet["D3"].value) == (datetime(1990, 4, 8), "1850-01-02")
        assert sheet.column_dimensions["D"].width > len("1990-04-08")
        assert not list(diff(tmp_path / "a.xlsx", registry.rows))


@pytest.mark.parametrize("text", ["x" * 32_768, "😀" * 16_384], ids=["letters", "surrogates"])
def test_a_cell_too_long_for_excel_is_kept_whole(tmp_path, text):
    with pytest.raises(IncompleteError, match="'v' in row 2 has 32,768 characters") as caught:
        write([{"v": text}], tmp_path / "a.xlsx")
    assert "a.partial.csv" in caught.value.__notes__[0]
    assert [path.name for path in tmp_path.iterdir()] == ["a.partial.csv"]
    assert read_records(tmp_path / "a.partial.csv") == [{"v": text}]


def test_rows_past_excels_last_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WORKBOOK_ROWS", 4)
    write(firms(3), tmp_path / "a.xlsx")
    with pytest.raises(IncompleteError, match="holds 3 records"):
        write(firms(4), tmp_path / "a.xlsx")
    assert read_records(tmp_path / "a.xlsx") == firms(3)
    assert read_records(tmp_path / "a.partial.csv") == firms(4)


def test_a_workbook_needs_a_file():
    with pytest.raises(UsageError, match="-o FILE"):
        write([], format="xlsx")


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (7.0, "General", "7"),
        (0.1 + 0.2, "General", "0.3"),
        (9780441013593, "General", "9780441013593"),
        (0.00001, "General", "0.00001"),
        (7, "@", "7"),
        (7, "000", "007"),
        (0, "0", "0"),
        (12345678, r"000\-00\-0000", "012-34-5678"),
        (42, '"F-"0000', "F-0042"),
        (2.5, "0.00", "2.50"),
        (2.5, "0", "3"),
        (-1234.5, "#,##0.00", "-1,234.50"),
        (9, '"$"#,##0.00_);[Red]("$"#,##0.00)', "$9.00"),
        (-9, '"$"#,##0.00_);[Red]("$"#,##0.00)', "($9.00)"),
        (9.5, r"0.00\ [$€-407]", "9.50 €"),
        (0.075, "0.0%", "7.5%"),
        (1500, "0.00E+00", "1500"),
        (True, "General", "TRUE"),
        (date(2024, 2, 1), "mm-dd-yy", "2024-02-01"),
        (date(2024, 2, 1), r"dd\.mm\.yyyy", "01.02.2024"),
        (date(2010, 6, 29), r"[$-409]mmmm\ d\,\ yyyy;@", "June 29, 2010"),
        (datetime(2024, 2, 1, 15, 4), "d/m/yy h:mm AM/PM", "1/2/24 3:04 PM"),
        (time(9, 5), "hh:mm", "09:05"),
        (timedelta(hours=30, minutes=2), "[h]:mm:ss", "30:02:00"),
    ],
)
def test_an_example_is_the_cell_as_shown(tmp_path, value, code, shown):
    path = workbook(tmp_path / "e.xlsx", ["v"], [(value, code)])
    assert read_examples(path, "1.html")[0].records == [{"v": shown}]


def test_queries_from_a_workbook(tmp_path):
    path = workbook(
        tmp_path / "q.xlsx",
        ["My queries"],
        [],
        [None, "words", "filed"],
        [None, "old\u00a0oak", (date(2024, 2, 1), "dd/mm/yyyy")],
        [None, ("", "0.00")],
        [None, (7, "000"), (date(2024, 3, 1), "mmm-yy")],
    )
    edit_sheet(path, b'ref="A1:C6"', b'ref="A1:A1"')
    assert read_queries(path) == [
        [Term(None, "old oak"), Term("filed", "2024-02-01")],
        [Term(None, "007"), Term("filed", "2024-03")],
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [('words\noak\n"old elm\nash\n', "quote from line 3"), ("words\noak\0\n", "line 2 has a NUL")],
)
def test_a_damaged_file_of_queries_is_refused(tmp_path, text, message):
    (tmp_path / "q.csv").write_text(text)
    with pytest.raises(FileError, match=message):
        read_queries(tmp_path / "q.csv")


def test_which_sheet_is_read(tmp_path):
    book = Workbook()
    for name in ("first", "records", "last"):
        sheet = book.create_sheet(name)
        sheet.append(["words"])
        sheet.append([name])
    for active, expected in ((0, "first"), (3, "last")):
        book.active = active
        book.save(tmp_path / "a.xlsx")
        assert read_queries(tmp_path / "a.xlsx") == [[Term(None, expected)]]
        assert read_records(tmp_path / "a.xlsx") == [{"words": "records"}]


def test_a_formula_gives_its_result_or_an_error(tmp_path):
    path = workbook(tmp_path / "q.xlsx", ["name", "year"], ["oak", "=2000+1"])
    with pytest.raises(FileError, match="B2 was never calculated"):
        read_queries(path)
    edit_sheet(path, b"</f><v", b"</f><v>2001</v><v")
    assert read_queries(path) == [[Term("name", "oak"), Term("year", "2001")]]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "not a whole Excel workbook"),
        (lambda path: path.write_bytes(b""), "not a whole Excel workbook"),
        (lambda path: path.write_bytes(b"\xd0\xcf\x11\xe0\xa1\xb1"), "has a password"),
        (lambda path: edit_sheet(path, b"</sheetData>", b""), "not a whole Excel workbook"),
        (lambda path: edit_sheet(path, b"<row", b" " * 2**25 + b"<row"), "unpacks to 64 MB"),
        (lambda path: edit_sheet(path, b'<row r="2"', b'<row r="2000000000"'), "too many rows"),
    ],
)
def test_a_bad_workbook_gets_a_short_error(tmp_path, damage, message):
    damage(workbook(tmp_path / "a.xlsx", ["v"], ["x"]))
    with pytest.raises(DeepwellError, match=message):
        read_records(tmp_path / "a.xlsx")


@pytest.mark.parametrize(
    ("typed", "term"),
    [
        ("old\u00a0oak", Term(None, "old oak")),
        ("last\u00a0name=de\u202fla\u200b", Term("last name", "de la")),
        ("Mu\u0308ller", Term(None, "Müller")),
        ("name==old\u00a0oak", Term("name", "old\u00a0oak", verbatim=True)),
    ],
)
def test_a_term_is_as_a_keyboard_would_type_it(typed, term):
    assert parse_term(typed) == term


def test_a_merged_cell_belongs_to_each_row_that_it_spans(tmp_path):
    rows = [["Firms to find"], ["name", "town"], ["yew", "Brill"], ["oak"], [], ["ash"]]
    path = workbook(tmp_path / "q.xlsx", *rows, merged=["A1:B1", "B2:C2", "B3:C5"])
    assert read_records(path) == [
        {"name": "yew", "town": "Brill"},
        {"name": "oak", "town": "Brill"},
        {"name": "ash", "town": ""},
    ]


def test_a_cell_merged_across_two_columns_is_refused(tmp_path):
    rows = [["name", "from", "to"], ["yew", "2001", "2003"], ["oak", "2020"]]
    with pytest.raises(FileError, match="B3:C3 are merged across the columns 'from' and 'to'"):
        read_queries(workbook(tmp_path / "q.xlsx", *rows, merged=["B3:C3"]))
