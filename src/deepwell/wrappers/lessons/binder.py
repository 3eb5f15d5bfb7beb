"""A lesson's pages, and the way between their nodes and those that the learner sees."""

from collections.abc import Sequence

from deepwell.errors import UsageError
from deepwell.pages.page import Page
from deepwell.pages.tree import Node, Text
from deepwell.wrappers.learning.generation import Traits
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Sheet, key_of
from deepwell.wrappers.lessons.marks import FieldPath
from deepwell.wrappers.lessons.state import State
from deepwell.wrappers.lines import PRE_TAGS


class Binder:
    def __init__(self, pages: Sequence[Page]) -> None:
        self.pages = list(pages)
        self.traits = Traits()
        self._sheets: dict[bool, list[Sheet]] = {False: [], True: []}

    def sheets(self, state: State) -> list[Sheet]:
        """The pages' trees or their lines, as the state has it."""
        sheets = self._sheets[state.lines]
        sheets += [Sheet(page, by_lines=state.lines) for page in self.pages[len(sheets) :]]
        return sheets

    def scenes(self, state: State, path: FieldPath) -> list[Scene]:
        """The scenes of the records that a field is in, outermost first."""
        return state.scenes(path[:-1], self.sheets(state), self.traits)

    def find(self, state: State, node: Node, part: str | None = None) -> tuple[Node, Sheet]:
        """The learner's node for one of a page, or for a part of its text."""
        for sheet in self.sheets(state):
            if node in sheet.spot_of or node.parent in sheet.spot_of:
                return node, sheet
            if sheet.lines and sheet.real_page.document in node.ancestors:
                return _in_lines(node, part, sheet), sheet
        raise UsageError("That node is on none of the lesson's pages. Call add_page first.")


def real_node(node: Node, sheet: Sheet) -> Node:
    return next(iter(sheet.lines.real([node])), node) if sheet.lines else node


def has_many_lines(node: Node) -> bool:
    """Whether a node is preformatted text that only its line ends divide."""
    texts = [node] if isinstance(node, Text) else node.children
    is_long = any(isinstance(one, Text) and "\n" in one.data.strip() for one in texts)
    return is_long and node.closest(",".join(PRE_TAGS)) is not None


def _in_lines(node: Node, part: str | None, sheet: Sheet) -> Node:
    assert sheet.lines
    inside = {node, *node.descendants}
    copies = [copy for copy, origin in sheet.lines.origins.items() if origin in inside]
    if copies and sheet.lines.origins[copies[0]] is node and not isinstance(node, Text):
        return copies[0]
    texts = [copy for copy in copies if isinstance(copy, Text) and copy.data.strip()]
    lines = list(dict.fromkeys(line for text in texts if (line := text.closest("p"))))
    if part:
        whole = (text for text in texts if key_of(text.data) == key_of(part))
        holding = (one for one in (*texts, *lines) if key_of(part) in key_of(one.text))
        if found := next(whole, None) or next(holding, None):
            return found
    if len(lines) != 1:
        raise UsageError("This page is read line by line. Pick some text within one line.")
    return texts[0] if len(texts) == 1 else lines[0]
