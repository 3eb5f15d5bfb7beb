"""A register that answers with files, or whose list has an export."""

import csv
import io
from datetime import date, timedelta

from openpyxl import Workbook

from tests.support.server import Answer

HEADINGS = ["Licence No.", "Name", "Town", "Issued", "Fee"]
TRADES = "Mill", "Forge", "Dairy"
TOWNS = "Ashby", "Birch", "Köln", "Elm"
WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def licences(count=137):
    first = date(2021, 1, 13)
    return [
        [f"{7 * n:05}", f"{TRADES[n % 3]} {n}", TOWNS[n % 4], first + timedelta(n), 1000 + n / 2]
        for n in range(1, count + 1)
    ]


def as_csv(rows, headings=HEADINGS, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([headings, *rows])
    return text.getvalue()


def as_workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def file(body, kind="text/csv", **headers):
    return Answer(body, headers={"Content-Type": kind, **headers})


def attachment(body, kind="text/csv", name="rows.csv"):
    return file(body, kind, **{"Content-Disposition": f'attachment; filename="{name}"'})


def numbers(rows):
    """The licence numbers of rows, or of records."""
    return [row["licence_no"] if isinstance(row, dict) else row[0] for row in rows]
