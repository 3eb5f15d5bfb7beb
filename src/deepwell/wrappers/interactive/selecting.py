"""Learns a field's rule from the elements that it should read, as an XPath gives them."""

from collections.abc import Sequence

from deepwell.errors import LearningError
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.columns import (
    column,
    matches,
    occurrence_of,
    without_exceptions,
)
from deepwell.wrappers.interactive.editing import with_sources, without_examples
from deepwell.wrappers.interactive.kinds import with_kinds_refused
from deepwell.wrappers.interactive.labels import FieldPath
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.learning.examples import FieldExamples, ValueExample
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.values.text import substrings
from deepwell.wrappers.xpath import select

_MOST_ROUNDS = 12

_Wanted = dict[int, list[Occurrence]]


def selecting(
    state: State,
    path: FieldPath,
    nodes: Sequence[IndexedNode],
    attribute: str | None,
    session: SessionPages,
) -> State:
    """Return the state with a field that reads just these elements of their page.

    Its cut and its rejections stay, and so does every other rule.
    """
    field, segments = state.fields[path], session.segmentations(state, path)[-1]
    cells = matches(without_exceptions(state), path, session).values()
    here = [
        match for cell in cells for match in cell if match.node.page_index is nodes[0].page_index
    ]
    reads_as_before = attribute is None or all(
        (match.source.attribute or "") == attribute for match in here
    )
    if reads_as_before and _is_same(field, {match.node for match in here}, nodes, segments):
        return state
    old = next((match.source for match in here if match.node in nodes), field.sources[0])
    if attribute is not None and attribute != (old.attribute or ""):
        old = Selector(read="attribute" if attribute else "text", attribute=attribute or None)
    elif not any(occurrence_of(node, old).text for node in nodes) and not old.attribute:
        old = Selector()
    uncut = old.model_copy(update={"cut": None})
    wanted = _by_record([occurrence_of(node, uncut) for node in nodes], field, segments)
    texts = (value.text for found in wanted.values() for value in found)
    cut = old.cut if any(substrings(old.cut, text) for text in texts) else None
    kept: dict[str, object] = {"cut": cut, "without": old.without}
    if cut and cut.template:
        kept["line_breaks"] = old.line_breaks
    sources = [source.model_copy(update=kept) for source in _learned(state, path, wanted, session)]
    state = without_examples(state, path)
    state = with_sources(state, path, [(source, False) for source in sources])
    return with_kinds_refused(state, path, session)


def _is_same(
    field: Field, taken: set[IndexedNode], wanted: Sequence[IndexedNode], segments: Segmentation
) -> bool:
    """Return whether a field takes these elements already, but for those that give no value."""
    inside = {node for node in wanted if field.inherited or segments.unit_of(node)}
    selected = {
        wanted[0].page_index.node_of[element]
        for source in field.sources
        for element in select(source, wanted[0].page_index.page.document)
    }
    return bool(inside) and taken <= inside <= selected


def _by_record(occurrences: Sequence[Occurrence], field: Field, segments: Segmentation) -> _Wanted:
    wanted: _Wanted = {}
    record_of = segments.record_after if field.inherited else segments.owner
    for value in (occurrence for occurrence in occurrences if occurrence.text):
        record = record_of(value.node)
        if record is not None and (field.repeated or field.inherited or record not in wanted):
            wanted[record] = [value] if field.inherited else [*wanted.get(record, ()), value]
    if not wanted:
        raise LearningError("None of those elements has a value inside a record. Select others.")
    return wanted


def _learned(
    state: State, path: FieldPath, wanted: _Wanted, session: SessionPages
) -> list[Selector]:
    """Return sources for the wanted values. Each round adds a record that the last got wrong."""
    field, segments = state.fields[path], session.segmentations(state, path)[-1]
    examples = FieldExamples(field.name, repeated=field.repeated, inherited=field.inherited)
    record: int | None = next(iter(wanted))
    page = segments.spans[record or 0][0].page_index
    shown = [at for at, span in enumerate(segments.spans) if span[0].page_index is page]
    for _ in range(_MOST_ROUNDS):
        start = segments.spans[record or 0][0]
        found = wanted.get(record or 0, [])
        examples.values += [ValueExample(value.text, [value], start) for value in found]
        if not found:
            examples.lacking.append(start)
        learned = learn_field(examples, segments, session.cache).field
        trial = with_sources(state, path, [(source, False) for source in learned.sources])
        got = column(without_exceptions(trial), path, session)
        wrong = (
            at
            for at in (wanted if field.inherited else shown)
            if [match.node for match in got.get(at, ())]
            != [value.node for value in wanted.get(at, ())]
        )
        if (record := next(wrong, None)) is None:
            return list(learned.sources)
    raise LearningError(f"No rule takes just those nodes as '{field.name}'. Select others.")
