"""Progress bars, shown only where a person is watching."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from deepwell.cli.console import MOST_PROBLEMS_SHOWN, counted, interactive, messages, say
from deepwell.errors import UsageError

Update = Callable[[str, float, float | None], None]


@contextmanager
def progress_bar(output: Path | None) -> Iterator[Update]:
    """Gives a call that takes a text, the work done and the whole, if known."""
    if not interactive() or (not output and sys.stdout.isatty()):
        yield lambda *_: None
        return
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    with Progress(*columns, console=messages(), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done, whole: bar.update(
            task, description=text, completed=done, total=whole
        )


@contextmanager
def page_progress(output: Path | None) -> Iterator[Callable[[int, Sequence[str]], None]]:
    """Counts pages. The closing message names the first bad ones, and this names the rest."""
    bad = 0

    def tell(done: int, problems: Sequence[str]) -> None:
        nonlocal bad
        for problem in problems:
            bad += 1
            if bad > MOST_PROBLEMS_SHOWN:
                say(problem, style="yellow")
        update(counted(done, "page") + f", {counted(bad, 'problem')}" * bool(bad), done, None)

    with progress_bar(output) as update:
        yield tell


@contextmanager
def cluster_run(
    output: Path | None, format: str | None
) -> Iterator[tuple[Path, Callable[[int], None]]]:
    if not output or format not in (None, "parquet"):
        raise UsageError("--scheduler writes a folder of Parquet files. Give -o FOLDER.")
    with progress_bar(output) as update:
        yield output, lambda done: update(counted(done, "part"), done, None)
    say(f"All parts are in {output}.")
