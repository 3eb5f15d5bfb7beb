"""Adds filters to a rule until it selects the wanted elements and no others."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar, cast

from deepwell.language import markup
from deepwell.language.value_types import has_digit
from deepwell.pages.tree import Element, XPath
from deepwell.wrappers.filters import ALWAYS, LONGEST_QUOTE, And, CompoundFilter, Not, StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Pattern
from deepwell.wrappers.xpath import condition, select

_MOST_LEVELS = 12
_MOST_FILTERS = 4
_MOST_TRIED = 24
"""The nodes on which rules are compared."""

AnyPattern = TypeVar("AnyPattern", bound=Pattern)
SectionRule = Callable[[IndexedNode], StoredFilter | None]


def selected(pattern: Pattern, nodes: Sequence[IndexedNode]) -> set[IndexedNode]:
    """Return all that a pattern selects on the pages of some nodes."""
    return {
        index.node_of[element]
        for index in {node.page_index for node in nodes}
        for element in select(pattern, index.page.document)
    }


def with_rule(pattern: AnyPattern, rule: CompoundFilter) -> AnyPattern:
    if pattern.where == ALWAYS:
        return pattern.model_copy(update={"where": rule})
    parts = pattern.where.all if isinstance(pattern.where, And) else (pattern.where,)
    return pattern.model_copy(update={"where": And(all=(*parts, rule))})


def narrowed(
    pattern: AnyPattern,
    wanted: Sequence[IndexedNode],
    unwanted: set[IndexedNode],
    section_rule: SectionRule,
    *,
    by_position: bool = False,
) -> AnyPattern | None:
    """Return the pattern with filters that refuse all unwanted nodes, or None if none do."""
    positions = list(_positions(wanted[0])) if by_position and unwanted else []
    for _ in range(_MOST_FILTERS):
        if not unwanted:
            break
        tried = _spread(unwanted)
        best, fewest = None, len(tried)
        for rule in chain(_rules(wanted, tried, section_rule), positions):
            left = len(_passing(rule, tried))
            if left < fewest and _passing(rule, wanted).issuperset(wanted):
                best, fewest = rule, left
                if not fewest:
                    break
        if best is None:
            return None
        pattern, unwanted = with_rule(pattern, best), _passing(best, unwanted)
    return None if unwanted else pattern


def _spread(nodes: set[IndexedNode]) -> list[IndexedNode]:
    """Return a few of the nodes, from all over their pages."""
    ordered = sorted(nodes, key=lambda node: (len(node.page_index.text), node.order))
    return ordered[:: len(ordered) // _MOST_TRIED + 1]


def _passing(rule: CompoundFilter, nodes: Collection[IndexedNode]) -> set[IndexedNode]:
    test = XPath(f"$nodes[{condition(rule)}]")
    found = set()
    for index in {node.page_index for node in nodes}:
        elements = [node.element for node in nodes if node.page_index is index]
        passing = cast(list[Element], test(index.page.document, nodes=elements))
        found |= {index.node_of[element] for element in passing}
    return found


def _rules(
    wanted: Sequence[IndexedNode], others: Sequence[IndexedNode], section_rule: SectionRule
) -> Iterator[CompoundFilter]:
    """Yield the rules to try, the most telling first."""
    if rule := section_rule(wanted[0]):
        yield rule
    own = [dict.fromkeys(_marks(node)) for node in wanted[:_MOST_TRIED]]
    foreign = Counter(mark for node in others for mark in dict.fromkeys(_marks(node)))
    for mark in own[0]:
        if foreign[mark] < len(others) and all(mark in marks for marks in own):
            yield _stored(mark)
    for rule in dict.fromkeys(filter(None, map(section_rule, others))):
        yield Not(none=(rule,))
    for mark, _ in foreign.most_common(_MOST_TRIED):
        if not any(mark in marks for marks in own):
            yield Not(none=(_stored(mark),))
    steps = [node.step for node in islice(wanted[0].ancestors_or_self(), _MOST_LEVELS)]
    for count in range(2, len(steps) + 1):
        yield StoredFilter(up="/".join(steps[:count]))


def _positions(node: IndexedNode) -> Iterator[StoredFilter]:
    """Yield rules for the position of a node, and of each close ancestor."""
    steps: list[str] = []
    for ancestor in islice(node.ancestors_or_self(), _MOST_LEVELS // 2):
        yield StoredFilter(up="/".join([*steps, f"{ancestor.step}[{ancestor.nth}]"]))
        steps.append(ancestor.step)


NodeMark = tuple[str, str, str]
"""A path to a node or an ancestor, and the attribute and value that it has."""


def _marks(node: IndexedNode) -> Iterator[NodeMark]:
    for level, ancestor in enumerate(islice(node.ancestors_or_self(), _MOST_LEVELS)):
        up = "" if not level else f"*/{ancestor.step}" if level == 1 else f"*//{ancestor.step}"
        for name in ("itemprop", "id"):
            value = ancestor.element.attr(name)
            if (
                value
                and len(value) <= LONGEST_QUOTE
                and (name == "itemprop" or not has_digit(value) or not level)
            ):
                yield up, name, value
        for name in ancestor.classes:
            if (
                name in ancestor.stable_classes
                and len(name) <= LONGEST_QUOTE
                and not markup.is_generated(name)
            ):
                yield up, "class", name
        if level and ancestor.tag in (
            "main",
            "article",
            "aside",
            "footer",
            "header",
            "nav",
            "form",
        ):
            yield up, "", ""


def _stored(mark: NodeMark) -> StoredFilter:
    up, attribute, value = mark
    if attribute == "class":
        return StoredFilter(up=up, has_class=value)
    return StoredFilter(up=up, attribute=attribute or None, value=value or None)
