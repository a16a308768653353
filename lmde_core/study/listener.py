"""A model file's live model, run as input arrives."""

from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import REFRACTORY_FRAMES, LivePeaks, rested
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
    as time passes. Each frame is decided `delay` seconds after its time, and never changes. The
    delay is 0, but 0.2 for a model file from release 0.1.0.

    Args:
        model: a model file with a live model.
        expressiveness: divides the validated threshold, so more means more nods. It may be changed
            at any time.
        inputs: the names of the speaker's tiers that will be given; by default all of the model's.
    """

    delay = 0.0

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
        self._delay_frames = self._fusion.timing.delay_frames
        self.delay = self._delay_frames / FRAME_RATE
        self._frames, self._last_nod, self._finished = 0, -REFRACTORY_FRAMES, False
        self._peaks, self._height = LivePeaks(), 0.0
        self._smooth(np.zeros((0, 1)))  # loads the compiled code now, and not in the first frame

    def advance(self, time: float) -> list[Moment]:
        """Call it once all input from before `time` has been given. Returns the frames that are
        newly decided, at 30 a second."""
        self.check_time(time)
        if not self.expressiveness > 0:
            raise InputError("the expressiveness must be above zero")
        if self._finished:
            raise InputError("this listener has finished; make a new one")
        changes, due = self.changes_until(time), frame_from(time)
        if not self._delay_frames:
            changes = [change.just_after() for change in changes]
            due = 1 - frame_from(-time)  # with the frame at `time` itself
        first, count = self._frames, max(due - self._frames, 0)
        said = [expert.advance(changes, count) for expert in self._experts]
        if not count:
            return []
        pairs = zip(said, self._experts, strict=True)
        opinions = np.hstack([opinion(chances, e.rates, self._form) for chances, e in pairs])
        heights = self._smooth(self._fusion.on(self._remember(opinions)))[:, 0]
        self._frames += count
        return self._decide(heights, first)

    def finish(self) -> list[Moment]:
        """The frames that a delay leaves undecided: the last probability, and no nod."""
        if self._finished:
            return []
        self._finished = True
        undecided = range(max(self._frames - self._delay_frames, 0), self._frames)
        return [Moment(frame / FRAME_RATE, self._height, False) for frame in undecided]

    def _decide(self, heights: Floats, first: int) -> list[Moment]:
        """It nods as soon as a peak that reaches the threshold is over."""
        delay, probabilities = self._delay_frames, heights.tolist()
        unseen = max(delay - 1 - first, 0)  # backdated to before the session
        peaks, tops = self._peaks(heights[unseen:])
        peaks, loud = peaks + first + unseen, tops >= self._threshold / self.expressiveness
        nods = set(peaks[loud & rested(peaks, loud, self._last_nod)].tolist())
        self._last_nod = max([self._last_nod, *nods])
        # A backdated nod lies on its peak, a frame before the fall.
        shown = [self._height, *probabilities[:-1]] if delay else probabilities
        self._height = probabilities[-1]
        return [
            Moment((frame - delay) / FRAME_RATE, probability, frame in nods)
            for frame, probability in enumerate(shown, first)
            if frame >= delay
        ]


def predict_live(
    predictor: Predictor, recording: Recording, expressiveness: float = 1.0
) -> Prediction:
    tiers = predictor.header.mapping.speaker
    listener = Listener(predictor, expressiveness, recording.inputs(tiers) & {*tiers.tiers()})
    replay(recording, tiers, listener)
    length = frame_count(recording.duration)
    moments = listener.advance(length / FRAME_RATE) + listener.finish()
    _, probabilities, nods = zip(*moments[:length], strict=True)
    return Prediction(np.array(probabilities), np.flatnonzero(nods))
