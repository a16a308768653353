"""Which of a corpus's sessions a trained model can be applied to, and under which names."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from lmde_core.annotations.mapping import SINGLE_PARTS, SpeakerTiers, TierMapping
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction, directions_of
from lmde_core.corpus.sessions import Session, Source
from lmde_core.errors import InputError
from lmde_core.features.words.parsers import language_code
from lmde_core.wording import quoted, some

_HOLDS = {
    "tier": "annotations",
    "series": "a numeric track",
    "audio": "audio",
    "face": "OpenFace data",
}


class Problem(NamedTuple):
    """Sessions with the same `cause` share a note. `detail` is the session's own."""

    cause: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause} ({self.detail})" if self.detail else self.cause


class UsableDirection(NamedTuple):
    """Its sources go by the model's names, since the model's cues are named after its tiers."""

    direction: Direction
    session: Session
    problems: list[Problem]


def likely_names(trained: TierMapping, own: TierMapping | None) -> dict[str, str]:
    """For each of a model's inputs, the tier that a corpus's own mapping has in its place."""
    names = {name: name for name in trained.speaker.tiers()}
    if own is None:
        return names
    for part in SINGLE_PARTS:
        ours, theirs = getattr(trained.speaker, part), getattr(own.speaker, part)
        if ours and theirs:
            names[ours] = theirs
    return names


def model_inputs(
    corpus: Corpus, trained: TierMapping, own: TierMapping | None, names: Mapping[str, str]
) -> list[UsableDirection]:
    """Every direction, with what its files' summaries show to be amiss. Some have no sources."""

    def renamed(tiers: object) -> object:
        if isinstance(tiers, tuple):
            return tuple(map(renamed, tiers))
        if isinstance(tiers, dict):
            return tiers | {"track": names.get(tiers["track"]) or tiers["track"]}
        if isinstance(tiers, str):
            return names.get(tiers) or tiers
        return tiers

    speaker = {part: renamed(tiers) for part, tiers in trained.speaker.model_dump().items()}
    mapping = (own or trained).model_copy(
        update={
            "speaker": trained.speaker.model_validate(speaker),
            "language": (own and own.language) or corpus.settings.language or trained.language,
        }
    )
    inputs = [
        _input(direction, session, trained, names)
        for session in corpus.included
        for direction in directions_of(session, mapping)
    ]
    if not any(each.direction.sources for each in inputs):
        raise nothing_known((each.direction.name, each.problems) for each in inputs)
    return inputs


def _input(
    direction: Direction, session: Session, trained: TierMapping, names: Mapping[str, str]
) -> UsableDirection:
    sources: dict[str, Source] = {}
    problems, missing = [], []
    empty = {(s.file.entry.name, s.summary.name) for s in session.streams if not s.summary.count}
    for ours in trained.speaker.tiers():
        theirs = names.get(ours, "")
        if source := direction.sources.get(theirs):
            is_empty = (source.file.name, source.name) in empty
            if is_empty:
                problems.append(Problem(f"{quoted(theirs)} is empty"))
            # No smiles can be true of a session, but no words or no pitch cannot.
            if not is_empty or (source.kind == "tier" and ours != trained.speaker.words):
                sources[ours] = source
            continue
        stream = session.find(theirs) if theirs else None
        needed = _kind(ours, trained.speaker)
        if stream and stream.summary.kind != needed:
            holds = _HOLDS[stream.summary.kind]
            cause = f"{quoted(theirs)} holds {holds}, but the model’s {quoted(ours)} needs"
            problems.append(Problem(f"{cause} {_HOLDS[needed]}"))
        else:
            missing.append(quoted(ours))
    if missing:
        verb = "are" if len(missing) > 1 else "is"
        problems.append(Problem(f"{some(missing, 12)} {verb} missing"))
    problems += _other_form_of_voice(session, trained.speaker, sources)
    stated, learned = language_code(direction.language), language_code(trained.language)
    if stated and learned and stated != learned:
        cause = f"the language is {quoted(direction.language)}, but the model was trained on"
        problems.insert(0, Problem(f"{cause} {quoted(trained.language)}"))
    return UsableDirection(direction.model_copy(update={"sources": sources}), session, problems)


def _kind(tier: str, speaker: SpeakerTiers) -> str:
    part = next(part for part, tiers in speaker.parts().items() if tier in tiers)
    if part in ("pitch", "intensity", "thresholds"):
        return "series"
    return part if part in ("audio", "face") else "tier"


def _other_form_of_voice(
    session: Session, speaker: SpeakerTiers, sources: Mapping[str, Source]
) -> Iterator[Problem]:
    if not sources.keys().isdisjoint([speaker.audio, speaker.pitch, speaker.intensity]):
        return
    kinds = {stream.summary.kind for stream in session.streams}
    has_tracks = "series" in kinds and "face" not in kinds
    if speaker.audio and has_tracks and "audio" not in kinds:
        yield Problem("the model was trained on audio, and cannot use numeric tracks in its place")
    elif (speaker.pitch or speaker.intensity) and not speaker.audio and "audio" in kinds:
        yield Problem("the model was trained on voice tracks, and cannot use audio in their place")


def as_notes(problems: Iterable[tuple[str, Iterable[Problem]]]) -> list[str]:
    """A sentence for each cause, given each session's name and problems."""
    sessions: dict[str, list[str]] = defaultdict(list)
    details: dict[str, str] = {}
    for name, own in problems:
        for cause, detail in own:
            sessions[cause].append(name)
            details.setdefault(cause, detail)
    notes = []
    for cause, names in sessions.items():
        detail = details[cause]
        if detail and len(names) > 1:
            detail = f"{names[0]}: {detail}"
        notes.append(f"In {some(names, 3)}, {Problem(cause, detail)}.")
    return notes


def nothing_known(problems: Iterable[tuple[str, Iterable[Problem]]]) -> InputError:
    causes = " ".join(as_notes(problems)[:6])
    return InputError(
        f"no session has anything that the model knows. {causes} Give it the tiers that it was "
        "trained on, or train a model on data like these"
    )
