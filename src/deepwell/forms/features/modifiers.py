"""Features of a modifier (a scope or an operator) and its subject, the value that it modifies."""

import re
from collections.abc import Hashable, Iterator

from deepwell.forms.features import roles
from deepwell.forms.features.texts import is_minor, share
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.language.value_types import has_digit
from deepwell.parsing import Instance, Relation

_MAX_ATTACHMENT_COST = 4.0
_MAX_CONTROLS_APART = 12
_MAX_OPERATORS = 6
_MAX_NUMBER_EMS = 5.6


def _indexes_around(subject: Instance) -> Iterator[Hashable]:
    if subject.value.kind != "flag":
        first, last = subject.value.first.group_index, subject.value.last.group_index
        yield from range(first - _MAX_CONTROLS_APART, first)
        yield from range(last + 1, last + _MAX_CONTROLS_APART + 1)


def _indexes_if_modifier(modifier: Instance) -> list[Hashable]:
    value, control = modifier.value, modifier.value.first
    if not roles.can_modify(value):
        return []
    is_short = len(value.labels) <= (_MAX_OPERATORS if control.is_select else 2)
    shares_row = control.left.control or control.right.control
    by_layout = control.in_repeated_row or (is_short and shares_row)
    tests = roles.is_unit, roles.is_tolerance, roles.is_operator, roles.is_scope, roles.is_direction
    is_likely = by_layout or any(test(value) for test in tests)
    return [control.group_index, value.last.group_index] if is_likely else []


# Between a subject and a likely modifier, at most a few controls apart.
Near = Relation(_indexes_around, _indexes_if_modifier)


def is_scope_of(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier picks the attribute that the subject searches."""
    if subject.kind != "text" or roles.is_operator(modifier) or _are_separate(subject, modifier):
        return False
    # A row with no caption gets its meaning from the longer of its selects.
    is_captioned = subject.has_confident_caption or modifier.has_confident_caption
    names_row = len(modifier.labels) > 3 and not is_captioned
    fits = roles.is_scope(modifier) or (names_row and _share_repeated_row(subject, modifier))
    return fits and _can_attach(subject, modifier)


def is_operator_of(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier says how the subject is matched, or which way it sorts."""
    return _fits_as_operator(subject, modifier) and _can_attach(subject, modifier)


def _fits_as_operator(subject: PartialCondition, modifier: PartialCondition) -> bool:
    if subject.kind == "flag" or not roles.can_modify(modifier):
        return False
    labels, adjacent = modifier.labels, not _controls_between(subject, modifier)
    if roles.is_sort(subject) or forms.GROUPING.search(subject.caption):
        by_layout = bool(subject.caption_token) and _is_pair_after_select(subject, modifier)
        return subject.kind == "enum" and (by_layout or roles.is_direction(modifier))
    if roles.is_period(subject) and _is_pair_after_select(subject, modifier):
        return True
    if all(map(forms.LOGIC.fullmatch, labels)) and _are_separate(subject, modifier):
        return False
    if _is_operator_by_layout(subject, modifier):
        return True
    if subject.kind == "enum":
        is_multiple = subject.first.type in ("select-multiple", "checkbox")
        fits = is_multiple or share(roles.is_comparison, labels) >= 0.5
        is_choice = modifier.kind == "enum" or (is_multiple and forms.ANY.search(*labels))
        is_usable = adjacent and is_choice and not roles.is_operator(subject)
        return is_usable and fits and roles.is_operator(modifier)
    if adjacent and (roles.is_unit(modifier) or roles.is_tolerance(modifier)):
        return True
    compares = adjacent and any(
        roles.is_comparison(it) or forms.LOGIC.fullmatch(it) for it in labels
    )
    return (compares or subject.kind == "text") and roles.is_operator(modifier)


def _is_operator_by_layout(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the place or name of a short select in the subject's row makes it one."""
    is_short = len(modifier.labels) <= _MAX_OPERATORS
    if not (is_short and subject.box.same_row(modifier.box) and roles.is_word_select(modifier)):
        return False
    control, name = subject.first, modifier.first.name_text
    leads, adjacent = modifier.first.index < control.index, not _controls_between(subject, modifier)
    if leads and adjacent and all(map(forms.POLARITY.fullmatch, modifier.labels)):
        return True
    if subject.kind == "enum":
        is_placed = leads and adjacent and not subject.caption_token
        return is_placed and forms.OPERATOR_NAME.search(name) and not roles.is_operator(subject)
    if modifier.has_confident_caption and (subject.has_confident_caption or not leads):
        return False
    extends_name = name.startswith(control.name_text + " ") and not roles.is_keyword_box(subject)
    is_named = extends_name or forms.OPERATOR_NAME.search(name)
    # [at least v] [  3]
    is_number = control.type in ("number", "date") or control.width_ems < _MAX_NUMBER_EMS
    is_described = control.left.texts or control.placeholder or forms.PLACE.search(*subject.names)
    is_bound = leads and is_number and not control.is_select and not is_described
    return _share_repeated_row(subject, modifier) or ((is_named or is_bound) and adjacent)


def _share_repeated_row(subject: PartialCondition, modifier: PartialCondition) -> bool:
    in_row = subject.box.same_row(modifier.box) and _controls_between(subject, modifier) <= 1
    return modifier.first.in_repeated_row and in_row and roles.is_word_select(modifier)


def _is_pair_after_select(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier is a choice of two words, uncaptioned, right after a select."""
    is_pair = len(modifier.options) == 2 and not has_digit("".join(modifier.labels))
    follows = modifier.first.index == subject.last.index + 1 and subject.first.is_select
    max_gap = 40 if subject.box.same_row(modifier.box) else 10 * modifier.first.is_checkable
    is_close = subject.box.distance(modifier.box) < max_gap
    return is_pair and follows and is_close and not modifier.caption_token


def are_radios_below_box(subject: PartialCondition, radios: PartialCondition) -> bool:
    """Return whether uncaptioned radios follow a text box for one attribute: the paper's TextOp."""
    if subject.kind != "text" or not subject.caption_token or radios.first.type != "radio":
        return False
    is_specific = not roles.is_keyword_box(subject) and not forms.SEARCH.search(subject.caption)
    is_close = 1 < len(radios.controls) < _MAX_OPERATORS and subject.box.distance(radios.box) < 25
    is_free = roles.can_modify(radios) and not radios.caption and not roles.is_direction(radios)
    fits = is_specific and is_close and is_free and not forms.ANY.fullmatch(radios.labels[0])
    return fits and _can_attach(subject, radios)


def enables_range(radios: PartialCondition, value: PartialCondition) -> bool:
    """Return whether the last radio leads to the value: ( ) Any  ( ) Between [   ] and [   ]"""
    if radios.first.type != "radio" or not roles.can_modify(radios) or value.has_confident_caption:
        return False
    leads_in = forms.LOW.search(radios.labels[-1]) or forms.QUANTITY.search(radios.labels[-1])
    return value.kind in ("range", "date") and leads_in and radios.box.distance(value.box) < 30


def is_builder_row(
    column: PartialCondition, operator: PartialCondition, value: PartialCondition
) -> bool:
    in_row = column.box.same_row(value.box) or not (operator.caption_token or value.caption_token)
    is_column = column.first.is_select and not (roles.is_operator(column) or roles.is_sort(column))
    # AND and OR join rows; they do not compare a column with a value.
    compares = operator.first.is_select and share(forms.LOGIC.fullmatch, operator.labels) < 1
    is_typed = value.kind in ("text", "date")
    return in_row and is_column and compares and is_typed and roles.is_operator(operator)


def lends_caption(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier's caption is the subject's: Price [under v] [    ]"""
    text = modifier.caption_token
    if not text or subject.caption_token or _controls_between(subject, modifier):
        return False
    heads_column = text.heading == "th" and not text.box.same_row(modifier.box)
    return modifier.first.index < subject.first.index and not heads_column


def _can_attach(subject: PartialCondition, modifier: PartialCondition) -> bool:
    return attachment_cost(subject, modifier) < _MAX_ATTACHMENT_COST


def attachment_cost(subject: PartialCondition, modifier: PartialCondition) -> float:
    """Return the cost of giving the modifier to this subject. The cheapest subject gets it."""
    control, name = modifier.first, subject.first.name_text
    follows, in_row = control.index > subject.first.index, subject.box.same_row(control.box)
    # In a table, the next control in reading order may be in another column.
    between, above = control.above
    is_under = follows and above is subject.last and all(map(is_minor, between))
    apart = 0 if is_under else _controls_between(subject, modifier)
    # A modifier that stands apart, or under its own caption, applies to the form's keyword box.
    is_detached = apart > 0 and control.is_checkable and not _directly_follows_box(modifier)
    is_global = roles.is_keyword_box(subject) and (bool(modifier.caption_token) or is_detached)
    has_only_caption = bool(modifier.caption_token) and not (follows or apart or subject.caption)
    shares_word = not set(words_of(subject.caption)).isdisjoint(words_of(modifier.caption))
    shares_stem = len(name) > 2 and control.name_text.startswith(name.partition(" ")[0] + " ")
    # Rows that repeat are numbered: `term2` goes with `op2`.
    numbers = re.findall(r"\d+", name)
    shares_number = (
        not in_row and bool(numbers) and numbers == re.findall(r"\d+", control.name_text)
    )
    is_specific = subject.has_confident_caption and not roles.is_keyword_box(subject)
    is_related = in_row or shares_word or shares_stem or shares_number or _says_search(subject)
    if is_specific and not is_related and (apart or (modifier.caption_token and not follows)):
        return _MAX_ATTACHMENT_COST
    return (
        (1 if follows else 1.5 if subject.caption_token else 0.8)
        + 0.8 * (not in_row)
        + apart * (0.2 if is_global else 0.5)
        + max(subject.box.y_gap(modifier.box), 0) / (1000 if is_global else 200)
        - 0.9 * is_global
        - 1.0 * has_only_caption
        - 1.5 * shares_word
        - 1.5 * shares_stem
        - 0.6 * (subject.first.id in control.sibling_range)
        - 0.5 * shares_number
        - 0.3 * is_under
    )


def _controls_between(subject: PartialCondition, modifier: PartialCondition) -> int:
    own = [control.group_index for control in subject.all_controls]
    return max(modifier.first.group_index - max(own), min(own) - modifier.last.group_index, 1) - 1


def _directly_follows_box(modifier: PartialCondition) -> bool:
    """Return whether it comes right after a text box, and says how to match rather than where."""
    between, previous = modifier.first.before
    follows_box = previous is not None and previous.type == "text" and not between
    return follows_box and not forms.SCOPE_FLAG.search(*modifier.labels)


def _are_separate(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether each has its own line and caption, and the subject's names an attribute."""
    captioned = subject.caption_token and modifier.caption_token and modifier.has_confident_caption
    if not captioned or subject.box.same_row(modifier.box) or roles.is_keyword_box(subject):
        return False
    return not (_says_search(subject) or _says_search(modifier))


def _says_search(value: PartialCondition) -> bool:
    return forms.SEARCH.search(value.caption) or forms.SCOPE_CAPTION.search(value.caption)
