"""Guesses each tier's part from its name and labels, for the user to confirm."""

import re
from collections.abc import Iterable

from lmde_core.annotations.corpus import TierOverview
from lmde_core.annotations.tiers import fold

_LISTENER = re.compile(r"listen|follower|addressee|hearer|recipient|interviewer|backchannel|\bbc\b")
_SPEAKER = re.compile(r"speaker|giver|narrator|teller")
_BACKCHANNEL = re.compile(r"\bnod|backchannel|\bbc\b|acknowledg|concord|continuer|feedback")
_PARTS = {
    "syntax": re.compile(r"synta|\bdep(rel|endency|s)?\b|parse|head pos|head distance"),
    "pos": re.compile(r"\b[ux]?pos\b|part of speech"),
    "prosody": re.compile(r"prosod|pitch|\btones?\b|tobi|intonation|energy|volume|\bf0\b"),
    "visual": re.compile(r"gaze|head|smile|brow|\bface|facial|gesture|\bnod|look|visual|\beyes?\b"),
    "words": re.compile(r"word|transcri|token|ortho|utterance|speech|\btext\b"),
}


def suggest_parts(tiers: Iterable[TierOverview]) -> tuple[dict[str, str], list[str]]:
    """Each useful tier's part ("target" or a field of `SpeakerTiers`), and the target's values."""
    used = [tier for tier in tiers if tier.count]
    parts: dict[str, str] = {}
    values: list[str] = []
    candidates = [t for t in used if not _SPEAKER.search(_description(t)) and _evidence(t)]
    target = max(candidates, key=lambda t: (_is_listeners(t), _evidence(t)), default=None)
    if target:
        parts[target.name] = "target"
        values = _backchannel_labels(target)
    transcripts = []
    for tier in used:
        same_person = target and target.participant and tier.participant == target.participant
        if tier is target or same_person or _is_listeners(tier):
            continue
        part = next((p for p, pattern in _PARTS.items() if pattern.search(_words(tier.name))), "")
        if part == "words":
            transcripts.append(tier)
        elif part:
            parts[tier.name] = part
    if transcripts:
        parts[max(transcripts, key=lambda tier: tier.count).name] = "words"
    return parts, values


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", fold(text))


def _description(tier: TierOverview) -> str:
    return _words(f"{tier.name} {tier.participant}")


def _is_listeners(tier: TierOverview) -> bool:
    return bool(_LISTENER.search(_description(tier)))


def _backchannel_labels(tier: TierOverview) -> list[str]:
    return [label for label in tier.labels if _BACKCHANNEL.search(_words(label))]


def _evidence(tier: TierOverview) -> int:
    """How many of a tier's annotations look like backchannels."""
    labelled = sum(tier.labels[label] for label in _backchannel_labels(tier))
    return labelled or (tier.count if _BACKCHANNEL.search(_words(tier.name)) else 0)
