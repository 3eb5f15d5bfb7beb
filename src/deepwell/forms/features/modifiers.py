"""Features of a modifier (a scope or an operator) and its subject, the value that it modifies."""

import re
from collections.abc import Hashable, Iterator

from deepwell.forms.features import ranges, roles
from deepwell.forms.features.texts import is_minor, share
from deepwell.forms.tokens import ControlToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import words_of
from deepwell.language.value_types import has_digit
from deepwell.parsing import Instance, Relation
from deepwell.scoring import Features
from deepwell.shares import HALF

_MAX_CONTROLS_APART = 12
_MAX_OPTIONS = 6
_MAX_OPERATORS = 3
_MAX_NUMBER_EMS = 5.6
_MAX_GAP_IN_ROW = 40
_STEM_LETTERS = 3
_NAME_TIES = ("shares_word", "shares_stem", "shares_number")
_NUMBER = re.compile(r"\d+")


def _indexes_around(subject: Instance) -> Iterator[Hashable]:
    value: PartialCondition = subject.value
    if value.kind != "flag":
        first, last = value.first.group_index, value.last.group_index
        yield from range(first - _MAX_CONTROLS_APART, first)
        yield from range(last + 1, last + _MAX_CONTROLS_APART + 1)


# Between a subject and a modifier, at most a few controls apart.
Near = Relation(
    _indexes_around,
    lambda it: [it.value.first.group_index, it.value.last.group_index],
    lambda a, b: _can_reach(a.value, b.value),
)


def may_modify(value: PartialCondition) -> bool:
    """Return whether a value's words or its place in a row give it any look of a modifier."""
    if not roles.can_modify(value):
        return False
    control = value.first
    is_short = len(value.labels) <= (_MAX_OPTIONS if control.is_select else 2)
    shares_row = control.left.control or control.right.control
    tests = roles.is_unit, roles.is_tolerance, roles.is_operator, roles.is_scope, roles.is_direction
    by_layout = control.in_repeated_row or (is_short and bool(shares_row))
    return by_layout or _names_direction(value) or any(test(value) for test in tests)


def _can_reach(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier is the subject's next, and no other box stands between them.

    Modifiers are taken from the nearest outwards, so that each set of them is built once.
    """

    def place(one: PartialCondition) -> tuple[int, int]:
        start, end = subject.first.group_index, subject.last.group_index
        return max(one.first.group_index - end, start - one.last.group_index), one.first.index

    if any(place(one) > place(modifier) for one in (*subject.scopes, *subject.operators)):
        return False
    if not _boxes_between(subject, modifier):
        return True
    return _is_global(subject, modifier) or any(_ties(subject, modifier).values())


def can_scope(subject: PartialCondition, modifier: PartialCondition) -> bool:
    return subject.kind == "text" and not subject.scopes and modifier.kind == "enum"


def scope(subject: PartialCondition, modifier: PartialCondition) -> Features:
    """Return the signs that the modifier picks the attribute that the subject searches."""
    # A row with no caption gets its meaning from the longer of its selects.
    is_captioned = subject.has_confident_caption or modifier.has_confident_caption
    names_row = len(modifier.labels) > 3 and not is_captioned
    by_layout = names_row and _share_repeated_row(subject, modifier)
    return _attachment(subject, modifier) | {
        "scope": 1,
        "scope_by_layout": by_layout and not roles.is_scope(modifier),
        "scope_unsupported": not (by_layout or roles.is_scope(modifier)),
        "scope_says_how": roles.is_operator(modifier),
        "scope_stands_alone": _are_separate(subject, modifier),
    }


def can_operate(subject: PartialCondition, modifier: PartialCondition) -> bool:
    return len(subject.operators) < _MAX_OPERATORS and subject.kind != "flag"


def operator(subject: PartialCondition, modifier: PartialCondition) -> Features:
    """Return the signs that the modifier says how the subject is matched, or which way it sorts."""
    sign, labels = _operator_sign(subject, modifier), modifier.labels
    says_how = any(it.search(modifier.caption) for it in (forms.MATCHING, forms.OPERATOR_NAME))
    says_how |= share(roles.is_comparison, labels) >= HALF
    stands_alone = sign == "operator_by_words" and not says_how and _are_separate(subject, modifier)
    is_answer = any(map(forms.YES.fullmatch, labels)) and any(map(forms.NO.fullmatch, labels))
    return _attachment(subject, modifier) | {
        sign: 1,
        "operator_stands_alone": stands_alone,
        "operator_is_yes_or_no": is_answer and not says_how,
    }


def _operator_sign(subject: PartialCondition, modifier: PartialCondition) -> str:
    """Return the name of the strongest sign that the modifier is an operator of the subject."""
    labels, adjacent = modifier.labels, not _controls_between(subject, modifier)
    is_pair = _is_pair_after_select(subject, modifier)
    if roles.is_sort(subject) or forms.GROUPING.search(subject.caption):
        is_direction = roles.is_direction(modifier) or (adjacent and _names_direction(modifier))
        signs = {
            "sort_direction": subject.kind == "enum" and is_direction,
            "pair_after_sort": is_pair and bool(subject.caption_token),
        }
    elif all(map(forms.LOGIC.fullmatch, labels)) and _are_separate(subject, modifier):
        signs = {}
    elif subject.kind == "enum":
        is_multiple = subject.first.type in ("select-multiple", "checkbox")
        fits = is_multiple or share(roles.is_comparison, labels) >= HALF
        is_choice = modifier.kind == "enum" or (is_multiple and forms.ANY.search(*labels))
        is_usable = adjacent and is_choice and fits and not roles.is_operator(subject)
        signs = {
            "operator_of_list": is_usable and roles.is_operator(modifier),
            "operator_is_unit": adjacent and _is_unit_of_list(subject, modifier),
            "sort_direction": _is_sort_by_direction(subject, modifier),
            "pair_after_period": is_pair and roles.is_period(subject),
            "operator_by_layout": _is_operator_by_layout(subject, modifier),
        }
    else:
        compares = any(roles.is_comparison(it) or forms.LOGIC.fullmatch(it) for it in labels)
        fits = subject.kind == "text" or (adjacent and compares)
        signs = {
            "operator_by_words": fits and roles.is_operator(modifier),
            "operator_is_unit": adjacent
            and (roles.is_unit(modifier) or roles.is_tolerance(modifier)),
            "operator_by_layout": _is_operator_by_layout(subject, modifier),
            "unit_by_layout": adjacent and _is_unit_by_layout(subject, modifier),
            "flag_in_each_row": modifier.kind == "flag" and _follows_in_each_row(subject, modifier),
        }
    return next((name for name, holds in signs.items() if holds), "operator_unsupported")


def _is_operator_by_layout(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the place or name of a short select in the subject's row makes it one."""
    is_short = len(modifier.labels) <= _MAX_OPTIONS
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
    is_number = control.type == "date" or _holds_number(control)
    is_described = control.left.texts or control.placeholder or forms.PLACE.search(*subject.names)
    is_bound = leads and is_number and not control.is_select and not is_described
    return _share_repeated_row(subject, modifier) or ((is_named or is_bound) and adjacent)


def _holds_number(control: ControlToken) -> bool:
    return control.type == "number" or control.width_ems < _MAX_NUMBER_EMS


def _names_direction(value: PartialCondition) -> bool:
    return len(value.labels) == 2 and bool(forms.DIRECTION_NAME.search(value.first.name_text))


def _is_sort_by_direction(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether a bare direction follows a list, which is then a sort in any language."""
    follows = modifier.first.index == subject.last.index + 1 and len(modifier.labels) == 2
    is_own_sort = forms.SORT.search(modifier.caption) or roles.can_be_unset(subject)
    return follows and roles.is_direction(modifier) and not is_own_sort


def _is_unit_of_list(subject: PartialCondition, modifier: PartialCondition) -> bool:
    return roles.is_unit(modifier) and share(str.isdigit, subject.labels) >= HALF


def _is_unit_by_layout(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether a few words with no caption follow a number: [    ] [per year v]

    A filter of its own would have an option that leaves it unset.
    """
    if not _is_close_after(subject, modifier) or modifier.caption or modifier.kind != "enum":
        return False
    is_number = subject.kind == "range" or _holds_number(subject.first)
    is_other = subject.first.is_date or forms.PLACE.search(*subject.names) or not subject.caption
    is_short = 1 < len(modifier.options) <= _MAX_OPTIONS and roles.is_word_select(modifier)
    is_own_filter = roles.can_be_unset(modifier) or _has_own_name(modifier, subject)
    return is_number and is_short and not (is_other or is_own_filter)


def _has_own_name(modifier: PartialCondition, subject: PartialCondition) -> bool:
    """Return whether a control's HTML name is a word that has nothing to do with the subject's."""
    name = modifier.first.name_text
    is_related = name[:_STEM_LETTERS] == subject.first.name_text[:_STEM_LETTERS]
    return len(name) > _STEM_LETTERS and not (is_related or forms.KIND_NAME.search(name))


def _is_close_after(subject: PartialCondition, modifier: PartialCondition) -> bool:
    gap = modifier.box.left - subject.last.box.right
    return 0 <= gap < _MAX_GAP_IN_ROW and subject.last.box.same_row(modifier.box)


def _follows_in_each_row(subject: PartialCondition, modifier: PartialCondition) -> bool:
    return modifier.first.in_repeated_row and modifier.first.left.control in subject.all_controls


def _share_repeated_row(subject: PartialCondition, modifier: PartialCondition) -> bool:
    in_row = subject.box.same_row(modifier.box) and _controls_between(subject, modifier) <= 1
    return modifier.first.in_repeated_row and in_row and roles.is_word_select(modifier)


def _is_pair_after_select(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the modifier is a choice of two words, uncaptioned, right after a select."""
    is_pair = len(modifier.options) == 2 and not has_digit("".join(modifier.labels))
    follows = modifier.first.index == subject.last.index + 1 and subject.first.is_select
    max_gap = _MAX_GAP_IN_ROW if subject.box.same_row(modifier.box) else 10
    is_close = subject.box.distance(modifier.box) < max_gap
    return is_pair and follows and is_close and not modifier.caption_token


def are_radios_below_box(subject: PartialCondition, radios: PartialCondition) -> bool:
    """Return whether uncaptioned radios follow a text box for one attribute: the paper's TextOp."""
    if subject.kind != "text" or not subject.caption_token or radios.first.type != "radio":
        return False
    is_specific = not roles.is_keyword_box(subject) and not forms.SEARCH.search(subject.caption)
    is_close = 1 < len(radios.controls) < _MAX_OPTIONS and subject.box.distance(radios.box) < 25
    is_free = roles.can_modify(radios) and not radios.caption and not roles.is_direction(radios)
    return is_specific and is_close and is_free and not forms.ANY.fullmatch(radios.labels[0])


def radios_below_box(subject: PartialCondition, radios: PartialCondition) -> Features:
    return _attachment(subject, radios) | {"radios_below_box": 1}


def enables_range(radios: PartialCondition, value: PartialCondition) -> bool:
    """Return whether the last radio leads to the value: ( ) Any  ( ) Between [   ] and [   ]"""
    if radios.first.type != "radio" or not roles.can_modify(radios) or value.has_confident_caption:
        return False
    leads_in = forms.LOW.search(radios.labels[-1]) or forms.QUANTITY.search(radios.labels[-1])
    return value.kind in ("range", "date") and leads_in and radios.box.distance(value.box) < 30


def chooses_date(choice: PartialCondition, value: PartialCondition) -> bool:
    """Return whether the choice names the date that follows: [Date filed v] from [   ] to [   ]"""
    if value.kind not in ("range", "date") or not roles.names_dates(choice):
        return False
    return not ranges.attribute_words(value.caption)


def is_builder_row(
    column: PartialCondition, operator: PartialCondition, value: PartialCondition
) -> bool:
    in_row = column.box.same_row(value.box) or not (operator.caption_token or value.caption_token)
    is_list = column.first.is_select and bool(column.options)
    is_column = is_list and not (roles.is_operator(column) or roles.is_sort(column))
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


def _attachment(subject: PartialCondition, modifier: PartialCondition) -> Features:
    """Return the features of a modifier's place, which decide among its subjects."""
    control, ties = modifier.first, _ties(subject, modifier)
    follows, in_row = control.index > subject.first.index, subject.box.same_row(control.box)
    apart = 0 if ties["right_under_subject"] else _controls_between(subject, modifier)
    is_global, is_captioned = _is_global(subject, modifier), bool(modifier.caption_token)
    is_specific = subject.has_confident_caption and not roles.is_keyword_box(subject)
    is_related = in_row or _says_search(subject) or any(ties[name] for name in _NAME_TIES)
    is_detached = apart or (is_captioned and not follows)
    scale = "of_form" if is_global else "of_box"
    return ties | {
        "modifier": 1,
        "modifier_leads": not follows,
        "modifier_leads_caption": not follows and bool(subject.caption_token),
        "modifier_in_other_row": not in_row,
        f"controls_apart_{scale}": apart,
        f"gap_{scale}": max(subject.box.y_gap(modifier.box), 0) / 100,
        "modifier_of_form": is_global,
        "modifier_has_caption": is_captioned and not (follows or apart or subject.caption),
        "modifier_in_container": subject.first.id in control.sibling_range,
        "modifier_unrelated": bool(is_specific and is_detached and not is_related),
        "modifier_past_box": _boxes_between(subject, modifier) > 0,
        "modifier_is_flag": modifier.kind == "flag",
    }


def _ties(subject: PartialCondition, modifier: PartialCondition) -> Features:
    """Return what ties a modifier to one subject, wherever it stands in reading order."""
    control, name = modifier.first, subject.first.name_text
    # Rows that repeat are numbered: `term2` goes with `op2`.
    numbers = _NUMBER.findall(name) if not subject.box.same_row(control.box) else []
    # In a table, the next control in reading order may be in another column.
    between, above = control.above
    is_under = control.index > subject.first.index and above is subject.last
    return {
        "shares_word": not set(words_of(subject.caption)).isdisjoint(words_of(modifier.caption)),
        "shares_stem": len(name) > 2 and control.name_text.startswith(f"{name.split()[0]} "),
        "shares_number": bool(numbers) and numbers == _NUMBER.findall(control.name_text),
        "right_under_subject": is_under and all(map(is_minor, between)),
    }


def _is_global(subject: PartialCondition, modifier: PartialCondition) -> bool:
    """Return whether the subject is the keyword box, and the modifier stands apart or captioned."""
    is_apart = modifier.first.is_checkable and _controls_between(subject, modifier) > 0
    is_detached = is_apart and not _directly_follows_box(modifier)
    return roles.is_keyword_box(subject) and (bool(modifier.caption_token) or is_detached)


def _boxes_between(subject: PartialCondition, modifier: PartialCondition) -> int:
    own = modifier.first.boxes_before
    return max(
        own - subject.last.boxes_before - (subject.kind != "enum"),
        subject.first.boxes_before - own,
        0,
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
