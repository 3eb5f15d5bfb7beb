"""Reads, fills and submits the search form in the browser."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import QueryRejectedError, SiteError, UsageError
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.sites.routes.submitting.form_finder import best_form, enter_site
from deepwell.sites.routes.submitting.form_steps import FormSteps, StartAgainError
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

# A search overlay may take one more, and so may terms that lead back to the form.
_MOST_ATTEMPTS = 3


def submit_in_browser(
    site: Site,
    terms: Sequence[Term],
    window: Window,
    *,
    surveys: bool = False,
    is_control: bool = False,
) -> Submission:
    """Fill and send the form in an open window, which is left on the answer.

    With `surveys`, the conditions that are not asked are read too, for later queries.
    """
    asked, terms = tuple(map(str, terms)), site.prepared(terms)
    if surveys and not site.form and site.submit != "none":
        site, explorer = _surveyed(site, terms, window)
    else:
        explorer = enter_site(site, window)
    presses_enter = True
    for _ in range(_MOST_ATTEMPTS):
        steps = FormSteps(site, terms, window, explorer, presses_enter=presses_enter)
        try:
            return replace(_send(site, steps, window, is_control=is_control), terms=asked)
        except StartAgainError as again:
            log.info("%s, so the query is typed again.", again)
            presses_enter = presses_enter and again.presses_enter
        window.open()
        explorer = enter_site(site, window)
    raise SiteError("The site leads back to its form each time that its terms are accepted.")


def _send(site: Site, steps: FormSteps, window: Window, *, is_control: bool) -> Submission:
    try:
        submission = Submission("none") if site.submit == "none" else steps.send()
    except UsageError as error:
        # Another county leads to other courts. That is the site's answer to a control query.
        if is_control and steps.sent.form and site.form and site.form.last_step:
            raise QueryRejectedError(str(error)) from error
        raise
    if submission.by == "none":
        window.tab.begin_query()  # The answer is what the page has already loaded.
    return submission


def _surveyed(site: Site, terms: Sequence[Term], window: Window) -> tuple[Site, Explorer]:
    """Return the site with its whole search interface, and an explorer of the page as it loads."""
    explorer = enter_site(site, window)
    explorer.survey()
    site = site.but(form=best_form(site, terms, explorer))
    if explorer.has_added_controls:
        window.open()
        explorer = enter_site(site, window)
    return site, explorer


def filled_form(site: Site, terms: Sequence[Term], key: str, window: Window) -> Form | None:
    """Return the form that has `key`, as it is once `terms` are set. Earlier steps are sent."""
    listed = Term(key, "")
    try:
        return FormSteps(site, [*terms, listed], window, enter_site(site, window)).form_with(listed)
    except StartAgainError as again:
        raise SiteError(f"{again}, so the options of '{key}' cannot be listed.") from None
