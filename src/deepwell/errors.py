"""The exception hierarchy. Every message names the cause and the next step."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property
from typing import Any

from deepwell.credentials import without_tokens

_MAX_CHOICES_SHOWN = 30


class DeepwellError(Exception):
    """The base of every error that deepwell raises on purpose."""

    def __str__(self) -> str:
        """Return the message. It may reach a log or a server's caller, so it has no tokens."""
        return without_tokens(super().__str__())


class UsageError(DeepwellError):
    """The request itself is wrong: an unknown key, option or format."""


class FileError(DeepwellError):
    """A file cannot be read or written, or does not hold what it should."""


class LimitError(DeepwellError):
    """The input is past a limit that docs/limits.md states."""


class FetchError(DeepwellError):
    """A page could not be fetched."""


class FetchTimeoutError(FetchError):
    """The site took too long."""


class BusyError(DeepwellError):
    """The limit on concurrent queries is reached. The request can be retried soon."""


class NotHtmlError(FetchError):
    """The address gave a download, not a web page."""


class DisallowedError(FetchError):
    """The request was not sent: robots.txt forbids the address, or it is a private one."""


class BrowserError(DeepwellError):
    """No browser is installed, or it failed."""


class GrammarError(DeepwellError):
    """A 2P grammar is faulty."""


class LearningError(DeepwellError):
    """The examples do not lead to a wrapper."""


class SiteError(DeepwellError):
    """The site answered, but not with a search form or with results."""


class QueryRejectedError(SiteError):
    """The site rejected this query, though it may accept others."""


class IncompleteError(DeepwellError):
    """A query gave records, but not all of them, or ones that look wrong."""

    def __init__(self, problems: Sequence[str], records: Iterable[dict[str, Any]] = ()) -> None:
        super().__init__(" ".join(problems))
        self.problems = without_tokens(list(problems))
        self._records = records

    @cached_property
    def records(self) -> list[dict[str, Any]]:
        """Return the records that were read."""
        return list(self._records)


def missing_extra(feature: str, extra: str) -> DeepwellError:
    return DeepwellError(
        f"{feature} needs an extra. In deepwell's folder, run: pip install '.[{extra}]'"
    )


def suggest(word: str, valid: Iterable[str], noun: str) -> str:
    """Return the end of an "unknown X" message: the nearest valid word, then all of them."""
    choices = list(dict.fromkeys(valid))
    folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), folded, n=1, cutoff=0.5)
    hint = f"Did you mean '{folded[nearest[0]]}'? " if nearest else ""
    shown = ", ".join(choices[:_MAX_CHOICES_SHOWN]) or "none"
    hidden = len(choices) - _MAX_CHOICES_SHOWN
    return f"{hint}Valid {noun}: {shown}" + (f" and {hidden} more." if hidden > 0 else ".")
