"""Finds the links and buttons that may give a list as a file. Words rank them; replies decide."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from deepwell.fetching.messages import Request
from deepwell.language import actions, documents, paging
from deepwell.language.matching import split_identifiers
from deepwell.pages.tree import Element, Node
from deepwell.pages.urls import address_parts, same_site
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable, clickables
from deepwell.sites.routes.paging.next_request import postback_request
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
_OTHER_ACTS = (*VERBS, actions.SENDS, actions.EMAIL, documents.OTHER_USE)


@dataclass(frozen=True)
class ExportControl:
    """A control that may give the list as a CSV file or a workbook."""

    element: Element
    label: str
    request: Request | None
    """None if a script makes it."""
    rank: tuple[bool, ...]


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
    element, page_url = control.element, control.view.page.url
    form = next((form for form in forms if element in form.controls), None)
    if type_of(element) not in ("submit", "image"):
        form = None
    said, named = f"{control.label} {control.hint}", _names(control, form)
    choice, chosen = _format_choice(form) if form else ({}, "")
    is_export = documents.EXPORT.search(said, named)
    is_download = documents.DOWNLOAD.search(said, named) or element.attr("download") is not None
    # A search form may have a menu of formats, and so may a small form beside the list.
    is_chosen = bool(chosen and form and (is_export or is_download or _is_small(form)))
    has_format = documents.DATA_FORMAT.search(said, named) or is_chosen
    if not has_format and (
        documents.OTHER_FORMAT.search(said, named) or not (is_export or is_download)
    ):
        return None
    if not _is_safe(control, form, f"{said} {chosen}"):
        return None
    if form and not element.attr("onclick"):
        request: Request | None = form_request(form, choice, element)
    elif control.url:
        request = Request(control.url.partition("#")[0])
    else:
        request = postback_request(element, control.view)
    if request and not is_safe_request(request, element, page_url):
        return None
    is_of_page = bool(paging.NAMED_PAGE.search(said) or actions.BULK.search(said))
    is_csv = "csv" in f"{said} {named} {chosen}".casefold()
    keeps_query = bool(request and urlsplit(request.url).query)
    rank = has_format, not is_of_page, bool(request), is_csv, keeps_query, is_export
    return ExportControl(element, control.label or control.hint, request, rank)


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
    if form and any(type_of(each) in _NOT_IN_AN_EXPORT_FORM for each in form.controls):
        return False
    if form and form.element.matches("[onsubmit*='confirm('], [data-confirm]"):
        return False
    sent = [element.attr("name"), element.attr("value")] if form else []
    if form:
        commands = (c for c in form.controls if _is_command_field(c))
        sent += [each.attr("value") for each in commands]
    texts = said, split_identifiers(*filter(None, sent)).replace("submit", "")
    return not any(words.search(*texts) for words in _OTHER_ACTS)


def _is_command_field(control: Element) -> bool:
    name = (control.attr("name") or "").strip("_@")
    is_command = actions.COMMAND_PARAMETER.fullmatch(name) or name == "method"
    return is_command and type_of(control) == "hidden"
