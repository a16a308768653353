"""Words, the marks that transcribers put on them, and the pauses that their times imply."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import repeat
from operator import itemgetter
from typing import NamedTuple

from lmde_core.annotations.tiers import Annotation, fold
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import TIME_SLACK, Span, complement, labelled, lasting

UTTERANCE_SECONDS = 0.7
_WORDS_REMEMBERED = 50_000
# What forced aligners write where nobody speaks, and CTM around alternatives.
_SILENCE = re.compile(
    r"sp|sil|[<\[{(_]+(sp|sil|silence|p:?|pause|eps|alt(_begin|_end)?)[>\]})_]+", re.IGNORECASE
)
_EDGE_PUNCTUATION = re.compile(r"^[\W_]+|(?<![\W_])[\W_]+$")


class Token(NamedTuple):
    word: str  # folded, without marks
    written: str  # for the parser: with its case and final punctuation
    lexical: tuple[str, ...]  # the cues that its marks give
    prosodic: tuple[str, ...]


class Word(NamedTuple):
    start: float
    end: float
    token: Token


@lru_cache(maxsize=2)
def _tokenised(settings: CueSettings) -> dict[str, list[Token]]:
    """Sessions share most of their words."""
    return {}


def split_words(annotations: Iterable[Annotation], settings: CueSettings) -> list[Word]:
    """The words of one annotation share its time in proportion to their length."""
    known = _tokenised(settings)
    words: list[tuple[float, float, Token]] = []
    for start, end, label in annotations:
        if (tokens := known.get(label)) is None:
            tokens = tokenise(label, settings)
            if len(tokens) < 2 and len(known) < _WORDS_REMEMBERED:
                known[label] = tokens
        if len(tokens) > 1:
            per_letter = (end - start) / sum(len(token.word) for token in tokens)
            for token in tokens[:-1]:
                words.append((start, start + per_letter * len(token.word), token))
                start = words[-1][1]
        if tokens:
            words.append((start, end, tokens[-1]))
    return list(map(tuple.__new__, repeat(Word), sorted(words, key=itemgetter(0))))


def tokenise(label: str, settings: CueSettings) -> list[Token]:
    pieces: list[str] = []
    for piece in label.replace("’", "'").split():
        if any(character.isalnum() for character in piece):
            pieces += [] if _SILENCE.fullmatch(piece) else [piece]
        elif pieces and not piece.startswith(settings.incomplete_marks):
            pieces[-1] += piece  # a mark set off by a space
    return [token for piece in pieces if (token := _token(piece, settings)).word]


def _token(piece: str, settings: CueSettings) -> Token:
    lexical, prosodic = [], []
    piece = piece.rstrip("\"”')]") or piece
    endings = {
        "continuing intonation": settings.continuing_marks,
        "falling intonation": settings.falling_marks,
        "rising intonation": settings.rising_marks,
    }
    found = [
        (mark, cue)
        for cue, marks in endings.items()
        for mark in marks
        if mark and piece.endswith(mark)
    ]
    ending, intonation = max(found, key=lambda pair: len(pair[0]), default=("", ""))
    piece = piece.removesuffix(ending)
    prosodic += [intonation] if intonation else []
    inner = {
        "lengthened word": settings.lengthening_marks,
        "emphasised word": settings.emphasis_marks,
    }
    for cue, marks in inner.items():
        # Between digits a mark is part of a time or a number.
        if any(mark and mark in piece for mark in marks) and not any(map(str.isdigit, piece)):
            prosodic.append(cue)
            for mark in marks:
                piece = piece.replace(mark, "")
    bare = _EDGE_PUNCTUATION.sub("", piece)
    word = fold(bare)
    if word and any(mark and piece.endswith(mark) for mark in settings.incomplete_marks):
        lexical.append("incomplete word")
        word += "-"
    if word in map(fold, settings.fillers):
        lexical.append("filled pause")
    written = re.sub(r"^i\b", "I", bare) + (ending if ending in (",", ".", "?", "!") else "")
    return Token(word, written, tuple(lexical), tuple(prosodic))


def speech_events(
    speech: Sequence[Span], duration: float, shortest_pause: float, prefix: str = ""
) -> list[Annotation]:
    """Speech lies between pauses; it is an utterance once it has lasted `UTTERANCE_SECONDS`."""
    utterances = [
        (min(start + UTTERANCE_SECONDS, end), end)
        for start, end in lasting(speech, UTTERANCE_SECONDS)
    ]
    return [
        *labelled(lasting(complement(speech, duration), shortest_pause), f"{prefix}pause"),
        *labelled(lasting(speech, 2 * TIME_SLACK), f"{prefix}speech"),
        *labelled(utterances, f"{prefix}utterance"),
    ]
