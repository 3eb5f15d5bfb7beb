"""Many queries from one command: the rows of a spreadsheet, or every option of a condition."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from deepwell.errors import FileError, UsageError
from deepwell.fetching.client import Web
from deepwell.forms.model import Form
from deepwell.sites.options import RunOptions
from deepwell.sites.routes.http_route import HttpFormRoute
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind
from deepwell.sites.terms.form_steps import step_of_term
from deepwell.sites.terms.partition import named_condition, option_terms
from deepwell.sites.terms.rows import table_row_terms
from deepwell.sites.terms.syntax import Term
from deepwell.spreadsheets import read_sheet


def read_queries(path: str | Path) -> list[list[Term]]:
    """Return the terms of each row of a CSV file or a workbook.

    A heading is a key, such as `price:gt`, or `words` for the keyword box.
    """
    header, rows = read_query_sheet(Path(path))
    return [table_row_terms(zip(header, cells, strict=True)) for cells in rows]


def read_query_sheet(path: Path, headings: Sequence[str] = ()) -> tuple[list[str], list[list[str]]]:
    """Return a sheet's header and rows. Raise if it has no rows, or a cell that cannot be asked."""
    header, rows = read_sheet(path, headings=headings)
    if not rows:
        first = "headings" if headings else "keys"
        raise FileError(f"{path} needs a row of {first}, then a row for each query.")
    for line, cells in rows:
        if "\0" in "".join(cells):
            raise FileError(f"{path}: line {line} has a NUL character. Type that row again.")
    return header, [cells for _, cells in rows]


def each_option(form: Form | None, key: str, terms: Sequence[Term]) -> list[Term]:
    """Return a term for every option of a condition, which `terms` must leave unset."""
    condition = named_condition(form, key, "--each")
    taken = [term for term in terms if step_of_term(form, term) is not None]
    if form and any(binding.key == condition.key for binding in bind(form, taken)):
        raise UsageError(f"--each {key} sets '{key}' itself. Take it out of the conditions.")
    if options := option_terms(condition):
        return options
    raise UsageError(f"'{key}' has no options yet. Set the condition that it depends on.")


def current_form(site: Site, key: str, terms: Sequence[Term], web: Web) -> Form | None:
    """Return the form that has `key`, as it is today once `terms` are set, without sending it."""
    session = site.open_session(web)
    if form := HttpFormRoute(site, session, RunOptions()).current_form(key):
        return form
    from deepwell.sites.routes.submitting.browser_form import filled_form

    with closing(Window(session, web)) as window:
        window.open()
        return filled_form(site, terms, key, window)
