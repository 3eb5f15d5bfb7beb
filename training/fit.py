"""Fits the weights, and scores them by cross-validation: python -m training.fit CORPUS

CORPUS has some of the folders `forms`, `lists`, `details`, `wien` and `paging`, and the models that
they teach are fitted. docs/training.md describes them.
"""

import argparse
import json
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from statistics import fmean

from deepwell.forms.features import FORMS
from deepwell.scoring import FIXED
from deepwell.sites.routes.paging.next_features import NEXT_LINKS
from deepwell.wrappers.guessing.region_features import REGIONS
from deepwell.wrappers.learning.candidates import CANDIDATES
from deepwell.wrappers.learning.filter_features import FILTERS, cost_of
from training import choices, ranking
from training.corpus import FOLDS, fold_of, paging_cases, sites
from training.form_choices import form_choices
from training.labelled_forms import LabelledForm, f1_of_conditions, labelled_forms

_HERE = Path(__file__).parent
_WEIGHTS = _HERE.parent / "src" / "deepwell" / "weights"
MODELS = {model.name: model for model in (FILTERS, CANDIDATES, REGIONS, NEXT_LINKS, FORMS)}
PRIORS = {name: json.loads((_HERE / "priors" / f"{name}.json").read_text()) for name in MODELS}
# Regions and links must also pass a fixed threshold, which few labelled pages fall below.
_REGULARISATION = {"filters": 16, "candidates": 8, "regions": 32, "next_links": 16, "forms": 2}


def use(weights):
    """Make this process decide with other weights than the package's."""
    for name, own in weights.items():
        MODELS[name].weights = {**own, FIXED: 1.0}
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


def _tasks(corpus, folders):
    """Return what teaches each model, and how each score is taken, for the folders in use."""
    sources, measures = {}, {}
    if "lists" in folders:
        lists, taught = sites(corpus, "lists"), sites(corpus, *sorted(folders & {"lists", "wien"}))
        sources["filters"] = choices.filter_choices, taught
        sources["candidates"] = choices.candidate_choices, taught
        sources["regions"] = choices.region_choices, lists
        measures["taught"], measures["guessed"] = (_taught, lists, fmean), (_guessed, lists, fmean)
        for name in sorted(folders & {"details", "wien"}):
            measures[name] = _taught, sites(corpus, name), fmean
    if "paging" in folders:
        cases = paging_cases(corpus)
        sources["next_links"] = choices.next_link_choices, cases
        measures["paging"] = _paged, cases, fmean
    if "forms" in folders:
        forms = labelled_forms(corpus / "forms")
        sources["forms"] = form_choices, forms
        measures["forms"] = LabelledForm.counts, forms, f1_of_conditions
    return sources, measures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", metavar="FOLDER", help="use only these folders")
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    options = parser.parse_args()
    folders = {path.name for path in options.corpus.glob("*/")}
    sources, measures = _tasks(options.corpus, folders & set(options.only or folders))
    if not sources:
        parser.error(f"{options.corpus} has no folder `forms`, `lists` or `paging` to fit on.")
    with Pool() as pool:
        examples = {
            name: pool.map(partial(_collect, function), some, 1)
            for name, (function, some) in sources.items()
        }
        *by_fold, final = pool.map(partial(_fitted, examples), [*range(FOLDS), None])

        def scores(weights_by_fold):
            return {
                name: mean(pool.map(partial(_score, function, weights_by_fold), some, 1))
                for name, (function, some, mean) in measures.items()
            }

        _report("priors", scores([PRIORS] * FOLDS))
        _report("cross-validated", scores(by_fold))
    for name, weights in final.items() if options.write else ():
        (_WEIGHTS / f"{name}.json").write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    main()
