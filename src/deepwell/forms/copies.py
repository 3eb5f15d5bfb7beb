"""Finds the conditions that a form has twice: for small screens, at its foot, or in another tab.

A form sends one value under one name. Controls that only repeat the names of an earlier condition
are a copy of it, unless something shows that the site takes several values under that name.
"""

from collections import defaultdict

from deepwell.forms.features.roles import is_keyword_box
from deepwell.forms.values import PartialCondition
from deepwell.language.matching import words_of
from deepwell.shares import HALF

_MAX_GAP_BETWEEN_ROWS = 60


def without_copies(values: list[PartialCondition]) -> list[PartialCondition]:
    """Return the values with each copy joined to its original. Shown values must come first."""
    kept: list[PartialCondition] = []
    holders: dict[str | None, list[int]] = defaultdict(list)
    for value in values:
        namesakes = [at for at in holders[value.first.name] if _names(value) <= _names(kept[at])]
        original = next((at for at in namesakes if _is_copy(value, kept[at])), None)
        if original is None or _is_further_row(value, kept[namesakes[-1]]):
            for name in _names(value) - {None}:
                holders[name].append(len(kept))
            kept.append(value)
        else:
            kept[original] = _joined(kept[original], value)
    return kept


def _names(value: PartialCondition) -> set[str | None]:
    return {control.name for control in value.all_controls}


def _is_copy(value: PartialCondition, original: PartialCondition) -> bool:
    """Return whether a value asks the same as an earlier one that has all its names."""
    if value.first.name not in (control.name for control in original.controls):
        return not value.first.shown
    if value.first.is_checkable or original.first.is_checkable:
        return _share_options(value, original)
    if len(value.controls) < len(original.controls) and not value.first.shown:
        return True
    if _takes_several(value):
        return not (value.first.shown or _captions_differ(value, original))
    if not value.first.is_select:
        are_general = is_keyword_box(value) and is_keyword_box(original)
        return are_general or not _captions_differ(value, original)
    is_alike = _options(value) == _options(original) and not _captions_differ(value, original)
    return is_alike or not value.first.shown


def _options(value: PartialCondition) -> set[tuple[str, str]]:
    """Return what tells the options apart: their values, or the labels of those that have none."""
    return {(it.value, it.label if it.value in ("", "on") else "") for it in value.options}


def _share_options(value: PartialCondition, original: PartialCondition) -> bool:
    ours, theirs = _options(value), _options(original)
    if not _are_checkables_alike(original, value):
        return bool(ours) and ours <= theirs
    return len(ours & theirs) > HALF * min(len(ours), len(theirs))


def _captions_differ(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether each has a caption, and neither's words are among the other's."""
    ours, theirs = set(words_of(a.caption)), set(words_of(b.caption))
    return not (ours <= theirs or theirs <= ours)


def _takes_several(value: PartialCondition) -> bool:
    return (value.first.name or "").endswith("[]")


def _is_further_row(value: PartialCondition, previous: PartialCondition) -> bool:
    """Return whether a box comes close after its namesake so that more words can be asked."""
    is_close = value.first.shown and value.box.y_gap(previous.box) < _MAX_GAP_BETWEEN_ROWS
    is_row = bool(value.scopes or value.operators) or not value.caption
    return value.kind == "text" and is_close and is_row


def _joined(original: PartialCondition, copy: PartialCondition) -> PartialCondition:
    if (original.kind, copy.kind) == ("flag", "enum"):
        # The lone checkbox is a short cut to one of the list's options.
        original, copy = copy, original
    if original.kind == "enum" and _are_checkables_alike(original, copy):
        # Each is sent if it is ticked, and the copy may list more of them.
        original = original.replace(options=original.options + copy.options)
    if not original.caption and original.kind == copy.kind:
        original = original.with_caption_of(copy)
    return original.replace(alternatives=(*original.alternatives, copy))


def _are_checkables_alike(original: PartialCondition, copy: PartialCondition) -> bool:
    own = {(it.type, it.name) for it in original.controls if it.is_checkable}
    return (copy.first.type, copy.first.name) in own
