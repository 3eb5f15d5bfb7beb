"""A rejection removes what was rejected, and keeps the rest.

Its kind goes with it only if a plain filter names that kind. Otherwise the rule quotes the
rejected record's text, since its position would take another record on the next page.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from deepwell.wrappers.learning.combination import Task
from deepwell.wrappers.learning.generation import Probe, normal_text
from deepwell.wrappers.learning.ranking import cost_of
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.rejection import title_link

_PLAIN_COST = 2.3
_DOUBTFUL_SURCHARGE = 2.0
_QUOTE_COST = 4.0
_LOSS_PRICE = 8.0
_LONGEST_ROUTE = 12
_QUOTE_LENGTHS = (40, 80, 160, 320)


def _reached(outer: Spot, route: Sequence[str]) -> list[str]:
    spots = [outer]
    for step in route:
        spots = [child for spot in spots for child in spot.children if step in ("*", child.tag)]
    return [normal_text(spot.element.text) for spot in spots]


def _quotes(record: Spot) -> Iterator[tuple[list[str], str]]:
    """Texts that may name a record, each with the path to it: its title, then how it starts."""
    if (link := title_link([record.element])) is not None:
        route = [spot.step for spot in record.sheet.spot_of[link].route(record)]
        if len(route) <= _LONGEST_ROUTE:
            yield route, normal_text(link.text)[: _QUOTE_LENGTHS[1]]
    text = normal_text(record.element.text)
    yield from (([], text[:length]) for length in _QUOTE_LENGTHS if text)


def add_quotes(task: Task, nodes: Sequence[Spot], records: Collection[tuple[Spot, int]]) -> None:
    """Adds a filter for each rejected record, given with how many levels it is above the node."""
    for record, level in records:
        inside: dict[Spot, int] = defaultdict(int)
        for at, node in enumerate(nodes):
            if node.depth >= level:
                inside[node.at_depth(node.depth - level)] |= 1 << at
        probe, chosen = None, list[Spot]()
        for route, quote in _quotes(record):
            probe = Probe(level, ("*", 0, "/".join(route), "starts_with", "", quote))
            chosen = [s for s in inside if any(t.startswith(quote) for t in _reached(s, route))]
            if all(spot.holds(record) or record.holds(spot) for spot in chosen):
                break
        if probe:
            task.behaviours[probe] = sum(inside[spot] for spot in chosen)
            task.surcharges[probe] = _QUOTE_COST - cost_of(probe)


def keep_standing(
    task: Task, nodes: Sequence[Spot], standing: Collection[Spot], rejected: Collection[Spot]
) -> None:
    """Expects the old selection, less the smallest kind that explains the rejection."""
    before, refused = (
        sum(1 << at for at, node in enumerate(nodes) if node in spots)
        for spots in (standing, rejected)
    )
    kinds = [
        kind & before
        for probe, bits in task.behaviours.items()
        if cost_of(probe) <= _PLAIN_COST and task.surcharges[probe] < _DOUBTFUL_SURCHARGE
        for kind in (bits, task.everything & ~bits)
        if not kind & task.positives and not before & refused & ~kind
        # It takes two rejections to lose most of a selection.
        if 2 * (kind & before).bit_count() <= before.bit_count() or (kind & refused).bit_count() > 1
    ]
    blamed = min(kinds, key=lambda kind: (kind.bit_count(), kind), default=0)
    kept = before & ~blamed & ~task.negatives & ~task.positives
    task.likely = [*((bits & ~kept, price) for bits, price in task.likely), (kept, _LOSS_PRICE)]
    task.unlikely = [(bits & ~kept, price) for bits, price in task.unlikely]
