"""Fits the weights, and scores them by cross-validation: python -m training.fit CORPUS

CORPUS has the folders `lists`, `details`, `wien` and `paging`. docs/training.md describes them.
"""

import argparse
import json
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean

from deepwell.scoring import FIXED
from deepwell.sites.paging.next_features import NEXT_LINKS
from deepwell.wrappers.guessing.region_features import REGIONS
from deepwell.wrappers.learning.candidates import CANDIDATES
from deepwell.wrappers.learning.filter_features import FILTERS, cost_of
from training import choices, ranking
from training.corpus import FOLDS, fold_of, paging_cases, sites

_HERE = Path(__file__).parent
_WEIGHTS = _HERE.parent / "src" / "deepwell" / "weights"
MODELS = {model.name: model for model in (FILTERS, CANDIDATES, REGIONS, NEXT_LINKS)}
PRIORS = {name: json.loads((_HERE / "priors" / f"{name}.json").read_text()) for name in MODELS}
# Regions and links must also pass a fixed threshold, which few labelled pages fall below.
_REGULARISATION = {"filters": 16, "candidates": 8, "regions": 32, "next_links": 16}


def use(weights):
    """Make this process decide with other weights than the package's."""
    for name, model in MODELS.items():
        model.weights = {**weights[name], FIXED: 1.0}
    cost_of.cache_clear()


def _collect(function, site):
    use(PRIORS)
    return site.name, function(site)


def _taught(site):
    return site.score(site.learned())


def _guessed(site):
    return site.score_guess()


def _paged(case):
    return case.is_right()


def _score(function, by_fold, site):
    use(by_fold[fold_of(site.name)])
    return function(site)


def _fitted(examples, held_out=None):
    """Return each model's weights, fitted on the sites outside a fold."""
    return {
        name: ranking.fit(
            PRIORS[name],
            [c for site, c in found if c and fold_of(site) != held_out],
            _REGULARISATION[name],
        )
        for name, found in examples.items()
    }


def _report(title, scores):
    print(f"{title}:", "; ".join(f"{name} {score:.4f}" for name, score in scores.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()
    lists, paging = sites(options.corpus, "lists"), paging_cases(options.corpus)
    taught = sites(options.corpus, "lists", "wien")
    sources = {
        "filters": (choices.filter_choices, taught),
        "candidates": (choices.candidate_choices, taught),
        "regions": (choices.region_choices, lists),
        "next_links": (choices.next_link_choices, paging),
    }
    measures = {
        "taught": (_taught, lists),
        "guessed": (_guessed, lists),
        "details": (_taught, sites(options.corpus, "details")),
        "wien": (_taught, sites(options.corpus, "wien")),
        "paging": (_paged, paging),
    }
    with Pool() as pool:
        examples = {
            name: pool.map(partial(_collect, function), some, 1)
            for name, (function, some) in sources.items()
        }
        *by_fold, final = pool.map(partial(_fitted, examples), [*range(FOLDS), None])

        def scores(weights_by_fold):
            return {
                name: fmean(pool.map(partial(_score, function, weights_by_fold), some, 1))
                for name, (function, some) in measures.items()
            }

        _report("priors", scores([PRIORS] * FOLDS))
        _report("cross-validated", scores(by_fold))
    for name, weights in final.items() if options.write else ():
        (_WEIGHTS / f"{name}.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
