"""Cues in which words are said, offline and live."""

from collections.abc import Sequence

from lmde_core.annotations.tiers import Annotation, annotations_of
from lmde_core.features.cues.live import LiveCues
from lmde_core.features.cues.table import LAST_WORD, WORD_TIMING
from lmde_core.features.spans import Span
from lmde_core.features.words.tokens import WordToken
from lmde_core.features.words.transcript import Word


def word_events(words: Sequence[Word]) -> list[Annotation]:
    return annotations_of(
        (start, end, cue)
        for start, end, token in words
        for cue in (token.word, *token.lexical)
        if cue
    )


def last_word_events(words: Sequence[Word], speech: Sequence[Span]) -> list[Annotation]:
    pauses = {end for _, end in speech}
    return [
        Annotation(start, end, LAST_WORD.name + token.word)
        for start, end, token in words
        if end in pauses and token.word
    ]


def marked_prosody_events(words: Sequence[Word]) -> list[Annotation]:
    """Lengthening, emphasis and intonation, as the transcriber marked them."""
    return [Annotation(start, end, cue) for start, end, token in words for cue in token.prosodic]


class LiveWords(LiveCues):
    """A word is known at its end, and to be the last once the pause after it is."""

    def start(self) -> None:
        self._last_word = ""

    def on_word(self, time: float, token: WordToken) -> None:
        self._last_word = token.word
        for cue in (token.word, *token.lexical):
            if cue:
                self.flash(time, cue)

    def on_timing(self, time: float, cue: str, on: bool) -> None:
        if on and cue == WORD_TIMING.pause.name:
            if self.settings.phrasing and self._last_word:
                self.flash(time, LAST_WORD.name + self._last_word)
            self._last_word = ""
