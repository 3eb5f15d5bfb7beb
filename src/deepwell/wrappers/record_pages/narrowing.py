"""Adds filters to a rule until it selects the wanted elements and no others."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar, cast

from deepwell.language import markup
from deepwell.language.value_types import has_digit
from deepwell.pages.tree import Element, XPath
from deepwell.wrappers.filters import ALWAYS, LONGEST_QUOTE, And, CompoundFilter, Not, StoredFilter
from deepwell.wrappers.index.page_index import IndexedNode
from deepwell.wrappers.patterns import Pattern
from deepwell.wrappers.xpath import condition, select

_LANDMARK_TAGS = ("main", "article", "aside", "footer", "header", "nav", "form")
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
    own = [dict.fromkeys(_traits(node)) for node in wanted[:_MOST_TRIED]]
    foreign = Counter(trait for node in others for trait in dict.fromkeys(_traits(node)))
    for trait in own[0]:
        if foreign[trait] < len(others) and all(trait in traits for traits in own):
            yield trait.rule()
    for rule in dict.fromkeys(filter(None, map(section_rule, others))):
        yield Not(none=(rule,))
    for trait, _ in foreign.most_common(_MOST_TRIED):
        if not any(trait in traits for traits in own):
            yield Not(none=(trait.rule(),))
    steps = [node.step for node in islice(wanted[0].ancestors_or_self(), _MOST_LEVELS)]
    for count in range(2, len(steps) + 1):
        yield StoredFilter(up="/".join(steps[:count]))


def _positions(node: IndexedNode) -> Iterator[StoredFilter]:
    """Yield rules for the position of a node, and of each close ancestor."""
    steps: list[str] = []
    for ancestor in islice(node.ancestors_or_self(), _MOST_LEVELS // 2):
        yield StoredFilter(up="/".join([*steps, f"{ancestor.step}[{ancestor.nth}]"]))
        steps.append(ancestor.step)


class _Trait(NamedTuple):
    """A path to a node or an ancestor, and any attribute and value that it has."""

    up: str
    attribute: str | None = None
    value: str | None = None

    def rule(self) -> StoredFilter:
        if self.attribute == "class":
            return StoredFilter(up=self.up, has_class=self.value)
        return StoredFilter(up=self.up, attribute=self.attribute, value=self.value)


def _traits(node: IndexedNode) -> Iterator[_Trait]:
    """Yield what tells a node and its ancestors from others, the nearest first."""
    for level, ancestor in enumerate(islice(node.ancestors_or_self(), _MOST_LEVELS)):
        up = _path_up(level, ancestor.step)
        for name in ("itemprop", "role", "id"):
            value = ancestor.element.attr(name) or ""
            is_numbered = name == "id" and level > 0 and has_digit(value)
            if 0 < len(value) <= LONGEST_QUOTE and not is_numbered:
                yield _Trait(up, name, value)
        for name in ancestor.classes:
            is_stable = name in ancestor.stable_classes and not markup.is_generated(name)
            if is_stable and len(name) <= LONGEST_QUOTE:
                yield _Trait(up, "class", name)
        if level and ancestor.tag in _LANDMARK_TAGS:
            yield _Trait(up)


def _path_up(level: int, step: str) -> str:
    """Return the path to a node itself, to its parent, or to any ancestor with a tag."""
    if level == 0:
        return ""
    return f"*/{step}" if level == 1 else f"*//{step}"
