"""Reads, fills and submits the search form in the browser."""

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from deepwell.errors import QueryRejectedError, SiteError, UsageError
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.messages import Response, checked
from deepwell.forms import read_tab
from deepwell.forms.model import Form
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.drivers.filling import Filler, find_again
from deepwell.sites.drivers.replay_check import agrees_when_full, sends_the_same
from deepwell.sites.drivers.submission import FormChanged, Submission, raise_for_block
from deepwell.sites.paging.cursor import Cursor
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import UnknownKey, bind, choose_form, pressing
from deepwell.sites.terms.syntax import Term

_CLICKABLE = "button, input, label, a, summary, [role=button], [role=tab], [onclick]"
_LOOKS_FOR_A_LATE_FORM = 4
_OPENS_SEARCH = re.compile(
    r"(?:(?:open|show|toggle) )?(?:search|suchen?|rechercher?|buscar|cerca|zoeken|поиск|検索|搜索)"
    r"(?: (?:box|bar|form|site|docs|offnen|ctrl ?k|⌘ ?k|command k))?"
)


def by_browser(site: Site, terms: Sequence[Term], cursor: Cursor, *, rehearse: bool) -> Submission:
    tab = cursor.tab
    assert tab
    _enter(site, cursor)
    form = None if site.submit == "none" else _search_form(site, terms, cursor, tab)
    if not form:
        tab.network.recording = False
        return Submission(site.but(submit="none"), served=_served(tab))
    before, form_page = cursor.view, _served(tab)
    bindings = bind(form, terms)
    pressed = pressing(form, bindings)
    tab.network.recording = False
    tab.network.log.clear()
    tab.fault()
    filler = Filler(tab, form)
    settings = filler.fill(bindings)
    conditions = conditions_in_force(form, bindings)
    filler.form = pressing(filler.form, bindings)
    navigated = _served(tab) is not None
    # A change that loaded a page was the submission, if there is no button or it sent typed text.
    typed = [setting for setting in settings.values() if setting and isinstance(setting, str)]
    sent_text = bool(typed) and set(typed) <= {v for _, v in parse_qsl(urlsplit(tab.url).query)}
    if not navigated or not (sent_text or filler.form.submit is None):
        complaint = filler.complaint()
        tab.network.log.clear()
        tab.alert = None
        filler.submit()
        if tab.alert and not tab.network.log:
            raise QueryRejectedError(
                f'The site refuses the query: "{tab.alert}". Change the query.'
            )
        if complaint and not tab.network.log:
            raise UsageError(complaint)
    cursor.look()
    submission = Submission(site.but(form=form), before, conditions, form, _served(tab))
    sent = next((each.request for each in tab.network.log if each.navigation), None)
    if not submission.served and (fault := tab.fault()):
        raise fault
    if rehearse and sent and form_page and not navigated and not site.clicks:
        submission.plain = sends_the_same(pressed, form_page, settings, sent)
        if submission.plain and not (pressed is form and agrees_when_full(tab, form, form_page)):
            submission.http_keys = tuple(binding.key for binding in bindings)
    return submission


def filled_form(site: Site, terms: Sequence[Term], key: str, cursor: Cursor) -> Form | None:
    assert cursor.tab
    _enter(site, cursor)
    form = _search_form(site, [*terms, Term(key, "")], cursor, cursor.tab)
    if not form:
        return None
    filler = Filler(cursor.tab, form)
    filler.fill(bind(form, terms))
    return filler.form


def search_forms(site: Site, cursor: Cursor) -> list[Form]:
    assert cursor.tab
    _enter(site, cursor)
    if not (forms := _searches(cursor.tab)):
        raise_for_block(cursor.view)
    return forms


def _searches(tab: LiveTab) -> list[Form]:
    return [form for form in read_tab(tab) if form.purpose == "search" and form.conditions]


def _enter(site: Site, cursor: Cursor) -> None:
    for text in site.clicks:
        # Terms that were accepted before may not be shown again.
        if element := _clickable(cursor.view, text):
            cursor.click(element)
    if cursor.view.page.status >= 400:
        raise_for_block(cursor.view)
        checked(cursor.view.page)


def _served(tab: LiveTab) -> Response | None:
    """The reply behind the page that the tab shows, if it was loaded since the log was cleared."""
    pages = (each.reply for each in reversed(tab.network.log) if each.navigation and each.reply)
    return next((reply for reply in pages if reply.url == tab.url.partition("#")[0]), None)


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
    """A button, often a magnifier, that brings in the search box."""
    for button in view.page.document.select("button, [role=button]"):
        said = (text_of(button), button.attr("aria-label") or "", button.attr("title") or "")
        is_free = not button.closest("form") and view.shows(button)
        if is_free and any(_OPENS_SEARCH.fullmatch(match_key(text)) for text in said):
            return button
    return None


def _search_form(site: Site, terms: Sequence[Term], cursor: Cursor, tab: LiveTab) -> Form | None:
    """None when there is nothing to ask and no form to ask it with: the page is the list."""
    opened = None
    for _ in range(_LOOKS_FOR_A_LATE_FORM):
        if site.form:
            if (form := find_again(tab, site.form)) and form.purpose in (
                "search",
                site.form.purpose,
            ):
                return _still_fitting(form, site.form, terms)
        elif forms := _searches(tab):
            return choose_form(forms, terms)
        if not cursor.view.has_scripts:
            break
        if (terms or site.form) and not opened and (opened := _search_opener(cursor.view)):
            cursor.click(opened)
        cursor.wait()
    raise_for_block(cursor.view)
    if site.form:
        raise FormChanged(f"{site.url} no longer has the saved form.")
    if terms:
        raise SiteError(
            f"{tab.url} has no search form. Give the address of the search page; if it first "
            'asks you to accept terms, add --click "TEXT OF THE BUTTON".'
        )
    return None


def _still_fitting(form: Form, saved: Form, terms: Sequence[Term]) -> Form:
    try:
        bind(form, terms)
    except UnknownKey:
        gone = {b.key for b in bind(saved, terms)} - {c.key for c in form.conditions}
        raise FormChanged(f"The form no longer has '{', '.join(gone) or terms[0].key}'.") from None
    return form
