"""Tells the layouts of JSON apart, and reads and writes the one that `lmde inspect` prints."""

import json
import math
import re
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from lmde_core.annotations.formats import speech_services, whisper
from lmde_core.annotations.formats.whisper import is_list_with
from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Annotation, Document
from lmde_core.errors import InputError, NotAnnotations, explain

_TEXT_KEY = re.compile(r"word|text|content|token|transcript|utterance|display|label", re.IGNORECASE)
_TIME_KEY = re.compile(r"t?(start|begin|onset|offset)|(ts|from|t0|times?|timestamps?)$", re.I)
_EXPECTED = (
    "“segments” or “words” with a text, “start” and “end” in seconds, or the output of "
    "whisper.cpp, Amazon Transcribe, AssemblyAI, Deepgram or Rev AI"
)


class _Tiers(BaseModel):
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    by_speaker: dict[str, list[tuple[float, float, str]]] = {}
    series: dict[str, list[tuple[float, float | None]]] = {}


def read_json(path: Path) -> Document:
    values = _parse(_text(path.read_bytes()))
    try:
        document = _transcript(values)
        if isinstance(values, dict) and not values.keys().isdisjoint(_Tiers.model_fields):
            document = document or Document()
            _add_tiers(document, _Tiers.model_validate(values))
        if document:
            _check_characters(document)
            return document
    except ValidationError as error:
        raise InputError(explain(error)) from None
    except UnicodeEncodeError:
        raise InputError("a text holds half of a character") from None
    if _holds_timed_text(values):
        raise InputError(f"timed text in an unknown layout; expected {_EXPECTED}")
    raise NotAnnotations(f"JSON without timed text; expected {_EXPECTED}")


def _parse(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}: not valid JSON ({error.msg})") from None
    except ValueError:
        raise InputError("a number is thousands of digits long") from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply") from None


def _check_characters(document: Document) -> None:
    """JSON can spell half of a surrogate pair, which could be neither stored nor shown."""
    for name, tier in document.tiers.items():
        "".join([name, *(annotation.label for annotation in tier.annotations)]).encode()


def _text(data: bytes) -> str:
    # whisper.cpp writes UTF-8, but may cut a character in two between tokens.
    if b'"offsets"' in data and b'"tokens"' in data:
        return data.decode("utf-8-sig", "surrogateescape")
    return decode(data)


def _transcript(values: Any) -> Document | None:
    if is_list_with(values, "text", "start", "end"):
        return whisper.read_list(values)
    if is_list_with(values, "word", "start", "end"):
        return whisper.read_words({"words": values})
    if not isinstance(values, dict):
        return None
    results = values["results"] if isinstance(values.get("results"), dict) else {}
    if values.get("segments") is not None:
        return whisper.read_segments(values)
    if values.get("chunks") is not None or is_list_with(values.get("speakers"), "timestamp"):
        return whisper.read_chunks(values)
    if is_list_with(values.get("transcription"), "offsets"):
        return whisper.read_whisper_cpp(values)
    if is_list_with(results.get("items"), "alternatives") or results.get("channel_labels"):
        return speech_services.read_amazon(values)
    if is_list_with(results.get("channels"), "alternatives"):
        return speech_services.read_deepgram(values)
    if is_list_with(values.get("monologues"), "elements"):
        return speech_services.read_rev(values)
    if whisper.has_words(values):
        if values.keys() & {"audio_url", "acoustic_model", "audio_duration"}:
            return speech_services.read_assembly(values)
        return whisper.read_words(values)
    return None


def _holds_timed_text(values: Any) -> bool:
    waiting = [values]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, dict):
            if any(map(_TEXT_KEY.search, value)) and any(map(_TIME_KEY.match, value)):
                return True
            waiting += value.values()
    return False


def _add_tiers(document: Document, content: _Tiers) -> None:
    for name, rows in (content.tiers | content.by_speaker).items():
        document.add(name, [Annotation(*row) for row in rows])
    for name, samples in content.series.items():
        document.add_series(name, *np.array(samples, float).reshape(-1, 2).T)


def as_json(document: Document) -> dict[str, Any]:
    """The form that `read_json` reads back. Several sessions' names go before their tiers'."""
    parts = document.parts or {"": document}
    every_tier, series = {}, {}
    for session, part in parts.items():
        prefix = f"{session} " if len(parts) > 1 else ""
        for name, tier in part.tiers.items():
            every_tier[prefix + name] = tier
        for name, track in part.series.items():
            samples = zip(track.times.tolist(), track.values.tolist(), strict=True)
            series[prefix + name] = [
                [t, None if math.isnan(value) else value] for t, value in samples
            ]
    tiers = {name: tier.annotations for name, tier in every_tier.items() if not tier.share}
    shares = {name: tier.annotations for name, tier in every_tier.items() if tier.share}
    optional = {"by_speaker": shares, "series": series}
    return {"tiers": tiers} | {key: value for key, value in optional.items() if value}
