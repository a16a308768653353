"""Words, and the pauses and utterances that their times imply."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from lmde_core.annotations.tiers import Annotation, fold

UTTERANCE_SECONDS = 0.7
# What forced aligners write where nobody speaks.
_SILENCE = re.compile(r"sp|sil|[<\[{(_]+(sp|sil|silence|p:?|pause|eps)[>\]})_]+")
_EDGE_PUNCTUATION = re.compile(r"^[\W_]+|[\W_]+$")
_TIME_SLACK = 1e-9  # 0.3 - 0.2 is a little under 0.1


@lru_cache(maxsize=65536)
def _tokens(label: str) -> tuple[str, ...]:
    spoken = [token for token in fold(label).split() if not _SILENCE.fullmatch(token)]
    bare = (_EDGE_PUNCTUATION.sub("", token.replace("’", "'")) for token in spoken)
    return tuple(token for token in bare if token)


def split_words(annotations: Iterable[Annotation]) -> list[Annotation]:
    """Lower-case words without punctuation. Words of one annotation share its time by length."""
    words = []
    for start, end, label in annotations:
        tokens = _tokens(label)
        per_letter = (end - start) / max(sum(map(len, tokens)), 1)
        for token in tokens[:-1]:
            words.append(Annotation(start, start + per_letter * len(token), token))
            start = words[-1].end
        if tokens:
            words.append(Annotation(start, end, tokens[-1]))
    return sorted(words)


def speech_events(
    words: Sequence[Annotation], duration: float, shortest_pause: float
) -> list[Annotation]:
    """Speech lies between pauses; it is an utterance once it has lasted `UTTERANCE_SECONDS`."""
    stretches: list[list[float]] = []
    for start, end, _ in words:
        if stretches and start - stretches[-1][1] < shortest_pause - _TIME_SLACK:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([start, end])
    events, silent_since = [], 0.0
    for start, end in [*stretches, [duration, duration]]:
        if start - silent_since >= shortest_pause - _TIME_SLACK:
            events.append(Annotation(silent_since, start, "pause"))
        if end > start:
            events.append(Annotation(start, end, "speech"))
        if end - start >= UTTERANCE_SECONDS - _TIME_SLACK:
            events.append(Annotation(min(start + UTTERANCE_SECONDS, end), end, "utterance"))
        silent_since = end
    return events
