"""A field that the comparison suggests, before it has its final name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Field


@dataclass(eq=False)
class ProposedField:
    """A field, the names that would suit it, and where its values stand."""

    field: Field
    names: Sequence[str]
    """The best first."""
    nodes: Sequence[IndexedNode]
    is_captioned: bool = True


def free_name(names: Sequence[str], taken: Collection[str]) -> str:
    """Return the first name that is not taken, or else one made from the first."""
    numbered = (f"{names[0]}_{number}" for number in range(2, len(taken) + 3))
    return next(name for name in (*names, f"other_{names[0]}", *numbered) if name not in taken)


def in_page_order(proposals: Sequence[ProposedField]) -> list[ProposedField]:
    """Return the proposals as the pages order them, where each page shows only some."""
    pages: dict[object, list[tuple[int, int]]] = {}
    for number, proposal in enumerate(proposals):
        for node in proposal.nodes:
            pages.setdefault(node.page_index, []).append((node.order, number))
    merged: list[int] = []
    for shown in sorted(pages.values(), key=len, reverse=True):
        place = 0
        for number in dict.fromkeys(number for _, number in sorted(shown)):
            if number not in merged:
                merged.insert(place, number)
            place = merged.index(number) + 1
    return [proposals[number] for number in merged]


def named_fields(proposals: Sequence[ProposedField], taken: Collection[str] = ()) -> list[Field]:
    """Return the fields in page order, with distinct names. Captions choose first."""
    ordered = in_page_order(proposals)
    names: dict[ProposedField, str] = {}
    for proposal in sorted(ordered, key=lambda proposal: not proposal.is_captioned):
        names[proposal] = free_name(proposal.names, {*taken, *names.values()})
    return [proposal.field.model_copy(update={"name": names[proposal]}) for proposal in ordered]
