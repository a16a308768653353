"""A model fitted again without some inputs, for the frames that lack them.

Which inputs are missing shows only in the extracted sessions, so these fits are not in the plan.
They are cached like its steps, and so are shared between models and folds' alternatives.
"""

from collections.abc import Sequence

from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold
from lmde_core.features.inputs import MissingInputs, feeding
from lmde_core.interruption import checkpoint
from lmde_core.models.fallback import rescaled
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.execution import run_step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.steps.fit import Fit, FitOutput
from lmde_core.study.training.inputs import ExpertOutputs, Features
from lmde_core.study.training.labelled import LabelledSessions
from lmde_core.study.training.missing import Missingness
from lmde_core.study.training.thresholds import operating_point

_NOTHING = MissingInputs()


class Reduction:
    """The reduced versions of one model on one fold."""

    def __init__(
        self,
        chosen: FitOutput,
        alternatives: Sequence[FitOutput],
        data: LabelledSessions,
        fold: Fold,
        workspace: Workspace,
    ) -> None:
        self._fold, self._workspace = fold, workspace
        self._alternatives = [alternative.step() for alternative in alternatives]
        first = self._alternatives[0]
        self._experts = {key: FitOutput(key, workspace).step() for key in first.experts}
        sources = [step.source for step in (first, *self._experts.values())]
        features = [source for source in sources if isinstance(source, Features)]
        self._missing = Missingness(features, first.speakers, data, fold, workspace)
        self.versions = self._validated_versions()
        if not fold.test:
            self._add_anticipated_versions(chosen)

    def threshold_for(self, outputs: list[Floats], without: MissingInputs = _NOTHING) -> float:
        validated = self._fold.validated
        data = self._missing.suited_to(without)
        return operating_point(data, validated, [outputs[n] for n in validated]).threshold

    def fall_back(self, outputs: list[Floats], threshold: float) -> None:
        """Where test sessions lack inputs, put the reduced versions' outputs into `outputs`."""
        options = [_NOTHING, *self.versions]
        for number, (without, step) in enumerate(self.versions.items(), 1):
            own = FitOutput(step.key, self._workspace).smoothed_outputs()
            own_threshold = self.threshold_for(own, without)
            for session in self._fold.test:
                for missing, frames in self._missing.stretches[session]:
                    if self._missing.version_for(missing, options) == number:
                        curve = own[session][frames]
                        outputs[session][frames] = rescaled(curve, own_threshold, threshold)

    def put_versions(self, bundle: Bundle) -> None:
        """For the model file. Their fits are not in the plan, so the cache may not keep them."""
        bundle.facts["reduced"] = []
        bundle.facts["worth"] = self._missing.worth if self.versions else {}
        for without, step in self.versions.items():
            outputs = FitOutput(step.key, self._workspace).smoothed_outputs()
            keys = [step.key, *step.experts]
            threshold = self.threshold_for(outputs, without)
            bundle.facts["reduced"].append((sorted(without), threshold, keys))
            for key in set(keys) - bundle.facts.keys():
                bundle.put_bundle(key, FitOutput(key, self._workspace).model())

    def _validated_versions(self) -> dict[MissingInputs, Fit]:
        versions = {}
        for missing in self._missing.observed():
            fits = [self._fit_without(step, missing) for step in self._alternatives]
            if possible := [fit for fit in fits if fit]:
                versions[missing] = max(
                    possible, key=lambda fit: FitOutput(fit.key, self._workspace).validation
                )
        return versions

    def _add_anticipated_versions(self, chosen: FitOutput) -> None:
        """Those that only new data may need are made with less validation."""
        first = self._alternatives[0]
        quick = first.changed(
            learner=first.learner.narrowed(chosen.variance, chosen.timing.smoothing)
        )
        for missing in self._missing.anticipated():
            if missing not in self.versions and (fit := self._fit_without(quick, missing)):
                self.versions[missing] = fit

    def _fit_without(self, step: Fit, missing: MissingInputs) -> Fit | None:
        """The step as it would be without those inputs, run. None if nothing is left to fit."""
        source: Features | ExpertOutputs | None
        if isinstance(step.source, Features):
            source = self._features_without(step.source, missing)
        else:
            source = self._experts_without(step.source, missing)
        if source is None:
            return None
        step = step.changed(source=source)
        checkpoint()
        try:
            run_step(step.key, step, self._workspace)
        except InputError:  # too few sessions have what is left
            return None
        return step

    def _features_without(self, source: Features, missing: MissingInputs) -> Features | None:
        inputs, gone = self._missing.inputs, missing | self._missing.unused
        without = missing & feeding(inputs, source.designs)
        if not without:
            return source
        designs = tuple(design for design in source.designs if feeding(inputs, [design]) - gone)
        if not designs:
            return None
        speaker = self._alternatives[0].speakers[0]
        changes = {"designs": designs, "speaker": speaker, "without": tuple(sorted(without))}
        return source.model_copy(update=changes)

    def _experts_without(
        self, source: ExpertOutputs, missing: MissingInputs
    ) -> ExpertOutputs | None:
        fits = [self._fit_without(self._experts[key], missing) for key in source.experts]
        keys = tuple(fit.key for fit in fits if fit)
        return source.model_copy(update={"experts": keys}) if keys else None
