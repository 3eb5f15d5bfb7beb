"""Finds how today's records differ from a site's profile, beyond what another query explains."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from math import comb

from deepwell.records import Record
from deepwell.sites.repair.digested import digested, is_digested, kind_of, letters
from deepwell.sites.repair.profile import FieldProfile, Profile, field_profiles
from deepwell.sites.repair.samples import SampleMatcher, is_misread
from deepwell.sites.routes.reading.records import PageRecords

# A difference counts when chance alone would bring it less often than this.
_UNLIKELY = 0.002


def drift(profile: Profile, extracted: PageRecords, *, is_probe: bool = False) -> list[str]:
    """Return a message for each change. `is_probe` says that this is the profile's own query."""
    changes = _changes(profile, extracted, field_profiles(extracted), is_probe)
    return list(_misread(profile, extracted) if is_probe and not changes else changes.values())


def shifted(profile: Profile, extracted: PageRecords, *, is_probe: bool = False) -> list[str]:
    """Return the fields that would give another column's values. One odd field may be right."""
    today = field_profiles(extracted)
    changed = _changes(profile, extracted, today, is_probe)
    return [name for name in changed if today[name].filled] if len(changed) > 1 else []


def _changes(
    profile: Profile, extracted: PageRecords, today: Mapping[str, FieldProfile], is_probe: bool
) -> dict[str, str]:
    headings = {letters(cell.text) for cell in extracted.view.page.document.iter_elements("th")}
    return {
        name: change
        for name, saved in profile.fields.items()
        if name in today
        and (
            change := _moved(name, today, profile.fields)
            or _altered(name, saved, today[name], is_probe, headings)
        )
    }


def detail_drift(profile: Profile, first: Sequence[Record]) -> Iterator[str]:
    """Yield a message for each detail field whose values are now of another kind."""
    for name in {name: None for sample in profile.details for name in sample}:
        before, now = (
            {kind_of(each.get(name)) for each in records if each}
            for records in (profile.details, first)
        )
        if now and before.isdisjoint(now) and "empty" not in before:
            yield f"The detail field '{name}' held {min(before)} values, and now {min(now)} values."


def _by_chance(before: int, now: int) -> float:
    """Return the chance that all the odd values fall in the second sample, if nothing changed."""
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
    is_unlikely = is_probe or _by_chance(saved.filled, now.filled) < _UNLIKELY
    if saved.filled and not shared and is_unlikely and not _has_aged(saved, now):
        return (
            f"The field '{name}' held {_main_kind(saved)} values, and now {_main_kind(now)} values."
        )
    if saved.heading and now.heading and letters(saved.heading) != letters(now.heading):
        return f"The field '{name}' came from the column '{saved.heading}', now '{now.heading}'."
    return None


def _has_aged(saved: FieldProfile, now: FieldProfile) -> bool:
    """Return whether a column of ages is where it was. Time may give them any other wording."""
    return (saved.ages or now.ages) and _has_same_heading(saved, now)


def _has_same_heading(saved: FieldProfile, now: FieldProfile) -> bool:
    return bool(saved.heading) and letters(saved.heading) == letters(now.heading)


def _overlap(a: tuple[int, int], b: tuple[int, int]) -> bool:
    return a[0] <= b[1] and b[0] <= a[1]


def _moved(
    name: str, today: Mapping[str, FieldProfile], fields: Mapping[str, FieldProfile]
) -> str | None:
    """Return a message if a field now looks unlike itself, and like another one."""
    saved, now = fields[name], today[name]
    has_own_heading = _has_same_heading(saved, now)
    for other, theirs in fields.items():
        if other == name or not now.filled or not saved.filled:
            continue
        words, own, others = (set(digested(one.words)) for one in (now, saved, theirs))
        by_words = words and words <= others and words.isdisjoint(own)
        by_markup = now.markup and saved.markup and now.markup == theirs.markup != saved.markup
        by_length = (
            not _overlap(now.lengths, saved.lengths)
            and not _overlap(saved.lengths, theirs.lengths)
            and _overlap(now.lengths, theirs.lengths)
            and _by_chance(saved.filled, now.filled) < _UNLIKELY
            and not saved.words
        )
        # Another query may have longer ids. Values that have moved are gone from where they were.
        stays = other in today and _overlap(today[other].lengths, theirs.lengths)
        by_look = by_words or (by_length and not (stays or has_own_heading))
        if by_markup or (by_look and not (saved.ages and theirs.ages)):
            return f"The field '{name}' now holds what '{other}' held."
    return None


def _misread(profile: Profile, extracted: PageRecords) -> Iterator[str]:
    """Yield a message for each way in which the samples on the page are now misread."""
    matcher = SampleMatcher(profile, extracted.view.page, extracted.records)
    matches, records = matcher.matches(extracted.records), extracted.records
    if missed := [matcher.name(sample) for sample, at in matches if at is None]:
        yield f"The page has records that are no longer read, such as {missed[0]!r}."
        return
    found = [(sample, at) for sample, at in matches if at is not None]
    for name in filter(records[0].__contains__, profile.fields):
        had = [(sample, at) for sample, at in found if sample.get(name)]
        changed = [(s, at) for s, at in had if letters(s[name]) != letters(records[at][name])]
        emptied = [pair for pair in changed if not letters(records[pair[1]][name])]
        wrong = [(sample, at) for sample, at in changed if is_misread(name, sample, extracted, at)]
        # Data changes a record here and there, or to new values. It rarely vanishes all at once.
        few = len(had) / 3 if "empty" in profile.fields[name].kinds else 0
        if wrong or len(emptied) >= min(max(2, few), max(len(had), 1)):
            sample, at = (wrong or emptied)[0]
            was = "a value" if is_digested(sample[name]) else repr(sample[name])
            yield f"The field '{name}' gives {records[at][name]!r} where it gave {was}."
        elif (
            matcher.is_mostly_there
            and profile.fields[name].filled > 1
            and not any(r[name] for r in records)
        ):
            yield f"The field '{name}' is now empty."
    if false_positives := matcher.false_positives(extracted, matches):
        values = ", ".join(str(value) for value in records[false_positives[0]].values() if value)
        yield f"Something that is no record is now read as one: {values[:100]!r}."
