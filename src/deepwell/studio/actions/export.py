"""The actions that save the site or wrapper file, and export the records."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from deepwell.errors import IncompleteError, UsageError
from deepwell.files import check_no_overwrite, check_writable
from deepwell.output.writing import partial_path, write
from deepwell.pages.page import Page
from deepwell.records import TypedRecords, with_source
from deepwell.sites.query import query
from deepwell.studio.session import Download, StudioSession
from deepwell.wrappers import Wrapper


class WouldOverwriteError(UsageError):
    """Saving would replace a file that the user has not opened or named."""


def _wrapper(session: StudioSession) -> Wrapper:
    if not session.results or not session.wrapper:
        raise UsageError("Nothing is taught yet. Pick at least one field first.")
    return session.wrapper


def save(
    session: StudioSession, path: str, replace: bool = False, wrapper_only: bool = False
) -> None:
    """Write the site file, or the wrapper if that is all there is or all that is wanted."""
    wrapper, file = _wrapper(session), Path(path.strip()).expanduser()
    if not path.strip():
        raise UsageError("Give the file a name, such as site.json.")
    saves_all = not (wrapper_only and session.run)
    own_files = [session.target.source_file(wrapper_only=wrapper_only)]
    own_files += [session.output, session.saved and session.saved[0]] if saves_all else []
    replaceable = {os.path.realpath(own) for own in own_files if own}
    if os.path.realpath(file) not in replaceable and file.suffix.lower() != ".json":
        file = file.with_name(f"{file.name}.json")
    check_writable(file)
    check_no_overwrite(file, session.login_file, *(page.path for page in session.result_pages))
    if file.exists() and not (replace or os.path.realpath(file) in replaceable):
        raise WouldOverwriteError(f"{file} already exists.")
    (session.profiled_site() if session.run and saves_all else wrapper).save(file)
    if saves_all:
        session.saved = file, session.contents()


def download(
    session: StudioSession, format: Literal["csv", "xlsx", "json", "jsonl", "sqlite"] = "csv"
) -> None:
    """Export the records of every page. An incomplete export is named NAME.partial.EXT."""
    wrapper, session.download = _wrapper(session), None
    session.report("Fetching the records")
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{session.save_path().stem}.{format}")
        if session.run:
            count, problems = _query_into(session, path)
        else:
            count, problems = _extract_into(session.result_pages, wrapper, path)
        # The one file's name says whether it is partial, and may be that of another format.
        (path,) = Path(folder).iterdir()
        session.download = Download(path.name, count, problems, path.read_bytes())


def _extract_into(pages: list[Page], wrapper: Wrapper, path: Path) -> tuple[int, list[str]]:
    records, problems = [], []
    for page in pages:
        found = wrapper.read(page)
        records += [with_source(record, page.source, None) for record in found.records]
        problems += found.problems[:3] if found.records else [f"{page.source} gave no records."]
    try:
        typed = TypedRecords((record for record in records), wrapper.date_fields)
        write(typed, partial_path(path) if problems else path)
    except IncompleteError as error:
        problems += error.problems
    return len(records), problems


def _query_into(session: StudioSession, path: Path) -> tuple[int, list[str]]:
    with query(session.profiled_site(), web=session.web, learns=False) as results:
        results.on_progress = lambda run: session.report(
            f"Fetching the records: {run.count:,}" + (f" of {run.total:,}" if run.total else "")
        )
        try:
            write(results, path)
        except IncompleteError as error:
            if not results.count:
                raise
            return results.count, error.problems
        return results.count, []
