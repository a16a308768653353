"""The steps that rank and choose features."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.shifts import ShiftTest, angles
from lmde_core.evaluation.splits import Fold
from lmde_core.features.events import count_cues
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import Block, FeatureSpace
from lmde_core.interruption import checkpoint
from lmde_core.selection.search import Search, Trial, co_occurrences
from lmde_core.selection.sparse import Ranking, frame_ranking, sparse_ranking
from lmde_core.study import steps
from lmde_core.study.bundle import Bundle
from lmde_core.study.labelled import Sessions, resolve
from lmde_core.study.results import ExpertRanking, Pick, RankedFeature
from lmde_core.study.training import feature_space
from lmde_core.study.workspace import Workspace

_FEATURES_REPORTED = 30
_FRAMEWISE_FEATURES = 100  # after which that path ends
_ALTERNATIVES_REPORTED = 10
_PIECE_COLUMNS = 60


def select(step: steps.Select, workspace: Workspace) -> Bundle:
    data, fold = Sessions(step.data, workspace), resolve(step.fold, workspace)
    data.require_backchannels(fold.train)
    data.require_cues(step.designs)
    if step.method == "sparse":
        space = FeatureSpace.learn(step.designs, [data.sessions[index] for index in fold.train])
        seen = [index for index in fold.train if space.sees(data.sessions[index])]
        X, y = data.training(space.frames(data.sessions, data.lengths), seen)
        order = sparse_ranking(X, y, step.tried, enough=step.count).order()
        picks = [Pick(feature=space.feature(column)) for column in order[: step.count]]
    else:
        picks = _searched(step, data, fold, workspace)
    return Bundle(
        {"method": step.method, "picks": [pick.model_dump(mode="json") for pick in picks]}
    )


def _searched(step: steps.Select, data: Sessions, fold: Fold, workspace: Workspace) -> list[Pick]:
    """Thousands of fits are tried, so they are validated on one inner fold, not on each."""
    fitted, held_out = max(fold.inner(), key=lambda parts: min(map(data.backchannels, parts)))
    if step.among:
        source = steps.Features(designs=step.designs, selection=step.among, every_encoding=True)
        space = feature_space(source, data, fold, workspace)
    else:
        space = _preselected(step.designs, data, fitted, step.tried)

    def judge(marginals: list[Floats]) -> float:
        candidates = data.candidates(held_out, (sequence[:, 1:] for sequence in marginals))
        return step.data.criterion.best(candidates).score

    def pick(trial: Trial, others: Sequence[Trial] = (), kept: bool = True) -> Pick:
        scores = tuple(other.score for other in others[:_ALTERNATIVES_REPORTED])
        return Pick(
            feature=space.feature(trial.columns[-1]), score=trial.score, others=scores, kept=kept
        )

    seen = [index for index in fitted if space.sees(data.sessions[index])]
    frames, y = data.sample(seen)
    parts = (piece.frames(data.sessions, data.lengths) for piece in space.pieces(_PIECE_COLUMNS))
    pieces = ((X.take(frames, y.lengths), data.whole(X, held_out)) for X in parts)
    search = Search(pieces, y, judge, step.data.classes)
    columns = range(sum(block.width for block in space.blocks))
    if step.method == "individual":
        cues: dict[tuple[str, str], list[int]] = {}
        for column, feature in enumerate(map(space.feature, columns)):
            cues.setdefault((feature.expert, feature.cue), []).append(column)
        trials = search.individually(list(cues.values()))
        return [pick(trial, kept=rank < step.count) for rank, trial in enumerate(trials)]
    picks: list[Pick] = []
    for best, *others in islice(search.greedily(columns), step.count):
        helps = step.method == "greedy" or not picks or best.score > (picks[-1].score or 0.0)
        picks.append(pick(best, others, helps))
        if not helps:
            break
    return picks


def _preselected(
    designs: Sequence[ExpertDesign], data: Sessions, sessions: Sequence[int], most: int
) -> FeatureSpace:
    """The cues that most often come in the 2 s before a backchannel."""
    counts: Counter[tuple[str, str]] = Counter()
    for block in FeatureSpace.learn(designs, [data.sessions[index] for index in sessions]).blocks:
        known, name = set(block.cues), block.design.name
        for index in sessions:
            if events := block.design.select(data.sessions[index]):
                order = np.lexsort((events.starts, events.kinds))
                edges = np.searchsorted(events.kinds[order], np.arange(1, len(events.cues)))
                for cue, starts in zip(
                    events.cues, np.split(events.starts[order], edges), strict=False
                ):
                    if cue in known:
                        counts[name, cue] += co_occurrences(starts, data.onsets[index])
    kept = sorted(counts, key=lambda key: (-counts[key], key))[:most]
    blocks = (
        Block(design=d, cues=tuple(cue for name, cue in kept if name == d.name)) for d in designs
    )
    return FeatureSpace(blocks=tuple(blocks))


def rank(step: steps.Rank, workspace: Workspace) -> Bundle:
    data = Sessions(step.data, workspace)
    data.require_backchannels(range(len(data.lengths)))
    space = FeatureSpace.learn([step.design], data.sessions)
    present = {index for index, session in enumerate(data.sessions) if space.sees(session)}
    if step.framewise:
        sample = data.feature_sample(space, sorted(present))
    else:
        X = space.frames(data.sessions, data.lengths)

    def ranked(sessions: set[int], enough: int | None) -> Ranking:
        if not step.framewise:
            return sparse_ranking(*data.training(X, sorted(sessions)), step.steps, enough=enough)
        part = sample.where(np.isin(sample.sessions, [*sessions]))
        return frame_ranking(part, step.steps, enough or _FRAMEWISE_FEATURES, step.offsets)

    ranking = ranked(present, None)
    folds = [resolve(split, workspace) for split in step.folds]
    parts = [f.train for f in folds] if len(folds) > 1 else [part for part, _ in folds[0].inner()]
    in_folds = [
        ranked(part, _FEATURES_REPORTED).ranks for part in map(present.intersection, parts) if part
    ]
    order, entry_weights, paths = ranking.order(), ranking.entry_weights(), ranking.towards()
    strengths, greatest = _against_shifts(space, data, sorted(present), step.groups)
    occurrences = count_cues(map(step.design.select, data.sessions))
    top = [
        RankedFeature(
            rank=int(ranking.ranks[column]),
            cue=feature.cue,
            timing=feature.encoding.describe(),
            occurrences=occurrences[feature.cue],
            raises=bool(entry_weights[column] > 0),
            strength=round(float(strengths[column] * np.sign(entry_weights[column])), 6),
            weights=paths[:, column].round(6).tolist(),
            fold_ranks=tuple(int(r[column]) if np.isfinite(r[column]) else None for r in in_folds),
        )
        for column in order[:_FEATURES_REPORTED]
        for feature in [space.feature(column)]
    ]
    report = ExpertRanking(
        features=len(ranking.ranks),
        ranked=len(order),
        penalties=ranking.penalties.tolist(),
        top=tuple(top),
    )
    return Bundle({step.design.name: report.model_dump()}, {"greatest": greatest})


def _against_shifts(
    space: FeatureSpace, data: Sessions, sessions: Sequence[int], groups: Sequence[int]
) -> tuple[Floats, Floats]:
    test, turns = ShiftTest(space.width), angles(groups)
    for index in sessions:
        if onsets := len(data.onsets[index]):
            checkpoint()
            X, scored = (
                space.frames([data.sessions[index]], [data.lengths[index]]),
                data.scored(index),
            )
            assert X.rows is not None
            test.add(X.table, X.rows[scored], data.labels(index)[scored], onsets, turns[index])
    return test.strengths()
