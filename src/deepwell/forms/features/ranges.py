"""Features of the two ends of a range, and of one value that is split over several text boxes."""

import re
from functools import lru_cache
from itertools import pairwise

from deepwell.forms.features.dates import names_a_unit
from deepwell.forms.features.roles import role_of
from deepwell.forms.features.texts import column_heading, has_letters, share
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import WordList, name_words, words_of
from deepwell.scoring import Features
from deepwell.shares import HALF

_NARROW_EMS = 9.8
_DASH = re.compile(r"^\W{0,2}[-–—~～]\W{0,2}$|^\.\.+$|^\S{1,3} [-–—~]$")
_NO_ATTRIBUTE = (
    *(forms.LOW, forms.HIGH, forms.AND, forms.UNITS, forms.QUANTITY, forms.NO_COLUMN_NAME),
    *(forms.DAY, forms.MONTH, forms.FILLER, forms.PROMPT, forms.ANY),
)
_DIGIT = re.compile(r"\d")


def are_alike(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether two values have the shape of one range's ends."""
    if a.first.twin is not None or b.first.twin is not None:
        return b.first.twin == a.first.id
    if a.first.is_checkable or a.first.type in ("select-multiple", "email"):
        return False
    if _may_be_copies(a, b):
        return False
    narrow, wide = sorted((a.first.box.width, b.first.box.width))
    same_controls = len(a.controls) == len(b.controls) and a.first.type == b.first.type
    return same_controls and (a.kind == "enum" or wide < 2 * narrow)


def _may_be_copies(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether two values in different lines have one name, or both set the page size."""
    name = a.first.name
    is_same = bool(name and name == b.first.name and not name.endswith("[]"))
    return not a.box.same_row(b.box) and (is_same or role_of(a) == role_of(b) == "page_size")


def are_stacked_ends(a: PartialCondition, b: PartialCondition) -> bool:
    return b.first.index != a.last.index + 1 and are_alike(a, b) and _are_named_as_ends(a, b)


def are_reversed_ends(a: PartialCondition, b: PartialCondition) -> bool:
    return are_alike(a, b) and _are_named_as_ends(b, a)


def ends(a: PartialCondition, b: PartialCondition) -> Features:
    """Return the signs that a and b are the low and high ends of one range."""
    if b.first.twin is not None:
        return {"range_shares_widget": 1}
    is_ordered = _is_ordered(a) and (_is_ordered(b) or b.kind != "enum")
    is_unnamed = not (b.caption_token and b.has_confident_caption) or names_a_unit(b.caption)
    says_high, are_named = _has_own_word(b, forms.HIGH, a), _are_named_as_ends(a, b)
    says_both = says_high and _has_own_word(a, forms.LOW, b)
    between = [text.text for text in b.first.before.texts]
    is_joined = any(forms.HIGH.fullmatch(text) or forms.AND.fullmatch(text) for text in between)
    is_worded = is_joined or says_high or are_named
    stems = [forms.without_bounds(it.caption) for it in (a, b)]
    own, others = (attribute_words(it.caption) for it in (a, b))
    # Captions that start alike help in any language: "Kaina nuo" and "Kaina iki".
    start_alike = words_of(a.caption)[:1] == words_of(b.caption)[:1] or stems[0] == stems[1] != ""
    is_prompted = a.caption_token and not b.caption_token and a.first.placeholder
    return {
        "range": 1,
        "range_is_ordered": is_ordered,
        "range_of_names": not is_ordered and a.kind == "enum",
        "range_of_places": forms.PLACE.search(a.caption, b.caption)
        or (not is_ordered and forms.PLACE.search(*a.names, *b.names)),
        "range_of_journey": a.kind == "text" and _is_journey(a, b),
        "range_by_names": are_named,
        "range_by_both_words": says_both,
        "range_by_high_word": not says_both
        and (is_joined or (says_high and len(words_of(b.caption)) <= 2)),
        "range_by_layout": not is_worded and _is_range_by_layout(a, b, is_unnamed),
        "range_has_one_name": is_unnamed if are_named else says_both and bool(is_prompted),
        "range_captions_agree": start_alike and (are_named or (says_both and all(stems))),
        "range_captions_differ": not are_named and bool(own and others - own),
        "range_names_differ": not are_named and _are_named_as_other_ends(a, b),
        "range_of_identifier": not is_worded
        and a.kind == "text"
        and forms.IDENTIFIER.search(a.caption),
        "range_in_lines": not a.box.same_row(b.box),
    }


def attribute_words(caption: str) -> set[str]:
    """Return the words that tell one attribute from another, and not one end from the other."""
    words = () if forms.DATE_FORMAT.search(caption) else words_of(caption)
    return {it for it in words if len(it) > 3 and not any(each.has(it) for each in _NO_ATTRIBUTE)}


def _is_journey(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether From and To are places, as the controls around them suggest."""
    near = [a.first.before.control, b.first.after.control]
    near += [near[0] and near[0].before.control, near[1] and near[1].after.control]
    texts = [text.text for it in (a.first, *near) if it for text in it.before.texts]
    texts += [name for it in near if it for name in (it.name_text, it.placeholder)]
    return forms.TRAVEL.search(a.caption, *texts) and not forms.QUANTITY.search(*a.names)


def _is_range_by_layout(a: PartialCondition, b: PartialCondition, b_is_unnamed: bool) -> bool:
    """Return whether like controls have a dash or a short word between them, or one caption."""
    between, in_row = [text.text for text in b.first.before.texts], a.box.same_row(b.box)
    shared_labels = set(a.labels) & set(b.labels)
    same_options = bool(a.options[1:] and b.options[1:]) and len(shared_labels) > len(a.labels) / 2
    same_width = abs(a.first.box.width - b.first.box.width) < 4
    same_size = same_width and a.first.max_length == b.first.max_length
    is_linked = any(_DASH.match(text) or (len(text) < 4 and has_letters(text)) for text in between)
    if is_linked and in_row and (b_is_unnamed or len(b.caption) < 4):
        return same_options or same_size
    if same_size and b_is_unnamed and not between and in_row and a.kind == "text":
        has_unit = any(forms.UNITS.fullmatch(text.text) for text in b.first.right.texts[:1])
        is_quantity = forms.QUANTITY.search(a.caption) or a.first.type == "number" or has_unit
        return is_quantity or a.first.row[-2:] == (a.first, b.first)
    has_one_caption = b_is_unnamed and (in_row or not b.caption_token or not a.caption_token)
    return has_one_caption and (same_options or a.kind == b.kind == "date")


def _is_ordered(value: PartialCondition) -> bool:
    """Return whether the value seems to be a number, a price or a date."""
    control = value.first
    if value.kind == "enum":
        return len(value.labels) < 2 or share(_DIGIT.search, value.labels) >= HALF
    return (
        value.kind == "date"
        or control.type in ("number", "range", "time")
        or control.width_ems < _NARROW_EMS
        or bool(forms.QUANTITY_NAME.search(control.name_text))
        or 0 < control.max_length <= len("2000-01-01")
        or forms.QUANTITY.search(*value.names)
        or bool(forms.DATE_FORMAT.search(control.value))
    )


@lru_cache(maxsize=256)
def _descriptions(value: PartialCondition) -> tuple[str, ...]:
    name = value.first.name_text if value.kind == "date" else ""
    prompt = value.first.options[0][0] if value.first.options else ""
    column = column_heading(value.first)
    return *value.names[:3], name, prompt, column if len(words_of(column)) == 1 else ""


def _has_own_word(value: PartialCondition, words: WordList, other: PartialCondition) -> bool:
    """Return whether one of the words describes the value, and not the other end."""
    for ours, theirs in zip(_descriptions(value), _descriptions(other), strict=True):
        own = [word for word in words_of(ours) if word not in words_of(theirs)]
        if len(own) <= 3 and any(map(words.has, own)):
            return True
    return False


def _are_named_as_ends(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether the names differ only in a low and a high word: `minprice`, `maxprice`."""
    low, high = (" ".join(name_words(it.first.name or it.first.markup)) for it in (a, b))
    low_stems, high_stems = (
        {name[: match.start()] + name[match.end() :] for match in pattern.finditer(name)}
        for name, pattern in ((low, forms.LOW_NAME), (high, forms.HIGH_NAME))
    )
    return not low_stems.isdisjoint(high_stems)


def _are_named_as_other_ends(a: PartialCondition, b: PartialCondition) -> bool:
    """Return whether the names are ends of two different things: `yearFrom`, `mileageTo`."""
    low, high = (set(it.first.name_text.split()) for it in (a, b))
    own = [{it for it in x - y if not it.isdigit()} for x, y in ((low, high), (high, low))]
    has_bounds = any(map(forms.LOW.has, own[0])) and any(map(forms.HIGH.has, own[1]))
    return has_bounds and all(len(words) > 1 for words in own)


def is_split_value(*values: PartialCondition) -> bool:
    """Return whether these are short text boxes, close together in a row, after one caption."""
    head, caption = values[0], values[0].caption_token
    if not caption or caption.order > head.first.order:
        return False
    if any(it.kind != "text" or it.first.type != head.first.type for it in values):
        return False
    if any(it.first.width_ems >= _NARROW_EMS or not it.box.same_row(head.box) for it in values):
        return False
    return all(
        a.box.distance(b.box) < 30 and not b.has_confident_caption for a, b in pairwise(values)
    )


def split_value(*values: PartialCondition) -> Features:
    # "Case no. [ ] - [ ]" looks like a range, but three boxes or an identifier are not one.
    is_code = forms.IDENTIFIER.search(values[0].caption)
    return {"pieces": 1, "pieces_past_two": len(values) - 2, "pieces_of_identifier": is_code}
