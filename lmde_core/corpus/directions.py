"""A mapping applied to sessions: who speaks, who listens, and where each mapped tier's data is."""

from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import is_persons, owner_in_name, tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus import data_notes
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.sessions import Session, Source, Stream
from lmde_core.errors import InputError
from lmde_core.record import Record
from lmde_core.wording import counted, quoted, some

_ROLES = ("[speaker]", "[listener]")
_KINDS = {
    "audio": "audio",
    "face": "face",
    "pitch": "series",
    "intensity": "series",
    "thresholds": "series",
}
_NOUNS = {
    "tier": "an annotation tier",
    "series": "a numeric track",
    "audio": "audio",
    "face": "OpenFace data",
}


class Direction(Record):
    """One direction of a recording. `sources` holds what it has, by the mapping's names."""

    name: str
    recording: str
    duration: float
    columns: dict[str, str] = {}
    language: str = ""
    speech: str = ""  # equal for directions in which the speaker says exactly the same
    copy_of: str = ""  # the recording that its own is a copy of
    sources: dict[str, Source] = {}


def _wanted(mapping: TierMapping) -> dict[str, str]:
    """Each name that the mapping uses, with the kind of stream that it must be."""
    others = [*mapping.target.tier, *mapping.conditions()]
    words = mapping.listener_words() if mapping.scope.floor else None
    if words:
        others.append(words)
    inputs: dict[str, str] = {}
    for part, tiers in mapping.speaker.parts().items():
        inputs |= dict.fromkeys(tiers, _KINDS.get(part, "tier"))
    return inputs | dict.fromkeys(others, "tier")


def _stream(session: Session, mapping: TierMapping, other_way: bool, name: str) -> Stream | None:
    # Names by role already follow sessions.csv, so `swap` must not turn them round again.
    by_role = any(role in name for role in _ROLES)
    meant: str | None = name
    if other_way != (session.row.swap and not by_role):
        # A tier of conditions, such as the parts of a task, may belong to neither person.
        shared = name in mapping.conditions() and name not in mapping.speaker.tiers()
        meant = mapping.counterpart(name) or (name if shared else None)
    return session.find(meant) if meant else None


def _streams(session: Session, mapping: TierMapping, other_way: bool) -> dict[str, Stream]:
    streams = {}
    for name, kind in _wanted(mapping).items():
        stream = _stream(session, mapping, other_way, name)
        if stream and stream.summary.kind == kind:
            streams[name] = stream
    return streams


def _listeners_streams(
    session: Session, mapping: TierMapping, other_way: bool, name: str, own: Stream
) -> list[Stream]:
    """What shows the listener's share of an input, should it have one. The fullest comes first."""
    speaker = mapping.speaker
    if mapping.allow_listener_inputs:
        return []
    if name in speaker.transcripts():
        names = [mapping.listener_words(), mapping.counterpart(name), *mapping.target.tier]
    elif name in (speaker.audio, speaker.intensity):
        names = [mapping.counterpart(name)]
    else:
        return []
    found = [_stream(session, mapping, other_way, each) for each in dict.fromkeys(names) if each]
    streams = [s for s in found if s and s is not own and s.summary.kind == own.summary.kind]
    if name == speaker.audio and not streams:
        channel = session.other_channel(own)
        return [channel] if channel else []
    return streams


def _ways(mapping: TierMapping) -> list[bool]:
    """For each direction of a session, whether it is the other way round."""
    return [False, True] if mapping.both_directions else [False]


def directions_of(session: Session, mapping: TierMapping) -> list[Direction]:
    return [_direction(session, mapping, other_way) for other_way in _ways(mapping)]


def _direction(session: Session, mapping: TierMapping, other_way: bool) -> Direction:
    streams = _streams(session, mapping, other_way)
    sources = {}
    for name, stream in streams.items():
        listeners = _listeners_streams(session, mapping, other_way, name, stream)
        sources[name] = stream.source(listeners, is_pitch=name == mapping.speaker.pitch)
    roles = {"speaker": "listener", "listener": "speaker"} if other_way else {}
    words = streams.get(mapping.speaker.words or "")
    return Direction(
        name=f"{session.name} (reversed)" if other_way else session.name,
        recording=session.name,
        duration=session.duration,
        columns={roles.get(column, column): value for column, value in session.columns.items()},
        language=normalise(session.columns.get("language", mapping.language)),
        speech=words.summary.fingerprint if words else "",
        sources=sources,
    )


def check_mapping(corpus: Corpus, mapping: TierMapping) -> None:
    """Refuse a mapping that names what is not there, or that would give the answer away."""
    sessions = corpus.included
    for name, kind in _wanted(mapping).items():
        kinds = {stream.summary.kind for stream in corpus.streams_named(name)}
        if kind in kinds:
            continue
        if kinds:
            raise InputError(
                f"{quoted(name)} is {_NOUNS[kinds.pop()]}, but its part needs {_NOUNS[kind]}"
            )
        if any(tier_key(clash[0].name) == tier_key(name) for s in sessions for clash in s.clashes):
            raise InputError(
                f"the tier {quoted(name)} is in two files of each session; rename or remove one"
            )
        raise InputError(f"no file has a tier named {quoted(name)}")
    if mapping.both_directions or any(session.row.swap for session in sessions):
        for name in mapping.target.tier:
            if mapping.counterpart(name) is None:
                raise InputError(f"to swap roles, the target {quoted(name)} needs a counterpart")
    for session in sessions:
        for other_way in _ways(mapping):
            _check_inputs(session, mapping, _streams(session, mapping, other_way))


def _check_inputs(session: Session, mapping: TierMapping, streams: dict[str, Stream]) -> None:
    targets = [streams[name] for name in mapping.target.tier if name in streams]
    target_roles = [role for role in _ROLES if any(role in target.by_role for target in targets)]
    listeners = {name for target in targets for name in mapping.names_of(target.participant)}
    for stream in (streams[name] for name in mapping.speaker.tiers() if name in streams):
        if any(stream is target for target in targets):
            raise InputError(
                f"in {session.name}, {quoted(stream.name)} is both the target and an input"
            )
        same_role = any(role in stream.by_role for role in target_roles)
        owner = stream.participant or owner_in_name(stream.name)
        theirs = same_role or any(is_persons(owner, listener) for listener in listeners)
        if theirs and not mapping.allow_listener_inputs:
            raise InputError(
                f"in {session.name}, the input {quoted(stream.name)} belongs to the listener and "
                "could give the answer away; leave it out, or allow the listener's tiers as inputs"
            )


def usable_directions(corpus: Corpus, mapping: TierMapping, notes: list[str]) -> list[Direction]:
    """The directions that have the target and an input. What is missing goes into `notes`."""
    check_mapping(corpus, mapping)
    inputs, needed = mapping.speaker.tiers(), mapping.conditions()
    directions = [
        direction for session in corpus.included for direction in directions_of(session, mapping)
    ]
    if mapping.scope.floor:
        voice = mapping.speaker.words or mapping.speaker.audio
        if not voice:
            raise InputError("to know who holds the floor, the speaker's words or audio are needed")
        needed.append(voice)
    requirements = {
        f"the tier {some([*map(quoted, mapping.target.tier)])}": mapping.target.tier,
        "any speaker tier": inputs,
        **{f"the tier {quoted(name)}": [name] for name in needed},
    }
    for what, names in requirements.items():
        kept, lacking = [], []
        for direction in directions:
            if direction.sources.keys().isdisjoint(names):
                lacking.append(direction.name)
            else:
                kept.append(direction)
        if lacking:
            notes.append(data_notes.SESSIONS_LEFT_OUT.write(what=what, sessions=some(lacking)))
        directions = kept
    for name in [*inputs, *mapping.target.tier]:
        if lacking := [direction.name for direction in directions if name not in direction.sources]:
            notes.append(data_notes.TIER_MISSING.write(tier=quoted(name), sessions=some(lacking)))
    words = mapping.speaker.words
    transcripts = corpus.streams_named(words) if words else []
    estimated = [stream for stream in transcripts if stream.summary.estimated]
    if estimated:
        notes.append(
            data_notes.WORD_TIMES_ESTIMATED.write(count=counted(len(estimated), "session"))
        )
    if mapping.allow_listener_inputs:
        notes.append(
            "The listener’s tiers are allowed as inputs, so the inputs were not tested for the "
            "backchannels themselves. The scores may not be those of the speaker’s cues alone."
        )
    return directions
