"""Reads a reply that is a CSV file or a workbook."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape

from deepwell.errors import FileError, SiteError
from deepwell.fetching.messages import Response
from deepwell.language import messages
from deepwell.language.columns import column_name
from deepwell.language.regex import regex
from deepwell.pages.page import Page, charset_of
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.repair.profile import Profile, profile_of
from deepwell.sites.routes.reading.records import PageRecords
from deepwell.spreadsheets.published import PublishedTable, read_published
from deepwell.spreadsheets.sheets import is_workbook
from deepwell.wrappers.guessing.names import numbered

SHEET_KEY = "_sheet"
"""The name of a record's sheet, in a workbook that has its records in several."""

_HTML = regex(r"\W*<(?:[!?]|html|head|body|table|div|br|p|h\d|meta|script|style)", re.I)
_OLD_WORKBOOK = regex(r"excel|\.xls\b", re.I)
_SNIFFED_BYTES = 200
_PROFILED_RECORDS = 100


@dataclass(frozen=True)
class DataFile:
    """A table, and the reply that brought it."""

    response: Response
    table: PublishedTable
    needs_browser: bool = False
    """Whether a page or a script had a part in bringing it."""

    @cached_property
    def columns(self) -> list[str]:
        """A distinct key for each heading, as the columns of a page get."""
        keys: list[str] = []
        for place, heading in enumerate(self.table.headings, 1):
            keys.append(numbered(column_name(heading) or f"column_{place}", keys))
        return keys

    @cached_property
    def records(self) -> list[Record]:
        records: list[Record] = [
            {key: cell or None for key, cell in zip(self.columns, row, strict=True)}
            for row in self.table.rows
        ]
        for record, sheet in zip(records, self.table.sheets, strict=False):
            record[SHEET_KEY] = sheet
        return records

    @property
    def is_cut(self) -> bool:
        """Return whether it may break off: it states no length, and its last line has no end."""
        body = self.response.body
        if self.response.states_its_end or is_workbook(body, self.response.url):
            return False
        return not body.rstrip(b"\0").endswith((b"\n", b"\r"))

    def profile(self, query: tuple[str, ...]) -> Profile:
        records = [
            {name: record[name] for name in self.columns}
            for record in self.records[:_PROFILED_RECORDS]
        ]
        return profile_of(PageRecords(VisiblePage(Page("")), records), query)


def read_reply(file: Response) -> DataFile | Response:
    """Return a reply's table. If it holds markup or a message, return that as a web page."""
    start = file.body[:_SNIFFED_BYTES].decode(errors="ignore")
    if _HTML.match(start):
        return _as_page(file, file.body, charset_of(file.header("content-type") or ""))
    if start.lstrip().startswith("{"):
        return _as_message(file, file.body.decode(errors="replace"))
    try:
        table = read_published(_with_known_charset(file), file.url)
    except FileError as error:
        raise SiteError(str(error)) from None
    if table.rows or _are_headings(table.headings, start):
        return DataFile(file, table)
    return _as_message(file, " ".join([*table.notes, ", ".join(table.headings)]))


def may_be_html(file: Response) -> bool:
    """Return whether a reply is called an .xls file, as sites call a page that Excel can open."""
    names = (file.header("content-disposition"), file.header("content-type"))
    said = " ".join(filter(None, names))
    return bool(_OLD_WORKBOOK.search(said)) and "csv" not in said


def _are_headings(cells: list[str], start: str) -> bool:
    """Return whether a file's only row names columns, and is no message with a comma in it."""
    if len(cells) < 2 or messages.FAILED.match(cells[0].casefold()):
        return False
    return f"{cells[0]}, {cells[1]}" not in start


def _with_known_charset(file: Response) -> bytes:
    """Return the body, in UTF-8 if it is not and its header names another charset that fits."""
    charset = charset_of(file.header("content-type") or "")
    # Servers call any text Latin-1 by default, and every byte fits that.
    if not charset or charset == "iso-8859-1" or is_workbook(file.body, file.url):
        return file.body
    for codec in ("utf-16",) if charset.startswith("utf-16") else ("utf-8", charset):
        with suppress(LookupError, ValueError):
            return file.body.decode(codec).encode()
    return file.body


def _as_message(file: Response, text: str) -> Response:
    return _as_page(file, f"<p>{escape(text)}</p>".encode(), "utf-8")


def _as_page(file: Response, body: bytes, charset: str | None) -> Response:
    kind = f"text/html; charset={charset}" if charset else "text/html"
    return replace(file, headers=(("content-type", kind),), body=body)
