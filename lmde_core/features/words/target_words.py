"""Finds a target's words and phrases in the listener's transcript."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from lmde_core.annotations.mapping import Target
from lmde_core.annotations.scripts import dictionary_words, is_unspaced, letters
from lmde_core.annotations.tiers import Annotation
from lmde_core.features.settings import CueSettings
from lmde_core.features.spans import Span
from lmde_core.features.words.transcript import Word, share_time, split_words, tokenise

UTTERANCE_GAP = 0.3  # seconds of silence that set an utterance apart


def spoken_spans(
    annotations: Sequence[Annotation], target: Target, settings: CueSettings
) -> list[Span]:
    """A run of listed words, such as "yeah yeah", is one backchannel."""
    spoken = frozenset(map(letters, target.words))
    listed = {
        "".join(letters(token.word) for token in tokenise(phrase, settings, spoken))
        for phrase in target.words
    } - {""}
    spans: list[Span] = []
    for utterance in _utterances(split_words(annotations, settings, spoken)):
        covered = _covered(utterance, listed)
        if target.whole_utterance and not all(covered):
            continue
        for is_listed, run in groupby(range(len(utterance)), covered.__getitem__):
            indices = list(run)
            words = utterance[indices[0] : indices[-1] + 1]
            edges = words[:1] + utterance[indices[-1] + 1 : indices[-1] + 2]
            if is_listed and not any(word.token.runs_on for word in edges):
                spans.append((words[0].start, words[-1].end))
    return spans


def _utterances(words: Sequence[Word]) -> list[list[Word]]:
    utterances: list[list[Word]] = []
    for word in words:
        if not utterances or word.start - utterances[-1][-1].end >= UTTERANCE_GAP:
            utterances.append([])
        utterances[-1] += _cut(word) if is_unspaced(word.token.word) else [word]
    return utterances


def _cut(word: Word) -> Iterator[Word]:
    """Short unspaced text is one word for the cues, but may hold a backchannel, as 嗯对 does."""
    start, end, token = word
    parts = [token._replace(word=text, runs_on=on) for text, on in dictionary_words(token.word)]
    parts[0] = parts[0]._replace(runs_on=token.runs_on)
    return share_time(parts, start, end)


def _covered(utterance: Sequence[Word], listed: Collection[str]) -> list[bool]:
    """Which words are part of a listed word or phrase."""
    longest = max(map(len, listed), default=0)
    texts = [letters(word.token.word) for word in utterance]
    covered = [_is_repetition(text, listed) for text in texts]
    for first in range(len(utterance)):
        phrase = ""
        for last in range(first, min(first + longest, len(utterance))):
            phrase += texts[last]
            if not utterance[last].token.word or len(phrase) > longest:
                break
            if phrase in listed:
                covered[first : last + 1] = [True] * (last + 1 - first)
    return covered


def _is_repetition(text: str, listed: Collection[str]) -> bool:
    """As 嗯嗯 is of 嗯. In English it would make "mama" of "ma"."""
    return not text.isascii() and any(not text.replace(word, "") for word in listed)
