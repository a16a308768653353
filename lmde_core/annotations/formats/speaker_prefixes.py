"""Speakers' names at the start of subtitles, told apart from text that merely has a colon."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_LEAD = r"(?:>>|[-–—])?\s*+"
_NUMBERED = re.compile(rf"{_LEAD}[\[(]((?i:speaker|spk)[ _]?(?:\d++|[A-Z?]))[\])]:?\s*+")
_BRACKETS_AND_COLON = re.compile(rf"{_LEAD}\[([^\[\]]{{1,60}})\]:\s*+")
_COLON = re.compile(
    rf"{_LEAD}([+@#]?[^\W_][^:：?!\"“”\[\]]{{0,79}})(?::(?:\s++|$)|(?!(?<=\d)：\d\d)：\s*+)"
)
_BRACKETS = re.compile(rf"{_LEAD}[\[(]([^\W_][^\[\]()]{{0,59}})[\])]\s*+")
_NO_NAME = re.compile(
    r"(note|nb|ps|warning|caution|tip|hint|example|remember|important|update|source|translation"
    r"|subtitles|step|chapter|part|first|second|third|music|applause|laughter|laughs|silence"
    r"|noise|inaudible|blank_audio)\W*\d*",
    re.IGNORECASE,
)
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "el"}
_ACCOUNT = re.compile(r"\w[.@_]\w|[a-z][A-Z\d]")  # j.smith@uni.edu, iPhone, p07
_MOST_WORDS = 8


class SpeakerPrefix(NamedTuple):
    name: str
    rest: str
    certain: bool = False  # nothing but a speaker is written like this
    bracketed: bool = False  # as noises are, too


def prefix_of(line: str) -> SpeakerPrefix | None:
    """What would be the speaker, if the file names speakers."""
    if found := _NUMBERED.match(line) or _BRACKETS_AND_COLON.match(line):
        return SpeakerPrefix(found[1].strip(), line[found.end() :], certain=True)
    found = _COLON.match(line) or _BRACKETS.match(line)
    if not found:
        return None
    name = found[1].strip()
    if _NO_NAME.fullmatch(name) or len(name.split()) > _MOST_WORDS:
        return None
    if _is_a_number(name) and found.re is _BRACKETS:  # a pause or a footnote
        return None
    certain = bool(_NUMBERED.fullmatch(f"[{name}]"))
    return SpeakerPrefix(name, line[found.end() :], certain, bracketed=found.re is _BRACKETS)


def _is_a_number(name: str) -> bool:
    """A participant's code, or else a year or an item of a list. Phone numbers are longer."""
    return len(name) < 7 and not any(map(str.isalpha, name))


def _is_like_a_name(name: str) -> bool:
    words = re.sub(r"\(.*", "", name).split()
    if len(words) <= 2 and any(map(_ACCOUNT.search, words)):
        return True
    return all(word in _PARTICLES or not word[0].islower() for word in words)


def speakers_named(subtitles: Sequence[Sequence[str]]) -> set[str]:
    """The prefixes that are speakers, going by all the subtitles' lines."""
    first = [_opening(lines) for lines in subtitles]
    later = [prefix for lines in subtitles for prefix in _later(lines)]
    opening = [prefix for prefix in first if prefix]
    certain = {prefix.name for prefix in opening + later if prefix.certain}
    opening_names = {prefix.name for prefix in opening}
    if len(opening_names) == len(opening) and all(map(_is_a_number, opening_names)):
        return certain  # a list
    if len(opening) >= 0.9 * len(subtitles):
        return certain | opening_names | _interjecting(subtitles)
    uses = Counter(prefix.name for prefix in opening if not prefix.bracketed)
    likely = {name for name in uses if _is_like_a_name(name)}
    recurring = {name for name, count in uses.items() if count > 1}
    if uses.total() >= 0.75 * len(subtitles):  # people type their own names, also in lower case
        likely |= {name for name in uses if " " not in name}
    if uses.total() > 1 and uses.total() >= len(subtitles) / 2:
        return certain | likely | recurring | _interjecting(subtitles)
    # Some files name a speaker only where the turn changes.
    likely = {name for name in likely if name in recurring or not _is_a_number(name)}
    if any(first[:3]) and len(likely) > 1 and likely & recurring:
        return certain | likely | _interjecting(subtitles)
    return certain


def _opening(lines: Sequence[str]) -> SpeakerPrefix | None:
    prefix = prefix_of(lines[0])
    if prefix and prefix.bracketed and not prefix.rest and len(lines) == 1:
        return None  # a noise
    return prefix


def _later(lines: Sequence[str]) -> list[SpeakerPrefix]:
    return [prefix for prefix in map(prefix_of, lines[1:]) if prefix]


def _interjecting(subtitles: Sequence[Sequence[str]]) -> set[str]:
    """Those who speak only further down in someone else's subtitle, written as that one is."""
    names = set()
    for lines in subtitles:
        opening = _opening(lines)
        if not opening:
            continue
        for prefix in _later(lines):
            alike = prefix.bracketed == opening.bracketed and bool(prefix.rest) == bool(
                opening.rest
            )
            listed = _is_a_number(prefix.name) and not _is_a_number(opening.name)
            if alike and not listed and _is_like_a_name(prefix.name):
                names.add(prefix.name)
    return names
