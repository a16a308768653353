"""What other scripts than English's need: combining marks, their own punctuation, no spaces."""

import re
import unicodedata
from collections.abc import Iterator

from icu4py.breakers import WordBreaker

from lmde_core.annotations.tiers import normalise

# Thai, Lao, Burmese, Khmer, kana and ideographs.
_IDEOGRAPHS = "\u3005-\u3007\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
UNSPACED = f"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\uff66-\uff9f{_IDEOGRAPHS}"
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_IDEOGRAPH = re.compile(f"[{_IDEOGRAPHS}]")
_HIRAGANA = re.compile("[\u3041-\u309f]")
# How the Japanese responses begin that follow each other without a comma.
_RESPONSE = re.compile(
    "うん|うー|はい|ええ|そう|そっか|へ[えー]|ふー?ん|なるほど|わか|あ[あっー]?$"
)
_JOINERS = "\u200c\u200d"
_REPETITION_SIGNS = "ๆໆៗ"

# The arrows are those of CHAT's conversation analysis.
_LIKE_ENGLISH = {".": "。．｡।॥۔።։။។៕↘⇘", ",": "、，､،፣၊→", "?": "？؟፧\u037e¿↗⇗", "!": "！"}
ENGLISH_MARKS = {ord(mark): like for like, marks in _LIKE_ENGLISH.items() for mark in marks}
_STOPS = "".join(_LIKE_ENGLISH.values()).replace("¿", "") + "…—；：؛・་"
_AFTER_PUNCTUATION = re.compile(
    rf"(?<=[{_STOPS},?!])(?=[^\W\d_])"
    rf"|(?<=\D[{_STOPS}])(?=\d)"
    rf"|(?<=[{UNSPACED}][.,;?!])(?=[^\W_])"
    r"|(?<=[a-z]{2}\.)(?=[A-Z][a-z])"
    rf"|(?<=[.;])(?=[{UNSPACED}])"
    r"|(?:(?<=\w\.\.)|(?<=\w\.\.\.)|(?<=[^\W\d][–―]))(?=[^\W_])"
)


def split_at_punctuation(text: str) -> list[str]:
    """At spaces, and after punctuation that lacks one. Numbers and "U.S." stay whole."""
    return _AFTER_PUNCTUATION.sub(" ", text).split()


def _is_mark(character: str) -> bool:
    return unicodedata.category(character).startswith("M")


def without_edges(text: str) -> str:
    """From the first letter or digit to the last, with that one's combining marks."""
    start, end = 0, len(text)
    while start < end and not text[start].isalnum():
        start += 1
    while start < end and not text[end - 1].isalnum():
        end -= 1
    while start < end < len(text) and (_is_mark(text[end]) or text[end] in _JOINERS):
        end += 1
    return text[start:end]


def normalise_word(text: str) -> str:
    """Without case. Unicode's lower case of Turkish İ is an i with a second dot."""
    return normalise(text).replace("i\u0307", "i")


def letters(text: str) -> str:
    """The form in which "mm-hm", "Mm hm" and "mmhm" are one word."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("i\u0307", "i")
    if text.isascii() and text.isalnum():
        return text
    return "".join(c for c in text if (c.isalnum() or _is_mark(c)) and c not in _REPETITION_SIGNS)


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_UNSPACED_LETTER.search(text))


def is_phrase(text: str) -> bool:
    """Whether it is unspaced and too long to be taken for a word that an aligner set apart."""
    if not is_unspaced(text):
        return False
    return sum(map(str.isalnum, text)) > (3 if _IDEOGRAPH.search(text) else 4)


def dictionary_words(text: str) -> Iterator[tuple[str, bool]]:
    """The words of unspaced text, each with whether it may be just the rest of the one before.

    The dictionary lacks inflections, and words that are usually written with ideographs. So it
    cuts hiragana too finely: うんどう (exercise) into うん (yeah) and どう (how).
    """
    before = ""
    for word in map(without_edges, WordBreaker(text, "und")):
        if not word:
            continue
        responses = _RESPONSE.match(before) and _RESPONSE.match(word)
        yield word, bool(before and _HIRAGANA.match(word) and not responses)
        before = word
