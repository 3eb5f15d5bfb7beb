"""Reads, fills and submits the search form in the browser."""

import logging
from collections.abc import Sequence
from urllib.parse import parse_qsl, urldefrag, urlsplit

from deepwell.errors import QueryRejectedError, SiteError, UsageError
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.messages import Response, raise_for_status
from deepwell.forms import read_tab
from deepwell.forms.model import Form
from deepwell.language import messages, paging, queries
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.filling import Filler, find_again
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.drivers.replay_check import matches_with_all_controls_set, verify_replay
from deepwell.sites.drivers.submission import FormChangedError, Submission, raise_for_block
from deepwell.sites.learn_site import Trace
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import UnknownKeyError, bind, choose_form, with_submit_button
from deepwell.sites.terms.expectations import expectations
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_CLICKABLE = "button, input, label, a, summary, [role=button], [role=tab], [onclick]"
_LOOKS_FOR_A_LATE_FORM = 4


def by_browser(
    site: Site,
    terms: Sequence[Term],
    navigator: Navigator,
    *,
    check_replay: bool,
    may_press_enter: bool = True,
) -> Submission:
    """Fill and submit the form in the navigator's tab.

    With `check_replay`, also find out whether plain HTTP can send conditions that are not asked.
    """
    tab = navigator.tab
    assert tab
    _enter(site, navigator)
    form = None if site.submit == "none" else _search_form(site, terms, navigator, tab)
    if not form:
        tab.network.recording = False
        return Submission(Trace(submitted="none"), served=_served(tab))
    navigator.snapshot()
    before, form_page = navigator.view, _served(tab)
    bindings = bind(form, terms)
    pressed = with_submit_button(form, bindings)
    tab.network.recording = False
    tab.network.log.clear()
    tab.take_error()
    filler = Filler(tab, form)
    values = filler.fill(bindings)
    conditions = conditions_in_force(form, bindings)
    trace = Trace(form, expectations(bindings, form, filler.form), conditions, "browser")
    filler.form = with_submit_button(filler.form, bindings)
    navigated, requests = _served(tab) is not None, navigator.requests()
    # A change that loaded a page was the submission, if there is no button or it sent typed text.
    typed = [value for value in values.values() if value and isinstance(value, str)]
    sent_text = bool(typed) and set(typed) <= {v for _, v in parse_qsl(urlsplit(tab.url).query)}
    if may_press_enter and (not navigated or not (sent_text or filler.form.submit is None)):
        hits = _hits_in_view(navigator, before) if filler.form.submit is None else set()
        if hits and (link := _link_to_all(navigator.view, before)):
            log.info("Following the link to all results, since the overlay shows only some.")
            navigator.click(link)
        else:
            _submit(filler, tab, hits)
            # The hit is not fetched, but the page may have closed its list on the way there.
            if hits & {urldefrag(tab.url).url, *(each.request.url for each in tab.network.log)}:
                log.info("Enter opens the top hit, so the query is typed again and left as it is.")
                navigator.goto(site.url)
                return by_browser(site, terms, navigator, check_replay=False, may_press_enter=False)
    navigator.snapshot()
    served, served_form = _served(tab), form_page.page(site.url) if form_page else None
    submission = Submission(trace, before, served, served_form, requests, served is not None)
    sent = next((each.request for each in tab.network.log if each.navigation), None)
    if not served and (error := tab.take_error()):
        raise error
    if sent and form_page and not navigated and not site.clicks:
        trace.replays = verify_replay(pressed, form_page, values, sent)
        may_send_all = trace.replays and check_replay and pressed is form
        if not (may_send_all and matches_with_all_controls_set(navigator, form, form_page)):
            trace.http_keys = tuple(binding.key for binding in bindings)
        keys = "all keys" if trace.http_keys is None else "these keys"
        outcome = f"the same request for {keys}" if trace.replays else "another request"
        log.info("Plain HTTP would send %s.", outcome)
    return submission


def _submit(filler: Filler, tab: LiveTab, hits: set[str]) -> None:
    complaint = filler.complaint()
    tab.network.log.clear()
    tab.alert, tab.network.withheld = None, hits
    filler.submit(has_results=bool(hits))
    tab.network.withheld = set()
    if tab.alert and not tab.network.log:
        raise QueryRejectedError(f'The site refuses the query: "{tab.alert}". Change the query.')
    if complaint and not tab.network.log:
        raise UsageError(complaint)


def _link_to_all(view: VisiblePage, before: VisiblePage) -> Element | None:
    """Return a link such as "See all 37 results" that typing has brought."""
    known = {text_of(link) for link in before.page.document.select("a[href]")}
    for link in filter(view.shows, view.page.document.select("a[href]")):
        text = text_of(link)
        if text not in known and paging.ALL.match(match_key(text)):
            return link
    return None


def _hits_in_view(navigator: Navigator, before: VisiblePage) -> set[str]:
    """Return the addresses of the results that typing alone has brought, as in a search overlay."""

    def links(view: VisiblePage) -> set[str]:
        found = set()
        for link in filter(view.shows, view.page.document.select("a[href]")):
            url = urldefrag(resolve_url(view.page.base_url, link.attr("href") or "") or "").url
            # "See all results" is where Enter should lead.
            if not messages.ABOUT_SEARCHING.search(urlsplit(url).path.casefold()):
                found.add(url)
        return found

    navigator.snapshot()
    here = urlsplit(navigator.view.page.url or "").path
    return {
        url for url in links(navigator.view) - links(before) if urlsplit(url).path not in ("", here)
    }


def filled_form(site: Site, terms: Sequence[Term], key: str, navigator: Navigator) -> Form | None:
    """Return the form that has `key`, as it is once `terms` are set."""
    assert navigator.tab
    _enter(site, navigator)
    form = _search_form(site, [*terms, Term(key, "")], navigator, navigator.tab)
    if not form:
        return None
    filler = Filler(navigator.tab, form)
    filler.fill(bind(form, terms))
    return filler.form


def search_forms(site: Site, navigator: Navigator) -> list[Form]:
    """Return the search forms of the page in the navigator's tab."""
    assert navigator.tab
    _enter(site, navigator)
    if not (forms := _searches(navigator.tab)):
        raise_for_block(navigator.view)
    return forms


def _searches(tab: LiveTab) -> list[Form]:
    return [form for form in read_tab(tab) if form.purpose == "search" and form.conditions]


def _enter(site: Site, navigator: Navigator) -> None:
    for text in site.clicks:
        # Terms that were accepted before may not be shown again.
        if element := _clickable(navigator.view, text):
            navigator.click(element)
    if navigator.view.page.status >= 400:
        raise_for_block(navigator.view)
        raise_for_status(navigator.view.page)


def _served(tab: LiveTab) -> Response | None:
    """Return the response behind the tab's page, if it was loaded since the log was cleared."""
    pages = (
        each.response for each in reversed(tab.network.log) if each.navigation and each.response
    )
    return next((response for response in pages if response.url == tab.url.partition("#")[0]), None)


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


def _search_form(
    site: Site, terms: Sequence[Term], navigator: Navigator, tab: LiveTab
) -> Form | None:
    """Return the form to ask, or None if the page has none and there are no terms."""
    opened = None
    for _ in range(_LOOKS_FOR_A_LATE_FORM):
        if site.form:
            if (form := find_again(tab, site.form)) and form.purpose in (
                "search",
                site.form.purpose,
            ):
                return _still_fitting(form, site.form, terms)
        elif forms := _searches(tab):
            form = choose_form(forms, terms)
            log.info(
                "Chose search form %d of %d, the first that takes the most terms. Its keys: %s.",
                forms.index(form) + 1,
                len(forms),
                ", ".join(condition.key for condition in form.conditions),
            )
            return form
        if not navigator.view.has_scripts:
            break
        if (terms or site.form) and not opened and (opened := _search_opener(navigator.view)):
            navigator.click(opened)
        navigator.wait()
    raise_for_block(navigator.view)
    if (site.form or terms) and (error := tab.take_error()):
        raise error
    if site.form:
        raise FormChangedError(f"{site.url} no longer has the saved form.")
    if terms:
        raise SiteError(
            f"{tab.url} has no search form. Give the address of the search page; if it first "
            'asks you to accept terms, add --click "TEXT OF THE BUTTON".'
        )
    return None


def _still_fitting(form: Form, saved: Form, terms: Sequence[Term]) -> Form:
    try:
        bind(form, terms)
    except UnknownKeyError:
        gone = {b.key for b in bind(saved, terms)} - {c.key for c in form.conditions}
        raise FormChangedError(
            f"The form no longer has '{', '.join(gone) or terms[0].key}'."
        ) from None
    return form
