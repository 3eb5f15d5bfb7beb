"""Features of radios and checkboxes: which text labels each, and which of them form a list."""

from dataclasses import replace

from deepwell.forms.features.texts import MAX_ROW_LENGTH, has_colon, has_letters, is_aside, is_minor
from deepwell.forms.neighbours import text_neighbour
from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import common_prefix, name_words, words_of
from deepwell.language.value_types import has_digit
from deepwell.parsing import Relation
from deepwell.scoring import Features
from deepwell.shares import HALF

_MANY_CHECKBOXES = 7
_SOME_SWITCHES = 0.25
_SHARED_ENDING = 4
_MAX_OPTION_SIZE = 6
_MAX_GAP_IN_LIST = 100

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
FoldedAway = Relation(
    lambda a: [a.value.last.id + 1],
    lambda b: [b.value.first.id],
    lambda a, b: _is_folded_part(a.value, b.value),
)
InRun = replace(_Follows, test=lambda a, b: _are_singles_in_run(a.value, b.value))


def can_label(text: TextToken, value: PartialCondition) -> bool:
    return not value.first.shows_label and bool(_label_place(text, value.first))


def label(text: TextToken, value: PartialCondition) -> Features:
    """Return the features of the text as the label of one radio or checkbox."""
    control = value.first
    found = {"toggle_text": 1, **_label_place(text, control)}
    if control.id in text.label_for:
        return found
    return found | {
        "labels_another": bool(text.label_for),
        "other_container": control.id not in text.container_range,
        "toggle_punctuation": not words_of(text.text),
        "toggle_linked_image": text.is_image and text.is_link,
        "outside_form": text.outside_form,
    }


def _label_place(text: TextToken, control: ControlToken) -> Features:
    is_sign, gap = not has_letters(text.text), text.box.distance(control.box)
    right_texts, beside = control.right
    if control.id in text.label_for:
        return {
            "toggle_label_gap": min(gap, 300) / 100,
            "toggle_sign": is_sign,
            "toggle_image": text.is_image,
            "toggle_label_colon": has_colon(text),
        }
    if text in right_texts[:2]:
        is_last = beside and not beside.is_checkable and text is right_texts[-1]
        return {
            "toggle_right": 1,
            "toggle_right_gap": min(gap, 160) / 100,
            "toggle_colon": has_colon(text),
            "toggle_second_text": text is not right_texts[0],
            "toggle_sign": is_sign and any(it.in_label for it in right_texts[1:2]),
            "toggle_nearer_box": bool(beside and is_last and text.box.distance(beside.box) < gap),
        }
    if text in control.left.texts[:1]:
        labels_lead = _row_ends_without_text(control) and bool(right_texts)
        return {
            "toggle_left": 1,
            "toggle_left_gap": gap / 100,
            "toggle_labels_lead": labels_lead,
            "toggle_heads_row": bool(beside and not right_texts and beside.name == control.name),
            "toggle_aside": is_aside(text.text),
            "toggle_between": bool(right_texts and control.left.control and not labels_lead),
        }
    if text in control.after.texts[:1] and not text.starts_line:
        return {"toggle_after": 1, "toggle_colon": has_colon(text)}
    if text in control.after.texts[:2] and _is_in_own_container(text, control):
        return {"toggle_in_container": 1, "toggle_sign": is_sign, "toggle_colon": has_colon(text)}
    is_before = text in control.before.texts[:1] and not control.starts_line
    return {"toggle_before": 1, "toggle_aside": is_aside(text.text)} if is_before else {}


def _is_in_own_container(text: TextToken, control: ControlToken) -> bool:
    is_small = text.container_size <= _MAX_OPTION_SIZE and not text.heading
    return is_small and text.container_range == range(control.id, control.id + 1)


def _row_ends_without_text(control: ControlToken) -> bool:
    for _ in range(MAX_ROW_LENGTH):
        between, beside = control.right
        if not between or not beside or not beside.is_checkable:
            wraps = any(not text.starts_line for text in control.after.texts[:1])
            return not (between or wraps)
        control = beside
    return False


def _texts_between(a: PartialCondition, b: PartialCondition) -> list[TextToken]:
    """Return the texts between two options that belong to neither, and so may head a list."""
    labels = (*a.option_texts[-1:], *b.option_texts[:1])

    def is_own(text: TextToken) -> bool:
        # A remark may follow an option, and a count or a price may stand on either side.
        leads = has_digit(text.text) and _is_in_own_container(text, b.first)
        repeats = any(text.text == it.text and text.box.same_row(it.box) for it in labels)
        return text in labels or repeats or leads or _is_in_own_container(text, a.last)

    return [text for text in b.first.before.texts if not (is_minor(text) or is_own(text))]


def _continues(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether b follows a with nothing between them that could head a new list."""
    is_near = a.last.box.y_gap(b.first.box) < _MAX_GAP_IN_LIST or a.last.box.top > b.first.box.top
    return a.first.type == b.first.type and is_near and not _texts_between(a, b)


def _is_in_a_filter_row(value: PartialCondition) -> bool:
    """Return whether a checkbox shares its row with both an operator and a value, or leads it."""
    row = value.first.row
    return row[:1] == (value.first,) or sum(not control.is_checkable for control in row) > 1


def _starts_new_list(a: PartialCondition, b: PartialCondition) -> bool:
    if b.first.type == "checkbox" and _is_lone_copy(a, b):
        return True
    if b.first.type == "checkbox" and (_is_in_a_filter_row(a) or _is_in_a_filter_row(b)):
        return a.first.row != b.first.row
    # Facets often share one name, and only their headings separate them.
    if b.first.type == "radio" or not b.option_texts or b.first.index != a.first.index + 1:
        return False
    return any(text.heading or text.bold for text in _texts_between(a, b))


def _is_lone_copy(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether b and all the checkboxes of its name before it send the same."""
    if b.first.value in ("", "on") and not (a.labels and a.labels == b.labels):
        return False
    earlier: ControlToken | None = a.first
    while earlier and earlier.value == b.first.value:
        earlier = earlier.previous_same_name
    return not earlier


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
    """Return whether neighbours' names differ only in an index, or one is the list's "all"."""
    if not _continues(a, b):
        return False
    if a.first.type == "radio":
        return a.first.name == b.first.name
    if _name_stem(a) == _name_stem(b):
        return True
    following = b.last.after.control
    ends_list = not (following and following.type == "checkbox")
    if ends_list and a.first.previous_same_name and forms.ANY.fullmatch(b.options[0].label):
        return True
    label = a.options[0].label
    is_select_all = forms.ANY.search(label) and len(words_of(label)) <= 3
    return (is_select_all or "[" in _name_prefix(a, b)) and not (_is_switch(a) or _is_switch(b))


def _is_folded_part(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether b is the first option behind a's "Show more", numbered as a is."""
    are_checkboxes = a.first.type == b.first.type == "checkbox"
    is_folded = are_checkboxes and a.first.shown and not b.first.shown
    is_numbered = a.first.name != b.first.name and _name_stem(a) == _name_stem(b)
    return is_folded and is_numbered and not _texts_between(a, b)


def _are_singles_in_run(a: PartialCondition, b: PartialCondition) -> bool:
    # A colon marks a condition of its own, and so does a switch on the run's last line.
    is_captioned = any(map(has_colon, (*a.option_texts[-1:], *b.option_texts[:1])))
    following = b.last.after.control
    ends_run = b.first.starts_line and not (following and following.type == "checkbox")
    is_separate = is_captioned or (ends_run and _is_switch(b) and not _is_switch(a))
    return len(a.controls) == len(b.controls) == 1 and not is_separate and _continues(a, b)


def run_of_toggles(members: list[PartialCondition]) -> Features:
    """Return the signs that toggles of different names are values of one attribute."""
    count, controls = len(members), [it.first for it in members]
    states = sum(forms.STATES.search(*it.labels, it.first.name_text) for it in members)
    switches = sum(map(_is_switch, members)) / count
    # A text before its checkbox is the caption of a condition of its own.
    labels_lead = all(text.order < it.first.order for it in members for text in it.option_texts)
    # Two words with one ending, such as Freehold and Leasehold, are alternatives.
    endings = {"".join(words_of(it.options[0].label))[-_SHARED_ENDING:] for it in members}
    values, prefix = {it.value.lower() for it in controls}, _name_prefix(*members)
    return {
        "run": 1,
        "run_of_radios": controls[0].type == "radio",
        "run_of_switches": switches >= HALF,
        "run_has_switches": _SOME_SWITCHES <= switches < HALF,
        "run_of_sentences": any(len(text) > 80 for it in members for text in it.labels),
        "run_is_long": count >= _MANY_CHECKBOXES,
        "run_of_two": count == 2,
        "run_shares_prefix": count > 2 and len(prefix) > 2,
        "run_of_unlike_names": not prefix and all(it.name for it in controls),
        "run_of_distinct_values": len(values) == count,
        "run_all_checked": all(it.checked for it in controls) and not (labels_lead and count == 2),
        "run_of_states": states >= count - count // 4,
        "run_of_places": all(forms.WITHIN.match(it.options[0].label) for it in members),
        "run_shares_ending": count == 2 and [len(it) for it in endings] == [_SHARED_ENDING],
    }
