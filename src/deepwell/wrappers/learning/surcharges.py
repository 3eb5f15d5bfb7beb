"""What a filter's setting adds to its cost: the records, the examples and the rest of the page."""

from collections.abc import Sequence
from itertools import islice

from deepwell.wrappers.learning.combination import members
from deepwell.wrappers.learning.evidence import FieldEvidence, Value
from deepwell.wrappers.learning.generation import Probe, Traits
from deepwell.wrappers.learning.places import Place
from deepwell.wrappers.learning.ranking import quotes_content
from deepwell.wrappers.learning.scene import Scene
from deepwell.wrappers.learning.sheet import Spot, key_of, words_of
from deepwell.wrappers.lines import PLAIN_LINE
from deepwell.wrappers.rules import TEXT_STEP

_RECORD_WORDS = frozenset({"result", "item", "hit", "card", "record", "product", "entry"})


def depends_on_list(probe: Probe) -> bool:
    """A rule about what else a list holds would fail on a page with one result."""
    return probe.level != 0 and bool(probe.trait[2]) and not probe.trait[1]


def counts_records(probe: Probe) -> bool:
    """Whether a filter tells records apart by their place in the list, or by their neighbours."""
    step, shift, _, test, _, value = probe.trait
    is_numbered = test in ("value", "has_class") and any(map(str.isdigit, value))
    return probe.level == 0 and ("[" in step or bool(shift) or is_numbered)


def counts_columns(probe: Probe) -> bool:
    """How many columns a line has depends on the other lines of its page."""
    return probe.trait[2] in ("*[2]", "*[3]", "*[4]")


def singles_out(probe: Probe) -> bool:
    """Whether a filter could drop a record for its place or its words, and not for its make."""
    step, _, _, _, attribute, value = probe.trait
    is_quote = quotes_content(probe) and not attribute and not value.endswith(":")
    return probe.level == 0 and ("[" in step or (is_quote and not probe.trait[1]))


def main_column(row: Spot, traits: Traits) -> str:
    """The heading that another query is least likely to drop: that of the rows' link."""
    cells = row.children[1:]
    linked = [cell for cell in cells if any(spot.tag == "a" for spot in cell.subtree())]
    return traits.heading((linked or cells or [row])[0])


def record_surcharge(probe: Probe, column: str) -> float:
    """A row that a rule skips is lost unseen, so its list is safer ground than its own looks."""
    step, shift, down, test, attribute, value = probe.trait
    if quotes_content(probe) and probe.level == 0 and value.endswith(":") and len(value) < 20:
        return 1.0
    if (shift, down, test) == (-1, "dt", "text") or (
        probe.level == 0 and down and test == "text" and value[-1] == ":"
    ):
        return 1.0
    if quotes_content(probe):
        return 3.0 if not attribute else 0.5 * (probe.level == 0)
    if test == "has_class" and value == PLAIN_LINE:
        return 1.5
    if test == "column":
        return 0.9 * (value != column) if down else 3.0
    if "[" in step:
        return 1.5
    if probe.level == 0 and test == "has_class" and not (shift or down):
        return 0.0 if _RECORD_WORDS.intersection(words_of(value)[-1:]) else 0.7
    return 0.8 * bool(shift) + 0.8 * bool(down)


def _quoting(probe: Probe, support: int, values: Sequence[str], scene: Scene) -> float:
    """A caption is text that recurs from record to record, and is no part of the value."""
    _, shift, down, _, attribute, text = probe.trait
    extra, is_alone = 0.0, len(scene.spans) == 1
    if is_alone:
        extra = 0.5 if shift or down or (scene.records is None and not probe.level) else 2.0
    elif support < min(3, len(scene.spans)):
        extra = 4.0 if support == 1 else 1.5 * (not text.endswith(":"))
    if not attribute and any(key_of(text) in value for value in values):
        return extra + 1.0
    return extra + 3.0 * (is_alone and not attribute and any(v in key_of(text) for v in values))


def _captions_what_follows(probe: Probe) -> bool:
    """Whether it names a caption that is the element itself, or starts the text after it."""
    _, shift, down, test, _, text = probe.trait
    is_beside = (shift, down) == (1, TEXT_STEP) or (test, shift, down) == ("text", 0, "")
    return is_beside and text.endswith(":") and not probe.level


def field_surcharges(
    known: dict[Probe, int],
    nodes: Sequence[Spot],
    examples: Sequence[tuple[Value, Place]],
    evidence: FieldEvidence,
    scene: Scene,
) -> dict[Probe, float]:
    name, reads_after = words_of(evidence.name), examples[0][1].read == "after"
    owners = [scene.owner(node) for node in nodes]
    values = [key_of(value.text) for value, _ in examples]
    units = [u for _, p in examples if (u := scene.unit_of(p.spot)) and u is not p.spot]
    of_record = {trait for unit in units for trait in scene.traits.own(unit)}
    found = {}
    for probe, bits in known.items():
        _, shift, down, test, attribute, text = probe.trait
        extra = 0.0
        support = len({owners[at] for at in islice(members(bits), 200)}) if test else 0
        if quotes_content(probe) and not evidence.inherited:
            extra = _quoting(probe, support, values, scene)
            extra -= 2.0 * (reads_after and _captions_what_follows(probe))
        elif quotes_content(probe) or (test == "column" and evidence.inherited):
            extra = 0.0 if attribute else 3.0
        elif test == "has_class" and probe.level and support == 1 and len(scene.spans) > 4:
            extra = 1.5 * (not evidence.inherited)
        elif test == "has_class" and 0 <= probe.level <= 1 and not (shift or down):
            extra = -0.6 * (words_of(text)[-len(name) :] == name)
        if probe.level and test and probe.trait in of_record and not scene.is_run:
            extra += 1.5
        found[probe] = extra
    return found
