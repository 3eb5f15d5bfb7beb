"""`deepwell watch`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import counted, say
from deepwell.cli.diff import change_counts
from deepwell.cli.options import large_job_option, output_option, records_option
from deepwell.cli.progress import progress_bar
from deepwell.files import check_no_overwrite

if TYPE_CHECKING:
    from deepwell.watching.outcome import SiteOutcome


def watch(
    sites: Annotated[list[str], Argument(metavar="SITE...", help="Site files, or combined files.")],
    state: Annotated[
        Path, Option(metavar="FILE", help="The SQLite file that keeps what earlier runs saw.")
    ],
    report: Annotated[
        Path | None, output_option(metavar="FILE", help="Also write the changes as an HTML page.")
    ] = None,
    term: Annotated[
        list[str] | None,
        Option("--term", metavar="TERM", help="Ask this in place of the saved query. Repeatable."),
    ] = None,
    recheck: Annotated[
        str | None,
        records_option(
            metavar="AGE", help="Open a record's pages again after this long, such as 7d or 0."
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        records_option(metavar="FIELD", help="Take no change in this field as news. Repeatable."),
    ] = None,
    download: options.Download = None,
    limit: Annotated[
        int | None, records_option(help="Read only the first so many records of each query.")
    ] = None,
    queries: Annotated[
        Path | None, large_job_option(help="Watch a query for each row of this CSV or xlsx file.")
    ] = None,
    each: Annotated[
        str | None,
        large_job_option(metavar="KEY", help="Watch a query for each option of this key."),
    ] = None,
    accept_unproven: options.AcceptUnproven = False,
    output: options.Output = None,
    format: options.OutputFormat = None,
    typed: options.Typed = False,
    key: options.Key = None,
    table: options.Table = "records",
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Run saved queries, and list what was added, changed and removed since the last run."""
    from deepwell.output.formats import format_of
    from deepwell.output.locking import locked
    from deepwell.watching.targets import input_files

    written = [*(output or ()), *([report] if report else ())]
    check_no_overwrite(written, state, *input_files(sites), queries, session)
    check_no_overwrite(output, report)
    for path in output or ():
        format_of(path, format)  # A name that gives no format is refused before the run.
    with (
        locked(*written),
        deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web,
        progress_bar() as update,
        deepwell.watch(
            sites,
            term,
            state=state,
            recheck=recheck,
            key=key or (),
            ignore=ignore or (),
            download=download,
            queries=queries,
            each=each,
            limit=limit,
            typed=typed,
            accept_unproven=accept_unproven,
            progress=lambda count: update(counted(count, "record"), count, None),
            web=web,
        ) as run,
    ):
        if not run.has_failed:  # An empty output would say that nothing has changed.
            deepwell.write(run.changes, output, format=format, table=table)
        if report:
            run.write_report(report)
        for site in run.sites:
            say(_summary(site), style="yellow" if site.problems else None)


def _summary(site: "SiteOutcome") -> str:
    """Return a line such as `north: 2 added, 1 changed, 0 removed, of 40 records.`"""
    if site.has_nothing:
        return f"{site.name}: failed."
    line = f"{site.name}: {change_counts(site.changes)}"
    line += f", of {counted(site.count, 'record')}." if site.was_read else ", and then failed."
    if not site.since:
        line += " This is its first run."
    if site.left:
        line += f" {site.left:,} left the query's range."
    if site.in_doubt:
        line += f" {site.in_doubt:,} not listed, but not shown to be removed."
    return line
