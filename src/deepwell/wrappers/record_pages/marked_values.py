"""What can be told of pages from their captions alone, without making a wrapper."""

from collections import Counter
from collections.abc import Sequence

from deepwell.language.regex import regex
from deepwell.pages.page import Page
from deepwell.wrappers.comparison.caption_candidates import Mark, box_in
from deepwell.wrappers.comparison.element_values import CaptionedValue
from deepwell.wrappers.record_pages.layout import PageContent, SiteTemplate

_FEWEST_PROPERTIES = 4
_COUNT = regex(r"\(\d+\)$")


def marked_values(page: Page) -> list[CaptionedValue]:
    """Return the values whose captions the markup or a colon marks, outside frame and forms."""
    content = PageContent(page)
    return [
        value
        for value in SiteTemplate([content]).read(content).values
        if (value.caption.is_explicit or _is_bold_cell(value))
        and not any(map(box_in, value.nodes))
        and value.text
    ]


def _is_bold_cell(value: CaptionedValue) -> bool:
    return value.caption.holder.tag == "td" and value.caption.mark == Mark.HINT


def are_record_pages(pages: Sequence[Page]) -> bool:
    """Return whether several captions stand once on each page, with values that differ."""
    values: dict[str, set[str]] = {}
    pages_with: Counter[str] = Counter()
    for page in pages:
        found = marked_values(page)
        counts = Counter(value.caption.text for value in found)
        for value in found:
            is_count = _COUNT.search(value.text)  # A filter beside a list, such as "Zoology (21)".
            if counts[caption := value.caption.text] == 1 and not is_count:
                values.setdefault(caption, set()).add(value.text)
                pages_with[caption] += 1
    varying = [
        text for text, own in values.items() if len(own) > 1 and pages_with[text] == len(pages)
    ]
    return len(varying) >= _FEWEST_PROPERTIES
