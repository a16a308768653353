"""Every model and selector recovers a planted rule, and sees no test label."""

import itertools
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmde_core.annotations.formats.elan import write_elan
from lmde_core.annotations.tiers import Annotation
from lmde_core.corpus.folder import open_corpus
from lmde_core.errors import InputError
from lmde_core.models.hmm import HMM
from lmde_core.study.catalogue import MODELS
from lmde_core.study.planning import experiment as plan
from lmde_core.study.predictor import Predictor
from lmde_core.study.recipes import RECIPES, changed
from lmde_core.study.steps.extract import Extract
from tests.core.study.test_study import edit_elan
from tests.support import QUICK, Study, corpus_at, recordings_at, write_files

SETTINGS = """simulated = true
[target]
tier = "listener"
values = ["nod", "hum"]
[speaker]
words = "words"
visual = "face"
prosody = "pitch"
"""
EVERYTHING = {
    "models": list(MODELS),
    "encodings": dict.fromkeys(["prosody", "visual", "lexical"], "binary, step 0.5 1"),
    "training": "sequences",
    "cues": {"phrasing": False},
    "top_k": 2,
    "preselected": 12,
    "individually_kept": 4,
}


def plant(folder, seed=0):
    """A nod comes 1.25 s after a wink, and a hum 1.25 s after low pitch. The rest is noise."""
    random = np.random.default_rng(seed)
    rows = ["session,listener,half"]
    for number in range(6):
        tiers = {name: [] for name in ("listener", "words", "face", "pitch")}
        tiers["words"] = [
            Annotation(start, start + 0.5, random.choice([*"abcd"]))
            for start in np.arange(0, 105, 0.5)
            if random.random() < 0.92
        ]
        cues = random.permutation(["wink", "low pitch", "frown"] * 7)
        for start, cue in zip(np.arange(0, 105, 5) + random.random(21), cues, strict=True):
            tiers["pitch" if cue == "low pitch" else "face"].append(
                Annotation(start + 1, start + 1.2, cue)
            )
            if cue != "frown":
                tiers["listener"].append(
                    Annotation(start + 2.25, start + 2.5, "nod" if cue == "wink" else "hum")
                )
        write_elan(folder / f"s{number}.eaf", tiers)
        rows.append(f"s{number},L{number},{'first' if number < 4 else 'second'}")
    return write_files(folder, {"dataset.toml": SETTINGS, "sessions.csv": "\n".join(rows)})


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return plant(tmp_path_factory.mktemp("planted"))


@pytest.fixture(scope="module")
def study(planted):
    return Study(planted, **EVERYTHING)


FUSING = ["lmde", "mixture", "early-crf", "early-ldcrf", "hmm", "lmde-sparse", "lmde-greedy"]


@pytest.mark.parametrize(
    "model", [*FUSING, "lmde-live", "logistic", "boosted", "joint", "individual"]
)
def test_a_model_of_all_cues_finds_both_rules(study, model):
    assert study.results.models[model].scores.upa > 0.9


@pytest.mark.parametrize("model", ["visual", "visual-sparse", "prosody", "unimodal", "ward"])
def test_a_model_of_one_modality_finds_its_own_rule_only(study, model):
    scores = study.results.models[model].scores
    assert 0.35 < scores.upa < 0.85
    assert scores.upa > 2 * study.results.models["chance"].scores.upa


@pytest.mark.parametrize(
    ("method", "pool", "cues"),
    [
        ("sparse", "visual", {"face: wink"}),
        ("greedy", "visual", {"face: wink"}),
        ("individual", "", {"face: wink", "pitch: low pitch"}),
        ("joint", "", {"face: wink", "pitch: low pitch"}),
    ],
)
def test_each_selector_picks_the_planted_features_first(study, method, pool, cues):
    found = [s for s in study.results.selections if (s.method, s.pool) == (method, pool)]
    assert len(found) == 2
    for selection in found:
        picked = {(p.feature.cue, str(p.feature.encoding)) for p in selection.picks[: len(cues)]}
        assert picked == {(cue, "step 0.5 1") for cue in cues}
        if method == "joint":
            assert [pick.kept for pick in selection.picks] == [True, True, False]


def test_rankings_show_sign_and_stability(study):
    first = study.results.rankings["visual"].top[0]
    assert (first.cue, first.raises, first.fold_ranks) == ("face: wink", True, (1, 1))


def test_no_model_or_selection_depends_on_test_labels(study, planted, tmp_path):
    folder = shutil.copytree(planted, tmp_path / "copy")
    for name in study.results.folds[0].test.sessions:
        edit_elan(
            folder / f"{name}.eaf", listener=[Annotation(t, t + 1, "nod") for t in range(1, 90, 3)]
        )
    other = Study(folder, **EVERYTHING).results
    assert other.folds[0].choices == study.results.folds[0].choices
    assert other.folds[1].choices != study.results.folds[1].choices
    before, after = (
        [s for s in r.selections if s.fold == "Fold 1"] for r in (study.results, other)
    )
    assert before == after


@pytest.mark.parametrize("training", ["frames", "sequences"])
@pytest.mark.parametrize("gestures", ["joint", "separate"])
def test_gestures_are_told_apart_in_scores_and_in_the_model_file(planted, gestures, training):
    settings = EVERYTHING | {"models": ["lmde", "lmde-live", "experts"], "training": training}
    study = Study(planted, **settings, gestures=gestures)
    upa = {name: model.scores.upa for name, model in study.results.models.items()}
    assert min(upa["lmde/nod"], upa["lmde/hum"], upa["visual/nod"]) > 0.9 > 0.5 > upa["visual/hum"]
    recording = recordings_at(planted)["s0"]
    predicted = Predictor(study.collected.get_bundle("model")).predict(recording).gestures
    nods = [a.start for a in recording.tiers["listener"].annotations if a.label == "nod"]
    assert predicted["nod"].frames / 30 == pytest.approx(nods, abs=0.5)


@pytest.mark.parametrize("main", ["experts", "early-crf", "hmm", "joint", "lmde-sparse"])
def test_any_main_model_makes_a_model_file(planted, main):
    study = Study(planted, **EVERYTHING | {"models": [main]})
    assert len(
        Predictor(study.collected.get_bundle("model")).predict(recordings_at(planted)["s0"]).frames
    )


@pytest.mark.parametrize(
    ("settings", "tested"),
    [
        ({"protocol": "leave-one-group-out"}, [1] * 6),
        (
            {"protocol": "balanced", "folds": 3, "validation": "one-fold", "sampling": "chunks"},
            [2] * 3,
        ),
        (
            {
                "protocol": "fixed",
                "test_on": {"Half": "SECOND"},
                "fusion_training": "in-sample",
            },
            [2],
        ),
        ({"protocol": "held-out", "only": {"half": "first"}}, [1]),
    ],
)
def test_protocols(planted, settings, tested):
    results = Study(planted, **EVERYTHING | {"models": ["lmde"]}, **settings).results
    assert [len(fold.test.sessions) for fold in results.folds] == tested
    assert results.models["lmde"].scores.upa > 0.9
    assert sum(s.sessions for s in results.broken_down("lmde", "half").values()) == sum(tested)


def test_a_test_dataset_may_name_its_tiers_otherwise_but_not_repeat_sessions(planted, tmp_path):
    for path in [*plant(tmp_path, 1).glob("*.eaf"), tmp_path / "dataset.toml"]:
        path.write_text(path.read_text().replace('"face"', '"expression"'))
    spec = changed(QUICK, {"protocol": "transfer"})
    made = plan.make_plan(corpus_at(planted), spec, "a", plan.TestData(corpus_at(tmp_path), "b"))
    *_, extract = (p.step for p in made.steps.values() if isinstance(p.step, Extract))
    assert extract.directions[0].sources["face"].name == "expression"
    with open_corpus(planted) as (corpus, _), pytest.raises(InputError, match="both datasets hold"):
        plan.make_plan(corpus, spec, "a", plan.TestData(corpus, "b"))


def test_what_the_data_cannot_support_is_left_out_with_the_reason(planted, tmp_path):
    folder = write_files(
        shutil.copytree(planted, tmp_path / "c"), {"dataset.toml": SETTINGS.partition("visual")[0]}
    )
    left_out = Study(folder, models=["early-crf", "ward", "unimodal"]).results.left_out
    assert "no low-pitch events" in left_out["Ward’s rule"]
    assert "visual cues" in left_out["Without visual cues"]


@pytest.mark.parametrize("name", ["paper", "paper-durations", "toolbox"])
def test_the_papers_recipes_leave_nothing_out_on_simulated_data(small_corpus, name):
    small = {"variances": [1], "fusion_variances": [1], "hidden_states": [2], "folds": 2}
    small |= {"preselected": 6, "individually_kept": 3, "top_k": 2, "ranking_steps": 8}
    results = Study(small_corpus, RECIPES[name].spec, **small).results
    assert results.left_out == {}
    assert len(results.models) == {"paper": 18, "paper-durations": 13, "toolbox": 6}[name]


def test_the_hmms_posterior_is_that_of_the_counted_model():
    random = np.random.default_rng(0)
    y = [np.repeat(random.integers(2, size=300), 3) for _ in range(3)]
    X = [
        (random.random((900, 2)) < np.array([[0.1, 0.6], [0.8, 0.3]])[labels]) * 1.0 for labels in y
    ]
    model = HMM(hidden_states=1, variance=1e6, restarts=1).fit(X, y)
    frames, labels = np.vstack(X), np.concatenate(y)
    rates = np.array([frames[labels == label].mean(axis=0) for label in (0, 1)])
    moves = sum(np.histogram2d(s[:-1], s[1:], 2)[0] for s in y)
    moves /= moves.sum(axis=1, keepdims=True)

    x, expected = X[0][:8], np.zeros((8, 2))
    for path in itertools.product((0, 1), repeat=8):
        emitted = np.where(x, rates[list(path)], 1 - rates[list(path)]).prod(axis=1)
        emitted[0] /= (1 - rates[path[0]]).prod()  # the first frame is given
        expected[range(8), path] += emitted.prod() * moves[path[:-1], path[1:]].prod()
    assert_allclose(model.predict_proba([x])[0], expected / expected[0].sum(), rtol=0, atol=2e-3)


def test_an_own_expert_that_matches_no_cue_is_refused(planted):
    with pytest.raises(InputError, match="No cue matches visual/blink"):
        Study(planted, own_experts={"Eyes": ["visual/blink*"]})
