"""The scoring mechanism, and the fitting of its weights."""

import json

import pytest

from deepwell.scoring import FIXED, Model
from training import choices, ranking
from training.corpus import LabelledSite
from training.fit import MODELS, PRIORS
from training.form_choices import form_choices
from training.labelled_forms import labelled_forms


def test_a_model_adds_and_explains_its_features():
    model = Model("example", {"a": 2.0, "b": -3.0, "c": 1.0})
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


def test_forms_whose_captions_follow_their_boxes_teach_that(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    markup = "<form action=/find><p>Catalogue</p><input name=a> Author</form>"
    (tmp_path / "1.html").write_text(markup)
    conditions = [{"attribute": ["Author"], "kind": ["text"], "controls": ["a"]}]
    (tmp_path / "truth.json").write_text(json.dumps([{"page": "1.html", "conditions": conditions}]))
    (form,) = labelled_forms(tmp_path)
    assert form.counts()["right"] == 0
    fitted = ranking.fit(PRIORS["forms"], [form_choices(form)] * 20, regularisation=1)
    monkeypatch.setattr(MODELS["forms"], "weights", fitted)
    monkeypatch.setenv("DEEPWELL_BROWSER", str(tmp_path / "none"))
    assert labelled_forms(tmp_path)[0].counts()["right"] == 1
