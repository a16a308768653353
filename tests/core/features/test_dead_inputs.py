"""A track or a channel that holds nothing counts as missing."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from benchmarks import leaks
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Series
from lmde_core.applying.familiarity import Familiarity
from lmde_core.corpus.directions import directions_of
from lmde_core.corpus.folder import open_corpus
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Loader, Recording
from lmde_core.features.replay import live_events
from lmde_core.features.settings import CueSettings
from lmde_core.features.stream import CueStream
from tests.support import recordings_at

TIMES = np.arange(1000) / 100


def offline(recording, tiers, settings):
    return Speaker(recording, tiers, settings).events(False)


@pytest.mark.parametrize("events", [offline, live_events])
@pytest.mark.parametrize(
    ("part", "values"),
    [
        ({"intensity": "x"}, np.random.default_rng(0).normal(30, 0.5, 1000)),
        ({"intensity": "x"}, np.full(1000, 60.0)),
        ({"pitch": "x"}, np.zeros(1000)),
        ({"pitch": "x"}, np.full(1000, 100.0)),
        ({"thresholds": [{"track": "x", "above": 1, "expert": "prosody"}]}, np.full(1000, 2.0)),
    ],
)
def test_a_dead_track_gives_the_cues_of_a_missing_one(tmp_path, events, part, values):
    without = recordings_at(leaks.write_corpus(tmp_path, leaks.no_signal, 0, 1, 10))["s0"]
    dead = replace(without, series={"x": Series(TIMES, values)})
    tiers = SpeakerTiers(words="words", **part)
    found, wanted = (events(each, tiers, CueSettings())["prosody"] for each in (dead, without))
    assert dead.dead(tiers) == ["x"]
    assert found.cues == wanted.cues
    assert_array_equal(found.starts, wanted.starts)


@pytest.mark.parametrize("speaks", [True, False])
def test_a_silent_channel_is_missing_offline_and_in_a_replay(tmp_path, speaks):
    def kind(talk):
        talk.words = talk.words if speaks else []
        return leaks.audio(talk, -200)

    with open_corpus(leaks.write_corpus(tmp_path, kind, 0, 1, 8)) as (corpus, store):
        mapping = corpus.settings.mapping
        [direction] = directions_of(corpus.included[0], mapping)
        for loader in (Loader(store, None), Loader.direct(store, CueSettings())):
            assert ("audio" in loader.recording(direction).inputs(mapping.speaker)) == speaks


def test_applying_a_model_names_a_dead_track():
    tiers = SpeakerTiers(intensity="x")
    dead = Recording(10, series={"x": Series(TIMES, np.full(1000, 60.0))})
    _, [problem] = Familiarity([], tiers, CueSettings()).judge(dead)
    assert "“x” is silent or constant" in str(problem)


def test_a_listener_lists_only_the_tiers_that_its_model_has():
    stream = CueStream(SpeakerTiers(visual="gaze"), CueSettings(), ["gaze"])
    with pytest.raises(ValueError, match=r"no tier “gazze”, only gaze$"):
        stream.begin(0.0, "gazze")
