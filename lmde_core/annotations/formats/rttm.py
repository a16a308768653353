"""NIST RTTM: who speaks when, and in some files their words."""

from collections import defaultdict
from pathlib import Path

from lmde_core.annotations.formats.speech import TimedText, add_speakers, note_lines, numbered_lines
from lmde_core.annotations.tables.numbers import looks_numeric
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

_KINDS = {"SPEAKER": "", "LEXEME": "words", "NON-LEX": "sounds"}
_NOT_GIVEN = "<NA>"


def read_rttm(path: Path) -> Document:
    """A tier a speaker. Several recordings in one file are several sessions."""
    found: dict[tuple[str, str], list[TimedText]] = defaultdict(list)
    unread = []
    for number, line in numbered_lines(path):
        fields = line.split()
        if not fields or fields[0].startswith((";;", "#")) or fields[0].upper() == "SPKR-INFO":
            continue
        if fields[0].upper() in _KINDS:
            speech = _speech(number, fields)
            found[fields[1], _KINDS[fields[0].upper()]].append(speech)
        else:
            unread.append(number)
    if not found:
        raise InputError("not RTTM: no line begins with SPEAKER or LEXEME")
    parts: dict[str, Document] = defaultdict(Document)
    for (recording, kind), own in found.items():
        add_speakers(parts[recording], own, kind)
    document = Document(parts=dict(parts))
    note_lines(document, unread, "Not read, being no SPEAKER, LEXEME or NON-LEX record")
    return document


def _speech(number: int, fields: list[str]) -> TimedText:
    try:
        start, duration = (float(field.replace(",", ".")) for field in fields[3:5])
        # Confidence and look-ahead follow the name, so more fields mean a name with spaces.
        speaker = " ".join([fields[7], *fields[8:-2]])
    except (ValueError, IndexError):
        raise InputError(
            f"line {number}: expected type, recording, channel, start, duration, word, subtype, "
            "speaker"
        ) from None
    if fields[0].upper() == "SPEAKER" and looks_numeric(fields[5]):
        raise InputError(f"line {number}: a field too many; a recording’s name may have no spaces")
    if duration < 0:
        raise InputError(f"line {number}: the duration is negative")
    word, speaker = ("" if field.upper() == _NOT_GIVEN else field for field in (fields[5], speaker))
    return TimedText(start, round(start + duration, 9), word, speaker)
