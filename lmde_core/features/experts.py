"""Which events each expert sees, and when the listener responds."""

from collections.abc import Mapping, Sequence
from typing import Literal, get_args

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers, Target
from lmde_core.annotations.tiers import Annotation, Tier, fold
from lmde_core.arrays import Floats
from lmde_core.features.events import Events
from lmde_core.features.transcript import speech_events, split_words

ExpertName = Literal["prosody", "visual", "lexical", "pos", "syntax"]
EXPERTS: tuple[ExpertName, ...] = get_args(ExpertName)
EXPERT_TITLES = {
    "prosody": "Prosody",
    "visual": "Visual",
    "lexical": "Lexical",
    "pos": "Part of speech",
    "syntax": "Syntax",
}


def sources(speaker: SpeakerTiers) -> dict[str, tuple[str, ...]]:
    """The tiers behind each expert that has any."""
    parts = speaker.parts()
    parts |= {"lexical": parts["words"], "prosody": parts["words"] + parts["prosody"]}
    return {expert: parts[expert] for expert in EXPERTS if parts[expert]}


def extract_events(
    tiers: Mapping[str, Tier], speaker: SpeakerTiers, duration: float, shortest_pause: float
) -> dict[str, Events]:
    """Each expert's events in one session. An expert with none of its tiers is absent."""
    result = {}
    transcript = tiers.get(fold(speaker.words)) if speaker.words is not None else None
    words = split_words(transcript.annotations) if transcript else []
    for expert, names in sources(speaker).items():
        if not any(fold(name) in tiers for name in names):
            continue
        events: list[Annotation] = []
        for name in names:
            if fold(name) not in tiers:
                # Gives the expert a way to tell "not annotated" from "never happened".
                events.append(Annotation(0.0, duration, f"{fold(name)} (not annotated)"))
            elif name != speaker.words:
                events += _tier_events(fold(name), tiers[fold(name)].annotations, expert)
            elif expert == "prosody":
                events += speech_events(words, duration, shortest_pause)
            else:
                events += words
        result[expert] = Events.of(events)
    return result


def _tier_events(tier: str, annotations: Sequence[Annotation], expert: str) -> list[Annotation]:
    def cue(label: str) -> str:
        value = fold(label).upper() if expert in ("pos", "syntax") else fold(label)
        return f"{tier}: {value}" if value else tier

    cues = {label: cue(label) for label in {annotation.label for annotation in annotations}}
    return [Annotation(start, end, cues[label]) for start, end, label in annotations]


def backchannel_onsets(tiers: Mapping[str, Tier], target: Target, duration: float) -> Floats:
    values = {fold(value) for value in target.values}
    starts = [
        start
        for start, _, label in tiers[fold(target.tier)].annotations
        if (not values or fold(label) in values) and 0 <= start < duration
    ]
    return np.unique(np.array(starts, float))
