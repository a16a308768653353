"""The last step: test predictions become scores, and the final fits become a model file."""

import platform
from collections import defaultdict
from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

import lmde_core
from lmde_core.evaluation.peaks import Candidates
from lmde_core.evaluation.scores import score, sweep
from lmde_core.study import storing
from lmde_core.study.bundle import Bundle
from lmde_core.study.extraction import Extracted
from lmde_core.study.predictor import model_bundle
from lmde_core.study.results import Choice, FoldResult, ModelResult, Part, Results, Setup
from lmde_core.study.steps import Conclude
from lmde_core.study.workspace import Workspace

_CURVE_POINTS = 200
# Precision over a handful of predictions is noise, and would set the plot's scale.
_LEAST_CURVE_RECALL = 0.01


def conclude(step: Conclude, workspace: Workspace) -> Bundle:
    data, setup = Extracted(step.data, workspace), step.setup
    choices: list[dict[str, Choice]] = [{} for _ in step.folds]
    models = {}
    for name, keys in step.models.items():
        tested: dict[int, Candidates] = {}
        for number, fold in enumerate(step.folds):
            if name in step.final:
                outcome = workspace.load(keys[number])
            else:
                outcome = workspace.load(keys[0]).get_bundle(str(number))
            choice = choices[number][name] = Choice(**outcome.facts["choice"])
            sessions = storing.restore_candidates(outcome.get_bundle("tested"))
            for index, session in zip(fold.test, sessions, strict=True):
                tested[index] = session.relative_to(choice.threshold)
        models[name] = _model_result(tested, setup)

    def part(sessions: Sequence[int]) -> Part:
        return Part(
            sessions=tuple(setup.sessions[index].name for index in sessions),
            backchannels=sum(len(data.onsets[index]) for index in sessions),
        )

    final = {name: workspace.load(key) for name, key in step.final.items()}
    results = Results(
        setup=setup,
        libraries={
            "lmde": lmde_core.__version__,
            "python": platform.python_version(),
            **{name: version(name) for name in ("numpy", "scipy", "numba")},
            **dict(parser.rsplit(" ", 1) for parser in setup.parsers.values()),
        },
        models=models,
        folds=tuple(
            FoldResult(test=part(f.test), validation=tuple(map(part, f.validation)), choices=chosen)
            for f, chosen in zip(step.folds, choices, strict=True)
        ),
        final_choices={name: outcome.facts["choice"] for name, outcome in final.items()},
        rankings={n: r for key in step.rankings for n, r in workspace.load(key).facts.items()},
    )
    bundle = Bundle({"results": results.model_dump(mode="json")})
    parts = {name: outcome.get_bundle("model") for name, outcome in final.items()}
    bundle.put_bundle("model", model_bundle(results, step.designs, parts))
    return bundle


def _model_result(tested: dict[int, Candidates], setup: Setup) -> ModelResult:
    sessions = [tested[index] for index in sorted(tested)]
    by_listener = defaultdict(list)
    for index in sorted(tested):
        by_listener[setup.sessions[index].listener].append(tested[index])
    thresholds, precision, recall = sweep(sessions)
    # Evenly spaced in recall, plus the operating point and the curve's end.
    points = np.searchsorted(recall, np.linspace(_LEAST_CURVE_RECALL, 1, _CURVE_POINTS))
    points = np.unique([*points, np.count_nonzero(thresholds >= 1) - 1, len(recall) - 1])
    points = points[(points >= 0) & (points < len(recall))]
    return ModelResult(
        scores=score(sessions, 1.0),
        listeners={name: score(theirs, 1.0) for name, theirs in by_listener.items()},
        recall=recall[points].round(6).tolist(),
        precision=precision[points].round(6).tolist(),
    )
