"""Finds the sessions that hold the same recording, which no split may part."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from lmde_core.annotations.mapping import TierMapping
from lmde_core.corpus import data_notes
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.directions import Direction
from lmde_core.corpus.entries import READERS_VERSION, Content, FileEntry, StreamSummary
from lmde_core.corpus.linking import linked
from lmde_core.corpus.sketch import SKETCH_SIZE, Hashes, hashes_in
from lmde_core.corpus.storage import Store
from lmde_core.wording import some

_LEAST_SHARED = 4
_LEAST_OVERLAP = 0.15  # of the shorter tier
_HOLDERS_COMPARED = 6  # of one hash; in a crowd of copies, each need only meet a few
MappedCorpus = tuple[Corpus, Sequence[Direction], TierMapping]


class _SketchedTier(NamedTuple):
    direction: int  # its index
    is_target: bool
    sketch: str


def with_copies_marked(parts: Sequence[MappedCorpus], notes: list[str]) -> list[list[Direction]]:
    """Each part's directions, with `copy_of` and `speech` equal wherever their content is.

    Directions that share a target and an input are copies. Those that share either, such as two
    listeners to one story, are tied as by a stimulus.
    """
    directions = [direction for _, own, _ in parts for direction in own]
    tiers, identities = _evidence(parts)
    same_target, same_input, ties = set(), set(), []
    for one, other in _overlapping([tier.sketch for tier in tiers]):
        first, second = tiers[one], tiers[other]
        if directions[first.direction].recording == directions[second.direction].recording:
            continue
        pair = (min(first.direction, second.direction), max(first.direction, second.direction))
        ties.append(pair)
        if first.is_target and second.is_target:
            same_target.add(pair)
        elif not first.is_target and not second.is_target:
            same_input.add(pair)
    alike = _leaders(identities, [])
    copies = [(a, b) for a, b in same_target if (a, b) in same_input or alike[a] == alike[b]]
    originals = _leaders([[direction.recording] for direction in directions], copies)
    contents = _leaders(identities, ties)
    notes += _notes(directions, originals, contents)
    marked = _marked(directions, originals, contents)
    return [list(islice(marked, len(own))) for _, own, _ in parts]


def _evidence(parts: Sequence[MappedCorpus]) -> tuple[list[_SketchedTier], list[list[object]]]:
    """Every mapped tier, and for each direction the keys that only the same content shares."""
    tiers = []
    identities: list[list[object]] = []
    for corpus, directions, mapping in parts:
        sketches = _sketches(corpus)
        mapped = {*mapping.target.tier, *mapping.speaker.tiers()}
        for direction in directions:
            index = len(identities)
            keys, measured = [], []
            for name, source in direction.sources.items():
                key = (source.file.digest, source.part, source.name)
                keys.append(key)
                if name in mapped:
                    is_target = name in mapping.target.tier
                    tiers.append(_SketchedTier(index, is_target, sketches.get(key, "")))
                # Measurements are never equal by chance, but two short tiers may be.
                if source.kind != "tier":
                    measured.append(key)
            identities.append([*measured, frozenset(keys), direction.speech or index])
    return tiers, identities


def _sketches(corpus: Corpus) -> dict[tuple[str, str, str], str]:
    """By the file's digest, its part and the stream's name."""
    sketches = {}
    for entry in corpus.entries:
        for part, content in entry.parts.items():
            for stream in content.streams:
                sketches[entry.digest, part, stream.name] = stream.sketch
    return sketches


def _marked(
    directions: Sequence[Direction], originals: Sequence[int], contents: Sequence[int]
) -> Iterator[Direction]:
    sharers = Counter(contents)
    for direction, original, content in zip(directions, originals, contents, strict=True):
        recording = directions[original].recording
        update = {"copy_of": recording if recording != direction.recording else ""}
        if sharers[content] > 1:
            update["speech"] = f"like {directions[content].name}"
        yield direction.model_copy(update=update)


def _leaders(keys: Sequence[Iterable[object]], pairs: Iterable[tuple[int, int]]) -> list[int]:
    """For each item, the first that a key or a pair joins it to, directly or not."""
    joined = [list(own) for own in keys]
    for pair in pairs:
        for index in pair:
            joined[index].append(("pair", pair))
    leaders = {index: group[0] for group in linked(dict(enumerate(joined))) for index in group}
    return [leaders[index] for index in range(len(keys))]


def _overlapping(sketches: Sequence[str]) -> Iterator[tuple[int, int]]:
    hashes = [hashes_in(sketch) for sketch in sketches]
    every = np.concatenate([np.zeros(0, np.uint32), *hashes])
    owners = np.repeat(np.arange(len(hashes)), [len(own) for own in hashes])
    order = np.argsort(every, kind="stable")
    every, owners = every[order], owners[order]
    shared = Counter[tuple[int, int]]()
    for distance in range(1, _HOLDERS_COMPARED + 1):
        equal = np.flatnonzero(every[distance:] == every[:-distance])
        shared.update(zip(owners[equal].tolist(), owners[equal + distance].tolist(), strict=True))
    for (one, other), count in shared.items():
        if count >= _LEAST_SHARED and _overlap(hashes[one], hashes[other]) >= _LEAST_OVERLAP:
            yield one, other


def _overlap(one: Hashes, other: Hashes) -> float:
    """A full sketch knows nothing of hashes above its last."""
    limit = min((own[-1] for own in (one, other) if len(own) == SKETCH_SIZE), default=np.inf)
    shorter = min(np.count_nonzero(one <= limit), np.count_nonzero(other <= limit))
    return len(np.intersect1d(one, other)) / int(shorter)


def _notes(
    directions: Sequence[Direction], originals: Sequence[int], contents: Sequence[int]
) -> Iterator[str]:
    copies, alike = defaultdict(set), defaultdict(list)
    for direction, original, content in zip(directions, originals, contents, strict=True):
        copies[original].add(direction.recording)
        alike[content].append((direction, original))
    if sets := [" = ".join(sorted(own)) for own in copies.values() if len(own) > 1]:
        yield data_notes.COPIES.write(sets=some(sets, 8))
    unexplained: dict[str, None] = {}
    for own in alike.values():
        reasons = {direction.columns.get("stimulus") or original for direction, original in own}
        if len(reasons) > 1:
            recordings = sorted({direction.recording for direction, _ in own})
            unexplained[f"({some(recordings)})"] = None
    if unexplained:
        yield (
            "These sessions share much of their speech or annotations, and count as one group "
            f"where the split allows: {some(list(unexplained), 8)}."
        )


def with_sketches(corpus: Corpus, store: Store) -> Corpus:
    """Files that were read before tiers had sketches get them now, and are otherwise unchanged."""
    sketches: dict[tuple[str, str], dict[str, StreamSummary]] = {}
    for session in corpus.sessions:
        for stream in session.streams:
            key = (stream.file.entry.name, stream.file.part)
            old = stream.file.entry.readers < READERS_VERSION and stream.summary.kind == "tier"
            if old and key not in sketches:
                content = Content.of_document(store.document(stream.source()))
                sketches[key] = {summary.name: summary for summary in content.streams}

    def renewed(entry: FileEntry) -> FileEntry:
        parts = dict(entry.parts)
        for part, content in entry.parts.items():
            fresh = sketches.get((entry.name, part), {})
            streams = (
                own.model_copy(update={"sketch": fresh.get(own.name, own).sketch})
                for own in content.streams
            )
            parts[part] = content.model_copy(update={"streams": tuple(streams)})
        return entry.model_copy(update={"parts": parts})

    return Corpus(map(renewed, corpus.entries), corpus.arrangement) if sketches else corpus
