"""Finds the search form that takes a query, on the page in a window."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from deepwell.errors import SiteError, UsageError
from deepwell.fetching.messages import raise_for_status
from deepwell.forms.analysis import Analysis
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.forms.steps import offered
from deepwell.language import queries
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.reading.page_status import raise_for_block
from deepwell.sites.routes.submitting.clicks import click_before_form
from deepwell.sites.routes.submitting.filling import find_again
from deepwell.sites.routes.submitting.submission import FormChangedError
from deepwell.sites.routes.submitting.terms_gate import Gate, find_gate
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import (
    bind,
    candidates,
    choose_form,
    condition_of,
    page_words,
)
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.form_steps import step_of_term
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_LOOKS_FOR_A_LATE_FORM = 4


def enter_site(site: Site, window: Window) -> Explorer:
    """Make the site's first clicks, and return an explorer of the page that they lead to."""
    click_before_form(site.clicks, window)
    if window.view.page.status >= 400:
        raise_for_block(window.view)
        if (gate := find_gate(window.view)) and gate.names_terms:
            raise gate.error(site.clicks)
        raise_for_status(window.view.page)
    return Explorer(window.tab)


def search_forms(site: Site, window: Window) -> list[Analysis]:
    """Return the page's search forms, with all their widgets and panels."""
    found = enter_site(site, window).survey()
    if not (searches := [it for it in found if it.form.purpose == "search" and it.form.conditions]):
        raise_for_block(window.view)
    return searches


def first_form(
    site: Site, terms: Sequence[Term], window: Window, explorer: Explorer
) -> Form | None:
    """Return the form to begin with, or None if the page has none and there are no terms."""
    saved = site.form and site.form.first_step()
    own = [term for term in terms if not step_of_term(site.form, term)]
    if not (form := _search_form(site.but(form=saved), own, window, explorer)):
        return None
    gate = find_gate(window.view)
    if gate and _is_of_gate_page(form, gate, own):
        raise gate.error(site.clicks)
    return form


def _is_of_gate_page(form: Form, gate: Gate, terms: Sequence[Term]) -> bool:
    """Return whether a form is only that of the terms, or the search box that every page has."""
    if terms:
        is_asked = any(candidates(form, term.key) for term in terms)
        return gate.is_certain and gate.names_terms and not is_asked
    if [condition.role for condition in form.conditions] == ["keyword"]:
        return gate.names_terms and len(gate.controls) > 1
    boxes = (form.control(node) for condition in form.conditions for node in condition.control_ids)
    return gate.is_certain and all(box.type in ("checkbox", "radio") for box in boxes)


def _search_form(
    site: Site, terms: Sequence[Term], window: Window, explorer: Explorer
) -> Form | None:
    """Return the form to ask, or None if the page has none and there are no terms."""
    opened = None
    for _ in range(_LOOKS_FOR_A_LATE_FORM):
        form = explored_form(site, terms, explorer)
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
    if (site.form or terms) and (gate := find_gate(window.view)):
        raise gate.error(site.clicks)
    if site.form:
        raise FormChangedError(f"{site.url} no longer has the saved form.")
    if terms:
        raise SiteError(
            f"{explorer.page.tab.url} has no search form. Give the address of the search page; if "
            'a button leads to the form, add --click "TEXT OF THE BUTTON".'
        )
    return None


def explored_form(site: Site, terms: Sequence[Term], explorer: Explorer) -> Form | None:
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
    form = choose_form(forms, terms) if forms else None
    if form and not offered(form) and not _takes(form, terms):
        # A hidden form that lacks some of the keys is a later step of one that is in view.
        in_view = (it for it in forms if offered(it) and any(_takes(it, [t]) for t in terms))
        return next(in_view, form)
    return form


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


def check_saved_key(form: Form, saved: Form | None, term: Term) -> None:
    """Raise `FormChangedError` if only the saved form has a term's key in its first step."""
    if saved and step_of_term(saved, term) == 0 and not candidates(form, term.key):
        key = candidates(saved, term.key)[0][0].key
        raise FormChangedError(f"The form no longer has '{key}'.")


def _search_opener(view: VisiblePage) -> Element | None:
    """Return the button, often a magnifier, that brings in the search box."""
    for button in view.page.document.select("button, [role=button]"):
        said = (text_of(button), button.attr("aria-label") or "", button.attr("title") or "")
        is_free = not button.closest("form") and view.shows(button)
        if is_free and any(queries.OPENS_SEARCH.fullmatch(match_key(text)) for text in said):
            return button
    return None
