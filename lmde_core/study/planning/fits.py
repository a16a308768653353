"""The steps that fit each model of the catalogue. Models that need the same step share it."""

from dataclasses import dataclass, field

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.features.grouping import ExpertDesign
from lmde_core.models.chain_learner import ChainLearner
from lmde_core.models.frame_learner import BoostedLearner, FrameLearner
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.step import Key
from lmde_core.study.catalogue import (
    MODELS,
    SEARCHED,
    WITH_FUSION,
    WITH_HIDDEN_STATES,
    is_frame_wise,
    title_of,
)
from lmde_core.study.spec import Spec
from lmde_core.study.steps.balance import PlannedFold
from lmde_core.study.steps.fit import AnyLearner, Fit
from lmde_core.study.steps.select import Method, Select
from lmde_core.study.training.inputs import ExpertOutputs, Features
from lmde_core.study.training.labelled import Labelling
from lmde_core.wording import counted

_MOST_JOINT_ROUNDS = 20
_SELECTING: dict[str, Method] = {"lmde-sparse": "sparse", "lmde-greedy": "greedy"}


def learner_for(model: str, spec: Spec, hidden_states: int, is_fusion: bool) -> AnyLearner:
    """The one place where a model's name and the settings decide how it is trained."""
    variances = spec.fusion_variances if is_fusion else spec.variances
    if model == "boosted":
        return BoostedLearner(variances=variances, smoothing=spec.smoothing, seed=spec.seed)
    # Steps that draw nothing at random are shared between seeds.
    seed = spec.seed if hidden_states > 1 else 0
    if is_frame_wise(model, spec.training):
        memory = [seconds for seconds in spec.memory if seconds] if is_fusion else []
        return FrameLearner(
            hidden_states=hidden_states,
            variances=variances,
            smoothing=spec.smoothing,
            seed=seed,
            memory=tuple(memory),
            offsets=spec.rate_offsets,
        )
    return ChainLearner(
        kind="hmm" if model == "hmm" else "crf",
        hidden_states=hidden_states,
        # Restarts matter under the weakest prior, so a fusion's path starts there.
        variances=variances[::-1] if is_fusion else variances,
        seed=seed,
        restarts=spec.restarts if hidden_states > 1 else 1,
    )


@dataclass
class FitPlanner:
    """Adds the steps that fit one model on one fold."""

    plan: Plan
    spec: Spec
    model: str
    designs: tuple[ExpertDesign, ...]
    labelling: Labelling
    speakers: tuple[SpeakerTiers, ...]
    fold: PlannedFold
    fold_name: str
    ready: list[Key]  # what every step needs
    selections: dict[Key, str] = field(default_factory=dict)  # each with its pool

    def alternatives(self) -> tuple[Key, ...]:
        """The fits among which validation chooses."""
        model, spec = self.model, self.spec
        source: Features | ExpertOutputs
        if model in WITH_FUSION:
            source = ExpertOutputs(
                experts=self.experts(), form=spec.fusion_inputs, in_sample=self._is_in_sample
            )
        elif model in SEARCHED:
            source = self._searched_features()
        elif model in MODELS:
            source = Features(designs=self.designs)
        else:
            [design] = [
                each for each in self.designs if model in (each.name, f"{each.name}-sparse")
            ]
            return (self._expert(design, None if model == design.name else "sparse"),)
        title = title_of(model, spec.top_k)
        if model in ("logistic", "boosted"):
            title = title.lower()
        options = spec.hidden_states if model in WITH_HIDDEN_STATES else (1,)
        learners = [learner_for(model, spec, states, model in WITH_FUSION) for states in options]
        return tuple(self._add_fit(title, source, learner) for learner in learners)

    def experts(self) -> tuple[Key, ...]:
        if self.model not in WITH_FUSION:
            return ()
        return tuple(self._expert(design, _SELECTING.get(self.model)) for design in self.designs)

    @property
    def _is_in_sample(self) -> bool:
        return self.spec.fusion_training == "in-sample" and not self.labelling.live

    def _searched_features(self) -> Features:
        kept = self._add_selection("individual", self.designs, self.spec.individually_kept)
        if self.model == "joint":
            kept = self._add_selection("joint", self.designs, _MOST_JOINT_ROUNDS, kept)
            return Features(designs=self.designs, selection=kept)
        designs = self.designs
        if self.model == "unimodal":
            designs = tuple(design for design in designs if "visual" not in design.origins())
        return Features(designs=designs, selection=kept, every_encoding=True)

    def _expert(self, design: ExpertDesign, method: Method | None) -> Key:
        name = title_of(design.name).lower()
        title = f"the live {name} expert" if self.labelling.live else f"the {name} expert"
        selection = None
        if method:
            selection = self._add_selection(method, (design,), self.spec.top_k)
            title += " on its choice"
        source = Features(designs=(design,), selection=selection)
        learner = learner_for(self.model, self.spec, 1, is_fusion=False)
        return self._add_fit(title, source, learner, self._is_in_sample)

    def _add_selection(
        self,
        method: Method,
        designs: tuple[ExpertDesign, ...],
        count: int,
        among: Key | None = None,
    ) -> Key:
        step = Select(
            labelling=self.labelling,
            fold=self.fold,
            designs=designs,
            method=method,
            count=count,
            tried=self.spec.ranking_steps if method == "sparse" else self.spec.preselected,
            among=among,
        )
        pool = designs[0].name if method in _SELECTING.values() else ""
        features = f"{title_of(pool).lower()} features" if pool else "features"
        title = f"{self.fold_name}: {method} selection of {features}"
        needs = [*self.ready, among] if among else self.ready
        key = self.plan.add(step, title, needs, 1 if method == "sparse" else 15)
        self.selections[key] = pool
        return key

    def _add_fit(
        self,
        title: str,
        source: Features | ExpertOutputs,
        learner: AnyLearner,
        in_sample: bool = False,
    ) -> Key:
        step = Fit(
            labelling=self.labelling,
            fold=self.fold,
            source=source,
            learner=learner,
            speakers=self.speakers,
            in_sample=in_sample,
        )
        if learner.hidden_states > 1:
            title += f" with {counted(learner.hidden_states, 'hidden state')}"
        needs = [*self.ready, *source.needs()]
        return self.plan.add(step, f"{self.fold_name}: fit {title}", needs, learner.cost())
