"""The steps that fit models. They never read a test session's labels."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse import csr_array

from lmde_core.arrays import Floats
from lmde_core.chain.decay import Decay
from lmde_core.chain.lattice import Lattice
from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.splits import Fold
from lmde_core.features.inputs import cue_sources, inputs_of
from lmde_core.features.space import Feature, FeatureSpace
from lmde_core.models.crf import CRF, LDCRF
from lmde_core.models.hmm import HMM
from lmde_core.models.lmde import base_rates, opinion
from lmde_core.selection.sparse import sparse_ranking
from lmde_core.sequences import Sequences
from lmde_core.study import steps
from lmde_core.study.bundle import Bundle
from lmde_core.study.labelled import Sessions, resolve
from lmde_core.study.member import Member
from lmde_core.study.results import Pick
from lmde_core.study.workspace import Workspace

_WHOLE = "all"  # names the fit on all training sessions, as a number names an inner fold's


def compile_kernels(step: steps.Compile, workspace: Workspace) -> Bundle:
    X, y = [np.arange(1.0, 9.0).reshape(4, 2)], [np.array([0, 0, 1, 0])]
    CRF().fit([csr_array(X[0])], y)
    sparse_ranking([csr_array(X[0])], y, steps=2)
    for hidden_states in (2, 3):
        LDCRF(hidden_states, restarts=1).fit(X, y)
    Decay(1.0, 2)(X[0])
    return Bundle()


def fit(step: steps.Fit, workspace: Workspace) -> Bundle:
    data, fold = Sessions(step.data, workspace), resolve(step.fold, workspace)
    data.require_backchannels(fold.train)
    space, inputs = _inputs(step.source, data, fold, workspace)
    present = (
        [space.sees(session) for session in data.sessions] if space else [True] * len(data.lengths)
    )
    learner = (HMM if step.learner == "hmm" else LDCRF)(
        step.hidden_states, random_state=step.seed, restarts=step.restarts
    )

    def path(
        X: Sequences, sessions: list[int], variances: Sequence[float], start: LDCRF | None
    ) -> list[Member]:
        fitted, y = data.training(X, [index for index in sessions if present[index]])
        classes, rates = np.arange(step.data.classes), base_rates(y.table, step.data.classes)
        models = learner.path(fitted, y, variances, start=start, classes=classes)
        return [Member(space, model, rates) for model in models]

    def outputs(members: list[Member], X: Sequences, sessions: Sequence[int]) -> list[list[Floats]]:
        lattice, seen = Lattice(data.whole(X, sessions)), [present[index] for index in sessions]
        return [member.outputs(lattice, seen) for member in members]

    paths = []
    trials: list[list[Candidates]] = [[] for _ in step.variances]
    for number, (fitted, held_out) in enumerate(fold.inner()):
        paths.append(path(X := inputs(str(number)), fitted, step.variances, None))
        for trial, said in zip(trials, outputs(paths[-1], X, held_out), strict=True):
            trial += data.candidates(held_out, said)
    scores = [step.data.criterion.best(trial).score for trial in trials]
    best = int(np.argmax(scores))
    # The refit starts from the inner model that saw the most backchannels, so that with hidden
    # states it lands in an optimum like those for which the threshold was chosen.
    seen = [data.backchannels(fitted) for fitted, _ in fold.inner()]
    start = paths[int(np.argmax(seen))][best].model
    assert isinstance(start, LDCRF)
    [final] = path(inputs(_WHOLE), fold.train, [step.variances[best]], start)

    bundle = Bundle({"validation": scores[best], "step": step.model_dump_json()})
    bundle.put_bundle("model", final.as_bundle())
    members = {str(number): path[best] for number, path in enumerate(paths)} | {_WHOLE: final}
    parts = [*fold.validation, (*fold.rest, *fold.test)]
    curves: dict[int, tuple[Floats, Floats]] = {}
    for (name, member), part in zip(members.items(), parts, strict=True):
        sessions = range(len(data.lengths)) if step.in_sample else part
        found = (
            dict(zip(sessions, *outputs([member], inputs(name), sessions), strict=True))
            if sessions
            else {}
        )
        curves |= {index: (found[index], member.rates) for index in part}
        if step.in_sample:
            put_outputs(bundle, name, [(found[index], member.rates) for index in sessions])
    put_outputs(bundle, "held-out", [curves[index] for index in sorted(curves)])
    if step.hidden_states > 1 and fold.test and isinstance(final.model, LDCRF):
        marginals = final.model.state_marginals(data.whole(inputs(_WHOLE), fold.test))
        bundle.put_list("states", [states.argmax(axis=1).astype(np.uint8) for states in marginals])
    return bundle


def put_outputs(bundle: Bundle, name: str, outputs: list[tuple[Floats, Floats]]) -> None:
    bundle.put_list(f"outputs {name}", [curves for curves, _ in outputs])
    bundle.arrays[f"rates {name}"] = np.array([rates for _, rates in outputs])


def _inputs(
    source: steps.Features | steps.Opinions, data: Sessions, fold: Fold, workspace: Workspace
) -> tuple[FeatureSpace | None, Callable[[str], Sequences]]:
    """The features' meaning, and every session's frames for the fit of a given name."""
    if isinstance(source, steps.Features):
        space = feature_space(source, data, fold, workspace)
        X = space.frames(data.sessions, data.lengths)
        return space, lambda _: X
    held: dict[str, Sequences] = {}

    def opinions(name: str) -> Sequences:
        # Out-of-fold opinions keep the fusion from trusting whichever expert overfits most.
        name = name if source.in_sample else "held-out"
        if name not in held:
            held.clear()
            held[name] = Sequences(
                np.vstack(opinions_of(source, name, workspace)), tuple(data.lengths)
            )
        return held[name]

    return None, opinions


def opinions_of(source: steps.Opinions, name: str, workspace: Workspace) -> list[Floats]:
    """Each session's inputs to the fusion."""
    columns = []
    for key in source.experts:
        expert = workspace.load(key, f"outputs {name}", f"rates {name}")
        said = zip(expert.get_list(f"outputs {name}"), expert.arrays[f"rates {name}"], strict=True)
        columns.append([opinion(*pair, source.inputs) for pair in said])
    return [np.hstack(parts) for parts in zip(*columns, strict=True)]


def feature_space(
    source: steps.Features, data: Sessions, fold: Fold, workspace: Workspace
) -> FeatureSpace:
    space = _whole_space(source, data, fold, workspace)
    if source.speaker is None:
        return space
    inputs, training, blocks = inputs_of(source.speaker), [data.sessions[i] for i in fold.train], []
    for block in space.blocks:
        sources = cue_sources(inputs, block.design, training)
        cues = tuple(cue for cue in block.cues if sources[cue].isdisjoint(source.without))
        blocks.append(block.model_copy(update={"cues": cues}))
    return FeatureSpace(blocks=tuple(blocks))


def _whole_space(
    source: steps.Features, data: Sessions, fold: Fold, workspace: Workspace
) -> FeatureSpace:
    if source.selection is None:
        data.require_cues(source.designs)
        return FeatureSpace.learn(source.designs, [data.sessions[index] for index in fold.train])
    picks = [Pick(**pick) for pick in workspace.load(source.selection).facts["picks"]]
    features = [pick.feature for pick in picks if pick.kept]
    if source.every_encoding:
        features = [
            Feature(expert=design.name, cue=feature.cue, encoding=encoding)
            for design in source.designs
            for feature in features
            for encoding in design.encodings
            if feature.expert == design.name
        ]
    return FeatureSpace.of(source.designs, features)
