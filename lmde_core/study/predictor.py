"""The model file, and applying it to sessions."""

import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import find_peaks
from lmde_core.features.experts import Speaker, parsed_experts
from lmde_core.features.frames import frame_count
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.models.lmde import opinion
from lmde_core.record import Record
from lmde_core.study.bundle import Bundle
from lmde_core.study.member import Member
from lmde_core.study.prediction import Prediction
from lmde_core.study.results import Setup
from lmde_core.study.steps import Head
from lmde_core.study.workspace import Workspace

MODEL_FORMAT = 2
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError, MemoryError),
    *(ValueError, LookupError, TypeError, AttributeError, tokenize.TokenError),
)


class Output(Record):
    """One prediction of a model file: for any backchannel, or for one gesture."""

    gesture: str | None
    threshold: float = Field(gt=0)
    model: str  # the names of its members in the file
    experts: tuple[str, ...]
    columns: tuple[int, ...]


class ModelHeader(Record):
    dataset: str
    simulated: bool
    mapping: TierMapping
    cues: CueSettings
    label_duration: float
    inputs: Literal["log-odds", "probability"]
    outputs: tuple[Output, ...] = Field(min_length=1)
    live: Output | None


def model_bundle(
    setup: Setup, heads: Sequence[Head], live: Head | None, workspace: Workspace
) -> Bundle:
    """A model file's content."""
    spec, names = setup.spec, dict[str, str]()

    def output(head: Head) -> Output | None:
        scored = workspace.load(head.score).facts
        if "fits" not in scored:  # the gesture never occurs
            return None
        model, *experts = (
            names.setdefault(key, str(len(names))) for key in (*scored["fits"], *head.experts)
        )
        return Output(
            gesture=head.gesture,
            threshold=scored["choices"][0]["threshold"],
            model=model,
            experts=tuple(experts),
            columns=head.columns,
        )

    assert spec.mapping is not None
    header = ModelHeader(
        dataset=setup.dataset,
        simulated=setup.simulated,
        mapping=spec.mapping,
        cues=spec.cues,
        label_duration=spec.label_durations[0],
        inputs=spec.fusion_inputs,
        outputs=tuple(filter(None, map(output, heads))),
        live=output(live) if live else None,
    )
    bundle = Bundle({"format": MODEL_FORMAT, "header": header.model_dump(mode="json")})
    for key, name in names.items():
        bundle.put_bundle(name, workspace.load(key, "model").get_bundle("model"))
    return bundle


class Predictor:
    """A trained model with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        outputs = [*self.header.outputs, *filter(None, [self.header.live])]
        names = {name for output in outputs for name in (output.model, *output.experts)}
        self.members = {name: Member.of_bundle(bundle.get_bundle(name)) for name in sorted(names)}
        if self.header.outputs[0].gesture or not all(map(self._fits_together, outputs)):
            raise ValueError("the members do not fit together")

    def _fits_together(self, output: Output) -> bool:
        top, experts = self.members[output.model], [self.members[n] for n in output.experts]
        inputs = sum(len(expert.rates) - 1 for expert in experts) * top.timing.copies
        fits = not experts if top.space else inputs == len(top.model.weights_) > 0
        live = [m.timing.live and m.model.weights_.shape[1] == 2 for m in experts]
        return (
            fits
            and all(expert.space for expert in experts)
            and set(output.columns) <= set(range(len(top.rates) - 1))
            and (output is not self.header.live or (bool(live) and all(live) and top.timing.live))
        )

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
                    raise ValueError
            bundle = Bundle.load(path)
            if bundle.facts["format"] <= MODEL_FORMAT:
                return cls(bundle)
        except _DAMAGE:
            raise InputError(f"{path}: not an LMDE model file, or a damaged one") from None
        raise InputError(f"{path}: made by a newer version of LMDE; upgrade to use it")

    def predict(self, recording: Recording, expressiveness: float = 1.0) -> Prediction:
        """Predict one session, whose tiers go by the names that they had in training."""
        header, length = self.header, frame_count(recording.duration)
        speaker = header.mapping.speaker
        offline = {name: m for name, m in self.members.items() if m.space and not m.timing.live}
        blocks = [block for m in offline.values() if m.space for block in m.space.blocks]
        origins = {origin for block in blocks for origin in block.design.origins()}
        must_parse = not origins.isdisjoint(parsed_experts(speaker))
        events = Speaker(recording, speaker, header.cues).events(must_parse)
        said = {name: member.on_events(events, length) for name, member in offline.items()}
        predictions = {}
        for output in header.outputs:
            top = self.members[output.model]
            if output.model not in said:
                columns = [
                    opinion(said[n], self.members[n].rates, header.inputs) for n in output.experts
                ]
                said[output.model] = top.on(top.timing.remembered(np.hstack(columns)))
            curve = top.timing.smoothed(said[output.model])[:, output.columns].sum(axis=1)
            frames, heights = find_peaks(curve)
            predictions[output.gesture or ""] = Prediction(
                curve, frames[heights >= output.threshold / expressiveness]
            )
        return replace(predictions.pop(""), gestures=predictions)
