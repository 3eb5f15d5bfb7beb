"""`deepwell diff`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import deepwell
from deepwell.cli import options
from deepwell.cli.console import say
from deepwell.files import check_no_overwrite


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
    counts = Counter(change["_change"] for change in changes)
    say(", ".join(f"{counts[kind]:,} {kind}" for kind in ("added", "changed", "removed")) + ".")
