"""The step that fits a model frame by frame. It never reads a test session's labels.

Only a thinned sample of the frames is held at once; sessions are then predicted one by one.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold
from lmde_core.features.space import FeatureSpace
from lmde_core.models.boosted import Trees, boosted_path
from lmde_core.models.framewise import FrameModel, frame_path, plain_fusion
from lmde_core.models.sample import SAMPLE_SECONDS, Sample
from lmde_core.models.timing import Timing
from lmde_core.study import steps
from lmde_core.study.bundle import Bundle
from lmde_core.study.labelled import NO_TRAINING_DATA, Sessions, resolve
from lmde_core.study.member import Member, resting
from lmde_core.study.training import feature_space, opinions_of, put_outputs
from lmde_core.study.workspace import Workspace

# A learned fusion must make the held-out backchannels e³, or 20, times likelier than a plain one.
_LEAST_EVIDENCE = 3.0

Model = FrameModel | Trees
# A session's distinct rows and each frame's row among them. None where its modality is missing.
Inputs = Callable[[int], tuple[Frames, Integers | slice] | None]


def fit(step: steps.FitFrames, workspace: Workspace) -> Bundle:
    data, fold = Sessions(step.data, workspace), resolve(step.fold, workspace)
    data.require_backchannels(fold.train)
    timing = Timing(memory=step.memory, live=bool(step.data.live), delay_frames=0)
    space, sample, inputs = _inputs(step, timing, data, fold, workspace)
    rates = sample.rates(step.data.classes)
    likelihood, models = _validated(step, sample, fold, rates)

    outputs, states = {}, {}
    for model, part in zip(models, [*fold.validation, (*fold.rest, *fold.test)], strict=True):
        for index in part:
            outputs[index] = resting(rates, data.lengths[index])
            if found := inputs(index):
                chances = model.chances(found[0])[found[1], 1:]
                outputs[index] = np.asarray(chances, np.float32)
                if step.hidden_states > 1 and index in fold.test and isinstance(model, FrameModel):
                    states[index] = model.state_chances(found[0]).argmax(axis=0).astype(np.uint8)

    def reached(timing: Timing) -> float:
        curves = [timing.smoothed(outputs[index]) for index in fold.validated]
        return data.operating_point(fold.validated, curves).score

    timing = max((timing.model_copy(update={"smoothing": s}) for s in step.smoothing), key=reached)
    bundle = Bundle({"validation": likelihood, "step": step.model_dump_json()})
    if isinstance(final := models[-1], FrameModel):
        bundle.put_bundle("model", Member(space, final, rates, timing).as_bundle())
    else:
        bundle.facts["model"] = {
            "variance": None,
            "hidden_states": 1,
            "timing": timing.model_dump(),
        }
    put_outputs(bundle, "held-out", [(outputs[index], rates) for index in sorted(outputs)])
    if states:
        bundle.put_list("states", [states[index] for index in fold.test])
    return bundle


def _inputs(
    step: steps.FitFrames, timing: Timing, data: Sessions, fold: Fold, workspace: Workspace
) -> tuple[FeatureSpace | None, Sample, Inputs]:
    if isinstance(step.source, steps.Opinions):
        said = opinions_of(step.source, "held-out", workspace)
        sample = data.frame_sample(
            fold.train, lambda index, frames: timing.remembered(said[index])[frames].astype(float)
        )
        return None, sample, lambda index: (timing.remembered(said[index]), slice(None))
    space = feature_space(step.source, data, fold, workspace)

    def features(index: int) -> tuple[Frames, Integers] | None:
        if not space.sees(data.sessions[index]):
            return None
        X = space.frames([data.sessions[index]], [data.lengths[index]])
        assert X.rows is not None
        return X.table, X.rows

    return space, data.feature_sample(space, fold.train), features


def _validated(
    step: steps.FitFrames, sample: Sample, fold: Fold, rates: Floats
) -> tuple[float, list[Model]]:
    """Each inner fold's model and then the refit, where the held-out onset likelihood first peaks.

    That likelihood is far steadier than an F-score, which turns on a few peaks.
    """

    def path(part: Sample, variances: Sequence[float], start: Model | None) -> Iterator[Model]:
        if step.boosted:
            return boosted_path(part, len(rates), step.seed)
        assert not isinstance(start, Trees)
        options = {"hidden_states": step.hidden_states, "seed": step.seed}
        return frame_path(part, len(rates), variances, offsets=step.offsets, start=start, **options)

    held = [np.isin(sample.sessions, part) for part in fold.validation]
    if any(flags.all() for flags in held):
        raise InputError(NO_TRAINING_DATA)
    parts = [sample.where(~flags) for flags in held]
    checks = [sample.where(flags) for flags in held]

    def held_out(models: Sequence[Model]) -> float:
        return sum(
            check.onset_likelihood(model.chances(check.X)[:, 1:].sum(axis=1))
            for model, check in zip(models, checks, strict=True)
            if len(check.y)
        )

    best, chosen = -np.inf, tuple[Model, ...]()
    for models in zip(*(path(part, step.variances, None) for part in parts), strict=True):
        likelihood = held_out(models)
        if likelihood <= best:
            break
        best, chosen = likelihood, models
    if isinstance(step.source, steps.Opinions):
        # Between few sessions, experts can be wrong about each other's by chance. A fusion would
        # learn to reverse them, and the same sessions would confirm it.
        experts = len(step.source.experts)
        plain = [
            plain_fusion(sample, len(rates), step.hidden_states, experts, w).calibrated(
                sample, rates
            )
            for w in (1.0, 1 / experts)
        ]
        reached = [held_out([model] * len(parts)) for model in plain]
        evidence = _LEAST_EVIDENCE * step.data.label_duration / SAMPLE_SECONDS
        if best < max(*reached, 0.0) + evidence:
            return max(reached), [plain[int(np.argmax(reached))]] * (len(parts) + 1)
    # As for chains, the refit starts from the inner model that saw the most backchannels.
    start = chosen[int(np.argmax([np.count_nonzero(part.y) for part in parts]))]
    if isinstance(start, Trees):
        return best, [*chosen, *boosted_path(sample, len(rates), step.seed, [start.rounds])]
    fitted = [*chosen, next(path(sample, [start.variance], start))]
    # One base rate for all, so that a threshold means the same in every fold.
    pairs = zip(fitted, [*parts, sample], strict=True)
    return best, [m.calibrated(part, rates) for m, part in pairs if isinstance(m, FrameModel)]
