"""What a site's fields looked like when it was saved, and how today's differ."""

import re
from collections import Counter
from collections.abc import Sequence
from math import comb

from pydantic import BaseModel, ConfigDict, JsonValue

from deepwell.records import Record, fields_of

_SAMPLES = 12
_MOST_WORDS_OF_AN_ENUM = 12
_KINDS = (
    ("link", re.compile(r"(?:https?:/)?/\S*")),
    (
        "date",
        re.compile(
            r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{2,4}|\d\d? \w{3,9}\.?,? \d{4}"
            r"|\w{3,9}\.? \d\d?\w{0,2},? \d{4})\b.{0,16}"
        ),
    ),
    ("price", re.compile(r"\D{0,4}[$€£¥₹] ?\d[\d., ]*|\d[\d., ]*[$€£¥₹]")),
    ("number", re.compile(r"[-+(#]?\d[\d.,: ]*[%)]?")),
)


class FieldProfile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    kinds: dict[str, int]
    """How many values were of each kind, `empty` among them."""
    words: tuple[str, ...] = ()
    """All its values, if it had few that came again and again."""


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    query: tuple[str, ...]
    """The probe: the terms whose first page this describes."""
    fields: dict[str, FieldProfile]
    samples: tuple[dict[str, JsonValue], ...]
    """The first records of the probe, which `repair` looks for."""
    page_size: int


def kind_of(value: object) -> str:
    if isinstance(value, list):
        return kind_of(value[0]) if value else "empty"
    if not isinstance(value, str):
        return "empty" if value is None else "record" if isinstance(value, dict) else "number"
    if kind := next((kind for kind, shape in _KINDS if shape.fullmatch(value)), None):
        return kind
    return "text"


def profile_of(records: Sequence[Record], query: tuple[str, ...] = ()) -> Profile:
    rows = [fields_of(record) for record in records]
    fields = {}
    for name in rows[0]:
        values = [row[name] for row in rows]
        distinct = {value for value in values if isinstance(value, str)}
        few = len(distinct) <= min(_MOST_WORDS_OF_AN_ENUM, len(rows) // 3)
        words = tuple(sorted(distinct)) if few else ()
        fields[name] = FieldProfile(kinds=Counter(map(kind_of, values)), words=words)
    return Profile(query=query, fields=fields, samples=tuple(rows[:_SAMPLES]), page_size=len(rows))


def drift(profile: Profile, records: Sequence[Record], *, same_query: bool = False) -> list[str]:
    """How these records differ from the profile by more than another query would explain."""
    changes = []
    for name, saved in profile.fields.items():
        if records and name in records[0]:
            values = [record[name] for record in records]
            if change := _field_drift(name, saved, values, profile, same_query):
                changes.append(change)
    return changes


def _field_drift(
    name: str, saved: FieldProfile, values: list[object], profile: Profile, same_query: bool
) -> str | None:
    kinds = Counter(map(kind_of, values))
    before = Counter(saved.kinds)
    filled_before, filled = before.total() - before["empty"], len(values) - kinds["empty"]
    if not filled:
        # Another query may rightly leave a field empty that was only ever nearly full.
        was_filled = filled_before >= before.total() / 2 if same_query else not before["empty"]
        unlikely = same_query or (
            len(values) >= 3 and _by_chance(filled_before, len(values)) < 0.01
        )
        return f"The field '{name}' is now empty." if was_filled and unlikely else None
    strange = sum(count for kind, count in kinds.items() if kind != "empty" and not before[kind])
    if filled_before and strange == filled and _by_chance(filled_before, filled) < 0.01:
        was, now = (next(k for k, _ in c.most_common() if k != "empty") for c in (before, kinds))
        example = next(value for value in values if kind_of(value) == now)
        return (
            f"The field '{name}' held {was} values and now holds {now} values, such as '{example}'."
        )
    texts = [value for value in values if isinstance(value, str)]
    for other, theirs in profile.fields.items():
        moved = sum(text in theirs.words and text not in saved.words for text in texts)
        if (
            other != name
            and not set(theirs.words) & set(saved.words)
            and 2 * moved > max(len(texts), 2)
        ):
            return f"The field '{name}' now holds the values of '{other}'."
    return None


def _by_chance(before: int, now: int) -> float:
    """The chance that all the odd values fall in the second sample, if nothing changed."""
    return 1 / comb(before + min(now, 20), min(now, 20))
