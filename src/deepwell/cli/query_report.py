"""Reports a query's conditions, progress and outcome."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from deepwell.cli.console import counted, say
from deepwell.cli.progress import progress_bar
from deepwell.errors import DeepwellError, DisallowedError, FetchError, IncompleteError, SiteError
from deepwell.sites.engine.results import Results
from deepwell.sites.terms.binding import UnknownKeyError


@contextmanager
def reporting(results: Results, outputs: Sequence[Path], save: Path | None) -> Iterator[None]:
    """Show progress while the results are read. Then summarise them, and save the site."""
    try:
        with progress_bar() as update:
            results.on_progress = _ProgressReport(update)
            yield
    except (DeepwellError, KeyboardInterrupt) as error:
        _report_failure(results, error, save)
        raise
    _show_sites(results)
    _show_rows(results)
    if results.web and results.web.archive and (lacking := results.web.archive.lacking):
        say(f"The replay went on without a request: {lacking}", style="yellow")
    results.forget_progress()
    if save:
        _save(results, save)
    written = f" Written to {' and '.join(map(str, outputs))}." if outputs else ""
    if downloads := results.job.options.downloads:
        written += f" The records list {counted(results.files, 'file')} in {downloads.folder.path}."
    say(_summary(results) + written)


class _ProgressReport:
    """Updates the status line, and states the conditions and each key of a split once."""

    def __init__(self, update: Callable[[str, float, float | None], None]) -> None:
        self._update = update
        self._has_shown_conditions = False
        self._split_keys: set[str] = set()

    def __call__(self, results: Results) -> None:
        if not self._has_shown_conditions and (results.conditions or results.pages):
            self._has_shown_conditions = True
            _show_conditions(results)
        split = results.split
        if split and split.key not in self._split_keys:
            say(_split_notice(split.reason, split.key, is_first=not self._split_keys))
            self._split_keys.add(split.key)
        self._update(*_status(results))
        sys.stdout.flush()


def _status(results: Results) -> tuple[str, int, float | None]:
    """Return the status line's text, the work done, and the total if it is known."""
    split, records = results.split, _progress(results)
    done, queries = results.queries_done, results.queries
    if queries > 1:
        return f"{done} of {queries} {_parts(results)}, {records}", done, queries
    if not split:
        return records, results.count, results.total
    if split.estimate > results.count:
        text = f"{records}, perhaps {split.estimate:,} records in all  {split.part}"
        return text, results.count, split.estimate
    return f"{records}  {split.part}", results.count, None


def _report_failure(results: Results, error: BaseException, save: Path | None) -> None:
    """Summarise a run that failed, add the next steps to its error, and save a new site."""
    _show_sites(results)
    _show_rows(results)
    if results.can_resume and not _is_replay(results):
        error.add_note("To go on from here, repeat the command with --resume.")
    elif isinstance(error, IncompleteError):
        results.forget_progress()
    if isinstance(error, UnknownKeyError) and results.job.rows:
        error.add_note("To look up only some columns of a sheet, add --map COLUMN=KEY.")
    if note := _archive_note(results, error):
        error.add_note(note)
    if save and results.count and isinstance(error, IncompleteError) and not save.exists():
        _save(results, save)


def _is_replay(results: Results) -> bool:
    return bool(results.web and results.web.archive and results.web.archive.is_replay)


def _archive_note(results: Results, error: BaseException) -> str | None:
    """Return what a failed replay lacked, or how a site's fault can be reported."""
    archive = results.web.archive if results.web else None
    if archive and archive.is_replay:
        is_named = f"{archive.path} has no answer" in str(error)
        return None if is_named or not archive.lacking else str(archive.lacking)
    is_of_site = isinstance(error, IncompleteError | SiteError | FetchError)
    if not is_of_site or isinstance(error, DisallowedError):
        return None
    step = f"send {archive.path}" if archive else "add --archive RUN.warc.gz and send that file"
    return f"To report a fault, {step}. It holds the site's pages, but no cookies or passwords."


def _split_notice(reason: str, key: str, *, is_first: bool) -> str:
    if not is_first:
        return f"Asking in parts by {key} too."
    return f"{reason} Asking in parts, by {key} (--no-split turns this off)."


def _progress(results: Results) -> str:
    """Return a line such as `40 records, 124 pages, 61 files`."""
    counts = [counted(results.count, "record"), counted(results.pages, "page")]
    if results.job.options.downloads:
        counts.append(counted(results.files, "file"))
    return ", ".join(counts)


def _parts(results: Results) -> str:
    return "sites" if hasattr(results, "sites") and not results.job.is_many else "queries"


def _show_sites(results: Results) -> None:
    for run in getattr(results, "sites", ()):
        # At a limit, a site's count has records that were never given.
        if run.problems or not results.limited:
            say(run.summary(), style="yellow" if run.problems else "")


def _show_rows(results: Results) -> None:
    """Say how the rows of a sheet came out, as in `5 rows: 3 found, 1 none, 1 refused.`"""
    if rows := results.matches.total():
        counts = (f"{count:,} {match}" for match, count in sorted(results.matches.items()))
        advice = " The column _reason says why." if results.matches["refused"] else ""
        say(f"{counted(rows, 'row')}: {', '.join(counts)}.{advice}")


def _show_conditions(results: Results) -> None:
    asked = [condition.text for condition in results.conditions if not condition.default]
    defaults = [str(condition) for condition in results.conditions if condition.default]
    which = ""
    if _parts(results) == "sites":
        which = f" {results.queries:,} sites"
    elif results.queries > 1:
        which = f" (the first of {results.queries:,} queries)"
    say(f"Asking{which}: {'  '.join(asked) or 'no conditions'}")
    if defaults:
        say(f"The form's own defaults (KEY= clears one): {'  '.join(defaults)}", style="yellow")


def _summary(results: Results) -> str:
    records = counted(results.count, "record")
    if results.limited:
        return f"{records}, the limit" + (f", of {results.total:,}." if results.total else ".")
    records = records if results.count else "No results"
    if results.queries > 1:
        records += f" from {results.queries:,} {_parts(results)}"
    evidence = results.evidence
    proofs = {"asked": evidence.asked, "whole": evidence.whole, "read": evidence.read}
    if results.job.lookup and not results.queries:
        return f"{records}, since no row has a value to look up."
    if open_ := [name for name, proof in proofs.items() if proof.status != "shown"]:
        return f"{records}, accepted though unproven. {proofs[open_[0]].reasons[0]}"
    if results.queries > 1:
        return f"{records}, each shown to be whole."
    return f"{records}: {', and '.join(evidence.whole.reasons[:2])}."


def _save(results: Results, path: Path) -> None:
    results.site.save(path)
    keys = results.site.keys_needing_browser()
    note = f" Queries by these keys will need a browser: {', '.join(keys)}." if keys else ""
    say(f"Saved the site to {path}.{note}")
