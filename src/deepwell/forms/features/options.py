"""Features of radios and checkboxes: which text labels each, and which of them form a list."""

from dataclasses import replace

from deepwell.forms.features.texts import MAX_ROW_LENGTH, has_colon, has_letters, is_aside, is_minor
from deepwell.forms.neighbours import text_neighbour
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import common_prefix, name_words, words_of
from deepwell.parsing import Relation

_MAX_LABEL_COST = 5
_MANY_CHECKBOXES = 7
_SHARED_ENDING = 4

_Beside = text_neighbour("left", "right", "before", "after")
_Follows = Relation(lambda a: [a.value.last.index + 1], lambda b: [b.value.first.index])
MayLabel = Relation(
    lambda text: [text.value, *text.value.label_for],
    lambda it: [it.value.first.id, *_Beside.second(it)],
)
SameName = Relation(
    lambda a: [a.value.first],
    lambda b: [b.value.first.previous_same_name],
    lambda a, b: not _starts_new_list(a.value, b.value),
)
RelatedName = replace(_Follows, test=lambda a, b: _have_related_names(a.value, b.value))
InRun = replace(_Follows, test=lambda a, b: _are_singles_in_run(a.value, b.value))


def is_label(text: TextToken, value: PartialCondition) -> bool:
    return not value.first.shows_label and label_cost(text, value) < _MAX_LABEL_COST


def label_cost(text: TextToken, value: PartialCondition) -> float:
    """Return the cost of the text as the label of one radio or checkbox."""
    control, is_sign = value.first, not has_letters(text.text)
    gap = text.box.distance(control.box)
    if control.id in text.label_for:
        return gap / 200 + 2 * is_sign + text.is_image + 0.5 * has_colon(text)
    right_texts, beside = control.right
    if text in right_texts[:2]:
        cost = 1 + min(gap / 80, 2) + 3 * has_colon(text) + (text is not right_texts[0])
        cost += 1.5 * (is_sign and any(it.in_label for it in right_texts[1:2]))
        if beside and not beside.is_checkable and text is right_texts[-1]:
            cost += 1.5 * (text.box.distance(beside.box) < gap)
    elif text in control.left.texts[:1]:
        heads_matrix_row = beside and not right_texts and beside.name == control.name
        labels_lead = _row_ends_without_text(control) and bool(right_texts)
        may_label_previous = right_texts and control.left.control and not labels_lead
        cost = (0.8 if labels_lead else 2.2) + gap / 300 + 9 * bool(heads_matrix_row)
        cost += 3 * is_aside(text.text) + bool(may_label_previous)
    elif text in control.after.texts[:1] and not text.starts_line:
        cost = 2.5 + 3 * has_colon(text)
    elif text in control.before.texts[:1] and not control.starts_line:
        cost = 3.5 + 3 * is_aside(text.text)
    else:
        return _MAX_LABEL_COST
    labels_another, is_punctuation = bool(text.label_for), not words_of(text.text)
    is_elsewhere = control.id not in text.container_range
    return cost + 2 * (labels_another + is_elsewhere + is_punctuation) + 3 * text.outside_form


def _row_ends_without_text(control: ControlToken) -> bool:
    for _ in range(MAX_ROW_LENGTH):
        between, beside = control.right
        if not between or not beside or not beside.is_checkable:
            wraps = any(not text.starts_line for text in control.after.texts[:1])
            return not (between or wraps)
        control = beside
    return False


def _texts_between(a: PartialCondition, b: PartialCondition) -> list[TextToken]:
    labels = (*a.option_texts[-1:], *b.option_texts[:1])
    return [text for text in b.first.before.texts if text not in labels and not is_minor(text)]


def _continues(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether b follows a with nothing between them that could head a new list."""
    is_near = a.last.box.y_gap(b.first.box) < 60 or a.last.box.top > b.first.box.top
    return a.first.type == b.first.type and is_near and not _texts_between(a, b)


def _starts_new_list(a: PartialCondition, b: PartialCondition) -> bool:
    # Facets often share one name, and only their headings separate them.
    if b.first.type == "radio" or not b.option_texts or b.first.index != a.first.index + 1:
        return False
    return any(text.heading or text.bold for text in _texts_between(a, b))


def _is_switch(value: PartialCondition) -> bool:
    """Return whether a lone checkbox reads as a yes-or-no sentence, rather than as a value."""
    label = value.options[0].label
    is_sentence = forms.SWITCH.match(label) or forms.ONLY.search(label)
    return len(value.controls) == 1 and (is_sentence or forms.MATCHING.search(label))


def _name_stem(value: PartialCondition) -> list[str]:
    return [word for word in name_words(value.first.name or "") if not word.isdigit()]


def _name_prefix(*values: PartialCondition) -> str:
    return common_prefix([(value.first.name or "").rpartition("$")[2] for value in values])


def _have_related_names(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether neighbours' names differ only in an index, or a is the "all" of b's list."""
    if not _continues(a, b):
        return False
    if a.first.type == "radio":
        return a.first.name == b.first.name
    if _name_stem(a) == _name_stem(b):
        return True
    label = a.options[0].label
    is_select_all = forms.ANY.search(label) and len(words_of(label)) <= 3
    return (is_select_all or "[" in _name_prefix(a, b)) and not (_is_switch(a) or _is_switch(b))


def _are_singles_in_run(a: PartialCondition, b: PartialCondition) -> bool:
    # A colon marks a condition of its own, and so does a switch on the run's last line.
    is_captioned = any(map(has_colon, (*a.option_texts[-1:], *b.option_texts[:1])))
    following = b.last.after.control
    ends_run = b.first.starts_line and not (following and following.type == "checkbox")
    is_separate = is_captioned or (ends_run and _is_switch(b) and not _is_switch(a))
    return len(a.controls) == len(b.controls) == 1 and not is_separate and _continues(a, b)


def are_values(members: list[PartialCondition]) -> bool:
    """Return whether a run of checkboxes reads as values of one attribute, not as switches."""
    are_short = all(len(label) <= 80 for member in members for label in member.labels)
    return len(members) > 1 and 4 * sum(map(_is_switch, members)) < len(members) and are_short


def is_evident_list(members: list[PartialCondition]) -> bool:
    """Return whether a run of checkboxes is one list even if no caption says so."""
    count = len(members)
    if count >= _MANY_CHECKBOXES or (count > 2 and len(_name_prefix(*members)) > 2):
        return True
    states = sum(forms.STATES.search(*it.labels, it.first.name_text) for it in members)
    # A text before its checkbox is the caption of a condition of its own.
    labels_lead = all(text.order < it.first.order for it in members for text in it.option_texts)
    all_checked = all(it.first.checked for it in members) and not (labels_lead and count == 2)
    are_places = all(forms.WITHIN.match(it.options[0].label) for it in members)
    # Two words with one ending, such as Freehold and Leasehold, are alternatives.
    endings = {"".join(words_of(it.options[0].label))[-_SHARED_ENDING:] for it in members}
    share_ending = count == 2 and [len(ending) for ending in endings] == [_SHARED_ENDING]
    return all_checked or states > 0.7 * count or are_places or share_ending
