"""A live model's curve as cues change, from the version that suits the inputs at each frame."""

from collections import Counter, deque
from collections.abc import Collection, Sequence
from itertools import product

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.features.frames import frame_from
from lmde_core.features.inputs import inputs_of
from lmde_core.features.stream import CueChange
from lmde_core.live.running_score import RunningScore
from lmde_core.models.fallback import rescaled
from lmde_core.study.model_file import PredictionRule, StoredModel
from lmde_core.study.predictor import Predictor

_HISTORY_SECONDS = 30.0  # from which a version catches up when it is first needed


class _RunningExpert:
    def __init__(self, stored: StoredModel, present: Collection[str], first: int) -> None:
        assert stored.space is not None
        [block] = stored.space.blocks
        self._fitted = stored.fitted
        biases = stored.fitted.model.arrays()["biases"]
        self._has_input = not set(present).isdisjoint(block.design.origins())
        self._score = RunningScore(block, stored.weights[:, 1], first)
        self._bias = biases[1] - biases[0]

    def advance(self, changes: Sequence[CueChange], frames: int) -> Floats:
        if not self._has_input:
            return self._fitted.idle_output(frames)
        odds = np.exp(np.minimum(self._score.advance(changes, frames) + self._bias, 700.0))
        return np.asarray((odds / (1 + odds))[:, None], np.float32)


class _RunningMixture:
    def __init__(
        self, predictor: Predictor, output: PredictionRule, present: Collection[str], first: int
    ) -> None:
        self._experts = [
            _RunningExpert(predictor.models[name], present, first) for name in output.experts
        ]
        self._fuse = predictor.mixture(output).running()

    def advance(self, changes: Sequence[CueChange], frames: int) -> Floats:
        outputs = [expert.advance(changes, frames) for expert in self._experts]
        return self._fuse(outputs)[:, 0] if frames else np.zeros(0)


class LiveModel:
    def __init__(
        self, predictor: Predictor, output: PredictionRule, present: Collection[str]
    ) -> None:
        """`present` names the built-in experts that get any input."""
        self._predictor, self._output, self._present = predictor, output, present
        self.timing = predictor.models[output.model].fitted.timing
        self.frames = 0
        self.timing.live_smoother(1)(np.zeros((0, 1)))  # loads compiled code before the first frame
        self._inputs = inputs_of(predictor.header.mapping.speaker)
        self._marks = set[tuple[str, str]]()
        for each in self._inputs.values():
            self._marks.update(product(each.experts, each.marks))
        self._marked, self._due = Counter[tuple[str, str]](), deque[CueChange]()
        self._current = self._suited()
        self._running: dict[int, _RunningMixture] = {}
        self._history, self._since = deque[CueChange](), 0.0
        self._open = Counter[tuple[str, str]]()  # the cues that are on as the history starts

    def advance(self, changes: Sequence[CueChange], frames: int) -> tuple[Floats, Floats]:
        """The next frames' probabilities, and their heights against the full model's threshold."""
        chosen, versions = self._choices(changes, frames), self._output.versions
        for number in set(chosen) - self._running.keys():
            self._running[number] = self._caught_up(versions[number])
        probabilities, heights = np.zeros((2, frames))
        for number, version in self._running.items():
            curve, own = version.advance(changes, frames), np.equal(chosen, number)
            probabilities[own] = curve[own]
            heights[own] = rescaled(curve[own], versions[number].threshold, self._output.threshold)
        self.frames += frames
        if len(self._running) < len(versions):
            self._keep(changes)
        return probabilities, heights

    def _choices(self, changes: Sequence[CueChange], frames: int) -> list[int]:
        self._due.extend(change for change in changes if change[2:] in self._marks)
        chosen = []
        for frame in range(self.frames, self.frames + frames):
            while self._due and frame_from(self._due[0].time) <= frame:
                _count(self._marked, self._due.popleft())
                self._current = self._suited()
            chosen.append(self._current)
        return chosen

    def _suited(self) -> int:
        missing = set()
        for name, (experts, marks, _) in self._inputs.items():
            is_marked = any(self._marked[cue] for cue in product(experts, marks))
            if is_marked or set(experts).isdisjoint(self._present):
                missing.add(name)
        return self._output.version_for(missing)

    def _keep(self, changes: Sequence[CueChange]) -> None:
        self._history.extend(changes)
        while self._history and self._history[0].time < self._history[-1].time - _HISTORY_SECONDS:
            self._since = self._history[0].time
            _count(self._open, self._history.popleft())

    def _caught_up(self, output: PredictionRule) -> _RunningMixture:
        first = frame_from(self._since)
        version = _RunningMixture(self._predictor, output, self._present, first)
        begun = [CueChange(self._since, False, *cue) for cue in self._open.elements()]
        version.advance([*begun, *self._history], self.frames - first)
        return version


def _count(on: Counter[tuple[str, str]], change: CueChange) -> None:
    cue = (change.expert, change.cue)
    on[cue] += -1 if change.ends else 1
    if on[cue] <= 0:
        del on[cue]
