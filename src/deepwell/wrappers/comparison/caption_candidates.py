"""Finds the short texts that stand where a caption could, and how the markup marks each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.columns import BYLINE
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit, value_key
from deepwell.pages.links import link_target
from deepwell.pages.text import BLOCK_TAGS, UNSEEN_TAGS, collapse_whitespace
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.index.page_index import HEADING_TAGS, IndexedNode

COLONS = (":", "：")
TITLE_TAGS = HEADING_TAGS | {"legend", "caption", "summary"}
PROSE_TAGS = frozenset({"p", "ul", "ol", "blockquote", "pre", "br"})
BOX_TAGS = ("input", "select", "textarea")
_LONGEST_CANDIDATE = 70
_LONGEST_FOLLOWER = 200
_LARGEST_LINK = 6
"""The elements of a link whose text is one label. A larger one may be a whole card."""
_MOST_PLAIN_WORDS = 6
_MOST_BARE_WORDS = 3
"""The words of a caption with no element and no colon. More are the start of a sentence."""
_TERM_TAGS = frozenset({"th", "dt", "label"})
_BOLD_TAGS = frozenset({"b", "strong"})
CAPTION_IN_TEXT = regex(r"[\W_]*([^\W_][^:：]{0,40}?)\s*([:：])(?!//)(?<!\d:(?=\d))")
_LETTER = regex(r"[^\W\d_]|[#%№]")

IsLeftOut = Callable[[IndexedNode], bool]


class Slot(NamedTuple):
    """A place in a site's template."""

    path: str
    """The tags from the root."""
    classes: frozenset[str] = frozenset()
    is_odd: bool = False
    """Whether an unmarked text has an odd position, as the second of two columns has."""


class Mark(IntEnum):
    """How clearly the markup says that a text is a caption."""

    NONE = 0
    HINT = 1
    """It is bold, a heading, or the start of a text up to a colon."""
    CLEAR = 2
    """It is a `<th>`, a `<dt>` or a label, or it ends in a colon."""


@dataclass(eq=False)
class CaptionCandidate:
    """A short text with something after it."""

    node: Node
    """The largest element that holds nothing else, or the text node that it starts."""
    holder: IndexedNode
    """That element, or the text node's parent."""
    text: str
    """The caption, without its colon."""
    mark: Mark
    slot: Slot
    follower: str
    """The text that comes next."""
    is_title: bool = False
    opening: str = ""
    """In a text node that goes on to the value, its start as far as the colon."""
    inner_paths: tuple[str, ...] = ()
    """The paths of the elements inside it that hold all its text."""

    @property
    def is_whole_element(self) -> bool:
        return self.node == self.holder.element

    @property
    def is_explicit(self) -> bool:
        """Whether its tag or a colon says that it is a caption."""
        return self.mark == Mark.CLEAR or bool(self.opening)


def find_candidates(root: IndexedNode, is_left_out: IsLeftOut) -> list[CaptionCandidate]:
    """Return the candidates inside an element, in page order."""
    return list(_candidates_in(root, tag_path(root), is_left_out))


def tag_path(node: IndexedNode) -> str:
    return "/".join(reversed([ancestor.tag for ancestor in node.ancestors_or_self()]))


def _candidates_in(
    parent: IndexedNode, path: str, is_left_out: IsLeftOut
) -> Iterator[CaptionCandidate]:
    children = iter(parent.children)
    for child in parent.element.children:
        if isinstance(child, Text):
            if not child.data.isspace() and (found := _text_candidate(child, parent, path)):
                yield found
        elif isinstance(child, Element):
            node = next(children)
            if not node.text_length or is_left_out(node):
                continue
            own_path = f"{path}/{node.tag}"
            if found := _element_candidate(node, own_path):
                yield found
            elif node.tag != "a" or node.node_count > _LARGEST_LINK:
                yield from _candidates_in(node, own_path, is_left_out)


def _element_candidate(node: IndexedNode, path: str) -> CaptionCandidate | None:
    """Return an element's whole text as a candidate, if it could be a caption."""
    if node.tag == "dd" or node.text_length > _LONGEST_CANDIDATE:
        return None
    if (follower := _follower(node.element)) is None:
        return None
    chain = _sole_descendants(node)
    if any(map(_has_place_for_value, chain)) or not _is_one_line(chain[-1]):
        return None
    text = node.shown_text.rstrip(" *")
    caption = text.rstrip(" *:：")
    if not _LETTER.search(caption) or any(colon in caption for colon in COLONS):
        return None
    has_colon = text.endswith(COLONS) or follower.startswith(COLONS)
    mark = Mark.CLEAR if has_colon else max(map(_mark_of, chain))
    is_title = any(one.tag in TITLE_TAGS for one in chain)
    if is_title and not has_colon and is_in_window_title(node):
        return None
    if mark != Mark.CLEAR and _is_linked_or_running_text(chain, is_title):
        return None
    if mark == Mark.NONE and not _is_phrase(caption):
        return None
    paths = [path]
    for inner in chain[1:]:
        paths.append(f"{paths[-1]}/{inner.tag}")
    is_odd = mark == Mark.NONE and node.child_index % 2 == 1
    slot = Slot(paths[-1], node.stable_classes, is_odd)
    return CaptionCandidate(
        node.element, node, caption, mark, slot, follower, is_title, inner_paths=tuple(paths[1:])
    )


def _is_linked_or_running_text(chain: list[IndexedNode], is_title: bool) -> bool:
    """Return whether a text is a link or part of a sentence. A heading may link to its section."""
    targets = [link_target(one.element) for one in chain if one.tag == "a"]
    if is_title:
        return any(target and "#" not in target for target in targets)
    is_link = any(one.tag == "a" and one.element.attr("href") for one in chain)
    return is_link or _has_several_texts(chain[-1]) or _is_in_sentence(chain[0])


def _text_candidate(node: Text, parent: IndexedNode, path: str) -> CaptionCandidate | None:
    """Return a text node, or its start as far as a colon, if it could be a caption."""
    text = collapse_whitespace(node.data)
    slot = Slot(f"{path}/text()")
    match = CAPTION_IN_TEXT.match(text)
    if not match or not _LETTER.search(match[1]):
        caption, mark = _caption_without_colon(text, node, parent)
    elif rest := text[match.end() :].strip():
        if not _starts_line(node) or is_in_window_title(parent):
            return None
        return CaptionCandidate(node, parent, match[1], Mark.HINT, slot, rest, opening=match[0])
    else:
        caption, mark = match[1], Mark.CLEAR
    if not caption or (follower := _follower(node)) is None:
        return None
    return CaptionCandidate(node, parent, caption, mark, slot, follower)


def _caption_without_colon(text: str, node: Text, parent: IndexedNode) -> tuple[str, Mark]:
    """Return the caption that a text node could be, or an empty one, and how it is marked."""
    if not _is_phrase(text):
        return "", Mark.NONE
    if _LETTER.match(text) and _starts_line(node):
        if parent.tag == "label" or BYLINE.search(text):
            return text, Mark.CLEAR
        return text if len(text.split()) <= _MOST_BARE_WORDS else "", Mark.NONE
    if not BYLINE.search(text) or not isinstance(node.next_sibling, Element):
        return "", Mark.NONE
    words = text.strip(" ,;")
    if " " not in words:  # The "by" of "Created on 3 May by Ann".
        words = f"{parent.text.partition(' ')[0]} {words}"
    return words, Mark.CLEAR


def is_in_window_title(node: IndexedNode) -> bool:
    """Return whether the page's `<title>` has an element's text, as it has a record's title."""
    title = node.page_index.page.document.select_one("title")
    return title is not None and value_key(node.text) in value_key(title.text)


def _is_phrase(text: str) -> bool:
    """Return whether a text is a few words with no number, as an unmarked caption must be."""
    is_short = len(text) <= _LONGEST_CANDIDATE and len(text.split()) <= _MOST_PLAIN_WORDS
    return is_short and not has_digit(text)


def _is_in_sentence(node: IndexedNode) -> bool:
    """Return whether an inline element is in a line that starts with bare text."""
    if node.tag in BLOCK_TAGS:
        return False
    first: Node = node.element
    before = first.previous_sibling
    while before is not None and not _is_line_end(before):
        if shows_text(before):
            first = before
        before = before.previous_sibling
    return isinstance(first, Text) and any(map(str.isalpha, first.data))


def _starts_line(node: Node) -> bool:
    before = node.previous_sibling
    while before is not None and not _is_line_end(before):
        if shows_text(before):
            return False
        before = before.previous_sibling
    return True


def _is_line_end(node: Node) -> bool:
    return isinstance(node, Element) and node.tag in BLOCK_TAGS


def shows_text(node: Node) -> bool:
    if isinstance(node, Element):
        return node.tag not in UNSEEN_TAGS and bool(node.text.strip())
    return isinstance(node, Text) and bool(node.data.strip())


def box_in(node: Node) -> Element | None:
    """Return the form control that a node is or holds."""
    if not isinstance(node, Element):
        return None
    if node.tag in BOX_TAGS:
        return None if node.attr("type") == "hidden" else node
    return node.select_one("input:not([type=hidden]), select, textarea")


def _follower(node: Node) -> str | None:
    """Return the start of the next sibling's text, "" for an empty cell, or None for nothing."""
    found, sibling = None, node.next_sibling
    while sibling is not None:
        if shows_text(sibling):
            found = (found or "") + sibling.text.strip()[:_LONGEST_FOLLOWER]
            if found not in COLONS:
                break
        elif box := box_in(sibling):
            return box.attr("value") or ""
        elif isinstance(sibling, Element) and sibling.tag in ("td", "dd"):
            found = found or ""
        sibling = sibling.next_sibling
    return found


def _sole_descendants(node: IndexedNode) -> list[IndexedNode]:
    """Return an element and those inside it that hold all its text."""
    chain = [node]
    while inner := [one for one in chain[-1].children if one.text_length == node.text_length]:
        chain.append(inner[0])
    return chain


def _has_place_for_value(node: IndexedNode) -> bool:
    """Return whether a box or an empty cell follows an element's text."""
    return any(
        child.start == node.end and (child.tag in ("td", "dd") or box_in(child.element))
        for child in node.children
    )


def _is_one_line(node: IndexedNode) -> bool:
    if node.tag in _TERM_TAGS:
        return not box_in(node.element)
    return not any(
        one.tag in BLOCK_TAGS and node.start < one.end and one.start < node.end
        for one in node.subtree()[1:]
    )


def _has_several_texts(node: IndexedNode) -> bool:
    return node.tag not in TITLE_TAGS and any(child.text_length for child in node.children)


def _mark_of(node: IndexedNode) -> Mark:
    if node.tag in _TERM_TAGS or node.element.attr("role") in ("term", "rowheader"):
        return Mark.CLEAR
    is_bold = node.tag in _BOLD_TAGS or node.tag in TITLE_TAGS
    return Mark.HINT if is_bold or markup.CAPTION.search(*node.classes) else Mark.NONE
