"""Checks whether plain HTTP would send what the browser sends, without asking the site again."""

from dataclasses import replace

from deepwell.errors import DeepwellError
from deepwell.fetching.client import Web
from deepwell.fetching.messages import Request
from deepwell.fetching.session import Session
from deepwell.forms.explorer import Explorer
from deepwell.forms.model import Choice, Form
from deepwell.sites.routes.submitting.filling import Filler, find_again
from deepwell.sites.routes.submitting.form_request import same_request
from deepwell.sites.routes.submitting.http_form import HttpForm
from deepwell.sites.routes.submitting.submission import SentForm
from deepwell.sites.terms.control_values import ControlValues

_SAMPLES = {
    "date": "2020-01-02",
    "month": "2020-01",
    "email": "a@example.org",
    "url": "http://a.example/",
}
_TYPED = ("text", "search", "tel", "number", "textarea", *_SAMPLES)
# The sample values need not be valid: only the request matters.
_NO_VALIDATION = "document.querySelectorAll('form').forEach((form) => { form.noValidate = true; })"


def sends_the_same(sent: SentForm) -> bool:
    """Return whether the form as served, with the same values, gives the request that was sent."""
    return _gives_request(sent, sent.values, sent.request)


def _gives_request(sent: SentForm, values: ControlValues, request: Request) -> bool:
    try:
        markup = HttpForm(sent.form, sent.page.page(sent.page.url))
        return same_request(markup.request(values, sent.form.submit), request)
    except DeepwellError:
        return False


def sends_the_same_for_all_keys(sent: SentForm, session: Session, web: Web) -> bool:
    """Return whether that also holds with every control set, in a tab that sends nothing."""
    try:
        return _matches_offline(sent, session, web)
    except DeepwellError:
        return False


def _matches_offline(sent: SentForm, session: Session, web: Web) -> bool:
    known = sent.form
    with web.browser.live(session, offline=True, counted=False, cache=sent.cache) as offline_tab:
        offline_tab.goto(sent.page.url, sent.page)
        explorer = Explorer(offline_tab)
        found = find_again(explorer, known)
        form = found and found.only_part(0)
        if not form or _identities(form) != _identities(known):
            return False
        filler = Filler(explorer, form)
        offline_tab.evaluate_navigating(_NO_VALIDATION)
        traffic = offline_tab.watch()
        values = _sample(form)
        for control_id, value in list(values.items()):
            if filler.setter.put(form.control(control_id), value) == "disabled":
                del values[control_id]
        offline_tab.settle()
        filler.reread()
        after = filler.form.only_part(0)
        if traffic.exchanges or _options(after) != _options(form):
            return False
        filler.submit(after)
        request = traffic.navigation
        return bool(request and _gives_request(replace(sent, form=form), values, request))


def _identities(form: Form) -> list[tuple[str | None, str]]:
    return [(control.name, control.type) for control in form.controls]


def _choice_lists(form: Form) -> list[tuple[Choice, ...]]:
    return [
        choices
        for c in form.conditions
        for choices in (
            c.operators,
            c.scopes,
            c.domain.options,
            *(p.options for p in c.domain.parts),
        )
        if choices
    ]


def _options(form: Form) -> set[tuple[str | None, str]]:
    return {(choice.control, choice.value) for choices in _choice_lists(form) for choice in choices}


def _sample(form: Form) -> ControlValues:
    values: ControlValues = {
        c.id: _SAMPLES.get(c.type, "1") for c in form.controls if c.type in _TYPED
    }
    for choices in _choice_lists(form):
        choice = next((each for each in choices if each.value and not each.selected), choices[0])
        is_box = form.control(choice.control_id).type in ("radio", "checkbox")
        values[choice.control_id] = True if is_box else (choice,)
    return values
