"""The step that chooses features on a fold's training sessions."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal

import numpy as np

from lmde_core.arrays import Floats
from lmde_core.evaluation.splits import Fold
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import Block, FeatureSpace
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.results import SelectedFeature
from lmde_core.study.steps.balance import PlannedFold, resolve
from lmde_core.study.training import samples
from lmde_core.study.training.inputs import Features
from lmde_core.study.training.labelled import LabelledSessions, Labelling
from lmde_core.study.training.thresholds import best_score

if TYPE_CHECKING:
    from lmde_core.selection.search import FeatureSearch, Trial

Method = Literal["sparse", "greedy", "individual", "joint"]

_ALTERNATIVES_REPORTED = 10
_PIECE_COLUMNS = 60


class Select(Step):
    labelling: Labelling
    fold: PlannedFold
    designs: tuple[ExpertDesign, ...]
    method: Method
    count: int
    tried: int  # cues, or for "sparse", penalties
    among: Key | None = None  # an earlier selection

    def run(self, workspace: Workspace) -> Bundle:
        data, fold = LabelledSessions(self.labelling, workspace), resolve(self.fold, workspace)
        data.require_backchannels(fold.train)
        data.require_cues(self.designs)
        if self.method == "sparse":
            picks = self._first_on_path(data, fold)
        elif self.method == "individual":
            picks = self._best_cues(*self._search(data, fold, workspace))
        else:
            picks = self._added_in_turn(*self._search(data, fold, workspace))
        return Bundle(
            {"method": self.method, "picks": [pick.model_dump(mode="json") for pick in picks]}
        )

    def _first_on_path(self, data: LabelledSessions, fold: Fold) -> list[SelectedFeature]:
        from lmde_core.selection.sparse import sparse_ranking

        space = FeatureSpace.learn(self.designs, [data.events[session] for session in fold.train])
        frames = space.frames(data.events, data.lengths)
        X, y = samples.training_sequences(data, frames, samples.seen_by(data, space, fold.train))
        order = sparse_ranking(X, y, self.tried, enough=self.count).order()
        return [SelectedFeature(feature=space.feature(column)) for column in order[: self.count]]

    def _search(
        self, data: LabelledSessions, fold: Fold, workspace: Workspace
    ) -> tuple[FeatureSpace, "FeatureSearch"]:
        """Thousands of fits are tried, so they are validated on one inner fold, not on each."""
        from lmde_core.selection.search import FeatureSearch

        fitted, held_out = max(fold.inner(), key=lambda parts: min(map(data.backchannels, parts)))
        if self.among:
            earlier = Features(designs=self.designs, selection=self.among, every_encoding=True)
            space = earlier.space(data, fold, workspace)
        else:
            space = _preselected(self.designs, data, fitted, self.tried)

        def judge(marginals: list[Floats]) -> float:
            return best_score(data, held_out, (sequence[:, 1:] for sequence in marginals))

        frames, y = samples.training_frames(data, samples.seen_by(data, space, fitted))
        parts = (piece.frames(data.events, data.lengths) for piece in space.pieces(_PIECE_COLUMNS))
        pieces = (
            (X.take(frames, y.lengths), samples.whole_sessions(data, X, held_out)) for X in parts
        )
        return space, FeatureSearch(pieces, y, judge, self.labelling.classes)

    def _best_cues(self, space: FeatureSpace, search: "FeatureSearch") -> list[SelectedFeature]:
        cues: dict[tuple[str, str], list[int]] = {}
        for column in _cue_columns(space):
            feature = space.feature(column)
            cues.setdefault((feature.expert, feature.cue), []).append(column)
        trials = search.individually(list(cues.values()))
        return [_pick(space, trial, [], rank < self.count) for rank, trial in enumerate(trials)]

    def _added_in_turn(self, space: FeatureSpace, search: "FeatureSearch") -> list[SelectedFeature]:
        """Greedy selection takes `count` features. Joint selection stops when none helps."""
        picks: list[SelectedFeature] = []
        for best, *others in islice(search.greedily(_cue_columns(space)), self.count):
            helps = not picks or best.score > (picks[-1].score or 0.0)
            is_kept = helps or self.method == "greedy"
            picks.append(_pick(space, best, others, is_kept))
            if not is_kept:
                break
        return picks


def _cue_columns(space: FeatureSpace) -> range:
    return range(sum(block.width for block in space.blocks))


def _pick(
    space: FeatureSpace, trial: "Trial", others: Sequence["Trial"], is_kept: bool
) -> SelectedFeature:
    return SelectedFeature(
        feature=space.feature(trial.columns[-1]),
        score=trial.score,
        others=tuple(other.score for other in others[:_ALTERNATIVES_REPORTED]),
        kept=is_kept,
    )


def _preselected(
    designs: Sequence[ExpertDesign], data: LabelledSessions, sessions: Sequence[int], most: int
) -> FeatureSpace:
    """The cues that most often come in the 2 s before a backchannel."""
    from lmde_core.selection.search import co_occurrences

    counts: Counter[tuple[str, str]] = Counter()
    for block in FeatureSpace.learn(designs, [data.events[session] for session in sessions]).blocks:
        known = set(block.cues)
        for session in sessions:
            events = block.design.select(data.events[session])
            if not events:
                continue
            order = np.lexsort((events.starts, events.kinds))
            edges = np.searchsorted(events.kinds[order], np.arange(1, len(events.cues)))
            starts_by_cue = np.split(events.starts[order], edges)
            for cue, starts in zip(events.cues, starts_by_cue, strict=False):
                if cue in known:
                    counts[block.design.name, cue] += co_occurrences(starts, data.onsets[session])
            for cue in known.intersection(events.tracks):  # a track is there before every one
                counts[block.design.name, cue] += len(data.onsets[session])
    kept = sorted(counts, key=lambda key: (-counts[key], key))[:most]
    blocks = [
        Block(design=design, cues=tuple(cue for expert, cue in kept if expert == design.name))
        for design in designs
    ]
    return FeatureSpace(blocks=tuple(blocks))
