"""`deepwell forms`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from deepwell.cli.console import printable, say
from deepwell.errors import DeepwellError, UsageError
from deepwell.files import check_writable, replacing


def forms(
    pages: Annotated[list[str], typer.Argument(metavar="PAGE...", help="URLs or saved pages.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON line a page.")] = False,
    like: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PAGE",
            help="A page on the same subject, to settle doubtful captions; repeat it for several.",
        ),
    ] = None,
    picture: Annotated[
        Path | None, typer.Option(metavar="OUT.png", help="Draw the conditions on the page.")
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show the parse trees, and what was removed and why.")
    ] = False,
) -> None:
    """Show what a page's forms can be asked."""
    from deepwell.cli.forms_table import print_forms
    from deepwell.forms import forms_json
    from deepwell.forms.picture import draw
    from deepwell.forms.reader import like_forms, opened
    from deepwell.forms.report import explanation
    from deepwell.pages.web import Web

    if picture:
        if len(pages) > 1:
            raise UsageError("--picture draws one page. Give one PAGE.")
        if picture.suffix.lower() != ".png":
            raise UsageError(f"The picture is a PNG. Name it {picture.stem or 'out'}.png.")
        check_writable(picture)
    failed, unfinished = 0, False
    with Web() as web:
        known = like_forms(like or (), web)
        for page in pages:
            try:
                with opened(page, known, web) as (tab, analyses):
                    if picture:
                        with replacing(picture) as scratch:
                            scratch.write_bytes(draw(tab, analyses))
            except DeepwellError as error:
                if len(pages) == 1:
                    raise
                failed += 1
                say(f"Error: {page}: {error}", style="red")
                continue
            found = [analysis.form for analysis in analyses]
            if as_json:
                print(json.dumps(forms_json(page, found)), flush=True)
            else:
                print_forms(page, found)
            if explain:
                typer.echo(printable(explanation(analyses)), err=as_json)
            if any(form.budget_spent for form in found):
                unfinished = True
                say(f"{page}: the parser's work budget ran out, so some captions may be missing.")
    raise typer.Exit(1 if failed == len(pages) else 3 if failed or unfinished else 0)
