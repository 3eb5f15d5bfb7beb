"""Names that URLs and MCP clients accept."""

import re
import unicodedata
from collections.abc import Iterable

from deepwell.digests import digest

_MAX_LENGTH = 64
_DIGEST_LENGTH = 8
_OTHER_SIGNS = re.compile(r"[^A-Za-z0-9_-]+")


def portable_names(names: Iterable[str]) -> dict[str, str]:
    """Return for each name a distinct one of up to 64 ASCII letters, digits, `_` and `-`.

    A name that is one already stays. Another loses its accents, and ends in a digest if it is
    too long, would lose letters or would be taken.
    """
    portable = {name: _unaccented(name) for name in names}
    taken = {name for name in portable if _is_portable(name)}
    for name, unaccented in portable.items():
        if _is_portable(name):
            continue
        new = stem = _OTHER_SIGNS.sub("_", unaccented)
        loses_letters = any(sign.isalnum() and not sign.isascii() for sign in unaccented)
        while not _is_portable(new) or new in taken or (loses_letters and new == stem):
            start = stem.strip("_")[: _MAX_LENGTH - _DIGEST_LENGTH - 1] or "name"
            new = f"{start}_{digest((name, new))[:_DIGEST_LENGTH]}"
        portable[name] = new
        taken.add(new)
    return portable


def _is_portable(name: str) -> bool:
    return 0 < len(name) <= _MAX_LENGTH and not _OTHER_SIGNS.search(name)


def _unaccented(name: str) -> str:
    decomposed = unicodedata.normalize("NFKD", name)
    return "".join(sign for sign in decomposed if not unicodedata.combining(sign))
