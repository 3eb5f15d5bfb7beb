"""Features of a text alone (a name, an aside or prose), and the headings of a table."""

import re
from collections.abc import Callable
from functools import lru_cache

from deepwell.forms.tokens import ControlToken, TextToken
from deepwell.language import forms
from deepwell.language.matching import words_of

MAX_ROW_LENGTH = 30
# A long list of options is judged by its start.
SAMPLE_SIZE = 40
_STEP_NUMBER = re.compile(r"^\d\d?[.)] (?=\D)|^\d(?=[A-Z][a-z]{2})")
_PARENTHESES = re.compile(r"\(.*?\)")


def share(test: Callable[[str], object], texts: list[str]) -> float:
    """Return the share of a sample of the texts that pass the test."""
    sample = texts[:SAMPLE_SIZE]
    return sum(bool(test(text)) for text in sample) / len(sample) if sample else 0


def trim(text: str) -> str:
    """Return a caption without the punctuation around it."""
    return text.strip(" :：*|»«›>-–—=·•_").removesuffix(" (")


def caption_in(token: TextToken) -> str:
    """Return the text without its step number, its remark, or the end of the phrase before it.

    "2. Docket: e.g. 12-345" gives "Docket", and "[10 v] hits, sorted by" gives "sorted by".
    """
    text = _STEP_NUMBER.sub("", token.text)
    if token.follows_control and text.islower():
        text = text.rpartition(", ")[2]
    name, *rest = map(trim, re.split("[:：]", text, maxsplit=1))
    is_remark = rest and (is_aside(rest[0]) or is_prose(rest[0]) or forms.LOW.fullmatch(rest[0]))
    return name if is_remark and has_letters(name) and has_letters(rest[0]) else trim(text)


def is_status(text: str) -> bool:
    return bool(forms.STATUS.search(_PARENTHESES.sub("", text)))


def has_colon(token: TextToken) -> bool:
    return token.text.rstrip(" *").endswith((":", "："))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


@lru_cache(maxsize=4096)
def is_aside(text: str) -> bool:
    """Return whether the text is a sign, a remark, an example, a date format or a unit."""
    if not has_letters(text) or forms.ASIDE.search(text):
        return True
    return bool(forms.DATE_FORMAT.match(text)) or (len(text) < 4 and forms.UNITS.fullmatch(text))


@lru_cache(maxsize=4096)
def is_prose(text: str) -> bool:
    count = len(words_of(_PARENTHESES.sub("", text)))
    is_sentence = text.endswith((".", "!", "。")) and not text.endswith("..")
    return count > 9 or (count > 3 and (is_sentence or forms.ADVICE.search(text)))


@lru_cache(maxsize=4096)
def is_command(text: str) -> bool:
    """Return whether the text only tells a reader what to press: "Clear all", "Show more"."""
    words = words_of(text)
    others = [it for it in words if not (forms.PANEL_COMMANDS.has(it) or forms.PANEL_PARTS.has(it))]
    is_plain = len(others) <= forms.CLEAR.search(text)
    return is_plain and forms.PANEL_COMMANDS.search(text) and not text.endswith(":")


def is_minor(token: TextToken) -> bool:
    """Return whether the text is a hint, a link, a command or prose, rather than a caption."""
    is_link = token.is_link and not token.heading
    is_other = is_link or is_prose(token.text) or is_command(token.text)
    return is_aside(token.text) or (is_other and not token.in_label)


def row_heading(control: ControlToken) -> str:
    """Return the text before the first control of the control's row."""
    for _ in range(MAX_ROW_LENGTH):
        if not control.left.control:
            return next((trim(text.text) for text in control.left.texts if not is_minor(text)), "")
        control = control.left.control
    return ""


def column_heading(control: ControlToken) -> str:
    """Return the nearest text up the control's column that shares a container with it."""
    for _ in range(MAX_ROW_LENGTH):
        for text in control.above.texts:
            if text.box.same_column(control.box) and control.id in text.container_range:
                return trim(text.text)
        if not control.above.control:
            break
        control = control.above.control
    return ""
