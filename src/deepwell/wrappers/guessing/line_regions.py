"""Finds the records that have no element of their own: lines, or paragraphs between blank lines."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from deepwell.wrappers.guessing.outlines import Outline, outline_of, usual_outline
from deepwell.wrappers.guessing.regions import DataRegion, is_bold_line
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.lines import PARAGRAPH


def line_regions(index: PageIndex) -> Iterator[DataRegion]:
    """Yield the regions of a page's nested lines that its tree does not have."""
    paragraphs = [node for node in index.nodes if node.element.attr(PARAGRAPH) is not None]
    yield from _of_lines(paragraphs)
    yield from _of_paragraphs(paragraphs)


def _of_lines(paragraphs: list[IndexedNode]) -> Iterator[DataRegion]:
    """Yield the lines of the paragraphs whose lines are alike, and like each other's."""
    lists: dict[Hashable, list[list[IndexedNode]]] = defaultdict(list)
    for paragraph in paragraphs:
        lines = {line: outline_of([line]) for line in paragraph.children if not is_bold_line(line)}
        if lines and (usual := _shared_outline(list(lines.values()))):
            rows = [line for line, outline in lines.items() if _may_be_row(outline, usual)]
            classes = paragraph.parent.stable_classes if paragraph.parent else None
            lists[paragraph.path_id, classes, usual].append(rows)
    for groups in lists.values():
        found = [line for rows in groups for line in rows]
        # Where each block has just one, the blocks are a region of the tree.
        if len({line.at_depth(line.depth - 2) for line in found}) < len(found):
            yield DataRegion([[line] for line in found], is_of_lines=True)


def _shared_outline(outlines: list[Outline]) -> Outline | None:
    """Return the outline of most of these rows, unless that is only of words."""
    usual = usual_outline(outlines)
    is_shared = 2 * outlines.count(usual) > len(outlines)
    return usual if is_shared and (usual.date or usual.link) else None


def _may_be_row(outline: Outline, usual: Outline) -> bool:
    """Return whether a line among the rows is one, though it may lack their link or their date."""
    return outline.figures if usual.figures else outline.link


def _of_paragraphs(paragraphs: list[IndexedNode]) -> Iterator[DataRegion]:
    """Yield the paragraphs of one block that have several lines, and start alike."""
    lists: dict[Hashable, list[IndexedNode]] = defaultdict(list)
    for paragraph in paragraphs:
        if len(paragraph.children) > 1:
            first = paragraph.children[0]
            lists[paragraph.parent, outline_of([first]).link, is_bold_line(first)].append(paragraph)
    for alike in lists.values():
        if len(alike) > 1:
            yield DataRegion([[paragraph] for paragraph in alike], is_of_lines=True)
