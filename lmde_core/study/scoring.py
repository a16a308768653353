"""The `Score` step: the only one that reads test labels, to mark finished predictions as hits."""

from collections.abc import Sequence

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation import baselines
from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.scores import FrameScores, Tally, frame_counts, score, sweep
from lmde_core.evaluation.splits import Fold
from lmde_core.features.inputs import Pattern
from lmde_core.models.fallback import rescaled
from lmde_core.models.timing import Timing
from lmde_core.study import steps
from lmde_core.study.bundle import Bundle
from lmde_core.study.labelled import Sessions, resolve
from lmde_core.study.reduction import Fitting, Reduction, experts_of
from lmde_core.study.results import Choice
from lmde_core.study.workspace import Workspace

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


def score_model(step: steps.Score, workspace: Workspace) -> Bundle:
    data, folds = Sessions(step.data, workspace), [resolve(f, workspace) for f in step.folds]
    if not any(len(onsets) for onsets in data.onsets):
        data.require_backchannels(range(len(data.lengths)))
        return Bundle({"left_out": "that gesture never occurs"})
    return _rule(step, data, folds) if step.rule else _learned(step, data, folds, workspace)


def _rule(step: steps.Score, data: Sessions, folds: Sequence[Fold]) -> Bundle:
    prosody = [session.get("prosody") for session in data.sessions]
    if step.rule != "chance" and not any(map(baselines.utterances, prosody)):
        return Bundle({"left_out": "nothing shows when the speaker speaks"})
    if step.rule == "ward" and not any(map(baselines.low_pitch, prosody)):
        reason = "there are no low-pitch events, from audio, a pitch track or a prosody tier"
        return Bundle({"left_out": reason})
    rule, criterion = _RULES[step.rule or "chance"], step.data.criterion
    sessions = [
        rule(events, data.truth(index), np.random.default_rng([step.seed, index]))
        for index, events in enumerate(prosody)
    ]
    choices, tested = [], dict[int, Candidates]()
    for fold in folds:
        training = [sessions[index] for index in fold.train]
        threshold = _FIXED_THRESHOLDS.get(step.rule or "") or criterion.best(training).threshold
        reached = getattr(score(training, threshold, criterion.beta), f"{criterion.average}_f_beta")
        choices.append(Choice(threshold=threshold, validation_score=reached or 0.0))
        tested |= {index: sessions[index].relative_to(threshold) for index in fold.test}
    return _outcome(choices, tested)


def _learned(
    step: steps.Score, data: Sessions, folds: Sequence[Fold], workspace: Workspace
) -> Bundle:
    choices, keys, tested, drawn = [], [], {}, Bundle()
    frames = np.zeros(3)
    for fold, fits in zip(folds, step.fits, strict=True):
        keys.append(max(fits, key=lambda key: workspace.load(key, "facts").facts["validation"]))
        fit = workspace.load(keys[-1], "outputs held-out", "states")
        model, timing = fit.facts["model"], Timing(**fit.facts["model"]["timing"])
        outputs = [*map(timing.smoothed, fit.get_list("outputs held-out"))]
        validated = [outputs[index] for index in fold.validated]
        threshold, reached = data.operating_point(fold.validated, validated)
        choices.append(
            Choice(
                threshold=threshold,
                validation_score=reached,
                variance=model["variance"],
                hidden_states=model["hidden_states"] if model["hidden_states"] > 1 else None,
                smoothing=timing.smoothing or None,
            )
        )
        reduction = Reduction(fits, data, fold, workspace)
        reduced = reduction.versions(keys[-1])
        if reduced:
            threshold = (
                reduction.suited_to(Pattern()).operating_point(fold.validated, validated).threshold
            )
            choices[-1] = choices[-1].model_copy(update={"threshold": threshold})
        if not fold.test:
            _keep_versions(drawn, reduction, reduced, fold, workspace)
            continue
        _fall_back(outputs, threshold, reduction, reduced, fold, workspace)
        hits, predicted, labelled = _frame_counts(data, fold.validated, outputs)
        level = np.argmax(hits / np.maximum(predicted + labelled, 1))
        frames += _frame_counts(data, fold.test, outputs)[:, level]
        states = fit.get_list("states") if "states" in fit.arrays else None
        for place, index in enumerate(fold.test):
            curve = data.curve(outputs[index])
            [candidates] = data.candidates([index], [outputs[index]], threshold)
            tested[index] = candidates.relative_to(threshold)
            drawn.arrays[f"{index}/curve"] = curve.astype(np.float16)
            if timing.live:
                drawn.arrays[f"{index}/delay"] = np.array(timing.delay_frames)
            if states:
                drawn.arrays[f"{index}/states"] = states[place]
    bundle = _outcome(choices, tested)
    bundle.facts |= {"fits": keys, "frames": FrameScores.of(*frames).model_dump()}
    bundle.facts |= drawn.facts
    bundle.arrays |= drawn.arrays
    return bundle


def _version(
    step: Fitting, data: Sessions, fold: Fold, workspace: Workspace
) -> tuple[list[Floats], float]:
    """A reduced version's curves, and its own threshold."""
    fit = workspace.load(step.key, "outputs held-out")
    timing = Timing(**fit.facts["model"]["timing"])
    outputs = [*map(timing.smoothed, fit.get_list("outputs held-out"))]
    validated = [outputs[index] for index in fold.validated]
    return outputs, data.operating_point(fold.validated, validated).threshold


def _fall_back(
    outputs: list[Floats],
    threshold: float,
    reduction: Reduction,
    reduced: dict[Pattern, Fitting],
    fold: Fold,
    workspace: Workspace,
) -> None:
    """Where test sessions lack inputs, put the reduced versions' curves into `outputs`."""
    patterns = [Pattern(), *reduced]
    for number, (without, step) in enumerate(reduced.items(), 1):
        curves, own = _version(step, reduction.suited_to(without), fold, workspace)
        for index in fold.test:
            for missing, frames in reduction.stretches[index]:
                if reduction.version_for(missing, patterns) == number:
                    outputs[index][frames] = rescaled(curves[index][frames], own, threshold)


def _keep_versions(
    bundle: Bundle,
    reduction: Reduction,
    reduced: dict[Pattern, Fitting],
    fold: Fold,
    workspace: Workspace,
) -> None:
    """For the model file. Their fits are not in the plan, so the cache may not keep them."""
    bundle.facts |= {"reduced": [], "worth": reduction.worth if reduced else {}}
    for without, step in reduced.items():
        _, threshold = _version(step, reduction.suited_to(without), fold, workspace)
        keys = [step.key, *experts_of(step)]
        bundle.facts["reduced"].append((sorted(without), threshold, keys))
        for key in set(keys) - bundle.facts.keys():
            bundle.put_bundle(key, workspace.load(key, "model").get_bundle("model"))


def _frame_counts(data: Sessions, sessions: Sequence[int], outputs: list[Floats]) -> Floats:
    curves = [data.curve(outputs[index])[data.scored(index)] for index in sessions]
    labels = [data.labels(index)[data.scored(index)] > 0 for index in sessions]
    return frame_counts(np.concatenate(curves), np.concatenate(labels))


def _outcome(choices: list[Choice], tested: dict[int, Candidates]) -> Bundle:
    """Each tested session's heights are relative to its own fold's threshold."""
    bundle = Bundle({"choices": [choice.model_dump() for choice in choices]})
    if not tested:
        return bundle
    order = sorted(tested)
    thresholds, precision, recall = sweep([tested[index] for index in order])
    # Evenly spaced in recall, plus the operating point and the curve's end.
    points = np.searchsorted(recall, np.linspace(_LEAST_CURVE_RECALL, 1, _CURVE_POINTS))
    points = np.unique([*points, np.count_nonzero(thresholds >= 1) - 1, len(recall) - 1])
    points = points[(points >= 0) & (points < len(recall))]
    bundle.facts |= {
        "tallies": [(index, Tally.of(tested[index], 1.0)) for index in order],
        "recall": recall[points].round(6).tolist(),
        "precision": precision[points].round(6).tolist(),
    }
    for index, session in tested.items():
        if session.times is not None:
            bundle.arrays[f"{index}/peaks"] = np.c_[session.times, session.heights]
    return bundle
