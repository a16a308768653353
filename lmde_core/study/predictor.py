"""The model file, and applying it to sessions."""

import tokenize
import zipfile
import zlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from lmde_core import limits
from lmde_core.annotations.mapping import TierMapping
from lmde_core.arrays import Floats
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import find_peaks
from lmde_core.features.experts import Speaker, parsed_experts
from lmde_core.features.frames import frame_count
from lmde_core.features.inputs import inputs_of, stretches
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.models.fallback import nearest, rescaled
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
    reduced: tuple["Output", ...] = ()  # the same, trained without some inputs
    without: tuple[str, ...] = ()
    worth: dict[str, float] = {}  # of each input, if there are reduced versions

    @property
    def versions(self) -> tuple["Output", ...]:
        return (self, *self.reduced)

    def version_for(self, missing: Collection[str]) -> int:
        return nearest(missing, [version.without for version in self.versions], self.worth)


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
    spec, names, members = setup.spec, dict[str, str](), Bundle()

    def version(head: Head, threshold: float, keys: Sequence[str], scored: Bundle) -> Output:
        for key in keys:
            if key not in names:
                names[key] = str(len(names))
                if key in scored.facts:
                    members.put_bundle(names[key], scored.get_bundle(key))
                else:
                    members.put_bundle(names[key], workspace.load(key, "model").get_bundle("model"))
        return Output(
            gesture=head.gesture,
            threshold=threshold,
            model=names[keys[0]],
            experts=tuple(names[key] for key in keys[1:]),
            columns=head.columns,
        )

    def output(head: Head) -> Output | None:
        scored = workspace.load(head.score)
        facts = scored.facts
        if "fits" not in facts:  # the gesture never occurs
            return None
        full = version(
            head, facts["choices"][0]["threshold"], [*facts["fits"], *head.experts], scored
        )
        reduced = tuple(
            version(head, threshold, keys, scored).model_copy(update={"without": tuple(without)})
            for without, threshold, keys in facts["reduced"]
        )
        return full.model_copy(update={"reduced": reduced, "worth": facts["worth"]})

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
    facts = {"format": MODEL_FORMAT, "header": header.model_dump(mode="json")}
    return Bundle(facts | members.facts, members.arrays)


class Predictor:
    """A trained model with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        offline = [version for output in self.header.outputs for version in output.versions]
        live = self.header.live.versions if self.header.live else ()
        names = {name for each in (*offline, *live) for name in (each.model, *each.experts)}
        self.members = {name: Member.of_bundle(bundle.get_bundle(name)) for name in sorted(names)}
        fitting = [self._fits_together(each, must_be_live=False) for each in offline]
        fitting += [self._fits_together(each, must_be_live=True) for each in live]
        if self.header.outputs[0].gesture or not all(fitting):
            raise ValueError("the members do not fit together")

    def _fits_together(self, output: Output, must_be_live: bool) -> bool:
        top, experts = self.members[output.model], [self.members[n] for n in output.experts]
        inputs = sum(len(expert.rates) - 1 for expert in experts) * top.timing.copies
        fits = not experts if top.space else inputs == len(top.model.weights_) > 0
        live = [m.timing.live and m.model.weights_.shape[1] == 2 for m in experts]
        return (
            fits
            and all(expert.space for expert in experts)
            and set(output.columns) <= set(range(len(top.rates) - 1))
            and (not must_be_live or (bool(live) and all(live) and top.timing.live))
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

        @cache
        def said(name: str, experts: tuple[str, ...] = ()) -> Floats:
            member = self.members[name]
            if not experts:
                return member.on_events(events, length)
            columns = [opinion(said(n), self.members[n].rates, header.inputs) for n in experts]
            return member.on(member.timing.remembered(np.hstack(columns)))

        predictions = {}
        for output in header.outputs:
            probabilities, curve = np.zeros((2, length))
            for missing, own in stretches(output.worth, inputs_of(speaker), events, length).items():
                version = output.versions[output.version_for(missing)]
                smoothed = self.members[version.model].timing.smoothed(
                    said(version.model, version.experts)
                )
                probabilities[own] = smoothed[:, output.columns].sum(axis=1)[own]
                curve[own] = rescaled(probabilities[own], version.threshold, output.threshold)
            frames, heights = find_peaks(curve)
            predictions[output.gesture or ""] = Prediction(
                probabilities, frames[heights >= output.threshold / expressiveness]
            )
        return replace(predictions.pop(""), gestures=predictions)
