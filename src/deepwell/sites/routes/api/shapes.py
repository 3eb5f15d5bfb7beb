"""Compares a reply's envelope, the members around its records, with those that were learned."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from deepwell.digests import digest
from deepwell.language import replies as names
from deepwell.language.regex import regex
from deepwell.sites.routes.api.model import Api, Envelope, NotShownError
from deepwell.sites.routes.api.pointers import as_text, keys_of, leaves, name_of, step, value_at
from deepwell.sites.routes.api.replies import Reply

_ABSENT, _BLANK, _TEXT, _NUMBER = "absent", "blank", "text", "number"
_CODE = regex(r"[^\W\d][^\d/]{0,19}")
"""A text such as `OK`, which is expected to stay as it is."""
_LONGEST_QUOTE = 120
_DEEPEST_FLAG = 3
_FEWEST_WORDS_OF_A_SENTENCE = 3


@dataclass(frozen=True)
class Member:
    """A member of an envelope."""

    at: str
    value: Any
    depth: int = 0
    """How many other members it is within."""

    @property
    def is_nested(self) -> bool:
        """Return whether its name may come from the data, as a facet's does."""
        return self.depth > 0

    @property
    def name(self) -> str:
        return name_of(self.at)

    @property
    def is_position(self) -> bool:
        """Return whether it is named like something that differs from page to page."""
        return bool(names.POSITION.search(self.name))

    @property
    def is_trouble(self) -> bool:
        """Return whether it reports a failure or a partial answer in known words."""
        if names.SUCCESS.fullmatch(self.name):
            return self.value is False
        return bool(names.TROUBLE.search(self.name) and self.value and self.value != "0")

    @property
    def sentences(self) -> list[str]:
        """Return the texts of several words that it holds."""
        texts = (value for value in leaves(self.value).values() if isinstance(value, str))
        return [text for text in texts if len(text.split()) >= _FEWEST_WORDS_OF_A_SENTENCE]

    def __str__(self) -> str:
        if self.value is None:
            return f"no '{self.name}'"
        return f"'{self.name}': {json.dumps(self.value, ensure_ascii=False)[:_LONGEST_QUOTE]}"


class ChangedReplyError(NotShownError):
    """A reply is unlike those that were learned, so only the page can tell what it means."""

    def __init__(self, changes: Sequence[Member]) -> None:
        super().__init__(f"The reply has {changes[0]}, unlike those that were learned.")
        self.changes = changes


def members_around(tree: Any, records: str) -> Iterator[Member]:
    """Yield the members of each object on the way to the records, and their own members.

    Of what lies deeper, only the flags are given.
    """
    place = ""
    for key in keys_of(records):
        holder = value_at(tree, place)
        for name, value in holder.items() if isinstance(holder, dict) else ():
            if name == key:
                continue
            yield Member(at := step(place, name), value)
            for inner, own in value.items() if isinstance(value, dict) else ():
                yield Member(step(at, inner), own, depth=1)
                yield from _flags_within(own, step(at, inner), depth=2)
        place = step(place, key)


def _flags_within(holder: Any, place: str, depth: int) -> Iterator[Member]:
    is_read = isinstance(holder, dict) and depth <= _DEEPEST_FLAG
    for name, value in holder.items() if is_read else ():
        if isinstance(value, bool):
            yield Member(step(place, name), value, depth)
        yield from _flags_within(value, step(place, name), depth + 1)


def _members(reply: Reply) -> list[Member]:
    return list(members_around({"body": reply.body}, reply.records))


def _kind(member: Member, reply: Reply) -> str:
    """Return a member's type, or its very value if that is a flag or a code."""
    value = member.value
    if isinstance(value, bool):
        return as_text(value)
    if isinstance(value, int | float):
        if names.STATUS.fullmatch(member.name):
            return f"code {value}"
        return _BLANK if names.TROUBLE.search(member.name) and not value else _NUMBER
    if not value:
        return _BLANK
    if isinstance(value, str):
        is_code = _CODE.fullmatch(value) and not reply.was_sent(value)
        return f"code {digest(value)}" if is_code else _TEXT
    return "list" if isinstance(value, list) else "object"


def envelope_of(replies: Sequence[Reply]) -> Envelope:
    """Return the kinds of value that each member has in some sound replies."""
    found = [{member.at: (member, reply) for member in _members(reply)} for reply in replies]
    envelope = {}
    for at in sorted({at for members in found for at in members}):
        present = [members[at] for members in found if at in members]
        kinds = {_kind(*pair) for pair in present}
        member = present[0][0]
        if member.is_nested and kinds <= {_NUMBER, "list", "object"}:
            continue
        if sum(kind.startswith("code ") for kind in kinds) > 1:
            kinds = {_TEXT, _NUMBER}
        if member.is_nested or len(present) < len(found):
            kinds.add(_ABSENT)
        envelope[at] = tuple(sorted(kinds))
    return envelope


def envelope_changes(api: Api, reply: Reply) -> list[Member]:
    """Return the members that are new, missing or of another kind than they were learned with."""
    envelope, members = api.envelope, _members(reply)
    if envelope is None:
        # An older file has learned none. Even so, an error is never "no results".
        return [] if reply.items else [member for member in members if member.is_trouble]
    present = {member.at for member in members}
    missing = [
        Member(at, None)
        for at, kinds in envelope.items()
        if kinds and at not in present and _ABSENT not in kinds
    ]
    changed = [member for member in members if not _fits(member, envelope, reply)]
    cursors = api.paging.cursors if api.paging else ()
    return [
        member
        for member in (*changed, *missing)
        if (member.is_trouble or not member.is_position)
        and not any(f"{cursor}/".startswith(f"{member.at}/") for cursor in cursors)
    ]


def _fits(member: Member, envelope: Envelope, reply: Reply) -> bool:
    """Return whether a member is of a kind that was learned, or differs only as sound ones do."""
    kind, known = _kind(member, reply), envelope.get(member.at)
    if known == () or kind in (known or ()):
        return True
    if kind == _BLANK:
        return not any(one in ("true", "false") or one.startswith("code ") for one in known or ())
    if member.is_nested and known is None and kind in (_NUMBER, "list", "object"):
        return True
    if member.is_trouble:
        return False
    if member.depth > 1 and known is None:
        return True
    # A reply may repeat what it was asked.
    if isinstance(member.value, bool):
        return reply.was_sent(member.name)
    if isinstance(member.value, str) and _TEXT in (known or ()):
        return True
    return _BLANK in (known or (_BLANK,)) and reply.was_sent(as_text(member.value))


def qualifies_total(member: Member, api: Api) -> bool:
    """Return whether a member is named after the total, as one is that says "at least"."""
    keys = (key for at in api.totals for key in keys_of(at) if names.TOTAL.fullmatch(key))
    own = [key for key in keys if key not in keys_of(api.records)]
    is_total = any(f"{at}/".startswith(f"{member.at}/") for at in api.totals)
    return not is_total and any(key.casefold() in member.at.casefold() for key in own)


def has_true_flag(reply: Reply) -> bool:
    """Return whether a reply has a flag that may say "there is more" in unknown words."""
    return any(m.value is True and not names.SUCCESS.fullmatch(m.name) for m in _members(reply))


def raised_flags(reply: Reply) -> list[Member]:
    """Return the flags that report trouble, whatever the learned replies had."""
    return [one for one in _members(reply) if isinstance(one.value, bool) and one.is_trouble]
