"""The last step: it gathers the results, the curves for timelines, and the model file."""

import hashlib
import platform
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version

import numpy as np

import lmde_core
from lmde_core.evaluation.scores import Tally, summarise
from lmde_core.evaluation.shifts import SUPPORT_LEVEL, adjusted_p
from lmde_core.evaluation.significance import Jackknife
from lmde_core.evaluation.splits import Fold
from lmde_core.study.application import per_minute
from lmde_core.study.bundle import Bundle
from lmde_core.study.catalogue import title_of
from lmde_core.study.labelled import Sessions, resolve
from lmde_core.study.leak_check import removal_notes
from lmde_core.study.predictor import model_bundle
from lmde_core.study.results import (
    Comparison,
    Entry,
    ExpertRanking,
    FoldResult,
    Fusion,
    ModelResult,
    Part,
    Results,
    Selection,
    Setup,
    jackknife,
    scores_by,
)
from lmde_core.study.steps import BalancedFold, Conclude
from lmde_core.study.workspace import Workspace

_LIBRARIES = ("numpy", "scipy", "numba", "praat-parselmouth", "spacy", "scikit-learn")
_REPORTS_PAIRS = [("ward", "ward-random"), ("individual", "unimodal")]


def conclude(step: Conclude, workspace: Workspace) -> Bundle:
    data, setup = Sessions(step.data, workspace), step.setup
    removed = removal_notes(step.data.extracts, workspace)
    setup = setup.model_copy(update={"notes": (*setup.notes, *removed)})
    folds = [resolve(split, workspace) for split in step.folds]
    if isinstance(first := step.folds[0], BalancedFold):
        notes = dict.fromkeys([*setup.notes, *workspace.load(first.step).facts["notes"]])
        setup = setup.model_copy(update={"notes": tuple(notes)})
    tested = sorted(index for fold in folds for index in fold.test)
    groups = jackknife([setup.sessions[index].name for index in tested], setup)
    left_out, outcomes, models, curves = dict(step.left_out), {}, {}, Bundle()
    for name, (entry, key) in step.entries.items():
        outcome = workspace.load(key)
        if reason := outcome.facts.get("left_out"):
            left_out[entry.title] = reason
            continue
        outcomes[name] = outcome.facts
        models[name] = _model_result(entry, outcome, setup, folds, groups)
        if entry.label_duration == step.data.label_duration and entry.gesture is None:
            curves.arrays |= {f"{place}/{name}": array for place, array in outcome.arrays.items()}
    curves.arrays |= {f"{index}/onsets": data.onsets[index] for index in tested}

    def part(sessions: Sequence[int]) -> Part:
        names = tuple(setup.sessions[index].name for index in sessions)
        return Part(sessions=names, backchannels=data.backchannels(sessions))

    final = workspace.load(step.heads[0].score).facts
    fits = {f"Fold {n}": key for n, key in enumerate(outcomes[step.main]["fits"], 1)}
    results = Results(
        setup=setup,
        libraries={
            "lmde": lmde_core.__version__,
            "python": platform.python_version(),
            **{name: version(name) for name in _LIBRARIES},
            **dict(parser.rsplit(" ", 1) for parser in setup.parsers.values()),
        },
        test_basis=_basis(data, tested),
        data_basis=_basis(data, range(len(data.lengths))),
        main=step.main,
        experts=step.experts,
        models=models,
        left_out=left_out,
        comparisons=tuple(_comparisons(step.main, models, setup)),
        folds=tuple(
            FoldResult(
                test=part(fold.test),
                validation=tuple(map(part, fold.validation)),
                training=part(fold.train),
                choices={name: facts["choices"][number] for name, facts in outcomes.items()},
            )
            for number, fold in enumerate(folds)
        ),
        final_choice=final["choices"][0],
        rankings=_rankings([workspace.load(key) for key in step.rankings]),
        selections=tuple(
            Selection(fold=fold, pool=pool, **workspace.load(key).facts)
            for fold, pool, key in step.selections
        ),
        fusions={
            name: _fusion(workspace.load(key, "model").get_bundle("model"), step)
            for name, key in (fits | {"Final model": final["fits"][0]}).items()
            if step.heads[0].experts
        },
    )
    bundle = Bundle({"results": results.model_dump(mode="json")})
    bundle.put_bundle("model", model_bundle(setup, step.heads, step.live, workspace))
    bundle.facts["model"]["backchannels_per_minute"] = per_minute(data.onsets, data.spans)
    bundle.put_bundle("curves", curves)
    return bundle


def _rankings(ranked: list[Bundle]) -> dict[str, ExpertRanking]:
    """A feature has to beat what chance gives the best feature of any expert."""
    if not ranked:
        return {}
    greatest = np.max([bundle.arrays["greatest"] for bundle in ranked], axis=0)
    rankings = {}
    for bundle in ranked:
        for name, facts in bundle.facts.items():
            ranking, top = ExpertRanking(**facts), []
            for feature in ranking.top:
                p = adjusted_p(feature.strength or 0.0, greatest)
                verdict = {"p_adjusted": p, "supported": p <= SUPPORT_LEVEL}
                top.append(feature.model_copy(update=verdict))
            rankings[name] = ranking.model_copy(update={"top": tuple(top)})
    return rankings


def _basis(data: Sessions, sessions: Iterable[int]) -> str:
    facts = [(data.names[i], data.onsets[i].tolist(), data.spans[i].tolist()) for i in sessions]
    return hashlib.sha256(repr((facts, data.data.window)).encode()).hexdigest()[:16]


def _model_result(
    entry: Entry, outcome: Bundle, setup: Setup, folds: list[Fold], groups: Jackknife
) -> ModelResult:
    facts, beta = outcome.facts, setup.spec.beta
    by_index = {index: Tally(*tally) for index, tally in facts["tallies"]}
    tallies = {setup.sessions[index].name: tally for index, tally in by_index.items()}
    return ModelResult(
        **dict(entry),
        scores=summarise([*tallies.values()], beta),
        intervals=groups.intervals([*tallies.values()]),
        frames=facts.get("frames"),
        folds=tuple(summarise([by_index[index] for index in fold.test], beta) for fold in folds),
        listeners=scores_by(tallies, setup, lambda session: session.listener),
        sessions=tallies,
        recall=facts["recall"],
        precision=facts["precision"],
    )


def _comparisons(main: str, models: dict[str, ModelResult], setup: Setup) -> Iterator[Comparison]:
    pairs = [(main, name) for name, m in models.items() if name != main and m.gesture is None]
    pairs += [pair for pair in _REPORTS_PAIRS if set(pair) <= set(models) and pair not in pairs]
    return (Comparison.of(models, *pair, setup) for pair in pairs)


def _fusion(model: Bundle, step: Conclude) -> Fusion:
    assert step.setup.spec.mapping is not None
    kinds = step.setup.spec.mapping.target.gestures() if step.data.classes > 2 else ["backchannel"]
    hidden = range(1, model.facts["hidden_states"] + 1)
    weights, memory = model.arrays["weights"], model.facts["timing"]["memory"]
    return Fusion(
        inputs=tuple(
            title_of(expert) + (f" ({kind})" if len(kinds) > 1 else "") + when
            for when in ["", *(f", {side} {s:g} s" for side in ("last", "next") for s in memory)]
            for expert in step.experts
            for kind in kinds
        ),
        states=tuple(f"{kind} {n}" for kind in ["none", *kinds] for n in hidden),
        # Only differences between states matter.
        weights=np.round(weights - weights.mean(axis=1, keepdims=True), 5).tolist(),
        transitions=np.round(model.arrays.get("transitions", np.zeros((0, 0))), 5).tolist(),
    )
