"""Fills and submits one form in the browser, part by part."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import parse_qsl, urldefrag, urlsplit

from deepwell.errors import UsageError
from deepwell.fetching.messages import Request
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.forms.steps import StepExplorer
from deepwell.language import messages, paging
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.urls import resolve_url
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.submitting.filling import Filler
from deepwell.sites.routes.submitting.submission import (
    FormChangedError,
    InvalidFormError,
    RefusedSubmissionError,
    SentForm,
    Submission,
    carries,
    refusal_message,
)
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.active_conditions import conditions_in_force
from deepwell.sites.terms.binding import (
    Binding,
    bind,
    by_part,
    condition_of,
    with_submit_button,
)
from deepwell.sites.terms.constraint import Constraint, constraints
from deepwell.sites.terms.control_values import ControlValues, checkable_bindings, control_values
from deepwell.sites.terms.dates import date_format
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)

_NEW_WINDOW = "form[target=_blank i], [formtarget=_blank i]"
# The browser may report a new window only after its request has been answered.
_NEW_WINDOW_SECONDS = 3


class FormSending:
    """One attempt to set a query's conditions and to send them, part by part."""

    def __init__(
        self, site: Site, window: Window, explorer: Explorer, form: Form, terms: Sequence[Term]
    ) -> None:
        filler = Filler(explorer, form)
        filler.probe(bind(form, terms))
        bindings = bind(filler.form, terms)
        _check_values(filler.form, bindings)
        self._site, self._window, self._explorer, self._tab = site, window, explorer, window.tab
        self._filler, self._form, self._bindings = filler, filler.form, bindings
        self._parts = by_part(filler.form, bindings)
        self._form_page = window.history.page_at(window.tab.url)
        self._before = window.look()
        self._first_exchange = len(window.history.exchanges)
        self._fuller_form = filler.form
        """The saved form or the live one, whichever has more of the interface."""
        if site.form and _knows_more(site.form, filler.form, bindings, explorer):
            self._fuller_form = site.form
        self._states = [filler.form]
        """The form as it first stood, and as each part was filled."""
        self._values: ControlValues = {}
        self._requests: list[Request] = []
        """Those that the page made while it was filled."""
        self._is_sent_at_once = False
        """Whether no page was loaded, and no other part sent, before the main part was."""

    def send(self, presses_enter: bool, has_led_on: Callable[[], bool]) -> bool:
        """Set and send each part. Return False if Enter has led to the top hit of an overlay.

        The button is not pressed if setting the values `has_led_on` to the form's next step.
        """
        window, filler, form = self._window, self._filler, self._form
        window.begin_query()
        *sides, (number, main) = self._parts.items()
        self._states += [self._send_part(form, bindings) for _, bindings in sides]
        with _in_panel(self._explorer, filler, form, main):
            self._values = filler.fill(main)
            self._states.append(filler.form)
            navigated, self._requests = self._has_navigated(), window.traffic.requests
            self._is_sent_at_once = not (navigated or sides or self._site.clicks)
            is_unsent = _needs_submit(filler, main, has_navigated=navigated and not sides)
            is_unsent = is_unsent and not self._is_left_unsent(main) and not has_led_on()
            if presses_enter and is_unsent and not self._submit(main, self._before):
                return False
        if len(form.only_part(number).conditions) < len(form.conditions):
            self._press_other_button(main)
            self._restore_lost_parts(form, list(self._parts.values()), self._requests)
        window.look()
        if self._before.page.document.select_one(_NEW_WINDOW) is not None:
            window.until(self._has_answer, _NEW_WINDOW_SECONDS)
            window.pause()  # The tab may have turned to the new window since the latest look.
        if window.traffic.error and not self._has_navigated():
            raise window.traffic.error
        return True

    def submission(self) -> Submission:
        """Return what was sent."""
        form, bindings, form_page = self._form, self._bindings, self._form_page
        return Submission(
            "browser",
            form=self._form_to_keep(),
            constraints=_constraints(self._states, bindings),
            conditions=conditions_in_force(form, bindings),
            before=self._before,
            form_page=form_page.page(self._site.url) if form_page else None,
            requests=self._requests,
            navigated=self._has_navigated(),
            first_exchange=self._first_exchange,
            sent_form=self._sent_form(),
        )

    def _sent_form(self) -> SentForm | None:
        """Return the form with its request, if one press sent it as a request for a page."""
        window, form = self._window, self._form
        request = window.traffic.navigation
        if not (request and self._form_page and self._is_sent_at_once):
            return None
        ((number, main),) = self._parts.items()
        pressed = with_submit_button(form.only_part(number), main)
        keys = tuple(binding.key for binding in main)
        is_main = not number and pressed.submit == form.submit
        return SentForm(
            pressed, self._form_page, self._values, request, keys, is_main, window.cache
        )

    def _is_left_unsent(self, main: list[Binding]) -> bool:
        """Return whether it is a later step whose button is not to be pressed, nor Enter.

        Setting it may have made an order of it. A menu with no button acts by itself.
        """
        filler = self._filler
        if not isinstance(self._explorer, StepExplorer):
            return False
        has_no_button = filler.part(*main).submit is None
        return filler.form.purpose != "search" or (has_no_button and not filler.setter.typed)

    def _has_answer(self) -> bool:
        """Return whether the tab has loaded another page, or the form's page has changed."""
        return self._has_navigated() or self._window.view.all_lines != self._before.all_lines

    def _has_navigated(self) -> bool:
        """Return whether the latest action has loaded the page that the tab shows."""
        return self._window.traffic.page_at(self._tab.url) is not None

    def _send_part(self, form: Form, bindings: list[Binding]) -> Form:
        """Set and send one part of the interface. Return the form as it was when it was filled."""
        page, filler = self._explorer.page, self._filler
        with _in_panel(self._explorer, filler, form, bindings):
            document = page.document
            filler.fill(bindings)
            filled = filler.form
            if _needs_submit(filler, bindings, has_navigated=page.document != document):
                filler.submit(filler.part(*bindings))
                filler.reread()
        return filled

    def _submit(self, bindings: list[Binding], before: VisiblePage) -> bool:
        """Send the main part. Return False if that has led to the top hit of a search overlay."""
        window, tab, filler = self._window, self._tab, self._filler
        part = filler.part(*bindings)
        is_typed = part.submit is None and filler.setter.typed
        hits = _hits_in_view(window.look(), before) if is_typed else set()
        if hits and (link := _link_to_all(window.view, before)):
            log.info("Following the link to all results, since the overlay shows only some.")
            window.click(link)
            return True
        complaint, traffic = filler.complaint(part), window.begin_sending()
        tab.alert = None
        with tab.withholding(hits):
            filler.submit(part, has_results=bool(hits))
        if tab.alert and not traffic.exchanges:
            raise RefusedSubmissionError(refusal_message(tab.alert), self.submission())
        if complaint and not traffic.exchanges:
            raise InvalidFormError(complaint, self.submission())
        # The hit is not fetched, but the page may have closed its list on the way there.
        visited = {exchange.request.url for exchange in traffic.exchanges}
        return hits.isdisjoint({urldefrag(tab.url).url, *visited})

    def _press_other_button(self, main: list[Binding]) -> None:
        """Send the main part by another part's button, if it has none and nothing was sent."""
        filler = self._filler
        if not main or self._window.traffic.exchanges or filler.setter.has_sent_request:
            return
        filler.reread()
        if filler.part(*main).submit is not None:
            return
        for number in sorted({control.part for control in filler.form.controls}):
            part = filler.form.only_part(number)
            is_in_panel = any(condition.opener for condition in part.conditions)
            if part.submit is not None and not is_in_panel:
                filler.submit(part)
                return

    def _restore_lost_parts(
        self, form: Form, parts: list[list[Binding]], requests: list[Request]
    ) -> None:
        """Set again what a later part has undone. Raise if the site undoes it once more."""
        if len(parts) < 2 or not (lost := self._lost_parts(form, parts, requests)):
            return
        for bindings in lost:
            self._send_part(form, bindings)
        if lost := self._lost_parts(form, parts, requests):
            raise UsageError(
                f"The site drops {lost[0][0].terms[0]} when the other conditions are set. Ask for "
                "one, and filter the records afterwards."
            )

    def _lost_parts(
        self, form: Form, parts: list[list[Binding]], requests: list[Request]
    ) -> list[list[Binding]]:
        self._filler.reread()
        latest = (self._window.traffic.requests or requests)[-1:]
        return [
            bindings
            for bindings in parts
            if not all(self._is_kept(form, binding, latest) for binding in bindings)
        ]

    def _is_kept(self, form: Form, binding: Binding, latest: list[Request]) -> bool:
        """Return whether the page or its latest request still has a condition."""
        condition = condition_of(form, binding.key)
        sent = [value for own in constraints([binding], form) for value in own.sent]
        if not sent or carries(latest, sent):
            return True
        # A closed panel cannot be read. On a page that has stayed, it keeps its values.
        if condition and condition.opener:
            return not self._has_navigated()
        return self._filler.holds(binding)

    def _form_to_keep(self) -> Form:
        """Return the fuller form, with the formats of its calendars."""
        form, hints = self._fuller_form, self._filler.setter.date_hints
        controls = []
        for control in form.controls:
            if control.name in hints and not date_format(control):
                control = control.model_copy(update={"hint": hints[control.name]})
            controls.append(control)
        return form.model_copy(update={"controls": tuple(controls)})


def _check_values(form: Form, bindings: Sequence[Binding]) -> None:
    """Raise for a value that the form cannot take. A closed panel has not been read yet."""
    for condition, binding in checkable_bindings(form, bindings):
        if not condition.opener:
            control_values(form, condition, binding)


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


def _needs_submit(filler: Filler, bindings: Sequence[Binding], *, has_navigated: bool) -> bool:
    """Return False if a change has loaded a page, and sent the typed text or there is no button."""
    typed = {value for value in filler.setter.values.values() if value and isinstance(value, str)}
    sent = {value for _, value in parse_qsl(urlsplit(filler.tab.url).query)}
    has_sent_text = bool(typed) and typed <= sent
    is_linked = bool(bindings) and all(map(filler.is_linked, bindings))
    has_no_button = filler.part(*bindings).submit is None
    return not is_linked and not (has_navigated and (has_sent_text or has_no_button))


def _constraints(states: list[Form], bindings: list[Binding]) -> list[Constraint]:
    return [
        replace(own, lacks_date_format=False) if _is_picked(states, own.key) else own
        for own in constraints(bindings, *states)
    ]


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
    return has_widgets or bool(unseen and explorer.may_have_more())


def _link_to_all(view: VisiblePage, before: VisiblePage) -> Element | None:
    """Return a link such as "See all 37 results" that typing has brought."""
    known = {text_of(link) for link in before.page.document.select("a[href]")}
    for link in filter(view.shows, view.page.document.select("a[href]")):
        text = text_of(link)
        if text not in known and paging.ALL.match(match_key(text)):
            return link
    return None


def _hits_in_view(view: VisiblePage, before: VisiblePage) -> set[str]:
    """Return the addresses of the results that typing alone has brought, as in a search overlay."""

    def links(view: VisiblePage) -> set[str]:
        found = set()
        for link in filter(view.shows, view.page.document.select("a[href]")):
            url = urldefrag(resolve_url(view.page.base_url, link.attr("href") or "") or "").url
            # "See all results" is where Enter should lead.
            if not messages.ABOUT_SEARCHING.search(urlsplit(url).path.casefold()):
                found.add(url)
        return found

    here = urlsplit(view.page.url or "").path
    return {url for url in links(view) - links(before) if urlsplit(url).path not in ("", here)}


def filled(explorer: Explorer, form: Form, terms: Sequence[Term], listed: Term) -> Form:
    """Return a form as it is once `terms` are set, with the options of the `listed` key."""
    filler = Filler(explorer, form)
    for bindings in by_part(form, bind(form, terms)).values():
        with _in_panel(explorer, filler, form, bindings):
            filler.fill(bindings)
    filler.probe(bind(filler.form, [listed]))
    return filler.form
