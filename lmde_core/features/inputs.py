"""The inputs that a session may lack: which cues come from each, and when each is missing."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.mapping import SpeakerTiers
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Flags
from lmde_core.features.cues.gaps import not_annotated, not_measured
from lmde_core.features.cues.tiers import LABELLED_PARTS
from lmde_core.features.experts import EXPERTS, parsed_experts
from lmde_core.features.frames import covered
from lmde_core.features.grouping import ExpertDesign
from lmde_core.features.space import SessionEvents

MissingInputs = frozenset[str]  # by name


class Input(NamedTuple):
    experts: tuple[str, ...]
    marks: tuple[str, ...]  # the cues that say that it is missing
    tier: str = ""  # what its cues are named after


def inputs_of(speaker: SpeakerTiers) -> dict[str, Input]:
    """Their names are the same for every mapping whose cues are."""
    inputs = {}
    if speaker.words:
        inputs["words"] = Input(_readers("words"), (not_annotated(speaker.words),))
        if parsed := parsed_experts(speaker):
            inputs["parser"] = Input(tuple(parsed), ())
    for name, track in [("pitch", speaker.pitch), ("intensity", speaker.intensity)]:
        if tier := track or speaker.audio:
            inputs[name] = Input(_readers(name, "audio"), (not_annotated(tier), not_measured(name)))
    if speaker.face:
        marks = (not_annotated(speaker.face), not_measured("face"))
        inputs["face"] = Input(_readers("face"), marks, "face")
    tiers = [(part, tier) for part in LABELLED_PARTS for tier in speaker.parts()[part]]
    tiers += [(rule.expert, rule.track) for rule in speaker.thresholds]
    for part, tier in tiers:
        marks = (not_annotated(tier), not_measured(tier))
        inputs[f"{part}/{normalise(tier)}"] = Input(_readers(part), marks, normalise(tier))
    return inputs


def _readers(*parts: str) -> tuple[str, ...]:
    return tuple(name for name, expert in EXPERTS.items() if set(parts) & set(expert.reads))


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
        present = [session[origin] for session in sessions if origin in session]
        for cue in {cue for events in present for cue in events.all_cues()}:
            found.setdefault(cue, set()).update(_sources(origin, own, cue))
    return found


def _sources(expert: str, inputs: Mapping[str, Input], cue: str) -> Sequence[str]:
    if len(inputs) == 1:
        return list(inputs)
    if marked := [name for name, each in inputs.items() if cue in each.marks]:
        return marked
    for name, each in sorted(inputs.items(), key=lambda item: -len(item[1].tier)):
        prefixes = tuple(each.tier + end for end in (": ", " above ", " below "))
        if each.tier and (cue == each.tier or cue.startswith(prefixes)):
            return [name]
    needed_by = EXPERTS[expert].cue_inputs
    return needed_by(cue, list(inputs)) if needed_by else list(inputs)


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
            split = [(lacked, flags & ~missing) for lacked, flags in parts.items()]
            split += [(lacked | {name}, flags & missing) for lacked, flags in parts.items()]
            parts = {pattern: flags for pattern, flags in split if flags.any()}
    return parts


def _missing(source: Input | None, session: SessionEvents, length: int) -> Flags:
    if source is None or session.keys().isdisjoint(source.experts):
        return np.ones(length, bool)
    flags = np.zeros(length, bool)
    for events in (session[expert] for expert in source.experts if expert in session):
        for mark in set(source.marks).intersection(events.cues):
            kept = events.kinds == events.cues.index(mark)
            firsts, stops = covered(events.starts[kept], events.ends[kept], length)
            for first, stop in zip(firsts, stops, strict=True):
                flags[first:stop] = True
    return flags
