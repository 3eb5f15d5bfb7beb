"""The merger: takes the cheapest consistent set of a form's trees (sections 3.4 and 7)."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from deepwell.forms.constructors import control_value, with_hint, with_inner_caption
from deepwell.forms.copies import without_copies
from deepwell.forms.features import FORMS
from deepwell.forms.features.headings import hint_distance, is_hint
from deepwell.forms.features.texts import is_minor, trim
from deepwell.forms.model import Condition, Form
from deepwell.forms.tokens import FormToken, TextToken, TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language.matching import similarity, words_of
from deepwell.parsing import Box, Instance, Parse, Selection

_CLOSE_CALL = 0.5
_MIN_SIMILARITY = 0.8
_MAX_DISTANCE = 300
_TEXTS_EACH_SIDE = 6

Owners = dict[FormToken, PartialCondition]


@dataclass(frozen=True)
class Merged:
    """A form's conditions, and how they were chosen. Each control is in one value."""

    values: list[PartialCondition]
    trees: list[Instance]
    selection: Selection
    rivals: list[tuple[Instance, Instance, float]]
    """Each tree that has a rival, its nearest rival, and how much more that reading costs."""
    conflicts: list[str]
    missing: list[str]


def merge(form: TokenizedForm, parse: Parse, like: Sequence[Form] = ()) -> Merged:
    """Return the cheapest reading of a form. `like` are other forms on the same subject."""
    known = [c for other in like if not other.conflicts for c in other.conditions if c.attribute]
    candidates = parse.candidates
    selection = chooser = Selection(candidates, parse.required)
    if known:
        chooser = Selection(candidates, parse.required, lambda tree: _cost_given(known, tree))
    trees = chooser.cheapest()
    owners: Owners = {
        parse.tokens[at].value: tree.value for tree in trees for at in tree.positions()
    }
    unparsed = [control for control in form.controls if control not in owners]
    values = [tree.value for tree in trees]
    values += map(with_inner_caption, map(control_value, unparsed))
    values = _with_hints(sorted(values, key=_position), owners)
    missing = [f"control {control}" for control in unparsed]
    missing += [f"text {text}" for text in _missing_texts(form, owners)]

    spare = [text for text in form.texts if text.shown and text not in owners]
    for i, value in enumerate(values):
        if not value.caption and (text := _spare_caption(value, spare, known)):
            spare.remove(text)
            values[i] = value.replace(caption=trim(text.text), caption_token=text)
    rivals = list(_rivals(trees, candidates, selection, parse.required))
    conflicts = [
        f"{_described(tree.value)} could be {_described(rival.value)}"
        for tree, rival, margin in rivals
        if margin < _CLOSE_CALL
    ]
    values = without_copies(list(map(_with_given_caption, values)))
    return Merged(values, trees, selection, rivals, conflicts, missing)


def _position(value: PartialCondition) -> int:
    # A row's value may be hidden, and then comes after all that is shown.
    return min(control.index for control in value.first.row or value.controls)


def _cost_given(known: list[Condition], tree: Instance) -> float:
    support = _support(tree.value.caption, tree.value, known)
    return tree.cost + FORMS.cost({"known_caption": support})


def _described(value: PartialCondition) -> str:
    modifiers = "".join(f" with {it.first}" for it in (*value.scopes, *value.operators))
    ends = dict.fromkeys(map(str, (value.first, value.last)))
    return f"'{value.caption}' {' to '.join(ends)}{modifiers}"


def _rivals(
    trees: list[Instance], candidates: list[Instance], selection: Selection, required: int
) -> Iterator[tuple[Instance, Instance, float]]:
    """Yield for each tree the cheapest other reading of its first control, and its regret."""
    starting = {tree.value.first: tree for tree in trees}
    nearest: dict[Instance, Instance] = {}
    for rival in sorted(candidates, key=selection.regret):
        tree = starting.get(rival.value.first)
        if tree and tree not in nearest:
            same_controls = tree.cover & required == rival.cover & required
            if not (same_controls and tree.value.caption == rival.value.caption):
                nearest[tree] = rival
    for tree in filter(nearest.__contains__, trees):
        yield tree, nearest[tree], selection.regret(nearest[tree]) - selection.regret(tree)


def _with_hints(values: list[PartialCondition], owners: Owners) -> list[PartialCondition]:
    """Return the values, each with the nearest unit, format or advice that no tree took."""
    pairs = [
        (hint_distance(text, value), at, text)
        for at, value in enumerate(values)
        for text in (*value.first.before.texts, *value.last.after.texts)
        if text not in owners and is_hint(text, value)
    ]
    for _, at, text in sorted(pairs, key=lambda pair: pair[:2]):
        if text not in owners and not values[at].hint:
            values[at] = owners[text] = with_hint(text, values[at])
    return values


def _with_given_caption(value: PartialCondition) -> PartialCondition:
    caption = next(filter(None, (it.given_caption for it in value.controls)), "")
    return value.replace(caption=caption, caption_token=None) if caption else value


def _support(caption: str, value: PartialCondition, known: list[Condition]) -> float:
    """Return how strongly the known conditions pair this caption with this kind of control."""
    labels = {words_of(label) for label in value.labels}
    support = 0.0
    for other in known:
        domain, attribute = other.domain, other.attribute or ""
        if domain.kind == value.kind and similarity(caption, attribute) >= _MIN_SIMILARITY:
            theirs = {words_of(option.label) for option in domain.options}
            names = (similarity(value.first.name or "", name) for name in domain.controls)
            overlap = len(labels & theirs) / len(labels | theirs) if labels else 0
            support += 1 + overlap + max(names, default=0)
    return support


def _missing_texts(form: TokenizedForm, owners: Owners) -> list[TextToken]:
    """Return the texts among the controls that no condition took."""
    boxes = [token.box for token in (*form.controls, *owners) if token.shown]
    if not boxes:
        return []
    area = Box.around(boxes)
    nearest = {
        text for it in form.controls for side in it.all_neighbours for text in side.texts[:1]
    }
    free = [text for text in form.texts if text.shown and text in nearest and text not in owners]
    return [text for text in free if not is_minor(text) and not area.distance(text.box)]


def _spare_caption(
    value: PartialCondition, spare: list[TextToken], known: list[Condition]
) -> TextToken | None:
    """Return a spare text nearby that is like the control's name, or that known forms give it."""
    at = bisect(spare, value.first.order, key=lambda text: text.order)
    nearest = spare[max(at - _TEXTS_EACH_SIDE, 0) : at + _TEXTS_EACH_SIDE]

    def score(text: TextToken) -> float:
        is_supported = _support(text.text, value, known) >= 1 + _MIN_SIMILARITY
        return 1 if is_supported else similarity(text.text, value.first.name_text)

    usable = [t for t in nearest if not is_minor(t) and t.box.distance(value.box) < _MAX_DISTANCE]
    best = max(usable, key=score, default=None)
    return best if best and score(best) >= _MIN_SIMILARITY else None
