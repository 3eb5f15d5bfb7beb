"""The scoring mechanism, and the fitting of its weights."""

import json

import pytest

from deepwell.scoring import FIXED, Model
from training import choices, ranking
from training.corpus import LabelledSite
from training.fit import MODELS, PRIORS


def test_a_model_adds_and_explains_its_features():
    model = Model("example")
    model.weights = {"a": 2.0, "b": -3.0, "c": 1.0}
    assert model.cost({"a": 1, "b": 2, "c": 0}) == -4
    assert model.explain({"a": 1, "b": 2, "c": 0}) == [("b", -6), ("a", 2)]


@pytest.mark.parametrize("name", MODELS)
def test_each_weight_has_a_prior_and_the_fixed_cost_has_none(name):
    assert MODELS[name].weights.keys() - PRIORS[name].keys() == {FIXED}


def test_fitting_moves_only_the_weights_that_decide_wrongly():
    prior = {"position": 1.0, "caption": 1.5, "unused": 7.0}
    sites = [[ranking.Choice([{"caption": 1}], [{"position": 1}])]] * 8
    fitted = ranking.fit(prior, sites, regularisation=4)
    assert fitted["caption"] < fitted["position"]
    assert fitted["unused"] == 7


def test_a_filter_that_fails_on_a_sites_other_page_is_a_bad_option(tmp_path):
    truth = []
    for number, row in enumerate(["{a}{b}", "<i>New</i>{a}{b}"]):
        records = [{"name": f"Firm {n}{number}", "town": f"Town {n}{number}"} for n in range(4)]
        cells = {"a": "<i class=name>{name}</i>", "b": "<i class=town>{town}</i>"}
        items = "".join(f"<li>{row.format(**cells).format(**one)}</li>" for one in records)
        (tmp_path / f"{number}.html").write_text(f"<ul>{items}</ul>")
        truth.append({"page": f"{number}.html", "records": records})
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    examples = [{"page": "0.html", "records": truth[0]["records"][:2]}]
    (tmp_path / "examples.json").write_text(json.dumps(examples))
    found = choices.filter_choices(LabelledSite(tmp_path))
    assert any("class" in features for choice in found for features in choice.good)
    assert any("position" in features for choice in found for features in choice.bad)
