"""The step that fits a model of any kind. It never reads a test session's labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.arrays import Floats, Integers
from lmde_core.evaluation.splits import Fold
from lmde_core.models.chain_learner import ChainLearner
from lmde_core.models.frame_learner import BoostedLearner, FrameLearner
from lmde_core.models.learner import InnerFold, TrainingData
from lmde_core.models.model import FittedModel
from lmde_core.models.timing import Timing
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.model_file import StoredModel
from lmde_core.study.steps.balance import PlannedFold, resolve
from lmde_core.study.training.inputs import (
    HELD_OUT,
    ExpertOutputs,
    Features,
    in_sample_name,
    put_outputs,
)
from lmde_core.study.training.labelled import LabelledSessions, Labelling
from lmde_core.study.training.thresholds import operating_point

AnyLearner = Annotated[ChainLearner | FrameLearner | BoostedLearner, Field(discriminator="kind")]


class Fit(Step):
    """Validates a model on a fold, refits it on all training sessions, and predicts each session
    with a fit that has not seen it, where there is one."""

    labelling: Labelling
    fold: PlannedFold
    source: Features | ExpertOutputs
    learner: AnyLearner
    speakers: tuple[SpeakerTiers, ...]  # each extract's
    in_sample: bool = False  # also keep each fit's outputs on its own training sessions

    @property
    def experts(self) -> tuple[Key, ...]:
        return self.source.experts if isinstance(self.source, ExpertOutputs) else ()

    def run(self, workspace: Workspace) -> Bundle:
        sessions, fold = LabelledSessions(self.labelling, workspace), resolve(self.fold, workspace)
        sessions.require_backchannels(fold.train)
        timing = self.learner.timing(is_live=bool(self.labelling.live))
        data = self.source.training_data(sessions, fold, timing, workspace)
        score, inner, refit = self.learner.validate_and_fit(data)

        bundle = Bundle({"validation": score, "step": self.model_dump_json()})
        fits: list[tuple[InnerFold, FittedModel]] = [*enumerate(inner), (None, refit)]
        held_out = self._store_outputs(bundle, data, fold, fits)
        refit = replace(refit, timing=self._best_timing(sessions, fold, timing, held_out))
        bundle.put_bundle("model", StoredModel(refit, data.space).as_bundle())
        if self.learner.hidden_states > 1 and fold.test:
            bundle.put_list("states", list(self._likeliest_states(data, refit, fold.test)))
        return bundle

    def _store_outputs(
        self,
        bundle: Bundle,
        data: TrainingData,
        fold: Fold,
        fits: list[tuple[InnerFold, FittedModel]],
    ) -> list[Floats]:
        """Returns each session's held-out output."""
        everyone = range(len(data.lengths))
        outputs, rates = dict[int, Floats](), dict[int, Floats]()
        parts = [*fold.validation, (*fold.rest, *fold.test)]
        for (number, fitted), part in zip(fits, parts, strict=True):
            found = dict(self._outputs(data, fitted, everyone if self.in_sample else part, number))
            outputs |= {session: found[session] for session in part}
            rates |= dict.fromkeys(part, fitted.base_rates)
            if self.in_sample:
                own_rates = [fitted.base_rates for _ in everyone]
                put_outputs(bundle, in_sample_name(number), list(found.values()), own_rates)
        held_out = [outputs[session] for session in everyone]
        put_outputs(bundle, HELD_OUT, held_out, [rates[session] for session in everyone])
        return held_out

    def _outputs(
        self, data: TrainingData, fitted: FittedModel, sessions: Sequence[int], fold: InnerFold
    ) -> Iterator[tuple[int, Floats]]:
        for batch in self.learner.batches(sessions):
            for session, output in zip(batch, fitted.outputs(data.whole(batch, fold)), strict=True):
                has_inputs = data.has_inputs(session)
                yield session, output if has_inputs else fitted.idle_output(len(output))

    def _best_timing(
        self, sessions: LabelledSessions, fold: Fold, timing: Timing, outputs: list[Floats]
    ) -> Timing:
        def reached(option: Timing) -> float:
            smoothed = [option.smoothed(outputs[session]) for session in fold.validated]
            return operating_point(sessions, fold.validated, smoothed).score

        options = [timing.model_copy(update={"smoothing": s}) for s in self.learner.smoothing]
        return max(options, key=reached) if len(options) > 1 else options[0]

    def _likeliest_states(
        self, data: TrainingData, fitted: FittedModel, sessions: Sequence[int]
    ) -> Iterator[Integers]:
        for batch in self.learner.batches(sessions):
            for marginals in fitted.model.state_marginals(data.whole(batch, None)):
                yield marginals.argmax(axis=1).astype(np.uint8)


class FitOutput:
    """What a `Fit` step has stored."""

    def __init__(self, key: Key, workspace: Workspace) -> None:
        self.key, self._workspace = key, workspace
        facts = workspace.load(key, "facts").facts
        self.validation: float = facts["validation"]
        self.variance: float | None = facts["model"]["variance"]
        self.hidden_states: int = facts["model"]["hidden_states"]
        self.timing = Timing(**facts["model"]["timing"])
        self._step: str = facts["step"]

    def step(self) -> Fit:
        return Fit.model_validate_json(self._step)

    def model(self) -> Bundle:
        return self._workspace.load(self.key, "model").get_bundle("model")

    def smoothed_outputs(self) -> list[Floats]:
        """Each session's held-out output."""
        name = f"outputs {HELD_OUT}"
        outputs = self._workspace.load(self.key, name).get_list(name)
        return [self.timing.smoothed(output) for output in outputs]

    def states(self) -> list[Integers]:
        """Each test session's likeliest hidden states, if there are several."""
        bundle = self._workspace.load(self.key, "states")
        return bundle.get_list("states") if "states" in bundle.arrays else []
