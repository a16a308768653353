"""Cues that are the labels of a mapped tier."""

from collections.abc import Sequence

from lmde_core.annotations.tiers import Annotation, normalise

# The parts of a tier mapping whose tiers are taken label by label.
LABELLED_PARTS = ("prosody", "visual", "pos", "syntax")
_PARTS_WITH_TAGS = ("pos", "syntax")


def tier_cue(tier: str, label: str, part: str) -> str:
    value = normalise(label).upper() if part in _PARTS_WITH_TAGS else normalise(label)
    return f"{normalise(tier)}: {value}" if value else normalise(tier)


def tier_events(tier: str, annotations: Sequence[Annotation], part: str) -> list[Annotation]:
    labels = {annotation.label for annotation in annotations}
    cues = {label: tier_cue(tier, label, part) for label in labels}
    return [Annotation(start, end, cues[label]) for start, end, label in annotations]
