"""Takes a cursor from a site's address to its first results, submitting once."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from deepwell.errors import BrowserError, SiteError, UsageError
from deepwell.fetching.messages import Request, Response, checked
from deepwell.forms.model import Form
from deepwell.pages.visible import VisiblePage
from deepwell.sites.completeness.page_status import classify_page
from deepwell.sites.drivers.http_form import HttpForm, NeedsBrowserError
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import ActiveCondition, conditions_in_force
from deepwell.sites.terms.binding import bind, condition_of, with_submit_button
from deepwell.sites.terms.control_values import ControlValues, settings_for
from deepwell.sites.terms.syntax import Term


class FormChangedError(SiteError):
    """A saved site's form is no longer what it was."""

    def __init__(self, what: str) -> None:
        super().__init__(f"{what} The site has changed: run `deepwell repair` on the site file.")


@dataclass
class Submission:
    site: Site
    """With the form that was used."""
    before: VisiblePage | None = None
    """The form's page, as it was before the query."""
    conditions: list[ActiveCondition] = field(default_factory=list)
    form: Form | None = None
    """As the site has it today."""
    served: Response | None = None
    """In the browser, the results as the server sent them, if they came as a page."""
    plain: bool = False
    """Whether plain HTTP was shown to send the same as the browser."""
    http_keys: tuple[str, ...] | None = None
    """If so, for which conditions. None for all."""


def submit(
    site: Site, terms: Sequence[Term], navigator: Navigator, *, check_replay: bool
) -> Submission:
    if site.submit == "none" and terms:
        raise UsageError(f"This reads {site.url} with no form, so it cannot ask '{terms[0]}'.")
    if site.submit == "none" and site.paging == "http" and not site.clicks:
        navigator.send(Request(site.url))
        return Submission(site)
    obstacle = None
    if site.form and site.submit == "http":
        bindings = bind(site.form, terms)
        usual_button = with_submit_button(site.form, bindings) is site.form
        keys = {binding.key for binding in bindings}
        if usual_button if site.http_keys is None else keys <= set(site.http_keys):
            try:
                return _by_http(site, terms, navigator)
            except NeedsBrowserError as reason:
                obstacle = reason
    try:
        navigator.open_tab()
    except BrowserError as error:
        raise (FormChangedError(str(obstacle)) if obstacle else error) from None
    from deepwell.sites.drivers.browser_form import by_browser

    return by_browser(site, terms, navigator, check_replay=check_replay)


def _by_http(site: Site, terms: Sequence[Term], navigator: Navigator) -> Submission:
    assert site.form
    # The form is fetched anew for its one-time fields, and because a site ignores a parameter
    # that it has renamed, and would answer with everything.
    navigator.send(Request(site.url))
    before = navigator.view
    try:
        plain = HttpForm(site.form, checked(before.page))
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
        values |= settings_for(form, condition, binding)
    navigator.send(
        plain.request(values, with_submit_button(form, bindings).submit), before.page.url
    )
    return Submission(
        site, before, conditions_in_force(form, bindings) + plain.new_defaults(), form
    )


def current_form(site: Site, terms: Sequence[Term], key: str, navigator: Navigator) -> Form | None:
    """The form that has `key`, as it stands today once `terms` are set. Nothing is submitted."""
    if site.form and site.submit == "http" and site.http_keys is None:
        navigator.send(Request(site.url))
        with suppress(NeedsBrowserError):
            return HttpForm(site.form, navigator.view.page).current(site.form.conditions)
    from deepwell.sites.drivers.browser_form import filled_form

    navigator.open_tab()
    return filled_form(site, terms, key, navigator)


def raise_for_block(view: VisiblePage) -> None:
    """Fail if the page has no search form because it is a login or block page."""
    status = classify_page(view, None)
    if status and status.kind in ("login", "blocked"):
        raise SiteError(status.message)
