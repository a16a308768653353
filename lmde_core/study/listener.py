"""A model file's live model, run as input arrives."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import (
    LIVE_DELAY,
    LIVE_LAG_FRAMES,
    REFRACTORY_FRAMES,
    LivePeaks,
    rested,
)
from lmde_core.features.frames import FRAME_RATE, frame_count, frame_from
from lmde_core.features.live.replay import replay
from lmde_core.features.live.scores import RunningScore
from lmde_core.features.live.stream import Change, CueStream
from lmde_core.features.recording import Recording
from lmde_core.models.framewise import FrameModel
from lmde_core.models.lmde import opinion
from lmde_core.study.member import Member, resting
from lmde_core.study.prediction import Prediction
from lmde_core.study.predictor import Predictor


class Moment(NamedTuple):
    time: float
    probability: float
    nod: bool


class _Expert:
    def __init__(self, member: Member, present: Collection[str]) -> None:
        assert member.space is not None
        assert isinstance(member.model, FrameModel)
        [block], self.rates = member.space.blocks, member.rates
        self._sees = not set(present).isdisjoint(block.design.origins())
        self._score = RunningScore(block, member.model.weights_[:, 1])
        self._bias = member.model.biases_[1] - member.model.biases_[0]

    def advance(self, changes: list[Change], frames: int) -> Floats:
        if not self._sees:
            return resting(self.rates, frames)
        odds = np.exp(np.minimum(self._score.advance(changes, frames) + self._bias, 700.0))
        return np.asarray((odds / (1 + odds))[:, None], np.float32)


class Listener(CueStream):
    """Give it input with `hear`, `word_starts`, `word_ends`, `begin` and `end`, and call `advance`
    as time passes. Each frame is decided `delay` seconds after its time, and never changes.

    Args:
        model: a model file with a live model.
        expressiveness: divides the validated threshold, so more means more nods. It may be changed
            at any time.
        inputs: the names of the speaker's tiers that will be given; by default all of the model's.
    """

    delay = LIVE_DELAY

    def __init__(
        self,
        model: str | PathLike[str] | Predictor,
        expressiveness: float = 1.0,
        inputs: Collection[str] | None = None,
    ) -> None:
        predictor = model if isinstance(model, Predictor) else Predictor.load(Path(model))
        header, tiers = predictor.header, predictor.header.mapping.speaker
        if header.live is None:
            raise InputError("this model file has no live model; train with “lmde-live” in models")
        inputs = [inputs] if isinstance(inputs, str) else inputs
        if unknown := set(inputs or ()) - set(tiers.tiers()):
            raise InputError(f"the model has no input {min(unknown)!r}, only {tiers.tiers()}")
        super().__init__(tiers, header.cues, tiers.tiers() if inputs is None else inputs)
        self.expressiveness, self._threshold = expressiveness, header.live.threshold
        self._form, self._fusion = header.inputs, predictor.members[header.live.model]
        self._experts = [_Expert(predictor.members[n], self.experts) for n in header.live.experts]
        self._remember = self._fusion.timing.past(len(self._experts))
        self._smooth = self._fusion.timing.live_smoother(1)
        self._frames, self._last_nod, self._finished = 0, -REFRACTORY_FRAMES, False
        self._peaks = LivePeaks()
        self._recent: Floats = np.zeros(0, np.float32)  # the height that is not yet decided
        self._smooth(np.zeros((0, 1)))  # loads the compiled code now, and not in the first frame

    def advance(self, time: float) -> list[Moment]:
        """Call it once all input from before `time` has been given. Returns the frames that are
        newly decided, at 30 a second."""
        self.check_time(time)
        if not self.expressiveness > 0:
            raise InputError("the expressiveness must be above zero")
        if self._finished:
            raise InputError("this listener has finished; make a new one")
        first, count = self._frames, max(frame_from(time) - self._frames, 0)
        changes = self.changes_until(time)
        said = [expert.advance(changes, count) for expert in self._experts]
        if not count:
            return []
        pairs = zip(said, self._experts, strict=True)
        opinions = np.hstack([opinion(chances, e.rates, self._form) for chances, e in pairs])
        heights = self._smooth(self._fusion.on(self._remember(opinions)))[:, 0]
        self._frames += count
        skipped = max(LIVE_LAG_FRAMES - first, 0)
        return self._decide(heights[skipped:], first + skipped - LIVE_LAG_FRAMES)

    def finish(self) -> list[Moment]:
        """The frames that the end of input leaves undecided: the last probability, and no nod."""
        if self._finished:
            return []
        self._finished = True
        height = float(self._recent[-1]) if len(self._recent) else 0.0
        undecided = range(max(self._frames - LIVE_LAG_FRAMES - 1, 0), self._frames)
        return [Moment(frame / FRAME_RATE, height, False) for frame in undecided]

    def _decide(self, heights: Floats, first: int) -> list[Moment]:
        """The last of the heights waits for the next, which tells whether it is a peak."""
        if not len(heights):
            return []
        curve, known = np.concatenate([self._recent, heights]), len(self._recent)
        peaks, tops = self._peaks(heights)
        peaks, loud = peaks + first - 1, tops >= self._threshold / self.expressiveness
        nods = peaks[loud & rested(peaks, loud, self._last_nod)].tolist()
        self._last_nod = max([self._last_nod, *nods])
        self._recent = curve[-1:]
        decided, nodding = curve[:-1].tolist(), set(nods)
        return [
            Moment(frame / FRAME_RATE, height, frame in nodding)
            for frame, height in enumerate(decided, first - bool(known))
        ]


def predict_live(
    predictor: Predictor, recording: Recording, expressiveness: float = 1.0
) -> Prediction:
    tiers = predictor.header.mapping.speaker
    listener = Listener(predictor, expressiveness, recording.inputs(tiers) & {*tiers.tiers()})
    replay(recording, tiers, listener)
    moments = listener.advance(frame_count(recording.duration) / FRAME_RATE) + listener.finish()
    _, probabilities, nods = zip(*moments, strict=True)
    return Prediction(np.array(probabilities), np.flatnonzero(nods))
