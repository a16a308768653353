"""The steps that fit models. Test labels are read only to mark the finished predictions as hits."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats
from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.scores import best_operating_point
from lmde_core.features.frames import FeatureSpace
from lmde_core.models.crf import CRF, LDCRF
from lmde_core.models.lmde import Expert, side_by_side
from lmde_core.selection.sparse import sparse_ranking
from lmde_core.study import steps, storing
from lmde_core.study.bundle import Bundle
from lmde_core.study.extraction import Extracted
from lmde_core.study.results import Choice
from lmde_core.study.workspace import Workspace

Item = TypeVar("Item")


def compile_kernels(step: steps.Compile, workspace: Workspace) -> Bundle:
    X, y = [np.arange(1.0, 9.0).reshape(4, 2)], [np.array([0, 0, 1, 0])]
    CRF().fit([csr_array(X[0])], y)
    sparse_ranking([csr_array(X[0])], y, steps=2)
    for hidden_states in (2, 3):
        LDCRF(hidden_states, restarts=1).fit(X, y)
    return Bundle()


def fit_expert(step: steps.FitExpert, workspace: Workspace) -> Bundle:
    data, fold = Extracted(step.data, workspace), step.fold
    data.require_backchannels(fold.train)
    events = data.events(step.design)
    space = FeatureSpace.learn(
        _pick(events, fold.train), step.design.encodings, step.design.least_count
    )
    X = [space.frames(*session) for session in zip(events, data.lengths, strict=True)]

    def predict(expert: Expert, sessions: Sequence[int]) -> list[Floats]:
        return expert.predict_proba(_pick(X, sessions), _pick(data.lengths, sessions))

    paths = []
    trials: list[list[Candidates]] = [[] for _ in step.variances]
    for fitted, held_out in fold.inner():
        paths.append(Expert.path(*data.training(X, fitted), step.variances))
        for trial, expert in zip(trials, paths[-1], strict=True):
            trial += data.candidates(held_out, predict(expert, held_out))
    best, choice = _choose(trials, step.variances)
    [expert] = Expert.path(*data.training(X, fold.train), [step.variances[best]])

    # The fusion learns from out-of-fold opinions. In-sample ones would make it trust whichever
    # expert overfits most.
    opinions: dict[int, Floats] = {}
    sources = [*(path[best] for path in paths), expert]
    for source, part in zip(sources, [*fold.validation, fold.test], strict=True):
        said = source.opinions(_pick(X, part), _pick(data.lengths, part), step.inputs)
        opinions.update(zip(part, said, strict=True))
    tested = data.candidates(fold.test, predict(expert, fold.test))
    bundle = storing.outcome(choice, storing.expert_bundle(space, expert), tested)
    bundle.put_list("opinions", [opinions[i].astype(np.float32) for i in sorted(opinions)])
    return bundle


def validate_fusion(step: steps.ValidateFusion, workspace: Workspace) -> Bundle:
    data, X = Extracted(step.data, workspace), _fusion_inputs(step.experts, workspace)
    fusion = LDCRF(step.hidden_states, random_state=step.seed, restarts=step.restarts)
    paths = []
    trials: list[list[Candidates]] = [[] for _ in step.variances]
    for fitted, held_out in step.fold.inner():
        paths.append(list(fusion.path(*data.training(X, fitted), step.variances)))
        for trial, model in zip(trials, paths[-1], strict=True):
            trial += data.candidates(held_out, model.predict_proba(_pick(X, held_out)))
    best, choice = _choose(trials, step.variances, step.hidden_states)
    # The refit starts from the inner model that saw the most backchannels, so that it lands in an
    # optimum like those for which the threshold was chosen.
    seen = [sum(len(data.onsets[i]) for i in fitted) for fitted, _ in step.fold.inner()]
    return storing.outcome(choice, storing.chain_bundle(paths[int(np.argmax(seen))][best]), [])


def fuse(step: steps.Fuse, workspace: Workspace) -> Bundle:
    data, X = Extracted(step.data, workspace), _fusion_inputs(step.experts, workspace)
    validations = [workspace.load(key) for key in step.validations]
    best = max(validations, key=lambda bundle: bundle.facts["choice"]["validation_f1"])
    start = storing.restore_chain(LDCRF(), best.get_bundle("model"))
    train, test = step.fold.train, step.fold.test
    [model] = start.path(*data.training(X, train), [start.variance], start=start)
    tested = data.candidates(test, model.predict_proba(_pick(X, test))) if test else []
    return storing.outcome(Choice(**best.facts["choice"]), storing.chain_bundle(model), tested)


def _pick(items: Sequence[Item], indices: Sequence[int]) -> list[Item]:
    return [items[index] for index in indices]


def _fusion_inputs(experts: Sequence[steps.Key], workspace: Workspace) -> list[Floats]:
    return side_by_side([workspace.load(key).get_list("opinions") for key in experts])


def _choose(
    trials: list[list[Candidates]], variances: Sequence[float], hidden_states: int | None = None
) -> tuple[int, Choice]:
    """The variance and threshold with the best F1 on the pooled out-of-fold predictions."""
    points = [best_operating_point(trial) for trial in trials]
    best = max(range(len(points)), key=lambda index: points[index].f1)
    return best, Choice(
        threshold=points[best].threshold,
        validation_f1=points[best].f1,
        variance=variances[best],
        hidden_states=hidden_states,
    )
