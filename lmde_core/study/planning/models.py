"""The steps that fit, score and rank every model of an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.errors import InputError
from lmde_core.evaluation.chunks import Chunks
from lmde_core.evaluation.scores import Criterion
from lmde_core.evaluation.splits import Fold
from lmde_core.features.experts import any_live
from lmde_core.features.grouping import ExpertDesign
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.step import Key
from lmde_core.study.catalogue import LIVE, MODELS, NEVER_MAIN, RULES, title_in_results, title_of
from lmde_core.study.follow_ups import (
    FOLLOW_UPS,
    ONE_EXPERT,
    SHARES,
    TOO_FEW_GROUPS,
    has_several_experts,
    supported_shares,
)
from lmde_core.study.planning.fits import FitPlanner
from lmde_core.study.results import ModelVariant, Setup
from lmde_core.study.spec import Spec
from lmde_core.study.steps.balance import BalancedFold, PlannedFold
from lmde_core.study.steps.collect import (
    FINAL_MODEL,
    Collect,
    PlannedSelection,
    PlannedShare,
    share_title,
)
from lmde_core.study.steps.final_model import FinalModel
from lmde_core.study.steps.rank import Rank
from lmde_core.study.steps.score import ScoreModel, ScoreRule
from lmde_core.study.steps.subsample import Subsample
from lmde_core.study.training.labelled import Labelling
from lmde_core.wording import some

MOST_GESTURES = 5
MOST_STEPS = 20_000


class Prepared(NamedTuple):
    """The steps that come before any model."""

    extracts: tuple[Key, ...]
    speakers: tuple[SpeakerTiers, ...]  # each extract's
    live_extracts: tuple[Key, ...]
    checks: tuple[Key, ...]  # of leaks, and the balancing of folds
    compilation: Key


class TrainingGroups(NamedTuple):
    """What a learning curve starts from."""

    counts: list[int]  # in each fold
    subsample: Subsample  # for any share


class _Gesture(NamedTuple):
    number: int | None
    name: str | None


_ANY_GESTURE = _Gesture(None, None)


class ModelPlanner:
    def __init__(
        self, plan: Plan, spec: Spec, designs: list[ExpertDesign], prepared: Prepared
    ) -> None:
        assert spec.mapping is not None
        self._plan, self._spec, self._prepared = plan, spec, prepared
        self._designs = tuple(designs)
        self._live_designs = tuple(
            design.hindsight_free() for design in designs if any_live(design.origins())
        )
        self._ready = [prepared.compilation, *prepared.checks, *prepared.extracts]
        self._gestures = [] if spec.gestures == "merged" else spec.mapping.target.gestures()
        if spec.gestures != "merged" and not 2 <= len(self._gestures) <= MOST_GESTURES:
            raise InputError(
                f"to tell gestures apart, the target needs 2 to {MOST_GESTURES} values or tiers"
            )
        self._labelling = self._labelling_for(spec.label_durations[0], _ANY_GESTURE)
        self._selections: dict[Key, PlannedSelection] = {}
        self._left_out: dict[str, str] = {}

    def add_steps(
        self, setup: Setup, folds: list[PlannedFold], everything: Fold, groups: TrainingGroups
    ) -> Collect:
        """Returns the step that collects them. `everything` trains on all sessions."""
        models = self._scored_models()
        main = self._main_model(models)
        models.sort(key=lambda model: model != main)
        variants: dict[str, tuple[ModelVariant, Key]] = {}
        offline = []
        for gesture in [_ANY_GESTURE, *(_Gesture(*each) for each in enumerate(self._gestures))]:
            for duration in self._spec.label_durations:
                variants |= self._add_variants(models, duration, gesture, folds)
            offline.append(self._add_final_model(main, gesture, everything))
        live = self._add_final_model(LIVE, _ANY_GESTURE, everything) if LIVE in models else None
        ablations = self._add_ablations(main, folds) if self._spec.ablation else {}
        shares = self._add_shares(main, groups) if self._spec.learning_curve else []
        return Collect(
            setup=setup,
            labelling=self._labelling,
            folds=tuple(folds),
            main=main,
            variants=variants,
            left_out=self._left_out,
            offline=tuple(offline),
            live=live,
            experts=tuple(design.name for design in self._designs),
            rankings=self._add_rankings(setup, folds),
            selections=tuple(self._selections.values()),
            ablations=ablations,
            shares=tuple(shares),
        )

    def _add_ablations(self, main: str, folds: Sequence[PlannedFold]) -> dict[str, Key]:
        """The other experts' fits are the main model's own steps."""
        used = [
            design.name
            for design in self._designs
            if main != "unimodal" or "visual" not in design.origins()
        ]
        if not has_several_experts(main, used):
            self._left_out[FOLLOW_UPS["ablation"]] = ONE_EXPERT
            return {}
        scores = {}
        for name in used:
            others = tuple(design for design in self._designs if design.name != name)
            scores[name] = self._add_rerun(main, f"without {title_of(name)}", others, folds, folds)
        return scores

    def _add_shares(self, main: str, groups: TrainingGroups) -> list[PlannedShare]:
        supported = supported_shares(groups.counts)
        if not supported:
            self._left_out[FOLLOW_UPS["learning_curve"]] = TOO_FEW_GROUPS
            return []
        planned, count = [], len(groups.counts)
        for share in SHARES:
            if share not in supported:
                self._left_out[share_title(share)] = "the training sets have too few groups for it"
                continue
            step = groups.subsample.changed(share=share)
            key = self._plan.add(step, f"Draw {share:.0%} of the training groups", self._ready)
            folds = tuple(BalancedFold(step=key, number=number) for number in range(2 * count))
            scored, fitted = folds[:count], folds[count:]
            score = self._add_rerun(main, f"on {share:.0%}", self._designs, fitted, scored, key)
            planned.append(PlannedShare(share, scored, score))
        return planned

    def _add_rerun(
        self,
        model: str,
        qualifier: str,
        designs: tuple[ExpertDesign, ...],
        fitted: Sequence[PlannedFold],
        scored: Sequence[PlannedFold],
        *needs: Key,
    ) -> Key:
        """The scoring step of the main model with other experts, or on other folds."""
        fits = []
        for number, fold in enumerate(fitted, 1):
            planner = self._fit_planner(model, self._labelling, fold, f"Fold {number}, {qualifier}")
            fits.append(
                replace(planner, designs=designs, ready=[*self._ready, *needs]).alternatives()
            )
            self._check_size()
        step = ScoreModel(labelling=self._labelling, folds=tuple(scored), fits=tuple(fits))
        title = f"Score {title_of(model, self._spec.top_k)} {qualifier}"
        return self._plan.add(step, title, [*needs, *(key for each in fits for key in each)])

    def _check_size(self) -> None:
        if len(self._plan.steps) > MOST_STEPS:
            raise InputError(
                f"that is over the limit of {MOST_STEPS:,} steps; choose fewer models or folds"
            )

    def _scored_models(self) -> list[str]:
        is_visual = ["visual" in design.origins() for design in self._designs]
        models = []
        for choice in MODELS:
            if choice not in (*self._spec.models, "chance"):
                continue
            if choice == "unimodal" and (all(is_visual) or not any(is_visual)):
                self._left_out[title_of(choice)] = "it needs both visual cues and others"
            elif choice == LIVE and not self._live_designs:
                self._left_out[title_of(choice)] = "tags and parses are not known live"
            else:
                models += self._models_of(choice)
        return models

    def _models_of(self, choice: str) -> list[str]:
        """The models that are scored for one choice in the catalogue."""
        if choice == "experts":
            return [design.name for design in self._designs]
        if choice == "lmde-sparse":
            return [choice, *(f"{design.name}-sparse" for design in self._designs)]
        return [choice]

    def _main_model(self, models: list[str]) -> str:
        possible = [model for model in models if model not in NEVER_MAIN]
        if not possible:
            raise InputError(f"no model is left to train: {some([*self._left_out.values()])}")
        wanted = self._models_of(self._spec.main_model or "")
        return next((model for model in wanted if model in possible), possible[0])

    def _labelling_for(self, duration: float, gesture: _Gesture) -> Labelling:
        spec, chunks = self._spec, None
        if spec.sampling == "chunks":
            chunks = Chunks(
                most=spec.chunk_count,
                sizes=spec.chunk_sizes,
                borders=spec.chunk_borders,
                seed=spec.seed,
            )
        return Labelling(
            extracts=self._prepared.extracts,
            label_duration=duration,
            label_lead=duration / 2 if spec.label_anchor == "centre" else 0.0,
            window=(spec.hit_before, spec.hit_after),
            criterion=Criterion(average=spec.criterion, beta=spec.beta),
            chunks=chunks,
            classes=len(self._gestures) + 1 if spec.gestures == "joint" else 2,
            gesture=gesture.number,
        )

    def _add_variants(
        self, models: list[str], duration: float, gesture: _Gesture, folds: list[PlannedFold]
    ) -> dict[str, tuple[ModelVariant, Key]]:
        spec, labelling = self._spec, self._labelling_for(duration, gesture)
        qualifiers = []
        if gesture.name:
            qualifiers.append(gesture.name)
            models = [model for model in models if model != LIVE]
        if duration != self._labelling.label_duration:
            qualifiers.append(f"{duration:g} s")
            models = [model for model in models if model not in RULES]  # they use no labels
        named_folds = {f"Fold {number}": fold for number, fold in enumerate(folds, 1)}
        variants = {}
        for model in models:
            variant = ModelVariant(
                model=model,
                title=", ".join([title_in_results(model, spec.top_k, spec.training), *qualifiers]),
                label_duration=duration,
                gesture=gesture.name,
                mode="live" if model == LIVE else "offline",
            )
            key, _ = self._add_scoring(model, labelling, named_folds)
            variants["/".join([model, *qualifiers])] = (variant, key)
        return variants

    def _add_final_model(self, model: str, gesture: _Gesture, everything: Fold) -> FinalModel:
        labelling = self._labelling_for(self._labelling.label_duration, gesture)
        key, experts = self._add_scoring(model, labelling, {FINAL_MODEL: everything})
        columns: Sequence[int] = [0]
        if labelling.classes > 2 and model != LIVE:
            columns = range(labelling.classes - 1) if gesture.number is None else [gesture.number]
        return FinalModel(gesture=gesture.name, score=key, experts=experts, columns=tuple(columns))

    def _add_scoring(
        self, model: str, labelling: Labelling, folds: dict[str, PlannedFold]
    ) -> tuple[Key, tuple[Key, ...]]:
        """The model's scoring step, and its experts' steps on the last fold."""
        prepared, title = self._prepared, f"Score {title_of(model, self._spec.top_k)}"
        for rule in RULES:
            if rule == model:
                scoring = ScoreRule(
                    labelling=labelling,
                    folds=tuple(folds.values()),
                    rule=rule,
                    seed=self._spec.seed,
                )
                return self._plan.add(scoring, title, [*prepared.checks, *prepared.extracts]), ()
        if model == LIVE:
            labelling = labelling.model_copy(update={"live": prepared.live_extracts, "classes": 2})
        fits = []
        for name, fold in folds.items():
            planner = self._fit_planner(model, labelling, fold, name)
            fits.append(planner.alternatives())
            if labelling == self._labelling:
                for key, pool in planner.selections.items():
                    self._selections[key] = PlannedSelection(name, pool, key)
            self._check_size()
        step = ScoreModel(labelling=labelling, folds=tuple(folds.values()), fits=tuple(fits))
        needs = [key for alternatives in fits for key in alternatives]
        return self._plan.add(step, title, needs), planner.experts()

    def _fit_planner(
        self, model: str, labelling: Labelling, fold: PlannedFold, fold_name: str
    ) -> FitPlanner:
        if labelling.classes > 2:  # one multi-label model serves every gesture
            labelling = labelling.model_copy(update={"gesture": None})
        return FitPlanner(
            plan=self._plan,
            spec=self._spec,
            model=model,
            designs=self._live_designs if labelling.live else self._designs,
            labelling=labelling,
            speakers=self._prepared.speakers,
            fold=fold,
            fold_name=fold_name,
            ready=[*self._ready, *labelling.live],
        )

    def _add_rankings(self, setup: Setup, folds: list[PlannedFold]) -> tuple[Key, ...]:
        spec = self._spec
        if {"lmde", "experts", "lmde-sparse"}.isdisjoint(spec.models):
            return ()
        # Rankings are about any backchannel, and a path over chunks would rank by a skewed sample.
        labelling = self._labelling.model_copy(update={"classes": 2, "chunks": None})
        is_frame_wise, keys = spec.training == "frames", []
        for design in self._designs:
            step = Rank(
                labelling=labelling,
                folds=tuple(folds),
                groups=tuple(session.group or 0 for session in setup.sessions),
                design=design.hindsight_free(),
                steps=spec.ranking_steps,
                framewise=is_frame_wise,
                offsets=spec.rate_offsets and is_frame_wise,
            )
            title = f"Rank the {title_of(design.name).lower()} features"
            keys.append(self._plan.add(step, title, self._ready, 4))
        return tuple(keys)
