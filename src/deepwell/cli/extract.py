"""`deepwell extract`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deepwell.cli import options


def extract(
    pages: Annotated[list[str], Argument(metavar="PAGE...", help="URLs or saved pages.")],
    wrapper: Annotated[Path | None, Option(help="Extract with this wrapper, not a guess.")] = None,
    output: options.Output = None,
    format: options.OutputFormat = None,
    key: options.Key = None,
    table: options.Table = "records",
    browser: options.Scripts = False,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Extract the records of pages."""
    from deepwell.bulk import extracting
    from deepwell.files import check_apart
    from deepwell.output.writing import write
    from deepwell.pages.web import Web

    check_apart(output, wrapper, session, *pages)
    with Web(rate=rate, ignore_robots=ignore_robots, session=session) as web:
        records = extracting.extract(pages, wrapper, scripts=browser, web=web)
        write(records, output, format=format, key=key or (), table=table)
