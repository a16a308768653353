"""A model file, applied to whole sessions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import find_peaks
from lmde_core.features.experts import Speaker, parsed_experts
from lmde_core.features.frames import frame_count
from lmde_core.features.inputs import inputs_of, stretches
from lmde_core.features.recording import Recording
from lmde_core.features.space import SessionEvents
from lmde_core.models.fallback import rescaled
from lmde_core.models.fusion import Mixture
from lmde_core.pipeline.bundle import Bundle
from lmde_core.study.model_file import ModelHeader, PredictionRule, StoredModel, opened_model_file
from lmde_core.study.prediction import Prediction


class Predictor:
    """A trained model with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        offline = [version for output in self.header.outputs for version in output.versions]
        live = self.header.live.versions if self.header.live else ()
        names = {name for each in (*offline, *live) for name in (each.model, *each.experts)}
        self.models = {
            name: StoredModel.of_bundle(bundle.get_bundle(name)) for name in sorted(names)
        }
        if self.header.outputs[0].gesture:
            raise ValueError("the first output must be for any backchannel")
        if not all(map(self._fits_together, (*offline, *live))):
            raise ValueError("the models do not fit together")
        if not all(map(self._can_run_live, live)):
            raise ValueError("the live model is not live")

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        with opened_model_file(path) as bundle:
            return cls(bundle)

    def mixture(self, output: PredictionRule) -> Mixture:
        experts = [self.models[name].fitted for name in output.experts]
        return Mixture(experts, self.models[output.model].fitted, self.header.inputs)

    def predict(self, recording: Recording, expressiveness: float = 1.0) -> Prediction:
        """Predict one session, whose tiers go by the names that they had in training."""
        speaker, length = self.header.mapping.speaker, frame_count(recording.duration)
        events = Speaker(recording, speaker, self.header.cues).events(self._must_parse())
        output_of = self._outputs_for(events, length)
        predictions = {}
        for output in self.header.outputs:
            probabilities, curve = np.zeros((2, length))
            found = stretches(output.worth, inputs_of(speaker), events, length)
            for missing, own in found.items():
                version = output.versions[output.version_for(missing)]
                probabilities[own] = output_of(version)[:, output.columns].sum(axis=1)[own]
                curve[own] = rescaled(probabilities[own], version.threshold, output.threshold)
            frames, heights = find_peaks(curve)
            predicted = frames[heights >= output.threshold / expressiveness]
            predictions[output.gesture or ""] = Prediction(probabilities, predicted)
        return replace(predictions.pop(""), gestures=predictions)

    def _outputs_for(
        self, events: SessionEvents, length: int
    ) -> Callable[[PredictionRule], Floats]:
        """Versions and gestures share models, each of which is run once."""

        @cache
        def on_features(name: str) -> Floats:
            fitted, space = self.models[name].fitted, self.models[name].space
            assert space is not None
            if not space.sees(events):
                return fitted.idle_output(length)
            return fitted.outputs(space.frames([events], [length]))[0]

        fused: dict[str, Floats] = {}

        def output_of(version: PredictionRule) -> Floats:
            if not version.experts:
                timing = self.models[version.model].fitted.timing
                return timing.smoothed(on_features(version.model))
            if version.model not in fused:
                experts = [on_features(name) for name in version.experts]
                fused[version.model] = self.mixture(version).fuse(experts)
            return fused[version.model]

        return output_of

    def _must_parse(self) -> bool:
        origins = set[str]()
        for stored in self.models.values():
            if stored.space and not stored.fitted.timing.live:
                origins.update(*(block.design.origins() for block in stored.space.blocks))
        return not origins.isdisjoint(parsed_experts(self.header.mapping.speaker))

    def _fits_together(self, output: PredictionRule) -> bool:
        top, experts = self.models[output.model], [self.models[name] for name in output.experts]
        if not set(output.columns) <= set(range(len(top.fitted.base_rates) - 1)):
            return False
        if top.space:
            return not experts
        if not experts or not all(expert.space for expert in experts):
            return False
        columns = sum(len(expert.fitted.base_rates) - 1 for expert in experts)
        return columns * top.fitted.timing.copies == len(top.weights)

    def _can_run_live(self, output: PredictionRule) -> bool:
        """It must be a live fusion of live experts that have two states each."""
        experts = [self.models[name] for name in output.experts]
        if not experts or not self.models[output.model].fitted.timing.live:
            return False
        return all(expert.fitted.timing.live and expert.weights.shape[1] == 2 for expert in experts)
