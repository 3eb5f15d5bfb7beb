"""Names fields from headings, microdata, captions, classes or their values."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import islice, pairwise, takewhile

from deepwell.language import markup
from deepwell.language.columns import COUNTED_NOUN, KINDS, column_name
from deepwell.language.matching import name_words
from deepwell.pages.tables import column_heading
from deepwell.pages.text import text_of
from deepwell.shares import NEARLY_ALL
from deepwell.values.labels import before_range
from deepwell.wrappers.guessing.alignment import caption_before
from deepwell.wrappers.guessing.columns import Column, TextPart
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.tree_similarity import is_term
from deepwell.wrappers.learning.occurrences import Occurrence

_OTHER_NAMES = {
    "link": "link_url",
    "image": "image_url",
    "group": "group_heading",
    "documents": "document_links",
}
_MOST_COMPARED = 12
_SLOT_NAMES = {"date": "date", "time": "time", "code": "reference"}
_PLAIN_KINDS = ("price", "date", "url", "email")
_LONGEST_PHRASE = 7
_ATTRIBUTE_ROLES = {"href": "link", "src": "image"}


def _shared(names: Sequence[str]) -> str:
    name, count = Counter(names).most_common(1)[0]
    return name if count >= NEARLY_ALL * len(names) else ""


def _class_names(node: IndexedNode) -> Iterator[str]:
    """Yield a name for each class, without the prefix that many of the page's classes have."""
    for name in node.classes:
        words = markup.class_words(name)
        has_prefix = words and "__" not in name and words[0] in node.page_index.class_prefixes
        if has_prefix and not markup.FIELD.search(words[0]):
            words = words[1:]
        if found := markup.name_from_words(words):
            yield found


def _name_from_classes(cells: Sequence[Sequence[IndexedNode]]) -> str:
    """Return a name that nearly all cells have. A cell is an element and those around it."""
    names = [dict.fromkeys(name for node in cell for name in _class_names(node)) for cell in cells]
    counts = Counter(name for found in names for name in found)
    name, count = next(iter(counts.most_common(1)), ("", 0))
    return name if count >= NEARLY_ALL * len(cells) else ""


def _kind_of(column: Column) -> str:
    """Return the first of the kinds of value that most of a column's texts have, or ""."""
    texts = [text[:200] for text in column.texts.values()][:_MOST_COMPARED]
    for kind, pattern in KINDS.items():
        if 2 * sum(bool(pattern.fullmatch(text)) for text in texts) > len(texts):
            return kind
    return ""


def _around(node: IndexedNode, start: IndexedNode) -> list[IndexedNode]:
    """Return an element and its close containers, which describe it rather than the record."""
    containers = node.path_from(start)[::-1][1:3]
    return [node, *(one for one in containers if one.text_length < 2 * node.text_length + 12)]


def _name_candidates(column: Column) -> Iterator[str]:
    """Yield the names that a column could have, best first. Some of them are empty."""
    cells = [(start, found[0]) for start, found in islice(column.cells.items(), _MOST_COMPARED)]
    yield column_name(before_range(column.heading))
    if (part := column.part) and not part.has_element:
        yield from _names_of_part(column, part)
        return
    if column.role in _OTHER_NAMES:
        yield from (column.role, _OTHER_NAMES[column.role])
        return
    around = [_around(one.node, start) for start, one in cells]
    properties = [
        next(filter(None, (s.element.attr("itemprop") for s in one)), "") for one in around
    ]
    yield "_".join(name_words(_shared(properties))).removeprefix("url")
    yield column.role
    yield column_name(column.opening[2] if column.opening else "")
    yield column_name(_shared([_caption(cell, start) for start, cell in cells]))
    yield _counted_noun(column)
    kind = _kind_of(column)
    if cells[0][1].read == "text":
        by_class = _name_from_classes(around)
        # A class such as `infos-url` adds only noise to what the values show.
        yield from (kind if kind in _PLAIN_KINDS and kind in by_class else "", by_class)
    yield kind


def _names_of_part(column: Column, part: TextPart) -> Iterator[str]:
    """Yield names for a part of a text: its caption, or else what it holds."""
    caption = column_name(part.slot.caption)
    if len(caption) > 2:  # "No." says too little.
        yield caption
    yield _SLOT_NAMES.get(part.slot.kind, column.role)
    yield _counted_noun(column)
    yield _kind_of(column)
    if heading := column_name(part.whole.heading):
        yield from (heading, f"{heading}_details")
    if part.whole.role == "title":
        yield "name"


def _counted_noun(column: Column) -> str:
    """Return the words that recur after a number, as in "3 comments", or ""."""
    nouns = map(COUNTED_NOUN.fullmatch, islice(column.texts.values(), _MOST_COMPARED))
    return column_name(_shared([noun[1] if noun else "" for noun in nouns]))


def _is_linked(column: Column) -> bool:
    """Return whether a column's first value has a link or a `<time>` in it."""
    return any(one.tag in ("a", "time") for one in column.occurrences[0].node.subtree())


def _caption(cell: Occurrence, start: IndexedNode) -> str:
    """Return the caption or term that stands right before a value."""
    node = cell.node
    if cell.read == "after":
        return node.text if node.text.endswith(":") or is_term(node) else ""
    inside = takewhile(lambda one: one is not start, node.ancestors_or_self())
    holders = (one for one in inside if one.start == node.start)
    # The term that starts a record is its title, and no caption.
    captions = (caption_before(one) for one in holders if one.sibling(-1) is not start)
    return next(filter(None, captions), "")


def _general_names(column: Column, follows_title: bool) -> list[str]:
    """Return names for a column that neither the page nor the shape of its values names."""
    first = column.occurrences[0]
    around = islice(first.node.ancestors_or_self(), 2)
    if column.repeated:
        return ["tags", "details"]
    if any(markup.BADGE.search(*one.classes, one.tag) for one in around):
        return ["category", "type", "note"]
    if len(next(iter(column.texts.values())).split()) > _LONGEST_PHRASE:
        return ["description", "summary", "details", "note"]
    return ["subtitle"] * follows_title + ["details", "note", "remark"]


def name_columns(columns: Sequence[Column]) -> dict[Column, str]:
    """Return a distinct snake_case name for each column, in their order.

    A part of another column that has no name of its own, such as a highlighted word, is left out.
    """
    names: dict[Column, str] = {}
    options = {column: list(filter(None, _name_candidates(column))) for column in columns}
    wholes = {column.part.whole for column in columns if column.part}
    earlier_roles = {column: earlier.role for earlier, column in pairwise(columns)}

    def priority(one: Column) -> tuple[bool, bool, bool, bool, int]:
        """Headings choose first, then the title and the link, then columns that the page names."""
        return not one.heading, not one.role, one in wholes, not options[one], -len(one.cells)

    for column in sorted(columns, key=priority):
        own = options[column]
        is_named = _is_linked(column) or not set(own) <= set(names.values())
        if column.nested and not is_named:
            continue
        general = _general_names(column, earlier_roles.get(column) == "title")
        others = [] if column in wholes else [f"other_{name}" for name in own[:1]]
        choices = [*own, *others, *general]
        free = (name for name in choices if name not in names.values())
        names[column] = next(free, numbered(choices[0], names.values()))
    return {column: names[column] for column in sorted(names, key=columns.index)}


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
        headings = filter(None, (column_heading(one.element) for one in close))
        heading = next(map(text_of, headings), "")
        column = Column({node.page_index.nodes[0]: [occurrence]}, heading, "title" * is_title)
    return name_columns([column])[column]
