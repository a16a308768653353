"""The steps that score. Only they read test labels, to mark finished predictions as hits."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation import baselines
from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.scores import FrameScores, HitCounts, frame_counts, score, sweep
from lmde_core.evaluation.splits import Fold
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.catalogue import RuleName
from lmde_core.study.results import ValidationChoice
from lmde_core.study.steps.balance import PlannedFold, resolve
from lmde_core.study.steps.fit import FitOutput
from lmde_core.study.steps.reduction import Reduction
from lmde_core.study.training.labelled import LabelledSessions, Labelling
from lmde_core.study.training.thresholds import (
    candidates_in,
    operating_point,
    scored_curve,
    truth_of,
)

_CURVE_POINTS = 200
# Precision over a handful of predictions is noise, and would set the plot's scale.
_LEAST_CURVE_RECALL = 0.01
_RULES = {
    "chance": baselines.chance,
    "pause-random": baselines.pause_random,
    "ward-random": baselines.ward_random,
    "ward": baselines.ward,
}
_FIXED_THRESHOLDS = {"ward": 1.0, "ward-random": 1 - baselines.WARD_RANDOM_SHARE}


class Scoring(Step):
    """Scores one model on every fold, with thresholds from the training sessions."""

    labelling: Labelling
    folds: tuple[PlannedFold, ...]

    def run(self, workspace: Workspace) -> Bundle:
        data = LabelledSessions(self.labelling, workspace)
        if not any(len(onsets) for onsets in data.onsets):
            data.require_backchannels(range(len(data.lengths)))
            return Bundle({"left_out": "that gesture never occurs"})
        return self._score(data, [resolve(fold, workspace) for fold in self.folds], workspace)

    @abstractmethod
    def _score(self, data: LabelledSessions, folds: list[Fold], workspace: Workspace) -> Bundle: ...


class ScoreRule(Scoring):
    rule: RuleName
    seed: int

    def _score(self, data: LabelledSessions, folds: list[Fold], workspace: Workspace) -> Bundle:
        prosody = [events.get("prosody") for events in data.events]
        if self.rule != "chance" and not any(map(baselines.utterances, prosody)):
            return Bundle({"left_out": "nothing shows when the speaker speaks"})
        if self.rule == "ward" and not any(map(baselines.low_pitch, prosody)):
            reason = "there are no low-pitch events, from audio, a pitch track or a prosody tier"
            return Bundle({"left_out": reason})
        rule, criterion = _RULES[self.rule], self.labelling.criterion
        sessions = [
            rule(events, truth_of(data, session), np.random.default_rng([self.seed, session]))
            for session, events in enumerate(prosody)
        ]
        choices, tested = [], dict[int, Candidates]()
        for fold in folds:
            training = [sessions[session] for session in fold.train]
            threshold = _FIXED_THRESHOLDS.get(self.rule) or criterion.best(training).threshold
            scores = score(training, threshold, criterion.beta)
            reached = getattr(scores, f"{criterion.average}_f_beta") or 0.0
            choices.append(ValidationChoice(threshold=threshold, validation_score=reached))
            tested |= {session: sessions[session].relative_to(threshold) for session in fold.test}
        bundle = Bundle()
        _put_scores(bundle, choices, tested)
        return bundle


class ScoreModel(Scoring):
    """A fold without test sessions gives the thresholds and reduced versions of a model file."""

    fits: tuple[tuple[Key, ...], ...]  # each fold's alternatives; the best validated one counts

    def _score(self, data: LabelledSessions, folds: list[Fold], workspace: Workspace) -> Bundle:
        bundle, choices, tested = Bundle({"fits": []}), [], dict[int, Candidates]()
        frames = np.zeros(3)
        for fold, keys in zip(folds, self.fits, strict=True):
            alternatives = [FitOutput(key, workspace) for key in keys]
            fit = max(alternatives, key=lambda alternative: alternative.validation)
            bundle.facts["fits"].append(fit.key)
            outputs = fit.smoothed_outputs()
            reduction = Reduction(fit, alternatives, data, fold, workspace)
            choices.append(_choice(fit, data, fold, outputs, reduction))
            threshold = choices[-1].threshold
            if not fold.test:
                reduction.put_versions(bundle)
                continue
            reduction.fall_back(outputs, threshold)
            frames += _tested_frames(data, fold, outputs)
            test_outputs = [outputs[session] for session in fold.test]
            found = candidates_in(data, fold.test, test_outputs, threshold)
            for session, candidates in zip(fold.test, found, strict=True):
                tested[session] = candidates.relative_to(threshold)
            self._put_curves(bundle, fit, fold, outputs)
        bundle.facts["frames"] = FrameScores.of(*frames).model_dump()
        _put_scores(bundle, choices, tested)
        return bundle

    def _put_curves(
        self, bundle: Bundle, fit: FitOutput, fold: Fold, outputs: list[Floats]
    ) -> None:
        """What the timeline draws."""
        states = fit.states()
        for place, session in enumerate(fold.test):
            curve = scored_curve(self.labelling, outputs[session])
            bundle.arrays[f"{session}/curve"] = curve.astype(np.float16)
            if fit.timing.live:
                bundle.arrays[f"{session}/delay"] = np.array(fit.timing.delay_frames)
            if states:
                bundle.arrays[f"{session}/states"] = states[place]


def _choice(
    fit: FitOutput, data: LabelledSessions, fold: Fold, outputs: list[Floats], reduction: Reduction
) -> ValidationChoice:
    validated = [outputs[session] for session in fold.validated]
    threshold, reached = operating_point(data, fold.validated, validated)
    return ValidationChoice(
        threshold=reduction.threshold_for(outputs) if reduction.versions else threshold,
        validation_score=reached,
        variance=fit.variance,
        hidden_states=fit.hidden_states if fit.hidden_states > 1 else None,
        smoothing=fit.timing.smoothing or None,
    )


def _tested_frames(data: LabelledSessions, fold: Fold, outputs: list[Floats]) -> Floats:
    """The frames that are hits, predicted and labelled, at the level that validation favours."""

    def counts(sessions: Sequence[int]) -> Floats:
        curves = [scored_curve(data.labelling, outputs[n])[data.scored(n)] for n in sessions]
        labels = [data.labels(n)[data.scored(n)] > 0 for n in sessions]
        return frame_counts(np.concatenate(curves), np.concatenate(labels))

    hits, predicted, labelled = counts(fold.validated)
    level = np.argmax(hits / np.maximum(predicted + labelled, 1))
    return counts(fold.test)[:, level]


def _put_scores(
    bundle: Bundle, choices: list[ValidationChoice], tested: dict[int, Candidates]
) -> None:
    """Each tested session's heights are relative to its own fold's threshold."""
    bundle.facts["choices"] = [choice.model_dump() for choice in choices]
    if not tested:
        return
    order = sorted(tested)
    thresholds, precision, recall = sweep([tested[session] for session in order])
    # Evenly spaced in recall, plus the operating point and the curve's end.
    points = np.searchsorted(recall, np.linspace(_LEAST_CURVE_RECALL, 1, _CURVE_POINTS))
    points = np.unique([*points, np.count_nonzero(thresholds >= 1) - 1, len(recall) - 1])
    points = points[(points >= 0) & (points < len(recall))]
    bundle.facts |= {
        "hit_counts": [(session, HitCounts.of(tested[session], 1.0)) for session in order],
        "recall": recall[points].round(6).tolist(),
        "precision": precision[points].round(6).tolist(),
    }
    for session, candidates in tested.items():
        if candidates.times is not None:
            bundle.arrays[f"{session}/peaks"] = np.c_[candidates.times, candidates.heights]
