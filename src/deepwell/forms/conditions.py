"""Builds the stored model from the merged values: keys, roles, domains and controls."""

import re
import unicodedata
from collections import Counter
from itertools import count, takewhile
from typing import Any

from deepwell.forms.features.dates import names_a_unit
from deepwell.forms.features.roles import is_keyword_box, names_keywords, role_of
from deepwell.forms.model import Condition, Control, Domain, ValuePart
from deepwell.forms.tokens import ButtonToken, ControlToken, TokenizedForm
from deepwell.forms.values import PartialCondition
from deepwell.language import forms

_MAX_WORDS_IN_KEY = 4
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_GENERATED = re.compile(r"\d|[:«]|^_")
_KEYS_BY_KIND = {
    "text": "search",
    "enum": "option",
    "flag": "flag",
    "date": "date",
    "range": "range",
}
_FREE_TEXT_TYPES = ("text", "search", "textarea", "combobox")


def conditions_of(
    values: list[PartialCondition],
    side_buttons: dict[ControlToken, ButtonToken],
    *,
    is_search: bool,
) -> tuple[Condition, ...]:
    main = [value for value in values if value.first not in side_buttons]
    keyword = (_keyword_box(main) or _keyword_box(values)) if is_search else None
    keys = _keys(values)
    return tuple(
        Condition(
            key=key,
            attribute=value.caption or None,
            operators=tuple(option for it in value.operators for option in it.options),
            scopes=tuple(option for it in value.scopes for option in it.options),
            switch=value.switch.options[0] if value.switch else None,
            domain=_domain(value),
            alternatives=tuple(c.node for it in value.alternatives for c in it.all_controls),
            role="keyword" if value is keyword else role_of(value),
            submit=button.node if (button := side_buttons.get(value.first)) else None,
            depends_on=_list_before(values[:at], keys) if _awaits_options(value) else None,
        )
        for at, (value, key) in enumerate(zip(values, keys, strict=True))
    )


def _awaits_options(value: PartialCondition) -> bool:
    """Return whether the value is a list that is switched off, or has no more than a prompt."""
    control = value.first
    if value.kind != "enum" or not control.is_select or control.is_partial:
        return False
    if any(it.first in control.row for it in value.operators):
        return False  # Its own operator switches it on.
    is_empty = len(value.options) < 2 and not any(it.value.strip("0-1") for it in value.options)
    return control.disabled or (is_empty and control.widget != "unknown")


def _list_before(values: list[PartialCondition], keys: list[str]) -> str | None:
    lists = [key for it, key in zip(values, keys, strict=False) if it.kind == "enum"]
    return lists[-1] if lists else None


def _domain(value: PartialCondition) -> Domain:
    control, is_enum = value.first, value.kind == "enum"
    is_date = value.kind == "text" and len(value.controls) == 1 and forms.DATE.search(value.caption)
    return Domain(
        kind="date" if is_date else value.kind,
        controls=tuple(dict.fromkeys(it.name for it in value.controls if it.name)),
        options=value.options,
        multiple=is_enum
        and (control.type in ("checkbox", "select-multiple") or control.is_multiple),
        partial=is_enum and control.is_partial,
        parts=value.parts or (() if value.options else (ValuePart(control_id=control.node),)),
    )


def _keyword_box(values: list[PartialCondition]) -> PartialCondition | None:
    """Return the text box that takes a bare word: a general one, a scoped one, or the only one."""
    boxes = [
        it
        for it in values
        if it.kind == "text" and len(it.controls) == 1 and it.first.type in _FREE_TEXT_TYPES
        if role_of(it) == "filter" and not _needs_a_column(it)
    ]
    boxes = [it for it in boxes if it.first.shown] or boxes
    plain = [it for it in boxes if not it.first.is_picker]
    general = [it for it in boxes if _is_general(it)]
    if general:
        return max(general, key=lambda it: is_keyword_box(it) + forms.SEARCH.search(*it.names))
    return next((it for it in plain if it.scopes or len(plain) == 1), None)


def _is_general(value: PartialCondition) -> bool:
    if value.first.is_picker and not value.first.name:
        # A list that can be searched says so too, in its placeholder or its class.
        return names_keywords(value.caption) or (not value.caption and value.first.type == "search")
    return is_keyword_box(value) or value.first.type == "search"


def _needs_a_column(value: PartialCondition) -> bool:
    """Return whether the value is a query-builder row with no column picked."""
    chosen = [option for scope in value.scopes for option in scope.options if option.selected]
    is_unset = any(not option.value and not forms.ANY.search(option.label) for option in chosen)
    return is_unset and bool(value.operators)


def _key_words(text: str) -> list[str]:
    """Return lower-case words in any alphabet. Unlike `words_of`, it keeps the spelling."""
    lower = unicodedata.normalize("NFKC", text).lower().replace("'", "").replace("’", "")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in lower).split()


def _without_low_words(value: PartialCondition, words: list[str]) -> list[str]:
    return [word for word in words if value.kind != "range" or not forms.LOW.has(word)]


def _is_empty_prompt(caption: str) -> bool:
    """Return whether a caption only asks for a value, as "Please select" does."""
    return forms.PROMPT.match(caption) and not (
        forms.core_words(caption) or forms.SEARCH.search(caption)
    )


def _key_from_caption(value: PartialCondition) -> str:
    caption = value.caption or ("" if value.scopes else value.first.title)
    says_size = forms.PAGE_SIZE.search(caption) or forms.RESULT_COUNT.match(caption)
    if role_of(value) == "page_size" and not (says_size or value.first.name):
        return "page_size"
    if value.first.name and not value.caption_token and _is_empty_prompt(caption):
        return ""
    words = _key_words(_BRACKETED.sub("", caption).partition(":")[0]) or _key_words(caption)
    words = _without_low_words(value, words)
    if value.first.type == "range":
        # A slider's caption often shows its values.
        words = list(takewhile(lambda word: not word.isdigit(), words))
    is_date = value.first.is_date or any(part.unit for part in value.parts)
    if is_date and (not words or names_a_unit(" ".join(words))):
        return "date"
    if value.kind not in ("flag", "range") and len(words) > 1:
        is_prompt = not value.caption_token and forms.ANY.match(caption)
        if words[-1] in forms.KEY_PREFIXES and not value.caption_token:
            words = words[:-1]
        elif is_prompt or words[0] in forms.KEY_PREFIXES:
            words = [word for word in words[1:] if not forms.FILLER.has(word)] or words
    return "_".join(words[:_MAX_WORDS_IN_KEY])


def _key_from_name(value: PartialCondition) -> str:
    control = value.first
    words = _without_low_words(value, control.name_text.split())
    if not control.name and (_GENERATED.search(control.markup.partition(" ")[0]) or control.widget):
        # An id or a class that a library made up means nothing to a user.
        role = role_of(value)
        return role if role != "filter" else _KEYS_BY_KIND[value.kind]
    return "_".join(words[-_MAX_WORDS_IN_KEY:]) or value.kind


def _keys(values: list[PartialCondition]) -> list[str]:
    """Return a unique key for each value. Of two that clash, the earlier keeps the plain key."""
    wanted = [_key_from_caption(value) or _key_from_name(value) for value in values]
    reserved, keys, repeats = set(wanted), dict[str, None](), Counter[str]()
    for value, key in zip(values, wanted, strict=True):
        if key in keys:
            numbered = (f"{key}_{n}" for n in count(repeats[key] + 2))
            repeats[key] += 1
            name = _key_from_name(value)
            key = name if name not in reserved else next(k for k in numbered if k not in reserved)
            reserved.add(key)
        keys[key] = None
    return list(keys)


def controls_of(
    form: TokenizedForm, values: list[PartialCondition], submit: ButtonToken | None
) -> tuple[Control, ...]:
    """Return the form's controls and buttons in page order. A link counts only if it submits."""
    hints = {control: value.hint for value in values for control in value.controls}
    controls = []
    own: dict[str, Any]
    for it in form.tokens:
        if isinstance(it, ControlToken):
            hint = " ".join(filter(None, (it.placeholder, hints.get(it)))) or None
            own = {"type": it.type, "hint": hint, "suggests": it.suggests, "widget": it.widget}
        elif isinstance(it, ButtonToken) and (it.type != "link" or it is submit):
            submits = it.type in ("submit", "image")
            own = {"type": "submit" if submits else "button", "label": it.text or None}
        else:
            continue
        controls.append(
            Control(id=it.node, name=it.name, value=it.value, hidden=not it.shown, **own)
        )
    return tuple(controls)
