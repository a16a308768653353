import numpy as np
import pytest

from lmde_core.annotations.mapping import SpeakerTiers, Threshold
from lmde_core.annotations.tiers import Annotation, Series, Tier
from lmde_core.features.cues.speech import speech_events
from lmde_core.features.cues.syntax import parse
from lmde_core.features.cues.visual import face_events, gaze_complement, threshold_events
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.transcript import split_words, tokenise
from tests.support import needs_parser

DEFAULTS = CueSettings()


def test_words_lose_case_punctuation_and_silence_marks():
    spoken = [Annotation(0, 1, "<sil>"), Annotation(1, 2, "Oh, it’s"), Annotation(2, 3, "?")]
    assert [(start, end, token.word) for start, end, token in split_words(spoken, DEFAULTS)] == [
        (1, pytest.approx(4 / 3), "oh"),
        (pytest.approx(4 / 3), 2, "it's"),
    ]


@pytest.mark.parametrize(
    ("written", "settings", "word", "cues"),
    [
        ("Um,", {}, "um", ["filled pause", "continuing intonation"]),
        ("li::ke", {}, "like", ["lengthened word"]),
        ("ex_a_ctly.", {}, "exactly", ["falling intonation", "emphasised word"]),
        ("jona-", {}, "jona-", ["incomplete word"]),
        ("right ?", {}, "right", ["rising intonation"]),
        ("well...", {}, "well", ["continuing intonation"]),
        ("10:30", {}, "10:30", []),
        (
            "äh/",
            {"fillers": "Äh", "rising_marks": "/"},
            "äh",
            ["filled pause", "rising intonation"],
        ),
    ],
)
def test_transcription_marks(written, settings, word, cues):
    [token] = tokenise(written, CueSettings(**settings))
    assert (token.word, [*token.lexical, *token.prosodic]) == (word, cues)


def test_pauses_speech_and_utterances():
    assert sorted(speech_events([(0.05, 0.2), (0.3, 1.5)], 3, 0.1)) == [
        (0.05, 0.2, "speech"),
        (0.2, 0.3, "pause"),
        (0.3, 1.5, "speech"),
        (1.0, 1.5, "utterance"),
        (1.5, 3, "pause"),
    ]


def test_a_parse_gives_tags_labels_and_heads():
    needs_parser()
    spoken = [Annotation(n, n + 1, w) for n, w in enumerate(["the", "dog", "chased", "a", "cat."])]
    events = parse(split_words(spoken, DEFAULTS), "English")
    assert [e.label for e in events["pos"]] == [
        f"pos: {t}" for t in ("DT", "NN", "VBD", "DT", "NN")
    ]
    assert [event.label for event in events["syntax"] if event.start == 4] == [
        "dependency: DOBJ",
        "head pos: VBD",
        "head distance: L2",
    ]


def test_gaze_has_a_complement():
    gaze = [Annotation(1, 2, "Listener"), Annotation(2, 3, "table")]
    assert [event[:2] for event in gaze_complement("Gaze", gaze, 5, DEFAULTS)] == [(0, 1), (2, 5)]
    assert gaze_complement("head", gaze, 5, DEFAULTS) == []


def test_a_lost_face_neither_smiles_nor_looks():
    times = np.arange(10) / 2
    tracks = {
        "confidence": [1] * 10,
        "AU12_r": [0, 2, 2, 0, 0, 0, 0, 0, 0, 0],
        "AU02_r": [0, 0, 0, 0, 0, 0, 0, 0, 0, 3],
        "gaze_angle_x": [0.3] * 8 + [0.6] * 2,
        "gaze_angle_y": [0] * 10,
    }
    face = {name: Series(times, np.where(times == 2, np.nan, v)) for name, v in tracks.items()}
    assert set(face_events(face, DEFAULTS)) == {
        (0.5, 1.5, "face: smile"),
        (4.5, 5, "face: eyebrows up"),
        (2, 2.5, "face: not tracked"),
        (0, 2, "face: gaze at listener"),
        (2.5, 4, "face: gaze at listener"),
        (4, 5, "face: gaze not at listener"),
    }


def test_any_track_can_be_thresholded():
    track = Series(np.arange(5.0), np.array([0, 3, 9, np.nan, 3]))
    assert threshold_events(Threshold(track="Lean", above=1, below=5), track) == [
        (1, 2, "lean above 1 below 5"),
        (4, 5, "lean above 1 below 5"),
    ]


def test_a_missing_tier_is_not_one_that_never_happened():
    tiers = SpeakerTiers(visual=["head", "face"], words="words")
    events = Speaker(Recording(5, {"head": Tier([])}), tiers, DEFAULTS).events(False)
    assert {expert: found.cues for expert, found in events.items()} == {
        "visual": ["face (not annotated)"]
    }
