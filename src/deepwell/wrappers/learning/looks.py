"""How alike values are, judged by their text."""

import re
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

from deepwell.wrappers.reading import shape_of

_LONGEST = 400
_MAIL = re.compile(r"[^\s@]+@[^\s@.]+\.\S+")


def look_of(text: str) -> str:
    """A shape in which any run of words is one."""
    return re.sub(r"a(?:[ '.-]+a)+", "a", shape_of(text))


def make_of(text: str) -> str:
    if "://" in text or text.startswith("/"):
        return "address"
    digits, letters = sum(map(str.isdigit, text)), sum(map(str.isalpha, text))
    if not digits + letters:
        return "signs"
    return "mail" if _MAIL.fullmatch(text) else "figures" if 3 * digits >= letters else "words"


class _Column:
    """What a field's examples have in common."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.makes = set(map(make_of, texts))
        self.looks = set(map(look_of, texts))
        self.shortest, self.longest = min(map(len, texts)), max(map(len, texts))
        self.has_digits = all(re.search(r"\d", text) for text in texts)

    def fit(self, text: str) -> float:
        make, look = make_of(text), look_of(text)
        if make not in self.makes:
            is_near = make in ("words", "figures") and self.has_digits and "9" in look
            return 0 if is_near or len(self.makes) > 1 else -1
        if make == "figures" and len(self.looks) == 1 and look not in self.looks:
            return -0.5
        is_sized = self.shortest / 8 <= len(text) <= 4 * self.longest + 20
        return 1 if is_sized or look in self.looks - {"a"} else 0


def _first_text(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    return value[:_LONGEST] if isinstance(value, str) else ""


class Judge:
    def __init__(self, examples: Sequence[Mapping[str, Any]]) -> None:
        names = dict.fromkeys(name for example in examples for name in example)
        texts = {n: [text for one in examples if (text := _first_text(one.get(n)))] for n in names}
        self._columns = {name: _Column(found) for name, found in texts.items() if found}
        self._usual = {name for name, found in texts.items() if len(found) == len(examples)}

    def fit(self, record: Mapping[str, Any], ignored: Collection[str] = ()) -> float:
        """How like the examples a record is, from -1 to 1."""
        fits = [
            column.fit(text) if text else -0.5
            for name, column in self._columns.items()
            if name not in ignored and ((text := _first_text(record[name])) or name in self._usual)
        ]
        return fmean(fits or [1])

    def borrowed(self, record: Mapping[str, Any]) -> list[str]:
        """The fields that are missing from a record, and have read another's value instead."""
        texts = {name: _first_text(record[name]) for name in self._columns}
        fits = {name: self._columns[name].fit(text) for name, text in texts.items() if text}
        owned = {texts[name] for name, fit in fits.items() if fit == 1}
        return [name for name, fit in fits.items() if fit == -1 and texts[name] in owned]
