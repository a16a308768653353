"""Audio and video, decoded a block at a time so that no recording is ever in memory whole."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.interruption import checkpoint
from lmde_core.record import Record

if TYPE_CHECKING:
    from av.container import InputContainer

SAMPLE_RATE = 16_000
MEDIA_TYPES = {
    ".wav": "audio/wav",
    ".flac": "audio/flac",
    ".mp3": "audio/mpeg",
    ".m4a": "audio/mp4",
    ".ogg": "audio/ogg",
    ".aiff": "audio/aiff",
    ".mp4": "video/mp4",
    ".mov": "video/quicktime",
    ".webm": "video/webm",
    ".mkv": "video/x-matroska",
    ".avi": "video/x-msvideo",
    ".mpg": "video/mpeg",
}
# FFmpeg also reads playlists, which could point it at other files or hosts.
_DEMUXERS = "wav,w64,flac,mp3,mov,ogg,aiff,matroska,avi,mpeg"
_GAP_SECONDS = 0.05
Samples = NDArray[np.float32]


class MediaInfo(Record):
    duration: float
    channels: int
    video: bool
    beep: float | None = None


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    import av  # slow to import

    options = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"}
    try:
        with av.open(
            f"file:{path.resolve()}", container_options=options, metadata_errors="replace"
        ) as container:
            yield container
    except av.FFmpegError as error:
        raise InputError(f"not playable audio or video ({error.strerror})") from None


def probe(path: Path) -> MediaInfo:
    with _opened(path) as container:
        audio = container.streams.audio
        channels = audio[0].channels if audio else 0
        # A cover picture is stored as a video stream.
        video = any(not s.disposition & s.disposition.attached_pic for s in container.streams.video)
        duration = (container.duration or 0) / 1e6
    if channels > limits.AUDIO_CHANNELS:
        raise InputError(f"more than {limits.AUDIO_CHANNELS} audio channels")
    if not duration and channels:  # streamed recordings do not state their length
        duration = sum(len(block) for block in sound(path, 0)) / SAMPLE_RATE
    if not 0 < duration <= limits.SESSION_SECONDS:
        hours = limits.SESSION_SECONDS // 3600
        raise InputError(f"its length, {duration:g} s, is not within 0 to {hours} hours")
    return MediaInfo(duration=duration, channels=channels, video=video)


def sound(path: Path, channel: int, since: float = 0.0) -> Generator[Samples, None, None]:
    """Blocks of one channel at SAMPLE_RATE, from `since` seconds. Channel 0 is the mean of all."""
    position = round(since * SAMPLE_RATE)
    for at, block in _timed_blocks(path, channel, since):
        if at + len(block) > limits.SESSION_SECONDS * SAMPLE_RATE:
            raise InputError(f"longer than {limits.SESSION_SECONDS // 3600} hours")
        # Sound may start after the picture, or have holes; either would shift all later times.
        if abs(at - position) > _GAP_SECONDS * SAMPLE_RATE:
            for first in range(position, at, SAMPLE_RATE):
                yield np.zeros(min(SAMPLE_RATE, at - first), np.float32)
            block, position = block[max(position - at, 0) :], max(position, at)
        position += len(block)
        yield block


def _timed_blocks(path: Path, channel: int, since: float) -> Iterator[tuple[int, Samples]]:
    import av

    with _opened(path) as container:
        stream = container.streams.audio[0]
        origin = (container.start_time or 0) / 1e6
        if since > 2:
            container.seek(round((origin + since - 1) * 1e6))
        # Interleaved, because PyAV cannot hand over more than eight planes.
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE)
        first, expected = round(since * SAMPLE_RATE), 0
        for decoded in chain(container.decode(stream), [None]):
            checkpoint()
            for frame in resampler.resample(decoded):
                samples = np.asarray(frame.to_ndarray(), np.float32).reshape(frame.samples, -1)
                at = expected if frame.time is None else round((frame.time - origin) * SAMPLE_RATE)
                expected = at + len(samples)
                if expected > first:
                    kept = np.nan_to_num(samples[max(first - at, 0) :], posinf=0.0, neginf=0.0)
                    yield max(at, first), kept[:, channel - 1] if channel else kept.mean(axis=1)
