"""A `<form>` outside the browser: its controls, and the entries that it would send.

Follows "constructing the entry list" in the HTML standard, section 4.10.21.4.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from deepwell.pages.page import Page
from deepwell.pages.text import collapse_whitespace
from deepwell.pages.tree import Comment, Element, parse

Changes = Mapping[Element, str | bool | tuple[str, ...]]
"""New text, checkedness or selected values, by control."""

_CONTROLS = ("input", "select", "textarea", "button")
_BUTTONS = ("submit", "image", "button", "reset")
_END_MARK = "end of form"


@dataclass(frozen=True)
class HtmlForm:
    """A form element and the controls that it owns."""

    page: Page
    element: Element
    controls: list[Element]

    def named(self, name: str) -> list[Element]:
        return [control for control in self.controls if control.attr("name") == name]

    def entries(
        self, changes: Changes, submitter: Element | None
    ) -> Iterator[tuple[str, str, str]]:
        """Yield each (name, value, control type), in tree order."""
        radios = {
            control.attr("name"): control
            for pool in (
                [c for c in self.controls if c.attr("checked") is not None],
                [c for c, state in changes.items() if state is True],
            )
            for control in pool
            if type_of(control) == "radio"
        }
        for control in self.controls:
            name, kind = control.attr("name") or "", type_of(control)
            if is_disabled(control) or (kind in _BUTTONS and control != submitter):
                continue
            if kind == "image":
                yield from ((f"{name}.{axis}" if name else axis, "0", kind) for axis in "xy")
            elif name and (kind != "radio" or radios.get(name) == control):
                yield from ((name, value, kind) for value in _values(control, changes.get(control)))
                if direction := control.attr("dirname"):
                    yield direction, "ltr", kind


def type_of(control: Element) -> str:
    if control.tag == "select":
        return "select" if control.attr("multiple") is None else "select-multiple"
    if control.tag == "textarea":
        return "textarea"
    return (control.attr("type") or ("submit" if control.tag == "button" else "text")).lower()


def is_disabled(control: Element) -> bool:
    return control.matches(":disabled")


def option_value(option: Element) -> str:
    value = option.attr("value")
    return " ".join(re.findall(r"[^\t\n\f\r ]+", option.text)) if value is None else value


def option_label(option: Element) -> str:
    return collapse_whitespace(option.attr("label") or option.text)


def selected_options(select: Element) -> list[Element]:
    options = list(select.iter_elements("option"))
    chosen = [option for option in options if option.attr("selected") is not None]
    if select.attr("multiple") is not None:
        return chosen
    if chosen or (select.attr("size") or "1").strip() not in ("0", "1"):
        return chosen[-1:]
    return [option for option in options if not is_disabled(option)][:1]


def _values(control: Element, change: str | bool | tuple[str, ...] | None) -> list[str]:
    kind, value = type_of(control), control.attr("value")
    if control.tag == "select":
        options = selected_options(control)
        if isinstance(change, tuple):
            offered = {option_value(o): o for o in control.iter_elements("option")}
            options = [option for value, option in offered.items() if value in change]
        return [option_value(option) for option in options if not is_disabled(option)]
    if kind in ("radio", "checkbox"):
        checked = kind == "radio" or (
            control.attr("checked") is not None if change is None else change
        )
        return ["on" if value is None else value] if checked else []
    if isinstance(change, str):
        value = change
    elif kind == "textarea":
        value = control.text
    elif kind == "file":
        value = ""
    elif kind == "submit" and value is None and control.tag == "input":
        value = "Submit"
    keeps_lines = kind in ("textarea", "hidden", "submit")
    return [value or "" if keeps_lines else re.sub(r"[\r\n]", "", value or "")]


def forms_of(page: Page) -> list[HtmlForm]:
    document = page.document
    forms = {form: HtmlForm(page, form, []) for form in document.iter_elements("form")}
    controls = list(document.iter_elements(_CONTROLS))
    owners = [control.closest("form") for control in controls]
    if forms and None in owners:
        pointed = _parser_owners(page, list(forms))
        if len(pointed) == len(owners):
            owners = [owner or pointer for owner, pointer in zip(owners, pointed, strict=True)]
    by_id = {form.attr("id"): form for form in reversed(forms)}
    for control, owner in zip(controls, owners, strict=True):
        if (wanted := control.attr("form")) is not None:
            owner = by_id.get(wanted)
        if owner:
            forms[owner].controls.append(control)
    return list(forms.values())


def _parser_owners(page: Page, forms: list[Element]) -> list[Element | None]:
    """Return each control's form by the parser's form element pointer.

    In `<table><form><tr>` the form is left empty, yet owns all controls up to `</form>`. The tree
    does not show that tag, so a second parse marks it with a comment.
    """
    body, comment = page.body, f"<!--{_END_MARK}--></form"
    if isinstance(body, str):
        marked = parse(re.sub(r"(?i)</form", comment, body), scripting=page.scripted)
    else:
        marked = parse(
            re.sub(rb"(?i)</form", comment.encode(), body), charset=page.document.encoding
        )
    remaining, pointer = iter(forms), None
    owners: list[Element | None] = []
    landmarks = marked.xpath(f"//form|//{'|//'.join(_CONTROLS)}|//comment()[.='{_END_MARK}']")
    for node in landmarks if isinstance(landmarks, list) else ():
        if isinstance(node, Comment):
            pointer = None
        elif isinstance(node, Element) and node.tag == "form":
            pointer = next(remaining, None)
        else:
            owners.append(pointer)
    return owners
