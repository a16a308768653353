"""Audio and video, decoded a block at a time so that no recording is ever in memory whole."""

from collections.abc import Generator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.record import Record

SAMPLE_RATE = 16_000
MEDIA_TYPES = {
    **dict.fromkeys([".wav", ".wave", ".bwf", ".rf64", ".w64"], "audio/wav"),
    **dict.fromkeys([".aiff", ".aif", ".aifc"], "audio/aiff"),
    **dict.fromkeys([".mp3", ".mp2"], "audio/mpeg"),
    **dict.fromkeys([".ogg", ".oga", ".opus"], "audio/ogg"),
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".aac": "audio/aac",
    ".ac3": "audio/ac3",
    ".amr": "audio/amr",
    ".au": "audio/basic",
    ".caf": "audio/x-caf",
    ".mka": "audio/x-matroska",
    ".sph": "audio/x-nist",
    ".wma": "audio/x-ms-wma",
    **dict.fromkeys([".mp4", ".m4v"], "video/mp4"),
    **dict.fromkeys([".mpg", ".mpeg", ".vob"], "video/mpeg"),
    **dict.fromkeys([".mts", ".m2ts"], "video/mp2t"),
    **dict.fromkeys([".wmv", ".asf"], "video/x-ms-asf"),
    ".mov": "video/quicktime",
    ".webm": "video/webm",
    ".mkv": "video/x-matroska",
    ".avi": "video/x-msvideo",
    ".3gp": "video/3gpp",
    ".flv": "video/x-flv",
    ".ogv": "video/ogg",
}
TRACK_STEP = 100  # 0, 1, 2 are the first track's mix and channels; 100, 101, 102 the second's
_PADDING_SECONDS = 0.25  # by which codecs and containers may differ about a length
_GLITCH_SECONDS = 0.5  # a damaged packet can claim any number of channels
Samples = NDArray[np.float32]


class MediaInfo(Record):
    duration: float
    channels: int  # with which the first track starts
    video: bool
    beep: float | None = None
    tracks: tuple[int, ...] = ()  # the most channels that each audio track has
    warnings: tuple[str, ...] = ()  # what could not be read


def probe(path: Path) -> MediaInfo:
    """Decodes all the sound, because headers misstate lengths and say nothing of damage."""
    from lmde_core.media.decoding import opened  # PyAV is slow to import

    with opened(path) as media:
        media.scan()
        stated = media.stated_length
        duration = media.length()
        tracks = media.tracks
        video = bool(media.pictures)
        warnings = media.warnings()
    if abs(stated - duration) < _PADDING_SECONDS and stated and duration:
        duration = stated
    elif stated > duration:
        warnings.append(f"it ends after {duration:.1f} s of the {stated:.1f} s that it states")
    if not 0 < duration <= limits.SESSION_SECONDS:
        hours = limits.SESSION_SECONDS // 3600
        raise InputError(f"its length, {duration:g} s, is not within 0 to {hours} hours")
    counts = [_lasting_channels(track.seconds_by_channels) for track in tracks]
    if max(counts, default=0) > limits.AUDIO_CHANNELS:
        raise InputError(f"more than {limits.AUDIO_CHANNELS} audio channels")
    return MediaInfo(
        duration=round(duration, 6),
        channels=min(tracks[0].stated_channels or counts[0], counts[0]) if tracks else 0,
        video=video,
        tracks=tuple(counts),
        warnings=tuple(warnings),
    )


def _lasting_channels(seconds: dict[int, float]) -> int:
    enough = min(_GLITCH_SECONDS, max(seconds.values(), default=0.0))
    return max((channels for channels in seconds if seconds[channels] >= enough), default=0)


def sound(path: Path, channel: int, since: float = 0.0) -> Generator[Samples, None, None]:
    """Blocks of one channel at SAMPLE_RATE, from `since` seconds.

    Channel 0 is the mean of the first track's channels. TRACK_STEP numbers the other tracks.
    """
    from lmde_core.media.decoding import opened
    from lmde_core.media.resampling import resampled

    track, channel = divmod(channel, TRACK_STEP)
    position = round(since * SAMPLE_RATE)
    with opened(path) as media:
        for at, block in resampled(media.frames(track, since), channel, SAMPLE_RATE):
            # Sound may start after the picture, or have holes; either would shift all later times.
            for first in range(position, at, SAMPLE_RATE):
                yield np.zeros(min(SAMPLE_RATE, at - first), np.float32)
            if at + len(block) > position:
                yield block[max(position - at, 0) :]
                position = at + len(block)
