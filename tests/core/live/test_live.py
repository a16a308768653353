"""The listener uses past input only, however it is cut up, and is the model that was scored."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from lmde_core import Listener
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation, Series, Tier
from lmde_core.errors import InputError
from lmde_core.features.encodings import read_encodings
from lmde_core.features.events import Events
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.recording import Recording
from lmde_core.features.replay import live_events
from lmde_core.features.settings import CueSettings
from lmde_core.features.space import Block, FeatureSpace
from lmde_core.features.stream import CueChange
from lmde_core.live.listener import predict_live
from lmde_core.live.running_score import RunningScore
from lmde_core.media.live_pitch import PitchTracker
from lmde_core.report.timeline import prediction_rows
from lmde_core.study.predictor import Predictor
from lmde_core.study.steps.score import ScoreModel
from tests.sounds import RATE, hiss, spoken, voiced
from tests.support import ROOT, Study, recordings_at
from tests.talk import SETTINGS, arrivals, stream, write_recordings


@pytest.fixture(scope="module")
def raw(small_corpus, tmp_path_factory):
    write_recordings(small_corpus, folder := tmp_path_factory.mktemp("raw"))
    (folder / "dataset.toml").write_text(SETTINGS)
    return folder


@pytest.fixture(scope="module")
def study(raw):
    return Study(raw, models=["lmde", "lmde-live"])


@pytest.fixture(scope="module")
def predictor(study):
    return Predictor(study.collected.get_bundle("model"))


@pytest.fixture
def recordings(raw):
    return recordings_at(raw, live=True)


def heard(predictor, recording, sizes):
    sound = np.concatenate([*recording.sound()])[: 20 * RATE]
    edges = np.unique(np.minimum(np.cumsum(np.resize(sizes, len(sound))), len(sound))).tolist()
    calls = arrivals(recording, predictor.header.mapping.speaker)
    return [m for moments in stream(Listener(predictor, 2), calls, sound, edges) for m in moments]


def test_it_learns_and_is_scored_as_live(study):
    models = study.results.models
    assert (models["lmde-live"].mode, models["lmde"].mode) == ("live", "offline")
    assert models["lmde-live"].scores.upa > 2 * models["chance"].scores.upa


@pytest.mark.parametrize("sizes", [[160], [533, 1, 7000, 90], [RATE]])
def test_chunk_size_changes_nothing(predictor, recordings, sizes):
    moments = heard(predictor, recordings["story01"], sizes)
    assert moments == heard(predictor, recordings["story01"], [20 * RATE])
    whole = predict_live(predictor, recordings["story01"], 2)
    assert [moment.probability for moment in moments] == whole.probabilities[:601].tolist()
    nods = [round(30 * moment.time) for moment in moments if moment.nod]
    assert nods == whole.frames[whole.frames < 601].tolist() != []
    assert np.diff(whole.frames).min() >= 24


@pytest.mark.parametrize("cut", [3.0, 11.31, 24.5])
@pytest.mark.parametrize("future", ["none", "another"])
def test_the_future_changes_no_earlier_output(predictor, recordings, cut, future):
    one, other = recordings["story01"], recordings["story02"]
    tiers = {}
    for name, tier in one.tiers.items():
        # A word that is under way at the cut turns out to be another, and to end elsewhere.
        past = [
            a
            if a.end < cut
            else Annotation(a.start, cut + 0.3, "so" if name == "word" else a.label)
            for a in tier.annotations
            if a.start < cut
        ]
        later = [a for a in other.tiers[name].annotations if a.start >= cut and future != "none"]
        tiers[name] = Tier(past + later)
    pieces = [np.concatenate([*each.sound()]) for each in (one, other)]
    sound = [pieces[0][: round(cut * RATE)], 3 * pieces[1][: RATE * 10 * (future != "none")]]
    duration = cut if future == "none" else one.duration
    changed = replace(one, tiers=tiers, duration=duration, sound=lambda: iter(sound))
    before, after = (predict_live(predictor, each, 2) for each in (one, changed))
    settled = int(cut * 30) + (future != "none")  # with the frame at the cut itself
    assert before.probabilities[:settled].tolist() == after.probabilities[:settled].tolist()
    assert [*before.frames[before.frames < settled]] == [*after.frames[after.frames < settled]]
    assert before.probabilities.tolist() != after.probabilities.tolist()


def test_a_nod_comes_at_its_own_time(predictor, recordings):
    recording, listener = recordings["story01"], Listener(predictor, 2)
    calls = arrivals(recording, predictor.header.mapping.speaker)
    edges = range(0, 10 * RATE, RATE // 10)
    sound = np.concatenate([*recording.sound()])
    given = list(stream(listener, calls, sound, edges))
    assert listener.delay == Listener.delay == 0
    assert [moments[-1].time for moments in given] == pytest.approx([e / RATE for e in edges])
    assert any(moment.nod for moments in given for moment in moments)
    assert listener.finish() == []
    assert Listener(ROOT / "tests/data/releases/0.1.0/default.lmde").delay == 0.2


def test_input_at_a_frames_time_is_too_late_for_it(predictor):
    early, late = Listener(predictor), Listener(predictor)
    early.word_starts(1.0)
    before = late.advance(1.0)
    late.word_starts(1.0)
    assert early.advance(2.0) == before + late.advance(2.0)


def test_the_scored_nods_are_those_of_the_listener_and_of_the_timeline(
    study, predictor, recordings
):
    """A model file is made of the first fold's fits, and replays that fold's test sessions."""
    outputs = {step.key: bundle for step, bundle in study.outputs}
    scorings = [step for step, _ in study.outputs if isinstance(step, ScoreModel)]
    [step] = [step for step in scorings if step.labelling.live and step.folds[0].test]
    scored, live = outputs[step.key].facts, predictor.header.live
    fit = scored["fits"][0]
    keys = (fit, *study.plan.steps[fit].step.source.experts)
    model = study.collected.get_bundle("model")
    model.facts = json.loads(json.dumps(model.facts))
    for name, key in zip((live.model, *live.experts), keys, strict=True):
        model.put_bundle(name, outputs[key].get_bundle("model"))
    model.facts["header"]["live"]["threshold"] = scored["choices"][0]["threshold"]
    for index in step.folds[0].test[:2]:
        name = study.results.setup.sessions[index].name
        nods = predict_live(Predictor(model), recordings[name]).frames / 30
        drawn = prediction_rows(study.results, study.collected.get_bundle("curves"), index)["live"]
        assert sorted(time for time, height in drawn["peaks"] if height >= 1) == nods.tolist() != []
        assert drawn["delay"] == 0
        assert study.results.models["lmde-live"].sessions[name].predictions == len(nods)


def test_the_listener_equals_the_model_as_it_was_trained(predictor, recordings):
    recording, header = recordings["story03"], predictor.header
    found = predict_live(predictor, recording).probabilities
    events = live_events(recording, header.mapping.speaker, header.cues)
    experts = [predictor.models[name] for name in header.live.experts]
    outputs = [e.fitted.outputs(e.space.frames([events], [len(found)]))[0] for e in experts]
    expected = predictor.mixture(header.live).fuse(outputs)
    assert_allclose(found, expected[:, 0], rtol=1e-5)


@settings(max_examples=100)
@given(
    spans=st.lists(st.tuples(st.integers(0, 300), st.integers(0, 80), st.sampled_from("ab"))),
    chunk=st.integers(1, 200),
)
def test_a_running_score_equals_frames_times_weights(spans, chunk):
    encodings = read_encodings("binary, step 0.25 0, step 1 0.5 end, ramp 2 1, ramp 0.01 0 end")
    block = Block(
        design=ExpertDesign(name="visual", takes=["visual/*"], encodings=encodings), cues=("a", "b")
    )
    events = [Annotation(start / 97, (start + size) / 97, cue) for start, size, cue in spans]
    weights = np.random.default_rng(0).normal(size=block.width)
    [X] = FeatureSpace(blocks=[block]).frames([{"visual": Events.of(events)}], [200]).as_list()
    changes = sorted(
        CueChange(e[ends], ends, "visual", e.label) for e in events for ends in (False, True)
    )
    score, found = RunningScore(block, weights), []
    for first in range(0, 200, chunk):
        due = [change for change in changes if first <= change.time * 30 < first + chunk]
        found += score.advance(due, chunk).tolist()
    assert_allclose(found[:200], X @ weights, atol=1e-12)


def spans_of(events, cue):
    kept = events.kinds == events.cues.index(cue)
    return np.c_[events.starts[kept], events.ends[kept]].round(3).tolist()


def test_cues_start_and_end_when_they_become_known():
    words = Tier(
        [Annotation(1, 1.5, "well"), Annotation(1.55, 2, "yes?"), Annotation(3, 3.2, "so")]
    )
    recording = Recording(5.0, {"w": words, "gaze": Tier([Annotation(2, 4, "listener")])})
    found = live_events(recording, SpeakerTiers(words="w", visual="gaze"), CueSettings())
    assert spans_of(found["prosody"], "speech") == [[1, 2.1], [3, 3.3]]
    assert spans_of(found["prosody"], "utterance") == [[1.7, 2.1]]
    assert spans_of(found["prosody"], "pause after 0.8–1.5 s of speech") == [[2.1, 3]]
    assert spans_of(found["lexical"], "yes") == [[2, 2]]
    assert spans_of(found["lexical"], "before a pause: yes") == [[2.1, 2.1]]
    assert spans_of(found["visual"], "gaze: not at listener") == [[0, 2], [4, 5]]


@pytest.mark.parametrize("hertz", [80, 133, 220, 480])
def test_pitch_from_one_window(hertz):
    sound = np.r_[voiced(np.full(RATE, hertz)), hiss(1)]
    pitch, level = PitchTracker(75, 500).measure(sound)
    assert_allclose(pitch[5:100], hertz, rtol=0.01)
    assert np.isnan(pitch[105:]).all()
    assert_allclose(level[50], 10 * np.log10(sound[:RATE].var() / 4e-10), atol=0.5)


def test_low_pitch_and_pauses_are_heard_with_running_statistics():
    sound = spoken([(1, 6, ""), (7, 9, "")], [(5, 5.5, "low pitch")], 10)
    recording = Recording(10.0, sound=lambda: iter([sound]))
    found = live_events(recording, SpeakerTiers(audio="a"), CueSettings())["prosody"]
    assert_allclose(spans_of(found, "acoustic speech")[-1], [7.05, 9.13], atol=0.05)
    assert any(5 < start < 5.2 and end > 5.45 for start, end in spans_of(found, "low pitch"))


def test_expressiveness_and_refusals(predictor, recordings, small_corpus):
    counts = [len(predict_live(predictor, recordings["story01"], x).frames) for x in (0.3, 3)]
    assert counts[0] < counts[1]
    with pytest.raises(ValueError, match="no tier"):
        Listener(predictor).begin(0, "listener head", "nod")
    offline = Study(small_corpus, models=["lmde"], experts=["visual"])
    with pytest.raises(InputError, match="no live model"):
        Listener(Predictor(offline.collected.get_bundle("model")))


def test_a_repeated_start_or_a_cough_does_not_hide_later_pauses(predictor):
    listener = Listener(predictor)
    for time in (1.0, 1.1, 1.2):
        listener.word_starts(time)
    listener.word_ends(1.5, "")
    pauses = [c.time for c in listener.changes_until(3) if c.cue == "pause" and not c.ends]
    assert pauses == pytest.approx([0, 1.6])
    with pytest.raises(ValueError, match="since the start"):
        listener.advance(1.8e9)


def test_tracks_and_faces_give_live_cues_that_ignore_the_future():
    def cues(seconds):
        times, random = np.arange(3000) / 100, np.random.default_rng(0)
        slow = np.repeat(random.random((5, 100)), 30, axis=1)
        columns = [100 + 100 * slow[0], 30 + 50 * (slow[1] > 0.3), 3 * slow[2], *slow[3:]]
        pitch, level, smile, x, y = (
            Series(times[: seconds * 100], c[: seconds * 100]) for c in columns
        )
        face = {"confidence": x, "AU12_r": smile, "gaze_angle_x": x, "gaze_angle_y": y}
        recording = Recording(seconds, series={"f0": pitch, "db": level, "lean": x}, face=face)
        rule = {"track": "lean", "above": 0.5}
        tiers = SpeakerTiers(pitch="f0", intensity="db", face="face", thresholds=[rule])
        return {
            (events.cues[kind], start, min(end, 14.9))
            for events in live_events(recording, tiers, CueSettings()).values()
            for kind, start, end in zip(events.kinds, events.starts, events.ends, strict=True)
            if start < 14.9
        }

    assert cues(15) == cues(30)
    expected = {
        "low pitch",
        "energy drop",
        "face: smile",
        "face: gaze at listener",
        "lean above 0.5",
    }
    assert expected <= {cue for cue, *_ in cues(15)}
