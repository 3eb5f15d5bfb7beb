"""`deepwell forms`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import deepwell
from deepwell.cli import options
from deepwell.cli.progress import cluster_run, page_progress
from deepwell.errors import UsageError
from deepwell.files import check_no_overwrite, check_writable, replacing
from deepwell.output.terminal import printable
from deepwell.records import Record


def forms(
    pages: options.Pages,
    as_json: Annotated[bool, Option("--json", help="Print one JSON line a page.")] = False,
    like: Annotated[
        list[str] | None,
        Option(
            metavar="PAGE",
            help="A page on the same subject, to settle doubtful captions. Repeatable.",
        ),
    ] = None,
    picture: Annotated[
        Path | None, Option(metavar="OUT.png", help="Draw the conditions on the page.")
    ] = None,
    explain: Annotated[
        bool, Option("--explain", help="Show the parse trees, and the features that decided.")
    ] = False,
    output: options.Output = None,
    format: options.OutputFormat = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Show what a page's forms can be asked."""
    check_no_overwrite(output, session, *pages)
    with deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web:
        if scheduler:
            with cluster_run(output, format) as (folder, done):
                deepwell.forms_on_cluster(
                    pages, folder, scheduler, like=like or (), progress=done, web=web
                )
            return
        with page_progress() as progress:
            found = (
                [_draw(pages, like or [], picture, explain, web)]
                if picture
                else deepwell.survey_forms(
                    pages, like=like or (), explain=explain, jobs=jobs, progress=progress, web=web
                )
            )
            if as_json or output or format:
                default = None if output else "jsonl"
                deepwell.write(map(_as_data, found), output, format=format or default)
            else:
                from deepwell.cli.forms_table import print_forms

                for page in found:
                    print_forms(page["source"], page["forms"])
                    if page["explanation"]:
                        print(printable(page["explanation"]))


def _draw(
    pages: list[str], like: list[str], picture: Path, explain: bool, web: "deepwell.Web"
) -> Record:
    from deepwell.forms import opened
    from deepwell.forms.picture import draw
    from deepwell.forms.report import explanation

    if len(pages) > 1:
        raise UsageError("--picture draws one page. Give one PAGE.")
    if picture.suffix.lower() != ".png":
        raise UsageError(f"The picture is a PNG. Name it {picture.stem or 'out'}.png.")
    check_writable(picture)
    with opened(pages[0], like, web) as (tab, analyses), replacing(picture) as temporary:
        temporary.write_bytes(draw(tab, analyses))
    found = [analysis.form for analysis in analyses]
    return {"source": pages[0], "forms": found, "explanation": explain and explanation(analyses)}


def _as_data(page: Record) -> Record:
    if page["explanation"]:
        print(printable(page["explanation"]), file=sys.stderr)
    return deepwell.forms_json(page["source"], page["forms"])
