"""Sends a query's terms to a form, and those that it lacks to the forms that it leads to."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace

from deepwell import limits
from deepwell.errors import LimitError, UsageError
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Form
from deepwell.forms.steps import comes_later, offered
from deepwell.sites.routes.submitting.dead_end import dead_end
from deepwell.sites.routes.submitting.filling import Filler
from deepwell.sites.routes.submitting.form_finder import check_saved_key, explored_form, first_form
from deepwell.sites.routes.submitting.form_sending import FormSending, filled
from deepwell.sites.routes.submitting.interim_page import InterimPage
from deepwell.sites.routes.submitting.joined_steps import joined, joined_form
from deepwell.sites.routes.submitting.later_forms import LaterForms
from deepwell.sites.routes.submitting.submission import Submission, carries
from deepwell.sites.routes.submitting.terms_gate import accept_as_asked, leaving_terms_alone
from deepwell.sites.routes.window import Window
from deepwell.sites.site import Site
from deepwell.sites.terms.binding import bind, candidates, keys_of, unknown_key
from deepwell.sites.terms.form_steps import is_misspelled, step_of_term
from deepwell.sites.terms.syntax import Term

log = logging.getLogger(__name__)


class StartAgainError(Exception):
    """The query must be typed once more, on the site's first page."""

    def __init__(self, reason: str, *, presses_enter: bool) -> None:
        super().__init__(reason)
        self.presses_enter = presses_enter


class FormSteps:
    """One attempt to send a query, from the site's first form to the last that its terms need."""

    def __init__(
        self,
        site: Site,
        terms: Sequence[Term],
        window: Window,
        explorer: Explorer,
        *,
        presses_enter: bool = True,
    ) -> None:
        self.sent = Submission("none")
        """The steps that were sent so far, as one."""
        self._site, self._terms, self._window = site, terms, window
        self._explorer, self._presses_enter = explorer, presses_enter
        self._pending = list(terms)
        self._step = 0

    def send(self) -> Submission:
        """Send every step. If the page has no form and the query needs none, nothing is sent."""
        if form := first_form(self._site, self._terms, self._window, self._explorer):
            while len(own := self._terms_for(form)) < len(self._pending):
                form = self._go_on(form, own)
            self._send(form, own)
        return self.sent

    def form_with(self, listed: Term) -> Form | None:
        """Send the steps before the one that has the key of `listed`. Return that one, filled."""
        if not (form := first_form(self._site, self._terms, self._window, self._explorer)):
            return None
        while listed not in (own := self._terms_for(form)):
            form = self._go_on(form, own)
        own.remove(listed)
        return joined_form(self.sent, filled(self._explorer, form, own, listed), self._step)

    def _terms_for(self, form: Form) -> list[Term]:
        """Return the terms that are still to be sent, and that a form takes as it stands."""
        named = [
            (term, found[0][0]) for term in self._pending if (found := candidates(form, term.key))
        ]
        now = [term for term, condition in named if not comes_later(form, condition)]
        return now or [term for term, _ in named]

    def _go_on(self, form: Form, own: list[Term]) -> Form:
        """Send a step that does not take all the terms, and return the next form."""
        self._check_lacking(form, own)
        log.info("The form lacks a key, so it is sent, and the page that it leads to is read.")
        self._send(form, own)
        site, window, started = self._site, self._window, time.monotonic()
        while True:
            page = InterimPage(site, self.sent, window)
            if found := self._with_facets(page) or self._next_step():
                return found
            patience = 0.0
            if page.first and window.view.has_scripts:
                patience = page.reader.patience(page.first, is_guess=False, is_patient=False)
            if time.monotonic() - started >= patience:
                raise dead_end(page, self._terms, self._pending)
            window.pause()

    def _check_lacking(self, form: Form, own: list[Term]) -> None:
        """Raise unless a step is worth sending for the sake of the terms that it lacks."""
        lacking = [term for term in self._pending if term not in own]
        saved = self._site.form
        known = joined_form(self.sent, form, self._step)
        if saved and saved.last_step >= self._step:
            known = saved
        asks_nothing = not self._step and not any(term.value for term in own)
        for term in lacking:
            if asks_nothing:
                check_saved_key(form, saved, term)
            is_unknown = step_of_term(known, term) is None
            if is_unknown and (asks_nothing or is_misspelled(term, known, self._terms)):
                raise unknown_key(known, term)
        if not own:
            keys = ", ".join(keys_of(form))
            raise UsageError(f"The form takes {lacking[0]} only after its first step. Set: {keys}.")
        if self._step + 1 == limits.FORM_STEPS:
            raise LimitError(f"The form has more than {limits.FORM_STEPS} steps.")

    def _send(self, form: Form, own: list[Term]) -> None:
        """Send one step, and add it to those that were sent."""
        window, earlier, saved = self._window, self.sent, self._site.form
        self._pending = [term for term in self._pending if term not in own]
        in_view = (it for each in [form, *self._explorer.latest_forms] for it in offered(each))
        so_far = replace(earlier, offered=earlier.offered | {it.identity for it in in_view})

        def has_led_on() -> bool:
            return bool(self._pending and LaterForms(window, saved, so_far).taking(self._pending))

        site = self._site.but(form=saved.first_step() if saved and not self._step else None)
        terms = [*self._lost(form, own), *own]
        with leaving_terms_alone(window, site.clicks):
            sending = FormSending(site, window, self._explorer, form, terms)
            if not sending.send(self._presses_enter, has_led_on):
                raise StartAgainError("Enter opens the top hit", presses_enter=False)
        submission = self._past_terms(replace(sending.submission(), offered=so_far.offered))
        if self._pending:
            submission = self._with_latest_requests(submission)
        self.sent = joined(earlier, submission, self._step)

    def _lost(self, form: Form, own: list[Term]) -> list[Term]:
        """Return earlier steps' terms for which this form has the box again, without the value."""
        if not self._step:
            return []
        filler = Filler(self._explorer, form)
        part = filler.part(*bind(form, own))
        repeated = {it.key for it in offered(part) if it.identity in self.sent.offered}
        sent = [term for term in self._terms if term not in (*own, *self._pending)]
        bindings = bind(form, [term for term in sent if candidates(part, term.key)])
        lost = (it for it in bindings if it.key in repeated and not filler.holds(it))
        return [term for binding in lost for term in binding.terms]

    def _with_latest_requests(self, submission: Submission) -> Submission:
        return replace(submission, requests=[*submission.requests, *self._window.traffic.requests])

    def _past_terms(self, submission: Submission) -> Submission:
        """Accept terms that the search has led to, if the user's clicks say so."""
        window, before = self._window, submission.before
        with_search = self._with_latest_requests(submission)
        if not accept_as_asked(self._site.clicks, window, before):
            return submission
        has_navigated = window.traffic.page_at(window.tab.url) is not None
        is_back_at_form = before and window.view.all_lines == before.all_lines
        if is_back_at_form and not self._is_searching(submission):
            raise StartAgainError("The terms lead back to the form", presses_enter=True)
        return replace(with_search, navigated=submission.navigated or has_navigated)

    def _is_searching(self, submission: Submission) -> bool:
        """Return whether the latest click has sent the query, so that its rows may yet come."""
        values = submission.sent_values
        return bool(values) and carries(self._window.traffic.requests, values)

    def _with_facets(self, page: InterimPage) -> Form | None:
        """Return the form of a page of results if it takes the whole query, to send that anew."""
        if self._step or not page.records:
            return None
        explorer = Explorer(self._window.tab)
        form = explored_form(self._site, self._terms, explorer)
        if not form or not all(candidates(form, term.key) for term in self._terms):
            return None
        if not page.has_results and not any(it.widget == "link" for it in form.controls):
            return None
        self._explorer, self._pending = explorer, list(self._terms)
        return form

    def _next_step(self) -> Form | None:
        """Move on to the page's form that takes a further term, and return it."""
        later = LaterForms(self._window, self._site.form, self.sent)
        if form := later.taking(self._pending):
            self._explorer, self._step = later.explorer, self._step + 1
            log.info("Going on to step %d. Its keys: %s.", self._step + 1, ", ".join(keys_of(form)))
        return form
