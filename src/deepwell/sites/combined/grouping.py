"""Groups the sites' attributes, so that each group has at most one attribute of each site."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from deepwell.sites.combined.attributes import Attribute

SURE_COST, DOUBTFUL_COST = -3, -1
"""A match is sure at the first cost or below, and is proposed at the second."""
RIVAL_MARGIN = 1
_CONFLICT_COST = 1

Cost = Callable[[Attribute, Attribute], float]


@dataclass(eq=False)
class AttributeGroup:
    """Attributes that are one thing, in the order of their sites, and those that may be."""

    members: list[Attribute]
    doubtful: list[Attribute] = field(default_factory=list)

    @property
    def sites(self) -> set[str]:
        return {one.site for one in self.members}


def grouped(attributes: Sequence[Attribute], cost: Cost) -> list[AttributeGroup]:
    """Return the groups, in the order of their first members.

    The cheapest pairs are joined first, so two sites that look unlike can meet through a third.
    """
    costs: dict[Attribute, dict[Attribute, float]] = defaultdict(dict)
    pairs = [(a, b) for a, b in combinations(attributes, 2) if a.site != b.site]
    for a, b in pairs:
        costs[a][b] = costs[b][a] = cost(a, b)
    pairs = sorted((p for p in pairs if costs[p[0]][p[1]] < 0), key=lambda p: costs[p[0]][p[1]])
    group_of = {one: AttributeGroup([one]) for one in attributes}
    of_site: dict[str, list[Attribute]] = defaultdict(list)
    for one in attributes:
        of_site[one.site].append(one)

    def has_rival(a: Attribute, b: Attribute) -> bool:
        free = (it for it in of_site[b.site] if it is not b and a.site not in group_of[it].sites)
        return any(costs[a][it] < costs[a][b] + RIVAL_MARGIN for it in free)

    def can_join(ours: AttributeGroup, theirs: AttributeGroup) -> bool:
        others = (costs[a][b] for a in ours.members for b in theirs.members)
        return ours.sites.isdisjoint(theirs.sites) and max(others) < _CONFLICT_COST

    # A rival may find its own match in the first round.
    for a, b in [pair for pair in pairs if costs[pair[0]][pair[1]] <= SURE_COST] * 2:
        ours, theirs = group_of[a], group_of[b]
        if (
            ours is not theirs
            and can_join(ours, theirs)
            and not (has_rival(a, b) or has_rival(b, a))
        ):
            ours.members += theirs.members
            group_of.update(dict.fromkeys(theirs.members, ours))
    order = {one: at for at, one in enumerate(attributes)}
    for group in group_of.values():
        group.members.sort(key=order.__getitem__)
    proposed: set[AttributeGroup] = set()
    # A pair with hardly any evidence is proposed only if nothing else is left for either.
    for pair in pairs:
        if costs[pair[0]][pair[1]] > DOUBTFUL_COST and (has_rival(*pair) or has_rival(*pair[::-1])):
            continue
        ours, theirs = sorted((group_of[one] for one in pair), key=lambda it: order[it.members[0]])
        is_free = not theirs.doubtful and theirs.sites.isdisjoint(it.site for it in ours.doubtful)
        if (
            ours is not theirs
            and is_free
            and not {ours, theirs} & proposed
            and can_join(ours, theirs)
        ):
            ours.doubtful += theirs.members
            proposed.add(theirs)
    return [group for group in dict.fromkeys(group_of.values()) if group not in proposed]
