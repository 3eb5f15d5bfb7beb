"""`deepwell diff`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import say
from deepwell.files import check_no_overwrite
from deepwell.records import Record


def diff(
    old: Annotated[Path, Argument(help="The records of an earlier run.")],
    new: Annotated[Path, Argument(help="The records of a later run.")],
    key: options.Key = None,
    output: options.Output = None,
    format: options.OutputFormat = None,
    table: options.Table = "records",
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Take a file of no bytes as a run with no results.")
    ] = False,
) -> None:
    """List the records that were added, changed and removed between two runs."""
    check_no_overwrite(output, old, new)
    changes = list(deepwell.diff(old, new, key=key or (), table=table, allow_empty=allow_empty))
    deepwell.write(changes, output, format=format)
    say(f"{change_counts(changes)}.")


def change_counts(changes: Iterable[Record]) -> str:
    """Return a text such as `2 added, 1 changed, 0 removed`."""
    from deepwell.output.diff import count_changes

    return ", ".join(f"{count:,} {kind}" for kind, count in count_changes(changes).items())
