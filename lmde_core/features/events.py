"""Named stretches of time: the form that every modality takes before it is encoded."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lmde_core.annotations.tiers import Annotation
from lmde_core.arrays import Floats, Integers


@dataclass(frozen=True)
class Events:
    """Event i is an occurrence of the cue `cues[kinds[i]]` from `starts[i]` to `ends[i]`."""

    cues: list[str]
    kinds: Integers
    starts: Floats
    ends: Floats

    @classmethod
    def of(cls, annotations: Iterable[Annotation]) -> "Events":
        """Take each annotation's label as its cue."""
        starts, ends, labels = [*zip(*annotations, strict=True)] or [(), (), ()]
        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        kinds = np.fromiter(map(numbers.__getitem__, labels), np.int32, len(labels))
        return cls(list(numbers), kinds, np.array(starts, float), np.array(ends, float))


def count_cues(sessions: Iterable[Events | None]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for events in filter(None, sessions):
        counts.update(dict(zip(events.cues, np.bincount(events.kinds).tolist(), strict=True)))
    return counts
