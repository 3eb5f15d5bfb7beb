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
        namesakes = [field for field in fields if field.name == proposal.names[0]]
        if not proposal.is_captioned:
            namesakes = []
        alike = [one for one in (*readers, *namesakes) if bool(one.fields) == bool(proposed.fields)]
        if proposed.fields and alike and (alike[0] in readers or not read[alike[0].name]):
            kept[alike[0].name] = _with_members(kept[alike[0].name], proposed, read, wanted)
        elif _is_other_part(proposal, readers):
            new.append(proposal)
        elif not proposed.fields and _all_inside(nodes, (read[one.name] for one in readers)):
            continue
        elif proposed.repeated and readers and not readers[0].repeated:
            proposal.names = [f"all_{readers[0].name}"]
            new.append(proposal)
        elif not proposed.fields and alike and (alike[0] in readers or not read[alike[0].name]):
            kept[alike[0].name] = _with_sources(kept[alike[0].name], proposed)
        else:
            new.append(proposal)
    return [*kept.values(), *named_fields(new, kept)]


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
    own = [read.get(f"{field.name}.{name}", set()) for name in members]
    for member in proposed.fields or ():
        nodes = wanted.get(f"{proposed.name}.{member.name}", set())
        is_link = member.sources[0].attribute is not None
        if any(member.sources == other.sources for other in members.values()):
            continue
        if nodes and (
            nodes.isdisjoint(set().union(*own))
            if is_link
            else not any(_overlap(nodes, one) for one in own)
        ):
            name = free_name([member.name], members)
            members[name] = member.model_copy(update={"name": name})
    records = field.records
    if records and proposed.records and not _all_inside(wanted[proposed.name], [read[field.name]]):
        either = Or(any=(records.where, proposed.records.where))
        records = records.model_copy(update={"where": either})
    return field.model_copy(update={"records": records, "fields": tuple(members.values())})
