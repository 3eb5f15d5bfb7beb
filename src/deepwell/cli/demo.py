"""`deepwell demo`."""

import sys
import threading
from typing import Annotated

from typer import Option

import deepwell
from deepwell.cli.console import say

_TERMS = ("title=river", "year=1960..2020")


def demo(
    serve: Annotated[
        bool, Option("--serve", help="Only serve the catalogue, to try commands on, until Ctrl-C.")
    ] = False,
    port: Annotated[int, Option(help="The catalogue's port. Default: any free one.")] = 0,
) -> None:
    """Run a real query against a small bundled catalogue."""
    from deepwell.cli.forms_table import print_forms
    from deepwell.cli.query_report import reporting

    with deepwell.demo_site(port) as url, deepwell.Web() as web:
        if serve:
            print(url, flush=True)
            threading.Event().wait()
        say(f"A small catalogue is running at {url}\n\n$ deepwell forms {url}", style="bold")
        print_forms(url, deepwell.read_forms(url, web=web))
        sys.stdout.flush()
        say(f"\n$ deepwell query {url} {' '.join(_TERMS)}", style="bold")
        with (
            deepwell.query(url, _TERMS, learns=False, web=web) as results,
            reporting(results, [], None),
        ):
            deepwell.write(results, format="table")
        say("\nTo try your own queries, keep the catalogue running with: deepwell demo --serve")
