"""Synthesised signals, and media files that hold them."""

import av
import numpy as np

RATE = 16_000
_CODECS = {".wav": "pcm_s16le", ".flac": "flac", ".mp3": "libmp3lame", ".mp4": "aac", ".avi": "mp2"}


def voiced(hertz, amplitude=0.3):
    """A buzz with the given pitch at each sample."""
    phase = 2 * np.pi * np.cumsum(hertz) / RATE
    return amplitude * sum(np.sin(n * phase) / n for n in range(1, 8)) / 2


def hiss(seconds, level=3e-4):
    return np.random.default_rng(0).normal(0, level, round(seconds * RATE))


def with_beep(samples, at, amplitude=0.2):
    tone = amplitude * np.sin(2 * np.pi * 1000 * np.arange(RATE // 4) / RATE)
    result = samples.copy()
    result[round(at * RATE) :][: len(tone)] += tone
    return result


def write_media(path, *channels):
    """.mp4 and .avi also get a picture, in a codec that browsers do not play."""
    layout = ["mono", "stereo"][len(channels) - 1]
    with av.open(str(path), "w") as container:
        audio = container.add_stream(_CODECS[path.suffix], RATE, layout=layout)
        if path.suffix in (".mp4", ".avi"):
            video = container.add_stream("mpeg4", 5, width=64, height=48)
            for _ in range(5 * len(channels[0]) // RATE):
                picture = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))
                container.mux(video.encode(picture))
            container.mux(video.encode())
        frame = av.AudioFrame.from_ndarray(np.array(channels, np.float32), "fltp", layout)
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*audio.encode(frame), *audio.encode()])
    if path.suffix == ".mp3":
        _state_lames_delay(path)
    return path


def _state_lames_delay(path):
    """It is 576 samples. PyAV 19.2 writes 47 into the header, so that the file plays late."""
    content = bytearray(path.read_bytes())
    at = content.index(b"Info") + 141  # 12 bits of delay, then 12 of padding
    padding = int.from_bytes(content[at : at + 3]) & 0xFFF
    content[at : at + 3] = (576 << 12 | padding).to_bytes(3)
    path.write_bytes(content)


def spoken(words, pitch_events, duration):
    """A voice that sounds during `words`, and is low during each "low pitch"."""
    hertz, amplitude = np.full(round(duration * RATE), 190.0), np.zeros(round(duration * RATE))
    for start, end, _ in words:
        amplitude[round(start * RATE) : round(end * RATE)] = 0.3
    hertz += 15 * np.sin(np.arange(len(hertz)) / RATE * 5)
    for start, end, label in pitch_events:
        if label == "low pitch":
            hertz[round(start * RATE) : round(end * RATE)] = 130
    return voiced(hertz, amplitude) + hiss(duration)


def tone(hertz, seconds, rate=RATE):
    return 0.3 * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def encode(path, codec, *tracks, rate=RATE, picture=0, muxer=None, options=None, title=None):
    """Each track is a list of channels. `picture` is the seconds of video."""
    with av.open(str(path), "w", muxer, options=options) as container:
        if title:
            container.metadata["title"] = title
        layouts = [{1: "mono", 2: "stereo", 16: "hexadecagonal"}[len(track)] for track in tracks]
        streams = [container.add_stream(codec, rate, layout=layout) for layout in layouts]
        for stream in streams:
            stream.bit_rate = 64_000
        packets = []
        if picture:
            video_codec = {".mpg": "mpeg2video", ".mts": "mpeg2video", ".wmv": "wmv2"}
            video = container.add_stream(video_codec.get(path.suffix, "mpeg4"), 25)
            video.width, video.height = 64, 48
            for number in range(25 * picture):
                frame = av.VideoFrame.from_ndarray(np.zeros((48, 64, 3), np.uint8))
                frame.pts = number
                packets += video.encode(frame)
            packets += video.encode()
        for stream, layout, track in zip(streams, layouts, tracks, strict=True):
            samples = np.array(track, np.float32).T
            for first in range(0, len(samples), 1024):
                interleaved = samples[first : first + 1024].reshape(1, -1).copy()
                frame = av.AudioFrame.from_ndarray(interleaved, "flt", layout)
                frame.sample_rate, frame.pts = rate, first
                packets += stream.encode(frame)
            packets += stream.encode()
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path
