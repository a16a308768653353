"""Recordings as recorders, editors and broken disks leave them. Also run on other PyAV versions."""

import struct

import av
import numpy as np
import pytest

from lmde_core.corpus.entries import Content
from lmde_core.corpus.folder import open_corpus
from lmde_core.corpus.survey import survey_file
from lmde_core.errors import InputError
from lmde_core.features.recording import analyse_source
from lmde_core.media.sound import MediaInfo, probe, sound
from lmde_core.study.planning.timeline import timeline_plan
from tests.sounds import RATE, encode, tone
from tests.support import FORMATS

# Extension, codec, rate and seconds of picture.
CONTAINERS = [
    ("wav", "pcm_s16le", 44_100, 0),
    ("wav", "pcm_u8", 11_025, 0),
    ("wav", "adpcm_ima_wav", 22_050, 0),
    ("w64", "pcm_s24le", 48_000, 0),
    ("aif", "pcm_s16be", 44_100, 0),
    ("au", "pcm_mulaw", 8_000, 0),
    ("caf", "pcm_s16le", 44_100, 0),
    ("flac", "flac", 44_100, 0),
    ("mp3", "libmp3lame", 44_100, 0),
    ("aac", "aac", 44_100, 0),
    ("ac3", "ac3", 48_000, 0),
    ("m4a", "aac", 44_100, 0),
    ("opus", "libopus", 48_000, 0),
    ("oga", "flac", 44_100, 0),
    ("webm", "libopus", 48_000, 0),
    ("wma", "wmav2", 44_100, 0),
    ("flv", "aac", 44_100, 0),
    ("mp4", "aac", 44_100, 8),
    ("mov", "pcm_s16le", 48_000, 8),
    ("mkv", "aac", 44_100, 8),
    ("avi", "mp2", 44_100, 8),
    ("mpg", "mp2", 44_100, 8),
    ("mts", "ac3", 48_000, 8),
    ("wmv", "wmav2", 44_100, 8),
]
containers = pytest.mark.parametrize(("extension", "codec", "rate", "picture"), CONTAINERS)


def heard(path, channel=0, since=0.0):
    return np.concatenate([np.zeros(0), *sound(path, channel, since)])


def hertz(samples, start, end):
    part = samples[round(start * RATE) : round(end * RATE)]
    return np.abs(np.fft.rfft(part, RATE)).argmax()


def scale(rate):
    """Eight seconds: 300 Hz, and 50 Hz more in each."""
    return np.concatenate([tone(300 + 50 * second, 1, rate) for second in range(8)])


def names(path):
    return {stream.name: stream.channel for stream in Content.of_media(probe(path)).streams}


def joined(path, *parts):
    path.write_bytes(b"".join(p if isinstance(p, bytes) else p.read_bytes() for p in parts))
    return path


def damage(path, chosen):
    """Overwrites the chosen packets of sound, headers and all."""
    with av.open(str(path)) as container:
        places = [(packet.pos, packet.size) for packet in container.demux(audio=0) if packet.size]
    content = bytearray(path.read_bytes())
    for position, size in places[chosen]:
        content[position : position + size] = b"\x55" * size
    return joined(path.with_stem("damaged"), bytes(content))


@containers
def test_every_container_is_read_and_a_seek_is_the_same_stretch(
    tmp_path, extension, codec, rate, picture
):
    channels = [tone(200, 8, rate), scale(rate)]
    path = encode(tmp_path / f"a.{extension}", codec, channels, rate=rate, picture=picture)
    media = survey_file(path.name, path.absolute).media
    assert (media.channels, media.video, media.warnings) == (2, bool(picture), ())
    assert media.duration == pytest.approx(8, abs=0.15)
    whole = heard(path, 2)
    assert [hertz(whole, n + 0.2, n + 0.8) for n in range(8)] == list(range(300, 700, 50))
    # AAC fills some bands with noise, which differs after a seek.
    tolerance = 0.01 if codec == "aac" else 1e-6
    for since in (0.5, 2.7, 4.0003, 7.5, 20):
        part = heard(path, 2, since)
        np.testing.assert_allclose(part, whole[round(since * RATE) :], rtol=0, atol=tolerance)


@containers
def test_a_truncated_recording_is_read_as_far_as_it_goes(tmp_path, extension, codec, rate, picture):
    index_first = {"movflags": "faststart"} if extension in ("m4a", "mp4", "mov") else None
    path = tmp_path / f"a.{extension}"
    encode(path, codec, [scale(rate)], rate=rate, picture=picture, options=index_first)
    joined(path, path.read_bytes()[: path.stat().st_size * 6 // 10])
    media, samples = probe(path), heard(path)
    assert 3 < media.duration < 6
    assert len(samples) / RATE == pytest.approx(media.duration, abs=0.6)
    assert hertz(samples, 2.2, 2.8) == 400
    assert len(heard(path, since=7)) == 0
    if extension in ("flac", "mp4", "mkv"):
        assert "of the 8.0 s that it states" in media.warnings[-1]


def test_a_nist_sphere_file(tmp_path):
    fields = "channel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\nsample_count -i 8000"
    header = f"NIST_1A\n   1024\n{fields}\nsample_byte_format -s2 01\nend_head\n".ljust(1024)
    samples = (tone(300, 1, 8000) * 32767).astype("<i2")
    path = joined(tmp_path / "a.sph", header.encode(), samples.tobytes())
    assert survey_file(path.name, path.absolute).media.duration == 1
    assert hertz(heard(path), 0, 1) == 300


def test_sixteen_channels(tmp_path):
    path = encode(tmp_path / "a.wav", "pcm_s16le", [tone(100 * n, 1) for n in range(1, 17)])
    assert hertz(heard(path, names(path)["audio channel 16"]), 0, 1) == 1600


@pytest.mark.parametrize(("name", "codec"), [("a.wav", "pcm_s16le"), ("a.mkv", "flac")])
def test_tags_that_are_not_utf8(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, [tone(300, 1)], title="Gesprach")
    assert b"Gesprach" in path.read_bytes()
    joined(path, path.read_bytes().replace(b"Gesprach", "Gespräch".encode("latin-1")))
    assert probe(path).duration == pytest.approx(1, abs=0.01)
    assert hertz(heard(path), 0, 1) == 300


@pytest.mark.parametrize("rate", [44_100, 22_050])
def test_an_mp3_that_turns_to_stereo_and_another_rate(tmp_path, rate):
    mono = encode(tmp_path / "1.mp3", "libmp3lame", [tone(300, 4, 44_100)], rate=44_100)
    channels = [tone(500, 4, rate), tone(700, 4, rate)]
    stereo = encode(tmp_path / "2.mp3", "libmp3lame", channels, rate=rate)
    path = joined(tmp_path / "a.mp3", mono, stereo, mono)
    assert names(path) == {"audio": 0, "audio channel 1": 1, "audio channel 2": 2}
    # Later parts keep their encoder's padding, as they do in a player.
    assert 12 < probe(path).duration < 12.25
    assert probe(path).warnings == ()
    for channel, own in [(1, 500), (2, 700)]:
        samples = heard(path, channel)
        assert [hertz(samples, n, n + 1) for n in (2.9, 4.2, 7, 8.3)] == [300, own, own, 300]
        np.testing.assert_array_equal(heard(path, channel, 6), samples[6 * RATE :])


def test_tags_between_joined_mp3s_take_no_time(tmp_path):
    part = encode(tmp_path / "1.mp3", "libmp3lame", [scale(44_100)], rate=44_100)
    cover = np.random.default_rng(0).bytes(2**18)  # holds much that looks like a frame
    tags = b"TAG".ljust(128) + b"ID3\3\0\0\0\x10\0\0" + cover
    path = joined(tmp_path / "a.mp3", part, tags, part, part)
    media, samples = probe(path), heard(path)
    assert 24 < media.duration < 24.2
    assert len(samples) / RATE == pytest.approx(media.duration, abs=0.01)
    assert [hertz(samples, n + 0.2, n + 0.8) for n in range(24)] == 3 * list(range(300, 700, 50))


@pytest.mark.parametrize(
    ("extension", "codec", "picture"),
    [("mpg", "mp2", 8), ("mts", "ac3", 8), ("opus", "libopus", 0), ("aac", "aac", 0)],
)
def test_joined_recordings_follow_each_other(tmp_path, extension, codec, picture):
    part = encode(tmp_path / f"1.{extension}", codec, [scale(48_000)], rate=48_000, picture=picture)
    path = joined(tmp_path / f"a.{extension}", part, part)
    assert probe(path).duration == pytest.approx(16, abs=0.15)
    assert hertz(heard(path, since=10), 0.2, 0.8) == 400


@pytest.mark.parametrize("stated", [0, 2 * RATE, 2**32 - 1])
def test_a_wav_header_that_was_never_finished(tmp_path, stated):
    path = encode(tmp_path / "a.wav", "pcm_s16le", [scale(RATE)])
    head, mark, rest = path.read_bytes().partition(b"data")
    joined(path, head, mark, struct.pack("<I", stated), rest[4:])
    assert probe(path).duration == 8
    assert hertz(heard(path, since=7), 0, 1) == 650


@pytest.mark.parametrize("tail", [b"LIST\0\x80\0\0" + bytes(2**15), b"TAG".ljust(128)], ids=len)
def test_what_follows_a_wav_files_sound_is_not_sound(tmp_path, tail):
    path = encode(tmp_path / "a.wav", "pcm_s16le", [tone(300, 1)])
    assert len(heard(joined(path, path, tail))) == RATE


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.aac", "aac"), ("a.mp3", "libmp3lame")]
)
def test_a_damaged_packet_is_silence_and_shifts_nothing(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, [scale(44_100)], rate=44_100)
    damaged = damage(path, slice(100, 101))
    whole, samples = heard(path), heard(damaged)
    assert len(samples) == pytest.approx(len(whole), abs=0.03 * RATE)
    assert (samples[round(2.2 * RATE) : round(2.8 * RATE)] == 0).sum() > 0.01 * RATE
    later = slice(3 * RATE, 8 * RATE)
    np.testing.assert_allclose(samples[later], whole[later], rtol=0, atol=0.01)
    [warning] = probe(damaged).warnings
    assert "s of its sound is damaged" in warning


@pytest.mark.parametrize(
    ("name", "codec"), [("a.m4a", "aac"), ("a.aac", "aac"), ("a.mp3", "libmp3lame")]
)
def test_a_mostly_damaged_recording_is_refused(tmp_path, name, codec):
    path = damage(encode(tmp_path / name, codec, [scale(44_100)], rate=44_100), slice(60, -10))
    for read in (probe, heard):
        with pytest.raises(InputError, match="most of its sound is damaged"):
            read(path)


@pytest.mark.parametrize(("name", "options"), [("a.mp4", None), ("a.mkv", {"live": "1"})])
def test_a_video_without_sound_even_if_it_states_no_length(tmp_path, name, options):
    path = encode(tmp_path / name, None, picture=3, options=options)
    media = survey_file(name, path.absolute).media
    assert (media.duration, media.video, names(path)) == (pytest.approx(3, abs=0.05), True, {})
    with pytest.raises(InputError, match="no audio track"):
        heard(path)


def test_a_track_without_a_decoder_is_left_out_or_refused(tmp_path):
    path = encode(tmp_path / "a.mkv", "flac", [tone(300, 1)], [tone(500, 1)])
    joined(path, path.read_bytes().replace(b"A_FLAC", b"A_NONE", 1))
    assert probe(path).warnings == ("1 of its audio tracks cannot be decoded",)
    assert hertz(heard(path, names(path)["audio"]), 0, 1) == 500
    joined(path, path.read_bytes().replace(b"A_FLAC", b"A_NONE"))
    assert "codec that cannot be decoded" in survey_file(path.name, path.absolute).problem


def test_every_channel_of_every_track_is_offered(tmp_path):
    tracks = [tone(300, 1), tone(400, 1)], [tone(500, 1)], [tone(600, 1), tone(700, 1)]
    path = encode(tmp_path / "a.mov", "pcm_s16le", *tracks, picture=1)
    found = names(path)
    assert (found.pop("video sound mix"), found.pop("video sound track 3 mix")) == (0, 200)
    assert {name: hertz(heard(path, channel), 0, 1) for name, channel in found.items()} == {
        "video sound channel 1": 300,
        "video sound channel 2": 400,
        "video sound track 2": 500,
        "video sound track 3 channel 1": 600,
        "video sound track 3 channel 2": 700,
    }
    with open_corpus(tmp_path) as (corpus, _):
        steps = timeline_plan(corpus.sessions[0], None).steps.values()
    assert [planned.step.source.name for planned in steps] == list(found)


def test_both_voices_of_two_tracks_are_drawn_and_analysed(tmp_path):
    joined(tmp_path / "a.mkv", FORMATS / "field/two_audio_tracks.mkv")
    with open_corpus(tmp_path) as (corpus, store):
        steps = timeline_plan(corpus.sessions[0], None).steps.values()
        sources = [planned.step.source for planned in steps]
        pitch = {s.name: np.nanmedian(analyse_source(s, store, 75, 500).pitch) for s in sources}
    assert pitch == pytest.approx({"audio": 120, "audio track 2": 220}, abs=1)


def test_a_plain_wav_and_the_same_as_a_release_stored_it():
    media = probe(FORMATS / "field/plain_16bit.wav")
    stored = MediaInfo(duration=1, channels=1, video=False)
    assert (media.duration, Content.of_media(media)) == (1, Content.of_media(stored))


def test_a_list_of_other_files_is_not_followed(tmp_path):
    encode(tmp_path / "other.wav", "pcm_s16le", [tone(300, 1)])
    path = joined(tmp_path / "a.mts", b"ffconcat version 1.0\nfile other.wav\n")
    with pytest.raises(InputError, match="not playable"):
        probe(path)
