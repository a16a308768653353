"""Parts of speech and dependency structure, from spaCy."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from lmde_core.annotations.tiers import Annotation
from lmde_core.errors import InputError
from lmde_core.features.cues.table import DEPENDENCY, HEAD_DISTANCE, HEAD_TAG, TAG
from lmde_core.features.words.parsers import how_to_get, model_for
from lmde_core.features.words.transcript import Word
from lmde_core.interruption import checkpoint

_SENTENCE_GAP = 1.0  # seconds; people pause inside sentences for less
_LONGEST_SENTENCE = 80
_FARTHEST_HEAD = 5


@lru_cache(maxsize=4)
def _pipeline(language: str) -> Any:
    import spacy

    try:
        return spacy.load(model_for(language), exclude=["ner", "lemmatizer"])
    except OSError:
        raise InputError(how_to_get(language)) from None


def _sentences(words: Sequence[Word]) -> Iterator[list[Word]]:
    """Speech without a word is left out, but is no gap."""
    sentence: list[Word] = []
    spoken_until = 0.0
    for word in words:
        if sentence and (
            word.start - spoken_until >= _SENTENCE_GAP or len(sentence) == _LONGEST_SENTENCE
        ):
            yield sentence
            sentence = []
        if word.token.word:
            sentence.append(word)
        spoken_until = word.end
    if sentence:
        yield sentence


def _distance(words: int) -> str:
    """Such as L1 for the word before, or R5+ for one far after."""
    side = "L" if words < 0 else "R"
    return f"{side}{_FARTHEST_HEAD}+" if abs(words) >= _FARTHEST_HEAD else f"{side}{abs(words)}"


def parse(words: Sequence[Word], language: str) -> dict[str, list[Annotation]]:
    """The events of the "pos" and "syntax" experts. Both parts of "we're" last as the word does."""
    checkpoint()
    events: dict[str, list[Annotation]] = {"pos": [], "syntax": []}
    sentences = list(_sentences(words))
    texts = [" ".join(word.token.written[:100] for word in sentence) for sentence in sentences]
    for sentence, parsed in zip(sentences, _pipeline(language).pipe(texts), strict=True):
        ends = list(accumulate(len(word.token.written[:100]) + 1 for word in sentence))
        spoken = list(accumulate(not token.is_punct for token in parsed))
        for token in parsed:
            if token.is_punct:
                continue
            start, end, _ = sentence[bisect_right(ends, token.idx)]
            cues = [DEPENDENCY.name + token.dep_.upper()]
            if token.head.i != token.i:
                cues += [
                    HEAD_TAG.name + (token.head.tag_ or token.head.pos_),
                    HEAD_DISTANCE.name + _distance(spoken[token.head.i] - spoken[token.i]),
                ]
            events["pos"].append(Annotation(start, end, TAG.name + (token.tag_ or token.pos_)))
            events["syntax"] += [Annotation(start, end, cue) for cue in cues]
    return events
