"""`deepwell serve` and `deepwell mcp`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options

SiteFiles = Annotated[list[Path], Argument(metavar="SITE.json...", help="Saved sites.")]


def serve(
    sites: SiteFiles,
    port: Annotated[int, Option(help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs --token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="DEEPWELL_TOKEN", help="The bearer token that callers must send.")
    ] = None,
    rate: options.Rate = None,
    session: options.SessionFile = None,
) -> None:
    """Serve saved sites as an HTTP API."""
    with deepwell.Web(rate=rate, session=session) as web:
        deepwell.serve(sites, host=host, port=port, token=token, ready=_announce, web=web)


def _announce(address: str) -> None:
    print(address, flush=True)


def mcp(sites: SiteFiles, rate: options.Rate = None, session: options.SessionFile = None) -> None:
    """Offer saved sites to an agent as MCP tools, on stdin and stdout."""
    with deepwell.Web(rate=rate, session=session) as web:
        deepwell.serve_mcp(sites, web=web)
