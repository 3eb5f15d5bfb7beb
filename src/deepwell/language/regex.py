"""Regular expressions that compile on first use. A run needs few, and each is slow to compile."""

import re
from typing import Any, AnyStr, cast


class _LazyRegex:
    """Stands in for a compiled pattern, whose methods it takes as they are asked for."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
        return value


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a pattern to call methods on.

    The functions of `re` do not accept it, and it is never a match's `re`: compare `pattern`.
    """
    return cast(re.Pattern[AnyStr], _LazyRegex(pattern, flags))
