"""`deepwell combine`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import deepwell
from deepwell.cli.console import counted, say
from deepwell.cli.saved_sites import SiteFiles, expanded
from deepwell.files import check_no_overwrite, check_writable

if TYPE_CHECKING:
    from deepwell.sites.combined.model import BySite, Combination

_MOST_SITES_ACROSS = 5


def combine(
    sites: SiteFiles,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Write the combined file here. Without it, only show."),
    ] = None,
) -> None:
    """Match the conditions, options and columns of saved sites, to ask them as one."""
    paths = expanded(sites)
    check_no_overwrite(output, *paths)
    if output:
        check_writable(output)
    combination = deepwell.combine(paths)
    rows = _rows(combination)
    _print_matches(rows, list(combination.sites))
    if doubts := sum((one or "").startswith("?") for _, _, own in rows for one in own.values()):
        are = "is in doubt, and is" if doubts == 1 else "are in doubt, and are"
        say(
            f"{counted(doubts, 'name')} marked ? {are} not used. "
            "In the file, take away the ? to accept one, or write the right name.",
            style="yellow",
        )
    if output:
        combination.save(output)
    say(
        f"Saved the combination to {output}." if output else "Nothing was written: add -o ALL.json."
    )


def _rows(combination: "Combination") -> list[tuple[str, str, "BySite"]]:
    rows = []
    for key, one in combination.conditions.items():
        rows.append(("condition", key, one.sites))
        if (one.column or "").startswith("?") and len(one.sites) < len(combination.sites):
            rows.append(("  its column", key, dict.fromkeys(list(one.sites)[:1], one.column)))
        same = dict.fromkeys(one.sites, "=")
        rows += [("  option", name, same | own) for name, own in one.options.items() if own]
    return rows + [("column", name, own) for name, own in combination.columns.items()]


def _print_matches(rows: list[tuple[str, str, "BySite"]], sites: list[str]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from deepwell.output.terminal import printable

    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    for start in range(0, len(sites), _MOST_SITES_ACROSS):
        some = sites[start : start + _MOST_SITES_ACROSS]
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in ("", "Shared name", *some):
            table.add_column(printable(heading), overflow="fold")
        for kind, name, own in (row for row in rows if any(map(row[2].get, some))):
            cells = (printable(own.get(site) or "-") for site in some)
            marked = (Text(cell, style="yellow" * cell.startswith("?")) for cell in cells)
            table.add_row(kind, printable(name), *marked)
        console.print(table)
        console.print()
