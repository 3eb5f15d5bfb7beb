"""Finds the links and buttons that may give a list as a file. Words rank them; replies decide."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from deepwell.errors import SiteError
from deepwell.fetching.messages import Request
from deepwell.language import actions, documents, paging
from deepwell.language.matching import split_identifiers
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import address_parts, same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.model import ResultPage
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.paging.next_request import postback_request
from deepwell.sites.routes.reading.list_reader import capture_of
from deepwell.sites.routes.safety import VERBS, may_be_command
from deepwell.sites.routes.submitting.form_request import form_request
from deepwell.sites.routes.submitting.html_form import (
    Changes,
    HtmlForm,
    forms_of,
    option_label,
    option_value,
    type_of,
)

_ALTERNATES = "link[rel~=alternate i][href]"
_NOT_IN_AN_EXPORT_FORM = ("password", "file", "email")
_SMALL_FORM_CONTROLS = 3
_MOST_CONTROLS_TRIED = 4
_OTHER_ACTS = (*VERBS, actions.SENDS, actions.EMAIL, documents.OTHER_USE)


@dataclass(frozen=True)
class ExportControl:
    """A control that may give the list as a CSV file or a workbook."""

    element: Element
    label: str
    request: Request | None
    """None if a script makes it."""
    rank: tuple[bool, ...]
    """The signs that it gives the whole list, the strongest first."""


def exports_of(page: ResultPage) -> list[ExportControl]:
    """Return the controls of a result page that are worth trying, the likeliest first."""
    capture = capture_of(page)
    listed = capture.reader.records(capture.drawn) if capture.drawn else capture.listed
    return export_controls(listed.view, set(listed.nodes))[:_MOST_CONTROLS_TRIED]


def export_controls(view: VisiblePage, records: Collection[Node]) -> list[ExportControl]:
    """Return the safe controls that speak of a file, the likeliest first. They may be hidden."""
    alternates = (
        Clickable(link, link.attr("title") or "", view)
        for link in view.page.document.select(_ALTERNATES)
    )
    forms = forms_of(view.page)
    found = (_export_control(each, forms) for each in (*clickables(view, records), *alternates))
    ranked = sorted(filter(None, found), key=lambda control: control.rank, reverse=True)
    distinct: dict[object, ExportControl] = {}
    for control in ranked:
        distinct.setdefault(control.request or control.label, control)
    return list(distinct.values())


def is_safe_request(request: Request, element: Element, page_url: str | None) -> bool:
    """Return whether a control's request stays on the site, and has no verb in its address."""
    is_own = same_site(request.url, page_url or "")
    return is_own and not may_be_command(element, request.url, page_url)


def _export_control(control: Clickable, forms: list[HtmlForm]) -> ExportControl | None:
    element = control.element
    submits = type_of(element) in ("submit", "image")
    form = next((form for form in forms if submits and element in form.controls), None)
    said = f"{control.label} {control.hint}"
    words = f"{said} {_names(control, form)}"
    is_export = documents.EXPORT.search(words)
    gives_file = is_export or documents.DOWNLOAD.search(words) or "download" in element.attrs
    # A large form's menu of formats is for its export button, and not for all of its buttons.
    choice, chosen = _format_choice(form) if form and (gives_file or _is_small(form)) else ({}, "")
    has_format = documents.DATA_FORMAT.search(words, chosen)
    if not has_format and (not gives_file or documents.OTHER_FORMAT.search(words)):
        return None
    if not _is_safe(control, form, f"{said} {chosen}"):
        return None
    request = _request_of(control, form, choice)
    if request and not is_safe_request(request, element, control.view.page.url):
        return None
    is_partial = bool(paging.NAMED_PAGE.search(said) or actions.BULK.search(said))
    is_csv = "csv" in f"{words} {chosen}".casefold()
    keeps_query = bool(request and urlsplit(request.url).query)
    rank = has_format, not is_partial, bool(request), is_csv, keeps_query, is_export
    return ExportControl(element, control.label or control.hint, request, rank)


def _request_of(control: Clickable, form: HtmlForm | None, choice: Changes) -> Request | None:
    """Return the request that a control makes, or None if that takes a script."""
    if control.url:
        return Request(control.url.partition("#")[0])
    with suppress(SiteError):  # The form's action may be a script too.
        if form and not control.element.attr("onclick"):
            return form_request(form, choice, control.element)
        return postback_request(control.element, control.view)
    return None


def _names(control: Clickable, form: HtmlForm | None) -> str:
    """Return the words in a control's markup, and those of its address that the page's lacks."""
    element = control.element
    own = [element.attr(name) for name in ("value", "type", "download", "onclick", "formaction")]
    if form and _is_small(form):
        own += [form.element.attr("action"), *(each.attr("value") for each in _hidden(form))]
    address = address_parts(control.url or "") - address_parts(control.view.page.url or "")
    return split_identifiers(control.names, *filter(None, own), *sorted(address))


def _hidden(form: HtmlForm) -> Iterator[Element]:
    return (control for control in form.controls if type_of(control) == "hidden")


def _is_small(form: HtmlForm) -> bool:
    """Return whether a form has no box, and only a few controls to choose with."""
    shown = [control for control in form.controls if type_of(control) != "hidden"]
    names = {control.attr("name") for control in shown}
    has_box = any(type_of(control) in ("text", "search", "textarea") for control in shown)
    return len(names) <= _SMALL_FORM_CONTROLS and not has_box


def _format_choice(form: HtmlForm) -> tuple[Changes, str]:
    """Return the change that picks CSV or else a workbook in a form, and that option's words."""
    found: list[tuple[Changes, str]] = []
    for control in form.controls:
        if type_of(control) == "radio":
            found.append(({control: True}, control.attr("value") or ""))
        elif type_of(control) == "select":
            for option in control.iter_elements("option"):
                value = option_value(option)
                found.append(({control: (value,)}, f"{option_label(option)} {value}"))
    formats = [each for each in found if documents.DATA_FORMAT.search(each[1])]
    return max(formats, key=lambda each: "csv" in each[1].casefold(), default=({}, ""))


def _is_safe(control: Clickable, form: HtmlForm | None, said: str) -> bool:
    """Return whether nothing suggests that a control does more than to give a file."""
    element = control.element
    if control.is_disabled or not control.is_safe:
        return False
    if may_be_command(element, control.url or "", control.view.page.url):
        return False
    if form and _asks_for_more(form):
        return False
    sent = split_identifiers(*_commands(form, element)).replace("submit", "") if form else ""
    return not any(words.search(said, sent) for words in _OTHER_ACTS)


def _asks_for_more(form: HtmlForm) -> bool:
    """Return whether a form takes a file, a password or an address, or has to be confirmed."""
    takes_more = any(type_of(control) in _NOT_IN_AN_EXPORT_FORM for control in form.controls)
    return takes_more or form.element.matches("[onsubmit*='confirm('], [data-confirm]")


def _commands(form: HtmlForm, button: Element) -> list[str]:
    """Return what a form tells the site to do, by its button or a field such as `action`."""
    commands = [button.attr("name") or "", button.attr("value") or ""]
    for name, value, _ in form.entries(_format_choice(form)[0], button):
        if actions.COMMAND_PARAMETER.fullmatch(name) or name == "_method":
            commands.append(value)
    return commands
