"""`deepwell query`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.options import large_job_option, network_option, records_option
from deepwell.cli.progress import cluster_run
from deepwell.errors import UsageError
from deepwell.files import check_no_overwrite, check_writable


def query(
    target: Annotated[
        str, Argument(metavar="URL|SITE", help="A search page, a site file or a combined file.")
    ],
    terms: Annotated[
        list[str] | None,
        Argument(metavar="[TERM]...", help="word, key=value, key:operator=value or key=low..high"),
    ] = None,
    save: Annotated[Path | None, Option(help="Save the site to this file for reuse.")] = None,
    click: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="Click this before the form, or to accept terms. Repeatable."),
    ] = None,
    no_form: Annotated[
        bool, Option("--no-form", help="The URL is the first page of results: just page on.")
    ] = False,
    wrapper: Annotated[
        Path | None, records_option(help="Extract with this wrapper, not a guess.")
    ] = None,
    detail: Annotated[
        list[str] | None,
        records_option(
            metavar="auto|WRAPPER",
            help="Read each record's own page: with a guess, or with a wrapper for each tab.",
        ),
    ] = None,
    follow: Annotated[
        str | None, records_option(metavar="FIELD", help="The field that links to that page.")
    ] = None,
    download: options.Download = None,
    raw: Annotated[
        bool,
        records_option(
            "--raw", help="Give the site's own JSON objects, or else its export's rows."
        ),
    ] = False,
    limit: Annotated[int | None, records_option(help="Stop after this many records.")] = None,
    split: Annotated[
        list[str] | None,
        large_job_option(
            metavar="KEY", help="Get past a cap by dividing on this key first. Repeatable."
        ),
    ] = None,
    no_split: Annotated[
        bool, large_job_option("--no-split", help="Never ask for a query in parts.")
    ] = False,
    queries: Annotated[
        Path | None, large_job_option(help="Run a query for each row of this CSV or xlsx file.")
    ] = None,
    map: Annotated[
        list[str] | None,
        large_job_option(
            metavar="COLUMN=KEY",
            help="Look up this column of --queries, and keep the sheet's own columns. Repeatable.",
        ),
    ] = None,
    each: Annotated[
        str | None, large_job_option(metavar="KEY", help="Run a query for each option of this key.")
    ] = None,
    resume: Annotated[
        bool, large_job_option("--resume", help="Go on where the same command stopped.")
    ] = False,
    accept_unproven: options.AcceptUnproven = False,
    scheduler: options.Scheduler = None,
    output: options.Output = None,
    format: options.OutputFormat = None,
    typed: options.Typed = False,
    key: options.Key = None,
    table: options.Table = "records",
    rate: options.Rate = None,
    ignore_robots: options.IgnoreRobots = False,
    session: options.SessionFile = None,
    archive: Annotated[
        Path | None,
        network_option(metavar="RUN.warc.gz", help="Keep every exchange of the run in this file."),
    ] = None,
    replay: Annotated[
        Path | None,
        network_option(metavar="RUN.warc.gz", help="Repeat an archived run, with no network."),
    ] = None,
) -> None:
    """Ask a site's search form, and get every matching record."""
    from deepwell.cli.query_report import reporting
    from deepwell.output.locking import locked
    from deepwell.output.writing import partial_path, resume_path

    output = output or []
    if resume and not output:
        raise UsageError("--resume goes on with a file: add the -o FILE of the run that stopped.")
    if split and no_split:
        raise UsageError("--split names a key for what --no-split turns off. Give only one.")
    check_no_overwrite(output, target, save, wrapper, *(detail or ()), queries, session)
    check_no_overwrite(save, wrapper, *(detail or ()), queries, session)
    check_no_overwrite([*output, *([save] if save else [])], archive, replay)
    if save:
        check_writable(save)
    with (
        # Held from before the resume file is read until it is removed.
        locked(*([] if scheduler else output)),
        deepwell.Web(rate=rate, ignore_robots=ignore_robots, session=session) as web,
    ):
        results = deepwell.query(
            target,
            terms or None,
            wrapper=wrapper,
            detail=detail,
            follow=follow,
            download=download,
            clicks=click or (),
            use_form=not no_form,
            key=key or (),
            split=False if no_split else split or (),
            queries=queries,
            map=map,
            each=each,
            limit=limit,
            raw=raw,
            typed=typed,
            accept_unproven=accept_unproven,
            journal=None if scheduler else resume_path(output),
            resume=resume,
            learns=bool(save or queries or each),
            archive=archive,
            replay=replay,
            web=web,
        )
        if combination := getattr(results, "combination", None):
            check_no_overwrite(output, *combination.files())
            if save:
                raise UsageError("--save is for one site. Use it with that site's own file.")
        if scheduler:
            with cluster_run(output, format) as (folder, done):
                site = deepwell.query_on_cluster(results, folder, scheduler, progress=done)
            if save:
                site.save(save)
            return
        with results, reporting(results, output, save):
            deepwell.write(results, output, format=format, key=results.key, table=table)
        if resume:
            for path in output:
                partial_path(path).unlink(missing_ok=True)
