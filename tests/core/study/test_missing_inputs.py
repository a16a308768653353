"""A session that lacks an input is predicted as well as if the mapping had no such input."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from lmde_core import Listener
from lmde_core.annotations.tiers import Series
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import match
from lmde_core.evaluation.scores import f_score
from lmde_core.live.listener import predict_live
from lmde_core.study.predictor import Predictor
from tests.sounds import RATE, voiced
from tests.support import ROOT, Study, recordings_at, write_files

MODELS = {"models": ["lmde", "lmde-live"], "experts": ["prosody", "visual", "lexical"]}
MODELS |= {"hidden_states": [1], "ranking_steps": 2, "variances": [1]}
PARTS = {"words": 'words = "words"', "lean": 'thresholds = [{track = "lean", above = 0.5}]'}
SECONDS = 90


def write_corpus(folder, lacking=(), mapped=("words", "gaze", "lean")):
    """Gaze tells of every nod. So do leaning and the word "so", which also come without one."""
    files = {"sessions.csv": "session,duration\n" + "".join(f"s{n},{SECONDS}\n" for n in range(6))}
    for number in range(6):
        random = np.random.default_rng(number)
        slots = random.permutation(np.arange(2, SECONDS - 2, 2.5))
        slots += random.uniform(0, 0.5, len(slots))
        nods, times = slots[:12], np.arange(0, SECONDS, 0.1)
        words = [(t, "so") for t in slots[:20]] + [(t, "and") for t in slots[20:]]
        leans = np.r_[nods, slots[20:28]]
        leaning = (np.abs(times[:, None] - leans + 0.1) < 0.2).any(axis=1)
        tables = {
            "head": ["start,end,head", *(f"{t},{t + 0.3},nod" for t in nods)],
            "gaze": ["start,end,gaze", *(f"{t - 0.3},{t + 0.1},listener" for t in nods)],
            "words": ["start,end,words", *(f"{t - 0.6},{t - 0.3},{word}" for t, word in words)],
            "lean": [
                "time,lean",
                *(f"{t:.1f},{v + 0.01}" for t, v in zip(times, leaning, strict=True)),
            ],
        }
        for tier, rows in tables.items():
            if (number, tier) not in lacking:
                files[f"{tier}/s{number}.csv"] = "\n".join(rows)
    parts = PARTS | {"gaze": 'visual = ["gaze"]'}
    lines = ['[target]\ntier = "head"\n[speaker]', *(parts[tier] for tier in mapped)]
    return write_files(folder, files | {"dataset.toml": "\n".join(lines)})


def f1(study, model, sessions):
    hit_counts = [study.results.models[model].sessions[f"s{number}"] for number in sessions]
    backchannels, predictions, hits, *_ = np.sum(hit_counts, axis=0)
    return f_score(hits, predictions, backchannels)


def applied_f1(prediction, recording, after=0):
    onsets = np.array([a.start for a in recording.tiers["head"].annotations if a.start > after])
    times = prediction.frames[prediction.frames > 30 * (after - 0.5)] / 30
    return f_score(match(times, onsets, (0.5, 0.5)).sum(), len(times), len(onsets))


def without(recording, names):
    tiers = {name: tier for name, tier in recording.tiers.items() if name not in names}
    return replace(recording, tiers=tiers, series={} if "lean" in names else recording.series)


@pytest.fixture(scope="module")
def complete(tmp_path_factory):
    folder = write_corpus(tmp_path_factory.mktemp("complete"))
    return Predictor(Study(folder, **MODELS).collected.get_bundle("model")), recordings_at(folder)[
        "s0"
    ]


@pytest.mark.parametrize(
    ("sessions", "tiers", "settings"),
    [
        ([5], ["gaze"], {}),
        ([0, 1, 2, 3], ["gaze", "lean"], {"models": ["lmde"]}),
        ([4, 5], ["gaze", "words"], {"training": "sequences", "models": ["lmde"]}),
    ],
)
def test_sessions_score_as_they_do_without_the_input(tmp_path, sessions, tiers, settings):
    lacking = {(number, tier) for number in sessions for tier in tiers}
    rest = [tier for tier in ("words", "gaze", "lean") if tier not in tiers]
    settings = MODELS | settings
    study = Study(write_corpus(tmp_path / "some", lacking), **settings)
    unmapped = Study(write_corpus(tmp_path / "none", mapped=rest), **settings)
    for model in settings["models"]:
        assert f1(study, model, sessions) == pytest.approx(f1(unmapped, model, sessions), abs=0.05)
        assert f1(study, model, sessions) > 0.6


def test_two_sessions_without_the_intensity_track():
    study = Study(ROOT / "tests/data/corpora/missing-track", **MODELS)
    for model in ("lmde", "lmde-live"):
        for name in ("s6", "s7"):
            counts = study.results.models[model].sessions[name]
            assert counts.hits > 0.8 * counts.backchannels


@pytest.mark.parametrize(
    ("missing", "least"),
    [
        ([], 0.9),
        (["words"], 0.9),
        (["gaze"], 0.85),
        (["gaze", "lean"], 0.6),
        (["gaze", "words"], 0.6),
    ],
)
def test_a_model_file_copes_with_what_training_never_lacked(complete, missing, least):
    predictor, recording = complete
    for predict in (Predictor.predict, predict_live):
        assert applied_f1(predict(predictor, without(recording, missing)), recording) > least


def test_a_stretch_without_annotations_or_measurements(complete):
    predictor, recording = complete
    gaze, lean = recording.tiers["gaze"], recording.series["lean"]
    gaze = replace(
        gaze, annotations=[a for a in gaze.annotations if a.end < 40], uncoded=[(40, 90)]
    )
    series = {"lean": Series(lean.times[:400], lean.values[:400])}
    cut = replace(recording, tiers=recording.tiers | {"gaze": gaze}, series=series)
    for predict in (Predictor.predict, predict_live):
        found, whole = predict(predictor, cut), predict(predictor, recording)
        bare = predict(predictor, without(recording, ["gaze", "lean"]))
        assert [*found.frames[found.frames < 1100]] == [*whole.frames[whole.frames < 1100]] != []
        assert [*found.frames[found.frames > 1300]] == [*bare.frames[bare.frames > 1300]] != []


def test_a_listener_that_loses_inputs_carries_on_however_time_is_cut(complete):
    predictor, recording = complete

    def moments(step):
        listener = Listener(predictor)
        for start, end, word in recording.tiers["words"].annotations:
            listener.word_starts(start)
            listener.word_ends(end, word)
        for tier in ("gaze", "lean"):
            listener.lose(50, tier)
            listener.regain(80, tier)
        return [m for time in range(step, 91, step) for m in listener.advance(time)]

    assert_allclose(moments(1), moments(90), rtol=1e-4)
    assert any(moment.nod for moment in moments(90) if 50 < moment.time < 80)


def test_a_listener_says_what_it_takes(complete):
    predictor, sound = complete[0], voiced(np.full(6 * RATE, 120))
    listener = Listener(predictor)
    listener.hear(sound)
    with pytest.raises(InputError, match="only audio, but the model takes “words” through word_"):
        listener.advance(6)
    listener.word_ends(6.1, "so")  # beside words, audio does no harm
    assert len(listener.advance(7)) == 211

    listener = Listener(predictor, inputs=["gaze"])
    listener.word_ends(1, "so")
    with pytest.raises(InputError, match="only words, but the model takes “gaze” through begin"):
        listener.finish()

    model = copy.copy(predictor)
    mapping = predictor.header.mapping
    tracks = mapping.model_copy(
        update={"speaker": mapping.speaker.model_copy(update={"intensity": "dB"})}
    )
    model.header = predictor.header.model_copy(update={"mapping": tracks})
    with pytest.raises(InputError, match=r"replaced by audio.*“dB” through measure"):
        Listener(model).hear(sound)
