"""Finds where a result page says that it answers another query than the one that was asked."""

import math
from collections.abc import Iterator, Sequence

from deepwell.language import messages
from deepwell.language.matching import match_key
from deepwell.language.regex import regex
from deepwell.sites.evidence.agreement import days_in
from deepwell.sites.terms.expectations import Expectation

_DATE = regex(
    r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{4}"
    r"|\d\d?\.? [^\W\d]{3,}\.? \d{4}|[^\W\d]{3,}\.? \d\d?, \d{4}"
)


def other_words(notices: Sequence[str], words: Sequence[str]) -> Iterator[str]:
    """Yield the notices that quote other words than these, or announce other results."""
    for notice in notices:
        echo = messages.ECHO.search(notice)
        said, asked = match_key(echo[1]) if echo else "", " ".join(words)
        is_cut = said != asked and asked.startswith(said)
        is_other = said and asked and (is_cut or set(said.split()).isdisjoint(words))
        if is_other or messages.SUBSTITUTED.search(notice):
            yield notice


def narrower_dates(notices: Sequence[str], expectations: Sequence[Expectation]) -> Iterator[str]:
    """Yield the notices that give one end of an asked range of dates, and move the other inward."""
    ranges = [each for each in expectations if each.kind == "dates"]
    for notice in notices if ranges else ():
        days = [days_in(text) for text in _DATE.findall(notice)]
        for asked in ranges if len(days) == 2 and all(days) else ():
            if math.isinf(asked.low) or math.isinf(asked.high):
                continue
            starts_later = asked.high in days[1] and min(days[0]) > asked.low
            ends_earlier = asked.low in days[0] and max(days[1]) < asked.high
            if starts_later or ends_earlier:
                yield notice
