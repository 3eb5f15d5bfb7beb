"""Learns a wrapper anew from the values that a profile remembers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.errors import DeepwellError, LearningError
from deepwell.pages.page import Page, is_url
from deepwell.records import Record
from deepwell.sites.checking.profile import FieldProfile, Profile, describe
from deepwell.sites.checking.remembered import Memory, letters
from deepwell.sites.reading import as_text, read
from deepwell.sites.view import View
from deepwell.wrappers import Example, Wrapper, guess, learn

_CORRECTIONS = 5
_STARTS = 3
# The share of remembered values that a field must give again. A site's data does change.
_VERIFIED = 0.8


@dataclass(frozen=True)
class Relearned:
    wrapper: Wrapper
    lost: list[str]
    """The fields that the page no longer has, or that could not be verified."""
    checked: int
    """How many remembered records it gives again."""


@dataclass(frozen=True)
class _Trial:
    wrapper: Wrapper
    missed: list[Record]
    wrong: dict[str, list[Record]]
    surplus: int

    @property
    def faults(self) -> tuple[int, int, int]:
        return len(self.missed), sum(map(len, self.wrong.values())), self.surplus


def relearn(old: Wrapper, profile: Profile, page: Page) -> Relearned:
    memory = Memory(profile, page)
    samples = memory.present
    if len(samples) < min(2, len(profile.samples)):
        raise LearningError("The remembered records are not on the page.")
    names = [name for name in old.field_names if _still_shown(name, samples, memory)]
    lessons = [
        {name: sample[name] for name in names if not sample[name] or memory.on_page(sample[name])}
        | borrowed
        for sample, borrowed in zip(
            samples, _borrowed(old, profile, memory, page, names), strict=True
        )
    ]
    trials = [_tried(as_text(old), memory, lessons, profile, page)]
    for trial in _trials(memory, lessons, profile, page):
        trials.append(trial)
        if trial.faults == (0, 0, 0):
            break
    best = min(reversed(trials), key=lambda trial: trial.faults)
    if len(best.missed) > (1 - _VERIFIED) * len(samples):
        raise LearningError("No rule finds the remembered records on the page.")
    verified = [
        name
        for name in old.field_names
        if name in best.wrapper.field_names
        and (taught := [lesson for lesson in lessons if lesson.get(name)])
        and len(best.wrong.get(name, ())) <= (1 - _VERIFIED) * max(len(taught), 1)
    ]
    if not verified:
        raise LearningError("No field gives its remembered values again.")
    lost = [name for name in old.field_names if name not in verified]
    return Relearned(typed_like(old, best.wrapper, verified), lost, len(samples) - len(best.missed))


def typed_like(old: Wrapper, new: Wrapper, names: Sequence[str]) -> Wrapper:
    """The named fields of the new wrapper, with the order and types that the old one had."""
    fields = {field.name: field for field in new.fields}
    kept = tuple(
        fields[was.name].model_copy(
            update=was.model_dump(include={"type", "decimal", "date_order"})
        )
        for was in old.fields
        if was.name in names
    )
    examples = tuple({k: v for k, v in example.items() if k in names} for example in new.examples)
    return new.model_copy(update={"fields": kept, "examples": examples})


def _still_shown(name: str, samples: Sequence[Record], memory: Memory) -> bool:
    values = [sample[name] for sample in samples if sample.get(name)]
    return bool(values) and sum(map(memory.on_page, values)) >= _VERIFIED * len(values)


def _borrowed(
    old: Wrapper, profile: Profile, memory: Memory, page: Page, shown: Sequence[str]
) -> list[Record]:
    """Today's values of the fields whose values move on, such as "2 hours ago".

    They come from the column that has the field's heading or markup, and its kind of value.
    """
    borrowed: list[Record] = [{} for _ in memory.present]
    wanted = [name for name in old.field_names if name not in shown and name in profile.fields]
    for wrapper in (guess(page), as_text(old)) if wanted else ():
        reading = read(View(page), wrapper)
        if not reading.records:
            continue
        pairs, columns = memory.pairs(reading.records), describe(reading)
        for name in wanted:
            twins = [
                column for column, now in columns.items() if _is_twin(profile.fields[name], now)
            ]
            for values, (sample, record) in zip(borrowed, pairs, strict=True):
                others = {letters(sample[other]) for other in shown}
                if record and len(twins) == 1 and letters(record[twins[0]]) not in others:
                    values.setdefault(name, record[twins[0]])
    return borrowed


def _is_twin(saved: FieldProfile, now: FieldProfile) -> bool:
    same_kind = (saved.kinds.keys() & now.kinds.keys()) - {"empty"}
    if saved.heading and now.heading:
        return bool(same_kind) and letters(saved.heading) == letters(now.heading)
    return bool(same_kind) and "." in (saved.markup or "") and saved.markup == now.markup


def _trials(
    memory: Memory, lessons: list[Record], profile: Profile, page: Page
) -> Iterator[_Trial]:
    """Teaches as a user would: two records, and then whichever one comes out wrong."""
    ranked = sorted(lessons, key=lambda lesson: -sum(map(bool, lesson.values())))
    for start in range(0, min(2 * _STARTS, len(ranked)), 2):
        taught = ranked[start : start + 2]
        for name in {name: None for lesson in ranked for name in lesson}:
            if not any(lesson.get(name) for lesson in taught):
                taught += [lesson for lesson in ranked if lesson.get(name)][:1]
        refused: list[Record] = []
        for _ in range(_CORRECTIONS):
            try:
                wrapper = learn(
                    [Example(page, [_here(each, page) for each in taught])], single=False
                )
            except DeepwellError:
                if len(taught) <= 2:
                    break
                refused.append(taught.pop())
                continue
            trial = _tried(wrapper, memory, lessons, profile, page)
            yield trial
            mistakes = [*trial.missed, *(each for wrong in trial.wrong.values() for each in wrong)]
            if not (untried := [each for each in mistakes if each not in taught + refused]):
                break
            taught.append(untried[0])


def _here(lesson: Record, page: Page) -> Record:
    """Remembered links, as this page has them: the site may have moved."""
    if not page.url or not any(
        isinstance(value, str) and is_url(value) for value in lesson.values()
    ):
        return lesson
    origin = "/".join(page.url.split("/")[:3])
    markup = page.document.html

    def moved(url: str) -> str:
        old_origin = "/".join(url.split("/")[:3])
        return (
            url
            if f"{old_origin.partition('//')[2]}/" in markup
            else url.replace(old_origin, origin, 1)
        )

    return {k: moved(v) if isinstance(v, str) and is_url(v) else v for k, v in lesson.items()}


def _tried(
    wrapper: Wrapper, memory: Memory, lessons: list[Record], profile: Profile, page: Page
) -> _Trial:
    records = wrapper.extract(page)
    missed: list[Record] = []
    wrong: dict[str, list[Record]] = {}
    for lesson, (_, record) in zip(lessons, memory.pairs(records), strict=True):
        if record is None:
            missed.append(lesson)
        for name, value in lesson.items() if record else ():
            if record and letters(value) != letters(record.get(name)):
                wrong.setdefault(name, []).append(lesson)
    # Where every sample is still there, the list is probably the same length too.
    unchanged = len(lessons) >= _VERIFIED * len(profile.samples)
    return _Trial(wrapper, missed, wrong, abs(len(records) - profile.page_size) * unchanged)
