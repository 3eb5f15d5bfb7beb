"""Turns readings into the stored model: keys, roles, domains and controls."""

import re
import unicodedata
from collections import Counter
from itertools import count
from typing import Literal

from deepwell.forms.grammar.dates import names_a_unit
from deepwell.forms.grammar.reading import Reading, share
from deepwell.forms.grammar.senses import is_general, is_sort
from deepwell.forms.model import Condition, Control, Domain
from deepwell.forms.tokens import Button, Widget
from deepwell.language import forms

_MOST_WORDS_IN_KEY = 4
_BRACKETED = re.compile(r"\(.*?\)|\[.*?\]")
_PLAIN_BOXES = ("text", "search", "textarea", "combobox")


def conditions_of(
    readings: list[Reading], side_buttons: dict[Widget, Button], *, searches: bool
) -> tuple[Condition, ...]:
    main = [it for it in readings if it.first not in side_buttons]
    keyword = (_keyword_box(main) or _keyword_box(readings)) if searches else None
    return tuple(
        Condition(
            key=key,
            attribute=reading.caption or None,
            operators=tuple(option for it in reading.operators for option in it.options),
            scopes=tuple(option for it in reading.scopes for option in it.options),
            domain=_domain(reading),
            role="keyword" if reading is keyword else role_of(reading),
            submit=button.id if (button := side_buttons.get(reading.first)) else None,
        )
        for reading, key in zip(readings, _keys(readings), strict=True)
    )


def _domain(reading: Reading) -> Domain:
    is_dated = reading.kind == "text" and forms.DATE.search(reading.caption)
    return Domain(
        kind="date" if is_dated and len(reading.widgets) == 1 else reading.kind,
        controls=tuple(dict.fromkeys(widget.name for widget in reading.widgets if widget.name)),
        options=reading.options,
        multiple=reading.kind == "enum" and reading.first.type in ("checkbox", "select-multiple"),
        parts=reading.parts,
    )


def role_of(reading: Reading) -> Literal["filter", "sort", "page_size"]:
    if is_sort(reading):
        return "sort"
    clues = (*reading.clues, reading.hint, *reading.labels[:1])
    if reading.kind in ("enum", "text") and forms.PAGE_SIZE.search(*clues):
        return "page_size"
    sizes = share(lambda label: re.fullmatch(r"\d{0,3}[05]", label), reading.labels) > 0.6
    counts_results = forms.RESULT_COUNT.match(reading.caption) or (
        not reading.caption and forms.RESULT_COUNT.search(reading.first.name_text)
    )
    is_clothing = reading.caption.casefold() == "size"
    return "page_size" if sizes and counts_results and not is_clothing else "filter"


def _keyword_box(readings: list[Reading]) -> Reading | None:
    """The general free-text box, or else the only plain one."""
    boxes = [
        it
        for it in readings
        if it.kind == "text" and len(it.widgets) == 1 and it.first.type in _PLAIN_BOXES
        if role_of(it) == "filter" and not _needs_a_column(it)
    ]
    boxes = [it for it in boxes if it.first.shown] or boxes
    general = [it for it in boxes if is_general(it) or it.first.type == "search"]
    if general:
        return max(general, key=lambda it: is_general(it) + forms.SEARCH.search(*it.clues))
    scoped = [it for it in boxes if it.scopes]
    return scoped[0] if scoped else boxes[0] if len(boxes) == 1 else None


def _needs_a_column(reading: Reading) -> bool:
    """A query-builder row searches nothing until its column is picked."""
    chosen = [option for it in reading.scopes for option in it.options if option.selected]
    unset = any(not it.value and not forms.ANY.search(it.label) for it in chosen)
    return unset and bool(reading.operators)


def _snake(text: str) -> list[str]:
    """Lower-case words in any alphabet. Combining marks are letters in many of them."""
    folded = unicodedata.normalize("NFKC", text).lower().replace("'", "").replace("’", "")
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in folded).split()


def _is_whole_date(reading: Reading) -> bool:
    return reading.first.takes_date or any(part.unit for part in reading.parts)


def _from_caption(reading: Reading) -> str:
    caption = reading.caption or ("" if reading.scopes else reading.first.title)
    parts = _snake(_BRACKETED.sub("", caption).partition(":")[0]) or _snake(caption)
    if reading.kind == "range":
        parts = [word for word in parts if not forms.LOW.has(word)]
    if _is_whole_date(reading) and (not parts or names_a_unit(" ".join(parts))):
        return "date"
    if reading.kind not in ("flag", "range"):
        is_prompt = not reading.caption_text and forms.ANY.match(caption)
        invites = parts[:1] in (["select"], ["choose"], ["enter"], ["please"])
        if len(parts) > 1 and (is_prompt or invites):
            parts = [word for word in parts[1:] if not forms.FILLER.has(word)] or parts
    return "_".join(parts[:_MOST_WORDS_IN_KEY])


def _from_name(reading: Reading) -> str:
    parts = reading.first.name_text.split()
    if reading.kind == "range":
        parts = [word for word in parts if not forms.LOW.has(word)]
    return "_".join(parts[-_MOST_WORDS_IN_KEY:]) or reading.kind


def _keys(readings: list[Reading]) -> list[str]:
    """From the caption, else from the name. Of two that clash, the earlier keeps the plain key."""
    wanted = [_from_caption(it) or _from_name(it) for it in readings]
    reserved, keys, repeats = set(wanted), dict[str, None](), Counter[str]()
    for reading, key in zip(readings, wanted, strict=True):
        if key in keys:
            numbered = (f"{key}_{n}" for n in count(repeats[key] + 2))
            repeats[key] += 1
            name = _from_name(reading)
            key = name if name not in reserved else next(k for k in numbered if k not in reserved)
            reserved.add(key)
        keys[key] = None
    return list(keys)


def widget_control(widget: Widget, hint: str) -> Control:
    return Control(
        id=widget.id,
        name=widget.name,
        type=widget.type,
        value=widget.value,
        hint=" ".join(filter(None, (widget.placeholder, hint))) or None,
        suggests=widget.suggests,
        hidden=not widget.shown,
    )


def button_control(button: Button) -> Control:
    return Control(
        id=button.id,
        name=button.name,
        type="submit" if button.type in ("submit", "image") else "button",
        value=button.value,
        label=button.text or None,
        hidden=not button.shown,
    )
