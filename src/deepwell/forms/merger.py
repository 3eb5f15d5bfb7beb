"""The merger: takes the union of a form's trees, and resolves conflicts (sections 3.4 and 7)."""

from bisect import bisect
from collections.abc import Sequence

from deepwell.forms.constructors import control_value
from deepwell.forms.features.inner_captions import inner_caption
from deepwell.forms.features.texts import is_minor, trim
from deepwell.forms.model import Condition, Form
from deepwell.forms.tokens import FormToken, TextToken, TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language.matching import similarity, words_of
from deepwell.parsing import Box, Instance, Parse

_MIN_SIMILARITY = 0.8
_MAX_DISTANCE = 300
_TEXTS_EACH_SIDE = 6

Owners = dict[FormToken, PartialCondition]


def merge(
    form: TokenizedForm, parse: Parse, like: Sequence[Form] = ()
) -> tuple[list[PartialCondition], list[str], list[str]]:
    """Return the values, the conflicts and the missing tokens. Each control is in one value.

    `like` are other forms on the same subject.
    """
    known = [c for other in like if not other.conflicts for c in other.conditions if c.attribute]
    values, conflicts, owners = _resolve_conflicts(parse, known)

    unparsed = [control for control in form.controls if control not in owners]
    values += [it.replace(caption=inner_caption(it)[0]) for it in map(control_value, unparsed)]
    values.sort(key=lambda value: value.first.index)
    missing = [f"control {control}" for control in unparsed]
    missing += [f"text {text}" for text in _missing_texts(form, owners)]

    spare = [text for text in form.texts if text.shown and text not in owners]
    for i, value in enumerate(values):
        if not value.caption and (text := _spare_caption(value, spare, known)):
            spare.remove(text)
            values[i] = value.replace(caption=trim(text.text), caption_token=text)
    return list(map(_with_given_caption, values)), conflicts, missing


def _with_given_caption(value: PartialCondition) -> PartialCondition:
    caption = next(filter(None, (it.given_caption for it in value.controls)), "")
    return value.replace(caption=caption, caption_token=None) if caption else value


def _resolve_conflicts(
    parse: Parse, known: list[Condition]
) -> tuple[list[PartialCondition], list[str], Owners]:
    """Give each shared token to the tree that known conditions support, else to the cheapest."""
    trees = [tree for tree in parse.trees if tree.symbol == "CP"]
    seen = contested = 0
    for tree in trees:
        contested |= seen & tree.cover
        seen |= tree.cover

    def rank(tree: Instance) -> tuple[float, float]:
        support = _support(tree.value.caption, tree.value, known) if tree.cover & contested else 0
        return -support, tree.value.caption_cost

    values: list[PartialCondition] = []
    conflicts: dict[str, None] = {}
    owners: Owners = {}
    for tree in sorted(trees, key=rank):
        value: PartialCondition = tree.value
        tokens = [parse.tokens[position].value for position in tree.positions()]
        if shared := next((token for token in tokens if token in owners), None):
            kept, lost = (f"'{it.caption}' {it.first}" for it in (owners[shared], value))
            if kept != lost:
                conflicts[f"{shared} is read as {kept}, but could be {lost}"] = None
            if any(control in owners for control in value.all_controls):
                continue
            if value.caption_token in owners:
                value = value.replace(caption=inner_caption(value)[0], caption_token=None)
        values.append(value)
        owners |= {token: value for token in tokens if token not in owners}
    return values, list(conflicts), owners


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
