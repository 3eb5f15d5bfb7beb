"""Relearns those patterns of a lesson that its labels have made out of date."""

from dataclasses import replace

from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.interactive.exclusions import excluding, exclusions_of
from deepwell.wrappers.interactive.labels import FieldPath, selected_nodes
from deepwell.wrappers.interactive.pages import SessionPages
from deepwell.wrappers.interactive.state import Level, State
from deepwell.wrappers.learning.examples import FieldExamples, RecordExamples, ValueExample
from deepwell.wrappers.learning.fields import learn_field
from deepwell.wrappers.learning.patterns import segment


class Relearning:
    """One round of learning. Patterns that need no change are kept."""

    def __init__(self, state: State, session: SessionPages, *, keep_records: bool = False) -> None:
        self.keep_records = keep_records
        self.state, self.indexes, self.cache = state, session.indexes(state), session.cache
        self.levels, self.fields = dict(state.levels), dict(state.fields)
        self.uncertainties = dict(state.uncertainties)

    def run(self, changed: FieldPath | None) -> State:
        """Return the state with its patterns relearned. `changed` is the path just labelled."""
        if self.state.fields:
            self._level((), None, changed, moved=False)
        levels = {p: v for p, v in self.levels.items() if self.state.names_in(p)}
        return replace(
            self.state, levels=levels, fields=self.fields, uncertainties=self.uncertainties
        )

    def field_examples(self, path: FieldPath) -> FieldExamples:
        """Return a field's labels as examples for the learner."""
        if path not in self.fields:
            return FieldExamples(path[-1], nested=self._record_examples(path))
        known = self.fields[path]
        found = FieldExamples(path[-1], inherited=known.inherited, complete=False)
        for label in (label for label in self.state.labels if label.path == path):
            if label.verdict == "is":
                found.values += [ValueExample(label.text, [*label.occurrences], label.anchors[-1])]
            elif label.verdict == "lacks":
                found.lacking.append(label.node)
            elif not label.exact:
                found.rejected += label.occurrences
        crowded = len({value.anchor for value in found.values}) < len(found.values)
        found.repeated = known.repeated or crowded
        return found

    def _record_examples(self, level: FieldPath) -> RecordExamples:
        inside = (label for label in self.state.labels if label.path[: len(level)] == level)
        labels = [label for label in inside if label.verdict == "is"]
        outer = {label.anchors[len(level)]: label.anchors[len(level) - 1] for label in labels}
        fields = [self.field_examples((*level, name)) for name in self.state.names_in(level)]
        single = None if level else self.state.single
        return RecordExamples(list(outer), fields, single=single, outer=list(outer.values()))

    def _rejected(
        self, level: FieldPath, examples: RecordExamples, segments: Segmentation | None
    ) -> list[IndexedNode]:
        """Return the records that were rejected outright, or in every one of their fields."""
        rejected = self.state.rejected_records(level)
        if not (segments and segments.records) or segments.is_run:
            return rejected
        by_field = [[one.node for one in field.rejected] for field in examples.fields]
        for node in by_field[0]:
            unit = segments.unit_of(node) or node
            in_every_field = all(any(map(unit.contains, nodes)) for nodes in by_field)
            is_whole = len(by_field) > 1 or unit.text_length == node.text_length
            if in_every_field and is_whole and not any(map(unit.contains, examples.anchors)):
                rejected.append(node)
        return rejected

    def _level(
        self,
        level: FieldPath,
        outer: Segmentation | None,
        changed: FieldPath | None,
        *,
        moved: bool,
    ) -> None:
        examples, old = self._record_examples(level), self.levels.get(level)
        segments = Segmentation(old.records, self.indexes, outer) if old else None
        examples.rejected = self._rejected(level, examples, segments)
        rejected = frozenset(examples.rejected)
        # A new field tells more of what a record is, unless the records came from a wrapper.
        grew = any(not one.sources for path, one in self.fields.items() if path[:-1] == level)
        grew = grew and self.state.is_taught(()) and not self.keep_records
        starts = frozenset(span[0] for span in segments.spans) if segments else frozenset()
        if old and old.records and (rejected > old.rejected or not self.state.is_taught(())):
            examples.previous_selection = starts
        is_current = old and segments and old.rejected == rejected
        if grew or not (segments and is_current and _covers(segments, examples)):
            segments = segment(examples, self.indexes, self.cache, outer)
            if old and segments.records and (earlier := exclusions_of(old.records)):
                segments = Segmentation(excluding(segments.records, earlier), self.indexes, outer)
            # A field's rule is as good in fewer records as it was in all of them.
            is_narrower = {span[0] for span in segments.spans} < starts
            moved = moved or not old or (segments.records != old.records and not is_narrower)
            self.levels[level] = Level(segments.records, rejected)
        for one in examples.fields:
            path = (*level, one.name)
            if one.nested:
                self._level(path, segments, changed, moved=moved)
            elif path == changed or (moved and self.state.is_taught(path) and one.values):
                self._field(path, one, segments, moved=moved)

    def _field(
        self, path: FieldPath, examples: FieldExamples, segments: Segmentation, *, moved: bool
    ) -> None:
        old = self.fields[path]
        is_rejection = self.state.labels[-1][:2] == (path, "is not") if self.state.labels else False
        # A few inferred examples do not stand for all that the rule takes.
        if not moved and (is_rejection or not self.state.is_taught(path)):
            examples.previous_selection = selected_nodes(old, segments)
        learned, _, self.uncertainties[path] = learn_field(examples, segments, self.cache)
        earlier = exclusions_of(*old.sources)
        sources = tuple(excluding(source, earlier) for source in learned.sources)
        update = {"sources": sources, "repeated": learned.repeated, "inherited": learned.inherited}
        self.fields[path] = old.model_copy(update=update)


def _covers(segments: Segmentation, examples: RecordExamples) -> bool:
    """Return whether each example has a record to itself, with all its values in it."""
    owners = [segments.owner(anchor) for anchor in examples.anchors]
    if None in owners or len(set(owners)) < len(owners):
        return False
    nested = (anchor for one in examples.fields if one.nested for anchor in one.nested.anchors)
    values = (value for one in examples.fields if not one.inherited for value in one.values)
    apart = (segments.owner(v.occurrences[0].node) != segments.owner(v.anchor) for v in values)
    return all(map(segments.unit_of, nested)) and not any(apart)
