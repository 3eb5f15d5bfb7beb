"""Linear models over named features. `training/fit.py` fits their weights."""

import json
from collections.abc import Mapping
from functools import cached_property
from importlib.resources import files

Features = dict[str, float]
FIXED = "fixed"
"""A cost that is added as it is. It is for rules of safety, which are never fitted."""


class Model:
    """The weights in one file of the `weights` folder. A lower cost is better.

    Given `weights`, it reads no file.
    """

    def __init__(self, name: str, weights: Mapping[str, float] | None = None) -> None:
        self.name = name
        if weights is not None:
            self.weights = {**weights, FIXED: 1.0}

    @cached_property
    def weights(self) -> dict[str, float]:
        text = (files("deepwell") / "weights" / f"{self.name}.json").read_text(encoding="utf-8")
        return {**json.loads(text), FIXED: 1.0}

    def cost(self, features: Mapping[str, float]) -> float:
        """Return the sum of each feature's value times its weight."""
        weights, total = self.weights, 0.0
        for name, value in features.items():
            total += weights[name] * value
        return total

    def explain(self, features: Mapping[str, float]) -> list[tuple[str, float]]:
        """Return what each feature adds to the cost, the largest amount first."""
        terms = ((name, self.weights[name] * value) for name, value in features.items())
        return sorted((term for term in terms if term[1]), key=lambda term: -abs(term[1]))

    def reasons(self, features: Mapping[str, float]) -> str:
        """Return `explain` as text, such as "class +1.0, levels up +0.3"."""
        terms = self.explain(features)
        return ", ".join(f"{name.replace('_', ' ')} {amount:+.2f}" for name, amount in terms)
