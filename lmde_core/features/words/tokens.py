"""One annotation's words, and the cues that transcribers' marks on them give."""

import re
from functools import lru_cache
from typing import NamedTuple

from lmde_core.annotations.scripts import (
    ENGLISH_MARKS,
    dictionary_words,
    is_phrase,
    normalise_word,
    without_edges,
)
from lmde_core.features.cues import table
from lmde_core.features.settings import CueSettings
from lmde_core.features.words.markup import Markup
from lmde_core.features.words.tags import WORDLESS, Pause

_CLOSERS = "\"”“'»«)]"
_LONGEST_MARK = 20
_LETTER = re.compile(r"[^\W_]")
_SPELT_OUT = re.compile(r"(?:[A-Z]_)++'?s?")  # as AMI writes T_V_
# Abbreviations that lead up to a word, and those that may also end a sentence. O.K. often is one.
_LEADING = re.compile(
    r"\W*+(?:Mrs?|Ms|Mx|Dra?|Prof|St|Sra?|Mme|Mlle|Hr|Nr|mrs?|dr|vs|cf|bzw|[Ee]\.g|[Ii]\.e|z\.B)\."
)
_ABBREVIATION = re.compile(r"\W*+(?!(?i:o\.k\.))(?:(?:[^\W\d_]\.){2,}+|(?:etc|usw|Jr|Ph\.D)\.)")
_PRONOUN_I = re.compile(r"^i\b")


class WordToken(NamedTuple):
    word: str  # folded, without marks; empty for speech that nobody made out
    written: str  # for the parser: with its case and final punctuation
    lexical: tuple[str, ...]  # the cues that its marks give
    prosodic: tuple[str, ...]
    runs_on: bool = False  # in unspaced text, it may be the rest of the word before


class Tokeniser:
    def __init__(self, settings: CueSettings, spoken: frozenset[str]) -> None:
        self._markup = Markup(settings, spoken)
        self._fillers = set(map(normalise_word, settings.fillers))
        self._marks_are_signs = not any(mark.isalpha() for mark in settings.marks())
        self._incomplete = tuple(filter(None, settings.incomplete_marks))
        self._inner = {
            table.LENGTHENED_WORD.name: tuple(filter(None, settings.lengthening_marks)),
            table.EMPHASISED_WORD.name: tuple(filter(None, settings.emphasis_marks)),
        }
        endings = {
            table.CONTINUING_INTONATION.name: settings.continuing_marks,
            table.FALLING_INTONATION.name: settings.falling_marks,
            table.RISING_INTONATION.name: settings.rising_marks,
        }
        self._endings = [(mark, cue) for cue, marks in endings.items() for mark in marks if mark]
        self._endings.sort(key=lambda ending: -len(ending[0]))

    def parts(self, label: str) -> list[WordToken | Pause]:
        """Its words and the pauses among them; nothing if nothing is said."""
        pieces: list[str | Pause] = []
        marks: dict[int, str] = {}  # those that a space or a tag sets off from their word
        last_word = None
        for piece in self._markup.pieces(label):
            if isinstance(piece, Pause):
                pieces.append(piece)
            elif _LETTER.search(piece):
                last_word = len(pieces)
                pieces.append(piece)
            elif last_word is not None and not piece.startswith(self._incomplete):
                mark = (marks.get(last_word, "") + piece)[-_LONGEST_MARK:]
                if self._intonation(mark.rstrip(_CLOSERS))[1]:
                    marks[last_word] = mark
        parts: list[WordToken | Pause] = []
        for index, piece in enumerate(pieces):
            if isinstance(piece, Pause):
                parts.append(piece)
            elif index not in marks and _is_abbreviated(piece, last=0 < index == last_word):
                parts += [token._replace(prosodic=()) for token in self._tokens(piece)]
            else:
                parts += self._tokens(piece + marks.get(index, ""))
        return parts if last_word is not None else []

    def _intonation(self, piece: str) -> tuple[str, str]:
        """The final mark and its cue. Another script's mark counts as the English one does."""
        for text in (piece,) if piece.isascii() else (piece, piece.translate(ENGLISH_MARKS)):
            for mark, cue in self._endings:
                if text.endswith(mark):
                    return mark, cue
        return "", ""

    def _tokens(self, piece: str) -> list[WordToken]:
        """More than one only in unspaced text, where the last one takes the marks."""
        if piece.isascii() and piece.isalpha() and self._marks_are_signs and piece != WORDLESS:
            word = piece.lower()
            return [WordToken(word, "I" if piece == "i" else piece, self._filler(word), ())]
        piece = piece.rstrip(_CLOSERS)
        ending, intonation = self._intonation(piece)
        piece = piece[: len(piece) - len(ending)]
        prosodic = [intonation] if intonation else []
        spelt_out = "_" in piece and _SPELT_OUT.fullmatch(piece)
        if spelt_out or ("_" in piece and _is_compound_name(piece)):
            piece = piece.replace("_", "")
        for cue, marks in self._inner.items():
            # Between digits a mark is part of a time or a number.
            if any(mark in piece for mark in marks) and not any(map(str.isdigit, piece)):
                prosodic.append(cue)
                for mark in marks:
                    piece = piece.replace(mark, "")
        bare = without_edges(piece)
        if bare in (WORDLESS, ""):
            return [WordToken("", "", (), tuple(prosodic))]
        words = [*dictionary_words(bare)] if is_phrase(bare) else []
        *others, (bare, runs_on) = words or [(bare, False)]
        word, lexical = normalise_word(bare), []
        if piece.endswith(self._incomplete):
            lexical.append(table.INCOMPLETE_WORD.name)
            word += "-"
        written = _PRONOUN_I.sub("I", bare) + (ending if ending in (",", ".", "?", "!") else "")
        return [
            *(
                WordToken(normalise_word(text), text, self._filler(normalise_word(text)), (), on)
                for text, on in others
            ),
            WordToken(word, written, (*lexical, *self._filler(word)), tuple(prosodic), runs_on),
        ]

    def _filler(self, word: str) -> tuple[str, ...]:
        return (table.FILLED_PAUSE.name,) if word in self._fillers else ()


def _is_abbreviated(piece: str, last: bool) -> bool:
    """Whether its full stop ends no sentence. `last` says that it ends a longer annotation."""
    if not piece.endswith("."):
        return False
    return bool(_LEADING.fullmatch(piece) or (not last and _ABBREVIATION.fullmatch(piece)))


def _is_compound_name(piece: str) -> bool:
    """As CHAT writes Santa_Claus and Winnie_the_Pooh."""
    first, *_, last = piece.split("_")
    return without_edges(first)[:1].isupper() and last[:1].isupper() and not piece.isupper()


@lru_cache(maxsize=8)
def tokeniser(settings: CueSettings, spoken: frozenset[str] = frozenset()) -> Tokeniser:
    """`spoken` holds words, as `letters` gives them, that are speech in any bracket."""
    return Tokeniser(settings, spoken)
