"""The public estimator and an experiment are one model."""

import numpy as np
from numpy.testing import assert_allclose

from lmde_core import LMDE
from lmde_core.features.experts import Speaker
from lmde_core.features.frames import frame_count, label_frames
from lmde_core.study.predictor import Predictor
from lmde_core.study.recipes import recipe
from tests.support import Study, recordings_at


def test_the_estimator_equals_the_papers_recipe_at_the_same_settings(small_corpus):
    settings = {"variances": [1], "fusion_variances": [10], "hidden_states": [1]}
    chosen = {"models": ["lmde"], "experts": ["prosody", "visual"], "ranking_steps": 2}
    study = Study(small_corpus, recipe("paper"), **settings, **chosen)
    predictor = Predictor(study.collected.get_bundle("model"))
    header, recordings = predictor.header, list(recordings_at(small_corpus).values())
    events = [Speaker(r, header.mapping.speaker, header.cues).events(False) for r in recordings]
    lengths = [frame_count(recording.duration) for recording in recordings]
    X = {
        name: predictor.models[name].space.frames(events, lengths).as_list()
        for name in header.outputs[0].experts
    }
    y = []
    for recording, length in zip(recordings, lengths, strict=True):
        head = recording.tiers["listener head"].annotations
        onsets = np.array([each.start for each in head if each.label == "nod"])
        y.append(label_frames(onsets - 0.25, length, 0.5))

    model = LMDE(hidden_states=1, variance=10, expert_variance=1, inputs="probability").fit(X, y)
    expected = model.predict_proba(X)[0][:, 1]
    assert expected.max() > 3 * expected.min()
    assert_allclose(predictor.predict(recordings[0]).probabilities, expected, rtol=0, atol=1e-3)
