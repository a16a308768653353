"""Turns decoded frames of any format into one channel at one rate."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

import av
import numpy as np

from lmde_core.media.decoding import TimedFrame
from lmde_core.media.sound import Samples


def resampled(
    frames: Iterable[TimedFrame], channel: int, rate: int
) -> Iterator[tuple[int, Samples]]:
    """Blocks of a channel, or of the mean if it is 0, each with the index of its first sample."""
    for _, run in groupby(frames, lambda timed: timed.run):
        yield from _resampled_run(run, channel, rate)


def _resampled_run(
    run: Iterator[TimedFrame], channel: int, rate: int
) -> Iterator[tuple[int, Samples]]:
    head = next(run)
    own_rate = head.frame.sample_rate
    blocks = _one_channel((timed.frame for timed in chain([head], run)), channel)
    # Leading silence starts the resampler where the two rates have a sample in common, so that
    # its output does not depend on the frame at which reading began.
    start = round(head.time * own_rate - 0.001)  # a half must always round the same way
    lead = start % (own_rate // math.gcd(own_rate, rate))
    if lead:
        blocks = chain([np.zeros(lead, np.float32)], blocks)
    at = (start - lead) * rate // own_rate
    resampler = av.AudioResampler("flt", "mono", rate)
    for given in chain((_as_frame(block, own_rate) for block in blocks), [None]):
        for frame in resampler.resample(given):
            yield at, np.array(frame.to_ndarray()[0], np.float32)
            at += frame.samples


def _as_frame(block: Samples, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(block[None], "flt", "mono")
    frame.sample_rate = rate
    return frame


def _one_channel(frames: Iterable[av.AudioFrame], channel: int) -> Iterator[Samples]:
    # Interleaved, because PyAV cannot hand over more than eight planes.
    converter = av.AudioResampler("flt")
    for second in _seconds(frames):
        for frame in converter.resample(second):
            samples = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
            # A recording's channels can change in number. A mono stretch is heard on every one.
            if channel == 0 or samples.shape[1] == 1:
                chosen = samples.mean(axis=1)
            elif channel <= samples.shape[1]:
                chosen = samples[:, channel - 1]
            else:
                chosen = np.zeros(len(samples), np.float32)
            yield np.nan_to_num(chosen, posinf=0.0, neginf=0.0)


def _seconds(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """The frames joined into long ones, which convert several times faster."""
    waiting = av.AudioFifo()
    for frame in frames:
        frame.pts = None  # or the queue would refuse the slightest jitter
        waiting.write(frame)
        if waiting.samples >= frame.sample_rate:
            yield from waiting.read_many(waiting.samples)
    if waiting.samples:
        yield from waiting.read_many(waiting.samples)
