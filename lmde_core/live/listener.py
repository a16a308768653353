"""A model file's live model, run as input arrives."""

import math
from collections.abc import Collection
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import REFRACTORY_FRAMES, LivePeaks, outside_refractory
from lmde_core.features.frames import frame_count, frame_from
from lmde_core.features.recording import Recording
from lmde_core.features.replay import replay
from lmde_core.features.stream import CueStream, checked_samples
from lmde_core.features.words.tokens import WordToken
from lmde_core.frame_rate import FRAME_RATE
from lmde_core.live.model import LiveModel
from lmde_core.media.sound import SAMPLE_RATE
from lmde_core.study.prediction import Prediction
from lmde_core.study.predictor import Predictor
from lmde_core.wording import quoted, some

_METHODS = {
    "words": "word_starts and word_ends",
    "audio": "hear",
    "pitch": "measure",
    "intensity": "measure",
    **dict.fromkeys(["prosody", "visual", "face"], "begin and end"),
    "thresholds": "switch",
}
# How much ignored input may come before any that the model takes, in seconds of speech.
_PATIENCE_SECONDS = 2.0
_SECONDS_A_CALL, _AUDIBLE = 0.1, 0.02
_QUIET_SHARE = 0.04  # a microphone may be open long before anyone speaks


class Moment(NamedTuple):
    time: float
    probability: float
    nod: bool


class Listener(CueStream):
    """Give it input with `hear` or `measure`, `word_starts`, `word_ends`, `begin` and `end`, and
    call `advance` as time passes. Each frame is decided `delay` seconds after its time, and never
    changes. The delay is 0, but 0.2 for a model file from release 0.1.0.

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
        self._thresholded = tuple(
            f"{normalise(rule.track)} {side} "
            for rule in tiers.thresholds
            for side in ("above", "below")
        )
        super().__init__(tiers, header.cues, tiers.tiers() if inputs is None else inputs)
        self.expressiveness, self._threshold = expressiveness, header.live.threshold
        self._model = LiveModel(predictor, header.live, self.experts)
        self._delay_frames = self._model.timing.delay_frames
        self.delay = self._delay_frames / FRAME_RATE
        self._last_nod, self._finished = -REFRACTORY_FRAMES, False
        self._peaks, self._height = LivePeaks(), 0.0
        self._given = set(tiers.tiers() if inputs is None else inputs)
        # Input that the model ignores is harmless, unless it is all that comes.
        self._fed, self._ignored, self._ignored_seconds = False, "", 0.0

    def hear(self, samples: ArrayLike) -> None:
        tiers, sound = self._tiers, checked_samples(samples)
        if tiers.audio not in self._given and not self._given.isdisjoint(
            {tiers.pitch, tiers.intensity}
        ):
            raise InputError(f"tracks cannot be replaced by audio; {self._takes()}")
        if tiers.audio in self._given:
            self._fed = True
            super().hear(sound)
        elif len(sound):
            audible = np.count_nonzero(np.abs(sound) > _AUDIBLE)
            self._ignore("audio", (audible + _QUIET_SHARE * len(sound)) / SAMPLE_RATE)

    def measure(self, pitch: float = math.nan, intensity: float = math.nan) -> None:
        if not self._awaits_voice:
            raise InputError(f"no pitch or intensity is used; {self._takes()}")
        self._fed = True
        super().measure(pitch, intensity)

    def switch(self, expert: str, time: float, cue: str, on: bool) -> None:
        super().switch(expert, time, cue, on)
        if cue.startswith(self._thresholded):
            self._fed = True

    def _queue(
        self, time: float, second: bool, tier: str, label: str, tokens: tuple[WordToken, ...] = ()
    ) -> None:
        super()._queue(time, second, tier, label, tokens)
        name = {"": self._tiers.words, "face": self._tiers.face or tier}.get(tier, tier)
        if name and normalise(name) in map(normalise, self._given):
            self._fed = True
        else:
            self._ignore(quoted(tier) if tier else "words", _SECONDS_A_CALL)

    def _ignore(self, what: str, seconds: float) -> None:
        self._ignored, self._ignored_seconds = what, self._ignored_seconds + seconds

    def _check_fed(self, patience: float) -> None:
        if not self._fed and self._ignored_seconds > patience:
            raise InputError(f"it has been given only {self._ignored}, but {self._takes()}")

    def _takes(self) -> str:
        parts = self._tiers.parts()
        ways = [
            f"{quoted(name)} through {method}"
            for part, method in _METHODS.items()
            for name in parts[part]
            if name in self._given
        ]
        return f"the model takes {some(ways, 12) or 'none of the given inputs live'}"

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
        self._check_fed(_PATIENCE_SECONDS)
        first = self._model.frames
        probabilities, heights = self._model.advance(changes, max(due - first, 0))
        return self._decide(probabilities.tolist(), heights, first) if len(heights) else []

    def finish(self) -> list[Moment]:
        """The frames that a delay leaves undecided: the last probability, and no nod."""
        if self._finished:
            return []
        self._finished = True
        self._check_fed(0.0)
        undecided = range(max(self._model.frames - self._delay_frames, 0), self._model.frames)
        return [Moment(frame / FRAME_RATE, self._height, False) for frame in undecided]

    def _decide(self, probabilities: list[float], heights: Floats, first: int) -> list[Moment]:
        """It nods as soon as a peak that reaches the threshold is over."""
        delay = self._delay_frames
        unseen = max(delay - 1 - first, 0)  # backdated to before the session
        peaks, tops = self._peaks(heights[unseen:])
        peaks = peaks + first + unseen
        loud = tops >= self._threshold / self.expressiveness
        nods = set(peaks[loud & outside_refractory(peaks, loud, self._last_nod)].tolist())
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
