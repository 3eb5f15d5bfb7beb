"""Writes each command's usage and options at the end of its page in docs/commands."""

from pathlib import Path

import typer

from deepwell.cli.main import app

PAGES = Path(__file__).resolve().parent.parent / "docs" / "commands"
HEADING = "## Usage\n"


def row(parameter) -> str:
    names = parameter.metavar or parameter.name.upper()
    if parameter.param_type_name == "option":
        value = "" if parameter.is_flag else f" {parameter.metavar or 'VALUE'}"
        names = ", ".join([*parameter.opts, *parameter.secondary_opts]) + value
    default = f" Default: `{parameter.default}`." if parameter.default else ""
    cells = (f"`{names}`", f"{parameter.help}{default}")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def current_pages() -> dict[Path, str]:
    pages = {}
    for name, command in typer.main.get_command(app).commands.items():
        path = PAGES / f"{name}.md"
        prose = path.read_text(encoding="utf-8").partition(HEADING)[0].rstrip()
        table = "\n".join(["| Argument | Meaning |", "|---|---|", *map(row, command.params)])
        pages[path] = f"{prose}\n\n{HEADING}\n{table}\n"
    return pages


if __name__ == "__main__":
    for page, text in current_pages().items():
        page.write_text(text, encoding="utf-8")
