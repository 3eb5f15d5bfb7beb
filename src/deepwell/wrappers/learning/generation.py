"""Step 1 of the learner: every filter, within bounds, that holds for an example.

A filter is kept as a light tuple until it is chosen, and its behaviour as a bit set over the
candidate nodes. What each element shows is worked out once and shared by all paths through it.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deepwell.pages.tree import Text
from deepwell.wrappers.learning.sheet import Spot
from deepwell.wrappers.learning.tables import CELL_TAGS, heading_row, is_wide
from deepwell.wrappers.rules import PLAIN_NAME, TEXT_STEP, Filter, Shift
from deepwell.wrappers.xpath import SORT_ARROWS

HIGHEST = 8
"""How many levels a path climbs, step by step."""
HIGHEST_TURN = 4
"""How many levels it climbs before it turns to a sibling or a child."""
ANY_LEVEL = -1
LONGEST_CAPTION = 40
HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LANDMARKS = HEADING_TAGS | {"hr", "form"}
_LARGEST_CAPTION = 12
_NORMAL = str.maketrans("\xa0", " ", SORT_ARROWS)
_XPATH_SPACE = re.compile(r"[ \t\r\n]+")
_LINK_PART = re.compile(r"[^/?=#]*[/?=#]+")
_STEM = re.compile(r"\D{3,}(?=\d)")

# (step, shift, down, test, attribute, value): a filter from the point where it stops climbing.
Trait = tuple[str, Shift, str, str, str, str]


class Probe(NamedTuple):
    level: int
    trait: Trait

    def as_filter(self) -> Filter:
        step, shift, down, test, attribute, value = self.trait
        climb = "*//" if self.level == ANY_LEVEL else "*/" * self.level
        data: dict[str, object] = {"shift": shift, "down": down, "attribute": attribute or None}
        data["up"] = "" if climb + step == "*" else climb + step
        return Filter.model_validate(data | ({test: value} if value else {}))


def normal_text(text: str) -> str:
    """Text as the compiled XPath compares it."""
    return _XPATH_SPACE.sub(" ", text.translate(_NORMAL)).strip(" ")


def _text_tests(raw: str) -> Iterator[tuple[str, str]]:
    text = normal_text(raw[:2000])
    if 0 < len(text) <= LONGEST_CAPTION:
        yield "text", text
    for end in ": ":
        at = text.find(end, 0, LONGEST_CAPTION)
        if 0 < at < len(text) - 1:
            yield "starts_with", text[: at + 1]
    if text and not text[0].isalnum():
        yield "starts_with", text[0]


def _attribute_tests(spot: Spot) -> Iterator[tuple[str, str, str]]:
    for name in spot.element.attrs:
        if name == "class":
            yield from (("has_class", "", word) for word in spot.classes if len(word) < 100)
        if not PLAIN_NAME.fullmatch(name) or not name.islower():
            continue
        yield "attribute", name, ""
        value = spot.element.attr(name) or ""
        if name == "class":
            continue
        if 0 < len(value) <= 60:
            yield "value", name, value
        if name in ("href", "src"):
            for part in list(_LINK_PART.finditer(value[:100]))[:4]:
                yield "starts_with", name, value[: part.end()]
        if name == "id" and (stem := _STEM.match(value[:100])):
            yield "starts_with", name, stem[0]


class Traits:
    """What can be said of each element, remembered between one learning and the next."""

    def __init__(self) -> None:
        self._own: dict[Spot, frozenset[Trait]] = {}
        self._near: dict[Spot, frozenset[Trait]] = {}
        self._captions: dict[Spot, list[tuple[str, str]]] = {}
        self._openings: dict[Spot, frozenset[tuple[str, str]]] = {}
        self._landmarks: dict[Spot, dict[tuple[str, str], list[int]]] = {}
        self._headings: dict[Spot, list[str]] = {}

    def own(self, spot: Spot) -> frozenset[Trait]:
        """Its tag, position and attributes."""
        if spot not in self._own:
            steps = ["*[1]"] * (not spot.rank) + ["*[-1]"] * (spot is spot.siblings[-1])
            if spot.step != "*":
                steps += [spot.step, f"{spot.step}[{spot.nth}]"]
                if spot.parent and spot.parent.tag_counts[spot.tag] == spot.nth:
                    steps.append(f"{spot.step}[-1]")
            found: list[Trait] = [(step, 0, "", "", "", "") for step in steps]
            found += [("*", 0, "", *test) for test in _attribute_tests(spot)]
            if heading := self.heading(spot):
                found.append(("*", 0, "", "column", "", heading))
            self._own[spot] = frozenset(found)
        return self._own[spot]

    def near(self, spot: Spot) -> frozenset[Trait]:
        """Its own traits, its text, and what stands beside and below it."""
        if spot not in self._near:
            found: list[Trait] = [
                (spot.step, 0, "", test, "", text) for test, text in self.captions(spot)
            ]
            self._near[spot] = self.own(spot).union(found, self._beside(spot), self._below(spot))
        return self._near[spot]

    def at(self, spot: Spot, level: int) -> frozenset[Trait]:
        return self.near(spot) if 0 <= level <= HIGHEST_TURN else self.own(spot)

    def shown(
        self, spot: Spot, level: int, wanted: set[Trait], open_ended: list[Trait]
    ) -> set[Trait]:
        """Which of the wanted traits hold. Those in `open_ended` may hold without being listed."""
        found = wanted & self.at(spot, level)
        for trait in open_ended:
            if trait[4]:
                holds = (spot.element.attr(trait[4]) or "").startswith(trait[5])
            else:
                large = spot.size > _LARGEST_CAPTION and trait[0] in ("*", spot.tag)
                holds = large and trait[3::2] in self._opening(spot)
            if holds:
                found.add(trait)
        return found

    def _opening(self, spot: Spot) -> frozenset[tuple[str, str]]:
        if spot not in self._openings:
            self._openings[spot] = frozenset(_text_tests(spot.element.text))
        return self._openings[spot]

    def captions(self, spot: Spot) -> list[tuple[str, str]]:
        if spot not in self._captions:
            small = spot.length and spot.size <= _LARGEST_CAPTION and spot.tag != "head"
            self._captions[spot] = list(_text_tests(spot.element.text)) if small else []
        return self._captions[spot]

    def heading(self, cell: Spot) -> str:
        """The heading of a cell's column, where the table's first row gives one."""
        if cell.tag not in CELL_TAGS or any(map(is_wide, cell.siblings[: cell.rank])):
            return ""
        table = next((spot for spot in cell.lineage() if spot.tag == "table"), cell)
        if table not in self._headings:
            row = heading_row(table)
            cells = row.children if row else []
            texts = [normal_text(spot.element.text) for spot in cells]
            self._headings[table] = [
                text if len(text) <= 100 and texts.count(text) == 1 else "" for text in texts
            ]
        headings = self._headings[table]
        return headings[cell.rank] if cell.rank < len(headings) else ""

    def _beside(self, spot: Spot) -> Iterator[Trait]:
        for shift, node in (-1, spot.element.previous_sibling), (1, spot.element.next_sibling):
            if isinstance(node, Text) and not node.data.isspace():
                for test, text in _text_tests(node.data):
                    yield "*", shift, TEXT_STEP, test, "", text
            if other := spot.sibling(shift):
                yield "*", shift, other.step, "", "", ""
                for name in other.classes:
                    yield "*", shift, "*", "has_class", "", name[:100]
                for test, text in self.captions(other):
                    yield "*", shift, other.step, test, "", text
        for (tag, text), ranks in self._landmarks_in(spot.parent).items():
            if ranks[0] < spot.rank:
                yield "*", "before", tag, "text" * bool(text), "", text
            if ranks[-1] > spot.rank:
                yield "*", "after", tag, "text" * bool(text), "", text

    def _landmarks_in(self, parent: Spot | None) -> dict[tuple[str, str], list[int]]:
        if parent is None:
            return {}
        if parent not in self._landmarks:
            ranks = defaultdict(list)
            marks = [child for child in parent.children if child.tag in _LANDMARKS]
            for mark in marks:
                ranks[mark.tag, ""].append(mark.rank)
                for test, text in self.captions(mark) if len(marks) <= 12 else ():
                    if test == "text":
                        ranks[mark.tag, text].append(mark.rank)
            self._landmarks[parent] = ranks
        return self._landmarks[parent]

    def _below(self, spot: Spot) -> Iterator[Trait]:
        for count in range(1, min(len(spot.children), 4) + 1):
            yield "*", 0, f"*[{count}]", "", "", ""
        for child in spot.children:
            yield "*", 0, child.step, "", "", ""
            for name in child.classes:
                yield "*", 0, "*", "has_class", "", name[:100]
            if child.tag == "td" and 0 < child.rank < 8 and (heading := self.heading(child)):
                yield "*", 0, "td", "column", "", heading
            if child.tag in CELL_TAGS and "colspan" in child.element.attrs:
                yield "*", 0, "*", "attribute", "colspan", ""
            for tag in {grandchild.step for grandchild in child.children}:
                yield "*", 0, f"{child.step}/{tag}", "", "", ""
        for child in spot.children[:1]:
            for test, text in self.captions(child):
                if test == "text" and child.step != "*":
                    yield "*", 0, f"{child.step}[1]", test, "", text


def _names_ancestor(trait: Trait) -> bool:
    return trait[3] in ("has_class", "value") or (not trait[3] and "[" not in trait[0])


def _is_open_ended(trait: Trait) -> bool:
    """Whether a trait is the stem of an id, or a text that a large element could start with."""
    _, shift, down, test, attribute, _ = trait
    return test in ("text", "starts_with") and attribute in ("", "id") and not (shift or down)


def generate(examples: Iterable[tuple[Spot, int]], traits: Traits) -> dict[int, set[Trait]]:
    """The filters that hold for some example, by level. Each example says how far to climb."""
    found: dict[int, set[Trait]] = defaultdict(set)
    for example, highest in examples:
        for level, spot in enumerate(example.lineage()):
            if level > highest:
                break
            if level <= HIGHEST:
                found[level] |= traits.at(spot, level)
            if level:
                found[ANY_LEVEL].update(filter(_names_ancestor, traits.own(spot)))
    return found


def behaviours(
    wanted: dict[int, set[Trait]], nodes: Sequence[Spot], traits: Traits
) -> dict[Probe, int]:
    """For each filter, the bit set of the nodes that it selects."""
    selected: dict[int, dict[Trait, int]] = defaultdict(lambda: defaultdict(int))
    reached = {node: 1 << at for at, node in enumerate(nodes)}
    above: dict[Spot, int] = defaultdict(int)
    level = 0
    while reached:
        parents: dict[Spot, int] = defaultdict(int)
        open_ended = list(filter(_is_open_ended, wanted.get(level, ())))
        for spot, bits in reached.items():
            if level in wanted:
                for trait in traits.shown(spot, level, wanted[level], open_ended):
                    selected[level][trait] |= bits
            if spot.parent:
                parents[spot.parent] |= bits
                above[spot.parent] |= bits
        reached, level = parents, level + 1
    for spot, bits in above.items() if ANY_LEVEL in wanted else ():
        for trait in traits.own(spot) & wanted[ANY_LEVEL]:
            selected[ANY_LEVEL][trait] |= bits
    return {
        Probe(level, trait): bits
        for level, found in selected.items()
        for trait, bits in found.items()
    }
