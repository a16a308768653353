"""A model fitted again without some inputs, for the frames that lack them.

Which inputs are missing shows only in the extracted sessions, so these fits are not in the plan.
They are cached like its steps, and so are shared between models and folds' alternatives.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from lmde_core.arrays import Flags
from lmde_core.errors import InputError
from lmde_core.evaluation.splits import Fold
from lmde_core.features.inputs import Pattern, cue_sources, feeding, inputs_of, stretches
from lmde_core.features.live.stream import LIVE_EXPERTS
from lmde_core.interruption import checkpoint
from lmde_core.models.fallback import nearest
from lmde_core.study import frame_training, steps, training
from lmde_core.study.labelled import Sessions
from lmde_core.study.steps import Key
from lmde_core.study.workspace import Workspace

Fitting = steps.Fit | steps.FitFrames

_LEAST_SHARE = 0.05  # of some session, for a pattern to be worth its own fit
_MOST_PATTERNS = 12  # with more, only the main inputs tell them apart
_MAIN_INPUTS = 4  # a model file is ready for any of these to be missing
_LEAST_BACKCHANNELS = 10  # to validate a threshold on


class Reduction:
    """The reduced versions of one model on one fold."""

    def __init__(
        self, fits: Sequence[Key], data: Sessions, fold: Fold, workspace: Workspace
    ) -> None:
        self._data, self._fold, self._workspace = data, fold, workspace
        self._alternatives = [self._step(key) for key in fits]
        first = self._alternatives[0]
        self._speaker, self._inputs = first.speakers[0], inputs_of(first.speakers[0])
        self._experts = {key: self._step(key) for key in experts_of(first)}
        leaves = [step.source for step in (first, *self._experts.values())]
        self._sources = [source for source in leaves if isinstance(source, steps.Features)]
        names = feeding(self._inputs, (d for source in self._sources for d in source.designs))
        if data.data.live:
            names = {name for name in names if self._inputs[name].experts[0] in LIVE_EXPERTS}
        mappings = [
            inputs
            for key, inputs in zip(data.data.extracts, map(inputs_of, first.speakers), strict=True)
            for _ in workspace.load(key, "facts").facts["views"]
        ]
        found = [
            stretches(names, *each)
            for each in zip(mappings, data.sessions, data.lengths, strict=True)
        ]
        # An input that no training session has is no part of the model.
        self._unused = Pattern.intersection(*(p for index in fold.train for p in found[index]))
        self._names = Pattern(names) - self._unused
        self.stretches = [[(p - self._unused, flags) for p, flags in s.items()] for s in found]

    def _step(self, key: Key) -> Fitting:
        step = steps.parse_step(self._workspace.load(key, "facts").facts["step"])
        assert isinstance(step, Fitting)
        return step

    def versions(self, chosen: Key) -> dict[Pattern, Fitting]:
        """The fits for the patterns in the test sessions or, for a model file, in any session.

        Those for patterns that only new data may have are made with less validation.
        """
        found = {}
        for pattern in self._seen:
            fitted = [step for s in self._alternatives if (step := self._without(s, pattern))]
            if fitted:
                found[pattern] = max(fitted, key=self._validation)
        if not self._fold.test:
            quick = self._quick(self._workspace.load(chosen, "facts").facts["model"])
            for pattern in self._anticipated():
                if pattern not in found and (step := self._without(quick, pattern)):
                    found[pattern] = step
        return found

    def _validation(self, step: Fitting) -> float:
        return float(self._workspace.load(step.key, "facts").facts["validation"])

    @cached_property
    def _seen(self) -> list[Pattern]:
        frames = Counter[Pattern]()
        for index in self._fold.test or self._fold.train:
            for pattern, flags in self.stretches[index]:
                if pattern and pattern != self._names and flags.mean() >= _LEAST_SHARE:
                    frames[pattern] += int(flags.sum())
        common = [pattern for pattern, _ in frames.most_common()]
        rare = (p & Pattern().union(*self._main) for p in common[_MOST_PATTERNS:])
        return list(filter(None, dict.fromkeys([*common[:_MOST_PATTERNS], *rare])))

    @cached_property
    def _groups(self) -> list[Pattern]:
        """The inputs that come and go together."""
        together = [{"words", "parser"}]
        if not (self._speaker.pitch or self._speaker.intensity):
            together.append({"pitch", "intensity"})
        groups = [self._names & group for group in together]
        groups += [Pattern([name]) for name in sorted(self._names.difference(*groups))]
        return list(filter(None, groups))

    @cached_property
    def _main(self) -> list[Pattern]:
        ranked = sorted(self._groups, key=lambda group: -max(self.worth[name] for name in group))
        return ranked[:_MAIN_INPUTS]

    def _anticipated(self) -> list[Pattern]:
        sizes = range(1, len(self._main) + 1)
        patterns = (Pattern().union(*some) for n in sizes for some in combinations(self._main, n))
        return [pattern for pattern in patterns if pattern != self._names]

    @cached_property
    def worth(self) -> dict[str, float]:
        """How strongly each input's best feature goes with the label in training. Where every
        pattern can have its own fit, all count the same."""
        worth = dict.fromkeys(sorted(self._names), 1.0)
        if len(self._groups) <= _MAIN_INPUTS:
            return worth
        data, train = self._data, self._fold.train
        for source in self._sources:
            space = training.feature_space(source, data, self._fold, self._workspace)
            strengths, first = data.feature_sample(space, train).associations() ** 2, 0
            for block in space.blocks:
                sources = cue_sources(self._inputs, block.design, [data.sessions[i] for i in train])
                own = strengths[first : first + block.width].reshape(
                    -1, len(block.design.encodings)
                )
                first += block.width
                for cue, strength in zip(block.cues, own.max(axis=1).tolist(), strict=True):
                    for name in sources[cue] & self._names:
                        worth[name] = max(worth[name], 1 + 1000 * strength)
        return worth

    def version_for(self, missing: Pattern, versions: Sequence[Pattern]) -> int:
        if missing in versions:
            return versions.index(missing)
        return nearest(missing, versions, self.worth) if len(versions) > 1 else 0

    def suited_to(self, without: Pattern) -> Sessions:
        """The data, cut down to where a version has all of its inputs. Its threshold is too low
        if it is validated elsewhere."""
        kept: dict[int, Flags] = {}
        for index in self._fold.validated:
            if lacking := [flags for p, flags in self.stretches[index] if not p <= without]:
                kept[index] = ~np.any(lacking, axis=0)
        data = self._data.within(kept)
        enough = data.backchannels(self._fold.validated) >= _LEAST_BACKCHANNELS
        return data if enough else self._data

    def _quick(self, chosen: dict[str, dict[str, float]]) -> Fitting:
        step = self._alternatives[0]
        variance = chosen["variance"] or step.variances[len(step.variances) // 2]
        step = _changed(step, hidden_states=1, variances=(variance,))
        if isinstance(step, steps.FitFrames):
            return _changed(step, smoothing=(chosen["timing"]["smoothing"],))
        return _changed(step, restarts=1)

    def _without(self, step: Fitting, missing: Pattern) -> Fitting | None:
        """The step as it would be without those inputs, run. None if nothing is left to fit."""
        source, gone = step.source, missing | self._unused
        if isinstance(source, steps.Opinions):
            experts = [self._without(self._experts[key], missing) for key in source.experts]
            if not any(experts):
                return None
            source = source.model_copy(update={"experts": tuple(e.key for e in experts if e)})
        elif without := missing & feeding(self._inputs, source.designs):
            designs = tuple(d for d in source.designs if feeding(self._inputs, [d]) - gone)
            if not designs:
                return None
            source = source.model_copy(
                update={
                    "designs": designs,
                    "speaker": self._speaker,
                    "without": tuple(sorted(without)),
                }
            )
        step = _changed(step, source=source)
        if not self._workspace.refresh(step.key):
            checkpoint()
            try:
                if isinstance(step, steps.Fit):
                    bundle = training.fit(step, self._workspace)
                else:
                    bundle = frame_training.fit(step, self._workspace)
            except InputError:  # too few sessions have what is left
                return None
            bundle.save(self._workspace.path(step.key))
        return step


def experts_of(step: Fitting) -> tuple[Key, ...]:
    return step.source.experts if isinstance(step.source, steps.Opinions) else ()


def _changed(step: Fitting, **changes: object) -> Fitting:
    """`model_copy` would keep the old key."""
    return type(step).model_validate(
        {name: getattr(step, name) for name in type(step).model_fields} | changes
    )
