"""Learns a field's rule from the elements that it should read, as an XPath gives them."""

from collections.abc import Sequence
from dataclasses import replace

from deepwell.errors import LearningError
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.editing import with_sources
from deepwell.wrappers.interactive.exclusions import excluding, exclusions_of, without_exclusions
from deepwell.wrappers.interactive.labels import FieldPath, field_values
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import State
from deepwell.wrappers.interactive.upholding import matches
from deepwell.wrappers.learning.examples import FieldExamples, ValueExample
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.values.text import substrings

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
    here = [pair for pair in matches(field, segments) if pair[1].page_index is nodes[0].page_index]
    reads_as_before = attribute is None or all((s.attribute or "") == attribute for s, _ in here)
    if reads_as_before and _is_same(field, {node for _, node in here}, set(nodes), segments):
        return state
    old = next((source for source, node in here if node in nodes), field.sources[0])
    if attribute is not None and attribute != (old.attribute or ""):
        old = Selector(read="attribute" if attribute else "text", attribute=attribute or None)
    elif not any(_occurrence(node, old).text for node in nodes) and not old.attribute:
        old = Selector()
    wanted = _by_record([_occurrence(node, old) for node in nodes], field, segments)
    sources = _learned(field, wanted, segments, session)
    texts = (one.text for found in wanted.values() for one in found)
    cut = old.cut if any(substrings(old.cut, text) for text in texts) else None
    earlier = exclusions_of(*field.sources)
    kept: dict[str, object] = {"cut": cut, "without": old.without}
    if cut and cut.template:
        kept["line_breaks"] = old.line_breaks
    sources = [excluding(one.model_copy(update=kept), earlier) for one in sources]
    labels = tuple(one for one in state.labels if one.path != path or one.verdict == "is not")
    uncertainties = {other: found for other, found in state.uncertainties.items() if other != path}
    return with_sources(replace(state, labels=labels, uncertainties=uncertainties), path, sources)


def _is_same(
    field: Field, selected: set[IndexedNode], wanted: set[IndexedNode], segments: Segmentation
) -> bool:
    """Return whether a field reads these elements already, if none were rejected or if some are."""
    page = next(iter(wanted)).page_index
    taken = {node for _, node in matches(without_exclusions(field), segments)}
    if field.inherited:
        selected = {
            one.node for found in field_values(field, segments).values() for _, one in found
        }
    inside = {node for node in wanted if field.inherited or segments.unit_of(node)}
    return (
        bool(inside) and {node for node in selected if node.page_index is page} <= inside <= taken
    )


def _occurrence(node: IndexedNode, how: Selector) -> Occurrence:
    return Occurrence(
        node, how.read, how.attribute, how.until, verbatim=how.verbatim, line_breaks=how.line_breaks
    )


def _by_record(occurrences: Sequence[Occurrence], field: Field, segments: Segmentation) -> _Wanted:
    wanted: _Wanted = {}
    for one in (one for one in occurrences if one.text):
        record = (segments.record_after if field.inherited else segments.owner)(one.node)
        if record is not None and (field.repeated or field.inherited or record not in wanted):
            wanted[record] = [one] if field.inherited else [*wanted.get(record, ()), one]
    if not wanted:
        raise LearningError("None of those elements has a value inside a record. Select others.")
    return wanted


def _learned(
    field: Field, wanted: _Wanted, segments: Segmentation, session: SessionPages
) -> list[Selector]:
    """Return sources for the wanted values. Each round adds a record that the last got wrong."""
    examples = FieldExamples(field.name, repeated=field.repeated, inherited=field.inherited)
    record: int | None = next(iter(wanted))
    page = segments.spans[record or 0][0].page_index
    shown = [at for at, span in enumerate(segments.spans) if span[0].page_index is page]
    for _ in range(_MOST_ROUNDS):
        start = segments.spans[record or 0][0]
        found = wanted.get(record or 0, [])
        examples.values += [ValueExample(one.text, [one], start) for one in found]
        examples.lacking += [start] * (not found)
        learned = learn_field(examples, segments, session.cache).field
        got = field_values(learned, segments)
        wrong = (
            at
            for at in (wanted if field.inherited else shown)
            if [one.node for _, one in got.get(at, ())] != [one.node for one in wanted.get(at, ())]
        )
        if (record := next(wrong, None)) is None:
            return list(learned.sources)
    raise LearningError(f"No rule takes just those nodes as '{field.name}'. Select others.")
