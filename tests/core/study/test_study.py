import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from lmde_core.annotations.formats.elan import read_elan, write_elan
from lmde_core.annotations.tiers import Annotation
from lmde_core.demo.files import write_demo
from lmde_core.errors import InputError
from lmde_core.features.experts import EXPERTS
from lmde_core.pipeline.step import parse_step
from lmde_core.study.predictor import Predictor
from lmde_core.study.steps.fit import Fit
from tests.support import QUICK, Study, corpus_at, recordings_at


@pytest.fixture(scope="module")
def study(small_corpus):
    return Study(small_corpus)


@pytest.fixture
def corpus(small_corpus, tmp_path):
    return shutil.copytree(small_corpus, tmp_path / "corpus")


def edit_elan(path, **changes):
    tiers = {name: tier.annotations for name, tier in read_elan(path).tiers.items()}
    tiers |= {name.replace("_", " "): annotations for name, annotations in changes.items()}
    write_elan(path, {name: tier for name, tier in tiers.items() if tier is not None})


def test_baselines_and_experts_stand_beside_lmde_which_finds_the_planted_rule(study):
    scores = {name: model.scores for name, model in study.results.models.items()}
    assert list(scores) == ["lmde", "lmde-live", *EXPERTS, "logistic", "pause-random", "chance"]
    assert scores["lmde"].upa > 2 * scores["chance"].upa
    assert scores["pause-random"].upa > scores["chance"].upa
    assert {s.sessions for s in scores.values()} == {8}
    assert study.results.rankings["visual"].top[0].cue.startswith("speaker gaze")


def test_each_operating_point_lies_on_its_curve(study):
    for model in study.results.models.values():
        point = [model.scores.pooled_recall, model.scores.pooled_precision]
        assert np.abs(np.c_[model.recall, model.precision] - point).max(axis=1).min() < 1e-5


def test_changing_test_labels_changes_no_model_that_is_scored_on_them(study, corpus):
    fold = study.results.folds[0]
    for name in fold.test.sessions:
        edit_elan(
            corpus / f"{name}.eaf",
            listener_head=[Annotation(t, t + 1, "nod") for t in range(1, 30, 3)],
        )
    changed = Study(corpus)
    assert changed.results.folds[0].test != fold.test
    assert changed.results.folds[0].choices == fold.choices

    def models(of, split):
        split = of.outputs[-1][0].folds[split]
        return [
            out.get_bundle("model")
            for step, out in of.outputs
            if isinstance(step, Fit) and step.fold == split
        ]

    assert len(models(study, 0)) == len(EXPERTS) + 1 + 3 + 1 + 1  # offline, live, logistic
    for before, after in zip(models(study, 0), models(changed, 0), strict=True):
        assert before.facts == after.facts
        for name, array in before.arrays.items():
            assert_array_equal(array, after.arrays[name])
    # The other fold trains on those sessions, so the comparison is able to notice.
    assert not np.array_equal(
        models(study, 1)[0].arrays["weights"], models(changed, 1)[0].arrays["weights"]
    )


def test_vocabulary_comes_from_training_sessions_only(small_corpus):
    study = Study(
        small_corpus, experts=["lexical"], models=["lmde"], least_count=1, cues={"phrasing": False}
    )
    words = [
        {a.label.lower() for a in recording.tiers["speaker words"].annotations}
        for recording in recordings_at(small_corpus).values()
    ]
    lexical = [
        (s, out)
        for s, out in study.outputs
        if isinstance(s, Fit)
        and not s.labelling.live
        and [d.name for d in getattr(s.source, "designs", [])] == ["lexical"]
    ]
    assert len(lexical) == 3
    for step, output in lexical:
        assert set(output.facts["model"]["space"]["blocks"][0]["cues"]) - {
            "filled pause"
        } == set().union(*(words[i] for i in step.fold.train))


def test_steps_survive_json_and_come_after_their_needs(study):
    seen = set()
    for key, planned in study.plan.steps.items():
        assert parse_step(planned.step.as_text()).key == key
        assert seen >= set(planned.needs)
        seen.add(key)


def test_missing_and_empty_tiers_differ(corpus):
    edit_elan(corpus / "story01.eaf", listener_head=None)
    edit_elan(corpus / "story02.eaf", listener_head=[])
    (corpus / "story03.TextGrid").unlink()
    results = Study(corpus).results
    scores = results.models["lmde"].scores
    assert (scores.sessions, scores.sessions_without_backchannels) == (7, 1)
    assert results.models["lmde"].listeners["L02"].upa is None
    assert results.models["lexical"].listeners["L03"].predictions == 0
    assert "story01" in results.setup.notes[0]
    assert "“speaker words” counts as missing in story03" in results.setup.notes[1]


def test_a_target_that_never_occurs_is_explained(corpus):
    settings = corpus / "dataset.toml"
    settings.write_text(settings.read_text().replace('["nod"]', '["shake"]'))
    with pytest.raises(InputError, match="nothing is labelled “shake”"):
        Study(corpus)
    settings.write_text(
        settings.read_text().replace('["shake"]', '["nod"]\nnot_during = "listener head"')
    )
    with pytest.raises(InputError, match="nothing to learn"):
        Study(corpus)


def test_too_few_sessions_are_explained(tmp_path):
    write_demo(tmp_path, sessions=2, seconds=10)
    with pytest.raises(InputError, match="only 2 sessions"):
        Study(tmp_path)


def test_the_smallest_corpus_runs(tmp_path):
    write_demo(tmp_path, sessions=3, seconds=15)
    assert len(Study(tmp_path, QUICK.model_copy(update={"folds": 6})).results.folds) == 3


def test_the_model_file_predicts_and_a_damaged_one_is_refused(study, small_corpus, tmp_path):
    model, path = study.collected.get_bundle("model"), tmp_path / "model.lmde"
    model.save(path)
    recording = recordings_at(small_corpus)["story01"]
    onsets = np.array([nod.start for nod in recording.tiers.pop("listener head").annotations])
    probabilities = Predictor.load(path).predict(recording).probabilities
    assert probabilities[(onsets * 30).astype(int)].mean() > 2 * probabilities.mean()

    model.arrays["0/weights"] = model.arrays["0/weights"][:, :3]
    model.save(tmp_path / "misshapen.lmde")
    (tmp_path / "cut.lmde").write_bytes(path.read_bytes()[:-100])
    for name in ("misshapen.lmde", "cut.lmde"):
        with pytest.raises(InputError, match="damaged"):
            Predictor.load(tmp_path / name)


def test_the_demo_has_the_papers_shape(tmp_path):
    write_demo(tmp_path)
    corpus, tiers = corpus_at(tmp_path), [r.tiers for r in recordings_at(tmp_path).values()]
    assert corpus.settings.simulated
    assert len(corpus.sessions) == 45
    assert np.mean([session.duration for session in corpus.sessions]) == pytest.approx(120, abs=8)
    assert corpus.tier_named("listener head").count == pytest.approx(670, abs=30)
    cues = {(name, a.label) for t in tiers for name in t for a in t[name].annotations}
    assert len(cues) == pytest.approx(1600, abs=80)
    assert ("speaker pitch", "low pitch") in cues


def test_own_experts_take_their_cues_from_the_built_in_ones(small_corpus):
    own = {"Eyes": ("visual/*gaze*",), "Timing": ("prosody/pause", "visual/speaker head*")}
    spec = QUICK.model_copy(update={"own_experts": own, "experts": ("visual",)})
    rankings = Study(small_corpus, spec).results.rankings
    cues = {name: {f.cue.partition(":")[0] for f in r.top} for name, r in rankings.items()}
    assert cues == {
        "visual": {"speaker face"},
        "Eyes": {"speaker gaze"},
        "Timing": {"pause", "speaker head"},
    }


def test_a_scope_limits_training_and_scoring(corpus):
    for path in corpus.glob("*.eaf"):
        edit_elan(
            path,
            task=[
                Annotation(5, 15, "story"),
                Annotation(15, 20, "chat"),
                Annotation(20, 36, "Story"),
            ],
        )
    with (corpus / "dataset.toml").open("a") as settings:
        settings.write('[scope]\ntier = "task"\nvalues = ["story"]')
    before = Study(corpus).results
    assert before.models["lmde"].scores.backchannels == sum(
        5 <= nod.start < 15 or 20 <= nod.start < 36
        for recording in recordings_at(corpus).values()
        for nod in recording.tiers["listener head"].annotations
    )
    nods = read_elan(corpus / "story01.eaf").tiers["listener head"].annotations
    edit_elan(corpus / "story01.eaf", listener_head=sorted([*nods, Annotation(17, 17.01, "nod")]))
    assert Study(corpus).results.models == before.models


def test_without_a_parser_the_other_experts_run_and_the_results_say_how_to_get_one(corpus):
    settings = corpus / "dataset.toml"
    settings.write_text(settings.read_text().replace('"en"', '"xx"').partition("pos =")[0])
    results = Study(corpus).results
    assert list(results.rankings) == ["prosody", "visual", "lexical"]
    assert "spacy download xx_core_news_sm" in results.setup.notes[0]
