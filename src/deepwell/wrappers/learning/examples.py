"""Labelled examples: the learner's input, whether from values, clicks or a guess."""

from dataclasses import dataclass, field

from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.learning.occurrences import Occurrence
from deepwell.wrappers.patterns import Substring


@dataclass
class ValueExample:
    """One example of a field."""

    text: str
    occurrences: list[Occurrence]
    """Where it may be on the page."""
    anchor: IndexedNode
    """An element of its record."""


@dataclass
class FieldExamples:
    """The positive and negative examples of one field."""

    name: str
    values: list[ValueExample] = field(default_factory=list)
    lacking: list[IndexedNode] = field(default_factory=list)
    """An element of each record that is known to lack the field."""
    cut: Substring | None = None
    """The cut that gives the values, if it is settled and so not to be learned."""
    repeated: bool = False
    inherited: bool = False
    complete: bool = True
    """Whether a record with an example of a repeated field has no values but the examples."""
    nested: "RecordExamples | None" = None


@dataclass
class RecordExamples:
    """The examples for one level of records."""

    anchors: list[IndexedNode]
    """An element of each example record, of the same field where possible."""
    fields: list[FieldExamples]
    rejected: list[IndexedNode] = field(default_factory=list)
    """Elements of things that are not records."""
    outliers: list[IndexedNode] = field(default_factory=list)
    """Elements at which an earlier candidate found records that are unlike the examples."""
    grouped: bool = False
    """Whether the examples may be in different groups, so that their roots lie a level deeper."""
    single: bool | None = None
    """Whether each page is one record; None leaves that to the learner."""
    outer: list[IndexedNode] = field(default_factory=list)
    """For each anchor of a nested record, the anchor of the record around it."""
