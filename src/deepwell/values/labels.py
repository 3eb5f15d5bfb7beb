"""The count of results that a site shows after an option's label, as in `Open (1,204)`."""

from deepwell.language.regex import regex

_COUNT = regex(r"(?<=\S)\s*[(\[]\s*\d[\d\s.,'’]*[)\]]$")


def without_count(label: str) -> str:
    """Return a label without its count: `Open (1,204)` gives `Open`."""
    return _COUNT.sub("", label) if label.endswith((")", "]")) else label


def has_count(label: str) -> bool:
    return without_count(label) != label
