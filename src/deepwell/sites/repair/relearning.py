"""Learns a wrapper anew from the values that a profile remembers."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from deepwell.errors import DeepwellError, LearningError
from deepwell.pages.page import Page
from deepwell.pages.text import text_of
from deepwell.pages.tree import Node
from deepwell.pages.urls import is_url
from deepwell.pages.visible import VisiblePage
from deepwell.records import Record
from deepwell.sites.repair.digested import digested, letters
from deepwell.sites.repair.profile import FieldProfile, Profile, field_profiles
from deepwell.sites.repair.samples import SampleMatcher, is_misread
from deepwell.sites.routes.reading.records import PageRecords, read, without_types
from deepwell.wrappers import Example, Lesson, Wrapper, guess, learn

_CORRECTIONS = 6
_STARTS = 3
_GROWTH = 1.3
# The share of remembered values that a field must give again. A site's data does change.
_VERIFIED = 0.8

_Seen = Sequence[tuple[Record, int]]
"""Remembered records, each with its place among today's records."""


@dataclass(frozen=True)
class Relearned:
    """A wrapper that was learned anew, and how far it is verified."""

    wrapper: Wrapper
    lost: list[str]
    """The fields that the page no longer has, or that could not be verified."""
    checked: int
    """How many remembered records it gives again."""


@dataclass
class _Attempt:
    """A wrapper, and where it departs from the remembered records."""

    wrapper: Wrapper
    false_positives: list[Node]
    overmatches: bool
    """Whether it finds far more records than before, and not as a longer page would have."""
    seen: list[Record] = field(default_factory=list)
    missed: list[Record] = field(default_factory=list)
    differing: dict[str, list[Record]] = field(default_factory=dict)
    misread: set[str] = field(default_factory=set)
    """The fields that differ where the data has not changed."""

    @property
    def faults(self) -> tuple[int, int, float]:
        differences = sum(map(len, self.differing.values())) / (len(self.seen) or 1)
        wrong_records = len(self.missed) + len(self.false_positives) + self.overmatches
        return wrong_records, len(self.misread), differences

    def verifies(self, name: str) -> bool:
        filled = sum(bool(lesson.get(name)) for lesson in self.seen)
        agrees = len(self.differing.get(name, ())) <= (1 - _VERIFIED) * filled
        is_read = name in self.wrapper.field_names and name not in self.misread
        return is_read and filled > 0 and agrees


def relearn(old: Wrapper, profile: Profile, page: Page) -> Relearned:
    """Return a wrapper that gives the profile's samples on this page."""
    matcher = SampleMatcher(profile, page)
    if len(matcher.present) < min(2, len(profile.samples)):
        raise LearningError("The remembered records are not on the page.")
    relearner = _Relearner(old, profile, matcher, page)
    best = relearner.evaluated(without_types(old))
    # A field that no sample has cannot be taught, but its rule stands if all the others do.
    unseen = [name for name in old.field_names if not any(s.get(name) for s in profile.samples)]
    for attempt in relearner.attempts() if any(best.faults) else ():
        best, unseen = min(best, attempt, key=lambda each: each.faults), []
        if not any(best.faults):
            break
    if best.missed or best.false_positives or best.overmatches:
        raise LearningError("No rule finds just the remembered records on the page.")
    verified = [name for name in old.field_names if best.verifies(name)]
    if not verified:
        raise LearningError("No field gives its remembered values again.")
    lost = [name for name in old.field_names if name not in verified + unseen]
    return Relearned(typed_like(old, best.wrapper, verified + unseen), lost, len(best.seen))


def typed_like(old: Wrapper, new: Wrapper, names: Sequence[str]) -> Wrapper:
    """Return the new wrapper with only the named fields, in their old order and types."""
    fields = {each.name: each for each in new.fields}
    typing = {"type", "decimal", "date_order"}
    kept = tuple(
        fields[was.name].model_copy(update=was.model_dump(include=typing))
        for was in old.fields
        if was.name in names
    )
    examples = digested(tuple({k: v for k, v in one.items() if k in names} for one in new.examples))
    # An exception quotes what a record shows, so it outlasts a change of markup.
    exceptions = tuple(dict.fromkeys([*old.exceptions, *new.exceptions]))
    return new.model_copy(update={"fields": kept, "examples": examples, "exceptions": exceptions})


class _Relearner:
    """Learns from two samples, and then from each one that comes out wrong."""

    def __init__(self, old: Wrapper, profile: Profile, matcher: SampleMatcher, page: Page) -> None:
        self._matcher = matcher
        self._page = page
        self._page_size = profile.page_size
        self._shown = [name for name in old.field_names if self._is_still_shown(name)]
        self._today: dict[int, Record] = {}
        saved = {name: each for name, each in profile.fields.items() if name in old.field_names}
        guessed = guess(page)
        has_all_fields = guessed and set(old.field_names) <= set(guessed.field_names)
        self._guessed = guessed if has_all_fields else None
        for wrapper in (guessed, without_types(old)):
            self._update_values(read(VisiblePage(page), wrapper), saved)

    def _is_still_shown(self, name: str) -> bool:
        values = [sample[name] for sample in self._matcher.samples if sample.get(name)]
        present = [sample[name] for sample in self._matcher.present if sample.get(name)] or values
        shown = sum(map(self._matcher.on_page, present))
        return bool(present) and shown >= _VERIFIED * len(present)

    def _update_values(self, extracted: PageRecords, fields: dict[str, FieldProfile]) -> None:
        """For fields that change, as "2 hours ago" does, take the same column's values today."""
        seen = [(s, at) for s, at in self._matcher.matches(extracted.records) if at is not None]
        counterparts = _matching_columns(fields, extracted, seen)
        # An old value may still be on the page, but in other records.
        moved_on = {
            n for n in counterparts if fields[n].ages or _values_changed(n, seen, extracted)
        }
        self._shown = [name for name in self._shown if name not in moved_on]
        for name in (name for name in counterparts if name not in self._shown):
            for sample, at in seen:
                value = extracted.records[at][counterparts[name]]
                others = {letters(sample[n]) for n in self._shown}
                if (value and letters(value) not in others) or not (value or sample[name]):
                    self._today.setdefault(id(sample), {}).setdefault(name, value)

    def _expected(self, sample: Record) -> Record:
        """Return what the sample should read as on this page."""
        kept = (n for n in self._shown if not sample[n] or self._matcher.on_page(sample[n]))
        return {name: sample[name] for name in kept} | self._today.get(id(sample), {})

    def attempts(self) -> Iterator[_Attempt]:
        if self._guessed:
            # A guess's templates hold for more values than the cuts that a few examples teach.
            yield self.evaluated(self._guessed)
        examples = map(self._expected, self._matcher.present)
        ranked = sorted(examples, key=lambda lesson: -sum(map(bool, lesson.values())))
        for start in range(0, min(2 * _STARTS, len(ranked)), 2):
            taught = ranked[start : start + 2]
            for name in {name: None for lesson in ranked for name in lesson}:
                if not any(lesson.get(name) for lesson in taught):
                    taught += [lesson for lesson in ranked if lesson.get(name)][:1]
            yield from self._corrected(taught)

    def _corrected(self, taught: list[Record]) -> Iterator[_Attempt]:
        evaluated, untried = list(taught), list[Record]()
        for _ in range(_CORRECTIONS):
            records = [_with_links_here(lesson, self._page) for lesson in taught]
            try:
                wrapper = learn([Example(self._page, records)], single=False)
            except DeepwellError:
                taught.pop()
            else:
                yield (attempt := self._without_false_positives(self.evaluated(wrapper)))
                wrong = [each for examples in attempt.differing.values() for each in examples]
                untried = [*attempt.missed, *wrong]
            if not (untried := [lesson for lesson in untried if lesson not in evaluated]):
                return
            taught.append(untried[0])
            evaluated.append(untried[0])

    def evaluated(self, wrapper: Wrapper) -> _Attempt:
        extracted = read(VisiblePage(self._page), wrapper)
        matches = self._matcher.matches(extracted.records)
        false_positives = self._matcher.false_positives(extracted, matches)
        known = [at for _, at in matches if at is not None]
        # The remembered records stood within one page, and were a fair part of it.
        size = self._page_size
        apart = bool(known) and (max(known) - min(known) >= _GROWTH * size or len(known) < size / 5)
        overmatches = apart and len(extracted.records) > _GROWTH * size
        attempt = _Attempt(wrapper, [extracted.spans[at][0] for at in false_positives], overmatches)
        for sample, at in matches:
            lesson = self._expected(sample)
            (attempt.missed if at is None else attempt.seen).append(lesson)
            for name, value in lesson.items():
                if at is not None and letters(value) != letters(extracted.records[at].get(name)):
                    attempt.differing.setdefault(name, []).append(lesson)
                    if is_misread(name, lesson, extracted, at):
                        attempt.misread.add(name)
        return attempt

    def _without_false_positives(self, attempt: _Attempt) -> _Attempt:
        """Reject each thing that is no record, as a user would in the studio."""
        with suppress(DeepwellError):
            lesson = Lesson(self._page, attempt.wrapper) if attempt.false_positives else None
            for _ in range(_CORRECTIONS):
                if lesson and attempt.false_positives:
                    lesson.reject_record(attempt.false_positives[0])
                    with suppress(LearningError):
                        lesson.generalise()
                    attempt = self.evaluated(lesson.wrapper or attempt.wrapper)
        return attempt


def _matching_columns(
    fields: Mapping[str, FieldProfile], extracted: PageRecords, seen: _Seen
) -> dict[str, str]:
    """Return for each saved field the one column that is like it and like no other field."""
    columns = field_profiles(extracted) if seen else {}
    lone_age = sum(saved.ages for saved in fields.values()) == 1
    counterparts = {}
    for name, saved in fields.items():
        found = [column for column, now in columns.items() if _is_same_column(saved, now, lone_age)]
        if len(found) == 1:
            now = [record[found[0]] for record in extracted.records]
            same_gaps = sum(bool(sample.get(name)) == bool(now[at]) for sample, at in seen)
            if same_gaps >= _VERIFIED * len(seen):
                counterparts[name] = found[0]
    claims = Counter(counterparts.values())
    return {name: column for name, column in counterparts.items() if claims[column] == 1}


def _is_same_column(saved: FieldProfile, now: FieldProfile, lone_age: bool) -> bool:
    same_kind = bool((saved.kinds.keys() & now.kinds.keys()) - {"empty"})
    if saved.heading and now.heading:
        return same_kind and letters(saved.heading) == letters(now.heading)
    same_class = "." in (saved.markup or "") and saved.markup == now.markup
    return (same_kind and same_class) or (lone_age and saved.ages and now.ages)


def _values_changed(name: str, seen: _Seen, extracted: PageRecords) -> bool:
    """Return whether a field's remembered values are gone from too many of their records."""
    stays = [
        letters(sample[name])
        in letters([extracted.records[at], *map(text_of, extracted.spans[at])])
        for sample, at in seen
        if sample.get(name)
    ]
    return sum(stays) < _VERIFIED * len(stays)


def _with_links_here(lesson: Record, page: Page) -> Record:
    """Return the record with the site's own links under its present host."""

    def here(url: str) -> str:
        parts = url.split("/")
        if not page.url or f"//{parts[2]}/" in page.document.html:
            return url
        return "/".join([*page.url.split("/")[:3], *parts[3:]])

    return {k: here(v) if isinstance(v, str) and is_url(v) else v for k, v in lesson.items()}
