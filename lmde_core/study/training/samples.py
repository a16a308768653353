"""The frames of labelled sessions that models are fitted on."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from scipy import sparse

from lmde_core.arrays import Frames, Integers
from lmde_core.errors import InputError
from lmde_core.features.space import FeatureSpace
from lmde_core.models.learner import NO_TRAINING_DATA
from lmde_core.models.sample import Sample, thinned
from lmde_core.sequences import Sequences, ranges
from lmde_core.study.training.labelled import LabelledSessions


def whole_sessions(data: LabelledSessions, X: Sequences, sessions: Sequence[int]) -> Sequences:
    """Some sessions' part of `X`, which holds all sessions."""
    lengths = np.array(data.lengths)[list(sessions)]
    return X.take(ranges(data.first_frames[list(sessions)], lengths), tuple(lengths.tolist()))


def training_frames(data: LabelledSessions, sessions: Iterable[int]) -> tuple[Integers, Sequences]:
    """The frames and labels of the sessions' scored spans, or of chunks of those."""
    stretches = [data.first_frames[session] + data.scored_ranges(session) for session in sessions]
    edges = np.vstack([np.zeros((0, 2), int), *stretches])
    if not len(edges):
        raise InputError(NO_TRAINING_DATA)
    lengths = edges[:, 1] - edges[:, 0]
    frames = ranges(edges[:, 0], lengths)
    if chunks := data.labelling.chunks:
        firsts, lengths = chunks.draw(data.all_labels[frames], lengths)
        frames = frames[ranges(firsts, lengths)]
    return frames, Sequences(data.all_labels[frames], tuple(lengths.tolist()))


def training_sequences(
    data: LabelledSessions, X: Sequences, sessions: Iterable[int]
) -> tuple[Sequences, Sequences]:
    frames, y = training_frames(data, sessions)
    return X.take(frames, y.lengths), y


def frame_sample(
    data: LabelledSessions, sessions: Iterable[int], rows_of: Callable[[int, Integers], Frames]
) -> Sample:
    """`rows_of` gives the inputs of some sorted frames of a session."""
    frames = np.sort(training_frames(data, sessions)[0])
    kept, weights = thinned(data.all_labels[frames])
    frames = frames[kept]
    owners = np.searchsorted(data.first_frames, frames, "right") - 1
    sampled, starts = np.unique(owners, return_index=True)
    parts = [
        rows_of(session, own - data.first_frames[session])
        for session, own in zip(sampled.tolist(), np.split(frames, starts[1:]), strict=True)
    ]
    X = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
    return Sample(X, data.all_labels[frames], weights, owners)


def feature_sample(data: LabelledSessions, space: FeatureSpace, sessions: Iterable[int]) -> Sample:
    def rows_of(session: int, frames: Integers) -> Frames:
        return space.sample(data.events[session], data.lengths[session], frames)

    return frame_sample(data, seen_by(data, space, sessions), rows_of)


def seen_by(data: LabelledSessions, space: FeatureSpace, sessions: Iterable[int]) -> list[int]:
    """The sessions that have any of the space's modalities."""
    return [session for session in sessions if space.sees(data.events[session])]
