"""The reader of each annotation format, by its file extension."""

from collections.abc import Callable
from pathlib import Path

from lmde_core.annotations.formats.chat import read_chat
from lmde_core.annotations.formats.ctm import read_ctm
from lmde_core.annotations.formats.elan import read_elan
from lmde_core.annotations.formats.json_tiers import read_json
from lmde_core.annotations.formats.praat_tracks import read_praat_track
from lmde_core.annotations.formats.rttm import read_rttm
from lmde_core.annotations.formats.subtitles import read_subtitles
from lmde_core.annotations.formats.textgrid import read_textgrid
from lmde_core.annotations.formats.transcriber import read_transcriber
from lmde_core.annotations.tiers import Document

READERS: dict[str, Callable[[Path], Document]] = {
    ".eaf": read_elan,
    ".textgrid": read_textgrid,
    ".trs": read_transcriber,
    ".ctm": read_ctm,
    ".rttm": read_rttm,
    ".cha": read_chat,
    ".vtt": read_subtitles,
    ".srt": read_subtitles,
    ".json": read_json,
    **dict.fromkeys((".pitch", ".pitchtier", ".intensity", ".intensitytier"), read_praat_track),
}
