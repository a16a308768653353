import tracemalloc

import numpy as np
import pytest

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.readers import read_document
from lmde_core.annotations.tiers import Series
from lmde_core.corpus.alignment import beep_offsets, likely_clocks
from lmde_core.errors import InputError
from lmde_core.features.cues.voice import Voice
from lmde_core.features.experts import Speaker
from lmde_core.features.recording import Recording, voice_tracks
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import inside, merge
from lmde_core.media.acoustics import analyse
from lmde_core.media.beeps import find_beep
from lmde_core.media.sound import probe, sound
from tests.sounds import RATE, hiss, voiced, with_beep, write_media
from tests.support import CORPORA, FORMATS, corpus_at, write_files


def contour(*points):
    """Six seconds of values at each sample, through the given (time, value) points."""
    return np.interp(np.arange(6 * RATE) / RATE, *zip(*points, strict=True))


# Speech from 0.5 to 5.5 s with a pause at 3; a fall at 2 to a low stretch; a soft stretch at 4.
PITCH = contour((0, 200), (2, 220), (2.2, 120), (3, 120), (3.4, 200), (6, 220))
LOUDNESS = contour(
    *[(0.499, 0), (0.5, 0.3), (3, 0.3), (3.001, 0), (3.5, 0), (3.501, 0.3)],
    *[(4, 0.3), (4.05, 0.15), (4.5, 0.15), (4.55, 0.3), (5.5, 0.3), (5.501, 0)],
)
SIGNAL = voiced(PITCH, LOUDNESS) + hiss(6)


def tracks_of(blocks):
    heard = analyse(blocks, 75, 500)
    return voice_tracks(heard)


def cues_of(recording, **tiers):
    events = Speaker(recording, SpeakerTiers(**tiers), CueSettings(low_pitch_percentile=20))
    found = events.events(False)["prosody"]
    spans = np.c_[found.starts, found.ends]
    return {cue: spans[found.kinds == kind] for kind, cue in enumerate(found.cues)}


def check_known_answers(cues):
    assert cues["acoustic pause"] == pytest.approx(
        np.array([[0, 0.5], [3, 3.5], [5.5, 6]]), abs=0.04
    )
    assert cues["acoustic utterance"] == pytest.approx(np.array([[1.2, 3], [4.2, 5.5]]), abs=0.04)
    assert cues["downslope"] == pytest.approx(np.array([[2, 2.2]]), abs=0.05)
    assert cues["low pitch"] == pytest.approx(np.array([[2.15, 3]]), abs=0.07)
    assert cues["soft vowel"] == pytest.approx(np.array([[4, 4.55]]), abs=0.04)
    for speed in ("", "fast "):
        assert cues[f"{speed}energy drop"].mean(axis=1) == pytest.approx([3, 5.5], abs=0.04)
        assert cues[f"{speed}energy rise"].mean(axis=1) == pytest.approx([0.5, 3.5], abs=0.04)


@pytest.mark.parametrize("extension", ["wav", "flac", "mp3", "mp4"])
def test_prosody_of_a_known_signal_in_the_chosen_channel(tmp_path, extension):
    path = write_media(tmp_path / f"a.{extension}", voiced(np.full(6 * RATE, 300.0)), SIGNAL)
    media = probe(path)
    assert (media.channels, media.video) == (2, extension == "mp4")
    assert media.duration == pytest.approx(6, abs=0.15)
    check_known_answers(cues_of(Recording(6, voice=tracks_of(sound(path, 2))), audio="a"))


def test_uploaded_tracks_give_the_same_cues_as_audio():
    pitch, level = tracks_of([SIGNAL.astype(np.float32)])
    series = {  # as openSMILE writes them
        "F0semitone": Series(pitch.times, np.nan_to_num(12 * np.log2(pitch.values / 27.5))),
        "RMS": Series(level.times, 2e-5 * 10 ** (level.values / 20)),
    }
    check_known_answers(cues_of(Recording(6, series=series), pitch="F0semitone", intensity="RMS"))


def test_blocks_join_without_a_seam_and_memory_stays_flat():
    def peak_memory(repeats):
        tracemalloc.start()
        pitch, _ = tracks_of(SIGNAL.astype(np.float32) for _ in range(repeats))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return pitch.values.reshape(repeats, 600), peak

    (_, short), (pitch, long) = peak_memory(12), peak_memory(48)
    assert long < 1.3 * short
    assert pitch[:, 60:290] == pytest.approx(np.tile(PITCH[::160][60:290], (48, 1)), rel=0.03)


@pytest.mark.parametrize("samples", [np.zeros(200), np.zeros(RATE), hiss(2, 0.1)])
def test_silence_noise_and_tiny_clips_hold_no_speech(samples):
    voice = Voice(*tracks_of([samples.astype(np.float32)]), len(samples) / RATE, CueSettings())
    assert (voice.speech, voice.events()) == ([], [])


def test_other_files_are_not_media(tmp_path):
    (tmp_path / "a.mp4").write_text("#EXTM3U\n#EXTINF:1,\nother.wav\n")
    with pytest.raises(InputError, match="not playable"):
        probe(tmp_path / "a.mp4")


@pytest.mark.parametrize("extension", ["wav", "mp4"])
def test_a_beep_is_found_even_if_softer_than_the_speech_before_it(tmp_path, extension):
    path = write_media(tmp_path / f"a.{extension}", with_beep(SIGNAL, 3.123, 0.02))
    assert find_beep(path) == pytest.approx(3.123, abs=0.005)
    assert find_beep(write_media(path, SIGNAL)) is None
    assert find_beep(path, 3.2, or_any_sound=True) == pytest.approx(3.5, abs=0.02)


def test_annotations_follow_the_recording_that_they_were_made_on(tmp_path):
    write_media(tmp_path / "a.wav", with_beep(hiss(6), 1))
    write_media(tmp_path / "a.mp4", with_beep(hiss(6), 4))
    write_media(tmp_path / "b.wav", hiss(6))
    write_files(tmp_path, {"a.csv": "start,end,word\n2,3,so"})
    (tmp_path / "a.eaf").write_bytes((FORMATS / "eaf27_association_chain.eaf").read_bytes())
    corpus = corpus_at(tmp_path)
    offsets, left = beep_offsets(corpus, likely_clocks(corpus) | {".eaf": ".mp4"})
    assert offsets == pytest.approx({"a.wav": 1, "a.csv": 1, "a.mp4": 4, "a.eaf": 4}, abs=0.005)
    assert left == ["b"]


def test_elans_time_origin_shifts_its_media(tmp_path):
    (tmp_path / "a.eaf").write_bytes((FORMATS / "eaf30_time_origin.eaf").read_bytes())
    origins = read_document(tmp_path / "a.eaf").media
    for name in origins:
        write_media(tmp_path / name, hiss(9))
    [session] = corpus_at(tmp_path).sessions
    assert any(origins.values())
    assert {f.entry.name: f.offset for f in session.files} == {"a.eaf": 0, **origins}


if (CORPORA / "calls").exists():

    @pytest.mark.parametrize(
        "path", sorted((CORPORA / "calls").glob("*.wav")), ids=lambda p: p.stem
    )
    def test_each_channel_of_a_real_call_is_voiced_during_its_own_words(path):
        tiers = read_document(path.with_suffix(".csv")).tiers
        assert find_beep(path) is None
        for channel, name in enumerate("AB", 1):
            voice = Voice(*tracks_of(sound(path, channel)), probe(path).duration, CueSettings())
            times = np.flatnonzero(~np.isnan(voice.pitch)) / 100
            during = {n: inside(np.array(merge(tiers[n].annotations)), times).mean() for n in "AB"}
            assert during.pop(name) > 0.7 > 0.3 > during.popitem()[1]
            assert 90 < np.nanmedian(voice.pitch) < 300
            assert len({event.label for event in voice.events()}) == 7
