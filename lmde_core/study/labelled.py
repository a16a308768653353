"""Extracted sessions as an experiment sees them: with labels, samples and hits."""

import copy
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from lmde_core.arrays import Flags, Floats, Frames, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import Candidates, Truth
from lmde_core.evaluation.scores import OperatingPoint
from lmde_core.evaluation.splits import Fold, Splitter
from lmde_core.features.experts import EXPERTS
from lmde_core.features.frames import FRAME_RATE, first_frame_from, label_frames
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import FeatureSpace
from lmde_core.features.spans import inside
from lmde_core.models.sample import Sample, thinned
from lmde_core.sequences import Sequences, ranges
from lmde_core.study import steps
from lmde_core.study.bundle import Bundle
from lmde_core.study.extraction import Extraction
from lmde_core.study.workspace import Workspace
from lmde_core.wording import quoted, some

NO_TRAINING_DATA = (
    "A fold is left without any training data for one of the experts. Widen the parts that count "
    "in the tier mapping, or leave that expert out."
)


def balance(step: steps.Balance, workspace: Workspace) -> Bundle:
    counts = [len(onsets) for onsets in Extraction(step.extracts, workspace).onsets]
    splitter = Splitter(step.views, step.inner_folds, step.seed, step.single_validation)
    folds = splitter.cross_validate(step.folds, counts)
    return Bundle({"folds": [fold.model_dump() for fold in folds], "notes": splitter.notes})


def resolve(split: steps.Split, workspace: Workspace) -> Fold:
    if isinstance(split, Fold):
        return split
    return Fold(**workspace.load(split.step).facts["folds"][split.number])


class Sessions(Extraction):
    """Frames are numbered through all sessions in turn."""

    def __init__(self, data: steps.Labelled, workspace: Workspace) -> None:
        super().__init__(data.extracts, workspace, data.live)
        self.data = data
        if data.gesture is not None:
            self.onsets = [
                o[g == data.gesture] for o, g in zip(self.onsets, self.gestures, strict=True)
            ]
        self._firsts = np.cumsum([0, *self.lengths])

    def labels(self, session: int) -> Integers:
        data = self.data
        apart = data.classes > 2 and data.gesture is None
        starts, kinds = self.onsets[session] - data.label_lead, self.gestures[session] + 1
        return label_frames(
            starts, self.lengths[session], data.label_duration, kinds if apart else None
        )

    @cached_property
    def _labels(self) -> Integers:
        return np.concatenate([self.labels(index) for index in range(len(self.lengths))])

    def _scored_ranges(self, session: int) -> Integers:
        edges = np.minimum(first_frame_from(self.spans[session]), self.lengths[session])
        return edges[edges[:, 1] > edges[:, 0]]

    def scored(self, session: int) -> Flags:
        """Which of a session's frames are trained on and scored."""
        flags, (firsts, stops) = (
            np.zeros(self.lengths[session], bool),
            self._scored_ranges(session).T,
        )
        flags[ranges(firsts, stops - firsts)] = True
        return flags

    def whole(self, X: Sequences, sessions: Sequence[int]) -> Sequences:
        lengths = np.array(self.lengths)[list(sessions)]
        return X.take(ranges(self._firsts[list(sessions)], lengths), tuple(lengths.tolist()))

    def training(self, X: Sequences, sessions: Iterable[int]) -> tuple[Sequences, Sequences]:
        frames, y = self.sample(sessions)
        return X.take(frames, y.lengths), y

    def sample(self, sessions: Iterable[int]) -> tuple[Integers, Sequences]:
        """Frames and labels to fit on: the sessions' scored spans, or chunks of those."""
        edges = np.vstack(
            [np.zeros((0, 2), int), *(self._firsts[i] + self._scored_ranges(i) for i in sessions)]
        )
        if not len(edges):
            raise InputError(NO_TRAINING_DATA)
        lengths = edges[:, 1] - edges[:, 0]
        frames = ranges(edges[:, 0], lengths)
        if self.data.chunks:
            firsts, lengths = self.data.chunks.draw(self._labels[frames], lengths)
            frames = frames[ranges(firsts, lengths)]
        return frames, Sequences(self._labels[frames], tuple(lengths.tolist()))

    def frame_sample(
        self, sessions: Iterable[int], rows_of: Callable[[int, Integers], Frames]
    ) -> Sample:
        """`rows_of` gives the inputs of some sorted frames of a session."""
        frames = np.sort(self.sample(sessions)[0])
        kept, weights = thinned(self._labels[frames])
        frames = frames[kept]
        owners = np.searchsorted(self._firsts, frames, "right") - 1
        indices, starts = np.unique(owners, return_index=True)
        parts = [
            rows_of(index, own - self._firsts[index])
            for index, own in zip(indices.tolist(), np.split(frames, starts[1:]), strict=True)
        ]
        X = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
        return Sample(X, self._labels[frames], weights, owners)

    def feature_sample(self, space: FeatureSpace, sessions: Iterable[int]) -> Sample:
        return self.frame_sample(
            (index for index in sessions if space.sees(self.sessions[index])),
            lambda index, frames: space.sample(self.sessions[index], self.lengths[index], frames),
        )

    def backchannels(self, sessions: Iterable[int]) -> int:
        return sum(len(self.onsets[index]) for index in sessions)

    def within(self, frames: Mapping[int, Flags]) -> "Sessions":
        """For scoring: the same, but in some sessions only the given frames count."""
        data = copy.copy(self)
        data.spans, data.onsets = list(self.spans), list(self.onsets)
        for index, flags in frames.items():
            edges = np.flatnonzero(np.diff(flags & self.scored(index), prepend=False, append=False))
            data.spans[index] = edges.reshape(-1, 2) / FRAME_RATE
            data.onsets[index] = self.onsets[index][inside(data.spans[index], self.onsets[index])]
        return data

    def truth(self, session: int) -> Truth:
        return Truth(self.onsets[session], self.spans[session], self.data.window)

    def curve(self, probabilities: Floats) -> Floats:
        """The chance of what is scored, from that of each label but the first."""
        if self.data.classes > 2 and self.data.gesture is not None:
            return probabilities[:, self.data.gesture]
        return probabilities[:, 0] if self.data.classes == 2 else probabilities.sum(axis=1)

    def candidates(
        self, sessions: Iterable[int], outputs: Iterable[Floats], threshold: float = math.inf
    ) -> list[Candidates]:
        """The threshold matters only live: it decides after which peaks the listener rests."""
        live_at = threshold if self.data.live else None
        return [
            Candidates.of_curve(self.curve(probabilities), self.truth(index), live_at)
            for index, probabilities in zip(sessions, outputs, strict=True)
        ]

    def operating_point(self, sessions: Sequence[int], outputs: Sequence[Floats]) -> OperatingPoint:
        best = self._best(self.candidates(sessions, outputs))
        if self.data.live:
            best = self._best(self.candidates(sessions, outputs, best.threshold))
        return best

    def _best(self, sessions: Sequence[Candidates]) -> OperatingPoint:
        """Halfway to the next lower peak. A clear cue's peaks are all alike, and would all miss a
        threshold at their own height if the refit made them a little lower."""
        threshold, reached = self.data.criterion.best(sessions)
        heights = np.concatenate([session.heights for session in sessions])
        lower = float(heights[heights < threshold].max(initial=0.0))
        return OperatingPoint((threshold + lower) / 2, reached)

    def require_cues(self, designs: Iterable[ExpertDesign]) -> None:
        """A pattern that matches nothing is a typing error, not a finding."""
        for design in (design for design in designs if design.name not in EXPERTS):
            if not any(events and events.cues for events in map(design.select, self.sessions)):
                raise InputError(
                    f"No cue matches {some(design.takes)}, so the expert {quoted(design.name)} "
                    "would see nothing. A session’s timeline shows the cues’ names."
                )

    def require_backchannels(self, sessions: Iterable[int]) -> None:
        """A single gesture may well be absent from a fold; all of them may not."""
        if not any(len(kinds) for kinds in self.gestures):
            raise InputError(
                "No annotation on the target tier counts as a backchannel, so there is "
                "nothing to learn. Check the target in the tier mapping."
            )
        if not any(len(self.gestures[index]) for index in sessions):
            raise InputError(
                "All backchannels lie in sessions that are tested together, which leaves none to "
                "learn from. Add sessions with backchannels, or use smaller groups."
            )
