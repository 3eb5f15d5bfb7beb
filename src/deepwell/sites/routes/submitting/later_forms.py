"""Finds the forms that have come into view since a form was sent."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from deepwell.errors import UsageError, suggest
from deepwell.forms.model import Condition, Form
from deepwell.forms.steps import StepExplorer
from deepwell.sites.routes.submitting.submission import Submission
from deepwell.sites.routes.window import Window
from deepwell.sites.terms.binding import candidates, choose_form
from deepwell.sites.terms.choices import labels, means_any
from deepwell.sites.terms.constraint import is_filter
from deepwell.sites.terms.form_steps import with_free_keys, with_step
from deepwell.sites.terms.saved_forms import with_keys_of
from deepwell.sites.terms.syntax import Term


class FurtherStepError(UsageError):
    """The query stops before the form's last step. `form` has the steps up to the next one."""

    def __init__(self, message: str, form: Form | None = None) -> None:
        super().__init__(message)
        self.form = form


class LaterForms:
    """The forms of a window's page that have conditions which the pages before it lacked."""

    def __init__(self, window: Window, saved: Form | None, sent: Submission) -> None:
        self.explorer = StepExplorer(window.tab, sent.offered)
        self._saved, self._sent = saved, sent

    def taking(self, terms: Sequence[Term]) -> Form | None:
        """Return the form that may be sent and takes the most terms, or None if none takes any."""
        forms = [form for form in self._asked(terms) if form.purpose == "search"]
        return choose_form(forms, terms) if forms else None

    def would_change_site(self, terms: Sequence[Term]) -> bool:
        """Return whether a form takes one of the terms, but may not be sent."""
        return any(form.purpose != "search" for form in self._asked(terms))

    def further_steps(self) -> Iterator[tuple[Form, list[Condition]]]:
        """Yield each form that may be sent, with its new filters. The page's header has none."""
        for form, is_in_page_chrome in self._forms:
            new = list(filter(is_filter, self.explorer.new_conditions(form)))
            if new and form.purpose == "search" and not is_in_page_chrome:
                yield form, new

    def _asked(self, terms: Sequence[Term]) -> Iterator[Form]:
        for form, _ in self._forms:
            named = (condition for term in terms for condition, _ in candidates(form, term.key))
            if any(condition in self.explorer.new_conditions(form) for condition in named):
                yield form

    @cached_property
    def _forms(self) -> list[tuple[Form, bool]]:
        """Each form under the keys that the user knows, and whether it is in the page's chrome."""
        saved, sent = self._saved, self._sent
        earlier = sent.form.conditions if sent.form else ()
        taken = [condition.key for condition in earlier if condition.identity in sent.offered]
        found = []
        for analysis in self.explorer.analyses():
            if new := self.explorer.new_conditions(analysis.form):
                form = with_free_keys(analysis.form, new, taken)
                form = with_keys_of(saved, form) if saved and saved.last_step else form
                found.append((form, analysis.tokenized.in_page_chrome))
        return found


def further_step_error(
    sent: Form, later: Form, conditions: Sequence[Condition]
) -> FurtherStepError:
    """Return the error for a query that has no term for these conditions of the next step."""
    known = with_step(sent, later, conditions, sent.last_step + 1)
    menu = next((c for c in conditions if c.domain.kind == "enum" and c.domain.options), None)
    if len(conditions) == 1:
        message = f"The form has a further step, which wants '{conditions[0].key}'."
    else:
        keys = ", ".join(condition.key for condition in conditions)
        message = f"The form has a further step, whose keys are: {keys}."
    if not menu:
        return FurtherStepError(f"{message} Add {conditions[0].key}=VALUE.", known)
    options = labels([option for option in menu.domain.options if not means_any(option)])
    advice = f"Add {menu.key}=OPTION, or --each {menu.key}."
    return FurtherStepError(f"{message} {advice} {suggest('', options, 'options')}", known)
