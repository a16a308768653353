"""Sessions that look swapped or misaligned, and what would put each right."""

from lmde_core.analysis.misalignment import Shift
from lmde_core.analysis.swaps import RoleCounts
from lmde_core.corpus.arrangement import Arrangement, FileSettings, SessionSettings
from lmde_core.record import Record


class TargetFile(Record):
    """The one file with a direction's backchannels. `key` is what its offset is stored under.

    `experts` have all their cues from other files, and `has_speech_apart` says so of speech.
    """

    key: str
    offset: float
    experts: tuple[str, ...]
    has_speech_apart: bool


class SwappedSession(Record):
    """`swap` is the setting that would turn it round, which needs `counterparts` in the mapping."""

    session: str
    counts: RoleCounts
    usual_ratio: float
    swap: bool
    counterparts: dict[str, str]  # those that the mapping lacks

    def fix(self) -> Arrangement:
        return Arrangement(sessions={self.session: SessionSettings(swap=self.swap)})


class MisalignedFile(Record):
    """`offset` is the one that would align it."""

    session: str
    file: str
    shift: Shift
    offset: float

    def fix(self) -> Arrangement:
        return Arrangement(files={self.file: FileSettings(offset=self.offset)})


Suspicion = SwappedSession | MisalignedFile


class SessionChecks(Record):
    """With the numbers of recordings that could be checked."""

    roles_checked: int
    alignment_checked: int
    swapped: tuple[SwappedSession, ...]
    misaligned: tuple[MisalignedFile, ...]

    def suspicions(self) -> list[Suspicion]:
        return [*self.swapped, *self.misaligned]
