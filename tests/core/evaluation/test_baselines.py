import numpy as np
import pytest

from lmde_core.annotations.tiers import Annotation
from lmde_core.evaluation.baselines import chance, pause_random, ward, ward_random
from lmde_core.evaluation.peaks import GroundTruth
from lmde_core.evaluation.scores import (
    score,
)
from lmde_core.features.cues.speech import speech_events
from lmde_core.features.events import Events


def test_chance_hits_at_the_base_rate():
    onsets = np.arange(5.0, 3000, 10)
    assert score(
        [
            chance(
                None,
                GroundTruth(onsets, np.array([[0, 3000]]), (0.5, 0.5)),
                np.random.default_rng(0),
            )
        ],
        0,
    ).upa == pytest.approx(0.1, abs=0.01)


def test_pause_random_fires_only_after_enough_speech():
    words = [(0, 1), (2, 2.5), (4, 5)]
    prosody = Events.of(speech_events(words, 10, 0.1))
    fired = pause_random(
        prosody,
        GroundTruth(np.array([1.0, 2.5, 5.0]), np.array([[0, 10]]), (0.01, 0.01)),
        np.random.default_rng(0),
    )
    assert fired.hits.tolist() == [1, 1]


def test_wards_rule_and_its_random_twin():
    low = [
        Annotation(*span, "low pitch") for span in [(0.1, 0.4), (1, 1.3), (1.5, 1.7), (2.4, 2.45)]
    ]
    prosody = Events.of(speech_events([(0, 3)], 10, 0.1) + low)
    truth, random = (
        GroundTruth(np.array([1.8]), np.array([[0, 10]]), (0.1, 0.1)),
        np.random.default_rng(0),
    )
    fired = ward(prosody, truth, random)
    assert (fired.times.tolist(), fired.hits.tolist()) == ([pytest.approx(1.81)], [1])
    assert len(ward_random(prosody, truth, random).heights) == 3  # at 1.4, 2.2 and 3.0 s
