"""What a result page says about the size of its list."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from deepwell.pages.tree import Node
from deepwell.pages.visible import VisiblePage

_N = r"(?<![\d.,/:$€£#])(\d{1,3}(?:[,.'’ ]\d{3})+|\d{1,9})(?![\d%]|[.,:/]\d)"
_OF = r"(?:out of|of a total of|of|von|sur|de|di|su|van|av|af|z|ze|из|з|din|/)"
_ROUGHLY = (
    r"about|around|approx\w*\.?|roughly|~|etwa|ungefähr|ca\.|environ|aproximadamente|circa"
    r"|примерно|около|约"
)
_OVER = r"more than|over|at least|mehr als|über|plus de|más de|mais de|более"
_HEDGE = rf"(?:(?:total|insgesamt|exactly|genau|{_ROUGHLY}|{_OVER}) ?)?"
_RESULTS = (
    r"(?:results?|records?|rows?|match(?:es)?|hits?|entries|entry|treffer|ergebnis(?:se)?|einträge"
    r"|datensätze|résultats?|réponses?|notices?|resultados?|registros?|risultat[io]|resulta(?:ten|at|ter)"
    r"|träffar|treff|tulosta|wynik\w*|výsledk\w*|találat|sonuç|результат\w*|запис\w+)\b"
)
_FOUND = (
    r"(?:found|returned|matched|gefunden|trouvée?s?|encontrad[oa]s?|trovat[ie]|gevonden"
    r"|znaleziono|найден\w*|bulundu)"
)
_PAGE = r"(?:page|seite|página|pagina|sida|side|strona|strana|стр\w*\.?)"

_PAGE_OF = re.compile(rf"{_PAGE}:? ?\d* ?{_OF} ?{_N}")
_SPAN_OF = re.compile(
    rf"{_N} ?(?:[-–—]|\.\.\.?|to|through|thru|bis|à|al?|tot|до"
    rf"|по) ?{_N}(?: [^\W\d]+)?\)? ?{_OF} ?{_HEDGE}{_N}"
)
# From the surest to the least sure. The last number of a match is the total.
_TOTALS = (
    (
        _SPAN_OF,
        re.compile(
            rf"(?:showing|displaying|viewing|first)[^\d"
            rf"|]{{0,12}}{_N}(?: [^\W\d]+)? {_OF} {_HEDGE}{_N}"
        ),
    ),
    (re.compile(rf"{_N}(?= (?:out )?of [\d,]+ (?:[^\W\d]+ ){{1,2}}match(?:ed)?\b)"),),
    (
        re.compile(rf"{_N}\+? (?:(?!per\b)[^\W\d]+ )?{_RESULTS}"),
        re.compile(rf"{_FOUND}:? (?:a total of )?{_HEDGE}{_N}"),
        re.compile(rf"{_N}\+? (?:[^\W\d][\w()]* ){{1,3}}(?:{_FOUND}|match\w*)"),
        re.compile(rf"{_RESULTS}(?: {_FOUND})?(?: ?: ?| \(){_N}(?! ?[-–])"),
        re.compile(
            rf"(?:共|全|총) ?{_N} ?[条件个筆項건]|{_N} ?(?:件中|条结果|个结果|件の|件見つ|건)"
        ),
    ),
    (
        re.compile(rf"(?:total|insgesamt|всего)(?: [^\W\d]+)?(?::| of)? {_N}(?! pages)"),
        re.compile(rf"^{_N} (?:items|products|documents|titles|books|listings)$"),
    ),
)
# A count of what is shown or allowed, not of what was found.
_NOT_A_TOTAL_BEFORE = re.compile(
    r"(?:show|display|view|first|top|only|last|next|previous|max\w*\.?|maximum of|up to"
    r"|limit\w*( to| of| at)?|capped at"
    r"|ersten|[\d] ?[-–]|\d to|searche[ds]|searching|scanned|among|across"
    r"|(?:database|register|registry|index|catalog\w*|collection|archive) (?:holds|contains|has)"
    r")(?: the| all| over)? ?$"
)
_NOT_A_TOTAL_AFTER = re.compile(
    r" ?(?:per |/ ?page|a page|at a time|pro |par |por |selected|shown|on this page)"
)
_CAPPED = re.compile(
    r"(?:only|just) the (?:first|top)|(?:first|top) [\d,. ]+ (?:\w+ ){0,2}(?:are|is|will be|only"
    r"|shown|displayed)"
    r"|(?:showing|displaying) (?:only )?(?:the )?(?:first|top) \d"
    r"|(?:limited|capped|truncated|restricted) (?:to|at) (?:the first )?\d"
    r"|results? (?:\w+ ){0,3}truncated|too many (?:results|records|matches|hits|rows)"
    r"|(?:matche[sd]|found|returned) too many"
    r"|(?:more|further) (?:results|records|matches) (?:are )?(?:available|exist|were found)"
    r"|(?:narrow|refine|sign in|log in|subscribe)\b.{0,30} to (?:see|view) (?:more|all|the rest)"
    r"(?: \d+)?(?: results| records| matches|\W*$)"
    r"|(?:showing|displaying) (?:only )?(?:the )?\d+ (?:most|best|newest|latest)"
    r"|(?:maximum|limit) (?:number )?of [\d,. ]*(?:results|records|rows|matches|hits)"
    r"|nur die ersten|zu viele (?:treffer|ergebnisse)|trop de résultats|seuls les \d+ premiers"
    r"|demasiados resultados|s[oó]lo (?:se muestran )?los primeros|только первые"
)
_COUNT = re.compile(rf"(?!(?:19|20)\d\d ){_N} [^\W\d]+s")
_NAMED_COUNT = re.compile(rf"[^\W\d]+s \((?!(?:19|20)\d\d\)){_N}\)")
_REST = re.compile(rf"\W*and {_N} more(?: [^\W\d]+)?\W*")
_OTHER_THINGS = re.compile(
    r"\b(?:sec|min|hour|day|week|month|year|star|mile|comment|review|view|page|point|vote|like"
    r"|follower|filter|tag|notification|message)"
)
_APART = "aside li, [class*=facet i] li, [class*=sidebar i] li, body > footer, main ~ footer"
_LONGEST_LINE = 300


@dataclass(frozen=True)
class ReportedTotal:
    totals: tuple[int, ...] = ()
    """The numbers that could be the total, the likeliest first."""
    rough: bool = False
    """Whether the site says "about"."""
    pages: int | None = None
    cap_notice: str | None = None
    first: int | None = None
    last: int | None = None
    """The numbers of the page's first and last record, as in "21-40 of 95"."""
    hint: int | None = None
    """A bare count such as "95 firms", which may be of something else."""

    @property
    def total(self) -> int | None:
        return self.totals[0] if self.totals else None


def own_lines(view: VisiblePage, records: Collection[Node]) -> list[str]:
    """What a page says around its records. A facet's or a footer's count is not theirs."""
    first = next(iter(records), None)
    homes = set(first.ancestors) if first else set()
    apart = {element for element in view.page.document.select(_APART) if element not in homes}
    lines = view.lines({*records, *apart})
    # A span such as "1-10 of 95" is about the list wherever it stands.
    spans = (line for line in view.lines(set(records)) if _SPAN_OF.search(line)) if apart else ()
    return [*lines, *spans]


def read_stated(
    lines: Iterable[str], shown: int, furniture: Collection[str] = (), *, spans_only: bool = False
) -> ReportedTotal:
    """`shown` is how many records the page has. `furniture` was there before the query."""
    own = [_plainly(line) for line in lines if len(line) <= _LONGEST_LINE and line not in furniture]
    cap_notice = next((line for line in own if _CAPPED.search(line)), None)
    numeric = [line for line in own if re.search(r"\d", line)]
    pages = next((_number(m) for line in numeric if (m := _PAGE_OF.search(line))), None)
    for rank, patterns in enumerate(_TOTALS[:1] if spans_only else _TOTALS):
        matches = [m for line in numeric for pattern in patterns for m in pattern.finditer(line)]
        found = [m for m in matches if _is_total(m, rank)]
        # A smaller number counts something else, such as a basket, unless nothing is shown.
        if found := [m for m in found if _number(m) >= shown]:
            before, after = _context(found[0])
            open_ended = after.startswith("+") or re.search(rf"(?:{_OVER}) ?$", before)
            totals = tuple(dict.fromkeys(map(_number, found)))
            if open_ended:  # "1000+" is no total, but a list that stops there is capped.
                return ReportedTotal((), False, pages, cap_notice or found[0].string)
            rough = bool(re.search(rf"(?:{_ROUGHLY}) ?$", before))
            span = _numbers(found[0])[:2] if found[0].re is _SPAN_OF else (None, None)
            return ReportedTotal(totals, rough, pages, cap_notice, *span)
    return ReportedTotal((), False, pages, cap_notice, hint=_hint(numeric, shown))


def _hint(lines: list[str], shown: int) -> int | None:
    """The page's only bare count: "95 firms", "Firms (95)", or "and 80 more" after 15."""
    counts = {
        _number(match) + (shown if pattern is _REST else 0)
        for pattern in (_COUNT, _NAMED_COUNT, _REST)
        for line in lines
        if (match := pattern.fullmatch(line)) and not _OTHER_THINGS.search(line)
    }
    return counts.pop() if len(counts) == 1 else None


def _plainly(line: str) -> str:
    """`1..25` as `1-25`, and `(1-25/300)` as `1-25 of 300`."""
    line = re.sub(r"\((\d{1,9}-\d{1,9})/(\d{1,9})\)", r"\1 of \2", line)
    return " ".join(re.sub(r"(?<=\d)\.\.+(?=\d)", "-", line).casefold().split())


def _is_total(match: re.Match[str], rank: int) -> bool:
    if match.re is _SPAN_OF:
        first, last, total = _numbers(match)
        paged = re.search(rf"{_PAGE}s? $", match.string[: match.start()])
        return first <= max(last, 1) and first <= max(total, 1) and not paged
    before, _ = _context(match)
    limits = _NOT_A_TOTAL_BEFORE.search(before) or _NOT_A_TOTAL_AFTER.match(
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
