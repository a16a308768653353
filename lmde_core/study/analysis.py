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
    sessions = []
    for index, session in enumerate(data.sessions):
        common = (data.truth(index), np.random.default_rng([step.seed, index]))
        by_pauses = step.name == "pause-random"
        sessions.append(
            pause_random(session.get("prosody"), *common) if by_pauses else chance(*common)
        )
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
    events = data.events(step.design)
    space = FeatureSpace.learn(events, step.design.encodings, step.design.least_count)
    present = [index for index, session in enumerate(events) if session]
    X = [space.frames(*session) for session in zip(events, data.lengths, strict=True)]
    ranking = sparse_ranking(*data.training(X, present), step.steps)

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
    return Bundle({step.design.name: report.model_dump()})
