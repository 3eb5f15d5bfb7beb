"""Recognises terms that must be accepted, and names the clicks that would accept them."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

from deepwell.errors import QueryRejectedError, SiteError
from deepwell.language import actions, steps
from deepwell.language.matching import match_key
from deepwell.pages.text import joined_text, text_of
from deepwell.pages.tree import Element, Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.routes.submitting.clicks import (
    BUTTONS,
    DIALOGS,
    buttons_of_fields,
    clickable,
    label_of,
)
from deepwell.sites.routes.window import Window

_BOXES = "input[type=checkbox i], input[type=radio i], [role=checkbox]"
_PAGE_FRAME = "nav, body > header, body > footer"
# What is fixed over the middle of the window, unless the search itself is in there.
_TEXT_OF_TOP_LAYER = """(() => {
  let layer = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
  while (layer && getComputedStyle(layer).position !== "fixed") layer = layer.parentElement;
  if (!layer || layer.querySelector("select, input:read-write")) return "";
  return [layer.innerText, ...[...layer.querySelectorAll("input")].map((it) => it.value)].join(" ");
})()"""
_MOST_WORDS_OF_A_BUTTON = 15
_SHORTEST_SENTENCE = 30


@dataclass(frozen=True)
class Gate:
    """The boxes and the button by which a page has its visitor accept something."""

    view: VisiblePage
    controls: Sequence[Element]
    """In the order of clicking. A box is clicked by its label."""

    @property
    def texts(self) -> list[str]:
        return [" ".join(label_of(control).split()) for control in self.controls]

    @cached_property
    def names_terms(self) -> bool:
        """Return whether its words say "terms" or the like, and are no notice about cookies."""
        if steps.TERMS.search(*self.texts, *self._headings):
            return not steps.COOKIES.search(*self.texts, *self._headings)
        return steps.TERMS.search(self._prose(self._notice)) and not self.mentions_cookies

    @property
    def is_certain(self) -> bool:
        """Return whether its words, and not only its controls, show that something is accepted."""
        if self.agrees:
            return self.names_terms or not self.mentions_cookies
        return (len(self.controls) > 1 or _only_proceeds(self.texts[-1])) and self.names_terms

    @property
    def agrees(self) -> bool:
        return steps.AGREES.search(*self.texts)

    @property
    def mentions_cookies(self) -> bool:
        return steps.COOKIES.search(text_of(self.controls[0].closest(DIALOGS) or self._notice))

    def covers_page(self, window: Window) -> bool:
        """Return whether it lies over the page, and is no question about privacy."""
        if not self.is_certain:
            return False
        dialog = self.controls[-1].closest(DIALOGS)
        text = text_of(dialog) if dialog else window.tab.evaluate(_TEXT_OF_TOP_LAYER)
        is_inside = bool(dialog) or match_key(self.texts[-1]) in match_key(text)
        return is_inside and (self.names_terms or not steps.PRIVACY.search(text))

    def error(self, given: Sequence[str]) -> SiteError:
        """Return the error that names the clicks to pass, after any `given` for earlier pages."""
        are_given_in_part = set(map(match_key, given)) < set(map(match_key, self.texts))
        clicks = self.texts if are_given_in_part else [*given, *self.texts]
        options = " ".join(f"--click {shlex.quote(text)}" for text in clicks)
        asks = "asks" if self.is_certain else "seems to ask"
        return SiteError(
            f"{self.view.page.url} {asks} you to accept terms, which deepwell never does unasked. "
            f"Read them, and if you agree, run the query with: {options}"
        )

    @cached_property
    def _notice(self) -> Element:
        """The nearest element around its controls that has a sentence of its own."""
        holders = [node for node in self.controls[0].ancestors if isinstance(node, Element)]
        worded = (holder for holder in holders if len(self._prose(holder)) >= _SHORTEST_SENTENCE)
        return next(worded, holders[-1])

    @cached_property
    def _headings(self) -> list[str]:
        holder = self.controls[0].closest(DIALOGS) or self._notice
        headings = holder.select("h1, h2, h3, h4, h5, legend")
        return [text_of(heading) for heading in headings if self.view.shows(heading)]

    def _prose(self, holder: Element) -> str:
        """Return an element's text without its links and controls, since any footer has "Terms"."""

        def children(element: Element) -> Sequence[Node] | None:
            is_aside = element.matches("a, button, label, select, nav, footer")
            return None if is_aside or element in self.view.hidden else element.children

        return joined_text(holder.children, children)


def find_gate(view: VisiblePage, before: VisiblePage | None = None) -> Gate | None:
    """Return the likeliest terms on a page, apart from any that the page `before` had too."""
    known = [gate.texts for gate in _gates(before)] if before else []
    gates = [gate for gate in _gates(view) if all(gate.texts) and gate.texts not in known]
    return max(gates, key=lambda gate: (gate.is_certain, not gate.mentions_cookies), default=None)


def covering_gate(window: Window) -> Gate | None:
    """Return the terms that lie over the window's page, or None."""
    gate = find_gate(window.view)
    return gate if gate and gate.covers_page(window) else None


def speaks_of_terms(*texts: str) -> bool:
    return steps.TERMS.search(*texts) or steps.AGREES.search(*texts)


@contextmanager
def leaving_terms_alone(window: Window, clicks: Sequence[str]) -> Iterator[None]:
    """Let a form be worked beneath a dialog of terms. If that fails, the error names the terms."""
    if not (gate := covering_gate(window)):
        yield
        return
    # A dialog may hold the focus, so that a key meant for the form would press its button.
    for control in gate.controls:
        window.block_events(control)
    try:
        yield
    except SiteError as error:
        if isinstance(error, QueryRejectedError) and not speaks_of_terms(str(error)):
            raise
        raise gate.error(clicks) from error


def accept_as_asked(clicks: Sequence[str], window: Window, before: VisiblePage | None) -> bool:
    """Accept terms that have come after a search, if `clicks` name each of their controls."""
    gate = find_gate(window.view, before) if clicks else None
    if not gate:
        return False
    named = {clickable(window.view, text) for text in clicks}
    if not all(clickable(window.view, text) in named - {None} for text in gate.texts):
        return False
    # "Continue" alone may as well lead to an order.
    if not gate.is_certain and len(gate.controls) == 1:
        return False
    for text in gate.texts:
        if element := clickable(window.view, text):
            window.click(element)
    return True


def _gates(view: VisiblePage) -> Iterator[Gate]:
    """Yield one for each button that may accept something, with the boxes that it needs."""
    document = view.page.document
    labels = {label.attr("for"): label for label in document.select("label[for]")}
    sending = buttons_of_fields(view)
    boxes: list[Element] = []
    for element in document.select(f"{_BOXES}, {BUTTONS}, a"):
        if element.closest(_PAGE_FRAME) or element.matches("label a"):
            continue
        if element.matches(_BOXES):
            label = labels.get(element.attr("id")) or element.closest("label")
            target = label if label and text_of(label) else element
            if view.shows(target) and _must_be_ticked(element, label_of(target)):
                boxes.append(target)
        elif view.shows(element) and _may_accept(element):
            gate = Gate(view, [*(box for box in boxes if _are_together(box, element)), element])
            if element not in sending and _is_more_than_a_button(gate):
                yield gate
            if element.tag != "a":
                boxes = []


def _must_be_ticked(box: Element, label: str) -> bool:
    """Return False for a box that is ticked, declines, or offers a newsletter."""
    if box.matches("[checked], [aria-checked=true]"):
        return False
    if box.matches("[type=radio i]"):
        return steps.AGREES.search(label) and not steps.DECLINES.search(label)
    return box.matches("[required]") or not actions.SIGNUP.search(label)


def _may_accept(button: Element) -> bool:
    """Return whether a button or link neither declines, nor does more than accept and lead on."""
    label = label_of(button)
    if len(label.split()) > _MOST_WORDS_OF_A_BUTTON or _declines(label):
        return False
    if steps.AGREES.search(label) or actions.CONFIRMS.fullmatch(label):
        return True
    if button.tag == "a" and not _only_proceeds(label):
        return False
    return not (actions.may_act(label) or actions.NON_SUBMIT.search(label))


def _only_proceeds(label: str) -> bool:
    return steps.leads_on(label) or steps.CHOOSES.fullmatch(label) or steps.SUBMITS.fullmatch(label)


def _declines(label: str) -> bool:
    return steps.DECLINES.search(label) or steps.GOES_BACK.match(label)


def _is_more_than_a_button(gate: Gate) -> bool:
    """Return whether the controls are more than a button that any page may have."""
    *boxes, button = gate.controls
    if boxes or gate.agrees:
        return True
    return (button.tag != "a" and button.closest("form") is not None) or gate.names_terms


def _are_together(box: Element, button: Element) -> bool:
    """Return whether both are in a dialog or neither is, and the box is in no other form."""
    is_in_other_form = box.closest("form") not in (None, button.closest("form"))
    return not is_in_other_form and bool(box.closest(DIALOGS)) == bool(button.closest(DIALOGS))
