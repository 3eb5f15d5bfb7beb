"""`deepwell studio`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import say
from deepwell.files import check_no_overwrite


def studio(
    page: Annotated[
        str, Argument(metavar="PAGE", help="A URL, a saved page, a wrapper file or a site file.")
    ],
    wrapper: Annotated[
        Path | None, Option(help="Start from this wrapper, not from a guess.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The site or wrapper file that Save writes.")
    ] = None,
    no_open: Annotated[
        bool, Option("--no-open", help="Print the address, and open no browser.")
    ] = False,
    port: Annotated[int, Option(help="0 takes any free port.")] = 0,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Teach a site by pointing and clicking."""
    check_no_overwrite(output, session)
    with (
        suppress(KeyboardInterrupt),
        deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web,
    ):
        deepwell.open_studio(
            page,
            wrapper=wrapper,
            output=output,
            port=port,
            browser=not no_open,
            ready=_announce,
            session=session,
            web=web,
        )


def _announce(address: str) -> None:
    print(address, flush=True)
    say("The studio is at that address. Save there, then press Ctrl-C here to end it.")
