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
    return path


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
