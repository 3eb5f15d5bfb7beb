"""Compiles patterns to XPath 1.0, which both the parser and a browser run."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, cast

from deepwell.language.regex import regex
from deepwell.pages.tables import FULL_ROWS
from deepwell.pages.tree import Element, Node, XPath
from deepwell.wrappers.css import class_selector
from deepwell.wrappers.filters import (
    ALWAYS,
    LONGEST_QUOTE,
    NEAREST,
    TEXT_STEP,
    And,
    CompoundFilter,
    Not,
    PathStep,
    StoredFilter,
    parts_of,
    steps_of,
)
from deepwell.wrappers.patterns import Field, Pattern, Records, Selector

# A column's heading gains an arrow when the table is sorted by it.
SORT_ARROWS = "▲▼△▽▴▾↑↓"
_TEXT = f"normalize-space(translate(., '\xa0{SORT_ARROWS}', ' '))"
_AS_TESTED = str.maketrans("\xa0", " ", SORT_ARROWS)
_XML_SPACE = regex(r"[ \t\r\n]+")
_DIGITS, _SPACES = "012345678", " \t\r\n\xa0"
_NINES = "9" * len(_DIGITS)
_AS_FIGURES = str.maketrans(_DIGITS, _NINES, _SPACES)
_FIGURE_TEXT = f"translate(normalize-space(.), '{_DIGITS} \xa0', '{_NINES}')"
# After a cell that spans columns, a cell's number no longer gives its column.
_IN_STEP = "not(preceding-sibling::*[@colspan > 1])"
_HAS_SPANS = XPath("boolean(*/tr/*[@colspan > 1]/following-sibling::*)")
_HEADINGS = XPath(f"(./{FULL_ROWS})[1]/*[{_TEXT} = $heading][1]")
_SLOT = "\0{}\0"  # No text in a rule can hold a NUL.

_COLUMN_NUMBER = XPath("count(preceding-sibling::*) + 1")


def literal(text: str) -> str:
    """Return a string literal. XPath 1.0 has no escapes, so both kinds of quote need concat()."""
    if "'" not in text:
        return f"'{text}'"
    if '"' not in text:
        return f'"{text}"'
    return "concat('" + text.replace("'", "', \"'\", '") + "')"


def normal_text(text: str) -> str:
    """Return the text as the compiled XPath compares it."""
    return _XML_SPACE.sub(" ", text.translate(_AS_TESTED)).strip(" ")


def quoted_text(node: Node) -> str:
    """Return a node's text as a filter's `text` test must quote it."""
    return normal_text(node.text)


def is_quotable(node: Node) -> bool:
    """Return whether a filter can hold a node's text, which includes that of its scripts."""
    return len(quoted_text(node)) <= LONGEST_QUOTE


def figure_text(text: str) -> str:
    """Return a text as a filter's `figure` test sees it."""
    return text.translate(_AS_FIGURES)


def _step(axis: str, step: PathStep) -> str:
    if step.position is None:
        return f"{axis}::{step.tag}"
    # Not count(): an index lets the engine stop early in a long list.
    side = f"{'preceding' if step.position > 0 else 'following'}-sibling::{step.tag}"
    nth = abs(step.position)
    enough = f"[{side}[{nth - 1}]]" if nth > 1 else ""
    return f"{axis}::{step.tag}{enough}[not({side}[{nth}])]"


def _path(rule: StoredFilter) -> list[str]:
    path = [
        _step("self" if not index else "ancestor" if step.far else "parent", step)
        for index, step in enumerate(steps_of(rule.up))
    ]
    if isinstance(rule.shift, int):
        side = "preceding-sibling" if rule.shift < 0 else "following-sibling"
        if rule.down == TEXT_STEP:
            return [*path, f"{side}::node()[1]", "self::text()"]
        path += [f"{side}::*[{abs(rule.shift)}]"] if rule.shift else []
    elif rule.shift == NEAREST:
        first, *rest = steps_of(rule.down or "*")
        inner = "/".join(_step("child", step) for step in rest)
        has_text = f"[{inner}[{_TEXT}]]" if inner else ""
        path.append(f"preceding-sibling::{first.tag}{has_text}[1]")
    else:
        moves = {"before": "preceding-sibling::*", "after": "following-sibling::*", "*": "../*"}
        path.append(moves[rule.shift])
    for index, step in enumerate(steps_of(rule.down)):
        axis = "self" if rule.shift and not index else "descendant" if step.far else "child"
        path.append(_step(axis, step).removeprefix("child::"))
    return [step for step in path if step != "self::*"]


def _in_column(name: str) -> str:
    heading = f"(ancestor::table[1]/{FULL_ROWS})[1]/*[{_TEXT} = {literal(name)}]"
    return (
        f"parent::tr and {_IN_STEP} and {heading} and "
        f"count(preceding-sibling::*) = count({heading}[1]/preceding-sibling::*)"
    )


def _tests(rule: StoredFilter, in_column: Callable[[str], str]) -> list[str]:
    tests = []
    subject = f"@{rule.attribute}" if rule.attribute else _TEXT
    if rule.has_class is not None:
        padded = literal(f" {rule.has_class} ")
        # The first test is the quick one, and refuses most elements.
        tests.append(f"contains(@class, {literal(rule.has_class)})")
        tests.append(f"contains(concat(' ', normalize-space(@class), ' '), {padded})")
    if rule.value is not None:
        tests.append(f"{subject} = {literal(rule.value)}")
    elif rule.attribute and not rule.starts_with:
        tests.append(subject)
    if rule.starts_with:
        tests.append(f"starts-with({subject}, {literal(rule.starts_with)})")
    if rule.text is not None:
        tests.append(f"{_TEXT} = {literal(rule.text)}")
    if rule.figure is not None:
        tests.append(f"contains({_FIGURE_TEXT}, {literal(rule.figure)})")
    if rule.column is not None:
        tests.append(in_column(rule.column))
    return tests


def _reads_text(predicate: str) -> bool:
    """Return whether a predicate gathers text, which is slow and so runs last."""
    return _TEXT in predicate or _FIGURE_TEXT in predicate


def condition(rule: CompoundFilter, in_column: Callable[[str], str] = _in_column) -> str:
    """Return a rule as a predicate."""
    if isinstance(rule, StoredFilter):
        path, test = "/".join(_path(rule)), " and ".join(_tests(rule, in_column))
        return f"{path}[{test}]" if path and test else path or test or "true()"
    parts = sorted((condition(part, in_column) for part in parts_of(rule)), key=_reads_text)
    if isinstance(rule, And):
        return " and ".join(parts) or "true()"
    return f"{'not' if isinstance(rule, Not) else ''}({' or '.join(parts)})"


def _node_test(pattern: Pattern) -> str:
    return pattern.tag + ("" if pattern.where == ALWAYS else f"[{condition(pattern.where)}]")


@lru_cache(maxsize=4096)
def _template(pattern: Pattern) -> tuple[str, tuple[str, ...], str | None]:
    """Return a pattern's node test with a slot for each column test, the headings, and any CSS."""
    headings: list[str] = []

    def slot(heading: str) -> str:
        headings.append(heading)
        return _SLOT.format(len(headings) - 1)

    test = f"{pattern.tag}[{condition(pattern.where, slot)}]"
    return test, tuple(headings), class_selector(pattern)


def _column_numbers(heading: str, tables: list[Element]) -> dict[int, list[Element]]:
    """Return the tables that have a heading, by the number of its column."""
    found: dict[int, list[Element]] = {}
    for table in tables:
        for cell in cast(list[Element], _HEADINGS(table, heading=heading)):
            found.setdefault(int(cast(float, _COLUMN_NUMBER(cell))), []).append(table)
    return found


def _column_guards(tables: list[Element], count: int, variables: dict[str, Any]) -> str:
    """Return the predicates, often none, that a numbered cell needs to be in its column."""
    wide = any(table.select_one("[colspan]") and _HAS_SPANS(table) for table in tables)
    guards = f"[{_IN_STEP}]" * wide
    if len(tables) < count:
        name = f"tables{len(variables)}"
        variables[name] = tables
        guards += f"[count(ancestor::table[1] | ${name}) = {len(tables)}]"
    return guards


_compiled = lru_cache(maxsize=4096)(XPath)


def _axis(pattern: Pattern) -> str:
    inside = isinstance(pattern, Selector) and not pattern.itself
    return "descendant" if inside else "descendant-or-self"


def select(pattern: Pattern, page: Node, scope: Sequence[Element] | None = None) -> list[Element]:
    """Return the elements that a pattern selects in page order, anywhere or within `scope`."""
    test, headings, css = _template(pattern)
    if css and scope is None:
        return page.select(css)
    if css and scope and _axis(pattern) == "descendant":
        # One record may stand inside another.
        return list(dict.fromkeys([found for element in scope for found in element.select(css)]))
    variables: dict[str, Any] = {} if scope is None else {"scope": scope}
    start = "//" if scope is None else f"$scope/{_axis(pattern)}::"
    # Each heading is looked up once here. `_in_column` would search its table for every cell.
    tables = page.select("table") if headings else []
    for at, heading in enumerate(headings):
        slot = _SLOT.format(at)
        cells = {
            number: _column_guards(found, len(tables), variables)
            for number, found in _column_numbers(heading, tables).items()
        }
        for number, guards in cells.items() if len(cells) == 1 else ():
            # Where it can, the path steps straight to the column's cell and tests no others.
            if test == f"{pattern.tag}[{slot}]" and start.endswith("descendant::"):
                start = "$scope/descendant-or-self::tr/"
                test = f"*[{number}][self::{pattern.tag}]{guards}"
            test = test.replace(f"[td[{slot}]", f"[*[{number}][self::td]{guards}[parent::tr]")
        choices = [
            f"{_step('self', PathStep('*', number, far=False))}{guards}/parent::tr"
            for number, guards in cells.items()
        ]
        test = test.replace(slot, f"({' or '.join(choices) or 'false()'})")
    return cast(list[Element], _compiled(start + test)(page, **variables))


def records_xpath(records: Records | None, within: str = "") -> str:
    """Return the XPath of records' first elements. `within` is the outer `span_xpath`."""
    if records is None:
        return "/*"
    start = f"{within}/descendant-or-self::" if within else "//"
    return start + _node_test(records)


def span_xpath(records: Records | None, within: str = "") -> str:
    """Return the XPath of the elements that records span."""
    starts = records_xpath(records, within)
    if records and records.siblings:
        return f"({starts} | {starts}/following-sibling::*[position() <= {records.siblings}])"
    return starts


def source_xpath(source: Selector, field: Field, records: Records | None, within: str = "") -> str:
    """Return the XPath of the elements that a field reads, over the whole page."""
    if field.inherited:
        return f"{records_xpath(records, within)}/preceding::{_node_test(source)}[1]"
    return f"{span_xpath(records, within)}/{_axis(source)}::{_node_test(source)}"
