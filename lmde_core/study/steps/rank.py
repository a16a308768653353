"""The step that ranks one expert's features on all sessions. No score depends on it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.shifts import SUPPORT_LEVEL, ShiftTest, adjusted_p, angles
from lmde_core.features.events import count_cues
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import FeatureSpace
from lmde_core.interruption import checkpoint
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.results import ExpertRanking, RankedFeature
from lmde_core.study.steps.balance import PlannedFold, resolve
from lmde_core.study.training import samples
from lmde_core.study.training.labelled import LabelledSessions, Labelling

if TYPE_CHECKING:
    from lmde_core.selection.sparse import Ranking

# Ranks on some sessions, until so many features have entered the path.
_Ranker = Callable[[list[int], int | None], "Ranking"]

_FEATURES_REPORTED = 30
_FRAMEWISE_FEATURES = 100  # after which that path ends


class Rank(Step):
    labelling: Labelling
    folds: tuple[PlannedFold, ...]  # ranks on their training sessions show how stable a rank is
    groups: tuple[int, ...]  # each session's
    design: ExpertDesign
    steps: int
    framewise: bool
    offsets: bool

    def run(self, workspace: Workspace) -> Bundle:
        data = LabelledSessions(self.labelling, workspace)
        everyone = range(len(data.lengths))
        data.require_backchannels(everyone)
        space = FeatureSpace.learn([self.design], data.events)
        present = samples.seen_by(data, space, everyone)
        rank = self._ranker(data, space, present)
        ranking = rank(present, None)
        parts = [samples.seen_by(data, space, part) for part in self._training_sets(workspace)]
        in_folds = [rank(part, _FEATURES_REPORTED).ranks for part in parts if part]
        strengths, greatest = _against_shifts(space, data, present, self.groups)

        order, entry_weights, paths = ranking.order(), ranking.entry_weights(), ranking.towards()
        occurrences = count_cues(map(self.design.select, data.events))
        top = []
        for column in order[:_FEATURES_REPORTED]:
            feature, direction = space.feature(column), np.sign(entry_weights[column])
            fold_ranks = [ranks[column] for ranks in in_folds]
            top.append(
                RankedFeature(
                    rank=int(ranking.ranks[column]),
                    cue=feature.cue,
                    timing=feature.encoding.describe(),
                    occurrences=occurrences[feature.cue],
                    raises=bool(direction > 0),
                    strength=round(float(strengths[column] * direction), 6),
                    weights=paths[:, column].round(6).tolist(),
                    fold_ranks=tuple(int(n) if np.isfinite(n) else None for n in fold_ranks),
                )
            )
        report = ExpertRanking(
            features=len(ranking.ranks),
            ranked=len(order),
            penalties=ranking.penalties.tolist(),
            top=tuple(top),
        )
        facts = {"expert": self.design.name, "ranking": report.model_dump()}
        return Bundle(facts, {"greatest": greatest})

    def _training_sets(self, workspace: Workspace) -> list[list[int]]:
        folds = [resolve(fold, workspace) for fold in self.folds]
        if len(folds) > 1:
            return [fold.train for fold in folds]
        return [fitted for fitted, _ in folds[0].inner()]

    def _ranker(self, data: LabelledSessions, space: FeatureSpace, present: list[int]) -> _Ranker:
        from lmde_core.selection.sparse import frame_ranking, sparse_ranking

        if self.framewise:
            sample = samples.feature_sample(data, space, present)

            def on_frames(sessions: list[int], enough: int | None) -> "Ranking":
                part = sample.where(np.isin(sample.sessions, sessions))
                return frame_ranking(part, self.steps, enough or _FRAMEWISE_FEATURES, self.offsets)

            return on_frames
        frames = space.frames(data.events, data.lengths)

        def on_sequences(sessions: list[int], enough: int | None) -> "Ranking":
            X, y = samples.training_sequences(data, frames, sessions)
            return sparse_ranking(X, y, self.steps, enough=enough)

        return on_sequences


def _against_shifts(
    space: FeatureSpace, data: LabelledSessions, sessions: Sequence[int], groups: Sequence[int]
) -> tuple[Floats, Floats]:
    test, turns = ShiftTest(space.width), angles(groups)
    for session in sessions:
        if onsets := len(data.onsets[session]):
            checkpoint()
            X = space.frames([data.events[session]], [data.lengths[session]])
            assert X.rows is not None
            scored = data.scored(session)
            test.add(X.table, X.rows[scored], data.labels(session)[scored], onsets, turns[session])
    return test.strengths()


def judged_rankings(outputs: list[Bundle]) -> dict[str, ExpertRanking]:
    """A feature has to beat what chance gives the best feature of any expert."""
    if not outputs:
        return {}
    greatest = np.max([output.arrays["greatest"] for output in outputs], axis=0)
    rankings = {}
    for output in outputs:
        ranking, top = ExpertRanking(**output.facts["ranking"]), []
        for feature in ranking.top:
            p = adjusted_p(feature.strength or 0.0, greatest)
            verdict = {"p_adjusted": p, "supported": p <= SUPPORT_LEVEL}
            top.append(feature.model_copy(update=verdict))
        rankings[output.facts["expert"]] = ranking.model_copy(update={"top": tuple(top)})
    return rankings
