"""Names the columns of a guess, from headings, microdata, captions, classes or their values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from deepwell.wrappers.guessing.columns import Column
from deepwell.wrappers.learning.evidence import caption_of
from deepwell.wrappers.learning.ranking import is_generated, is_styling
from deepwell.wrappers.learning.sheet import Spot, names_a_state, words_of

_EMPTY_WORDS = frozenset(
    "search result results item items list row col column cell field card content container "  # noqa: SIM905
    "wrapper wrap inner outer text txt value link box block entry body main btn js info".split()
)
_KINDS_OF_VALUE = {
    "price": re.compile(r"\D{0,4}[$€£¥] ?[\d.,]+|[\d., ]+[$€£¥]"),
    "date": re.compile(
        r"\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}|(\d\d? \w{3,9}|\w{3,9}\.? \d\d?),? \d{4}"
    ),
    "url": re.compile(r"(https?://|www\.)\S+"),
    "number": re.compile(r"[\d.,]+"),
    "description": re.compile(r".{80,}"),
}
_SIGNS = {"#": "number", "%": "percent"}


def snake_case(text: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", text.lower())[:8]) or _SIGNS.get(text.strip(), "")


def _shared(names: Sequence[str]) -> str:
    name, count = Counter(names).most_common(1)[0]
    return name if count >= 0.8 * len(names) else ""


def _class_name(spot: Spot) -> str:
    for name in spot.classes:
        if not (is_generated(name) or is_styling(name) or names_a_state(name)):
            words = words_of(name.rpartition("__")[2].partition("--")[0])
            words = [word for word in words if word not in _EMPTY_WORDS and word.isalpha()]
            if len("".join(words)) > 1:
                return "_".join(words[-2:])
    return ""


def _around(spot: Spot, start: Spot) -> list[Spot]:
    """An element and its close wrappers, which describe it rather than the record."""
    return [
        s
        for s in list(spot.lineage())[:3]
        if s is spot or (s.depth > start.depth and s.length < 2 * spot.length + 12)
    ]


def _ideas(column: Column) -> Iterator[str]:
    cells = [(start, places[0]) for start, places in column.cells.items()][:12]
    yield snake_case(column.heading)
    if column.role in ("link", "image", "group"):
        yield column.role
        yield f"{column.role}_url" if column.role != "group" else "group_heading"
    around = [_around(place.spot, start) for start, place in cells]
    for attribute in ("itemprop", "data-label"):
        found = [next(filter(None, (s.element.attr(attribute) for s in one)), "") for one in around]
        yield "_".join(words_of(_shared(found))).removeprefix("url")
    yield column.role
    captions = [
        place.spot.text if place.read == "after" else next(filter(None, map(caption_of, one)), "")
        for (_, place), one in zip(cells, around, strict=True)
    ]
    before = around[0][-1].sibling(-1)
    caption = _shared(captions)
    if caption.endswith(":") or (before and before.tag in ("dt", "th", "label") and len(cells) > 1):
        yield snake_case(caption)
    if len(cells) > 1:
        openings = [p.text.partition(":")[0] if ": " in p.text[:30] else "" for _, p in cells]
        yield snake_case(_shared(openings))
    if cells[0][1].read == "text":
        yield _shared([next(filter(None, map(_class_name, one)), "") for one in around])
    for kind, pattern in _KINDS_OF_VALUE.items():
        if 2 * sum(bool(pattern.fullmatch(place.text[:200])) for _, place in cells) > len(cells):
            yield kind


def name_columns(columns: Sequence[Column]) -> list[str]:
    """A distinct snake_case name for each column."""
    names: dict[int, str] = {}
    # Headings choose first, then the title and the link.
    for at, column in sorted(
        enumerate(columns), key=lambda one: (not one[1].heading, not one[1].role)
    ):
        ideas = [idea for idea in _ideas(column) if idea] or ["text"]
        usable = ideas if column.role in ("link", "image", "group") else ideas[:1]
        numbered = (f"{ideas[0]}_{count}" for count in range(2, len(columns) + 2))
        names[at] = next(name for name in (*usable[:2], *numbered) if name not in names.values())
    return [names[at] for at in range(len(columns))]
