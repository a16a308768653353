"""A session: files on one clock, and the streams that they hold."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from lmde_core import limits
from lmde_core.annotations.naming import general_name, people_named, role_name, tier_key
from lmde_core.annotations.tables.columns import TableLayout
from lmde_core.corpus.entries import Content, FileEntry, StreamKind, StreamSummary
from lmde_core.corpus.session_table import SessionRow
from lmde_core.media.sound import TRACK_STEP
from lmde_core.record import Record


def offset_key(entry: FileEntry, part: str) -> str:
    return f"{entry.name}#{part}" if len(entry.parts) > 1 else entry.name


class FileRef(Record):
    """`offset` is the time in the file at which the session starts."""

    name: str
    digest: str
    offset: float = 0.0
    table: TableLayout | None = None


class Source(Record):
    """Where a stream's data is, and in `listeners`, that by which the listener is taken out."""

    file: FileRef
    part: str
    name: str
    kind: StreamKind
    channel: int = 0
    person: str = ""
    listeners: tuple["Source", ...] = ()
    is_pitch: bool = False  # so that what is taken out of the intensity goes from it too

    def shifted(self, seconds: float) -> "Source":
        """On a clock that starts so much later."""
        file = self.file.model_copy(update={"offset": self.file.offset + seconds})
        listeners = tuple(source.shifted(seconds) for source in self.listeners)
        return self.model_copy(update={"file": file, "listeners": listeners})

    def unaligned(self) -> "Source":
        """On its own file's clock."""
        return self.shifted(-self.file.offset)


@dataclass(frozen=True)
class PlacedFile:
    entry: FileEntry
    part: str
    person: str
    prefix: str  # goes before its streams' names
    offset: float

    @property
    def content(self) -> Content:
        return self.entry.parts[self.part]

    @property
    def key(self) -> str:
        """What its offset is stored under. A table of many sessions has one for each."""
        return offset_key(self.entry, self.part)

    @property
    def length(self) -> float:
        """In seconds, on its own clock."""
        if self.entry.media:
            return self.entry.media.duration
        return max(self.content.stated_end or 0.0, self.content.last_end)

    def ref(self) -> FileRef:
        table = self.entry.table.taken if self.entry.table else None
        return FileRef(
            name=self.entry.name, digest=self.entry.digest, offset=self.offset, table=table
        )


@dataclass(frozen=True)
class Stream:
    """A tier, track or audio channel of a session. A mapping may use any of its three names."""

    name: str
    by_role: str  # such as `[listener]_head`
    general: str  # such as `P#_head`
    summary: StreamSummary
    file: PlacedFile
    participant: str

    def source(self, listeners: Sequence["Stream"] = (), is_pitch: bool = False) -> Source:
        summary = self.summary
        return Source(
            file=self.file.ref(),
            part=self.file.part,
            name=summary.name,
            kind=summary.kind,
            channel=summary.channel,
            person=self.participant,
            listeners=tuple(stream.source() for stream in listeners),
            is_pitch=is_pitch,
        )


@dataclass
class Session:
    """`clashes` holds the streams whose name two of its files share. They are not used."""

    row: SessionRow
    files: list[PlacedFile]
    streams: list[Stream] = field(init=False)
    clashes: list[list[Stream]] = field(init=False)

    def __post_init__(self) -> None:
        named: dict[str, list[Stream]] = defaultdict(list)
        for file in self.files:
            people = people_named(summary.name for summary in file.content.streams)
            for summary in file.content.streams:
                name = f"{file.prefix} {summary.name}".strip()
                while any(other.file is file for other in named.get(tier_key(name), ())):
                    name += " (2)"
                general = general_name(name, file.person or summary.participant)
                owner = file.person or summary.participant or people.get(summary.name, "")
                named[tier_key(name)].append(
                    Stream(name, role_name(name, self.columns), general, summary, file, owner)
                )
        self.streams = [streams[0] for streams in named.values() if len(streams) == 1]
        self.clashes = [streams for streams in named.values() if len(streams) > 1]
        meant: dict[str, list[Stream]] = defaultdict(list)
        for stream in self.streams:
            for key in {tier_key(stream.by_role), tier_key(stream.general)}:
                meant[key].append(stream)
        self._by_key = {key: streams[0] for key, streams in meant.items() if len(streams) == 1}
        self._by_key |= {tier_key(stream.name): stream for stream in self.streams}

    def find(self, name: str) -> Stream | None:
        """The one stream that `name` can mean."""
        return self._by_key.get(tier_key(name))

    def clashing_files(self) -> list[str]:
        names = (stream.file.entry.name for clash in self.clashes for stream in clash)
        return list(dict.fromkeys(names))

    def other_channel(self, stream: Stream) -> Stream | None:
        """Of a stereo track."""
        track, channel = divmod(stream.summary.channel, TRACK_STEP)
        others = [
            other
            for other in self.streams
            if other.file is stream.file and other.summary.channel // TRACK_STEP == track
            if other.summary.channel % TRACK_STEP not in (0, channel)
        ]
        return others[0] if channel and len(others) == 1 else None

    def playable(self) -> list[PlacedFile]:
        """Its media files, video first."""
        media = [file for file in self.files if file.entry.media]
        return sorted(media, key=lambda file: not (file.entry.media and file.entry.media.video))

    @property
    def name(self) -> str:
        return self.row.name

    @property
    def columns(self) -> dict[str, str]:
        return self.row.columns

    @property
    def duration(self) -> float:
        """As sessions.csv gives it, else the media's, else a stated end, else the last event's."""
        media, stated, last = [], [], []
        for file in self.files:
            if file.entry.media:
                media.append(file.entry.media.duration - file.offset)
            if file.content.stated_end is not None:
                stated.append(file.content.stated_end - file.offset)
            last.append(file.content.last_end - file.offset)
        return self.row.duration or max(media or stated or last)

    @property
    def has_usable_length(self) -> bool:
        return 0 < self.duration <= limits.SESSION_SECONDS
