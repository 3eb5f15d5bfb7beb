"""What a filter costs: how likely it is to be an accident of the pages at hand.

Captions and meaningful attributes are cheap; positions, styling and generated names are dear.
Small terms for path length and kind of test keep the slides' order of simplicity in ties.
"""

import re
from functools import lru_cache

from deepwell.wrappers.learning.generation import ANY_LEVEL, HEADING_TAGS, Probe
from deepwell.wrappers.learning.sheet import names_a_state, words_of
from deepwell.wrappers.lines import SHAPE_CLASS
from deepwell.wrappers.rules import TEXT_STEP

_MEANINGFUL_ATTRIBUTES = frozenset(
    "itemprop itemtype property id name role rel data-testid data-test data-label data-field "  # noqa: SIM905
    "data-title data-th data-line headers".split()
)
_CAPTION_TAGS = HEADING_TAGS | {"th", "dt", "label", "b", "strong"}
_PLAIN_TAGS = frozenset({"div", "span", "*"})
_STYLE_WORDS = frozenset(
    "clearfix clear cf left right pull float fl fr flex grid hidden visible block inline bold "  # noqa: SIM905
    "small large xs sm md lg xl center nowrap ng mb mt ml mr px py pt pb bg border".split()
)
_LAYOUT_WORDS = frozenset(
    "table container row col column wrapper wrap content inner outer section media box".split()  # noqa: SIM905
)
_NUMBERED_CAPTION = re.compile(r"\D.{0,10}:")
_GENERATED = re.compile(
    r"^(css|sc|jsx|svelte|emotion)-|\d[a-zA-Z]+\d|\d{3}|[A-Z]\w?[A-Z]\w?[A-Z][a-z]"
)


def is_generated(name: str) -> bool:
    return bool(_GENERATED.search(name))


def is_styling(name: str) -> bool:
    return not _STYLE_WORDS.isdisjoint(words_of(name))


def _name_cost(name: str) -> float:
    if name.startswith(SHAPE_CLASS):
        return 0.8 if "9" in name or "@" in name or "//" in name else 1.6
    if is_generated(name):
        return 3.0
    numbered = any(sign.isdigit() for sign in name)
    cost = 0.8 * numbered + 2.0 * names_a_state(name) + is_styling(name) + 0.004 * len(name)
    return cost + 0.5 * _LAYOUT_WORDS.issuperset(words_of(name))


def _text_cost(probe: Probe) -> float:
    _, shift, down, test, _, text = probe.trait
    tag = down.partition("[")[0]
    if any(sign.isdigit() for sign in text) and not _NUMBERED_CAPTION.fullmatch(text):
        return 5.0
    if text.count(" ") > 3:
        return 3.0
    if not shift and not down and test == "text":
        return 3.5
    if text.rstrip().endswith(":"):
        return 0.7 if shift in (0, -1) else 2.6
    if not any(sign.isalpha() for sign in text):
        return 2.4
    if test == "text" and shift != 1 and tag in _CAPTION_TAGS:
        return 0.9 if tag in ("th", "dt", "label") else 1.5
    return 1.8 if test == "text" and (shift == -1 or down == TEXT_STEP) else 2.6


def _test_cost(probe: Probe) -> float:
    step, shift, down, test, attribute, value = probe.trait
    if test == "column":
        return 0.6
    if test == "has_class":
        return 1.0 + _name_cost(value) + 1.2 * bool(shift or down)
    if test == "attribute":
        return 2.3
    if attribute in _MEANINGFUL_ATTRIBUTES:
        return (
            (0.8 if attribute == "itemprop" else 1.05) + _name_cost(value) + 0.3 * (test != "value")
        )
    if attribute:
        return 2.4 + 0.01 * len(value) + 1.5 * bool(re.search(r"\d{3}", value))
    if test:
        return _text_cost(probe) + 0.002 * len(value)
    if shift or down:
        return 2.2 + 0.2 * ("/" in down)
    if "[" in step:
        return (
            2.0 + 0.15 * step.endswith("[-1]") + 0.1 * (step[0] == "*") + 0.1 * ("[1]" not in step)
        )
    return 1.7 if step in _PLAIN_TAGS else 1.3


@lru_cache(maxsize=65536)
def cost_of(probe: Probe) -> float:
    climb = 0.65 if probe.level == ANY_LEVEL else 0.15 * probe.level
    return _test_cost(probe) + climb + 0.6 * isinstance(probe.trait[1], str)


def quotes_content(probe: Probe) -> bool:
    """Whether a filter quotes something that could be one record's data, not the site's frame."""
    return probe.trait[3] in ("text", "starts_with", "value")


def is_telling(probe: Probe) -> bool:
    """Whether a filter says what a node is, so that it is unlikely to hold for a stranger."""
    return bool(probe.trait[3]) and _test_cost(probe) < 1.95
