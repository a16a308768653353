"""The last step: it collects the results, the curves for timelines, and the model file."""

import hashlib
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import NamedTuple

import numpy as np

import lmde_core
from lmde_core.evaluation.scores import HitCounts, summarise
from lmde_core.evaluation.significance import Jackknife
from lmde_core.evaluation.splits import Fold
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.catalogue import title_of
from lmde_core.study.follow_ups import FOLLOW_UPS
from lmde_core.study.results import (
    Ablation,
    Comparison,
    FoldResult,
    FusionWeights,
    LearningPoint,
    ModelResult,
    ModelVariant,
    Results,
    Selection,
    Setup,
    SplitPart,
    jackknife,
    scores_by,
)
from lmde_core.study.steps.balance import BalancedFold, PlannedFold, resolve
from lmde_core.study.steps.check_leaks import removal_notes
from lmde_core.study.steps.final_model import FinalModel, ModelFileWriter
from lmde_core.study.steps.fit import FitOutput
from lmde_core.study.steps.rank import judged_rankings
from lmde_core.study.training.labelled import LabelledSessions, Labelling

FINAL_MODEL = "Final model"
_LIBRARIES = ("numpy", "scipy", "numba", "praat-parselmouth", "spacy", "scikit-learn")
_REPORTS_PAIRS = [("ward", "ward-random"), ("individual", "unimodal")]


class PlannedSelection(NamedTuple):
    fold: str
    pool: str  # an expert, or "" for all of them
    step: Key


class PlannedShare(NamedTuple):
    share: float
    folds: tuple[PlannedFold, ...]
    score: Key


class Collect(Step):
    setup: Setup
    labelling: Labelling
    folds: tuple[PlannedFold, ...]
    main: str
    variants: dict[str, tuple[ModelVariant, Key]]  # each with its scoring step
    left_out: dict[str, str]
    offline: tuple[FinalModel, ...]  # for any backchannel, and then for each gesture
    live: FinalModel | None
    experts: tuple[str, ...]
    rankings: tuple[Key, ...]
    selections: tuple[PlannedSelection, ...]
    ablations: dict[str, Key]  # the scoring step without each expert
    shares: tuple[PlannedShare, ...]

    def run(self, workspace: Workspace) -> Bundle:
        data = LabelledSessions(self.labelling, workspace)
        folds = [resolve(fold, workspace) for fold in self.folds]
        left_out, scored = dict(self.left_out), {}
        for name, (variant, key) in self.variants.items():
            output = workspace.load(key)
            if reason := output.facts.get("left_out"):
                left_out[variant.title] = reason
            else:
                scored[name] = output
        results = self._results(data, folds, scored, left_out, workspace)
        model = ModelFileWriter(workspace).bundle(results.setup, self.offline, self.live)
        model.facts["backchannels_per_minute"] = _per_minute(data)

        bundle = Bundle({"results": results.model_dump(mode="json")})
        bundle.put_bundle("model", model)
        bundle.put_bundle("curves", self._curves(data, folds, scored))
        return bundle

    def _results(
        self,
        data: LabelledSessions,
        folds: list[Fold],
        scored: dict[str, Bundle],
        left_out: dict[str, str],
        workspace: Workspace,
    ) -> Results:
        setup, tested = self._setup_with_notes(workspace), _tested(folds)
        groups = jackknife([setup.sessions[session].name for session in tested], setup)
        models = {
            name: _model_result(self.variants[name][0], output, setup, folds, groups)
            for name, output in scored.items()
        }
        final = workspace.load(self.offline[0].score, "facts").facts
        fits = {f"Fold {n}": key for n, key in enumerate(scored[self.main].facts["fits"], 1)}
        fits[FINAL_MODEL] = final["fits"][0]
        fusions = {}
        if self.offline[0].experts:
            fusions = {name: self._fusion(FitOutput(key, workspace)) for name, key in fits.items()}
        rerun = _Reruns(self.main, models[self.main], setup, folds, groups, workspace)
        curve = rerun.learning_curve(self.shares, data)
        for share in sorted({each.share for each in self.shares} - {each.share for each in curve}):
            left_out[share_title(share)] = "too few groups have backchannels and every expert"
        return Results(
            setup=setup,
            libraries=_libraries(setup),
            test_basis=_basis(data, tested),
            data_basis=_basis(data, range(len(data.lengths))),
            main=self.main,
            experts=self.experts,
            models=models,
            left_out=left_out,
            comparisons=_comparisons(self.main, models, setup),
            folds=_fold_results(data, folds, setup, scored),
            final_choice=final["choices"][0],
            rankings=judged_rankings([workspace.load(key) for key in self.rankings]),
            selections=tuple(
                Selection(fold=fold, pool=pool, **workspace.load(key).facts)
                for fold, pool, key in self.selections
            ),
            fusions=fusions,
            ablations=tuple(rerun.ablation(*each) for each in self.ablations.items()),
            learning_curve=curve,
        )

    def _setup_with_notes(self, workspace: Workspace) -> Setup:
        notes = [*self.setup.notes, *removal_notes(self.labelling.extracts, workspace)]
        if isinstance(self.folds[0], BalancedFold):
            notes += workspace.load(self.folds[0].step).facts["notes"]
            notes = list(dict.fromkeys(notes))
        return self.setup.model_copy(update={"notes": tuple(notes)})

    def _curves(
        self, data: LabelledSessions, folds: list[Fold], scored: dict[str, Bundle]
    ) -> Bundle:
        curves = Bundle()
        for name, output in scored.items():
            variant, _ = self.variants[name]
            if variant.label_duration == self.labelling.label_duration and variant.gesture is None:
                curves.arrays |= {f"{key}/{name}": array for key, array in output.arrays.items()}
        curves.arrays |= {f"{session}/onsets": data.onsets[session] for session in _tested(folds)}
        return curves

    def _fusion(self, fit: FitOutput) -> FusionWeights:
        mapping, arrays = self.setup.spec.mapping, fit.model().arrays
        assert mapping is not None
        labels = mapping.target.gestures() if self.labelling.classes > 2 else ["backchannel"]
        outputs = [title_of(expert) for expert in self.experts]
        if len(labels) > 1:
            outputs = [f"{expert} ({label})" for expert in outputs for label in labels]
        inputs = list(outputs)
        for side in ("last", "next"):
            for seconds in fit.timing.memory:
                inputs += [f"{output}, {side} {seconds:g} s" for output in outputs]
        numbers = range(1, fit.hidden_states + 1)
        # Only differences between states matter.
        weights = arrays["weights"] - arrays["weights"].mean(axis=1, keepdims=True)
        return FusionWeights(
            inputs=tuple(inputs),
            states=tuple(f"{label} {number}" for label in ["none", *labels] for number in numbers),
            weights=np.round(weights, 5).tolist(),
            transitions=np.round(arrays.get("transitions", np.zeros((0, 0))), 5).tolist(),
        )


class _Reruns(NamedTuple):
    """Compares the main model with itself, trained without an expert or on less data."""

    name: str
    main: ModelResult
    setup: Setup
    folds: list[Fold]
    groups: Jackknife
    workspace: Workspace

    def ablation(self, expert: str, score: Key) -> Ablation:
        result, comparison = self._compared(score, f"without {title_of(expert)}")
        return Ablation(expert=expert, result=result, comparison=comparison)

    def learning_curve(
        self, shares: Sequence[PlannedShare], data: LabelledSessions
    ) -> tuple[LearningPoint, ...]:
        """Without any share that had to grow to the size of the next."""
        points = [self._point(1.0, self.folds, data, self.main, None)]
        for share, planned, score in reversed(shares):
            folds = [resolve(fold, self.workspace) for fold in planned]
            point = self._point(share, folds, data, *self._compared(score, f"{share:.0%}"))
            if point.sessions < points[0].sessions:
                points.insert(0, point)
        return tuple(points) if len(points) > 1 else ()

    def _compared(self, score: Key, qualifier: str) -> tuple[ModelResult, Comparison]:
        variant = ModelVariant(
            model=self.name,
            title=f"{self.main.title}, {qualifier}",
            label_duration=self.main.label_duration,
        )
        scored = self.workspace.load(score, "facts")
        result = _model_result(variant, scored, self.setup, self.folds, self.groups)
        models = {self.name: self.main, f"{self.name}/{qualifier}": result}
        name, against = models
        return result, Comparison.of(models, name, against, self.setup)

    def _point(
        self,
        share: float,
        folds: list[Fold],
        data: LabelledSessions,
        result: ModelResult,
        to_all: Comparison | None,
    ) -> LearningPoint:
        trained = [session for fold in folds for session in fold.train]
        groups = sum(len({self.setup.sessions[n].group for n in fold.train}) for fold in folds)
        seconds = sum(float(np.diff(data.spans[session]).sum()) for session in trained)
        return LearningPoint(
            share=share,
            groups=groups / len(folds),
            sessions=len(trained) / len(folds),
            minutes=seconds / 60 / len(folds),
            result=result,
            to_all=to_all,
        )


def _tested(folds: list[Fold]) -> list[int]:
    return sorted(session for fold in folds for session in fold.test)


def share_title(share: float) -> str:
    return f"{FOLLOW_UPS['learning_curve']} at {share:.0%}"


def _per_minute(data: LabelledSessions) -> float:
    seconds = sum(float((spans[:, 1] - spans[:, 0]).sum()) for spans in data.spans)
    return 60 * sum(map(len, data.onsets)) / seconds


def _libraries(setup: Setup) -> dict[str, str]:
    libraries = {"lmde": lmde_core.__version__, "python": platform.python_version()}
    libraries |= {name: version(name) for name in _LIBRARIES}
    return libraries | dict(parser.rsplit(" ", 1) for parser in setup.parsers.values())


def _basis(data: LabelledSessions, sessions: Iterable[int]) -> str:
    facts = [(data.names[n], data.onsets[n].tolist(), data.spans[n].tolist()) for n in sessions]
    return hashlib.sha256(repr((facts, data.labelling.window)).encode()).hexdigest()[:16]


def _model_result(
    variant: ModelVariant, scored: Bundle, setup: Setup, folds: list[Fold], groups: Jackknife
) -> ModelResult:
    facts, beta = scored.facts, setup.spec.beta
    by_index = {session: HitCounts(*counts) for session, counts in facts["hit_counts"]}
    hit_counts = {setup.sessions[session].name: counts for session, counts in by_index.items()}
    return ModelResult(
        **dict(variant),
        scores=summarise([*hit_counts.values()], beta),
        intervals=groups.intervals([*hit_counts.values()]),
        frames=facts.get("frames"),
        folds=tuple(summarise([by_index[n] for n in fold.test], beta) for fold in folds),
        listeners=scores_by(hit_counts, setup, lambda session: session.listener),
        sessions=hit_counts,
        recall=facts["recall"],
        precision=facts["precision"],
    )


def _fold_results(
    data: LabelledSessions, folds: list[Fold], setup: Setup, scored: dict[str, Bundle]
) -> tuple[FoldResult, ...]:
    def part(sessions: Sequence[int]) -> SplitPart:
        names = tuple(setup.sessions[session].name for session in sessions)
        return SplitPart(sessions=names, backchannels=data.backchannels(sessions))

    return tuple(
        FoldResult(
            test=part(fold.test),
            validation=tuple(map(part, fold.validation)),
            training=part(fold.train),
            choices={name: output.facts["choices"][number] for name, output in scored.items()},
        )
        for number, fold in enumerate(folds)
    )


def _comparisons(main: str, models: dict[str, ModelResult], setup: Setup) -> tuple[Comparison, ...]:
    rivals = [name for name, model in models.items() if name != main and model.gesture is None]
    pairs = [(main, rival) for rival in rivals]
    pairs += [pair for pair in _REPORTS_PAIRS if set(pair) <= set(models) and pair not in pairs]
    return tuple(Comparison.of(models, *pair, setup) for pair in pairs)
