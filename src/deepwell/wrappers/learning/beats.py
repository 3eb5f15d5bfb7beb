"""Tells records from the look-alikes that take turns with them.

In `<a>Dune</a> by <a>Herbert</a><br><a>Emma</a> by ...`, every link is built like a title. What
gives the authors away is that one stands between the two examples, in another setting.
"""

import re
from itertools import pairwise

from deepwell.pages.tree import Text
from deepwell.wrappers.learning.generation import HEADING_TAGS
from deepwell.wrappers.learning.sheet import Spot

_LONGEST_BEAT = 6
_GROUP_TAGS = HEADING_TAGS | {"dt", "hr"}
_LINK_STEM = re.compile(r"[^\d?]{0,40}[/?]")


def _setting(spot: Spot, *, with_siblings: bool) -> set[object]:
    """What stands around an element, and the attributes that it has."""
    found: set[object] = {("attributes", *sorted(spot.element.attrs))}
    if stem := _LINK_STEM.match(spot.element.attr("href") or ""):
        found.add(("link", stem[0]))
    for shift, node in (-1, spot.element.previous_sibling), (1, spot.element.next_sibling):
        words = node.data.split() if isinstance(node, Text) else []
        found.add((shift, "text", words[0 if shift > 0 else -1] if words else ""))
        if with_siblings and (other := spot.sibling(shift)) and other.tag not in _GROUP_TAGS:
            found.add((shift, other.tag))
    return found


def off_beat(examples: list[Spot], likely: set[Spot]) -> set[Spot]:
    """The likely units that lack something which the examples have, and no two neighbours do."""
    sheet = examples[0].sheet
    order = sorted({*likely, *examples}, key=lambda spot: spot.index)
    order = [spot for spot in order if spot.sheet is sheet]
    places = [at for at, spot in enumerate(order) if spot in examples][:2]
    if len(places) < 2 or not 1 < places[1] - places[0] <= _LONGEST_BEAT:
        return set()
    is_one_list = len({spot.parent for spot in examples}) == 1
    settings = {spot: _setting(spot, with_siblings=is_one_list) for spot in {*likely, *examples}}
    signs = set.intersection(*(settings[spot] for spot in examples))
    signs = signs.difference(*(settings[spot] for spot in order[places[0] + 1 : places[1]]))
    beats = [
        {spot for spot, setting in settings.items() if sign in setting}
        for sign in sorted(signs, key=repr)
        if not any(sign in settings[a] and sign in settings[b] for a, b in pairwise(order))
    ]
    # A sign that a few records have by chance does not recur all the way down the list.
    best = max(beats, key=len, default=set())
    is_steady = len(best) * (places[1] - places[0] + 1) >= len(order)
    return likely - best if is_steady else set()
