"""Finds the records among a page's lines, where no element encloses one.

A line probably starts a record if it and its neighbours look as they do around the examples.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from deepwell.wrappers.learning.looks import make_of
from deepwell.wrappers.learning.records import Units
from deepwell.wrappers.learning.sheet import Sheet, Spot
from deepwell.wrappers.lines import LINE_NUMBER

_LINE_DEPTH = 2
_FARTHEST = 3
_LONGEST_GAP = 6
_LONGEST_CAPTION = 25
_ROUNDS = 2

Features = frozenset[object]


def line_of(spot: Spot) -> Spot:
    return spot.at_depth(_LINE_DEPTH)


def paragraph_start(line: Spot) -> Spot:
    number = int(line.element.attr(LINE_NUMBER) or 1)
    return line.sibling(1 - number) or line


def _features(line: Spot) -> list[object]:
    caption, colon, _ = line.text[:_LONGEST_CAPTION].partition(":")
    inside = tuple(sorted({spot.tag for spot in line.subtree()}))
    return [
        *line.classes,
        ("block", line.kind),
        ("number", line.element.attr(LINE_NUMBER)),
        ("opens", line.element.attr(LINE_NUMBER) == "1"),
        ("caption", caption if colon and caption[-1:].isalpha() else ""),
        ("word", line.text.split()[0] if line.text else ""),
        ("make", make_of(line.text[:200])),
        ("starts with", make_of(line.text[:1])),
        ("link", "a" in inside),
        ("tags", inside),
        ("opening", *(spot.tag for spot in line.subtree()[:4] if spot.start == line.start)),
        ("long", line.length > 60),
    ]


def _windows(sheets: Sequence[Sheet], reach: int) -> dict[Spot, Features]:
    """Each line's features, with those of the lines that a record there would take."""
    lines = [spot for sheet in sheets for spot in sheet.spots if spot.depth == _LINE_DEPTH]
    own = {line: _features(line) for line in lines}
    return {
        line: frozenset(
            (shift, feature)
            for shift in range(reach + 1)
            if (other := line.sibling(shift))
            for feature in own[other]
        )
        for line in lines
    }


def _likeness(
    windows: dict[Spot, Features], shared: Features, starts: Collection[Spot], examples: int
) -> dict[Spot, float]:
    """A feature weighs by how much commoner it is at the supposed starts than elsewhere."""
    here = Counter(feature for line in starts for feature in windows[line] & shared)
    everywhere = Counter(feature for window in windows.values() for feature in window & shared)
    others = len(windows) - len(starts) + 1
    weights = {
        feature: (count / len(starts)) ** 3 * (1.1 - (everywhere[feature] - count) / others)
        for feature, count in sorted(here.items(), key=repr)
        if everywhere[feature] > examples or len(windows) < 4 * examples
    }
    total = sum(weights.values()) or 1
    return {
        line: sum(weight for feature, weight in weights.items() if feature in window) / total
        for line, window in windows.items()
    }


def survey_lines(lengths: dict[Spot, int], sheets: Sequence[Sheet]) -> Units:
    """`lengths` has each example's first line, and how many more it is known to take."""
    units = Units({start: [] for start in lengths}, list(sheets))
    for start, length in lengths.items():
        units.refused.update(start.siblings[start.rank + 1 : start.rank + 1 + length])
    windows = _windows(sheets, min(*lengths.values(), _FARTHEST))
    shared = frozenset.intersection(*(windows[start] for start in lengths))
    between = [
        line
        for one, other in pairwise(sorted(lengths, key=lambda start: start.index))
        if one.sheet is other.sheet and other.rank - one.rank <= lengths[one] + _LONGEST_GAP
        for line in one.siblings[one.rank + 1 : other.rank]
    ]
    starts = set(lengths)
    for _ in range(_ROUNDS):
        scores = _likeness(windows, shared, starts, len(lengths))
        rivals = [*units.refused, *(line for line in between if scores[line] < 0.75)]
        rival = max((scores[line] for line in rivals), default=0.4)
        starts = {*lengths, *(line for line in windows if scores[line] > max(rival, 0.55))}
    sure = (1 + max(rival, 0.5)) / 2
    units.likely = {line for line in starts if scores[line] >= sure}
    units.possible = starts - units.likely
    return units
