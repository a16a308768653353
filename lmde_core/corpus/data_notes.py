"""The notes on missing, unused and repeated data.

Results hold these facts only as notes, so each wording here both writes a note and reads it back.
A changed wording would no longer be found in stored results.
"""

import re
from string import Formatter


class NoteForm:
    """A sentence with named fields. `patterns` narrows what a field may hold."""

    def __init__(self, wording: str, **patterns: str) -> None:
        self._wording = wording
        pattern = ""
        for text, name, _, _ in Formatter().parse(wording):
            pattern += re.escape(text)
            if name:
                pattern += f"(?P<{name}>{patterns.get(name, '.+?')})"
        self._pattern = re.compile(pattern)

    def write(self, **fields: str) -> str:
        return self._wording.format(**fields)

    def read(self, note: str) -> dict[str, str] | None:
        """The fields, if the note has this form."""
        found = self._pattern.fullmatch(note)
        return found.groupdict() if found else None


_QUOTED = "“.+?”"

SESSIONS_LEFT_OUT = NoteForm("Left out for lack of {what}: {sessions}.")
TIER_MISSING = NoteForm("The tier {tier} counts as missing in {sessions}.", tier=_QUOTED)
FILES_UNREAD = NoteForm("{count} could not be read: {files}.", count=r"\d[\d,]* files?")
COPIES = NoteForm(
    "These sessions are copies or near-copies: {sets}. Each set stays on one side of every split, "
    "but counts several times; exclude the extra ones."
)
VOICE_REMOVED = NoteForm(
    "The listener’s voice was taken out of {tier} in {sessions}.", tier=_QUOTED
)
WORDS_REMOVED = NoteForm(
    "The listener’s words ({count}) were taken out of {tier} in {sessions}.", tier=_QUOTED
)
WORD_TIMES_ESTIMATED = NoteForm("Word times are estimated in {count}.")
