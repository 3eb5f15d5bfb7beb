"""The records of a CSV file or a workbook that is given in place of a page."""

from contextlib import suppress
from pathlib import Path

from deepwell.errors import FileError, IncompleteError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Response
from deepwell.files import read_bytes
from deepwell.pages.urls import is_url
from deepwell.records import Record, with_source
from deepwell.sites.query import query
from deepwell.sites.routes.files.data_file import DataFile, read_reply
from deepwell.sites.site import Site


def read_data_file(source: str, web: Web) -> tuple[list[Record], list[str]]:
    """Return the records of a path or an address, and the doubts about them."""
    if is_url(source):
        return _queried(source, web)
    file = read_reply(Response(source, 200, body=read_bytes(Path(source), is_limited=False)))
    if not isinstance(file, DataFile):
        raise FileError(
            f"{source} holds no table. Check that it is the whole CSV file or workbook."
        )
    records = [with_source(record, source, None) for record in file.records]
    return records, [f"{source} {doubt}. Look at it." for doubt in file.table.doubts]


def _queried(url: str, web: Web) -> tuple[list[Record], list[str]]:
    """Return what `query` gives for an address, since a site may cut or cap its file."""
    results = query(Site(url=url, submit="none", paging="http"), web=web, learns=False)
    records: list[Record] = []
    with suppress(IncompleteError):
        records.extend(results)
    return records, results.problems
