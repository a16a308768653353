"""WebVTT and SRT: a tier a speaker, or `segments` if the file names none."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

from lmde_core.annotations.formats.speaker_prefixes import prefix_of, speakers_named
from lmde_core.annotations.formats.speech import (
    UNKNOWN,
    TimedText,
    add_speakers,
    add_speech,
    note_lines,
    numbered_lines,
)
from lmde_core.annotations.formats.subtitle_blocks import CLOCK, Subtitle, seconds, split_subtitles
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

# Only the formats' own tags, so that a transcriber's <laugh> stays.
_STYLING = re.compile(
    r"<rt>[^<]*+|</?(?:[bciu]|ruby|rt)(?:\.[^<>\s]*+)?>|</?(?:font|lang|span)\b[^<>]*+>|</v>"
    r"|\{\\[^{}]*+\}|[\u200e\u200f\u202a-\u202e]",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\\[Nh]")
_VOICE = re.compile(r"<v(?:\.[^<>\s]*+)?(?:\s([^<>]*+))?>")
_STAMP = re.compile(rf"<({CLOCK})>")
_ENTITY = re.compile(r"&#?\w{1,12};")
_WEBEX_SPEAKER = re.compile(r'\d+ "(.*)"(?: \(\d+\))?')
_ECHO_SECONDS = 0.05


@dataclass
class _Share:
    """What one speaker says in a subtitle. Its text still has its entities and inline times."""

    subtitle: Subtitle
    speaker: str
    text: str
    alone: bool = True

    def segment(self) -> TimedText:
        start, end = self.subtitle.start, self.subtitle.end
        return TimedText(start, end, _plain(self.text), self.speaker, estimated=not self.alone)


def read_subtitles(path: Path) -> Document:
    lines = numbered_lines(path)
    subtitles, stray = split_subtitles(lines)
    if not subtitles and (stray or not any(text.strip() for _, text in lines)):
        raise InputError("no cue: expected times such as 00:01:02.500 --> 00:01:04.000")
    document = Document()
    note_lines(document, stray, "Text outside any cue is not read")
    subtitles = _without_highlights(subtitles)
    subtitles = [replace(subtitle, lines=_unstyled(subtitle.lines)) for subtitle in subtitles]
    subtitles = _with_text(_without_rolling(_with_text(subtitles)))
    shares = _voices(subtitles) or _prefixed(subtitles, document)
    shares = [share for share in shares if _plain(share.text)]
    segments = [share.segment() for share in shares]
    timed = any(_STAMP.search(share.text) for share in shares)
    words = [word for share in shares for word in _words(share)] if timed else []
    if any(share.speaker for share in shares):
        add_speakers(document, segments)
        add_speakers(document, words, "words")
        nameless = [share.subtitle.number for share in shares if not share.speaker]
        note_lines(document, nameless, f"Cues without a speaker are in the tier “{UNKNOWN}”")
        together = list(dict.fromkeys(share.subtitle.number for share in shares if not share.alone))
        note_lines(document, together, "Speakers who share a cue are each given all of its time")
    else:
        add_speech(document, "segments", segments)
        if words:
            add_speech(document, "words", words)
    return document


def _with_text(subtitles: Sequence[Subtitle]) -> list[Subtitle]:
    return [subtitle for subtitle in subtitles if subtitle.lines]


def _unstyled(lines: Sequence[str]) -> list[str]:
    bare = (" ".join(_BREAK.sub(" ", _STYLING.sub("", line)).split()) for line in lines)
    return [line.replace("&gt;&gt;", ">>") for line in bare if line]


def _plain(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _STAMP.sub("", text))
    return " ".join(text.replace("\u200e", "").replace("\u200f", "").split())


def _without_highlights(subtitles: Sequence[Subtitle]) -> list[Subtitle]:
    """Whisper can repeat a subtitle for each of its words, underlined in turn. It counts once."""
    runs: list[list[Subtitle]] = []
    for subtitle in subtitles:
        if runs and _highlights_again(runs[-1][-1], subtitle):
            runs[-1].append(subtitle)
        else:
            runs.append([subtitle])
    return [run[0] if len(run) == 1 else replace(run[0], end=run[-1].end) for run in runs]


def _highlights_again(previous: Subtitle, subtitle: Subtitle) -> bool:
    underlined = any("<u>" in line for line in previous.lines + subtitle.lines)
    if previous.lines == subtitle.lines or not underlined:
        return False
    return previous.end == subtitle.start and _unstyled(previous.lines) == _unstyled(subtitle.lines)


def _without_rolling(subtitles: list[Subtitle]) -> list[Subtitle]:
    """YouTube shows each line again, in a flash of its own and then above the next line."""
    echoes = [
        subtitle
        for previous, subtitle in pairwise(subtitles)
        if subtitle.at_top and subtitle.lines[0] == _STAMP.sub("", previous.lines[-1])
    ]
    flashes = any(subtitle.end - subtitle.start <= _ECHO_SECONDS for subtitle in echoes)
    scrolled = sum(len(subtitle.lines) > 1 for subtitle in echoes)
    timed = any(_STAMP.search(subtitle.lines[-1]) for subtitle in subtitles)
    if not (timed or (flashes and scrolled) or scrolled > max(1, len(subtitles) / 3)):
        return subtitles  # people do repeat themselves
    echoing = {subtitle.number for subtitle in echoes}
    return [
        replace(subtitle, lines=subtitle.lines[1:]) if subtitle.number in echoing else subtitle
        for subtitle in subtitles
    ]


def _shares(subtitle: Subtitle, said: Sequence[tuple[str, str]]) -> list[_Share]:
    """A subtitle's texts, joined for each speaker."""
    texts: dict[str, list[str]] = {}
    for speaker, text in said:
        if text.strip():
            # whisper.cpp writes "speaker ?" where it cannot tell.
            texts.setdefault("" if speaker.endswith("?") else _plain(speaker), []).append(text)
    return [_Share(subtitle, name, " ".join(own), len(texts) == 1) for name, own in texts.items()]


def _voices(subtitles: Sequence[Subtitle]) -> list[_Share]:
    """Speakers as Teams (`<v Name>`) or Webex (in the subtitle's identifier) gives them, if any."""
    shares = []
    for subtitle in subtitles:
        webex = _WEBEX_SPEAKER.fullmatch(subtitle.identifier)
        pieces = [webex[1] if webex else "", *_VOICE.split(" ".join(subtitle.lines))]
        names = [name or "" for name in pieces[::2]]
        shares += _shares(subtitle, list(zip(names, pieces[1::2], strict=True)))
    return shares if any(share.speaker for share in shares) else []


def _prefixed(subtitles: Sequence[Subtitle], document: Document) -> list[_Share]:
    """Speakers as Zoom (`Name: text`) or WhisperX (`[SPEAKER_00]: text`) gives them."""
    texts = [[_VOICE.sub("", line) for line in subtitle.lines] for subtitle in subtitles]
    names = speakers_named(texts)
    shares = []
    for subtitle, lines in zip(subtitles, texts, strict=True):
        speaker, said = "", []
        for line in lines:
            prefix = prefix_of(line) if names else None
            if prefix and prefix.name in names:
                speaker, line = prefix.name, prefix.rest
            if line != "-":  # Google Meet's mark between speakers
                said.append((speaker, line))
        shares += _shares(subtitle, said)
    if _names_only_changes(shares):
        for previous, share in pairwise(shares):
            if not share.speaker and not share.text.startswith(">>"):
                share.speaker = previous.speaker
        document.notes.append("Cues without a name are taken to continue the speaker before.")
    return shares


def _names_only_changes(shares: Sequence[_Share]) -> bool:
    """Whether a missing name means the same speaker. In Zoom's files it means an unknown one."""
    nameless = sum(not share.speaker for share in shares)
    repeats = any(a.speaker and a.speaker == b.speaker for a, b in pairwise(shares))
    return max(2, len(shares) / 3) <= nameless < len(shares) and not repeats


def _words(share: _Share) -> list[TimedText]:
    """Inline times give only starts, so a word lasts until the next or the end of its subtitle."""
    pieces = _STAMP.split(share.text)
    edges = [share.subtitle.start]
    for stamp in pieces[1::2]:
        edges.append(min(max(seconds(stamp), edges[-1]), share.subtitle.end))
    spans = pairwise([*edges, share.subtitle.end])
    return [
        TimedText(start, end, text, share.speaker, estimated=True)
        for (start, end), text in zip(spans, map(_plain, pieces[::2]), strict=True)
        if text
    ]
