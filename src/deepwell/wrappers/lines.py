"""A page as the lines that a reader sees, for markup whose tree does not show its records.

    Ann 555-1234<br>Oslo   ->   <p data-line=1 class="plain-line shape:9-9">Ann 555-1234</p>
                                <p data-line=2 class="plain-line">Oslo</p>

Each line is a `<p>` in one flat list, so unclosed tags nest nothing. It keeps the inline elements
that start on it. In `<pre>`, aligned columns become `<span>`s.

`NestedLines` leaves the lines in their blocks, so that a rule can say where on the page they stand.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby, takewhile
from typing import NamedTuple
from weakref import WeakValueDictionary

from deepwell import limits
from deepwell.errors import LimitError
from deepwell.language.columns import DATE
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit, shape_of
from deepwell.pages.page import Page
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS
from deepwell.pages.tree import Document, Element, Node, Text

SHAPE_CLASS = "shape:"
PLAIN_LINE = "plain-line"
LINE_NUMBER = "data-line"
LINE_DEPTH = 2
PARAGRAPH = "data-paragraph"
_NAMED_BLOCKS = frozenset("li dt dd h1 h2 h3 h4 h5 h6 blockquote address th".split())  # noqa: SIM905
PRE_TAGS = ("pre", "xmp", "listing", "plaintext")
_BLOCKS = BLOCK_TAGS.union(PRE_TAGS)
_PARAGRAPH_TAGS = _BLOCKS - {"br", "dd", "td", "th", "div"}
_ANY_BLOCK = ",".join(sorted(_BLOCKS))
_BLOCKS_BUT_BREAKS = ",".join(sorted(_BLOCKS - {"br"}))
_SKIPPED_TAGS = UNSEEN_TAGS | {"select", "textarea"}
_RULE = regex(r"\s*(?:[-=_*~#.+|]\s*+){4,}+")
_NAME = regex(r"[\w:.-]+")
_WIDE_GAP = regex(r"(?<=\S)\s{2,}+(?=\S)")
_LONGEST_PARAGRAPH = 8
_MOST_WORDS = 30
_LONGEST_SHAPE = 12
_DEEPEST_INLINE = 8


class _Fragment(NamedTuple):
    """Some text, or an element with none, such as a picture."""

    origin: Node
    text: str
    inside: tuple[Element, ...]


@dataclass
class _Line:
    """One line of the page, and the block that it is in."""

    block: str = ""
    pieces: list[_Fragment] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class _LineBreaker:
    """Breaks nodes into paragraphs of lines. `block` is the kind of block that they stand in."""

    def __init__(self, block: str = "", *, keeps_inline: bool = False) -> None:
        self._keeps_inline = keeps_inline
        self.paragraphs: list[list[_Line]] = [[]]
        self._line = _Line()
        self._inline: list[Element] = []
        self._blocks = [block]

    def run(self, nodes: Sequence[Node]) -> list[list[_Line]]:
        pending: list[tuple[Node, bool]] = [(node, False) for node in nodes[::-1]]
        while pending:
            node, is_closing = pending.pop()
            if isinstance(node, Text):
                self._write(node)
            elif not isinstance(node, Element) or node.tag in _SKIPPED_TAGS:
                continue
            elif is_closing:
                self._close(node)
            elif node.tag == "br":
                self._end_line(hard=True)
            elif node.tag in _BLOCKS or node.children:
                self._open(node)
                pending += [(node, True), *((child, False) for child in node.children[::-1])]
            else:
                self._add(node, "")
        self._end_line()
        return list(filter(None, self.paragraphs))

    def _open(self, element: Element) -> None:
        if element.tag in _BLOCKS:
            self._end_line(parts=element.tag in _PARAGRAPH_TAGS)
            is_pre = element.tag in PRE_TAGS or self._blocks[-1] == "pre"
            self._blocks.append("pre" if is_pre else element.tag * (element.tag in _NAMED_BLOCKS))
        else:
            self._inline.append(element)

    def _close(self, element: Element) -> None:
        if element.tag in _BLOCKS:
            self._end_line(parts=element.tag in _PARAGRAPH_TAGS)
            self._blocks.pop()
        elif self._inline[-1:] == [element]:
            self._inline.pop()

    def _write(self, node: Text) -> None:
        first, *rest = node.data.split("\n") if self._blocks[-1] == "pre" else [node.data]
        self._add(node, first)
        for text in rest:
            self._end_line(hard=True)
            self._add(node, text)

    def _add(self, origin: Node, text: str) -> None:
        self._line.block = self._blocks[-1]
        # The parser opens unclosed formatting again in each block, so only a tag's last counts.
        last = {element.tag: element for element in self._inline[-_DEEPEST_INLINE:]}
        inside = tuple(one for one in self._inline[-_DEEPEST_INLINE:] if last[one.tag] is one)
        self._line.pieces.append(_Fragment(origin, text, inside))

    def _end_line(self, *, hard: bool = False, parts: bool = False) -> None:
        """End the line. A blank line or a row of dashes also ends the paragraph."""
        line, self._line = self._line, _Line()
        is_blank = not line.text.strip() or bool(_RULE.fullmatch(line.text))
        if not is_blank:
            self.paragraphs[-1].append(line)
        if self.paragraphs[-1] and (parts or (hard and is_blank)):
            self.paragraphs.append([])
        if not self._keeps_inline:
            self._inline.clear()


def _column_starts(lines: Sequence[_Line]) -> list[int]:
    """Return the offsets with a blank before them in every line, and a wide gap in one."""
    texts = [line.text.expandtabs() for line in lines if line.block == "pre"]
    filled = {at for text in texts for at, sign in enumerate(text) if not sign.isspace()}
    resumed = {gap.end() for text in texts for gap in _WIDE_GAP.finditer(text)}
    starts: list[int] = []
    start = first = min(filled, default=0)
    for at in sorted(filled):
        start = start if at - 1 in filled else at
        if at in resumed and start > first and start not in starts[-1:]:
            starts.append(start)
    return starts


def _cells(line: _Line, starts: Sequence[int]) -> list[list[_Fragment]]:
    cells: list[list[_Fragment]] = [[]]
    at = 0
    for piece in line.pieces:
        text = (" " * (at % 8) + piece.text).expandtabs()[at % 8 :]
        while len(cells) <= len(starts) and (room := starts[len(cells) - 1] - at) < len(text):
            cells[-1].append(piece._replace(text=text[:room]))
            cells.append([])
            text, at = text[room:], at + room
        cells[-1].append(piece._replace(text=text))
        at += len(text)
    return cells


def _shapes(text: str) -> Iterator[str]:
    for word in text.split()[:_MOST_WORDS]:
        shape = "a@a" if "@" in word else "a://a" if "://" in word else shape_of(word)
        if shape != "a" and len(shape) <= (_LONGEST_SHAPE if re.search("[9@/]", shape) else 2):
            yield SHAPE_CLASS + shape


def _empty_copy(element: Element) -> Element:
    """Return a copy without children. Broken markup has names that only the parser may make."""
    names = filter(_NAME.fullmatch, element.attrs)
    tag = element.tag if _NAME.fullmatch(element.tag) else "span"
    return Element(tag, {name: element.attr(name) or "" for name in names})


class Lines:
    """`page` holds the lines, and `origins` leads from its nodes back to those of the real page."""

    def __init__(self, page: Page) -> None:
        self.page = Page("<body>", page.source, page.base_url or None)
        self.origins: dict[Node, Node] = {}
        body = self.page.document.select_one("body")
        assert body
        self._count = 0
        self._build(page, body)
        self._uses = Counter(self.origins.values())

    def _build(self, page: Page, body: Element) -> None:
        for lines in _LineBreaker().run(page.document.children):
            self._append(body, lines)

    def _append(self, parent: Element, lines: list[_Line]) -> None:
        self._count += len(lines)
        if self._count > limits.ELEMENTS:
            raise LimitError(
                f"{self.page.source} has over {limits.ELEMENTS:,} lines, the limit for a page. "
                "Split it into smaller pages."
            )
        for number, (line, starts) in enumerate(zip(lines, self._columns(lines), strict=True), 1):
            parent.append(self._element(line, number, starts))

    def _columns(self, lines: list[_Line]) -> list[list[int]]:
        """Return where the columns of each of a paragraph's lines start."""
        starts = _column_starts(lines)
        return [starts or _column_starts([line]) for line in lines]

    def _marks(self, line: _Line, number: int) -> dict[str, str]:
        marks = {"class": " ".join(dict.fromkeys([line.block or PLAIN_LINE, *_shapes(line.text)]))}
        if number <= _LONGEST_PARAGRAPH:
            marks[LINE_NUMBER] = str(number)
        return marks

    def _element(self, line: _Line, number: int, starts: Sequence[int]) -> Element:
        element = Element("p", self._marks(line, number))
        if line.block != "pre":
            return self._filled(element, line.pieces)
        for cell in _cells(line, starts):
            element.append(self._filled(Element("span"), cell))
        return element

    def _filled(self, parent: Element, pieces: Sequence[_Fragment]) -> Element:
        copies: dict[Node, Element] = {}
        for origin, text, inside in pieces:
            holder = parent
            for element in (*inside, origin) if isinstance(origin, Element) else inside:
                if element not in copies and (text or isinstance(origin, Element)):
                    holder.append(copy := _empty_copy(element))
                    copies[element], self.origins[copy] = copy, element
                holder = copies.get(element, holder)
            if text:
                holder.append(node := Text(text))
                self.origins[node] = origin
        return parent

    @cached_property
    def offsets(self) -> dict[Node, int]:
        """Where each text starts in its origin, counting no white space."""
        offsets: dict[Node, int] = {}
        wholes: dict[Node, str] = {}
        ends: Counter[Node] = Counter()
        for copy, origin in self.origins.items():
            if isinstance(copy, Text) and (text := "".join(copy.data.split())):
                if origin not in wholes:
                    wholes[origin] = "".join(origin.text.split())
                offsets[copy] = wholes[origin].find(text, ends[origin])
                ends[origin] = offsets[copy] + len(text)
        return offsets

    def offset_of(self, node: Node) -> int:
        """Return the offset of a node's first text."""
        texts = (one for one in (node, *node.descendants) if one in self.offsets)
        return self.offsets.get(next(texts, node), 0)

    def real(self, nodes: Sequence[Node]) -> list[Node]:
        """Return the real page's nodes that show what these do."""
        return list(dict.fromkeys(self.origins[one] for node in nodes for one in self._tops(node)))

    def own(self, nodes: Sequence[Node]) -> list[Node]:
        """Return the same as `real`, but keep the lines' node for a part of a longer text."""
        tops = (one for node in nodes for one in self._tops(node))
        return [self.origins[one] if self._uses[self.origins[one]] == 1 else one for one in tops]

    def _tops(self, node: Node) -> Iterator[Node]:
        """Yield the outermost copies that match their origins. An unclosed element does not."""
        origin = self.origins.get(node)
        if isinstance(origin, Text):
            yield from [node] * bool(node.text.strip())
        elif origin is not None and not origin.select_one(_ANY_BLOCK):
            yield node
        else:
            for child in node.children:
                yield from self._tops(child)


class NestedLines(Lines):
    """The page's own blocks, with each paragraph of their text as a `<div>` of lines."""

    def _build(self, page: Page, body: Element) -> None:
        for sheet in page.document.select("style:not(noscript style)"):
            body.append(deepcopy(sheet))  # It may hide classes.
        blocks = _with_ancestors(page.document.select(_BLOCKS_BUT_BREAKS))
        pending = [(real, body, "") for real in page.document.select("body")]
        while pending:
            real, copy, kind = pending.pop()
            for is_block, nodes in groupby(real.children, blocks.__contains__):
                if not is_block:
                    for lines in _LineBreaker(kind, keeps_inline=True).run(list(nodes)):
                        copy.append(paragraph := Element("div", {PARAGRAPH: ""}))
                        self._append(paragraph, lines)
                    continue
                for node in nodes:
                    if isinstance(node, Element) and node.tag not in _SKIPPED_TAGS:
                        copy.append(block := _empty_copy(node))
                        self.origins[block] = node
                        pending.append((node, block, "pre" if node.tag in PRE_TAGS else kind))

    def _columns(self, lines: list[_Line]) -> list[list[int]]:
        """Return no columns if only one of several lines has a wide gap, which may be a slip."""
        with_gaps = sum(bool(_WIDE_GAP.search(line.text.expandtabs())) for line in lines)
        return super()._columns(lines) if with_gaps > 1 or len(lines) == 1 else [[]] * len(lines)

    def _marks(self, line: _Line, number: int) -> dict[str, str]:
        text = " ".join(line.text.split())
        marks = {
            "data-date": DATE.search(text),
            "data-figures": has_digit(text),
            "data-leading-figures": has_digit(text.partition(" ")[0]),
        }
        return {name: "" for name, is_so in marks.items() if is_so}


def _with_ancestors(elements: Sequence[Element]) -> set[Node]:
    found: set[Node] = set(elements)
    for element in elements:
        found.update(takewhile(lambda node: node not in found, element.ancestors))
    return found


_IN_USE: WeakValueDictionary[tuple[Document, bool], Lines] = WeakValueDictionary()


def lines_of(page: Page, *, nested: bool = False) -> Lines:
    """Return the page's lines: the same nodes for as long as anything refers to them."""
    key, kind = (page.document, nested), NestedLines if nested else Lines
    return _IN_USE.get(key) or _IN_USE.setdefault(key, kind(page))
