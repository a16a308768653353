"""The model file, and applying it to sessions."""

import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from lmde_core import limits
from lmde_core.annotations.corpus import Corpus
from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import Tier
from lmde_core.arrays import Floats, Integers
from lmde_core.errors import InputError
from lmde_core.evaluation.peaks import find_peaks
from lmde_core.features.experts import extract_events
from lmde_core.features.frames import frame_count
from lmde_core.models.crf import LDCRF
from lmde_core.models.lmde import LMDE
from lmde_core.record import Record
from lmde_core.study import storing
from lmde_core.study.bundle import Bundle
from lmde_core.study.results import Setup

MODEL_FORMAT = 1


class ModelHeader(Record):
    dataset: str
    simulated: bool
    speaker: SpeakerTiers
    shortest_pause: float
    label_duration: float
    experts: tuple[str, ...]
    inputs: Literal["log-odds", "probability"]
    threshold: float


def model_bundle(setup: Setup, parts: dict[str, Bundle], threshold: float) -> Bundle:
    """A model file's content, from the fitted fusion ("lmde") and experts."""
    spec = setup.spec
    assert spec.mapping is not None
    header = ModelHeader(
        dataset=setup.dataset,
        simulated=setup.simulated,
        speaker=spec.mapping.speaker,
        shortest_pause=spec.shortest_pause,
        label_duration=spec.label_duration,
        experts=tuple(name for name in parts if name != "lmde"),
        inputs=spec.fusion_inputs,
        threshold=threshold,
    )
    bundle = Bundle({"format": MODEL_FORMAT, "header": header.model_dump(mode="json")})
    for name, part in parts.items():
        bundle.put_bundle(name, part)
    return bundle


@dataclass(frozen=True)
class Prediction:
    probabilities: Floats  # one a frame
    frames: Integers  # the peaks that reach the threshold


class Predictor:
    """A trained LMDE with everything needed to go from tiers to predicted backchannels."""

    def __init__(self, bundle: Bundle) -> None:
        self.header = ModelHeader(**bundle.facts["header"])
        parts = {n: storing.restore_expert(bundle.get_bundle(n)) for n in self.header.experts}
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

    def tiers_in(self, corpus: Corpus) -> SpeakerTiers:
        """The tiers to predict from: those of training, with the corpus's own tier of words."""
        own = corpus.settings.mapping.speaker.words if corpus.settings.mapping else None
        trained = self.header.speaker
        return trained.model_copy(update={"words": own}) if own and trained.words else trained

    def predict(
        self, tiers: Mapping[str, Tier], duration: float, speaker: SpeakerTiers | None = None
    ) -> Prediction:
        """Predict one session. `speaker` names its tiers if they differ from those in training."""
        header, length = self.header, frame_count(duration)
        events = extract_events(tiers, speaker or header.speaker, duration, header.shortest_pause)
        X = {n: [space.frames(events.get(n), length)] for n, space in self._spaces.items()}
        probabilities = self.lmde.predict_proba(X, [length])[0][:, 1]
        frames, heights = find_peaks(probabilities)
        return Prediction(probabilities, frames[heights >= header.threshold])
