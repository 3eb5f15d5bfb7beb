"""Finds the phrases that have their own record's name in them, such as "About Acme Ltd"."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

from deepwell.language.value_types import value_key
from deepwell.wrappers.comparison.caption_candidates import CaptionCandidate, Mark, Slot


class _Wording(NamedTuple):
    """The words of a phrase before and after a part of its page's title."""

    slot: Slot
    before: tuple[str, ...]
    after: tuple[str, ...]


class TitledPhrases:
    """The wordings that several pages fill, each with words from its own title."""

    def __init__(self, candidates: Iterable[CaptionCandidate]) -> None:
        texts: dict[_Wording, set[str]] = defaultdict(set)
        pages: dict[_Wording, set[object]] = defaultdict(set)
        for candidate in candidates:
            for wording in _wordings(candidate):
                texts[wording].add(candidate.text)
                pages[wording].add(candidate.holder.page_index)
        self._wordings = {one for one in texts if len(texts[one]) > 1 and len(pages[one]) > 1}

    def includes(self, candidate: CaptionCandidate) -> bool:
        return bool(self._wordings) and not self._wordings.isdisjoint(_wordings(candidate))


def _wordings(candidate: CaptionCandidate) -> Iterator[_Wording]:
    """Yield what is left of a marked text without each run of words that its page's title has."""
    words = tuple(candidate.text.split())
    if len(words) < 2 or candidate.mark == Mark.NONE:
        return
    titles = candidate.holder.page_index.page.document.select("title, h1")
    keys = [value_key(title.text) for title in titles]
    for start, end in combinations(range(len(words) + 1), 2):
        part = value_key("".join(words[start:end]))
        if end - start < len(words) and any(part in key for key in keys):
            yield _Wording(candidate.slot, words[:start], words[end:])
