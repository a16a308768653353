"""The JSON of Whisper and its relatives."""

import re
from statistics import median
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, Field, PlainValidator

from lmde_core.annotations.formats.speech import (
    TimedText,
    UnplacedText,
    attributed,
    joined_tokens,
    placed,
    recognised,
    speaker_name,
)
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

_CONTROL_TOKEN = re.compile(r"\s*(\[_\w+\]|<\|[^|]*\|>)")
_TOKEN_SLACK_SECONDS = 1.0
_LONGEST_TYPICAL_SECONDS = 50
_Numbered = Annotated[str, PlainValidator(speaker_name)]


class _Spoken(BaseModel):
    speaker: str | _Numbered = Field(
        "", validation_alias=AliasChoices("speaker", "speaker_id"), union_mode="left_to_right"
    )


class _Word(_Spoken):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: float | None = None
    end: float | None = None
    t_dtw: float | None = None  # only whisper.cpp's server writes it, and its words are tokens


class _Segment(_Spoken):
    text: str = ""
    start: float
    end: float
    words: list[_Word] | None = None


class _Segments(BaseModel):
    segments: list[_Segment]


class _Words(BaseModel):
    words: list[_Word]


class _Chunk(_Spoken):
    text: str
    timestamp: tuple[float, float | None]

    def speech(self) -> TimedText:
        start, end = self.timestamp  # the last has no end if the audio stops in mid-word
        return TimedText(
            start, start if end is None else end, self.text.strip(), self.speaker, end is None
        )


class _Chunks(BaseModel):
    chunks: list[_Chunk] = []
    speakers: list[_Chunk] = []


class _Offsets(BaseModel):
    start: float = Field(alias="from")
    end: float = Field(alias="to")


class _Token(BaseModel):
    text: str
    offsets: _Offsets | None = None


class _CppSegment(_Spoken):
    text: str
    offsets: _Offsets
    tokens: list[_Token] = []


class _Cpp(BaseModel):
    transcription: list[_CppSegment]


def is_list_with(values: object, *keys: str) -> bool:
    """Whether this is a list of objects, some of which have these keys."""
    if not isinstance(values, list):
        return False
    return any(isinstance(value, dict) and value.keys() >= set(keys) for value in values)


def read_segments(values: dict[str, Any]) -> Document:
    """Whisper, WhisperX, whisper-timestamped, and the API, which lists its words apart."""
    written = _Segments.model_validate(values).segments
    segments = [TimedText(s.start, s.end, s.text.strip(), s.speaker) for s in written]
    words: list[TimedText] = []
    if any(segment.words for segment in written):
        for segment, whole in zip(written, segments, strict=True):
            if segment.words:
                words += _timed(segment.words, whole)
            elif whole.text:  # its alignment failed
                words.append(whole._replace(estimated=True))
    elif has_words(values):
        words = attributed(_listed_words(values), segments)
    # Stored datasets name `words` even where it is empty.
    document = recognised(segments=segments, words=words)
    if segments and not words:
        document.notes.append("The file has no word times: use “segments”, as “words” is empty.")
    return document


def has_words(values: dict[str, Any]) -> bool:
    return any(is_list_with(values.get("words"), text, "start", "end") for text in ("word", "text"))


def read_words(values: dict[str, Any]) -> Document:
    """The API's words without segments, and ElevenLabs'."""
    return recognised(words=_in_seconds(_listed_words(values)))


def read_list(values: list[Any]) -> Document:
    """Segments that a script has saved with nothing around them."""
    written = _Segments.model_validate({"segments": values}).segments
    _in_seconds([TimedText(segment.start, segment.end, segment.text) for segment in written])
    return read_segments({"segments": values})


def _in_seconds(speech: list[TimedText]) -> list[TimedText]:
    whole = all(item.start.is_integer() and item.end.is_integer() for item in speech)
    if speech and whole and median(i.end - i.start for i in speech) > _LONGEST_TYPICAL_SECONDS:
        raise InputError("“start” and “end” seem to be milliseconds; this layout needs seconds")
    return speech


def _listed_words(values: dict[str, Any]) -> list[TimedText]:
    words = [word for word in _Words.model_validate(values).words if word.text.strip()]
    return _timed(words, TimedText(0.0, 0.0, ""))


def _timed(words: list[_Word], segment: TimedText) -> list[TimedText]:
    speaker = segment.speaker
    if words and words[0].t_dtw is not None:
        tokens = (UnplacedText(w.start, w.end, w.text, w.speaker or speaker) for w in words)
        return placed(joined_tokens(tokens), segment.start, segment.end)
    unplaced = ((w.start, w.end, w.text.strip(), w.speaker or speaker) for w in words)
    return placed(unplaced, segment.start, segment.end)


def read_chunks(values: dict[str, Any]) -> Document:
    """Hugging Face's pipeline, and insanely-fast-whisper, which repeats chunks with speakers."""
    diarised = is_list_with(values.get("speakers"), "timestamp")
    content = _Chunks.model_validate(
        {"chunks": values.get("chunks") or [], "speakers": values["speakers"] if diarised else []}
    )
    turns = [chunk.speech() for chunk in content.speakers]
    chunks = [chunk.speech() for chunk in content.chunks]
    return recognised(segments=attributed(chunks, turns) or turns)


def read_whisper_cpp(values: dict[str, Any]) -> Document:
    segments, words, adrift = [], [], 0
    written = [s for s in _Cpp.model_validate(values).transcription if s.text.strip()]
    for segment in written:
        start, end = segment.offsets.start / 1000, segment.offsets.end / 1000
        whole = TimedText(start, end, _mended(segment.text).strip(), speaker_name(segment.speaker))
        segments.append(whole)
        own = _token_words(segment.tokens, whole)
        # With voice detection, tokens can be timed in audio from which the silences are cut.
        earliest, latest = start - _TOKEN_SLACK_SECONDS, end + _TOKEN_SLACK_SECONDS
        if not all(earliest <= word.start <= latest for word in own):
            own = []
            adrift += 1
        words += own or [whole._replace(estimated=True)]
    if any(token.offsets for segment in written for token in segment.tokens):
        document = recognised(segments=segments, words=words)
    elif _are_tokens(written):
        tokens = [
            UnplacedText(segment.start, segment.end, token.text, segment.speaker)
            for segment, token in zip(segments, written, strict=True)
        ]
        document = recognised(segments=segments, words=_mended_words(tokens, 0.0, 0.0))
    else:
        document = recognised(segments=segments)
    if adrift:
        document.notes.append(
            f"In {adrift:,} of the segments, the tokens’ times lie outside it and are not used."
        )
    if any(segment.get("speaker_turn_next") for segment in values["transcription"]):
        document.notes.append("The file marks changes of speaker, but not who speaks.")
    return document


def _are_tokens(segments: list[_CppSegment]) -> bool:
    """Whether it was run with `-ml 1`, which makes a segment of each token."""
    return len(segments) > 1 and all(len(segment.text.split()) == 1 for segment in segments)


def _token_words(tokens: list[_Token], segment: TimedText) -> list[TimedText]:
    unplaced = []
    for token in tokens:
        if _CONTROL_TOKEN.fullmatch(token.text):
            continue
        times = token.offsets
        if times and times.start >= 0:
            unplaced.append(
                UnplacedText(times.start / 1000, times.end / 1000, token.text, segment.speaker)
            )
        else:
            unplaced.append(UnplacedText(None, None, token.text, segment.speaker))
    return _mended_words(unplaced, segment.start, segment.end)


def _mended_words(tokens: list[UnplacedText], start: float, end: float) -> list[TimedText]:
    return [
        word._replace(text=_mended(word.text), end=max(word.start, word.end))
        for word in placed(joined_tokens(tokens), start, end)
    ]


def _mended(text: str) -> str:
    """Put together the characters whose bytes were in different tokens."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
