"""The actions that save the site or wrapper file, and export the records."""

from collections.abc import Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from deepwell.errors import IncompleteError, UsageError
from deepwell.files import check_no_overwrite, check_writable
from deepwell.output.writing import partial_path, write
from deepwell.pages.page import Page
from deepwell.records import Record, TypedRecords, with_source
from deepwell.sites.engine.results import Results
from deepwell.sites.evidence.verdict import ACCEPT, Verdict
from deepwell.sites.query import query
from deepwell.studio.background import StoppedError
from deepwell.studio.confirmation import UnconfirmedError
from deepwell.studio.own_files import FileContents
from deepwell.studio.session import Download, StudioSession
from deepwell.threads import started
from deepwell.wrappers import Wrapper


def _wrapper(session: StudioSession) -> Wrapper:
    if not session.results or not session.wrapper:
        raise UsageError("Nothing is taught yet. Pick at least one field first.")
    return session.wrapper


def save(session: StudioSession, path: str, wrapper_only: bool = False) -> None:
    """Write the site file, or the wrapper if that is all there is or all that is wanted."""
    wrapper, file = _wrapper(session), Path(path.strip()).expanduser()
    if not path.strip():
        raise UsageError("Give the file a name, such as site.json.")
    if file not in session.files and file.suffix.lower() != ".json":
        file = file.with_name(f"{file.name}.json")
    check_writable(file)
    check_no_overwrite(file, session.login_file, *(page.path for page in session.result_pages))
    run = None if wrapper_only else session.run
    contents = FileContents(run is not None, run.form_index if run else None)
    if file.exists() and (loss := _loss_in(file, contents, session)):
        session.confirm(UnconfirmedError("Replace the file?", loss, "Replace"))
    (session.profiled_site() if run else wrapper).save(file)
    session.files.note(file, contents)
    if run or not session.run:
        session.saved = file, session.contents()
    else:
        session.outcome = f"The wrapper is saved to {file.resolve()}"
        if session.saved and session.saved[0].resolve() == file.resolve():
            session.saved = None


def _loss_in(file: Path, new: FileContents, session: StudioSession) -> str | None:
    """Return what replacing a file would lose, other than an earlier state of this work."""
    old, advice = session.files.contents(file), "To keep it, cancel and give another name."
    if file not in session.files:
        return f"{file} already exists. What it holds now would be lost."
    if not session.files.is_unchanged(file):
        return f"{file} has changed on disk since the studio last read or wrote it. {advice}"
    if old and old.is_site and not new.is_site:
        return f"{file} is a site file. A wrapper alone has no address, form or query. {advice}"
    if old and old.form not in (None, new.form):
        keys = ", ".join(one.key for one in session.choices.forms[old.form or 0].form.conditions)
        return f"{file} holds another form ({keys}), and a site file has only one. {advice}"
    return None


def download(
    session: StudioSession, format: Literal["csv", "xlsx", "json", "jsonl", "sqlite"] = "csv"
) -> None:
    """Export the records of every page. An incomplete export is named NAME.partial.EXT."""
    wrapper, session.download = _wrapper(session), None
    session.report("Fetching the records")
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{session.save_path().stem}.{format}")
        evidence = None
        if session.run:
            count, problems, evidence = _query_into(session, path)
        else:
            count, problems = _extract_into(session.result_pages, wrapper, path)
        # The one file's name says whether it is partial, and may be that of another format.
        (path,) = Path(folder).iterdir()
        session.download = Download(path.name, count, problems, path.read_bytes(), evidence)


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


class _StoppableResults:
    """A query's records for the writer. Stop ends them even while the site is silent."""

    def __init__(self, results: Results, session: StudioSession) -> None:
        self.results, self.session, self.count = results, session, 0
        self.columns, self.date_columns = results.columns, results.date_columns

    def __iter__(self) -> Iterator[Record]:
        results, stop_button = self.results, self.session.stop_button
        pending: Future[Any] = started(partial(next, results, None))
        try:
            while (record := stop_button.wait_for(pending)) is not None:
                self.count += 1
                total = f" of {results.total:,}" if results.total else ""
                self.session.report(f"Fetching the records: {self.count:,}{total}")
                yield record
                stop_button.check()
                pending = started(partial(next, results, None))
        finally:
            pending.add_done_callback(lambda _: results.close())


def _query_into(session: StudioSession, path: Path) -> tuple[int, list[str], Verdict | None]:
    results = query(session.profiled_site(), web=session.web, learns=False)
    records = _StoppableResults(results, session)
    try:
        write(records, path)
    except (IncompleteError, StoppedError) as error:
        if not records.count:
            raise
        if isinstance(error, StoppedError):
            return records.count, [str(error)], None
        # Advice to pass an option is for the command line.
        return records.count, [one for one in error.problems if one != ACCEPT], results.evidence
    return records.count, [], results.evidence
