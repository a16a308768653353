"""What a model is fitted on: features, or the outputs of experts. Each becomes `TrainingData`."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.arrays import Floats, Frames, Integers
from lmde_core.evaluation.splits import Fold
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.inputs import cue_sources, inputs_of
from lmde_core.features.space import Feature, FeatureSpace
from lmde_core.models.fusion import FusionInputs, fusion_inputs
from lmde_core.models.learner import InnerFold
from lmde_core.models.sample import Sample
from lmde_core.models.timing import Timing
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.sequences import Sequences
from lmde_core.study.training import samples
from lmde_core.study.training.labelled import LabelledSessions
from lmde_core.study.training.thresholds import best_score

HELD_OUT = "held-out"  # each session's output from a fit that has not seen it, if there is one


class Features(Record):
    """The features of some experts: all of them, or those that a selection kept."""

    designs: tuple[ExpertDesign, ...]
    selection: Key | None = None
    every_encoding: bool = False  # of the selected cues
    without: tuple[str, ...] = ()  # inputs of `speaker`, whose cues are left out
    speaker: SpeakerTiers | None = None

    def needs(self) -> tuple[Key, ...]:
        return (self.selection,) if self.selection else ()

    def training_data(
        self, data: LabelledSessions, fold: Fold, timing: Timing, workspace: Workspace
    ) -> "FeatureData":
        return FeatureData(data, fold, timing, self.space(data, fold, workspace))

    def space(self, data: LabelledSessions, fold: Fold, workspace: Workspace) -> FeatureSpace:
        training = [data.events[session] for session in fold.train]
        if self.selection:
            space = self._selected(workspace.load(self.selection))
        else:
            data.require_cues(self.designs)
            space = FeatureSpace.learn(self.designs, training)
        if self.speaker is None:
            return space
        blocks = []
        for block in space.blocks:
            sources = cue_sources(inputs_of(self.speaker), block.design, training)
            cues = tuple(cue for cue in block.cues if sources[cue].isdisjoint(self.without))
            blocks.append(block.model_copy(update={"cues": cues}))
        return FeatureSpace(blocks=tuple(blocks))

    def _selected(self, selection: Bundle) -> FeatureSpace:
        features = [Feature(**pick["feature"]) for pick in selection.facts["picks"] if pick["kept"]]
        if self.every_encoding:
            features = [
                Feature(expert=design.name, cue=feature.cue, encoding=encoding)
                for design in self.designs
                for feature in features
                if feature.expert == design.name
                for encoding in design.encodings
            ]
        return FeatureSpace.of(self.designs, features)


class ExpertOutputs(Record):
    """Held-out outputs keep a fusion from trusting whichever expert overfits most."""

    experts: tuple[Key, ...]
    form: FusionInputs
    in_sample: bool

    def needs(self) -> tuple[Key, ...]:
        return self.experts

    def training_data(
        self, data: LabelledSessions, fold: Fold, timing: Timing, workspace: Workspace
    ) -> "FusionData":
        return FusionData(data, fold, timing, self, workspace)


def put_outputs(bundle: Bundle, name: str, outputs: list[Floats], rates: list[Floats]) -> None:
    """Each session's output, and the base rates of the fit that gave it."""
    bundle.put_list(f"outputs {name}", outputs)
    bundle.arrays[f"rates {name}"] = np.array(rates)


def in_sample_name(fold: InnerFold) -> str:
    return "all" if fold is None else str(fold)


class _FoldData:
    space: FeatureSpace | None = None
    experts = 0

    def __init__(self, data: LabelledSessions, fold: Fold, timing: Timing) -> None:
        self._data, self.timing, self.lengths = data, timing, data.lengths
        self.labels, self.label_seconds = data.labelling.classes, data.labelling.label_duration
        self.train, self.inner = fold.train, fold.inner()

    def backchannels(self, sessions: Sequence[int]) -> int:
        return self._data.backchannels(sessions)

    def score(self, sessions: Sequence[int], outputs: Sequence[Floats]) -> float:
        return best_score(self._data, sessions, outputs)


class FeatureData(_FoldData):
    space: FeatureSpace

    def __init__(
        self, data: LabelledSessions, fold: Fold, timing: Timing, space: FeatureSpace
    ) -> None:
        super().__init__(data, fold, timing)
        self.space = space

    @cached_property
    def _all_frames(self) -> Sequences:
        return self.space.frames(self._data.events, self.lengths)

    def has_inputs(self, session: int) -> bool:
        return self.space.sees(self._data.events[session])

    def whole(self, sessions: Sequence[int], fold: InnerFold) -> Sequences:
        """All sessions' frames are held at once only for a learner that fits on sequences."""
        if "_all_frames" in vars(self):
            return samples.whole_sessions(self._data, self._all_frames, sessions)
        events = [self._data.events[session] for session in sessions]
        return self.space.frames(events, [self.lengths[session] for session in sessions])

    def sequences(self, sessions: Sequence[int], fold: InnerFold) -> tuple[Sequences, Sequences]:
        seen = samples.seen_by(self._data, self.space, sessions)
        return samples.training_sequences(self._data, self._all_frames, seen)

    def sample(self) -> Sample:
        return samples.feature_sample(self._data, self.space, self.train)


class FusionData(_FoldData):
    def __init__(
        self,
        data: LabelledSessions,
        fold: Fold,
        timing: Timing,
        source: ExpertOutputs,
        workspace: Workspace,
    ) -> None:
        super().__init__(data, fold, timing)
        self.experts, self._source, self._workspace = len(source.experts), source, workspace
        self._loaded: dict[str, list[Floats]] = {}

    def _of_session(self, session: int, fold: InnerFold) -> Floats:
        name = in_sample_name(fold) if self._source.in_sample else HELD_OUT
        if name not in self._loaded:
            self._loaded.clear()
            self._loaded[name] = self._load(name)
        return self.timing.remembered(self._loaded[name][session])

    def _load(self, name: str) -> list[Floats]:
        arrays = (f"outputs {name}", f"rates {name}")
        experts = [self._workspace.load(key, *arrays) for key in self._source.experts]
        outputs = zip(*(expert.get_list(f"outputs {name}") for expert in experts), strict=True)
        rates = zip(*(expert.arrays[f"rates {name}"] for expert in experts), strict=True)
        return [
            fusion_inputs(own_outputs, own_rates, self._source.form)
            for own_outputs, own_rates in zip(outputs, rates, strict=True)
        ]

    def has_inputs(self, session: int) -> bool:
        return True

    def whole(self, sessions: Sequence[int], fold: InnerFold) -> Sequences:
        table = np.vstack([self._of_session(session, fold) for session in sessions])
        return Sequences(table, tuple(self.lengths[session] for session in sessions))

    def sequences(self, sessions: Sequence[int], fold: InnerFold) -> tuple[Sequences, Sequences]:
        X = self.whole(range(len(self.lengths)), fold)
        return samples.training_sequences(self._data, X, sessions)

    def sample(self) -> Sample:
        def rows_of(session: int, frames: Integers) -> Frames:
            return self._of_session(session, None)[frames].astype(float)

        return samples.frame_sample(self._data, self.train, rows_of)
