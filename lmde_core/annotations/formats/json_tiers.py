"""JSON from Whisper and its relatives, and the JSON that `lmde inspect` prints."""

import json
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Annotation, Document
from lmde_core.errors import InputError, NotAnnotations, explain


class _Word(BaseModel):
    text: str = Field(validation_alias=AliasChoices("word", "text"))
    start: float | None = None
    end: float | None = None
    speaker: str | None = None


class _Segment(BaseModel):
    text: str = ""
    start: float
    end: float
    speaker: str | None = None
    words: list[_Word] | None = None


class _Chunk(BaseModel):
    text: str
    timestamp: tuple[float, float | None]


class _Content(BaseModel):
    segments: list[_Segment] | None = None
    chunks: list[_Chunk] | None = None
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    by_speaker: dict[str, list[tuple[float, float, str]]] = {}
    series: dict[str, list[tuple[float, float | None]]] = {}


def read_json(path: Path) -> Document:
    try:
        values = json.loads(decode(path.read_bytes()))
        if not isinstance(values, dict) or values.keys().isdisjoint(_Content.model_fields):
            raise NotAnnotations("JSON without segments, chunks or tiers")
        content = _Content.model_validate(values)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None
    except ValidationError as error:
        raise InputError(explain(error)) from None
    document = Document()
    if content.segments is not None:
        _add_segments(document, content.segments)
    elif content.chunks is not None:
        # The last chunk has no end if the audio stops in mid-word.
        spans = [(*chunk.timestamp, chunk.text.strip()) for chunk in content.chunks]
        chunks = [
            Annotation(start, start if end is None else end, text) for start, end, text in spans
        ]
        document.add("segments", chunks, estimated=any(end is None for _, end, _ in spans))
    for name, rows in (content.tiers | content.by_speaker).items():
        document.add(name, [Annotation(*row) for row in rows])
    for name, samples in content.series.items():
        document.add_series(name, *np.array(samples, float).reshape(-1, 2).T)
    return document


def _add_segments(document: Document, segments: list[_Segment]) -> None:
    """Several speakers also get tiers of their own, which do not mix speaker and listener."""
    tiers: dict[str, dict[str, list[Annotation]]] = defaultdict(
        lambda: {"segments": [], "words": []}
    )
    estimated = False
    for segment in segments:
        speaker = segment.speaker or ""
        tiers[speaker]["segments"].append(
            Annotation(segment.start, segment.end, segment.text.strip())
        )
        words = segment.words or []
        estimated |= any(word.start is None or word.end is None for word in words)
        for word, annotation in zip(words, _timed(words, segment), strict=True):
            tiers[word.speaker or speaker]["words"].append(annotation)
    for kind in ("segments", "words"):
        guessed = estimated and kind == "words"
        document.add(kind, [item for own in tiers.values() for item in own[kind]], "", guessed)
        if len(tiers.keys() - {""}) > 1:
            for speaker, own in tiers.items():
                name = f"{speaker or 'unknown'} {kind}"
                document.add(name, own[kind], speaker, guessed, share=True)


def _timed(words: list[_Word], segment: _Segment) -> list[Annotation]:
    """Words without times share the gap between their neighbours."""
    result: list[Annotation] = []
    for untimed, run in groupby(words, lambda word: word.start is None or word.end is None):
        group = list(run)
        if not untimed:
            result += [Annotation(w.start or 0.0, w.end or 0.0, w.text.strip()) for w in group]
            continue
        following = words[len(result) + len(group) :][:1]
        start = result[-1].end if result else segment.start
        end = max(start, (following[0].start or 0.0) if following else segment.end)
        edges = np.linspace(start, end, len(group) + 1).tolist()
        result += [Annotation(edges[n], edges[n + 1], w.text.strip()) for n, w in enumerate(group)]
    return result


def as_json(document: Document) -> dict[str, Any]:
    """The form that `read_json` reads back. Several sessions' names go before their tiers'."""
    parts = document.parts or {"": document}
    prefixed = [(f"{name} " if len(parts) > 1 else "", part) for name, part in parts.items()]
    every = {p + name: tier for p, part in prefixed for name, tier in part.tiers.items()}
    tiers = {name: tier.annotations for name, tier in every.items() if not tier.share}
    shares = {name: tier.annotations for name, tier in every.items() if tier.share}
    series = {
        prefix + name: [
            [time, None if value != value else value]
            for time, value in zip(track.times.tolist(), track.values.tolist(), strict=True)
        ]
        for prefix, part in prefixed
        for name, track in part.series.items()
    }
    optional = {"by_speaker": shares, "series": series}
    return {"tiers": tiers} | {key: value for key, value in optional.items() if value}
