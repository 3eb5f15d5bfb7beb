"""Tells links and buttons that only say what they do from those whose text is a value."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice

from deepwell.language import actions
from deepwell.language.columns import ACTION_WORDS, CONTROL_WORDS, DOCUMENT_KINDS, FILE_SIZE
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit
from deepwell.pages.links import link_target
from deepwell.shares import HALF
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import is_heading

_FEWEST_TO_COMPARE = 3
_FEWEST_IN_A_BAR = 3
_DIGITS = regex(r"\d+")
_EDITABLE = "select, textarea, input:not([type]), input[type=text], input[type=number]"


def is_label(text: str) -> bool:
    """Return whether a link's text has only words such as "Edit", "Read more" or "PDF (2 MB)"."""
    words = FILE_SIZE.sub("", text)
    return CONTROL_WORDS.fullmatch(words) or actions.UNSAFE.fullmatch(words)


def says_nothing(text: str) -> bool:
    """Return whether a link's text is a label, and not also the kind of its document."""
    return is_label(text) and not DOCUMENT_KINDS.search(text)


def is_control(node: IndexedNode) -> bool:
    """Return whether an element is a link, a button or the label of a box."""
    is_button = node.tag in ("a", "button") or node.element.attr("role") == "button"
    return is_button or node.element.matches("label[for], label:has(input)")


def controls_of(node: IndexedNode) -> list[IndexedNode]:
    """Return the link or button that an element is in, or those that hold all its words."""
    around = [one for one in islice(node.ancestors_or_self(), 3) if is_control(one)]
    inside = [one for one in node.subtree() if is_control(one)]
    return around[:1] or ([] if _has_words_outside(node, inside) else inside)


def _has_words_outside(node: IndexedNode, parts: Sequence[IndexedNode]) -> bool:
    rest = node.page_index.page.shown_text.without(part.element for part in parts)
    return any(map(str.isalnum, rest.in_sight(node.element)))


def in_sight(node: IndexedNode) -> str:
    """Return the text that is drawn in an element, with no icon's label in its place."""
    return node.page_index.page.shown_text.in_sight(node.element)


def has_only_controls(column: Column) -> bool:
    """Return whether a column has only links or buttons with an icon or a label such as "View"."""
    cells = [column.cells[start][0] for start, text in column.texts.items() if text]
    controls = [controls_of(cell.node) for cell in cells if cell.read == "text"]
    if not controls or not all(controls):
        return False
    labels = {in_sight(control) for found in controls for control in found} - {""}
    is_varied = len(set(column.texts.values()) - {""}) > 1
    if is_varied:
        return bool(labels) and all(map(is_label, labels)) and not column.heading
    if column.heading:
        return _only_acts(column.heading, labels, controls[0][0])
    firsts = [found[0] for found in controls]
    return all(map(is_label, labels)) or _is_repeated_control(column, firsts)


def _only_acts(heading: str, labels: Collection[str], control: IndexedNode) -> bool:
    """Return whether the controls that each cell has under a heading are no value.

    One link with words of its own is a value even under "Action", as "Adopted" is.
    """
    if labels and all(map(says_nothing, labels)):
        return True
    is_value = len(labels) == 1 and link_target(control.element)
    return ACTION_WORDS.fullmatch(heading) and not is_value


def _is_repeated_control(column: Column, controls: Sequence[IndexedNode]) -> bool:
    """Return whether a constant text is on a button, or on a link to another place in each row.

    A link to the same place is a value, such as a category that all these records are in.
    """
    is_title = any(is_heading(cell[0].node, start) for start, cell in column.cells.items())
    holds_more = len(set(map(in_sight, controls))) > 1
    if is_title or holds_more or _states_figure(controls[0]):
        return False
    targets = {link_target(control.element) for control in controls}
    if len(controls) < _FEWEST_TO_COMPARE:
        # In a table, a column with no heading is for buttons and icons.
        return column.row is not None and targets == {""}
    # A text in the link around a picture may be a badge, such as "Sale".
    is_on_picture = controls[0].element.select_one("img") is not None
    return targets == {""} or (len(targets) == len(controls) and not is_on_picture)


def _states_figure(control: IndexedNode) -> bool:
    """Return whether a control has a figure, and is no step of a scale such as "2 of 5 stars"."""
    words = _DIGITS.sub("", control.text)
    steps = {one.text for one in control.siblings if _DIGITS.sub("", one.text) == words}
    return has_digit(control.text) and len(steps) < _FEWEST_IN_A_BAR


def controls_beside_values(cells: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return the elements that offer something beside each value, and are no part of it.

    They are forms that edit it, links with a label that most cells have, and bars of such links.
    """
    forms = [child for cell in cells for child in cell.children if _is_editor(child)]
    labels = Counter(text for cell in cells for text in _control_texts(cell.subtree()))
    usual = {text for text, count in labels.items() if count >= HALF * len(cells)}
    links: list[IndexedNode] = []
    for cell in cells:
        beside = [node for node in cell.subtree()[1:] if _offers_actions(node, usual)]
        if beside and not _has_words_outside(cell, beside):
            return forms  # The links are all that this cell says.
        links += beside
    return forms + links


def _control_texts(nodes: Iterable[IndexedNode]) -> set[str]:
    return {node.text for node in filter(is_control, nodes)} - {""}


def _is_editor(node: IndexedNode) -> bool:
    """Return whether an element is a form with a box, beside the value that it edits."""
    is_beside = node.tag == "form" and len(node.siblings) > 1
    return is_beside and node.element.select_one(_EDITABLE) is not None


def _offers_actions(node: IndexedNode, usual: set[str]) -> bool:
    """Return whether an element is a link with a usual label, or a bar of several usual links."""
    if is_control(node):
        return node.text in usual and is_label(node.text)
    labels = _control_texts(controls_of(node))
    is_bar = len(labels) >= _FEWEST_IN_A_BAR and labels <= usual
    return is_bar and any(map(ACTION_WORDS.fullmatch, labels))
