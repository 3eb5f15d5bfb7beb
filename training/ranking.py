"""Fits a linear model to choices: a good option should cost less than the bad ones."""

from collections import Counter
from math import exp
from typing import NamedTuple

from deepwell.scoring import FIXED

_STEPS = 60
# A cost that is lower by this much makes an option e times as likely.
_TEMPERATURE = 0.5


class Choice(NamedTuple):
    """The features of the options of one decision."""

    good: list[dict]
    bad: list[dict]


def _cost(weights, features):
    return sum(weights[name] * value for name, value in features.items())


def _expected_features(weights, options):
    """Return the mean features of the options, each weighted by its softmax probability."""
    costs = [_cost(weights, features) for features in options]
    odds = [exp((min(costs) - cost) / _TEMPERATURE) for cost in costs]
    mean = Counter()
    for features, share in zip(options, odds, strict=True):
        for name, value in features.items():
            mean[name] += value * share / sum(odds)
    return mean, min(costs)


def fit(prior, sites, regularisation):
    """Return the weights that make a good option likeliest, less the squared distance from `prior`.

    `sites` has a list of choices for each site. Each site counts the same, whatever its size.
    The loss of a choice is the probability of a bad option. It is at most 1, so that a wrong
    label cannot pull a weight far. `regularisation` says how strongly a weight is held.
    """
    weights = {**prior, FIXED: 1.0}
    for step in range(1, _STEPS + 1):
        gradient = Counter({name: regularisation * (weights[name] - prior[name]) for name in prior})
        for choices in sites:
            for choice in choices:
                good, good_cost = _expected_features(weights, choice.good)
                bad, bad_cost = _expected_features(weights, choice.bad)
                odds = exp(-abs(good_cost - bad_cost) / _TEMPERATURE)
                slope = odds / (1 + odds) ** 2 / _TEMPERATURE / len(choices)
                for name in good.keys() | bad.keys():
                    gradient[name] += slope * (good[name] - bad[name])
        for name in prior:
            weights[name] -= gradient[name] / (regularisation * (step + 2))
    return {name: round(weights[name], 2) for name in prior}
