"""Takes the codes of transcription conventions out of an annotation, and leaves what was said.

Every repeat in a pattern is bounded, or ends where the next match could begin, so time is linear.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from operator import itemgetter

from lmde_core.annotations.scripts import UNSPACED, letters, split_at_punctuation
from lmde_core.annotations.tiers import Annotation
from lmde_core.features.settings import CueSettings
from lmde_core.features.words import tag_words
from lmde_core.features.words.tags import TAG, WORDLESS, Pause, TagReader, names_a_noise, pause_of

# Text with nothing but letters and ordinary punctuation, and the signs that the rewrites need.
_PLAIN = re.compile(r"(?:[^\W\d_ºˆˇˊˋ]++|[' -]++|[,.?!]++(?!\S))*+")
_CODE_SIGN = re.compile(r"[][({<&*@~_+⌈⌉⌊⌋º\u0332\x15]|0[A-Za-z]")
_NOISE = " (noise) "
_LONGEST_SPLIT_TAG = 8  # annotations

_USUAL_FORMS = str.maketrans("’（）［］【】〔〕｛｝＜＞〈〉＊＝", "'()[][][]{}<><>*=")
_INVISIBLE = re.compile("[\0\xad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")
# Overlap, speed, loudness, pitch and voice, which may be marked in the middle of a word.
_DELETED = "[](){}<>⌈⌉⌊⌋°◦↑↓^£∆∇⁎⁇◉▁▔☺♋∬∮§ˆˇˊˋ"
_SPACES = "=≈≋♪♫♬「」『』《》\u200b"

_XML_TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]{0,40}+)([^<>]{0,300}+)>")
_XML_ATTRIBUTE = re.compile(r"""(?:^|\s[\w:-]{1,40})=(?:["']|[\w#.]+\s*/?$)""")
_XML_STYLES = {"i", "b", "u", "c", "s", "br", "font"}

_SILENCE = re.compile(r"!?sil|!?SIL|ggg|_+(?i:sp|sil|silence|p:?|pause|eps)_+")
_BREATH = re.compile(r"[°º]{0,3}(?:[.·∙°º]h++|h{2,}+|h°|\.(?:tch|tk|pt)h*+)[°º.,]*+", re.IGNORECASE)
_NO_WORD = re.compile(r"(?:xx++|yyy|spn|%hesitation)(\W*+)", re.IGNORECASE)
_CODE_STARTS = "!_.·∙°º%gsShHxXyY"
# These are words too, so they are codes only as a whole annotation.
_WHOLE_SILENCE = {"sp", "sil", "nsn", "dummy", "0 .", "ignore_time_segment_in_scoring"}
_BEFORE_A_NOUN = {"a", "the", "my", "your", "his", "her", "this", "that", "you"}
# CHAT's www is untranscribed speech, and its 0 an action without speech. Elsewhere they are words,
# so they need one of CHAT's codes or its terminator, which a space sets off.
_CHAT_CODE = r"\[[=%+<>^*]|&=|\+[./\"]"
_LIKE_CHAT = re.compile(rf"{_CHAT_CODE}|\s[.?!]\s*+(?:\x15|$)")
_UNTRANSCRIBED = re.compile(r"(?<![^\s<])www(?![^\s>])(?! dot | \. \w)")


def _rewrites(cut_off: str, emphasis: str) -> list[tuple[str, str]]:
    """Patterns and their replacements, in order."""
    return [
        # Switchboard: a laughed word, unsaid parts, a variant, asides
        (r"(?i)\[laughter-(\S{1,80})\]", r"\1"),
        (r"(?<![^\s\[])-\[[\w'-]{1,40}\](?=[\w'])", ""),
        (r"(?<=[\w'-])\[[\w'-]{1,40}\]-(?!\w)", cut_off),
        (r"(?<=[^\W\d_])_\d(?!\w)", ""),
        (r"(?i)<(?:[abe]_aside|alt|alt_begin|alt_end)>", " "),
        # Kinds of disfluency: Switchboard's {F um}, and (F えー) in Japanese corpora
        (r"\{[ACDEF](?!\S)", " "),
        (rf"(\([ABKW] [{UNSPACED}]{{1,40}});[^()]{{1,40}}\)", r"\1)"),
        (rf"\((?:[A-Z]2?|[?笑泣咳]) (?=[({UNSPACED}])", " "),
        (rf"(?<=[{UNSPACED}]\))(?=\w)", " "),
        # LaBB-CAT: a broken-off word, and a pronunciation
        (r"(?<=[A-Za-z])~(?:[\[(][^][()\s]{1,40}[\])]){0,2}(?!\S)", cut_off),
        (r"""(?<=[a-z])\[[^][\s@"]{0,40}+[@"][^][\s]{0,40}+\]""", ""),
        # CHAT: times, scoped codes, events, fragments, unsaid words, forms and terminators
        (r"\x15[^\x15]{0,200}+\x15", " "),
        (rf"^\s*+((?:\+[<^,+] |&=\S++ ){{0,9}}+)<?0>?(?= ?(?:{_CHAT_CODE})| \.\s*+$)", r"\1"),
        (r"(?<!\w)&\*[^\s:]{1,40}:[^\s<>]++", " "),
        (r"<([^<>]{1,300}+)>(?= ?\[[/<>=:*%?!])", r" \1 "),
        (r"\[(?:/[/?-]{0,2}|[<>]\d?|[*?!e]|!!|\^c|x \d{1,3})\]", " "),
        (r"\[(?:::?|=[!?]?|[*%+^-]|%\w{1,8}:) [^][]{0,300}+\]", " "),
        (r"(?<!\w)&=[\w:+-]++", _NOISE),
        (r"(?<!\w)&[{}][ln]=[\w:+'-]++", " "),
        (r"(?<!\w)&\+(\w++)", rf"\1{cut_off}"),
        (r"(?<!\S)0[A-Za-z][A-Za-z']*+(?!\S)", " "),
        (r"(?<=[^\s@])@[a-z]{1,3}(?:[:$][\w&+$:]{1,20})?+(?![\w@-]|\.\w)", ""),
        (r"""(?<!\S)\+(?:/{1,2}\.|"/?\.|[.,])(?!\S)""", " "),
        (r"(?<=[⌈⌉⌊⌋])\d", ""),
        # The Spoken Dutch Corpus: a broken-off word, and foreign, dialect, new or unsure ones
        (r"(?<=\w)\*a(?![\w*])", cut_off),
        (r"(?<=\w)\*[dfnuvxz](?![\w*])", ""),
        # Conversation analysis: GAT's <<laughing> words>, laughter in a word, underlining
        (r"<<[^<>]{1,80}+>(?!>)", " "),
        (r"(?<=[\w:])\(h{1,5}\)", ""),
        (r"(?<!\d)º", "°"),
        (r"\u0332", emphasis),
        (r"(?<=\])(?=\[)", " "),
        # Subtitles and Whisper: times, styles, speakers and special tokens
        (r"[\[(<](?:\d\d?:)?\d\d?:\d\d(?:[\])>]|[.,]\d{3}[\]>])", " "),
        (r"\{\\[^{}]{0,80}+\}|<v [^<>]{1,80}+>|<\|[^<>|]{0,40}+\|>", " "),
        (r"\[_[A-Z]{2,6}_\d{0,6}\]|\[SPEAKER[_ ]\w{1,8}\]:?", " "),
    ]


class Markup:
    def __init__(self, settings: CueSettings, spoken: Collection[str]) -> None:
        """`spoken` holds words, as `letters` gives them, that are speech in any bracket."""
        noises = set(map(letters, settings.noise_tags)) - {""}
        self._tags = TagReader({*spoken, *map(letters, settings.fillers)}, noises)
        cut_off, emphasis = (
            marks[0].replace("\\", r"\\") if marks else ""
            for marks in (settings.incomplete_marks, settings.emphasis_marks)
        )
        self._rewrites = [(re.compile(old), new) for old, new in _rewrites(cut_off, emphasis)]
        # A sign that the user has made a mark is left for the tokeniser.
        own = set("".join(settings.marks()))
        self._signs = {ord(sign): "" for sign in _DELETED if sign not in own}
        self._signs |= {ord(sign): " " for sign in _SPACES if sign not in own}

    def pieces(self, label: str) -> Iterator[str | Pause]:
        """Words with their marks, marks on their own, and pauses."""
        whole = label.strip().lower()
        if whole in _WHOLE_SILENCE or (self._tags.noises and letters(whole) in self._tags.noises):
            return
        if "www" in whole and (whole == "www" or _LIKE_CHAT.search(label)):
            label = WORDLESS if whole == "www" else _UNTRANSCRIBED.sub(WORDLESS, label)
        if _PLAIN.fullmatch(label):
            yield from map(_without_bare_codes, label.split())
        else:
            for part in self._tags.split(self._rewritten(label)):
                if isinstance(part, Pause):
                    yield part
                else:
                    yield from self._without_signs(part)

    def _rewritten(self, label: str) -> str:
        label = _INVISIBLE.sub("", label).translate(_USUAL_FORMS)
        if not _CODE_SIGN.search(label):
            return label
        if "<" in label:
            label = _XML_TAG.sub(_xml_reader(label), label)
        for pattern, replacement in self._rewrites:
            label = pattern.sub(replacement, label)
        return label

    def _without_signs(self, text: str) -> Iterator[str | Pause]:
        for piece in text.split():
            if _BREATH.fullmatch(piece.strip("[]=")):  # before its degree sign goes
                yield Pause()
            else:
                yield from map(
                    _without_bare_codes, split_at_punctuation(piece.translate(self._signs))
                )


def _without_bare_codes(piece: str) -> str | Pause:
    if piece[0] not in _CODE_STARTS:
        return piece
    if _SILENCE.fullmatch(piece.rstrip(".,?")) or _BREATH.fullmatch(piece):
        return Pause()
    no_word = _NO_WORD.fullmatch(piece)
    return WORDLESS + no_word[1] if no_word else piece


def _xml_reader(label: str) -> Callable[[re.Match[str]], str]:
    """Gives what an XML tag stands for. <slow talk> and <cough> are left as they are."""
    closed = {tag[2].lower() for tag in _XML_TAG.finditer(label) if tag[1]}

    def read(tag: re.Match[str]) -> str:
        name, rest = tag[2].lower(), tag[3]
        if rest.endswith("/"):
            if name in tag_words.UNINTELLIGIBLE | tag_words.SPEECH_CODES | {"gap"}:
                return f" {WORDLESS} "
            pause = pause_of(rest)
            if pause.stated:
                return f" (noise {pause.seconds:.3f} s) "
            return " " if name in _XML_STYLES else _NOISE
        after = label[tag.end() : tag.end() + 2]
        opens_noise = not rest and after[:1].isalpha() and names_a_noise(name)
        # Before a code in brackets, <i> is CHAT's scope around a word.
        style = tag[2].partition(".")[0] in _XML_STYLES and not rest and after != " ["
        if tag[1] or name in closed or style or _XML_ATTRIBUTE.search(rest):
            # A style may cover part of a word; other elements hold whole words.
            return "" if name in ("i", "b", "u") else " "
        return " " if opens_noise else tag[0]

    return read


def in_context(annotations: Sequence[Annotation]) -> Sequence[Annotation]:
    """Settles what one annotation of a word tier cannot show.

    Recognisers spread a tag such as "[ Silence ]" over several words, which are left out.
    After "a" or "the", "dummy" is no aligner's code, and is put in quotes to keep it a word.
    """
    labels: list[str] = list(map(itemgetter(2), annotations))
    text = "".join(labels)
    if "[" not in text and "(" not in text and "dummy" not in text:
        return annotations
    kept, resume = [], 0
    for index, label in enumerate(labels):
        resume = max(resume, index + _split_tag_length(labels, index))
        if index < resume:
            continue
        if label == "dummy" and index and labels[index - 1].lower() in _BEFORE_A_NOUN:
            kept.append(annotations[index]._replace(label='"dummy"'))
        else:
            kept.append(annotations[index])
    return kept


def _split_tag_length(labels: Sequence[str], first: int) -> int:
    """The number of labels that together are a noise's tag, or 0."""
    if not labels[first].lstrip().startswith(("[", "(")) or labels[first].endswith(("]", ")")):
        return 0
    parts = []
    for label in labels[first : first + _LONGEST_SPLIT_TAG]:
        parts.append(label.strip())
        if len(label.split()) > 1:
            break
        if TAG.fullmatch("".join(parts)):
            texts = (space.join(parts).strip("[]()") for space in ("", " "))
            return len(parts) if any(map(names_a_noise, texts)) else 0
    return 0
