"""Cues that say when nothing is known of an input."""

from collections.abc import Collection, Iterator

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Annotation, Series, normalise
from lmde_core.features.recording import Recording

GAP_SECONDS = 2.0  # a track without a value for this long is taken to be missing


def not_annotated(tier: str) -> str:
    return f"{normalise(tier)} (not annotated)"


def not_measured(track: str) -> str:
    return f"{normalise(track)} (not measured)"


def lacking_tracks(tiers: SpeakerTiers, given: Collection[str]) -> list[str]:
    """The cue for the voice track that is missing, where only the other one is given."""
    if tiers.audio in given or (tiers.pitch in given) == (tiers.intensity in given):
        return []
    if tiers.pitch in given:
        return [not_measured("intensity")] if tiers.intensity or tiers.audio else []
    return [not_measured("pitch")] if tiers.pitch or tiers.audio else []


def track_gaps(
    recording: Recording, tiers: SpeakerTiers, live: bool = False
) -> Iterator[tuple[str, Annotation]]:
    """Each with its part of the mapping. `live`, a gap starts once it is long enough to be one."""
    series = recording.series
    pitch, level = recording.voice or (
        series.get(tiers.pitch or ""),
        series.get(tiers.intensity or ""),
    )
    tracks = [(str(rule.expert), rule.track, series.get(rule.track)) for rule in tiers.thresholds]
    tracks += [
        ("visual", "face", track)
        for name, track in recording.face.items()
        if name.lower() == "confidence"
    ]
    if not recording.sound:
        tracks += [("prosody", "pitch", pitch), ("prosody", "intensity", level)]
    for part, name, track in tracks:
        if track is not None:
            for start, end in _gaps(track, recording.duration, silent=track is pitch):
                known_from = start + GAP_SECONDS if live else start
                yield part, Annotation(known_from, end, not_measured(name))


def _gaps(track: Series, duration: float, silent: bool) -> list[tuple[float, float]]:
    """With `silent`, a row without a value is a measurement: there is no pitch in a pause."""
    if len(track.times) > 1 and np.median(np.diff(track.times)) > GAP_SECONDS / 4:
        return []  # its rows are too far apart to tell
    known = track.times if silent else track.times[~np.isnan(track.values)]
    edges = np.clip(np.concatenate([[0.0], known, [duration]]), 0.0, duration)
    before = np.flatnonzero(np.diff(edges) > GAP_SECONDS)
    return list(zip(edges[before].tolist(), edges[before + 1].tolist(), strict=True))
