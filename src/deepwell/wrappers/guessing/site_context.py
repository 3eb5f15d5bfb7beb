"""Compares a region with other pages of its site. What they have too is no answer of this one."""

import re
from collections.abc import Sequence
from statistics import fmean

from deepwell.language.value_types import value_key
from deepwell.shares import SOME
from deepwell.wrappers.guessing.regions import DataRegion
from deepwell.wrappers.index.page_index import PageIndex


class SiteContext:
    """What is known besides a page: the query's words, the page before it, and further pages."""

    def __init__(
        self,
        words: Sequence[str] = (),
        before: PageIndex | None = None,
        others: Sequence[PageIndex] = (),
    ) -> None:
        parts = (value_key(part) for word in words for part in word.split())
        self.words = [key for key in parts if len(key) > 1]
        self.before = before
        self.others = others
        self.pages = [before] if before else others

    def share_seen(self, region: DataRegion) -> float:
        """Return the share of a region's records that all the compared pages have too."""
        if not self.pages:
            return 0
        texts = map(region.text_of, region.sample)
        return fmean(all(text in page.text for page in self.pages) for text in texts)

    def was_longer(self, region: DataRegion) -> bool:
        """Return whether the list had more records before the query, which has narrowed it."""
        first = region.starts[0]
        if not self.before:
            return False
        path = [(node.tag, node.stable_classes) for node in first.ancestors_or_self()]

        def count(index: PageIndex) -> int:
            alike = (n for n in index.nodes if n.depth == first.depth and n.tag == first.tag)
            return sum(
                [(outer.tag, outer.stable_classes) for outer in node.ancestors_or_self()] == path
                for node in alike
            )

        return count(self.before) > count(first.page_index)


def is_other_page_of_site(other: PageIndex, index: PageIndex) -> bool:
    """Return whether a page is largely built like this one, and is not a later copy of it."""
    if re.sub(r"\d", "", other.text) == re.sub(r"\d", "", index.text):
        return False
    ours, theirs = (
        {(node.depth, node.tag, node.stable_classes) for node in page.nodes}
        for page in (index, other)
    )
    return len(ours & theirs) > SOME * min(len(ours), len(theirs))
