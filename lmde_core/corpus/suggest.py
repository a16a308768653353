"""Guesses each tier's part from its name and labels, for the user to confirm."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from lmde_core.annotations.formats.speech import UNKNOWN
from lmde_core.annotations.mapping import SINGLE_PARTS
from lmde_core.annotations.naming import is_persons, replace_person, tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.corpus import TierOverview

_LISTENER = re.compile(r"listen|follower|addressee|hearer|recipient|interviewer|backchannel|\bbc\b")
# A recogniser's "speaker 1" or "Speaker B" is anybody.
_SPEAKER = re.compile(r"speaker(?! ?\d| [a-z]\b)|giver|narrator|teller")
_ROLE = re.compile(r"\[(speaker|listener)\]")
_SPOKEN = re.compile(
    r"(m++hm++|hm++|mm++|uhhuh|umhum|aha|yeah|yep|yes|right|okay|ok|isee|wow|ja){1,3}"
)
_BACKCHANNEL = re.compile(r"\bnod|backchannel|\bbc\b|acknowledg|concord|continuer|feedback")
_PARTS = {
    "syntax": re.compile(r"synta|\bdep(rel|endency|s)?\b|parse|head pos|head distance"),
    "pos": re.compile(r"\b[ux]?pos\b|part of speech"),
    "prosody": re.compile(r"prosod|pitch|\btones?\b|tobi|intonation|energy|volume|\bf0\b"),
    "visual": re.compile(
        r"gaze|head|smile|brow|\bface|facial|gesture|\bnod|look|visual|\beyes?\b|kijk|blick"
    ),
    "words": re.compile(r"word|transcri|token|ortho|utterance|\bsegments\b|speech|\btext\b"),
}
_TRACKS = {
    "pitch": re.compile(r"^(?!.*(head|pose)).*(pitch|\bf0)"),
    "intensity": re.compile(r"intensity|loudness|energy|rms"),
}
_PERSON = re.compile(r"\b(speaker|listener|giver|follower|left|right|a|b)\b|\d+")
_LEAST_VOCABULARY = 25


def suggest_parts(
    tiers: Iterable[TierOverview], leaky: Collection[str] = ()
) -> tuple[dict[str, str], list[str]]:
    """Each useful tier's part ("target" or a field of `SpeakerTiers`), and the target's values.

    The `leaky` tiers are known to hold the listener, and so do their owners' other tiers.
    """
    used = _without_mixed([tier for tier in tiers if tier.count])
    candidates = [t for t in used if not _is_speakers(t) and _evidence(t)]
    target = max(candidates, key=lambda t: (_is_listeners(t), _evidence(t)), default=None)
    values = _backchannel_labels(target) if target else []
    if target is None:
        target = _listeners_transcript(used)
        values = _spoken_labels(target) if target else []
    offers = defaultdict(list)
    listeners = {_owner(tier) for tier in used if tier.name in leaky} - {""}
    honest = [tier for tier in used if tier.name not in leaky and _owner(tier) not in listeners]
    for tier in _speakers_tiers(honest, target):
        offers[_part(tier)].append(tier)
    if target and not _is_silent(target, values):  # a sound of both people has them in it
        for part in ("audio", "pitch", "intensity"):
            offers[part] = [tier for tier in offers[part] if _owner(tier) or _is_speakers(tier)]
    if len(offers["audio"]) > 1:  # nothing tells which channel is whose
        del offers["audio"]
    parts = {target.name: "target"} if target else {}
    for part, offered in offers.items():
        if part in SINGLE_PARTS:
            offered = sorted(offered, key=lambda tier: (tier.count, not tier.estimated))[-1:]
        parts |= dict.fromkeys((tier.name for tier in offered), part)
    return parts, values


def _is_silent(target: TierOverview, values: list[str]) -> bool:
    """Whether its backchannels are plainly gestures."""
    if _part(target) == "words" or _spoken_labels(target):
        return False
    visual = _PARTS["visual"]
    labels = values or list(target.labels)
    return bool(visual.search(_words(target.name))) or all(visual.search(_words(v)) for v in labels)


def _speakers_tiers(tiers: list[TierOverview], target: TierOverview | None) -> list[TierOverview]:
    inputs = [t for t in tiers if _part(t) and t is not target and not _is_listeners(t)]
    listener = _owner(target) if target else ""
    if listener:
        inputs = [tier for tier in inputs if not is_persons(_owner(tier), listener)]
    if len({_owner(tier) for tier in inputs} - {""}) < 2:
        return inputs
    # With two people and no sign of who speaks, any guess could feed the answer to the model.
    speakers = {_owner(tier) for tier in inputs if _is_speakers(tier)}
    talkers = {_owner(tier) for tier in inputs if _part(tier) == "words"}
    if target and _part(target) == "words" and len(talkers) == 1:
        speakers |= talkers
    if not (listener or speakers):
        return []
    return [tier for tier in inputs if _owner(tier) in speakers or not _owner(tier)]


def _without_mixed(tiers: list[TierOverview]) -> list[TierOverview]:
    """Where people have transcripts of their own, one that is nobody's may hold them all."""
    tiers = [tier for tier in tiers if _words(tier.name).split()[:1] != [UNKNOWN]]
    if len({_owner(tier) for tier in tiers if _part(tier) == "words"} - {""}) < 2:
        return tiers
    return [
        t for t in tiers if _owner(t) or _is_speakers(t) or _is_listeners(t) or _part(t) != "words"
    ]


def _listeners_transcript(tiers: list[TierOverview]) -> TierOverview | None:
    """The one named as the listener's, or of two people's the one with more backchannels in it."""
    transcripts = [tier for tier in tiers if _part(tier) == "words"]
    candidates = [tier for tier in transcripts if _is_listeners(tier)]
    if not candidates and len({_owner(tier) for tier in transcripts} - {""}) == 2:
        candidates = [tier for tier in transcripts if not _is_speakers(tier)]

    def share(tier: TierOverview) -> float:
        return sum(tier.labels[label] for label in _spoken_labels(tier)) / tier.count

    return max(filter(share, candidates), key=share, default=None)


def _part(tier: TierOverview) -> str:
    if tier.kind in ("audio", "face"):
        return tier.kind
    patterns = _PARTS if tier.kind == "tier" else _TRACKS
    # Ms Brown is no eyebrow. But `gaze 1` and `gaze 2` pass for the tiers of a person named gaze.
    subject = _words(_without_owner(tier) if _is_sentences(tier) else tier.name)
    part = next((part for part, pattern in patterns.items() if pattern.search(subject)), "")
    if part or "%" in tier.name:  # CHAT's dependent tiers are no transcripts
        return part
    just_a_name = tier.kind == "tier" and _owner(tier) and not _words(_without_owner(tier)).strip()
    if just_a_name and (_is_sentences(tier) or _spoken_labels(tier)):
        return "words"
    return "words" if tier.distinct >= _LEAST_VOCABULARY else ""


def suggest_counterparts(tiers: Iterable[TierOverview]) -> dict[str, str]:
    """For each tier, the other person's: the one whose name differs only in whose it is."""
    pairs: dict[str, str] = {}
    own = _without_mixed(list(tiers))
    # A participant of several words may be a full name, or may say what the tier holds.
    for full_names in (False, True):
        sorts = defaultdict(list)
        for tier in own:
            one_word = len(_words(_owner(tier)).split()) == 1
            name = _without_owner(tier) if one_word or full_names else tier.name
            if tier.name not in pairs:
                sorts[tier.kind, tier_key(_PERSON.sub("", _words(name)))].append(tier.name)
        for one, other in (names for names in sorts.values() if len(names) == 2):
            pairs |= {one: other, other: one}
    return pairs


def _owner(tier: TierOverview) -> str:
    """Its role, where the person changes from session to session, or else its participant."""
    role = _ROLE.search(tier.name)
    return role[0] if role else tier.participant


def _without_owner(tier: TierOverview) -> str:
    return replace_person(tier.name, _owner(tier), "")


def _is_sentences(tier: TierOverview) -> bool:
    return any(len(label.split()) > 2 or label.endswith((".", "?", "!")) for label in tier.labels)


def _spoken_labels(tier: TierOverview) -> list[str]:
    """The labels in which nothing is said but backchannels."""
    return [label for label in tier.labels if _SPOKEN.fullmatch(_words(label).replace(" ", ""))]


def _is_speakers(tier: TierOverview) -> bool:
    return bool(_SPEAKER.search(_description(tier)))


def _words(text: str) -> str:
    return re.sub(r"[\W_]+", " ", normalise(text))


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
    if (
        _is_sentences(tier)
        and _part(tier) == "words"
        and not _BACKCHANNEL.search(_words(tier.name))
    ):
        return 0  # "thanks for the feedback" is none
    labelled = sum(tier.labels[label] for label in _backchannel_labels(tier))
    return labelled or (tier.count if _BACKCHANNEL.search(_words(tier.name)) else 0)
