"""`combine`: matches the conditions, options and columns of saved sites."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from deepwell.errors import UsageError
from deepwell.sites.combined.attributes import Attribute, columns_in, conditions_in
from deepwell.sites.combined.features import MATCHES, pair_features
from deepwell.sites.combined.grouping import (
    DOUBTFUL_COST,
    RIVAL_MARGIN,
    SURE_COST,
    AttributeGroup,
    grouped,
)
from deepwell.sites.combined.model import DOUBT, BySite, Combination, SharedCondition
from deepwell.sites.combined.options import shared_options
from deepwell.sites.site import Site


def combine(sites: Sequence[str | Path]) -> Combination:
    """Return saved sites under shared names, which are those of the first site that has each."""
    paths = _named(sites)
    members = {name: Site.load(path) for name, path in paths.items()}
    for name in (name for name, site in members.items() if not site.field_names):
        raise UsageError(f"{paths[name]} has no columns yet. Save it from a query with results.")
    conditions = [one for name, site in members.items() for one in conditions_in(name, site)]
    columns = [one for name, site in members.items() for one in columns_in(name, site)]

    @cache
    def own_cost(a: Attribute, b: Attribute) -> float:
        return MATCHES.cost(pair_features(a, b))

    partners = _partners(conditions, columns)

    def cost(a: Attribute, b: Attribute) -> float:
        """Return the cost of a pair. A condition and its own column vouch for each other."""
        has_both = a in partners and b in partners
        agree = has_both and own_cost(partners[a], partners[b]) <= DOUBTFUL_COST
        return own_cost(a, b) + MATCHES.cost({"partner_matches": agree})

    table = _by_name(grouped(columns, cost))
    shared = {
        name: SharedCondition(
            kind=group.members[0].kind,
            sites=_by_site(group),
            column=_column_of(group, table),
            options=shared_options([*group.members, *group.doubtful]),
        )
        for name, group in _by_name(grouped(conditions, cost)).items()
    }
    return Combination(
        sites={name: str(path) for name, path in paths.items()},
        conditions=shared,
        columns={name: _by_site(group) for name, group in table.items()},
    ).with_members(members)


def _named(sites: Sequence[str | Path]) -> dict[str, Path]:
    """Return each file under its stem, or with its folder's name if two have the same."""
    paths = [Path(one).absolute() for one in sites]
    if len(set(paths)) < max(len(paths), 2):
        raise UsageError("Give two or more site files, each once.")
    stems = [path.stem for path in paths]
    named = {p.stem if stems.count(p.stem) == 1 else f"{p.parent.name}_{p.stem}": p for p in paths}
    if len(named) < len(paths):
        raise UsageError("Two site files have the same name. Rename one.")
    return named


def _link_cost(condition: Attribute, column: Attribute) -> float:
    features = pair_features(condition, column)
    # A keyword box searches more than one column, and a text box says little of what it holds.
    return 0 if "keyword" in condition.words else MATCHES.cost(features | {"sole_code_or_link": 0})


def _partners(conditions: list[Attribute], columns: list[Attribute]) -> dict[Attribute, Attribute]:
    """Return each condition's column on its own site, and each such column's condition."""
    found = {}
    for one in conditions:
        costs = {it: _link_cost(one, it) for it in columns if it.site == one.site}
        ranked = sorted(costs, key=costs.__getitem__)
        if ranked and _is_sure(sorted(costs.values())):
            found[one], found[ranked[0]] = ranked[0], one
    return found


def _is_sure(costs: list[float]) -> bool:
    return costs[0] <= SURE_COST and all(it >= costs[0] + RIVAL_MARGIN for it in costs[1:2])


def _column_of(group: AttributeGroup, table: dict[str, AttributeGroup]) -> str | None:
    """Return the shared column that shows a shared condition's value, marked if in doubt."""
    costs = {
        name: min(
            (_link_cost(a, b) for a in group.members for b in column.members if a.site == b.site),
            default=0,
        )
        for name, column in table.items()
    }
    best = min(costs, key=costs.__getitem__)
    if costs[best] > DOUBTFUL_COST:
        return None
    return best if _is_sure(sorted(costs.values())) else DOUBT + best


def _by_site(group: AttributeGroup) -> BySite:
    own: BySite = {one.site: one.key for one in group.members}
    return own | {one.site: DOUBT + one.key for one in group.doubtful}


def _by_name(groups: Iterable[AttributeGroup]) -> dict[str, AttributeGroup]:
    found: dict[str, AttributeGroup] = {}
    for group in groups:
        name = group.members[0].name
        while name in found:
            name += f"_{group.members[0].site}"
        found[name] = group
    return found
