"""The `CheckLeaks` step: no training starts while an input holds the listener's backchannels."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.tiers import normalise
from lmde_core.arrays import Floats
from lmde_core.corpus import data_notes
from lmde_core.corpus.directions import Direction
from lmde_core.errors import InputError
from lmde_core.features.leaks.coincidence import (
    Coincidence,
    Edges,
    Lags,
    coincidence,
    joined,
    lags,
    start_is_enough,
)
from lmde_core.features.leaks.onsets import onsets
from lmde_core.features.leaks.overhearing import Overheard, overheard, overhearing
from lmde_core.features.leaks.probes import ProbeKind, intensity_of, probes
from lmde_core.features.leaks.words import Removal, trace_of
from lmde_core.features.recording import Recording
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import merge
from lmde_core.pipeline.bundle import Bundle
from lmde_core.pipeline.step import Key, Step
from lmde_core.pipeline.workspace import Workspace
from lmde_core.record import Record
from lmde_core.wording import counted, quoted, some

_NAME = "leaks"
_WAYS_OUT: dict[ProbeKind, str] = {
    "voice": "The listener can be heard in it. Use a recording of the speaker alone, or name the "
    "listener’s own channel or intensity track as its counterpart, so that it can be taken out",
    "transcript": "It holds the listener’s words. Use a tier of the speaker alone, or name the "
    "listener’s transcript as its counterpart, so that they can be taken out",
    "gaps": "It has a hole where the listener speaks. Use a transcript that times each person "
    "apart, or leave it out",
    "other": "It shows the listener. Use the speaker’s own, or leave it out",
}
_STILL_HEARD = (
    "The listener can be heard in it, and the other channel does not take them out. Check that "
    "it is the speaker’s channel and that the two are aligned, or leave it out"
)
_OR_ALLOW = "To use it all the same, allow the listener’s tiers as inputs (allow_listener_inputs)."


class _Probed(Record):
    name: str
    kind: ProbeKind
    labels: list[str]
    is_tier: bool
    start_is_enough: bool


class _SessionEvidence(Record):
    """The lags of each of `probed` are stored beside it."""

    name: str
    backchannels: int
    listener: str
    people: dict[str, str]  # whose each input is
    has_other_channel: bool
    probed: list[_Probed]
    overheard: dict[str, Overheard]
    without_words: dict[str, Removal]
    without_bleed: list[str]


_Part = tuple[_SessionEvidence, _Probed, Lags]


class Evidence:
    """What an `Extract` step notes of its sessions for the check."""

    def __init__(self, mapping: TierMapping, cues: CueSettings) -> None:
        self._mapping, self._cues = mapping, cues
        self._sessions: list[_SessionEvidence] = []
        self._lags: list[Lags] = []

    def add(self, direction: Direction, recording: Recording, backchannels: Floats) -> None:
        speaker, sources = self._mapping.speaker, direction.sources
        if self._mapping.allow_listener_inputs:
            return
        probed = []
        found = probes(recording, speaker, self._cues) if len(backchannels) else ()
        for probe in found:
            name, events, kind = probe
            starts = kind != "gaps" and start_is_enough(backchannels, events, kind != "other")
            probed.append(
                _Probed(
                    name=name,
                    kind=kind,
                    labels=events.cues,
                    is_tier=name in recording.tiers,
                    start_is_enough=starts,
                )
            )
            self._lags.append(lags(events, backchannels, onsets(probe, name in recording.tiers)))
        targets = [sources[name] for name in self._mapping.target.tier if name in sources]
        self._sessions.append(
            _SessionEvidence(
                name=direction.name,
                backchannels=len(backchannels),
                listener=targets[0].person if targets else "",
                people={name: source.person for name, source in sources.items()},
                has_other_channel=any(s.listeners for s in sources.values() if s.kind != "tier"),
                probed=probed,
                overheard=self._overheard(recording, backchannels),
                without_words=recording.without_words,
                without_bleed=recording.without_bleed,
            )
        )

    def _overheard(self, recording: Recording, backchannels: Floats) -> dict[str, Overheard]:
        mapping = self._mapping
        words = recording.tiers.get(mapping.speaker.words or "")
        name, level = intensity_of(recording, mapping.speaker)
        if not (words and level):
            return {}
        theirs = recording.tiers.get(mapping.listener_words() or "")
        replies = merge(theirs.annotations if theirs else map(tuple, backchannels.tolist()))
        return {name: overheard(level, merge(words.annotations), replies, self._cues)}

    def put_into(self, bundle: Bundle) -> None:
        own = Bundle({"sessions": [session.model_dump() for session in self._sessions]})
        own.put_list("lags", self._lags)
        bundle.put_bundle(_NAME, own)


class CheckLeaks(Step):
    """Refuses one dataset if an input starts and ends with its backchannels."""

    extracts: tuple[Key, ...]

    def run(self, workspace: Workspace) -> Bundle:
        if leaks := find_leaks(self.extracts, workspace):
            raise InputError(leaks[0])
        return Bundle()


def _load(
    extracts: Sequence[Key], workspace: Workspace
) -> tuple[list[_SessionEvidence], list[Lags]]:
    bundles = [workspace.load(key, _NAME).get_bundle(_NAME) for key in extracts]
    sessions = [
        _SessionEvidence(**facts) for bundle in bundles for facts in bundle.facts["sessions"]
    ]
    return sessions, [rows for bundle in bundles for rows in bundle.get_list("lags")]


def find_leaks(extracts: Sequence[Key], workspace: Workspace) -> list[str]:
    """For each input that gives the backchannels away, the cause and the way out."""
    sessions, every = _load(extracts, workspace)
    probed = [(session, each) for session in sessions for each in session.probed]
    inputs: dict[tuple[str, ProbeKind], list[_Part]] = defaultdict(list)
    for (session, each), rows in zip(probed, every, strict=True):
        inputs[each.name, each.kind].append((session, each, rows))
    leaks: dict[str, str] = {}
    for (name, _), parts in inputs.items():
        if name in leaks:
            continue
        cause = _trace(name, sessions) or _coinciding(parts) or _overhearing(name, sessions)
        if cause:
            leaks[name] = f"The input {quoted(name)} gives the answer away: {cause}. {_OR_ALLOW}"
    return list(leaks.values())


def _trace(name: str, sessions: Sequence[_SessionEvidence]) -> str | None:
    cleaned = {s.name: s.without_words[name] for s in sessions if name in s.without_words}
    trace = trace_of(list(cleaned.values())) if cleaned else None
    if not trace:
        return None
    return (
        f"it holds the listener’s words in {some(list(cleaned))}, and {trace}. "
        "Use a tier of the speaker alone, or leave it out"
    )


def _coinciding(parts: Sequence[_Part]) -> str | None:
    sessions, first = [session for session, _, _ in parts], parts[0][1]
    enough = Edges(start=2 * sum(probed.start_is_enough for _, probed, _ in parts) > len(parts))
    if first.kind == "gaps" and any(first.name in s.without_words for s in sessions):
        enough = Edges(start=True, end=True)  # a word that touches a removed one gives it away
    rows = joined([(probed.labels, rows) for _, probed, rows in parts])
    found = coincidence(rows, np.array([s.backchannels for s in sessions]), enough, first.is_tier)
    if found is None:
        return None
    subject = "a gap in it" if first.kind == "gaps" else "it"
    share = f"{found.hits:,} of {counted(found.backchannels, 'backchannel')}"
    rest = _place_and_remedy(found, sessions, first.name, first.kind)
    return f"{subject} coincides with {share} {rest}"


def _overhearing(name: str, sessions: Sequence[_SessionEvidence]) -> str | None:
    sessions = [session for session in sessions if name in session.overheard]
    found = overhearing([session.overheard[name] for session in sessions]) if sessions else None
    if not found:
        return None
    share = f"{found.hits:,} of the listener’s {counted(found.backchannels, 'utterance')}"
    return (
        f"while the speaker says nothing, it has sound at {share} "
        f"{_place_and_remedy(found, sessions, name, 'voice')}"
    )


def _place_and_remedy(
    found: Coincidence, sessions: Sequence[_SessionEvidence], name: str, kind: ProbeKind
) -> str:
    named = [sessions[number] for number in found.sessions]
    owner, listener = named[0].people[name], named[0].listener
    way_out = _WAYS_OUT[kind]
    if kind == "voice" and named[0].has_other_channel:
        way_out = _STILL_HEARD
    are_two_people = owner and listener and normalise(owner) != normalise(listener)
    if are_two_people and kind in ("transcript", "other"):
        way_out += f". If {quoted(owner)} is {quoted(listener)}, declare that (same_person)"
    return (
        f"in {some([session.name for session in named])}, against {round(found.shifted):,} when "
        f"they are shifted in time. {way_out}"
    )


def removal_notes(extracts: Sequence[Key], workspace: Workspace) -> list[str]:
    """What was taken out of the inputs."""
    voices: dict[str, list[str]] = defaultdict(list)
    words: dict[str, dict[str, int]] = defaultdict(dict)
    for session in _load(extracts, workspace)[0]:
        for name in session.without_bleed:
            voices[name].append(session.name)
        for name, removal in session.without_words.items():
            words[name][session.name] = removal.words
    notes = [
        data_notes.VOICE_REMOVED.write(tier=quoted(name), sessions=some(sessions))
        for name, sessions in voices.items()
    ]
    for name, counts in words.items():
        total = f"{sum(counts.values()):,}"
        notes.append(
            data_notes.WORDS_REMOVED.write(
                count=total, tier=quoted(name), sessions=some(list(counts))
            )
        )
    return notes
