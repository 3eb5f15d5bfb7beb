"""Submits a query by plain HTTP if that is known to work, and else in the browser."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from deepwell.errors import BrowserError, UsageError
from deepwell.fetching.messages import Request, raise_for_status
from deepwell.forms.model import Form
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.routes.submitting.http_form import HttpForm, NeedsBrowserError
from deepwell.sites.routes.submitting.submission import (
    FormChangedError,
    Submission,
    raise_for_block,
)
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import bind, by_part, candidates, condition_of, with_submit_button
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.control_values import ControlValues, control_values
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


def submit(
    site: Site, terms: Sequence[Term], navigator: Navigator, *, check_replay: bool
) -> Submission:
    """Take the navigator from the site's address to its first results, submitting once."""
    if site.submit == "none" and terms:
        raise UsageError(f"This reads {site.url} with no form, so it cannot ask '{terms[0]}'.")
    if site.submit == "none" and site.paging == "http" and not site.clicks:
        navigator.send(Request(navigator.session.address.url))
        log.info("Reading the address by plain HTTP, since it is the result page itself.")
        return Submission(Trace(submitted="none"))
    obstacle = None
    if site.form and site.submit == "http" and (part := _part_for_http(site, site.form, terms)):
        try:
            sent = _by_http(site.but(form=part), terms, navigator)
            sent.trace.form = site.form.with_part(sent.trace.form or part)
            return sent
        except NeedsBrowserError as reason:
            obstacle = reason
    log.info("Opening the browser: %s", obstacle or "plain HTTP is not known to send this query.")
    try:
        navigator.open_tab()
    except BrowserError as error:
        raise (FormChangedError(str(obstacle)) if obstacle else error) from None
    from deepwell.sites.routes.submitting.browser_form import by_browser

    return by_browser(site, terms, navigator, check_replay=check_replay)


def _part_for_http(site: Site, form: Form, terms: Sequence[Term]) -> Form | None:
    """Return the one part of the interface that takes the terms, if plain HTTP can send it."""
    (number, bindings), *others = by_part(form, bind(form, terms)).items()
    part = form.only_part(number)
    if others or any(binding.needs_row for binding in bindings):
        return None
    if site.http_keys is None:
        return part if not number and with_submit_button(part, bindings) is part else None
    return part if {binding.key for binding in bindings} <= set(site.http_keys) else None


def _by_http(site: Site, terms: Sequence[Term], navigator: Navigator) -> Submission:
    assert site.form
    # The form is fetched anew for its one-time fields, and because a site ignores a parameter
    # that it has renamed, and would answer with everything.
    navigator.send(Request(navigator.session.address.url))
    before = navigator.view
    try:
        plain = HttpForm(site.form, raise_for_status(before.page))
    except NeedsBrowserError:
        raise_for_block(before)
        raise
    asked = [condition_of(site.form, binding.key) for binding in bind(site.form, terms)]
    form = plain.current([condition for condition in asked if condition])
    if gone := [c.key for c in asked if c and not condition_of(form, c.key)]:
        raise NeedsBrowserError(f"The form no longer has '{gone[0]}'.")
    bindings = bind(form, terms)
    values: ControlValues = {}
    for binding in bindings:
        condition = condition_of(form, binding.key)
        assert condition
        values |= control_values(form, condition, binding)
    request = plain.request(values, with_submit_button(form, bindings).submit)
    log.info("Sending the saved form by plain HTTP, which was shown to agree with the browser.")
    navigator.send(request, before.page.url)
    conditions = conditions_in_force(form, bindings) + plain.new_defaults()
    trace = Trace(form, constraints(bindings, form), conditions, "http")
    return Submission(trace, before, form_page=before.page, requests=[request])


def current_form(site: Site, terms: Sequence[Term], key: str, navigator: Navigator) -> Form | None:
    """Return the form that has `key`, as it is today once `terms` are set. Nothing is sent."""
    if site.form and site.submit == "http" and site.http_keys is None:
        navigator.send(Request(navigator.session.address.url))
        with suppress(NeedsBrowserError):
            main = site.form.only_part(0)
            if candidates(main, key):
                return HttpForm(main, navigator.view.page).current(main.conditions)
    from deepwell.sites.routes.submitting.browser_form import filled_form

    navigator.open_tab()
    return filled_form(site, terms, key, navigator)
