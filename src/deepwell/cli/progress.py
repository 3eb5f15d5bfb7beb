"""Progress bars, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from deepwell.cli.console import MAX_PROBLEMS_SHOWN, counted, say, stderr_console
from deepwell.errors import UsageError


@contextmanager
def progress_bar(
    outputs: Sequence[Path] | None,
) -> Iterator[Callable[[str, float, float | None], None]]:
    """Yield a function that takes a text, the work done and the total, if known."""
    if not sys.stderr.isatty() or (not outputs and sys.stdout.isatty()):
        yield lambda *_: None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from deepwell.output.terminal import printable

    # The text may have a site's own words, which are no markup.
    columns = BarColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=stderr_console(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, total: bar.update(
            task, description=printable(text), completed=done, total=total
        )


@contextmanager
def page_progress(outputs: Sequence[Path] | None) -> Iterator[Callable[[int, Sequence[str]], None]]:
    """Yield a page counter, which also prints the problems that the final message omits."""
    problem_count = 0

    def report(done: int, problems: Sequence[str]) -> None:
        nonlocal problem_count
        for problem in problems:
            problem_count += 1
            if problem_count > MAX_PROBLEMS_SHOWN:
                say(problem, style="yellow")
        suffix = f", {counted(problem_count, 'problem')}" if problem_count else ""
        update(counted(done, "page") + suffix, done, None)

    with progress_bar(outputs) as update:
        yield report


@contextmanager
def cluster_run(
    outputs: Sequence[Path] | None, format: str | None
) -> Iterator[tuple[Path, Callable[[int], None]]]:
    """Yield the output folder and a counter of finished parts."""
    if not outputs or len(outputs) > 1 or format not in (None, "parquet"):
        raise UsageError("--scheduler writes a folder of Parquet files. Give one -o FOLDER.")
    with progress_bar(outputs) as update:
        yield outputs[0], lambda done: update(counted(done, "part"), done, None)
    say(f"All parts are in {outputs[0]}.")
