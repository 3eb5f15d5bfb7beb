"""Shows whether plain HTTP would send what the browser sends, without asking the site again."""

from deepwell.errors import DeepwellError
from deepwell.fetching.browser.live_tab import LiveTab
from deepwell.fetching.browser.network_log import NetworkLog
from deepwell.fetching.messages import Request, Response
from deepwell.forms.model import Choice, Form
from deepwell.sites.drivers.filling import Filler, find_again
from deepwell.sites.drivers.form_request import same_request
from deepwell.sites.drivers.http_form import HttpForm
from deepwell.sites.terms.control_values import Settings

_SAMPLES = {
    "date": "2020-01-02",
    "month": "2020-01",
    "email": "a@example.org",
    "url": "http://a.example/",
}
_TYPED = ("text", "search", "tel", "number", "textarea", *_SAMPLES)
# The sample values need not be valid: only the request matters.
_NO_VALIDATION = "document.querySelectorAll('form').forEach((form) => { form.noValidate = true; })"


def sends_the_same(form: Form, form_page: Response, settings: Settings, sent: Request) -> bool:
    try:
        return same_request(
            HttpForm(form, form_page.page(form_page.url)).request(settings, form.submit), sent
        )
    except DeepwellError:
        return False


def agrees_when_full(tab: LiveTab, form: Form, form_page: Response) -> bool:
    """Set every control in a tab that sends nothing, and compare the request that it would send."""
    try:
        return _rehearse(tab, form, form_page)
    except DeepwellError:
        return False


def _rehearse(tab: LiveTab, known: Form, form_page: Response) -> bool:
    session = tab.network.session
    network = NetworkLog(session, offline=True, known=tab.network.known)
    with session.web.browser.live(network) as stage:
        stage.go(form_page.url, form_page)
        form = find_again(stage, known)
        if not form or form.controls != known.controls:
            return False
        filler = Filler(stage, form)
        stage.act(_NO_VALIDATION)
        network.log.clear()
        settings = _sample(form)
        for control_id, setting in list(settings.items()):
            if filler.put(control_id, setting) == "disabled":
                del settings[control_id]
        stage.settle()
        after = find_again(stage, form)
        if network.log or not after or _options(after) != _options(form):
            return False
        filler.form = after
        filler.submit()
        held = [each.request for each in network.log if each.navigation]
        return bool(held) and sends_the_same(form, form_page, settings, held[0])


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


def _sample(form: Form) -> Settings:
    settings: Settings = {
        c.id: _SAMPLES.get(c.type, "1") for c in form.controls if c.type in _TYPED
    }
    for choices in _choice_lists(form):
        choice = next((each for each in choices if each.value and not each.selected), choices[0])
        is_box = form.control(choice.control_id).type in ("radio", "checkbox")
        settings[choice.control_id] = True if is_box else (choice,)
    return settings
