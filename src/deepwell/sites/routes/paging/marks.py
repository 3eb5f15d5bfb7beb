"""Reads which of a row of tabs or letters is open."""

from collections.abc import Sequence

from deepwell.language import forms, paging
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element
from deepwell.sites.routes.paging.clickables import Clickable
from deepwell.sites.routes.paging.index_labels import split_count
from deepwell.sites.routes.paging.page_numbers import is_current


def marked_label(holder: Element, row: Sequence[Clickable]) -> str | None:
    """Return the label of the only control that is marked as open, or of the only marked text."""
    marked = [c.label for c in row if is_current(c) or c.element.attr("aria-selected") == "true"]
    labels = set(marked or _marked_texts(holder, {control.element for control in row}))
    return labels.pop() if len(labels) == 1 else None


def means_all(label: str) -> bool:
    return forms.ANY_OPTION.match(split_count(label)[0])


def _marked_texts(holder: Element, controls: set[Element]) -> list[str]:
    texts = (
        text_of(element).casefold()
        for element in holder.select("b, strong, span, em, li")
        if controls.isdisjoint([element, *element.ancestors, *element.iter_elements()])
        if element.matches("b, strong") or paging.NAMED_CURRENT.search(element.attr("class") or "")
    )
    return list(filter(None, texts))
