"""Makes a field of each caption of some units."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from deepwell.language.columns import column_name
from deepwell.wrappers.comparison.captioned_values import CaptionedValue
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field, Selector
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, Unit
from deepwell.wrappers.values.text import read_text, substrings

UnitValues = dict[int, list[CaptionedValue]]
"""The values of one caption, by the number of their unit."""


def by_caption(
    units: Sequence[Unit], values: Sequence[CaptionedValue], samples: Samples
) -> Iterator[tuple[list[str], UnitValues]]:
    """Yield the names that suit each caption, with its values."""
    found: dict[str, UnitValues] = {}
    for value in values:
        number = next(at for at, unit in enumerate(units) if unit.contains(value.caption.holder))
        if name := column_name(value.caption.text):
            found.setdefault(name, {}).setdefault(number, []).append(value)
    for name, own in found.items():
        if not is_repeated(own):
            yield [name], own
            continue
        for (section, _), part in _by_place(own, samples).items():
            yield [f"{section}_{name}" if section and section != name else name], part


def is_repeated(values: UnitValues) -> bool:
    return any(len({value.text for value in own}) > 1 for own in values.values())


def _by_place(values: UnitValues, samples: Samples) -> dict[tuple[str, object], UnitValues]:
    """Part the values of one caption by their sections, or else by their markup."""
    sections = {
        value: column_name(samples.section_name(value.caption.holder))
        for value in chain.from_iterable(values.values())
    }
    units_with = Counter(name for own in values.values() for name in {sections[v] for v in own})
    if len(values) > 1:
        # A title that only one record has is a value.
        sections = {v: name if units_with[name] > 1 else "" for v, name in sections.items()}
    has_sections = len(set(sections.values())) > 1
    parts: dict[tuple[str, object], UnitValues] = {}
    for number, own in values.items():
        for value in own:
            key = (sections[value], None) if has_sections else ("", value.caption.slot)
            parts.setdefault(key, {}).setdefault(number, []).append(value)
    return parts


def captioned_field(
    names: list[str], values: UnitValues, units: Sequence[Unit], samples: Samples
) -> ProposedField | None:
    """Return the field that reads just these values, or None if no rule does."""
    every = list(chain.from_iterable(values.values()))
    repeated = is_repeated(values)
    candidates = dict.fromkeys(source for value in every for source in value.sources)
    sources = [own for one in candidates if (own := _exact(one, values, units, samples))]
    if not sources:
        return None
    # The first source that gives a value counts, so one that reads only a part comes later.
    sources.sort(key=lambda source: sum(_is_misread(source, value) for value in every))
    if repeated:
        sources = _without_overlap(sources, every)
    field = Field(name="value", sources=tuple(sources), repeated=repeated)
    return ProposedField(field, names, [value.caption.holder for value in every])


def _text(source: Selector, node: IndexedNode) -> str:
    text = read_text(node.element, source, node.page_index.page)
    return next(iter(substrings(source.cut, text)), "")


def _in_value(source: Selector, value: CaptionedValue) -> list[IndexedNode]:
    """Return the elements that a source selects at a value's place."""
    index, holder = value.anchor.page_index, value.caption.holder
    parts = [index.node_of[node] for node in value.nodes if node in index.node_of]
    return [
        node
        for node in selected(source, [holder])
        if node in (holder, value.anchor) or any(part.contains(node) for part in parts)
    ]


def _is_misread(source: Selector, value: CaptionedValue) -> bool:
    return any(_text(source, node) not in ("", value.text) for node in _in_value(source, value))


def _without_overlap(sources: list[Selector], values: list[CaptionedValue]) -> list[Selector]:
    """Return sources of which no two read the same value, which a list would then have twice."""
    kept = []
    read: set[CaptionedValue] = set()
    for source in sources:
        own = {value for value in values if _in_value(source, value)}
        if own.isdisjoint(read):
            kept.append(source)
            read |= own
    return kept


def _exact(
    source: Selector, values: UnitValues, units: Sequence[Unit], samples: Samples
) -> Selector | None:
    """Return the source, narrowed so that it reads nothing but these values."""
    if any(
        node is value.anchor
        for unit in units
        for node in unit.nodes
        for value in chain(*values.values())
    ):
        source = source.model_copy(update={"itself": True})
    found = selected(source, [unit.nodes[0] for unit in units])
    wanted, unwanted = [], set()
    for number, unit in enumerate(units):
        own = values.get(number, [])
        at_values = [node for value in own for node in _in_value(source, value)]
        wanted += at_values
        harmless = {"", *(value.text for value in own if not is_repeated(values))}
        others = (node for node in found if unit.contains(node) and node not in at_values)
        unwanted |= {node for node in others if _text(source, node) not in harmless}
    if not wanted:
        return None if unwanted else source
    return narrowed(source, wanted, unwanted, samples.section_rule)
