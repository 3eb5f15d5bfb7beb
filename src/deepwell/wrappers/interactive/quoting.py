"""Chooses the texts by which an exception names a record."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from deepwell.credentials import holds_secret
from deepwell.errors import LearningError
from deepwell.language.ages import has_age
from deepwell.language.columns import DATE
from deepwell.pages.text import UNSEEN_TAGS
from deepwell.pages.tree import Text
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.columns import column, named_records, without_exceptions
from deepwell.wrappers.interactive.labels import FieldPath
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.rejection import (
    SHORTEST_TITLE,
    RecordQuote,
    attributes_of,
    is_shown,
    parameters_of,
    quoted,
)

_MOST_CANDIDATES = 200
_MOST_COMPARED = 300
_MOST_QUOTED = 8
_DISTINCT_SHARE = 0.9
_UNSEEN = ",".join(sorted(UNSEEN_TAGS))


class _Mark(NamedTuple):
    """Something that a record shows. The greater of two tells it better from any other."""

    is_lasting: bool = True
    """Whether it should read the same on another day and for another query."""
    is_title: bool = False
    """Whether it is a link or heading of some length, and no other in its place has its text."""
    is_unique: bool = False
    """Whether no other record of the page has it in the same place."""
    is_text: bool = False
    is_heading: bool = False
    length: int = 0
    value: str = ""


def quote_of(record: int, state: State, level: FieldPath, session: SessionPages) -> RecordQuote:
    """Return a quote that names a record, and no other on the open pages but an exact copy."""
    segmentations = session.segmentations(state, (*level, ""))
    segments, within = segmentations[-1], None
    if level:
        outer = segmentations[-2].owner(segments.spans[record][0]) or 0
        within = quote_of(outer, state, level[:-1], session)
    nodes = segments.contents(record) if segments.records else _page_parts(record, state, session)
    marks = _marks(nodes, in_list=segments.records is not None)
    if not marks:
        raise LearningError(
            "That record has no text, link or picture to know it by. Edit the rule instead."
        )
    chosen = _first_marks(marks)
    others = set(named_records(_quote(chosen, within), state, level, session)) - {record}
    for mark in marks:
        if (alike := _showing(mark, others, segments)) != others:
            chosen.append(mark)
            others = alike
    quote = _quote(chosen, within)
    page = segments.spans[record][0].page_index
    copies = [other for other in others if segments.spans[other][0].page_index is page]
    nth = 1 + sum(other < record for other in copies)
    return quote.model_copy(update={"nth": nth}) if copies else quote


def quote_of_row(row: IndexedNode) -> RecordQuote | None:
    """Return a quote of an element that the rules do not take as a record, if it shows anything."""
    marks = _marks(row.subtree(), in_list=True)
    return _quote(_first_marks(marks), None) if marks else None


def _page_parts(record: int, state: State, session: SessionPages) -> list[IndexedNode]:
    """Return a page's titles and values. The rest of it is mostly the same on every page."""
    titles = [node for node in session.indexes(state)[record].nodes if node.tag in ("title", "h1")]
    columns = (
        column(without_exceptions(state), path, session) for path in state.fields if not path[1:]
    )
    return titles + [match.node for cells in columns for match in cells.get(record, ())]


def _showing(mark: _Mark, records: Iterable[int], segments: Segmentation) -> set[int]:
    quote = _quote([mark], None)
    return {at for at in records if is_shown(quote, [node.element for node in segments.spans[at]])}


def _quote(marks: Sequence[_Mark], within: RecordQuote | None) -> RecordQuote:
    texts = dict.fromkeys(mark.value for mark in marks if mark.is_text)
    attributes = dict.fromkeys(mark.value for mark in marks if not mark.is_text)
    return RecordQuote(texts=tuple(texts), attributes=tuple(attributes), within=within)


def _first_marks(marks: Sequence[_Mark]) -> list[_Mark]:
    """Return the marks that should tell a record from those on pages that are not open."""
    best, *rest = marks
    rest = [mark for mark in rest if mark.is_lasting]
    if not best.is_title:
        return [best, *rest][:_MOST_QUOTED]
    # A snippet depends on the query, so it would only make the exception lapse.
    short = [mark for mark in rest if mark.is_text and mark.length <= LONGEST_CAPTION]
    addresses = [mark for mark in rest if mark.is_unique and not mark.is_text]
    if not addresses:
        # A title may recur on another page, with another date or number.
        return [best, *short][:_MOST_QUOTED]
    dates = [mark for mark in short if DATE.search(mark.value)]
    return [best, addresses[0], *dates[:1]]


def _marks(nodes: Sequence[IndexedNode], *, in_list: bool) -> list[_Mark]:
    """Return what some elements show, the most telling first."""
    shown = (mark for node in nodes for mark in _marks_of(node, in_list=in_list))
    marks = sorted(islice(shown, _MOST_CANDIDATES), reverse=True)
    distinct: dict[str, _Mark] = {}
    for mark in marks:
        if not holds_secret(mark.value):
            distinct.setdefault(mark.value, mark)
    return list(distinct.values())


def _marks_of(node: IndexedNode, *, in_list: bool) -> Iterator[_Mark]:
    for value in attributes_of(node.element):
        # An address with a query often holds the search or the rank, which will change.
        is_lasting = "?" not in value and not has_age(value)
        is_own = value == node.element.attr("href") and _is_only_link_to(value, node)
        yield _Mark(is_lasting, is_unique=is_own, length=len(value), value=value)
    if parameter := _identifying_parameter(node):
        yield _Mark(is_unique=True, length=len(parameter), value=parameter)
    if node.tag in UNSEEN_TAGS and node.tag != "title":
        return
    tags = {outer.tag for outer in islice(node.ancestors_or_self(), 3)}
    is_heading = bool(tags & HEADING_TAGS)
    for text in _texts_of(node):
        peers = Counter(quoted(peer.element.text) for peer in node.same_path_nodes[:_MOST_COMPARED])
        is_unique = peers[text] <= 1
        is_long = in_list and len(text) >= SHORTEST_TITLE and len(peers) > 1
        is_title = is_long and is_unique and _varies(peers) and (is_heading or "a" in tags)
        yield _Mark(
            not has_age(text),
            is_title,
            is_unique,
            is_text=True,
            is_heading=is_heading,
            length=len(text),
            value=text,
        )


def _identifying_parameter(link: IndexedNode) -> str | None:
    """Return the parameter, such as `?id=17`, by which alone a link differs from its peers."""
    own = set(parameters_of(link.element))
    if not own or not _is_only_link_to(quoted(link.element.attr("href") or ""), link):
        return None
    peers = [peer.element for peer in link.same_path_nodes[:_MOST_COMPARED]]
    paths = Counter((peer.attr("href") or "").partition("?")[0] for peer in peers)
    counts = Counter(parameter for peer in peers for parameter in parameters_of(peer))
    varying = [parameter for parameter in own if counts[parameter] <= 1]
    return varying[0] if len(varying) == 1 and not _varies(paths) else None


def _is_only_link_to(address: str, link: IndexedNode) -> bool:
    peers = link.same_path_nodes[:_MOST_COMPARED]
    addresses = Counter(quoted(peer.element.attr("href") or "") for peer in peers)
    return addresses[address] <= 1 < len(addresses) and _varies(addresses)


def _varies(texts: Counter[str]) -> bool:
    """Return whether nearly all of a column's texts differ, as titles do and categories do not."""
    return len(texts) >= _DISTINCT_SHARE * texts.total()


def _texts_of(node: IndexedNode) -> list[str]:
    """Return an element's text if it is one phrase, and otherwise the bare texts in it."""
    own = (quoted(child.data) for child in node.element.children if isinstance(child, Text))
    texts = list(filter(None, own))
    is_phrase = all(child.is_highlight or child.is_plain_emphasis for child in node.children)
    if texts and is_phrase and not node.element.select_one(_UNSEEN):
        return [quoted(node.element.text)]
    return texts
