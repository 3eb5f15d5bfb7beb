"""The actions that open the target, correct its form and run a query."""

import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial

from deepwell.errors import BrowserError, UsageError
from deepwell.forms.model import Form, Kind, Role
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.submitting.later_forms import FurtherStepError
from deepwell.sites.site import Site
from deepwell.sites.terms.form_steps import with_later_steps
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.checked_query import InputError, checked_query
from deepwell.studio.editor import WrapperEditor, new_lesson
from deepwell.studio.form_edits import corrected, with_form, with_saved_form
from deepwell.studio.form_inputs import FormInputs
from deepwell.studio.preview import LandingPage, Preview, inspect_site
from deepwell.studio.session import ActiveQuery, StudioSession
from deepwell.studio.target import read_target
from deepwell.wrappers import Wrapper, guess


def open_page(session: StudioSession, source: str | None = None) -> None:
    """Load the target, or another source if the target was no page or failed to load."""
    if session.results:
        raise UsageError("A page is already open. Start another studio for another site.")
    if source and source != session.target.source:
        session.target = read_target(source.strip(), session.target.wrapper_file, session.output)
        session.note_opened_files()
    target, site = session.target, session.target.site
    if target.page:
        session.report(f"Reading {target.source}")
        _show_results(session, VisiblePage(target.page), target.wrapper or guess(target.page))
    elif site:
        session.report(f"Opening {site.url}")
        _open_site(session, site, is_saved=target.site_file is not None)
    is_as_saved = not site or (site.wrapper and site.wrapper is target.wrapper)
    if session.results and is_as_saved and (path := target.source_file(wrapper_only=False)):
        session.saved = path, session.contents()


def _open_site(session: StudioSession, site: Site, *, is_saved: bool) -> None:
    landing = LandingPage([], False)
    # A site saved as plain HTTP needs the browser only for the picture of its form.
    with suppress(*[BrowserError] if site.submit == "http" else []):
        landing = session.stop_button.run(partial(inspect_site, site, session.web))
    forms = with_saved_form(site.form, landing.forms) if site.form else landing.forms
    session.choose(forms=tuple(forms), next_label=site.next_label, follow=site.follow, key=site.key)
    if site.form:
        session.sites_by_form[0] = with_form(site, forms[0].form), forms[0].form
    if not forms or site.submit == "none" or (landing.is_answer and not is_saved):
        reason = "it is a page of results" if forms else "it has no search form"
        logging.getLogger(__name__).info("Using the page as it is: %s", reason)
        _run_query(session, None, [])
    else:
        session.step = "ask"
        if is_saved:
            _run_query(session, 0, list(parse_query(site.query)))


def correct_condition(
    session: StudioSession,
    form: int,
    condition: int,
    key: str,
    caption: str,
    role: Role,
    kind: Kind,
) -> None:
    forms = list(session.choices.forms)
    forms[form] = corrected(forms[form], condition, key, caption, role, kind)
    with session.undoable("a corrected condition"):
        session.choose(forms=tuple(forms))


def ask(session: StudioSession, form: int | None = None, inputs: FormInputs | None = None) -> None:
    """Run a query. With no form, the site's URL is itself the first page of results."""
    if form is None:
        return _run_query(session, None, [])
    checked = checked_query(session.site_for(form), inputs or FormInputs())
    if checked.errors:
        raise InputError(*next(iter(checked.errors.items())))
    try:
        return _run_query(session, form, checked.terms)
    except FurtherStepError as error:
        assert error.form
        return _offer_next_step(session, form, checked.terms, error.form)


def _offer_next_step(session: StudioSession, index: int, terms: list[Term], reached: Form) -> None:
    """Add the step that the terms have led to, to the form that Ask shows."""
    site = session.site_for(index).but(query=tuple(map(str, terms)))
    form = _add_later_steps(session, index, reached)
    session.sites_by_form[index] = site.but(form=form), form
    wanted = [c for c in form.conditions if form.step_of(c) == form.last_step]
    captions = ", ".join(condition.attribute or condition.key for condition in wanted)
    session.outcome = f"The form goes on with: {captions}. Fill that in, and run the query again."
    if wanted[0].domain.kind != "enum":
        session.outcome += f" To send it empty, write the condition {wanted[0].key}="


def _add_later_steps(session: StudioSession, index: int, reached: Form) -> Form:
    """Give one of the page's forms the later steps of `reached`, and return it."""
    forms = list(session.choices.forms)
    form = with_later_steps(forms[index].form.first_step(), reached)
    forms[index] = replace(forms[index], form=form)
    session.choose(forms=tuple(forms))
    return form


def run_scripts(session: StudioSession) -> None:
    """Load the current page again in the browser, for values that the served HTML lacks."""
    if session.on_details:
        session.report("Running the page's scripts")
        editor = session.editor
        view = session.detail_page(editor.current.view.page.url or "", scripts=True)
        editor.lesson.add_page(view.page)
        editor.pages[editor.index] = session.register(view)
    elif run := session.run:
        _run_query(session, run.form_index, list(parse_query(session.site().query)), scripts=True)


def _run_query(
    session: StudioSession, form_index: int | None, terms: list[Term], *, scripts: bool = False
) -> None:
    previous, choices = session.run, session.choices
    site = session.site_for(form_index)
    session.report("Reading the page" if form_index is None else "Asking the site")
    # An unedited guess is made again, since it may have come from the wrong page.
    is_edited = choices.details or any(step.lesson for step in session.undo_stack)
    keeps_wrapper = session.target.wrapper or is_edited
    wrapper = session.wrapper if keeps_wrapper else None
    site = site.but(wrapper=wrapper, query=tuple(map(str, terms)))
    preview = Preview(site, terms, session.web, scripts=scripts)
    session.stop_button.run(preview.start, on_failure=preview.close)
    session.sites_by_form = session.known_forms()
    if previous:
        previous.preview.close()
    sent = preview.site.form
    if form_index is not None and site.form and sent and sent.last_step > site.form.last_step:
        _add_later_steps(session, form_index, sent)
    session.run = ActiveQuery(preview, form_index, session.choices.forms)
    if not keeps_wrapper:
        session.results, session.redo_stack = None, []
    _show_results(session, preview.views[0], preview.site.wrapper)
    if not previous and site.detail:
        session.choose(details=session.open_details(site.follow, site))


def _show_results(session: StudioSession, view: VisiblePage, start: Wrapper | None) -> None:
    lesson = session.results.lesson if session.results else new_lesson([view.page], start)
    session.results = WrapperEditor(lesson)
    session.results.add_page(session.register(view))
    session.step, session.on_details, session.download = "pick", False, None
