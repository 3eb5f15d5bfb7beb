"""Compares a reply with those that an API was learned from."""

from collections.abc import Iterable, Sequence
from typing import Any

from deepwell.language import replies as names
from deepwell.sites.routes.api.layout import slots_of
from deepwell.sites.routes.api.model import Api
from deepwell.sites.routes.api.pointers import keys_of, name_of, nodes
from deepwell.sites.routes.api.replies import BODY, Reply

# Deeper members are facets and the like, whose names come from the data.
_DEEPEST_MEMBER = 3


def envelope_of(reply: Reply) -> dict[str, bool | None]:
    """Return the members around a reply's records, each with its value if it is a flag."""
    envelope = {}
    for at, value in nodes(reply.body, BODY, reply.records):
        keys = keys_of(at)
        if 1 < len(keys) <= _DEEPEST_MEMBER and not any(map(str.isdecimal, keys)):
            envelope[at] = value if isinstance(value, bool) else None
    return envelope


def envelope_changes(api: Api, reply: Reply) -> list[str]:
    """Return the members of a reply that are new, and the flags that are no longer true."""
    if api.envelope is None:
        return []
    changes = []
    for at, value in envelope_of(reply).items():
        has_fallen = (
            api.envelope.get(at) and not value and not names.PAGING_FLAG.search(name_of(at))
        )
        if at not in api.envelope or has_fallen:
            changes.append(at)
    return changes


def members_of(items: Iterable[Any]) -> tuple[str, ...]:
    """Return the names of the members that some of these objects have."""
    return tuple(sorted({name for item in items if isinstance(item, dict) for name in item}))


def renamed_member(api: Api, items: Sequence[Any]) -> str | None:
    """Return a member that some field is written from and that these objects all lack.

    Some sites leave out a null, so it counts only if a member that was never seen has come.
    """
    present = set(members_of(items))
    if not api.layout or not present or (api.members is not None and present <= set(api.members)):
        return None
    slots = (slot for field in api.layout.fields.values() for slot in slots_of(field.text))
    used = (name for pointer, _ in slots for name in keys_of(pointer)[:1])
    return next((name for name in used if name not in present), None)
