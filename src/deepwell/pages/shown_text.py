"""The text of a value as a reader sees it: without hidden parts, and whole where it is cut."""

from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import islice

from deepwell.language import markup
from deepwell.language.regex import regex
from deepwell.pages.hidden import (
    hiding_classes,
    is_collapsed,
    is_for_screen_readers,
    is_unseen,
    is_unseen_without_browser,
)
from deepwell.pages.text import (
    BLOCK_TAGS,
    CSS_MARK,
    UNSEEN_TAGS,
    collapse_whitespace,
    joined_text,
    text_of,
)
from deepwell.pages.tree import Document, Element, Node

_CELL_TAGS = frozenset({"td", "th", "dd"})
_CELL_ROLES = ("cell", "gridcell", "rowheader")
_ELLIPSIS = regex(r"\s*(?:…|\.\.\.)\s*")
# What may follow the place where a text is cut: a "more" control.
_CUT_END = regex(r"(…|\.\.\.)\W{0,3}(\w+ ?){0,2}\W{0,3}$")
# The brackets and bars around links that were left out.
_LEFT_BY_LINKS = regex(r" ?[(\[][ |,/·•–-]{0,12}[)\]]|[\s|,·•–-]{1,24}$")
_TOOLTIPS = ("title", "data-original-title", "data-bs-original-title", "aria-label")
_TITLED = ", ".join(f"[{name}]" for name in _TOOLTIPS)
_NOT_INLINE_TAGS = BLOCK_TAGS | UNSEEN_TAGS | {"select"}
_MAYBE_NOT_INLINE = ",".join([f"[class],[style],[hidden],[{CSS_MARK}]", *sorted(_NOT_INLINE_TAGS)])
_NO_VALUE_TYPES = ("hidden", "submit", "button", "reset", "password", "radio", "file")


def is_cell(element: Element) -> bool:
    """Return whether an element is a cell of a table, a grid or a description list."""
    return element.tag in _CELL_TAGS or element.attr("role") in _CELL_ROLES


def may_be_cut(text: str) -> bool:
    return "…" in text or "..." in text


class ShownText:
    """Reads values from one document.

    Only parts *within* what is read are left out, so that a row in a collapsed panel has values.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._omitted: frozenset[Element] = frozenset()

    def without(self, elements: Iterable[Element]) -> "ShownText":
        """Return a reader of the same document that leaves these elements out too."""
        reader = copy(self)
        reader._hiding_classes, reader._omitted = self._hiding_classes, frozenset(elements)
        return reader

    @cached_property
    def _hiding_classes(self) -> frozenset[str]:
        return hiding_classes(self._document)

    def is_unseen(self, element: Element) -> bool:
        return element in self._omitted or is_unseen(element, self._hiding_classes)

    def is_hidden_by_linked_style(self, element: Element) -> bool:
        """Return whether only a browser's snapshot shows that an element is unseen."""
        classes = self._hiding_classes
        return is_unseen(element, classes) and not is_unseen_without_browser(element, classes)

    def in_sight(self, element: Element) -> str:
        """Return just the text that is drawn in an element, with no label in its place."""
        return self._joined(element.children, False)

    def plain_texts(self, elements: Sequence[Element]) -> list[str]:
        """Return each element's text, or "" if a part of it is hidden or starts a line.

        Most have no such part, and the parser joins their text much faster than `of` does.
        """
        return [
            ""
            if (parts := one.select(_MAYBE_NOT_INLINE)) and not all(map(self._is_inline, parts))
            else " ".join(one.text.split())
            for one in elements
        ]

    def _is_inline(self, element: Element) -> bool:
        return element.tag not in _NOT_INLINE_TAGS and not self.is_unseen(element)

    def of(self, element: Element, *, line_breaks: bool = False) -> str:
        """Return an element's value. A cell with no text gives its icon's label or box's value."""
        if element.tag in UNSEEN_TAGS:
            return ""
        text = self._joined(element.children, line_breaks)
        if may_be_cut(text):
            return self._uncut(element, text)
        if text or not is_cell(element):
            return text or text_of(element)
        return self._label(element)

    def of_run(self, nodes: Sequence[Node], *, line_breaks: bool = False) -> str:
        """Return the text of consecutive nodes."""
        return self._joined(nodes, line_breaks) or joined_text(nodes)

    def _joined(self, nodes: Sequence[Node], line_breaks: bool) -> str:
        text = joined_text(nodes, self._shown_children, line_breaks=line_breaks)
        return _LEFT_BY_LINKS.sub("", text) if self._omits_link_in(nodes) else text

    def _omits_link_in(self, nodes: Sequence[Node]) -> bool:
        elements = (node for node in nodes if isinstance(node, Element)) if self._omitted else ()
        links = (link for one in elements for link in (one, *one.select("a")) if link.tag == "a")
        return not self._omitted.isdisjoint(links)

    def _shown_children(self, element: Element) -> Sequence[Node] | None:
        if element in self._omitted or (element.attrs and self.is_unseen(element)):
            return None
        return _chosen_options(element) if element.tag == "select" else element.children

    def _with_rest(self, element: Element, text: str) -> str:
        """Return a cut text with the collapsed words that a "more" control would show."""

        def children_of(one: Element) -> Sequence[Node] | None:
            shown = self._shown_children(one)
            if shown is not None or not is_collapsed(one) or self._is_omitted_control(one):
                return shown
            # A sort key stands before the value, or has no words.
            hidden = text_of(one)
            is_first = text_of(element).startswith(hidden) and not hidden.startswith(text[:8])
            return one.children if any(map(str.isalpha, hidden)) and not is_first else None

        return joined_text(element.children, children_of)

    def _is_omitted_control(self, element: Element) -> bool:
        controls = "a, button, form"
        if element not in self._omitted:
            return False
        return element.matches(controls) or element.select_one(controls) is not None

    def _uncut(self, element: Element, text: str) -> str:
        """Return the text with each cut part replaced by its tooltip, or with its hidden rest."""
        around = (one for one in islice(element.ancestors, 2) if isinstance(one, Element))
        whole = text
        for one in (*element.select(_TITLED), element, *around):
            for title in filter(None, map(one.attr, _TOOLTIPS)):
                title = collapse_whitespace(title)
                for part in self._joined(one.children, False), text:
                    if _abbreviates(part, title):
                        whole = whole.replace(part, title)
        if whole == text and _CUT_END.search(text[-40:]):
            longer = self._with_rest(element, text)
            return longer if len(longer) > len(text) else text
        return whole

    def _label(self, cell: Element) -> str:
        labels: list[str] = []
        pending = [one for one in cell.children[::-1] if isinstance(one, Element)]
        while pending:
            one = pending.pop()
            if one.tag in UNSEEN_TAGS or self._is_omitted_control(one):
                continue
            if label := _own_label(one, is_unseen=self.is_unseen(one)):
                labels.append(collapse_whitespace(label))
            elif not self.is_unseen(one):
                pending += [child for child in one.children[::-1] if isinstance(child, Element)]
        return " ".join(dict.fromkeys(labels))


def _chosen_options(menu: Element) -> list[Element]:
    return menu.select("option[selected]") or menu.select("option")[:1]


def _abbreviates(part: str, whole: str) -> bool:
    """Return whether `part` is `whole` with an ellipsis in place of some of it."""
    start, *rest = _ELLIPSIS.split(part)
    fits = len(rest) == 1 and whole.startswith(start) and whole.endswith(rest[0])
    return fits and 0 < len(start + rest[0]) < len(whole)


def _own_label(element: Element, *, is_unseen: bool) -> str:
    """Return what an element that shows no text stands for, if it says so itself."""
    tooltip = next(filter(None, map(element.attr, ("alt", *_TOOLTIPS))), "")
    if is_unseen:
        if markup.ICON_FONT.search(element.attr("class") or ""):
            return tooltip or text_of(element)
        # A hidden block is a collapsed panel; a hidden word is a sort key.
        is_text = is_for_screen_readers(element) or element.tag in BLOCK_TAGS
        return text_of(element) if is_text else ""
    if element.tag == "input":
        kind = (element.attr("type") or "").lower()
        if kind == "checkbox":
            is_fixed = element.attr("disabled") is not None
            return ("No" if element.attr("checked") is None else "Yes") * is_fixed
        return "" if kind in _NO_VALUE_TYPES else tooltip if kind == "image" else _value(element)
    if element.tag == "svg" and (title := element.select_one("title")):
        return tooltip or title.text
    return "" if element.select_one("img[alt]:not([alt=''])") else tooltip


def _value(box: Element) -> str:
    return box.attr("value") or ""
