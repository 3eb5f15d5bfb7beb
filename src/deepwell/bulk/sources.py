"""Expands folders, globs and WARC files into pages, lazily."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from deepwell.errors import DeepwellError, FileError
from deepwell.fetching.client import PageLike
from deepwell.language.file_names import ASSET_FOLDER_SUFFIXES
from deepwell.pages.page import Page
from deepwell.pages.urls import is_url
from deepwell.wrappers.wrapper import Wrapper

_PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".mhtml", ".mht")
_DATA_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True)
class WarcRange:
    """`count` pages of a WARC file, from a record's offset on. By default, all of them."""

    path: str
    offset: int = 0
    count: int | None = None


@dataclass(frozen=True, kw_only=True)
class PageWithWrapper(Page):
    """An archived page that has too few rows for a guess, and the wrapper that its run used."""

    wrapper: Wrapper


PageSource = Page | str | DeepwellError
"""A page, its path or URL, or the error that kept it from being listed."""


def name_of(source: PageSource) -> str:
    return source.source if isinstance(source, Page) else str(source)


def readable_pages(sources: Iterable[PageSource]) -> list[Page]:
    """Return the loaded pages that can be parsed. A job reports the others later."""
    pages = []
    for source in sources:
        with suppress(DeepwellError):
            if isinstance(source, Page) and source.document:
                pages.append(source)
    return pages


def is_archive(path: str) -> bool:
    return path.lower().endswith((".warc", ".warc.gz"))


def names_data_file(source: str) -> bool:
    """Return whether a path or an address is that of a CSV file or a workbook."""
    path = urlsplit(source).path if is_url(source) else source
    return path.lower().endswith(_DATA_SUFFIXES)


def expand_glob(name: str) -> list[str]:
    """Return the paths that a pattern matches, in order, or the name itself if it is no pattern."""
    is_pattern = glob.has_magic(name) and not os.path.lexists(name)
    return sorted(glob.iglob(name, recursive=True)) if is_pattern else [name]  # noqa: PTH207


def list_sources(arguments: PageLike | Iterable[PageLike]) -> Iterator[PageSource | WarcRange]:
    """Yield each page or file that the arguments name, in order. Archives are not opened."""
    for argument in [arguments] if isinstance(arguments, PageLike) else arguments:
        if isinstance(argument, Page) or is_url(str(argument)):
            yield argument if isinstance(argument, Page) else str(argument)
            continue
        name, found = str(argument), False
        for match in expand_glob(name):
            if "**" in name and match != name and os.path.isdir(match):  # noqa: PTH112
                continue
            for path in _in_folder(match) if os.path.isdir(match) else [match]:  # noqa: PTH112
                found = True
                yield WarcRange(path) if isinstance(path, str) and is_archive(path) else path
        if not found:
            yield FileError(f"{name} has no saved pages or WARC files. Check the path.")


def _in_folder(folder: str) -> Iterator[str | FileError]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: os.path.normcase(entry.name))
    except OSError as error:
        yield FileError(f"Cannot read {folder}: {error.strerror}.")
        return
    saved = {e.name.rpartition(".")[0] for e in entries if e.name.lower().endswith(_PAGE_SUFFIXES)}
    # Making a Path for each of many files is slow.
    prefix = str(Path(folder, "_")).removesuffix("_")
    for entry in entries:
        name = entry.name
        if name.startswith("."):
            continue
        path = prefix + name
        if os.path.isdir(path) if entry.is_symlink() else entry.is_dir():  # noqa: PTH112
            has_page = any(name.rpartition(mark)[0] in saved for mark in "_-")
            holds_assets = has_page and name.lower().endswith(ASSET_FOLDER_SUFFIXES)
            if not holds_assets and not entry.is_symlink():
                yield from _in_folder(path)
        elif name.lower().removesuffix(".gz").endswith(_PAGE_SUFFIXES) or is_archive(name):
            yield path
