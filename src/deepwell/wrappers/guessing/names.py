"""Names fields from headings, microdata, captions, classes or their values."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from deepwell.language import markup
from deepwell.language.matching import name_words
from deepwell.language.value_types import FIELD_NAMES, SYMBOL_NAMES
from deepwell.pages.tables import column_heading
from deepwell.pages.text import text_of
from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.index.page_index import LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence

_TERM_TAGS = ("dt", "th", "label")
_ATTRIBUTE_ROLES = {"href": "link", "src": "image"}


def _snake_case(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower())[:8]) or SYMBOL_NAMES.get(text.strip(), "")


def _shared(names: Sequence[str]) -> str:
    name, count = Counter(names).most_common(1)[0]
    return name if count >= 0.8 * len(names) else ""


def _class_name(node: IndexedNode) -> str:
    for name in node.classes:
        if not (
            markup.is_generated(name) or markup.STYLE.search(name) or markup.STATE.search(name)
        ):
            words = name_words(name.rpartition("__")[2].partition("--")[0])
            words = [word for word in words if word not in markup.GENERIC.words and word.isalpha()]
            if len("".join(words)) > 1:
                return "_".join(words[-2:])
    return ""


def _around(node: IndexedNode, start: IndexedNode) -> list[IndexedNode]:
    """Return an element and its close containers, which describe it rather than the record."""
    return [
        s
        for s in list(node.ancestors_or_self())[:3]
        if s is node or (s.depth > start.depth and s.text_length < 2 * node.text_length + 12)
    ]


def _name_candidates(column: Column) -> Iterator[str]:
    cells = [(start, occurrences[0]) for start, occurrences in column.cells.items()][:12]
    yield _snake_case(column.heading)
    if column.role in ("link", "image", "group"):
        yield column.role
        yield f"{column.role}_url" if column.role != "group" else "group_heading"
    around = [_around(one.node, start) for start, one in cells]
    for attribute in ("itemprop", "data-label"):
        found = [next(filter(None, (s.element.attr(attribute) for s in one)), "") for one in around]
        yield "_".join(name_words(_shared(found))).removeprefix("url")
    yield column.role
    captions = [
        cell.node.text if cell.read == "after" else next((s.caption for s in one if s.caption), "")
        for (_, cell), one in zip(cells, around, strict=True)
    ]
    before = around[0][-1].sibling(-1)
    caption = _shared(captions)
    if caption.endswith(":") or (before and before.tag in _TERM_TAGS and len(cells) > 1):
        yield _snake_case(caption)
    if len(cells) > 1:
        openings = [p.text.partition(":")[0] if ": " in p.text[:30] else "" for _, p in cells]
        yield _snake_case(_shared(openings))
    if cells[0][1].read == "text":
        yield _shared([next(filter(None, map(_class_name, one)), "") for one in around])
    for kind, pattern in FIELD_NAMES.items():
        if 2 * sum(bool(pattern.fullmatch(one.text[:200])) for _, one in cells) > len(cells):
            yield kind


def name_columns(columns: Sequence[Column]) -> list[str]:
    """Return a distinct snake_case name for each column."""
    names: dict[int, str] = {}
    # Headings choose first, then the title and the link.
    order = sorted(enumerate(columns), key=lambda one: (not one[1].heading, not one[1].role))
    for at, column in order:
        options = [option for option in _name_candidates(column) if option] or ["text"]
        usable = options[: 2 if column.role in ("link", "image", "group") else 1]
        free = (name for name in usable if name not in names.values())
        names[at] = next(free, numbered(options[0], names.values()))
    return [names[at] for at in range(len(columns))]


def numbered(name: str, taken: Collection[str]) -> str:
    """Return the name, with a number after it if it is taken."""
    others = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(one for one in (name, *others) if one not in taken)


def name_of(occurrence: Occurrence) -> str:
    """Return a name for a new field, from the surroundings of its first value."""
    node = occurrence.node
    close = [one for one in node.ancestors_or_self() if one.text_length == node.text_length]
    if occurrence.attribute:
        column = Column({node: [occurrence]}, role=_ATTRIBUTE_ROLES.get(occurrence.attribute, ""))
        column.heading = "" if column.role else occurrence.attribute
    else:
        is_title = any(one.tag in ("h1", "h2", "h3", "h4") for one in close)
        heading = next(filter(None, map(_heading, close)), "")
        column = Column({node.page_index.nodes[0]: [occurrence]}, heading, "title" * is_title)
    return name_columns([column])[0]


def _heading(node: IndexedNode) -> str:
    """Return the heading of a cell's column, or the term that stands before a value."""
    if (heading := column_heading(node.element)) is not None:
        return text_of(heading)
    before = node.sibling(-1)
    is_term = before and before.tag in _TERM_TAGS and before.text_length <= LONGEST_CAPTION
    return before.text if before and is_term else ""
