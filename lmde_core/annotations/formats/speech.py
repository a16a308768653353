"""What the readers of transcripts share: speakers, missing times, and notes that name lines."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lmde_core.annotations.text import decode
from lmde_core.annotations.tiers import Document, annotations_of
from lmde_core.wording import some

UNKNOWN = "unknown"  # the tier of speech that the file gives to nobody
_LINE_END = re.compile(r"\r{0,2}\n|\r")
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI")


class TimedText(NamedTuple):
    """A word or a longer stretch. `estimated` says that its times are not the file's own."""

    start: float
    end: float
    text: str
    speaker: str = ""
    estimated: bool = False


class UnplacedText(NamedTuple):
    """Speech whose times may be missing."""

    start: float | None
    end: float | None
    text: str
    speaker: str = ""


def numbered_lines(path: Path) -> list[tuple[int, str]]:
    """Lines as an editor counts them. Joined files have byte order marks inside."""
    return list(enumerate(_LINE_END.split(decode(path.read_bytes()).replace("\ufeff", "")), 1))


def note_lines(document: Document, numbers: Sequence[int], remark: str) -> None:
    if numbers:
        noun = "line" if len(numbers) == 1 else "lines"
        document.notes.append(f"{remark}: {noun} {some([str(number) for number in numbers])}.")


def speaker_name(label: str | int | None) -> str:
    """A bare number would be confused with a channel's, and `?` is nobody's name."""
    name = "" if label is None else str(label).strip()
    if name.isdigit():
        return f"speaker {name}"
    return "" if name == "?" else name


def placed(
    unplaced: Iterable[tuple[float | None, float | None, str, str]], start: float, end: float
) -> list[TimedText]:
    """Texts without times share the gap between their neighbours, or up to `start` or `end`."""
    result: list[TimedText] = []
    waiting: list[tuple[str, str]] = []

    def share_gap(until: float) -> None:
        since = result[-1].end if result else min(start, until)
        step = max(until - since, 0) / len(waiting)
        for n, (text, speaker) in enumerate(waiting):
            edges = (round(since + n * step, 9), round(since + (n + 1) * step, 9))
            result.append(TimedText(*edges, text, speaker, estimated=True))
        waiting.clear()

    for onset, offset, text, speaker in unplaced:
        if onset is None or offset is None:
            waiting.append((text, speaker))
            continue
        if waiting:
            share_gap(onset)
        result.append(TimedText(onset, offset, text, speaker))
    if waiting:
        share_gap(end)
    return result


def attributed(speech: Iterable[TimedText], turns: Iterable[TimedText]) -> list[TimedText]:
    """Speech without a speaker gets that of the turn with its times, or else around its middle."""
    ordered = sorted(turns)
    exact = {(turn.start, turn.end): turn.speaker for turn in ordered}
    starts = [turn.start for turn in ordered]
    last_to_end = list(accumulate(ordered, _ending_later))

    def speaker(item: TimedText) -> str:
        if (item.start, item.end) in exact:
            return exact[item.start, item.end]
        middle = (item.start + item.end) / 2
        latest = bisect_right(starts, middle) - 1
        around = (ordered[latest], last_to_end[latest]) if latest >= 0 else ()
        return next((turn.speaker for turn in around if turn.end >= middle), "")

    return [item if item.speaker else item._replace(speaker=speaker(item)) for item in speech]


def _ending_later(one: TimedText, other: TimedText) -> TimedText:
    return other if other.end >= one.end else one


def joined_tokens(tokens: Iterable[UnplacedText]) -> list[UnplacedText]:
    """Words from a recogniser's pieces of words, of which the first has a space before it.

    A tag such as `[ Silence ]` stays whole. Scripts without spaces are parted at pauses.
    """
    groups: list[list[UnplacedText]] = []
    in_tag = False
    for token in tokens:
        if not groups or (not in_tag and _begins_word(token, groups[-1][-1])):
            groups.append([])
        groups[-1].append(token)
        for character in token.text:
            if character in "[]()":
                in_tag = character in "[("
    words = []
    for group in groups:
        # A comma's time is the pause after its word.
        spoken = [token for token in group if not _is_punctuation(token.text)] or group
        text = "".join(token.text for token in group).strip()
        if text:
            words.append(UnplacedText(spoken[0].start, spoken[-1].end, text, group[0].speaker))
    return words


def _is_punctuation(text: str) -> bool:
    return all(unicodedata.category(character)[0] in "PZ" for character in text)


def _begins_word(token: UnplacedText, previous: UnplacedText) -> bool:
    if token.text[:1].isspace():
        return True
    if not token.text or not unicodedata.name(token.text[0], "").startswith(_UNSPACED_SCRIPTS):
        return False
    return _is_punctuation(previous.text) or (token.start or 0) > (previous.end or 0)


def by_speaker(speech: Iterable[TimedText]) -> dict[str, list[TimedText]]:
    own: dict[str, list[TimedText]] = defaultdict(list)
    for item in speech:
        own[item.speaker].append(item)
    return dict(own)


def add_speech(
    document: Document,
    name: str,
    speech: Sequence[TimedText],
    speaker: str = "",
    share: bool = False,
) -> None:
    annotations = annotations_of(item[:3] for item in speech)
    document.add(name, annotations, speaker, any(item.estimated for item in speech), share)


def add_speakers(document: Document, speech: Iterable[TimedText], kind: str = "") -> None:
    """A tier a speaker: `Ann`, or with a kind `Ann words`."""
    for speaker, own in by_speaker(speech).items():
        add_speech(document, f"{speaker or UNKNOWN} {kind}".strip(), own, speaker)


def recognised(**kinds: list[TimedText]) -> Document:
    """A recogniser's `segments` or `words`, and with several speakers each one's share of them."""
    document = Document()
    speakers = dict.fromkeys(item.speaker for speech in kinds.values() for item in speech)
    several = len(speakers.keys() - {""}) > 1
    for kind, speech in kinds.items():
        add_speech(document, kind, speech)
        own = by_speaker(speech)
        if several:
            for speaker in speakers:
                name = f"{speaker or UNKNOWN} {kind}"
                add_speech(document, name, own.get(speaker, []), speaker, share=True)
        if several and "" in own:
            document.notes.append(
                f"{len(own['']):,} of the {kind} have no speaker, and are in “{UNKNOWN} {kind}”."
            )
        if guessed := sum(item.estimated for item in speech):
            document.notes.append(f"The times of {guessed:,} of the {kind} are estimated.")
    return document
