"""Reads what a result page says about the size of its list."""

import re
from collections.abc import Collection, Iterable

from deepwell.language import counting
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.tally import ReportedTotal

_APART = "aside li, [class*=facet i] li, [class*=sidebar i] li, body > footer, main ~ footer"
_LONGEST_LINE = 300
# The patterns of these ranks say in so many words that they count results.
_SURE_RANKS = 3


def own_lines(view: VisiblePage, records: Collection[Node]) -> list[str]:
    """Return the lines around a page's records, without those of facets and footers."""
    first = next(iter(records), None)
    homes = set(first.ancestors) if first else set()
    apart = {element for element in view.page.document.select(_APART) if element not in homes}
    lines = view.lines({*records, *apart})
    # A span such as "1-10 of 95" is about the list wherever it stands.
    spans = (
        (line for line in view.lines(set(records)) if counting.SPAN_OF.search(line))
        if apart
        else ()
    )
    return [*lines, *spans]


def read_stated(
    lines: Iterable[str], shown: int, boilerplate: Collection[str] = (), *, spans_only: bool = False
) -> ReportedTotal:
    """Return the total in a page's lines.

    `shown` is how many records the page has. `boilerplate` was there before the query.
    """
    own = [
        _plainly(line) for line in lines if len(line) <= _LONGEST_LINE and line not in boilerplate
    ]
    cap_notice = next((line for line in own if counting.CAPPED.search(line)), None)
    numeric = [line for line in own if re.search(r"\d", line)]
    pages = next((_number(m) for line in numeric if (m := counting.PAGE_OF.search(line))), None)
    smaller = None
    for rank, patterns in enumerate(counting.TOTALS[:1] if spans_only else counting.TOTALS):
        matches = [m for line in numeric for pattern in patterns for m in pattern.finditer(line)]
        found = [m for m in matches if _is_total(m, rank)]
        if rank < _SURE_RANKS:
            smaller = smaller or next(filter(None, map(_number, found)), None)
        # A smaller number counts something else, such as a basket, unless nothing is shown.
        if found := [m for m in found if _number(m) >= shown]:
            before, after = _context(found[0])
            open_ended = after.startswith("+") or re.search(rf"(?:{counting.OVER}) ?$", before)
            totals = tuple(dict.fromkeys(map(_number, found)))
            if open_ended:  # "1000+" is no total, but a list that stops there is capped.
                return ReportedTotal((), False, pages, cap_notice or found[0].string)
            rough = bool(re.search(rf"(?:{counting.ROUGHLY}) ?$", before))
            first, last = _numbers(found[0])[:2] if _is_span(found[0]) else (None, None)
            wording = re.sub(r"[\d\W]+|s\b", "", found[0].string)
            return ReportedTotal(totals, rough, pages, cap_notice, first, last, wording=wording)
    return ReportedTotal((), False, pages, cap_notice, hint=_hint(numeric, shown), smaller=smaller)


def stated_limits(lines: Iterable[str]) -> tuple[int, ...]:
    """Return the numbers in the lines that speak of a cap on results."""
    notices = (line for line in map(_plainly, lines) if counting.CAP_ON_A_FORM.search(line))
    return tuple(_number(match) for line in notices for match in counting.NUMBER.finditer(line))


def _hint(lines: list[str], shown: int) -> int | None:
    """Return the page's only unqualified count: "95 firms", "Firms (95)" or "and 80 more"."""
    counts = {
        _number(match) + (shown if pattern is counting.REST else 0)
        for pattern in (counting.COUNT, counting.NAMED_COUNT, counting.REST)
        for line in lines
        if (match := pattern.fullmatch(line)) and not counting.OTHER_THINGS.search(line)
    }
    return counts.pop() if len(counts) == 1 else None


def _plainly(line: str) -> str:
    """Return the line folded, with `1..25` as `1-25` and `(1-25/300)` as `1-25 of 300`."""
    line = re.sub(r"\((\d{1,9}-\d{1,9})/(\d{1,9})\)", r"\1 of \2", line)
    return " ".join(re.sub(r"(?<=\d)\.\.+(?=\d)", "-", line).casefold().split())


def _is_span(match: re.Match[str]) -> bool:
    return match.re.pattern == counting.SPAN_OF.pattern


def _is_total(match: re.Match[str], rank: int) -> bool:
    if _is_span(match):
        first, last, total = _numbers(match)
        paged = re.search(rf"{counting.PAGE}s? $", match.string[: match.start()])
        return first <= max(last, 1) and first <= max(total, 1) and not paged
    before, _ = _context(match)
    limits = counting.NOT_A_TOTAL_BEFORE.search(before) or counting.NOT_A_TOTAL_AFTER.match(
        match.string, match.end()
    )
    return rank == 0 or not limits


def _context(match: re.Match[str]) -> tuple[str, str]:
    start, end = match.span(match.lastindex or 0)
    return match.string[:start], match.string[end:]


def _numbers(match: re.Match[str]) -> list[int]:
    return [int(re.sub(r"\D", "", number)) for number in match.groups()]


def _number(match: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", match[match.lastindex or 0]))
