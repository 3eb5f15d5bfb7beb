"""Messages for the user, on stderr."""

import sys
from functools import cache
from typing import TYPE_CHECKING

from deepwell.output.terminal import printable

if TYPE_CHECKING:
    from rich.console import Console

MOST_PROBLEMS_SHOWN = 20

__all__ = ["MOST_PROBLEMS_SHOWN", "counted", "interactive", "messages", "printable", "say"]


def interactive() -> bool:
    return sys.stderr.isatty()


@cache
def messages() -> "Console":
    from rich.console import Console

    return Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(text: str, style: str | None = None) -> None:
    if interactive():
        messages().print(printable(text), style=style)
    else:
        print(printable(text), file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
