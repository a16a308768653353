"""CHAT, the format of CLAN and TalkBank: a tier a speaker, timed by its bullets."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from lmde_core.annotations.formats.speech import (
    TimedText,
    UnplacedText,
    add_speakers,
    note_lines,
    numbered_lines,
    placed,
)
from lmde_core.annotations.tiers import Document, normalise
from lmde_core.errors import InputError
from lmde_core.media.sound import MEDIA_TYPES
from lmde_core.wording import some

_RECORD = re.compile(r"\s*+([*%][^\s:\"]{1,40}) ?:(?!\")(.*)|(@[^:]*+):?(.*)")
# Milliseconds between two U+0015 marks, which copying turns into dots or drops. Older bullets
# also name the recording.
_BULLET = re.compile(
    r'(?:[\x15•·]|(?<![^\s.?!]))(?:(?:%(?:snd|mov):)?"([^"]{0,200})"_)?'
    r"(\d{1,10})_(\d{1,10})-?(?:[\x15•·]|(?!\S))"
)
_LINK = re.compile(r"\x15%(?:pic|txt):[^\x15]*+\x15")
_SOUND_TIER = re.compile(r'\s*+"[^"]*+"[\s_]++(\d{1,10})[\s_]++(\d{1,10})')
_CODE = re.compile(r"\[[^\[\]]*+\]")
_TOKEN = re.compile(rf"{_CODE.pattern}|\S+")
_INTERPOSED = re.compile(r"&\*([^\s:]{1,40}):([^\s<>]++)")
_INTERPOSED_SECONDS = 0.3  # about a word's length
_WORD_TIERS = ("%wor", "%xwor")
_BEHAVIOUR_TIERS = ("%act", "%cod", "%fac", "%gpx", "%int", "%par", "%spa")


@dataclass
class _Record:
    number: int
    name: str  # with its mark: *CHI, %wor or @Media
    lines: list[str]

    @property
    def text(self) -> str:
        return _LINK.sub(" ", " ".join(self.lines))


@dataclass
class _Utterance:
    number: int
    speaker: str
    stretches: list[UnplacedText]
    words: list[UnplacedText] = field(default_factory=list)
    behaviour: list[_Record] = field(default_factory=list)

    def bullets(self) -> list[bool]:
        """Whether each stretch has one."""
        return [stretch.end is not None for stretch in self.stretches]


def read_chat(path: Path) -> Document:
    document = Document()
    records = _records(path, document)
    utterances = _utterances(records, document)
    timed = [index for index, utterance in enumerate(utterances) if any(utterance.bullets())]
    if not timed:
        raise InputError(
            "no utterance has a time bullet such as 500_2100; link the transcript to its recording"
        )
    # Nothing bounds the speech after the last bullet, and linking often stops part of the way.
    utterances, unlinked = utterances[: timed[-1] + 1], utterances[timed[-1] + 1 :]
    _add_tiers(document, utterances)
    guessed = [u.number for u in utterances if not all(u.bullets())]
    note_lines(document, guessed, "Speech without a bullet is placed between its neighbours")
    hosts = [u.number for u in utterances if any(_INTERPOSED.search(s.text) for s in u.stretches)]
    note_lines(document, hosts, "Words interposed with &* are timed by their place in the text")
    note_lines(document, [u.number for u in unlinked], "Speech after the last bullet is left out")
    _link_media(document, records)
    return document


def _records(path: Path, document: Document) -> list[_Record]:
    records: list[_Record] = []
    stray = []
    for number, line in numbered_lines(path):
        if found := _RECORD.match(line):
            name = found[1] or found[3]
            text = found[2] or found[4] or ""
            records.append(_Record(number, name.strip(), [text]))
        elif records and (line[:1].isspace() or _BULLET.fullmatch(line.strip())):
            records[-1].lines.append(line)
        elif line.strip():
            stray.append(number)
    note_lines(document, stray, "Not read, beginning with none of *, %, @ or a tab")
    return records


def _utterances(records: Sequence[_Record], document: Document) -> list[_Utterance]:
    utterances: list[_Utterance] = []
    unread: dict[str, None] = {}
    for record in records:
        name = record.name.lower()
        if name.startswith("*"):
            speaker = record.name[1:]
            utterances.append(_Utterance(record.number, speaker, _stretches(record, speaker)))
        elif name.startswith("%"):
            attached = bool(utterances) and _attach(record, utterances[-1])
            if not attached:
                unread[name] = None
    if unread:
        document.notes.append(f"These dependent tiers are not read: {some(list(unread), 12)}.")
    return utterances


def _attach(record: _Record, utterance: _Utterance) -> bool:
    """Give a dependent tier to its utterance, if it is of a kind that is read."""
    name = record.name.lower()
    if name in _WORD_TIERS:
        stretches = _stretches(record, utterance.speaker)
        times = [t for stretch in stretches for t in (stretch.start, stretch.end) if t is not None]
        if times:
            utterance.words = _words(stretches)
            _time_if_untimed(utterance, min(times), max(times))
    elif name in ("%snd", "%mov"):
        found = _SOUND_TIER.match(record.text.strip("\x15"))
        if not found:
            return False
        _time_if_untimed(utterance, int(found[1]) / 1000, int(found[2]) / 1000)
    elif name in _BEHAVIOUR_TIERS:
        utterance.behaviour.append(record)
    else:
        return False
    return True


def _time_if_untimed(utterance: _Utterance, start: float, end: float) -> None:
    if len(utterance.stretches) == 1 and utterance.stretches[0].end is None:
        utterance.stretches = [utterance.stretches[0]._replace(start=start, end=end)]


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, _CODE.sub("", text)))


def _stretches(record: _Record, speaker: str) -> list[UnplacedText]:
    """The text before each bullet, and any after the last."""
    text = record.text
    marked = "\x15" in text
    pieces: list[UnplacedText] = []
    position = 0
    for bullet in _BULLET.finditer(text):
        if marked and "\x15" not in bullet[0]:
            continue
        start, end = int(bullet[2]) / 1000, int(bullet[3]) / 1000
        if end < start:
            raise InputError(f"line {record.number}: a bullet ends before it starts")
        said = text[position : bullet.start()]
        if end:
            pieces.append(UnplacedText(start, end, said, speaker))
        else:
            pieces.append(UnplacedText(None, None, said, speaker))
        position = bullet.end()
    pieces.append(UnplacedText(None, None, text[position:], speaker))
    if any("\x15" in piece.text for piece in pieces):
        raise InputError(f"line {record.number}: a bullet is not two times such as 500_2100")
    return _with_their_marks(pieces)


def _words(stretches: Sequence[UnplacedText]) -> list[UnplacedText]:
    """On %wor a bullet times only the word before it."""
    tokens: list[UnplacedText] = []
    for stretch in stretches:
        texts = _TOKEN.findall(stretch.text)
        last = max((n for n, text in enumerate(texts) if _has_words(text)), default=0)
        for n, text in enumerate(texts):
            if n == last:
                tokens.append(stretch._replace(text=text))
            else:
                tokens.append(UnplacedText(None, None, text, stretch.speaker))
    return _with_their_marks(tokens)


def _with_their_marks(pieces: Sequence[UnplacedText]) -> list[UnplacedText]:
    """Terminators and codes join the text before them."""
    groups: list[list[UnplacedText]] = []
    for piece in pieces:
        if not groups or _has_words(piece.text):
            groups.append([])
        groups[-1].append(piece)
    return [
        group[0]._replace(text=" ".join(" ".join(piece.text for piece in group).split()))
        for group in groups
    ]


def _interposed(host: TimedText) -> list[TimedText]:
    """What others say during a stretch, as in `&*INV:mhm`, timed by the letters before it."""
    if "&*" not in host.text:
        return []
    pieces = _INTERPOSED.split(_CODE.sub(" ", host.text))
    letters = list(accumulate(sum(map(str.isalnum, text)) for text in pieces[::3]))
    duration = host.end - host.start
    length = min(_INTERPOSED_SECONDS, duration)
    said = []
    for before, speaker, text in zip(letters[:-1], pieces[1::3], pieces[2::3], strict=True):
        start = host.start + min(duration * before / max(letters[-1], 1), duration - length)
        edges = round(start, 3), round(start + length, 3)
        said.append(TimedText(*edges, text.replace("_", " "), speaker, estimated=True))
    return said


def _add_tiers(document: Document, utterances: Sequence[_Utterance]) -> None:
    speech = placed((stretch for u in utterances for stretch in u.stretches), 0.0, 0.0)
    interposed = [item for host in speech for item in _interposed(host)]
    add_speakers(document, speech + interposed)
    aligned = any(utterance.words for utterance in utterances)
    kinds: dict[str, list[TimedText]] = defaultdict(list)
    position = 0
    for utterance in utterances:
        own = speech[position : position + len(utterance.stretches)]
        position += len(own)
        start, end = min(item.start for item in own), max(item.end for item in own)
        if utterance.words:
            kinds["words"] += placed(utterance.words, start, end)
        elif aligned:
            kinds["words"] += [item._replace(estimated=True) for item in own]
        for record in utterance.behaviour:
            kinds[record.name.lower()] += placed(_stretches(record, utterance.speaker), start, end)
    if aligned:
        kinds["words"] += interposed
    for kind, items in kinds.items():
        add_speakers(document, items, kind)


def _link_media(document: Document, records: Sequence[_Record]) -> None:
    """CHAT names a recording without its extension."""
    declared, in_bullets = [], []
    for record in records:
        text = record.text
        if record.name.lower() == "@media":
            declared.append(text.split(",")[0])
        if '"_' in text:
            in_bullets += [bullet[1] for bullet in _BULLET.finditer(text) if bullet[1]]
    spellings = {normalise(name): name.strip(' \t"') for name in in_bullets or declared}
    names = list(spellings.values())
    if len(names) > 1:
        document.notes.append(f"Times in several recordings are read as one’s: {some(names)}.")
    elif names and Path(names[0]).suffix.lower() in MEDIA_TYPES:
        document.media = {names[0]: 0.0}
    elif names:
        document.media = {names[0] + extension: 0.0 for extension in MEDIA_TYPES}
