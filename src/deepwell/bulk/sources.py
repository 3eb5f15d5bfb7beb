"""The pages that folders, globs and archives stand for, one at a time."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from deepwell.errors import DeepwellError, FileError
from deepwell.fetching.client import PageLike
from deepwell.pages.page import Page
from deepwell.pages.urls import is_url

_PAGES = (".html", ".htm", ".xhtml", ".mhtml", ".mht")


@dataclass(frozen=True)
class Stretch:
    """Some pages of a WARC file, from a record's offset on; by default, all."""

    path: str
    offset: int = 0
    count: int | None = None


Source = Page | str | DeepwellError
"""A page or where to load it from. An error stands where a page should have been."""


def is_archive(path: str) -> bool:
    return path.lower().endswith((".warc", ".warc.gz"))


def listed(arguments: PageLike | Iterable[PageLike]) -> Iterator[Source | Stretch]:
    """Each file that the arguments name, in order of name. Archives are not opened."""
    for argument in [arguments] if isinstance(arguments, PageLike) else arguments:
        if isinstance(argument, Page) or is_url(str(argument)):
            yield argument if isinstance(argument, Page) else str(argument)
            continue
        name, found = str(argument), False
        is_pattern = glob.has_magic(name) and not os.path.lexists(name)
        for match in sorted(glob.iglob(name, recursive=True)) if is_pattern else [name]:  # noqa: PTH207
            if "**" in name and is_pattern and os.path.isdir(match):  # noqa: PTH112
                continue
            for path in _in_folder(match) if os.path.isdir(match) else [match]:  # noqa: PTH112
                found = True
                yield Stretch(path) if isinstance(path, str) and is_archive(path) else path
        if not found:
            yield FileError(f"{name} has no saved pages or WARC files. Check the path.")


def _in_folder(folder: str) -> Iterator[str | FileError]:
    try:
        entries = sorted(Path(folder).iterdir())
    except OSError as error:
        yield FileError(f"Cannot read {folder}: {error.strerror}.")
        return
    # "Web page, complete" keeps a page's frames and pictures in NAME_files beside it.
    saved = {entry.stem for entry in entries if entry.suffix.lower() in _PAGES}
    for entry in entries:
        name = entry.name
        if name.startswith("."):
            continue
        if entry.is_dir():
            belongs = any(name.rpartition(mark)[0] in saved for mark in "_-") and _has_parts(name)
            if not belongs and not entry.is_symlink():
                yield from _in_folder(str(entry))
        elif name.lower().removesuffix(".gz").endswith(_PAGES) or is_archive(name):
            yield str(entry)


def _has_parts(folder: str) -> bool:
    endings = ("files", "dateien", "fichiers", "archivos", "arquivos", "file", "bestanden", "pliki")
    return folder.lower().endswith(endings)


def opened(items: Iterable[Source | Stretch]) -> Iterator[Source]:
    for item in items:
        if isinstance(item, Stretch):
            from deepwell.bulk.warc import read_stretch

            yield from read_stretch(item)
        else:
            yield item
