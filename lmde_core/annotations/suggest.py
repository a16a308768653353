"""Guesses each tier's part from its name and labels, for the user to confirm."""

import re
from collections import defaultdict
from collections.abc import Iterable

from lmde_core.annotations.corpus import TierOverview
from lmde_core.annotations.mapping import SINGLE_PARTS
from lmde_core.annotations.naming import tier_key
from lmde_core.annotations.tiers import fold

_LISTENER = re.compile(r"listen|follower|addressee|hearer|recipient|interviewer|backchannel|\bbc\b")
_SPEAKER = re.compile(r"speaker|giver|narrator|teller")
_BACKCHANNEL = re.compile(r"\bnod|backchannel|\bbc\b|acknowledg|concord|continuer|feedback")
_PARTS = {
    "syntax": re.compile(r"synta|\bdep(rel|endency|s)?\b|parse|head pos|head distance"),
    "pos": re.compile(r"\b[ux]?pos\b|part of speech"),
    "prosody": re.compile(r"prosod|pitch|\btones?\b|tobi|intonation|energy|volume|\bf0\b"),
    "visual": re.compile(
        r"gaze|head|smile|brow|\bface|facial|gesture|\bnod|look|visual|\beyes?\b|kijk|blick"
    ),
    "words": re.compile(r"word|transcri|token|ortho|utterance|speech|\btext\b"),
}
_TRACKS = {
    "pitch": re.compile(r"^(?!.*(head|pose)).*(pitch|\bf0)"),
    "intensity": re.compile(r"intensity|loudness|energy|rms"),
}
_PERSON = re.compile(r"\b(speaker|listener|giver|follower|left|right|a|b)\b|\d+")
_LEAST_VOCABULARY = 25


def suggest_parts(tiers: Iterable[TierOverview]) -> tuple[dict[str, str], list[str]]:
    """Each useful tier's part ("target" or a field of `SpeakerTiers`), and the target's values."""
    used = [tier for tier in tiers if tier.count]
    candidates = [t for t in used if not _SPEAKER.search(_description(t)) and _evidence(t)]
    target = max(candidates, key=lambda t: (_is_listeners(t), _evidence(t)), default=None)
    listener = target.participant if target else ""
    offers = defaultdict(list)
    for tier in used:
        if not (
            tier is target or (listener and tier.participant == listener) or _is_listeners(tier)
        ):
            offers[_part(tier)].append(tier)
    offers.pop("", None)
    # With two people and no sign of who listens, any guess could feed the answer to the model.
    if not listener and len({t.participant for ts in offers.values() for t in ts} - {""}) > 1:
        offers.clear()
    if len(offers["audio"]) > 1:  # nothing tells which channel is whose
        del offers["audio"]
    parts = {target.name: "target"} if target else {}
    for part, offered in offers.items():
        if part in SINGLE_PARTS:
            offered = sorted(offered, key=lambda tier: tier.count)[-1:]
        parts |= dict.fromkeys((tier.name for tier in offered), part)
    return parts, _backchannel_labels(target) if target else []


def _part(tier: TierOverview) -> str:
    if tier.kind in ("audio", "face"):
        return tier.kind
    patterns = _PARTS if tier.kind == "tier" else _TRACKS
    part = next(
        (part for part, pattern in patterns.items() if pattern.search(_words(tier.name))), ""
    )
    return part or ("words" if tier.distinct >= _LEAST_VOCABULARY else "")


def suggest_counterparts(tiers: Iterable[TierOverview]) -> dict[str, str]:
    """For each tier, the other person's: the one whose name differs only in whose it is."""
    sorts = defaultdict(list)
    for tier in tiers:
        name = _words(tier.name)
        if len(_words(tier.participant).split()) == 1:
            name = re.sub(rf"\b{re.escape(_words(tier.participant))}\b", "", name, count=1)
        sorts[tier.kind, tier_key(_PERSON.sub("", name))].append(tier.name)
    pairs = [names for names in sorts.values() if len(names) == 2]
    return {one: other for pair in pairs for one, other in (pair, pair[::-1])}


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
    if tier.kind != "tier":
        return 0
    labelled = sum(tier.labels[label] for label in _backchannel_labels(tier))
    return labelled or (tier.count if _BACKCHANNEL.search(_words(tier.name)) else 0)
