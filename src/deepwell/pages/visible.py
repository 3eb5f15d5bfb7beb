"""The visible part of a page, and its lines of text."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from deepwell.pages.hidden import is_hidden_by_markup
from deepwell.pages.page import Page
from deepwell.pages.text import BLOCK_TAGS, CSS_MARK, UNSEEN_TAGS, collapse_whitespace
from deepwell.pages.tree import Element, Node, Text

_NOT_PROSE = UNSEEN_TAGS | {"select", "textarea", "datalist", "noscript", "svg"}


@dataclass(frozen=True)
class VisiblePage:
    """A page without the elements that CSS or markup hides."""

    page: Page
    hidden_by_css: frozenset[Element] | None = None
    """What the browser hides. Without a browser, only the markup can tell."""

    @cached_property
    def hidden(self) -> frozenset[Element]:
        if self.hidden_by_css is not None:
            return self.hidden_by_css
        candidates = self.page.document.select(
            "[hidden], [style*=none i], [style*=hidden i], .hidden, .d-none"
        )
        return frozenset(e for e in candidates if is_hidden_by_markup(e))

    def shows(self, node: Node) -> bool:
        return node not in self.hidden and self.hidden.isdisjoint(node.ancestors)

    @cached_property
    def has_scripts(self) -> bool:
        selector = "script:not([type*=json]), [onclick], iframe, frame, [http-equiv=refresh i]"
        return self.page.document.select_one(selector) is not None

    @cached_property
    def all_lines(self) -> frozenset[str]:
        return frozenset(self._lines)

    def lines(self, skipping: Collection[Node] = ()) -> list[str]:
        """Return the visible text, one line for each block. A link or button becomes `|`."""
        return self._read_lines(skipping) if skipping else list(self._lines)

    @cached_property
    def _lines(self) -> list[str]:
        return self._read_lines(())

    def _read_lines(self, skipping: Collection[Node]) -> list[str]:
        pieces: list[str] = []
        pending: list[Node | str] = [*reversed(self.page.document.children)]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                pieces.append(node)
            elif isinstance(node, Text):
                pieces.append(node.data)
            elif isinstance(node, Element) and node not in skipping and node not in self.hidden:
                tag = node.tag
                if tag == "button" or (tag == "a" and node.attr("href") is not None):
                    pieces.append(" | ")
                elif tag not in _NOT_PROSE:
                    if edge := "\0" if tag in BLOCK_TAGS else " " * bool(node.attr(CSS_MARK)):
                        pieces.append(edge)
                        pending.append(edge)
                    pending.extend(reversed(node.children))
        lines = (collapse_whitespace(line).strip("| ") for line in "".join(pieces).split("\0"))
        return [line for line in lines if line]
