"""The features of a filter, which say how likely it is to hold on the example pages by chance.

Captions and meaningful attributes are cheap; positions, styling and generated names are expensive.
`filter_features` describes a filter alone. The others describe it as part of a record pattern or
a field pattern, and their cost is called its surcharge. The weights are in `weights/filters.json`.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from math import log2
from typing import NamedTuple

from deepwell.language import markup
from deepwell.language.matching import name_words
from deepwell.language.regex import regex
from deepwell.language.value_types import has_digit, value_key
from deepwell.scoring import FIXED, Features, Model
from deepwell.wrappers.filters import ANY_LEVEL, TEXT_STEP, Filter, Path, Test, steps_of
from deepwell.wrappers.index.page_index import HEADING_TAGS
from deepwell.wrappers.index.segmentation import Segmentation
from deepwell.wrappers.lines import PLAIN_LINE, SHAPE_CLASS

_MEANINGFUL_ATTRIBUTES = frozenset(
    "itemprop itemtype property id name role rel data-testid data-test data-label data-field "  # noqa: SIM905
    "data-title data-th data-line headers".split()
)
_PRESENTATION_ATTRIBUTES = frozenset({"style", "align", "valign", "height", "width", "bgcolor"})
_CAPTION_TAGS = HEADING_TAGS | {"th", "dt", "label", "b", "strong"}
_GENERIC_TAGS = frozenset({"div", "span", "*"})
_NUMBERED_CAPTION = regex(r"\D.{0,10}:")
ENOUGH_SUPPORT = 3
"""A text that this many records have is taken to be part of the template."""
_SEMANTIC = frozenset(
    "column_heading class microdata naming_attribute caption_before term bold_or_heading_text "  # noqa: SIM905
    "text_before".split()
)
_ACCIDENTAL = frozenset(
    {"class_of_neighbour", "generated_name", "state_name", "style_name", "plain_line_shape"}
)
_BARRED = {FIXED: 100.0}
_DROPS_ANOTHER_RECORD = {FIXED: 6.0}
_LONGEST_CAPTION = 20
_MOST_CAPTION_WORDS = 4
_FEW_RECORDS = 4
_QUOTE_OVERHEAD = 20
"""The characters that it takes to write a filter around its quote."""

FILTERS = Model("filters")


@lru_cache(maxsize=65536)
def cost_of(filter_: Filter) -> float:
    """Return a filter's cost without its context."""
    return FILTERS.cost(filter_features(filter_))


@lru_cache(maxsize=65536)
def is_semantic(filter_: Filter) -> bool:
    """Return whether a filter says what a node is, so that unrelated nodes seldom pass it."""
    found = {name for name, value in _test_features(*filter_).items() if value}
    return bool(found & _SEMANTIC) and not found & _ACCIDENTAL


def filter_features(filter_: Filter) -> Features:
    """Return the features of a filter's path and test."""
    path = filter_.path
    climb = {"any_ancestor": 1} if path.level == ANY_LEVEL else {"levels_up": path.level}
    return {**_test_features(*filter_), **climb, "any_sibling": isinstance(path.shift, str)}


def _test_features(path: Path, test: Test) -> Features:
    on_neighbour = bool(path.shift or path.down)
    if test.kind == "column":
        return {"column_heading": 1}
    if test.kind == "figure":
        return {"figure": 1}
    if test.kind == "has_class":
        return {"class": 1, "class_of_neighbour": on_neighbour, **_name_features(test.value)}
    if test.kind == "attribute":
        is_presentation = test.attribute in _PRESENTATION_ATTRIBUTES
        return {"has_attribute": 1, "presentation_attribute": is_presentation}
    if test.attribute in _MEANINGFUL_ATTRIBUTES:
        kind = "microdata" if test.attribute == "itemprop" else "naming_attribute"
        return {kind: 1, "start_of_name": test.kind != "value", **_name_features(test.value)}
    if test.attribute:
        has_id = bool(re.search(r"\d{3}", test.value))
        return {"other_attribute": 1, "value_length": len(test.value) / 100, "value_has_id": has_id}
    if test.kind:
        return {_text_kind(path, test): 1, "text_length": len(test.value) / 100}
    if on_neighbour:
        return {"tag_of_neighbour": 1, "grandchild": "/" in path.down}
    if "[" in path.step:
        return {
            "position": 1,
            "last_position": "[-1]" in path.step,
            "position_among_any_tags": path.step[0] == "*",
            "later_position": "[1]" not in path.step,
        }
    return {"generic_tag" if path.step in _GENERIC_TAGS else "tag": 1}


def _name_features(name: str) -> Features:
    if name.startswith(SHAPE_CLASS):
        is_distinct = "9" in name or "@" in name or "//" in name
        return {"distinct_line_shape" if is_distinct else "plain_line_shape": 1}
    if markup.is_generated(name):
        return {"generated_name": 1}
    return {
        "name_has_digit": has_digit(name),
        "state_name": markup.STATE.search(name) or markup.is_transient(name),
        "style_name": markup.STYLE.search(name),
        "layout_name": markup.LAYOUT.fullmatch(name),
        "name_length": len(name) / 100,
    }


def _text_kind(path: Path, test: Test) -> str:
    """Return the name of the feature for a test of text."""
    text, is_whole, tag = test.value, test.kind == "text", path.down.partition("[")[0]
    if has_digit(text) and not _NUMBERED_CAPTION.fullmatch(text):
        return "text_with_digits"
    if text.count(" ") >= _MOST_CAPTION_WORDS:
        return "long_text"
    if is_whole and not (path.shift or path.down):
        return "own_whole_text"
    if text.rstrip().endswith(":"):
        return "caption_before" if path.shift in (0, -1) else "caption_elsewhere"
    if not any(map(str.isalpha, text)):
        return "punctuation"
    if is_whole and path.shift != 1 and tag in _CAPTION_TAGS:
        return "term" if tag in ("th", "dt", "label") else "bold_or_heading_text"
    is_before = is_whole and (path.shift == -1 or path.down == TEXT_STEP)
    return "text_before" if is_before else "other_text"


def _quotes_content(test: Test) -> bool:
    """Return whether a test quotes what could be one record's data, and not the template."""
    return test.kind in ("text", "starts_with", "value")


def description_length(filter_: Filter, support: int) -> Features:
    """Return the features for what it takes to write down a filter's quote or position.

    The `support` records in which it holds share that cost. What the template repeats is then
    free, and what picks out one record is dear.
    """
    path, test = filter_
    if support >= ENOUGH_SUPPORT or (support > 1 and test.value.endswith(":")):
        return {}
    share = 1 / max(support, 1) ** 2
    if _quotes_content(test):
        return {"quoted_characters": share * (_QUOTE_OVERHEAD + len(test.value))}
    if "[" in path.step:
        return {"position_bits": share * log2(abs(steps_of(path.step)[0].position or 1))}
    return {}


def record_features(
    filter_: Filter,
    support: int,
    main_column: str,
    *,
    headings: Collection[str],
    in_lines: bool,
    has_outliers: bool,
    has_rejected: bool,
) -> Features:
    """Return the features of a filter in a record pattern.

    `support` is the number of candidates that pass it.
    A record that is skipped is lost silently, so tests of the row cost more than those of its list.
    """
    path, test = filter_
    on_record, by_position = path.level == 0, "[" in path.step
    quotes, is_caption = _quotes_content(test), test.value.endswith(":")
    is_numbered = test.kind in ("value", "has_class") and has_digit(test.value)
    if has_rejected and on_record and (by_position or path.shift or is_numbered):
        return _DROPS_ANOTHER_RECORD
    quotes_own_text = quotes and not (test.attribute or is_caption or path.shift)
    if has_outliers and on_record and (by_position or quotes_own_text):
        return _BARRED  # Outliers may be dropped for their structure only.
    if in_lines and path.down in ("*[2]", "*[3]", "*[4]"):
        return _BARRED  # A line's number of columns depends on the other lines of its page.
    is_short = len(test.value) < _LONGEST_CAPTION or (path.down and test.kind == "text")
    follows_term = (path.shift, path.down, test.kind) == (-1, "dt", "text")
    if follows_term or (quotes and on_record and is_caption and is_short):
        return {"record_by_caption": 1}
    if test.kind == "text" and on_record and not path.shift and test.value in headings:
        return {"record_by_heading_text": 1}
    if quotes and test.attribute and not on_record:
        return {}  # It names the list, which may have one record.
    if quotes:
        feature = "record_by_own_attribute" if test.attribute else "record_by_text"
        return {feature: 1, **description_length(filter_, support)}
    if test.kind == "column":
        is_minor = test.value != main_column
        return {"record_by_minor_column": is_minor} if path.down else {"record_in_a_column": 1}
    if by_position or (test.kind == "has_class" and test.value == PLAIN_LINE):
        # A position further up is that of the one list, however many records are in it.
        return {"record_by_position": 1, **description_length(filter_, support if on_record else 1)}
    if on_record and test.kind == "has_class" and not (path.shift or path.down):
        return {"record_by_unusual_class": not markup.RECORD.match_last(test.value)}
    return {"record_by_sibling": bool(path.shift), "record_by_content": bool(path.down)}


class FieldContext(NamedTuple):
    """What a filter's surcharge in a field pattern depends on."""

    segments: Segmentation
    name: list[str]
    """The words of the field's name."""
    values: list[str]
    record_values: set[str]
    """The texts of the elements beside the examples."""
    tag: str
    inherited: bool
    reads_after: bool
    record_filters: set[Filter]
    """The level-0 filters that the example records themselves pass."""

    def features(self, filter_: Filter, support: int) -> Features:
        """Return a filter's features here. `support` is the number of records in which it holds."""
        path, test = filter_
        found: Features = {}
        is_class, records = test.kind == "has_class", len(self.segments.spans)
        if _quotes_content(test) and not self.inherited:
            found = self._quote_features(path, test, support)
            found["caption_of_bare_text"] = self.reads_after and _captions_what_follows(path, test)
        elif _quotes_content(test) or (test.kind == "column" and self.inherited):
            found["group_heading_by_text"] = not test.attribute
        elif "[" in path.step and (support < records or self.segments.records is None):
            found = description_length(filter_, support)
        elif is_class and path.level and support == 1 and records > _FEW_RECORDS:
            found["class_of_one_record"] = not self.inherited
        elif is_class and 0 <= path.level <= 1 and not (path.shift or path.down):
            found["class_names_the_field"] = name_words(test.value)[-len(self.name) :] == self.name
        if is_class and value_key(test.value.partition("-")[2]) in self.record_values:
            found["class_repeats_a_value"] = 1
        may_test_record = path.level and test.kind and not self.segments.is_run
        if may_test_record and (Path(0, *path[1:]), test) in self.record_filters:
            found["field_tests_its_record"] = 1
        return found

    def _quote_features(self, path: Path, test: Test, support: int) -> Features:
        """Return the features of a quote. A true caption recurs, and is no part of the value."""
        found: Features = {}
        records, text = len(self.segments.spans), value_key(test.value)
        if records == 1:
            is_own_text_on_page = self.segments.records is None and not path.level
            is_near = path.shift or path.down or is_own_text_on_page
            found["quote_near_lone_value" if is_near else "quote_around_lone_value"] = 1
        elif support < records:
            found = description_length(Filter(path, test), support)
        if test.attribute:
            return found
        if any(text in value for value in self.values):
            found["quote_is_in_value"] = 1
        elif records == 1 and any(value in text for value in self.values):
            found["quote_holds_value"] = 1
        if test.kind == "text" and path.shift and path.down == self.tag == "a":
            found["quote_of_a_link_beside"] = 1
        return found


def _captions_what_follows(path: Path, test: Test) -> bool:
    """Return whether the test is for a caption that is the node, or starts the text after it."""
    turn = path.shift, path.down
    is_beside = turn == (1, TEXT_STEP) or (turn == (0, "") and test.kind == "text")
    return is_beside and test.value.endswith(":") and not path.level
