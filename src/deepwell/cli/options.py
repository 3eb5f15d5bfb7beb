"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deepwell.output.formats import Format

_OUTPUT, _NETWORK, LARGE_JOBS = "Output", "Network", "Large jobs"

Output = Annotated[
    Path | None,
    Option("--output", "-o", help="Write to this file, not stdout.", rich_help_panel=_OUTPUT),
]
OutputFormat = Annotated[
    Format | None,
    Option(
        "--format",
        case_sensitive=False,
        metavar="FORMAT",
        help="jsonl, json, csv, parquet, sqlite or table. Default: by the file's name.",
        rich_help_panel=_OUTPUT,
    ),
]
Key = Annotated[
    list[str] | None,
    Option(
        "--key",
        metavar="FIELD",
        help="The field that identifies a record; repeat it for several.",
        rich_help_panel=_OUTPUT,
    ),
]
Table = Annotated[str, Option(metavar="NAME", help="The SQLite table.", rich_help_panel=_OUTPUT)]
Rate = Annotated[
    float | None,
    Option(
        help="Requests a second for each host. Default: 1, and no limit on loopback.",
        rich_help_panel=_NETWORK,
    ),
]
IgnoreRobots = Annotated[
    bool,
    Option("--ignore-robots", help="Read what robots.txt forbids.", rich_help_panel=_NETWORK),
]
SessionFile = Annotated[
    Path | None,
    Option(
        "--session",
        "--cookies",
        help="A Playwright storage state or cookies.txt to sign in with.",
        rich_help_panel=_NETWORK,
    ),
]
Scripts = Annotated[
    bool,
    Option("--browser", help="Run each URL's scripts before reading it.", rich_help_panel=_NETWORK),
]
Pages = Annotated[
    list[str],
    Argument(
        metavar="PAGE...",
        help="URLs, saved pages, folders, globs or WARC files; - is standard input.",
    ),
]
Jobs = Annotated[
    int | None,
    Option(help="How many processes to use. Default: one a core.", rich_help_panel=LARGE_JOBS),
]
Scheduler = Annotated[
    str | None,
    Option(
        metavar="ADDRESS",
        help="Run on this Dask cluster, into a folder of Parquet files.",
        rich_help_panel=LARGE_JOBS,
    ),
]
