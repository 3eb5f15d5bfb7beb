"""Learns the record pattern from the example units and the elements that look like them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from deepwell.errors import LearningError
from deepwell.wrappers.learning.combination import InseparableError, Task, combine, members
from deepwell.wrappers.learning.generation import (
    HEADING_TAGS,
    HIGHEST,
    Traits,
    behaviours,
    generate,
)
from deepwell.wrappers.learning.likeness import (
    counterparts,
    end_pieces,
    is_caption,
    is_header,
    label_of,
    outline,
    overlap,
    same_kind,
    same_setting,
)
from deepwell.wrappers.learning.rejections import add_quotes, keep_standing
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.learning.surcharges import (
    counts_columns,
    counts_records,
    depends_on_list,
    main_column,
    record_surcharge,
    singles_out,
)
from deepwell.wrappers.learning.tables import heading_row_of
from deepwell.wrappers.patterns import Records

_MOST_MODELS = 6
_POSITION_SURCHARGE = 6.0
_BARRED = 100.0
_MOST_COMPARED = 60


@dataclass
class Units:
    """The example units, and the hunches about the rest."""

    examples: dict[Spot, list[Spot]]
    """Each unit, with the elements in it that hold values."""
    sheets: list[Sheet]
    likely: set[Spot] = field(default_factory=set)
    possible: set[Spot] = field(default_factory=set)
    hollow: set[Spot] = field(default_factory=set)
    """Neighbours with no place for any field. They do little harm: empty records are dropped."""
    doubted: set[Spot] = field(default_factory=set)
    """Those whose values are unlike the examples'. A few are kept, but not a whole kind of them."""
    refused: set[Spot] = field(default_factory=set)
    rejected: list[Spot] = field(default_factory=list)
    """Those that a user refused."""
    standing: frozenset[Spot] = frozenset()


def survey(examples: dict[Spot, list[Spot]], sheets: Sequence[Sheet]) -> Units:
    """Sorts the elements with an example's tag by how much they resemble one."""
    units = Units(examples, list(sheets))
    models = [(unit, nodes, outline(unit)) for unit, nodes in examples.items()][:_MOST_MODELS]
    tags = {unit.tag for unit in examples}
    lists = {unit.parent for unit in examples}
    is_chain = _is_chain(list(examples))
    label = _shared_label(list(examples))
    for spot in (spot for sheet in sheets for spot in sheet.spots if spot.tag in tags):
        beside = spot.parent in lists or (is_chain and _follows(spot, units))
        related = [
            model
            for model in models
            if beside or _is_cousin(spot, model[0]) or spot.kind & model[0].kind
        ]
        if not related or (label and label_of(spot) != label):
            continue
        if is_header(spot, models[0][0]):
            units.refused.add(spot)
            continue
        shape = outline(spot)
        likeness = max(overlap(shape, model) for _, _, model in related)
        filled = max(_share_filled(spot, unit, nodes) for unit, nodes, _ in related)
        misfit = spot.tag == "tr" and all(len(spot.children) != len(u.children) for u in examples)
        if misfit and any(spot.kind and spot.kind == unit.kind for unit in examples):
            units.possible.add(spot)
        elif misfit:
            if len(spot.children) > 1 and filled >= 0.5 and beside:
                units.possible.add(spot)
        elif beside:
            kindred = any(same_kind(spot, unit) for unit in examples)
            if filled and likeness >= (0.3 if kindred else 0.55):
                units.likely.add(spot)
            elif (kindred and (spot.kind or likeness >= 0.3)) or likeness >= 0.55:
                units.possible.add(spot)
            elif not filled:
                units.hollow.add(spot)
        elif filled >= 0.5 and likeness >= 0.6:
            cousin = any(_is_cousin(spot, unit) and same_kind(spot, unit) for unit in examples)
            rich = (
                len(shape) >= 4 or spot.tag in ("li", "tr") or _is_in_next_group(spot, models[0][0])
            )
            if cousin and rich:
                units.likely.add(spot)
            elif rich or (spot.parent and spot.parent.tag_counts[spot.tag] > 3):
                units.possible.add(spot)
    first = models[0][0]
    units.likely.difference_update(end_pieces([s for s in first.siblings if s in units.likely]))
    if heading := heading_row_of(first):
        units.refused.add(heading)
    return units


def _shared_label(units: list[Spot]) -> str:
    """The caption that starts each record, in a list of properties."""
    labels = {label_of(unit) for unit in units}
    if len(labels) > 1 or not (units[1:] or is_caption(units[0])):
        return ""
    # A badge such as "Video:" starts only some records, and the others have no label.
    others = [one for one in units[0].siblings[:_MOST_COMPARED] if one.tag == units[0].tag]
    labelled = [label_of(one) for one in others if one.length]
    is_usual = 3 * sum(map(bool, labelled)) > 2 * len(labelled) and len(set(labelled) - {""}) > 1
    return labels.pop() if is_usual or is_caption(units[0]) else ""


def _is_chain(units: list[Spot]) -> bool:
    """Whether an unclosed tag has put each record inside the one before."""
    known = set(units)
    return any(outer in known for unit in units for outer in islice(unit.lineage(), 1, None))


def _follows(spot: Spot, units: Units) -> bool:
    """Whether an element is the next link of such a chain."""
    outer = next((one for one in islice(spot.lineage(), 1, None) if one.tag == spot.tag), None)
    return outer in units.likely or outer in units.examples


def _is_in_next_group(spot: Spot, unit: Spot) -> bool:
    """Whether two elements are in groups side by side, each under a heading of the same rank."""
    if spot.sheet is not unit.sheet:
        return False
    groups = (one.at_depth(spot.meet(unit).depth + 1) for one in (spot, unit))
    tags = {(heading := group.sibling(-1)) and heading.tag for group in groups}
    return len(tags) == 1 and tags <= HEADING_TAGS | {"dt"}


def _is_cousin(spot: Spot, unit: Spot) -> bool:
    if spot.sheet is unit.sheet:
        return same_setting(spot, unit)
    pairs = zip(spot.lineage(), unit.lineage(), strict=False)
    if spot.kind & unit.kind:
        return all(same_kind(a, b) for a, b in islice(pairs, 1, 2))
    return spot.depth == unit.depth and all(same_kind(a, b) for a, b in islice(pairs, 1, 5))


def _share_filled(spot: Spot, unit: Spot, nodes: Sequence[Spot]) -> float:
    found = [bool(counterparts(node, unit, spot, strict=False)) for node in nodes]
    return sum(found) / len(found) if found else 1.0


def learn_records(
    units: Units, traits: Traits, siblings: int = 0, scope: Sequence[Spot] | None = None
) -> Records:
    examples = list(units.examples)
    steps = {unit.step for unit in examples}
    tag = steps.pop() if len(steps) == 1 else "*"
    spots = scope or [spot for sheet in units.sheets for spot in sheet.spots]
    nodes = [spot for spot in spots if tag in ("*", spot.tag)]
    bit = {node: 1 << at for at, node in enumerate(nodes)}

    def bits(chosen: set[Spot]) -> int:
        return sum(bit[spot] for spot in chosen if spot in bit)

    relatives = {spot for unit in examples for spot in (*unit.lineage(), *unit.subtree())}
    if _is_chain(examples):
        relatives = set()
    if stray := next((unit for unit in examples if unit not in bit), None):
        raise LearningError(f"{stray} is not inside one outer record. Pick a node that is.")
    positives = bits(set(examples))
    negatives = bits(relatives | units.refused) & ~positives
    everything = (1 << len(nodes)) - 1
    likely = bits(units.likely) & ~positives & ~negatives
    doubted = bits(units.doubted) & ~positives & ~negatives
    strangers = everything & ~(positives | negatives | likely | doubted | bits(units.possible))
    lists = {unit.parent for unit in (*examples, *units.likely)}
    beside = bits({node for node in nodes if node.parent in lists}) & strangers
    hollow = 0 if siblings else bits(units.hollow) & beside
    odd = [nodes[at] for some in (beside, doubted) for at in islice(members(some), 8)]
    odd += sorted(units.refused, key=lambda spot: spot.index)
    wanted = generate([(u, 99) for u in examples[:_MOST_MODELS]], traits)
    for level, found in generate([(spot, HIGHEST) for spot in odd], traits).items():
        wanted[level] |= found
    column = main_column(examples[0], traits)
    known = behaviours(wanted, nodes, traits)
    task = Task(
        {probe: selected for probe, selected in known.items() if not depends_on_list(probe)},
        everything,
        positives,
        negatives,
        likely=[(likely, 4.0)],
        unlikely=[
            (beside & ~hollow, 2.8),
            (hollow, 0.6),
            (strangers & ~beside, 2.5),
            (doubted, 2.0),
        ],
        vagueness=2.8,
        negation=0.5,
        surcharges={probe: record_surcharge(probe, column) for probe in known},
    )
    if examples[0].sheet.lines:
        task.surcharges |= {probe: _BARRED for probe in known if counts_columns(probe)}
    if doubted:
        task.surcharges |= {probe: _BARRED for probe in known if singles_out(probe)}
    if units.rejected:
        task.surcharges |= {probe: _POSITION_SURCHARGE for probe in known if counts_records(probe)}
        add_quotes(task, nodes, [(spot, 0) for spot in units.rejected])
    if units.standing:
        keep_standing(task, nodes, units.standing, set(units.rejected))
    try:
        return Records(tag=tag, where=combine(task).rule, siblings=siblings)
    except InseparableError as clash:
        raise LearningError(
            f"Nothing tells the record {nodes[clash.positive]} from {nodes[clash.negative]}, "
            "which is not one. Remove one of the two examples."
        ) from clash
