"""Progress bars, shown only on a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from deepwell.cli.console import MAX_PROBLEMS_SHOWN, counted, say
from deepwell.errors import UsageError


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float, float | None], None]]:
    """Yield a function that takes a text, the work done and the total, if known."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from deepwell.cli.status_line import StatusLine

    status = StatusLine()
    with status.shown():
        yield status.update


@contextmanager
def page_progress() -> Iterator[Callable[[int, Sequence[str]], None]]:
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

    with progress_bar() as update:
        yield report


@contextmanager
def cluster_run(
    outputs: Sequence[Path] | None, format: str | None
) -> Iterator[tuple[Path, Callable[[int], None]]]:
    """Yield the output folder and a counter of finished parts."""
    if not outputs or len(outputs) > 1 or format not in (None, "parquet"):
        raise UsageError("--scheduler writes a folder of Parquet files. Give one -o FOLDER.")
    with progress_bar() as update:
        yield outputs[0], lambda done: update(counted(done, "part"), done, None)
    say(f"All parts are in {outputs[0]}.")
