"""What a text looks like (a name, an aside or prose), and the headings of a table."""

import re
from functools import lru_cache

from deepwell.forms.tokens import Text, Widget
from deepwell.language import forms
from deepwell.language.matching import words_of

LONGEST_ROW = 30
DATE_FORMAT = re.compile(
    r"\b([dmyjta])\1+[-/. ]([dmyjta])\2+\b|\b(дд|мм|гггг)[-/.]|^\d{1,4}[-/.]\d\d?[-/.]\d{2,4}$",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"^[(\[].*[)\]][.:]?$|^\W*(e\.g\b|eg[:.]|ex[:.]|i\.e\b|z\. ?b\.|example|for example|например"
    r"|p\. ?ej\b|ej[:.]|es[:.]|bijv\.|np\.|t\.ex\b|f\.eks\b|ejemplo|exemplo|exemple"
    r"|beispiel|例[:：)）])|^https?://\S*$|^\S{1,3} [-–—~]$"
    r"|^\W*(optional|required|help)\W*$",
    re.IGNORECASE,
)
_STATUS = re.compile(
    r"\d\D+\d+\D+\d|\d (of|von|de|di|sur|из|/) \d|[:：] ?\d|\w! \w|\d{3}"
    r"|\b\d+ (result|match|item|hit|record)",
    re.I,
)
_STEP = re.compile(r"^\d\d?[.)] (?=\D)")
_TRIM = " :：*|»«›>-–—=·•_"


def tidy(text: str) -> str:
    """A caption without the punctuation around it."""
    return text.strip(_TRIM)


def name_in(caption: Text) -> str:
    """A caption without its number, its remark, or the end of the phrase before it.

    "2. Docket: e.g. 12-345" names "Docket", and "[10 v] hits, sorted by" names "sorted by".
    """
    text = _STEP.sub("", caption.text)
    if caption.trails and text.islower():
        text = text.rpartition(", ")[2]
    name, *rest = map(tidy, re.split("[:：]", text, maxsplit=1))
    is_remark = rest and (is_aside(rest[0]) or is_prose(rest[0]) or forms.LOW.fullmatch(rest[0]))
    return name if is_remark and not is_mark(name) and not is_mark(rest[0]) else tidy(text)


def is_status(text: str) -> bool:
    """News of the page rather than a name: "1-20 of 356", "Cart: 0 items", "Hello! Sign in"."""
    return bool(_STATUS.search(re.sub(r"\(.*?\)", "", text)))


def has_colon(text: Text) -> bool:
    return text.text.rstrip(" *").endswith((":", "："))


def has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def is_mark(text: str) -> bool:
    """Punctuation, a currency sign or a bare number."""
    return not any(map(str.isalpha, text))


@lru_cache(maxsize=4096)
def is_aside(text: str) -> bool:
    """A mark, a remark in brackets, an example, a date format or a unit: never a name."""
    if is_mark(text) or _ASIDE.search(text):
        return True
    return bool(DATE_FORMAT.match(text)) or (len(text) < 4 and forms.UNITS.fullmatch(text))


@lru_cache(maxsize=4096)
def is_prose(text: str) -> bool:
    count = len(words_of(re.sub(r"\(.*?\)", "", text)))
    is_sentence = text.endswith((".", "!", "。")) and not text.endswith("..")
    return count > 9 or (count > 3 and (is_sentence or forms.ADVICE.search(text)))


def is_minor(text: Text) -> bool:
    """Whether the eye passes over it on the way from a caption to its control."""
    is_link = text.link and not text.heading
    return is_aside(text.text) or (not text.in_label and (is_link or is_prose(text.text)))


def row_heading(widget: Widget) -> str:
    for _ in range(LONGEST_ROW):
        view = widget.sight["left"]
        if not view.widget:
            return next((tidy(text.text) for text in view.texts if not is_minor(text)), "")
        widget = view.widget
    return ""


def column_heading(widget: Widget) -> str:
    for _ in range(LONGEST_ROW):
        view = widget.sight["above"]
        heads = [
            tidy(text.text)
            for text in view.texts
            if text.box.same_column(widget.box) and text.span[0] <= widget.id <= text.span[1]
        ]
        if heads or not view.widget:
            return heads[0] if heads else ""
        widget = view.widget
    return ""
