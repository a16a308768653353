"""The steps that stand beside the models: random baselines and feature rankings."""

import numpy as np

from lmde_core.evaluation.baselines import chance, pause_random
from lmde_core.evaluation.scores import best_operating_point
from lmde_core.features.events import count_cues
from lmde_core.features.frames import FeatureSpace
from lmde_core.selection.sparse import sparse_ranking
from lmde_core.study import steps, storing
from lmde_core.study.bundle import Bundle
from lmde_core.study.extraction import Extracted
from lmde_core.study.results import Choice, ExpertRanking, RankedFeature
from lmde_core.study.workspace import Workspace

_FEATURES_REPORTED = 30


def score_baseline(step: steps.Baseline, workspace: Workspace) -> Bundle:
    data = Extracted(step.data, workspace)
    prosody = data.events("prosody") if step.name == "pause-random" else None
    sessions = []
    for index, (onsets, duration) in enumerate(zip(data.onsets, data.durations, strict=True)):
        common = (onsets, duration, step.data.hit_window, np.random.default_rng([step.seed, index]))
        sessions.append(pause_random(prosody[index], *common) if prosody else chance(*common))
    bundle = Bundle()
    for number, fold in enumerate(step.folds):
        point = best_operating_point([sessions[index] for index in fold.train])
        choice = Choice(threshold=point.threshold, validation_f1=point.f1)
        outcome = storing.outcome(choice, Bundle(), [sessions[index] for index in fold.test])
        bundle.put_bundle(str(number), outcome)
    return bundle


def rank(step: steps.Rank, workspace: Workspace) -> Bundle:
    data = Extracted(step.data, workspace)
    data.require_backchannels(range(len(data.lengths)))
    events = data.events(step.features.expert)
    space = FeatureSpace.learn(events, step.features.encodings, step.features.least_count)
    present = [index for index, session in enumerate(events) if session]
    X = [space.frames(events[index], data.lengths[index]) for index in present]
    ranking = sparse_ranking(X, data.labels(present), step.steps)

    ranked = np.flatnonzero(np.isfinite(ranking.ranks))
    entry_weights = ranking.weights[
        (ranking.weights != 0).argmax(axis=0), np.arange(len(ranking.ranks))
    ]
    order = sorted(ranked.tolist(), key=lambda f: (ranking.ranks[f], -abs(entry_weights[f])))
    occurrences = count_cues(events)
    top = []
    for feature in order[:_FEATURES_REPORTED]:
        cue, timing = space.describe(feature)
        top.append(
            RankedFeature(
                rank=int(ranking.ranks[feature]),
                cue=cue,
                timing=timing,
                occurrences=occurrences[cue],
                raises=bool(entry_weights[feature] > 0),
                weights=ranking.weights[:, feature].round(6).tolist(),
            )
        )
    report = ExpertRanking(
        features=len(ranking.ranks),
        ranked=len(ranked),
        penalties=ranking.penalties.tolist(),
        top=tuple(top),
    )
    return Bundle({step.features.expert: report.model_dump()})
