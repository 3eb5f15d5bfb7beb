"""Finds the search form that takes a query, on the page in a window."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from deepwell.errors import SiteError, UsageError
from deepwell.fetching.messages import raise_for_status
from deepwell.forms.analysis import Analysis
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.language import queries
from deepwell.language.matching import match_key, similarity
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.shares import NEARLY_ALL
from deepwell.sites.routes.reading.page_status import raise_for_block
from deepwell.sites.routes.submitting.filling import find_again
from deepwell.sites.routes.submitting.submission import FormChangedError
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import (
    UnknownKeyError,
    bind,
    candidates,
    choose_form,
    condition_of,
    keys_of,
    page_words,
)
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_CLICKABLE = "button, input, label, a, summary, [role=button], [role=tab], [onclick]"
_LOOKS_FOR_A_LATE_FORM = 4


def enter_site(site: Site, window: Window) -> Explorer:
    """Make the site's first clicks, and return an explorer of the page that they lead to."""
    for text in site.clicks:
        # Terms that were accepted before may not be shown again.
        if element := _clickable(window.view, text):
            window.click(element)
    if window.view.page.status >= 400:
        raise_for_block(window.view)
        raise_for_status(window.view.page)
    return Explorer(window.tab)


def search_forms(site: Site, window: Window) -> list[Analysis]:
    """Return the page's search forms, with all their widgets and panels."""
    found = enter_site(site, window).survey()
    if not (searches := [it for it in found if it.form.purpose == "search" and it.form.conditions]):
        raise_for_block(window.view)
    return searches


def search_form(
    site: Site, terms: Sequence[Term], window: Window, explorer: Explorer
) -> Form | None:
    """Return the form to ask, or None if the page has none and there are no terms."""
    opened = None
    for _ in range(_LOOKS_FOR_A_LATE_FORM):
        form = _explored_form(site, terms, explorer)
        if form:
            keys = ", ".join(condition.key for condition in form.conditions)
            log.info("Chose the first search form that takes the most terms. Its keys: %s.", keys)
            return form
        if not window.view.has_scripts:
            break
        window.look()
        if (terms or site.form) and not opened and (opened := _search_opener(window.view)):
            window.click(opened)
        window.pause()
    raise_for_block(window.view)
    if (site.form or terms) and window.traffic.error:
        raise window.traffic.error
    if site.form:
        raise FormChangedError(f"{site.url} no longer has the saved form.")
    if terms:
        raise SiteError(
            f"{explorer.page.tab.url} has no search form. Give the address of the search page; if "
            'it first asks you to accept terms, add --click "TEXT OF THE BUTTON".'
        )
    return None


def _explored_form(site: Site, terms: Sequence[Term], explorer: Explorer) -> Form | None:
    """Return the best form, once as much has been opened as the terms need."""
    form = best_form(site, terms, explorer)
    if not terms or (form and _takes(form, terms)):
        return form
    lacking = (term for term in terms if not (form and _takes(form, [term])))
    sought = [term.key for term in lacking if term.key]
    for _ in explorer.steps(page_words(site.form, sought)):
        if (form := best_form(site, terms, explorer)) and _takes(form, terms):
            break
    return form


def best_form(site: Site, terms: Sequence[Term], explorer: Explorer) -> Form | None:
    """Return the site's saved form as the page has it now, or else the best one for the terms."""
    if site.form:
        form = find_again(explorer, site.form)
        return form if form and form.purpose in ("search", site.form.purpose) else None
    forms = [form for form in explorer.forms() if form.purpose == "search" and form.conditions]
    return choose_form(forms, terms) if forms else None


def _takes(form: Form, terms: Sequence[Term]) -> bool:
    """Return whether the form has each key in view, and each value of its checkboxes and links."""
    with suppress(UsageError):
        for binding in bind(form, terms):
            condition = condition_of(form, binding.key)
            assert condition
            control = form.control(condition.control_ids[0])
            if control.hidden and control.widget:
                return False
            if control.type in ("checkbox", "radio"):
                control_values(form, condition, binding)
        return True
    return False


def terms_to_send_first(form: Form, terms: Sequence[Term]) -> list[Term]:
    """Return the terms that the form takes, if its results may bring facets for the others."""
    taken = [term for term in terms if candidates(form, term.key)]
    lacking = [term.key or "" for term in terms if term not in taken]
    is_misspelled = any(
        similarity(key, known) > NEARLY_ALL for key in lacking for known in keys_of(form)
    )
    may_come = bool(lacking) and all(lacking) and not is_misspelled
    return taken if may_come and any(term.value for term in taken) else []


def form_of_results(site: Site, terms: Sequence[Term], explorer: Explorer) -> Form | None:
    """Return the form of a result page, if it has every key."""
    form = _explored_form(site, terms, explorer)
    return form if form and all(candidates(form, term.key) for term in terms) else None


def check_saved_keys(form: Form, saved: Form | None, terms: Sequence[Term]) -> None:
    """Raise `FormChangedError` if the terms need a key that only the saved form has."""
    if not saved:
        return
    try:
        bind(form, terms)
    except UnknownKeyError:
        gone = {b.key for b in bind(saved, terms)} - {c.key for c in form.conditions}
        raise FormChangedError(
            f"The form no longer has '{', '.join(gone) or terms[0].key}'."
        ) from None


def _clickable(view: VisiblePage, text: str) -> Element | None:
    shown = [element for element in view.page.document.select(_CLICKABLE) if view.shows(element)]
    labels = [
        match_key(text_of(e) or e.attr("aria-label") or e.attr("value") or e.attr("name") or "")
        for e in shown
    ]
    exact = [e for e, label in zip(shown, labels, strict=True) if label == match_key(text)]
    within = [
        e for e, label in zip(shown, labels, strict=True) if f" {match_key(text)} " in f" {label} "
    ]
    return next(iter(exact or within[:1] * (len(within) == 1)), None)


def _search_opener(view: VisiblePage) -> Element | None:
    """Return the button, often a magnifier, that brings in the search box."""
    for button in view.page.document.select("button, [role=button]"):
        said = (text_of(button), button.attr("aria-label") or "", button.attr("title") or "")
        is_free = not button.closest("form") and view.shows(button)
        if is_free and any(queries.OPENS_SEARCH.fullmatch(match_key(text)) for text in said):
            return button
    return None
