"""Cues from gaze tiers, from OpenFace and from thresholds on a track, offline and live."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from lmde_core.annotations.mapping import Threshold
from lmde_core.annotations.tiers import Annotation, Series, normalise
from lmde_core.arrays import Flags, Floats
from lmde_core.features.cues import table
from lmde_core.features.cues.live import LiveCues
from lmde_core.features.cues.tiers import tier_cue
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span, complement, labelled, lasting, merge, where

_FLICKER_SECONDS = 0.1  # shorter events and gaps are the tracker's noise


def gaze_away(tier: str, settings: CueSettings) -> str | None:
    """The cue for not looking at the listener, if `tier` is a gaze tier."""
    is_gaze = any(normalise(word) in normalise(tier) for word in settings.gaze_tiers)
    return f"{normalise(tier)}: {table.LOOKING_AWAY.name}" if is_gaze else None


def looking_labels(settings: CueSettings) -> set[str]:
    return {"", *map(normalise, settings.looking_labels)}


def gaze_complement(
    tier: str, annotations: Sequence[Annotation], duration: float, settings: CueSettings
) -> list[Annotation]:
    cue = gaze_away(tier, settings)
    if not cue:
        return []
    labels = looking_labels(settings)
    looking = merge(
        annotation for annotation in annotations if normalise(annotation.label) in labels
    )
    return labelled(complement(looking, duration), cue)


class LiveVisual(LiveCues):
    """The labels of visual tiers, and looking away whenever no label says otherwise."""

    def start(self) -> None:
        self._looking_labels = looking_labels(self.settings)
        self._open_looks = Counter[str]()
        self._away: dict[str, str] = {}
        for tier in self.tiers.visual:
            if tier in self.given and (cue := gaze_away(tier, self.settings)):
                self._away[normalise(tier)] = cue
        for cue in self._away.values():
            self.switch(0.0, cue, True)

    def on_annotation(self, time: float, part: str, tier: str, label: str, on: bool) -> None:
        if part != "visual":
            return
        self.switch(time, tier_cue(tier, label, part), on)
        if tier in self._away and normalise(label) in self._looking_labels:
            before = self._open_looks[tier]
            self._open_looks[tier] = max(before + (1 if on else -1), 0)
            if bool(before) != bool(self._open_looks[tier]):
                self.switch(time, self._away[tier], not on)


def threshold_events(rule: Threshold, track: Series) -> list[Annotation]:
    inside, cue = ~np.isnan(track.values), normalise(rule.track)
    if rule.above is not None:
        inside, cue = inside & (track.values > rule.above), f"{cue} above {rule.above:g}"
    if rule.below is not None:
        inside, cue = inside & (track.values < rule.below), f"{cue} below {rule.below:g}"
    return labelled(where(track.times, inside), cue)


def face_events(
    face: Mapping[str, Series], settings: CueSettings, live: bool = False
) -> list[Annotation]:
    """Gaze, smile and eyebrows. Frames where the face was lost give no event either way.

    `live`, each change comes when it can no longer be flicker, and gaze is judged by the past.
    """
    tracks = {name.lower(): series.values for name, series in face.items()}
    times = next(iter(face.values())).times

    def steady(on: Flags) -> list[Span]:
        spans = merge(where(times, on), _FLICKER_SECONDS)
        wait = 2 * _FLICKER_SECONDS if live else 0.0
        return [(start + wait, end + wait) for start, end in lasting(spans, _FLICKER_SECONDS)]

    def active(units: Sequence[str], least: float) -> Flags:
        on = np.zeros(len(times), bool)
        for unit in units:
            if f"{unit}_r" in tracks:
                on |= tracks[f"{unit}_r"] >= least
            elif f"{unit}_c" in tracks:
                on |= tracks[f"{unit}_c"] == 1
        return on

    cues = {
        table.SMILE: active(["au12"], settings.smile_intensity),
        table.EYEBROWS_UP: active(["au01", "au02"], settings.brow_intensity),
        table.EYEBROWS_DOWN: active(["au04"], settings.brow_intensity),
        table.FACE_NOT_TRACKED: np.isnan(tracks["confidence"]),
    }
    angles = _gaze_angles(tracks)
    if angles is not None and not np.isnan(angles).all():
        # The camera is seldom where the listener is, but people look at their partner the most.
        usual = np.nanmedian(angles, axis=1, keepdims=True)
        if live:
            usual = np.nancumsum(angles, axis=1) / np.maximum(np.cumsum(~np.isnan(angles), 1), 1)
        away = np.degrees(np.hypot(*(angles - usual)))
        cues[table.GAZE_AT_LISTENER] = away <= settings.gaze_degrees
        cues[table.GAZE_NOT_AT_LISTENER] = away > settings.gaze_degrees
    return [event for cue, on in cues.items() for event in labelled(steady(on), cue.name)]


def _gaze_angles(tracks: Mapping[str, Floats]) -> Floats | None:
    """Left-right and up-down, in radians. Older versions give only each eye's direction."""
    if {"gaze_angle_x", "gaze_angle_y"} <= tracks.keys():
        return np.array([tracks["gaze_angle_x"], tracks["gaze_angle_y"]])
    if all(f"gaze_{eye}_{axis}" in tracks for eye in "01" for axis in "xyz"):
        x, y, z = (tracks[f"gaze_0_{axis}"] + tracks[f"gaze_1_{axis}"] for axis in "xyz")
        return np.array([np.arctan2(x, -z), np.arctan2(y, -z)])
    return None
