"""Messages for the user, on stderr."""

import sys
from functools import cache
from typing import TYPE_CHECKING

from deepwell.output.terminal import printable

if TYPE_CHECKING:
    from rich.console import Console

MAX_PROBLEMS_SHOWN = 20


def is_interactive() -> bool:
    return sys.stderr.isatty()


@cache
def stderr_console() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    """Print plain text to stderr, above any progress bar."""
    if is_interactive():
        stderr_console().print(printable(text), style=style)
    else:
        print(printable(text), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    """Return a number with its noun: `1 record`, `1,200 records`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
