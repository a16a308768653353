"""Plans the step that describes and checks sessions, with what only the corpus knows of them."""

from collections.abc import Sequence

from lmde_core.analysis.swaps import RoleCounts, swapped, usual_ratio
from lmde_core.annotations.mapping import TierMapping
from lmde_core.annotations.naming import tier_key
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction, directions_of
from lmde_core.corpus.entries import StreamSummary
from lmde_core.corpus.sessions import PlacedFile, Session, Source
from lmde_core.corpus.suggest import suggest_counterparts
from lmde_core.features.inputs import inputs_of
from lmde_core.pipeline.graph import Plan
from lmde_core.pipeline.step import Key
from lmde_core.study.findings import FindingsSetup
from lmde_core.study.session_checks import SwappedSession, TargetFile
from lmde_core.study.steps.describe_sessions import DescribeSessions


def add_description(
    plan: Plan,
    corpus: Corpus,
    directions: Sequence[Direction],
    setup: FindingsSetup,
    extracts: tuple[Key, ...],
) -> Key:
    by_name = {session.name: session for session in corpus.included}
    pairs = [(by_name[direction.recording], direction) for direction in directions]
    checked, found = _check_roles(corpus, pairs, setup.mapping)
    step = DescribeSessions(
        extracts=extracts,
        sessions=setup.sessions,
        targets=tuple(_target_file(*pair, setup.mapping) for pair in pairs),
        roles_checked=checked,
        swapped=found,
    )
    return plan.add(step, "Describe and check the sessions", extracts)


def _file_of(session: Session, source: Source) -> PlacedFile:
    place = (source.file.name, source.part)
    return next(file for file in session.files if (file.entry.name, file.part) == place)


def _target_file(session: Session, direction: Direction, mapping: TierMapping) -> TargetFile | None:
    files = {name: _file_of(session, source) for name, source in direction.sources.items()}
    target, *others = (files[name] for name in mapping.target.tier if name in files)
    if any(other is not target for other in others):
        return None
    # What shares the target's file moves with it, and so says nothing of its offset.
    beside = {name for name, file in files.items() if file is target}
    speaker = mapping.speaker
    read = {expert for each in inputs_of(speaker).values() for expert in each.experts}
    apart = [
        part
        for part, tiers in [
            ("prosody", [speaker.words, speaker.pitch, speaker.intensity, *speaker.prosody]),
            ("visual", [speaker.face, *speaker.visual]),
        ]
        if part in read and beside.isdisjoint([*tiers, *speaker.parts()["thresholds"]])
    ]
    return TargetFile(
        key=target.key,
        offset=target.offset,
        experts=tuple(apart),
        has_speech_apart=beside.isdisjoint([speaker.words, speaker.intensity]),
    )


def _check_roles(
    corpus: Corpus, pairs: Sequence[tuple[Session, Direction]], mapping: TierMapping
) -> tuple[int, tuple[SwappedSession, ...]]:
    """How many sessions could be checked, and those that look swapped."""
    if mapping.both_directions or not mapping.speaker.words:
        return 0, ()
    lacking = _lacking_counterparts(corpus, mapping)
    both_ways = mapping.model_copy(
        update={"counterparts": mapping.counterparts | lacking, "both_directions": True}
    )
    found = [(session, _role_counts(session, both_ways)) for session, _ in pairs]
    known = [(session, counts) for session, counts in found if counts]
    all_counts = [counts for _, counts in known]
    usual = usual_ratio(all_counts)
    if usual is None:
        return 0, ()
    return len(known), tuple(
        SwappedSession(
            session=session.name,
            counts=counts,
            usual_ratio=usual,
            swap=not session.row.swap,
            counterparts=lacking,
        )
        for (session, counts), is_swapped in zip(known, swapped(all_counts, usual), strict=True)
        if is_swapped
    )


def _lacking_counterparts(corpus: Corpus, mapping: TierMapping) -> dict[str, str]:
    """For the mapped tiers that have none, those that their names suggest."""
    suggested = suggest_counterparts(corpus.tiers.values())
    by_key = {tier_key(name): other for name, other in suggested.items()}
    mapped = [*mapping.target.tier, *mapping.speaker.tiers()]
    taken = set(map(tier_key, [*mapping.counterparts, *mapping.counterparts.values()]))
    inputs = set(map(tier_key, mapping.speaker.tiers()))
    lacking = {}
    for name in mapped:
        other = by_key.get(tier_key(name))
        pair = {tier_key(name), tier_key(other or name)}
        if other and taken.isdisjoint(pair) and not pair <= inputs:
            lacking[name] = other
            taken |= pair
    return lacking


def _role_counts(session: Session, both_ways: TierMapping) -> RoleCounts | None:
    """None unless the session could be turned round."""
    target, words = both_ways.target, both_ways.speaker.words or ""
    directions = directions_of(session, both_ways)
    if any(words not in d.sources or d.sources.keys().isdisjoint(target.tier) for d in directions):
        return None

    def backchannels(direction: Direction) -> int | None:
        if target.words:
            return None
        sources = [direction.sources[name] for name in target.tier if name in direction.sources]
        tiers = [_summary(session, source) for source in sources]
        if not target.values:
            return sum(tier.count for tier in tiers)
        values = set(map(normalise, target.values))
        return sum(tier.labels.get(value, 0) for tier in tiers for value in values)

    as_mapped, other_way = directions
    return RoleCounts(
        speaker_words=_summary(session, as_mapped.sources[words]).count,
        listener_words=_summary(session, other_way.sources[words]).count,
        speaker_backchannels=backchannels(other_way),
        listener_backchannels=backchannels(as_mapped),
    )


def _summary(session: Session, source: Source) -> StreamSummary:
    streams = _file_of(session, source).content.streams
    return next(stream for stream in streams if stream.name == source.name)
