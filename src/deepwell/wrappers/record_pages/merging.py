"""Adds to a wrapper's fields what a comparison proposes and they do not yet read."""

from collections.abc import Iterable, Sequence

from deepwell.pages.page import Page
from deepwell.pages.tree import Node
from deepwell.wrappers.comparison.caption_candidates import COLONS
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.filters import Or
from deepwell.wrappers.patterns import Field
from deepwell.wrappers.record_pages.proposal import ProposedField, free_name, named_fields

ReadNodes = dict[str, set[Node]]
"""The nodes that each field reads on some pages. A member of a list is `parties.name`."""


def merged_fields(
    fields: Sequence[Field], proposals: Sequence[ProposedField], pages: Sequence[Page]
) -> list[Field]:
    """Return the fields, with further sources and members, and then the new fields."""
    if not fields:
        return named_fields(proposals)
    kept = {field.name: field for field in fields}
    read = _nodes_read(fields, pages)
    new = []
    for proposal in proposals:
        proposed = proposal.field
        wanted = _nodes_read([proposed], pages)
        nodes = wanted[proposed.name]
        readers = [field for field in fields if _overlap(nodes, read[field.name])]
        own = _own_field(proposal, fields, readers, read)
        if proposed.fields and own:
            kept[own.name] = _with_members(kept[own.name], proposed, read, wanted)
        elif proposed.fields or _is_other_part(proposal, readers):
            new.append(proposal)
        elif _all_inside(nodes, (read[reader.name] for reader in readers)):
            continue  # The fields read it already.
        elif own and proposed.repeated and not own.repeated:
            # Earlier records have a single value in that column, so it cannot become a list.
            proposal.names = [f"all_{own.name}"]
            new.append(proposal)
        elif own:
            kept[own.name] = _with_sources(kept[own.name], proposed)
        else:
            new.append(proposal)
    return [*kept.values(), *named_fields(new, kept)]


def _own_field(
    proposal: ProposedField, fields: Sequence[Field], readers: Sequence[Field], read: ReadNodes
) -> Field | None:
    """Return the field that reads some proposed values, or has their name and reads nothing."""
    idle = [field for field in fields if not read[field.name]] if proposal.is_captioned else []
    namesakes = [field for field in idle if field.name == proposal.names[0]]
    is_nested = bool(proposal.field.fields)
    return next((one for one in (*readers, *namesakes) if bool(one.fields) == is_nested), None)


def _is_other_part(proposal: ProposedField, readers: Sequence[Field]) -> bool:
    """Return whether a caption's value is cut from a text of which fields read only other parts."""

    def starts(field: Field) -> set[str]:
        return {one.cut.after.text for one in field.sources if one.cut and one.cut.after}

    own = starts(proposal.field) - set(COLONS)
    return bool(own) and all(starts(field) and starts(field).isdisjoint(own) for field in readers)


def _nodes_read(fields: Sequence[Field], pages: Sequence[Page]) -> ReadNodes:
    found: ReadNodes = {field.name: set() for field in fields}
    for page in pages:
        for nodes_by_name in read_page(None, fields, page).field_nodes:
            for name, nodes in nodes_by_name.items():
                found.setdefault(name, set()).update(nodes)
    return found


def _touches(nodes: set[Node], others: set[Node]) -> list[bool]:
    """Return for each node whether it is, holds or lies inside one of the others."""
    around = {ancestor for node in others for ancestor in node.ancestors}
    return [node in around or not others.isdisjoint((node, *node.ancestors)) for node in nodes]


def _overlap(nodes: set[Node], others: set[Node]) -> bool:
    return any(_touches(nodes, others))


def _all_inside(nodes: set[Node], read: Iterable[set[Node]]) -> bool:
    return all(_touches(nodes, set().union(*read)))


def _with_sources(field: Field, proposed: Field) -> Field:
    """Return the field with the proposed sources too. Where it has only such, in their order."""
    if set(field.sources) <= set(proposed.sources):
        return field.model_copy(update={"sources": proposed.sources})
    sources = tuple(dict.fromkeys((*field.sources, *proposed.sources)))
    return field.model_copy(update={"sources": sources})


def _with_members(field: Field, proposed: Field, read: ReadNodes, wanted: ReadNodes) -> Field:
    """Return a list of objects with the proposed rows and members too."""
    members = {member.name: member for member in field.fields or ()}
    taken: set[Node] = set().union(*(read.get(f"{field.name}.{name}", ()) for name in members))
    for member in proposed.fields or ():
        nodes = wanted.get(f"{proposed.name}.{member.name}", set())
        is_link = member.sources[0].attribute is not None
        # A link lies inside a cell whose text may be read already.
        is_read = not nodes.isdisjoint(taken) if is_link else _overlap(nodes, taken)
        if nodes and not is_read and all(member.sources != one.sources for one in members.values()):
            name = free_name([member.name], members)
            members[name] = member.model_copy(update={"name": name})
    records = field.records
    if records and proposed.records and not _all_inside(wanted[proposed.name], [read[field.name]]):
        either = Or(any=(records.where, proposed.records.where))
        records = records.model_copy(update={"where": either})
    return field.model_copy(update={"records": records, "fields": tuple(members.values())})
