"""Cues that join two facts, which a sum of separate weights could not express."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.spans import Span
from lmde_core.features.words.transcript import Word


def _named(pattern: str, edges: tuple[float, ...]) -> list[str]:
    middle = (f"{low:g}–{high:g} s" for low, high in pairwise(edges))
    return [pattern % size for size in (f"under {edges[0]:g} s", *middle, f"over {edges[-1]:g} s")]


_SPEECH_EDGES, _PAUSE_EDGES = (0.4, 0.8, 1.5, 3.0), (0.25, 0.5, 1.0, 2.0)
_PAUSES = _named("pause after %s of speech", _SPEECH_EDGES)
_SPEECHES = _named("speech after a pause of %s", _PAUSE_EDGES)


def pause_after(speech_seconds: float) -> str:
    return _PAUSES[bisect_right(_SPEECH_EDGES, round(speech_seconds, 6))]


def speech_after(pause_seconds: float) -> str:
    return _SPEECHES[bisect_right(_PAUSE_EDGES, round(pause_seconds, 6))]


def last_word(word: str) -> str:
    return f"before a pause: {word}"


def phrase_events(speech: Sequence[Span], duration: float) -> list[Annotation]:
    events = []
    for number, (start, end) in enumerate(speech):
        before = speech[number - 1][1] if number else 0.0
        following = speech[number + 1][0] if number + 1 < len(speech) else duration
        events.append(Annotation(start, end, speech_after(start - before)))
        if following > end:
            events.append(Annotation(end, following, pause_after(end - start)))
    return events


def last_word_events(words: Sequence[Word], speech: Sequence[Span]) -> list[Annotation]:
    ends = {end for _, end in speech}
    return [Annotation(a, b, last_word(t.word)) for a, b, t in words if b in ends and t.word]
