"""What a first look at a file shows: enough to map tiers and plan without opening it again."""

import hashlib
from collections import Counter
from pathlib import PurePosixPath
from typing import Literal

import numpy as np

from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.annotations.tiers import Document, Series, Tier, normalise
from lmde_core.corpus.arrangement import DatasetSettings
from lmde_core.corpus.session_table import SessionRow
from lmde_core.corpus.sketch import sketch_of
from lmde_core.media.sound import TRACK_STEP, MediaInfo
from lmde_core.record import Record

FileKind = Literal["annotations", "media", "sessions", "offsets", "settings", "archive", "skipped"]
StreamKind = Literal["tier", "series", "audio", "face"]

# Goes up when files are read better than before, so that a dataset can offer to read its own again.
READERS_VERSION = 2
HIDDEN, BACKUP, PAPERWORK = "hidden file", "backup or preferences", "README or licence"
LABEL_LENGTH = 80  # characters of a label that a summary keeps
_LABELS_KEPT = 40
_PHRASE_SHARE = 0.2  # of labels with several words, above which a tier holds utterances


class StreamSummary(Record):
    """A tier, a numeric track, an audio channel, or all of an OpenFace file's tracks."""

    name: str
    kind: StreamKind = "tier"
    participant: str = ""
    count: int = 0
    labels: dict[str, int] = {}  # the commonest, normalised
    distinct: int = 0
    estimated: bool = False  # if it is a transcript, its word times are
    range: tuple[float, float] | None = None
    channel: int = 0
    fingerprint: str = ""  # equal for equal transcripts, and empty for a tier of few labels
    sketch: str = ""  # shared in part with the tier's near-copies

    @classmethod
    def of_tier(cls, name: str, tier: Tier) -> "StreamSummary":
        written = [annotation.label for annotation in tier.annotations]
        labels: Counter[str] = Counter()
        for label, count in Counter(written).items():
            labels[normalise(label)] += count
        spoken = "\n".join(written).encode(errors="replace")
        phrases = sum(count for label, count in labels.items() if " " in label)
        return cls(
            name=name,
            participant=tier.participant,
            count=len(tier.annotations),
            labels={
                label[:LABEL_LENGTH]: count for label, count in labels.most_common(_LABELS_KEPT)
            },
            distinct=len(labels),
            sketch=sketch_of(tier.annotations),
            fingerprint=hashlib.sha256(spoken).hexdigest()[:16] if len(labels) >= 20 else "",
            estimated=tier.estimated or phrases > _PHRASE_SHARE * len(tier.annotations),
        )

    @classmethod
    def of_series(cls, name: str, series: Series) -> "StreamSummary":
        known = series.values[~np.isnan(series.values)]
        span = (float(known.min()), float(known.max())) if len(known) else None
        return cls(
            name=name, kind="series", participant=series.participant, count=len(known), range=span
        )


class Content(Record):
    """One session's share of a file."""

    streams: tuple[StreamSummary, ...] = ()
    stated_end: float | None = None
    last_end: float = 0.0

    @classmethod
    def of_document(cls, document: Document) -> "Content":
        streams = [StreamSummary.of_tier(*item) for item in document.tiers.items()]
        streams += [StreamSummary.of_series(*item) for item in document.series.items()]
        if document.face:
            streams.insert(0, StreamSummary(name="OpenFace", kind="face", count=streams[0].count))
        ends = [
            annotation.end for tier in document.tiers.values() for annotation in tier.annotations
        ]
        ends += [
            float(series.times[-1]) for series in document.series.values() if len(series.times)
        ]
        return cls(streams=tuple(streams), stated_end=document.end, last_end=max(ends, default=0.0))

    @classmethod
    def of_media(cls, media: MediaInfo) -> "Content":
        streams = []
        for track, channels in enumerate(media.tracks or [media.channels]):
            name = "video sound" if media.video else "audio"
            if track:
                name += f" track {track + 1}"
            first_channels = channels if track else media.channels
            names = []
            if channels:
                names.append(f"{name} mix" if first_channels > 1 else name)
            if channels > 1:
                names += [f"{name} channel {n}" for n in range(1, channels + 1)]
            streams += [
                StreamSummary(name=each, kind="audio", channel=n, count=1)
                for n, each in enumerate(names, track * TRACK_STEP)
            ]
        return cls(streams=tuple(streams))


class TablePreview(Record):
    given: TableLayout
    taken: TableLayout | None = None
    guess: TableLayout | None = None  # where a question stopped the choice, a start for the answer
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


class FileEntry(Record):
    """One file of a corpus. `problem` says why it cannot be used, or why it was skipped."""

    name: str
    kind: FileKind
    digest: str = ""
    problem: str = ""
    parts: dict[str, Content] = {}  # by session, or under "" if the file does not name it
    table: TablePreview | None = None
    media: MediaInfo | None = None
    links: dict[str, float] = {}  # see `Document.media`
    rows: tuple[SessionRow, ...] = ()
    offsets: dict[str, float] = {}
    settings: DatasetSettings | None = None
    notes: tuple[str, ...] = ()  # see `Document.notes`
    readers: int = 1  # the value of READERS_VERSION when it was read

    @property
    def base_name(self) -> str:
        return normalise(PurePosixPath(self.name).name)

    @property
    def is_clutter(self) -> bool:
        return self.problem in (HIDDEN, BACKUP, PAPERWORK)

    @property
    def is_read_by_older_readers(self) -> bool:
        """Only the kinds of file that are now read differently count."""
        concerned = self.table or self.kind == "media" or self.base_name.endswith((".json", ".csv"))
        return bool(self.digest and concerned) and self.readers < READERS_VERSION

    @property
    def has_chosen_columns(self) -> bool:
        return self.table is not None and self.table.given != TableLayout()

    @property
    def stream_names(self) -> list[str]:
        return list({s.name: None for part in self.parts.values() for s in part.streams})

    @property
    def last_end(self) -> float:
        return max((part.last_end for part in self.parts.values()), default=0.0)
