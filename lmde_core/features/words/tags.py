"""Text in brackets: a pause, a noise, speech that was not understood, or spoken words.

The same brackets hold descriptions in one convention and overlapping or uncertain talk in another,
so the text decides. In doubt it is talk.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lmde_core.annotations.scripts import letters, normalise_word
from lmde_core.features.words import tag_words

WORDLESS = "xxx"
_INSIDE = r"[^][(){}<>]{0,200}+"
TAG = re.compile(
    rf"\(\({_INSIDE}(?:\({_INSIDE}\){_INSIDE})?\)\)|<<{_INSIDE}>>|\[\[{_INSIDE}\]\]"
    rf"|\({_INSIDE}\)|\[{_INSIDE}\]|\{{{_INSIDE}\}}|<{_INSIDE}>"
    r"|(?<![\w*])\*{1,2}[^][(){}<>*]{1,200}+\*{1,2}(?![\w*])|\+\+\w{1,40}\+\+"
)
_BRACKETS = "[](){}<>*"
_ALTERNATIVES = re.compile(r"([^\W\d][\w'-]*+|-[\w'-]++)/[\w'-]++")  # said/meant, or two hearings
_BETWEEN_WORDS = re.compile(r"[\s\d_,.;:!?'\"/()=-]+")
# CHAT's untimed pauses are dots. GAT's are dashes, and are given the middle of their range.
_UNTIMED = {".": 0.2, "..": 0.5, "...": 1.0, "…": 1.0, "-": 0.35, "--": 0.65, "---": 0.9}
_TIMED = re.compile(r"(?:(\d\d?):(?=\d\d?\.))?(\d\d?(?:[.,]\d{0,3})?|\.\d{1,3}) ?(?:s|secs?)?")
_LENGTH = re.compile(
    r"(?<![\d:.,])(\d{1,4}(?:[.,]\d{1,3})?) ?(ms|s|secs?|seconds?|sek)\b|(?<![\d:.,])(\d\d?\.\d+)"
)


class Pause(NamedTuple):
    """Time in an annotation when nothing is said."""

    seconds: float = 0.3  # about a word's length
    stated: bool = False


def pause_of(description: str) -> Pause:
    """With the length that it gives, as in "laughs, 1.5 s"."""
    length = _LENGTH.search(description)
    if not length:
        return Pause()
    seconds = float((length[1] or length[3]).replace(",", "."))
    return Pause(seconds / 1000 if length[2] == "ms" else seconds, stated=True)


def _words_in(text: str) -> list[str]:
    return [word for word in _BETWEEN_WORDS.split(normalise_word(text)) if word]


def names_a_noise(text: str) -> bool:
    words = _words_in(text)
    if letters(text) in tag_words.NOISES:
        return True
    return not tag_words.NOISES.isdisjoint(words) and not _is_talk(words)


def _is_talk(words: list[str]) -> bool:
    return (
        words[0] in tag_words.DETERMINERS
        or not tag_words.TALK.isdisjoint(words)
        or not tag_words.RESPONSES.isdisjoint(words)
    )


@dataclass(frozen=True)
class TagReader:
    """`spoken` and `noises` are the user's own, as `letters` gives them."""

    spoken: Collection[str]
    noises: Collection[str]

    def split(self, label: str) -> Iterator[str | Pause]:
        """The text between the tags, and what they stand for. Talk keeps its brackets."""
        done, whole = 0, label.strip(" \t\r\n.-")
        for tag in TAG.finditer(label):
            around = label[max(tag.start() - 1, 0) : tag.start()] + label[tag.end() : tag.end() + 1]
            in_word = any(c.isascii() and c.isalpha() for c in around)
            meaning = self._meaning(tag[0], tag[0] == whole, in_word)
            if meaning is not None:
                yield label[done : tag.start()]
                yield meaning
                done = tag.end()
        yield label[done:]

    def _meaning(self, tag: str, alone: bool, in_word: bool) -> str | Pause | None:
        """None for talk."""
        text = tag.strip(_BRACKETS).strip()
        if tag.startswith("("):
            if text in _UNTIMED:
                return Pause(_UNTIMED[text])
            if timed := _TIMED.fullmatch(text):
                return Pause(60 * int(timed[1] or 0) + float(timed[2].replace(",", ".")), True)
            if not in_word and not text.strip("?xX "):
                return WORDLESS
        key, words = letters(text), _words_in(text)
        if key in self.noises:
            return Pause()
        either = _ALTERNATIVES.fullmatch(text)
        if either and not names_a_noise(either[1]):
            return either[1]
        if not key or not words or key in self.spoken or " + " in text:
            return None
        if tag_words.RESPONSES.issuperset(words):
            return None
        if key in tag_words.OVERLAPS:  # beside words, it only says how they were spoken
            return WORDLESS if alone else " "
        if key in tag_words.REMARKS:
            return " " if tag.startswith("[") or not in_word else None
        if len(key) > 4 and key in tag_words.UNINTELLIGIBLE:
            return WORDLESS
        if in_word:  # as in (be)cause and to[morrow], unless a space is missing
            return Pause() if len(key) > 4 and key in tag_words.NOISES else None
        if key in tag_words.SILENCE_CODES:
            return Pause()
        if key in tag_words.SPEECH_CODES and (alone or not tag.startswith("(")):
            return WORDLESS
        if not tag_words.UNINTELLIGIBLE.isdisjoint(words) and tag_words.TALK.isdisjoint(words):
            return WORDLESS
        if names_a_noise(text) or _looks_like_a_description(tag, text, words, alone):
            return pause_of(text)
        return None


def _looks_like_a_description(tag: str, text: str, words: list[str], alone: bool) -> bool:
    if tag.startswith(("((", "<<", "[[")):
        # The Linguistic Data Consortium writes uncertain words as (( these words )).
        return not tag[2].isspace() and words[0] not in tag_words.TALK | tag_words.RESPONSES
    if tag.startswith("{"):  # one word is Switchboard's coinage
        return " " in text or text.isupper()
    if _is_talk(words):
        return False
    if "_" in text.strip("_") and not tag.startswith(("(", "*")):
        return True
    if not alone or any(mark in text for mark in ":?!°↑↓"):
        return False
    doing = len(words) > 1 and words[-1].endswith("ing")
    return doing or text.isupper() or not tag_words.NOISE_SOURCES.isdisjoint(words)
