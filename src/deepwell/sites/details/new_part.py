"""Cuts out what a click has added to a list's page: a dialog, a panel or an expanded row."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from html import escape

from deepwell.pages.page import Page
from deepwell.pages.text import joined_text
from deepwell.pages.tree import Element, Node, parse
from deepwell.pages.visible import VisiblePage

_NAMED_DIALOGS = "[role$=dialog], [class*=modal i], [class*=popup i], [id*=modal i]"


def new_part(after: VisiblePage, rows: Sequence[Node], before: VisiblePage) -> Page | None:
    """Return a page of the elements that show new text, or None if there are none.

    `rows` are those of the list that `after` still has. Unless one has opened itself, they are left
    out, and so is any record that was open before.
    """
    body = after.page.document.select_one("body")
    around_rows = {node for row in rows for node in row.ancestors}
    known = _lines(before.page.document, before)
    candidates = _parts_beside(body, around_rows) if body else ()
    parts = [part for part in candidates if not _lines(part, after) <= known]
    if not parts:
        return None
    # The parser drops the tags of a row that is in no table.
    markup = (f"<table>{part.html}</table>" if part.tag == "tr" else part.html for part in parts)
    base = f'<base href="{escape(after.page.base_url)}">'
    return replace(after.page, body=_without_dialogs(base + "".join(markup)))


def _without_dialogs(markup: str) -> str:
    """Return the markup with plain elements in place of dialogs, whose text a guess leaves out."""
    document = parse(markup)
    for element in document.select(_NAMED_DIALOGS):
        for name in ("role", "class", "id"):
            element.attrs.pop(name, None)
    for dialog in document.select("dialog"):
        dialog.unwrap()
    return document.html


def _parts_beside(element: Element, around_rows: Collection[Node]) -> Iterator[Element]:
    """Yield the largest elements that hold no row, and the rows themselves."""
    if element not in around_rows:
        yield element
        return
    for child in element.children:
        if isinstance(child, Element):
            yield from _parts_beside(child, around_rows)


def _lines(node: Node, view: VisiblePage) -> set[str]:
    def shown_children(element: Element) -> Sequence[Node] | None:
        return None if element in view.hidden else element.children

    return set(joined_text([node], shown_children, line_breaks=True).splitlines())
