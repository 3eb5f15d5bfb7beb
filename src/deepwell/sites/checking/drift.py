"""How today's records differ from a site's profile, by more than another query would explain."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import comb

from deepwell.records import Record
from deepwell.sites.checking.profile import FieldProfile, Profile, describe, kind_of
from deepwell.sites.checking.remembered import Memory, letters
from deepwell.sites.reading import Reading

# A difference counts when chance alone would bring it less often than this.
_UNLIKELY = 0.002


def drift(profile: Profile, reading: Reading, *, is_probe: bool = False) -> list[str]:
    """`is_probe` says that this is the profile's own query, so its records should be there."""
    today = describe(reading)
    headings = {letters(cell.text) for cell in reading.view.page.document.iter_elements("th")}
    changes = {
        name: change
        for name, saved in profile.fields.items()
        if name in today
        and (
            change := _moved(name, today[name], profile.fields)
            or _altered(name, saved, today[name], is_probe, headings)
        )
    }
    if is_probe and not changes:
        return list(_misread(profile, reading))
    return list(changes.values())


def detail_drift(profile: Profile, first: Sequence[Record]) -> Iterator[str]:
    """The same for the probe's first detail pages, by the kinds of their values."""
    for name in {name: None for sample in profile.details for name in sample}:
        before, now = (
            {kind_of(each.get(name)) for each in records if each}
            for records in (profile.details, first)
        )
        if now and before.isdisjoint(now) and "empty" not in before:
            yield f"The detail field '{name}' held {min(before)} values, and now {min(now)} values."


def _by_chance(before: int, now: int) -> float:
    """The chance that all the odd values fall in the second sample, if nothing changed."""
    now = min(now, 20)
    return 1 / comb(before + now, now)


def _main_kind(field: FieldProfile) -> str:
    return next(kind for kind, _ in Counter(field.kinds).most_common() if kind != "empty")


def _altered(
    name: str, saved: FieldProfile, now: FieldProfile, is_probe: bool, headings: set[str]
) -> str | None:
    before, count = sum(saved.kinds.values()), sum(now.kinds.values())
    if not now.filled:
        # Another query may rightly leave empty a field that was only ever mostly filled.
        was_filled = 2 * saved.filled >= before if is_probe else saved.filled == before
        if not is_probe and saved.heading and letters(saved.heading) in headings:
            return None
        unlikely = is_probe or (count >= 3 and _by_chance(before, count) < _UNLIKELY)
        return f"The field '{name}' is now empty." if was_filled and unlikely else None
    shared = (saved.kinds.keys() & now.kinds.keys()) - {"empty"}
    if (
        saved.filled
        and not shared
        and (is_probe or _by_chance(saved.filled, now.filled) < _UNLIKELY)
    ):
        return (
            f"The field '{name}' held {_main_kind(saved)} values, and now {_main_kind(now)} values."
        )
    if saved.heading and now.heading and letters(saved.heading) != letters(now.heading):
        return f"The field '{name}' came from the column '{saved.heading}', now '{now.heading}'."
    return None


def _overlap(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def _moved(name: str, now: FieldProfile, fields: Mapping[str, FieldProfile]) -> str | None:
    """Whether a field now looks unlike itself, and like another one."""
    saved = fields[name]
    for other, theirs in fields.items():
        if other == name or not now.filled or not saved.filled:
            continue
        words = set(now.words)
        by_words = words and words <= set(theirs.words) and words.isdisjoint(saved.words)
        by_markup = now.markup and saved.markup and now.markup == theirs.markup != saved.markup
        by_length = (
            not _overlap(now.lengths, saved.lengths)
            and not _overlap(saved.lengths, theirs.lengths)
            and _overlap(now.lengths, theirs.lengths)
            and _by_chance(saved.filled, now.filled) < _UNLIKELY
            and not saved.words
        )
        if by_words or by_markup or by_length:
            return f"The field '{name}' now holds what '{other}' held."
    return None


def _misread(profile: Profile, reading: Reading) -> Iterator[str]:
    """A site's data changes. But a value that is still on the page should still be read."""
    memory = Memory(profile, reading.view.page)
    pairs = memory.pairs(reading.records)
    if missed := [sample for sample, record in pairs if record is None]:
        yield f"The page has records that are no longer read, such as {memory.name(missed[0])!r}."
        return
    for name in profile.fields:
        if wrong := [pair for pair in pairs if memory.misreads(name, *pair)]:
            sample, record = wrong[0]
            assert record
            yield f"The field '{name}' gives {record[name]!r} where the page has {sample[name]!r}."
    if len(pairs) == len(profile.samples) and (strays := _strays(profile, reading.records, pairs)):
        yield f"Something that is no record is now read as one: {strays[0]}."


def _strays(
    profile: Profile, records: list[Record], pairs: list[tuple[Record, Record | None]]
) -> list[Record]:
    """With every sample in place, the extra records that lack what all records had."""
    required = [name for name, field in profile.fields.items() if "empty" not in field.kinds]
    known = {id(record) for _, record in pairs}
    return [
        {name: value for name, value in record.items() if value}
        for record in records
        if len(records) > profile.page_size
        and id(record) not in known
        and any(kind_of(record.get(name)) == "empty" for name in required)
    ]
