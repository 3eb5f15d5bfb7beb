"""Tells which uncaptioned texts only repeat what a record's other values say."""

from collections.abc import Collection, Mapping, Sequence

from deepwell.language.matching import fold
from deepwell.language.regex import regex
from deepwell.records import Record
from deepwell.wrappers.extraction import read_page
from deepwell.wrappers.index.page_index import IndexedNode, PageIndex
from deepwell.wrappers.record_pages.layout import PageContent
from deepwell.wrappers.record_pages.proposal import ProposedField
from deepwell.wrappers.record_pages.samples import Samples, in_all_units
from deepwell.wrappers.record_pages.text_blocks import TextSlot

_ELLIPSES = ("...", "…")
_MOST_FIXED_WORDS = 6
_FEWEST_RECURRENCES = 2
_WORD = regex(r"[^\W_]+")


class ShownValues:
    """The values that each sample's record has so far, from proposed fields or known before."""

    def __init__(self, proposals: Sequence[ProposedField], samples: Samples) -> None:
        self._samples = samples
        contents = [page.content for page in samples.pages]
        self._read = {content.index: _values_read(proposals, content) for content in contents}

    def new_slots(self, slots: Sequence[TextSlot]) -> list[TextSlot]:
        """Return the slots that say something new or are a known column, any `<h1>` first."""
        shown = {index: {_words(text) for _, text in own} for index, own in self._read.items()}
        found = []
        for slot in sorted(slots, key=lambda slot: in_all_units(slot)[0].tag != "h1"):
            nodes = in_all_units(slot)
            if self._says_more(nodes, shown):
                found.append(slot)
            for node in nodes:
                shown[node.page_index].add(_words(node.shown_text))
        return found

    def _says_more(self, nodes: Sequence[IndexedNode], shown: Mapping[PageIndex, set[str]]) -> bool:
        """Return whether texts are more than their records' values and a few fixed words."""
        known = {} if self._samples.known_column(nodes) else self._samples.known
        rests = {
            _rest_of(node, shown[node.page_index] | _known_words(known.get(node.page_index, {})))
            for node in nodes
        }
        if len(rests) == 1 and len({node.text for node in nodes}) > 1:
            return len(rests.pop().split()) > _MOST_FIXED_WORDS
        return any(rests)

    def imply(self, proposal: ProposedField) -> bool:
        """Return whether a field of the same name settles the texts, as "New" means "open"."""
        pairs = [
            (value, node.text)
            for node in proposal.nodes
            for name, value in self._read[node.page_index]
            if name == proposal.names[0]
        ]
        values = {value for value, _ in pairs}
        # Where no value recurs, any texts would seem to follow from the values.
        if len(pairs) != len(proposal.nodes) or len(pairs) - len(values) < _FEWEST_RECURRENCES:
            return False
        return len(set(pairs)) == len(values)


def _values_read(proposals: Sequence[ProposedField], content: PageContent) -> list[tuple[str, str]]:
    """Return the name and the text of each single value that the proposals read on a page."""
    fields = [one.field.model_copy(update={"name": str(at)}) for at, one in enumerate(proposals)]
    return [
        (proposals[int(number)].names[0], value)
        for record in read_page(None, fields, content.page, with_nodes=False).records
        for number, value in record.items()
        if isinstance(value, str)
    ]


def _known_words(known: Record) -> set[str]:
    return {_words(str(value)) for value in known.values() if isinstance(value, str | int)}


def _words(text: str) -> str:
    """Return a text's words in a form that compares equal, with a space around each."""
    return f" {' '.join(_WORD.findall(fold(text)))} "


def _rest_of(node: IndexedNode, values: Collection[str]) -> str:
    """Return an element's words outside some values. A value that is cut short leaves none."""
    rest = _words(node.shown_text)
    if node.shown_text.endswith(_ELLIPSES) and any(one.startswith(rest.rstrip()) for one in values):
        return ""
    for value in sorted(values, key=lambda value: (-len(value), value)):
        rest = rest.replace(value, " ")
    return rest.strip()
