"""Builds the HTTP request that a paging control would make."""

from deepwell.fetching.messages import Request
from deepwell.language.regex import regex
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.next_step import NextPage
from deepwell.sites.routes.submitting.form_request import form_request
from deepwell.sites.routes.submitting.html_form import HtmlForm, forms_of, option_value, type_of

_POSTBACK = regex(r"javascript:\s*__doPostBack\('([^']*)',\s*'([^']*)'\);?")


def next_request(step: NextPage, view: VisiblePage) -> Request | None:
    """Return the request that a paging control makes, or None if a script has a part in it."""
    element = step.element
    if step.appends and view.has_scripts:
        return None
    if step.url:
        return Request(step.url.partition("#")[0])
    if step.typed:
        return _box_request(step, view)
    if element.tag == "option":
        return _menu_request(element, view)
    return postback_request(element, view)


def postback_request(element: Element, view: VisiblePage) -> Request | None:
    """Return the request of a submit button or an ASP.NET postback link, or None for any other."""
    postback = _POSTBACK.fullmatch((element.attr("href") or "").strip())
    submits = element.tag in ("button", "input") and type_of(element) in ("submit", "image")
    if element.attr("onclick") or not (postback or submits):
        return None
    for form in forms_of(view.page):
        if postback and (changes := _postback_fields(form, *postback.groups())):
            return form_request(form, changes, None)
        if submits and element in form.controls:
            return form_request(form, {}, element)
    return None


def _box_request(step: NextPage, view: VisiblePage) -> Request | None:
    """Return the request of a box for a page's number, unless a script handles it."""
    box, button = step.element, step.button
    handlers = (name for each in (box, button) if each for name in each.attrs)
    is_submit = button is None or type_of(button) in ("submit", "image")
    if not is_submit or not box.attr("name") or any(name.startswith("on") for name in handlers):
        return None
    form = next((form for form in forms_of(view.page) if box in form.controls), None)
    return form_request(form, {box: step.typed or ""}, button) if form else None


def _menu_request(option: Element, view: VisiblePage) -> Request | None:
    """Return the request of a select of pages with its own button, in a form of nothing else."""
    menu = option.closest("select")
    for form in forms_of(view.page):
        shown = [control for control in form.controls if type_of(control) != "hidden"]
        if (
            not menu
            or len(shown) != 2
            or shown[0] != menu
            or type_of(button := shown[1]) != "submit"
        ):
            continue
        if Clickable(button, button.text or button.attr("value") or "", view).is_safe:
            return form_request(form, {menu: (option_value(option),)}, button)
    return None


def _postback_fields(form: HtmlForm, target: str, argument: str) -> dict[Element, str]:
    """Return the two hidden fields that ASP.NET's `__doPostBack` sets before it submits."""
    fields = [*form.named("__EVENTTARGET"), *form.named("__EVENTARGUMENT")]
    return dict(zip(fields, (target, argument), strict=True)) if len(fields) == 2 else {}
