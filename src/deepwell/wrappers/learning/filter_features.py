"""What a filter costs: how likely it is to hold on the example pages only by chance.

Captions and meaningful attributes are cheap; positions, styling and generated names are expensive.
Small terms for path length and kind of test keep the slides' order of simplicity in ties.
`cost_of` judges a filter alone, and the surcharges judge it as part of a record or field pattern.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.matching import name_words
from deepwell.language.value_types import has_digit, value_key
from deepwell.wrappers.filters import ANY_LEVEL, TEXT_STEP, Filter, Path, Test
from deepwell.wrappers.index.page_index import HEADING_TAGS
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.lines import PLAIN_LINE, SHAPE_CLASS

_MEANINGFUL_ATTRIBUTES = frozenset(
    "itemprop itemtype property id name role rel data-testid data-test data-label data-field "  # noqa: SIM905
    "data-title data-th data-line headers".split()
)
_CAPTION_TAGS = HEADING_TAGS | {"th", "dt", "label", "b", "strong"}
_GENERIC_TAGS = frozenset({"div", "span", "*"})
_NUMBERED_CAPTION = re.compile(r"\D.{0,10}:")
ENOUGH_SUPPORT = 3
"""A text that this many records have is taken to be part of the template."""
_SEMANTIC_COST = 1.95
_POSITION_SURCHARGE = 6.0
_BARRED = 100.0


@lru_cache(maxsize=65536)
def cost_of(filter_: Filter) -> float:
    """Return a filter's cost without its context."""
    path = filter_.path
    climb = 0.65 if path.level == ANY_LEVEL else 0.15 * path.level
    any_sibling = isinstance(path.shift, str)
    return _test_cost(*filter_) + climb + 0.6 * any_sibling


@lru_cache(maxsize=65536)
def is_semantic(filter_: Filter) -> bool:
    """Return whether a filter says what a node is, so that unrelated nodes seldom pass it."""
    return bool(filter_.test.kind) and _test_cost(*filter_) < _SEMANTIC_COST


def _test_cost(path: Path, test: Test) -> float:
    on_neighbour = bool(path.shift or path.down)
    if test.kind == "column":
        return 0.6
    if test.kind == "has_class":
        return 1.0 + _name_cost(test.value) + 1.2 * on_neighbour
    if test.kind == "attribute":
        return 2.3
    if test.attribute in _MEANINGFUL_ATTRIBUTES:
        is_microdata, is_prefix = test.attribute == "itemprop", test.kind != "value"
        return (0.8 if is_microdata else 1.05) + _name_cost(test.value) + 0.3 * is_prefix
    if test.attribute:
        has_id = bool(re.search(r"\d{3}", test.value))
        return 2.4 + 0.01 * len(test.value) + 1.5 * has_id
    if test.kind:
        return _text_cost(path, test) + 0.002 * len(test.value)
    if on_neighbour:
        on_grandchild = "/" in path.down
        return 2.2 + 0.2 * on_grandchild
    if "[" in path.step:
        is_last, any_tag, is_first = "[-1]" in path.step, path.step[0] == "*", "[1]" in path.step
        return 2.0 + 0.15 * is_last + 0.1 * any_tag + 0.1 * (not is_first)
    return 1.7 if path.step in _GENERIC_TAGS else 1.3


def _name_cost(name: str) -> float:
    if name.startswith(SHAPE_CLASS):
        return 0.8 if "9" in name or "@" in name or "//" in name else 1.6
    if markup.is_generated(name):
        return 3.0
    is_state, is_style = markup.STATE.search(name), markup.STYLE.search(name)
    cost = 0.8 * has_digit(name) + 2.0 * is_state + is_style + 0.004 * len(name)
    return cost + 0.5 * markup.LAYOUT.fullmatch(name)


def _text_cost(path: Path, test: Test) -> float:
    text, is_whole, tag = test.value, test.kind == "text", path.down.partition("[")[0]
    if has_digit(text) and not _NUMBERED_CAPTION.fullmatch(text):
        return 5.0
    if text.count(" ") > 3:
        return 3.0
    if is_whole and not (path.shift or path.down):
        return 3.5
    if text.rstrip().endswith(":"):
        return 0.7 if path.shift in (0, -1) else 2.6
    if not any(map(str.isalpha, text)):
        return 2.4
    if is_whole and path.shift != 1 and tag in _CAPTION_TAGS:
        return 0.9 if tag in ("th", "dt", "label") else 1.5
    return 1.8 if is_whole and (path.shift == -1 or path.down == TEXT_STEP) else 2.6


def _quotes_content(test: Test) -> bool:
    """Return whether a test quotes what could be one record's data, and not the template."""
    return test.kind in ("text", "starts_with", "value")


def record_surcharge(
    filter_: Filter, main_column: str, *, in_lines: bool, has_outliers: bool, has_rejected: bool
) -> float:
    """Return what a filter costs extra in a record pattern.

    A record that is skipped is lost silently, so tests of the row cost more than those of its list.
    """
    path, test = filter_
    on_record, by_position = path.level == 0, "[" in path.step
    quotes, is_caption = _quotes_content(test), test.value.endswith(":")
    is_numbered = test.kind in ("value", "has_class") and has_digit(test.value)
    if has_rejected and on_record and (by_position or path.shift or is_numbered):
        return _POSITION_SURCHARGE  # It would drop another record on the next page.
    quotes_own_text = quotes and not (test.attribute or is_caption or path.shift)
    if has_outliers and on_record and (by_position or quotes_own_text):
        return _BARRED  # Outliers may be dropped for their structure only.
    if in_lines and path.down in ("*[2]", "*[3]", "*[4]"):
        return _BARRED  # A line's number of columns depends on the other lines of its page.
    is_child_text = bool(path.down) and test.kind == "text"
    if quotes and on_record and is_caption and (len(test.value) < 20 or is_child_text):
        return 1.0
    if (path.shift, path.down, test.kind) == (-1, "dt", "text"):
        return 1.0
    if quotes:
        return 0.5 * on_record if test.attribute else 3.0
    if test.kind == "column":
        return 0.9 * (test.value != main_column) if path.down else 3.0
    if by_position or (test.kind == "has_class" and test.value == PLAIN_LINE):
        return 1.5
    if on_record and test.kind == "has_class" and not (path.shift or path.down):
        return 0.0 if markup.RECORD.match_last(test.value) else 0.7
    return 0.8 * bool(path.shift) + 0.8 * bool(path.down)


class FieldContext(NamedTuple):
    """What a filter's surcharge in a field pattern depends on."""

    segments: Segmentation
    name: list[str]
    """The words of the field's name."""
    values: list[str]
    inherited: bool
    reads_after: bool
    record_filters: set[Filter]
    """The level-0 filters that the example records themselves pass."""

    def surcharge(self, filter_: Filter, support: int) -> float:
        """Return a filter's extra cost. `support` is the number of records in which it holds."""
        path, test = filter_
        extra, is_class = 0.0, test.kind == "has_class"
        if _quotes_content(test) and not self.inherited:
            extra = self._quote_surcharge(path, test, support)
            extra -= 2.0 * (self.reads_after and _captions_what_follows(path, test))
        elif _quotes_content(test) or (test.kind == "column" and self.inherited):
            extra = 0.0 if test.attribute else 3.0
        elif is_class and path.level and support == 1 and len(self.segments.spans) > 4:
            extra = 1.5 * (not self.inherited)
        elif is_class and 0 <= path.level <= 1 and not (path.shift or path.down):
            names_field = name_words(test.value)[-len(self.name) :] == self.name
            extra = -0.6 * names_field
        may_test_record = path.level and test.kind and not self.segments.is_run
        tests_record = may_test_record and (Path(0, *path[1:]), test) in self.record_filters
        return extra + 1.5 * bool(tests_record)

    def _quote_surcharge(self, path: Path, test: Test, support: int) -> float:
        """Return the cost of a quote. A true caption recurs, and is no part of the value."""
        extra, records, text = 0.0, len(self.segments.spans), value_key(test.value)
        if records == 1:
            is_own_text_on_page = self.segments.records is None and not path.level
            extra = 0.5 if path.shift or path.down or is_own_text_on_page else 2.0
        elif support < min(ENOUGH_SUPPORT, records):
            extra = 4.0 if support == 1 else 1.5 * (not test.value.endswith(":"))
        if test.attribute:
            return extra
        if any(text in value for value in self.values):
            return extra + 1.0
        return extra + 3.0 * (records == 1 and any(value in text for value in self.values))


def _captions_what_follows(path: Path, test: Test) -> bool:
    """Return whether the test is for a caption that is the node, or starts the text after it."""
    turn = path.shift, path.down
    is_beside = turn == (1, TEXT_STEP) or (turn == (0, "") and test.kind == "text")
    return is_beside and test.value.endswith(":") and not path.level
