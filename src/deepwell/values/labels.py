"""The count of results that a site shows after a label, as in `Open (1,204)`."""

from deepwell.language.regex import regex

_COUNT = regex(r"(?<=\S)\s*[(\[]\s*\d[\d\s.,'’]*[)\]]$")
_RANGE_OF_ROWS = regex(r"(?s)(?<=\S)\s*\d+ ?[-–] ?\d+ \S+ \d.*")


def without_count(label: str) -> str:
    """Return a label without its count: `Open (1,204)` gives `Open`."""
    return _COUNT.sub("", label) if label.endswith((")", "]")) else label


def has_count(label: str) -> bool:
    return without_count(label) != label


def before_range(heading: str) -> str:
    """Return a heading without the rows in view: `Title 1-20 of 94` gives `Title`."""
    return _RANGE_OF_ROWS.sub("", heading)
