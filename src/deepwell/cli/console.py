"""Messages for the user, and the log of `-v`, on stderr."""

import logging
import sys
from functools import cache
from typing import TYPE_CHECKING

from deepwell.output.terminal import printable

if TYPE_CHECKING:
    from rich.console import Console

MAX_PROBLEMS_SHOWN = 20


@cache
def stderr_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    """Print plain text to stderr, above any progress bar."""
    if sys.stderr.isatty():
        stderr_console().print(printable(text), style=style)
    else:
        print(printable(text), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: `1 record`, `1,200 records`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


class _LogHandler(logging.Handler):
    """Prints each record as one line, so that a site's text cannot pass for another record."""

    def emit(self, record: logging.LogRecord) -> None:
        package = record.name.removeprefix("deepwell.").partition(".")[0]
        say(f"[{package}] {' '.join(record.getMessage().split())}", style="dim")


def configure_logging(*, verbose: bool) -> None:
    """Send deepwell's log to stderr, and not to handlers that a library puts on the root."""
    logger = logging.getLogger("deepwell")
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
    logger.handlers, logger.propagate = [_LogHandler(logging.INFO)], False
