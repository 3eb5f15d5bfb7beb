"""Finds the rows of a list that are no results: pagers, adverts, subtotals and suggestions."""

from collections.abc import Iterator, Sequence
from itertools import islice
from statistics import median

from deepwell.language import markup, messages, value_types
from deepwell.language.matching import fold
from deepwell.language.regex import regex
from deepwell.pages.text import text_of
from deepwell.pages.tree import Element, Node
from deepwell.sites.routes.paging.pager_rows import pager_rows

Spans = Sequence[Sequence[Node]]

_TOTAL_CAPTION = regex(rf"(?:{value_types.TOTAL.pattern})(?:$|for|of)")
_LONGEST_HEADING = 100
_LEVELS_TO_A_HEADING = 3


def non_records(spans: Spans, url: str | None) -> set[int]:
    """Return the indexes of the rows that a wrapper took, but that do not answer the query."""
    if not url:  # A saved page answers no query, and `extract` gives all that a wrapper takes.
        return pager_rows(spans, url)
    suggested = (
        at
        for at, heading in _headings(spans)
        if any(map(messages.SUGGESTIONS.search, heading.splitlines()))
    )
    return {*pager_rows(spans, url), *_adverts(spans), *_subtotals(spans), *suggested}


def ends_in_weaker_matches(spans: Spans) -> bool:
    """Return whether the results end on this page, and rows that match less follow them."""
    return any(messages.WEAKER_MATCHES.search(heading) for _, heading in _headings(spans))


def _adverts(spans: Spans) -> list[int]:
    """Return the rows that are marked as adverts, if they are few among the others."""
    rows = [(at, span[0]) for at, span in enumerate(spans) if isinstance(span[0], Element)]
    named = {name: markup.is_advert(name) for _, row in rows for name in _classes(row)}
    marked = [
        at for at, row in rows if any(named[name] for name in _classes(row)) or _has_badge(row)
    ]
    return marked if 3 * len(marked) <= len(spans) else []


def _classes(row: Element) -> list[str]:
    return (row.attr("class") or "").split()


def _has_badge(row: Element) -> bool:
    # In a table, "Sponsored" is a value like any other.
    return row.tag != "tr" and any(map(messages.ADVERT.fullmatch, map(fold, row.stripped_strings)))


def _subtotals(spans: Spans) -> list[int]:
    """Return the rows that start with "Total" and have fewer values than the others."""
    starts = ("".join(fold(next(iter(span[0].stripped_strings), "")).split()) for span in spans)
    captioned = [at for at, start in enumerate(starts) if _TOTAL_CAPTION.match(start)]
    if not captioned or len(captioned) == len(spans):
        return []
    sizes = [sum(len(list(node.stripped_strings)) for node in span) for span in spans]
    usual = median(size for at, size in enumerate(sizes) if at not in captioned)
    return [at for at in captioned if sizes[at] < usual and not spans[at][0].select_one("a[href]")]


def _headings(spans: Spans) -> Iterator[tuple[int, str]]:
    """Yield each row that stands under another heading than the results, with that heading."""
    first = spans[0][0] if spans else None
    heading = _heading_before(first, None) if isinstance(first, Element) else ""
    # Above the first row, only "no results" shows that the rows are something else.
    heading = heading if messages.says_no_results(heading) else ""
    yield from [(0, heading)] * bool(heading)
    for at in range(1, len(spans)):
        row, previous = spans[at][0], spans[at - 1][-1]
        before = next((n for n in row.previous_siblings if isinstance(n, Element)), None)
        if before != previous and isinstance(row, Element):
            is_new_list = row.parent != previous.parent
            heading = _heading_before(row, previous) or ("" if is_new_list else heading)
        if heading:
            yield at, heading


def _heading_before(row: Element, previous: Node | None) -> str:
    """Return the short texts that stand between a row and the record before, one to a line."""
    holders, texts = {previous, *previous.ancestors} if previous else set(), []
    for outer in (row, *islice(row.ancestors, _LEVELS_TO_A_HEADING)):
        if outer in holders:
            break
        for node in outer.previous_siblings:
            if node in holders:
                break
            # A line of links, such as "Related: a, b", is about itself and not the rows below.
            is_plain = isinstance(node, Element) and not node.select_one("a[href]")
            if is_plain and 0 < len(text := text_of(node)) <= _LONGEST_HEADING:
                texts.append(fold(text))
    return "\n".join(reversed(texts))
