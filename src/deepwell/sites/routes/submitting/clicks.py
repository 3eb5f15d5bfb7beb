"""Finds and presses what the user's `--click` texts name."""

from collections.abc import Sequence

from deepwell.language import steps
from deepwell.language.matching import match_key
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.window import Window

BUTTONS = "button, input[type=submit i], input[type=button i], input[type=image i], [role=button]"
DIALOGS = "dialog, [role=dialog], [role=alertdialog], [aria-modal=true], div[class*=modal i]"
_CLICKABLE = f"{BUTTONS}, input, label, a, summary, [role=tab], [role=checkbox], [onclick]"
_FIELDS = (
    "select, input:not([type]), input[type=text i], input[type=search i], input[type=number i], "
    "input[type=date i], input[type=email i], input[type=password i]"
)


def click_before_form(texts: Sequence[str], window: Window) -> None:
    """Make each click that the page has. Terms may be shown only once, or only after the search."""
    has_skipped = False
    for text in texts:
        element = clickable(window.view, text)
        # The "Continue" of terms that are not shown is not that of the search form.
        may_be_other = has_skipped and steps.leads_on(text)
        if element and not (may_be_other and element in buttons_of_fields(window.view)):
            window.click(element)
        else:
            has_skipped = True


def label_of(element: Element) -> str:
    """Return the text by which `--click` names an element."""
    image = element.select_one("img[alt]") or element
    names = (element.attr("aria-label"), image.attr("alt"), *map(element.attr, ("value", "name")))
    return text_of(element) or next(filter(None, names), "")


def clickable(view: VisiblePage, text: str) -> Element | None:
    """Return the first element in view with this text, or else the only one that contains it."""
    shown = [element for element in view.page.document.select(_CLICKABLE) if view.shows(element)]
    labels = [match_key(label_of(element)) for element in shown]
    exact = [e for e, label in zip(shown, labels, strict=True) if label == match_key(text)]
    within = [
        e for e, label in zip(shown, labels, strict=True) if f" {match_key(text)} " in f" {label} "
    ]
    if exact:
        return exact[0]
    return within[0] if len(within) == 1 else None


def buttons_of_fields(view: VisiblePage) -> set[Element]:
    """Return each button that is the first after a box or a menu, and so may send it."""
    found, field = set(), None
    holders = f"form, header, nav, {DIALOGS}"
    for element in filter(view.shows, view.page.document.select(f"{_FIELDS}, {BUTTONS}")):
        if element.matches(_FIELDS):
            field = element
        elif field and not steps.GOES_BACK.fullmatch(label_of(element)):
            if field.closest(holders) == element.closest(holders):
                found.add(element)
            field = None
    return found
