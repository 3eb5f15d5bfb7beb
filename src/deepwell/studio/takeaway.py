"""The Take away step: the file, the records, and the code that repeats the job."""

import os
import shlex
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from deepwell.errors import IncompleteError, UsageError
from deepwell.files import check_apart, check_writable
from deepwell.output.writing import partial_path, write
from deepwell.pages.page import Page
from deepwell.records import stamped
from deepwell.sites.query import query
from deepwell.studio.workshop import Download, Workshop
from deepwell.wrappers import Wrapper


class FileExists(UsageError):
    """Saving would replace a file that the user has not opened or named."""


def _wrapper(shop: Workshop) -> Wrapper:
    if not shop.results or not shop.wrapper:
        raise UsageError("Nothing is taught yet. Pick at least one field first.")
    return shop.wrapper


def target_of(shop: Workshop) -> Path:
    """The file last saved; before that, the one named with -o, the one opened, or a new one."""
    opened = shop.opened.own_file(wrapper_only=False)
    if shop.saved and shop.saved[0] is not opened:
        return shop.saved[0]
    return shop.output or opened or shop.opened.free_file()


def save(shop: Workshop, path: str, replace: bool = False, wrapper_only: bool = False) -> None:
    wrapper, opened, target = _wrapper(shop), shop.opened, Path(path.strip()).expanduser()
    if not path.strip():
        raise UsageError("Give the file a name, such as site.json.")
    is_whole = not (wrapper_only and shop.run)
    ours = [opened.own_file(wrapper_only=wrapper_only)]
    ours += [shop.output, shop.saved and shop.saved[0]] if is_whole else []
    is_ours = os.path.realpath(target) in {os.path.realpath(one) for one in ours if one}
    if not is_ours and target.suffix.lower() != ".json":
        target = target.with_name(f"{target.name}.json")
        return save(shop, str(target), replace, wrapper_only)
    check_writable(target)
    check_apart(target, shop.session, *(page.path for page in _saved_pages(shop)))
    if target.exists() and not (is_ours or replace):
        raise FileExists(f"{target} already exists.")
    (shop.finished() if shop.run and is_whole else wrapper).save(target)
    if is_whole:
        shop.saved = target, shop.essence()
    return None


def download(shop: Workshop, format: Literal["csv", "json", "jsonl", "sqlite"] = "csv") -> None:
    """Read every page. Records that are not all there get a file name that says so."""
    wrapper, shop.download = _wrapper(shop), None
    shop.report("Fetching the records")
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{target_of(shop).stem}.{format}")
        count, problems = (
            _query_into(shop, path)
            if shop.run
            else _extract_into(_saved_pages(shop), wrapper, path)
        )
        path = partial_path(path) if problems else path
        shop.download = Download(path.name, count, problems, path.read_bytes())


def _saved_pages(shop: Workshop) -> list[Page]:
    return [shown.view.page for shown in shop.results.pages] if shop.results else []


def _extract_into(pages: list[Page], wrapper: Wrapper, path: Path) -> tuple[int, list[str]]:
    records, problems = [], []
    for page in pages:
        found = wrapper.read(page)
        records += [stamped(record, page.source, None) for record in found.records]
        problems += found.problems[:3] if found.records else [f"{page.source} gave no records."]
    write(records, partial_path(path) if problems else path)
    return len(records), problems


def _query_into(shop: Workshop, path: Path) -> tuple[int, list[str]]:
    with query(shop.finished(), web=shop.web, learns=False) as results:
        results.on_progress = lambda run: shop.report(
            f"Fetching the records: {run.count:,}" + (f" of {run.total:,}" if run.total else "")
        )
        try:
            write(results, path)
        except IncompleteError as error:
            if not results.count:
                raise
            return results.count, error.problems
        return results.count, []


def _as_argument(path: str | Path) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def recipes(shop: Workshop) -> dict[str, Any]:
    """The command and the Python that repeat the job, once the file is saved."""
    file, session = _as_argument(target_of(shop)), shop.session and _as_argument(shop.session)
    if not shop.run:
        pages = [_as_argument(page.source) for page in _saved_pages(shop)]
        command = ["deepwell", "extract", *pages, "--wrapper", file]
        lines = [f"records = deepwell.extract({pages!r}, wrapper={file!r})"]
    else:
        terms = list(shop.taught().query)
        command = ["deepwell", "query", file, *(["--session", session] if session else [])]
        arguments = ", ".join(map(repr, [file, terms] if terms else [file]))
        lines = [f"records = deepwell.query({arguments})"]
        if session:
            lines = [
                f"web = deepwell.Web(session={session!r})",
                f"records = deepwell.query({arguments}, web=web)",
            ]
        # A term that starts with a dash would be read as an option; the file holds it too.
        command += [] if any(term.startswith("-") for term in terms) else terms
    python = ["import deepwell", "", *lines, "deepwell.write(records, 'records.csv')"]
    return {"command": shlex.join([*command, "-o", "records.csv"]), "python": "\n".join(python)}
