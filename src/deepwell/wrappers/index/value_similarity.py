"""Similarity of values, by their type, shape and length."""

import re
from collections.abc import Collection, Mapping, Sequence
from statistics import fmean
from typing import Any

from deepwell.language.value_types import value_type, word_shape

_LONGEST = 400
_DOUBTFUL_FIT = -0.5
"""The fit of a value that is missing or oddly shaped, but not of another type."""


class _FieldModel:
    """What a field's examples have in common."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.types = set(map(value_type, texts))
        self.shapes = set(map(word_shape, texts))
        self.shortest, self.longest = min(map(len, texts)), max(map(len, texts))
        self.has_digits = all(re.search(r"\d", text) for text in texts)

    def fit(self, text: str) -> float:
        kind, shape = value_type(text), word_shape(text)
        if kind not in self.types:
            is_near = kind in ("words", "figures") and self.has_digits and "9" in shape
            return 0 if is_near or len(self.types) > 1 else -1
        if kind == "figures" and len(self.shapes) == 1 and shape not in self.shapes:
            return _DOUBTFUL_FIT
        is_sized = self.shortest / 8 <= len(text) <= 4 * self.longest + 20
        return 1 if is_sized or shape in self.shapes - {"a"} else 0


def _first_text(value: Any) -> str:
    value = value[0] if isinstance(value, list) and value else value
    return value[:_LONGEST] if isinstance(value, str) else ""


class ValueModel:
    """Scores how well extracted records fit the values of the examples."""

    def __init__(self, examples: Sequence[Mapping[str, Any]]) -> None:
        names = dict.fromkeys(name for example in examples for name in example)
        texts = {n: [text for one in examples if (text := _first_text(one.get(n)))] for n in names}
        self._fields = {name: _FieldModel(found) for name, found in texts.items() if found}
        self._usual = {name for name, found in texts.items() if len(found) == len(examples)}

    def fit(self, record: Mapping[str, Any], ignored: Collection[str] = ()) -> float:
        """Return how like the examples a record is, from -1 to 1."""
        fits = [
            model.fit(text) if text else _DOUBTFUL_FIT
            for name, model in self._fields.items()
            if name not in ignored and ((text := _first_text(record[name])) or name in self._usual)
        ]
        return fmean(fits or [1])

    def misaligned_fields(self, record: Mapping[str, Any]) -> list[str]:
        """Return the fields that a record lacks, and that have read another's value."""
        texts = {name: _first_text(record[name]) for name in self._fields}
        fits = {name: self._fields[name].fit(text) for name, text in texts.items() if text}
        owned = {texts[name] for name, fit in fits.items() if fit == 1}
        return [name for name, fit in fits.items() if fit == -1 and texts[name] in owned]
