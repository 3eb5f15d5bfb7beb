"""Exclusions: filters that take one rejected node out of a rule, and leave the rest of it alone.

A rule with exclusions is `And(rule, Not(exclusion, ...))`, where each exclusion is an `And`. The
learner never writes that shape, so they can be told from the rule again in a saved file.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from deepwell.credentials import without_tokens
from deepwell.language.ages import is_age
from deepwell.pages.text import UNSEEN_TAGS
from deepwell.pages.tree import XPath
from deepwell.wrappers.filters import And, CompoundFilter, Not, StoredFilter
from deepwell.wrappers.index.page_index import HEADING_TAGS, LONGEST_CAPTION, IndexedNode
from deepwell.wrappers.patterns import Field, Pattern
from deepwell.wrappers.rejection import SHORTEST_TITLE
from deepwell.wrappers.xpath import condition, normal_text

AnyPattern = TypeVar("AnyPattern", bound=Pattern)

_LONGEST_QUOTE = 100
_LONGEST_PATH = 30
_MOST_CANDIDATES = 200
_MOST_COMPARED = 300


def _split(rule: CompoundFilter) -> tuple[CompoundFilter, tuple[And, ...]]:
    if isinstance(rule, And) and len(rule.all) == 2 and isinstance(last := rule.all[1], Not):
        found = tuple(part for part in last.none if isinstance(part, And))
        if len(found) == len(last.none):
            return rule.all[0], found
    return rule, ()


def exclusions_of(*patterns: Pattern | None) -> list[And]:
    """Return the distinct exclusions of some patterns."""
    return list(dict.fromkeys(one for each in patterns if each for one in _split(each.where)[1]))


def with_exclusions(pattern: AnyPattern, exclusions: Iterable[And]) -> AnyPattern:
    """Return the pattern with these exclusions in place of its own."""
    rule, distinct = _split(pattern.where)[0], tuple(dict.fromkeys(exclusions))
    where = And(all=(rule, Not(none=distinct))) if distinct else rule
    return pattern if where == pattern.where else pattern.model_copy(update={"where": where})


def without_exclusions(field: Field) -> Field:
    """Return a field, or nested records, with the rules that were learned and nothing else."""
    update = {
        "sources": tuple(with_exclusions(source, ()) for source in field.sources),
        "records": field.records and with_exclusions(field.records, ()),
        "fields": field.fields and tuple(map(without_exclusions, field.fields)),
    }
    return field.model_copy(update=update)


def excluding(pattern: AnyPattern, exclusions: Iterable[And]) -> AnyPattern:
    """Return the pattern with these exclusions as well as its own."""
    return with_exclusions(pattern, [*exclusions_of(pattern), *exclusions])


def admitting(pattern: AnyPattern, nodes: Collection[IndexedNode]) -> AnyPattern:
    """Return the pattern without the exclusions that hold for any of these nodes."""
    kept = (one for one in exclusions_of(pattern) if not any(holds(one, node) for node in nodes))
    return with_exclusions(pattern, kept)


@lru_cache(maxsize=1024)
def _compiled(rule: CompoundFilter) -> XPath:
    return XPath(f"boolean(self::*[{condition(rule)}])")


def holds(rule: CompoundFilter, node: IndexedNode) -> bool:
    """Return whether a rule selects a node."""
    return bool(_compiled(rule)(node.element))


def class_exclusion(record: IndexedNode, others: Collection[IndexedNode]) -> And | None:
    """Return an exclusion by a class that sets a record apart from others that are all alike."""
    kinds = {other.stable_classes for other in others}
    own = record.stable_classes.difference(*kinds)
    is_marked = own and 2 * len(kinds) <= len(others)
    return And(all=(StoredFilter(has_class=min(own)),)) if is_marked else None


def exclusion_of(
    node: IndexedNode, record: Sequence[IndexedNode], others: Collection[IndexedNode]
) -> And:
    """Return the plainest exclusion of a node that spares as many of the others as any can.

    It quotes the node's record, since a position would match another record on the next page.
    The node's own text, and then its position, are added only to tell it from its twins.
    """
    best, fewest = And(all=()), len(others) + 1
    for filters in _descriptions(node, record):
        found = And(all=tuple(one for one in dict.fromkeys(filters) if holds(one, node)))
        if found.all and (count := sum(holds(found, other) for other in others)) < fewest:
            best, fewest = found, count
        if not fewest:
            break
    return best


def _descriptions(node: IndexedNode, record: Sequence[IndexedNode]) -> Iterator[list[StoredFilter]]:
    """Yield lists of filters that describe a node, each more closely than the one before."""
    unit = next((one for one in record if one.contains(node)), node)
    quoted = _identifying(record or [node])
    if unit is not node:
        # At any depth, so that it still holds when the field's rule is learned anew.
        yield [_quote(f"*//{unit.step}", unit, one) for one in quoted]
    steps = [unit, *node.path_from(unit)][::-1]
    up = "/".join(["*"] * (len(steps) - 1) + [unit.step])
    filters = [_quote(up, unit, one) for one in quoted] if len(steps) <= _LONGEST_PATH else []
    yield filters
    filters += [_quote("", node, node)] if _is_quotable(node) else []
    yield filters
    places = [f"*[{one.child_index + 1}]" for one in node.ancestors_or_self()][:_LONGEST_PATH]
    for length in range(1, len(places) + 1):
        yield [*filters, StoredFilter(up="/".join(places[:length]))]


def _is_quotable(node: IndexedNode) -> bool:
    words = node.element.text[: 2 * _LONGEST_QUOTE].split()
    return bool(node.text_length) and node.tag not in UNSEEN_TAGS and without_tokens(words) == words


def _quote(up: str, unit: IndexedNode, quoted: IndexedNode) -> StoredFilter:
    """Return a filter that climbs to an element of a record, and tests a text of that record."""
    top = quoted.at_depth(unit.depth)
    shift = top.child_index - unit.child_index
    down = "/".join(one.step for one in [top] * bool(shift) + quoted.path_from(top))
    text = normal_text(quoted.element.text)
    if len(text) > _LONGEST_QUOTE:
        return StoredFilter(up=up, shift=shift, down=down, starts_with=text[:_LONGEST_QUOTE])
    return StoredFilter(up=up, shift=shift, down=down, text=text)


class _Identifier(NamedTuple):
    """How well a text identifies its record. Earlier items count for more."""

    is_unique: bool
    is_lasting: bool
    is_title: bool
    """Whether it is a link or heading of some length, and all those in its place differ."""
    is_heading: bool
    length: int


def _identifying(record: Sequence[IndexedNode]) -> list[IndexedNode]:
    """Return the one or two elements whose texts best tell a record from any other."""
    deepest = record[0].depth + _LONGEST_PATH
    inside = (one for unit in record for one in unit.subtree() if one.depth < deepest)
    texts = [one for one in inside if one.has_own_text and _is_quotable(one)][:_MOST_CANDIDATES]
    columns: dict[int, Counter[str]] = {}

    def rank(node: IndexedNode) -> _Identifier:
        if node.path_id not in columns:
            columns[node.path_id] = Counter(x.text for x in node.same_path_nodes[:_MOST_COMPARED])
        column = columns[node.path_id]
        tags = {one.tag for one in node.path_from(record[0])}
        is_long = len(node.text) >= SHORTEST_TITLE and max(column.values()) == 1
        return _Identifier(
            is_unique=column[node.text] <= 1,
            is_lasting=not is_age(node.text),
            is_title=is_long and ("a" in tags or bool(tags & HEADING_TAGS)),
            is_heading=bool(tags & HEADING_TAGS),
            length=len(node.text),
        )

    ranks = {node: rank(node) for node in texts}
    best = sorted(texts, key=ranks.__getitem__, reverse=True)[:1]
    rest = [one for one in texts if ranks[one].is_lasting and not one.overlaps(best[0])]
    if any(ranks[one].is_title for one in best):
        # A count, a price or a snippet would only make the exclusion lapse when it changes.
        rest = [one for one in rest if len(one.text) <= LONGEST_CAPTION]
        rest = [one for one in rest if not any(map(str.isdigit, one.text))]
    return best + sorted(rest, key=ranks.__getitem__, reverse=True)[:1]
