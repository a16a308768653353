"""The inputs that a session may lack: which cues come from each, and when each is missing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Flags
from lmde_core.features.cues.gaps import not_annotated, not_measured
from lmde_core.features.experts import parsed_experts
from lmde_core.features.frames import covered
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import SessionEvents

MissingInputs = frozenset[str]  # by name

_VOICE_CUES = {
    **dict.fromkeys(["low pitch", "downslope"], ("pitch",)),
    **{
        f"{speed}energy {way}": ("intensity",)
        for speed in ("", "fast ")
        for way in ("drop", "rise")
    },
    **{f"acoustic {cue}": ("intensity",) for cue in ("speech", "pause", "utterance")},
    "soft vowel": ("pitch", "intensity"),
}


class Input(NamedTuple):
    experts: tuple[str, ...]
    marks: tuple[str, ...]  # the cues that say that it is missing
    tier: str = ""  # what its cues are named after


def inputs_of(speaker: SpeakerTiers) -> dict[str, Input]:
    """Their names are the same for every mapping whose cues are."""
    inputs = {}
    if speaker.words:
        inputs["words"] = Input(("prosody", "lexical"), (not_annotated(speaker.words),))
        if parsed := parsed_experts(speaker):
            inputs["parser"] = Input(tuple(parsed), ())
    for name, track in [("pitch", speaker.pitch), ("intensity", speaker.intensity)]:
        if tier := track or speaker.audio:
            inputs[name] = Input(("prosody",), (not_annotated(tier), not_measured(name)))
    if speaker.face:
        inputs["face"] = Input(
            ("visual",), (not_annotated(speaker.face), not_measured("face")), "face"
        )
    tiers = [
        (e, tier) for e in ("prosody", "visual", "pos", "syntax") for tier in speaker.parts()[e]
    ]
    for expert, tier in [*tiers, *((rule.expert, rule.track) for rule in speaker.thresholds)]:
        marks = (not_annotated(tier), not_measured(tier))
        inputs[f"{expert}/{normalise(tier)}"] = Input((expert,), marks, normalise(tier))
    return inputs


def feeding(inputs: Mapping[str, Input], designs: Iterable[ExpertDesign]) -> set[str]:
    origins = {origin for design in designs for origin in design.origins()}
    return {name for name, each in inputs.items() if not origins.isdisjoint(each.experts)}


def cue_sources(
    inputs: Mapping[str, Input], design: ExpertDesign, sessions: Sequence[SessionEvents]
) -> dict[str, set[str]]:
    """For each cue of the design's origins, the inputs without which it cannot be known."""
    found: dict[str, set[str]] = {}
    for origin in design.origins():
        own = {name: each for name, each in inputs.items() if origin in each.experts}
        for cue in {cue for s in sessions if origin in s for cue in s[origin].cues}:
            found.setdefault(cue, set()).update(_sources(own, cue))
    return found


def _sources(inputs: Mapping[str, Input], cue: str) -> Sequence[str]:
    if len(inputs) == 1:
        return list(inputs)
    if marked := [name for name, each in inputs.items() if cue in each.marks]:
        return marked
    for name, each in sorted(inputs.items(), key=lambda item: -len(item[1].tier)):
        prefixes = tuple(each.tier + end for end in (": ", " above ", " below "))
        if each.tier and (cue == each.tier or cue.startswith(prefixes)):
            return [name]
    # What is left is about speech and pauses, which come from the words where there are any.
    return _VOICE_CUES.get(cue, ["words" if "words" in inputs else "intensity"])


def stretches(
    names: Iterable[str], inputs: Mapping[str, Input], session: SessionEvents, length: int
) -> dict[MissingInputs, Flags]:
    """A session's frames, by which of the named inputs they lack. `inputs` are its mapping's."""
    parts = {MissingInputs(): np.ones(length, bool)}
    for name in sorted(names):
        missing = _missing(inputs.get(name), session, length)
        if name == "parser":
            missing |= _missing(inputs.get("words"), session, length)
        if missing.any():
            split = [(p, flags & ~missing) for p, flags in parts.items()]
            split += [(p | {name}, flags & missing) for p, flags in parts.items()]
            parts = {pattern: flags for pattern, flags in split if flags.any()}
    return parts


def _missing(source: Input | None, session: SessionEvents, length: int) -> Flags:
    if source is None or session.keys().isdisjoint(source.experts):
        return np.ones(length, bool)
    flags = np.zeros(length, bool)
    for events in (session[expert] for expert in source.experts if expert in session):
        for mark in set(source.marks).intersection(events.cues):
            kept = events.kinds == events.cues.index(mark)
            for first, stop in zip(
                *covered(events.starts[kept], events.ends[kept], length), strict=True
            ):
                flags[first:stop] = True
    return flags
