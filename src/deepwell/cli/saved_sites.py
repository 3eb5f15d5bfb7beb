"""The commands for saved sites: `check`, `repair`, `serve` and `mcp`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import counted, say
from deepwell.credentials import redact
from deepwell.errors import IncompleteError
from deepwell.files import check_writable
from deepwell.output.terminal import printable

SiteFile = Annotated[Path, Argument(metavar="SITE.json", help="A saved site.")]
SiteFiles = Annotated[list[Path], Argument(metavar="SITE.json...", help="Saved sites.")]


def expanded(sites: list[Path]) -> list[str]:
    """Return the files that the arguments name. A shell on Windows leaves patterns as they are."""
    from deepwell.bulk.sources import expand_glob

    return [path for name in map(str, sites) for path in expand_glob(name) or [name]]


def check(
    site: SiteFile,
    as_json: Annotated[
        bool, Option("--json", help="Print the report as JSON, as it is when piped.")
    ] = False,
    rate: options.Rate = None,
    session: options.SessionFile = None,
) -> None:
    """Say whether a saved site has changed: exit 0 if not, 3 if so, 1 if it cannot be asked."""
    with deepwell.Web(rate=rate, session=session) as web:
        report = deepwell.check(site, web=web)
    if as_json or not sys.stdout.isatty():
        print(redact(report.model_dump_json()))
    elif report.status == "ok":
        print(f"No change: {counted(report.records, 'record')} look as they did.")
    if report.error:
        say(f"Error: {report.error}", style="red")
    for change in report.changes:
        say(change, style="yellow")
    raise Exit({"ok": 0, "failed": 1, "changed": 3}[report.status])


def repair(
    site: SiteFile,
    url: Annotated[str | None, Option(help="The search page's new address.")] = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write the repaired site here. Without it, only show."),
    ] = None,
    rate: options.Rate = None,
    session: options.SessionFile = None,
) -> None:
    """Fit a saved site to its changed pages."""
    from deepwell.output.writing import partial_path

    if output:
        check_writable(output)
    with deepwell.Web(rate=rate, session=session) as web:
        done = deepwell.repair(site, url=url, web=web)
    print(printable("\n".join(done.differences) or "Nothing needed to change."))
    for key in done.lost_conditions:
        say(f"The form no longer has the condition '{key}'.", style="yellow")
    say(f"Verified: {counted(done.checked, 'remembered record')} came back the same.")
    if output:
        # The old file remembers the lost fields' values, so it is not given up for a lesser one.
        output = partial_path(output) if done.lost_fields and output.exists() else output
        done.site.save(output)
    say(f"Saved the site to {output}." if output else "Nothing was written: add -o NEW.json.")
    if done.lost_fields:
        names = ", ".join(done.lost_fields)
        raise IncompleteError(
            [f"No longer found: {names}. If the page has them, use `deepwell studio`."]
        )


def serve(
    sites: SiteFiles,
    port: Annotated[int, Option(help="0 takes any free port.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs --token.")] = "127.0.0.1",
    token: Annotated[
        str | None, Option(envvar="DEEPWELL_TOKEN", help="The bearer token that callers must send.")
    ] = None,
    typed: options.Typed = False,
    download: options.Download = None,
    accept_unproven: options.AcceptUnproven = False,
    rate: options.Rate = None,
    session: options.SessionFile = None,
) -> None:
    """Serve saved sites as an HTTP API."""
    announce = partial(print, flush=True)
    with deepwell.Web(rate=rate, session=session) as web:
        deepwell.serve(
            expanded(sites),
            host=host,
            port=port,
            token=token,
            ready=announce,
            typed=typed,
            download=download,
            accept_unproven=accept_unproven,
            web=web,
        )


def mcp(
    sites: SiteFiles,
    typed: options.Typed = False,
    download: options.Download = None,
    accept_unproven: options.AcceptUnproven = False,
    rate: options.Rate = None,
    session: options.SessionFile = None,
) -> None:
    """Offer saved sites to an agent as MCP tools, on stdin and stdout."""
    with deepwell.Web(rate=rate, session=session) as web:
        deepwell.serve_mcp(
            expanded(sites),
            typed=typed,
            download=download,
            accept_unproven=accept_unproven,
            web=web,
        )
