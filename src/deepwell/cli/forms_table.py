"""Prints a page's forms as tables."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from deepwell.forms.model import Choice, Condition, Form
from deepwell.output.terminal import printable
from deepwell.sites.terms.binding import box_for_a_word

_MAX_CHOICES_SHOWN = 6
_ROLES = {"sort": "sort order", "page_size": "page size"}


def print_forms(source: str, forms: Sequence[Form]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(printable(source), style="bold", soft_wrap=True)
    searches = [form for form in forms if form.purpose == "search"]
    for number, form in enumerate(searches, 1):
        console.print(f"\nSearch form {number}" if len(searches) > 1 else "\nSearch form")
        console.print(_table(form, box_for_a_word(forms)))
        for conflict in form.conflicts:
            console.print(printable(f"Conflict: {conflict}"), style="yellow")
        if form.missing:
            console.print(printable(f"Not placed: {_abbreviated(form.missing)}"), style="dim")
    if not searches:
        console.print("\nNo search form.")
    others = [
        f"{form.purpose} ({_abbreviated([c.key for c in form.conditions]) or 'buttons only'})"
        for form in forms
        if form.purpose != "search"
    ]
    if others:
        console.print(printable(f"\nOther forms: {_abbreviated(others)}"), style="dim")
    console.print()


def _table(form: Form, word_box: Condition | None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("Key", style="cyan", overflow="fold")
    for heading in ("Caption", "Kind", "Values"):
        table.add_column(heading, overflow="fold")
    for condition in form.conditions:
        details = _details(condition, takes_word=condition is word_box)
        cells = condition.key, condition.attribute or "", condition.domain.kind, details
        table.add_row(*map(printable, cells))
    return table


def _details(condition: Condition, *, takes_word: bool) -> str:
    domain = condition.domain
    lines = [_labels(domain.options) if domain.kind == "enum" else ""]
    if domain.kind == "range":
        lines.append("low..high")
    if condition.scopes:
        lines.append(f"in: {_labels(condition.scopes)}")
    if condition.operators:
        lines.append(f"operators: {_labels(condition.operators)}")
    role = "takes a bare word" if takes_word else _ROLES.get(condition.role)
    notes = [role, "several allowed" if domain.multiple else None]
    notes.append("the site finds more as you type" if domain.partial else None)
    notes.append(condition.depends_on and f"set {condition.depends_on} first")
    lines += [f"({note})" for note in notes if note]
    return "\n".join(filter(None, lines))


def _labels(choices: Sequence[Choice]) -> str:
    return _abbreviated([label for choice in choices if (label := choice.label or choice.value)])


def _abbreviated(items: Sequence[str]) -> str:
    more = len(items) - _MAX_CHOICES_SHOWN
    return ", ".join(items[:_MAX_CHOICES_SHOWN]) + (f" and {more} more" if more > 0 else "")
