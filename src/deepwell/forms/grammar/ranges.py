"""Both ends of a range, and one value written in several boxes.

Price [    ] to [    ]        Filed after  [        ]        Case no. [  ] [    ]
                              Filed before [        ]
"""

import re
from itertools import pairwise
from typing import Literal

from deepwell.forms.grammar.dates import names_a_unit
from deepwell.forms.grammar.reading import Reading, share, stage, then
from deepwell.forms.grammar.texts import DATE_FORMAT, column_heading, is_mark
from deepwell.forms.model import ValuePart
from deepwell.language import forms
from deepwell.language.matching import Words, name_words, words_of
from deepwell.parsing import Production, Relation
from deepwell.parsing.grammar import Rule

_DASH = re.compile(r"^\W{0,2}[-–—~～]\W{0,2}$|^\.\.+$|^\S{1,3} [-–—~]$")
_NARROW_EMS = 9.8
_MEASURE_NAME = re.compile(r"(?<!up)(?<!vali)(?<!candi)date|datum|price|year|amount")
_LOW_NAME = re.compile(r"min|from|start|begin|after|lower|low|von|inicio|desde|debut")
_HIGH_NAME = re.compile(r"max|to|end|before|until|thru|high|upper|bis|stop|fim|hasta|fin")


def _is_measure(it: Reading) -> bool:
    """Whether its values have an order: numbers, prices or dates."""
    widget = it.first
    if it.kind == "enum":
        return len(it.labels) < 2 or share(lambda s: re.search(r"\d", s), it.labels) >= 0.5
    return (
        it.kind == "date"
        or widget.type in ("number", "range", "time")
        or widget.ems < _NARROW_EMS
        or bool(_MEASURE_NAME.search(widget.name_text))
        or 0 < widget.length <= len("2000-01-01")
        or forms.QUANTITY.search(*it.clues)
        or bool(DATE_FORMAT.search(widget.value))
    )


def _alike(a: Reading, b: Reading) -> bool:
    same_shape = len(a.widgets) == len(b.widgets) and a.first.type == b.first.type
    narrow, wide = sorted((a.first.box.width, b.first.box.width))
    same_shape = same_shape and (a.kind == "enum" or wide < 2 * narrow)
    return same_shape and not a.first.toggles and a.first.type not in ("select-multiple", "email")


def _said(it: Reading) -> tuple[str, ...]:
    prompt = it.first.options[0][0] if it.first.options else ""
    column = column_heading(it.first)
    return (
        *it.clues[:3],
        it.first.name_text if it.kind == "date" else "",
        prompt,
        column if len(words_of(column)) == 1 else "",
    )


def _says(it: Reading, end: Words, other: Reading) -> bool:
    """Whether a word that marks this end is among those that its two ends do not share."""
    for mine, theirs in zip(_said(it), _said(other), strict=True):
        own = [word for word in words_of(mine) if word not in words_of(theirs)]
        if len(own) <= 3 and any(map(end.has, own)):
            return True
    return False


def _named_as_ends(a: Reading, b: Reading) -> bool:
    """Names that differ only in a low word and a high word: `minprice` and `maxprice`."""
    low, high = (" ".join(name_words(it.first.name or it.first.markup)) for it in (a, b))
    rests = [
        {name[: m.start()] + name[m.end() :] for m in pattern.finditer(name)}
        for name, pattern in ((low, _LOW_NAME), (high, _HIGH_NAME))
    ]
    return not rests[0].isdisjoint(rests[1])


def _say_one_thing(a: Reading, b: Reading) -> bool:
    """Captions that start alike, in any language: "Kaina nuo" and "Kaina iki"."""
    return words_of(a.caption)[:1] == words_of(b.caption)[:1]


def _is_range(a: Reading, b: Reading) -> bool:
    if not _alike(a, b) or forms.PLACE.search(a.caption, b.caption):
        return False
    measured = _is_measure(a) and (_is_measure(b) or b.kind != "enum")
    if not measured and (a.kind == "enum" or forms.PLACE.search(*a.clues, *b.clues)):
        return False
    following = [text.text for text in b.first.sight["after"].texts]
    is_journey = a.kind == "text" and forms.TRAVEL.search(a.caption, *following)
    if is_journey and not forms.QUANTITY.search(*a.clues):
        return False
    between = [text.text for text in b.first.sight["before"].texts]
    unnamed = not (b.caption_text and b.firmly_named) or names_a_unit(b.caption)
    joined = any(forms.HIGH.fullmatch(text) or forms.AND.fullmatch(text) for text in between)
    worded = _says(b, forms.HIGH, a) and _says(a, forms.LOW, b)
    if _named_as_ends(a, b):
        return measured or unnamed or _say_one_thing(a, b) or worded
    if worded:
        # Mileage [from] [to]
        return measured or bool(a.caption_text and not b.caption_text and a.first.placeholder)
    if not measured:
        return False
    if joined or (_says(b, forms.HIGH, a) and len(words_of(b.caption)) <= 2):
        return True
    if forms.IDENTIFIER.search(a.caption) and a.kind == "text":
        return False
    # Layout alone: twins in a row with a dash or a tiny word between, or under one caption.
    twins = (
        a.options[1:] and b.options[1:] and len(set(a.labels) & set(b.labels)) > len(a.labels) / 2
    )
    even = abs(a.first.box.width - b.first.box.width) < 4 and a.first.length == b.first.length
    linked = any(_DASH.match(text) or (len(text) < 4 and not is_mark(text)) for text in between)
    if linked and a.box.same_row(b.box) and (unnamed or len(b.caption) < 4):
        return bool(twins or even)
    if even and unnamed and not between and a.box.same_row(b.box) and a.kind == "text":
        return forms.QUANTITY.search(a.caption)
    unnamed = unnamed and (a.box.same_row(b.box) or not b.caption_text or not a.caption_text)
    return unnamed and bool(twins or a.kind == b.kind == "date")


def _ends(it: Reading, end: Literal["low", "high"]) -> list[ValuePart]:
    parts = it.parts or (ValuePart(control_id=it.first.id, options=it.options),)
    return [part.model_copy(update={"end": end}) for part in parts]


def _range(a: Reading, b: Reading) -> Reading:
    parts = (*_ends(a, "low"), *_ends(b, "high"))
    worded = _named_as_ends(a, b) or _says(a, forms.LOW, b) or _says(b, forms.HIGH, a)
    cost = 0 if worded else 1
    return a.but(kind="range", widgets=a.widgets + b.widgets, options=(), parts=parts, cost=cost)


def _is_split(*boxes: Reading) -> bool:
    """Short boxes under one caption, with at most a sign between them."""
    head = boxes[0]
    if not head.caption_text or any(it.firmly_named for it in boxes[1:]):
        return False
    if head.caption_text.order > head.first.order:
        return False
    if any(it.kind != "text" or it.first.type != head.first.type for it in boxes):
        return False
    short = all(it.first.ems < _NARROW_EMS and it.box.same_row(head.box) for it in boxes)
    return short and all(a.box.distance(b.box) < 30 for a, b in pairwise(boxes))


def _split(*boxes: Reading) -> Reading:
    # "Case no. [ ] - [ ]" looks like a range, but three boxes or an identifier are not one.
    is_code = len(boxes) > 2 or forms.IDENTIFIER.search(boxes[0].caption)
    return boxes[0].but(
        widgets=tuple(it.first for it in boxes),
        parts=tuple(it.parts[0] for it in boxes),
        cost=0.9 - 0.1 * len(boxes) if is_code else 2,
    )


def _in_boxes(count: int) -> Production:
    links = [then(i, i + 1) for i in range(count - 1)]
    return Production(
        "Span", "Whole " * count, *links, where=_is_split, build=_split, name="value in pieces"
    )


over = Relation(lambda a: [a.value.first], lambda b: [b.value.first.sight["above"].widget])

RULES: list[Rule] = stage(
    "Span",
    "Whole",
    "a range takes both its ends",
    Production("Span", "Whole Whole", then(0, 1), where=_is_range, build=_range, name="range"),
    Production(
        "Span",
        "Whole Whole",
        over(0, 1),
        where=lambda a, b: _alike(a, b) and _named_as_ends(a, b) and _is_range(a, b),
        build=lambda a, b: _range(a, b).but(cost=0.5),
        name="range in a column",
    ),
    *map(_in_boxes, (2, 3, 4)),
)
