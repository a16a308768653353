"""Extracted sessions with a label for each frame."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from lmde_core.arrays import Flags, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.chunks import Chunks
from lmde_core.evaluation.scores import Criterion
from lmde_core.features.experts import EXPERTS
from lmde_core.features.frames import first_frame_from, label_frames
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.spans import inside
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.sequences import ranges
from lmde_core.study.training.extracted import ExtractedSessions
from lmde_core.wording import quoted, some


class Labelling(Record):
    """The extracted sessions, in order, and how their onsets become labels, hits and choices."""

    extracts: tuple[Key, ...]
    label_duration: float
    label_lead: float  # how long before its onset a label starts
    window: tuple[float, float]
    criterion: Criterion
    chunks: Chunks | None
    classes: int = 2  # more: a label for each gesture
    gesture: int | None = None  # the only one that counts
    live: tuple[Key, ...] = ()  # live extracts, whose events are then used


class LabelledSessions(ExtractedSessions):
    """Frames are numbered through all sessions in turn."""

    def __init__(self, labelling: Labelling, workspace: Workspace) -> None:
        super().__init__(labelling.extracts, workspace, labelling.live)
        self.labelling = labelling
        if labelling.gesture is not None:
            self.onsets = [
                onsets[gestures == labelling.gesture]
                for onsets, gestures in zip(self.onsets, self.gestures, strict=True)
            ]
        self.first_frames = np.cumsum([0, *self.lengths])

    def labels(self, session: int) -> Integers:
        labelling = self.labelling
        starts = self.onsets[session] - labelling.label_lead
        tells_gestures_apart = labelling.classes > 2 and labelling.gesture is None
        labels = self.gestures[session] + 1 if tells_gestures_apart else None
        return label_frames(starts, self.lengths[session], labelling.label_duration, labels)

    @cached_property
    def all_labels(self) -> Integers:
        return np.concatenate([self.labels(session) for session in range(len(self.lengths))])

    def scored_ranges(self, session: int) -> Integers:
        """The first frame of each stretch that is trained on and scored, and its stop."""
        edges = np.minimum(first_frame_from(self.spans[session]), self.lengths[session])
        return edges[edges[:, 1] > edges[:, 0]]

    def scored(self, session: int) -> Flags:
        flags = np.zeros(self.lengths[session], bool)
        firsts, stops = self.scored_ranges(session).T
        flags[ranges(firsts, stops - firsts)] = True
        return flags

    def backchannels(self, sessions: Iterable[int]) -> int:
        return sum(len(self.onsets[session]) for session in sessions)

    def within(self, frames: Mapping[int, Flags]) -> "LabelledSessions":
        """For scoring: the same, but in some sessions only the given frames count."""
        narrowed = copy.copy(self)
        narrowed.spans, narrowed.onsets = list(self.spans), list(self.onsets)
        for session, flags in frames.items():
            changes = np.diff(flags & self.scored(session), prepend=False, append=False)
            spans = np.flatnonzero(changes).reshape(-1, 2) / FRAME_RATE
            narrowed.spans[session] = spans
            narrowed.onsets[session] = self.onsets[session][inside(spans, self.onsets[session])]
        return narrowed

    def require_cues(self, designs: Iterable[ExpertDesign]) -> None:
        """A pattern that matches nothing is a typing error, not a finding."""
        for design in designs:
            if design.name in EXPERTS:
                continue
            if not any(events and events.all_cues() for events in map(design.select, self.events)):
                raise InputError(
                    f"No cue matches {some(design.takes)}, so the expert {quoted(design.name)} "
                    "would see nothing. A session’s timeline shows the cues’ names."
                )

    def require_backchannels(self, sessions: Sequence[int]) -> None:
        """A single gesture may well be absent from a fold; all of them may not."""
        if not any(len(gestures) for gestures in self.gestures):
            raise InputError(
                "No annotation on the target tier counts as a backchannel, so there is "
                "nothing to learn. Check the target in the tier mapping."
            )
        if not any(len(self.gestures[session]) for session in sessions):
            raise InputError(
                "All backchannels lie in sessions that are tested together, which leaves none to "
                "learn from. Add sessions with backchannels, or use smaller groups."
            )
