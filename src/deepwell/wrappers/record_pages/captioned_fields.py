"""Makes a field of each caption of some units."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deepwell.language.columns import column_name
from deepwell.wrappers.comparison.caption_candidates import Slot
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.filters import StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field, Pattern, Selector
from deepwell.wrappers.record_pages.controls import is_button_or_command
from deepwell.wrappers.record_pages.narrowing import narrowed, selected
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, Unit, in_all_units
from deepwell.wrappers.values.text import read_text, substrings
from deepwell.wrappers.xpath import quoted_text

UnitValues = dict[int, list[CaptionedValue]]
"""The values of one caption, by the number of their unit."""


class NamedValues(NamedTuple):
    """The values of one caption, and the name for their field."""

    name: str
    values: UnitValues


def by_caption(
    units: Sequence[Unit], values: Sequence[CaptionedValue], samples: Samples
) -> Iterator[NamedValues]:
    """Yield the values of each caption, or of each section where a unit has it twice."""
    found: dict[str, UnitValues] = {}
    for value in values:
        number = next(at for at, unit in enumerate(units) if unit.contains(value.caption.holder))
        if name := column_name(value.caption.text):
            found.setdefault(name, {}).setdefault(number, []).append(value)
    for name, own in found.items():
        if not is_repeated(own):
            yield NamedValues(name, own)
            continue
        for place, part in _by_place(own, samples).items():
            is_section = isinstance(place, str) and place not in ("", name)
            yield NamedValues(f"{place}_{name}" if is_section else name, part)


def is_repeated(values: UnitValues) -> bool:
    """Return whether a unit has several different values under the caption."""
    return any(len({value.text for value in own}) > 1 for own in values.values())


def _by_place(values: UnitValues, samples: Samples) -> dict[str | Slot, UnitValues]:
    """Part the values of one caption by their sections, or else by their slots."""
    sections = _section_names(values, samples)
    has_sections = any(len({sections[value] for value in own}) > 1 for own in values.values())
    has_slots = any(len({value.caption.slot for value in own}) > 1 for own in values.values())
    if not has_sections and not has_slots:
        return {"": values}
    parts: dict[str | Slot, UnitValues] = {}
    for number, own in values.items():
        for value in own:
            place = sections[value] if has_sections else value.caption.slot
            parts.setdefault(place, {}).setdefault(number, []).append(value)
    return parts


def _section_names(values: UnitValues, samples: Samples) -> dict[CaptionedValue, str]:
    """Return each value's section. A title that only one of several units has names none."""
    names = {
        value: column_name(samples.section_name(value.caption.holder))
        for value in in_all_units(values)
    }
    if len(values) == 1:
        return names
    units_with = Counter(name for own in values.values() for name in {names[one] for one in own})
    return {value: name if units_with[name] > 1 else "" for value, name in names.items()}


def captioned_field(
    named: NamedValues, units: Sequence[Unit], samples: Samples
) -> ProposedField | None:
    """Return the field that reads just these values, or None if no rule does."""
    every = in_all_units(named.values)
    repeated = is_repeated(named.values)
    candidates = dict.fromkeys(source for value in every for source in value.sources)
    readings = [
        one for source in candidates if (one := _exact(source, named.values, units, samples))
    ]
    if not readings:
        return None
    # The first source that gives a value counts, so one that reads only a part comes later.
    readings.sort(key=lambda reading: reading.misread)
    sources = []
    read: set[CaptionedValue] = set()
    for reading in readings:
        # A list takes the values of all its sources, and would have some twice.
        if not repeated or read.isdisjoint(reading.values):
            sources.append(reading.source.model_copy(update={"without": _commands(every)}))
            read.update(reading.values)
    field = Field(name="value", sources=tuple(sources), repeated=repeated)
    return ProposedField(field, [named.name], [value.caption.holder for value in every])


def _commands(values: Sequence[CaptionedValue]) -> tuple[Pattern, ...]:
    """Return the rules for the buttons, and links such as "Edit", that stand in every value."""
    found = [
        {
            (node.step, quoted_text(node.element))
            for part in value.elements
            for node in part.subtree()
            if node.text_length and node.text != value.text and is_button_or_command(node)
        }
        for value in values
    ]
    shared = sorted(set.intersection(*found))
    return tuple(Pattern(tag=tag, where=StoredFilter(text=text)) for tag, text in shared)


class _SourceReading(NamedTuple):
    """A source, the values that it reads, and how many of them it reads only in part."""

    source: Selector
    values: Sequence[CaptionedValue]
    misread: int


def _text(source: Selector, node: IndexedNode) -> str:
    text = read_text(node.element, source, node.page_index.page)
    return next(iter(substrings(source.cut, text)), "")


def _places(values: Sequence[CaptionedValue]) -> dict[IndexedNode, CaptionedValue]:
    """Return the value for each element at which a source may read it."""
    places = {value.caption.holder: value for value in values}
    for value in values:
        inside = (node for part in value.elements for node in part.subtree())
        places.update(dict.fromkeys((value.anchor, *inside), value))
    return places


def _exact(
    source: Selector, values: UnitValues, units: Sequence[Unit], samples: Samples
) -> _SourceReading | None:
    """Narrow a source so that it reads just these values. Return None if it reads none."""
    anchors = {value.anchor for value in in_all_units(values)}
    if any(not anchors.isdisjoint(unit.nodes) for unit in units):
        source = source.model_copy(update={"itself": True})
    found = selected(source, [unit.nodes[0] for unit in units])
    repeated = is_repeated(values)
    wanted: dict[IndexedNode, CaptionedValue] = {}
    unwanted = set()
    for number, unit in enumerate(units):
        own = values.get(number, [])
        harmless = {""} if repeated else {"", *(value.text for value in own)}
        places = _places(own)
        for node in filter(found.__contains__, unit.all_nodes()):
            if value := places.get(node):
                wanted[node] = value
            elif _text(source, node) not in harmless:
                unwanted.add(node)
    misread = sum(_text(source, node) not in ("", value.text) for node, value in wanted.items())
    if unwanted and not wanted:
        return None
    exact = narrowed(source, list(wanted), unwanted, samples.section_rule)
    # What no rule tells from the values stands under their caption too, as a lone dash does.
    return _SourceReading(exact or source, list(wanted.values()), misread)
