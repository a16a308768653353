"""Which of a model's inputs each stretch of each session lacks, and how much each input matters."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.arrays import Flags
from lmde_core.evaluation.splits import Fold
from lmde_core.features.experts import any_live
from lmde_core.features.inputs import MissingInputs, cue_sources, feeding, inputs_of, stretches
from lmde_core.models.fallback import nearest
from lmde_core.pipeline.workspace import Workspace
from lmde_core.study.training.inputs import Features
from lmde_core.study.training.labelled import LabelledSessions
from lmde_core.study.training.samples import feature_sample

_LEAST_SHARE = 0.05  # of some session, for a set of missing inputs to be worth its own fit
_MOST_SETS = 12  # with more, only the main inputs tell them apart
_MAIN_INPUTS = 4  # a model file is ready for any of these to be missing
_LEAST_BACKCHANNELS = 10  # to validate a threshold on


class Missingness:
    def __init__(
        self,
        features: Sequence[Features],
        speakers: Sequence[SpeakerTiers],
        data: LabelledSessions,
        fold: Fold,
        workspace: Workspace,
    ) -> None:
        """`speakers` has the mapping of each extract. The first is the one that is trained on."""
        self._features, self._data, self._fold, self._workspace = features, data, fold, workspace
        self._speaker, self.inputs = speakers[0], inputs_of(speakers[0])
        names = feeding(self.inputs, [design for each in features for design in each.designs])
        if data.labelling.live:
            names = {name for name in names if any_live(self.inputs[name].experts)}
        sessions_inputs = []
        for speaker, size in zip(speakers, data.extract_sizes, strict=True):
            sessions_inputs += [inputs_of(speaker)] * size
        found = [
            stretches(names, inputs, events, length)
            for inputs, events, length in zip(
                sessions_inputs, data.events, data.lengths, strict=True
            )
        ]
        # An input that no training session has is no part of the model.
        in_training = [missing for session in fold.train for missing in found[session]]
        self.unused = MissingInputs.intersection(*in_training)
        self._used = MissingInputs(names) - self.unused
        self.stretches = [
            [(missing - self.unused, frames) for missing, frames in session.items()]
            for session in found
        ]

    def observed(self) -> list[MissingInputs]:
        """What the test sessions lack or, for a model file, any session; the commonest first."""
        counts = Counter[MissingInputs]()
        for session in self._fold.test or self._fold.train:
            for missing, frames in self.stretches[session]:
                if missing and missing != self._used and frames.mean() >= _LEAST_SHARE:
                    counts[missing] += int(frames.sum())
        ranked = [missing for missing, _ in counts.most_common()]
        kept = ranked[:_MOST_SETS]
        kept += [rare & MissingInputs().union(*self._main) for rare in ranked[_MOST_SETS:]]
        return [missing for missing in dict.fromkeys(kept) if missing]

    def anticipated(self) -> list[MissingInputs]:
        """Every combination of the main inputs that leaves the model something."""
        found = []
        for size in range(1, len(self._main) + 1):
            found += [MissingInputs().union(*some) for some in combinations(self._main, size)]
        return [missing for missing in found if missing != self._used]

    def version_for(self, missing: MissingInputs, versions: Sequence[MissingInputs]) -> int:
        if missing in versions:
            return versions.index(missing)
        return nearest(missing, versions, self.worth) if len(versions) > 1 else 0

    def suited_to(self, without: MissingInputs) -> LabelledSessions:
        """The data, cut down to where a version has all of its inputs. Its threshold is too low
        if it is validated elsewhere."""
        kept: dict[int, Flags] = {}
        for session in self._fold.validated:
            own = self.stretches[session]
            if lacking := [frames for missing, frames in own if not missing <= without]:
                kept[session] = ~np.any(lacking, axis=0)
        data = self._data.within(kept)
        is_enough = data.backchannels(self._fold.validated) >= _LEAST_BACKCHANNELS
        return data if is_enough else self._data

    @cached_property
    def worth(self) -> dict[str, float]:
        """How strongly each input's best feature goes with the label in training. Where every
        combination can have its own fit, all count the same."""
        worth = dict.fromkeys(sorted(self._used), 1.0)
        if len(self._groups) <= _MAIN_INPUTS:
            return worth
        for features in self._features:
            for sources, strength in self._cue_strengths(features):
                for name in sources & self._used:
                    worth[name] = max(worth[name], 1 + 1000 * strength)
        return worth

    def _cue_strengths(self, features: Features) -> list[tuple[set[str], float]]:
        """For each cue, the inputs that it comes from, and its best encoding's strength."""
        data, train = self._data, self._fold.train
        space = features.space(data, self._fold, self._workspace)
        strengths = feature_sample(data, space, train).associations() ** 2
        found, first = [], 0
        for block in space.blocks:
            sources = cue_sources(self.inputs, block.design, [data.events[n] for n in train])
            by_cue = strengths[first : first + block.width].reshape(-1, len(block.design.encodings))
            first += block.width
            for cue, strength in zip(block.cues, by_cue.max(axis=1).tolist(), strict=True):
                found.append((sources[cue], strength))
        return found

    @cached_property
    def _groups(self) -> list[MissingInputs]:
        """The inputs that come and go together."""
        together = [{"words", "parser"}]
        if not (self._speaker.pitch or self._speaker.intensity):
            together.append({"pitch", "intensity"})
        groups = [self._used & group for group in together]
        groups += [MissingInputs([name]) for name in sorted(self._used.difference(*groups))]
        return [group for group in groups if group]

    @cached_property
    def _main(self) -> list[MissingInputs]:
        ranked = sorted(self._groups, key=lambda group: -max(self.worth[name] for name in group))
        return ranked[:_MAIN_INPUTS]
