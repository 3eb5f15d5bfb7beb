"""Adds a second source to a field whose value some records show in other markup."""

from collections.abc import Collection, Iterator, Sequence

from deepwell.language.value_types import value_key
from deepwell.pages.tree import Node
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.index.figures import shared_figures
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.xpath import figure_text

_SAME_LOOK = {"b": "strong", "strong": "b", "i": "em", "em": "i", "th": "td", "td": "th"}

_Values = dict[Node, str]


def with_fallback(
    field: Field, rivals: Sequence[Field], segments: Segmentation, lacking: Sequence[IndexedNode]
) -> Field:
    """Return the field, with a further source if one fills its gaps with values of its kind.

    `rivals` give the examples too, but cost more. `lacking` are in records that have no value.
    """
    fallbacks = list(_fallbacks(field, rivals))
    if field.repeated or field.inherited or segments.records is None or not fallbacks:
        return field
    values = _values(field, segments)
    if len(values) == len(segments.spans):
        return field
    owners = (at for at in map(segments.owner, lacking) if at is not None)
    taught_empty = {segments.spans[at][0].element for at in owners}
    for sources in fallbacks:
        other = _values(field.model_copy(update={"sources": sources}), segments)
        added = [text for record, text in other.items() if record not in values]
        if not added or _contradicts(other, values, taught_empty):
            continue
        if figures := shared_figures(list(values.values())):
            fits = all(any(one in figure_text(text) for one in figures) for text in added)
        else:
            # Words alone cannot show that a value is this field's, and not its neighbour's.
            fits = _reads_same_place(field.sources[0], sources[0])
        if fits:
            return field.model_copy(update={"sources": (*field.sources, *sources)})
    return field


def _contradicts(other: _Values, values: _Values, taught_empty: Collection[Node]) -> bool:
    """Return whether other values differ from the field's, or fill a record that has none."""
    return any(
        value_key(text) != value_key(values[record]) if record in values else record in taught_empty
        for record, text in other.items()
    )


def _fallbacks(field: Field, rivals: Sequence[Field]) -> Iterator[tuple[Selector, ...]]:
    """Yield the sources to try: the field's own under a look-alike tag, then each rival's."""
    source = field.sources[0]
    if source.tag in _SAME_LOOK:
        yield (source.model_copy(update={"tag": _SAME_LOOK[source.tag]}),)
    yield from (rival.sources for rival in rivals)


def _reads_same_place(source: Selector, other: Selector) -> bool:
    """Return whether one source reads the other's look-alike tag, or the whole of its cell."""
    is_cell = other.tag == "td" and other.read == "text" and not other.cut
    return other.tag == _SAME_LOOK.get(source.tag) or (is_cell and source.tag != "td")


def _values(field: Field, segments: Segmentation) -> _Values:
    """Return a field's values by the first element of their records."""
    values = {}
    for index in segments.indexes:
        found = read_page(segments.records, [field], index.page)
        for span, record in zip(found.nodes, found.records, strict=True):
            values[span[0]] = str(record[field.name])
    return values
