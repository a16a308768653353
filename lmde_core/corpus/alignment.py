"""Offsets that make the beep time 0 in every file of a session."""

from collections.abc import Mapping

from lmde_core.annotations.readers import suffix
from lmde_core.annotations.tiers import normalise
from lmde_core.corpus.corpus import Corpus
from lmde_core.corpus.sessions import PlacedFile


def likely_clocks(corpus: Corpus) -> dict[str, str]:
    """For each extension of annotation files, that of the media on which they were probably made.

    That is what they link to; else video for OpenFace and ELAN, and audio for the rest.
    """
    media = {suffix(e.name): e.media.video for e in corpus.entries if e.media and e.media.channels}
    clocks = {}
    for entry in corpus.entries:
        if entry.parts and not entry.media and media:
            kinds = {stream.kind for part in entry.parts.values() for stream in part.streams}
            watched = "face" in kinds or suffix(entry.name) == ".eaf"
            linked = [suffix(name) for name in entry.links if suffix(name) in media]
            by_sort = sorted(media, key=lambda extension: media[extension] != watched)
            clocks[suffix(entry.name)] = [*linked, *by_sort][0]
    return clocks


def beep_offsets(corpus: Corpus, clocks: Mapping[str, str]) -> tuple[dict[str, float], list[str]]:
    """Each file's offset, and the sessions that are left alone because they cannot all be aligned.

    `clocks` is as in `likely_clocks`, with "" for files whose times already count from the beep.
    """
    offsets: dict[str, float] = {}
    left = []
    for session in corpus.sessions:
        media = [file for file in session.files if file.entry.media]
        found = {file.key: _offset(file, media, clocks) for file in session.files}
        known = {name: offset for name, offset in found.items() if offset is not None}
        if media and len(known) == len(found):
            offsets |= known
        else:
            left.append(session.name)
    return offsets, left


def _offset(file: PlacedFile, media: list[PlacedFile], clocks: Mapping[str, str]) -> float | None:
    if file.entry.media:
        return file.entry.media.beep
    clock = clocks.get(suffix(file.entry.name))
    if not clock:
        return 0.0
    origins = {normalise(name): origin for name, origin in file.entry.links.items()}
    alike = [other for other in media if suffix(other.entry.name) == clock]
    linked = [other for other in alike if other.entry.base_name in origins]
    candidates = linked or [other for other in alike if other.person == file.person] or alike
    if not candidates or (len(candidates) > 1 and not linked):
        return None
    recording = candidates[0].entry
    beep = recording.media.beep if recording.media else None
    return None if beep is None else round(beep - origins.get(recording.base_name, 0.0), 6)
