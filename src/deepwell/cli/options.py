"""Options that several commands share."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deepwell.output.formats import Format

# Options that --help shows in a panel of their own.
output_option = partial(Option, rich_help_panel="Output")
network_option = partial(Option, rich_help_panel="Network")
records_option = partial(Option, rich_help_panel="Records")
large_job_option = partial(Option, rich_help_panel="Large jobs")

Output = Annotated[
    list[Path] | None,
    output_option("--output", "-o", help="Write to this file, not stdout. Repeatable."),
]
OutputFormat = Annotated[
    Format | None,
    output_option(
        "--format",
        case_sensitive=False,
        metavar="FORMAT",
        help="jsonl, json, csv, xlsx, parquet, sqlite or table. Default: by the file's name.",
    ),
]
Key = Annotated[
    list[str] | None,
    output_option(
        "--key", metavar="FIELD", help="The field that identifies a record; repeat it for several."
    ),
]
Typed = Annotated[
    bool,
    output_option("--typed", help="Give dates and numbers as such, where a whole column is clear."),
]
Download = Annotated[
    Path | None,
    records_option(metavar="DIR", help="Keep each record's documents in this folder."),
]
Table = Annotated[str, output_option(metavar="NAME", help="The SQLite table.")]
Rate = Annotated[
    float | None,
    network_option(help="Requests a second for each host. Default: 1, and no limit on loopback."),
]
AcceptUnproven = Annotated[
    bool,
    Option(
        "--accept-unproven", help="On a site that you have checked, pass a run that is unproven."
    ),
]
IgnoreRobots = Annotated[
    bool, network_option("--ignore-robots", help="Read what robots.txt forbids.")
]
SessionFile = Annotated[
    Path | None,
    network_option(
        "--session", "--cookies", help="A Playwright storage state or cookies.txt to sign in with."
    ),
]
Scripts = Annotated[
    bool, network_option("--browser", help="Run each URL's scripts before reading it.")
]
Pages = Annotated[
    list[str],
    Argument(
        metavar="PAGE...",
        help="URLs, saved pages, folders, globs or WARC files; - is standard input.",
    ),
]
Jobs = Annotated[
    int | None, large_job_option(help="How many processes to use. Default: one a core.")
]
Scheduler = Annotated[
    str | None,
    large_job_option(
        metavar="ADDRESS", help="Run on this Dask cluster, into a folder of Parquet files."
    ),
]
Verbose = Annotated[
    bool, Option("--verbose", "-v", help="Log each decision, and its reason, to stderr.")
]
