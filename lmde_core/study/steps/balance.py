"""The step that makes folds of about equally many backchannels, which only extraction can count."""

from lmde_core.corpus.directions import Direction
from lmde_core.evaluation.splits import Fold, Splitter
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.study.training.extracted import ExtractedSessions


class Balance(Step):
    extracts: tuple[Key, ...]
    directions: tuple[Direction, ...]  # without their sources
    folds: int
    inner_folds: int
    single_validation: bool
    seed: int

    def run(self, workspace: Workspace) -> Bundle:
        counts = [len(onsets) for onsets in ExtractedSessions(self.extracts, workspace).onsets]
        splitter = Splitter(self.directions, self.inner_folds, self.seed, self.single_validation)
        folds = splitter.cross_validate(self.folds, counts)
        return Bundle({"folds": [fold.model_dump() for fold in folds], "notes": splitter.notes})


class BalancedFold(Record):
    """A fold that a `Balance` step will make."""

    step: Key
    number: int


PlannedFold = Fold | BalancedFold


def resolve(fold: PlannedFold, workspace: Workspace) -> Fold:
    if isinstance(fold, Fold):
        return fold
    return Fold(**workspace.load(fold.step).facts["folds"][fold.number])
