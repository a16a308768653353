"""A transcript's words in time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from lmde_core.annotations.tiers import Annotation
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.markup import in_context
from lmde_core.features.words.tags import Pause
from lmde_core.features.words.tokens import WordToken, tokeniser

_WORDS_REMEMBERED = 50_000
_WORDLESS_LETTERS = 4


class Word(NamedTuple):
    start: float
    end: float
    token: WordToken


@lru_cache(maxsize=4)
def _tokenised(settings: CueSettings, spoken: frozenset[str]) -> dict[str, WordToken | None]:
    """Each label's one word, or None if it has none. Sessions share most of their words."""
    return {}


def split_words(
    annotations: Sequence[Annotation], settings: CueSettings, spoken: frozenset[str] = frozenset()
) -> list[Word]:
    """All that is said, with an empty word for speech that nobody made out."""
    known, read = _tokenised(settings, spoken), tokeniser(settings, spoken).parts
    words: list[tuple[float, float, WordToken]] = []
    for start, end, label in in_context(annotations):
        if token := known.get(label):
            words.append((start, end, token))
        elif label not in known:
            parts = read(label)
            if len(parts) > 1:
                words += share_time(parts, start, end)
                continue
            token = parts[0] if parts and isinstance(parts[0], WordToken) else None
            if token:
                words.append((start, end, token))
            if len(known) < _WORDS_REMEMBERED:
                known[label] = token
    return list(map(tuple.__new__, repeat(Word), sorted(words, key=itemgetter(0))))


def tokenise(
    label: str, settings: CueSettings, spoken: frozenset[str] = frozenset()
) -> list[WordToken]:
    return [
        part for part in tokeniser(settings, spoken).parts(label) if isinstance(part, WordToken)
    ]


def share_time(parts: Sequence[WordToken | Pause], start: float, end: float) -> Iterator[Word]:
    """Words share what the pauses leave in proportion to their length."""
    said = [index for index, part in enumerate(parts) if isinstance(part, WordToken)]
    stated = sum(part.seconds for part in parts if isinstance(part, Pause) and part.stated)
    if stated >= end - start:
        # They cannot all lie inside: those at the edges do not, and the rest are no measurements.
        inner = parts[said[0] : said[-1] + 1]
        parts = [Pause(part.seconds) if isinstance(part, Pause) else part for part in inner]
    pauses = [part for part in parts if isinstance(part, Pause)]
    left = end - start - sum(pause.seconds for pause in pauses if pause.stated)
    guessed = sum(pause.seconds for pause in pauses if not pause.stated)
    shrunk = min(1.0, left / 2 / guessed) if guessed else 1.0
    length = sum(_length(part) for part in parts if isinstance(part, WordToken))
    per_letter = (left - guessed * shrunk) / length
    for number, part in enumerate(parts, 1):
        if isinstance(part, Pause):
            start = min(start + part.seconds * (1.0 if part.stated else shrunk), end)
        else:
            stop = end if number == len(parts) else min(start + per_letter * _length(part), end)
            yield Word(start, stop, part)
            start = stop


def _length(token: WordToken) -> int:
    return len(token.word) or _WORDLESS_LETTERS
