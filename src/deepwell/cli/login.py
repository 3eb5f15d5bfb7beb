"""`deepwell login`."""

import os
import sys
import threading
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli.console import say
from deepwell.credentials import StartAddress
from deepwell.pages.urls import check_start_url


def login(
    url: Annotated[str, Argument(help="A page of the site.")],
    source: Annotated[
        Path | None,
        Option("--from", help="Take the session from a Playwright storage state or cookies.txt."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Keep it in this file, for --session.")
    ] = None,
) -> None:
    """Sign in to a site once, so that later commands are signed in too."""
    pressed = threading.Event()

    def await_enter() -> None:
        # Unbuffered, or this thread would hold stdin's lock while Python exits.
        if os.read(sys.stdin.fileno(), 1024):
            pressed.set()

    if not source and not StartAddress.of(check_start_url(url)).credential_names:
        say("Sign in in the browser that opens. Then close its window, or press Enter here.")
        threading.Thread(target=await_enter, daemon=True).start()
    path = deepwell.login(url, source=source, path=output, finished=pressed.is_set)
    say(f"The session is in {path}, readable by you alone. Delete that file to forget it.")
