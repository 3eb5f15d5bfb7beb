"""Reads what a result page says about the size of its list."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from deepwell.digests import digest
from deepwell.language import counting
from deepwell.language.regex import regex
from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage
from deepwell.sites.evidence.tally import ReportedTotal
from deepwell.sites.routes.reading.bare_counts import NUMBER, bare_count, number_in, wording_of

_APART = "aside li, [class*=facet i] li, [class*=sidebar i] li, body > footer, main ~ footer"
_LONGEST_LINE = 300
# The patterns of these ranks say in so many words that they count results.
_SURE_RANKS = 3
# A total may stand above the list, below it and in its heading.
_MOST_COPIES_OF_A_TOTAL = 3
_YEAR = regex(r"\D*\b((?:19|20)\d\d)\b\D*")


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
    return [line for line in [*lines, *spans] if not _names_a_year_of(records, line)]


def _names_a_year_of(records: Collection[Node], line: str) -> bool:
    """Return whether a line's only number is a year that the records show, as in "2023 notices"."""
    year = _YEAR.fullmatch(line)
    if not year:
        return False
    return any(year[1] in node.text for node in records)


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
    numeric = _without_counts_of_rows([line for line in own if re.search(r"\d", line)])
    pages = next((_number(m) for line in numeric if (m := counting.PAGE_OF.search(line))), None)
    smaller: list[re.Match[str]] = []
    for rank, patterns in enumerate(counting.TOTALS[:1] if spans_only else counting.TOTALS):
        matches = [m for line in numeric for pattern in patterns for m in pattern.finditer(line)]
        found = [match for match in matches if _is_total(match, rank)]
        # A smaller number counts something else, such as a basket, unless nothing is shown.
        if possible := [match for match in found if _number(match) >= shown]:
            return _worded_total(possible, pages, cap_notice)
        if rank < _SURE_RANKS:
            smaller += filter(_number, found)
    stated = ReportedTotal(pages=pages, cap_notice=cap_notice)
    if smaller:
        stated = replace(stated, smaller=_number(smaller[0]), wording=wording_of(smaller[0].string))
    if count := bare_count(numeric, shown):
        stated = replace(stated, hint=count.number, wording=count.wording)
    return stated


def _without_counts_of_rows(lines: list[str]) -> list[str]:
    """Return the lines without those that recur as each row's own count does."""
    wordings = Counter(map(wording_of, lines))
    return [line for line in lines if wordings[wording_of(line)] <= _MOST_COPIES_OF_A_TOTAL]


def _worded_total(
    matches: list[re.Match[str]], pages: int | None, cap_notice: str | None
) -> ReportedTotal:
    """Return the total that these matches give, the first of which is the likeliest."""
    best = matches[0]
    before, after = _context(best)
    # "1000+" is no total, but a list that stops there is capped.
    if after.startswith("+") or re.search(rf"(?:{counting.OVER}) ?$", before):
        return ReportedTotal(pages=pages, cap_notice=cap_notice or best.string)
    totals = tuple(dict.fromkeys(map(_number, matches)))
    rough = bool(re.search(rf"(?:{counting.ROUGHLY}) ?$", before))
    first, last = _numbers(best)[:2] if _is_span(best) else (None, None)
    wording = wording_of(best.string)
    return ReportedTotal(totals, rough, pages, cap_notice, first, last, wording=wording)


def count_wording(stated: ReportedTotal, asked: Sequence[str]) -> str:
    """Return a digest of the words around a page's count, apart from the `asked` ones."""
    wording = stated.wording
    for word in sorted(asked, key=len, reverse=True):
        wording = wording.replace(wording_of(word), "")
    return digest(wording)


def stated_limits(lines: Iterable[str]) -> tuple[int, ...]:
    """Return the numbers in the lines that speak of a cap on results."""
    notices = (line for line in map(_plainly, lines) if counting.CAP_ON_A_FORM.search(line))
    return tuple(_number(match) for line in notices for match in NUMBER.finditer(line))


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
    return list(map(number_in, match.groups()))


def _number(match: re.Match[str]) -> int:
    return number_in(match[match.lastindex or 0])
