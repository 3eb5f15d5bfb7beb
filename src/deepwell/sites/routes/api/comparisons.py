"""Finds the values that a page's scripts compare members with, as in `row.status == "barred"`.

No made-up value would hit on one. They are only candidates: what the page then draws decides.
"""

from deepwell.language.regex import regex

_LITERAL = r"""(?:["'](?P<text>[\w -]{1,30})["']|\b(?P<number>[0-9]{1,4})\b)"""
_SIGN = r"\s?[=!]==?\s?"
_COMPARISONS = (
    regex(rf"\.(?P<name>\w+){_SIGN}{_LITERAL}"),
    regex(rf"{_LITERAL}{_SIGN}[\w$.?]{{1,40}}\.(?P<name>\w+)"),
)


def compared_values(code: str) -> dict[str, list[str | int]]:
    """Return the texts and the numbers that some code compares a member with, by its name."""
    found: dict[str, list[str | int]] = {}
    for match in (match for pattern in _COMPARISONS for match in pattern.finditer(code)):
        value = match["text"] or int(match["number"])
        known = found.setdefault(match["name"], [])
        if value and value not in known:
            known.append(value)
    return found
