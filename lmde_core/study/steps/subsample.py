"""The step that narrows each fold's training data to a share of its groups."""

import numpy as np

from lmde_core.corpus.directions import Direction
from lmde_core.evaluation.splits import Fold, Splitter
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.follow_ups import LEAST_TRAINING_GROUPS, groups_in_share
from lmde_core.study.steps.balance import PlannedFold, resolve
from lmde_core.study.training.extracted import ExtractedSessions


class Subsample(Step):
    """Gives each fold as it is scored, and then each as it is fitted. A fit predicts every
    session, so the latter count the unused training sessions among those tested."""

    extracts: tuple[Key, ...]
    directions: tuple[Direction, ...]  # without their sources
    groups: tuple[int, ...]  # each session's
    having: tuple[tuple[int, ...], ...]  # for each expert, the sessions that have its tiers
    folds: tuple[PlannedFold, ...]
    inner_folds: int
    single_validation: bool
    seed: int
    share: float = 1.0

    def run(self, workspace: Workspace) -> Bundle:
        onsets = ExtractedSessions(self.extracts, workspace).onsets
        scored, fitted = [], []
        for number, planned in enumerate(self.folds):
            whole = resolve(planned, workspace)
            responsive = {session for session in whole.train if len(onsets[session])}
            fold = self._narrowed(whole, number, [responsive, *map(set, self.having)])
            unused = sorted(set(whole.train) - set(fold.train))
            scored.append(fold.model_copy(update={"test": whole.test}))
            fitted.append(fold.model_copy(update={"test": (*whole.test, *unused)}))
        return Bundle({"folds": [fold.model_dump() for fold in (*scored, *fitted)]})

    def _narrowed(self, whole: Fold, number: int, needs: list[set[int]]) -> Fold:
        """The share grows until every fit has a session of each of the `needs`."""
        splitter = Splitter(self.directions, self.inner_folds, self.seed, self.single_validation)
        groups = sorted({self.groups[session] for session in whole.train})
        # The order does not depend on the share, so a larger share holds every smaller one.
        order = np.random.default_rng([self.seed, number]).permutation(groups).tolist()
        least = max(groups_in_share(self.share, len(order)), LEAST_TRAINING_GROUPS)
        for count in range(least, len(order)):
            chosen = set(order[:count])
            kept = {session for session in whole.train if self.groups[session] in chosen}
            fold = splitter.fold([n for n in range(len(self.groups)) if n not in kept])
            if all(need.intersection(fitted) for need in needs for fitted, _ in fold.inner()):
                return fold
        return whole
