"""The JSON of Amazon Transcribe, AssemblyAI, Deepgram and Rev AI."""

from collections.abc import Iterable
from typing import Any

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from lmde_core.annotations.formats.speech import (
    TimedText,
    UnplacedText,
    attributed,
    placed,
    recognised,
    speaker_name,
)
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError


class _AmazonItem(BaseModel):
    type: str = ""
    text: str = Field(validation_alias=AliasPath("alternatives", 0, "content"))
    start_time: float | None = None
    end_time: float | None = None
    speaker_label: str = ""
    channel_label: str = ""


class _AmazonTurn(BaseModel):
    start_time: float
    end_time: float
    speaker_label: str = ""
    items: list["_AmazonTurn"] = []

    def speech(self) -> TimedText:
        return TimedText(self.start_time, self.end_time, "", self.speaker_label)


class _AmazonChannel(BaseModel):
    channel_label: str
    items: list[_AmazonItem]


class _Amazon(BaseModel):
    items: list[_AmazonItem] = Field([], validation_alias=AliasPath("results", "items"))
    turns: list[_AmazonTurn] = Field(
        [], validation_alias=AliasPath("results", "speaker_labels", "segments")
    )
    channels: list[_AmazonChannel] = Field(
        [], validation_alias=AliasPath("results", "channel_labels", "channels")
    )


class _Stretch(BaseModel):
    """A word or an utterance of AssemblyAI's or Deepgram's."""

    text: str = Field(
        validation_alias=AliasChoices("punctuated_word", "word", "text", "transcript")
    )
    start: float
    end: float
    speaker: str | int | None = None
    channel: str | int | None = None


class _Assembly(BaseModel):
    words: list[_Stretch]
    utterances: list[_Stretch] | None = None


class _DeepgramChannel(BaseModel):
    words: list[_Stretch] = Field(validation_alias=AliasPath("alternatives", 0, "words"))


class _Deepgram(BaseModel):
    channels: list[_DeepgramChannel] = Field(validation_alias=AliasPath("results", "channels"))
    utterances: list[_Stretch] | None = Field(
        None, validation_alias=AliasPath("results", "utterances")
    )


class _RevElement(BaseModel):
    type: str = "text"
    value: str
    ts: float | None = None
    end_ts: float | None = None


class _RevMonologue(BaseModel):
    speaker: str | int | None = None
    elements: list[_RevElement]


class _Rev(BaseModel):
    monologues: list[_RevMonologue]


def _punctuated(items: Iterable[tuple[UnplacedText, bool]]) -> list[TimedText]:
    """Each item comes with whether it is punctuation, which joins the word before."""
    groups: list[list[UnplacedText]] = []
    for item, is_punctuation in items:
        if not is_punctuation:
            groups.append([item])
        elif groups:
            groups[-1].append(item)
    words = [g[0]._replace(text="".join(item.text for item in g).strip()) for g in groups]
    if words and all(word.start is None for word in words):
        raise InputError("none of the words has a time")
    return placed(words, 0.0, 0.0)


def _amazon_words(items: list[_AmazonItem], channel: str = "") -> list[TimedText]:
    pieces = []
    for item in items:
        speaker = channel or item.channel_label or item.speaker_label
        text = UnplacedText(item.start_time, item.end_time, item.text, speaker)
        pieces.append((text, item.type == "punctuation"))
    return _punctuated(pieces)


def read_amazon(values: dict[str, Any]) -> Document:
    """Channels tell speakers apart more surely than voices do, so they go first."""
    content = _Amazon.model_validate(values)
    if len(content.channels) > 1:
        own = [_amazon_words(c.items, c.channel_label) for c in content.channels]
        return recognised(words=[word for words in own for word in words])
    items = content.items or [item for channel in content.channels for item in channel.items]
    if len({item.channel_label for item in items} - {""}) == 1:
        items = [item.model_copy(update={"channel_label": ""}) for item in items]
    # Older files give speakers only in a list of turns, which repeats each word's times.
    turns = [turn.speech() for turn in content.turns]
    turns += [i.speech() for t in content.turns for i in t.items]
    return recognised(words=attributed(_amazon_words(items), turns))


def _with_utterances(words: list[TimedText], utterances: list[TimedText]) -> Document:
    return recognised(segments=utterances, words=words) if utterances else recognised(words=words)


def read_assembly(values: dict[str, Any]) -> Document:
    def speech(item: _Stretch) -> TimedText:
        speaker = speaker_name(item.channel if item.speaker is None else item.speaker)
        return TimedText(item.start / 1000, item.end / 1000, item.text, speaker)

    content = _Assembly.model_validate(values)
    return _with_utterances([*map(speech, content.words)], [*map(speech, content.utterances or [])])


def read_deepgram(values: dict[str, Any]) -> Document:
    content = _Deepgram.model_validate(values)

    def speech(item: _Stretch, channel: str | int | None) -> TimedText:
        speaker = f"ch_{channel}" if len(content.channels) > 1 else speaker_name(item.speaker)
        return TimedText(item.start, item.end, item.text, speaker)

    words = [speech(w, n) for n, channel in enumerate(content.channels) for w in channel.words]
    return _with_utterances(words, [speech(u, u.channel) for u in content.utterances or []])


def read_rev(values: dict[str, Any]) -> Document:
    pieces = []
    for turn in _Rev.model_validate(values).monologues:
        speaker = speaker_name(turn.speaker)
        for element in turn.elements:
            text = UnplacedText(element.ts, element.end_ts, element.value, speaker)
            pieces.append((text, element.type == "punct"))
    return recognised(words=_punctuated(pieces))
