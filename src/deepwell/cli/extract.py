"""`deepwell extract`."""

import glob
from pathlib import Path
from typing import Annotated

from typer import Option

import deepwell
from deepwell.cli import options
from deepwell.cli.progress import cluster_run, page_progress
from deepwell.errors import UsageError
from deepwell.files import check_no_overwrite


def extract(
    pages: options.Pages,
    wrapper: Annotated[Path | None, Option(help="Extract with this wrapper, not a guess.")] = None,
    single: Annotated[
        bool,
        Option("--single", help="Each page is one record. Guess its fields by comparing them."),
    ] = False,
    output: options.Output = None,
    format: options.OutputFormat = None,
    typed: options.Typed = False,
    key: options.Key = None,
    table: options.Table = "records",
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    browser: options.Scripts = False,
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
) -> None:
    """Extract the records of pages."""
    check_no_overwrite(output, wrapper, session, *pages)
    if typed and scheduler:
        raise UsageError("--typed needs whole columns, which no worker of a cluster has. Drop it.")
    if single and scheduler:
        raise UsageError(
            "--single adds columns as it goes, which a cluster cannot. Keep a wrapper with "
            "`deepwell learn PAGE... --guess --single -o W.json`, and give it to --wrapper."
        )
    with deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web:
        if scheduler:
            with cluster_run(output, format) as (folder, done):
                deepwell.extract_on_cluster(
                    pages, wrapper, folder, scheduler, scripts=browser, progress=done, web=web
                )
            return
        with page_progress() as progress:
            records = deepwell.extract(
                pages,
                wrapper,
                single=single,
                jobs=jobs,
                scripts=browser,
                typed=typed,
                key=key or (),
                progress=progress,
                web=web,
            )
            if len(pages) == 1 and _names_many_pages(pages[0]):
                from deepwell.output.provenance import extraction_from

                # As one query, so that the rows of a page that it no longer holds are gone.
                records.asked = [extraction_from(pages[0])]
            deepwell.write(records, output, format=format, key=key or (), table=table)


def _names_many_pages(name: str) -> bool:
    """Return whether a PAGE is a folder, a pattern or a WARC file."""
    from deepwell.bulk.sources import is_archive
    from deepwell.pages.urls import is_url

    return not is_url(name) and (Path(name).is_dir() or glob.has_magic(name) or is_archive(name))
