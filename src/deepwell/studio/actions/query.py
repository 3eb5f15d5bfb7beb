"""The actions that open the target, correct its form and run a query."""

import logging
from contextlib import suppress
from functools import partial

from deepwell.errors import BrowserError, UsageError
from deepwell.forms.model import Kind, Role
from deepwell.pages.visible import VisiblePage
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term, parse_query
from deepwell.studio.editor import WrapperEditor, new_lesson
from deepwell.studio.form_edits import corrected, with_saved_form
from deepwell.studio.form_inputs import ConditionInput, terms_of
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


def ask(
    session: StudioSession, form: int | None = None, answers: list[ConditionInput] | None = None
) -> None:
    """Run a query. With no form, the site's URL is itself the first page of results."""
    terms = [] if form is None else terms_of(session.site_for(form), answers or [])
    _run_query(session, form, terms)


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
    session.run = ActiveQuery(preview, form_index, choices.forms)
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
