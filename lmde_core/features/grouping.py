"""Experts that users put together from the installed experts' cues."""

from collections.abc import Mapping, Sequence

import numpy as np

from lmde_core.annotations.naming import matches
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.features.encodings import Encoding
from lmde_core.features.events import Events
from lmde_core.record import Record


class ExpertDesign(Record):
    """The cues that match one of `takes` and none of `leaves`: patterns like `visual/*gaze*`."""

    name: str
    takes: tuple[str, ...]
    leaves: tuple[str, ...] = ()
    encodings: tuple[Encoding, ...]
    least_count: int = 1

    def origins(self) -> list[str]:
        """The installed experts that it draws on."""
        return list(dict.fromkeys(normalise(pattern).partition("/")[0] for pattern in self.takes))

    def hindsight_free(self) -> "ExpertDesign":
        """Without the encodings that come before their cue."""
        kept = tuple(encoding for encoding in self.encodings if not encoding.looks_ahead)
        return self.model_copy(update={"encodings": kept or (Encoding(),)})

    def has(self, origin: str, cue: str) -> bool:
        name = f"{origin}/{cue}"
        return _matches(name, self.takes) and not _matches(name, self.leaves)

    def select(self, session: Mapping[str, Events]) -> Events | None:
        """None if the session has none of its origins."""
        present = {name: session[name] for name in self.origins() if name in session}
        if not present:
            return None
        if not self.leaves and self.takes == (f"{self.name}/*",):
            return present[self.name]
        numbers: dict[str, int] = {}
        columns = []
        tracks: dict[str, Floats] = {}
        for origin, events in present.items():
            kinds = [
                numbers.setdefault(cue, len(numbers)) if self.has(origin, cue) else -1
                for cue in events.cues
            ]
            renumbered = np.array(kinds, np.int32)[events.kinds]
            kept = renumbered >= 0
            columns.append((renumbered[kept], events.starts[kept], events.ends[kept]))
            tracks |= {cue: track for cue, track in events.tracks.items() if self.has(origin, cue)}
        all_kinds, starts, ends = map(np.concatenate, zip(*columns, strict=True))
        return Events(list(numbers), all_kinds, starts, ends, tracks)


def _matches(cue: str, patterns: Sequence[str]) -> bool:
    return any(matches(cue, pattern) for pattern in patterns)
