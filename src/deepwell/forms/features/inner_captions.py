"""The captions that a control carries itself: a placeholder, a prompt option, a hidden label."""

from collections.abc import Iterator
from functools import lru_cache

from deepwell.forms.features import FORMS
from deepwell.forms.features.texts import has_colon, has_letters, is_aside, trim
from deepwell.forms.tokens import ControlToken
from deepwell.forms.values import PartialCondition
from deepwell.language import forms
from deepwell.language.matching import name_words, words_of
from deepwell.language.value_types import has_digit
from deepwell.scoring import Features


@lru_cache(maxsize=256)
def inner_caption(value: PartialCondition) -> tuple[str, Features]:
    """Return the cheapest caption that the value's first control carries, and its features."""
    if value.first.is_checkable:
        return value.labels[0] if value.kind == "flag" and value.labels else "", {}
    usable = (one for one in _candidates(value.first) if not is_aside(one[0]))
    found = [(trim(text), {"caption": 1, **own}) for text, own in usable]
    none: tuple[str, Features] = "", {}
    return min([*found, none], key=lambda candidate: FORMS.cost(candidate[1]))


def _candidates(control: ControlToken) -> Iterator[tuple[str, Features]]:
    if control.options and control.widget != "list" and not control.placeholder:
        if sign := prompt_option(control):
            yield control.options[0][0], {sign: 1}
    elif text := control.placeholder:
        says_nothing = not forms.core_words(text) and not forms.SEARCH.search(text)
        is_long = len(words_of(text)) > 3
        yield text, {"placeholder": 1, "says_nothing": says_nothing, "long_placeholder": is_long}
    yield control.label, {"name_for_screen_readers": 1, "name_of_hidden": not control.shown}
    yield control.value * _value_is_prompt(control), {"prompt_as_value": 1}
    yield _label_of_checkable_before(control), {"label_of_toggle_before": 1}
    yield control.title * (not control.shown), {"title_of_hidden": 1}


def prompt_option(select: ControlToken) -> str | None:
    """Return the feature that shows a select's first option to name it, if there is one."""
    label, value, _ = select.options[0] if select.options else ("", "", False)
    text = trim(label)
    if not has_letters(text) or forms.ANY.fullmatch(text) or forms.PROMPT.fullmatch(text):
        return None
    if forms.ANY.match(text):
        return "option_for_any"
    is_decorated = text != label or label.endswith(("...", "…"))
    is_prompt = is_decorated or forms.PROMPT.search(text) or forms.FILTER.search(text)
    says_sort = forms.SORT.match(text) and len(words_of(text)) < 3
    if is_prompt or says_sort or words_of(text) == tuple(name_words(select.name or "")):
        return "option_prompts"
    # In a scope or a sort order, "Price" is one attribute among others.
    rest = [other for other, _, _ in select.options[1:6]]
    attributes = (forms.ATTRIBUTES, forms.FIELDS, forms.QUANTITY, forms.RANKING)
    if forms.ATTRIBUTES.fullmatch(text) and not any(a.match(it) for a in attributes for it in rest):
        return "option_names_attribute"
    # "Min price" over a list of prices, or "Make (any)".
    heads_numbers = bool(rest) and all(map(has_digit, rest)) and not has_digit(text)
    names_quantity = forms.QUANTITY.search(text) or text.endswith(")")
    if (heads_numbers and names_quantity) or forms.ANY.match(text.partition("(")[2]):
        return "option_heads_the_rest"
    # A list that takes several is unset when nothing is chosen, so its "0" is a real option.
    blanks = ("",) if select.type == "select-multiple" else ("", "0", "-1")
    is_blank = value in blanks and not _is_ordinary_option(text, select)
    return "option_is_blank" if is_blank else None


def _is_ordinary_option(first: str, select: ControlToken) -> bool:
    """Return whether the first option is like the rest: in a list of months, "0" is January."""
    others = select.options[1:8]
    if len(others) == 1 or any(value == select.options[0][1] for _, value, _ in others[:1]):
        return True
    if others and all(len(label) == len(first) for label, _, _ in others):
        return True
    known = (forms.RANKING, forms.COMPARING, forms.MATCHING, forms.STATES)
    return forms.MONTH_NAMES.fullmatch(first) or any(words.search(first) for words in known)


def _label_of_checkable_before(control: ControlToken) -> str:
    """Return a radio's or checkbox's label if it names this control too: ( ) Case no. [    ]"""
    texts, checkable = control.left
    if len(texts) != 1 or texts[0].is_image or not (checkable and checkable.is_checkable):
        return ""
    label, alternates = texts[0], _alternates_with_controls(checkable)
    if not (label.box.x_gap(control.box) < 120 or has_colon(label) or alternates):
        return ""
    if forms.LEADING_IN.search(*words_of(label.text)[-1:]):
        return label.text
    if checkable.type == "checkbox" and not has_colon(label):
        return ""
    return label.text if not control.is_select or forms.LOW.search(label.text) or alternates else ""


def _alternates_with_controls(radio: ControlToken) -> bool:
    """Return whether each radio of its group starts a line, and has its own control after it."""
    following = radio.after.control and radio.after.control.after.control
    after_gap = radio.previous_same_name and radio.index - radio.previous_same_name.index > 1
    before_gap = following and following.previous_same_name is radio
    return radio.starts_line and bool(after_gap or before_gap)


def _value_is_prompt(control: ControlToken) -> bool:
    """Return whether a text box's initial value is a prompt, rather than a query."""
    text = control.value
    if control.is_select or control.type not in ("text", "search"):
        return False
    if control.clears_on_focus or text in (control.label, control.title):
        return True
    echoes_name = any(len(it) > 2 and it in words_of(text) for it in control.name_text.split())
    asks = forms.PROMPT.match(text) or forms.SEARCH.match(text) or forms.KEYWORD.search(text)
    known = (forms.FILLER, forms.FIELDS, forms.PLACE, forms.IDENTIFIER)
    names_field = text[:1].isupper() and all(any(it.has(w) for it in known) for w in words_of(text))
    return echoes_name or asks or names_field or text.endswith(("...", "…", ":", "?"))
