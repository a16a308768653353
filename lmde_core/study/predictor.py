"""The model file, and applying it to sessions."""

import zipfile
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

MODEL_FORMAT = 1


class Output(Record):
    """One prediction of a model file: for any backchannel, or for one gesture."""

    gesture: str | None
    threshold: float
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


def model_bundle(setup: Setup, heads: Sequence[Head], workspace: Workspace) -> Bundle:
    """A model file's content."""
    spec, names, outputs = setup.spec, dict[str, str](), []
    for head in heads:
        scored = workspace.load(head.score).facts
        if "fits" in scored:  # else the gesture never occurs
            model, *experts = (
                names.setdefault(key, str(len(names))) for key in (*scored["fits"], *head.experts)
            )
            threshold = scored["choices"][0]["threshold"]
            outputs.append(
                Output(
                    gesture=head.gesture,
                    threshold=threshold,
                    model=model,
                    experts=tuple(experts),
                    columns=head.columns,
                )
            )
    assert spec.mapping is not None
    header = ModelHeader(
        dataset=setup.dataset,
        simulated=setup.simulated,
        mapping=spec.mapping,
        cues=spec.cues,
        label_duration=spec.label_durations[0],
        inputs=spec.fusion_inputs,
        outputs=tuple(outputs),
    )
    bundle = Bundle({"format": MODEL_FORMAT, "header": header.model_dump(mode="json")})
    for key, name in names.items():
        bundle.put_bundle(name, workspace.load(key, "model").get_bundle("model"))
    return bundle


class Predictor:
    """A trained model with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        names = {name for output in self.header.outputs for name in (output.model, *output.experts)}
        self.members = {name: Member.of_bundle(bundle.get_bundle(name)) for name in sorted(names)}
        for output in self.header.outputs:
            top, experts = self.members[output.model], [self.members[n] for n in output.experts]
            inputs = sum(len(expert.rates) - 1 for expert in experts if expert.space)
            fits = not experts if top.space else inputs == len(top.model.weights_) > 0
            if not fits or not set(output.columns) <= set(range(len(top.rates) - 1)):
                raise ValueError("the members do not fit together")

    @classmethod
    def load(cls, path: Path) -> "Predictor":
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > limits.MODEL_BYTES:
                    raise ValueError
            bundle = Bundle.load(path)
            if bundle.facts["format"] <= MODEL_FORMAT:
                return cls(bundle)
        except (zipfile.BadZipFile, ValueError, KeyError, TypeError, EOFError, MemoryError):
            raise InputError(f"{path}: not an LMDE model file, or a damaged one") from None
        raise InputError(f"{path}: made by a newer version of LMDE; upgrade to use it")

    def predict(self, recording: Recording) -> Prediction:
        """Predict one session, whose tiers go by the names that they had in training."""
        header, length = self.header, frame_count(recording.duration)
        speaker = header.mapping.speaker
        spaces = {name: member.space for name, member in self.members.items() if member.space}
        origins = {o for space in spaces.values() for b in space.blocks for o in b.design.origins()}
        must_parse = not origins.isdisjoint(parsed_experts(speaker))
        events = Speaker(recording, speaker, header.cues).events(must_parse)
        said = {
            name: self.members[name].outputs(
                space.frames([events], [length]), [space.sees(events)]
            )[0]
            for name, space in spaces.items()
        }
        predictions = {}
        for output in header.outputs:
            if output.model not in said:
                columns = [
                    opinion(said[n], self.members[n].rates, header.inputs) for n in output.experts
                ]
                [said[output.model]] = self.members[output.model].outputs(
                    [np.hstack(columns)], [True]
                )
            curve = said[output.model][:, output.columns].sum(axis=1)
            frames, heights = find_peaks(curve)
            predictions[output.gesture or ""] = Prediction(
                curve, frames[heights >= output.threshold]
            )
        return replace(predictions.pop(""), gestures=predictions)
