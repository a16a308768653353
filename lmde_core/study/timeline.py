"""The data behind a session's timeline, and which of the session's streams it shows."""

from typing import NamedTuple

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import Series, Tier
from lmde_core.arrays import Floats
from lmde_core.corpus.directions import Direction, directions_of
from lmde_core.corpus.sessions import Session, Source, Stream
from lmde_core.corpus.storage import Store
from lmde_core.corpus.tier_names import streams_of
from lmde_core.features.events import Events
from lmde_core.features.recording import Loader
from lmde_core.features.settings import CueSettings
from lmde_core.media.acoustics import Acoustics
from lmde_core.media.sound import TRACK_STEP

_MOST_TRACKS = 6
_MOST_CHANNELS = 6


class LoadedStreams(NamedTuple):
    """What a session's files hold, each with its name."""

    tiers: list[tuple[str, Tier]]
    tracks: list[tuple[str, Series]]


class MeasuredChannel(NamedTuple):
    name: str
    source: Source
    acoustics: Acoustics


class ExtractedDirection(NamedTuple):
    direction: Direction
    mapping: TierMapping
    onsets: Floats
    spans: Floats  # that are scored
    events: dict[str, Events]  # by expert


class TimelineOutputs(NamedTuple):
    """What the steps of `timeline_plan` worked out."""

    channels: list[MeasuredChannel]
    directions: list[ExtractedDirection]


def load_streams(session: Session, mapping: TierMapping | None, store: Store) -> LoadedStreams:
    """Every tier, and the numeric tracks that are mapped or come first. Needs no worker."""
    loader = Loader.direct(store, CueSettings())
    tiers = [
        (stream.name, loader.tier(stream.source()))
        for stream in session.streams
        if stream.summary.kind == "tier"
    ]
    shown = list(_tracks(session, mapping).items())[:_MOST_TRACKS]
    return LoadedStreams(tiers, [(name, loader.series(source)) for name, source in shown])


def _tracks(session: Session, mapping: TierMapping | None) -> dict[str, Source]:
    """The mapped ones, then those of files that have few."""
    streams: list[Stream] = []
    if mapping:
        for direction in directions_of(session, mapping):
            streams += streams_of(session, direction).values()
    streams += [each for each in session.streams if len(each.file.content.streams) <= _MOST_TRACKS]
    return {stream.name: stream.source() for stream in streams if stream.summary.kind == "series"}


def shown_channels(session: Session) -> dict[str, Source]:
    """Each channel of sound, but not their mix."""
    audio = [stream for stream in session.streams if stream.summary.kind == "audio"]
    numbers = {(stream.file.key, stream.summary.channel) for stream in audio}

    def is_mix(stream: Stream) -> bool:
        channel = stream.summary.channel
        return channel % TRACK_STEP == 0 and (stream.file.key, channel + 1) in numbers

    alone = [stream for stream in audio if not is_mix(stream)]
    return {stream.name: stream.source() for stream in alone[:_MOST_CHANNELS]}
