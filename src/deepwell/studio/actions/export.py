"""The actions that save the site or wrapper file, and export the records."""

import shutil
from collections.abc import Generator, Iterator
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from deepwell.bulk.local_jobs import extract
from deepwell.errors import IncompleteError, UsageError
from deepwell.files import check_no_overwrite, check_writable
from deepwell.inference.stream import with_inferred_types
from deepwell.output.writing import partial_path, write
from deepwell.records import Record
from deepwell.sites.engine.results import Results
from deepwell.sites.engine.type_hints import type_hints
from deepwell.sites.evidence.verdict import ACCEPT, Verdict
from deepwell.sites.query import query
from deepwell.studio.background import StoppedError
from deepwell.studio.confirmation import UnconfirmedError
from deepwell.studio.own_files import FileContents
from deepwell.studio.session import Download, StudioSession
from deepwell.studio.take_away import DOCUMENTS, ExportOptions
from deepwell.threads import started
from deepwell.wrappers import Wrapper

_UNASKED_FORM = (
    "You corrected a form that these results did not come from, so the file will not hold it. "
    "To keep the corrections, cancel and run a query with that form."
)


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
    if run and session.corrected_forms() - {run.form_index}:
        session.confirm(UnconfirmedError("Save without those corrections?", _UNASKED_FORM, "Save"))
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
        conditions = session.choices.forms[old.form or 0].form.conditions
        keys = ", ".join(condition.key for condition in conditions)
        return f"{file} holds another form ({keys}), and a site file has only one. {advice}"
    return None


def choose_export(session: StudioSession, options: ExportOptions) -> None:
    session.export_options, session.download = options, None


def download(session: StudioSession, options: ExportOptions) -> None:
    """Export the records of every page. An incomplete export is named NAME.partial.EXT.

    With documents or the archive, all the files are in one ZIP file.
    """
    wrapper = _wrapper(session)
    choose_export(session, options)
    session.report("Fetching the records")
    folder = Path(mkdtemp(dir=session.scratch.name))
    path = folder / f"{session.save_path().stem}.{options.format}"
    evidence = None
    if session.run:
        count, problems, evidence = _query_into(session, path)
    else:
        count, problems = _extract_into(session, wrapper, path)
    if session.run and (options.documents or options.archive):
        name = partial_path(path).stem if problems else path.stem
        target = Path(mkdtemp(dir=session.scratch.name), name)
        path = Path(shutil.make_archive(str(target), "zip", folder))
    else:
        # The one file's name says whether it is partial, and may be that of another format.
        (path,) = folder.iterdir()
    session.download = Download(len(session.exported_files), path.name, count, problems, evidence)
    session.exported_files.append(path)


def _extract_into(session: StudioSession, wrapper: Wrapper, path: Path) -> tuple[int, list[str]]:
    """Write the records of the saved pages. Return their number, and any problems."""
    pages = session.result_pages
    count = sum(len(wrapper.read(page).records) for page in pages)
    try:
        write(extract(pages, wrapper, typed=session.export_options.typed), path)
    except IncompleteError as error:
        if not count:
            raise
        return count, list(error.problems)
    return count, []


class _StoppableResults:
    """A query's records for the writer. Stop ends them even while the site is silent.

    It infers their types itself. A typed query gives no record before its last, so it could
    neither be counted nor stopped.
    """

    def __init__(self, results: Results, session: StudioSession) -> None:
        self.count = 0
        self._results, self._session = results, session
        self._is_typed = session.export_options.typed
        self._inferred_dates: list[str] = []

    def __getattr__(self, name: str) -> Any:
        """Return what the writer asks of the results, such as their columns."""
        return getattr(self._results, name)

    @property
    def date_columns(self) -> list[str]:
        return [*self._results.date_columns, *self._inferred_dates]

    @property
    def may_add_columns(self) -> bool:
        return self._is_typed or self._results.may_add_columns

    def __iter__(self) -> Iterator[Record]:
        if not self._is_typed:
            return self._until_stopped()
        return with_inferred_types(
            self._until_stopped(), lambda _: type_hints(self._results.site), self._inferred_dates
        )

    def _until_stopped(self) -> Generator[Record, None, None]:
        results, stop_button = self._results, self._session.stop_button
        pending: Future[Any] = started(partial(next, results, None))
        try:
            while (record := stop_button.wait_for(pending)) is not None:
                self.count += 1
                total = f" of {results.total:,}" if results.total else ""
                self._session.report(f"Fetching the records: {self.count:,}{total}")
                yield record
                stop_button.check()
                pending = started(partial(next, results, None))
        finally:
            pending.add_done_callback(lambda _: results.close())
            # A request may outlast Stop, and must not write to the archive while that is packed.
            if results.web and results.web.archive:
                results.web.archive.close()


def _query_into(session: StudioSession, path: Path) -> tuple[int, list[str], Verdict | None]:
    """Write the records of the query. Return their number, any problems, and the evidence."""
    site, folder = session.profiled_site(), path.parent
    arguments = session.export_options.query_arguments(
        site, archive=folder / "run.warc.gz", documents=folder / DOCUMENTS
    )
    arguments["typed"] = False
    results = query(site, web=session.web, learns=False, **arguments)
    records = _StoppableResults(results, session)
    try:
        write(records, path)
    except (IncompleteError, StoppedError) as error:
        if not records.count:
            raise
        if isinstance(error, StoppedError):
            return records.count, [str(error)], None
        # Advice to pass an option is for the command line.
        problems = [problem for problem in error.problems if problem != ACCEPT]
        return records.count, problems, results.evidence
    return records.count, [], results.evidence
