"""Named stretches of time: the form that every modality takes before it is encoded."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from lmde_core.annotations.tiers import Annotation
from lmde_core.arrays import Floats, Integers
from lmde_core.features.tracks import Track


@dataclass(frozen=True)
class Events:
    """Event i is an occurrence of the cue `cues[kinds[i]]` from `starts[i]` to `ends[i]`.

    The cues in `tracks` are numeric instead, with a value from 0 to 1, or NaN, for each frame.
    """

    cues: list[str]
    kinds: Integers
    starts: Floats
    ends: Floats
    tracks: Mapping[str, Floats] = field(default_factory=dict)

    @classmethod
    def of(cls, annotations: Iterable[Annotation]) -> "Events":
        """Take each annotation's label as its cue."""
        starts, ends, labels = [*zip(*annotations, strict=True)] or [(), (), ()]
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        kinds = np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels))
        return cls(list(numbers), kinds, np.array(starts, float), np.array(ends, float))

    @classmethod
    def with_tracks(cls, cues: list[Annotation | Track], length: int) -> "Events":
        """From what an expert gives for a session of `length` frames."""
        annotations = [cue for cue in cues if not isinstance(cue, Track)]
        if len(annotations) == len(cues):
            return cls.of(annotations)
        tracks = [cue for cue in cues if isinstance(cue, Track)]
        scaled = {track.cue: track.scaled(length) for track in tracks}
        events = cls.of(annotations + [gap for track in tracks for gap in track.gaps()])
        if len(scaled) < len(tracks) or not scaled.keys().isdisjoint(events.cues):
            raise ValueError(f"each of the tracks {', '.join(scaled)} needs a name of its own")
        return replace(events, tracks=scaled)

    def all_cues(self) -> list[str]:
        return [*self.cues, *self.tracks]


def count_cues(sessions: Iterable[Events | None]) -> Counter[str]:
    """A track occurs at each frame where it has a value."""
    counts: Counter[str] = Counter()
    for events in sessions:
        if events is None:
            continue
        counts.update(dict(zip(events.cues, np.bincount(events.kinds).tolist(), strict=True)))
        for cue, values in events.tracks.items():
            counts[cue] += int(np.count_nonzero(~np.isnan(values)))
    return counts
