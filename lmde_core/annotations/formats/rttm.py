"""NIST RTTM: who speaks when, and in some files their words."""

from collections import defaultdict
from pathlib import Path

from lmde_core.annotations.formats.speech import TimedText, add_speakers, note_lines, numbered_lines
from lmde_core.annotations.tables.numbers import looks_numeric
from lmde_core.annotations.tiers import Document
from lmde_core.errors import InputError

# The places of a record's fields. RTTM saved as .txt is read as a table, by the same places.
TYPE, RECORDING, START, DURATION, WORD, SPEAKER = 0, 1, 3, 4, 5, 7
_KINDS = {"SPEAKER": "", "LEXEME": "words", "NON-LEX": "sounds"}
RECORD_TYPES = {
    *_KINDS,
    "NON-SPEECH",
    "SEGMENT",
    "NOSCORE",
    "NO_RT_METADATA",
    "FILLER",
    "EDIT",
    "IP",
    "SU",
    "CB",
    "A/P",
}
_NOT_GIVEN = "<NA>"


def read_rttm(path: Path) -> Document:
    """A tier a speaker. Several recordings in one file are several sessions."""
    found: dict[tuple[str, str], list[TimedText]] = defaultdict(list)
    unread = []
    for number, line in numbered_lines(path):
        fields = line.split()
        if not fields or fields[TYPE].startswith((";;", "#")):
            continue
        record_type = fields[TYPE].upper()
        if record_type in _KINDS:
            speech = _speech(number, fields)
            found[fields[RECORDING], _KINDS[record_type]].append(speech)
        elif record_type != "SPKR-INFO":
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
        start, duration = (float(fields[place].replace(",", ".")) for place in (START, DURATION))
        # Confidence and look-ahead follow the name, so more fields mean a name with spaces.
        speaker = " ".join([fields[SPEAKER], *fields[SPEAKER + 1 : -2]])
    except (ValueError, IndexError):
        raise InputError(
            f"line {number}: expected type, recording, channel, start, duration, word, subtype, "
            "speaker"
        ) from None
    if fields[TYPE].upper() == "SPEAKER" and looks_numeric(fields[WORD]):
        raise InputError(f"line {number}: a field too many; a recording’s name may have no spaces")
    if duration < 0:
        raise InputError(f"line {number}: the duration is negative")
    return TimedText(start, round(start + duration, 9), _given(fields[WORD]), _given(speaker))


def _given(field: str) -> str:
    return "" if field.upper() == _NOT_GIVEN else field
