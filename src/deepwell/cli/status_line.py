"""The line at the foot of a terminal that says what a command is doing, and how far it is."""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from typing import Any, TextIO, cast

from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from deepwell.activity import ACTIVITY
from deepwell.cli.console import stderr_console
from deepwell.output.terminal import printable

_BAR_WIDTH = 16


class StatusLine(logging.Handler):
    """Shows the latest count, and after it any activity that has been announced since."""

    def __init__(self) -> None:
        super().__init__()
        one_line = Column(no_wrap=True, overflow="ellipsis", ratio=1)
        self._progress = Progress(
            SpinnerColumn(),
            TimeElapsedColumn(),
            BarColumn(_BAR_WIDTH),
            # The text may have a site's own words, which are no markup.
            TextColumn("{task.description}", markup=False, table_column=one_line),
            console=stderr_console(),
            transient=True,
            expand=True,
            redirect_stdout=False,
        )
        self._task = self._progress.add_task("Starting", total=None)
        self._count = ""
        self._drawing = threading.RLock()
        self._is_mid_line = False

    def update(self, count: str, done: float, total: float | None) -> None:
        self._count = count
        self._progress.update(self._task, completed=done, total=total)
        self._show(count)

    def emit(self, record: logging.LogRecord) -> None:
        self._show(". ".join(filter(None, [self._count, record.getMessage()])))

    def _show(self, text: str) -> None:
        self._progress.update(self._task, description=printable(" ".join(text.split())))
        with self._drawing:
            if not self._is_mid_line:
                self._progress.live.start(refresh=True)

    def write_above(self, text: str, stream: TextIO) -> int:
        """Erase the line, and write to the same terminal. The next update draws it again."""
        with self._drawing:
            self._progress.live.stop()
            if text:
                self._is_mid_line = not text.endswith("\n")
            return stream.write(text)

    @contextmanager
    def shown(self) -> Iterator[None]:
        """Show the line until the block ends."""
        shared = cast(TextIO, _SharedTerminal(sys.stdout, self))
        ACTIVITY.setLevel(logging.DEBUG)
        ACTIVITY.addHandler(self)
        try:
            with self._progress.live, redirect_stdout(shared) if shared.isatty() else nullcontext():
                yield
        finally:
            ACTIVITY.removeHandler(self)
            ACTIVITY.setLevel(logging.NOTSET)


class _SharedTerminal:
    """Stands in for stdout, so that records are never written across the status line."""

    def __init__(self, stream: TextIO, status: StatusLine) -> None:
        self._stream, self._status = stream, status

    def write(self, text: str) -> int:
        return self._status.write_above(text, self._stream)

    def writelines(self, lines: Iterator[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
