"""Decodes a recording's tracks through damage and joins, and gives every frame its time."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from lmde_core import limits
from lmde_core.errors import InputError
from lmde_core.interruption import checkpoint
from lmde_core.media.containers import after_tags, find, wav_outruns_header

# FFmpeg also reads playlists, which could point it at other files or hosts.
_DEMUXERS = (
    "wav,w64,aiff,au,caf,nistsphere,flac,mp3,aac,ac3,eac3,amr,ogg,"
    "mov,matroska,avi,asf,flv,mpeg,mpegts"
)
_BARE = {"mp3", "aac"}  # frames in a row, with no timestamps
_RESTARTING = {"mpeg", "mpegts", "ogg"}  # may be joined end to end, each part with its own clock
_INDEXED = {"mov", "flac"}
_PLAIN = {"wav", "w64", "aiff", "au", "caf", "nistsphere"}
# Tags are often not UTF-8. PyAV 19 forgives that unasked, and has dropped the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "replace"}
if int(av.__version__.partition(".")[0]) >= 19:
    _ANY_TAGS = {}

_JITTER_SECONDS = 0.05  # timestamps this near to the count of samples do not overrule it
_RESTART_SECONDS = (-0.1, 10.0)  # a jump outside these is a new clock, as in the ffmpeg command
_WARM_UP_SECONDS = 1.0  # a decoder needs earlier frames to get one right
_HEADER_BYTES = 7  # of an AAC frame
_MOST_FAILED_READS = 100  # in a row, after which the rest of the file is given up


class TimedFrame(NamedTuple):
    time: float
    run: int  # shared by frames of one format that follow each other without a gap
    frame: av.AudioFrame


class StreamClock:
    """Places one stream's frames end to end, unless their timestamps clearly say otherwise."""

    def __init__(self, origin: float, restarts: bool) -> None:
        self.now = 0.0
        self._origin = origin
        self._restarts = restarts
        self._started = False

    def place(self, stamp: float | None, seconds: float) -> float:
        if stamp is not None:
            jump = stamp - self._origin - self.now
            least, most = _RESTART_SECONDS
            if self._started and self._restarts and not least < jump < most:
                self._origin += jump
            elif not self._started or abs(jump) > _JITTER_SECONDS:
                self.now += jump
        self._started = True
        start = self.now
        self.now += seconds
        if self.now > limits.SESSION_SECONDS + _WARM_UP_SECONDS:
            raise InputError(f"longer than {limits.SESSION_SECONDS // 3600} hours")
        return start


class AudioTrack:
    """Decodes one audio stream. A damaged packet leaves a gap of its own length."""

    def __init__(self, stream: av.AudioStream, clock: StreamClock) -> None:
        self.stream = stream
        self.stated_channels = stream.codec_context.layout.nb_channels
        self.start = self.end = 0.0
        self.seconds_by_channels: dict[int, float] = defaultdict(float)
        self._clock = clock
        self._run = 0
        self._format = ("", "", 0)
        self._frame_seconds = 0.0
        self._good_bytes = self._bad_bytes = 0

    def decode(self, packet: "av.Packet[Any]") -> list[TimedFrame]:
        try:
            frames = self.stream.decode(packet)
        except av.FFmpegError:
            seconds = _in_seconds(packet.duration, packet) or self._frame_seconds
            self._clock.place(_in_seconds(packet.pts, packet), seconds)
            self._bad_bytes += packet.size
            return []
        self._good_bytes += packet.size
        return [self._timed(frame, frame.time) for frame in frames if frame.samples]

    @property
    def heard(self) -> float:
        return sum(self.seconds_by_channels.values())

    def check(self) -> None:
        if self._bad_bytes > self._good_bytes:
            raise InputError("most of its sound is damaged and cannot be decoded")

    def _timed(self, frame: av.AudioFrame, stamp: float | None) -> TimedFrame:
        self._frame_seconds = frame.samples / frame.sample_rate
        start = self._clock.place(stamp, self._frame_seconds)
        if not self._run:
            self.start = start
        layout = frame.layout
        form = (frame.format.name, layout.name, frame.sample_rate)
        if start != self.end or form != self._format:
            self._run += 1
            self._format = form
        self.end = self._clock.now
        self.seconds_by_channels[layout.nb_channels] += self._frame_seconds
        return TimedFrame(start, self._run, frame)


class BareAudioTrack(AudioTrack):
    """An MP3 or AAC file. FFmpeg makes its timestamps up, and miscounts at tags and damage."""

    def __init__(self, stream: av.AudioStream, clock: StreamClock, file: BinaryIO) -> None:
        super().__init__(stream, clock)
        self._file = file
        self._packet_end = 0
        self._sound_end = 0  # the byte after the last good frame, and after any tags behind that

    def decode(self, packet: "av.Packet[Any]") -> list[TimedFrame]:
        if not packet.size:  # the last, which only empties a decoder that holds frames back
            return []
        content = bytes(packet)
        # In AAC files, the stated position leaves out whatever FFmpeg has skipped.
        earliest = max(self._packet_end, packet.pos or 0)
        position = find(self._file, content[:_HEADER_BYTES], earliest)
        if not self._packet_end:
            self._sound_end = position
        self._packet_end = position + len(content)
        if position < self._sound_end:  # FFmpeg hands over a tag together with the next frame
            content, position = content[self._sound_end - position :], self._sound_end
            packet = av.Packet(content)
        if not content.startswith(b"\xff"):
            return []
        try:
            frames = self.stream.decode(packet)
        except av.FFmpegError:
            return []
        self._leave_gap(position - self._sound_end, packet)
        self._sound_end = after_tags(self._file, self._packet_end)
        self._good_bytes += packet.size
        return [self._timed(frame, None) for frame in frames if frame.samples]

    def check(self) -> None:
        self._bad_bytes += max(self._file.seek(0, os.SEEK_END) - self._sound_end, 0)
        super().check()

    def _leave_gap(self, damaged_bytes: int, following: "av.Packet[Any]") -> None:
        if not damaged_bytes:
            return
        frame_seconds = self._frame_seconds or _in_seconds(following.duration, following) or 0.0
        frame_bytes = float(following.size)
        if self.heard:
            frame_bytes = self._good_bytes * frame_seconds / self.heard
        self._clock.place(None, round(damaged_bytes / frame_bytes) * frame_seconds)
        self._bad_bytes += damaged_bytes


class MediaFile:
    def __init__(self, container: InputContainer, file: BinaryIO) -> None:
        self._container = container
        self._format = container.format.name.partition(",")[0]
        self._origin = (container.start_time or 0) / av.time_base
        is_bare = self._format in _BARE  # its length may be a guess from the bit rate
        self.stated_length = 0.0 if is_bare else (container.duration or 0) / av.time_base
        self.tracks: list[AudioTrack] = []
        for stream in container.streams.audio:
            if not stream.codec_context:
                continue
            if is_bare:
                self.tracks.append(BareAudioTrack(stream, self._clock(), file))
            else:
                self.tracks.append(AudioTrack(stream, self._clock()))
        self._undecodable = len(container.streams.audio) - len(self.tracks)
        if self._undecodable and not self.tracks:
            raise InputError("its sound is in a codec that cannot be decoded; convert it to WAV")
        self.pictures = {
            stream: self._clock()
            for stream in container.streams.video
            if not stream.disposition & Disposition.attached_pic  # a cover
        }

    def scan(self) -> None:
        """Reads to the end, after which the length and the warnings are known."""
        tracks = {track.stream.index: track for track in self.tracks}
        pictures = {stream.index: clock for stream, clock in self.pictures.items()}
        for packet in self._packets([*(track.stream for track in self.tracks), *self.pictures]):
            index = packet.stream.index
            if index in tracks:
                tracks[index].decode(packet)
            elif packet.size and not packet.is_discard:
                seconds = _in_seconds(packet.duration, packet) or 0.0
                pictures[index].place(_in_seconds(packet.dts, packet), seconds)
        for track in self.tracks:
            track.check()

    def length(self) -> float:
        ends = [track.end for track in self.tracks]
        return max([0.0, *ends, *(clock.now for clock in self.pictures.values())])

    def warnings(self) -> list[str]:
        found = []
        lost = max((track.end - track.start - track.heard for track in self.tracks), default=0.0)
        if lost >= 0.01:
            found.append(f"{lost:.2f} s of its sound is damaged or missing, and counts as silence")
        if self._undecodable:
            found.append(f"{self._undecodable} of its audio tracks cannot be decoded")
        return found

    def frames(self, number: int, since: float) -> Iterator[TimedFrame]:
        """A track's frames, from a little before `since` seconds."""
        if number >= len(self.tracks):
            raise InputError(f"it has no audio track {number + 1}")
        track, start = self.tracks[number], since - _WARM_UP_SECONDS
        seeks = start > _WARM_UP_SECONDS and self._seeks_exactly(track.stream)
        if seeks:
            with suppress(av.FFmpegError):  # past the end; reading on from here comes to the same
                self._container.seek(round((self._origin + start) * av.time_base))
        for packet in self._packets([track.stream]):
            for timed in track.decode(packet):
                if track.end > start:
                    yield timed
        if not seeks:  # a part may be worse than the whole, which was accepted
            track.check()

    def _seeks_exactly(self, stream: av.AudioStream) -> bool:
        """Elsewhere timestamps are rounded, sparse or guessed, so samples are counted instead."""
        is_pcm = stream.codec_context.name.startswith("pcm_")
        return self._format in _INDEXED or (self._format in _PLAIN and is_pcm)

    def _clock(self) -> StreamClock:
        return StreamClock(self._origin, self._format in _RESTARTING)

    def _packets(self, streams: Sequence[Stream]) -> Iterator["av.Packet[Any]"]:
        failures = 0
        while streams and failures < _MOST_FAILED_READS:
            try:
                for packet in self._container.demux(streams):
                    checkpoint()
                    failures = 0
                    yield packet
                return
            except av.FFmpegError:
                failures += 1


def _in_seconds(ticks: int | None, packet: "av.Packet[Any]") -> float | None:
    return None if ticks is None or not packet.time_base else ticks * float(packet.time_base)


@contextmanager
def opened(path: Path) -> Iterator[MediaFile]:
    options = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "file"}
    try:
        with path.open("rb") as file:
            if wav_outruns_header(file):
                options["ignore_length"] = "1"
            url = f"file:{path.resolve()}"
            with av.open(url, "r", container_options=options, **_ANY_TAGS) as container:
                yield MediaFile(container, file)
    except (av.FFmpegError, OSError) as error:
        raise InputError(f"not playable audio or video ({error.strerror})") from None
