"""What the results page says was done, against what was done."""

import json
import shutil

import pytest

from benchmarks.dyads import write_dyads
from lmde_core.report.comparison import _settings
from lmde_core.report.experiment.methods import methods_paragraph
from lmde_core.report.experiment.page import results_fragment
from lmde_core.report.settings import applied_settings
from lmde_core.study.planning.experiment import make_plan
from lmde_core.study.recipes import RECIPES, changed
from lmde_core.study.results import Results
from tests.support import QUICK, Study, corpus_at, write_files

DYADS = """both_directions = true
counterparts = {"A head" = "B head", "A face" = "B face", "A gaze" = "B gaze"}
target = {tier = "B head"}
speaker = {visual = ["A face", "A gaze"]}
"""


def table(tiers, shift):
    rows = [
        f"{tier},{start},{start + 0.3},x"
        for n, tier in enumerate(tiers)
        for start in (second + shift + 0.7 * n for second in range(1, 30, 5 + n % 3))
    ]
    return "\n".join(["tier,start,end,label", *rows])


@pytest.fixture(scope="module")
def dyads(tmp_path_factory):
    tiers = [f"{person} {part}" for part in ("head", "face", "gaze") for person in "AB"]
    files = {f"d{n}.csv": table(tiers, n / 7) for n in range(4)}
    files |= {"no-gaze.csv": table(tiers[:4], 0.9), "no-head.csv": table(tiers[2:], 0.8)}
    return write_files(tmp_path_factory.mktemp("dyads"), files | {"dataset.toml": DYADS})


@pytest.fixture(scope="module")
def logistic(dyads):
    return Study(dyads, models=["logistic"], protocol="held-out", folds=3).results


def setup_of(folder, spec):
    return [*make_plan(corpus_at(folder), spec, "test").steps.values()][-1].step.setup


def test_a_run_without_lmde_does_not_describe_it(logistic):
    text = methods_paragraph(logistic)
    assert text.count("LMDE") == text.count("LMDE software") == 1
    for absent in ("fusion", "hidden", "CRF", "live", "cross-validated"):
        assert absent not in text
    assert "likelihood of onsets chose the prior’s variance (0.01 or 1)." in text
    assert "The pooled F1 chose each trained model’s threshold." in text
    assert "We fixed the smoothing at 0.3 s." in text


def test_dyads_and_gaps_are_stated(logistic):
    text = methods_paragraph(logistic)
    assert "in 10 sessions" in text
    assert "5 recordings of dyads, all of which were used in both directions" in text
    assert "Both directions of a recording stayed on the same side" in text
    assert "left out for lack of the tier “B head”: no-head, no-head (reversed)." in text
    assert "“A gaze” was missing in no-gaze, no-gaze (reversed)" in text
    assert "were not named" in text


def test_people_on_both_sides_of_a_fixed_split_are_stated(dyads, tmp_path):
    folder = shutil.copytree(dyads, tmp_path / "named")
    rows = "session,listener,group\nd0,Ann,a\nd1,Ann,b\nd2,Bo,c\nd3,Cy,d\nno-gaze,Di,e"
    write_files(folder, {"sessions.csv": rows})
    study = Study(folder, models=["logistic"], protocol="fixed", test_on={"session": "d0"})
    text = methods_paragraph(study.results)
    assert "No named group was in both" in text
    assert "Some speakers or listeners were not named" in text
    assert "The same person could be in both training and test data." in text


def test_copies_are_stated(small_corpus, tmp_path):
    folder = shutil.copytree(small_corpus, tmp_path / "copied")
    for path in small_corpus.glob("story01.*"):
        shutil.copy(path, folder / f"again{path.suffix}")
    results = Study(folder, models=["logistic"], experts=["visual"]).results
    assert "on one side of every split: again = story01." in methods_paragraph(results)


@pytest.mark.parametrize(
    ("training", "title", "choice"),
    [
        ("frames", "Mixture of experts", "likelihood of onsets chose the prior’s variance"),
        ("sequences", "CRF mixture", "F1 chose each trained model’s threshold and the prior’s"),
    ],
)
def test_a_mixture_is_a_crf_only_on_sequences(dyads, training, title, choice):
    results = Study(dyads, models=["mixture"], training=training, protocol="held-out").results
    text = methods_paragraph(results)
    assert results.models["mixture"].title == title
    assert ("CRF" in text, "likelihood" in text) == (training != "frames", training == "frames")
    assert choice in text
    stored = results.model_dump_json().replace("Mixture of experts", "CRF mixture")
    assert Results.model_validate_json(stored).models["mixture"].title == title


def test_ignored_settings_are_not_listed(logistic):
    settings = applied_settings(logistic.setup)
    ignored = {"folds", "chunk_sizes", "restarts", "hidden_states", "top_k", "cues.fillers"}
    assert ignored.isdisjoint(settings)
    assert (settings["test_share"], settings["experts"]) == ("0.25", "Visual")
    assert "Share held out</th><td>0.25<" in results_fragment(logistic)
    assert "Cross-validation folds" not in results_fragment(logistic)

    other = json.loads(logistic.model_dump_json())
    other["setup"]["spec"] |= {"folds": 9, "restarts": 7, "seed": 4}
    [exhibit] = _settings({"one": logistic, "other": Results(**other)}).exhibits
    assert exhibit.content.rows == [["Seed", "0", "4"]]


def test_settings_have_the_values_that_were_used(dyads):
    settings = applied_settings(setup_of(dyads, changed(QUICK, {"folds": 40})))
    assert (settings["protocol"], settings["folds"]) == ("Folds of equally many sessions", "5")


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_setting_that_is_not_listed_changes_no_step(dyads, recipe):
    spec = changed(RECIPES[recipe].spec, {"experts": ["visual"]})
    others = {
        "folds": 2, "test_share": 0.5, "chunk_count": 7, "restarts": 5, "memory": [9],
        "smoothing": [2], "rate_offsets": False, "top_k": 2, "preselected": 3,
        "individually_kept": 2, "hidden_states": [5], "fusion_variances": [7],
        "ranking_steps": 3,
    }  # fmt: skip
    corpus = corpus_at(dyads)

    def steps(spec):
        return [*make_plan(corpus, spec, "test").steps][:-1]

    listed, unchanged = applied_settings(setup_of(dyads, spec)), steps(spec)
    for name, value in others.items():
        assert (name in listed) == (steps(changed(spec, {name: value})) != unchanged), name


def test_a_fusion_that_learned_nothing_is_not_said_to_have(tmp_path):
    results = Study(write_dyads(tmp_path, 4, False, 0, seconds=30), models=["lmde"]).results
    assert [fold.choices["lmde"].variance for fold in results.folds] == [0, 0]
    assert "In 2 of 2 training sets, LMDE instead took the plain sum" in methods_paragraph(results)
