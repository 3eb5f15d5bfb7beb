"""Learns the delimiters or the shape that cut a value from a longer text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import pstdev

from deepwell.language.regex import regex
from deepwell.language.value_types import SHAPE_PIECE, has_digit, shape_of, value_key, word_shape
from deepwell.scoring import Features, Model
from deepwell.wrappers.patterns import Delimiter, Substring
from deepwell.wrappers.values.text import shape_pattern, substrings

SUBSTRINGS = Model("substrings")
_TOKEN = regex(r"[^\W\d]+|\d+|.")
_MOST_TOKENS = 6
_MOST_OTHERS = 60
_HIGHEST_NTH = 12

Case = tuple[str, list[str]]
"""A text, and the values in it: none, one or several."""


def _spans(text: str, values: list[str]) -> list[tuple[int, int]]:
    """Return where the values may be, from the start of the first to the end of the last."""
    keys = [value_key(sign) for sign in text]
    owners = [at for at, key in enumerate(keys) for _ in key]
    pattern = ".{0,20}?".join(re.escape(value_key(value)) for value in values)
    found = re.finditer(pattern, "".join(keys))
    return [(owners[match.start()], owners[match.end() - 1] + 1) for match in found][:6]


def _delimiters(text: str, at: int, *, ending: bool) -> Iterator[Delimiter]:
    """Yield the delimiters that end at `at`, or start there, each counted from either side."""
    tokens = _TOKEN.findall(text[:at])[::-1] if ending else _TOKEN.findall(text[at:])
    mark = ""
    for token in tokens[:_MOST_TOKENS]:
        mark = token + mark if ending else mark + token
        start = at - len(mark) if ending else at
        for nth in text[:start].count(mark) + 1, -text[start:].count(mark):
            if abs(nth) <= _HIGHEST_NTH and len(mark) <= 60:
                yield Delimiter(text=mark, nth=nth)


def _delimiter_features(delimiter: Delimiter | None, texts: Sequence[str]) -> Features:
    if delimiter is None:
        return {}
    mark, distinct = delimiter.text, len(set(texts))
    core = mark.strip()
    features: Features
    if not core:
        features = {"space": 1}
    elif has_digit(core):
        features = {"digits": 1}
    elif not any(sign.isalpha() for sign in core):
        features = {"punctuation": 1, "punctuation_length": len(core)}
    elif core.endswith(":"):
        features = {"caption": 1, "caption_spaces": core.count(" ")}
    else:
        # A word with no space beside it would match inside other words too.
        open_start = mark[0].isalpha() and not all(text.startswith(mark) for text in texts[:2])
        open_end = mark[-1].isalpha() and not all(text.endswith(mark) for text in texts[:2])
        features = {
            "words": 1,
            "word_pieces": len(SHAPE_PIECE.findall(core)),
            "open_ends": open_start + open_end,
            "words_of_one_text": distinct < 2,  # In a single text, any word may be data.
        }
    # Count from the side that varies less: the other is free text, and may hold the mark.
    sides = [text.split(mark) for text in texts if text.count(mark) == 1]
    spread = [pstdev(len(parts[side]) for parts in sides) if sides else 0 for side in (0, 1)]
    from_end = 2 * spread[1] < spread[0] and not core.endswith(":")
    return features | {
        "later_match": abs(delimiter.nth) - 1,
        "padded_ends": (mark[0] == " ") + (mark[-1] == " "),
        "once_in_every_text": distinct > 3 and len(sides) == len(texts),
        "counted_from_free_text": (delimiter.nth < 0) != from_end,
    }


def gives_values(cut: Substring | None, case: Case) -> bool:
    """Return whether a substring rule, or the whole text for None, gives a case's values."""
    text, values = case
    found = substrings(cut, text) if cut else [text]
    return list(map(value_key, found)) == list(map(value_key, values))


def _candidates(cases: Sequence[Case]) -> Iterator[Substring]:
    filled = [case for case in cases if case[1]]
    split = _separator(filled)
    starts: dict[Delimiter | None, None] = {None: None}
    for text, values in filled[:4]:
        for start, _ in _spans(text, values):
            starts |= dict.fromkeys(_delimiters(text, start, ending=True))
    shapes = {shape_of(values[0]) for _, values in filled}
    shape = shapes.pop() if len(shapes) == 1 and not split else ""
    for after in starts:
        rests = [next(iter(substrings(Substring(after=after), text)), "") for text, _ in filled]
        if 0 < len(shape) <= 40 and rests[0]:
            pieces = list(map(value_key, shape_pattern(shape).findall(rests[0])))
            for at, piece in enumerate(pieces):
                for nth in at + 1, at - len(pieces):
                    if piece == value_key(filled[0][1][0]) and abs(nth) <= _HIGHEST_NTH:
                        yield Substring(after=after, shape=shape, nth=nth)
        pairs = list(zip(rests, filled, strict=True))
        if all(value_key(rest).startswith(value_key(values[0])) for rest, (_, values) in pairs):
            ends: dict[Delimiter | None, None] = {None: None}
            for rest, (_, values) in pairs[:4]:
                for _, end in _spans(rest, values)[:1]:
                    ends |= dict.fromkeys(_delimiters(rest, end, ending=False))
            yield from (Substring(after=after, before=before, split=split) for before in ends)


def _separator(cases: Sequence[Case]) -> str | None:
    for text, values in cases:
        for start, end in _spans(text, values[:2])[:1] if len(values) > 1 else ():
            both = text[start:end]
            if (left := _spans(both, values[:1])) and (right := _spans(both, values[1:2])):
                between = both[left[0][1] : right[-1][0]]
                return (between if re.search(r"\w|^\s+$", between) else between.strip()) or None
    return None


def learn_substring(cases: Sequence[Case], others: Sequence[str]) -> tuple[float, Substring] | None:
    """Return the cost and rule that fit every case and suit the other texts best."""
    others = others[:: len(others) // _MOST_OTHERS + 1]
    texts = [text for text, values in cases if values] + list(others)
    filled = [case for case in cases if case[1]]
    sizes = {len(value) for _, values in filled for value in values}

    def shapes_around(cut: Substring, text: str) -> tuple[object, ...]:
        """Return the shapes of the value and of the texts on either side of it."""
        value = next(iter(substrings(cut, text)), "")
        before, _, after = text.partition(value) if value else ("", "", "")
        size = len(value) if len(sizes) == 1 and value.isdigit() else 0
        return word_shape(before), (word_shape(value), size), word_shape(after)

    def features(cut: Substring) -> Features:
        """Return the features of a rule's shape, and the shares of other texts that it fails on."""
        found: Features = defaultdict(float)
        if cut.shape:
            found["shape_with_digits" if "9" in cut.shape else "shape_without_digits"] = 1
            found |= {"later_match": abs(cut.nth) - 1, "shape_counted_from_end": cut.nth < 0}
        shapes = (shapes_around(cut, text) for text, _ in filled)
        usual = [set(part) for part in zip(*shapes, strict=True)]
        for text in others:
            if not substrings(cut, text):
                found["no_value"] += 1 / len(others)
            elif cut.before and cut.before.text not in text:
                is_word = any(map(str.isalpha, cut.before.text))
                found["end_word_missing" if is_word else "end_sign_missing"] += 1 / len(others)
            else:
                pairs = zip(shapes_around(cut, text), usual, strict=True)
                odd = sum(len(one) == 1 and shape not in one for shape, one in pairs)
                found["odd_shapes"] += odd / len(others)
        return found

    def cost(cut: Substring) -> float:
        rests = [rest for text in texts for rest in substrings(Substring(after=cut.after), text)]
        ends = _delimiter_features(cut.after, texts), _delimiter_features(cut.before, rests)
        return sum(map(SUBSTRINGS.cost, (*ends, features(cut))))

    rules = dict.fromkeys(_candidates(cases))
    fitting = [cut for cut in rules if all(gives_values(cut, case) for case in cases)]
    return min(((cost(cut), cut) for cut in fitting), key=lambda found: found[0], default=None)
