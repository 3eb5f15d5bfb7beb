"""Values that go on from their caption in a line of text, and the rules that read them."""

import re
from dataclasses import replace
from itertools import takewhile

from deepwell.pages.text import BLOCK_TAGS
from deepwell.pages.tree import Element, Node, Text
from deepwell.wrappers.comparison.caption_candidates import (
    CAPTION_IN_TEXT,
    COLONS,
    CaptionCandidate,
    shows_text,
)
from deepwell.wrappers.comparison.element_values import (
    CaptionedValue,
    cached_filter,
    cached_selector,
    follows,
    in_element,
    in_run,
)
from deepwell.wrappers.comparison.siblings import (
    ends_at,
    has_value,
    is_block,
    siblings_after,
    stop_after,
    tag_of,
)
from deepwell.wrappers.filters import TEXT_STEP, And, CompoundFilter, Not
from deepwell.wrappers.index.page_index import LONGEST_CAPTION
from deepwell.wrappers.patterns import ANY_BLOCK, Delimiter, ReadMode, Selector, Substring
from deepwell.wrappers.values.text import read_text
from deepwell.wrappers.xpath import quoted_text

_PIECE_SEPARATORS = ("\n", " | ", " · ", " • ", "; ", ", ", " - ", " – ")


def in_line(caption: CaptionCandidate, following: list[Node], first: Node) -> CaptionedValue | None:
    """Return the value that goes on from a caption in its line, and in any further lines."""
    run = list(takewhile(lambda node: not is_block(node), following))
    line = list(takewhile(lambda node: tag_of(node) != "br", run))
    if isinstance(caption.node, Text):
        return _after_bare_caption(caption, line, first)
    tag = caption.holder.tag
    if ends_at(run, {tag}) and not _has_blank_line(run):
        return in_run(caption, run, (tag, ANY_BLOCK))
    if first in line and ends_at(line, {tag, "br"}):
        return in_run(caption, line, (tag, "br", ANY_BLOCK))
    if first in line and ends_at(line, {"br"}) and sum(map(has_value, line)) > 1:
        return in_run(caption, line, ("br", ANY_BLOCK))
    if isinstance(first, Element):
        return in_element(caption, first)
    if first in line:
        stop = next((node for node in siblings_after(first) if tag_of(node)), None)
        return in_run(caption, [first], (tag_of(stop) or "br", ANY_BLOCK))
    return _on_next_line(caption, first)


def _has_blank_line(run: list[Node]) -> bool:
    """Return whether text follows two line breaks."""
    shown = [node for node in run if tag_of(node) == "br" or shows_text(node)]
    marks = "".join("\n" if tag_of(node) == "br" else "x" for node in shown)
    return "\n\n" in marks.strip()


def _on_next_line(caption: CaptionCandidate, first: Node) -> CaptionedValue | None:
    """Return the bare text after the `<br>` that follows a caption."""
    node = caption.holder.page_index.node_of.get(first.previous_sibling or first)
    if node is None:
        return None
    where = follows(caption, node)
    source = cached_selector(tag=node.step, where=where, read="after", until=("br", ANY_BLOCK))
    return CaptionedValue(caption, [first], node, (source,))


def _after_bare_caption(
    caption: CaptionCandidate, line: list[Node], first: Node
) -> CaptionedValue | None:
    """Return the value after a caption that is a text node of its own."""
    opening = quoted_text(caption.node)
    is_whole_line = any(map(has_value, line)) and ends_at(line, {"br"})
    if is_whole_line and opening.endswith(COLONS):
        whole = in_same_text(replace(caption, opening=opening), line)
        if whole:
            return whole
    return in_element(caption, first) if isinstance(first, Element) else None


def in_same_text(caption: CaptionCandidate, following: list[Node]) -> CaptionedValue | None:
    """Return the rest of a line that starts with "Caption:"."""
    holder, colon = caption.holder, caption.opening[-1]
    line = [caption.node, *takewhile(lambda node: tag_of(node) not in BLOCK_TAGS, following)]
    start = quoted_text(caption.node).partition(colon)[0] + colon
    stop = None if ends_at(line, {"br"}) else stop_after(line)
    end = Delimiter(text=stop.text.strip()[:LONGEST_CAPTION]) if stop else None
    cut = Substring(after=Delimiter(text=colon), before=end)
    at_start = _line_source(holder.step, _starts_with(start), "lead", cut)
    after_element = cached_filter(shift=1, down=TEXT_STEP, starts_with=start)
    before = caption.node.previous_sibling
    previous = holder.page_index.node_of.get(before) if before else None
    if previous and previous.end > holder.start:
        source = _line_source(previous.step, after_element, "after", cut)
        return CaptionedValue(caption, line, previous, (source, at_start))
    if not quoted_text(holder.element).startswith(start):
        return None
    if not any(child.tag == "br" for child in holder.children):
        return CaptionedValue(caption, line, holder, (at_start,))
    # In another record, it may not be the first line.
    after_break = _line_source("br", after_element, "after", cut)
    return CaptionedValue(caption, line, holder, (at_start, after_break))


def _line_source(tag: str, where: CompoundFilter, read: ReadMode, cut: Substring) -> Selector:
    return cached_selector(tag=tag, where=where, read=read, until=("br", ANY_BLOCK), cut=cut)


def _starts_with(text: str) -> CompoundFilter:
    """Return the rule for the innermost element that starts with a text."""
    return And(
        all=(
            cached_filter(starts_with=text),
            Not(none=(cached_filter(down="*", starts_with=text),)),
        )
    )


def in_pieces(value: CaptionedValue) -> list[CaptionedValue]:
    """Return the values of a text such as "Filed: 2020 | Court: Leeds", or of a `<pre>`."""
    caption, holder = value.caption, value.caption.holder
    if not caption.opening or value.anchor is not holder:
        return []
    if any(child.tag in BLOCK_TAGS for child in holder.children):
        return []
    is_pre = holder.tag == "pre"
    whole = cached_selector(tag=holder.step, line_breaks=is_pre, verbatim=is_pre)
    text = read_text(holder.element, whole, holder.page_index.page)
    for separator in _PIECE_SEPARATORS:
        pieces = text.split(separator)
        matches = [match for piece in pieces if (match := CAPTION_IN_TEXT.match(piece.strip()))]
        if len(matches) > 1 and (len(matches) == len(pieces) or is_pre):
            return [
                _piece(value, whole, separator, match, not at) for at, match in enumerate(matches)
            ]
    return []


def _piece(
    value: CaptionedValue, whole: Selector, separator: str, match: re.Match[str], is_first: bool
) -> CaptionedValue:
    opening, end = match[0], Delimiter(text=separator.rstrip(" "))
    is_leaf = Not(none=(cached_filter(down=whole.tag),))
    rules = {
        opening: And(all=(cached_filter(starts_with=opening), is_leaf)),
        separator + opening: is_leaf,
    }
    sources = tuple(
        whole.model_copy(
            update={"where": rule, "cut": Substring(after=Delimiter(text=start), before=end)}
        )
        for start, rule in rules.items()
    )
    caption = replace(value.caption, text=match[1], opening=opening)
    return CaptionedValue(
        caption, value.nodes, value.anchor, sources if is_first else sources[::-1]
    )
