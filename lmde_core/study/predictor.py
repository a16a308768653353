"""The model file, and applying it to sessions."""

import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lmde_core import limits
from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import SINGLE_PARTS, SpeakerTiers, TierMapping
from lmde_core.arrays import Floats, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import find_peaks
from lmde_core.features.experts import Speaker, parsed_experts
from lmde_core.features.frames import frame_count
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.models.crf import LDCRF
from lmde_core.models.lmde import LMDE
from lmde_core.record import Record
from lmde_core.study import storing
from lmde_core.study.bundle import Bundle
from lmde_core.study.results import Results

MODEL_FORMAT = 1


class ModelHeader(Record):
    dataset: str
    simulated: bool
    mapping: TierMapping
    cues: CueSettings
    label_duration: float
    designs: tuple[ExpertDesign, ...]
    inputs: Literal["log-odds", "probability"]
    threshold: float


def model_bundle(
    results: Results, designs: Sequence[ExpertDesign], parts: dict[str, Bundle]
) -> Bundle:
    """A model file's content, from the fitted fusion ("lmde") and experts."""
    spec = results.setup.spec
    assert spec.mapping is not None
    header = ModelHeader(
        dataset=results.setup.dataset,
        simulated=results.setup.simulated,
        mapping=spec.mapping,
        cues=spec.cues,
        label_duration=spec.label_duration,
        designs=tuple(designs),
        inputs=spec.fusion_inputs,
        threshold=results.final_choices["lmde"].threshold,
    )
    bundle = Bundle({"format": MODEL_FORMAT, "header": header.model_dump(mode="json")})
    bundle.put_bundle("lmde", parts["lmde"])
    for design in designs:
        bundle.put_bundle(f"expert {design.name}", parts[design.name])
    return bundle


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats  # one a frame
    frames: Integers  # the peaks that reach the threshold


class Predictor:
    """A trained LMDE with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        names = [design.name for design in self.header.designs]
        parts = {
            name: storing.restore_expert(bundle.get_bundle(f"expert {name}")) for name in names
        }
        self._spaces = {name: space for name, (space, _) in parts.items()}
        self.lmde = LMDE(inputs=self.header.inputs)
        self.lmde.experts_ = {name: expert for name, (_, expert) in parts.items()}
        self.lmde.fusion_ = storing.restore_chain(LDCRF(), bundle.get_bundle("lmde"))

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

    def mapping_for(self, corpus: Corpus) -> TierMapping:
        """The mapping of training, with any words, voice and language that the corpus names.

        Other tiers keep their names from training, because their cues are named after them.
        """
        trained, own = self.header.mapping, corpus.settings.mapping
        language = corpus.settings.language or trained.language
        if own is None:
            return trained.model_copy(update={"language": language})
        renamed = {part: name for part in SINGLE_PARTS if (name := getattr(own.speaker, part))}
        speaker = trained.speaker.model_copy(update=renamed)
        return own.model_copy(update={"speaker": speaker, "language": language})

    def predict(self, recording: Recording, speaker: SpeakerTiers | None = None) -> Prediction:
        """Predict one session. `speaker` names its tiers if they differ from those in training."""
        header, length = self.header, frame_count(recording.duration)
        speaker = speaker or header.mapping.speaker
        origins = {origin for design in header.designs for origin in design.origins()}
        must_parse = not origins.isdisjoint(parsed_experts(speaker))
        events = Speaker(recording, speaker, header.cues).events(must_parse)
        X = {
            d.name: [self._spaces[d.name].frames(d.select(events), length)] for d in header.designs
        }
        probabilities = self.lmde.predict_proba(X, [length])[0][:, 1]
        frames, heights = find_peaks(probabilities)
        return Prediction(probabilities, frames[heights >= header.threshold])
