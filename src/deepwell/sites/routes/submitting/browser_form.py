"""Reads, fills and submits the search form in the browser."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import parse_qsl, urldefrag, urlsplit

from deepwell.errors import QueryRejectedError, UsageError
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.messages import Request, Response
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.forms.widgets.openers import openers
from deepwell.language import messages, paging
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.navigator import Navigator
from deepwell.sites.learning.dry_run import matches_with_all_controls_set, verify_replay
from deepwell.sites.learning.learn_site import Trace
from deepwell.sites.routes.submitting.filling import Filler
from deepwell.sites.routes.submitting.form_finder import best_form, enter_site, search_form
from deepwell.sites.routes.submitting.submission import FormChangedError, Submission, carries
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import Binding, bind, by_part, condition_of, with_submit_button
from deepwell.sites.terms.constraint import constraints
from deepwell.sites.terms.control_values import control_values
from deepwell.sites.terms.dates import date_format
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


def by_browser(
    site: Site,
    terms: Sequence[Term],
    navigator: Navigator,
    *,
    check_replay: bool,
    may_press_enter: bool = True,
) -> Submission:
    """Fill and submit the form in the navigator's tab.

    With `check_replay`, also learn the conditions that are not asked, and whether plain HTTP can
    send them.
    """
    explorer = enter_site(site, navigator)
    tab = explorer.page.tab
    if check_replay and not site.form and site.submit != "none":
        site, explorer = _surveyed(site, terms, navigator, explorer)
    form = None if site.submit == "none" else search_form(site, terms, navigator, explorer)
    if not form:
        tab.network.recording = False
        return Submission(Trace(submitted="none"), served=_served(tab))
    form_page, filler = _served(tab), Filler(explorer, form)
    filler.probe(bind(form, terms))
    form, bindings = filler.form, bind(filler.form, terms)
    _check_values(form, bindings)
    navigator.snapshot()
    before, parts = navigator.view, by_part(form, bindings)
    *sides, (number, main) = parts.items()
    pressed = with_submit_button(form.only_part(number), main)
    tab.network.recording, first_exchange = False, len(tab.network.history)
    tab.network.log.clear()
    tab.take_error()
    tab.network.broken_streams.clear()
    states = [form, *(_send_part(explorer, filler, form, own) for _, own in sides)]
    with _in_panel(explorer, filler, form, main):
        values = filler.fill(main)
        states.append(filler.form)
        navigated, requests = _served(tab) is not None, navigator.requests()
        is_unsent = _needs_submit(filler, main, has_navigated=navigated and not sides)
        if may_press_enter and is_unsent and not _submit(filler, main, navigator, before):
            log.info("Enter opens the top hit, so the query is typed again and left as it is.")
            navigator.goto(navigator.session.address.url)
            return by_browser(site, terms, navigator, check_replay=False, may_press_enter=False)
    if len(form.only_part(number).conditions) < len(form.conditions):
        _send_the_rest(explorer, filler, form, list(parts.values()), requests)
    navigator.snapshot()
    trace = _trace(site, states, bindings, filler, explorer)
    served, served_form = _served(tab), form_page.page(site.url) if form_page else None
    submission = Submission(
        trace, before, served, served_form, requests, served is not None, first_exchange
    )
    sent = next((each.request for each in tab.network.log if each.navigation), None)
    if not served and (error := tab.take_error()):
        raise error
    if sent and form_page and not (navigated or sides or site.clicks):
        trace.replays = verify_replay(pressed, form_page, values, sent)
        may_send_all = (
            trace.replays and check_replay and not number and pressed.submit == form.submit
        )
        if not (may_send_all and matches_with_all_controls_set(navigator, pressed, form_page)):
            trace.http_keys = tuple(binding.key for binding in bindings)
        keys = "all keys" if trace.http_keys is None else "these keys"
        outcome = f"the same request for {keys}" if trace.replays else "another request"
        log.info("Plain HTTP would send %s.", outcome)
    return submission


def _surveyed(
    site: Site, terms: Sequence[Term], navigator: Navigator, explorer: Explorer
) -> tuple[Site, Explorer]:
    """Return the site with its whole search interface, and an explorer of the page as it loads."""
    explorer.survey()
    site = site.but(form=best_form(site, terms, explorer))
    if explorer.has_added_controls:
        navigator.goto(navigator.session.address.url)
        explorer = enter_site(site, navigator)
    return site, explorer


def _check_values(form: Form, bindings: Sequence[Binding]) -> None:
    """Raise for a value that the form cannot take, unless an earlier choice may change its list."""
    follows_choice = False
    for binding in bindings:
        condition = condition_of(form, binding.key)
        assert condition
        is_choice = condition.domain.kind in ("enum", "flag") or bool(binding.scope)
        is_open = condition.opener or binding.needs_row or (is_choice and follows_choice)
        is_unknown = any(form.control(node).widget == "list" for node in condition.control_ids[1:])
        if not is_open and not (binding.scope and is_unknown):
            control_values(form, condition, binding)
        follows_choice |= is_choice


@contextmanager
def _in_panel(
    explorer: Explorer, filler: Filler, form: Form, bindings: Sequence[Binding]
) -> Iterator[None]:
    """Keep the panel of one part's bindings open, if they have one."""
    condition = condition_of(form, bindings[0].key) if bindings else None
    if not (condition and condition.opener):
        yield
        return
    if not explorer.open_panel(condition.opener):
        raise FormChangedError(f"The page no longer has the button '{condition.opener}'.")
    outside, filler.form = filler.form, form.only_part(form.part_of(condition))
    filler.reread()
    yield
    explorer.close_panel()
    explorer.page.settle()
    filler.form = outside
    filler.reread()


def _send_part(explorer: Explorer, filler: Filler, form: Form, bindings: list[Binding]) -> Form:
    """Set and send one part of the interface. Return the form as it was when it was filled."""
    with _in_panel(explorer, filler, form, bindings):
        document = explorer.page.document
        filler.fill(bindings)
        filled = filler.form
        if _needs_submit(filler, bindings, has_navigated=explorer.page.document != document):
            filler.submit(filler.part(*bindings))
            filler.reread()
    return filled


def _needs_submit(filler: Filler, bindings: Sequence[Binding], *, has_navigated: bool) -> bool:
    """Return False if a change has loaded a page, and sent the typed text or there is no button."""
    typed = {value for value in filler.setter.values.values() if value and isinstance(value, str)}
    sent = {value for _, value in parse_qsl(urlsplit(filler.tab.url).query)}
    has_sent_text = bool(typed) and typed <= sent
    is_linked = bool(bindings) and all(map(filler.is_linked, bindings))
    has_no_button = filler.part(*bindings).submit is None
    return not is_linked and not (has_navigated and (has_sent_text or has_no_button))


def _submit(
    filler: Filler, bindings: list[Binding], navigator: Navigator, before: VisiblePage
) -> bool:
    """Send the main part. Return False if that has led to the top hit of a search overlay."""
    tab, part = filler.tab, filler.part(*bindings)
    is_typed = part.submit is None and filler.setter.typed
    hits = _hits_in_view(navigator, before) if is_typed else set()
    if hits and (link := _link_to_all(navigator.view, before)):
        log.info("Following the link to all results, since the overlay shows only some.")
        navigator.click(link)
        return True
    complaint = filler.complaint(part)
    tab.network.log.clear()
    tab.alert, tab.network.withheld = None, hits
    filler.submit(part, has_results=bool(hits))
    tab.network.withheld = set()
    if tab.alert and not tab.network.log:
        raise QueryRejectedError(f'The site refuses the query: "{tab.alert}". Change the query.')
    if complaint and not tab.network.log:
        raise UsageError(complaint)
    # The hit is not fetched, but the page may have closed its list on the way there.
    return hits.isdisjoint(
        {urldefrag(tab.url).url, *(each.request.url for each in tab.network.log)}
    )


def _send_the_rest(
    explorer: Explorer,
    filler: Filler,
    form: Form,
    parts: list[list[Binding]],
    requests: list[Request],
) -> None:
    """Send what waits for another part's button, and set again what a later part has undone."""
    tab = explorer.page.tab
    if parts[-1] and not tab.network.log and not filler.setter.has_sent_request:
        filler.reread()
        has_button = filler.part(*parts[-1]).submit is not None
        others = (filler.form.only_part(n) for n in sorted({c.part for c in filler.form.controls}))
        shown = (part for part in others if not any(c.opener for c in part.conditions))
        if not has_button and (other := next((p for p in shown if p.submit is not None), None)):
            filler.submit(other)
    for is_retry in (False, True) if len(parts) > 1 else ():
        filler.reread()
        latest = [each.request for each in tab.network.log if each.response][-1:] or requests[-1:]
        lost = [own for own in parts if not all(_is_kept(filler, form, b, latest) for b in own)]
        if lost and is_retry:
            raise UsageError(
                f"The site drops {lost[0][0].terms[0]} when the other conditions are set. Ask for "
                "one, and filter the records afterwards."
            )
        for own in lost:
            _send_part(explorer, filler, form, own)
        if not lost:
            return


def _is_kept(filler: Filler, form: Form, binding: Binding, latest: list[Request]) -> bool:
    """Return whether the page or its latest request still has a condition."""
    condition = condition_of(form, binding.key)
    sent = [value for each in constraints([binding], form) for value in each.sent]
    if not sent or carries(latest, sent):
        return True
    # A closed panel cannot be read. On a page that has stayed, it keeps its values.
    is_closed = bool(condition and condition.opener)
    return not _served(filler.tab) if is_closed else filler.holds(binding)


def _trace(
    site: Site, states: list[Form], bindings: list[Binding], filler: Filler, explorer: Explorer
) -> Trace:
    form, hints = states[0], filler.setter.date_hints
    expected = [
        replace(each, lacks_date_format=False) if _is_picked(states, each.key) else each
        for each in constraints(bindings, *states)
    ]
    kept = site.form if site.form and _knows_more(site.form, form, bindings, explorer) else form
    controls = tuple(
        c.model_copy(update={"hint": hints[c.name]})
        if c.name in hints and not date_format(c)
        else c
        for c in kept.controls
    )
    kept = kept.model_copy(update={"controls": controls})
    return Trace(kept, expected, conditions_in_force(form, bindings), "browser")


def _is_picked(states: list[Form], key: str) -> bool:
    """Return whether a condition's dates were set with no need to know their format."""
    boxes = (f.control(c.control_ids[0]) for f in states if (c := condition_of(f, key)))
    return any(box.widget in ("calendar", "segments") for box in boxes)


def _knows_more(saved: Form, live: Form, bindings: list[Binding], explorer: Explorer) -> bool:
    """Return whether a saved form has widgets or panels that this query had no need to open."""
    if not all(condition_of(saved, binding.key) for binding in bindings):
        return False
    unseen = {c.key for c in saved.conditions} - {c.key for c in live.conditions}
    has_widgets = any(control.widget in ("list", "calendar") for control in saved.controls)
    return has_widgets or bool(unseen and openers(explorer.page))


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
    explorer, listed = enter_site(site, navigator), Term(key, "")
    form = search_form(site, [*terms, listed], navigator, explorer)
    if not form:
        return None
    filler = Filler(explorer, form)
    for bindings in by_part(form, bind(form, terms)).values():
        with _in_panel(explorer, filler, form, bindings):
            filler.fill(bindings)
    filler.probe(bind(filler.form, [listed]))
    return filler.form


def _served(tab: LiveTab) -> Response | None:
    """Return the response behind the tab's page, if it was loaded since the log was cleared."""
    pages = (
        each.response for each in reversed(tab.network.log) if each.navigation and each.response
    )
    return next((response for response in pages if response.url == tab.url.partition("#")[0]), None)
